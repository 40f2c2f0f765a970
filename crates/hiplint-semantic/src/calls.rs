//! From a call to the code that it runs, and from a function to all of its calls, across files.

use hiplint_project::File;
use hiplint_syntax::limits::BODIES_PER_CALL;
use hiplint_syntax::{Call, Item, ItemKind, Token};
use smallvec::SmallVec;

use crate::{lookup, symbols};

const SOURCE_EXTENSIONS: [&str; 6] = ["cpp", "cu", "hip", "cc", "c", "cxx"];

/// All that would have to change with a function's signature.
#[derive(Debug, Default)]
pub struct Callers<'p> {
    pub calls: Vec<Call<'p>>,
    pub prototypes: Vec<Item<'p>>,
    /// It is also overloaded, defined twice or used other than by a call.
    pub has_other_uses: bool,
}

/// The macros and function bodies that a name may stand for. A prototype's body is looked for
/// in the source named after its header. Only for a function that returns something is the
/// whole project read.
pub fn bodies<'p>(file: File<'p>, name: Token<'p>) -> SmallVec<[Item<'p>; 2]> {
    let definitions = symbols::resolve(file, name);
    let items = || definitions.iter().map(|definition| definition.item);
    let has_body = |item: &Item<'_>| matches!(item.kind(), ItemKind::Function | ItemKind::Macro);
    let visible: SmallVec<_> = items().filter(has_body).take(BODIES_PER_CALL).collect();
    let prototype = items().find(|item| item.kind() == ItemKind::Prototype);
    let Some(prototype) = prototype.filter(|_| visible.is_empty()) else { return visible };
    let defined_in = |other: File<'p>| {
        let mentions = other.mentions(name.text()).then(|| other.syntax().occurrences(name.text()));
        let declared = mentions.into_iter().flatten().filter_map(Token::declared_item);
        let functions = declared.filter(|&item| {
            item.kind() == ItemKind::Function && items().any(|it| lookup::redeclares(it, item))
        });
        Some(functions.take(BODIES_PER_CALL).collect::<SmallVec<_>>()).filter(|all| !all.is_empty())
    };
    let elsewhere = || {
        let returns_value = !prototype.specifiers().has("void");
        returns_value.then(|| symbols::viewers(file, prototype).find_map(defined_in)).flatten()
    };
    namesakes(file.of(prototype)).find_map(defined_in).or_else(elsewhere).unwrap_or_default()
}

/// A prototype's bodies in what the file sees, or else in the source named after its header.
pub(crate) fn nearby_bodies<'p>(file: File<'p>, prototype: Item<'p>) -> Vec<Item<'p>> {
    let name = prototype.name().map_or("", Token::text);
    let seen_by = |viewer: File<'p>| {
        let on_amd = viewer.definitions(name).into_iter().filter(|it| it.presence.on_amd());
        let functions = on_amd.map(|it| it.item).filter(|it| it.kind() == ItemKind::Function);
        let bodies: Vec<_> = functions.filter(|&it| lookup::redeclares(prototype, it)).collect();
        (!bodies.is_empty()).then_some(bodies)
    };
    seen_by(file).or_else(|| namesakes(file.of(prototype)).find_map(seen_by)).unwrap_or_default()
}

/// The sources that differ from this file only in folder and extension.
pub(crate) fn namesakes<'p>(file: File<'p>) -> impl Iterator<Item = File<'p>> {
    let name = file.path().rsplit('/').next().unwrap_or_default();
    let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
    let project = file.project();
    let ids = SOURCE_EXTENSIONS.iter().flat_map(move |extension| {
        project.listing.ending_with(&format!("{stem}.{extension}")).collect::<Vec<_>>()
    });
    let files = ids.map(|id| project.by_id(id));
    files.filter(move |source| source.closure().any(|included| included == file))
}

/// The calls of a function or macro. Unless it is private to a source, this reads the whole
/// project.
pub fn callers<'p>(file: File<'p>, item: Item<'p>) -> Callers<'p> {
    let (home, name) = (file.of(item), item.name().map_or("", Token::text));
    let files: Vec<File<'p>> = if item.kind() == ItemKind::Macro || is_private(item) {
        home.dependents().filter(|each| each.mentions(name)).collect()
    } else {
        file.project().files_mentioning(name).collect()
    };
    let mut callers = Callers::default();
    for each in files {
        let seen = each.definitions(name);
        let rival = seen.iter().map(|definition| definition.item).find(|&other| {
            other != item && matches!(other.kind(), ItemKind::Function | ItemKind::Macro)
        });
        let sees_item = seen.iter().any(|definition| definition.item == item);
        if let Some(rival) = rival {
            let shares_prototype = seen.iter().any(|d| d.item.kind() == ItemKind::Prototype);
            callers.has_other_uses |= sees_item || (shares_prototype && !is_private(rival));
            if !sees_item {
                continue;
            }
        }
        each.syntax().occurrences(name).for_each(|token| callers.add(token, item));
    }
    callers
}

impl<'p> Callers<'p> {
    fn add(&mut self, token: Token<'p>, function: Item<'p>) {
        let is_method = function.owner().is_some_and(|owner| owner.kind() == ItemKind::Type)
            || function.name().is_some_and(|name| name.follows("::"));
        match token.declared_item() {
            Some(item) if item.kind() == ItemKind::Prototype => self.prototypes.push(item),
            Some(_) => {}
            None if token.variable().is_some() || (token.is_member() && !is_method) => {}
            None => match token.call() {
                Some(call) => self.calls.push(call),
                None => self.has_other_uses = true,
            },
        }
    }
}

/// Whether each file that is compiled with it has its own.
fn is_private(function: Item<'_>) -> bool {
    let mut owners = std::iter::successors(function.owner(), |owner| owner.owner());
    let is_member = function.owner().is_some_and(|owner| owner.kind() == ItemKind::Type);
    (function.specifiers().has("static") && !is_member)
        || owners.any(|owner| owner.kind() == ItemKind::Namespace && owner.name().is_none())
}
