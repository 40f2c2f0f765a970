//! Finds declarations and their names by tokens, for the outline and for function bodies alike.

use crate::{Token, TokenKind, Tokens};

pub(crate) struct Declared<'a> {
    /// The specifiers and the type: all that stands before the first name.
    pub(crate) ty: Tokens<'a>,
    pub(crate) declarators: Vec<Declarator<'a>>,
}

pub(crate) struct Declarator<'a> {
    /// All of it. The first starts at the specifiers.
    pub(crate) tokens: Tokens<'a>,
    pub(crate) name: Token<'a>,
    /// What follows the name, or the `(*name)`: array bounds and an initializer.
    pub(crate) rest: Tokens<'a>,
}

impl<'a> Declarator<'a> {
    pub(crate) fn array_bounds(&self) -> impl Iterator<Item = Tokens<'a>> + use<'a> {
        self.rest.top_level().take_while(|token| token.is("[")).filter_map(Token::inside)
    }

    /// What follows `=` or a range-for's `:`, or stands in a constructor's brackets.
    pub(crate) fn initializer(&self) -> Option<Tokens<'a>> {
        let is_nested = self.name.precedes(")") && self.tokens.last() != Some(self.name);
        let is_suffix = |token: &Token<'_>| token.is("[") || (is_nested && token.is("("));
        let token = self.rest.top_level().find(|token| !is_suffix(token))?;
        match token.text() {
            "=" | ":" => Some(self.rest.after(token)),
            _ => token.inside(),
        }
    }
}

/// Words that take parentheses and may stand among a declaration's specifiers.
pub(crate) fn is_attribute(word: &str) -> bool {
    matches!(
        word,
        "__attribute__"
            | "__declspec"
            | "__align__"
            | "__launch_bounds__"
            | "__cluster_dims__"
            | "__maxnreg__"
            | "_Pragma"
            | "alignas"
            | "decltype"
            | "typeof"
            | "__typeof__"
            | "noexcept"
            | "throw"
            | "requires"
            | "explicit"
    )
}

pub(crate) fn is_builtin_type(word: &str) -> bool {
    matches!(
        word,
        "void"
            | "bool"
            | "char"
            | "short"
            | "int"
            | "long"
            | "signed"
            | "unsigned"
            | "float"
            | "double"
            | "auto"
    )
}

fn starts_an_expression(word: &str) -> bool {
    matches!(
        word,
        "return" | "new" | "delete" | "throw" | "goto" | "sizeof" | "not" | "and" | "or" | "asm"
    )
}

pub(crate) fn is_spelled_as_macro(word: &str) -> bool {
    !word.bytes().any(|byte| byte.is_ascii_lowercase())
}

/// The name in `(*name)(int)` or `(&name)[4]`, asked of the first bracket.
pub(crate) fn nested_name(open: Token<'_>) -> Option<Token<'_>> {
    let inside =
        open.inside().filter(|_| open.is("(") && open.partner().is_some_and(has_suffix))?;
    let name = inside.last().filter(|name| name.is_identifier())?;
    let is_pointer = |token: Token<'_>| matches!(token.text(), "*" | "&" | "&&");
    let before = inside.before(name);
    // A calling convention may stand before the `*`.
    let is_declarator = before.iter().take(2).any(is_pointer)
        && before.iter().all(|token| is_pointer(token) || token.is_identifier());
    is_declarator.then_some(name)
}

fn has_suffix(close: Token<'_>) -> bool {
    close.next().is_some_and(|open| open.is("(") || (open.is("[") && !open.precedes("[")))
}

impl<'a> Declared<'a> {
    /// Reads `tokens`, which lack the closing `;`, where only a declaration can stand.
    pub(crate) fn read(tokens: Tokens<'a>) -> Option<Self> {
        let start = first_declarator(tokens)?;
        let declarator = |part: Tokens<'a>| {
            let own = if part.start == start.index {
                tokens.file.run(tokens.start..part.end)
            } else {
                part
            };
            let is_qualifier = |token: &Token<'_>| {
                matches!(token.text(), "*" | "&" | "const" | "__restrict__" | "__restrict")
            };
            let first = part.iter().find(|token| !is_qualifier(token))?;
            let name = if first.is_identifier() { first } else { nested_name(first)? };
            Some(Declarator {
                tokens: own,
                name,
                rest: part.after(first.partner().unwrap_or(name)),
            })
        };
        let parts = tokens.starting_at(start.index).arguments();
        let declarators = parts.into_iter().filter_map(declarator).collect();
        Some(Self { ty: tokens.before(start), declarators })
    }

    /// As [`Self::read`], where `f(*p)[0]` is far more often a call than a declaration.
    pub(crate) fn read_statement(tokens: Tokens<'a>) -> Option<Self> {
        Self::read(tokens).filter(|declared| {
            let is_nested = declared.ty.last().is_some_and(|last| last.precedes("("));
            let is_sure = |word: Token<'_>| is_builtin_type(word.text()) || word.is("const");
            !is_nested || declared.ty.outside_templates().any(is_sure)
        })
    }
}

/// The last of two or more words that only `*`, `&`, `::` and template arguments part, or the
/// bracket of a [`nested_name`] after a type.
fn first_declarator(tokens: Tokens<'_>) -> Option<Token<'_>> {
    let mut words = 0;
    let mut name = None;
    // The name so far, in case the parentheses after it are a constructor's and not a macro's.
    let mut before_invocation = None;
    for token in tokens.outside_templates() {
        let text = token.text();
        match token.kind() {
            TokenKind::Identifier if starts_an_expression(text) => return None,
            TokenKind::Identifier if matches!(text, "const" | "volatile") => name = None,
            TokenKind::Identifier => {
                words += usize::from(words == 0 || !token.follows("::"));
                let is_type = is_builtin_type(text) || token.precedes("<");
                name = Some(token).filter(|_| !is_type);
            }
            TokenKind::String if token.follows("extern") => {}
            _ if text == "(" && name.is_some_and(|word| is_attribute(word.text())) => name = None,
            _ if text == "(" && words > 0 && nested_name(token).is_some() => return Some(token),
            _ if text == "(" && name.is_some() && is_before_word(token, tokens) => {
                before_invocation = name.take().filter(|_| words >= 2).or(before_invocation);
                words = 0;
            }
            _ if text == "[" && token.precedes("[") => {}
            _ => match text {
                "::" => name = None,
                "*" | "&" | "&&" | "..." if words > 0 => name = None,
                "=" | "," | "(" | "{" | "[" | ":" => break,
                _ => return None,
            },
        }
    }
    name.filter(|_| words >= 2).or(before_invocation)
}

/// Whether a word follows this bracket's group. No expression goes on like that.
pub(crate) fn is_before_word(open: Token<'_>, within: Tokens<'_>) -> bool {
    let next = open.partner().and_then(Token::next).filter(|&next| within.contains(next));
    next.is_some_and(|next| {
        next.is_identifier() && !matches!(next.text(), "and" | "or" | "xor" | "bitand" | "bitor")
    })
}
