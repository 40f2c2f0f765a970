//! Where a generated header goes, and how other files name it.

use super::runtime::at_the_top;
use crate::{Edit, File, FileKind, FilePath, Location, Project, Span, edits};

/// A kind of header that `port` writes.
pub(super) struct Kind {
    /// Its file's name without `.h`, and without the number that it gets where that is taken.
    pub(super) stem: &'static str,
    pub(super) is_its_text: fn(&str) -> bool,
}

impl Kind {
    /// The header of this kind that the files can share, or else the place for a new one: beside
    /// the headers that need it, if any do, so that it is installed with them.
    pub(super) fn path_for(&self, project: &Project, files: &[File<'_>]) -> FilePath {
        let existing = project.files_of_kind(FileKind::Source).find(|file| {
            file.file_name().starts_with(self.stem)
                && file.is_support_header()
                && project.may_share_header(file.path())
        });
        if let Some(header) = existing {
            return header.path().clone();
        }
        let has_header = files.iter().any(|file| file.is_header());
        let users = files.iter().copied().filter(|file| file.is_header() == has_header);
        let start = common_folder(users) + self.stem;
        let mut path = format!("{start}.h");
        for number in 2.. {
            if project.peek(&path).is_none_or(|text| (self.is_its_text)(&text)) {
                break;
            }
            path = format!("{start}_{number}.h");
        }
        path.into()
    }
}

/// Includes the header at `path` above `first_use`.
pub(super) fn include(file: File<'_>, path: &str, first_use: u32) -> Edit {
    let line = format!("#include {}\n", edits::quoted_path(file.folder(), path));
    // A macro that is defined above an include may be used in that header.
    let usual = edits::insert_in_preamble(file, &line);
    if usual.location.span.start <= first_use { usual } else { at_the_top(file, &line) }
}

/// The files that include this one inside brackets, and where. A generated header cannot be
/// opened in a namespace or a function, so they must have included it by then.
pub(super) fn including_in_brackets(file: File<'_>) -> impl Iterator<Item = (File<'_>, u32)> {
    file.includers().filter_map(move |includer| {
        let includes = includer.includes().filter(|&(_, own)| own == Some(file));
        let mut places = includes.map(|(include, _)| include.name.start);
        Some((includer, places.find(|&offset| is_in_brackets(includer, offset))?))
    })
}

pub(super) fn is_in_brackets(file: File<'_>, offset: u32) -> bool {
    let code = file.syntax().code();
    let mut groups = code.top_level().filter_map(|open| Some(open.through(open.partner()?)));
    groups.any(|group| group.span().contains(offset))
}

/// Creates the file at `path`.
pub(super) fn creation(path: &FilePath, text: String) -> Edit {
    Edit { location: Location { path: path.clone(), span: Span::at(0) }, text }
}

/// The deepest folder that holds all of the files. It ends in `/`, unless it is the root.
pub(super) fn common_folder<'p>(mut files: impl Iterator<Item = File<'p>>) -> String {
    let mut common = files.next().map_or(Vec::new(), |file| folders(file.path()));
    for file in files {
        common.truncate(shared_len(&common, &folders(file.path())));
    }
    common.iter().flat_map(|folder| [folder, "/"]).collect()
}

fn folders(path: &str) -> Vec<&str> {
    path.rsplit_once('/').map_or(Vec::new(), |(folder, _)| folder.split('/').collect())
}

fn shared_len(a: &[&str], b: &[&str]) -> usize {
    a.iter().zip(b).take_while(|(a, b)| a == b).count()
}
