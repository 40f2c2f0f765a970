//! Whether AMD's compiler gets to see a use. A macro may never be expanded, or drop an argument.

use hiplint_mappings::Library;
use hiplint_syntax::{Branch, Item, ItemKind, Token};
use rustc_hash::FxHashMap;

use super::Use;
use crate::facts::Builds;
use crate::{File, Route, Span};

const MAX_MACRO_DEPTH: u32 = 4;
const MAX_EXPANSIONS_READ: usize = 64;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Compiled {
    Never,
    /// It stands in a macro that nothing expands yet.
    OnceExpanded,
    /// It depends on a macro that the build may set.
    WithSomeOptions,
    Always,
}

impl<'p> File<'p> {
    /// Those of this file's `uses`, which are in order, that AMD's compiler may get to see.
    pub fn compiled_on_amd(self, uses: &[Use<'p>]) -> Vec<(Use<'p>, Compiled)> {
        let mut live: Vec<_> = uses.iter().copied().filter(|used| used.presence.on_amd()).collect();
        live.retain(|&used| !is_optional(used));
        let dropped = self.dropped_arguments(&live);
        let mut macros = FxHashMap::default();
        let judged = live.into_iter().zip(dropped).filter(|(_, dropped)| !dropped);
        judged
            .map(|(used, _)| (used, self.compiled(used.token, MAX_MACRO_DEPTH, &mut macros)))
            .filter(|&(_, compiled)| compiled != Compiled::Never)
            .collect()
    }

    fn compiled(
        self,
        token: Token<'p>,
        depth: u32,
        macros: &mut FxHashMap<Item<'p>, Compiled>,
    ) -> Compiled {
        let presence = self.presence(token);
        let here = match (presence.on_amd(), presence.sure.meets(Builds::AMD)) {
            _ if self.route() == Route::NvidiaOnly => return Compiled::Never,
            (false, _) => return Compiled::Never,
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
        let expansions = self.references(item).filter(|&token| super::uses::is_code(token));
        for expansion in expansions.take(MAX_EXPANSIONS_READ) {
            expanded =
                expanded.max(Some(self.of(expansion).compiled(expansion, depth - 1, macros)));
            if expanded == Some(Compiled::Always) {
                break;
            }
        }
        let expanded = expanded.unwrap_or(Compiled::OnceExpanded);
        macros.insert(item, expanded);
        here.min(expanded)
    }

    /// For each use, whether it is in an argument that a macro such as `HIP_OR_CUDA(a, b)` drops.
    fn dropped_arguments(self, uses: &[Use<'p>]) -> Vec<bool> {
        let mut dropped = vec![false; uses.len()];
        let within = |span: Span| {
            let before = |offset| uses.partition_point(|used| used.token.span().start < offset);
            before(span.start)..before(span.end)
        };
        let is_capitals = |name: &&str| !name.bytes().any(|byte| byte.is_ascii_lowercase());
        for name in self.syntax().names().take_while(|_| !uses.is_empty()).filter(is_capitals) {
            let calls = self.syntax().occurrences(name).filter_map(Token::parenthesized);
            let mut calls = calls.filter(|list| !within(list.span()).is_empty()).peekable();
            if calls.peek().is_none() {
                continue;
            }
            let mut macros = self.definitions(name);
            macros.retain(|own| own.item.kind() == ItemKind::Macro && own.presence.on_amd());
            for list in calls.filter(|_| !macros.is_empty()) {
                for (position, argument) in list.macro_arguments().into_iter().enumerate() {
                    if macros.iter().all(|own| drops(own.item, position)) {
                        dropped[within(argument.span())].fill(true);
                    }
                }
            }
        }
        dropped
    }
}

/// Whether a macro leaves this argument out, or only quotes it or pastes it to something.
fn drops(definition: Item<'_>, position: usize) -> bool {
    let Some((list, body)) = definition.parameter_list().zip(definition.value()) else {
        return false;
    };
    let parameters = list.macro_arguments();
    let parameter = parameters.get(position).or(parameters.last()).and_then(|p| p.first());
    parameter.is_some_and(|parameter| {
        let name = if parameter.is("...") { "__VA_ARGS__" } else { parameter.text() };
        let is_pasted = |token: Token<'_>| {
            token.precedes("##") || token.previous().is_some_and(|t| t.is("##") && !t.follows(","))
        };
        body.occurrences(name).all(|token| token.follows("#") || is_pasted(token))
    })
}

/// Whether a test of the name itself, or an option for its NVIDIA-only library, guards the use.
fn is_optional(used: Use<'_>) -> bool {
    let library = used.symbol.library();
    let is_core = matches!(library, Library::Runtime | Library::Driver | Library::Device);
    let is_option = !is_core && !used.presence.sure.meets(Builds::AMD);
    let names_library = |name: &str| {
        name.split('_').any(|word| word.trim_end_matches('3').eq_ignore_ascii_case(library.id()))
    };
    used.conditions().any(|name| {
        name.is(used.symbol.text)
            || (is_option && used.symbol.hip().is_none() && names_library(name.text()))
    })
}

impl<'p> Use<'p> {
    /// The names that the conditionals around it test.
    pub fn conditions(self) -> impl Iterator<Item = Token<'p>> {
        let (source, span) = hiplint_syntax::Located::place(self);
        let outer = |branch: &Branch<'p>| branch.previous().or(branch.parent());
        let branches = std::iter::successors(source.branch_at(span.start), outer).take(64);
        let tests = branches.filter(|branch| branch.guarded_definition().is_none());
        tests.flat_map(|branch| branch.directive().operands().iter()).filter(|t| t.is_identifier())
    }
}
