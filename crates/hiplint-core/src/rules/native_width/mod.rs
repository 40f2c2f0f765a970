//! What the warp rules share: how a wrong width is reported, and the fix that uses the native one.

mod group;
pub(super) mod masks;
mod spelling;

use hiplint_project::Builds;
use hiplint_semantic::lanes::{
    Assumption, ConstantFault, NativeWidth, Purpose, Warps, WidthFault, WidthUse,
};
use hiplint_syntax::{Item, Token};

pub(super) use self::group::{NativeFixes, mend_on_host};
pub(super) use self::spelling::Speller;
use super::{Checker, Report};
use crate::check::is_checked;
use crate::{File, FixLevel, Severity};

/// Reports the numbers and constants that take a warp to have `lanes` lanes.
pub(super) fn check_fixed_width(checker: &mut Checker<'_>, lanes: u32) {
    let warps = checker.warps.clone();
    let wants_fixes = checker.wants(FixLevel::Unsafe);
    let mut fixes = NativeFixes::new(&warps, lanes);
    let mut fix_for =
        |item: Option<_>| item.filter(|_| wants_fixes).and_then(|item| fixes.fix(item));
    for fault in warps.constant_faults(lanes) {
        report_constant(checker, &warps, &fault).shared_fix(fix_for(Some(fault.constant.item)));
    }
    let own = warps.bodies().flat_map(|item| warps.width_faults(item, lanes));
    let users = warps.users_elsewhere(Warps::may_stand_for_width).into_iter();
    let leading_here = users
        .flat_map(|item| warps.width_faults(item, lanes))
        .filter(|fault| warps.file.of(fault.assumption.literal) == warps.file);
    for fault in own.chain(leading_here) {
        report_number(checker, &warps, fault).shared_fix(fix_for(fault.assumption.token.item()));
    }
}

/// Hands `report` each use of the hardware's width in the file. A header that defines a name for
/// the width also gets those of its nearest includer that misuses it, since they lead back there.
/// `report` returns whether it found a fault, and only does so for a width that `can_be_misused`.
pub(super) fn check_width_uses<'p>(
    checker: &mut Checker<'p>,
    can_be_misused: fn(NativeWidth) -> bool,
    report: fn(&mut Checker<'p>, &Warps<'p>, WidthUse<'p>) -> bool,
) {
    const MAX_INCLUDERS: usize = 32;
    let (file, warps) = (checker.file, checker.warps.clone());
    for used in warps.native_width_uses().into_iter().filter(|used| can_be_misused(used.width)) {
        report(checker, &warps, used);
    }
    let mut names = if file.is_header() { warps.names_defined_here() } else { Vec::new() };
    names.retain(|name| can_be_misused(name.width));
    if names.is_empty() {
        return;
    }
    let is_user = |other: &File<'p>| {
        names.iter().any(|name| other.mentions(name.token.text())) && is_checked(*other)
    };
    for user in file.dependents().skip(1).filter(is_user).take(MAX_INCLUDERS) {
        let warps = Warps::new(user);
        let uses = warps
            .native_width_uses()
            .into_iter()
            .filter(|used| file.of(used.root) == file && can_be_misused(used.width));
        if uses.filter(|&used| report(checker, &warps, used)).count() > 0 {
            break;
        }
    }
}

/// `gfx90a and gfx942 have 64`.
fn truth(builds: Builds) -> String {
    let verb = if builds.targets().count() == 1 { "has" } else { "have" };
    let lanes = builds.targets().next().map_or(0, |target| target.lanes);
    format!("{} {verb} {lanes}", builds.target_names())
}

fn report_constant<'c, 'p>(
    checker: &'c mut Checker<'p>,
    warps: &Warps<'p>,
    fault: &ConstantFault<'p>,
) -> Report<'c, 'p> {
    let ConstantFault { constant, evidence, builds, uses } = fault;
    let (name, lanes) = (constant.item.name().map_or("", Token::text), constant.lanes);
    let message = format!("`{name}` fixes a warp at {lanes} lanes, but {}", truth(*builds));
    let mut report = checker.report(Severity::Warning, constant.value, message);
    let mut users: Vec<Item<'p>> = uses.iter().filter_map(|token| token.item()).collect();
    users.dedup();
    for &token in uses {
        report.related(token, format!("`{name}` is used here"));
    }
    for user in users {
        let assumptions = warps.assumptions(user);
        for number in
            assumptions.iter().filter(|a| a.lanes == lanes && a.purpose != Purpose::Companion)
        {
            report.related(number.token, format!("This has to agree with `{name}`"));
        }
    }
    if let Some(evidence) = *evidence {
        report.related(evidence, describe_evidence(warps, evidence));
    }
    report
}

fn report_number<'c, 'p>(
    checker: &'c mut Checker<'p>,
    warps: &Warps<'p>,
    fault: WidthFault<'p>,
) -> Report<'c, 'p> {
    let Assumption { token, literal, lanes, purpose, .. } = fault.assumption;
    let subject = match purpose {
        Purpose::Lane => "This lane index",
        Purpose::LastLane => "This last lane",
        Purpose::WarpNumber => "This warp number",
        Purpose::WarpCount => "This count of warps",
        Purpose::Scale => "This count of threads",
        Purpose::FirstWarp => "This test",
        Purpose::Stride => "This stride",
        Purpose::ShuffleLoop => "This loop of shuffles",
        Purpose::ShuffleStep => "This series of shuffles",
        Purpose::LaneArray => "This array with a slot per lane",
        Purpose::BlockWidth { .. } => "This block shape",
        Purpose::Assertion => "This assertion",
        Purpose::Named | Purpose::Companion => "This value",
    };
    let severity = if fault.is_certain { Severity::Error } else { Severity::Warning };
    let message =
        format!("{subject} assumes that a warp has {lanes} lanes, but {}", truth(fault.builds));
    let mut report = checker.report(severity, literal, message);
    report.related(token, format!("`{}` is used as the warp size here", token.text()));
    report.related(fault.evidence, describe_evidence(warps, fault.evidence));
    report
}

fn describe_evidence<'p>(warps: &Warps<'p>, evidence: Token<'p>) -> String {
    let verb = if warps.follows_wave(evidence) {
        "is the hardware's width"
    } else {
        "works across the hardware's width"
    };
    format!("`{}` {verb}", evidence.text())
}
