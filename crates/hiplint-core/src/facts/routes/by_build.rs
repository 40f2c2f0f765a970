//! What the build files say about a source's route.

use super::Verdict;
use super::by_includes::is_foreign;
use crate::facts::scripts::{Consulted, Language, Mention, Precision};
use crate::{File, Route, Vendor};

pub(super) struct Evidence<'p> {
    file: File<'p>,
    /// The build files that govern the source, outermost first, and where each names it.
    builds: Vec<(Consulted<'p>, Vec<Mention>)>,
}

impl<'p> Evidence<'p> {
    pub(super) fn about(file: File<'p>) -> Self {
        let with_mentions = |build: Consulted<'p>| {
            let others = file.build_files().filter(|b| b.file != build.file && b.gate.admits_amd());
            let mut mentions = build.script.mentions_of(file.path(), others.map(|b| b.script));
            mentions.iter_mut().for_each(|mention| mention.gate = mention.gate.and(build.gate));
            (build, mentions)
        };
        let mut builds: Vec<_> = file.build_files().map(with_mentions).collect();
        builds.retain(|(build, mentions)| build.encloses(file) || !mentions.is_empty());
        // A project may have an extension and a second build, for C++ users or for its tests.
        let is_python = |build: &Consulted<'_>| build.file.language() == Language::Python;
        let is_named_elsewhere = builds.iter().any(|(b, named)| !is_python(b) && !named.is_empty());
        let is_left_out = |(build, mentions): &(Consulted<'_>, Vec<Mention>)| {
            is_named_elsewhere && mentions.is_empty() && build.script.lists_all_sources()
        };
        let mut extensions = builds.iter().filter(|(build, _)| build.script.is_torch_extension);
        if extensions.clone().next().is_some() {
            let is_in_extension = !extensions.all(is_left_out) || file.is_header();
            let has_own_translator =
                builds.iter().any(|(build, _)| !is_python(build) && build.script.translates);
            builds.retain(|(build, _)| has_own_translator || is_python(build) == is_in_extension);
        }
        Self { file, builds }
    }

    fn innermost(&self, test: impl Fn(Consulted<'p>) -> bool) -> Option<File<'p>> {
        let mut builds = self.builds.iter().map(|&(build, _)| build).filter(|&build| test(build));
        let leader = builds.clone().rfind(|build| build.file.folder() == build.file.home());
        leader.or_else(|| builds.next()).map(|build| build.file)
    }

    fn mentions(&self) -> impl Iterator<Item = (Consulted<'p>, Mention)> {
        let builds = self.builds.iter();
        builds.flat_map(|(build, mentions)| mentions.iter().map(|&mention| (*build, mention)))
    }

    /// Whether the build files name sources, but not this one.
    pub(super) fn passes_over_it(&self) -> bool {
        self.builds.iter().any(|(build, _)| build.script.names_sources())
            && self.mentions().all(|(_, mention)| mention.removes)
    }

    /// Whether the project has a HIP build of its own, which does not have to compile the source.
    pub(super) fn can_do_without_it(&self) -> bool {
        let mut own = self.file.build_files().filter(|build| !is_foreign(build.file, self.file));
        own.any(|build| build.script.uses_hip)
            && self.builds.iter().any(|(build, _)| build.script.names_sources())
            && self.mentions().all(|(_, mention)| mention.removes || mention.gate.amd != Some(true))
    }

    pub(super) fn has_hip(&self) -> bool {
        self.file.has_hip_build()
    }

    /// The `setup.py` of the PyTorch extension that the source is part of, unless the project
    /// runs the translator itself.
    pub(super) fn plain_extension(&self) -> Option<File<'p>> {
        let runs_it_itself = self.innermost(|build| build.script.translates).is_some();
        self.innermost(|build| build.script.is_torch_extension).filter(|_| !runs_it_itself)
    }

    pub(super) fn nvidia_only(&self) -> Option<Verdict> {
        let is_extension = self.innermost(|build| build.script.is_torch_extension).is_some();
        if !self.has_hip() && !is_extension {
            return None;
        }
        let verdict = |reason| Some((Route::NvidiaOnly, reason));
        let plain = || self.mentions().filter(|(_, m)| m.precision == Precision::Plain);
        let is_for = |mention: Mention, vendor| mention.gate.only() == Some(vendor);
        let removal = plain().find(|&(_, m)| m.removes && is_for(m, Vendor::Amd));
        let remover = removal.map(|(build, _)| build.file);
        if let Some(build) = remover.or_else(|| self.hip_makefile_without_it()) {
            return verdict(format!("{} leaves it out of the HIP build", build.path()));
        }
        let may_go_to_amd = |mention: Mention| match mention.precision {
            Precision::Plain => mention.gate.admits_amd(),
            Precision::Vague => {
                is_for(mention, Vendor::Amd) || (mention.as_hip && mention.gate.admits_amd())
            }
        };
        // hipify often copies a whole folder, which the HIP build then enters in place of this one.
        let is_folder_for_nvidia = self.file.folder_gate().only() == Some(Vendor::Nvidia);
        if self.mentions().any(|(_, mention)| !mention.removes && may_go_to_amd(mention))
            || (is_folder_for_nvidia && self.innermost(|build| build.script.runs_hipify).is_some())
        {
            return None;
        }
        match plain().find(|&(_, mention)| !mention.removes && is_for(mention, Vendor::Nvidia)) {
            Some((build, _)) if self.lists_generated_copy(build.file) => None,
            Some((build, _)) => verdict(format!("{} builds it for CUDA alone", build.file.path())),
            None if is_folder_for_nvidia && !is_extension => {
                verdict(format!("only the CUDA build enters {}", self.file.home()))
            }
            None => None,
        }
    }

    /// Whether the script names the copy that a translator makes of the source at build time.
    fn lists_generated_copy(&self, script: File<'p>) -> bool {
        let name = self.file.path().rsplit('/').next().and_then(|name| name.strip_suffix(".cu"));
        name.is_some_and(|stem| {
            let copy = format!("{}.hip", stem.replace("cuda", "hip"));
            script.text().contains(&format!("/{copy}"))
                && self.file.project().listing.ending_with(&copy).next().is_none()
        })
    }

    /// The `Makefile.hip` beside a Makefile for CUDA, if only the one for CUDA lists the source.
    fn hip_makefile_without_it(&self) -> Option<File<'p>> {
        let (for_cuda, _) = self.mentions().find(|(build, _)| build.is_whole_makefile())?;
        let is_cuda_alone = |(build, _): (Consulted<'_>, Mention)| {
            !build.script.uses_hip && !build.script.translates && !build.script.is_torch_extension
        };
        let for_hip = self.innermost(|build| {
            build.is_for_amd_alone()
                && build.is_whole_makefile()
                && build.file.folder() == for_cuda.file.folder()
        });
        for_hip.filter(|_| !self.file.is_header() && self.mentions().all(is_cuda_alone))
    }

    pub(super) fn translator(&self) -> Option<Verdict> {
        if let Some(map) = self.file.project().vendored_maps().next() {
            return Some((Route::Torch, format!("the project translates with {}", map.path())));
        }
        let because = |route, what: &str, build: Option<File<'_>>| {
            build.map(|build| (route, format!("{} {what}", build.path())))
        };
        let extension = self.innermost(|build| build.script.is_torch_extension);
        let hipify = self.innermost(|build| build.script.runs_hipify);
        let translator = self.innermost(|build| build.script.translates);
        let with_torch = self.innermost(|Consulted { script, .. }| {
            script.finds_torch || (script.translates && script.mentions_torch)
        });
        because(Route::Torch, "builds a PyTorch extension", extension)
            .or_else(|| because(Route::Hipify, "runs hipify", hipify))
            .or_else(|| {
                because(Route::Torch, "runs PyTorch's translator", with_torch.and(translator))
            })
            .or_else(|| because(Route::Hipify, "runs hipify", translator))
    }

    /// A source that is plainly CUDA and behind an option is taken to be off for AMD.
    pub(super) fn compiled_as_hip(&self, is_plainly_cuda: bool) -> Option<Verdict> {
        let (build, _) = self.mentions().find(|&(build, mention)| {
            let is_for_amd = mention.gate.only() == Some(Vendor::Amd);
            let is_plain = mention.precision == Precision::Plain;
            let is_for_both = build.script.compiles_as_hip && mention.gate.amd == Some(true);
            let is_built = mention.gate.amd.unwrap_or(!is_plainly_cuda);
            !mention.removes
                && is_built
                && (mention.as_hip || is_for_both || (is_for_amd && is_plain))
                && self.has_hip()
        })?;
        let path = build.file.path();
        Some(match self.innermost(|build| build.script.mentions_cuda) {
            Some(_) => (Route::Dual, format!("{path} compiles it as CUDA or as HIP")),
            None => (Route::Hip, format!("{path} compiles it as HIP")),
        })
    }
}

impl File<'_> {
    /// Whether the build files around this source provide for HIP.
    pub(in crate::facts) fn has_hip_build(self) -> bool {
        self.build_files().any(|build| build.script.uses_hip || build.script.translates)
    }
}
