//! What all readings of a project's builds share: its files, each parsed once.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use globset::{GlobBuilder, GlobMatcher};
use hiplint_syntax::limits;
use regex::Regex;
use rustc_hash::{FxHashMap, FxHashSet};

use super::tree::{Block, Name};
use crate::build::names::{self, Meaning};
use crate::{FileId, FilePath, Listing, Vendor};

/// The build that is being worked out.
#[derive(Debug, Clone)]
pub struct Config {
    pub vendor: Vendor,
    /// The switches for CUDA stay on for AMD, because the project means any GPU by them.
    pub cuda_is_any_gpu: bool,
    /// Settings that choose a vendor by their value, and the value that chooses this one.
    pub choices: FxHashMap<Name, Rc<str>>,
    /// A build that takes more work than this, counted in statements and words, is not followed.
    pub max_steps: usize,
}

pub struct Script {
    pub path: FilePath,
    pub text: Arc<str>,
    /// Or the line that cannot be parsed.
    pub body: Result<Block, u32>,
}

type Cache<K, T> = RefCell<FxHashMap<K, Option<Rc<T>>>>;

pub struct Context<'p> {
    pub listing: &'p Listing,
    source: &'p dyn Fn(&str) -> Option<Arc<str>>,
    texts: Cache<String, Arc<str>>,
    scripts: Cache<String, Script>,
    fragments: RefCell<FxHashMap<String, Rc<Script>>>,
    globs: Cache<String, GlobMatcher>,
    patterns: Cache<String, Regex>,
    meanings: Cache<String, Meaning>,
}

fn cached<T>(
    cache: &Cache<String, T>,
    key: &str,
    make: impl FnOnce() -> Option<T>,
) -> Option<Rc<T>> {
    if let Some(known) = cache.borrow().get(key) {
        return known.clone();
    }
    let made = make().map(Rc::new);
    cache.borrow_mut().insert(key.to_owned(), made.clone());
    made
}

impl<'p> Context<'p> {
    pub fn new(listing: &'p Listing, read: &'p dyn Fn(&str) -> Option<Arc<str>>) -> Self {
        let (texts, scripts, fragments, globs, patterns, meanings) = Default::default();
        Self { listing, source: read, texts, scripts, fragments, globs, patterns, meanings }
    }

    /// The text at a path from the root, which the listing need not have.
    pub fn read(&self, path: &str) -> Option<Arc<str>> {
        cached(&self.texts, path, || (self.source)(path)).map(|text| (*text).clone())
    }

    /// The listed files that have been read.
    pub fn inputs(self) -> FxHashSet<FileId> {
        self.texts.borrow().keys().filter_map(|path| self.listing.find(path)).collect()
    }

    pub fn script(&self, path: &str, parse: fn(&str) -> Result<Block, u32>) -> Option<Rc<Script>> {
        cached(&self.scripts, path, || {
            let text = self.read(path)?;
            let body = if text.len() > limits::BUILD_FILE_BYTES { Err(0) } else { parse(&text) };
            Some(Script { path: path.into(), text, body })
        })
    }

    /// A piece of the file at `path`, which `key` tells from all others.
    pub fn fragment(
        &self,
        key: &str,
        path: &FilePath,
        parse: impl FnOnce() -> Result<Block, u32>,
    ) -> Rc<Script> {
        let mut fragments = self.fragments.borrow_mut();
        let script = || Rc::new(Script { path: path.clone(), text: "".into(), body: parse() });
        fragments.entry(key.to_owned()).or_insert_with(script).clone()
    }

    pub fn glob(&self, pattern: &str) -> Option<Rc<GlobMatcher>> {
        cached(&self.globs, pattern, || {
            Some(GlobBuilder::new(pattern).literal_separator(true).build().ok()?.compile_matcher())
        })
    }

    pub fn meaning(&self, name: &str) -> Option<Meaning> {
        cached(&self.meanings, name, || names::meaning(name)).map(|meaning| *meaning)
    }

    pub fn regex(&self, pattern: &str) -> Option<Rc<Regex>> {
        cached(&self.patterns, pattern, || Regex::new(pattern).ok())
    }
}
