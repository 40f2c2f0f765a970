//! The vendors' names in a project's sources, for an editor to explain.

use hiplint_mappings::Counterpart;
use hiplint_mappings::headers::Replacement;
use hiplint_mappings::names::{self, CudaName, Kind};
use hiplint_project::{Builds, Definition};
use hiplint_semantic::symbols;
use hiplint_syntax::{ItemKind, Token};

use super::Topic;
use crate::{File, Project, Route, Span};

/// The CUDA or HIP name or header at `offset`, and its explanation in Markdown, which ends with
/// the file's route.
pub fn hover(project: &Project, path: &str, offset: u32) -> Option<(Span, String)> {
    let file = project.file(path)?;
    let (span, topic) = match headers(file).find(|(span, _)| span.contains(offset)) {
        Some(header) => header,
        None => {
            let token = file.syntax().token_at(offset)?;
            (token.span(), topic_at(file, token)?)
        }
    };
    Some((span, format!("{}\n\n{}", topic.markdown().trim_end(), route_of(file))))
}

/// Each CUDA name and header that HIP spells differently, with that spelling, in the order of
/// the text. Code that AMD does not compile has none.
pub fn hip_counterparts(project: &Project, path: &str) -> Vec<(Span, &'static str)> {
    let Some(file) = project.file(path).filter(|file| file.route() != Route::NvidiaOnly) else {
        return Vec::new();
    };
    let syntax = file.syntax();
    let may_be_renamed = |name: &&str| {
        let known = names::cuda(name).or_else(|| names::namespace(name));
        known.into_iter().chain(names::members_named(name)).any(|name| renamed(name).is_some())
    };
    let tokens = syntax.names().filter(may_be_renamed).flat_map(|name| syntax.occurrences(name));
    // An alias already shows its counterpart.
    let uses = tokens.filter(|token| token.declared_item().is_none());
    let topics = uses.filter_map(|token| Some((token.span(), topic_at(file, token)?)));
    let mut found: Vec<_> = (topics.chain(headers(file)))
        .filter(|(span, _)| file.presence_at(span.start).on_amd())
        .filter_map(|(span, topic)| Some((span, counterpart(topic)?)))
        .collect();
    found.sort_unstable_by_key(|(span, _)| span.start);
    found
}

/// Paths are the project's text, so none of their characters may act as Markdown.
fn route_of(file: File<'_>) -> String {
    let word = |word: &str| {
        let bare = word.trim_end_matches([',', ':']);
        match bare.chars().all(|c| c.is_ascii_alphanumeric() || c == '\'') {
            true => word.to_owned(),
            false => code_span(bare) + &word[bare.len()..],
        }
    };
    let reason: Vec<String> = file.verdict().explanation().split_whitespace().map(word).collect();
    format!("This file has the route `{}` ({}).\n", file.route().name(), reason.join(" "))
}

fn code_span(text: &str) -> String {
    format!("`{}`", text.replace(|c: char| c == '`' || c.is_control(), "?"))
}

fn counterpart(topic: Topic) -> Option<&'static str> {
    match topic {
        Topic::Cuda(name) => renamed(name),
        Topic::Error(code) => renamed(names::cuda(code.name)?),
        Topic::CudaHeader(header) => match header.hip {
            Replacement::Renamed(path) => Some(path),
            _ => None,
        },
        _ => None,
    }
}

/// HIP's spelling of a name's last part, if it differs.
fn renamed(name: CudaName) -> Option<&'static str> {
    let Counterpart::Renamed(hip) = name.hip else { return None };
    hip.rsplit("::").next().filter(|&hip| Some(hip) != name.name.rsplit("::").next())
}

/// The includes that name a vendor's header rather than a file of the project.
fn headers(file: File<'_>) -> impl Iterator<Item = (Span, Topic)> {
    let foreign = file.includes().filter(|(_, target)| target.is_none());
    foreign.filter_map(move |(include, _)| {
        Some((include.name, Topic::header(file.header_name(include))?))
    })
}

fn topic_at<'p>(file: File<'p>, token: Token<'p>) -> Option<Topic> {
    let is_in_include = token.directive().is_some_and(|line| line.keyword() == "include");
    if !token.is_identifier() || is_in_include {
        return None;
    }
    let name = token.text();
    let topic = if let Some(qualifier) = scope_of(token) {
        member(namespace_behind(file, qualifier), name)?
    } else if token.is_member() {
        Topic::Cuda(field(token)?)
    } else if token.precedes("::") || token.follows("namespace") || token.follows("=") {
        names::namespace(name).map(Topic::Cuda).or_else(|| Topic::named(name))?
    } else {
        Topic::named(name)?
    };
    (!is_own(file, token, topic)).then_some(topic)
}

/// The namespace or class in front of a name. The `return` of `return ::name` is none, and nor is
/// the vendor's enum in front of its own enumerator.
fn scope_of(token: Token<'_>) -> Option<Token<'_>> {
    token.qualifier().filter(|word| {
        let touches = word.next().is_some_and(|colons| colons.span().start == word.span().end);
        touches && names::cuda(word.text()).is_none()
    })
}

/// The last part of the namespace that `qualifier` names, itself or through an alias.
fn namespace_behind<'p>(file: File<'p>, qualifier: Token<'p>) -> &'p str {
    let definitions = file.definitions(qualifier.text());
    let aliases = definitions.iter().filter(|definition| definition.item.kind() == ItemKind::Alias);
    aliases.filter_map(|alias| alias.item.value()?.last()).next().unwrap_or(qualifier).text()
}

fn member(scope: &str, name: &str) -> Option<Topic> {
    let cuda =
        names::members_named(name).find(|known| known.name.rsplit("::").nth(1) == Some(scope));
    cuda.map(Topic::Cuda).or_else(|| Topic::named(&format!("{scope}::{name}")))
}

/// A field of a variable that is declared with the CUDA struct's type.
fn field(token: Token<'_>) -> Option<CudaName> {
    let ty = token.previous()?.previous()?.variable()?.declaration()?;
    let is_of_type =
        |known: &CudaName| known.name.split("::").next().is_some_and(|s| ty.has_type(s));
    names::members_named(token.text()).find(|known| known.kind == Kind::Field && is_of_type(known))
}

/// Whether the project means something of its own by the name. An alias to the other vendor's name
/// does not, and nor does a stand-in that only the other vendor's build gets.
fn is_own<'p>(file: File<'p>, token: Token<'p>, topic: Topic) -> bool {
    let is_hip = names::cuda(topic.title()).or_else(|| names::namespace(topic.title())).is_none();
    let home = if is_hip { Builds::AMD } else { Builds::NVIDIA };
    let replaces_the_vendors = |definition: &Definition<'_>| {
        let value = definition.item.value().filter(|_| is_alias(definition.item.kind()));
        let names_a_twin = value.is_some_and(|value| {
            value
                .iter()
                .filter(|word| word.is_identifier())
                .any(|word| Topic::named(word.text()).is_some())
        });
        let is_stand_in = file.reach().meets(home) && !definition.presence.may.meets(home);
        !names_a_twin && !is_stand_in && definition.item.kind() != ItemKind::Namespace
    };
    token.variable().is_some()
        || (scope_of(token).is_none()
            && !token.is_member()
            && symbols::resolve(file, token).iter().any(replaces_the_vendors))
}

fn is_alias(kind: ItemKind) -> bool {
    matches!(kind, ItemKind::Macro | ItemKind::Alias)
}
