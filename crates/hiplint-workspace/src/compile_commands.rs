//! Reads a build's `compile_commands.json`.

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
    #[serde(default)]
    file: String,
    arguments: Option<Vec<String>>,
    #[serde(default)]
    command: String,
}

pub(crate) fn file_in(root: &Path) -> Option<PathBuf> {
    USUAL_PLACES.iter().map(|place| root.join(place)).find(|path| path.is_file())
}

/// One run of a compiler.
pub(crate) struct Command {
    pub source: PathBuf,
    pub arguments: Vec<String>,
    directory: PathBuf,
}

pub(crate) fn read(file: &Path) -> Result<Vec<Command>, Error> {
    let entries: Vec<Entry> = serde_json::from_str(&read_text(file)?)
        .map_err(|error| Error::new(file, format!("not a compilation database: {error}")))?;
    let command = |entry: Entry| {
        let directory = resolve(file.parent().unwrap_or(file), &entry.directory);
        let mut arguments = entry.arguments.unwrap_or_else(|| split(&entry.command));
        // CMake hands nvcc its include paths in a file of further arguments.
        let from_files: Vec<String> = values_of(&arguments, &["--options-file", "@"])
            .filter_map(|name| read_text(&resolve(&directory, name)).ok())
            .flat_map(|text| split(&text))
            .collect();
        arguments.extend(from_files);
        Command { source: resolve(&directory, &entry.file), arguments, directory }
    };
    Ok(entries.into_iter().map(command).collect())
}

/// Every folder that some command searches, in the order of first use.
pub(crate) fn include_paths(commands: &[Command]) -> impl Iterator<Item = PathBuf> {
    let mut seen = HashSet::new();
    let folders = commands.iter().flat_map(|Command { arguments, directory, .. }| {
        values_of(arguments, &INCLUDE_FLAGS).map(|name| resolve(directory, name))
    });
    folders.filter(move |folder| seen.insert(folder.clone()))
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
