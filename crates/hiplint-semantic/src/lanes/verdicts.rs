//! Which assumptions of a warp size are wrong, given what else the code does across lanes.

use hiplint_project::{Build, Builds, Definition, File, FileKind, Route};
use hiplint_syntax::{Expr, Item, ItemKind, Node, Role, Token, Variable};

use super::purposes::assigned_name;
use super::{Assumption, Evidence, FixedWidth, Purpose, Warps, naming};
use crate::sides::Side;
use crate::{sides, symbols};

/// How many uses of a helper or a constant are searched for a sign that its width matters.
const MAX_CALLERS: usize = 32;
const MAX_CONSTANT_USES: usize = 1024;

#[derive(Debug, Clone, Copy)]
pub struct WidthFault<'p> {
    pub assumption: Assumption<'p>,
    /// What follows the hardware's width, or works across the real wave.
    pub evidence: Token<'p>,
    /// The device passes of the GPUs that it is wrong for.
    pub builds: Builds,
    /// The same function takes the hardware's width elsewhere, so the two disagree for certain.
    pub is_certain: bool,
}

#[derive(Debug, Clone)]
pub struct ConstantFault<'p> {
    pub constant: FixedWidth<'p>,
    pub evidence: Option<Token<'p>>,
    pub builds: Builds,
    /// Its uses in the checked file that AMD compiles.
    pub uses: Vec<Token<'p>>,
}

fn other_width(lanes: u32) -> u32 {
    if lanes == 32 { 64 } else { 32 }
}

impl<'p> Warps<'p> {
    /// The wrong assumptions of `lanes` lanes in an item, and in the helpers that it misuses.
    pub fn width_faults(&self, item: Item<'p>, lanes: u32) -> Vec<WidthFault<'p>> {
        let assumptions = self.assumptions(item);
        let own = assumptions.iter().filter(|assumption| assumption.lanes == lanes);
        let mut faults: Vec<_> =
            own.filter_map(|&assumption| self.judge(assumption, item)).collect();
        let summary = self.summary(item);
        if let Some(evidence) = summary.evidence.native.filter(|_| lanes == 32) {
            let elsewhere =
                summary.calls.iter().filter(|&&(_, callee)| self.file.of(callee) != self.file);
            for &(_, helper) in elsewhere.filter(|_| sides::side(self.file, item) != Side::Host) {
                let inner = self.assumptions(helper);
                let shared = inner.iter().filter(|a| a.lanes == 32 && is_seen_by_callers(a));
                faults.extend(
                    shared.filter_map(|&assumption| self.fault(assumption, evidence, false)),
                );
            }
        }
        faults
    }

    fn fault(
        &self,
        assumption: Assumption<'p>,
        evidence: Token<'p>,
        is_certain: bool,
    ) -> Option<WidthFault<'p>> {
        let mut builds = self.amd_builds(assumption.token);
        if sides::side_at(self.file, assumption.token) == Side::Host
            && builds.contains(Build::AmdHost)
        {
            builds = Builds::all(self.file.settings());
        }
        let builds = builds.with_lanes(other_width(assumption.lanes));
        (!builds.is_empty()).then_some(WidthFault { assumption, evidence, builds, is_certain })
    }

    fn judge(&self, assumption: Assumption<'p>, item: Item<'p>) -> Option<WidthFault<'p>> {
        let Assumption { token, purpose, lanes, .. } = assumption;
        let own = self.summary(item).evidence;
        let is_host = || sides::side_at(self.file, token) == Side::Host;
        let evidence = match purpose {
            Purpose::Companion => None,
            Purpose::Assertion => Some(token),
            _ if lanes == 64 => self.evidence_against_64(assumption, own),
            Purpose::Named if self.is_one_of_two(assumption, item) => None,
            Purpose::Named if is_host() => {
                own.short_of_pinned().or_else(|| self.evidence_in_file())
            }
            Purpose::Named => own.short_of_pinned(),
            Purpose::BlockWidth { has_rows } => self.launched(token).find_map(|(name, kernel)| {
                kernel.spanning().filter(|_| has_rows || kernel.native.is_some()).map(|_| name)
            }),
            Purpose::WarpCount if is_host() => {
                own.spanning().or_else(|| self.kernel_with_same_count(token))
            }
            Purpose::Scale if is_host() => own.spanning(),
            _ if is_host() => None,
            Purpose::LaneArray => own.native,
            // Who knows of the hardware's width may well mean something else by 32.
            _ if own.native.is_some_and(|name| self.follows_wave(name))
                && !is_about_warps(assumption) =>
            {
                None
            }
            _ => own.spanning().or_else(|| self.evidence_in_callers(assumption, item)),
        }?;
        let is_lane_work = matches!(
            purpose,
            Purpose::Lane | Purpose::LastLane | Purpose::ShuffleLoop | Purpose::ShuffleStep
        );
        let is_certain =
            purpose == Purpose::Assertion || (is_lane_work && own.native == Some(evidence));
        self.fault(assumption, evidence, is_certain)
    }

    /// In CUDA code 64 is two warps, so it counts only in code for AMD that speaks of lanes.
    fn evidence_against_64(
        &self,
        assumption: Assumption<'p>,
        own: Evidence<'p>,
    ) -> Option<Token<'p>> {
        let token = assumption.token;
        let presence = self.file.presence(token);
        let includes_hip = |file: File<'p>| {
            let mut includes = file.skim().includes.iter();
            includes.any(|include| {
                !include.is_conditional && file.header_name(include).starts_with("hip/")
            })
        };
        let home = self.file.of(token);
        let is_for_amd = assumption.purpose == Purpose::Named
            || !self.file.presence(assumption.literal).on_nvidia()
            || home.route() == Route::Hip
            || home.closure().any(includes_hip);
        if !is_for_amd || presence.sure.with_lanes(32).is_empty() {
            return None;
        }
        match assumption.purpose {
            Purpose::Named => is_gpu_code(home).then(|| own.short_of_pinned().unwrap_or(token)),
            Purpose::ShuffleLoop | Purpose::ShuffleStep | Purpose::LastLane => {
                own.short_of_pinned()
            }
            Purpose::Lane | Purpose::WarpNumber | Purpose::WarpCount
                if is_about_warps(assumption) =>
            {
                own.short_of_pinned()
            }
            _ => None,
        }
    }

    /// Whether an `#if` that the build decides chooses between this 32 and a 64.
    fn is_one_of_two(&self, assumption: Assumption<'p>, item: Item<'p>) -> bool {
        let is_rival =
            |other: &Assumption<'p>| other.purpose == Purpose::Named && other.lanes == 64;
        self.file.presence(assumption.token).sure.with_lanes(64).is_empty()
            && self.assumptions(item).iter().any(is_rival)
    }

    /// The kernels whose block this number sizes.
    pub fn launched(&self, number: Token<'p>) -> impl Iterator<Item = (Token<'p>, Evidence<'p>)> {
        let clause = number.clause();
        let uses = clause
            .and_then(|clause| clause.variable())
            .into_iter()
            .flat_map(|variable| variable.uses());
        let launches = uses.filter_map(Token::clause).chain(clause);
        launches.flat_map(move |launch| {
            let summary = self.summary(launch.item());
            let from = summary
                .calls
                .partition_point(|(name, _)| name.span().start < launch.tokens().span().start);
            let here = summary.calls[from..]
                .iter()
                .take_while(|&&(name, _)| launch.tokens().contains(name));
            here.map(|&(name, kernel)| (name, self.summary(kernel).evidence)).collect::<Vec<_>>()
        })
    }

    fn evidence_in_file(&self) -> Option<Token<'p>> {
        *self.file_evidence.get_or_init(|| {
            self.bodies().find_map(|item| self.summary(item).evidence.short_of_pinned())
        })
    }

    /// For `THREADS / 32` on the host: a kernel that spans the wave and has a `THREADS` too.
    fn kernel_with_same_count(&self, divisor: Token<'p>) -> Option<Token<'p>> {
        let count = divisor
            .previous()?
            .previous()
            .filter(|count| count.is_identifier() && count.variable().is_none())?;
        let uses =
            self.file.own_scope().flat_map(|(file, _)| file.syntax().occurrences(count.text()));
        let mut users = uses
            .take(MAX_CONSTANT_USES)
            .filter_map(Token::item)
            .filter(|i| i.kind() == ItemKind::Function);
        users.find_map(|user| self.summary(user).evidence.spanning())
    }

    fn evidence_in_callers(
        &self,
        assumption: Assumption<'p>,
        helper: Item<'p>,
    ) -> Option<Token<'p>> {
        if !is_seen_by_callers(&assumption) || sides::is_kernel(self.file, helper) {
            return None;
        }
        let is_shuffle = matches!(assumption.purpose, Purpose::ShuffleLoop | Purpose::ShuffleStep);
        let calls = symbols::references(self.file, helper).take(MAX_CALLERS).filter(|&call| {
            let is_upper_bound =
                call.clause().is_some_and(|clause| clause.role() == Role::ArrayBound);
            !is_upper_bound && self.file.presence(call).on_amd()
        });
        calls.filter_map(Token::item).find_map(|caller| {
            let evidence = self.summary(caller).evidence;
            if is_shuffle { evidence.native } else { evidence.spanning() }
        })
    }

    /// The constants of `lanes` that the file defines or uses, and that are wrong for some GPU.
    pub fn constant_faults(&self, lanes: u32) -> Vec<ConstantFault<'p>> {
        let constants = self.fixed_widths().iter().filter(|constant| constant.lanes == lanes);
        constants.filter_map(|&constant| self.judge_constant(constant)).collect()
    }

    fn judge_constant(&self, constant: FixedWidth<'p>) -> Option<ConstantFault<'p>> {
        let item = constant.item;
        let mut builds = constant.builds.with_lanes(other_width(constant.lanes));
        if builds.is_empty() && constant.lanes == 64 {
            builds = self.unlisted_narrow_targets(item);
        }
        let name = item.name().filter(|_| !builds.is_empty())?;
        let uses: Vec<Token<'p>> = self
            .file
            .syntax()
            .occurrences(name.text())
            .filter(|&t| self.is_use_of(t, item))
            .collect();
        let is_home = self.file.of(item) == self.file;
        if (uses.is_empty() && !is_home) || self.is_set_by_build(item) {
            return None;
        }
        let evidence_at = |token: Token<'p>| {
            token.item().map(|user| self.summary(user).evidence).unwrap_or_default()
        };
        let mut evidence = uses.iter().find_map(|&token| evidence_at(token).short_of_pinned());
        if constant.lanes == 32 && evidence.is_none() {
            // Where it is defined, all of its uses are weighed.
            let everywhere =
                is_home.then(|| symbols::references(self.file, item))?.take(MAX_CONSTANT_USES);
            let (mut is_used, mut is_pinned) = (false, false);
            evidence = everywhere
                .filter(|&token| self.is_use_of(token, item))
                .map(evidence_at)
                .find_map(|found| {
                    is_used = true;
                    is_pinned |= found.pinned.is_some();
                    found.short_of_pinned()
                });
            if evidence.is_none() && (is_pinned || !is_used) {
                return None;
            }
        }
        is_gpu_code(self.file).then_some(ConstantFault { constant, evidence, builds, uses })
    }

    /// Whether AMD compiles this token, and takes it for that constant.
    pub fn is_use_of(&self, token: Token<'p>, constant: Item<'p>) -> bool {
        let is_macro = constant.kind() == ItemKind::Macro;
        token.item().is_some()
            && token.declared_item().is_none()
            && (is_macro
                || (token.variable().is_none() && (!token.is_member() || token.precedes("("))))
            && self.file.presence(token).on_amd()
            && symbols::resolve(self.file, token)
                .iter()
                .any(|definition| definition.item == constant)
    }

    /// The GPUs with 32 lanes that fall through a list of such GPUs to this definition.
    fn unlisted_narrow_targets(&self, item: Item<'p>) -> Builds {
        let branch = self.file.of(item).syntax().branch_at(item.tokens().span().start);
        let earlier =
            std::iter::successors(branch.and_then(|b| b.previous()), |branch| branch.previous());
        let tested = earlier.take(8).flat_map(|branch| branch.directive().operands().iter());
        let names: Vec<&str> =
            tested.filter(|t| t.is_identifier() && !t.is("defined")).map(Token::text).collect();
        let is_list = !names.is_empty() && names.iter().all(|name| name.starts_with("__gfx"));
        if !is_list || Builds::all(self.file.settings()).with_lanes(32).is_empty() {
            return Builds::NONE;
        }
        let narrow = hiplint_mappings::targets::TARGETS.iter().filter(|target| target.lanes == 32);
        narrow
            .filter(|target| !names.iter().any(|name| name.trim_matches('_') == target.name))
            .map(Build::AmdDevice)
            .collect()
    }

    /// Whether it is only a default, for a macro that a build file names.
    fn is_set_by_build(&self, item: Item<'p>) -> bool {
        let name = item.name().map_or("", Token::text);
        Definition { item, presence: self.file.presence(item) }.is_default()
            && self
                .file
                .project()
                .files_of_kind(FileKind::Build)
                .any(|file| file.text().contains(name))
    }
}

/// Other GPU APIs have warps too, and so has image processing.
fn is_gpu_code(file: File<'_>) -> bool {
    const SIGNS: [&str; 7] = [
        "threadIdx",
        "__global__",
        "__device__",
        "__HIPCC__",
        "__CUDACC__",
        "__HIP_PLATFORM_AMD__",
        "USE_ROCM",
    ];
    file.scope().any(|(file, _)| {
        let mut headers = file.skim().includes.iter().map(|include| file.header_name(include));
        file.has_extension(&["cu", "cuh", "hip", "hu"])
            || headers.any(|name| name.starts_with("hip/") || name.starts_with("cuda"))
            || SIGNS.iter().any(|sign| file.mentions(sign))
    })
}

/// Whether a helper's callers depend on the number: it reduces over, or hands out, lanes of 32.
fn is_seen_by_callers(assumption: &Assumption<'_>) -> bool {
    let names_result = || {
        let name = assumption.token.node().and_then(Node::parent).and_then(assigned_name);
        name.is_some_and(|name| {
            name.declared_item().is_some() && naming::speaks_of_warps(name.text())
        })
    };
    match assumption.purpose {
        Purpose::ShuffleLoop | Purpose::ShuffleStep => true,
        Purpose::Lane if assumption.token.clause().is_some_and(|c| c.role() == Role::Result) => {
            names_result()
                || assumption.token.node().and_then(Node::parent).is_some_and(tests_leader)
        }
        Purpose::WarpNumber | Purpose::WarpCount => names_result(),
        _ => false,
    }
}

/// Whether more than its arithmetic says that a number is about warps: a name, or a leader's test.
fn is_about_warps(assumption: Assumption<'_>) -> bool {
    if !matches!(assumption.purpose, Purpose::Lane | Purpose::WarpNumber | Purpose::WarpCount) {
        return true;
    }
    let Some(value) = assumption.token.node().and_then(|node| node.wrapped().parent()) else {
        return false;
    };
    let is_warps_slot = |node: Node<'_>| {
        let statement =
            node.clause().statement().into_iter().flat_map(|statement| statement.ancestors());
        let mut conditions = statement.take(3).filter_map(|s| s.clause(Role::Condition));
        matches!(node.wrapped().parent().map(Node::expr), Some(Expr::Index { .. }))
            && conditions.any(|test| test.roots().flat_map(Node::descendants).any(tests_leader))
    };
    let is_telling = |node| tests_leader(node) || is_warps_slot(node);
    let name = assigned_name(value);
    is_telling(value)
        || (assumption.purpose == Purpose::WarpCount && value.tokens().has("blockDim"))
        || value
            .clause()
            .tokens()
            .iter()
            .any(|t| hiplint_mappings::lanes::operation(t.text()).is_some())
        || name.is_some_and(|name| {
            naming::speaks_of_warps(name.text())
                || naming::meaning(name.text()) == Some(super::Meaning::WarpNumber)
        })
        || name.and_then(Token::variable).is_some_and(|v| {
            v.uses().filter_map(Token::node).any(is_telling)
                || (assumption.purpose == Purpose::WarpCount && counts_slots(v))
        })
}

fn tests_leader(lane: Node<'_>) -> bool {
    match lane.wrapped().parent().map(Node::expr) {
        Some(Expr::Binary { operator: "==" | "!=", right, .. }) => right.first_token().is("0"),
        Some(Expr::Unary { operator: "!", .. }) => true,
        _ => false,
    }
}

/// Whether a count sizes an array, and is also used for more than that upper bound.
fn counts_slots(count: Variable<'_>) -> bool {
    let is_bound = |used: Token<'_>| used.clause().is_some_and(|c| c.role() == Role::ArrayBound);
    count.uses().any(is_bound) && !count.uses().all(is_bound)
}
