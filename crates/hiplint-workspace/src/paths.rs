//! Between the system's paths and those with `/` that the core and the output use.

use std::path::{Component, Path, PathBuf};

/// `path` as seen from the absolute folder `base`, with no `.` or `..` left.
///
/// Links stay as they were named, except before a `..`, which leaves the folder that they lead to.
pub fn absolute(base: &Path, path: &Path) -> PathBuf {
    let mut result = PathBuf::new();
    for part in base.join(path).components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir => {
                if result.is_symlink() {
                    result = dunce::canonicalize(&result).unwrap_or(result);
                }
                result.pop();
            }
            _ => result.push(part),
        }
    }
    result
}

/// The way down from `folder` to `path`, if it lies inside and its name is Unicode.
pub fn within(folder: &Path, path: &Path) -> Option<String> {
    let rest = path.strip_prefix(folder).ok()?.to_str()?;
    Some(rest.replace(std::path::MAIN_SEPARATOR, "/"))
}

/// The way from `folder` to `path`, going up where it must. Both are absolute.
pub fn relative(folder: &Path, path: &Path) -> String {
    let way = folder
        .ancestors()
        .enumerate()
        .find_map(|(ups, ancestor)| Some("../".repeat(ups) + &within(ancestor, path)?));
    way.unwrap_or_else(|| path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/"))
}

/// Whether `path` is `folder` or lies in it. Both start at the root, which is the empty path.
pub(crate) fn is_under(folder: &str, path: &str) -> bool {
    folder.is_empty()
        || path.strip_prefix(folder).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}
