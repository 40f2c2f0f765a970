//! The settings as a user writes them, and how they become the core's.

use hiplint_core::{Settings, rules};
use serde::de::Error as _;
use serde::{Deserialize, Deserializer};

use super::{Glob, Release, RouteName, RuleName, SeverityName, Switch, Table, TargetName};

/// One layer of settings: a file, a command's flags, or an editor's.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Options {
    #[serde(deserialize_with = "at_least_one")]
    pub targets: Vec<TargetName>,
    pub rocm: Option<Release>,
    pub torch: Option<Release>,
    pub select: Option<Vec<RuleName>>,
    pub extend_select: Vec<RuleName>,
    pub ignore: Vec<RuleName>,
    pub exclude: Vec<Glob>,
    pub per_path_ignores: Table<Glob, Vec<RuleName>>,
    pub severity: Table<RuleName, SeverityName>,
    pub routes: Table<Glob, RouteName>,
    pub include_paths: Vec<String>,
    pub compile_commands: Option<String>,
    pub switches: Table<String, Switch>,
}

fn at_least_one<'de, D: Deserializer<'de>>(input: D) -> Result<Vec<TargetName>, D::Error> {
    let targets = Vec::deserialize(input)?;
    if targets.is_empty() {
        return Err(D::Error::custom("`targets` must name at least one GPU"));
    }
    Ok(targets)
}

impl Options {
    /// Reads an editor's settings, which have the keys and values of the file.
    pub fn from_json(value: &serde_json::Value) -> Result<Self, String> {
        Self::deserialize(value).map_err(|error| super::with_hint(&error.to_string()))
    }

    /// Lays this over the layers that `settings` already holds. Paths are the workspace's job.
    pub(crate) fn apply_to(&self, settings: &mut Settings) {
        if !self.targets.is_empty() {
            settings.targets.clear();
        }
        for TargetName(target) in &self.targets {
            if !settings.targets.contains(target) {
                settings.targets.push(target);
            }
        }
        settings.rocm = self.rocm.map_or(settings.rocm, |release| release.0);
        settings.torch = self.torch.map(|release| release.0).or(settings.torch);

        let selected = self.select.as_deref().map(rules_of).or(settings.rules.take());
        let (added, ignored) = (rules_of(&self.extend_select), rules_of(&self.ignore));
        let runs = |rule: &_| {
            (selected.as_ref().is_none_or(|selected| selected.contains(rule))
                || added.contains(rule))
                && !ignored.contains(rule)
        };
        settings.rules = Some(rules::ALL.iter().map(|rule| rule.name).filter(runs).collect());

        settings.exclude.extend(self.exclude.iter().map(|glob| glob.0.clone()));
        for (glob, names) in &self.per_path_ignores.0 {
            settings.per_path_ignores.push((glob.0.clone(), rules_of(names)));
        }
        for (RuleName(rules), severity) in &self.severity.0 {
            settings.severities.retain(|(name, _)| rules.iter().all(|rule| rule.name != *name));
            settings.severities.extend(rules.iter().map(|rule| (rule.name, severity.0)));
        }
        settings.routes.extend(self.routes.0.iter().map(|(glob, route)| (glob.0.clone(), route.0)));
        for (name, switch) in &self.switches.0 {
            settings.switches.retain(|(known, _)| known != name);
            settings.switches.push((name.clone(), switch.0));
        }
    }
}

fn rules_of(names: &[RuleName]) -> Vec<&'static str> {
    names.iter().flat_map(|name| name.0).map(|rule| rule.name).collect()
}
