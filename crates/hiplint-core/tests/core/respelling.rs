//! Every fixture gives the same findings when it is spelt in another way that means the same.

use std::collections::BTreeMap;

use hiplint_core::{FileKind, FixLevel, Severity};
use hiplint_syntax::{SourceFile, Token, TokenKind};

pub(crate) type Files = BTreeMap<String, String>;

/// For each finding its path, how many tokens come before it, its rule, severity and fixes.
fn findings(files: &Files) -> Vec<(String, usize, &'static str, Severity, Vec<FixLevel>)> {
    let borrowed: Vec<_> = files.iter().map(|(path, text)| (&**path, &**text)).collect();
    let project = crate::project(&borrowed);
    let checked = hiplint_core::check(&project, project.paths(), Some(FixLevel::Manual));
    assert_eq!(checked.panics, []);
    let summary = |finding: hiplint_core::Finding| {
        let path = finding.location.path;
        let tokens = project.file(&path).into_iter().flat_map(|file| file.syntax().all_tokens());
        let before =
            tokens.filter(|token| token.span().start < finding.location.span.start).count();
        let levels = finding.fixes.iter().map(|fix| fix.level).collect();
        (path.to_string(), before, finding.rule.name, finding.severity, levels)
    };
    checked.findings.into_iter().map(summary).collect()
}

fn keeps_findings(respell: impl Fn(&str, &str) -> String) {
    let mut respelt_any = false;
    for files in crate::fixtures::all_files() {
        let respelt: Files =
            files.iter().map(|(path, text)| (path.clone(), respell(path, text))).collect();
        if respelt != files {
            respelt_any = true;
            let (before, after) = (findings(&files), findings(&respelt));
            let lost: Vec<_> = before.iter().filter(|finding| !after.contains(finding)).collect();
            let new: Vec<_> = after.iter().filter(|finding| !before.contains(finding)).collect();
            let shown = lost.iter().chain(&new).next().map_or("", |finding| &respelt[&finding.0]);
            assert!(before == after, "lost: {lost:?}\nnew: {new:?}\n{shown}");
        }
    }
    assert!(respelt_any);
}

/// A source with other text for some of its tokens.
pub(crate) fn with_tokens(
    path: &str,
    text: &str,
    respell: impl Fn(Token<'_>) -> Option<String>,
) -> String {
    let file = SourceFile::new(text.into());
    let is_source = FileKind::of(path) == Some(FileKind::Source);
    let mut tokens: Vec<Token<'_>> = file.all_tokens().filter(|_| is_source).collect();
    tokens.sort_by_key(|token| token.span());
    let mut respelt = text.to_owned();
    for token in tokens.into_iter().rev() {
        if let Some(spelling) = respell(token) {
            respelt.replace_range(token.span().range(), &spelling);
        }
    }
    respelt
}

#[test]
fn windows_line_ends() {
    keeps_findings(|_, text| text.replace("\r\n", "\n").replace('\n', "\r\n"));
}

#[test]
fn mixed_line_ends_and_none_at_the_end() {
    keeps_findings(|_, text| {
        let lines = text.lines().zip(["\n", "\r\n"].into_iter().cycle());
        lines.flat_map(|(line, end)| [line, end]).collect::<String>().trim_end().to_owned()
    });
}

#[test]
fn tabs() {
    keeps_findings(|path, text| {
        let is_source = FileKind::of(path) == Some(FileKind::Source);
        let spaced = if is_source { text.replace("\n  ", "\n\t") } else { text.to_owned() };
        with_tokens(path, &spaced, |token| token.is(",").then(|| ",\t".to_owned()))
    });
}

#[test]
fn line_continuations() {
    keeps_findings(|path, text| {
        // A suppression covers a line, so it does see the difference.
        let has_suppression = text.contains("hiplint:");
        with_tokens(path, text, |token| {
            let is_joint = matches!(token.text(), "," | "==" | "=" | "&&" | "return" | "define");
            (is_joint && !has_suppression).then(|| format!("{} \\\n", token.text()))
        })
    });
}

#[test]
fn digit_separators() {
    keeps_findings(|path, text| {
        with_tokens(path, text, |token| {
            let number = Some(token.text()).filter(|_| token.kind() == TokenKind::Number)?;
            let at = if number.starts_with("0x") { 3 } else { 1 };
            let is_between_digits = number
                .as_bytes()
                .get(at - 1..=at)?
                .iter()
                .all(|digit| digit.is_ascii_digit() || (at == 3 && digit.is_ascii_hexdigit()));
            is_between_digits.then(|| format!("{}'{}", &number[..at], &number[at..]))
        })
    });
}

#[test]
fn raw_strings() {
    keeps_findings(|path, text| {
        with_tokens(path, text, |token| {
            let inside = token.text().strip_prefix('"')?.strip_suffix('"')?;
            let is_plain =
                !inside.contains('\\') && !token.follows("include") && !token.follows("extern");
            is_plain.then(|| format!(" R\"x({inside})x\""))
        })
    });
}

#[test]
fn a_line_for_each_token() {
    keeps_findings(|path, text| {
        let has_suppression = text.contains("hiplint:");
        with_tokens(path, text, |token| {
            // A launch's brackets stay together, and PyTorch's translator knows `a::b` only as one word.
            let is_free = !token.is("::")
                && !token.precedes("::")
                && token.directive().is_none()
                && !token.text().contains(['<', '>', '@', '$']);
            (is_free && !has_suppression).then(|| format!("{}\n", token.text()))
        })
    });
}
