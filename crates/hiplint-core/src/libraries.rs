//! Which of CUDA's libraries a project uses, and how much of that HIP has.

use std::collections::BTreeMap;

use hiplint_mappings::{Availability, Library, headers, names};
use hiplint_syntax::Token;

use crate::check::is_checked;
use crate::{File, FilePath, Project, threads};

#[derive(Debug, Default)]
pub struct LibraryUse {
    pub files: usize,
    /// Its names and headers that are in use, in either vendor's spelling.
    pub names: BTreeMap<&'static str, Availability>,
}

impl LibraryUse {
    pub fn merge(&mut self, other: Self) {
        self.files += other.files;
        self.names.extend(other.names);
    }
}

type Libraries = BTreeMap<Library, LibraryUse>;

impl Project {
    /// Each file's use of each library. Code that is fenced off for NVIDIA does not count, nor
    /// does a name that HIP lacks and the project supplies.
    pub fn libraries(&self, paths: &[FilePath]) -> impl Iterator<Item = (Library, LibraryUse)> {
        let files: Vec<File<'_>> = paths.iter().filter_map(|path| self.file(path)).collect();
        threads::map(&files, |&file| libraries_of(file)).into_iter().flatten()
    }
}

fn libraries_of(file: File<'_>) -> Libraries {
    let mut libraries = Libraries::new();
    if !is_checked(file) {
        return libraries;
    }
    let mut add = |library, name, availability| {
        let used =
            libraries.entry(library).or_insert(LibraryUse { files: 1, ..Default::default() });
        used.names.insert(name, availability);
    };
    let (syntax, rocm) = (file.syntax(), file.settings().rocm);
    let counts_at = |offset: u32| {
        let presence = file.presence_at(offset);
        presence.on_amd() || presence.is_dropped()
    };
    let counts = |token: &Token<'_>| !token.is_member() && counts_at(token.span().start);
    for (include, own_file) in file.includes() {
        let header = headers::cuda(file.header_name(include)).filter(|_| own_file.is_none());
        if let Some(header) = header.filter(|_| counts_at(include.name.start)) {
            add(header.library, header.path, header.availability(rocm));
        }
    }
    for name in syntax.names() {
        let mut uses = syntax.occurrences(name).filter(counts);
        if let Some(namespace) = names::namespace(name) {
            for member in uses.filter_map(|token| token.next().filter(|t| t.is("::"))?.next()) {
                let found = names::member(name, member.text()).unwrap_or(namespace);
                add(found.library, found.name, found.availability(rocm));
            }
            continue;
        }
        let (library, name, availability) = match names::cuda(name) {
            Some(cuda) => (cuda.library, cuda.name, cuda.availability(rocm)),
            // The counterpart of some CUDA types is a plain `int`.
            None => match names::declared_by_hip(name).filter(|_| has_amds_prefix(name)) {
                Some(hip) => (hip.library, hip.name, Availability::Always),
                None => continue,
            },
        };
        let is_supplied = || file.definitions(name).iter().any(|own| own.presence.on_amd());
        if uses.any(|token| token.variable().is_none())
            && (availability == Availability::Always || !is_supplied())
        {
            add(library, name, availability);
        }
    }
    libraries
}

fn has_amds_prefix(name: &str) -> bool {
    let name = name.trim_start_matches('_').to_ascii_lowercase();
    ["hip", "roc", "miopen"].iter().any(|prefix| name.starts_with(prefix))
}
