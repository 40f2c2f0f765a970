//! Error codes, their texts, and the code that searches those texts.
//!
//! [`Tracer::searches`] finds the searches that may be about an error, and [`Tracer::origin`] then
//! follows what each one searches back to where it came from.

mod codes;
mod flow;
mod origin;
mod search;
mod wording;
mod writes;

pub use self::codes::{code_on_amd, error_api, error_type};
pub use self::origin::{ErrorText, Fidelity, Origin, Source, Tracer};
pub use self::search::{Search, Verdict};
pub use self::wording::{Extent, Fit, Pattern};
