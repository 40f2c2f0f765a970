//! What the builds, taken together, say about one file.

use super::model::{Compiler, Entry, Extension, Guard, Place};
use super::roots::Root;
use super::{Builds, Truth};
use crate::{Certainty, FileId, Route, Vendor, Verdict, paths, twins};

/// How the builds mention a file whose route they do not settle.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Mention {
    /// The build for AMD hands it to the HIP compiler, or is the only one to compile it.
    ForAmd { place: Place, is_sure: bool, knows_cuda: bool },
    /// The builds for both vendors compile it, with a compiler that says nothing of either.
    ForBoth { place: Place, is_sure: bool },
    /// Only a build that does not provide for AMD compiles it.
    ElsewhereOnly { place: Place, is_for_cuda: bool },
    /// The build of its folder cannot be followed.
    Unfollowed(Place),
    /// The builds around it list other sources.
    Unlisted,
    /// No build around it lists any.
    None,
}

pub enum Standing {
    Settled(Verdict),
    /// The file's includes have to decide.
    Open(Mention),
}

pub(super) fn database_place() -> Place {
    Place { path: "compile_commands.json".into(), line: 0 }
}

impl Root {
    /// One that gives up on ROCm is still the way by which a port would reach AMD.
    pub(super) fn extension(&self) -> Option<&Extension> {
        self.amd.extension.as_ref().or(self
            .nvidia
            .extension
            .as_ref()
            .filter(|_| self.for_amd.is_none()))
    }

    /// Why an extension that says nothing of ROCm cannot be built there.
    fn obstacle(&self) -> Option<String> {
        let stop = self.amd.failure.as_ref().map(|place| format!("{place} stops without CUDA"));
        let flags = || {
            self.amd
                .refused_flags
                .as_ref()
                .map(|place| format!("{place} builds it with flags that only nvcc takes"))
        };
        let skip = || {
            self.amd
                .extension
                .is_none()
                .then(|| format!("{} builds no extension on ROCm", self.path))
        };
        stop.or_else(flags)
            .or_else(skip)
            .filter(|_| self.for_amd.is_none() && self.nvidia.extension.is_some())
    }

    fn is_sure(&self, entry: &Entry) -> bool {
        let usual = if entry.compiler >= Compiler::Torch { self.usual } else { Truth::OnByDefault };
        entry.when >= usual && !self.is_fragment && self.amd.failure.is_none()
    }

    /// Whether the build for AMD alone compiles a generated source that is named after this one.
    fn has_copy_of(&self, path: &str) -> bool {
        let stem = twins::common_stem(path);
        self.amd.generated.contains(&stem) && !self.nvidia.generated.contains(&stem)
    }

    /// Whether the build for AMD leaves out what the one for NVIDIA does. If all of its HIP is off
    /// by default, the option for AMD is one that we did not recognise.
    fn is_off_for_amd(&self, on_amd: Truth, for_nvidia: &Entry) -> bool {
        on_amd == Truth::No
            || (on_amd == Truth::OffByDefault && for_nvidia.when.is_usual() && self.has_usual_hip)
    }

    /// Whether the build for AMD comes to an extension and gives up there, for want of nvcc. Nobody
    /// has chosen to leave that one out: it is not ported yet.
    fn gives_up_on(&self, entry: &Entry) -> bool {
        let is_dead_end =
            |guard: &Guard| self.amd.dead_ends.contains(&(guard.site.place.clone(), guard.is_else));
        entry.compiler == Compiler::Torch && entry.site.guards().any(is_dead_end)
    }

    /// Why the build for AMD does not do what this entry of the one for NVIDIA does.
    fn why_not_for_amd(&self, entry: &Entry, what: &str) -> String {
        let guards = entry.named.guards().chain(entry.site.guards());
        let mut closed = guards.filter(|guard| {
            let key = (guard.site.place.clone(), guard.is_else);
            let [amd, nvidia] = [&self.amd, &self.nvidia].map(|model| model.branches.get(&key));
            amd.is_some_and(|&amd| amd <= Truth::OffByDefault && Some(&amd) < nvidia)
        });
        match closed.next() {
            Some(guard) => format!(
                "{} {what} under the condition at {}, which does not hold for AMD",
                entry.named.place, guard.site.place
            ),
            None => format!("{} {what} for NVIDIA alone", entry.named.place),
        }
    }
}

impl Builds {
    pub fn standing(&self, id: FileId) -> Standing {
        if let Some(standing) = self.by_database(id) {
            return standing;
        }
        let settled = self.nvidia_only(id).map(|reason| Verdict::known(Route::NvidiaOnly, reason));
        match settled.or_else(|| self.translated(id)) {
            Some(verdict) => Standing::Settled(verdict),
            None => Standing::Open(self.mention(id)),
        }
    }

    fn by_database(&self, id: FileId) -> Option<Standing> {
        let database = Some(&self.database).filter(|database| database.is_for_amd)?;
        let place = database_place();
        let knows_cuda =
            self.concerned(id).any(Root::knows_cuda) || self.concerned(id).next().is_none();
        let Some(command) = database.commands.get(self.listing.path(id)) else {
            // It lists no headers, and the copies of sources that are translated.
            let may_be_built = self.listing.is_header(id)
                || self.nvidia_only(id).is_some()
                || self.translated(id).is_some();
            let is_left_out = !may_be_built && !database.has_generated_hip;
            return is_left_out.then_some(Standing::Open(Mention::Unlisted));
        };
        Some(match command.compiler {
            Compiler::Cuda => Standing::Settled(Verdict::known(
                Route::NvidiaOnly,
                format!("{place} compiles it for CUDA"),
            )),
            _ => Standing::Open(Mention::ForAmd { place, is_sure: true, knows_cuda }),
        })
    }

    /// The likeliest entry of a build that provides for AMD.
    fn for_amd(&self, id: FileId) -> Option<(&Root, &Entry)> {
        let entries = self.listing_it(id).filter(|root| root.for_amd.is_some());
        let entries = entries.filter_map(|root| Some((root, root.amd.sources.get(&id)?)));
        let served = entries.filter(|(_, entry)| entry.compiler.serves(Vendor::Amd));
        served.max_by_key(|(root, entry)| {
            (entry.compiler >= Compiler::Torch, root.is_sure(entry), entry.when)
        })
    }

    fn nvidia_only(&self, id: FileId) -> Option<String> {
        if !self.has_amd_build(id) {
            return None;
        }
        let is_cuda_file = paths::has_extension(self.listing.path(id), &["cu"]);
        let for_amd = self.for_amd(id).map(|(root, entry)| (root.is_sure(entry), entry));
        let left_out = |root: &Root| {
            let entry =
                root.nvidia.sources.get(&id).filter(|own| own.compiler.serves(Vendor::Nvidia))?;
            let on_amd = root.amd.sources.get(&id).filter(|own| own.compiler.serves(Vendor::Amd));
            let is_off = on_amd.is_none_or(|own| root.is_off_for_amd(own.when, entry));
            let is_kept = |(is_sure, other): (bool, &Entry)| {
                let is_other = on_amd.is_none_or(|own| !std::ptr::eq(own, other));
                is_other && (is_sure || other.compiler >= Compiler::Torch)
            };
            let has_copy = root.has_copy_of(self.listing.path(id));
            let is_translated =
                root.amd.translation.as_ref().is_some_and(|own| own.sources.contains(&id));
            let has_no_place = entry.compiler == Compiler::Other
                && !root.amd.sources.contains_key(&id)
                && for_amd.is_none()
                && !self.around(id).any(|other| other.for_amd.is_some() && other.amd.is_open);
            let is_known = (root.for_amd.is_some() || has_no_place)
                && self.unfollowed_in(root, id).is_none()
                && !root.gives_up_on(entry);
            (is_known && is_off && !has_copy && !is_translated && !for_amd.is_some_and(is_kept))
                .then(|| root.why_not_for_amd(entry, "compiles it"))
        };
        if let Some(reason) = self.listing_it(id).find_map(left_out) {
            return Some(reason);
        }
        if for_amd.is_some_and(|(_, entry)| entry.compiler >= Compiler::Torch) {
            return None;
        }
        let is_sure = for_amd.is_some_and(|(is_sure, _)| is_sure);
        let elsewhere = || {
            self.listing_it(id).filter(|_| for_amd.is_none()).find_map(|root| {
                let entry = root.nvidia.sources.get(&id)?;
                match entry.compiler {
                    Compiler::Torch => root.obstacle(),
                    Compiler::Cuda => self
                        .sibling_without(root)
                        .map(|other| format!("{other} builds for AMD without it")),
                    _ if is_cuda_file => self
                        .sibling_without(root)
                        .map(|other| format!("{other} builds for AMD without it")),
                    _ => None,
                }
            })
        };
        let by_folder = || self.in_folder_for_nvidia(id).or_else(|| self.in_package_for_nvidia(id));
        (!is_sure).then(by_folder).flatten().or_else(elsewhere)
    }

    /// A build for AMD, such as `Makefile.hip`, that stands beside this one and lists all it compiles.
    fn sibling_without(&self, root: &Root) -> Option<&str> {
        let siblings = self.by_folder.get(&root.folder)?.iter().map(|&at| &self.roots[at]);
        let mut for_amd = siblings.filter(|other| other.for_amd.is_some()).peekable();
        let first = *for_amd.peek()?;
        let is_closed = |other: &Root| {
            let Root { amd, .. } = other;
            !amd.is_open
                && amd.unfollowed.is_empty()
                && amd.translation.is_none()
                && amd.compiles_hip()
        };
        for_amd.all(is_closed).then_some(&first.path)
    }

    /// The nearest build around the file is an extension that ROCm cannot build, and none is for AMD.
    fn in_package_for_nvidia(&self, id: FileId) -> Option<String> {
        let folder = &self.around(id).next()?.folder;
        let mut nearest = self.around(id).take_while(|root| root.folder == *folder);
        let is_apart =
            nearest.clone().all(|root| root.for_amd.is_none()) && self.for_amd(id).is_none();
        nearest.find_map(Root::obstacle).filter(|_| is_apart && !folder.is_empty())
    }

    fn in_folder_for_nvidia(&self, id: FileId) -> Option<String> {
        let roots = self.around(id).filter(|root| root.for_amd.is_some());
        // A translator often copies a whole folder, which the build then enters in its place.
        if roots.clone().any(|root| root.translates_any() || self.unfollowed_in(root, id).is_some())
        {
            return None;
        }
        paths::ancestors(paths::folder_of(self.listing.path(id))).find_map(|folder| {
            let (root, entry) =
                roots.clone().find_map(|root| Some((root, root.nvidia.folders.get(folder)?)))?;
            let on_amd = Truth::any(
                roots.clone().filter_map(|root| Some(root.amd.folders.get(folder)?.when)),
            );
            let is_off = root.is_off_for_amd(on_amd, entry);
            is_off.then(|| root.why_not_for_amd(entry, &format!("enters {folder}")))
        })
    }

    fn unfollowed_in<'r>(&self, root: &'r Root, id: FileId) -> Option<&'r Place> {
        let mut unfollowed = root.amd.unfollowed.iter();
        unfollowed
            .find(|(folder, _)| paths::is_within(self.listing.path(id), folder))
            .map(|(_, place)| place)
    }

    fn translated(&self, id: FileId) -> Option<Verdict> {
        let (path, has_amd_build) = (self.listing.path(id), self.has_amd_build(id));
        let verdict = |route, is_sure: bool, reason| {
            let certainty = if is_sure { Certainty::Known } else { Certainty::Inferred };
            Verdict { route, certainty, reason }
        };
        let by_extension = |root: &Root| {
            let entry = root.amd.sources.get(&id).or(root
                .nvidia
                .sources
                .get(&id)
                .filter(|own| root.for_amd.is_none() || root.gives_up_on(own)))?;
            let is_built = root.for_amd.is_some() && root.amd.sources.contains_key(&id);
            let is_sure = !has_amd_build || (is_built && root.is_sure(entry));
            let reason = format!("{} builds it into a PyTorch extension", entry.site.place);
            (entry.compiler == Compiler::Torch).then(|| verdict(Route::Torch, is_sure, reason))
        };
        if let Some(verdict) =
            self.listing_it(id).filter_map(by_extension).max_by_key(|own| own.certainty)
        {
            return Some(verdict);
        }
        let is_listed_below =
            |root: &Root| self.listing_it(id).any(|other| other.folder != root.folder);
        self.concerned(id).find_map(|root| {
            let entry = root.amd.sources.get(&id);
            let has_copy = root.has_copy_of(path);
            if let Some(own) = &root.amd.translation {
                let is_named = own.sources.contains(&id);
                let is_near = paths::is_within(path, &root.folder) || entry.is_some();
                if is_named
                    || (is_near
                        && (own.sources.is_empty() || has_copy || self.listing.is_header(id)))
                {
                    let is_torch =
                        own.tool.map_or(root.amd.uses_torch, |tool| tool == Route::Torch);
                    let (route, tool) = if is_torch {
                        (Route::Torch, "PyTorch's translator")
                    } else {
                        (Route::Hipify, "hipify")
                    };
                    // A build that lists nothing and translates is there for that alone.
                    let takes_all = root.amd.sources.is_empty() && !root.amd.is_open;
                    let is_sure = is_named
                        || takes_all
                        || has_copy
                        || entry.is_some_and(|entry| root.is_sure(entry));
                    return Some(verdict(route, is_sure, format!("{} runs {tool}", own.place)));
                }
            }
            let extension = root.extension().filter(|_| paths::is_within(path, &root.folder))?;
            let may_have_it = self.listing.is_header(id)
                || has_copy
                || (!is_listed_below(root) && (root.amd.is_open || root.nvidia.is_open));
            let is_sure = !has_amd_build || (has_copy && root.for_amd.is_some());
            may_have_it.then(|| {
                verdict(
                    Route::Torch,
                    is_sure,
                    format!("{} builds a PyTorch extension around it", extension.place),
                )
            })
        })
    }

    fn mention(&self, id: FileId) -> Mention {
        if let Some((root, entry)) = self.for_amd(id) {
            let (place, is_sure) = (entry.named.place.clone(), root.is_sure(entry));
            let on_nvidia =
                root.nvidia.sources.get(&id).filter(|own| own.compiler.serves(Vendor::Nvidia));
            if entry.compiler == Compiler::Other
                && on_nvidia.is_some()
                && (root.knows_cuda() || !root.amd.seeks_amd || !is_sure)
            {
                return Mention::ForBoth { place, is_sure };
            }
            return Mention::ForAmd {
                place,
                is_sure,
                knows_cuda: self.concerned(id).any(Root::knows_cuda),
            };
        }
        if let Some(place) = self.concerned(id).find_map(|root| self.unfollowed_in(root, id)) {
            return Mention::Unfollowed(place.clone());
        }
        let has_copy = |root: &&Root| root.has_copy_of(self.listing.path(id));
        if let Some(place) =
            self.listing_it(id).filter(has_copy).find_map(|root| root.for_amd.clone())
        {
            return Mention::ForAmd { place, is_sure: false, knows_cuda: true };
        }
        let elsewhere =
            self.listing_it(id).filter_map(|root| Some((root, root.nvidia.sources.get(&id)?)));
        match elsewhere.max_by_key(|(root, _)| !root.knows_cuda()) {
            Some((root, entry)) => Mention::ElsewhereOnly {
                place: entry.named.place.clone(),
                is_for_cuda: root.nvidia.names_nvidia.is_some()
                    && !root.is_fragment
                    && !root.amd.is_open,
            },
            None if self
                .around(id)
                .any(|root| !root.nvidia.sources.is_empty() || !root.amd.sources.is_empty()) =>
            {
                Mention::Unlisted
            }
            None => Mention::None,
        }
    }
}

impl Root {
    fn knows_cuda(&self) -> bool {
        self.nvidia.names_nvidia.is_some()
    }

    /// Whether it runs a translator on sources that it does not name.
    fn translates_any(&self) -> bool {
        self.amd.translation.as_ref().is_some_and(|own| own.sources.is_empty())
    }
}
