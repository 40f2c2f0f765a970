//! Prose about the macros that compilers and frameworks define, which are in no library's table.

/// A macro's name and its note, which is whole sentences with code in backticks.
pub fn all() -> impl Iterator<Item = (&'static str, &'static str)> {
    let rows = include_str!("../data/macro-notes.tsv").lines().skip(1);
    rows.filter_map(|row| row.split_once('\t'))
        .flat_map(|(names, note)| names.split(' ').map(move |name| (name, note)))
}
