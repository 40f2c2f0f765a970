//! Include paths from a build's `compile_commands.json`.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use crate::{Error, paths, read_text};

/// Where builds leave the file, from the project's root.
const USUAL_PLACES: [&str; 2] = ["compile_commands.json", "build/compile_commands.json"];
const INCLUDE_FLAGS: [&str; 7] =
    ["-I", "/I", "-isystem", "-iquote", "-idirafter", "--include-path", "--include-directory"];

#[derive(Deserialize)]
struct Entry {
    #[serde(default)]
    directory: String,
    arguments: Option<Vec<String>>,
    #[serde(default)]
    command: String,
}

pub(crate) fn file_in(root: &Path) -> Option<PathBuf> {
    USUAL_PLACES.iter().map(|place| root.join(place)).find(|path| path.is_file())
}

/// Every folder that some command searches, in the order of first use.
pub(crate) fn include_paths(file: &Path) -> Result<Vec<PathBuf>, Error> {
    let entries: Vec<Entry> = serde_json::from_str(&read_text(file)?)
        .map_err(|error| Error::new(file, format!("not a compilation database: {error}")))?;
    let mut seen = HashSet::new();
    let mut folders = Vec::new();
    for entry in entries {
        let directory = resolve(file.parent().unwrap_or(file), &entry.directory);
        let arguments = entry.arguments.unwrap_or_else(|| split(&entry.command));
        // CMake hands nvcc its include paths in a file of further arguments.
        let from_files = values_of(&arguments, &["--options-file", "@"])
            .filter_map(|name| read_text(&resolve(&directory, name)).ok())
            .flat_map(|text| split(&text));
        let from_files: Vec<String> = from_files.collect();
        let named = [&arguments, &from_files].map(|list| values_of(list, &INCLUDE_FLAGS));
        for name in named.into_iter().flatten() {
            let folder = resolve(&directory, name);
            if seen.insert(folder.clone()) {
                folders.push(folder);
            }
        }
    }
    Ok(folders)
}

fn resolve(base: &Path, name: &str) -> PathBuf {
    paths::absolute(base, Path::new(&name.replace('\\', "/")))
}

/// Splits a command line. A backslash escapes only a quote or a space, so Windows paths survive.
fn split(command: &str) -> Vec<String> {
    let command = command.replace('\\', r"\\").replace(r#"\\""#, r#"\""#).replace(r"\\ ", r"\ ");
    shlex::Shlex::new(&command.replace('\r', "\n")).collect()
}

/// The values of flags that are written `-Fvalue`, `-F=value` or `-F value`.
fn values_of<'a>(arguments: &'a [String], flags: &'a [&str]) -> impl Iterator<Item = &'a str> {
    arguments.iter().enumerate().filter_map(|(at, argument)| {
        match flags.iter().find_map(|flag| argument.strip_prefix(flag))? {
            "" => arguments.get(at + 1).map(String::as_str),
            joined => Some(joined.trim_start_matches('=')),
        }
    })
}
