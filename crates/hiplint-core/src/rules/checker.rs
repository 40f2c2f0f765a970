//! What a rule is handed: the file to check, and a way to report.

use std::rc::Rc;

use hiplint_semantic::lanes::Warps;
use hiplint_syntax::Located;

use crate::{Edit, File, Finding, Fix, FixLevel, Location, Project, Related, Rule, Severity, fix};

pub struct Checker<'p> {
    pub file: File<'p>,
    /// Shared, so that each rule builds on what the ones before it worked out.
    pub warps: Rc<Warps<'p>>,
    fixes: Option<FixLevel>,
    rule: &'static Rule,
    findings: Vec<Finding>,
}

impl<'p> Checker<'p> {
    pub(crate) fn new(file: File<'p>, fixes: Option<FixLevel>) -> Self {
        Self {
            file,
            warps: Rc::new(Warps::new(file)),
            fixes,
            rule: super::ALL[0],
            findings: Vec::new(),
        }
    }

    /// The rule whose findings are raised from now on.
    pub(crate) fn set_rule(&mut self, rule: &'static Rule) {
        self.rule = rule;
    }

    pub(crate) fn run(&mut self, rule: &'static Rule) {
        self.set_rule(rule);
        (rule.check)(self);
    }

    pub(crate) fn into_findings(self) -> Vec<Finding> {
        self.findings
    }

    /// Whether anybody will look at fixes of this level.
    pub fn wants(&self, level: FixLevel) -> bool {
        self.fixes >= Some(level)
    }

    /// Raises a finding. It may stand in another file if a related location is in this one.
    /// Findings of one rule at one place become one, with all of their related locations.
    pub fn report(
        &mut self,
        severity: Severity,
        at: impl Located<'p>,
        message: impl Into<String>,
    ) -> Report<'_, 'p> {
        let finding = self.findings.push_mut(Finding {
            rule: self.rule,
            severity,
            location: Location::of(at),
            message: message.into(),
            related: Vec::new(),
            fixes: Vec::new(),
        });
        Report { finding, project: self.file.project(), fixes: self.fixes }
    }
}

/// A finding that can still be given evidence and fixes.
pub struct Report<'c, 'p> {
    finding: &'c mut Finding,
    project: &'p Project,
    fixes: Option<FixLevel>,
}

impl<'p> Report<'_, 'p> {
    pub fn related(&mut self, at: impl Located<'p>, message: impl Into<String>) -> &mut Self {
        self.finding.related.push(Related { location: Location::of(at), message: message.into() });
        self
    }

    /// Offers a fix, best first. `edits` runs only if fixes of this level are wanted, and returns
    /// `None` where there turns out to be no right fix.
    pub fn fix<E: IntoIterator<Item = Edit>>(
        &mut self,
        level: FixLevel,
        title: impl Into<String>,
        edits: impl FnOnce() -> Option<E>,
    ) -> &mut Self {
        let edits = (self.fixes >= Some(level)).then(edits).flatten();
        self.shared_fix(edits.and_then(|edits| fix::make_fix(self.project, title, level, edits)))
    }

    /// Offers a fix from [`Project::make_fix`] that other findings offer too.
    pub fn shared_fix(&mut self, fix: Option<Fix>) -> &mut Self {
        self.finding.fixes.extend(fix.filter(|fix| self.fixes >= Some(fix.level)));
        self
    }
}
