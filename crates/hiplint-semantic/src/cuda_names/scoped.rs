//! Finds the vendor's namespaces, and the members of its namespaces and types.

use hiplint_mappings::Counterpart;
use hiplint_mappings::names::{self, CudaName, Kind};
use hiplint_project::{Definition, File};
use hiplint_syntax::{ItemKind, Token};

use super::uses::{is_code, is_global, share_amd_build};
use super::{Entry, Symbol, Use};
use crate::cuda_names::uses;

/// The outermost namespaces that HIP renames or lacks.
const NAMESPACES: [&str; 2] = ["cub", "nvcuda"];

pub(super) fn add_uses_of_namespaces<'p>(
    file: File<'p>,
    wanted: &dyn Fn(Symbol<'p>) -> bool,
    uses: &mut Vec<Use<'p>>,
) {
    for namespace in NAMESPACES.into_iter().filter_map(names::namespace) {
        let mut own = None;
        for token in file.syntax().occurrences(namespace.name).filter(|&t| is_namespace(t)) {
            let member = member_of(token);
            let text = token.through(member.unwrap_or(token)).text();
            let symbol = Symbol { text, entry: Entry::Name(namespace) };
            // Its members are reported one by one.
            let is_on_the_way = namespace.hip == Counterpart::Missing && member.is_some();
            let used =
                (!is_on_the_way && wanted(symbol)).then(|| uses::use_at(file, symbol, token));
            uses.extend(used.flatten().filter(|used| {
                let own = own.get_or_insert_with(|| own_namespaces(file, namespace.name));
                !own.iter().any(|own| share_amd_build(own.presence, used.presence))
            }));
        }
    }
}

/// The project's aliases of this name, and its own namespaces. One that NVIDIA compiles too
/// only adds to the vendor's, unless the library itself is in the project.
fn own_namespaces<'p>(file: File<'p>, name: &str) -> Vec<Definition<'p>> {
    let is_own = |own: &Definition<'p>| match own.item.kind() {
        ItemKind::Macro | ItemKind::Alias | ItemKind::Type => true,
        ItemKind::Namespace => {
            let is_library = file.of(own.item).folder().split('/').any(|part| part == name);
            is_library || own.item.owner().is_some() || !own.presence.on_nvidia()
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
    for token in file.syntax().occurrences(name).filter(|&token| is_code(token)) {
        let is_vendors = match token.qualifier() {
            _ if is_in_type => is_member_of_type(file, token, member.kind, scope),
            Some(word) => match scopes.iter().find(|(own, _)| word.is(own)) {
                Some(&(_, known)) => known,
                None => scopes.push_mut((word.text(), means_namespace(file, word, scope))).1,
            },
            None => member.kind == Kind::Function && is_brought_in(file, token, scope),
        };
        let is_on_the_way = member.hip == Counterpart::Missing
            && member.kind == Kind::Namespace
            && member_of(token).is_some();
        if is_vendors && !is_on_the_way {
            uses.extend(uses::use_at(file, member.into(), token));
        }
    }
}

/// Whether `word` names the vendor's namespace `scope` on AMD, itself or as an alias.
fn means_namespace<'p>(file: File<'p>, word: Token<'p>, scope: &str) -> bool {
    let (first, last) = (scope.split("::").next(), scope.rsplit("::").next().unwrap_or(scope));
    let on_amd = |own: &Definition<'p>| own.presence.on_amd();
    if word.is(last) {
        let is_vendors = |own: &Definition<'p>| own.item.value().is_some_and(|v| v.text() == scope);
        let own = [Some(last), first].into_iter().flatten().flat_map(|w| own_namespaces(file, w));
        let is_outer_in_sight = || first.is_some_and(|first| sees_word(file, first));
        return own.filter(on_amd).all(|own| is_vendors(&own)) && is_outer_in_sight();
    }
    let mut local = file.syntax().occurrences(word.text()).filter(|t| t.follows("namespace"));
    let aliases = || file.definitions(word.text()).into_iter().filter(on_amd);
    let is_it = |token: Option<Token<'_>>| token.is_some_and(|token| token.is(last));
    local.any(|alias| is_it(alias.next().and_then(Token::next)) && file.presence(alias).on_amd())
        || aliases().any(|own| is_it(own.item.value().and_then(|value| value.last())))
}

fn sees_word<'p>(file: File<'p>, word: &str) -> bool {
    file.own_scope().any(|(other, included)| {
        let is_on_amd = |token| included.and(file.presence(token)).on_amd();
        other.mentions(word) && other.syntax().occurrences(word).any(is_on_amd)
    })
}

/// Whether an unqualified call goes to the namespace, by way of `using namespace`.
fn is_brought_in<'p>(file: File<'p>, call: Token<'p>, scope: &str) -> bool {
    let is_used = |token: Token<'_>| token.follows("namespace") && token.precedes(";");
    (call.precedes("(") && is_global(call) && !call.follows("::"))
        && file.syntax().occurrences(scope).any(is_used)
        && call.variable().is_none()
        && file.definitions(call.text()).is_empty()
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
    let object = token.previous().and_then(Token::previous).and_then(Token::variable);
    object.is_some_and(|object| {
        let maker = format!("this_{}", owner.trim_end_matches("_group"));
        object.ty().has(owner) || object.initializer().is_some_and(|i| i.tokens().has(&maker))
    })
}

fn member_of(scope: Token<'_>) -> Option<Token<'_>> {
    scope.next().filter(|next| next.is("::"))?.next().filter(|member| member.is_identifier())
}

fn is_namespace(token: Token<'_>) -> bool {
    let is_aliased = token.precedes(";")
        && token.previous().and_then(Token::previous).is_some_and(|name| name.follows("namespace"));
    let is_opened = token.follows("namespace") && !token.precedes("=");
    (token.precedes("::") || is_opened || is_aliased) && is_code(token) && is_global(token)
}
