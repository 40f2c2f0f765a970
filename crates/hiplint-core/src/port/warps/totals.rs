//! Proves that a group computes totals, which come out the same for any width.
//!
//! The statements of each function are read in order. One that touches the width, or a value that
//! depends on it, must be a known step of a reduction. Anything else fails the proof.

use hiplint_semantic::sides::Side;
use hiplint_semantic::{sides, symbols};
use hiplint_syntax::{
    Expr, Item, ItemKind, Node, Role, Statement, StatementKind, Token, Tokens, Variable,
};
use rustc_hash::FxHashMap;

use super::shapes::{Shape, Shapes};
use super::sites::{Kind, Site};

/// How many helpers may stand between a kernel and its shuffles.
const MAX_CALL_DEPTH: u32 = 4;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Operator {
    Add,
    Max,
    Min,
}

/// What a variable, or a function's result, holds.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Held {
    /// Something that does not depend on the width.
    Plain,
    /// In each warp's first lane, the total of that warp.
    Partial(Operator),
    /// A shared array with each warp's total.
    Stored(Operator),
    /// The totals of the warps, one to a lane.
    Gathered(Operator),
    /// In the block's first thread, the total of the block.
    Total,
}

/// Which threads run a statement.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Threads {
    All,
    FirstWarp,
}

pub(super) fn are_all_it_computes<'p>(shapes: Shapes<'_, 'p>, kernels: &[Item<'p>]) -> bool {
    let proves = |&kernel| Proof::of(shapes, kernel, Held::Plain, Threads::All, 0).is_some();
    let is_followed = |item: &Item<'p>| {
        let is_on_device = |site: &Site<'p>| {
            item.tokens().contains(site.token) && !shapes.group.host_widths.contains(&site.token)
        };
        match item.kind() {
            // A lambda for the device may stand in a function for the host.
            ItemKind::Function => {
                sides::side(shapes.project.file_of(*item), *item) != Side::Host
                    || !shapes.group.sites.iter().any(is_on_device)
            }
            _ => item.value_node().is_some_and(|value| shapes.of(value).follows_width()),
        }
    };
    !kernels.is_empty()
        && shapes.group.members.iter().all(is_followed)
        && kernels.iter().all(proves)
}

struct Proof<'a, 'p> {
    shapes: Shapes<'a, 'p>,
    held: FxHashMap<Variable<'p>, Held>,
    result: Held,
    depth: u32,
}

impl<'a, 'p> Proof<'a, 'p> {
    /// What a function returns when its first argument holds `given`.
    fn of(
        shapes: Shapes<'a, 'p>,
        function: Item<'p>,
        given: Held,
        threads: Threads,
        depth: u32,
    ) -> Option<Held> {
        let held = function.parameter(0).map(|first| (first, given)).into_iter().collect();
        let mut proof = Self { shapes, held, result: Held::Plain, depth };
        let head = function.tokens().before(function.value()?.first()?);
        if depth > MAX_CALL_DEPTH
            || head.iter().any(|token| {
                token.variable().is_none()
                    && token.declared_item().is_none()
                    && proof.touches(token)
            })
        {
            return None;
        }
        for statement in function.statements().filter(|statement| statement.parent().is_none()) {
            proof.statement(statement, threads)?;
        }
        Some(proof.result)
    }

    fn held_by(&self, name: Token<'p>) -> Held {
        name.variable()
            .and_then(|variable| self.held.get(&variable).copied())
            .unwrap_or(Held::Plain)
    }

    /// Whether the token's value or effect may depend on the width.
    fn touches(&self, token: Token<'p>) -> bool {
        let group = self.shapes.group;
        if let Some(variable) = token.variable() {
            let value = variable.only_value();
            return self.held_by(token) != Held::Plain
                || value.is_some_and(|value| self.shapes.of(value).follows_width());
        }
        let is_member = |item: &Item<'p>| {
            let names = |name: Option<Token<'_>>| name.is_some_and(|name| name.is(token.text()));
            names(item.name())
                || names(item.owner().filter(|o| o.kind() == ItemKind::Type).and_then(Item::name))
        };
        token.is_identifier()
            && (group.sites.iter().any(|site| site.token == token)
                || group.members.iter().any(is_member))
    }

    fn is_plain(&self, tokens: Tokens<'p>) -> bool {
        !tokens.iter().any(|token| self.touches(token))
    }

    fn statement(&mut self, statement: Statement<'p>, threads: Threads) -> Option<()> {
        let tokens = statement.tokens();
        if statement.kind() == StatementKind::Block {
            return statement.children().try_for_each(|inner| self.statement(inner, threads));
        }
        if statement.kind() == StatementKind::Return {
            let value = statement.clause(Role::Result).map(|clause| clause.root());
            self.result = value.map_or(Some(Held::Plain), |value| self.value(value?, threads))?;
            return statement.parent().is_none().then_some(());
        }
        if self.is_plain(tokens)
            && (threads == Threads::All
                || statement.clauses().all(|c| c.variable().is_some())
                    && statement.kind() == StatementKind::Simple)
        {
            // Lanes that leave early would be missing from their wave.
            let mut tests = std::iter::once(statement)
                .chain(statement.descendants())
                .filter_map(|s| s.clause(Role::Condition));
            let leaves = tokens.has("return") || tokens.has("goto");
            return (!leaves
                || tests.all(|test| {
                    test.root().is_some_and(|test| self.shapes.is_uniform(test, false))
                }))
            .then_some(());
        }
        match statement.kind() {
            StatementKind::Simple => statement.clauses().try_for_each(|clause| {
                if self.is_plain(clause.tokens()) && clause.variable().is_some() {
                    return Some(());
                }
                let (variable, value) = match (clause.variable(), clause.root()?.expr()) {
                    (Some(variable), _) if clause.role() == Role::Initializer => {
                        (variable, clause.root()?)
                    }
                    (None, Expr::Assign { operator: "=", target, value }) => {
                        (target.as_name()?.variable()?, value)
                    }
                    _ => return None,
                };
                if variable.only_value() != Some(value) || !self.shapes.of(value).follows_width() {
                    let held = self.value(value, threads)?;
                    self.held.insert(variable, held);
                }
                Some(())
            }),
            StatementKind::For => self.reduction_loop(statement),
            StatementKind::If => self.branch(statement, threads),
            _ => None,
        }
    }

    fn value(&self, node: Node<'p>, threads: Threads) -> Option<Held> {
        if self.is_plain(node.tokens()) {
            return Some(Held::Plain);
        }
        match node.unparenthesized().expr() {
            Expr::Name(name) => Some(self.held_by(name))
                .filter(|&held| !matches!(held, Held::Plain | Held::Stored(_))),
            Expr::Conditional { condition, then, otherwise } => {
                self.gathered(condition, then, otherwise)
            }
            Expr::Call(call) => {
                let name = call.name()?;
                let callees = symbols::resolve(self.shapes.project.file_of(name), name);
                let mut functions =
                    callees.iter().filter(|own| own.item.kind() != ItemKind::Prototype);
                let callee = functions.next().filter(|own| {
                    own.item.kind() == ItemKind::Function && functions.next().is_none()
                })?;
                let given = self.value(call.argument(0)?, threads)?;
                call.arguments().skip(1).all(|other| self.is_plain(other.tokens())).then_some(())?;
                Self::of(self.shapes, callee.item, given, threads, self.depth + 1)
            }
            _ => None,
        }
    }

    /// `lane < warps ? stored[lane] : neutral`.
    fn gathered(&self, condition: Node<'p>, then: Node<'p>, otherwise: Node<'p>) -> Option<Held> {
        let is_place = |node| matches!(self.shapes.of(node), Shape::Lane | Shape::Thread);
        let Expr::Binary { operator: "<", left, right } = condition.peeled().expr() else {
            return None;
        };
        let Expr::Index { object, index } = then.unparenthesized().expr() else { return None };
        let Held::Stored(operator) = self.held_by(object.as_name()?) else { return None };
        let is_zero = || matches!(otherwise.peeled().text(), "0" | "0.f" | "0.0f" | "0.0" | "0.");
        let is_neutral =
            self.is_plain(otherwise.tokens()) && (operator != Operator::Add || is_zero());
        (is_place(left) && is_place(index) && self.shapes.of(right) == Shape::Warps && is_neutral)
            .then_some(Held::Gathered(operator))
    }

    /// `for (int d = warpSize / 2; d > 0; d /= 2) v += __shfl_down_sync(mask, v, d);`
    fn reduction_loop(&mut self, statement: Statement<'p>) -> Option<()> {
        let start = statement.clause(Role::Initializer)?;
        let distance = start.variable()?;
        let after_name = |role| {
            let tokens = statement.clause(role)?.tokens();
            let name = tokens.first().filter(|name| name.variable() == Some(distance))?;
            Some(tokens.after(name).iter().map(Token::text).collect::<String>())
        };
        let halves = self.shapes.of(start.root()?) == Shape::HalfWidth
            && matches!(&*after_name(Role::Condition)?, "" | ">0" | ">=1" | "!=0")
            && matches!(&*after_name(Role::Step)?, "/=2" | ">>=1");
        let body = only_statement(statement).filter(|_| halves)?.clause(Role::Plain)?.root()?;
        let Expr::Assign { operator, target, value } = body.expr() else { return None };
        let variable = target.as_name()?.variable()?;
        let is_it = |node: Node<'p>| node.as_name().and_then(Token::variable) == Some(variable);
        let (operator, shuffle) = match (operator, value.expr()) {
            ("+=", _) => (Operator::Add, value),
            ("=", Expr::Binary { operator: "+", left, right }) if is_it(left) => {
                (Operator::Add, right)
            }
            ("=", Expr::Call(call)) if is_it(call.argument(0)?) => match call.name()?.text() {
                "max" | "fmax" | "fmaxf" => (Operator::Max, call.argument(1)?),
                "min" | "fmin" | "fminf" => (Operator::Min, call.argument(1)?),
                _ => return None,
            },
            _ => return None,
        };
        let shuffle = shuffle.as_call()?;
        let name = shuffle
            .name()
            .filter(|name| name.is("__shfl_down_sync") || name.is("__shfl_xor_sync"))?;
        let site = self.shapes.group.sites.iter().find(|site| site.token == name)?;
        let Kind::Operation(operation) = site.kind else { return None };
        let spans_wave = shuffle
            .argument(operation.width?)
            .is_none_or(|width| self.shapes.of(width) == Shape::Width);
        let moves_it = is_it(shuffle.argument(1)?)
            && shuffle.argument(2)?.as_name()?.variable() == Some(distance);
        let held = match self.held_by(target.as_name()?) {
            Held::Plain => Held::Partial(operator),
            Held::Gathered(same) if same == operator => Held::Total,
            _ => return None,
        };
        self.held.insert(variable, held);
        (spans_wave && moves_it).then_some(())
    }

    fn branch(&mut self, statement: Statement<'p>, threads: Threads) -> Option<()> {
        let test = statement.clause(Role::Condition)?.root()?.unparenthesized();
        let first_of = match test.expr() {
            Expr::Binary { operator: "==", left, right }
                if self.shapes.constant(right) == Some(0) =>
            {
                left
            }
            Expr::Unary { operator: "!", operand } => operand,
            _ => return None,
        };
        let mut children = statement.children();
        let body = children.next().filter(|_| children.next().is_none())?;
        match (self.shapes.of(first_of), threads) {
            (Shape::Warp, _) => self.statement(body, Threads::FirstWarp),
            (Shape::Thread, _) | (Shape::Lane, Threads::FirstWarp) => {
                let mut tokens = body.tokens().iter();
                tokens
                    .all(|token| !self.touches(token) || self.held_by(token) == Held::Total)
                    .then_some(())
            }
            (Shape::Lane, Threads::All) => {
                self.leader_step(only_statement(statement)?.clause(Role::Plain)?.root()?)
            }
            _ => None,
        }
    }

    /// What each warp's first lane may do: add its total to a common one, or store it for later.
    fn leader_step(&mut self, step: Node<'p>) -> Option<()> {
        let partial = |node: Node<'p>| match self.held_by(node.as_name()?) {
            Held::Partial(operator) => Some(operator),
            _ => None,
        };
        match step.expr() {
            Expr::Call(call) => {
                let atomic = match partial(call.argument(1)?)? {
                    Operator::Add => "atomicAdd",
                    Operator::Max => "atomicMax",
                    Operator::Min => "atomicMin",
                };
                (call.name()?.is(atomic) && self.shapes.is_uniform(call.argument(0)?, false))
                    .then_some(())
            }
            Expr::Assign { operator: "=", target, value } => {
                let Expr::Index { object, index } = target.expr() else { return None };
                let array =
                    object.as_name()?.variable().filter(|array| array.ty().has("__shared__"))?;
                self.held.insert(array, Held::Stored(partial(value)?));
                (self.shapes.of(index) == Shape::Warp).then_some(())
            }
            _ => None,
        }
    }
}

/// The one simple statement that a loop or a branch governs, with or without braces.
fn only_statement(statement: Statement<'_>) -> Option<Statement<'_>> {
    let mut inner = statement.descendants().filter(|inner| inner.kind() != StatementKind::Block);
    inner.next().filter(|only| only.kind() == StatementKind::Simple && inner.next().is_none())
}
