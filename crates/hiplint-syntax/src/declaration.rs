//! Recognises declarations by their tokens, for the outline and for function bodies alike.

use crate::{Token, TokenKind, Tokens};

pub(crate) struct Declaration<'a> {
    /// The specifiers and the type: all that stands before the first name.
    pub(crate) ty: Tokens<'a>,
    pub(crate) declarators: Vec<Declarator<'a>>,
}

pub(crate) struct Declarator<'a> {
    pub(crate) name: Token<'a>,
    /// What follows the name: array bounds and an initializer.
    pub(crate) rest: Tokens<'a>,
}

impl<'a> Declarator<'a> {
    pub(crate) fn array_bounds(&self) -> impl Iterator<Item = Tokens<'a>> + use<'a> {
        self.rest.top_level().take_while(|token| token.is("[")).filter_map(Token::inside)
    }

    /// What follows `=` or a range-for's `:`, or stands in a constructor's brackets.
    pub(crate) fn initializer(&self) -> Option<Tokens<'a>> {
        let token = self.rest.top_level().find(|token| !token.is("["))?;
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

impl<'a> Declaration<'a> {
    /// Reads `tokens`, which lack the closing `;`, as a declaration of variables.
    pub(crate) fn read(tokens: Tokens<'a>) -> Option<Self> {
        let name = first_name(tokens)?;
        let rest = tokens.starting_at(name.index);
        let declarator = |part: Tokens<'a>| {
            let name = part.iter().find(|token| !matches!(token.text(), "*" | "&" | "const"))?;
            name.is_identifier().then(|| Declarator { name, rest: part.after(name) })
        };
        let declarators = rest.arguments().into_iter().filter_map(declarator).collect();
        Some(Self { ty: tokens.before(name), declarators })
    }
}

/// The last of two or more words that only `*`, `&`, `::` and template arguments part.
fn first_name(tokens: Tokens<'_>) -> Option<Token<'_>> {
    let mut words = 0;
    let mut name = None;
    for token in tokens.outside_templates() {
        let text = token.text();
        match token.kind() {
            TokenKind::Identifier if starts_an_expression(text) => return None,
            TokenKind::Identifier => {
                words += usize::from(words == 0 || !token.follows("::"));
                let is_type = is_builtin_type(text) || text == "const" || token.precedes("<");
                name = Some(token).filter(|_| !is_type);
            }
            _ if text == "(" && name.is_some_and(|word| is_attribute(word.text())) => name = None,
            _ if text == "[" && token.precedes("[") => {}
            _ => match text {
                "::" => name = None,
                "*" | "&" | "&&" | "..." if words > 0 => name = None,
                "=" | "," | "(" | "{" | "[" | ":" => break,
                _ => return None,
            },
        }
    }
    name.filter(|_| words >= 2)
}
