//! What the warp rules share: how a wrong width is reported, and the fix that uses the native one.

mod group;
mod host;
pub(super) mod masks;
mod spelling;

use hiplint_project::Builds;
use hiplint_semantic::lanes::{Assumption, Fault, Form, Lanes, Purpose};
use hiplint_syntax::{Item, Token};

pub(super) use self::group::NativeFixes;
pub(super) use self::host::query_on_host;
pub(super) use self::spelling::Speller;
use super::{Checker, Report};
use crate::{FixLevel, Severity};

/// Reports the numbers and constants that take a warp to have `width` lanes.
pub(super) fn check_fixed_width(checker: &mut Checker<'_>, width: u32) {
    let lanes = checker.lanes.clone();
    let wants_fixes = checker.wants(FixLevel::Unsafe);
    let mut fixes = NativeFixes::new(&lanes, width);
    checker.each_item(|checker, item| {
        for fault in lanes.faults(item).iter().filter(|it| it.assumption.size.lanes == width) {
            let builds = lanes.wrong_builds(fault);
            if !builds.is_empty() {
                // What only a launch or another function's numbers reveal is not this group's to rewrite.
                let is_own = lanes
                    .summary(item)
                    .assumptions
                    .iter()
                    .any(|it| it.size == fault.assumption.size);
                let fix = (wants_fixes && is_own).then(|| fixes.fix(item)).flatten();
                report(checker, &lanes, fault, builds).shared_fix(fix);
            }
        }
    });
    for fault in if width == 64 { lanes.host_scales() } else { Vec::new() } {
        let builds = Builds::all(checker.file.settings()).with_lanes(32);
        if !builds.is_empty() {
            report(checker, &lanes, &fault, builds);
        }
    }
}

/// The message for a constant that is the width itself.
pub(super) fn fixes_width(constant: Item<'_>, width: u32, builds: Builds) -> String {
    let name = constant.name().map_or("", Token::text);
    format!("`{name}` fixes a warp at {width} lanes, but {}", truth(builds))
}

/// `gfx90a and gfx942 have 64`.
fn truth(builds: Builds) -> String {
    let verb = if builds.targets().count() == 1 { "has" } else { "have" };
    let lanes = builds.targets().next().map_or(0, |target| target.lanes);
    format!("{} {verb} {lanes}", builds.target_names())
}

fn report<'c, 'p>(
    checker: &'c mut Checker<'p>,
    lanes: &Lanes<'p>,
    fault: &Fault<'p>,
    builds: Builds,
) -> Report<'c, 'p> {
    let Assumption { size, purpose, .. } = fault.assumption;
    let constant = size.literal.constant().filter(|_| size.form() == Some(Form::Whole));
    let (width, truth) = (size.lanes, truth(builds));
    let message = match (constant, purpose) {
        (_, Purpose::PartialWave) => format!(
            "This many threads fill warps of 32 lanes, but leave a wave half empty: {truth}"
        ),
        (_, Purpose::Grid) => {
            format!("This grid has a warp of 32 lanes for each piece of the work, but {truth}")
        }
        (_, Purpose::Grouping) => format!(
            "Each thread of this block stores a result that its warp of 32 lanes decides, but {truth}"
        ),
        (Some(constant), _) => fixes_width(constant, width, builds),
        (None, _) => {
            format!("{} assumes that a warp has {width} lanes, but {truth}", subject(purpose))
        }
    };
    let is_error = fault.is_certain && size.literal.constant().is_none();
    let mut report = checker.report(
        if is_error { Severity::Error } else { Severity::Warning },
        size.literal.node,
        message,
    );
    if !size.site.span().covers(size.literal.node.span())
        || size.site.clause() != size.literal.node.clause()
    {
        report.related(size.site, format!("`{}` is used as the warp size here", size.site.text()));
    }
    let evidence = fault.evidence;
    let verb = if constant.and_then(Item::name).is_some_and(|name| name.is(evidence.text())) {
        "is used as the warp size here"
    } else if lanes.follows_wave(evidence) {
        "is the hardware's width"
    } else {
        "works across the hardware's width"
    };
    if !size.site.tokens().contains(evidence) {
        report.related(evidence, format!("`{}` {verb}", evidence.text()));
    }
    report
}

fn subject(purpose: Purpose) -> &'static str {
    match purpose {
        Purpose::Lane => "This lane index",
        Purpose::LastLane => "This last lane",
        Purpose::WarpNumber => "This warp number",
        Purpose::WarpCount => "This count of warps",
        Purpose::Scale | Purpose::PartialWave => "This count of threads",
        Purpose::FirstWarp => "This test",
        Purpose::Stride => "This stride",
        Purpose::ShuffleLoop => "This loop of shuffles",
        Purpose::ShuffleStep => "This series of shuffles",
        Purpose::SharedStep => "This sum through shared memory",
        Purpose::LaneArray => "This array with a slot per lane",
        Purpose::BlockWidth | Purpose::Grid | Purpose::Grouping => "This block shape",
        Purpose::Width => "This width",
        Purpose::Assertion => "This assertion",
        Purpose::Companion => "This value",
    }
}
