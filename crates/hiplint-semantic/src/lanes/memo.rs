//! Answers that are worked out once, where one may need another.

use std::cell::{Cell, RefCell};
use std::hash::Hash;

use hiplint_syntax::limits;
use rustc_hash::FxHashMap;

pub(super) struct Memo<K, V> {
    known: RefCell<FxHashMap<K, V>>,
    /// The questions that wait for an answer, outermost first.
    open: RefCell<Vec<K>>,
    /// How many of those the current answer does not depend on.
    settled: Cell<usize>,
    /// How many more answers may be thrown away. Past that, recursion costs no more time.
    retries: Cell<u32>,
}

impl<K, V> Default for Memo<K, V> {
    fn default() -> Self {
        let (known, open) = Default::default();
        Self { known, open, settled: usize::MAX.into(), retries: limits::RECURSION_RETRIES.into() }
    }
}

impl<K: Clone + Eq + Hash, V: Clone + Default> Memo<K, V> {
    pub(super) fn has(&self, key: &K) -> bool {
        self.known.borrow().contains_key(key)
    }

    pub(super) fn count_open(&self, is_counted: impl Fn(&K) -> bool) -> usize {
        self.open.borrow().iter().filter(|key| is_counted(key)).count()
    }

    /// Whether one more question would be too far down.
    pub(super) fn is_full(&self) -> bool {
        self.open.borrow().len() >= limits::LANE_CALL_DEPTH
    }

    /// A question that leads back to itself, or too far down, gets the default answer. What was
    /// worked out from that is not kept, so that the order of the questions does not matter.
    pub(super) fn get(&self, key: &K, work: impl FnOnce() -> V) -> V {
        if let Some(known) = self.known.borrow().get(key) {
            return known.clone();
        }
        let depth = self.open.borrow().len();
        let repeated = self.open.borrow().iter().position(|open| open == key);
        if let Some(cut) = repeated.or(self.is_full().then_some(0)) {
            self.settled.update(|settled| settled.min(cut));
            return V::default();
        }
        self.open.borrow_mut().push(key.clone());
        let outer = self.settled.replace(usize::MAX);
        let value = work();
        self.open.borrow_mut().pop();
        let is_whole = self.settled.get() >= depth;
        self.settled.update(|own| if is_whole { outer } else { outer.min(own) });
        if is_whole || self.retries.get() == 0 {
            self.known.borrow_mut().insert(key.clone(), value.clone());
        } else {
            self.retries.update(|left| left - 1);
        }
        value
    }
}
