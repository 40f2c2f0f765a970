//! The names that follow the hardware's width, and the constants that fix it.

use std::sync::OnceLock;

use hiplint_mappings::lanes::{self, Width};
use hiplint_project::{Build, Builds, Definition, File};
use hiplint_syntax::{Item, ItemKind, Located, Node, Token, VariableKind};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::contexts::is_evaluated_by_if;
use super::{Warps, naming};
use crate::{constants, symbols};

/// A longer item is code, and no constant.
const MAX_CONSTANT_TOKENS: usize = 48;
/// How many constants may derive from the width, and how many aliases may lead to a number.
const MAX_DERIVED: usize = 512;
const MAX_ALIASES: usize = 8;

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

/// A constant that is named as the warp size, and is one number for GPUs of both widths.
#[derive(Debug, Clone, Copy)]
pub struct FixedWidth<'p> {
    pub item: Item<'p>,
    pub value: Node<'p>,
    pub lanes: u32,
    /// The device passes in which it has that value.
    pub builds: Builds,
}

#[derive(Default)]
pub(super) struct Table<'p> {
    /// Each `token` here is the constant's own name.
    derived: FxHashMap<&'p str, SmallVec<[WidthUse<'p>; 1]>>,
    fixed: Vec<FixedWidth<'p>>,
}

pub(super) fn is_constant_like(item: Item<'_>) -> bool {
    let is_short = item.value().is_some_and(|value| value.len() <= MAX_CONSTANT_TOKENS);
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

#[derive(Default)]
struct Candidates(OnceLock<Vec<u32>>);

fn width_candidates(file: File<'_>) -> impl Iterator<Item = Item<'_>> {
    let indices = file.text_table::<Candidates>().0.get_or_init(|| candidate_items(file));
    indices.iter().map(move |&index| file.syntax().item(index as usize))
}

/// The indices of the items that may be a width by themselves, from the file's text alone.
fn candidate_items(file: File<'_>) -> Vec<u32> {
    let syntax = file.syntax();
    let is_chosen_by_target = |item: Item<'_>| {
        let branch = syntax.branch_at(item.place().1.start);
        let mut chain = std::iter::successors(branch, |branch| branch.previous()).take(8);
        let tests_target = |token: Token<'_>| {
            token.text().starts_with("__GFX") || token.text().starts_with("__gfx")
        };
        item.value()
            .and_then(|value| value.single())
            .is_some_and(|value| value.is("32") || value.is("64"))
            && chain.any(|branch| branch.directive().operands().iter().any(tests_target))
    };
    let is_named =
        |item: Item<'_>| item.name().is_some_and(|name| naming::names_warp_size(name.text()));
    let is_wave_sized =
        |item: Item<'_>| item.name().is_some_and(|name| !naming::names_chosen_size(name.text()));
    let own = syntax
        .items()
        .filter(|&item| is_named(item) || (is_chosen_by_target(item) && is_wave_sized(item)));
    let vendors = lanes::WIDTHS.iter().flat_map(|(name, _)| syntax.occurrences(name));
    let items = own.chain(vendors.filter_map(Token::item)).filter(|&item| is_constant_like(item));
    let mut indices: Vec<u32> = items.map(|item| item.index() as u32).collect();
    indices.sort_unstable();
    indices.dedup();
    indices
}

impl<'p> Warps<'p> {
    fn table(&self) -> &Table<'p> {
        self.widths.get_or_init(|| {
            let mut table = Table::default();
            let mut pending: Vec<WidthUse<'p>> = Vec::new();
            for item in self.file.scope().flat_map(|(file, _)| width_candidates(file)) {
                let words = item.value().into_iter().flat_map(|value| value.iter());
                pending
                    .extend(words.filter_map(|token| self.derive(self.vendor_width(token)?, item)));
                self.classify(item, &mut table, &mut pending);
            }
            let mut budget = MAX_DERIVED;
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
        let is_shuffle = |value: hiplint_syntax::Tokens<'_>| {
            value.iter().any(|t| lanes::operation(t.text()).is_some())
        };
        let entry = WidthUse {
            token: item.name()?,
            constant: Some(item),
            builds,
            is_declared_constant,
            ..inner
        };
        (!builds.is_empty() && !item.value().is_some_and(is_shuffle)).then_some(entry)
    }

    /// Notes whether a constant is one number on all targets, or the right one for each.
    fn classify(&self, item: Item<'p>, table: &mut Table<'p>, pending: &mut Vec<WidthUse<'p>>) {
        let Some(name) = item.name() else { return };
        let mut namesakes = symbols::resolve(self.file, name);
        namesakes.retain(|other| {
            other.item.kind() != ItemKind::Prototype && owner_name(other.item) == owner_name(item)
        });
        let Some(own) = namesakes.iter().find(|definition| definition.item == item) else { return };
        let number = |definition: &Definition<'p>, build| {
            self.number_of(definition.item, build, MAX_ALIASES)
        };
        // The build decides where several definitions with different values may apply.
        let agreed = |build| {
            let mut possible = namesakes.iter().filter(|d| d.presence.may.contains(build));
            let value = number(possible.next()?, build)?.0;
            possible
                .all(|other| number(other, build).is_some_and(|(other, _)| other == value))
                .then_some(value)
        };
        let devices = Builds::all(self.file.settings()) & Builds::AMD_DEVICE;
        let is_right = |target: &'static hiplint_mappings::targets::Target| {
            agreed(Build::AmdDevice(target)) == Some(target.lanes.into())
        };
        if let Some(on_host) = agreed(Build::AmdHost)
            && own.presence.may.contains(Build::AmdHost)
            && devices.targets().all(is_right)
            && devices.targets().any(|target| i64::from(target.lanes) != on_host)
        {
            let (width, builds) = (NativeWidth::PerTarget { on_host }, Builds::AMD);
            let constant = Some(item);
            pending.push(WidthUse {
                token: name,
                width,
                root: name,
                constant,
                builds,
                is_declared_constant: true,
            });
        }
        if !naming::names_warp_size(name.text()) {
            return;
        }
        for lanes in [32, 64] {
            let builds: Builds = (own.presence.may & devices)
                .iter()
                .filter(|&b| agreed(b) == Some(lanes.into()))
                .collect();
            let value = builds.iter().find_map(|build| number(own, build)).map(|(_, value)| value);
            // An alias of another such constant is not a second fault.
            if let Some(value) = value.filter(|value| {
                value.clause().item() == item || !is_warp_named(value.clause().item())
            }) {
                let value =
                    Some(value).filter(|value| value.clause().item() == item).or(item.value_node());
                table.fixed.extend(value.map(|value| FixedWidth { item, value, lanes, builds }));
            }
        }
    }

    /// A constant's value, and the expression that gives it once aliases are followed.
    pub(super) fn number_of(
        &self,
        item: Item<'p>,
        build: Build,
        aliases: usize,
    ) -> Option<(i64, Node<'p>)> {
        let node = self.selected_argument(
            constants::constant_expression(self.file, item, build)?.peeled(),
            build,
        );
        if let Some(name) = node.as_name().filter(|name| name.variable().is_none()) {
            let definitions = symbols::resolve(self.file, name);
            let mut possible = definitions.iter().filter(|d| d.presence.may.contains(build));
            let only = possible.next().filter(|_| possible.next().is_none())?;
            return self.number_of(only.item, build, aliases.checked_sub(1)?);
        }
        Some((constants::constant(self.file, node, build)?, node))
    }

    /// The `a` of `AMD_OR_NVIDIA(a, b)`, where the macro just picks an argument.
    fn selected_argument(&self, node: Node<'p>, build: Build) -> Node<'p> {
        let selected = || {
            let call = node.as_call()?;
            let definitions = symbols::resolve(self.file, call.name()?);
            let surest = definitions
                .iter()
                .filter(|d| d.presence.may.contains(build))
                .min_by_key(|d| !d.presence.sure.contains(build))?;
            match surest.item.value_node()?.peeled().as_name()?.variable()?.kind() {
                VariableKind::Parameter(position) => call.argument(position),
                _ => None,
            }
        };
        selected().map_or(node, Node::peeled)
    }

    fn vendor_width(&self, token: Token<'p>) -> Option<WidthUse<'p>> {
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
        let is_64 = |fixed: &FixedWidth<'p>| {
            fixed.lanes == 64 && fixed.item.name().is_some_and(|n| n.is(token.text()))
        };
        token.is_identifier()
            && (self.native_widths(token).any(|native| native.builds.meets(Builds::AMD_DEVICE))
                || (self.table().fixed.iter().any(is_64)
                    && !token.is_member()
                    && token.variable().is_none()))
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

    /// The constants that get the hardware's width from a line of this file.
    pub fn names_defined_here(&self) -> Vec<WidthUse<'p>> {
        let entries = self.table().derived.values().flatten().copied();
        entries.filter(|entry| self.file.of(entry.root) == self.file).collect()
    }

    /// Those that the file declares or sees.
    pub fn fixed_widths(&self) -> &[FixedWidth<'p>] {
        &self.table().fixed
    }
}

fn owner_name(item: Item<'_>) -> Option<&str> {
    item.owner().filter(|owner| owner.kind() == ItemKind::Type)?.name().map(Token::text)
}

fn is_warp_named(item: Item<'_>) -> bool {
    item.name().is_some_and(|name| naming::names_warp_size(name.text()))
}
