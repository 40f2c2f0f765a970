//! Rewrites one name's declaration as the plainest C++ that has the same shape.
//!
//! tree-sitter knows neither CUDA's specifiers nor which words are macros, so those are left out.
//! Bounds and initializers are clauses with trees of their own, and become one word each.

use super::scan::{is_attribute, is_builtin_type, is_spelled_as_macro, nested_name};
use crate::{Token, Tokens, limits};

/// A word of the masked text, and the tokens that it stands for.
pub(super) struct Word<'a> {
    pub(super) text: &'static str,
    pub(super) tokens: Tokens<'a>,
}

/// What stands before the first declarator.
pub(super) fn head<'a>(tokens: Tokens<'a>, name: Option<Token<'a>>) -> Tokens<'a> {
    let starts_declarator = |token: &Token<'a>| match token.text() {
        "*" | "&" | "&&" => true,
        "[" => !token.precedes("["),
        "(" => !token.previous().is_some_and(takes_parentheses),
        _ => false,
    };
    let start = tokens.outside_templates().find(starts_declarator).or_else(|| {
        let qualified = std::iter::successors(name, |name| name.qualifier());
        qualified.take_while(|word| !is_builtin_type(word.text())).last()
    });
    start.map_or(tokens, |start| tokens.before(start))
}

/// Whether the parentheses after a word among the specifiers belong to it.
fn takes_parentheses(word: Token<'_>) -> bool {
    let Some(open) = word.next().filter(|_| word.is_identifier()) else { return false };
    let is_declarator = open.next().is_some_and(|first| first.is("*") || first.is("&"))
        || nested_name(open).is_some();
    is_attribute(word.text()) || !(is_declarator || is_builtin_type(word.text()))
}

/// A keyword that is no type's name, or a word in the style of `__device__`.
pub(super) fn is_specifier(word: Token<'_>) -> bool {
    match word.text() {
        "const" | "volatile" | "constexpr" | "consteval" | "constinit" | "static" | "extern"
        | "inline" | "mutable" | "register" | "thread_local" | "virtual" | "friend" | "typedef"
        | "typename" | "template" | "struct" | "class" | "union" | "enum" | "__restrict" => true,
        "decltype" | "typeof" | "__typeof__" => false,
        text => is_attribute(text) || (text.starts_with("__") && text.ends_with("__")),
    }
}

/// The type among the specifiers. Only one of several names can be it, and the rest are macros:
/// it is the last, unless that one is spelled as a macro and an earlier one is not.
pub(super) fn base_type(head: Tokens<'_>) -> Tokens<'_> {
    let words = || head.outside_templates().filter(|word| word.is_identifier());
    let mut builtin = words().filter(|word| is_builtin_type(word.text()));
    if let Some(first) = builtin.next() {
        return first.through(builtin.last().unwrap_or(first));
    }
    let ends = words().filter(|&word| !is_specifier(word) && !end_of(word, head).precedes("::"));
    let likelihood = |word: &Token<'_>| {
        let is_invocation = word.precedes("(") && !is_attribute(word.text());
        (!is_invocation, word.text().len() <= 2 || !is_spelled_as_macro(word.text()))
    };
    let Some(last) = ends.max_by_key(likelihood) else { return head.starting_at(head.end) };
    let scopes = std::iter::successors(Some(last), |word| word.qualifier());
    let first = scopes.take_while(|&word| head.contains(word) && !is_specifier(word)).last();
    first.unwrap_or(last).through(end_of(last, head))
}

/// The last token of a word with its template arguments or its parentheses.
fn end_of<'a>(word: Token<'a>, within: Tokens<'a>) -> Token<'a> {
    let close = word.next().and_then(|open| open.closing_angle().or(open.partner()));
    close.filter(|&close| within.contains(close) && word.index < close.index).unwrap_or(word)
}

/// The words for the declarator of `name`, or for one without a name.
pub(super) fn declarator<'a>(
    mut rest: Tokens<'a>,
    name: Option<Token<'a>>,
) -> Option<Vec<Word<'a>>> {
    let mut words: Vec<Word<'a>> = Vec::new();
    while let Some(token) = rest.first() {
        let (own, inside) = (token.through(token), token.inside());
        let previous = words.last().map_or("", |word| word.text);
        let (text, tokens, end) = match (token.text(), inside) {
            _ if Some(token) == name => ("a", own, token),
            ("*", _) => ("*", own, token),
            ("&" | "&&", _) => ("&", own, token),
            ("const", _) if previous == "*" => ("const", own, token),
            ("(", Some(inside)) if encloses_declarator(token, inside, name) => ("(", own, token),
            (")", _) => (")", own, token),
            ("(", Some(inside)) if previous == "a" => ("(0)", inside, token.partner()?),
            ("(", Some(inside)) => ("()", inside, token.partner()?),
            ("[", Some(_)) if token.precedes("[") => ("", own, token.partner()?),
            ("[", Some(inside)) => ("[]", inside, token.partner()?),
            ("{", Some(inside)) => ("{}", inside, token.partner()?),
            ("=" | ":", _) => ("=0", rest.after(token), rest.last()?),
            _ if token.is_identifier() && (token.precedes("<") || takes_arguments(token)) => {
                ("", own, end_of(token, rest))
            }
            _ => ("", own, token),
        };
        if !text.is_empty() {
            words.push(Word { text, tokens });
        }
        if words.len() > limits::DECLARATOR_WORDS {
            return None;
        }
        rest = rest.after(end);
    }
    Some(words)
}

fn takes_arguments(word: Token<'_>) -> bool {
    word.precedes("(") && takes_parentheses(word)
}

/// The parentheses of `(*name)` or `(*)`.
fn encloses_declarator(open: Token<'_>, inside: Tokens<'_>, name: Option<Token<'_>>) -> bool {
    name.map_or(open.precedes("*") || open.precedes("&"), |name| inside.contains(name))
}
