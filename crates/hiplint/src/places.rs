//! Findings as people see them: by file name, line and column, not by byte offset.

use std::cell::RefCell;
use std::fmt;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use hiplint_core::{Edit, FilePath, Finding, Fix, FixLevel, LineIndex, Location, Span};
use rustc_hash::FxHashMap;

use crate::projects::OpenProject;
use crate::terminal::printable;

/// A line of more bytes is generated, and rebuilding it for each of its findings would be slow.
const LONGEST_PREVIEW: u32 = 1000;

/// A file that some finding or edit points into.
pub struct SourceFile {
    /// As the output spells it.
    pub name: String,
    /// Empty for a file that a fix would create.
    pub text: Arc<str>,
    pub exists: bool,
    pub lines: LineIndex,
    is_ascii: bool,
}

/// Both count from 1, and the column counts characters.
#[derive(Debug, Clone, Copy)]
pub struct Position {
    pub line: u32,
    pub column: u32,
}

impl SourceFile {
    pub fn new(name: String, text: Option<Arc<str>>) -> Self {
        let (exists, text) = (text.is_some(), text.unwrap_or_default());
        Self { name, exists, lines: LineIndex::new(&text), is_ascii: text.is_ascii(), text }
    }

    /// The text of a span, which is cut to what the file has.
    pub fn slice(&self, span: Span) -> &str {
        let end = self.text.floor_char_boundary(span.end as usize);
        &self.text[self.text.floor_char_boundary(span.start as usize).min(end)..end]
    }

    pub fn position(&self, offset: u32) -> Position {
        let line = self.lines.line_of(offset);
        let before = self.slice(Span::new(self.lines.line_span(line).start, offset));
        let column = if self.is_ascii { before.len() } else { before.chars().count() };
        Position { line: line + 1, column: column as u32 + 1 }
    }

    /// A line without its end. It counts from 1.
    pub fn line_span(&self, line: u32) -> Span {
        let span = self.lines.line_span(line - 1);
        let len = self.slice(span).trim_end_matches(['\n', '\r']).len();
        Span::new(span.start, span.start + len as u32)
    }
}

pub struct Place {
    pub file: Rc<SourceFile>,
    pub span: Span,
    pub start: Position,
    pub end: Position,
}

/// `path:line:column`, which terminals and editors make a link of.
impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}", printable(&self.file.name), self.start.line, self.start.column)
    }
}

/// Looks up one project's locations, and indexes each file's lines once.
pub struct Places<'a> {
    pub open: &'a OpenProject,
    base: PathBuf,
    files: RefCell<FxHashMap<FilePath, Rc<SourceFile>>>,
}

impl<'a> Places<'a> {
    /// Files are named from the folder `base`.
    pub fn new(open: &'a OpenProject, base: &Path) -> Self {
        Self { open, base: base.to_owned(), files: RefCell::default() }
    }

    pub fn file(&self, path: &FilePath) -> Rc<SourceFile> {
        let load =
            || SourceFile::new(self.open.name(&self.base, path), self.open.project.text(path));
        self.files.borrow_mut().entry(path.clone()).or_insert_with(|| load().into()).clone()
    }

    pub fn of(&self, location: &Location) -> Place {
        let (file, span) = (self.file(&location.path), location.span);
        Place { span, start: file.position(span.start), end: file.position(span.end), file }
    }

    /// Groups a fix's sorted edits by the lines that they touch. It stops at a generated line.
    pub fn hunks(&self, edits: &[Edit]) -> impl Iterator<Item = Hunk> {
        let line_at = |edit: &Edit, offset: u32| {
            let lines = &self.file(&edit.location.path).lines;
            Some(lines.line_span(lines.line_of(offset)))
                .filter(|line| line.len() <= LONGEST_PREVIEW)
        };
        let first_line = move |edit: &Edit| line_at(edit, edit.location.span.start);
        let share_a_line = move |a: &Edit, b: &Edit| {
            a.location.path == b.location.path
                && first_line(b).is_some_and(|line| Some(line) == line_at(a, a.location.span.end))
        };
        let groups = edits.chunk_by(share_a_line);
        groups.map_while(move |edits| first_line(&edits[0]).map(|_| self.hunk(edits)))
    }

    fn hunk(&self, edits: &[Edit]) -> Hunk {
        let Place { file, start, .. } = self.of(&edits[0].location);
        let last_line = self.of(&edits[edits.len() - 1].location).end.line;
        let lines = file.line_span(start.line).join(file.line_span(last_line));
        let (mut after, mut copied) = (String::new(), lines.start);
        for edit in edits {
            after += file.slice(Span::new(copied, edit.location.span.start));
            after += &edit.text;
            copied = edit.location.span.end;
        }
        after += file.slice(Span::new(copied, lines.end));
        Hunk { file, line: start.line, before: lines, after }
    }
}

/// Whole lines, before and after a fix.
pub struct Hunk {
    pub file: Rc<SourceFile>,
    pub line: u32,
    pub before: Span,
    pub after: String,
}

/// A finding that is ready to be printed.
pub struct Shown<'a> {
    pub finding: Finding,
    pub place: Place,
    pub places: &'a Places<'a>,
}

impl<'a> Shown<'a> {
    /// Merges each project's findings into one list, in the order of the files' names.
    pub fn sorted(projects: impl Iterator<Item = (&'a Places<'a>, Vec<Finding>)>) -> Vec<Self> {
        let mut all = Vec::new();
        for (places, findings) in projects {
            let show =
                |finding: Finding| Self { place: places.of(&finding.location), finding, places };
            all.extend(findings.into_iter().map(show));
        }
        all.sort_by(|a, b| a.key().cmp(&b.key()));
        // Two projects can both report a header that they share.
        all.dedup_by(|a, b| a.key() == b.key());
        all
    }

    /// Makes one finding of those that have one cause in a file. Whatever hides single places,
    /// as a baseline does, comes first.
    pub fn grouped(shown: Vec<Self>) -> Vec<Self> {
        let mut runs: Vec<(&Places, Vec<Finding>)> = Vec::new();
        for Self { finding, places, .. } in shown {
            match runs.last_mut().filter(|(last, _)| std::ptr::eq(*last, places)) {
                Some((_, findings)) => findings.push(finding),
                None => runs.push((places, vec![finding])),
            }
        }
        let runs = runs.into_iter();
        Self::sorted(
            runs.map(|(places, all)| {
                (places, hiplint_core::group_repeats(&places.open.project, all))
            }),
        )
    }

    fn key(&self) -> (&str, Span, &str, &str) {
        (&self.place.file.name, self.place.span, self.finding.rule.name, &self.finding.message)
    }

    /// A fix's edits, without those that come before the finding's line.
    pub fn edits_from_line<'f>(&self, fix: &'f Fix) -> &'f [Edit] {
        let line = self.place.file.line_span(self.place.start.line);
        let from = (&self.finding.location.path, line.start);
        let is_before = |edit: &Edit| (&edit.location.path, edit.location.span.start) < from;
        &fix.edits[fix.edits.partition_point(is_before)..]
    }

    /// The level of the fix that needs least trust.
    pub fn easiest_fix(&self) -> Option<FixLevel> {
        self.finding.fixes.iter().map(|fix| fix.level).min()
    }

    /// A hash of the finding's line, which survives moves, new indentation and new line ends.
    pub fn line_hash(&self) -> u64 {
        let file = &self.place.file;
        let line = file.slice(file.line_span(self.place.start.line));
        stable_hash(line.bytes().filter(|byte| !byte.is_ascii_whitespace()).take(HASHED_BYTES))
    }
}

/// Each finding on a line hashes it, which must not take long on a generated line of megabytes.
const HASHED_BYTES: usize = 4096;

/// FNV-1a. Baselines store its values, so it can never change.
pub fn stable_hash(bytes: impl Iterator<Item = u8>) -> u64 {
    bytes.fold(0xcbf2_9ce4_8422_2325, |hash, byte| {
        (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3)
    })
}
