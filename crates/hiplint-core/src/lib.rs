//! Facts about a project, the rules that read them, and the port.
//!
//! Nothing here does IO or knows about LSP or JSON. Text comes in through [`Sources`].
//!
//! This crate is internal to hiplint. Its Rust API may change in any release.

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
mod sources;
mod spelling;
mod suppression;
mod threads;

pub use check::Checked;
pub use finding::{Edit, FileChange, Finding, Fix, FixLevel, Location, Related, Severity};
pub use fix::{Fixed, Rewrite};
pub use hiplint_syntax::{LineIndex, Span};
pub use libraries::LibraryUse;
pub use port::{PortOptions, Ported};
pub use project::{File, Project};
pub use rules::Rule;
pub use settings::{PathPattern, Route, Settings, Vendor};
pub use sources::{FileKind, FilePath, MAX_FILE_BYTES, MemorySources, SOURCE_EXTENSIONS, Sources};
pub use spelling::near_miss;
