//! The explanations of names, headers and include guards.

use std::fmt;

use hiplint_mappings::headers::{self, Guard, Header, Replacement};
use hiplint_mappings::names::{self, CudaName, HipName};
use hiplint_mappings::{Counterpart, FirstRelease, Version, torch};

/// A first release before this one is of no interest to anybody who ports today.
const RECENT: Version = Version::new(6, 0);

pub(super) fn recent(since: Option<FirstRelease>) -> Option<FirstRelease> {
    since.filter(|first| first.version >= RECENT)
}

pub(super) fn describe_cuda(name: CudaName) -> Vec<String> {
    let what = format!("{} {}", name.library.cuda_title(), name.kind.noun());
    let mut facts = Facts::default();
    let hip = match name.hip {
        Counterpart::Renamed(hip) => format!("`{hip}`"),
        Counterpart::Same => "the same name".into(),
        Counterpart::Missing => "no counterpart".into(),
    };
    facts.add(name.library.hip_title(), hip + &history(name.since, name.hip_deprecated));
    if let Counterpart::Renamed(_) = name.hip {
        // A member is renamed with its namespace.
        let scope = name.name.split_inclusive("::").next().unwrap_or_default();
        let keys = [format!("{}::", name.name), scope.to_owned()];
        let key = keys.iter().find(|key| torch::entries(key).next().is_some());
        facts.add_translators(name.hipify, key.map_or(name.name, String::as_str));
    }
    let retired = match (name.cuda_removed, name.cuda_deprecated) {
        (Some(release), _) => format!(", removed in CUDA {release}"),
        (_, Some(release)) => format!(", deprecated since CUDA {release}"),
        _ => String::new(),
    };
    facts.blocks(format!("{what}{retired}."), name.advice())
}

pub(super) fn describe_hip(name: HipName) -> Vec<String> {
    let twins: Vec<CudaName> = names::hip(name.name).collect();
    let mut facts = Facts::default();
    for same_library in twins.chunk_by(|a, b| a.library == b.library) {
        let spellings = same_library.iter().map(|twin| twin.name);
        facts.add(same_library[0].library.cuda_title(), code_list(spellings));
    }
    if twins.is_empty() {
        facts.add("CUDA", "no name translates to it");
    }
    let kind = twins.first().map_or("name", |twin| twin.kind.noun());
    let history = history(name.since, twins.first().and_then(|twin| twin.hip_deprecated));
    let removed = name.removed.map(|last| format!(", removed in ROCm {last}")).unwrap_or_default();
    facts.blocks(format!("{} {kind}{history}{removed}.", name.library.hip_title()), None)
}

pub(super) fn describe_cuda_header(header: Header) -> Vec<String> {
    let mut facts = Facts::default();
    let hip = match header.hip {
        Replacement::Renamed(path) => format!("`{path}`"),
        Replacement::Same => "the same path".into(),
        Replacement::NotNeeded => "not needed, since `hip/hip_runtime.h` declares the same".into(),
        Replacement::Missing => "no counterpart".into(),
    };
    facts.add(header.library.hip_title(), hip + &history(header.since, None));
    let is_folder = header.path.ends_with('/');
    if matches!(header.hip, Replacement::Renamed(_)) && !is_folder {
        facts.add_translators(header.hipify, header.path);
    }
    let noun = if is_folder { "headers" } else { "header" };
    facts.blocks(format!("{} {noun}.", header.library.cuda_title()), header.advice())
}

pub(super) fn describe_hip_header(path: &str) -> Vec<String> {
    let twins: Vec<Header> = headers::hip(path).collect();
    let mut facts = Facts::default();
    facts.add("CUDA", code_list(twins.iter().map(|twin| twin.path)));
    let library = twins.first().map_or("HIP", |twin| twin.library.hip_title());
    let since = twins.first().and_then(|twin| twin.since);
    facts.blocks(format!("{library} header{}.", history(since, None)), None)
}

pub(super) fn describe_guard(guard: Guard) -> Vec<String> {
    let mut facts = Facts::default();
    match guard.hip {
        Some(hip) if hip == guard.cuda => facts.add("HIP", "the same name"),
        Some(hip) => facts.add("HIP", format!("`{hip}`; CUDA's macro is not defined")),
        None => facts.add("HIP", "no counterpart"),
    }
    facts.blocks(format!("A macro that tells whether `{}` was included.", guard.header), None)
}

/// Such as ", from ROCm 7.1". It is often empty.
fn history(since: Option<FirstRelease>, deprecated: Option<Version>) -> String {
    let since = recent(since).map(|first| format!(", from {first}"));
    let deprecated = deprecated.map(|release| format!(", deprecated since ROCm {release}"));
    since.into_iter().chain(deprecated).collect()
}

fn code_list<'a>(names: impl Iterator<Item = &'a str>) -> String {
    names.map(|name| format!("`{name}`")).collect::<Vec<_>>().join(", ")
}

/// A list of labelled lines.
#[derive(Default)]
struct Facts(Vec<String>);

impl Facts {
    fn add(&mut self, label: &str, text: impl fmt::Display) {
        self.0.push(format!("- **{label}:** {text}"));
    }

    fn add_translators(&mut self, hipify: bool, torch_key: &str) {
        let hipify = if hipify { "is translated" } else { "is left as it is, as of ROCm 7.0" };
        self.add("With hipify", format_args!("it {hipify}"));
        self.add("In a PyTorch extension", format_args!("it {}", TorchFate::of(torch_key)));
    }

    fn blocks(self, opening: String, advice: Option<&str>) -> Vec<String> {
        [opening, self.0.join("\n")].into_iter().chain(advice.map(str::to_owned)).collect()
    }
}

/// What PyTorch's translator does to a name. It displays as the end of a sentence about the name.
pub(super) enum TorchFate {
    Untranslated,
    /// Translated to a name that HIP lacks.
    Mistranslated(&'static str),
    TranslatedFrom(Version),
    TranslatedUntil(Version),
}

impl TorchFate {
    pub(super) fn of(cuda: &str) -> Self {
        let entries = || torch::entries(cuda);
        let Some(newest) = entries().max_by_key(|entry| entry.last) else {
            return Self::Untranslated;
        };
        let is_identifier = newest.hip.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
        let is_hip_name = is_identifier && newest.hip.to_ascii_lowercase().starts_with("hip");
        if newest.last < torch::NEWEST {
            Self::TranslatedUntil(newest.last)
        } else if is_hip_name && names::declared_by_hip(newest.hip).is_none() {
            Self::Mistranslated(newest.hip)
        } else {
            Self::TranslatedFrom(entries().map(|entry| entry.first).min().unwrap_or(newest.first))
        }
    }

    pub(super) fn is_translated_throughout(&self) -> bool {
        matches!(self, Self::TranslatedFrom(torch::OLDEST))
    }
}

impl fmt::Display for TorchFate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Untranslated => write!(f, "is left as it is, as of PyTorch {}", torch::NEWEST),
            Self::Mistranslated(hip) => write!(f, "becomes `{hip}`, which HIP lacks"),
            Self::TranslatedFrom(torch::OLDEST) => f.write_str("is translated"),
            Self::TranslatedFrom(first) => write!(f, "is translated from PyTorch {first} on"),
            Self::TranslatedUntil(last) => write!(f, "is translated only up to PyTorch {last}"),
        }
    }
}
