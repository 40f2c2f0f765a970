//! Finds the vendor's namespaces, and the members of its namespaces and types.

use hiplint_mappings::names::{self, CudaName, Kind};
use hiplint_mappings::{Counterpart, signatures};
use hiplint_project::{Definition, File};
use hiplint_syntax::{Item, ItemKind, Token, Tokens, limits};

use super::uses::{is_global, share_amd_build};
use super::{Entry, Symbol, Use};
use crate::cuda_names::uses;

pub(super) fn add_uses_of_namespaces<'p>(
    file: File<'p>,
    wanted: &dyn Fn(Symbol<'p>) -> bool,
    uses: &mut Vec<Use<'p>>,
) {
    for namespace in names::changed_namespaces() {
        let mut own = None;
        for token in file.syntax().occurrences(namespace.name).filter(|&t| is_namespace(t)) {
            let member = member_of(token);
            let text = token.through(member.unwrap_or(token)).text();
            if let Some((member, lacking)) = member.and_then(|it| lacking(file, namespace, it)) {
                // An alias of the namespace gives it no members.
                let is_own = |own: &Definition<'p>| own.item.kind() == ItemKind::Namespace;
                let own = own.get_or_insert_with(|| own_namespaces(file, namespace.name));
                if wanted(lacking.into()) && !own.iter().any(is_own) {
                    uses.extend(uses::use_at(file, lacking.into(), member));
                }
                continue;
            }
            let symbol = Symbol::new(text, Entry::Name(namespace));
            // Its members are reported one by one, and the project may open it to supply them.
            let is_on_the_way = namespace.hip == Counterpart::Missing
                && (member.is_some() || token.declared_item().is_some());
            let used =
                (!is_on_the_way && wanted(symbol)).then(|| uses::use_at(file, symbol, token));
            uses.extend(used.flatten().filter(|used| {
                let own = own.get_or_insert_with(|| own_namespaces(file, namespace.name));
                !own.iter().any(|own| share_amd_build(own.presence, used.presence))
            }));
        }
    }
}

/// The row of a member that the renamed namespace lacks, unless the project adds it there.
fn lacking<'p>(
    file: File<'p>,
    namespace: CudaName,
    member: Token<'p>,
) -> Option<(Token<'p>, CudaName)> {
    let Counterpart::Renamed(hip) = namespace.hip else { return None };
    let row = names::member(namespace.name, member.text())?;
    let is_added = || additions(file, hip, member.text()).iter().any(|own| own.presence.on_amd());
    (row.hip == Counterpart::Missing && !is_added()).then_some((member, row))
}

/// The project's aliases of this name, and its own namespaces. One that NVIDIA compiles too,
/// or that HIP has, only adds to the vendor's, unless the library itself is in the project.
fn own_namespaces<'p>(file: File<'p>, name: &str) -> Vec<Definition<'p>> {
    let is_own = |own: &Definition<'p>| match own.item.kind() {
        ItemKind::Macro | ItemKind::Alias | ItemKind::Type => true,
        ItemKind::Namespace => {
            let is_library = file.of(own.item).folder().split('/').any(|part| part == name);
            let is_in_hip = names::namespace(name).is_some_and(|it| it.hip == Counterpart::Same);
            is_library || own.item.owner().is_some() || !(own.presence.on_nvidia() || is_in_hip)
        }
        _ => false,
    };
    file.definitions(name).into_iter().filter(is_own).collect()
}

pub(super) fn add_uses_of_member<'p>(file: File<'p>, member: CudaName, uses: &mut Vec<Use<'p>>) {
    let Some((scope, name)) = member.name.rsplit_once("::") else { return };
    // The members of a renamed namespace go with it.
    if names::namespace(scope).is_some_and(|s| matches!(s.hip, Counterpart::Renamed(_))) {
        return;
    }
    let is_in_type = names::namespace(scope).is_none() && !scope.starts_with("thrust");
    let mut scopes: Vec<(&str, bool)> = Vec::new();
    let (mut supplied, mut brought_in) = (None, None);
    for token in file.syntax().occurrences(name).filter(|token| token.is_code()) {
        let is_vendors = match token.qualifier() {
            _ if is_in_type => is_member_of_type(file, token, member.kind, scope),
            Some(word) => match scopes.iter().find(|(own, _)| word.is(own)) {
                Some(&(_, known)) => known,
                None => scopes.push_mut((word.text(), means_namespace(file, word, scope, 0))).1,
            },
            None => {
                member.kind == Kind::Function
                    && is_free_call(token)
                    && *brought_in.get_or_insert_with(|| {
                        is_used_whole(file, scope) && file.definitions(name).is_empty()
                    })
            }
        };
        let is_on_the_way = member.hip == Counterpart::Missing
            && member.kind == Kind::Namespace
            && member_of(token).is_some();
        if is_vendors && !is_on_the_way {
            uses.extend(uses::use_at(file, member.into(), token).filter(|used| {
                let own = supplied.get_or_insert_with(|| additions(file, scope, name));
                !own.iter().any(|own| share_amd_build(own.presence, used.presence))
            }));
        }
    }
}

/// Where the project gives the vendor's namespace `scope` a member `name`: by declaring it, with a
/// `using`, or as a macro.
fn additions<'p>(file: File<'p>, scope: &str, name: &str) -> Vec<Definition<'p>> {
    let adds = |item: &Item<'p>| match item.name() {
        // A specialization needs the vendor's template.
        Some(own) => own.is(name) && !own.precedes("<"),
        None => {
            let words = item.tokens();
            words.has("using")
                && (words.has("namespace") || words.last().is_some_and(|it| it.is(name)))
        }
    };
    let mut found = file.definitions(name).into_vec();
    found.retain(|own| own.item.kind() == ItemKind::Macro);
    let mut opened = file.definitions(scope.rsplit("::").next().unwrap_or(scope));
    opened.retain(|own| own.item.kind() == ItemKind::Namespace);
    for Definition { item: namespace, presence } in opened {
        let is_inside = |item: &Item<'p>| {
            std::iter::successors(item.owner(), |owner| owner.owner()).any(|it| it == namespace)
        };
        let is_member = |item: &Item<'p>| {
            item.owner().is_some_and(|it| it == namespace || it.tokens().has("inline"))
        };
        let later = file.of(namespace).syntax().items().skip(namespace.index() + 1);
        let members = later.take_while(is_inside).filter(is_member).filter(adds);
        found.extend(
            members.map(|item| Definition { item, presence: presence.and(file.presence(item)) }),
        );
    }
    found
}

/// Whether `word` names the vendor's namespace `scope` on AMD, itself or through aliases.
fn means_namespace<'p>(file: File<'p>, word: Token<'p>, scope: &str, depth: usize) -> bool {
    let (first, last) = (scope.split("::").next(), scope.rsplit("::").next().unwrap_or(scope));
    let on_amd = |own: &Definition<'p>| own.presence.on_amd();
    if word.is(last) {
        let is_vendors = |own: &Definition<'p>| own.item.value().is_some_and(|v| v.text() == scope);
        let own = [Some(last), first].into_iter().flatten().flat_map(|w| own_namespaces(file, w));
        let is_outer_in_sight = || first.is_some_and(|first| sees_word(file, first));
        return own.filter(on_amd).all(|own| is_vendors(&own)) && is_outer_in_sight();
    }
    // An alias in a function is no item.
    let local = file.syntax().occurrences(word.text()).filter(|&name| {
        name.follows("namespace") && name.precedes("=") && file.presence(name).on_amd()
    });
    let local = local.filter_map(|name| name.variable()?.initializer()?.tokens().last());
    let aliases = file.definitions(word.text()).into_iter().filter(on_amd);
    let aliases =
        aliases.filter(|own| matches!(own.item.kind(), ItemKind::Alias | ItemKind::Macro));
    let targets = local.chain(aliases.filter_map(|own| own.item.value()?.last()));
    depth < limits::NAMESPACE_ALIASES
        && targets
            .take(limits::NAMESPACE_ALIASES)
            .any(|target| means_namespace(file, target, scope, depth + 1))
}

fn sees_word<'p>(file: File<'p>, word: &str) -> bool {
    file.own_scope().any(|(other, included)| {
        let is_on_amd = |token| included.and(file.presence(token)).on_amd();
        other.mentions(word) && other.syntax().occurrences(word).any(is_on_amd)
    })
}

fn is_free_call(name: Token<'_>) -> bool {
    name.precedes("(") && is_global(name) && !name.follows("::") && name.variable().is_none()
}

/// Whether the file has a `using namespace` for it.
fn is_used_whole<'p>(file: File<'p>, scope: &str) -> bool {
    let last_word = |using: Token<'p>| {
        let words = std::iter::successors(using.next()?.next(), |word| word.next());
        words.take_while(|word| word.is_identifier() || word.is("::")).last()
    };
    let directives = file.syntax().occurrences("using").filter(|word| word.precedes("namespace"));
    let mut used = directives.filter(|&using| file.presence(using).on_amd()).filter_map(last_word);
    used.any(|word| means_namespace(file, word, scope, 0))
}

fn is_member_of_type<'p>(file: File<'p>, token: Token<'p>, kind: Kind, owner: &str) -> bool {
    if !token.is_member() {
        return false;
    }
    // The fields in the tables have names that nothing else has.
    if kind == Kind::Field {
        return file.definitions(token.text()).is_empty();
    }
    let owner = owner.rsplit("::").next().unwrap_or(owner);
    let Some(object) = object_of(token) else { return false };
    let makes_one = |function: Token<'p>| signatures::group_made_by(function.text()) == Some(owner);
    match object.variable() {
        Some(object) => {
            let made_by =
                || object.initializer()?.tokens().outside_templates().find(|&it| makes_one(it));
            object.declaration().is_some_and(|declared| {
                declared.has_type(owner) || (declared.has_type("auto") && made_by().is_some())
            })
        }
        None => makes_one(object),
    }
}

/// The variable before a member's `.`, or the function that is called there without arguments.
fn object_of(member: Token<'_>) -> Option<Token<'_>> {
    let before = member.previous()?.previous()?;
    if before.is(")") {
        before.previous().filter(|it| it.is("("))?.previous()
    } else {
        Some(before)
    }
}

/// All of `group.method()` or `cg::this_grid().method()`, where nothing else gives the object.
pub fn method_call(method: Token<'_>) -> Option<Tokens<'_>> {
    let close = method.next().filter(|open| open.is("("))?.next().filter(|it| it.is(")"))?;
    let object = object_of(method).filter(|object| !object.is_member())?;
    let first = std::iter::successors(Some(object), |word| word.qualifier()).last()?;
    (!first.follows("::")).then(|| first.through(close))
}

fn member_of(scope: Token<'_>) -> Option<Token<'_>> {
    scope.next().filter(|next| next.is("::"))?.next().filter(|member| member.is_identifier())
}

fn is_namespace(token: Token<'_>) -> bool {
    let is_aliased = token.precedes(";")
        && token.previous().and_then(Token::previous).is_some_and(|name| name.follows("namespace"));
    let is_opened = token.follows("namespace") && !token.precedes("=");
    (token.precedes("::") || is_opened || is_aliased) && token.is_code() && is_global(token)
}
