//! `file:` URIs and paths. Editors differ in what they escape, so URIs are never compared to paths.

use std::path::{Path, PathBuf};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

use crate::lsp::Uri;

const ESCAPED: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b':').remove(b'-').remove(b'.').remove(b'_').remove(b'~');

pub fn to_path(uri: &Uri) -> Option<PathBuf> {
    let path = PathBuf::from(decode(uri.as_ref(), cfg!(windows))?);
    path.is_absolute().then(|| hiplint_workspace::paths::absolute(&path, Path::new("")))
}

pub fn from_path(path: &Path) -> Uri {
    encode(&path.to_string_lossy(), cfg!(windows)).into()
}

fn decode(uri: &str, windows: bool) -> Option<String> {
    let (_, rest) =
        uri.split_once(':').filter(|(scheme, _)| scheme.eq_ignore_ascii_case("file"))?;
    let rest = percent_decode_str(rest).decode_utf8().ok()?;
    let (host, path) = match rest.strip_prefix("//") {
        Some(rest) => rest.split_at(rest.find('/')?),
        None => ("", &*rest),
    };
    match (matches!(host, "" | "localhost"), windows) {
        (true, false) => Some(path.to_owned()),
        (false, false) => None,
        (true, true) => Some(path.strip_prefix('/')?.replace('/', "\\")),
        (false, true) => Some(format!("//{host}{path}").replace('/', "\\")),
    }
}

fn encode(path: &str, windows: bool) -> String {
    let path = if windows { path.replace('\\', "/") } else { path.to_owned() };
    let start = match path.strip_prefix('/') {
        Some(rest) if rest.starts_with('/') => "file:",
        Some(_) => "file://",
        None => "file:///",
    };
    format!("{start}{}", utf8_percent_encode(&path, ESCAPED))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_survive_the_round_trip() {
        for (path, windows, uri) in [
            ("/a b/é#[1]%.cu", false, "file:///a%20b/%C3%A9%23%5B1%5D%25.cu"),
            ("C:\\src\\a.cu", true, "file:///C:/src/a.cu"),
            ("\\\\server\\share\\a.cu", true, "file://server/share/a.cu"),
        ] {
            assert_eq!(encode(path, windows), uri);
            assert_eq!(decode(uri, windows).as_deref(), Some(path));
        }
    }

    #[test]
    fn other_spellings_are_understood() {
        assert_eq!(decode("file:/a b/é.cu", false).as_deref(), Some("/a b/é.cu"));
        assert_eq!(decode("FILE://localhost/a.cu", false).as_deref(), Some("/a.cu"));
        assert_eq!(decode("file:///c%3A/a.cu", true).as_deref(), Some("c:\\a.cu"));
        assert_eq!(decode("untitled:/a.cu", false), None);
    }
}
