//! What the names in lane code refer to on AMD, with as few look-ups as will do.

use hiplint_project::{Definitions, NameHash};
use hiplint_syntax::{Item, ItemKind, Token, limits};

use super::Lanes;
use crate::{calls, constants, symbols};

/// The most that the items of one spelling may be. Resolving a name costs far more than this.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Namesakes {
    None,
    /// Types, prototypes and variables that change.
    Other,
    Callable,
    /// A constant, or an alias that may stand for a collective.
    Value,
}

impl Namesakes {
    fn of(item: Item<'_>) -> Self {
        match item.kind() {
            ItemKind::Function | ItemKind::Macro if item.parameter_list().is_some() => {
                Self::Callable
            }
            ItemKind::Variable if !constants::is_fixed(item) => Self::Other,
            ItemKind::Type | ItemKind::Namespace | ItemKind::Prototype => Self::Other,
            _ => Self::Value,
        }
    }
}

impl<'p> Lanes<'p> {
    /// What the items of this spelling are, in all that the file sees.
    pub(super) fn namesakes(&self, name: Token<'p>) -> Namesakes {
        let text = name.text();
        let find = || {
            let hash = NameHash::of(text);
            let items = self.file.scope().flat_map(|(other, _)| other.items_named(text, hash));
            let count = |(most, count): (Namesakes, usize), item| {
                (most.max(Namesakes::of(item)), count + 1)
            };
            items.fold((Namesakes::None, 0), count)
        };
        // A source that is compiled apart sees other files.
        let home = self.file.of(name);
        if home != self.file && !home.is_header() {
            return Namesakes::Value;
        }
        let (most, count) = *self.namesakes.borrow_mut().entry(text).or_insert_with(find);
        // Every trait of a template library has a `value`, and look-up can seldom tell which is meant.
        let is_crowded = count > limits::LANE_NAMESAKES && (name.follows("::") || name.is_member());
        let is_lane_call = || name.precedes("(") && self.may_lead_to_lanes(name);
        if is_crowded && !is_lane_call() { Namesakes::None } else { most }
    }

    /// The project's items that a name may refer to on AMD.
    pub(super) fn definitions(&self, name: Token<'p>) -> Definitions<'p> {
        if self.namesakes(name) == Namesakes::None {
            return Definitions::new();
        }
        let resolve = || {
            let mut found = symbols::resolve(self.file, name);
            found.retain(|it| it.presence.on_amd() && !self.file.of(it.item).is_support_header());
            found
        };
        self.resolved.borrow_mut().entry(name).or_insert_with(resolve).clone()
    }

    /// The functions, macros and type aliases among those.
    pub fn callees(&self, name: Token<'p>) -> Vec<Item<'p>> {
        let definitions = self.definitions(name);
        let items = definitions.iter().map(|definition| definition.item);
        let has_code = |item: &Item<'p>| {
            matches!(item.kind(), ItemKind::Function | ItemKind::Macro | ItemKind::Alias)
        };
        let mut callees: Vec<Item<'p>> = items.clone().filter(has_code).collect();
        if callees.is_empty() && self.may_lead_to_lanes(name) {
            let prototypes = items.filter(|item| item.kind() == ItemKind::Prototype);
            callees.extend(prototypes.take(1).flat_map(|it| calls::nearby_bodies(self.file, it)));
        }
        // Where the object's class is not known, any of their methods would be a guess.
        let class = |item: &Item<'p>| item.owner().and_then(Item::name).map(Token::text);
        let is_guess =
            name.is_member() && callees.windows(2).any(|two| class(&two[0]) != class(&two[1]));
        if is_guess || callees.len() > limits::LANE_OVERLOADS { Vec::new() } else { callees }
    }
}
