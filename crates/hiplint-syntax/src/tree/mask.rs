//! Rewrites a clause, token for token, as the plainest C++ that has the same shape.
//!
//! tree-sitter keeps no symbol table, so every name can become `a` and every literal `0`. That
//! hides CUDA's syntax from it, and lets clauses of one shape share a tree. Each token becomes one
//! word, which may be empty, and one space, so a position in the result names a token.

use crate::body::holds_statements;
use crate::declaration::scan::is_builtin_type;
use crate::{Launch, Token, TokenKind, Tokens};

pub(super) fn masked(tokens: Tokens<'_>) -> String {
    let mut text = String::with_capacity(3 * tokens.len());
    let mut launch_closers: Vec<Tokens<'_>> = Vec::new();
    let has_statements = tokens.has(";");
    let mut rest = tokens;
    while let Some(token) = rest.first() {
        // The word for this token, and the tokens after it that become empty.
        let (word, end) = if let Some(launch) = Launch::opened_by(token) {
            launch_closers.push(launch.closer);
            ("(", launch.opener.end)
        } else if let Some(closer) = launch_closers.pop_if(|closer| closer.start == token.index) {
            (")", closer.end)
        } else if has_statements
            && holds_statements(token)
            && let Some(inside) = token.inside()
        {
            (token.text(), inside.end)
        } else {
            (word_for(token), token.index + 1)
        };
        text.push_str(word);
        let after = rest.starting_at(end);
        text.extend(std::iter::repeat_n(' ', rest.len() - after.len()));
        rest = after;
    }
    text
}

fn word_for(token: Token<'_>) -> &str {
    let text = token.text();
    let continues_string = || token.previous().is_some_and(|t| t.kind() == TokenKind::String);
    match token.kind() {
        TokenKind::String | TokenKind::Identifier if continues_string() => "",
        TokenKind::Number | TokenKind::String | TokenKind::Character => "0",
        TokenKind::Identifier => match text {
            "sizeof" | "alignof" | "new" | "delete" | "template" | "operator" | "and" | "or"
            | "not" | "mutable" | "noexcept" => text,
            "const" | "volatile" | "__restrict__" | "__device__" | "__host__" | "struct"
            | "typename" | "throw" => "",
            _ if is_builtin_type(text) => {
                if token.previous().is_some_and(|t| is_builtin_type(t.text())) { "" } else { "int" }
            }
            _ if token.follows("##") || qualifies_lambda(token) => "",
            _ if is_operand_in_parentheses(token) => "0",
            _ => "a",
        },
        _ if matches!(text, "#" | "##") => "",
        TokenKind::Open if follows_computed_type(token) => "(",
        TokenKind::Close if token.partner().is_some_and(follows_computed_type) => ")",
        _ => text,
    }
}

/// The brace of `decltype(a){1}` or `VECTOR(float){1}`, which the parser knows only after a name.
fn follows_computed_type(brace: Token<'_>) -> bool {
    let name = || brace.previous().filter(|close| close.is(")"))?.partner()?.previous();
    brace.is("{")
        && name().is_some_and(|name| name.is_identifier() && !qualifies_lambda(name))
        && !holds_statements(brace)
}

/// `[=] DEVICE (int i)`: a macro that stands for `__device__`.
fn qualifies_lambda(word: Token<'_>) -> bool {
    word.follows("]") && word.precedes("(")
}

/// In `(x) & 31` the parser would take `(x)` for a cast. Macro bodies are full of these.
fn is_operand_in_parentheses(word: Token<'_>) -> bool {
    let operator = word.next().filter(|t| t.is(")") && word.follows("(")).and_then(Token::next);
    operator.is_some_and(|operator| matches!(operator.text(), "&" | "*" | "+" | "-" | "&&"))
        && !word.text().ends_with("_t")
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::SourceFile;

    fn mask(source: &str) -> String {
        masked(SourceFile::new(source.into()).code())
    }

    #[test]
    fn launch_brackets_become_a_call() {
        assert_eq!(mask("k<T><<<1, n>>>(x)"), "a < a > ( 0 , a ) ( a ) ");
        assert_eq!(mask("k << <1, n >> > (x)"), "a (  0 , a )  ( a ) ");
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(2), ..Default::default() })]

        #[test]
        fn masking_keeps_every_position(
            source in r#"( |x|const|unsigned|int|"a b"|[;,(){}\[\]&]|<<<|>>>|<<|>>|<|>){0,50}"#
        ) {
            let file = SourceFile::new(source.into());
            prop_assert_eq!(masked(file.code()).matches(' ').count(), file.code().len());
        }
    }
}
