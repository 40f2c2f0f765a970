//! What the vendors define: names, error codes, GPU targets and lane counts.
//!
//! This crate is internal to hiplint. Its Rust API may change in any release.

pub mod targets;
mod version;

pub use version::Version;
