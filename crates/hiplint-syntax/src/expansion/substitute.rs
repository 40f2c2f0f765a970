//! Puts one invocation's arguments into a macro's replacement, and applies `#` and `##`.

use super::rescan::{Expander, Pending};
use super::{ExpandedToken, Origin, follows_space};
use crate::lexer::{Lexeme, Lexer};
use crate::{Item, Limit, Token, TokenKind, Tokens};

pub(super) struct Parameters<'a> {
    names: Vec<&'a str>,
    /// The last one takes all the remaining arguments.
    is_variadic: bool,
}

impl<'a> Parameters<'a> {
    pub(super) fn of(definition: Item<'a>) -> Self {
        let list = definition.parameter_list().map(Tokens::macro_arguments).unwrap_or_default();
        let name = |tokens: &Tokens<'a>| match tokens.first().map_or("", Token::text) {
            "..." => "__VA_ARGS__",
            name => name,
        };
        let is_variadic = list.last().is_some_and(|last| last.has("..."));
        Self { names: list.iter().map(name).collect(), is_variadic }
    }

    pub(super) fn len(&self) -> usize {
        self.names.len()
    }

    fn position(&self, token: Token<'_>) -> Option<usize> {
        token.is_identifier().then(|| self.names.iter().position(|name| token.is(name))).flatten()
    }

    fn is_rest(&self, token: Token<'_>) -> bool {
        self.is_variadic && self.names.last().is_some_and(|last| token.is(last))
    }

    /// One argument for each parameter, if the count fits. Only parentheses hide a comma.
    pub(super) fn split_arguments<'t>(
        &self,
        inside: impl Iterator<Item = &'t Pending<'a>>,
    ) -> Option<Vec<Vec<Pending<'a>>>>
    where
        'a: 't,
    {
        let (mut arguments, mut current, mut depth) = (Vec::new(), Vec::new(), 0);
        for pending in inside {
            let takes_commas = self.is_variadic && arguments.len() + 1 == self.len();
            depth += i32::from(pending.token.is("(")) - i32::from(pending.token.is(")"));
            if depth == 0 && pending.token.is(",") && !takes_commas {
                arguments.push(std::mem::take(&mut current));
            } else {
                current.push(pending.clone());
            }
        }
        if !self.names.is_empty() || !arguments.is_empty() || !current.is_empty() {
            arguments.push(current);
        }
        if self.is_variadic && arguments.len() + 1 == self.len() {
            arguments.push(Vec::new());
        }
        (arguments.len() == self.len()).then_some(arguments)
    }
}

pub(super) struct Invocation<'i, 'a> {
    parameters: Parameters<'a>,
    arguments: &'i [Vec<Pending<'a>>],
    /// Each argument with its own macros expanded, once that has been needed.
    expanded: Vec<Option<Vec<Pending<'a>>>>,
    in_optional: bool,
}

impl<'i, 'a> Invocation<'i, 'a> {
    pub(super) fn new(parameters: Parameters<'a>, arguments: &'i [Vec<Pending<'a>>]) -> Self {
        Self { parameters, arguments, expanded: vec![None; arguments.len()], in_optional: false }
    }

    pub(super) fn substitute(
        &mut self,
        mut rest: Tokens<'a>,
        expander: &mut Expander<'_, '_, 'a>,
    ) -> Result<Vec<Pending<'a>>, Limit> {
        let mut output: Vec<Pending<'a>> = Vec::new();
        // The `##` before this operand, and where the left operand starts in the output.
        let (mut paste, mut left) = (None, 0);
        while let Some(token) = rest.first() {
            if token.is("##") {
                (paste, rest) = (Some(token), rest.after(token));
                continue;
            }
            let mut operand = self.operand(token, &mut rest, expander)?;
            expander.budget.spend(1 + operand.iter().map(|it| cost(&it.token)).sum::<usize>())?;
            if let Some(first) = operand.first_mut() {
                first.token.follows_space = follows_space(token);
            }
            match (paste.take(), output[left..].last()) {
                (None, _) => left = output.len(),
                // GNU's `, ## __VA_ARGS__` drops the comma where there are no arguments.
                (Some(_), Some(last)) if last.token.is(",") && self.parameters.is_rest(token) => {
                    output.truncate(output.len() - usize::from(operand.is_empty()));
                }
                (Some(operator), Some(last)) => {
                    if let Some(right) = operand.first_mut()
                        && let Some(joined) = pasted(&last.token, operator, &right.token)
                    {
                        expander.budget.spend(cost(&joined))?;
                        *right = joined.into();
                        output.pop();
                    }
                }
                (Some(_), None) => {}
            }
            output.append(&mut operand);
        }
        Ok(output)
    }

    /// What `token`, which starts `rest`, stands for. Moves `rest` past it.
    fn operand(
        &mut self,
        token: Token<'a>,
        rest: &mut Tokens<'a>,
        expander: &mut Expander<'_, '_, 'a>,
    ) -> Result<Vec<Pending<'a>>, Limit> {
        *rest = rest.after(token);
        let is_operand =
            |t: &Token<'a>| self.parameters.position(*t).is_some() || self.optional(*t).is_some();
        if token.is("#")
            && let Some(quoted) = rest.first().filter(is_operand)
        {
            return Ok(vec![stringified(token, &self.operand(quoted, rest, expander)?).into()]);
        }
        if let Some(inside) = self.optional(token) {
            *rest = rest.starting_at(inside.end + 1);
            if self.expanded(self.arguments.len() - 1, expander)?.is_empty() {
                return Ok(Vec::new());
            }
            self.in_optional = true;
            let substituted = self.substitute(inside, expander);
            self.in_optional = false;
            return substituted;
        }
        let is_literal = token.follows("#") || token.follows("##") || token.precedes("##");
        Ok(match self.parameters.position(token) {
            Some(position) if is_literal => self.arguments[position].clone(),
            Some(position) => self.expanded(position, expander)?.to_vec(),
            None => vec![ExpandedToken::copy_of(token, Origin::Replacement).into()],
        })
    }

    /// What stands in `__VA_OPT__(...)`, which does not nest.
    fn optional(&self, token: Token<'a>) -> Option<Tokens<'a>> {
        let applies = self.parameters.is_variadic && !self.in_optional && token.is("__VA_OPT__");
        applies.then(|| token.parenthesized()).flatten()
    }

    fn expanded(
        &mut self,
        position: usize,
        expander: &mut Expander<'_, '_, 'a>,
    ) -> Result<&[Pending<'a>], Limit> {
        Ok(match &mut self.expanded[position] {
            Some(known) => known,
            unknown => unknown.insert(expander.expand_argument(&self.arguments[position])?),
        })
    }
}

/// Made tokens can double in length at each step, so their size counts too.
fn cost(token: &ExpandedToken<'_>) -> usize {
    token.pieces().len() + token.text.len() / 32
}

/// None where the two make no single token. They then stay side by side.
fn pasted<'a>(
    left: &ExpandedToken<'a>,
    operator: Token<'a>,
    right: &ExpandedToken<'a>,
) -> Option<ExpandedToken<'a>> {
    let text = [left.text(), right.text()].concat();
    let kind = match Lexer::starting_at(&text, 0).next()? {
        (Lexeme::Token(kind), span) if span.len() as usize == text.len() => kind,
        (Lexeme::DirectiveStart, _) if text == "##" => TokenKind::Punctuation,
        _ => return None,
    };
    Some(ExpandedToken {
        kind,
        text: text.into(),
        origin: Origin::Pasted { operator, pieces: [left.pieces(), right.pieces()].concat() },
        used_at: None,
        follows_space: left.follows_space,
    })
}

fn stringified<'a>(operator: Token<'a>, argument: &[Pending<'a>]) -> ExpandedToken<'a> {
    let mut text = String::from('"');
    for (position, Pending { token, .. }) in argument.iter().enumerate() {
        if position > 0 && token.follows_space {
            text.push(' ');
        }
        let is_literal = matches!(token.kind, TokenKind::String | TokenKind::Character);
        for character in token.text.chars() {
            if is_literal && matches!(character, '"' | '\\') {
                text.push('\\');
            }
            text.push(character);
        }
    }
    text.push('"');
    let made = ExpandedToken::copy_of(operator, Origin::Stringified);
    ExpandedToken { kind: TokenKind::String, text: text.into(), ..made }
}
