//! Remembers the tree of each masked text, so that no shape is parsed twice.

use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError};

use rustc_hash::FxHashMap;

use super::Tree;
use crate::Limit;

/// Below this many entries the cache is never swept.
const SMALL: usize = 4096;

#[derive(Default)]
struct Cache {
    trees: FxHashMap<String, Arc<Tree>>,
    kept_by_last_sweep: usize,
}

fn cache() -> MutexGuard<'static, Cache> {
    static CACHE: LazyLock<Mutex<Cache>> = LazyLock::new(Mutex::default);
    CACHE.lock().unwrap_or_else(PoisonError::into_inner)
}

pub(super) fn tree_for(
    masked: String,
    parse: fn(&str) -> Result<Tree, Limit>,
) -> Result<Arc<Tree>, Limit> {
    if let Some(tree) = cache().trees.get(&masked) {
        return Ok(Arc::clone(tree));
    }
    let tree = Arc::new(parse(&masked)?);
    let mut cache = cache();
    // An editor leaves a shape behind at each keystroke. Drop those that no file holds.
    if cache.trees.len() >= SMALL.max(2 * cache.kept_by_last_sweep) {
        cache.trees.retain(|_, tree| Arc::strong_count(tree) > 1);
        cache.kept_by_last_sweep = cache.trees.len();
    }
    cache.trees.insert(masked, Arc::clone(&tree));
    Ok(tree)
}
