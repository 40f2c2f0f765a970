//! What a rule reports, and the edits that fix it.

use std::sync::Arc;

use hiplint_syntax::Span;

use crate::{FilePath, Rule, Severity};

/// How much trust a fix needs, from least to most.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum FixLevel {
    /// Right on every platform that the file builds for.
    Safe,
    /// Changes behaviour, or needs a look.
    Unsafe,
    /// Offered in the editor and applied by `port`, never by `--fix`.
    Manual,
}

impl FixLevel {
    pub fn name(self) -> &'static str {
        match self {
            Self::Safe => "safe",
            Self::Unsafe => "unsafe",
            Self::Manual => "manual",
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Location {
    pub path: FilePath,
    pub span: Span,
}

/// Evidence for a finding that stands somewhere else.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Related {
    pub location: Location,
    pub message: String,
}

/// Replaces a span with text. An edit to a path that the project lacks creates that file.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Edit {
    pub location: Location,
    pub text: String,
}

/// Edits that are applied together or not at all. They are sorted and do not overlap.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Fix {
    pub title: String,
    pub level: FixLevel,
    /// Shared, because lines that must agree are changed by one fix that each of them offers.
    pub edits: Arc<[Edit]>,
}

impl Fix {
    pub fn new(
        title: impl Into<String>,
        level: FixLevel,
        edits: impl IntoIterator<Item = Edit>,
    ) -> Self {
        let mut edits: Vec<Edit> = edits.into_iter().collect();
        edits.sort();
        edits.dedup();
        Self { title: title.into(), level, edits: edits.into() }
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Finding {
    pub rule: &'static Rule,
    pub severity: Severity,
    pub location: Location,
    pub message: String,
    pub related: Vec<Related>,
    /// Best first.
    pub fixes: Vec<Fix>,
}

/// All that fixes do to one file.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct FileChange {
    pub path: FilePath,
    /// `None` for a file that is created.
    pub before: Option<Arc<str>>,
    pub after: Arc<str>,
    /// Against `before`. They are sorted and do not overlap.
    pub edits: Vec<(Span, String)>,
}
