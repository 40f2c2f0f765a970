//! Which assumptions of a warp size are wrong, given what else the code does across lanes.

use hiplint_project::{Build, Builds, File, Route};
use hiplint_syntax::{Item, Token};

use super::summary::{Assumption, Bond, Fault, Purpose, Summary};
use super::value::{Fixed, Literal};
use super::{Lanes, widths};
use crate::constants;
use crate::sides::{self, Side};

/// The assumptions of a function that are wrong.
pub(super) fn judge<'p>(
    lanes: &Lanes<'p>,
    item: Item<'p>,
    summary: &Summary<'p>,
) -> Vec<Fault<'p>> {
    let fault = |&assumption: &Assumption<'p>| {
        let evidence = contradiction(lanes, summary, assumption)?;
        Some(Fault {
            assumption,
            evidence,
            is_certain: is_certain(item, summary, assumption, evidence),
        })
    };
    let mut faults: Vec<Fault<'p>> = summary.assumptions.iter().filter_map(fault).collect();
    // A block of one warp is alone in its wave.
    let is_one_warp = || lanes.largest_block(item).is_some_and(|threads| threads <= 32);
    if !faults.is_empty() && summary.evidence.native.is_none() && is_one_warp() {
        faults.retain(|fault| fault.assumption.size.lanes == 64);
    }
    faults
}

/// What in the function goes against an assumption, if anything does.
fn contradiction<'p>(
    lanes: &Lanes<'p>,
    summary: &Summary<'p>,
    assumption: Assumption<'p>,
) -> Option<Token<'p>> {
    let (Assumption { size, purpose, bond }, evidence) = (assumption, summary.evidence);
    let at = size.site.first_token();
    let if_tied = |token: Option<Token<'p>>| token.filter(|_| is_tied(summary, assumption));
    match (purpose, size.lanes) {
        (Purpose::Companion | Purpose::BlockWidth, _) | (Purpose::Width, 32) => None,
        (Purpose::Assertion, _) => Some(at),
        (Purpose::PartialWave, _) => summary.needs.full_waves,
        (Purpose::SharedStep | Purpose::LaneArray, _) => evidence.native,
        (_, 32) => if_tied(evidence.spanning()),
        _ if !is_for_amd(lanes, size) => None,
        _ if bond > Bond::Tiles && is_chosen_for_amd(lanes, size.literal) => {
            evidence.operation().or(Some(at))
        }
        _ if bond > Bond::Tiles && !lanes.file.presence(size.literal.node).on_nvidia() => {
            evidence.wave.or(evidence.unpinned).or(evidence.in_step)
        }
        _ => if_tied(evidence.wave.or(evidence.unpinned).or(evidence.in_step)),
    }
}

/// Whether a number stands for the hardware's warp: by its own use, or because a lane or a warp
/// of the same size does.
fn is_tied(summary: &Summary<'_>, assumption: Assumption<'_>) -> bool {
    // A function that names the hardware's width may well mean something else by a number.
    let needed = if summary.evidence.native.is_some() { Bond::Meets } else { Bond::Organizes };
    let is_tied_index = |other: &Assumption<'_>| {
        matches!(other.purpose, Purpose::Lane | Purpose::WarpNumber)
            && other.size.lanes == assumption.size.lanes
            && other.bond >= needed
    };
    assumption.bond >= needed || summary.assumptions.iter().any(is_tied_index)
}

/// Whether the build fails, or the function itself counts lanes both by 32 and by the hardware's width.
fn is_certain<'p>(
    item: Item<'p>,
    summary: &Summary<'p>,
    assumption: Assumption<'p>,
    evidence: Token<'p>,
) -> bool {
    let Assumption { size, purpose, .. } = assumption;
    if purpose == Purpose::Assertion {
        return size.site.clause().tokens().has("static_assert")
            && item.template_parameter_list().is_none();
    }
    let counts_lanes = purpose.is_reach() || matches!(purpose, Purpose::Lane | Purpose::LastLane);
    let is_own = size.site.clause().item() == item || size.literal.node.clause().item() == item;
    counts_lanes && is_own && size.lanes == 32 && summary.evidence.native == Some(evidence)
}

/// In CUDA code 64 is two warps, so it counts only in code that was written for AMD.
fn is_for_amd<'p>(lanes: &Lanes<'p>, size: Fixed<'p>) -> bool {
    let includes_hip = |file: File<'p>| file.hip_includes().any(|it| !it.is_conditional);
    let home = lanes.file.of(size.literal.node);
    is_chosen_for_amd(lanes, size.literal)
        || !lanes.file.presence(size.literal.node).on_nvidia()
        || home.route() == Route::Hip
        || home.closure().any(includes_hip)
}

/// Whether it is the 64 of a constant that is 32 on NVIDIA.
pub(super) fn is_chosen_for_amd<'p>(lanes: &Lanes<'p>, literal: Literal<'p>) -> bool {
    let name = literal.constant().filter(|_| literal.value == 64).and_then(Item::name);
    let namesakes = name.into_iter().flat_map(|name| lanes.file.definitions(name.text()));
    let build = Build::NvidiaDevice;
    namesakes.filter(|it| it.presence.may.contains(build)).any(|it| {
        let value = constants::constant_expression(lanes.file, it.item, build);
        value.and_then(|value| constants::constant(lanes.file, value, build)) == Some(32)
    })
}

impl<'p> Lanes<'p> {
    /// The wrong assumptions in an item, and in what it calls or launches with numbers of its own.
    pub fn faults(&self, item: Item<'p>) -> Vec<Fault<'p>> {
        let mut faults =
            if self.is_lane_code(item) { self.summary(item).faults.clone() } else { Vec::new() };
        faults.extend(self.repeated_counts(item));
        faults
    }

    /// The device passes of the GPUs for which a fault is one.
    pub fn wrong_builds(&self, fault: &Fault<'p>) -> Builds {
        let size = fault.assumption.size;
        let builds = |token: Token<'p>| {
            let presence = self.file.presence(token);
            // A 64 that a setting of the build chooses may be just right.
            let builds = if size.lanes == 64 && !is_chosen_for_amd(self, size.literal) {
                presence.sure
            } else {
                presence.may
            };
            let is_host =
                builds.contains(Build::AmdHost) && sides::side_at(self.file, token) == Side::Host;
            if is_host { Builds::all(self.file.settings()) } else { builds }
        };
        let present = builds(size.site.first_token()) & builds(size.literal.node.first_token());
        // A number in a branch for the wide GPUs alone was chosen for them.
        let written_for = self.file.presence(size.literal.node).may;
        let has_narrow = |builds: Builds| !builds.with_lanes(32).is_empty();
        let is_for_wide = !written_for.meets(Builds::NVIDIA)
            && !has_narrow(written_for)
            && has_narrow(Builds::all(self.file.settings()) & Builds::AMD);
        if is_for_wide {
            return Builds::NONE;
        }
        present.with_lanes(if size.lanes == 32 { 64 } else { 32 })
    }

    /// Where an item counts 64 lanes on AMD, by a number or by a constant of the project's.
    pub fn count_of_64(&self, item: Item<'p>) -> Option<Token<'p>> {
        let is_for_amd_alone = |token: Token<'p>| {
            !self.file.presence(token).on_nvidia() || self.file.of(token).has_extension(&["hip"])
        };
        let summary = self.may_use_lanes(item).then(|| self.summary(item))?;
        let sizes = summary
            .assumptions
            .iter()
            .filter(|it| it.size.lanes == 64 && it.purpose != Purpose::Companion);
        let chosen = summary.evidence.native.into_iter().flat_map(|name| self.definitions(name));
        let chosen = chosen
            .filter_map(|it| it.item.value().filter(|&value| widths::is_only(value, 64))?.first());
        sizes
            .map(|it| it.size.literal.node.first_token())
            .chain(chosen)
            .find(|&token| is_for_amd_alone(token))
    }
}
