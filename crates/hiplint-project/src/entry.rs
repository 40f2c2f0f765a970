//! What follows from one file's text alone.

use std::sync::{Arc, OnceLock};

use hiplint_syntax::{Skim, SourceFile};
use rustc_hash::FxHashSet;

use crate::{NameHash, SideTables};

#[derive(Default)]
pub(crate) struct Entry {
    pub(crate) text: OnceLock<Result<Arc<str>, String>>,
    pub(crate) skim: OnceLock<Skim>,
    pub(crate) syntax: OnceLock<SourceFile>,
    pub(crate) macro_names: OnceLock<FxHashSet<NameHash>>,
    /// Each named item's index, sorted.
    pub(crate) items_by_name: OnceLock<Vec<(NameHash, u32)>>,
    pub(crate) tables: SideTables,
}

impl Entry {
    pub(crate) fn with_text(text: Arc<str>) -> Self {
        Self { text: Ok(text).into(), ..Self::default() }
    }

    pub(crate) fn loaded_text(&self) -> Option<&Arc<str>> {
        self.text.get()?.as_ref().ok()
    }
}
