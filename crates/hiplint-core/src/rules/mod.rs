//! The rules, one to a file, and their registry.

/// A kind of fault. Its name is public: settings, suppressions and baselines refer to it.
#[derive(Debug, PartialEq, Eq)]
pub struct Rule {
    pub name: &'static str,
}

pub static ALL: &[&Rule] = &[];
