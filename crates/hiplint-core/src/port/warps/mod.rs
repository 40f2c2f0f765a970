//! Warps: which code keeps 32 lanes, and the edits that make it.

mod decide;
pub(super) mod header;
mod pin;

use hiplint_project::threads;
use hiplint_semantic::lane_groups::{self, Group, Links, Reach};
use hiplint_semantic::lanes::support;
use hiplint_semantic::sides;
use rustc_hash::{FxHashMap, FxHashSet};

use self::decide::Verdict;
use self::pin::Obstacle;
use super::Port;
use crate::{
    Edit, File, Finding, Fix, FixLevel, Location, Project, Related, Route, Severity, edits, fix,
    rules,
};

const KEEP_32: &str = "Keep 32-lane warps";
/// The rules whose findings 32-lane warps fix.
pub(super) const RULES: [&str; 2] = ["hardcoded-warp-size", "narrow-lane-mask"];

/// What `port` does about warps in one round.
#[derive(Default)]
pub(super) struct Plan {
    pub(super) fix: Option<Fix>,
    /// How many kernels it gives 32-lane warps.
    pub(super) kernels: usize,
    /// Why groups that need 32 lanes cannot have them.
    pub(super) obstacles: Vec<Finding>,
    /// The code of those groups.
    pub(super) left_alone: Vec<Location>,
}

/// `findings` are those of the port's paths.
pub(super) fn plan(port: &Port<'_>, findings: &[Finding]) -> Plan {
    let (project, Port { paths, keeps_cuda, .. }) = (port.rewrite.project(), port);
    let mut plan = Plan::default();
    if !RULES.iter().all(|name| project.settings().runs(name)) {
        return plan;
    }
    let files: Vec<File<'_>> = paths.iter().filter_map(|path| project.file(path)).collect();
    let asked: FxHashSet<File<'_>> = files.iter().copied().collect();
    let links = Links::new(project);
    let mut edits = Vec::new();
    let seeds = threads::map(&files, |&file| lane_groups::seeds_in(file)).concat();
    for group in
        lane_groups::groups(&links, &seeds).into_iter().take_while(|_| !project.is_cancelled())
    {
        let reach = Reach::of(&links, &group);
        match decide::decide(&links, &group, &reach, findings) {
            Verdict::Native(masks) => edits.extend(masks.into_iter().filter_map(|mask| {
                let file = project.file_of(mask);
                let is_for_amd_alone = file.route() == Route::Hip
                    || (file.route() == Route::Cuda && !keeps_cuda && asked.contains(&file));
                let native = format!("{}::{}()", support::NAMESPACE, support::NATIVE_MASK);
                let text = if is_for_amd_alone { "__activemask()" } else { &native };
                (!file.settings().excludes(file.path())).then(|| edits::replace(mask, text))
            })),
            Verdict::Keep32 => match pin::edits(&links, &group, &reach, findings) {
                Ok(pinning) if pinning.is_empty() => {}
                Ok(pinning) => {
                    plan.kernels += group.kernels(&links).count();
                    edits.extend(pinning);
                }
                Err(obstacle) => {
                    plan.obstacles.extend(finding(&group, obstacle));
                    plan.left_alone
                        .extend(reach.items.iter().map(|&item| Location::of(item.tokens())));
                }
            },
        }
    }
    plan.fix = with_support(project, edits);
    plan
}

/// Those of `sorted` whose places are in a group's code, in no order.
fn among<'s, T>(
    reach: &Reach<'_>,
    sorted: &'s [T],
    place: fn(&T) -> &Location,
) -> impl Iterator<Item = &'s T> {
    let spans =
        reach.spans.iter().flat_map(|(&path, spans)| spans.iter().map(move |span| (path, span)));
    spans.flat_map(move |(path, span)| {
        let before =
            |at| sorted.partition_point(|it| (&*place(it).path, place(it).span.start) < (path, at));
        &sorted[before(span.start)..before(span.end)]
    })
}

fn findings_in<'f>(reach: &Reach<'_>, sorted: &'f [Finding]) -> impl Iterator<Item = &'f Finding> {
    among(reach, sorted, |finding| &finding.location)
}

fn finding(group: &Group<'_>, Obstacle { location, reason }: Obstacle) -> Option<Finding> {
    let related =
        group.sites.iter().map(|site| Location::of(site.token)).filter(|at| *at != location);
    Some(Finding {
        rule: rules::find(RULES[0])?,
        severity: Severity::Warning,
        message: format!("This code may need 32-lane warps, which `port` cannot keep: {}", reason?),
        related: related
            .map(|location| Related { location, message: "Left as it is".to_owned() })
            .collect(),
        location,
        fixes: Vec::new(),
    })
}

fn with_support(project: &Project, mut edits: Vec<Edit>) -> Option<Fix> {
    // `table[warpSize].warpSize` is replaced whole.
    edits.sort_by_key(|edit| {
        (
            edit.location.path.clone(),
            edit.location.span.start,
            !edit.location.span.is_empty(),
            std::cmp::Reverse(edit.location.span.end),
        )
    });
    edits.dedup_by(|inner, outer| {
        inner.location.path == outer.location.path
            && inner.location.span.start < outer.location.span.end
    });
    edits.extend(header::bring_to(project, &edits));
    fix::make_fix(project, KEEP_32, FixLevel::Manual, edits)
}

/// Adds "Keep 32-lane warps" to the findings that it fixes.
pub(crate) fn offer_32_lane_warps(project: &Project, findings: &mut [Finding]) {
    let wants_it =
        |finding: &Finding| RULES.contains(&finding.rule.name) && finding.severity > Severity::Info;
    if !findings.iter().any(wants_it) || project.is_cancelled() {
        return;
    }
    let links = Links::new(project);
    let places = |finding: &Finding| -> Vec<Location> {
        let related = finding.related.iter().map(|related| related.location.clone());
        related.chain([finding.location.clone()]).collect()
    };
    let wanting: Vec<usize> = (0..findings.len()).filter(|&at| wants_it(&findings[at])).collect();
    let item_at =
        |place: Location| project.file(&place.path)?.syntax().token_at(place.span.start)?.item();
    let mut seeds: Vec<_> =
        wanting.iter().flat_map(|&at| places(&findings[at])).filter_map(item_at).collect();
    // A launch stands for its kernel.
    let called = seeds.iter().flat_map(|&seed| links.called_by(seed).to_vec());
    let kernels: Vec<_> =
        called.filter(|&item| sides::is_kernel(project.file_of(item), item)).collect();
    seeds.extend(kernels);
    let groups = lane_groups::groups(&links, &seeds);
    let reaches: Vec<Reach<'_>> = groups.iter().map(|group| Reach::of(&links, group)).collect();
    let mut made: FxHashMap<Vec<usize>, Option<Fix>> = FxHashMap::default();
    let mut spots: Vec<(Location, usize)> = (wanting.iter())
        .flat_map(|&at| places(&findings[at]).into_iter().map(move |place| (place, at)))
        .collect();
    spots.sort();
    let mut concerned = vec![Vec::new(); findings.len()];
    for (group, reach) in reaches.iter().enumerate() {
        among(reach, &spots, |(place, _)| place).for_each(|&(_, at)| concerned[at].push(group));
    }
    for at in wanting.into_iter().take_while(|_| !project.is_cancelled()) {
        concerned[at].dedup();
        let fix = made.entry(std::mem::take(&mut concerned[at])).or_insert_with_key(|concerned| {
            let edits = concerned
                .iter()
                .map(|&g| pin::edits(&links, &groups[g], &reaches[g], findings).ok());
            with_support(project, edits.collect::<Option<Vec<_>>>()?.concat())
        });
        findings[at].fixes.extend(fix.clone());
    }
}
