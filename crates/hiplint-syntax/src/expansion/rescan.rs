//! Finds invocations and replaces them until none is left, by Prosser's algorithm.

use std::rc::Rc;

use super::substitute::{Invocation, Parameters};
use super::{ExpandedToken, MacroLookup, Origin};
use crate::{Item, Limit, Token, Tokens};

/// The macros that a token came out of, and that it therefore cannot invoke.
#[derive(Clone, Default)]
struct HideSet<'a>(Option<Rc<[&'a str]>>);

impl<'a> HideSet<'a> {
    fn names(&self) -> &[&'a str] {
        self.0.as_deref().unwrap_or_default()
    }

    fn hides(&self, name: &str) -> bool {
        self.names().binary_search(&name).is_ok()
    }

    fn intersection(&self, other: &Self) -> Self {
        Self(Some(self.names().iter().copied().filter(|name| other.hides(name)).collect()))
    }

    fn with(&self, more: &[&'a str]) -> Self {
        let mut names = [self.names(), more].concat();
        names.sort();
        names.dedup();
        Self(Some(names.into()))
    }
}

/// A token on its way through the expander.
#[derive(Clone)]
pub(super) struct Pending<'a> {
    pub(super) token: ExpandedToken<'a>,
    hidden: HideSet<'a>,
}

impl<'a> From<ExpandedToken<'a>> for Pending<'a> {
    fn from(token: ExpandedToken<'a>) -> Self {
        Self { token, hidden: HideSet::default() }
    }
}

impl<'a> Pending<'a> {
    fn from_source(token: Token<'a>) -> Self {
        ExpandedToken::copy_of(token, Origin::Source).into()
    }
}

#[derive(Default)]
pub(super) struct Input<'a> {
    /// The next token is the last.
    stack: Vec<Pending<'a>>,
    /// The last token taken from the source, if arguments may come from the source after it.
    last_read: Option<Token<'a>>,
    skips_blocks: bool,
}

impl<'a> Input<'a> {
    pub(super) fn of(tokens: Tokens<'a>) -> Self {
        Self { stack: tokens.iter().rev().map(Pending::from_source).collect(), ..Self::default() }
    }

    pub(super) fn starting_at(name: Token<'a>, skips_blocks: bool) -> Self {
        Self { stack: vec![Pending::from_source(name)], last_read: Some(name), skips_blocks }
    }

    pub(super) fn last_read(&self) -> Option<Token<'a>> {
        self.last_read
    }

    /// How many tokens the parentheses that come next have, themselves included. They are read
    /// from the source as far as the stack lacks them.
    fn parentheses(&mut self, budget: &mut Budget) -> Result<Option<usize>, Limit> {
        let skips_blocks = self.skips_blocks;
        let after = move |&token: &Token<'a>| {
            let is_skipped = skips_blocks && token.opens_block();
            if is_skipped { token.partner() } else { token.next() }
        };
        let unread = std::iter::successors(self.last_read, after).skip(1);
        let stacked = self.stack.iter().rev().map(|pending| pending.token.text());
        let mut texts = stacked.chain(unread.clone().map(|token| token.text()));
        if texts.next() != Some("(") {
            return Ok(None);
        }
        let (mut depth, mut len) = (1, 1_usize);
        while depth > 0 {
            budget.spend(1)?;
            match texts.next() {
                Some("(") => depth += 1,
                Some(")") => depth -= 1,
                Some(_) => {}
                None => return Ok(None),
            }
            len += 1;
        }
        let missing: Vec<_> = unread.take(len.saturating_sub(self.stack.len())).collect();
        if let Some(&last) = missing.last() {
            self.last_read = Some(last);
            self.stack.splice(..0, missing.into_iter().rev().map(Pending::from_source));
        }
        Ok(Some(len))
    }
}

/// How many more tokens may be read, copied or made.
pub(super) struct Budget(usize);

impl Budget {
    pub(super) fn spend(&mut self, steps: usize) -> Result<(), Limit> {
        self.0 = self.0.checked_sub(steps).ok_or(Limit::Expansion)?;
        Ok(())
    }
}

pub(super) struct Expander<'e, 'f, 'a> {
    lookup: &'e mut MacroLookup<'f, 'a>,
    pub(super) budget: Budget,
    /// How many arguments are being expanded, one inside the other.
    depth: usize,
}

impl<'e, 'f, 'a> Expander<'e, 'f, 'a> {
    pub(super) fn new(lookup: &'e mut MacroLookup<'f, 'a>) -> Self {
        Self { lookup, budget: Budget(Limit::EXPANSION_STEPS), depth: 0 }
    }

    pub(super) fn rescan(&mut self, input: &mut Input<'a>) -> Result<Vec<Pending<'a>>, Limit> {
        let mut output = Vec::new();
        while let Some(next) = input.stack.pop() {
            let may_invoke = next.token.is_identifier() && !next.hidden.hides(next.token.text());
            let definition = may_invoke.then(|| (self.lookup)(&next.token)).flatten();
            match definition {
                Some(definition) if self.replace(&next, definition, input)? => {}
                _ => output.push(next),
            }
        }
        Ok(output)
    }

    pub(super) fn expand_argument(
        &mut self,
        argument: &[Pending<'a>],
    ) -> Result<Vec<Pending<'a>>, Limit> {
        if self.depth >= Limit::EXPANSION_DEPTH {
            return Err(Limit::Expansion);
        }
        let mut input =
            Input { stack: argument.iter().rev().cloned().collect(), ..Input::default() };
        self.depth += 1;
        let expanded = self.rescan(&mut input);
        self.depth -= 1;
        expanded
    }

    /// Puts the replacement at the front of the input. Returns false where the name is no
    /// invocation: its parentheses are missing, or hold the wrong number of arguments.
    fn replace(
        &mut self,
        name: &Pending<'a>,
        definition: Item<'a>,
        input: &mut Input<'a>,
    ) -> Result<bool, Limit> {
        let (Some(own_name), Some(body)) = (definition.name(), definition.value()) else {
            return Ok(false);
        };
        let parameters = Parameters::of(definition);
        let (mut arguments, mut hidden) = (Vec::new(), name.hidden.clone());
        if definition.parameter_list().is_some() {
            let Some(len) = input.parentheses(&mut self.budget)? else { return Ok(false) };
            let rest = input.stack.len() - len;
            let inside = input.stack[rest + 1..rest + len - 1].iter().rev();
            let Some(split) = parameters.split_arguments(inside) else { return Ok(false) };
            arguments = split;
            hidden = hidden.intersection(&input.stack[rest].hidden);
            input.stack.truncate(rest);
        }
        let hidden = hidden.with(&[own_name.text()]);
        self.budget.spend(hidden.names().len() + parameters.len())?;

        let mut replacement = Invocation::new(parameters, &arguments).substitute(body, self)?;
        if let Some(first) = replacement.first_mut() {
            first.token.follows_space = name.token.follows_space;
        }
        let used_at = match name.token.origin {
            Origin::Source(token) => Some(token),
            _ => name.token.used_at,
        };
        // The tokens of one argument tend to share their set, so the last union is kept.
        let mut last_union = (HideSet::default(), hidden.clone());
        for Pending { token, hidden: own } in &mut replacement {
            token.used_at = token.used_at.or(used_at);
            if own.0.as_ref().map(Rc::as_ptr) != last_union.0.0.as_ref().map(Rc::as_ptr) {
                self.budget.spend(own.names().len() / 8)?;
                last_union = (own.clone(), hidden.with(own.names()));
            }
            *own = last_union.1.clone();
        }
        input.stack.extend(replacement.into_iter().rev());
        Ok(true)
    }
}
