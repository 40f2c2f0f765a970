//! Conditionals that test CUDA's own macros: which branch AMD loses, and what that branch does.

mod content;
pub mod divergence;
mod effects;
mod portability;
mod surroundings;

pub use self::content::{Content, is_unbalanced};
pub use self::effects::{asserts, works_outside};
pub use self::portability::obstacle;
pub use self::surroundings::{Surroundings, is_supplied, means_nvcc};

/// Which guards count.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reach {
    /// Those that are seen to do harm.
    Harmful,
    /// Also those that are most likely harmless, whatever their author may have meant.
    Every,
}
