//! Pairs the findings of two runs on one project.
//!
//! A finding is known by its rule and its place, so a new wording is no change.

use std::collections::{BTreeMap, BTreeSet};

use super::findings::{Finding, Place};

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Change {
    Gained,
    Lost,
    /// It is gone, but its place has become a related one of another finding of its rule.
    Merged,
    Severity {
        before: String,
    },
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Totals {
    pub errors: usize,
    pub warnings: usize,
}

pub struct Comparison {
    pub old: Totals,
    pub new: Totals,
    /// Sorted by place. Each has the new run's finding, where there is one.
    pub changes: Vec<(Change, Finding)>,
}

impl Comparison {
    pub fn new(old: Vec<Finding>, new: Vec<Finding>) -> Self {
        let (old_totals, new_totals) = (totals(&old), totals(&new));
        let (were_related, are_related) = (related_places(&old), related_places(&new));
        let mut unpaired: BTreeMap<Key, Vec<Finding>> = BTreeMap::new();
        for finding in old {
            unpaired.entry(key(&finding)).or_default().push(finding);
        }
        // Equal findings pair first, so that two at one place do not seem to swap severities.
        let mut differing = new;
        differing.retain(|finding| {
            let Some(here) = unpaired.get_mut(&key(finding)) else { return true };
            let same = here.iter().position(|old| old.severity == finding.severity);
            same.map(|index| here.remove(index)).is_none()
        });
        let mut changes = Vec::new();
        for finding in differing {
            let old = unpaired.get_mut(&key(&finding)).and_then(Vec::pop);
            let change = old.map(|old| Change::Severity { before: old.severity });
            changes.push((change.unwrap_or(Change::Gained), finding));
        }
        for (key, findings) in unpaired {
            let is_merged = are_related.contains(&key) && !were_related.contains(&key);
            let change = if is_merged { Change::Merged } else { Change::Lost };
            changes.extend(findings.into_iter().map(|finding| (change.clone(), finding)));
        }
        changes.sort_by_cached_key(|(_, finding)| key(finding));
        Self { old: old_totals, new: new_totals, changes }
    }
}

/// A place and a rule.
type Key = (Place, String);

fn key(finding: &Finding) -> Key {
    (finding.place.clone(), finding.rule.clone())
}

fn related_places(findings: &[Finding]) -> BTreeSet<Key> {
    let places =
        findings.iter().flat_map(|f| f.related.iter().map(|at| (at.clone(), f.rule.clone())));
    places.collect()
}

fn totals(findings: &[Finding]) -> Totals {
    let count = |severity| findings.iter().filter(|finding| finding.severity == severity).count();
    Totals { errors: count("error"), warnings: count("warning") }
}

#[cfg(test)]
pub(super) mod tests {
    use super::*;

    fn place(line: u32) -> Place {
        Place { path: "a.cu".to_owned(), line, column: 1 }
    }

    pub fn finding(line: u32, rule: &str, severity: &str) -> Finding {
        let [rule, severity, message] = [rule, severity, "Words"].map(str::to_owned);
        Finding { place: place(line), rule, severity, message, related: Vec::new() }
    }

    fn changes(old: &[Finding], new: &[Finding]) -> Vec<(u32, Change)> {
        let changes = Comparison::new(old.to_vec(), new.to_vec()).changes.into_iter();
        changes.map(|(change, finding)| (finding.place.line, change)).collect()
    }

    #[test]
    fn findings_are_gained_lost_or_changed_in_severity() {
        let old = [finding(1, "a", "error"), finding(2, "a", "error"), finding(4, "a", "info")];
        let new = [finding(2, "a", "warning"), finding(3, "a", "error"), finding(4, "a", "info")];
        let lowered = Change::Severity { before: "error".to_owned() };
        assert_eq!(changes(&old, &new), [(1, Change::Lost), (2, lowered), (3, Change::Gained)]);
        let comparison = Comparison::new(old.into(), new.into());
        assert_eq!(comparison.old, Totals { errors: 2, warnings: 0 });
        assert_eq!(comparison.new, Totals { errors: 1, warnings: 1 });
    }

    #[test]
    fn a_new_wording_is_no_change_and_another_rule_is_one() {
        let old = [finding(1, "a", "error")];
        let reworded = Finding { message: "Others".to_owned(), ..old[0].clone() };
        assert_eq!(changes(&old, &[reworded]), []);
        let new = [finding(1, "b", "error")];
        assert_eq!(changes(&old, &new), [(1, Change::Lost), (1, Change::Gained)]);
    }

    #[test]
    fn findings_at_one_place_are_counted() {
        let (error, warning) = (finding(1, "a", "error"), finding(1, "a", "warning"));
        let old = [error.clone(), warning.clone(), error.clone()];
        assert_eq!(changes(&old, &[warning, error]), [(1, Change::Lost)]);
    }

    #[test]
    fn a_finding_that_became_a_related_place_of_its_rule_is_merged() {
        let old = [finding(1, "a", "error"), finding(2, "a", "error"), finding(3, "b", "error")];
        let new = [Finding { related: vec![place(2), place(3)], ..old[0].clone() }];
        assert_eq!(changes(&old, &new), [(2, Change::Merged), (3, Change::Lost)]);
        // It was evidence for the other one all along.
        assert_eq!(changes(&[new[0].clone(), old[1].clone()], &new), [(2, Change::Lost)]);
    }
}
