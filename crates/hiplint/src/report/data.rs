//! All that the page shows. Only `page.js` reads this, so its shape is no promise.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use hiplint_core::{LibraryUse, Route};
use hiplint_mappings::{Availability, Library};
use serde::Serialize;

use super::effort::Unported;
use super::findings::{Entry, Texts};
use crate::places::{Places, Shown};
use crate::projects::{self, OpenProject};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    project: String,
    version: &'static str,
    coverage: Vec<String>,
    files: usize,
    clean_files: usize,
    libraries: Vec<LibraryRow>,
    /// The summary of each rule that has findings.
    rules: BTreeMap<&'static str, &'static str>,
    findings: Vec<Entry>,
    texts: Vec<String>,
}

impl Report {
    pub fn new(
        base: &Path,
        projects: &[OpenProject],
        shown: &[Shown],
        unported: &Unported,
    ) -> Self {
        let with_findings: BTreeSet<&str> = shown.iter().map(|s| &*s.place.file.name).collect();
        let checked = projects.iter().flat_map(|open| {
            let routes = open.routes().into_iter().filter(|(_, route)| *route != Route::NvidiaOnly);
            routes.map(|(path, _)| open.name(base, path))
        });
        let checked: Vec<String> = checked.collect();
        let mut texts = Texts::default();
        Self {
            project: base.file_name().unwrap_or(base.as_os_str()).to_string_lossy().into_owned(),
            version: env!("CARGO_PKG_VERSION"),
            coverage: projects::coverage(projects),
            files: checked.len(),
            clean_files: checked.iter().filter(|name| !with_findings.contains(&***name)).count(),
            libraries: libraries(base, projects),
            rules: shown.iter().map(|s| (s.finding.rule.name, s.finding.rule.summary())).collect(),
            findings: shown.iter().map(|s| Entry::new(s, unported, &mut texts)).collect(),
            texts: texts.into_list(),
        }
    }
}

/// The deepest folder that holds all the projects.
pub fn shared_folder(projects: &[OpenProject]) -> Option<&Path> {
    let holds_all =
        |folder: &&Path| projects.iter().all(|p| p.workspace.folder.starts_with(folder));
    projects.first()?.workspace.folder.ancestors().find(holds_all)
}

#[derive(Serialize)]
struct LibraryRow {
    name: &'static str,
    counterpart: &'static str,
    files: usize,
    names: usize,
    missing: Vec<Blocker>,
    newer: Vec<Blocker>,
}

/// A name that HIP lacks, and its first use.
#[derive(Serialize)]
struct Blocker {
    name: String,
    place: Option<String>,
}

fn libraries(base: &Path, projects: &[OpenProject]) -> Vec<LibraryRow> {
    let mut all: BTreeMap<Library, LibraryUse> = BTreeMap::new();
    let mut first_uses: BTreeMap<String, String> = BTreeMap::new();
    for open in projects {
        let places = Places::new(open, base);
        for (library, used) in hiplint_core::libraries(&open.project, &open.paths) {
            for (name, location) in &used.first_uses {
                first_uses.entry(name.clone()).or_insert_with(|| {
                    let place = places.of(location);
                    format!("{}:{}", place.file.name, place.start.line)
                });
            }
            all.entry(library).or_default().merge(used);
        }
    }
    let row = |(library, used): (Library, LibraryUse)| {
        let names_that = |test: fn(&Availability) -> bool| {
            used.names
                .iter()
                .filter(|(_, status)| test(status))
                .map(|(name, _)| Blocker {
                    name: name.clone(),
                    place: first_uses.get(name).cloned(),
                })
                .collect()
        };
        LibraryRow {
            name: library.cuda_title(),
            counterpart: library.hip_title(),
            files: used.files,
            names: used.names.len(),
            missing: names_that(|status| *status == Availability::Never),
            newer: names_that(|status| matches!(status, Availability::From(_))),
        }
    };
    all.into_iter().map(row).collect()
}
