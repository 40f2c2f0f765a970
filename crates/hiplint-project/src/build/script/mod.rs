//! Works out what a build script would do for one vendor, without running anything.
//!
//! Each language is lowered to one small [`tree`], and one [`Machine`] walks it. Where a condition
//! cannot be decided, the machine takes both branches and keeps both outcomes. A [`Dialect`] adds
//! the commands of its language.

mod context;
mod expressions;
mod files;
mod flags;
mod inputs;
mod machine;
mod record;
mod scopes;
pub(super) mod tree;
pub(super) mod value;

pub(super) use self::context::{Config, Context, Script};
pub(super) use self::machine::{Dialect, Machine, Reading};
pub(super) use self::record::{compiler_in, translator_in_script};
pub(super) use self::scopes::{Change, PARENT, cache_name};
