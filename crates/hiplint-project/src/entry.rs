//! What follows from one file's text alone.

use std::sync::{Arc, OnceLock};

use hiplint_syntax::{Skim, SourceFile, limits};
use rustc_hash::FxHashSet;

use crate::marks::Marks;
use crate::{NameHash, SideTables};

#[derive(Default)]
pub(crate) struct Entry {
    pub(crate) text: OnceLock<Result<Arc<str>, String>>,
    pub(crate) skim: OnceLock<Skim>,
    pub(crate) marks: OnceLock<Marks>,
    pub(crate) syntax: OnceLock<SourceFile>,
    pub(crate) macro_names: OnceLock<FxHashSet<NameHash>>,
    pub(crate) undefined: OnceLock<FxHashSet<NameHash>>,
    /// Each named item's index, sorted.
    pub(crate) items_by_name: OnceLock<Vec<(NameHash, u32)>>,
    pub(crate) tables: SideTables,
}

impl Entry {
    pub(crate) fn with_text(text: Arc<str>) -> Self {
        Self { text: Ok(text).into(), ..Self::default() }
    }

    /// The entry of the same source with another text. It has tokens if this one has.
    pub(crate) fn edited(&self, text: Arc<str>) -> Self {
        let old = self.syntax.get().filter(|old| !old.text().is_empty());
        let syntax =
            old.filter(|_| text.len() <= limits::FILE_BYTES).map(|old| old.edited(text.clone()));
        Self { syntax: syntax.map(OnceLock::from).unwrap_or_default(), ..Self::with_text(text) }
    }

    pub(crate) fn loaded_text(&self) -> Option<&Arc<str>> {
        self.text.get()?.as_ref().ok()
    }
}
