//! What the code that is compiled together with a file has of the vendor's names.

use std::cell::OnceCell;

use hiplint_mappings::glob;
use hiplint_project::File;
use hiplint_syntax::Token;
use rustc_hash::FxHashSet;

use super::uses::is_global;

/// A file, all that includes it, and all that those include: the code that may lean on its includes.
pub struct Neighbours<'p> {
    file: File<'p>,
    all: OnceCell<Vec<File<'p>>>,
}

impl<'p> Neighbours<'p> {
    pub fn of(file: File<'p>) -> Self {
        Self { file, all: OnceCell::new() }
    }

    fn files(&self) -> impl Iterator<Item = File<'p>> {
        let all = self.all.get_or_init(|| {
            let mut seen = FxHashSet::default();
            let all = self.file.dependents().flat_map(File::closure);
            all.filter(|&file| seen.insert(file) && !file.is_support_header()).collect()
        });
        all.iter().copied()
    }

    /// Whether code that AMD may compile has a name, or includes a header, that fits a pattern.
    /// A `*` stands for any text, and `word::` for an outermost namespace.
    pub fn mention(&self, patterns: &[&str]) -> bool {
        !patterns.is_empty()
            && self.files().any(|file| patterns.iter().any(|pattern| mentions(file, pattern)))
    }
}

fn mentions<'p>(file: File<'p>, pattern: &str) -> bool {
    let is_live = |token: Token<'p>| token.is_code() && file.presence(token).on_amd();
    let has = |name: &str| file.mentions(name) && file.syntax().occurrences(name).any(is_live);
    if let Some(namespace) = pattern.strip_suffix("::") {
        let opens = |token: Token<'p>| token.precedes("::") || token.follows("namespace");
        return file.mentions(namespace)
            && (file.syntax().occurrences(namespace))
                .any(|token| opens(token) && is_global(token) && is_live(token));
    }
    match pattern.split('*').max_by_key(|piece| piece.len()) {
        _ if pattern.ends_with(".h") => {
            file.skim().includes.iter().any(|include| file.header_name(include) == pattern)
        }
        // The search spares most files the lexer.
        Some(piece) if piece != pattern => {
            file.text().contains(piece)
                && file.syntax().names().any(|name| glob(pattern, name) && has(name))
        }
        _ => has(pattern),
    }
}
