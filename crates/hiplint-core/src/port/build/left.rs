//! What a build still lacks for AMD, with the lines to write.

use std::collections::BTreeSet;

use hiplint_mappings::builds::{PLATFORM_MACRO, ROCM_FOLDER};
use hiplint_project::build::{Flag, System};

use super::{Build, builds_of, has_gpu_code};
use crate::check::is_checked;
use crate::{File, FilePath, LineIndex, Location, Place, Project, Route, Span};

/// Something that a person has to do to the build.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct BuildTask {
    pub location: Location,
    pub message: String,
    /// A sentence, and then any lines to write.
    pub advice: String,
}

/// `was_checked` are the sources that were meant for AMD before the build was edited.
pub fn tasks(
    project: &Project,
    paths: &[FilePath],
    was_checked: &BTreeSet<FilePath>,
    keeps_cuda: bool,
) -> Vec<BuildTask> {
    let (builds, mut tasks) = (builds_of(project, paths, keeps_cuda), BTreeSet::new());
    let asked: BTreeSet<&FilePath> = paths.iter().collect();
    for build in &builds {
        let sources = build.overview.sources();
        if !sources.iter().any(|&(id, _)| was_checked.contains(project.by_id(id).path())) {
            continue;
        }
        tasks.extend(build.problems());
        if let Some(place) = build.overview.failure() {
            let message = "The build stops here on a machine without CUDA".to_owned();
            tasks.insert(build.task(place, message, "Skip this in a build for AMD.".to_owned()));
            continue;
        }
        for (id, place) in sources {
            let file = project.by_id(id);
            let fault = match asked.contains(file.path()) {
                true if was_checked.contains(file.path()) => build.fault_with(file),
                true => None,
                false => build.left_out(file),
            };
            tasks.extend(fault.map(|(message, advice)| build.task(place, message, advice)));
        }
    }
    let mut sources = was_checked.iter().filter_map(|path| project.file(path));
    let is_unit = |file: &File<'_>| !file.is_header() && has_gpu_code(*file);
    if let Some(file) = sources.find(is_unit).filter(|_| builds.is_empty()) {
        tasks.insert(BuildTask {
            location: Location { path: file.path().clone(), span: Span::at(0) },
            message: "No build file that hiplint reads compiles this source".to_owned(),
            advice: format!(
                "Compile each GPU source like this:\n{}",
                command(project, file.path())
            ),
        });
    }
    tasks.into_iter().collect()
}

fn command(project: &Project, source: &str) -> String {
    let targets = project.settings().targets.iter();
    let targets: String =
        targets.map(|target| format!(" --offload-arch={}", target.name)).collect();
    format!("hipcc{targets} -c {source}")
}

impl Build<'_> {
    fn task(&self, place: &Place, message: String, advice: String) -> BuildTask {
        let lines = LineIndex::new(self.project.file(&place.path).map_or("", File::text));
        let line = place.line.clamp(1, lines.line_count().max(1)) - 1;
        let span = Span::at(lines.line_span(line).start);
        BuildTask { location: Location { path: place.path.clone(), span }, message, advice }
    }

    fn problems(&self) -> Vec<BuildTask> {
        let mut tasks = Vec::new();
        for (file, draft) in self.drafts() {
            let problems = draft.problems.into_iter();
            let met = problems.filter(|own| self.overview.amd_may_take(file.path(), &own.branches));
            tasks.extend(met.map(|problem| BuildTask {
                location: Location { path: file.path().clone(), span: problem.span },
                message: problem.message,
                advice: problem.advice,
            }));
        }
        tasks.extend(self.overview.refused_flags().map(|place| {
            let message = "The extension gets flags that only nvcc takes".to_owned();
            self.task(place, message, super::python::ADVICE.to_owned())
        }));
        tasks.extend(self.overview.unfollowed().map(|place| {
            let message = "hiplint cannot follow the build here".to_owned();
            let advice = "Have it compile each GPU source like this:";
            self.task(place, message, format!("{advice}\n{}", command(self.project, "FILE.cu")))
        }));
        tasks
    }

    /// A message and advice, if AMD's build does not compile a ported source as it must.
    fn fault_with(&self, file: File<'_>) -> Option<(String, String)> {
        let is_translated = matches!(file.route(), Route::Torch | Route::Hipify);
        if self.overview.compiles_as_hip(file.id) || self.overview.translates() {
            return None;
        }
        if !file.has_extension(&["cu", "hip"]) {
            let is_make = matches!(self.overview.system(), System::Make | System::OtherMake);
            let sets_platform =
                |flag: &Flag| matches!(flag, Flag::Define(own) if own.starts_with(PLATFORM_MACRO));
            let lacks_it = is_make
                && self.overview.compiles_for_amd(file.id)
                && !is_translated
                && is_checked(file)
                && file.closure().any(|own| own.hip_includes().next().is_some())
                && self.project.builds().definition(file.id, PLATFORM_MACRO).is_none()
                && !self.project.builds().compilation(file.id).flags.iter().any(sets_platform);
            let advice =
                format!("Give it these flags:\n-D{PLATFORM_MACRO} -I{ROCM_FOLDER}/include");
            let message = "The host compiler is not told where HIP's headers are".to_owned();
            return lacks_it.then_some((message, advice));
        }
        let advice = match self.overview.system() {
            System::CMake => "Write this where AMD's build gets to, with the target's sources:\n\
                enable_language(HIP)\n\
                set_source_files_properties(FILE.cu PROPERTIES LANGUAGE HIP)"
                .to_owned(),
            System::Python if self.overview.is_torch_extension() => {
                "Build the extension on ROCm too, where this holds:\ntorch.version.hip is not None"
                    .to_owned()
            }
            _ => format!(
                "Compile each GPU source like this, and link with `hipcc` or `-lamdhip64`:\n{}",
                command(self.project, "FILE.cu")
            ),
        };
        Some((
            "No build for AMD gives this statement's GPU sources to the HIP compiler".to_owned(),
            advice,
        ))
    }

    /// The same for a source that was not among the paths.
    fn left_out(&self, file: File<'_>) -> Option<(String, String)> {
        let is_ported = matches!(file.route(), Route::Torch | Route::Hipify)
            || file.closure().any(|own| own.hip_includes().next().is_some());
        let is_built = file.has_extension(&["cu"]) && self.overview.compiles_as_hip(file.id);
        (is_built && !is_ported).then(|| {
            let message = "The build for AMD compiles a CUDA source here that is not ported";
            (message.to_owned(), "Run `hiplint port` on the whole project.".to_owned())
        })
    }
}
