//! What to do instead, for names and headers that HIP lacks or treats differently.

use crate::Counterpart;

/// The first advice in `data/advice.tsv` with a pattern that fits `name`.
///
/// A pattern with a `*` fits only what HIP lacks, so that it can name a whole family.
pub(crate) fn find(name: &str, hip: Counterpart) -> Option<&'static str> {
    let fits =
        |pattern: &str| pattern == name || hip == Counterpart::Missing && glob(pattern, name);
    let rows = include_str!("../data/advice.tsv").lines().filter(|line| !line.starts_with('#'));
    let mut rows = rows.filter_map(|line| line.split_once('\t')).skip(1);
    rows.find(|(patterns, _)| patterns.split(' ').any(fits)).map(|(_, advice)| advice)
}

/// Whether `name` fits `pattern`, in which each `*` stands for any text.
pub fn glob(pattern: &str, name: &str) -> bool {
    let Some((head, tail)) = pattern.split_once('*') else { return pattern == name };
    name.strip_prefix(head).is_some_and(|rest| (0..=rest.len()).any(|at| glob(tail, &rest[at..])))
}
