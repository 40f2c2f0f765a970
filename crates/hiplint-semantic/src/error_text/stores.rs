//! What assignments and library calls store in a string.

use hiplint_mappings::strings::{Effect, effect_of_function, effect_of_method};
use hiplint_syntax::{Call, Expr, Node, Token};
use smallvec::SmallVec;

#[derive(Debug, Clone)]
pub(super) struct Store<'p> {
    pub(super) target: Token<'p>,
    /// The offset from which it has happened.
    pub(super) end: u32,
    pub(super) effect: Effect,
    /// The one value is a call that was handed the string's address.
    pub(super) is_filled: bool,
    pub(super) values: SmallVec<[Node<'p>; 1]>,
}

impl<'p> Store<'p> {
    /// The store that this mention of a string is, if it is one.
    pub(super) fn at(target: Token<'p>) -> Option<Self> {
        let write = |whole: Node<'p>, effect, values| {
            Some(Self { target, end: whole.span().end, effect, is_filled: false, values })
        };
        if let Some(variable) = target.variable().filter(|variable| variable.name() == target) {
            let clause = variable.initializer()?;
            let values: SmallVec<_> = clause.roots().collect();
            let effect = if values.len() > 1 { Effect::Format } else { Effect::Set };
            return Some(Self {
                target,
                end: clause.tokens().span().end,
                effect,
                is_filled: false,
                values,
            });
        }
        if !may_be_written(target) {
            return None;
        }
        let node = target.node()?;
        let parent = node.parent()?;
        match parent.expr() {
            Expr::Assign { operator, target, value } if target == node => {
                let effect = if operator == "=" { Effect::Set } else { Effect::Amend };
                write(parent, effect, [value].into())
            }
            Expr::Binary { operator: "<<", left, .. } if left == node => {
                let inserted = node.ancestors().map_while(|shift| match shift.expr() {
                    Expr::Binary { operator: "<<", right, .. } => Some(right),
                    _ => None,
                });
                write(parent, Effect::Amend, inserted.collect())
            }
            Expr::Unary { operator: "&", .. } => {
                let (call, _) = parent.wrapped().as_argument()?;
                Some(Self {
                    is_filled: true,
                    ..write(call.node(), Effect::Set, [call.node()].into())?
                })
            }
            Expr::Member { field, .. } => {
                let call = parent.parent()?.as_call()?;
                write(call.node(), effect_of_method(field.text())?, call.arguments().collect())
            }
            Expr::Call(call) => Self::by_function(call, node)
                .and_then(|(effect, values)| write(call.node(), effect, values)),
            _ => None,
        }
    }

    fn by_function(call: Call<'p>, string: Node<'p>) -> Option<(Effect, SmallVec<[Node<'p>; 1]>)> {
        let name = call.name()?.text();
        if name == "getline" {
            return (call.argument(1) == Some(string)).then(|| (Effect::Set, SmallVec::new()));
        }
        let effect = effect_of_function(name).filter(|_| call.argument(0) == Some(string))?;
        let count = if effect == Effect::Set { 1 } else { usize::MAX };
        Some((effect, call.arguments().skip(1).take(count).collect()))
    }
}

/// Judged from the tokens around it, so that reads are not parsed.
fn may_be_written(name: Token<'_>) -> bool {
    let Some(next) = name.next() else { return false };
    let callee = || match name.previous()? {
        open if open.is("(") => open.previous(),
        _ => next.partner()?.previous(),
    };
    name.follows("&")
        || match next.text() {
            "=" | "+=" | "<<" => true,
            "." => next.next().is_some_and(|method| effect_of_method(method.text()).is_some()),
            "," | ")" => {
                callee().is_some_and(|f| f.is("getline") || effect_of_function(f.text()).is_some())
            }
            _ => false,
        }
}
