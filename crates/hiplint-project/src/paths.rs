//! Paths from a project's root, as text.

/// Paths are short, so this beats a search that is made for long text.
fn last(path: &str, byte: u8) -> Option<usize> {
    path.bytes().rposition(|own| own == byte)
}

/// The folder of a path, without a closing `/`. It is empty at the root.
pub fn folder_of(path: &str) -> &str {
    last(path, b'/').map_or("", |at| &path[..at])
}

pub fn file_name(path: &str) -> &str {
    last(path, b'/').map_or(path, |at| &path[at + 1..])
}

/// Whether the path ends in a dot and one of these, in any letter case.
pub fn has_extension(path: &str, extensions: &[&str]) -> bool {
    let own = last(path, b'.').map_or("", |at| &path[at + 1..]);
    extensions.iter().any(|extension| extension.eq_ignore_ascii_case(own))
}

/// The folder and those around it, innermost first, down to the root.
pub fn ancestors(folder: &str) -> impl Iterator<Item = &str> + Clone {
    std::iter::successors(Some(folder), |folder| (!folder.is_empty()).then(|| folder_of(folder)))
}

/// Whether `path` is `folder`, or lies in it.
pub fn is_within(path: &str, folder: &str) -> bool {
    let rest = path.strip_prefix(folder);
    rest.is_some_and(|rest| folder.is_empty() || rest.is_empty() || rest.starts_with('/'))
}

/// `None` if the path leaves the project.
pub fn joined(folder: &str, relative: &str) -> Option<String> {
    let mut path = String::with_capacity(folder.len() + relative.len() + 1);
    for text in [folder, relative] {
        let mut start = 0;
        for end in memchr::memchr_iter(b'/', text.as_bytes()).chain([text.len()]) {
            match &text[start..end] {
                "" | "." => {}
                ".." if path.is_empty() => return None,
                ".." => path.truncate(last(&path, b'/').unwrap_or(0)),
                part => path.extend([if path.is_empty() { "" } else { "/" }, part]),
            }
            start = end + 1;
        }
    }
    Some(path)
}

/// How many folders up, and then how many down.
pub fn distance(from: &str, to: &str) -> (usize, usize) {
    let parts = |path| str::split(path, '/').filter(|part| !part.is_empty());
    let shared = parts(from).zip(parts(to)).take_while(|(a, b)| a == b).count();
    (parts(from).count() - shared, parts(to).count() - shared)
}

/// Folders of other people's code, whose switches say nothing about the project's build.
const FOREIGN_FOLDERS: [&str; 10] = [
    "3rdparty",
    "_deps",
    "dependencies",
    "deps",
    "extern",
    "external",
    "externals",
    "third-party",
    "third_party",
    "thirdparty",
];

/// Whether `folder` holds other people's code, as seen from the folder `from`.
pub fn is_foreign(folder: &str, from: &str) -> bool {
    let mut own = from.split('/');
    let mut apart = folder.split('/').skip_while(|&part| own.next() == Some(part));
    apart.any(|part| FOREIGN_FOLDERS.iter().any(|folder| folder.eq_ignore_ascii_case(part)))
}
