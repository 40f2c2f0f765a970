//! The small project around files that belong to none: themselves and what they include.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use hiplint_core::FileKind;

use crate::{paths, read_text};

/// `files` and all that they include, beside the includer or in `include_paths`.
///
/// `unsaved` is the text of the first file, where it is not the one on the disk.
pub(crate) fn with_includes(
    files: &[PathBuf],
    unsaved: Option<&str>,
    include_paths: &[PathBuf],
) -> BTreeSet<PathBuf> {
    let mut found: BTreeSet<PathBuf> = files.iter().cloned().collect();
    let mut unread = files.to_vec();
    while let Some(file) = unread.pop() {
        let text = match unsaved {
            Some(text) if files.first() == Some(&file) => text.into(),
            _ => read_text(&file).unwrap_or_default(),
        };
        for name in text.split(['\n', '\r']).filter_map(included_name) {
            let folders = file.parent().into_iter().chain(include_paths.iter().map(|p| &**p));
            let mut candidates = folders.map(|folder| paths::absolute(folder, Path::new(&name)));
            if let Some(header) = candidates.find(|path| path.is_file())
                && found.insert(header.clone())
            {
                unread.push(header);
            }
        }
    }
    found
}

/// The deepest folder that holds all the files.
pub(crate) fn common_folder(files: &BTreeSet<PathBuf>) -> PathBuf {
    let folders = files.first().into_iter().flat_map(|file| file.ancestors().skip(1));
    let mut shared = folders.filter(|folder| files.iter().all(|file| file.starts_with(folder)));
    shared.next().map(Path::to_owned).unwrap_or_default()
}

/// This only chooses files to offer: the core decides what is really included.
fn included_name(line: &str) -> Option<String> {
    let operand = line.trim_start().strip_prefix('#')?.trim_start().strip_prefix("include")?;
    let (name, _) = operand.trim_start().strip_prefix(['"', '<'])?.split_once(['"', '>'])?;
    let name = name.replace('\\', "/");
    (Path::new(&name).is_relative() && FileKind::of(&name).is_some()).then_some(name)
}
