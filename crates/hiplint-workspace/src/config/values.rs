//! The values of settings. Each checks itself, whether it comes from a file, a flag or an editor.

use std::fmt;
use std::marker::PhantomData;
use std::str::FromStr;

use hiplint_core::{PathPattern, Route, Rule, Severity, Vendor, near_miss, rules};
use hiplint_mappings::Version;
use hiplint_mappings::targets::{TARGETS, Target};
use serde::de::{self, Deserialize, Deserializer, MapAccess, Visitor};

/// Says that `name` is no `noun`, and what might have been meant.
pub(super) fn unknown(noun: &str, name: &str, known: &[&str]) -> String {
    match near_miss(name, known.iter().copied()) {
        Some(near) => format!("unknown {noun} `{name}`; did you mean `{near}`?"),
        None => format!("unknown {noun} `{name}`; expected one of: {}", known.join(", ")),
    }
}

fn choose<T>(
    noun: &str,
    name: &str,
    choices: impl Iterator<Item = (&'static str, T)>,
) -> Result<T, String> {
    let mut known = Vec::new();
    for (choice, value) in choices {
        if choice == name.trim() {
            return Ok(value);
        }
        known.push(choice);
    }
    Err(unknown(noun, name, &known))
}

/// One rule, or every rule for `ALL`.
#[derive(Debug, Clone, Copy)]
pub struct RuleName(pub &'static [&'static Rule]);

impl RuleName {
    pub const ALL: &str = "ALL";
}

impl FromStr for RuleName {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        if name.eq_ignore_ascii_case(Self::ALL) {
            return Ok(Self(rules::ALL));
        }
        choose("rule", name, rules::ALL.chunks(1).map(|one| (one[0].name, Self(one))))
    }
}

#[derive(Debug, Clone, Copy)]
pub struct TargetName(pub &'static Target);

impl FromStr for TargetName {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        // Features, as in `gfx90a:xnack-`, change nothing that is checked.
        let name = name.split(':').next().unwrap_or(name);
        let known = TARGETS.iter().map(|target| (target.name, Self(target)));
        // All targets look alike, so the nearest name is no hint.
        choose("target", name, known.clone()).map_err(|_| {
            let names: Vec<&str> = known.map(|(name, _)| name).collect();
            format!("unknown target `{name}`; expected one of: {}", names.join(", "))
        })
    }
}

#[derive(Debug, Clone, Copy)]
pub struct SeverityName(pub Severity);

impl FromStr for SeverityName {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        choose("severity", name, Severity::ALL.into_iter().map(|s| (s.name(), Self(s))))
    }
}

#[derive(Debug, Clone, Copy)]
pub struct RouteName(pub Route);

impl FromStr for RouteName {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        choose("route", name, Route::ALL.into_iter().map(|route| (route.name(), Self(route))))
    }
}

/// The vendor whose build defines a macro.
#[derive(Debug, Clone, Copy)]
pub struct Switch(pub Option<Vendor>);

impl Switch {
    pub const CHOICES: [(&str, Self); 3] = [
        ("amd", Self(Some(Vendor::Amd))),
        ("nvidia", Self(Some(Vendor::Nvidia))),
        ("none", Self(None)),
    ];
}

impl FromStr for Switch {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        choose("vendor", name, Self::CHOICES.into_iter())
    }
}

#[derive(Debug, Clone)]
pub struct Glob(pub PathPattern);

impl FromStr for Glob {
    type Err = String;

    fn from_str(glob: &str) -> Result<Self, String> {
        // People on Windows write `third_party\cub`, and nobody escapes a character here.
        PathPattern::new(&glob.replace('\\', "/"))
            .map(Self)
            .map_err(|error| format!("`{glob}` is not a valid glob: {}", error.kind()))
    }
}

#[derive(Debug, Clone, Copy)]
pub struct Release(pub Version);

impl FromStr for Release {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        text.trim().parse().map(Self)
    }
}

/// Parses inside the visitor, so that an error carries the place of the value itself.
struct FromText<T>(&'static str, PhantomData<T>);

impl<T: FromStr<Err = String>> Visitor<'_> for FromText<T> {
    type Value = T;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.0)
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<T, E> {
        text.parse().map_err(E::custom)
    }
}

macro_rules! deserialize_from_text {
    ($($value:ty: $expected:literal,)*) => {$(
        impl<'de> Deserialize<'de> for $value {
            fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
                input.deserialize_str(FromText($expected, PhantomData))
            }
        }
    )*};
}

deserialize_from_text! {
    RuleName: "a rule's name",
    TargetName: "a target such as \"gfx942\"",
    SeverityName: "\"error\", \"warning\" or \"info\"",
    RouteName: "a route such as \"hip\"",
    Switch: "\"amd\", \"nvidia\" or \"none\"",
    Glob: "a glob",
    // As a number, 2.10 would be read as 2.1.
    Release: "a release in quotes, such as \"7.1\"",
}

/// A table's entries in the order in which they were written.
#[derive(Debug, Clone)]
pub struct Table<K, V>(pub Vec<(K, V)>);

impl<K, V> Default for Table<K, V> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<'de, K: Deserialize<'de>, V: Deserialize<'de>> Visitor<'de> for Table<K, V> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a table")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut entries: A) -> Result<Self, A::Error> {
        while let Some(entry) = entries.next_entry()? {
            self.0.push(entry);
        }
        Ok(self)
    }
}

impl<'de, K: Deserialize<'de>, V: Deserialize<'de>> Deserialize<'de> for Table<K, V> {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        input.deserialize_map(Self::default())
    }
}
