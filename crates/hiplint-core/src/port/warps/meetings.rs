//! Finds lanes of one warp that meet in an intrinsic from two arms of a branch. NVIDIA's GPUs allow
//! that since Volta. A wave runs one arm at a time, so each arm would miss the other's lanes.

use hiplint_syntax::{Expr, Node, Role, StatementKind, Token, Tokens};

use super::shapes::{Shape, Shapes};
use super::sites::Site;

/// How many nodes of a condition, and of the variables in it, are looked at.
const FUEL: u32 = 100;

pub(super) fn across_branches<'p>(shapes: Shapes<'_, 'p>) -> Option<Token<'p>> {
    let wants_all_lanes = |site: &&Site<'p>| {
        let mask = site.token.call().map(|call| call.argument(0));
        site.operation().is_some_and(|operation| operation.mask.is_some())
            && mask.is_some_and(|mask| {
                mask.is_none_or(|m| shapes.constant(m).is_some_and(|m| m as u32 == u32::MAX))
            })
    };
    let calls: Vec<Token<'p>> =
        shapes.group.sites.iter().filter(wants_all_lanes).map(|site| site.token).collect();
    calls.iter().copied().find(|&call| {
        let has_partner = |arm: Tokens<'p>| {
            !arm.contains(call) && arm.occurrences(call.text()).any(|other| calls.contains(&other))
        };
        choices(call)
            .any(|(test, otherwise)| has_partner(otherwise) && varies(shapes, test, &mut { FUEL }))
    })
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

/// Whether the value is seen to differ among the lanes of a 32-lane warp.
fn varies<'p>(shapes: Shapes<'_, 'p>, node: Node<'p>, fuel: &mut u32) -> bool {
    let Some(left) = fuel.checked_sub(1) else { return false };
    *fuel = left;
    let is_whole_warps = |node| {
        shapes.of(node) == Shape::Width || shapes.constant(node).is_some_and(|n| n % 32 == 0)
    };
    let is_thread = |node| matches!(shapes.of(node), Shape::Thread | Shape::GridThread);
    match node.expr() {
        Expr::Binary { operator: "/", right, .. } if is_whole_warps(right) => false,
        Expr::Binary { operator: ">>", right, .. }
            if shapes.constant(right).is_some_and(|n| n >= 5) =>
        {
            false
        }
        // A bound that is not in sight is taken to be a number of whole warps, as its author needs.
        Expr::Binary { operator: "<" | ">=", left, right } if is_thread(left) => {
            shapes.constant(right).is_some_and(|n| n % 32 != 0)
        }
        Expr::Member { object, field } if object.text() == "threadIdx" => field.is("x"),
        Expr::Name(name) => {
            let value = name.variable().and_then(|variable| variable.only_value());
            value.is_some_and(|value| varies(shapes, value, fuel))
        }
        Expr::Call(_) => shapes.of(node) == Shape::Lane,
        _ => node.children().any(|child| varies(shapes, child, fuel)),
    }
}
