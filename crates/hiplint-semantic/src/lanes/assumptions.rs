//! The numbers that stand for the warp size.
//!
//! This says what a number is used for. Whether that is wrong depends on what else the code does
//! across lanes, which the rules weigh.

use std::rc::Rc;

use hiplint_project::Build;
use hiplint_syntax::{
    Expr, Item, Located, Node, Role, StatementKind, Token, TokenKind, Tokens, literal,
};

use super::purposes::Finder;
use super::{Summary, Warps, naming};
use crate::symbols;

#[derive(Debug, Clone, Copy)]
pub struct Assumption<'p> {
    /// A literal, or the name of a constant that is not named as the warp size.
    pub token: Token<'p>,
    /// The literal itself, which for a constant stands in its definition.
    pub literal: Token<'p>,
    pub lanes: u32,
    pub form: Form,
    pub purpose: Purpose,
}

/// How the number derives from the width.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Form {
    Whole,
    LessOne,
    Half,
    Logarithm,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Lane,
    LastLane,
    WarpNumber,
    WarpCount,
    /// Threads from a number of warps.
    Scale,
    /// A test for the first warp, or for a block of one, around cross-lane work.
    FirstWarp,
    /// The step of a loop that the lanes share.
    Stride,
    /// The first or last distance of a loop of shuffles.
    ShuffleLoop,
    /// One shuffle of an unrolled series.
    ShuffleStep,
    /// The size of an array with a slot for each lane.
    LaneArray,
    /// The value of a variable that is named as the warp size, or that a comment calls so.
    Named,
    /// A block's width in a launch. `has_rows` if the block has a second dimension.
    BlockWidth {
        has_rows: bool,
    },
    /// A `static_assert` of the width.
    Assertion,
    /// Harmless alone, but it must change when the others do: the 31 of `(n + 31) / 32`.
    Companion,
}

impl Form {
    pub(super) fn lanes(self, value: u64) -> Option<u32> {
        let [narrow, wide] = match self {
            Self::Whole => [32, 64],
            Self::LessOne => [31, 63],
            Self::Half => [16, 32],
            Self::Logarithm => [5, 6],
        };
        (value == narrow).then_some(32).or((value == wide).then_some(64))
    }
}

fn telling_value(token: Token<'_>) -> Option<u64> {
    if !matches!(
        token.text().as_bytes(),
        [b'5' | b'6', ..] | [b'1', b'6' | b'\'', ..] | [b'0' | b'3', _, ..]
    ) {
        return None;
    }
    // `blockDim.x / 32.f` is a common way to round a count of warps up.
    let whole = token
        .text()
        .split_once('.')
        .filter(|(_, rest)| token.follows("/") && rest.trim_matches(['0', 'f', 'F']).is_empty());
    let value = literal::integer(whole.map_or(token.text(), |(whole, _)| whole))?.value;
    matches!(value, 5 | 6 | 16 | 31 | 32 | 63 | 64).then_some(value)
}

impl<'p> Warps<'p> {
    /// Those in the item's code that AMD compiles.
    pub fn assumptions(&self, item: Item<'p>) -> Rc<[Assumption<'p>]> {
        self.assumptions.get(item, || {
            if item.is_too_long()
                || item.name().is_some_and(|name| naming::names_one_width(name.text()))
            {
                return Rc::default();
            }
            let summary = self.summary(item);
            let found = item.tokens().iter().filter_map(|token| {
                let literal = self.literal_behind(token, &summary)?;
                let value = telling_value(literal)?;
                let finder = Finder { warps: self, summary: &summary, value };
                let (form, purpose) = finder.use_of(token.node()?.wrapped())?;
                let is_live =
                    self.file.presence(token).on_amd() && !self.is_under_width_test(token);
                is_live.then_some(Assumption {
                    token,
                    literal,
                    lanes: form.lanes(value)?,
                    form,
                    purpose,
                })
            });
            found.collect()
        })
    }

    /// Whether only its uses can tell if a constant with this value stands for the warp size.
    pub fn may_stand_for_width(constant: Item<'p>, value: Node<'p>) -> bool {
        value.peeled().tokens().single().and_then(telling_value).is_some()
            && constant.name().is_some_and(|name| !has_own_rule(name))
    }

    /// The number that a token is, or that it names.
    fn literal_behind(&self, token: Token<'p>, summary: &Summary<'p>) -> Option<Token<'p>> {
        if token.kind() == TokenKind::Number {
            return Some(token)
                .filter(|&token| telling_value(token).is_some() && may_matter(token, summary));
        }
        let follows_operator =
            || token.previous().is_some_and(|t| matches!(t.text(), "%" | "&" | "/" | ">>" | "="));
        let may_be_constant = token.is_identifier()
            && !summary.evidence.is_empty()
            && follows_operator()
            && token.next().is_none_or(|next| {
                matches!(next.text(), ";" | ")" | "," | "]" | "==" | "!=" | "/" | ">>")
            });
        let value = match may_be_constant.then(|| token.variable())? {
            Some(variable) => variable
                .initializer()
                .filter(|c| c.tokens().len() == 1)
                .and(variable.only_value())?,
            None => {
                let mut definitions = symbols::resolve(self.file, token);
                definitions.retain(|definition| definition.presence.on_amd());
                let [only] = definitions.as_slice() else { return None };
                self.number_of(only.item, Build::AmdHost, 0)?.1
            }
        };

        value
            .tokens()
            .single()
            .filter(|&literal| telling_value(literal).is_some() && !has_own_rule(token))
    }

    /// Whether an `if`, a `?:` or an `#if` around the token asks for the width.
    fn is_under_width_test(&self, token: Token<'p>) -> bool {
        let is_width = |t: Token<'p>| {
            t.is_identifier() && (naming::names_warp_size(t.text()) || self.follows_wave(t))
        };
        let is_test = |tokens: Tokens<'p>| {
            let is_compared = |t: Token<'p>| {
                let operator = t
                    .next()
                    .filter(|op| matches!(op.text(), "==" | "!=" | ">" | "<" | ">=" | "<="));
                operator
                    .and_then(Token::next)
                    .is_some_and(|number| number.kind() == TokenKind::Number)
            };
            !tokens.contains(token) && tokens.iter().any(|t| is_compared(t) && is_width(t))
        };
        let statements = token.statement().into_iter().flat_map(|statement| statement.ancestors());
        let mut conditions = statements
            .filter(|s| s.kind() == StatementKind::If)
            .filter_map(|s| s.clause(Role::Condition));
        let mut choices = token.node().into_iter().flat_map(Node::ancestors).filter_map(|node| {
            match node.expr() {
                Expr::Conditional { condition, .. } => Some(condition.tokens()),
                _ => None,
            }
        });
        let branch = token.source().branch_at(token.span().start);
        let mut branches = std::iter::successors(branch, |b| b.previous().or(b.parent())).take(16);
        conditions.any(|clause| is_test(clause.tokens()))
            || choices.any(is_test)
            || branches.any(|branch| is_test(branch.directive().operands()))
    }
}

/// A constant that is named as the warp size is judged whole, and a chosen size not at all.
fn has_own_rule(name: Token<'_>) -> bool {
    naming::names_warp_size(name.text()) || naming::names_chosen_size(name.text())
}

/// Spares the parser the numbers of code that neither works across lanes nor speaks of them.
fn may_matter(number: Token<'_>, summary: &Summary<'_>) -> bool {
    const NEARBY_BYTES: usize = 160;
    let (source, span) = number.place();
    let before = &source.text().as_bytes()
        [(span.start as usize).saturating_sub(NEARBY_BYTES)..span.start as usize];
    let divides_count = || {
        number.previous().filter(|t| t.is("/"))?.previous().and_then(|t| naming::meaning(t.text()))
    };
    let picks_leader = || {
        (number.follows("%") || number.follows("&")) && {
            let after =
                number.next().and_then(|next| if next.is(")") { next.next() } else { Some(next) });
            after.is_some_and(|operator| operator.is("==") && operator.precedes("0"))
        }
    };
    !summary.evidence.is_empty()
        || !summary.operations.is_empty()
        || naming::speaks_of_warps(before)
        || divides_count().is_some()
        || picks_leader()
}
