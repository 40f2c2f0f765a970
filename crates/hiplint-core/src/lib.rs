//! Facts about a project, the rules that read them, and the port.
//!
//! Nothing here does IO or knows about LSP or JSON. Text comes in through [`Sources`].
//!
//! This crate is internal to hiplint. Its Rust API may change in any release.

mod certainty;
mod check;
pub mod edits;
pub mod explain;
pub mod facts;
mod finding;
mod fix;
mod libraries;
mod port;
mod project;
mod repeats;
pub mod rules;
mod settings;
mod spelling;
mod suppression;
mod threads;

pub use check::Checked;
pub use finding::{Edit, FileChange, Finding, Fix, FixLevel, Location, Related, Severity};
pub use fix::{Fixed, Rewrite};
pub use hiplint_project::build::{Database, Place};
pub use hiplint_project::{
    Certainty, FileKind, FilePath, MAX_FILE_BYTES, MemorySources, Route, SOURCE_EXTENSIONS,
    Sources, Vendor, Verdict,
};
pub use hiplint_syntax::{LineIndex, Span};
pub use libraries::LibraryUse;
pub use port::{PortOptions, Ported};
pub use project::{File, Project};
pub use rules::Rule;
pub use settings::{PathPattern, Settings};
pub use spelling::near_miss;
