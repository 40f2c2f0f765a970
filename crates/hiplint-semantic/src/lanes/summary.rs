//! What a function does across lanes, itself and through all that it calls.

use std::rc::Rc;

use hiplint_mappings::lanes::{self, Kind};
use hiplint_syntax::{Expr, Item, Token};

use super::{Extent, Operation, Warps, naming, support};

/// How many operations one call of a wrapper may stand for.
const MAX_FORWARDED: usize = 8;

#[derive(Debug, Default)]
pub struct Summary<'p> {
    /// Its own, and those of the wrappers whose arguments or result it deals with.
    pub operations: Vec<Operation<'p>>,
    /// What it calls or launches that has to do with lanes, and where.
    pub calls: Vec<(Token<'p>, Item<'p>)>,
    pub evidence: Evidence<'p>,
    /// The part of that which holds whatever its callers pass.
    settled: Evidence<'p>,
    /// The operations that its callers have a part in.
    open: Vec<Operation<'p>>,
}

/// The first sign of each kind, as a token of the function itself.
#[derive(Debug, Default, Clone, Copy)]
pub struct Evidence<'p> {
    /// A name for the hardware's width, or its lane id.
    pub native: Option<Token<'p>>,
    pub wave: Option<Token<'p>>,
    pub unpinned: Option<Token<'p>>,
    pub pinned: Option<Token<'p>>,
}

impl<'p> Evidence<'p> {
    /// What makes it wrong to count in 32s on a GPU with 64 lanes.
    pub fn spanning(self) -> Option<Token<'p>> {
        let is_deliberate = self.pinned.is_some() && self.unpinned.is_none() && self.wave.is_none();
        self.native.filter(|_| !is_deliberate).or(self.wave)
    }

    /// That, or an operation which nothing pins to 32 lanes.
    pub fn short_of_pinned(self) -> Option<Token<'p>> {
        self.spanning().or(self.unpinned)
    }

    pub fn is_empty(self) -> bool {
        self.short_of_pinned().or(self.pinned).is_none()
    }

    fn note(&mut self, extent: Option<Extent>, at: Token<'p>) {
        match extent {
            Some(Extent::Pinned) => self.pinned.get_or_insert(at),
            Some(Extent::Unpinned) => self.unpinned.get_or_insert(at),
            Some(Extent::Wave) => self.wave.get_or_insert(at),
            None => return,
        };
    }

    fn inherit(&mut self, callee: Self, at: Token<'p>) {
        // A helper that pins its operations may consult the width to do so.
        self.native = self.native.or(callee.native.and(callee.spanning()).map(|_| at));
        self.wave = self.wave.or(callee.wave.map(|_| at));
        self.unpinned = self.unpinned.or(callee.unpinned.map(|_| at));
        self.pinned = self.pinned.or(callee.pinned.map(|_| at));
    }
}

impl<'p> Warps<'p> {
    pub fn summary(&self, item: Item<'p>) -> Rc<Summary<'p>> {
        if !self.may_use_lanes(item) {
            return self.idle.clone();
        }
        self.summaries.get(item, || {
            let mut summary = Summary::default();
            for token in
                item.value().into_iter().flat_map(|body| body.iter()).filter(|t| t.is_identifier())
            {
                self.read_name(token, item, &mut summary);
            }
            summary.evidence = summary.settled;
            for operation in &summary.operations {
                let extent = self.extent(operation);
                summary.evidence.note(extent, operation.name);
                let arguments = [operation.mask, operation.operand, operation.width];
                let gives_mask =
                    matches!(operation.kind, Kind::Ballot | Kind::LaneMask | Kind::LaneId);
                // How far `any` reaches hangs on what the caller does with it.
                let is_returned =
                    (gives_mask || operation.is_any()) && self.is_returned(*operation, item);
                if (is_returned || arguments.iter().any(|a| a.is_open(item)))
                    && summary.open.len() < MAX_FORWARDED
                {
                    summary.open.push(*operation);
                } else {
                    summary.settled.note(extent, operation.name);
                }
            }
            Rc::new(summary)
        })
    }

    fn read_name(&self, name: Token<'p>, item: Item<'p>, summary: &mut Summary<'p>) {
        if support::pins_lanes(name) {
            summary.settled.pinned.get_or_insert(name);
            return;
        }
        if self.follows_wave(name) {
            if summary.settled.native.is_none()
                && self.is_on_amd(name)
                && !self.is_only_consulted(name)
            {
                summary.settled.native = Some(name);
            }
            return;
        }
        let after = name.next().map_or("", Token::text);
        // A kernel may be the first argument of a launch macro.
        let may_be_callee =
            matches!(after, "(" | "<" | "<<<" | "::") || (after == "," && name.follows("("));
        if !may_be_callee || name.is("constexpr") || !self.may_lead_to_lanes(name) {
            return;
        }
        if let Some(operation) =
            self.builtin_operation(name).or_else(|| self.library_operation(name))
        {
            if self.is_on_amd(name) {
                if operation.kind == Kind::LaneId && !is_cut_down(name) {
                    summary.settled.native.get_or_insert(name);
                }
                summary.operations.push(operation);
            }
            return;
        }
        for &callee in self.callees(name).iter().filter(|&&callee| callee != item) {
            let inner = self.summary(callee);
            let is_idle =
                inner.evidence.is_empty() && inner.open.is_empty() && inner.operations.is_empty();
            if (is_idle && !naming::speaks_of_warps(name.text()))
                || name.variable().is_some()
                || !self.is_on_amd(name)
            {
                continue;
            }
            summary.calls.push((name, callee));
            summary.settled.inherit(inner.settled, name);
            for &operation in &inner.open {
                match self.forwarded(operation, callee, name) {
                    Some(operation) => summary.operations.push(operation),
                    None => summary.settled.note(self.extent(&operation), name),
                }
            }
        }
    }

    fn is_on_amd(&self, token: Token<'p>) -> bool {
        self.file.presence(token).on_amd()
    }

    /// Whether a width is only compared, or only restates an operation's default.
    fn is_only_consulted(&self, width: Token<'p>) -> bool {
        let Some(node) = width.node().map(|node| node.wrapped()) else { return false };
        let is_compared = node.parent().is_some_and(|outer| match outer.expr() {
            Expr::Binary { operator: "==" | "!=" | ">" | "<" | ">=" | "<=", left, right } => {
                left.as_integer().or(right.as_integer()).is_some()
            }
            _ => false,
        });
        let is_width_argument = node.as_argument().is_some_and(|(call, position)| {
            let shape = call.name().and_then(|name| lanes::operation(name.text()));
            shape.is_some_and(|shape| shape.width == Some(position))
        });
        is_compared || is_width_argument
    }
}

/// `__lane_id() & 31` and the like: the author is keeping groups within the wave.
fn is_cut_down(name: Token<'_>) -> bool {
    let outer = name.call().and_then(|call| call.node().wrapped().parent());
    outer.is_some_and(|outer| {
        matches!(outer.expr(), Expr::Binary { operator: "&" | "%" | "/" | ">>", .. })
    })
}
