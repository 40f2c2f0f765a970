//! Each finding as the page wants it: with its source, its fixes and the effort that it takes.

use hiplint_core::{Edit, Fix};
use rustc_hash::FxHashMap;
use serde::Serialize;

use super::effort::{Effort, Unported};
use crate::excerpt::Excerpt;
use crate::places::{Hunk, Place, Shown};

const CONTEXT_LINES: u32 = 2;
const MAX_RELATED: usize = 6;
const MAX_FIXES: usize = 2;
/// One fix can change a whole file, and each finding in that file offers it.
const MAX_HUNKS: usize = 4;
const MAX_HUNK_LINES: usize = 12;

/// Strings, each stored once. Findings share paths, messages and the lines around them.
#[derive(Default)]
pub struct Texts(FxHashMap<String, Text>);

#[derive(Clone, Copy, Serialize)]
struct Text(usize);

impl Texts {
    fn add(&mut self, text: &str) -> Text {
        let next = Text(self.0.len());
        self.0.get(text).copied().unwrap_or_else(|| *self.0.entry(text.to_owned()).or_insert(next))
    }

    pub fn into_list(self) -> Vec<String> {
        let mut texts: Vec<(String, Text)> = self.0.into_iter().collect();
        texts.sort_unstable_by_key(|(_, index)| index.0);
        texts.into_iter().map(|(text, _)| text).collect()
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Entry {
    path: Text,
    rule: Text,
    message: Text,
    severity: &'static str,
    effort: Effort,
    is_port_only: bool,
    source: Source,
    related: Vec<Evidence>,
    more_related: usize,
    fixes: Vec<Proposal>,
}

impl Entry {
    pub fn new(shown: &Shown, unported: &Unported, texts: &mut Texts) -> Self {
        let Shown { finding, place, places } = shown;
        let related = finding.related.iter().take(MAX_RELATED).map(|related| {
            let place = places.of(&related.location);
            let (path, message) = (texts.add(&place.file.name), texts.add(&related.message));
            Evidence { path, message, source: Source::new(&place, 0, texts) }
        });
        let related = related.collect();
        let fixes = finding.fixes.iter().take(MAX_FIXES);
        Self {
            related,
            more_related: finding.related.len().saturating_sub(MAX_RELATED),
            fixes: fixes.map(|fix| Proposal::new(shown, fix, texts)).collect(),
            path: texts.add(&place.file.name),
            rule: texts.add(finding.rule.name),
            message: texts.add(&finding.message),
            severity: finding.severity.name(),
            effort: unported.effort_of(shown),
            is_port_only: unported.is_port_only(shown),
            source: Source::new(place, CONTEXT_LINES, texts),
        }
    }
}

#[derive(Serialize)]
struct Evidence {
    path: Text,
    message: Text,
    source: Source,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Source {
    first_line: u32,
    lines: Vec<Text>,
    marked_line: u32,
    /// In UTF-16 units, which JavaScript counts.
    mark: [usize; 2],
}

impl Source {
    fn new(Place { file, span, start, .. }: &Place, context: u32, texts: &mut Texts) -> Self {
        let line = file.line_span(start.line);
        let [from, to] = [span.start, span.end].map(|at| (at - line.start) as usize);
        let excerpt_of = |number: u32| {
            let focus = if number == start.line { from } else { 0 };
            Excerpt::new(file.slice(file.line_span(number)), focus)
        };
        let first_line = start.line.saturating_sub(context).max(1);
        let last_line = file.lines.line_of(file.text.len().saturating_sub(1) as u32) + 1;
        let numbers = first_line..=(start.line + context).min(last_line.max(start.line));
        Self {
            first_line,
            lines: numbers.map(|number| texts.add(&excerpt_of(number).text())).collect(),
            marked_line: start.line,
            mark: [from, to]
                .map(|at| excerpt_of(start.line).text_before(at).encode_utf16().count()),
        }
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Proposal {
    title: Text,
    level: &'static str,
    hunks: Vec<Change>,
    edits: usize,
    is_cut: bool,
}

impl Proposal {
    /// A small fix is shown whole, and a large one by what it does from the finding's line on.
    fn new(shown: &Shown, fix: &Fix, texts: &mut Texts) -> Self {
        let hunks_of = |edits: &[Edit], most: usize| -> Vec<Hunk> {
            shown.places.hunks(edits).take(most).collect()
        };
        let mut hunks = hunks_of(&fix.edits, MAX_HUNKS + 1);
        let mut is_cut = hunks.len() > MAX_HUNKS;
        if is_cut {
            let from_line = shown.edits_from_line(fix);
            hunks = hunks_of(if from_line.is_empty() { &fix.edits } else { from_line }, 1);
        }
        let hunks: Vec<Change> = hunks.iter().map(|h| Change::new(h, texts, &mut is_cut)).collect();
        is_cut |= hunks.is_empty();
        let (title, level) = (texts.add(&fix.title), fix.level.name());
        Self { title, level, hunks, edits: fix.edits.len(), is_cut }
    }
}

#[derive(Serialize)]
struct Change {
    path: Text,
    line: u32,
    before: Vec<Text>,
    after: Vec<Text>,
}

impl Change {
    fn new(hunk: &Hunk, texts: &mut Texts, is_cut: &mut bool) -> Self {
        let [mut before, mut after] = [hunk.file.slice(hunk.before), &hunk.after]
            .map(|text| text.lines().collect::<Vec<&str>>());
        // An inserted line comes with the one that it was put beside, which does not change.
        while !before.is_empty() && before.last() == after.last() {
            before.pop();
            after.pop();
        }
        let same = before.iter().zip(&after).take_while(|(a, b)| a == b).count();
        let [before, after] = [before, after].map(|lines| {
            *is_cut |= lines.len() - same > MAX_HUNK_LINES;
            let lines = lines.iter().skip(same).take(MAX_HUNK_LINES);
            lines.map(|line| texts.add(&Excerpt::new(line, 0).text())).collect()
        });
        Self { path: texts.add(&hunk.file.name), line: hunk.line + same as u32, before, after }
    }
}
