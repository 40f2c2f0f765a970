//! Which build files are read for a source. A large project has hundreds, and few of them matter.

use std::sync::OnceLock;

use hiplint_mappings::platform;
use rustc_hash::FxHashMap;

use super::gate::words;
use super::{Gate, Language, Script};
use crate::facts::includes::{distance, is_within};
use crate::facts::translator_map::MAP_NAME;
use crate::project::FileId;
use crate::{File, FileKind, Project};

/// A project's build files, sorted by their paths alone.
#[derive(Default)]
pub(in crate::facts) struct Shelf {
    /// Those that lead the build of a folder, such as its `CMakeLists.txt`.
    leaders: FxHashMap<String, Leaders>,
    /// Those that are named for HIP, or as helpers of a build. They may build any folder's sources.
    roaming: Vec<FileId>,
}

#[derive(Default)]
struct Leaders {
    files: Vec<FileId>,
    /// What is consulted for the sources of this folder, and of those below with no leaders.
    consulted: OnceLock<Vec<(FileId, Gate)>>,
}

/// A build file that may bear on a source.
#[derive(Clone, Copy)]
pub(in crate::facts) struct Consulted<'p> {
    pub(in crate::facts) file: File<'p>,
    pub(in crate::facts) script: &'p Script,
    /// The builds that read it.
    pub(in crate::facts) gate: Gate,
}

fn leads(file: File<'_>) -> bool {
    let name = file.file_name().to_ascii_lowercase();
    matches!(&*name, "cmakelists.txt" | "setup.py") || name.contains("makefile")
}

fn is_named_for_amd(file: File<'_>) -> bool {
    let mut parts = file.path().rsplit('/').take(2).flat_map(words);
    parts.any(|word| platform::names_amd(&word) || word.contains("HIPIFY"))
}

fn ancestors(folder: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(folder), |folder| {
        (!folder.is_empty()).then(|| folder.rsplit_once('/').map_or("", |(parent, _)| parent))
    })
}

impl Project {
    fn shelf(&self) -> &Shelf {
        self.layout.shelf.get_or_init(|| {
            let mut shelf = Shelf::default();
            shelf.leaders.entry(String::new()).or_default();
            for file in self.files_of_kind(FileKind::Build).filter(|f| f.file_name() != MAP_NAME) {
                if leads(file) {
                    shelf.leaders.entry(file.folder().into()).or_default().files.push(file.id);
                }
                if is_named_for_amd(file) || (file.has_extension(&["py"]) && !leads(file)) {
                    shelf.roaming.push(file.id);
                }
            }
            shelf
        })
    }

    fn nearest_leaders<'p>(&'p self, folder: &'p str) -> (&'p str, &'p Leaders) {
        let leaders = &self.shelf().leaders;
        let found = ancestors(folder).find_map(|folder| Some((folder, leaders.get(folder)?)));
        found.expect("the root is always on the shelf")
    }

    /// The leaders from the root down to `folder`, what they include, and the roaming files.
    fn consult(&self, folder: &str) -> Vec<(FileId, Gate)> {
        let shelf = self.shelf();
        let mut found: Vec<(FileId, Gate)> = Vec::new();
        for folder in ancestors(folder).collect::<Vec<_>>().into_iter().rev() {
            let gate = self.folder_gate(&found, folder);
            for &leader in shelf.leaders.get(folder).iter().flat_map(|leaders| &leaders.files) {
                self.add_with_modules(&mut found, leader, gate);
            }
        }
        for &id in &shelf.roaming {
            let file = self.by_id(id);
            let is_for_amd = is_named_for_amd(file)
                && file.script().uses_hip
                && !file.path().to_ascii_lowercase().contains("cuda");
            if found.iter().all(|&(own, _)| own != id) {
                self.add_with_modules(
                    &mut found,
                    id,
                    if is_for_amd { Gate::AMD } else { Gate::OPEN },
                );
            }
        }
        found
    }

    /// The builds that enter `folder`, going by the innermost `add_subdirectory` around it.
    fn folder_gate(&self, parents: &[(FileId, Gate)], folder: &str) -> Gate {
        let entries = |folder: &str| {
            let gates = parents.iter().flat_map(|&(id, around)| {
                let subfolders = self.by_id(id).script().subfolders.iter();
                subfolders.filter(|(own, _)| own == folder).map(move |&(_, gate)| gate.and(around))
            });
            gates.reduce(Gate::or)
        };
        ancestors(folder).find_map(entries).unwrap_or(Gate::OPEN)
    }

    fn add_with_modules(&self, found: &mut Vec<(FileId, Gate)>, leader: FileId, gate: Gate) {
        let mut pending = vec![(leader, gate)];
        while let Some((id, gate)) = pending.pop() {
            match found.iter_mut().find(|(own, _)| *own == id) {
                Some((_, known)) if known.or(gate) == *known => continue,
                Some((_, known)) => *known = known.or(gate),
                None => found.push((id, gate)),
            }
            let file = self.by_id(id);
            for (end, inner) in &file.script().modules {
                let is_build = |&id: &FileId| self.by_id(id).kind() == FileKind::Build;
                let candidates = self.listing.ending_with(end).filter(is_build);
                let nearest =
                    candidates.min_by_key(|&id| distance(file.folder(), self.by_id(id).folder()));
                pending.extend(nearest.map(|id| (id, gate.and(*inner))));
            }
        }
    }
}

impl<'p> File<'p> {
    /// The folder whose build this file is part of.
    pub(in crate::facts) fn home(self) -> &'p str {
        self.project().nearest_leaders(self.folder()).0
    }

    /// The build files that may bear on this source, outermost first.
    pub(in crate::facts) fn build_files(self) -> impl Iterator<Item = Consulted<'p>> + Clone {
        let project = self.project();
        let (home, leaders) = project.nearest_leaders(self.folder());
        leaders.consulted.get_or_init(|| project.consult(home)).iter().map(|&(id, gate)| {
            let file = project.by_id(id);
            Consulted { file, script: file.script(), gate }
        })
    }

    /// The builds that enter this source's folder.
    pub(in crate::facts) fn folder_gate(self) -> Gate {
        let parents: Vec<_> = self.build_files().map(|build| (build.file.id, build.gate)).collect();
        self.project().folder_gate(&parents, self.home())
    }

    /// The headers that the build includes ahead of this source.
    pub(in crate::facts) fn forced_includes(self) -> impl Iterator<Item = Self> {
        let project = self.project();
        let names = self.build_files().flat_map(|build| &build.script.forced_includes);
        let files = names.flat_map(|name| project.listing.ending_with(name));
        files.map(|id| project.by_id(id)).filter(|file| file.kind() == FileKind::Source)
    }
}

impl Consulted<'_> {
    /// Whether it is a Makefile that lists sources and includes no other.
    pub(in crate::facts) fn is_whole_makefile(self) -> bool {
        leads(self.file)
            && self.file.language() == Language::Make
            && self.script.modules.is_empty()
            && self.script.names_sources()
    }

    pub(in crate::facts) fn is_for_amd_alone(self) -> bool {
        is_named_for_amd(self.file) && self.script.uses_hip
    }

    /// Whether the source lies in the folder that this file builds.
    pub(in crate::facts) fn encloses(self, source: File<'_>) -> bool {
        is_within(source.folder(), self.file.home())
    }
}
