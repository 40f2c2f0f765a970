//! How a fix writes the name of an error code, an error type or a getter.

use hiplint_mappings::names;
use hiplint_syntax::Token;
use rustc_hash::FxHashMap;

use super::names::Spelling;
use crate::{File, FixLevel, Route};

/// A file, a name, and whether NVIDIA's builds see the place too.
type Question<'p> = (File<'p>, &'static str, bool);

/// Remembers each answer, since finding a place for an alias takes a look at all the others.
#[derive(Default)]
pub struct Speller<'p> {
    known: FxHashMap<Question<'p>, Option<(Spelling, FixLevel)>>,
}

impl<'p> Speller<'p> {
    /// How to write either vendor's `name` at a token of `file`, and how much trust that takes.
    /// `None` if HIP has no such thing.
    pub fn spell(
        &mut self,
        file: File<'p>,
        name: &'static str,
        at: Token<'p>,
    ) -> Option<(Spelling, FixLevel)> {
        let on_nvidia = file.route() != Route::Hip && file.presence(at).on_nvidia();
        self.known
            .entry((file, name, on_nvidia))
            .or_insert_with(|| spell(file, name, on_nvidia))
            .clone()
    }
}

fn spell(file: File<'_>, name: &'static str, on_nvidia: bool) -> Option<(Spelling, FixLevel)> {
    let hip =
        names::declared_by_hip(names::cuda(name).map_or(Some(name), |cuda| cuda.hip_name())?)?;
    let is_in_every_release = hip.since.is_none_or(|first| first.version <= file.settings().rocm);
    let (spelling, is_everywhere) = if hip.name == name {
        let is_aliased = || file.definitions(name).iter().any(|own| own.presence.on_nvidia());
        (Spelling { text: name, edits: Vec::new() }, !on_nvidia || is_aliased())
    } else {
        let spelling = super::names::spell(file, name)?;
        let keeps_cuda =
            spelling.text == name || super::names::rename_level(file) == FixLevel::Safe;
        let is_ready = spelling.edits.is_empty() && keeps_cuda;
        (spelling, is_ready)
    };
    Some((
        spelling,
        if is_in_every_release && is_everywhere { FixLevel::Safe } else { FixLevel::Unsafe },
    ))
}
