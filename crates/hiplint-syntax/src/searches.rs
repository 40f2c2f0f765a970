//! Records the names whose mentions are looked for in whole files.
//!
//! Every way from a declaration to its uses is such a search, so the record says which of them an
//! analysis may have followed.

use std::cell::RefCell;
use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashSet};

thread_local! {
    static RECORD: RefCell<Option<Searches>> = const { RefCell::new(None) };
}

#[derive(Debug, Clone, Default)]
pub struct Searches(FxHashSet<u64>);

impl Searches {
    /// Adds the searches that `work` makes on this thread. It must not unwind.
    pub fn record<R>(&mut self, work: impl FnOnce() -> R) -> R {
        RECORD.set(Some(std::mem::take(self)));
        let result = work();
        *self = RECORD.take().unwrap_or_default();
        result
    }

    pub fn may_include(&self, name: &str) -> bool {
        self.0.contains(&FxBuildHasher.hash_one(name))
    }
}

pub(crate) fn note(name: &str) {
    RECORD.with_borrow_mut(|record| {
        if let Some(Searches(names)) = record {
            names.insert(FxBuildHasher.hash_one(name));
        }
    });
}
