//! The distinct identifiers of a file, and where each one stands.

use std::hash::BuildHasher;

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

use crate::token::RawToken;
use crate::{Span, TokenKind};

#[derive(Default)]
pub(crate) struct Names {
    table: HashTable<u32>,
    spellings: Vec<Span>,
    /// Token indices grouped by name. Name `n` has those from `starts[n]` to `starts[n + 1]`.
    occurrences: Vec<u32>,
    starts: Vec<u32>,
}

fn hash(spelling: &[u8]) -> u64 {
    FxBuildHasher.hash_one(spelling)
}

impl Names {
    pub(crate) fn with_capacity(names: usize) -> Self {
        Self { table: HashTable::with_capacity(names), ..Self::default() }
    }

    pub(crate) fn intern(&mut self, text: &str, span: Span) -> u32 {
        let spelling = &text.as_bytes()[span.range()];
        let spellings = &mut self.spellings;
        let spelling_of = |id: &u32| &text.as_bytes()[spellings[*id as usize].range()];
        let next_id = spellings.len() as u32;
        let entry = self.table.entry(
            hash(spelling),
            |id| spelling_of(id) == spelling,
            |id| hash(spelling_of(id)),
        );
        let id = *entry.or_insert(next_id).get();
        if id == next_id {
            spellings.push(span);
        }
        id
    }

    pub(crate) fn find(&self, text: &str, name: &str) -> Option<u32> {
        let is_name = |id: &u32| &text[self.spellings[*id as usize]] == name;
        self.table.find(hash(name.as_bytes()), is_name).copied()
    }

    pub(crate) fn spellings(&self) -> &[Span] {
        &self.spellings
    }

    pub(crate) fn index_occurrences(&mut self, tokens: &[RawToken]) {
        let identifiers =
            || tokens.iter().enumerate().filter(|(_, token)| token.kind() == TokenKind::Identifier);
        // Counts become ends, and then starts as each group is filled from its back.
        self.starts = vec![0; self.spellings.len() + 1];
        for (_, token) in identifiers() {
            self.starts[token.payload() as usize] += 1;
        }
        let mut total = 0;
        for start in &mut self.starts {
            total += *start;
            *start = total;
        }
        self.occurrences = vec![0; total as usize];
        for (index, token) in identifiers().rev() {
            let start = &mut self.starts[token.payload() as usize];
            *start -= 1;
            self.occurrences[*start as usize] = index as u32;
        }
    }

    /// Indexes without a pass over the tokens. `add` appends the occurrences of the name with an id.
    pub(crate) fn index_by(&mut self, about: &Self, mut add: impl FnMut(u32, &mut Vec<u32>)) {
        self.occurrences.reserve(about.occurrences.len() + about.spellings.len());
        self.starts.push(0);
        for id in 0..self.spellings.len() as u32 {
            add(id, &mut self.occurrences);
            self.starts.push(self.occurrences.len() as u32);
        }
    }

    /// The indices of the tokens with this name, ascending.
    pub(crate) fn occurrences(&self, id: u32) -> &[u32] {
        let id = id as usize;
        &self.occurrences[self.starts[id] as usize..self.starts[id + 1] as usize]
    }
}
