use hiplint_mappings::errors::{self, Api};
use hiplint_semantic::error_text;
use hiplint_syntax::{Expr, Node, Role, Statement, Token, TokenKind, literal};
use rustc_hash::FxHashMap;

use super::{Checker, declare_rule};
use crate::fix::error_names::Speller;
use crate::{File, FixLevel, Severity, edits};

declare_rule! {
    /// An error code that is compared with a bare number.
    ///
    /// ## Why it matters
    /// A translator renames `cudaErrorInvalidTexture`, but not 18, and HIP numbers that error 912.
    /// Most numbers do agree, but 61 of CUDA's codes have no counterpart at all, and only a name
    /// makes the compiler say so. NVIDIA has also renumbered its codes: an illegal address was 77
    /// before CUDA 10.1, and is 700 now.
    ///
    /// In code for HIP alone, the number of one of HIP's codes is a matter of style, and only an
    /// info. CUDA's number for an error that HIP numbers otherwise is still a warning there.
    ///
    /// ## Example
    /// ```cpp
    /// if (cudaDeviceSynchronize() == 700) dump_state();
    /// ```
    ///
    /// ```cpp
    /// if (cudaDeviceSynchronize() == cudaErrorIllegalAddress) dump_state();
    /// ```
    ///
    /// ## Fix
    /// It names the code, in `==`, `!=` and `case`. That is safe where every build of the file has
    /// the name. There is none where HIP lacks the code, or for a range such as `code >= 700`.
    ///
    /// ## Not reported
    /// - A comparison with 0, which means success in every API.
    /// - Code that is compiled only for NVIDIA.
    "error-code-number", check
}

const ERROR_TYPES: [&str; 4] = ["cudaError_t", "cudaError", "CUresult", "hipError_t"];

fn check(checker: &mut Checker<'_>) {
    let file = checker.file;
    // `i < 4` is everywhere, so ranges are looked at only where error codes are declared.
    let has_error_type = ERROR_TYPES.iter().any(|name| file.syntax().mentions(name));
    let mut speller = Speller::default();
    let mut switches = FxHashMap::default();
    for token in file.syntax().tokens_of_kind(TokenKind::Number) {
        let Some(operator) = operator_beside(token) else { continue };
        let is_range = !matches!(operator.text(), "==" | "!=" | "case");
        let number = literal::integer(token.text()).and_then(|n| u32::try_from(n.value).ok());
        // `code > 0` and `code >= 1` are tests for success too.
        let Some(number) = number.filter(|&n| n > u32::from(is_range)) else { continue };
        let api = if operator.is("case") {
            let switch = token.statement().and_then(Statement::switch);
            switch.and_then(|s| *switches.entry(s).or_insert_with(|| switch_api(file, s)))
        } else if (has_error_type || !is_range) && may_be_code(operator, token) {
            compared_value(operator, token).and_then(|value| error_text::error_api(file, value))
        } else {
            None
        };
        if let Some(api) = api.filter(|_| file.presence(token).on_amd()) {
            // A portable alias is HIP's enum wherever NVIDIA does not compile the code.
            let api = if file.presence(token).on_nvidia() { api } else { Api::Hip };
            report(checker, &mut speller, token, api, number, is_range);
        }
    }
}

/// The comparison's operator or the `case`, past any parentheses and a cast around the number.
fn operator_beside(number: Token<'_>) -> Option<Token<'_>> {
    if number.follows(",") && number.precedes(",") {
        return None;
    }
    let is_operator =
        |token: &Token<'_>| matches!(token.text(), "==" | "!=" | "<" | ">" | "<=" | ">=");
    let (mut before, mut after) = (number.previous()?, number.next());
    if before.is("(") && after.is_some_and(|token| token.is(")")) {
        (before, after) = (before.previous()?, after.and_then(Token::next));
    } else if before.is(")") {
        before = before.partner()?.previous()?;
    }
    Some(before)
        .filter(|token| is_operator(token) || token.is("case"))
        .or(after.filter(is_operator))
}

/// Judged without parsing, since nearly all numbers are compared with something else.
fn may_be_code(operator: Token<'_>, number: Token<'_>) -> bool {
    const WORDS: [&str; 8] = ["int", "auto", "rror", "RROR", "Err", "err", "esult", "tatus"];
    let is_left = number.span().start > operator.span().start;
    let near = if is_left { operator.previous() } else { operator.next() };
    let Some(name) = near.filter(|name| name.is_identifier()) else {
        return near.is_some_and(|bracket| bracket.is(if is_left { ")" } else { "(" }));
    };
    if matches!(name.text(), "x" | "y" | "z")
        || name.item().is_none_or(|item| item.specifiers().has("__global__"))
    {
        return false;
    }
    let is_whole = is_left || !name.next().is_some_and(|next| matches!(next.text(), "." | "->"));
    name.variable().filter(|_| is_whole).is_none_or(|variable| {
        let is_set_by_call = || {
            let mut mentions =
                variable.scope().before(name).occurrences(name.text()).rev().take(16);
            mentions.any(|t| {
                t.next().is_some_and(|next| {
                    matches!(next.text(), "=" | "(" | "{")
                        && next.next().is_some_and(|head| head.kind() != TokenKind::Number)
                })
            })
        };
        let ty = variable.ty().text();
        WORDS[2..].iter().any(|word| ty.contains(word))
            || (WORDS[..2].iter().any(|word| variable.ty().has(word)) && is_set_by_call())
    })
}

fn compared_value<'p>(operator: Token<'p>, number: Token<'p>) -> Option<Node<'p>> {
    let Expr::Binary { left, right, .. } = operator.node()?.expr() else { return None };
    let is_number = |side: Node<'p>| side.peeled().tokens().single() == Some(number);
    if is_number(right) { Some(left) } else { is_number(left).then_some(right) }
}

fn switch_api<'p>(file: File<'p>, switch: Statement<'p>) -> Option<Api> {
    error_text::error_api(file, switch.clause(Role::Condition)?.root()?)
}

fn report<'p>(
    checker: &mut Checker<'p>,
    speller: &mut Speller<'p>,
    token: Token<'p>,
    api: Api,
    number: u32,
    is_range: bool,
) {
    const ORDER: &str = "This test depends on the order of the codes, and HIP renumbers some";
    let leftover = (api == Api::Hip).then(|| errors::renumbered(number)).flatten();
    let code = errors::by_number(api, number).filter(|_| !is_range && leftover.is_none());
    let is_style = api == Api::Hip && code.is_some();
    let message = match code.map(|code| (code.name, code.on_hip())) {
        _ if is_range => ORDER.to_owned(),
        _ if let Some((cuda, hip)) = leftover => {
            let here = errors::by_number(api, number);
            let here = here.map_or("no error".to_owned(), |code| format!("`{}`", code.name));
            format!(
                "{number} is CUDA's `{}`, which HIP numbers {}; in HIP, {number} is {here}",
                cuda.name, hip.number
            )
        }
        Some((name, _)) if is_style => format!("{number} is `{name}`, which is clearer by name"),
        None => format!(
            "No `{}` has the number {number} today, so this test is out of date",
            api.type_name()
        ),
        Some((name, None)) => format!("{number} is `{name}`, which AMD GPUs never return"),
        Some((name, Some(hip))) if hip.number != number => {
            format!("{number} is `{name}`, but on AMD GPUs that error is {}", hip.number)
        }
        Some((name, Some(_))) => format!(
            "{number} is `{name}`, and only the name is sure to mean the same on every platform"
        ),
    };
    let file = checker.file;
    let code = code.filter(|_| checker.wants(FixLevel::Safe));
    let severity = if is_style { Severity::Info } else { Severity::Warning };
    let mut report = checker.report(severity, token, message);
    if let Some((name, level)) = code.and_then(|code| speller.spell(file, code.name, token)) {
        let edit = edits::replace(token, name.text);
        report.fix(level, format!("Write `{}`", name.text), || {
            Some(name.edits.into_iter().chain([edit]))
        });
    }
}
