//! Whether statements do nothing, only hint, or stop the program.
//!
//! The project's macros and helpers count by their bodies. One from a library that is out of sight
//! has only its name to go by.

use hiplint_mappings::effects;
use hiplint_project::File;
use hiplint_syntax::{
    Branch, Clause, Item, Role, Span, Statement, StatementKind, Token, TokenKind, Tokens,
    VariableKind, limits,
};

use crate::symbols;

/// The bodies on AMD of the macro or function that a token calls.
fn bodies<'p>(file: File<'p>, name: Token<'p>) -> Vec<Tokens<'p>> {
    let is_call = name.is_identifier() && name.precedes("(") && name.variable().is_none();
    let definitions = is_call.then(|| symbols::resolve(file, name)).into_iter().flatten();
    let callable =
        definitions.filter(|it| it.presence.on_amd() && it.item.parameter_list().is_some());
    let bodies = callable.filter_map(|it| it.item.value()).filter(|body| !body.contains(name));
    bodies.take(limits::BODIES_PER_CALL).collect()
}

/// `(void)x`, `return`, `return 0`, and a macro that stands for no more than those.
pub(super) fn is_idle<'p>(file: File<'p>, statement: &[Token<'p>]) -> bool {
    let is_literal = |token: &Token<'_>| {
        !token.is_identifier() || matches!(token.text(), "false" | "true" | "nullptr" | "NULL")
    };
    let only_discards = |body: &Tokens<'p>| {
        let mut names = body.iter().filter(|it| it.is_identifier() && it.variable().is_none());
        body.has("void")
            && names.all(|it| {
                matches!(
                    it.text(),
                    "void" | "do" | "while" | "sizeof" | "static_cast" | "__VA_ARGS__"
                )
            })
    };
    match statement {
        [first, rest @ ..] if first.is("return") => rest.iter().all(is_literal),
        [open, void, ..] if open.is("(") && void.is("void") => statement.len() == 4,
        [first, ..] => match &bodies(file, *first)[..] {
            [] => first.is_identifier() && first.text().contains("UNUSED"),
            bodies => bodies.iter().all(only_discards),
        },
        [] => true,
    }
}

pub(super) fn is_incidental(statement: &[Token<'_>]) -> bool {
    let is_hint =
        |token: &Token<'_>| token.kind() == TokenKind::String && effects::is_ptx_hint(token.text());
    statement.first().is_some_and(|first| first.is("using") || effects::is_incidental(first.text()))
        || statement.iter().any(is_hint)
}

/// How a call may end the program.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Stop {
    Never,
    /// Unless a condition holds, as an assertion does.
    Unless,
    Always,
}

/// Whether code stops the program, whatever its inputs.
pub(super) fn always_stops<'p>(file: File<'p>, code: impl Iterator<Item = Token<'p>>) -> bool {
    stop_of(file, code, &mut { limits::STOPPING_HELPERS }) == Stop::Always
}

/// Whether a call stops the build or the program unless its condition holds.
pub fn asserts<'p>(file: File<'p>, name: Token<'p>) -> bool {
    stop_at(file, name, &mut { limits::STOPPING_HELPERS }) == Stop::Unless
}

fn stop_of<'p>(file: File<'p>, code: impl Iterator<Item = Token<'p>>, helpers: &mut u32) -> Stop {
    let (mut most, mut is_conditional) = (Stop::Never, false);
    for token in code.filter(|token| token.is_identifier()) {
        is_conditional |= matches!(token.text(), "if" | "switch" | "catch");
        most = most.max(match stop_at(file, token, helpers) {
            Stop::Unless if token.parenthesized().is_some_and(never_holds) => Stop::Always,
            stop => stop,
        });
    }
    if is_conditional { most.min(Stop::Unless) } else { most }
}

fn stop_at<'p>(file: File<'p>, name: Token<'p>, helpers: &mut u32) -> Stop {
    if effects::stops(name.text()) {
        return Stop::Always;
    } else if effects::is_assertion(name.text()) {
        return Stop::Unless;
    } else if !name.precedes("(") {
        return Stop::Never;
    }
    let mut bodies = bodies(file, name);
    bodies.retain(|body| body.len() <= limits::HELPER_TOKENS);
    if bodies.is_empty() || *helpers == 0 {
        return stop_by_name(name.text());
    }
    *helpers -= 1;
    bodies.into_iter().map(|body| stop_of(file, body.iter(), helpers)).max().unwrap_or(Stop::Never)
}

fn stop_by_name(name: &str) -> Stop {
    let stop = |word| match word {
        "ASSERT" | "CHECK" => Stop::Unless,
        "ABORT" | "ERROR" | "FATAL" | "FAIL" | "THROW" | "UNIMPLEMENTED" | "UNSUPPORTED"
        | "UNREACHABLE" => Stop::Always,
        _ => Stop::Never,
    };
    name.split('_').map(stop).filter(|&it| it != Stop::Never).min().unwrap_or(Stop::Never)
}

/// Whether an assertion's arguments are `false`, `0`, `!"text"` or `false && "text"`.
fn never_holds(arguments: Tokens<'_>) -> bool {
    let is_false = |first: Token<'_>| {
        matches!(first.text(), "false" | "0" | "!")
            && !first.next().is_some_and(|next| next.is_identifier() || next.is("("))
    };
    let is_operand =
        |word: Token<'_>| word.is("false") && (word.follows(",") || word.follows("&&"));
    arguments.first().is_some_and(is_false) || arguments.iter().any(is_operand)
}

/// Whether a function does anything apart from one conditional.
pub fn works_outside<'p>(file: File<'p>, function: Item<'p>, branch: Branch<'p>) -> bool {
    let conditional = branch.conditional().map(Branch::span).reduce(Span::join).unwrap_or_default();
    let has_effect = |statement: Statement<'p>| {
        let words = || statement.tokens().iter().filter(|token| !token.is(";")).collect::<Vec<_>>();
        match statement.kind() {
            StatementKind::Asm => true,
            StatementKind::Simple => {
                statement.clause(Role::Plain).is_some()
                    && !is_idle(file, &words())
                    && !is_incidental(&words())
            }
            // Returning what only the conditional sets is no work.
            StatementKind::Return => match words()[..] {
                [_, name] if let Some(variable) = name.variable() => {
                    let is_set =
                        |value: Clause<'_>| value.tokens().iter().any(Token::is_identifier);
                    variable.kind() != VariableKind::Local
                        || variable.initializer().is_some_and(is_set)
                }
                ref tokens => {
                    !is_idle(file, tokens)
                        || tokens
                            .iter()
                            .any(|token| token.is("false") || token.kind() == TokenKind::String)
                }
            },
            _ => false,
        }
    };
    let is_outside =
        |statement: &Statement<'p>| !conditional.contains(statement.tokens().span().start);
    // So many declarations alone are more than an emptied function has.
    let mut outside = function.statements().filter(is_outside).enumerate();
    outside.any(|(count, statement)| count > limits::IDLE_STATEMENTS || has_effect(statement))
}
