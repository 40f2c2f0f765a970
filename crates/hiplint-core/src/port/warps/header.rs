//! The support header, which gives every GPU 32-lane warps, and the includes that find it.

use crate::facts::warp::support::{FILE_STEM, is_its_text};
use crate::port::generated::{common_folder, relative_include};
use crate::{Edit, File, FileKind, FilePath, Location, Project, Span, edits};

const TEXT: &str = include_str!("hiplint_warp.h");

/// Includes the header in these files, and creates it unless the project has it.
pub(super) fn bring_to<'p>(project: &'p Project, files: &[File<'p>]) -> Vec<Edit> {
    let includes_it = |file: File<'_>| {
        let mut includes = file.includes();
        includes.any(|(include, header)| {
            !include.is_conditional && header.is_some_and(File::is_support_header)
        })
    };
    let files: Vec<File<'p>> = files.iter().copied().filter(|&file| !includes_it(file)).collect();
    if files.is_empty() {
        return Vec::new();
    }
    let existing = project.files_of_kind(FileKind::Source).find(|file| file.is_support_header());
    let path = existing.map_or_else(|| new_path(project, &files), |header| header.path().clone());
    let includes =
        files.iter().filter_map(|&file| edits::add_include(file, &relative_include(file, &path)));
    let location = Location { path: path.clone(), span: Span::at(0) };
    includes
        .chain(
            project
                .peek(&path)
                .is_none()
                .then(|| Edit { location, text: TEXT.replace("\r\n", "\n") }),
        )
        .collect()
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
