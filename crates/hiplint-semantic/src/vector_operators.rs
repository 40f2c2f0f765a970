//! A project's own operators on `float3` and its kin.

use hiplint_mappings::types::{COMPONENTS, vector};
use hiplint_project::{Build, File};
use hiplint_syntax::{Declaration, Expr, Item, Node, StatementKind, Token, TokenKind, Tokens};
use rustc_hash::FxHashSet;

use crate::types::{self, Type};

/// The operators that may be applied to whole vectors in the functions that name the type and see
/// this header. `None` for a source, and for a header whose users are not in the project.
pub fn operators_beside<'p>(header: File<'p>, ty: &'p str) -> Option<FxHashSet<&'p str>> {
    header.dependents().skip(1).find(|file| !file.is_header())?;
    let files = header.dependents().filter(|file| file.mentions(ty));
    let items: FxHashSet<Item<'p>> =
        files.flat_map(|file| file.syntax().occurrences(ty)).filter_map(Token::item).collect();
    let is_scalar = |operand: Token<'_>| {
        operand.kind() == TokenKind::Number
            || (operand.is_member() && COMPONENTS.contains(&operand.text()))
    };
    let tokens = items.into_iter().filter_map(Item::value).flat_map(|body| body.iter());
    let symbols = tokens.filter(|token| token.text().starts_with(['+', '-', '*', '/']));
    let on_vectors = |symbol: &Token<'_>| !symbol.previous().is_some_and(is_scalar);
    Some(symbols.filter(on_vectors).map(Token::text).collect())
}

/// The type of both operands and its number of components, if HIP's operator fits them as well.
pub fn vector_operands<'p>(
    file: File<'p>,
    item: Item<'p>,
    symbol: Token<'p>,
) -> Option<(Token<'p>, usize)> {
    let parameters = item.parameter_list().filter(|_| item.template_parameter_list().is_none())?;
    let [left, right] = parameters.arguments()[..] else { return None };
    let declared = |position: usize, tokens: Tokens<'p>| match item.parameter(position) {
        Some(named) => named.declaration(),
        None => tokens.as_type(),
    };
    // An rvalue reference ranks apart from HIP's operands.
    let (left, right) = (declared(0, left)?, declared(1, right).filter(|_| !parameters.has("&&"))?);
    let is_mutable_reference = |it: &Declaration<'_>| it.is_reference() && !it.is_const();
    let type_of = |it: &Declaration<'p>| {
        it.base_type().single().filter(|_| it.shape().is_empty() && !it.has_specifier("volatile"))
    };
    let (ty, other) = (type_of(&left)?, type_of(&right)?);
    let fits_better =
        is_mutable_reference(&right) || (symbol.text().len() == 1 && is_mutable_reference(&left));
    (ty.is(other.text()) && !fits_better).then(|| Some((ty, rank(file, ty)?)))?
}

fn rank<'p>(file: File<'p>, ty: Token<'p>) -> Option<usize> {
    let Type::Vendor(name) = types::of_type_name(file, ty, Build::AmdHost) else { return None };
    Some(vector(name)?.components)
}

/// Whether the body is `a.x + b.x`, `a.y + b.y` and so on, with nothing else that computes.
pub fn is_componentwise<'p>(
    file: File<'p>,
    function: Item<'p>,
    operator: &str,
    rank: usize,
) -> bool {
    let is_glue = |node: &Node<'p>| match node.expr() {
        Expr::Name(_) | Expr::Member { .. } | Expr::Parentheses(_) | Expr::List => true,
        Expr::Assign { operator, .. } => operator == "=",
        Expr::Call(call) => call.name().is_some_and(|name| {
            vector(name.text().trim_start_matches("make_")).is_some()
                || self::rank(file, name).is_some()
        }),
        _ => false,
    };
    let is_parameter = |node: Node<'p>, position| {
        node.as_name()
            .and_then(Token::variable)
            .is_some_and(|it| Some(it) == function.parameter(position))
    };
    let operands = |node: Node<'p>| match node.expr() {
        Expr::Binary { operator: own, left, right }
        | Expr::Assign { operator: own, target: left, value: right } => {
            (own.trim_end_matches('=') == operator).then_some([left, right])
        }
        _ => None,
    };
    let computes = |(&node, component): (&Node<'p>, &str)| {
        let is_part = |(position, operand): (usize, Node<'p>)| matches!(operand.expr(), Expr::Member { object, field } if field.is(component) && is_parameter(object, position));
        let target = node.wrapped().parent().and_then(|it| match it.expr() {
            Expr::Assign { target, .. } => Some(target.expr()),
            _ => None,
        });
        operands(node).is_some_and(|both| both.into_iter().enumerate().all(is_part))
            && target
                .is_none_or(|it| matches!(it, Expr::Member { field, .. } if field.is(component)))
    };
    let is_straight = function
        .statements()
        .all(|it| matches!(it.kind(), StatementKind::Simple | StatementKind::Return));
    let nodes = function
        .clauses()
        .filter(|it| it.statement().is_some())
        .flat_map(|it| it.roots())
        .flat_map(Node::descendants);
    is_straight
        && match nodes.filter(|it| !is_glue(it)).collect::<Vec<_>>()[..] {
            // It hands over to the other form, and a sum of vectors has only one meaning.
            [only]
                if matches!(operator, "+" | "-")
                    && let Some([left, right]) = operands(only)
                    && is_parameter(left, 0) =>
            {
                is_parameter(right, 1)
            }
            ref operations => {
                operations.len() == rank && operations.iter().zip(COMPONENTS).all(computes)
            }
        }
}
