//! The support header, which gives every GPU 32-lane warps, and the includes that find it.

use hiplint_project::support_header::{FILE_STEM, is_its_text};
use hiplint_semantic::lanes::support::NAMESPACE;

use crate::port::generated::common_folder;
use crate::port::runtime::at_the_top;
use crate::{Edit, File, FileKind, FilePath, Location, Project, Span, edits};

const TEXT: &str = include_str!("hiplint_warp.h");

/// Includes the header in the files where these edits use it, and creates it unless the project
/// has it. The edits are sorted.
pub(super) fn bring_to(project: &Project, edits: &[Edit]) -> Vec<Edit> {
    let uses = edits.iter().filter(|edit| edit.text.contains(NAMESPACE));
    let mut needs: Vec<(File<'_>, u32)> = uses
        .filter_map(|edit| Some((project.file(&edit.location.path)?, edit.location.span.start)))
        .collect();
    needs.dedup_by_key(|&mut (file, _)| file);
    // Its namespace cannot be opened inside another, or in a function, so it must be there already.
    let outer: Vec<_> = needs.iter().flat_map(|&(file, _)| including_in_brackets(file)).collect();
    needs.extend(outer);
    needs.retain(|(file, _)| {
        let mut includes = file.includes();
        !includes
            .any(|(include, own)| !include.is_conditional && own.is_some_and(File::is_warp_header))
    });
    if needs.is_empty() {
        return Vec::new();
    }
    let files: Vec<File<'_>> = needs.iter().map(|&(file, _)| file).collect();
    let existing = project
        .files_of_kind(FileKind::Source)
        .find(|file| file.is_warp_header() && project.may_share_header(file.path()));
    let path = existing.map_or_else(|| new_path(project, &files), |header| header.path().clone());
    let includes = needs.iter().map(|&(file, first_use)| {
        let line = format!("#include {}\n", edits::quoted_path(file.folder(), &path));
        // A macro that is defined above an include may be used in that header.
        let usual = edits::insert_in_preamble(file, &line);
        if usual.location.span.start <= first_use { usual } else { at_the_top(file, &line) }
    });
    let location = Location { path: path.clone(), span: Span::at(0) };
    let creation = || Edit { location, text: TEXT.replace("\r\n", "\n") };
    includes.chain(project.peek(&path).is_none().then(creation)).collect()
}

/// The files that include this one inside brackets, and where.
fn including_in_brackets(file: File<'_>) -> impl Iterator<Item = (File<'_>, u32)> {
    file.includers().filter_map(move |includer| {
        let is_in_brackets = |&offset: &u32| {
            let mut groups = includer
                .syntax()
                .code()
                .top_level()
                .filter_map(|open| Some(open.through(open.partner()?)));
            groups.any(|group| group.span().contains(offset))
        };
        let includes = includer.includes().filter(|&(_, own)| own == Some(file));
        Some((includer, includes.map(|(include, _)| include.name.start).find(is_in_brackets)?))
    })
}

/// Beside the headers that need it, if any do, so that it is installed with them.
fn new_path(project: &Project, files: &[File<'_>]) -> FilePath {
    let has_header = files.iter().any(|file| file.is_header());
    let folder = common_folder(files.iter().copied().filter(|file| file.is_header() == has_header));
    let mut path = format!("{folder}{FILE_STEM}.h");
    for number in 2.. {
        if project.peek(&path).is_none_or(|text| is_its_text(&text)) {
            break;
        }
        path = format!("{folder}{FILE_STEM}_{number}.h");
    }
    path.into()
}
