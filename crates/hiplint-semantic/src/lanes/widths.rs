//! The names that follow the hardware's width.

use std::sync::OnceLock;

use hiplint_mappings::lanes::{self, Width};
use hiplint_mappings::targets;
use hiplint_project::{Build, Builds, File};
use hiplint_syntax::{Item, ItemKind, Located, Token, TokenKind, Tokens, limits, literal};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Lanes;
use crate::constant_contexts::is_evaluated_by_if;
use crate::{constants, symbols};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum NativeWidth {
    Vendor(Width),
    /// The project's own constant, which each device pass defines for its target.
    PerTarget {
        on_host: i64,
    },
}

/// A name whose value follows the hardware's width.
#[derive(Debug, Clone, Copy)]
pub struct WidthUse<'p> {
    pub token: Token<'p>,
    pub width: NativeWidth,
    /// The vendor's name or the per-target constant that it comes down to.
    pub root: Token<'p>,
    /// The project's constant that `token` names.
    pub constant: Option<Item<'p>>,
    /// The builds in which it does so.
    pub builds: Builds,
    /// A `constexpr` stands between the two.
    pub is_declared_constant: bool,
}

#[derive(Default)]
pub(super) struct Table<'p> {
    /// Each `token` here is the constant's own name.
    derived: FxHashMap<&'p str, SmallVec<[WidthUse<'p>; 1]>>,
}

pub(super) fn is_constant_like(item: Item<'_>) -> bool {
    let is_short = item.value().is_some_and(|value| value.len() <= limits::CONSTANT_TOKENS);
    is_short
        && match item.kind() {
            ItemKind::Macro => item.value().is_some_and(|value| !value.has(";") && !value.has("{")),
            ItemKind::Enumerator => true,
            ItemKind::Variable => {
                item.specifiers().has("const") || item.specifiers().has("constexpr")
            }
            ItemKind::Function => {
                item.parameter_list().is_some_and(|list| list.is_empty() || list.text() == "void")
                    && item
                        .value()
                        .is_some_and(|body| body.first().is_some_and(|first| first.is("return")))
            }
            _ => false,
        }
}

/// Whether a power of two stands among the tokens, as a number or as `1 << n`.
fn spells(tokens: Tokens<'_>, power: u64) -> bool {
    let mut numbers = tokens.iter().filter(|it| it.kind() == TokenKind::Number);
    numbers.any(|number| {
        let wanted = if number.follows("<<") { power.ilog2().into() } else { power };
        literal::integer(number.text()).is_some_and(|it| it.value == wanted)
    })
}

/// Whether the tokens are that power of two and no more.
pub(super) fn is_only(tokens: Tokens<'_>, power: u64) -> bool {
    let words = tokens.iter().filter(|it| !it.is("(") && !it.is(")")).count();
    spells(tokens, power) && words == if tokens.has("<<") { 3 } else { 1 }
}

#[derive(Default)]
struct Candidates(OnceLock<Vec<u32>>);

pub(super) fn candidates(file: File<'_>) -> impl Iterator<Item = Item<'_>> {
    let indices = file.text_table::<Candidates>().0.get_or_init(|| candidate_items(file));
    indices.iter().map(move |&index| file.syntax().item(index as usize))
}

/// The indices of the items that may be a width by themselves, from the file's text alone.
fn candidate_items(file: File<'_>) -> Vec<u32> {
    let syntax = file.syntax();
    // A 32 or a 64 that an `#if` or a selecting macro may swap for the other.
    let is_alternative = |item: &Item<'_>| {
        let Some(value) = item.value().filter(|value| value.len() <= limits::CONSTANT_TOKENS)
        else {
            return false;
        };
        let is_in_branch = || {
            let branch = syntax.branch_at(item.place().1.start);
            branch.is_some_and(|branch| branch.previous().or(branch.next()).is_some())
        };
        let (narrow, wide) = (spells(value, 32), spells(value, 64));
        (narrow && wide) || ((narrow || wide) && value.len() <= 5 && is_in_branch())
    };
    let own = syntax.items().filter(is_alternative);
    let vendors = lanes::WIDTHS.iter().flat_map(|(name, _)| syntax.occurrences(name));
    let items = own.chain(vendors.filter_map(Token::item)).filter(|&item| is_constant_like(item));
    let mut indices: Vec<u32> = items.map(|item| item.index() as u32).collect();
    indices.sort_unstable();
    indices.dedup();
    indices
}

impl<'p> Lanes<'p> {
    fn table(&self) -> &Table<'p> {
        self.widths.get_or_init(|| {
            let mut table = Table::default();
            let mut pending: Vec<WidthUse<'p>> = Vec::new();
            for item in self.file.scope().flat_map(|(file, _)| candidates(file)) {
                let words = item.value().into_iter().flat_map(|value| value.iter());
                pending
                    .extend(words.filter_map(|token| self.derive(self.vendor_width(token)?, item)));
                pending.extend(self.per_target(item));
            }
            let mut budget = limits::DERIVED_WIDTHS;
            while let Some(entry) = pending.pop().filter(|_| budget > 0) {
                let known = table.derived.entry(entry.token.text()).or_default();
                if known.iter().any(|other| {
                    other.constant == entry.constant && (entry.builds - other.builds).is_empty()
                }) {
                    continue;
                }
                known.push(entry);
                budget -= 1;
                let files = self.file.scope().map(|(file, _)| file.syntax());
                for token in files.flat_map(|syntax| syntax.occurrences(entry.token.text())) {
                    let user = token
                        .item()
                        .filter(|&item| item.value().is_some_and(|v| v.contains(token)));
                    if let Some(user) =
                        user.filter(|&user| is_constant_like(user) && self.refers_to(token, &entry))
                    {
                        pending.extend(self.derive(WidthUse { token, ..entry }, user));
                    }
                }
            }
            table
        })
    }

    /// The entry for a constant whose value holds `inner`.
    fn derive(&self, inner: WidthUse<'p>, item: Item<'p>) -> Option<WidthUse<'p>> {
        let builds = inner.builds & self.file.presence(inner.token).may;
        let is_declared_constant = inner.is_declared_constant
            || matches!(item.kind(), ItemKind::Variable | ItemKind::Enumerator)
            || item.specifiers().has("constexpr");
        let is_shuffle =
            |value: Tokens<'_>| value.iter().any(|t| lanes::operation(t.text()).is_some());
        let entry = WidthUse {
            token: item.name()?,
            constant: Some(item),
            builds,
            is_declared_constant,
            ..inner
        };
        (!builds.is_empty() && !item.value().is_some_and(is_shuffle)).then_some(entry)
    }

    /// The entry for a constant that has each target's own width in that target's device pass.
    fn per_target(&self, item: Item<'p>) -> Option<WidthUse<'p>> {
        let name = item.name()?;
        let on_host = constants::named(self.file, name, Build::AmdHost)?;
        let devices = Builds::all(self.file.settings()) & Builds::AMD_DEVICE;
        let is_right = devices.targets().all(|target| {
            constants::named(self.file, name, Build::AmdDevice(target)) == Some(target.lanes.into())
        });
        let differs = devices.targets().any(|target| i64::from(target.lanes) != on_host);
        (is_right && differs && self.file.presence(item).may.contains(Build::AmdHost)).then_some(
            WidthUse {
                token: name,
                width: NativeWidth::PerTarget { on_host },
                root: name,
                constant: Some(item),
                builds: Builds::AMD,
                is_declared_constant: true,
            },
        )
    }

    /// The file's constants that are 64 in the `#else` of a list of GPUs with 32 lanes, each with
    /// the GPUs of that width that the list lacks.
    pub fn incomplete_lists(&self) -> Vec<(Item<'p>, Builds)> {
        let unlisted = |item: Item<'p>| {
            item.value()
                .filter(|&value| is_only(value, 64) && self.file.presence(item).on_amd())?;
            let branch = self.file.syntax().branch_at(item.place().1.start)?;
            let earlier = std::iter::successors(branch.previous(), |branch| branch.previous());
            let tested = earlier.flat_map(|branch| branch.directive().operands().iter());
            let names = tested.filter(|word| word.is_identifier() && !word.is("defined"));
            let listed: Vec<_> = names
                .map(|name| targets::find(name.text().trim_matches('_')))
                .collect::<Option<_>>()?;
            listed.first().filter(|target| target.lanes == 32)?;
            let is_narrow =
                |other: &Item<'p>| other.value().is_some_and(|value| is_only(value, 32));
            self.file
                .syntax()
                .occurrences(item.name()?.text())
                .filter_map(Token::declared_item)
                .find(is_narrow)?;
            let narrow =
                targets::TARGETS.iter().filter(|it| it.lanes == 32 && !listed.contains(it));
            Some((item, narrow.map(Build::AmdDevice).collect()))
        };
        let has_narrow = !Builds::all(self.file.settings()).with_lanes(32).is_empty();
        candidates(self.file).filter(|_| has_narrow).filter_map(unlisted).collect()
    }

    pub(super) fn vendor_width(&self, token: Token<'p>) -> Option<WidthUse<'p>> {
        // Nearly every name fails here, and each token of a kernel is asked about.
        let name = Some(token.text()).filter(|name| name.len() >= "warpSize".len())?;
        let width = lanes::width(name, || token.qualifier().map(Token::text))?;
        let is_own = token.is_member()
            || (width == Width::Builtin && token.follows("::") && token.qualifier().is_some())
            || token.declared_item().is_some()
            || token.variable().is_some()
            || (matches!(width, Width::Builtin | Width::Torch)
                && symbols::resolve(self.file, token).iter().any(|d| d.presence.on_amd()));
        let builds =
            if width == Width::Builtin { Builds::AMD | Builds::NVIDIA } else { Builds::AMD };
        let width = NativeWidth::Vendor(width);
        (!is_own).then_some(WidthUse {
            token,
            width,
            root: token,
            constant: None,
            builds,
            is_declared_constant: false,
        })
    }

    fn refers_to(&self, token: Token<'p>, entry: &WidthUse<'p>) -> bool {
        let Some(item) = entry.constant else { return false };
        let is_called = token.precedes("(") || item.parameter_list().is_none();
        token.declared_item().is_none()
            && is_called
            && (item.kind() == ItemKind::Macro
                || (token.variable().is_none()
                    && (!token.is_member() || item.kind() == ItemKind::Function)
                    && symbols::resolve(self.file, token)
                        .iter()
                        .any(|definition| definition.item == item)))
    }

    /// How the name at a token follows the hardware's width, in each of its definitions.
    pub fn native_widths(&self, token: Token<'p>) -> impl Iterator<Item = WidthUse<'p>> {
        let entries = self.table().derived.get(token.text()).into_iter().flatten();
        let derived = entries.filter(move |entry| self.refers_to(token, entry));
        self.vendor_width(token)
            .into_iter()
            .chain(derived.map(move |&entry| WidthUse { token, ..entry }))
    }

    /// Whether the name gives 64 on the GPUs that have 64 lanes.
    pub fn follows_wave(&self, token: Token<'p>) -> bool {
        self.native_widths(token).any(|native| native.builds.meets(Builds::AMD_DEVICE))
    }

    /// Each use of such a name in the file's code, with the builds that compile it.
    pub fn native_width_uses(&self) -> Vec<WidthUse<'p>> {
        let mut names: Vec<&str> = lanes::WIDTHS.iter().map(|&(name, _)| name).collect();
        names.extend(self.table().derived.keys());
        names.sort_unstable();
        names.dedup();
        let tokens = names.into_iter().flat_map(|name| self.file.syntax().occurrences(name));
        let uses = tokens
            .filter(|&token| token.item().is_some() || is_evaluated_by_if(token))
            .flat_map(|token| self.native_widths(token));
        let present = uses.map(|used| WidthUse {
            builds: used.builds & self.file.presence(used.token).may,
            ..used
        });
        present.filter(|used| !used.builds.is_empty()).collect()
    }
}
