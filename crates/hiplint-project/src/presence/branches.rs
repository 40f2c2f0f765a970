//! Which builds compile each preprocessor branch.

use std::sync::OnceLock;

use hiplint_mappings::platform::PlatformMacro::CudaHeader;
use hiplint_mappings::platform::{self};
use hiplint_syntax::condition::{self, MacroState};
use hiplint_syntax::{Branch, Located};
use rustc_hash::FxHashMap;

use super::macros::Macros;
use super::{Builds, Presence};
use crate::{File, Route};

/// How much is consulted to decide a condition. A project's macros stand in branches themselves,
/// so each depth judges them by the one before, and no question leads back to itself.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Depth {
    /// The vendors' macros and the project's switches.
    Platform,
    /// Also the macros that the file and its includes define by those.
    Derived,
    TwiceDerived,
    /// Also the macros that a header's includers bring.
    WithIncluders,
}

impl Depth {
    /// That of a file which is being checked.
    pub(crate) fn of(file: File<'_>) -> Self {
        if file.is_header() { Self::WithIncluders } else { Self::TwiceDerived }
    }

    pub(crate) fn shallower(self) -> Option<Self> {
        [Self::Platform, Self::Derived, Self::TwiceDerived]
            .get((self as usize).checked_sub(1)?)
            .copied()
    }
}

#[derive(Default)]
struct Judged {
    /// For each depth, the presence of each branch.
    branches: [OnceLock<Vec<Presence>>; 4],
    reach: OnceLock<Builds>,
}

impl<'p> File<'p> {
    /// The builds that compile a handle, whichever file it is in.
    pub fn presence(self, handle: impl Located<'p>) -> Presence {
        let (file, offset) = (self.of(handle), handle.place().1.start);
        if file == self {
            return self.presence_at(offset);
        }
        file.unless_dropped(offset, file.presence_to_depth(offset, Depth::TwiceDerived))
    }

    /// The builds that compile this file at `offset`. A directive such as `#else` belongs to what
    /// is around its branch.
    pub fn presence_at(self, offset: u32) -> Presence {
        self.unless_dropped(offset, self.presence_of_branch_at(offset))
    }

    pub(crate) fn presence_of_branch_at(self, offset: u32) -> Presence {
        self.presence_to_depth(offset, Depth::of(self)).and(Presence::surely(self.reach()))
    }

    /// The builds that compile the inside of one of this file's branches.
    pub fn branch_presence(self, branch: Branch<'p>) -> Presence {
        self.presence_of_branch_at(branch.span().start)
    }

    pub(crate) fn presence_to_depth(self, offset: u32, depth: Depth) -> Presence {
        let Some(branch) = self.syntax().branch_at(offset) else {
            return Presence::surely(Builds::all(self.settings()));
        };
        self.layout_table::<Judged>().branches[depth as usize]
            .get_or_init(|| self.judge_branches(depth))[branch.index()]
    }

    fn judge_branches(self, depth: Depth) -> Vec<Presence> {
        let all = Builds::all(self.settings());
        let mut macros = Macros::new(self, depth);
        let mut taken: Vec<Presence> = Vec::new();
        // For each branch, the builds that go on to the next one of its conditional.
        let mut passed: Vec<Presence> = Vec::new();
        for branch in self.syntax().branches() {
            let arriving = match (branch.previous(), branch.parent()) {
                (Some(previous), _) => passed[previous.index()],
                (None, Some(parent)) => taken[parent.index()],
                (None, None) => Presence::surely(all),
            };
            let holds = condition_presence(branch, arriving.may, &mut macros);
            taken.push(arriving.and(holds));
            passed.push(arriving.unless(holds));
        }
        taken
    }

    /// The builds that include this file. For a source that is all of them.
    pub fn reach(self) -> Builds {
        *self.layout_table::<Judged>().reach.get_or_init(|| {
            let all = Builds::all(self.settings());
            let mut reach = None;
            let mut visited: FxHashMap<Self, Builds> = FxHashMap::default();
            let mut pending = vec![(self, all)];
            while let Some((file, builds)) = pending.pop().filter(|_| reach != Some(all)) {
                let seen = visited.entry(file).or_default();
                if (builds - *seen).is_empty() {
                    continue;
                }
                *seen |= builds;
                if !file.is_header() || file.includers().next().is_none() {
                    let is_for_nvidia = file != self && file.own_route() == Route::NvidiaOnly;
                    let built = if is_for_nvidia { Builds::NVIDIA } else { all };
                    *reach.get_or_insert_default() |= builds & built;
                    continue;
                }
                for includer in file.includers() {
                    let edges = includer.included_files().filter(|&(header, _)| header == file);
                    pending.extend(edges.map(|(_, presence)| (includer, builds & presence.may)));
                }
            }
            reach.unwrap_or(all)
        })
    }

    /// The project's files that this one includes directly, and in which builds.
    pub(crate) fn included_files(self) -> impl Iterator<Item = (Self, Presence)> {
        let always = Presence::surely(Builds::all(self.settings()));
        self.includes().filter_map(move |(include, header)| {
            let header = header?;
            let conditionally = || self.presence_to_depth(include.name.start, Depth::Platform);
            let presence = if include.is_conditional { conditionally() } else { always };
            let is_for_cuda = header.is_on_cuda_path_alone(self.header_name(include), self);
            let found = if is_for_cuda { Presence::surely(Builds::NVIDIA) } else { always };
            Some((header, presence.and(found)))
        })
    }
}

/// Where the branch's own condition holds, among `builds`.
fn condition_presence<'p>(branch: Branch<'p>, builds: Builds, macros: &mut Macros<'p>) -> Presence {
    let directive = branch.directive();
    // An include guard, or a default that the build leaves alone.
    let is_own = |name: &str| matches!(platform::find(name), None | Some(CudaHeader { .. }));
    let guard = branch.guarded_definition().filter(|name| is_own(name.text()));
    let mut presence = Presence::default();
    let mut note = |builds: Builds, holds: Option<bool>| {
        presence.may |= if holds == Some(false) { Builds::NONE } else { builds };
        presence.sure |= if holds == Some(true) { builds } else { Builds::NONE };
    };
    let mut names = directive.operands().iter().filter(|t| t.is_identifier() && !t.is("defined"));
    if guard.is_some_and(|name| name.next().is_none()) {
        note(builds, Some(true));
    } else if names.all(|name| macros.is_unknown(name.text())) {
        note(
            builds,
            condition::holds(directive, &mut |_| MacroState::Unknown).or(guard.map(|_| true)),
        );
    } else {
        for build in builds.iter() {
            let holds = condition::holds(directive, &mut |name| macros.state(name, build));
            note(build.into(), holds.or(guard.map(|_| true)));
        }
    }
    presence
}
