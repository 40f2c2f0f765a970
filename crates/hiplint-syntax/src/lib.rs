//! Text to tokens, preprocessor branches, an outline and trees.
//!
//! This crate is internal to hiplint. Its Rust API may change in any release.

mod line_index;
mod span;

pub use line_index::LineIndex;
pub use span::Span;
