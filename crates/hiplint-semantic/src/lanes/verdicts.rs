//! Which assumptions of a warp size are wrong, given what else the code does across lanes.

use hiplint_project::{Build, Builds, File, Route};
use hiplint_syntax::{Item, ItemKind, Token, limits};

use super::summary::{Assumption, Bond, Fault, Purpose, Summary};
use super::value::{Fixed, Literal};
use super::{Lanes, widths};
use crate::constants;
use crate::sides::{self, Side};

pub(super) fn judge<'p>(
    lanes: &Lanes<'p>,
    item: Item<'p>,
    summary: &Summary<'p>,
) -> Vec<Fault<'p>> {
    let evidence = summary.evidence;
    // Who knows of the hardware's width may well mean something else by a number.
    let needed = if evidence.native.is_some() { Bond::Meets } else { Bond::Organizes };
    // Once a lane or a warp is tied to the hardware, the other splits of that size go with it.
    let is_tied = |size: u32| {
        let is_index =
            |it: &&Assumption<'p>| matches!(it.purpose, Purpose::Lane | Purpose::WarpNumber);
        summary
            .assumptions
            .iter()
            .filter(is_index)
            .any(|it| it.size.lanes == size && it.bond >= needed)
    };
    let fault = |&assumption: &Assumption<'p>| {
        let Assumption { size, purpose, bond } = assumption;
        let counts = bond >= needed || is_tied(size.lanes);
        let at = size.site.first_token();
        let evidence = match (purpose, size.lanes) {
            (Purpose::Companion | Purpose::BlockWidth, _) | (Purpose::Width, 32) => None,
            (Purpose::Assertion, _) => Some(at),
            (Purpose::PartialWave, _) => summary.needs.full_waves,
            (Purpose::SharedStep | Purpose::LaneArray, _) => evidence.native,
            (_, 32) => evidence.spanning().filter(|_| counts),
            _ if !is_for_amd(lanes, size) => None,
            _ if bond > Bond::Tiles && is_chosen_for_amd(lanes, size.literal) => {
                evidence.operation().or(Some(at))
            }
            _ => evidence.wave.or(evidence.unpinned).or(evidence.in_step).filter(|_| counts),
        }?;
        let is_lane_work =
            purpose.is_reach() || matches!(purpose, Purpose::Lane | Purpose::LastLane);
        let is_own = size.site.clause().item() == item || size.literal.node.clause().item() == item;
        let is_static = || size.site.clause().tokens().has("static_assert");
        let is_certain = (purpose == Purpose::Assertion && is_static())
            || (is_lane_work
                && is_own
                && size.lanes == 32
                && summary.evidence.native == Some(evidence));
        Some(Fault { assumption, evidence, is_certain })
    };
    let mut faults: Vec<Fault<'p>> = summary.assumptions.iter().filter_map(fault).collect();
    // A block of one warp is alone in its wave.
    if !faults.is_empty()
        && evidence.native.is_none()
        && lanes.largest_block(item).is_some_and(|it| it <= 32)
    {
        faults.retain(|fault| fault.assumption.size.lanes == 64);
    }
    faults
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

    /// The `THREADS / 32` by which the host repeats the count of warps of a kernel that is wrong.
    fn repeated_counts(&self, item: Item<'p>) -> Vec<Fault<'p>> {
        let is_dividend = |name: &Token<'p>| {
            name.next().is_some_and(|slash| {
                slash.is("/") && slash.next().is_some_and(|it| widths::is_only(it.through(it), 32))
            }) && name.is_identifier()
        };
        let repeat = |name: Token<'p>| {
            let scope =
                self.file.own_scope().flat_map(|(file, _)| file.syntax().occurrences(name.text()));
            let mut users =
                scope.filter(is_dividend).filter_map(Token::item).take(limits::HEADER_MENTIONS);
            let user = users.find(|&user| {
                let is_wrong = |fault: &Fault<'p>| fault.assumption.size.lanes == 32;
                user != item
                    && self.is_lane_code(user)
                    && self.summary(user).faults.iter().any(is_wrong)
            })?;
            let site = name.next()?.next()?.node()?;
            let size = Fixed { lanes: 32, literal: Literal { node: site, value: 32 }, site };
            let assumption =
                Assumption { size, purpose: Purpose::WarpCount, bond: Bond::Organizes };
            Some(Fault { assumption, evidence: user.name()?, is_certain: false })
        };
        if item.kind() != ItemKind::Function || !self.sees_lanes() {
            return Vec::new();
        }
        let dividends =
            item.tokens().iter().filter(is_dividend).filter(|name| name.variable().is_none());
        dividends.filter(|&name| self.is_on_host(name)).filter_map(repeat).collect()
    }

    /// The file's constants that are 32 for NVIDIA and 64 for AMD, and by which only the host scales
    /// a count. With no kernel in sight that they could tile, they count the threads of a warp.
    pub fn host_scales(&self) -> Vec<Fault<'p>> {
        let fault = |item: Item<'p>| {
            let node = item.value_node().filter(|node| widths::is_only(node.tokens(), 64))?;
            let (name, literal) = (item.name()?.text(), Literal { node, value: 64 });
            (self.file.presence(item).on_amd() && is_chosen_for_amd(self, literal)).then_some(())?;
            let users = self.file.dependents().filter(|file| file.mentions(name));
            let uses = users.flat_map(|file| file.syntax().occurrences(name));
            let uses = uses.filter(|it| it.declared_item().is_none() && it.variable().is_none());
            let uses: Vec<Token<'p>> = uses.take(limits::HEADER_MENTIONS + 1).collect();
            let is_on_host =
                |&used: &Token<'p>| sides::side_at(self.file.of(used), used) == Side::Host;
            (uses.len() <= limits::HEADER_MENTIONS && uses.iter().all(is_on_host)).then_some(())?;
            let evidence = uses.into_iter().find(|it| it.follows("*") || it.precedes("*"))?;
            let size = Fixed { lanes: 64, literal, site: evidence.node().unwrap_or(node) };
            let assumption = Assumption { size, purpose: Purpose::Scale, bond: Bond::Organizes };
            Some(Fault { assumption, evidence, is_certain: false })
        };
        widths::candidates(self.file).filter_map(fault).collect()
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

    /// The most threads that a kernel's launches in its own file give a block, if all are known.
    pub(super) fn largest_block(&self, kernel: Item<'p>) -> Option<i64> {
        let name = kernel.name().filter(|_| kernel.kind() == ItemKind::Function)?;
        let mentions = self.file.of(name).syntax().occurrences(name.text());
        let blocks = mentions.filter(|it| it.declared_item().is_none()).map(|launch| {
            let block = launch.call()?.configuration()?.argument(1)?;
            constants::constant(self.file, block, Build::AmdHost)
        });
        blocks.collect::<Option<Vec<i64>>>()?.into_iter().max()
    }
}
