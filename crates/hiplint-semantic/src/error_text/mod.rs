//! Errors' texts, and the code that searches them.
//!
//! [`Tracer::searches`] finds the searches that may be about an error, [`Tracer::origin`] follows
//! what each one searches back to where it came from, and [`Matcher`] keeps those that are.

mod flow;
mod matches;
mod origin;
mod search;
mod stores;
mod wording;

pub use self::matches::{Match, Matcher, Subject};
pub use self::origin::{Cast, ErrorText, Fidelity, Origin, Source, Tracer};
pub use self::search::{Search, Verdict};
pub use self::wording::{Fit, Pattern};
