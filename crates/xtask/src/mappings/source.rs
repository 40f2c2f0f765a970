//! Reads names and enumerators out of the vendors' headers.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use hiplint_syntax::{SourceFile, Token};

pub type Names = BTreeSet<String>;

pub fn read(path: &Path) -> Result<SourceFile> {
    let bytes = fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
    Ok(SourceFile::new(String::from_utf8_lossy(&bytes).into()))
}

/// The identifiers outside comments and strings.
pub fn identifiers(file: &SourceFile) -> Names {
    file.names().map(str::to_owned).collect()
}

/// The identifiers of the C headers in a folder and below it.
pub fn folder_identifiers(folder: &Path) -> Result<Names> {
    let mut names = Names::new();
    let entries = fs::read_dir(folder).with_context(|| format!("cannot read {}", folder.display()));
    for entry in entries? {
        let path = entry?.path();
        if path.is_dir() {
            // These C++ libraries are large, and are not listed name by name.
            if !["cccl", "cub", "cuda", "thrust"].iter().any(|library| path.ends_with(library)) {
                names.extend(folder_identifiers(&path)?);
            }
        } else if path.extension().is_some_and(|extension| extension == "h") {
            names.extend(identifiers(&read(&path)?));
        }
    }
    Ok(names)
}

/// The enumerators with a literal value, in the enum that starts with `first`.
pub fn enumerators(file: &SourceFile, first: &str) -> Result<Vec<(String, u32)>> {
    let body = file.occurrences(first).find_map(|token| {
        token.previous().filter(|brace| brace.is("{") && token.precedes("="))?.inside()
    });
    let with_value = |name: Token<'_>| {
        let value = name.next().filter(|sign| sign.is("="))?.next()?;
        Some((name.text().to_owned(), value.text().parse().ok()?))
    };
    let body = body.with_context(|| format!("no enum starts with `{first}`"))?;
    Ok(body.iter().filter_map(with_value).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn enumerators_come_from_the_declaration() {
        let file = SourceFile::new(
            "int f() { return ok; }\nenum E { ok = 0, /* gone = 1, */ bad = 7, last };".into(),
        );
        assert_eq!(enumerators(&file, "ok").unwrap(), [("ok".into(), 0), ("bad".into(), 7)]);
        assert!(enumerators(&file, "bad").is_err());
    }
}
