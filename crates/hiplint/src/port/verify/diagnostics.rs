//! Reads clang's errors, each with the places that lead to it.

use std::path::Path;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Point<'a> {
    pub path: &'a Path,
    /// Both count from 1, and the column counts bytes.
    pub line: u32,
    pub column: u32,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Diagnostic<'a> {
    pub message: &'a str,
    /// Its own place, the uses that instantiate it, and the includes that reach it, in that order.
    pub points: Vec<Point<'a>>,
}

pub fn errors(output: &str) -> Vec<Diagnostic<'_>> {
    let mut errors: Vec<(Diagnostic<'_>, Vec<Point<'_>>)> = Vec::new();
    // clang names the includes only when they differ from the last diagnostic's.
    let (mut includes, mut is_listing) = (Vec::new(), false);
    for line in output.lines() {
        if let Some(place) = line.strip_prefix("In file included from ") {
            if !std::mem::replace(&mut is_listing, true) {
                includes.clear();
            }
            includes.extend(point(place.trim_end_matches(':')));
            continue;
        }
        is_listing = false;
        let kinds = ["error: ", "note: "].into_iter();
        let Some((at, kind)) = kinds.filter_map(|kind| Some((line.find(kind)?, kind))).min() else {
            continue;
        };
        let (head, mut message) = (&line[..at], &line[at + kind.len()..]);
        let mut own = point(head.trim_end_matches("fatal ").trim_end_matches([':', ' ']));
        if kind == "note: " {
            let leads_there = ["requested here", "called by", "required here", "first required"]
                .iter()
                .any(|own| message.contains(own));
            if let Some((last, _)) = errors.last_mut().filter(|_| leads_there) {
                last.points.extend(own);
            }
        } else if !message.starts_with("too many errors") {
            // The code generator puts the place after the word.
            if let Some((place, rest)) = message.split_once(": ").filter(|_| own.is_none())
                && let Some(found) = point(place)
            {
                (own, message) = (Some(found), rest);
            }
            errors.push((
                Diagnostic { message, points: own.into_iter().collect() },
                includes.clone(),
            ));
        }
    }
    for (error, includes) in &mut errors {
        error.points.extend(includes.iter().rev());
    }
    errors.into_iter().map(|(error, _)| error).collect()
}

/// Reads `path:line` and `path:line:column`.
fn point(text: &str) -> Option<Point<'_>> {
    let number = |text: &'_ str| text.parse::<u32>().ok();
    let (rest, last) = text.rsplit_once(':')?;
    let last = number(last)?;
    Some(match rest.rsplit_once(':').and_then(|(path, line)| Some((path, number(line)?))) {
        Some((path, line)) => Point { path: Path::new(path), line, column: last },
        None => Point { path: Path::new(rest), line: last, column: 1 },
    })
}

/// What errors with one cause have in common.
pub fn cause(message: &str) -> &str {
    ["; did you mean", " (aka "]
        .iter()
        .fold(message, |own, rest| own.split(rest).next().unwrap_or(own))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_error_in_a_header_leads_back_to_its_use() {
        let output = "In file included from /p/a.cu:2:\n\
            In file included from /r/all.h:7:\n\
            /r/sum.h:30:5: error: no member named 'x' in 'S'\n\
            /p/a.cu:9:3: note: in instantiation of function template 'f<S>' requested here\n\
            /p/a.cu:4:8: note: 'S' declared here\n\
            fatal error: too many errors emitted, stopping now\n\
            error: /p/a.cu:12:0: local memory exceeds limit\n";
        let errors = errors(output);
        let lines: Vec<u32> = errors[0].points.iter().map(|point| point.line).collect();
        assert_eq!((errors[0].message, lines), ("no member named 'x' in 'S'", vec![30, 9, 7, 2]));
        assert_eq!(
            (errors[1].message, errors[1].points[0].line),
            ("local memory exceeds limit", 12)
        );
        assert_eq!(errors.len(), 2);
    }
}
