//! What a file's route makes of a CUDA name or header.

use hiplint_mappings::{Library, Version, names, torch};
use hiplint_project::{Builds, Definition, File, Route};
use hiplint_syntax::Token;

use super::{Entry, Symbol};
use crate::cuda_names::uses;
use crate::expansion::Preprocessor;

/// What becomes of a symbol on AMD, leaving aside the project's own aliases of it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Resolution<'p> {
    /// It is translated, or HIP spells it the same.
    Fine,
    /// HIP spells it otherwise, and nothing renames it.
    Untranslated,
    /// PyTorch renames it from this release on, and the project supports older ones.
    TranslatedFrom(Version),
    /// The translator gives it this name, which HIP lacks, in place of its real counterpart.
    Mistranslated(&'p str),
    /// HIP has no counterpart.
    Missing,
}

pub fn resolution<'p>(file: File<'p>, symbol: Symbol<'_>) -> Resolution<'p> {
    let as_written = match symbol.hip() {
        None => Resolution::Missing,
        Some(_) if symbol.is_renamed() => Resolution::Untranslated,
        Some(_) => return Resolution::Fine,
    };
    match file.route() {
        Route::NvidiaOnly => Resolution::Fine,
        Route::Dual | Route::Hip | Route::Cuda => as_written,
        _ if symbol.is_hidden => as_written,
        Route::Hipify if is_known_to_hipify(symbol) && as_written != Resolution::Missing => {
            Resolution::Fine
        }
        Route::Torch if let Some(into) = translation(file, symbol.text) => {
            resolution_as(file, symbol, into, as_written)
        }
        Route::Torch | Route::Hipify if is_translated_by_build(file, symbol) => Resolution::Fine,
        // The map has a few of MIOpen's names, which are not enough for a port.
        _ if symbol.library() == Library::Cudnn => as_written,
        Route::Torch if file.project().vendored_maps().next().is_none() => {
            let later = torch::entries(symbol.text).find(|e| e.first > file.project().torch());
            later.map_or(as_written, |entry| {
                match resolution_as(file, symbol, entry.hip, as_written) {
                    Resolution::Fine => Resolution::TranslatedFrom(entry.first),
                    _ => as_written,
                }
            })
        }
        Route::Torch | Route::Hipify => as_written,
    }
}

/// Whether the file's translator may rewrite this piece of a pasted name.
pub(super) fn may_be_translated(file: File<'_>, piece: &str) -> bool {
    let is_known = match file.route() {
        Route::Torch => translation(file, piece).is_some(),
        Route::Hipify => names::cuda(piece).is_some_and(|name| name.hipify),
        _ => return false,
    };
    let is_prefix = piece.get(..2).is_some_and(|start| start.eq_ignore_ascii_case("cu"));
    let mut scripts = file.project().builds().translator_scripts(file.id);
    is_known || (is_prefix && scripts.any(|script| script.contains(piece)))
}

/// What PyTorch's translator, or the project's copy of it, turns `text` into.
fn translation<'p>(file: File<'p>, text: &str) -> Option<&'p str> {
    let project = file.project();
    let of = |text: &str| match project.vendored_maps().next() {
        Some(_) => project.vendored_maps().find_map(|map| map.mapped(text)).map(|(hip, _)| hip),
        None => torch::translate(text, project.torch()),
    };
    // An entry may be for a folder of headers.
    of(text).or_else(|| text.rmatch_indices('/').find_map(|(slash, _)| of(&text[..slash])))
}

fn resolution_as<'p>(
    file: File<'p>,
    symbol: Symbol<'_>,
    into: &'p str,
    as_written: Resolution<'p>,
) -> Resolution<'p> {
    let is_checkable = !symbol.is_header()
        && !into.contains(':')
        && into.get(..3).is_some_and(|start| start.eq_ignore_ascii_case("hip"));
    let has_whole_list = matches!(symbol.library(), Library::Runtime | Library::Driver);
    let exists = !is_checkable
        || symbol.hip() == Some(into)
        || names::declared_by_hip(into).is_some()
        || (as_written != Resolution::Missing && !has_whole_list)
        || uses::supplies(file, into).iter().any(|own| own.presence.on_amd());
    match as_written {
        _ if into == symbol.text => as_written,
        _ if exists => Resolution::Fine,
        Resolution::Missing => Resolution::Missing,
        _ => Resolution::Mistranslated(into),
    }
}

/// Builds often follow the translator with substitutions of their own.
fn is_translated_by_build<'p>(file: File<'p>, symbol: Symbol<'_>) -> bool {
    let word = symbol.listed().trim_end_matches(".h");
    let mut scripts = file.project().builds().translator_scripts(file.id);
    word.len() > 4 && scripts.any(|script| script.contains(word))
}

/// The name that AMD's compiler gets for `token`, once the project's aliases and the
/// translator have had their turn. On the `cuda` route, the name that `port` gives it.
/// `None` if the project has a function or a function-like macro of its own in its place.
pub fn name_on_amd<'p>(file: File<'p>, token: Token<'p>) -> Option<&'p str> {
    let expansions = Preprocessor::new(file, Builds::AMD).expand(token);
    let name = match expansions.first().map(|expansion| expansion.tokens.as_slice()) {
        Some([only]) if only.used_at().is_some() => match only.written() {
            Some(written) => written.text(),
            None => names::cuda(only.text())
                .map(|cuda| cuda.name)
                .or_else(|| Some(names::declared_by_hip(only.text())?.name))?,
        },
        _ => token.text(),
    };
    let is_own = |own: &Definition<'_>| {
        own.presence.on_amd() && own.item.value().is_none_or(|body| body.text() != name)
    };
    if uses::supplies(file, name).iter().any(is_own) {
        return None;
    }
    let translated = (file.route() == Route::Torch).then(|| translation(file, name)).flatten();
    translated.or_else(|| names::cuda(name)?.hip_name()).or(Some(name))
}

fn is_known_to_hipify(symbol: Symbol<'_>) -> bool {
    match symbol.entry {
        Entry::Name(name) => name.hipify,
        Entry::Header(header) => header.hipify,
    }
}
