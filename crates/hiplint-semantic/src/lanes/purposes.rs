//! What one number is used for, judged by the expression around it.

use hiplint_mappings::lanes::Kind;
use hiplint_syntax::{Expr, Located, Node, Role, StatementKind, Token, Variable, VariableKind};

use super::{Argument, Extent, Form, Meaning, Operation, Purpose, Summary, Warps, naming};
use crate::sides;
use crate::sides::Side;

pub(super) struct Finder<'w, 'p> {
    pub(super) warps: &'w Warps<'p>,
    pub(super) summary: &'w Summary<'p>,
    pub(super) value: u64,
}

impl<'p> Finder<'_, 'p> {
    fn fits(&self, form: Form) -> bool {
        form.lanes(self.value).is_some()
    }

    pub(super) fn use_of(&self, number: Node<'p>) -> Option<(Form, Purpose)> {
        if self.fits(Form::Whole) && is_named_as_width(number) {
            return Some((Form::Whole, Purpose::Named));
        }
        let Some(outer) = number.parent() else { return self.as_whole_clause(number) };
        match outer.expr() {
            Expr::Binary { operator, left, right } if right == number => {
                self.as_operand(outer, operator, left)
            }
            Expr::Binary { operator: "/" | ">>", .. } => {
                self.steers_shuffle(outer).then_some((Form::Whole, Purpose::ShuffleLoop))
            }
            Expr::Binary { operator: operator @ ("*" | "&" | "==" | "!="), right, .. } => {
                self.as_operand(outer, operator, right)
            }
            Expr::Unary { operator: "~", .. } => match outer.wrapped().parent()?.expr() {
                Expr::Binary { operator: "&", left, .. }
                    if self.warps.meaning(left)? == Meaning::ThreadIndex =>
                {
                    Some((Form::LessOne, Purpose::WarpNumber))
                }
                _ => None,
            },
            Expr::Assign { operator: "+=", target, .. } => match self.warps.meaning(target)? {
                Meaning::Lane => Some((Form::Whole, Purpose::Stride)),
                Meaning::ThreadIndex => Some((Form::Whole, Purpose::Companion)),
                _ => None,
            },
            Expr::Assign { operator: "=", target, .. } => {
                self.as_first_distance(target.as_name()?.variable()?)
            }
            Expr::Call(_) => self.as_argument(number).or_else(|| self.as_helpers_width(number)),
            Expr::Name(_) => self.as_helpers_width(number),
            _ => None,
        }
    }

    fn as_operand(
        &self,
        whole: Node<'p>,
        operator: &str,
        other: Node<'p>,
    ) -> Option<(Form, Purpose)> {
        use Meaning::*;
        let form = match operator {
            "%" | "/" | "*" | "<" | ">=" => Form::Whole,
            "&" | "+" => Form::LessOne,
            ">>" | "<<" => Form::Logarithm,
            _ => [Form::LessOne, Form::Whole, Form::Half]
                .into_iter()
                .find(|&form| self.fits(form))?,
        };
        if operator == "<" && self.fits(Form::Logarithm) && self.counts_doublings(other) {
            return Some((Form::Logarithm, Purpose::ShuffleStep));
        }
        if operator == "+" {
            return self.as_rounding(whole);
        }
        if !self.fits(form) || other.tokens().has("__lane_id") {
            return None;
        }
        let meaning = self.warps.meaning(other);
        let target = || assigned_name(whole).and_then(|name| naming::meaning(name.text()));
        let purpose = match (operator, meaning, form) {
            ("%" | "&", Some(ThreadIndex | Lane), _) => Purpose::Lane,
            ("%" | "&", _, _) if target() == Some(Lane) || self.steers_shuffle(whole) => {
                Purpose::Lane
            }
            ("%" | "&", Some(ThreadCount), _) => Purpose::Companion,
            ("/" | ">>", _, _) if whole.clause().role() == Role::ArrayBound => return None,
            ("/" | ">>", Some(ThreadIndex), _) => Purpose::WarpNumber,
            ("/" | ">>", Some(ThreadCount), _) => Purpose::WarpCount,
            ("/" | ">>", None, _) => match target()? {
                WarpNumber => Purpose::WarpNumber,
                WarpCount => Purpose::WarpCount,
                _ => return None,
            },
            ("*" | "<<", Some(WarpNumber | WarpCount), _) => Purpose::Scale,
            ("==" | "!=", Some(Lane), Form::LessOne) => Purpose::LastLane,
            ("==", _, Form::Whole) if self.asserts_width(whole, other) => Purpose::Assertion,
            ("<" | "<=", _, _) if self.bounds_shuffle_loop(other) => {
                let form = if operator == "<=" && form == Form::Whole { Form::Half } else { form };
                return Some((form, Purpose::ShuffleLoop));
            }
            (
                "<" | "<=" | ">" | ">=",
                Some(ThreadIndex | ThreadCount),
                Form::Whole | Form::LessOne,
            ) => self.governs_lane_work(whole).then_some(Purpose::FirstWarp)?,
            _ => return None,
        };
        Some((form, purpose))
    }

    /// The 31 or the 32 of `(n + 31) / 32` and `(n + 32 - 1) / 32`.
    fn as_rounding(&self, sum: Node<'p>) -> Option<(Form, Purpose)> {
        let is_less = |node: &Node<'p>| matches!(node.expr(), Expr::Binary { operator: "-", .. });
        let less_one = sum.parent().filter(is_less);
        let division = less_one.unwrap_or(sum).wrapped().parent()?;
        let Expr::Binary { operator: operator @ ("/" | ">>"), left, right } = division.expr()
        else {
            return None;
        };
        let divisor = Self { value: right.peeled().as_integer()?.value, ..*self };
        divisor.as_operand(division, operator, left)?;
        Some((if less_one.is_some() { Form::Whole } else { Form::LessOne }, Purpose::Companion))
    }

    fn as_whole_clause(&self, number: Node<'p>) -> Option<(Form, Purpose)> {
        let clause = number.clause();
        let variable = clause.variable()?;
        match clause.role() {
            Role::ArrayBound if self.value == 32 => self
                .has_slot_per_lane(variable, number)
                .then_some((Form::Whole, Purpose::LaneArray)),
            Role::Initializer if variable.ty().has("dim3") => {
                let has_rows =
                    clause.roots().nth(1).is_some_and(|rows| !rows.first_token().is("1"));
                let is_block =
                    clause.roots().next() == Some(number) && is_launched_as_block(variable);
                is_block.then_some((Form::Whole, Purpose::BlockWidth { has_rows }))
            }
            Role::Initializer if is_launched_as_block(variable) => {
                Some((Form::Whole, Purpose::BlockWidth { has_rows: false }))
            }
            Role::Initializer => self.as_first_distance(variable),
            _ => None,
        }
    }

    fn as_first_distance(&self, variable: Variable<'p>) -> Option<(Form, Purpose)> {
        let is_distance = variable.kind() == VariableKind::Local && self.is_distance(variable);
        // A loop that stops short of 1 folds a layout of its own, such as a matrix fragment's.
        let stops_short = |test: Node<'p>| match test.expr() {
            Expr::Binary { operator: operator @ (">" | ">="), right, .. } => {
                right.as_integer().is_some_and(|end| end.value > u64::from(operator == ">="))
            }
            _ => false,
        };
        let test = variable.declaring_loop().and_then(|head| head.clause(Role::Condition)?.root());
        (is_distance && !test.is_some_and(stops_short))
            .then_some((Form::Half, Purpose::ShuffleLoop))
    }

    fn as_argument(&self, number: Node<'p>) -> Option<(Form, Purpose)> {
        if let Some(operation) = self
            .shuffles_near(number)
            .find(|op| op.operand.node().map(Node::wrapped) == Some(number))
        {
            return match operation.kind {
                Kind::ShuffleFrom => Some((Form::LessOne, Purpose::LastLane)),
                // Where 32 comes first, 16 is just the next step.
                _ if self.value == 16 && self.has_step(32) => None,
                _ => Some((Form::Half, Purpose::ShuffleStep)),
            };
        }
        if is_block_argument(number) {
            return Some((Form::Whole, Purpose::BlockWidth { has_rows: false }));
        }
        let (call, position) = number.as_argument()?;
        match call.name()?.text() {
            "dim3" if position == 0 => {
                let variable =
                    call.node().clause().variable().filter(|_| call.node().parent().is_none());
                let is_block =
                    is_block_argument(call.node()) || variable.is_some_and(is_launched_as_block);
                let has_rows = call.argument(1).is_some_and(|rows| !rows.first_token().is("1"));
                is_block.then_some((Form::Whole, Purpose::BlockWidth { has_rows }))
            }
            "max" | "min" => {
                let is_host = sides::side_at(self.warps.file, number.first_token()) == Side::Host;
                let is_block_size = call
                    .arguments()
                    .any(|other| self.warps.meaning(other) == Some(Meaning::ThreadCount));
                (is_host && is_block_size && is_commented_as_warp(number))
                    .then_some((Form::Whole, Purpose::Named))
            }
            _ => None,
        }
    }

    /// The 32 of `reduce<32>(v)`, where the helper halves it to start its shuffles.
    fn as_helpers_width(&self, number: Node<'p>) -> Option<(Form, Purpose)> {
        self.summary.evidence.native?;
        let outer = number.parent()?;
        let (name, kind) = match number.as_argument() {
            Some((call, position)) => (call.name()?, VariableKind::Parameter(position)),
            None => {
                let position = outer.children().position(|argument| argument == number)?;
                (outer.as_name()?, VariableKind::TemplateParameter(position))
            }
        };
        let at = self
            .summary
            .calls
            .binary_search_by_key(&name.span().start, |(call, _)| call.span().start);
        let helper = self.summary.calls[at.ok()?].1;
        let inner = Finder { summary: &self.warps.summary(helper), ..*self };
        let is_halved =
            |node: &Node<'p>| matches!(node.expr(), Expr::Binary { operator: "/" | ">>", .. });
        let parameter = helper.variables().find(|variable| variable.kind() == kind)?;
        let mut halves =
            parameter.uses().filter_map(|used| used.node()?.parent()).filter(is_halved);
        // A helper that also passes it as the shuffles' width keeps groups of that size.
        let is_unpinned = self.shuffles_near(number).any(|operation| operation.name == name)
            || inner.summary.evidence.unpinned.is_some();
        (is_unpinned && halves.any(|half| inner.steers_shuffle(half)))
            .then_some((Form::Whole, Purpose::ShuffleLoop))
    }

    /// Whether a shuffle's distance is `1 << counter`.
    fn counts_doublings(&self, counter: Node<'p>) -> bool {
        let variable =
            counter.as_name().and_then(Token::variable).filter(|v| v.declaring_loop().is_some());
        let exponents =
            variable.into_iter().flat_map(Variable::uses).filter(|used| used.follows("<<"));
        exponents.filter_map(|used| used.node()?.parent()).any(|power| self.steers_shuffle(power))
    }

    /// The shuffles that nothing pins to 32 lanes.
    fn shuffles(&self) -> impl Iterator<Item = &Operation<'p>> {
        const MOST: usize = 256;
        let shuffles =
            self.summary.operations.iter().take(MOST).filter(|op| op.operand != Argument::Absent);
        shuffles.filter(|operation| self.warps.extent(operation) != Some(Extent::Pinned))
    }

    fn shuffles_near(&self, node: Node<'p>) -> impl Iterator<Item = &Operation<'p>> {
        let tokens = node.clause().tokens();
        let all = &self.summary.operations;
        let from = all.partition_point(|op| op.name.span().start < tokens.span().start);
        let near = all[from..].iter().take_while(move |operation| tokens.contains(operation.name));
        near.filter(|op| {
            op.operand != Argument::Absent && self.warps.extent(op) != Some(Extent::Pinned)
        })
    }

    fn has_step(&self, distance: u64) -> bool {
        self.shuffles()
            .filter_map(|op| op.operand.node()?.as_integer())
            .any(|step| step.value == distance)
    }

    /// Whether a shuffle takes its source lane or its distance from this variable alone.
    fn is_distance(&self, variable: Variable<'p>) -> bool {
        let is_operand = |node: Node<'p>| {
            self.shuffles_near(node).any(|op| op.operand.node().map(Node::peeled) == Some(node))
        };
        !self.summary.operations.is_empty()
            && variable.uses().filter_map(Token::node).any(is_operand)
    }

    fn steers_shuffle(&self, value: Node<'p>) -> bool {
        let is_in_operand =
            |op: &Operation<'p>| op.operand.node().is_some_and(|o| o.span().covers(value.span()));
        self.shuffles_near(value).any(is_in_operand)
            || assigned_name(value)
                .and_then(Token::variable)
                .is_some_and(|variable| self.is_distance(variable))
    }

    fn bounds_shuffle_loop(&self, counter: Node<'p>) -> bool {
        let is_loop_test = counter.clause().role() == Role::Condition
            && counter
                .clause()
                .statement()
                .is_some_and(|s| matches!(s.kind(), StatementKind::For | StatementKind::While));
        is_loop_test
            && counter
                .peeled()
                .as_name()
                .and_then(Token::variable)
                .is_some_and(|v| self.is_distance(v))
    }

    fn governs_lane_work(&self, test: Node<'p>) -> bool {
        let Some(statement) = test.clause().statement().filter(|s| s.kind() == StatementKind::If)
        else {
            return false;
        };
        let operations =
            self.summary.operations.iter().filter(|op| op.kind != Kind::Barrier).map(|op| op.name);
        let mut work = operations.chain(self.summary.calls.iter().map(|&(name, _)| name));
        test.clause().role() == Role::Condition
            && work.any(|name| statement.tokens().contains(name))
    }

    fn asserts_width(&self, test: Node<'p>, other: Node<'p>) -> bool {
        let call = test.wrapped().as_argument().and_then(|(call, _)| call.name());
        let is_width = |name: Token<'p>| {
            self.warps.follows_wave(name)
                || (self.value == 64 && naming::names_warp_size(name.text()))
        };
        call.is_some_and(|name| name.is("static_assert")) && other.as_name().is_some_and(is_width)
    }

    /// Whether lanes, and never warps, index the dimension that `bound` sizes.
    fn has_slot_per_lane(&self, array: Variable<'p>, bound: Node<'p>) -> bool {
        let brackets = |name: Token<'p>| {
            let opens = |token: &Token<'p>| token.is("[");
            std::iter::successors(name.next().filter(opens), move |open| {
                open.partner()?.next().filter(opens)
            })
        };
        let Some(dimension) =
            brackets(array.name()).position(|open| open.next() == Some(bound.first_token()))
        else {
            return false;
        };
        let index = |name: Token<'p>| match brackets(name).nth(dimension)?.node()?.expr() {
            Expr::Index { index, .. } => self.warps.meaning(index),
            _ => None,
        };
        !array.uses().any(|name| index(name) == Some(Meaning::WarpNumber))
            && array.writes().any(|write| index(write.target) == Some(Meaning::Lane))
    }
}

/// The variable or field that is given this value, whole.
pub(super) fn assigned_name(value: Node<'_>) -> Option<Token<'_>> {
    let value = value.wrapped();
    match value.parent().map(Node::expr) {
        Some(Expr::Assign { operator: "=", target, .. }) => {
            target.tokens().last().filter(|t| t.is_identifier())
        }
        Some(_) => None,
        None => match value.clause().role() {
            Role::Initializer => {
                value.clause().variable().map(Variable::name).or(value.clause().item().name())
            }
            Role::Result => value.clause().item().name(),
            _ => None,
        },
    }
}

/// `warp_size = 32`, also through `min` and `n < 32 ? n : 32`.
fn is_named_as_width(number: Node<'_>) -> bool {
    let passes_through = |node: &Node<'_>| match node.expr() {
        Expr::Conditional { then, otherwise, .. } => {
            then.as_integer().and(otherwise.as_integer()).is_none()
        }
        Expr::Parentheses(_) | Expr::Cast { .. } => true,
        Expr::Binary { operator, .. } => matches!(operator, "<" | "<=" | ">" | ">="),
        Expr::Call(call) => call.name().is_some_and(|name| name.is("min")),
        _ => false,
    };
    let value = number.ancestors().take_while(passes_through).last().unwrap_or(number);
    // Where a device query fills the variable, its first value is only a fallback.
    let is_filled = |name: Token<'_>| {
        let mut uses = name.variable().into_iter().flat_map(|variable| variable.uses());
        uses.any(|used| {
            used.follows("&")
                && used.clause().is_some_and(|c| c.tokens().text().contains("GetAttribute"))
        })
    };
    assigned_name(value).is_some_and(|name| {
        name.declared_item().is_none() && naming::names_warp_size(name.text()) && !is_filled(name)
    })
}

fn is_commented_as_warp(node: Node<'_>) -> bool {
    let (source, span) = node.place();
    let start = node
        .clause()
        .tokens()
        .first()
        .and_then(Token::previous)
        .map_or(0, |before| before.span().end);
    let end =
        span.end + source.text()[span.end as usize..].lines().next().map_or(0, str::len) as u32;
    let comments =
        &source.comments()[source.comments().partition_point(|comment| comment.start < start)..];
    comments
        .iter()
        .take_while(|c| c.start < end)
        .any(|&comment| naming::speaks_of_warps(&source.text()[comment]))
}

/// Whether it is the block size of a launch, in brackets or in a macro such as `hipLaunchKernelGGL`.
fn is_block_argument(node: Node<'_>) -> bool {
    node.wrapped().as_argument().is_some_and(|(call, position)| {
        if call.is_configuration() {
            return position == 1;
        }
        position == 2
            && call.name().is_some_and(|name| name.text().to_ascii_lowercase().contains("launch"))
    })
}

fn is_launched_as_block(variable: Variable<'_>) -> bool {
    !variable.is_reassigned() && variable.uses().filter_map(Token::node).any(is_block_argument)
}
