//! Which of CUDA's libraries a project uses, and how much of that HIP has.

use std::collections::BTreeMap;

use hiplint_mappings::{Availability, Library, names};
use hiplint_project::threads;
use hiplint_semantic::cuda_names;
use hiplint_semantic::cuda_names::Use;

use crate::check::is_checked;
use crate::{File, FilePath, Location, Project};

#[derive(Debug, Default)]
pub struct LibraryUse {
    pub files: usize,
    /// Its names and headers that are in use, in either vendor's spelling.
    pub names: BTreeMap<String, Availability>,
    /// The first use of each of CUDA's names.
    pub first_uses: BTreeMap<String, Location>,
}

impl LibraryUse {
    pub fn merge(&mut self, other: Self) {
        self.files += other.files;
        self.names.extend(other.names);
        for (name, location) in other.first_uses {
            self.first_uses.entry(name).or_insert(location);
        }
    }
}

type Libraries = BTreeMap<Library, LibraryUse>;

/// Each file's use of each library. Code that is fenced off for NVIDIA does not count, nor
/// does a CUDA name that the project declares or aliases itself.
pub fn libraries(
    project: &Project,
    paths: &[FilePath],
) -> impl Iterator<Item = (Library, LibraryUse)> {
    let files: Vec<File<'_>> = paths.iter().filter_map(|path| project.file(path)).collect();
    threads::map(&files, |&file| libraries_of(file)).into_iter().flatten()
}

fn libraries_of(file: File<'_>) -> Libraries {
    let mut libraries = Libraries::new();
    if !is_checked(file) {
        return libraries;
    }
    let mut add = |library, name: &str, availability, at: Option<Location>| {
        let used =
            libraries.entry(library).or_insert(LibraryUse { files: 1, ..Default::default() });
        used.names.insert(name.to_owned(), availability);
        if let Some(at) = at {
            used.first_uses.entry(name.to_owned()).or_insert(at);
        }
    };
    for used @ Use { symbol, .. } in cuda_names::cuda_uses(file, &|_| true) {
        add(
            symbol.library(),
            symbol.text,
            symbol.availability(file.settings().rocm),
            Some(Location::of(used)),
        );
    }
    // The counterpart of some CUDA types is a plain `int`.
    let of_amd = file.syntax().names().filter(|name| has_amds_prefix(name));
    for hip in of_amd.filter_map(names::declared_by_hip) {
        add(hip.library, hip.name, Availability::Always, None);
    }
    libraries
}

fn has_amds_prefix(name: &str) -> bool {
    let name = name.trim_start_matches('_').to_ascii_lowercase();
    ["hip", "roc", "miopen"].iter().any(|prefix| name.starts_with(prefix))
}
