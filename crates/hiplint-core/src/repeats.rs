//! Makes one finding of those that one cause has in a file.
//!
//! Rules report each place, and suppressions, baselines, fixes and the editor work on those.
//! Only what is printed is grouped, so hiding one place never hides another.

use std::sync::Arc;

use hiplint_mappings::{Availability, Version};
use hiplint_semantic::cuda_names;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::{File, Finding, Fix, FixLevel, Project, Related, Severity, Span, fix};

/// How many of a group's other names its message gives.
const NAMES_SHOWN: usize = 3;

/// Which of a rule's findings in a file have one cause.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Cause {
    /// None: each is a fault of its own.
    Place,
    /// Those that say the same.
    Message,
    /// Those that point at the same name or header.
    Name,
    /// As `Name`, and those whose names belong to one feature that HIP lacks.
    Feature,
    /// All of them.
    Rule,
}

/// A rule, what its findings share, and how `--fix` treats them.
type Key<'a> = (&'static str, Shared<'a>, Option<FixLevel>);

/// A message, a name or a feature, and the release that brings that feature, if one does.
type Shared<'a> = (&'a str, Option<Version>);

/// Groups findings that are sorted by place. A group stands at the first of its most severe
/// places, and has the others as related ones.
pub fn group_repeats(project: &Project, findings: Vec<Finding>) -> Vec<Finding> {
    let mut grouped = Vec::new();
    let mut findings = findings.into_iter().peekable();
    while let Some(first) = findings.next() {
        let path = first.location.path.clone();
        let mut in_file = vec![first];
        in_file.extend(std::iter::from_fn(|| findings.next_if(|f| f.location.path == path)));
        match project.file(&path) {
            Some(file) => grouped.extend(group_in(file, in_file)),
            None => grouped.extend(in_file),
        }
    }
    grouped
}

/// For each of the findings, which are sorted by place, what it shares with those of its rule that
/// have the same cause in any file.
pub fn causes(project: &Project, findings: &[Finding]) -> Vec<String> {
    let mut causes = Vec::new();
    for own in findings.chunk_by(|a, b| a.location.path == b.location.path) {
        let file = project.file(&own[0].location.path);
        let features = file.map(|file| features(file, own, 1)).unwrap_or_default();
        for finding in own {
            let shared = file.and_then(|file| shared(file, finding, &features));
            causes.push(match shared.unwrap_or_default() {
                (cause, Some(release)) => format!("{cause} {release}"),
                (cause, None) => cause.to_owned(),
            });
        }
    }
    causes
}

fn shared<'a>(
    file: File<'a>,
    finding: &'a Finding,
    features: &FxHashMap<Span, Shared<'static>>,
) -> Option<Shared<'a>> {
    let name = name_at(file, finding).map(|name| (name, None));
    match finding.rule.cause {
        Cause::Place => None,
        Cause::Message => Some((&*finding.message, None)),
        Cause::Name => name,
        Cause::Feature => features.get(&finding.location.span).copied().or(name),
        Cause::Rule => Some(("", None)),
    }
}

fn group_in(file: File<'_>, findings: Vec<Finding>) -> Vec<Finding> {
    let features = features(file, &findings, 2);
    let mut known: FxHashMap<Key<'_>, usize> = FxHashMap::default();
    let mut firsts = Vec::new();
    for (index, finding) in findings.iter().enumerate() {
        let shared = shared(file, finding, &features);
        // A group is fixed whole or not at all. Not every output works out the manual fixes.
        let level = finding.fixes.first().map(|fix| fix.level).filter(|&l| l < FixLevel::Manual);
        let key = shared.map(|shared| (finding.rule.name, shared, level));
        firsts.push(key.map_or(index, |key| *known.entry(key).or_insert(index)));
    }
    let mut groups = vec![Vec::new(); findings.len()];
    for (finding, first) in findings.into_iter().zip(firsts) {
        groups[first].push(finding);
    }
    let mut merged: Vec<Finding> = groups.into_iter().filter_map(|all| merge(file, all)).collect();
    merged.sort_by(|a, b| a.location.cmp(&b.location));
    merged
}

/// The feature of each name and header in the file that HIP lacks, if `least` findings need it.
fn features(
    file: File<'_>,
    findings: &[Finding],
    least: usize,
) -> FxHashMap<Span, Shared<'static>> {
    if findings.iter().filter(|finding| finding.rule.cause == Cause::Feature).count() < least {
        return FxHashMap::default();
    }
    let oldest = file.settings().rocm;
    let mut known = FxHashMap::default();
    let mut features = FxHashMap::default();
    for used in
        cuda_names::cuda_uses(file, &|symbol| symbol.availability(oldest) != Availability::Always)
    {
        let feature = *known.entry(used.symbol.text).or_insert_with(|| used.symbol.feature());
        let since = match used.symbol.availability(oldest) {
            Availability::From(first) => Some(first.version),
            Availability::Always | Availability::Never => None,
        };
        features.insert(used.token.span(), (feature, since));
    }
    features
}

/// The name that a finding points at, or the header without its quotes or angle brackets.
fn name_at<'p>(file: File<'p>, finding: &Finding) -> Option<&'p str> {
    let is_about_names = matches!(finding.rule.cause, Cause::Name | Cause::Feature);
    let text = file.text().get(finding.location.span.range()).filter(|_| is_about_names)?;
    Some(text.trim_matches(['<', '>', '"']))
}

fn merge(file: File<'_>, mut others: Vec<Finding>) -> Option<Finding> {
    let worst: Severity = others.iter().map(|finding| finding.severity).max()?;
    let mut lead = others.remove(others.iter().position(|finding| finding.severity == worst)?);
    if others.is_empty() {
        return Some(lead);
    }
    lead.message = format!("{} ({})", lead.message, extent(file, &lead, &others));
    for (rank, fix) in lead.fixes.iter_mut().enumerate() {
        if let Some(whole) = fix_for_all(file.project(), fix, rank, &others) {
            *fix = whole;
        }
    }
    let places = others.iter().map(|other| Related {
        location: other.location.clone(),
        message: match name_at(file, other) {
            Some(name) => format!("`{name}` is used here too"),
            None => "The same holds here too".to_owned(),
        },
    });
    lead.related.extend(places.chain(others.iter().flat_map(|other| other.related.clone())));
    let mut seen = FxHashSet::default();
    lead.related.retain(|related| seen.insert(related.location.clone()));
    Some(lead)
}

/// Says how far a group reaches, for the outputs that show no related places.
fn extent(file: File<'_>, lead: &Finding, others: &[Finding]) -> String {
    let places = match others.len() {
        1 => "and 1 more place in this file".to_owned(),
        count => format!("and {count} more places in this file"),
    };
    let mut seen = FxHashSet::from_iter(name_at(file, lead));
    let names = others.iter().filter_map(|other| name_at(file, other));
    let names: Vec<String> =
        names.filter(|&name| seen.insert(name)).map(|name| format!("`{name}`")).collect();
    match names.len() {
        0 => places,
        1..=NAMES_SHOWN => format!("{places}, with {}", names.join(", ")),
        _ => format!("{places}, with {} and others", names[..NAMES_SHOWN].join(", ")),
    }
}

/// One fix with the edits of `own` and of each other finding's fix of that rank, if they agree.
fn fix_for_all(project: &Project, own: &Fix, rank: usize, others: &[Finding]) -> Option<Fix> {
    let is_alike = |fix: &&Fix| fix.level == own.level;
    let fixes: Vec<&Fix> =
        others.iter().map(|other| other.fixes.get(rank).filter(is_alike)).collect::<Option<_>>()?;
    let title = match fixes.iter().all(|fix| fix.title == own.title) {
        true => own.title.clone(),
        false => format!("{}, and fix the other places", own.title),
    };
    // Thousands of findings may share one long fix.
    let mut seen = FxHashSet::default();
    let distinct = fixes.into_iter().chain([own]).filter(|f| seen.insert(Arc::as_ptr(&f.edits)));
    fix::make_fix(project, title, own.level, distinct.flat_map(|fix| fix.edits.iter().cloned()))
}
