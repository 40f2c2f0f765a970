//! One fix for all the lines that must agree on the width: a kernel, its helpers, the constants
//! that they use, and the host code that launches them.

use hiplint_project::Build;
use hiplint_semantic::lanes::{
    Assumption, ConstantContext, Extent, FixedWidth, Form, Purpose, Warps, constant_use,
};
use hiplint_semantic::sides::Side;
use hiplint_semantic::{constants, sides, symbols};
use hiplint_syntax::{Expr, Item, ItemKind, Located, Node, Token, literal};
use rustc_hash::{FxHashMap, FxHashSet};

use super::masks;
use super::spelling::{Speller, WIDE_TARGET_TEST};
use crate::{Edit, Fix, FixLevel, edits, fix};

/// A change that reaches more functions than this, or more calls of one, needs a person.
const MAX_MEMBERS: usize = 128;
const MAX_CALLS: usize = 512;

/// The fixes of one file, each worked out once for all the findings of its group.
pub(in crate::rules) struct NativeFixes<'w, 'p> {
    warps: &'w Warps<'p>,
    /// The width that is being replaced.
    lanes: u32,
    known: FxHashMap<Item<'p>, Option<Fix>>,
}

impl<'w, 'p> NativeFixes<'w, 'p> {
    pub fn new(warps: &'w Warps<'p>, lanes: u32) -> Self {
        Self { warps, lanes, known: FxHashMap::default() }
    }

    /// The fix for the group of a function or a constant.
    pub fn fix(&mut self, item: Item<'p>) -> Option<Fix> {
        if let Some(known) = self.known.get(&item) {
            return known.clone();
        }
        let mut group = Group {
            warps: self.warps,
            lanes: self.lanes,
            edits: Vec::new(),
            pending: vec![item],
            members: FxHashSet::from_iter([item]),
            changed: FxHashSet::default(),
        };
        let project = self.warps.file.project();
        let fix = group.grow().and_then(|()| {
            fix::make_fix(
                project,
                "Use the native warp width",
                FixLevel::Unsafe,
                std::mem::take(&mut group.edits),
            )
        });
        for member in group.changed.into_iter().chain([item]) {
            self.known.insert(member, fix.clone());
        }
        fix
    }
}

struct Group<'w, 'p> {
    warps: &'w Warps<'p>,
    lanes: u32,
    edits: Vec<Edit>,
    pending: Vec<Item<'p>>,
    members: FxHashSet<Item<'p>>,
    /// The members whose behaviour changes, so that their callers have to follow.
    changed: FxHashSet<Item<'p>>,
}

impl<'p> Group<'_, 'p> {
    fn grow(&mut self) -> Option<()> {
        while let Some(item) = self.pending.pop() {
            if self.members.len() > MAX_MEMBERS {
                return None;
            }
            match self.constant(item) {
                Some(constant) => self.mend_constant(constant)?,
                None => self.mend_code(item)?,
            }
        }
        Some(())
    }

    fn add(&mut self, item: Item<'p>) {
        if self.members.insert(item) {
            self.pending.push(item);
        }
    }

    fn wrong_constants(&self) -> impl Iterator<Item = FixedWidth<'p>> {
        let is_wrong =
            |c: &FixedWidth<'p>| c.lanes == self.lanes && c.builds != c.builds.with_lanes(c.lanes);
        self.warps.fixed_widths().iter().copied().filter(is_wrong)
    }

    fn constant(&self, item: Item<'p>) -> Option<FixedWidth<'p>> {
        self.wrong_constants().find(|constant| constant.item == item)
    }

    fn speller(&mut self, at: impl Located<'p>) -> Speller<'p, '_> {
        Speller { file: self.warps.file.of(at), edits: &mut self.edits }
    }

    /// Brings in the callers, and theirs, up to the host code that launches them.
    fn note_change(&mut self, item: Item<'p>) -> Option<()> {
        let (file, mut pending) = (self.warps.file, vec![item]);
        while let Some(item) = pending.pop().filter(|_| self.members.len() <= MAX_MEMBERS) {
            self.add(item);
            if self.changed.insert(item) && sides::side(file, item) != Side::Host {
                let calls = symbols::references(file, item).take(MAX_CALLS + 1).collect::<Vec<_>>();
                if calls.len() > MAX_CALLS {
                    return None;
                }
                let calls = calls.into_iter().filter(|&call| file.presence(call).on_amd());
                pending.extend(
                    calls.filter_map(Token::item).filter(|caller| caller.value().is_some()),
                );
            }
        }
        Some(())
    }

    fn mend_code(&mut self, item: Item<'p>) -> Option<()> {
        let (warps, before) = (self.warps, self.edits.len());
        let assumptions = warps.assumptions(item);
        for &assumption in assumptions.iter().filter(|a| a.lanes == self.lanes).collect::<Vec<_>>()
        {
            self.mend_number(assumption)?;
        }
        let faults = warps.mask_faults(item);
        let (alone, tied): (Vec<_>, Vec<_>) =
            faults.iter().partition(|fault| masks::stands_alone(warps, fault));
        tied.into_iter().try_for_each(|fault| masks::mend(warps, fault, &mut self.edits))?;
        let is_used = |constant: &FixedWidth<'p>| {
            let name = constant.item.name().map_or("", Token::text);
            item.tokens().occurrences(name).any(|token| warps.is_use_of(token, constant.item))
        };
        let constants: Vec<_> = self.wrong_constants().filter(is_used).collect();
        let is_changed = self.edits.len() > before || !constants.is_empty();
        alone.into_iter().try_for_each(|fault| masks::mend(warps, fault, &mut self.edits))?;
        constants.into_iter().for_each(|constant| self.add(constant.item));
        let is_host = sides::side(warps.file, item) == Side::Host;
        if !is_host && self.keeps_own_width(item, &assumptions) {
            return None;
        }
        if is_changed {
            self.note_change(item)?;
        }
        if is_changed || !is_host {
            warps.summary(item).calls.iter().for_each(|&(_, callee)| self.add(callee));
        }
        Some(())
    }

    /// Whether the old width would stay behind in something that we cannot rewrite.
    fn keeps_own_width(&self, item: Item<'p>, known: &[Assumption<'p>]) -> bool {
        let warps = self.warps;
        let is_width =
            |text| literal::integer(text).is_some_and(|n| n.value == u64::from(self.lanes));
        let is_pinned = |operation: &hiplint_semantic::lanes::Operation<'p>| {
            warps.extent(operation) == Some(Extent::Pinned)
                && operation.width.node().is_none_or(|given| is_width(given.peeled().text()))
        };
        let is_stray = |token: Token<'p>| {
            let is_arithmetic = ["*", "+=", "+"].iter().any(|operator| token.follows(operator))
                || token.precedes("*");
            is_arithmetic
                && is_width(token.text())
                && !known.iter().any(|assumption| assumption.token == token)
        };
        warps.summary(item).operations.iter().any(is_pinned)
            || item
                .tokens()
                .iter()
                .any(|t| (is_stray(t) || t.is("asm")) && warps.file.presence(t).on_amd())
    }

    fn mend_number(&mut self, assumption: Assumption<'p>) -> Option<()> {
        let Assumption { token, form, purpose, .. } = assumption;
        let is_host = sides::side_at(self.warps.file, token) == Side::Host;
        let width = match (purpose, constant_use(token)) {
            (Purpose::ShuffleStep | Purpose::Assertion, _) => return None,
            (Purpose::BlockWidth { .. }, _)
                if self.warps.launched(token).all(|(_, kernel)| kernel.is_empty()) =>
            {
                return Some(());
            }
            _ if token.item().is_some_and(|item| item.kind() != ItemKind::Function) => {
                self.width_outside_functions(token)?
            }
            _ if is_host => {
                self.speller(token).allow_run_time(token)?;
                self.speller(token).host()
            }
            (_, Some((_, ConstantContext::ArrayBound))) if purpose == Purpose::LaneArray => {
                if self.speller(token).is_torch() {
                    self.speller(token).device_constant()
                } else {
                    "64"
                }
            }
            (_, Some((_, ConstantContext::LaunchBounds))) => self.speller(token).constant(),
            (_, Some(_)) => self.speller(token).device_constant(),
            (_, None) => self.speller(token).device(),
        };
        let node = token.node()?;
        let text = match form {
            Form::Whole if token.text().contains('.') => format!("float({width})"),
            Form::Whole if width == "warpSize" && is_deduced(node) => "int(warpSize)".to_owned(),
            Form::Whole => width.to_owned(),
            Form::Half => parenthesized_if_needed(node, &format!("{width} / 2")),
            Form::LessOne => parenthesized_if_needed(node, &format!("{width} - 1")),
            Form::Logarithm => {
                let Expr::Binary { operator, left, right } = node.wrapped().parent()?.expr() else {
                    return None;
                };
                if matches!(left.expr(), Expr::Binary { .. }) {
                    self.edits
                        .extend([edits::insert_before(left, "("), edits::insert_after(left, ")")]);
                }
                let operator = if operator == ">>" { "/" } else { "*" };
                self.edits.push(edits::replace(right.first_token().previous()?, operator));
                width.to_owned()
            }
        };
        self.edits.push(edits::replace(node, text));
        Some(())
    }

    /// In a macro or a constant, whose users decide what it may be. The host can have no width there.
    fn width_outside_functions(&mut self, token: Token<'p>) -> Option<&'static str> {
        let (warps, item) = (self.warps, token.item()?);
        let mut needs_constant = constant_use(token).is_some();
        for used in
            symbols::references(warps.file, item).filter(|&used| warps.file.presence(used).on_amd())
        {
            if sides::side_at(warps.file, used) != Side::Device {
                return None;
            }
            needs_constant |= constant_use(used).is_some();
        }
        Some(if needs_constant {
            self.speller(token).constant()
        } else {
            self.speller(token).device()
        })
    }

    fn mend_constant(&mut self, constant: FixedWidth<'p>) -> Option<()> {
        let (warps, item) = (self.warps, constant.item);
        self.changed.insert(item);
        self.redefine(constant)?;
        let mut names = vec![item];
        let mut seen = FxHashSet::from_iter([item]);
        while let Some(name) = names.pop().filter(|_| seen.len() <= MAX_MEMBERS) {
            for token in
                symbols::references(warps.file, name).filter(|&token| warps.is_use_of(token, name))
            {
                let user = token.item()?;
                if user.kind() != ItemKind::Function
                    && user.parameter_list().is_none()
                    && user.name().is_some()
                {
                    names.extend(seen.insert(user).then_some(user));
                    continue;
                }
                if warps.is_on_host(token) {
                    let is_width = |inner: Token<'p>| {
                        warps.is_use_of(inner, item)
                            && Some(inner.text()) == item.name().map(Token::text)
                    };
                    mend_on_host(warps, token, &is_width, &mut self.edits)?;
                }
                self.note_change(user)?;
            }
        }
        Some(())
    }

    fn redefine(&mut self, FixedWidth { item, value, .. }: FixedWidth<'p>) -> Option<()> {
        let (source, span) = item.place();
        let whole = match item.kind() {
            ItemKind::Macro if self.speller(item).is_torch() => {
                let width = self.speller(item).device_constant();
                self.edits.push(edits::replace(value, width));
                return Some(());
            }
            ItemKind::Macro => item.name()?.directive()?.span(),
            _ => {
                let width = self.speller(item).constant();
                self.edits.push(edits::replace(value, width));
                return Some(());
            }
        };
        let text = source.text();
        let (before, after) = (
            &text[whole.start as usize..value.span().start as usize],
            &text[value.span().end as usize..span.end as usize],
        );
        let lines = format!("{WIDE_TARGET_TEST}\n{before}64{after}\n#else\n{before}32{after}");
        self.edits.push(edits::replace((source, crate::Span::new(whole.start, span.end)), lines));
        self.edits.push(edits::insert_after((source, whole), "\n#endif"));
        Some(())
    }
}

/// Replaces a name on the host with a query of the device. A constant that derives from the width
/// is written out, with the query in the width's place.
pub(in crate::rules) fn mend_on_host<'p>(
    warps: &Warps<'p>,
    token: Token<'p>,
    is_width: &dyn Fn(Token<'p>) -> bool,
    out: &mut Vec<Edit>,
) -> Option<()> {
    let mut speller = Speller { file: warps.file.of(token), edits: out };
    speller.allow_run_time(token)?;
    let query = speller.host();
    let text = written_out(warps, token, is_width, query, &mut 16)??;
    let node = token.call().map(|call| call.node()).or(token.node())?;
    out.push(edits::replace(node, text));
    Some(())
}

/// `Some(None)` for a name that has nothing to do with the width.
fn written_out<'p>(
    warps: &Warps<'p>,
    name: Token<'p>,
    is_width: &dyn Fn(Token<'p>) -> bool,
    query: &str,
    fuel: &mut u32,
) -> Option<Option<String>> {
    if is_width(name) {
        return Some(Some(query.to_owned()));
    }
    *fuel = fuel.checked_sub(1)?;
    let definitions = symbols::resolve(warps.file, name);
    let on_host =
        definitions.iter().find(|definition| definition.presence.may.contains(Build::AmdHost));
    let takes_nothing = |item: &Item<'p>| item.parameter_list().is_none_or(|list| list.is_empty());
    let value = on_host
        .map(|d| d.item)
        .filter(takes_nothing)
        .and_then(|item| constants::constant_expression(warps.file, item, Build::AmdHost));
    let Some(value) = value.map(Node::unparenthesized) else { return Some(None) };
    let (mut text, mut copied_to, mut is_changed) = (String::new(), value.span().start, false);
    for node in value.descendants() {
        let Some(inner) = node.as_name() else { continue };
        if let Some(replacement) = written_out(warps, inner, is_width, query, fuel)? {
            let span = inner.call().map_or(node.span(), |call| call.node().span());
            text += value.source().text().get(copied_to as usize..span.start as usize)?;
            text += &replacement;
            (copied_to, is_changed) = (span.end, true);
        }
    }
    text += value.source().text().get(copied_to as usize..value.span().end as usize)?;
    Some(is_changed.then(|| if text == query { text } else { format!("({text})") }))
}

/// In ROCm 7.1 `warpSize` is no `int`, which matters where a type is deduced from it.
fn is_deduced(node: Node<'_>) -> bool {
    node.as_argument().is_some()
        || node.parent().is_some_and(|outer| matches!(outer.expr(), Expr::Conditional { .. }))
        || (node.parent().is_none() && node.clause().variable().is_some_and(|v| v.ty().has("auto")))
}

fn parenthesized_if_needed(node: Node<'_>, text: &str) -> String {
    let is_loose = match node.parent().map(Node::expr) {
        Some(Expr::Binary { operator, .. }) => {
            matches!(operator, "==" | "!=" | "<" | "<=" | ">" | ">=" | "+")
        }
        Some(Expr::Unary { .. } | Expr::Cast { .. }) => false,
        _ => true,
    };
    if is_loose { text.to_owned() } else { format!("({text})") }
}
