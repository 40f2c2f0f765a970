//! `cargo xtask generate`: writes the rules' pages from their doc comments, and the settings' schema.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use hiplint_core::explain::{self, Topic};

use crate::schema;

const FOLDER: &str = "docs/rules";
const NOTICE: &str = "<!-- Written by `cargo xtask generate`, from the rules' doc comments. -->";

pub fn run() -> Result<()> {
    let folder = crate::root().join(FOLDER);
    fs::create_dir_all(&folder)?;
    for (name, page) in stale(&folder)? {
        let path = folder.join(&name);
        match &page {
            Some(page) => fs::write(&path, page),
            None => fs::remove_file(&path),
        }
        .with_context(|| format!("cannot change {}", path.display()))?;
        println!(
            "{} {FOLDER}/{}",
            if page.is_some() { "Wrote" } else { "Removed" },
            name.display()
        );
    }
    fs::write(crate::root().join(schema::FILE), schema::text()).context("cannot write the schema")
}

fn pages() -> BTreeMap<PathBuf, String> {
    let mut index = String::from(
        "# Rules\n\n`hiplint explain RULE` prints the same pages in the terminal.\n\n\
         | Rule | What it finds |\n|---|---|\n",
    );
    let mut pages = BTreeMap::new();
    for rule in explain::sorted_rules() {
        let (name, summary) = (rule.name, rule.summary().replace('|', "\\|"));
        index += &format!("| [{name}]({name}.md) | {summary} |\n");
        pages.insert(format!("{name}.md").into(), Topic::Rule(rule).markdown());
    }
    pages.insert("README.md".into(), index);
    pages.into_iter().map(|(name, page)| (name, format!("{NOTICE}\n\n{page}"))).collect()
}

/// The files that must change, each with its new text, or `None` for a page whose rule is gone.
fn stale(folder: &Path) -> Result<BTreeMap<PathBuf, Option<String>>> {
    let mut changes: BTreeMap<_, _> =
        pages().into_iter().map(|(name, page)| (name, Some(page))).collect();
    for entry in
        fs::read_dir(folder).with_context(|| format!("cannot read {}", folder.display()))?
    {
        let entry = entry?;
        let name = PathBuf::from(entry.file_name());
        // Git may have changed the line ends.
        let text = fs::read_to_string(entry.path()).unwrap_or_default().replace("\r\n", "\n");
        match changes.get(&name) {
            Some(Some(page)) if *page == text => drop(changes.remove(&name)),
            None if text.starts_with(NOTICE) => drop(changes.insert(name, None)),
            _ => {}
        }
    }
    Ok(changes)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_rule_pages_are_up_to_date() {
        let stale: Vec<_> = stale(&crate::root().join(FOLDER)).unwrap().into_keys().collect();
        assert!(stale.is_empty(), "{stale:?} in {FOLDER} are stale: run `cargo xtask generate`");
    }

    #[test]
    fn an_edited_page_and_an_orphan_are_stale_but_other_files_are_left_alone() {
        let folder = tempfile::tempdir().unwrap();
        let write = |name: &Path, text: &str| fs::write(folder.path().join(name), text).unwrap();
        pages().iter().for_each(|(name, page)| write(name, &page.replace('\n', "\r\n")));
        write("README.md".as_ref(), "edited");
        write("gone.md".as_ref(), NOTICE);
        write("notes.md".as_ref(), "by hand");
        let stale = stale(folder.path()).unwrap();
        let found: Vec<_> =
            stale.iter().map(|(n, page)| (n.to_str().unwrap(), page.is_some())).collect();
        assert_eq!(found, [("README.md", true), ("gone.md", false)]);
    }
}
