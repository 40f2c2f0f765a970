//! Where an analysis gave up at one of its limits.

use std::collections::BTreeSet;
use std::sync::{Mutex, MutexGuard, PoisonError};

use hiplint_syntax::{Limit, Located, Span, limits};

use crate::File;

#[derive(Default)]
struct Reached(Mutex<BTreeSet<(Span, Limit)>>);

impl<'p> File<'p> {
    fn reached_limits(self) -> MutexGuard<'p, BTreeSet<(Span, Limit)>> {
        self.snapshot_table::<Reached>().0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Records that an analysis gave up at a place, which may be in another file.
    ///
    /// The record lasts until the next change. A result that lasts longer, such as one in a text
    /// table, must hold its limit, and whoever reads it records that.
    #[cold]
    pub fn reached(self, limit: Limit, at: impl Located<'p>) {
        self.of(at).reached_limits().insert((at.place().1, limit));
    }

    /// Takes one of the steps that are left for a value, or records that there is none.
    pub fn step(self, steps: &mut u32, at: impl Located<'p>) -> Option<()> {
        let Some(left) = steps.checked_sub(1) else {
            self.reached(Limit::Steps, at);
            return None;
        };
        *steps = left;
        Some(())
    }

    /// What has been skipped so far, and why, in order.
    pub fn skipped(self) -> Vec<(Span, Limit)> {
        let is_too_long = self.read().is_ok_and(|text| text.len() > limits::FILE_BYTES);
        let mut skipped = self.reached_limits().clone();
        skipped.extend(is_too_long.then_some((Span::at(0), Limit::FileSize)));
        skipped.extend(self.syntax().skipped());
        skipped.into_iter().collect()
    }
}
