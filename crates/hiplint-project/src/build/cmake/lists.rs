//! The commands that work on lists, text and paths.

use super::commands::{flat, position};
use super::{CMake, Reader, cache_name, defined};
use crate::build::Truth;
use crate::build::script::Dialect;
use crate::build::script::tree::Name;
use crate::build::script::value::{HOLE, Value};
use crate::paths;

/// Returns whether it is one of them.
pub(super) fn run(reader: &mut Reader<'_>, command: &str, arguments: &[Value]) -> bool {
    let name = |value: &Value| Name::from(value.likeliest());
    let output = match (command, arguments) {
        ("list", [operation, list, rest @ ..]) => {
            self::list(reader, operation.likeliest(), name(list), rest)
        }
        ("string", [operation, rest @ ..]) => string(reader, operation.likeliest(), rest),
        ("file", [operation, output, rest @ ..]) => match operation.likeliest() {
            operation @ ("GLOB" | "GLOB_RECURSE") => {
                Some((name(output), glob(reader, operation, rest)))
            }
            "RELATIVE_PATH" if let [base, path] = rest => {
                let base = reader.path(base.likeliest()).unwrap_or_default();
                Some((name(output), reader.relative_to(path, &base)))
            }
            "READ" | "STRINGS" => rest.first().map(|output| (name(output), Value::unknown())),
            _ => None,
        },
        ("aux_source_directory", [folder, output]) => {
            let patterns = folder.clone().join(Value::text("*.{c,cc,cpp,cxx,cu}"));
            let files = reader.glob(&patterns);
            reader.append(name(output), files);
            None
        }
        ("get_filename_component", [output, path, part, ..]) => {
            let stem =
                |path: &str| paths::file_name(path).split('.').next().unwrap_or("").to_owned();
            let extension = |path: &str| paths::file_name(path)[stem(path).len()..].to_owned();
            let value = match part.likeliest() {
                "DIRECTORY" | "PATH" => path.map(|path| paths::folder_of(path).to_owned()),
                "NAME" => path.map(|path| paths::file_name(path).to_owned()),
                "NAME_WE" | "NAME_WLE" => path.map(stem),
                "EXT" | "LAST_EXT" => path.map(extension),
                _ => reader.absolute(path),
            };
            Some((name(output), value))
        }
        ("get_property", [output, .., property]) => {
            let value = defined(reader, &property_name(property));
            Some((name(output), value.unwrap_or_else(Value::unknown)))
        }
        ("set_property", [scope, ..]) if scope.likeliest() == "GLOBAL" => {
            if let Some([property, values @ ..]) =
                position(arguments, "PROPERTY").map(|at| &arguments[at + 1..])
            {
                reader.append(cache_name(&property_name(property)), flat(values));
            }
            None
        }
        ("math", [_, output, ..])
        | ("get_target_property" | "get_source_file_property" | "try_compile", [output, ..]) => {
            Some((name(output), Value::unknown()))
        }
        _ => return false,
    };
    if let Some((name, value)) = output {
        reader.assign(name, value);
    }
    true
}

fn property_name(property: &Value) -> String {
    format!("property {}", property.likeliest())
}

fn glob(reader: &mut Reader<'_>, operation: &str, rest: &[Value]) -> Value {
    let patterns = flat(rest).filter(|word| word.text.contains(['*', '?', '.']).into());
    let at_any_depth = |pattern: &str| match pattern.rsplit_once('/') {
        Some((folder, name)) => format!("{folder}/**/{}", name.replace("**", "*")),
        None => format!("**/{}", pattern.replace("**", "*")),
    };
    let found =
        reader.glob(&if operation == "GLOB" { patterns } else { patterns.map(at_any_depth) });
    let base = position(rest, "RELATIVE").and_then(|at| reader.path(rest.get(at + 1)?.likeliest()));
    base.map_or_else(|| found.clone(), |base| reader.relative_to(&found, &base))
}

/// The variable that it sets, and to what.
fn list(
    reader: &mut Reader<'_>,
    operation: &str,
    name: Name,
    rest: &[Value],
) -> Option<(Name, Value)> {
    if matches!(operation, "APPEND" | "PREPEND" | "INSERT") {
        if !reader.variables.has(&name)
            && let Some(cached) = defined(reader, &name)
        {
            reader.assign(name.clone(), cached);
        }
        let items = flat(rest.get(usize::from(operation == "INSERT")..)?);
        if name.contains("FLAGS") {
            reader.pass_flags(&items);
        }
        reader.append(name, items);
        return None;
    }
    let own = CMake::variable(reader, &name);
    let last = || Some(Name::from(rest.last()?.likeliest()));
    match (operation, rest) {
        ("REMOVE_ITEM", _) => Some((name, own.without(&flat(rest)))),
        ("FILTER", [mode, _, pattern]) => {
            let (regex, keeps) =
                (reader.context.regex(pattern.likeliest()), mode.likeliest() == "INCLUDE");
            let stays = |text: &str| regex.as_ref().map(|regex| regex.is_match(text) == keeps);
            Some((name, own.filter(|word| stays(&word.text).map_or(Truth::Maybe, Truth::from))))
        }
        ("TRANSFORM", [action, operand, more @ ..]) => {
            let value = match action.likeliest() {
                "PREPEND" => operand.clone().concat(own),
                "APPEND" => own.concat(operand.clone()),
                "REPLACE" => replace(reader, &own, operand, more.first()?),
                _ => own,
            };
            let output = position(rest, "OUTPUT_VARIABLE").and_then(|_| last());
            Some((output.unwrap_or(name), value))
        }
        ("JOIN", _) => Some((last()?, own)),
        ("LENGTH" | "GET" | "FIND" | "SUBLIST" | "POP_FRONT", _) => {
            Some((last()?, Value::unknown()))
        }
        _ => None,
    }
}

fn replace(reader: &Reader<'_>, text: &Value, pattern: &Value, with: &Value) -> Value {
    let with = with.likeliest().split('\\').collect::<Vec<_>>().join("$");
    match reader.context.regex(pattern.likeliest()) {
        Some(regex) => text.map(|text| regex.replace_all(text, &with).into_owned()),
        None => Value::unknown(),
    }
}

fn string(reader: &mut Reader<'_>, operation: &str, rest: &[Value]) -> Option<(Name, Value)> {
    let (output, value) = match (operation, rest) {
        ("TOUPPER", [text, output]) => (output, text.map(str::to_ascii_uppercase)),
        ("TOLOWER", [text, output]) => (output, text.map(str::to_ascii_lowercase)),
        ("STRIP", [text, output]) => (output, text.clone()),
        ("APPEND" | "PREPEND", [output, more @ ..]) => {
            let arguments = [Value::text("APPEND"), output.clone(), flat(more)];
            run(reader, "list", &arguments);
            return None;
        }
        ("REPLACE", [from, to, output, texts @ ..]) => {
            let (from, to) = (from.likeliest(), to.likeliest());
            let replaced = match (from, to) {
                // Spaces and semicolons part words already.
                ("", _) => flat(texts),
                (",", "") => flat(texts).split(from),
                _ if from.contains(HOLE) => Value::unknown(),
                _ => flat(texts).map(|text| text.replace(from, to)),
            };
            (output, replaced)
        }
        ("REGEX", [mode, pattern, with, output, texts @ ..]) if mode.likeliest() == "REPLACE" => {
            (output, replace(reader, &flat(texts), pattern, with))
        }
        ("REGEX", [_, _, output, ..]) | ("FIND", [_, _, output, ..]) => (output, Value::unknown()),
        ("CONCAT", [output, parts @ ..]) => {
            (output, parts.iter().cloned().fold(Value::default(), Value::concat))
        }
        (_, [.., output]) => (output, Value::unknown()),
        _ => return None,
    };
    Some((output.likeliest().into(), value))
}
