//! The ways in which a build file names sources.

use crate::facts::includes::joined;

/// Stands for a variable whose value is not known.
pub(super) const UNKNOWN: char = '\0';

/// How sure it is that a pattern means a file that it fits.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::facts) enum Precision {
    /// Little more than the extension is known: `${dir}/*.cu`.
    Vague,
    Plain,
}

#[derive(Debug)]
pub(super) struct Pattern {
    /// Over paths from the root, with `*` within a part and `**` for any number of parts.
    parts: Vec<String>,
    pub(super) precision: Precision,
}

impl Pattern {
    /// `written` stands in a build file whose paths start at `folder`.
    pub(super) fn new(folder: &str, written: &str, exists: &dyn Fn(&str) -> bool) -> Self {
        let (start, rest) = written.split_once('/').unwrap_or(("", written));
        let has_unknown_start = start.contains(UNKNOWN) || written.starts_with([UNKNOWN, '/']);
        let is_glob = written.contains('*');
        let anchored = joined(folder, written).filter(|_| !has_unknown_start);
        let is_literal = |part: &str| !part.contains(['*', UNKNOWN]);
        let is_plain = anchored.as_ref().is_some_and(|_| !written.contains(UNKNOWN))
            || written.split('/').any(|part| is_literal(part) && !part.starts_with('.'));
        let path = match anchored {
            Some(path) if is_glob || exists(&path) => path,
            // The build file puts a folder of its own in front.
            _ => {
                let tail = if has_unknown_start { rest } else { written };
                let tail = tail.rsplit_once("./").map_or(tail, |(_, tail)| tail);
                let is_near = !is_plain || !(tail.contains('/') || written.contains("../"));
                format!("{}/**/{tail}", if is_near { folder } else { "" })
            }
        };
        let parts = path.split('/').filter(|part| !part.is_empty());
        Self {
            parts: parts.map(|part| part.replace(UNKNOWN, "*")).collect(),
            precision: if is_plain { Precision::Plain } else { Precision::Vague },
        }
    }

    /// The one file name that it fits, unless it has a wildcard there.
    pub(super) fn file_name(&self) -> Option<&str> {
        self.parts.last().map(String::as_str).filter(|name| !name.contains('*'))
    }

    pub(super) fn fits(&self, path: &[&str]) -> bool {
        let fits_part = |pattern: &String, part: &&str| {
            wildcard(pattern.as_bytes(), part.as_bytes(), |&c| c == b'*', |a, b| a == b)
        };
        wildcard(&self.parts, path, |part| part == "**", fits_part)
    }
}

/// Matches a sequence against one with wildcards, going back only to the last of them.
fn wildcard<P, T>(
    pattern: &[P],
    items: &[T],
    is_wild: impl Fn(&P) -> bool,
    fits: impl Fn(&P, &T) -> bool,
) -> bool {
    let (mut at, mut item, mut resume) = (0, 0, None);
    while item < items.len() {
        match (pattern.get(at), resume) {
            (Some(part), _) if is_wild(part) => {
                at += 1;
                resume = Some((at, item));
            }
            (Some(part), _) if fits(part, &items[item]) => (at, item) = (at + 1, item + 1),
            (_, Some((after_wild, taken))) => {
                (at, item) = (after_wild, taken + 1);
                resume = Some((at, item));
            }
            (_, None) => return false,
        }
    }
    pattern[at..].iter().all(is_wild)
}

/// Replaces each `${NAME}` and `$(NAME)` with its value, or with [`UNKNOWN`].
pub(super) fn expand<'v>(word: &str, value_of: impl Fn(&str) -> Option<&'v str>) -> String {
    let mut expanded = String::new();
    let mut rest = word;
    while let Some((before, after)) = rest.split_once('$') {
        expanded += before;
        let Some(inside) = after.strip_prefix(['{', '(']) else {
            rest = after;
            continue;
        };
        let (name, after) = inside.split_once(['}', ')']).unwrap_or((inside, ""));
        match value_of(name) {
            Some(value) => expanded += value,
            None => expanded.push(UNKNOWN),
        }
        rest = after;
    }
    expanded + rest
}

#[cfg(test)]
mod tests {
    use super::*;

    fn fits(folder: &str, written: &str, path: &str) -> Option<Precision> {
        let pattern = Pattern::new(folder, &expand(written, |_| None), &|own| own == "a/k.cu");
        pattern.fits(&path.split('/').collect::<Vec<_>>()).then_some(pattern.precision)
    }

    #[test]
    fn patterns_fit_the_files_that_they_may_mean() {
        assert_eq!(fits("a", "k.cu", "a/k.cu"), Some(Precision::Plain));
        assert_eq!(fits("a", "k.cu", "a/b/k.cu"), None);
        assert_eq!(fits("a", "m.cu", "a/b/m.cu"), Some(Precision::Plain));
        assert_eq!(fits("hip", "../cuda/*.cu", "cuda/k.cu"), Some(Precision::Plain));
        assert_eq!(fits("hip", "../cuda/*.cu", "cuda/more/k.cu"), None);
        assert_eq!(fits("a", "${ROOT}/src/**/*.cu", "src/x/y/k.cu"), Some(Precision::Plain));
        assert_eq!(fits("a", "${dir}/*.cu", "a/b/k.cu"), Some(Precision::Vague));
        assert_eq!(fits("a", "${name}.cu", "b/k.cu"), None);
    }
}
