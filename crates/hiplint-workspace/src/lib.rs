//! This crate is internal to hiplint. Its Rust API may change in any release.
