//! Finds lanes of one warp that meet in an intrinsic from two arms of a branch. NVIDIA's GPUs allow
//! that since Volta. A wave runs one arm at a time, so each arm would miss the other's lanes.

use hiplint_syntax::{Expr, Item, Node, Role, StatementKind, Token, Tokens, limits};

use super::{Argument, Lanes, Operation, Shape};

impl<'p> Lanes<'p> {
    pub fn meeting_across_branches(&self, item: Item<'p>) -> Option<Token<'p>> {
        let wants_all_lanes = |operation: &&Operation<'p>| match operation.mask {
            Argument::Given(mask) => self.is_full_mask(mask),
            _ => operation.builtin == "__syncwarp",
        };
        let operations = self.operations(item);
        let calls = operations.iter().filter(wants_all_lanes);
        let meets = |call: &&Operation<'p>| {
            let has_partner = |arm: Tokens<'p>| {
                let mut others = calls.clone().filter(|other| other.builtin == call.builtin);
                !arm.contains(call.name) && others.any(|other| arm.contains(other.name))
            };
            choices(call.name).any(|(test, otherwise)| {
                has_partner(otherwise) && self.varies(test, limits::SPLIT_VARIABLES)
            })
        };
        calls.clone().find(meets).map(|call| call.name)
    }

    /// Whether the value is seen to differ among the lanes of a 32-lane warp.
    fn varies(&self, node: Node<'p>, variables: u32) -> bool {
        let number = |node| self.value(node).number;
        match (self.value(node).shape, node.expr()) {
            (Shape::Lane(_) | Shape::FromLane(_) | Shape::Thread { .. }, _) => true,
            (Shape::Warp { .. } | Shape::WholeWarps(_), _) => false,
            (_, Expr::Binary { operator: "/", right, .. })
                if number(right).is_some_and(|n| n % 32 == 0) =>
            {
                false
            }
            (_, Expr::Binary { operator: ">>", right, .. })
                if number(right).is_some_and(|n| n >= 5) =>
            {
                false
            }
            // A bound that is not in sight is taken to be a number of whole warps, as its author needs.
            (_, Expr::Binary { operator: "<" | ">=", left, right })
                if matches!(self.value(left).shape, Shape::Thread { .. }) =>
            {
                number(right).is_some_and(|n| n % 32 != 0)
            }
            (_, Expr::Name(name)) => {
                let value = name.variable().and_then(|variable| variable.only_value());
                value.is_some_and(|value| variables > 0 && self.varies(value, variables - 1))
            }
            (_, Expr::Call(_)) => false,
            _ => node.children().any(|child| self.varies(child, variables)),
        }
    }
}

/// The test and the second arm of each `?:` and `if` around a token.
fn choices(token: Token<'_>) -> impl Iterator<Item = (Node<'_>, Tokens<'_>)> {
    let nodes = token.node().into_iter().flat_map(Node::ancestors);
    let conditionals = nodes.filter_map(|node| match node.expr() {
        Expr::Conditional { condition, otherwise, .. } => Some((condition, otherwise.tokens())),
        _ => None,
    });
    let statements = token.statement().into_iter().flat_map(|statement| statement.ancestors());
    let branches = statements.filter_map(|statement| {
        let otherwise = statement.children().find(|child| child.kind() == StatementKind::Else)?;
        Some((statement.clause(Role::Condition)?.root()?, otherwise.tokens()))
    });
    conditionals.chain(branches).filter(move |(test, _)| !test.tokens().contains(token))
}
