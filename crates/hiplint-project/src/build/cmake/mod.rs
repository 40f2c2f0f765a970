//! Reads `CMakeLists.txt` and the modules that it includes.

mod commands;
mod flags;
mod lists;
mod parse;
mod targets;

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use self::targets::Targets;
use super::Truth;
use super::script::tree::{Block, Call, Name};
use super::script::value::{HOLE, Value, Word};
use super::script::{Config, Context, Dialect, Machine, Reading, cache_name};
use crate::paths;

/// Stands for the folder that the build writes to.
const BINARY_FOLDER: &str = "/build";

#[derive(Default)]
pub(super) struct CMake {
    targets: Targets,
    /// Each target's number in the model.
    numbers: FxHashMap<Rc<str>, usize>,
    /// The packages that were looked for, in capitals. Each sets variables that begin with its name.
    packages: Vec<String>,
    /// The words that were handed to commands we do not know, which may have set them.
    outputs: FxHashSet<Rc<str>>,
}

type Reader<'p> = Machine<'p, CMake>;

pub(super) fn read(context: &Context<'_>, config: &Config, path: &str) -> Option<Reading> {
    let folder = paths::folder_of(path);
    let mut reader = Reader::start(context, config, CMake::default(), path, folder)?;
    for name in ["CMAKE_SOURCE_DIR", "PROJECT_SOURCE_DIR", "CMAKE_CURRENT_LIST_DIR"] {
        reader.assign(name.into(), Value::folder(folder));
    }
    reader.include(path);
    targets::finish(&mut reader);
    Some(reader.finish())
}

/// The variable, if the scripts have set it.
fn defined(reader: &mut Reader<'_>, name: &str) -> Option<Value> {
    reader.lookup(name).or_else(|| reader.lookup(&cache_name(name)))
}

impl Dialect for CMake {
    fn parse(text: &str) -> Result<Block, u32> {
        parse::parse(text)
    }

    fn call(reader: &mut Reader<'_>, call: &Rc<Call>) -> Value {
        match call.name.strip_prefix('$') {
            Some(operator) => operate(reader, operator, call),
            None => commands::run(reader, call),
        }
    }

    fn variable(reader: &mut Reader<'_>, name: &Name) -> Value {
        if let Some(value) = defined(reader, name) {
            return value;
        }
        let upper = name.to_ascii_uppercase();
        let is_set_elsewhere = || {
            name.starts_with("CMAKE_")
                || name.ends_with("_FOUND")
                || reader.dialect.outputs.contains(name)
                || reader.dialect.packages.iter().any(|package| upper.starts_with(package))
        };
        match &**name {
            "CMAKE_CURRENT_SOURCE_DIR" => Value::folder(&reader.folder),
            "CMAKE_CURRENT_FUNCTION_LIST_DIR" => {
                Value::folder(paths::folder_of(&reader.script.path))
            }
            "CMAKE_MODULE_PATH" => Value::default(),
            // ROCm is at home on Linux.
            "UNIX" | "LINUX" => Value::truth(Truth::OnByDefault),
            "CMAKE_SYSTEM_NAME" => reader.input(name, Value::text("Linux")),
            _ if name.ends_with("_BINARY_DIR") => Value::text(BINARY_FOLDER),
            _ if name.ends_with("_SOURCE_DIR") || is_set_elsewhere() => reader.by_name(name),
            _ => reader.unset_input(name),
        }
    }

    fn is_true(value: &Value) -> Truth {
        value.any(|word| match word.flag() {
            _ if word.is_hole() => Truth::Maybe,
            Some(is_on) => is_on.into(),
            None => (!word.text.ends_with("NOTFOUND")).into(),
        })
    }
}

/// The parts of conditions and references that are more than a variable.
fn operate(reader: &mut Reader<'_>, operator: &str, call: &Call) -> Value {
    let subject = reader.argument(call, 0);
    let holds = match operator {
        "env" => return reader.unset_input(&subject.likeliest().into()),
        "left" | "right" => {
            let is_bare = call.arguments.first().is_some_and(|word| word.as_text().is_some());
            let mut named = |word: Word| {
                let is_name = word.is_known() && word.flag().is_none() && word.input.is_none();
                let value = match is_name && !word.text.starts_with(|c: char| c.is_ascii_digit()) {
                    true if operator == "left" && (is_bare || word.text.contains('_')) => {
                        Some(CMake::variable(reader, &word.text))
                    }
                    true => defined(reader, &word.text),
                    false => None,
                };
                value.map_or_else(|| vec![word.clone()], |value| value.only_if(word.when).words)
            };
            return subject.words.into_iter().flat_map(&mut named).collect();
        }
        "defined" => match defined(reader, subject.likeliest()) {
            Some(value) if value.words.is_empty() => Truth::Yes,
            Some(value) => value.any(|_| Truth::Yes),
            None => CMake::variable(reader, &subject.likeliest().into()).is_there(),
        },
        "exists" | "is_directory" => subject.any(|word| reader.exists(word)),
        "command" if reader.functions.contains_key(&*subject.likeliest().to_ascii_lowercase()) => {
            Truth::Yes
        }
        "command" => Truth::Maybe,
        "target" => targets::exists(reader, subject.likeliest()),
        "language" => {
            let is_used =
                |word: &Word| super::names::vendor_in(&word.text).is_none_or(|v| reader.has(v));
            subject.any(|word| is_used(word).into())
        }
        "matches" => {
            let pattern = reader.argument(call, 1);
            match reader.context.regex(pattern.likeliest()) {
                Some(regex) if !pattern.likeliest().contains(HOLE) => {
                    reader.matches(&subject, pattern.likeliest(), |text| regex.is_match(text))
                }
                _ => Truth::Maybe,
            }
        }
        // What is missing has no version to be greater than any.
        _ if reader.argument(call, 1).likeliest().contains("GREATER") => {
            subject.is_there().and(Truth::Maybe)
        }
        _ => Truth::Maybe,
    };
    Value::truth(holds)
}
