//! What follows from one file's text alone.

use std::sync::{Arc, OnceLock};

use hiplint_project::NameHash;
use hiplint_syntax::{Skim, SourceFile};
use rustc_hash::FxHashSet;

use crate::facts::TextFacts;

#[derive(Default)]
pub(super) struct Entry {
    pub(super) text: OnceLock<Result<Arc<str>, String>>,
    pub(super) skim: OnceLock<Skim>,
    pub(super) syntax: OnceLock<SourceFile>,
    pub(super) macro_names: OnceLock<FxHashSet<NameHash>>,
    /// Each named item's index, sorted.
    pub(super) items_by_name: OnceLock<Vec<(NameHash, u32)>>,
    pub(super) facts: TextFacts,
}

impl Entry {
    pub(super) fn with_text(text: Arc<str>) -> Self {
        Self { text: Ok(text).into(), ..Self::default() }
    }

    pub(super) fn loaded_text(&self) -> Option<&Arc<str>> {
        self.text.get()?.as_ref().ok()
    }
}
