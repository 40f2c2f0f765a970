//! Whether AMD's compiler gets to see a use. A macro may never be expanded, or drop an argument.

use hiplint_mappings::{Library, platform};
use hiplint_project::{Builds, Certainty, File, Route};
use hiplint_syntax::{Branch, ExpandedToken, Item, Located, Span, Token, limits};
use rustc_hash::FxHashMap;

use super::Use;
use crate::expansion::Preprocessor;
use crate::{symbols, uses};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Compiled {
    Never,
    /// It stands in a macro that nothing expands yet.
    OnceExpanded,
    /// The file's route is not known for certain.
    IfFileIsBuilt,
    /// It depends on a macro that the build may set.
    WithSomeOptions,
    Always,
}

/// Those of this file's `uses`, which are in order, that AMD's compiler may stumble over.
pub fn compiled_on_amd<'p>(file: File<'p>, uses: &[Use<'p>]) -> Vec<(Use<'p>, Compiled)> {
    let mut is_supplied = FxHashMap::default();
    let has_no_aliases = !uses.is_empty()
        && matches!(file.route(), Route::Dual | Route::Hip)
        && file.scope().all(|(other, _)| other.alias_count() == 0);
    let mut live = uses.to_vec();
    live.retain(|&used| {
        let name = used.symbol.text;
        used.presence.on_amd()
            && !is_optional(used, has_no_aliases)
            && !*is_supplied.entry(name).or_insert_with(|| is_supplied_unseen(file, name))
    });
    let dropped = dropped_arguments(file, &live);
    let mut macros = FxHashMap::default();
    let judged = live.into_iter().zip(dropped).filter(|(_, dropped)| !dropped);
    judged
        .map(|(used, _)| (used, compiled(file, used.token, limits::MACRO_USERS_DEPTH, &mut macros)))
        .filter(|&(_, compiled)| compiled != Compiled::Never)
        .collect()
}

pub fn is_compiled_on_amd<'p>(file: File<'p>, token: Token<'p>) -> Compiled {
    compiled(file, token, limits::MACRO_USERS_DEPTH, &mut FxHashMap::default())
}

/// Whether the name compiles though the file sees no definition: it is an opaque struct that
/// the project declares, or no source in sight includes this header and another one defines it.
fn is_supplied_unseen<'p>(file: File<'p>, name: &str) -> bool {
    let is_opaque = |token: Token<'_>| {
        let keyword = token.previous().filter(|word| word.is("struct") || word.is("class"));
        keyword.is_some_and(|keyword| keyword.follows("typedef") || token.precedes(";"))
    };
    let defines_it = |other: File<'p>| {
        let for_amd = |own: &hiplint_project::Definition<'_>| own.presence.on_amd();
        other != file && other.is_header() && super::uses::supplies(other, name).iter().any(for_amd)
    };
    let declared = file.definitions(name).into_iter().filter(|own| own.presence.on_amd());
    file.syntax().occurrences(name).chain(declared.filter_map(|own| own.item.name())).any(is_opaque)
        || (file.is_header()
            && file.route() != Route::Cuda
            && file.includers().next().is_some()
            && file.dependents().all(File::is_header)
            && file.project().files_mentioning(name).any(defines_it))
}

fn compiled<'p>(
    file: File<'p>,
    token: Token<'p>,
    depth: u32,
    macros: &mut FxHashMap<Item<'p>, Compiled>,
) -> Compiled {
    let presence = file.presence(token);
    let here = match (presence.on_amd(), presence.sure.meets(Builds::AMD)) {
        _ if file.route() == Route::NvidiaOnly => return Compiled::Never,
        (false, _) => return Compiled::Never,
        _ if file.certainty() < Certainty::Known => Compiled::IfFileIsBuilt,
        (true, false) => Compiled::WithSomeOptions,
        (true, true) => Compiled::Always,
    };
    let in_macro = token.directive().and_then(|_| token.item()).filter(|_| depth > 0);
    let Some(item) = in_macro else { return here };
    if let Some(&known) = macros.get(&item) {
        return here.min(known);
    }
    macros.insert(item, Compiled::Never);
    let mut expanded = None;
    for expansion in
        symbols::references(file, item).filter(|t| t.is_code()).take(limits::MACRO_USES)
    {
        let there = compiled(file.of(expansion), expansion, depth - 1, macros);
        expanded = expanded.max(Some(there));
        if there == Compiled::Always {
            break;
        }
    }
    if expanded <= Some(Compiled::Never) {
        let pasted = uses::uses_once_pasted(file, item).filter(|t| t.is_code());
        for expansion in pasted.take(limits::MACRO_USES) {
            // That the header is pasted is inferred, so it can clear a macro but prove no fault.
            let there = compiled(file.of(expansion), expansion, depth - 1, macros);
            expanded = expanded.max(Some(there.min(Compiled::OnceExpanded)));
        }
    }
    let expanded = expanded.unwrap_or(Compiled::OnceExpanded);
    macros.insert(item, expanded);
    here.min(expanded)
}

/// For each use, whether it is in an argument that a macro leaves out, only quotes, or pastes to
/// something, whichever of its definitions AMD takes.
fn dropped_arguments<'p>(file: File<'p>, uses: &[Use<'p>]) -> Vec<bool> {
    let mut dropped = vec![false; uses.len()];
    let within = |span: Span| {
        let before = |offset| uses.partition_point(|used| used.token.span().start < offset);
        before(span.start)..before(span.end)
    };
    let mut preprocessor = Preprocessor::new(file, Builds::AMD);
    let names = file.syntax().names().take_while(|_| !uses.is_empty());
    for call in names.flat_map(|name| file.syntax().occurrences(name)) {
        let Some(list) = call.parenthesized().filter(|_| !call.follows("define")) else { continue };
        let given = within(list.span());
        let expansions =
            if given.is_empty() { Vec::new() } else { preprocessor.expand_around_blocks(call) };
        // An alias of a function leaves its arguments where they are.
        if expansions.is_empty()
            || expansions.iter().any(|it| !it.source.span().covers(list.span()))
        {
            continue;
        }
        let mut is_kept = vec![false; given.len()];
        for token in expansions.iter().flat_map(|expansion| &expansion.tokens) {
            let Some(source) = trace(token).filter(|&source| list.contains(source)) else {
                continue;
            };
            // A block is left empty, and stands for all that is in it.
            let span = source.partner().filter(|_| source.is("{")).unwrap_or(source).span();
            for at in within(source.span().join(span)).filter(|at| given.contains(at)) {
                is_kept[at - given.start] |= !token.is_pasted() || uses[at].paste.is_some();
            }
        }
        for (at, is_kept) in given.zip(is_kept) {
            dropped[at] |= !is_kept;
        }
    }
    dropped
}

/// The token of the source that an expanded one goes back to.
fn trace<'p>(token: &ExpandedToken<'p>) -> Option<Token<'p>> {
    let used_at = token.used_at()?;
    let arguments = used_at.parenthesized();
    let mut pieces = token.pieces().iter().copied();
    pieces.find(|&piece| arguments.is_some_and(|list| list.contains(piece))).or(Some(used_at))
}

/// Whether a test of the name itself guards the use, or an option for one of NVIDIA's libraries.
/// Only for NVTX is that option off in a project that translates or aliases CUDA's names.
fn is_optional(used: Use<'_>, has_no_aliases: bool) -> bool {
    let is_off = |word: &str| match word {
        "NVTX" => has_no_aliases || used.symbol.library() == Library::Nvtx,
        _ => has_no_aliases && word != "CUDA" && platform::amd_twins(word).is_some(),
    };
    let is_option = !used.presence.sure.meets(Builds::AMD);
    conditions_around(used.token)
        .any(|name| name.is(used.symbol.text) || (is_option && name.text().split('_').any(is_off)))
}

/// The names that the conditionals around a token test.
pub fn conditions_around<'p>(token: Token<'p>) -> impl Iterator<Item = Token<'p>> {
    let (source, span) = token.place();
    let outer = |branch: &Branch<'p>| branch.previous().or(branch.parent());
    let branches = std::iter::successors(source.branch_at(span.start), outer)
        .take(limits::ENCLOSING_STATEMENTS);
    let tests = branches.filter(|branch| branch.guarded_definition().is_none());
    tests.flat_map(|branch| branch.directive().operands().iter()).filter(|t| t.is_identifier())
}
