//! The port to HIP: the rules' own fixes, the renames, and a decision about each kernel's warps.
//!
//! Each round applies the first of these that changes anything. Warps go first, because a rule's
//! fix would commit a kernel to the hardware's width. Names go last, because fixes write CUDA's.

mod build;
mod compat;
mod dialect;
mod fallbacks;
mod generated;
mod headers;
mod precautions;
mod runtime;
mod stand_ins;
mod units;
mod upgrade;
pub(crate) mod warps;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use hiplint_semantic::cuda_folders;
use hiplint_semantic::cuda_names::Symbol;
use hiplint_syntax::limits;
use rustc_hash::FxHashSet;

pub use self::build::BuildTask;
pub use self::compat::may_hold_compat_header;
pub use self::units::{Language, Unit, Units, has_code_for_amd, units};
use crate::check::is_checked;
use crate::fix::names;
use crate::rules::{self, unused_suppression};
use crate::{
    Edit, File, FileChange, FilePath, Finding, Fix, FixLevel, Location, Project, Rewrite, Route,
    Rule, Settings, Severity, Verdict, check, fix, suppression,
};

const NAME_RULES: [&str; 2] = ["untranslated-symbol", "untranslated-error-symbol"];
const LACK_RULE: &str = "unsupported-api";
/// Their fixes commit code to the hardware's width.
const NATIVE_WIDTH_RULES: [&str; 5] =
    ["assumed-wave64", "constexpr-warp-size", "host-warp-size", "inline-ptx", "removed-hip-macro"];

#[derive(Debug, Clone, Default)]
pub struct PortOptions {
    /// Keep the CUDA build, and alias CUDA's names in this header.
    /// [`Project::may_hold_compat_header`] must allow it.
    pub compat_header: Option<FilePath>,
    /// Edit the build files too.
    pub edits_build: bool,
}

/// A project that has been ported in memory.
pub struct Ported {
    pub project: Project,
    /// Sorted by path.
    pub changes: Vec<FileChange>,
    /// What needs a person, in the ported text.
    pub remaining: Vec<Finding>,
    /// What the build still lacks, if it was to be edited.
    pub build_tasks: Vec<BuildTask>,
    /// The conditions whose branch for NVIDIA stays closed, so that AMD runs a fallback.
    pub fallbacks: Vec<Location>,
    /// How many findings of each rule a fix has mended, renames aside.
    pub mended: Vec<(&'static Rule, usize)>,
    /// How many names and includes now have HIP's spelling.
    pub renamed: usize,
    pub kernels_with_32_lanes: usize,
    pub unreadable: Vec<(FilePath, String)>,
    /// Files on which hiplint itself failed. The changes may then be incomplete.
    pub panics: Vec<(FilePath, String)>,
}

pub fn port(project: &Project, paths: &[FilePath], options: &PortOptions) -> Ported {
    // A header that no listed file includes yet is not listed either.
    let unlisted = options.compat_header.clone().filter(|header| project.file(header).is_none());
    let other = project.with_changes(unlisted.map(|header| (header, None)));
    let routes = |other: &Project| -> BTreeMap<FilePath, Verdict> {
        paths
            .iter()
            .filter_map(|path| Some((path.clone(), other.file(path)?.verdict().clone())))
            .collect()
    };
    let unported: BTreeSet<FilePath> = routes(&other)
        .into_iter()
        .filter_map(|(path, own)| (own.route == Route::Cuda).then_some(path))
        .collect();
    // To port a file is to ask for it on AMD, unless its whole folder is left to CUDA on purpose.
    let is_taken = |path: &&FilePath| {
        other.file(path).is_some_and(|file| cuda_folders::cuda_folder(file).is_none())
    };
    let taken: BTreeSet<FilePath> =
        paths.iter().filter(is_taken).chain(&unported).cloned().collect();
    let asking = |for_amd: &BTreeSet<FilePath>, verdicts| {
        let for_amd = for_amd.clone();
        Arc::new(Settings { for_amd, verdicts, ..Settings::clone(project.settings()) })
    };
    let mut port = Port {
        rewrite: Rewrite::new(&other),
        paths,
        unported: &unported,
        compat_header: options
            .compat_header
            .as_ref()
            .filter(|h| compat::may_hold_compat_header(project, h)),
        keeps_cuda: options.compat_header.is_some(),
        mended: BTreeMap::new(),
        renamed: 0,
        kernels_with_32_lanes: 0,
        obstacles: Vec::new(),
    };
    let mut settled: BTreeMap<FilePath, Verdict> = BTreeMap::new();
    for _ in 0..limits::PORT_PASSES {
        let present = routes(port.rewrite.project());
        let is_settled = |(path, own): (&FilePath, &Verdict)| {
            settled.get(path).is_some_and(|old| old.route == own.route)
        };
        if present.iter().all(is_settled) || project.is_cancelled() {
            break;
        }
        settled = present;
        // The port's own edits must not change a route while it goes over the files.
        port.rewrite.set_settings(asking(&taken, settled.clone()));
        (0..limits::FIX_ROUNDS).take_while(|_| port.round()).for_each(drop);
        port.rewrite.set_settings(asking(&unported, BTreeMap::new()));
    }
    let build_tasks = if options.edits_build { port.edit_build() } else { Vec::new() };
    // A second run sees no file as unported, and has to report the same.
    port.rewrite.set_settings(asking(&taken, BTreeMap::new()));
    Ported { build_tasks, ..port.finish(project.settings().clone(), &taken) }
}

struct Port<'a> {
    rewrite: Rewrite,
    paths: &'a [FilePath],
    /// Those of them that were CUDA at the start.
    unported: &'a BTreeSet<FilePath>,
    compat_header: Option<&'a FilePath>,
    keeps_cuda: bool,
    mended: BTreeMap<&'static str, usize>,
    renamed: usize,
    kernels_with_32_lanes: usize,
    obstacles: Vec<Finding>,
}

impl Port<'_> {
    /// Returns whether anything changed.
    fn round(&mut self) -> bool {
        let project = self.rewrite.project().clone();
        if project.is_cancelled() {
            return false;
        }
        let level = if self.keeps_cuda { FixLevel::Unsafe } else { FixLevel::Manual };
        let mut findings = check::check_rules(&project, self.paths, Some(level), &|| ()).findings;
        precautions::add(&project, self.unported, Some(level), &mut findings);
        let plan = warps::plan(self, &findings);
        self.obstacles = plan.obstacles;
        if self.rewrite.apply(plan.fix.as_slice()) {
            self.kernels_with_32_lanes += plan.kernels;
            return true;
        }
        if self.supply(&project, &findings) {
            return true;
        }
        let mut fixes = Vec::new();
        for finding in &findings {
            let fix = chosen_fix(&project, finding, &plan.left_alone);
            if let Some(fix) = fix.filter(|fix| self.rewrite.has_time_for(fix)) {
                fixes.push((finding.rule, fix.clone()));
            }
        }
        if self.apply_fixes(&fixes) {
            return true;
        }
        let names = self.names(&project, &findings);
        let taken = self.rewrite.apply_each(&names);
        if !self.keeps_cuda {
            self.renamed += taken.iter().map(|&at| names[at].edits.len()).sum::<usize>();
        }
        let includes = self.runtime_includes(self.rewrite.project());
        self.rewrite.apply(&includes) || !taken.is_empty()
    }

    /// Supplies what HIP lacks, before a rule's fix defines some of it in each file.
    fn supply(&mut self, project: &Project, findings: &[Finding]) -> bool {
        let files: Vec<File<'_>> = self.files(project).collect();
        let mut steps = vec![upgrade::edits(files.iter().copied())];
        steps.extend(files.iter().map(|&file| dialect::edits(file)));
        if project.settings().runs(LACK_RULE) {
            steps.push(stand_ins::edits(project, &files, findings));
            let keeps_cuda = self.keeps_cuda;
            steps.extend(hiplint_project::threads::map(&files, |&file| {
                headers::edits(file, findings, keeps_cuda)
            }));
        }
        let make = |edits| fix::make_fix(project, "Supply what HIP lacks", FixLevel::Manual, edits);
        self.rewrite.apply(&steps.into_iter().filter_map(make).collect::<Vec<_>>())
    }

    fn apply_fixes(&mut self, fixes: &[(&'static Rule, Fix)]) -> bool {
        let (rules, fixes): (Vec<&Rule>, Vec<Fix>) = fixes.iter().cloned().unzip();
        let taken = self.rewrite.apply_each(&fixes);
        taken.iter().for_each(|&at| *self.mended.entry(rules[at].name).or_default() += 1);
        !taken.is_empty()
    }

    fn files<'p>(&self, project: &'p Project) -> impl Iterator<Item = File<'p>> {
        self.paths.iter().filter_map(|path| project.file(path)).filter(|&file| is_checked(file))
    }

    fn names(&self, project: &Project, findings: &[Finding]) -> Vec<Fix> {
        let [names, errors] = NAME_RULES.map(|name| project.settings().runs(name));
        let unported: Vec<File<'_>> =
            self.files(project).filter(|file| file.route() == Route::Cuda).collect();
        let make =
            |edits: Vec<Edit>| fix::make_fix(project, "Port the names", FixLevel::Manual, edits);
        if self.keeps_cuda {
            let header = self.compat_header.filter(|_| names);
            return header
                .and_then(|header| make(compat::edits(project, &unported, header, findings)))
                .into_iter()
                .collect();
        }
        let files: Vec<File<'_>> = self
            .files(project)
            .filter(|file| matches!(file.route(), Route::Cuda | Route::Hip))
            .collect();
        let renames = hiplint_project::threads::map(&files, |file| {
            let mut edits = names::renames(*file);
            edits.retain(|edit| {
                let is_error = Symbol::named(&file.text()[edit.location.span])
                    .is_some_and(Symbol::is_error_code);
                if is_error { errors } else { names }
            });
            make(edits)
        });
        renames.into_iter().flatten().collect()
    }

    fn runtime_includes(&self, project: &Project) -> Vec<Fix> {
        let edits = self.files(project).map(|file| runtime::edits(file, self.compat_header));
        edits
            .filter_map(|edits| {
                fix::make_fix(project, "Include the runtime", FixLevel::Manual, edits)
            })
            .collect()
    }

    fn edit_build(&mut self) -> Vec<BuildTask> {
        let before = self.rewrite.project().clone();
        let checked = self.files(&before).map(|file| file.path().clone()).collect();
        self.rewrite.apply(&build::fixes(&before, self.paths, self.keeps_cuda));
        build::tasks(self.rewrite.project(), self.paths, &checked, self.keeps_cuda)
    }

    fn finish(self, settings: Arc<Settings>, taken: &BTreeSet<FilePath>) -> Ported {
        let fixed = self.rewrite.finish();
        let project = fixed.project;
        // A file is not ported until the headers that it includes are.
        let mut seen = FxHashSet::default();
        let files = self.paths.iter().filter_map(|path| project.file(path)).flat_map(File::closure);
        let paths: Vec<FilePath> =
            files.filter(|&file| seen.insert(file)).map(|file| file.path().clone()).collect();
        let checked =
            check::check(&project, if project.is_cancelled() { &[] } else { &paths }, None);
        let mut remaining = checked.findings;
        precautions::add(&project, taken, None, &mut remaining);
        remaining.retain(|finding| {
            finding.severity > Severity::Info || NAME_RULES.contains(&finding.rule.name)
        });
        remaining.splice(0..0, self.obstacles);
        remaining.sort_by(|a, b| (&a.location, a.rule.name).cmp(&(&b.location, b.rule.name)));
        remaining.dedup_by(|a, b| (&a.location, a.rule) == (&b.location, b.rule));
        suppression::suppress(&project, &mut remaining);
        let mended =
            self.mended.into_iter().filter_map(|(name, count)| Some((rules::find(name)?, count)));
        Ported {
            fallbacks: fallbacks::of(&project, self.paths, &remaining),
            build_tasks: Vec::new(),
            project: project.with_settings(settings),
            changes: fixed.changes,
            remaining,
            mended: mended.collect(),
            renamed: self.renamed,
            kernels_with_32_lanes: self.kernels_with_32_lanes,
            unreadable: checked.unreadable,
            panics: checked.panics,
        }
    }
}

/// `left_alone` is the code of the kernels that need 32-lane warps and cannot have them.
fn chosen_fix<'f>(
    project: &Project,
    finding: &'f Finding,
    left_alone: &[Location],
) -> Option<&'f Fix> {
    let (rule, fix) = (finding.rule, finding.fixes.first()?);
    let is_left_alone = |edit: &Edit| {
        left_alone
            .iter()
            .any(|code| code.path == edit.location.path && code.span.covers(edit.location.span))
    };
    let is_unported =
        || project.file(&finding.location.path).is_some_and(|file| file.route() == Route::Cuda);
    let is_declined = *rule == unused_suppression::RULE
        || warps::RULES.contains(&rule.name)
        || (NAME_RULES.contains(&rule.name) && is_unported())
        || (NATIVE_WIDTH_RULES.contains(&rule.name) && fix.edits.iter().any(is_left_alone));
    (!is_declined).then_some(fix)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::MemorySources;

    #[test]
    fn a_cancelled_port_or_fix_takes_no_step() {
        let files = [("a.hip", "int code() { return cudaErrorInvalidValue; }\n")];
        let project = Project::new(Arc::new(MemorySources::from_iter(files)), Arc::default());
        for (is_cancelled, changes) in [(false, 1), (true, 0)] {
            let project = project.cancelled_by(Arc::new(is_cancelled.into()));
            let paths = project.paths();
            assert_eq!(fix::fix(&project, paths, FixLevel::Safe).changes.len(), changes);
            assert_eq!(port(&project, paths, &PortOptions::default()).changes.len(), changes);
            assert_eq!(check::check(&project, paths, None).findings.len(), 1);
        }
    }
}
