//! The rules, one to a file, and their registry.

mod assumed_wave64;
mod checker;
mod constexpr_warp_size;
mod error_code_clash;
mod error_code_number;
mod error_text_match;
mod hardcoded_warp_size;
mod host_warp_size;
mod narrow_lane_mask;
mod native_width;
mod not_analyzed;
pub(crate) mod unused_suppression;

use std::fmt;

pub use checker::{Checker, Report};

/// In the order in which they run.
pub static ALL: &[&Rule] = &[
    &error_code_clash::RULE,
    &error_code_number::RULE,
    &error_text_match::RULE,
    &hardcoded_warp_size::RULE,
    &assumed_wave64::RULE,
    &narrow_lane_mask::RULE,
    &host_warp_size::RULE,
    &constexpr_warp_size::RULE,
    &unused_suppression::RULE,
    // It runs after the others, which find out what has to be skipped.
    &not_analyzed::RULE,
];

pub fn find(name: &str) -> Option<&'static Rule> {
    ALL.iter().copied().find(|rule| rule.name == name)
}

/// A kind of fault. Its name is public: settings, suppressions and baselines refer to it.
pub struct Rule {
    pub name: &'static str,
    doc_lines: &'static [&'static str],
    check: fn(&mut Checker<'_>),
}

impl Rule {
    fn lines(&self) -> impl Iterator<Item = &'static str> {
        self.doc_lines.iter().map(|line| line.strip_prefix(' ').unwrap_or(line))
    }

    /// One sentence.
    pub fn summary(&self) -> &'static str {
        self.lines().next().unwrap_or_default()
    }

    /// Markdown without a title. It starts with the summary.
    pub fn docs(&self) -> String {
        self.lines().flat_map(|line| [line, "\n"]).collect()
    }
}

impl PartialEq for Rule {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl Eq for Rule {}

impl fmt::Debug for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name)
    }
}

/// Declares `RULE`. The doc comment is what users read: `explain`, the rule's page and SARIF's
/// help all come from it.
macro_rules! declare_rule {
    ($(#[doc = $line:literal])+ $name:literal, $check:expr) => {
        $(#[doc = $line])+
        pub(crate) static RULE: $crate::Rule =
            $crate::Rule { name: $name, doc_lines: &[$($line),+], check: $check };
    };
}
use declare_rule;
