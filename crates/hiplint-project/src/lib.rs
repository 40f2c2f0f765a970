//! A project's files, and what each vendor's build compiles of them.
//!
//! Nothing here does IO or runs a build. Text comes in through [`Sources`].
//!
//! This crate is internal to hiplint. Its Rust API may change in any release.

pub mod build;
mod listing;
pub mod paths;
mod route;
mod sources;

pub use hiplint_mappings::vendors::Vendor;
pub use listing::{FileId, Listing, NameHash};
pub use route::{Certainty, Route, Verdict};
pub use sources::{
    FileKind, FilePath, MAP_NAME, MAX_FILE_BYTES, MemorySources, SOURCE_EXTENSIONS, Sources,
};
