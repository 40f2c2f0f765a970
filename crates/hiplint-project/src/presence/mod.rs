//! Which builds compile a place: conditions, the macros that they test, and the project's switches.

mod arguments;
mod branches;
mod builds;
mod macros;
mod switches;

pub(crate) use self::branches::Depth;
pub use self::builds::{Build, Builds, Presence};
pub use self::macros::Macros;
pub use self::switches::Switch;
