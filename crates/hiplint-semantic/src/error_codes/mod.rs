//! Which values are error codes, where they meet bare numbers, and which become one on AMD.

mod carriers;
mod clashes;
mod names;
mod numbers;
mod values;

pub use self::clashes::{Clash, Clashes, Label, clashes, clashes_among, only_getter};
pub(crate) use self::names::getter;
pub use self::numbers::{NumericTest, numeric_tests, numeric_tests_in};
pub use self::values::Code;
