//! Variables, in layers: one for each call, folder and undecided branch.

use std::borrow::Cow;

use rustc_hash::FxHashMap;

use super::tree::Name;
use super::value::Value;

/// Starts the name of a variable that outlives every scope.
pub const CACHE: char = '$';
/// Starts the name of a variable that the end of its scope hands to the one around it.
pub const PARENT: char = '^';

pub fn cache_name(name: &str) -> Name {
    format!("{CACHE}{name}").into()
}

/// What a layer has done to a variable.
pub enum Change {
    Set(Value),
    Unset,
    /// Kept apart from the list below, so that a loop of additions takes linear time.
    Added(Value),
}

pub type Layer = FxHashMap<Name, Change>;

pub struct Scopes {
    /// Never empty.
    layers: Vec<Layer>,
}

impl Default for Scopes {
    fn default() -> Self {
        Self { layers: vec![Layer::default()] }
    }
}

impl Scopes {
    fn changes(&self, name: &str) -> impl Iterator<Item = &Change> {
        self.layers.iter().rev().filter_map(move |layer| layer.get(name))
    }

    pub fn has(&self, name: &str) -> bool {
        self.changes(name).next().is_some_and(|change| !matches!(change, Change::Unset))
    }

    pub fn is_list(&self, name: &str) -> bool {
        matches!(self.changes(name).next(), Some(Change::Set(own) | Change::Added(own)) if own.is_list)
    }

    pub fn get(&self, name: &str) -> Option<Cow<'_, Value>> {
        let (mut base, mut added) = (None, Vec::new());
        for change in self.changes(name) {
            match change {
                Change::Added(more) => added.push(more),
                Change::Set(value) => {
                    base = Some(Cow::Borrowed(value));
                    break;
                }
                Change::Unset => break,
            }
        }
        for more in added.into_iter().rev() {
            base.get_or_insert_default().to_mut().add(more.clone());
        }
        base
    }

    pub fn put(&mut self, name: Name, value: Option<Value>) {
        self.apply(name, value.map_or(Change::Unset, Change::Set));
    }

    pub fn apply(&mut self, name: Name, change: Change) {
        let top = self.layers.len() - 1;
        match (self.layers[top].get_mut(&name), change) {
            (Some(Change::Set(own) | Change::Added(own)), Change::Added(more)) => own.add(more),
            (Some(own), Change::Added(more)) => *own = Change::Set(more),
            (_, change) => drop(self.layers[top].insert(name, change)),
        }
    }

    /// Sets a variable underneath all others, for good.
    pub fn put_below(&mut self, name: Name, value: Value) {
        self.layers[0].insert(name, Change::Set(value));
    }

    pub fn push(&mut self) {
        self.layers.push(Layer::default());
    }

    /// Takes off the layer of the last [`Self::push`].
    pub fn pop(&mut self) -> Layer {
        self.layers.pop().unwrap_or_default()
    }

    /// The names that the top layer sets, sorted.
    pub fn own_names(&self) -> Vec<Name> {
        let mut names: Vec<Name> =
            self.layers.last().into_iter().flat_map(Layer::keys).cloned().collect();
        names.sort_unstable();
        names
    }
}
