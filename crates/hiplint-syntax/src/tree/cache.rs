//! Remembers what each masked text parses to, so that no shape is parsed twice.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rustc_hash::FxHashMap;

use crate::Limit;

/// Below this many entries a cache is never swept.
const SMALL: usize = 4096;

#[derive(Default)]
pub(crate) struct Cache<T>(Mutex<Entries<T>>);

#[derive(Default)]
struct Entries<T> {
    by_text: FxHashMap<String, Arc<T>>,
    kept_by_last_sweep: usize,
}

impl<T> Cache<T> {
    fn entries(&self) -> MutexGuard<'_, Entries<T>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) fn get_or_parse(
        &self,
        masked: String,
        parse: impl FnOnce(&str) -> Result<T, Limit>,
    ) -> Result<Arc<T>, Limit> {
        if let Some(known) = self.entries().by_text.get(&masked) {
            return Ok(Arc::clone(known));
        }
        let parsed = Arc::new(parse(&masked)?);
        let mut entries = self.entries();
        // An editor leaves a shape behind at each keystroke. Drop those that no file holds.
        if entries.by_text.len() >= SMALL.max(2 * entries.kept_by_last_sweep) {
            entries.by_text.retain(|_, kept| Arc::strong_count(kept) > 1);
            entries.kept_by_last_sweep = entries.by_text.len();
        }
        entries.by_text.insert(masked, Arc::clone(&parsed));
        Ok(parsed)
    }
}
