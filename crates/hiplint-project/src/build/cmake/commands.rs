//! The commands that set options, look for packages and go to other files.

use std::rc::Rc;

use super::{CMake, Reader, cache_name, defined, flags, lists, targets};
use crate::build::Truth;
use crate::build::script::tree::{Call, Expr, Name};
use crate::build::script::value::{Value, Word};
use crate::build::script::{Change, Dialect, PARENT};
use crate::sources::is_source;
use crate::{FileKind, paths};

pub(super) fn run(reader: &mut Reader<'_>, call: &Rc<Call>) -> Value {
    let arguments: Vec<Value> = call.arguments.iter().map(|word| reader.evaluate(word)).collect();
    if let Some(function) = reader.functions.get(&call.name).cloned() {
        return reader.invoke(&function, |reader| bind(reader, &function.0.parameters, &arguments));
    }
    let nothing = Value::default();
    let (first, rest) = arguments.split_first().unwrap_or((&nothing, &[]));
    let name = Name::from(first.likeliest());
    match &*call.name {
        "foreach" => return items(reader, &arguments),
        "set" => set(reader, name, rest),
        "unset" if has(rest, "CACHE") => reader.variables.put(cache_name(&name), None),
        "unset" => reader.variables.put(name, None),
        "option" => declare(reader, &name, rest.get(1).cloned().unwrap_or(Value::text("OFF"))),
        "cmake_dependent_option" => dependent_option(reader, &name, rest),
        "project" => {
            for variable in ["PROJECT_SOURCE_DIR".to_owned(), format!("{name}_SOURCE_DIR")] {
                reader.assign(variable.into(), Value::folder(&reader.folder));
            }
            reader.assign("PROJECT_NAME".into(), first.clone());
            let is_language = |word: &Word| matches!(&*word.text, "CUDA" | "HIP").into();
            require(reader, &flat(rest).filter(is_language));
        }
        "enable_language" => require(reader, &flat(&arguments)),
        "check_language" => {
            let found = Value::switch(&name, reader.probe(&name));
            reader.assign(format!("CMAKE_{name}_COMPILER").into(), found);
        }
        "find_package" => find_package(reader, first, rest),
        "find_program" | "find_library" | "find_path" | "find_file" => {
            let sought = flat(rest).words.into_iter().find(|word| &*word.text != "NAMES");
            let sought = sought.map_or(name.clone(), |word| word.text);
            let is_found = match reader.probe(&sought) {
                Truth::Maybe => reader.probe(&name),
                is_found => is_found,
            };
            let found = Value::switch(paths::file_name(&sought), is_found);
            reader.variables.put(cache_name(&name), Some(found));
        }
        "include" => reader.for_each(&[], first, |reader, word| include(reader, &word.text)),
        "add_subdirectory" => {
            reader.for_each(&[], first, |reader, word| add_subdirectory(reader, &word.text))
        }
        "configure_file" => configure_file(reader, &name),
        "cmake_parse_arguments" => parse_arguments(reader, &arguments),
        "execute_process" | "add_custom_command" | "add_custom_target" => {
            let words = flat(&arguments);
            targets::run_commands(reader, &words);
            for pair in words.words.windows(2).filter(|pair| pair[0].text.ends_with("_VARIABLE")) {
                reader.assign(pair[1].text.clone(), Value::unknown());
            }
        }
        command => {
            flags::keep(reader, command, &arguments);
            let is_known = lists::run(reader, command, &arguments)
                || targets::run(reader, command, &arguments);
            if !is_known {
                unknown(reader, command, &flat(&arguments));
            }
        }
    }
    Value::default()
}

pub(super) fn flat(arguments: &[Value]) -> Value {
    let mut words = Vec::with_capacity(arguments.iter().map(|it| it.words.len()).sum());
    arguments.iter().for_each(|argument| words.extend_from_slice(&argument.words));
    Value::from_iter(words)
}

pub(super) fn position(arguments: &[Value], keyword: &str) -> Option<usize> {
    arguments
        .iter()
        .position(|argument| argument.words.len() == 1 && argument.likeliest() == keyword)
}

pub(super) fn has(arguments: &[Value], keyword: &str) -> bool {
    position(arguments, keyword).is_some()
}

fn bind(reader: &mut Reader<'_>, parameters: &[(Name, Option<Expr>)], arguments: &[Value]) {
    let spread: Vec<Value>;
    let mut arguments = arguments;
    if arguments.len() < parameters.len() {
        spread = flat(arguments).words.into_iter().map(|word| Value::from_iter([word])).collect();
        arguments = &spread;
    }
    for ((name, _), value) in parameters.iter().zip(arguments) {
        reader.variables.put(name.clone(), Some(value.clone()));
    }
    for (at, value) in arguments.iter().enumerate().take(10) {
        reader.variables.put(format!("ARGV{at}").into(), Some(value.clone()));
    }
    let others = arguments.get(parameters.len()..).unwrap_or_default();
    reader.variables.put("ARGN".into(), Some(flat(others)));
    reader.variables.put("ARGV".into(), Some(flat(arguments)));
}

/// What a `foreach` goes through.
fn items(reader: &mut Reader<'_>, arguments: &[Value]) -> Value {
    match arguments.first().map(Value::likeliest) {
        Some("RANGE") => Value::unknown(),
        Some("IN") => {
            let plain = position(arguments, "ITEMS").unwrap_or(arguments.len());
            let mut all = Value::default();
            for list in flat(arguments.get(2..plain).unwrap_or_default()).words {
                all.extend(CMake::variable(reader, &list.text));
            }
            all.extend(flat(arguments.get(plain + 1..).unwrap_or_default()));
            all
        }
        _ => flat(arguments),
    }
}

fn set(reader: &mut Reader<'_>, name: Name, rest: &[Value]) {
    let end = position(rest, "CACHE").or(position(rest, "PARENT_SCOPE")).unwrap_or(rest.len());
    let value = flat(&rest[..end]);
    if name.contains("FLAGS") && crate::build::names::vendor_in(&name).is_none_or(|v| reader.has(v))
    {
        reader.pass_flags(&value);
    }
    if name.starts_with("CMAKE_") && name.ends_with("_COMPILER") {
        targets::set_compiler(reader, &value);
    }
    match rest.get(end).map(Value::likeliest) {
        Some("PARENT_SCOPE") => reader.variables.put(format!("{PARENT}{name}").into(), Some(value)),
        Some(_) if has(rest, "FORCE") || has(rest, "INTERNAL") => {
            reader.variables.put(name.clone(), None);
            reader.variables.put(cache_name(&name), Some(value));
        }
        Some(_) => declare(reader, &name, value),
        None => reader.assign(name, value),
    }
}

/// Gives an option its default, unless it has a value.
fn declare(reader: &mut Reader<'_>, name: &Name, default: Value) {
    let known = defined(reader, name).unwrap_or_default();
    let is_set = known.any(|_| Truth::Yes);
    if is_set < Truth::OnByDefault {
        let value = Value::select(is_set, known, reader.input(name, default));
        reader.variables.put(name.clone(), None);
        reader.variables.put(cache_name(name), Some(value));
    }
}

fn dependent_option(reader: &mut Reader<'_>, name: &Name, rest: &[Value]) {
    let [_, default, needs, forced] = rest else { return };
    let (mut is_offered, mut is_negated) = (Truth::Yes, false);
    for word in &needs.words {
        let holds = match &*word.text {
            "NOT" => {
                is_negated = true;
                continue;
            }
            "AND" => continue,
            // Anything more than a list of switches.
            text if text.contains(['(', '"']) || text == "OR" || text.contains("EQUAL") => {
                is_offered = Truth::Maybe;
                break;
            }
            _ => CMake::is_true(&CMake::variable(reader, &word.text)),
        };
        is_offered = is_offered.and(if std::mem::take(&mut is_negated) { !holds } else { holds });
    }
    let value = Value::select(is_offered, reader.input(name, default.clone()), forced.clone());
    reader.variables.put(cache_name(name), Some(value));
}

/// The build cannot go on without these.
fn require(reader: &mut Reader<'_>, needed: &Value) {
    if needed.any(|word| !reader.probe(&word.text)) == Truth::Yes {
        reader.fail();
    }
}

fn find_package(reader: &mut Reader<'_>, package: &Value, rest: &[Value]) {
    let name = package.likeliest();
    let mut is_found = reader.probe(name);
    if has(rest, "REQUIRED") {
        require(reader, package);
        is_found = if is_found.is_possible() { Truth::Yes } else { is_found };
    }
    for spelling in [name.to_owned(), name.to_ascii_uppercase()] {
        let variable = format!("{spelling}_FOUND");
        reader.assign((&*variable).into(), Value::switch(&variable, is_found));
    }
    reader.dialect.packages.push(name.to_ascii_uppercase());
}

fn include(reader: &mut Reader<'_>, name: &str) {
    let listing = reader.context.listing;
    let is_module = !name.contains(['/', '.']);
    let file = if is_module { format!("{name}.cmake") } else { name.to_owned() };
    let mut places = reader.candidates(&file);
    if !name.starts_with(|c: char| c.is_control()) {
        for folder in CMake::variable(reader, &"CMAKE_MODULE_PATH".into()).words {
            let file = file.trim_end_matches(".cmake");
            places.extend(reader.candidates(&format!("{}/{file}.cmake", folder.text)));
        }
    }
    let is_there = |path: &String| {
        listing.find(path).is_some()
            || (FileKind::of(path).is_none() && reader.context.read(path).is_some())
    };
    let found = places.into_iter().find(is_there);
    let Some(path) = found.or_else(|| Some(listing.path(reader.find_by_end(&file)?).to_string()))
    else {
        return;
    };
    let list_folder = Name::from("CMAKE_CURRENT_LIST_DIR");
    let outer = reader.lookup(&list_folder);
    reader.assign(list_folder.clone(), Value::folder(paths::folder_of(&path)));
    reader.include(&path);
    reader.variables.put(list_folder, outer);
}

fn add_subdirectory(reader: &mut Reader<'_>, name: &str) {
    let Some(id) = reader.find(&format!("{name}/CMakeLists.txt")) else { return };
    let path = reader.context.listing.path(id);
    let folder = paths::folder_of(path);
    reader.enter_folder(folder, Truth::Yes);
    let outer = std::mem::replace(&mut reader.folder, folder.to_owned());
    reader.variables.push();
    reader.assign("CMAKE_CURRENT_LIST_DIR".into(), Value::folder(folder));
    reader.include(path);
    reader.leave_scope(|_| false);
    reader.folder = outer;
}

/// A template's `#cmakedefine` lines define macros as flags would.
fn configure_file(reader: &mut Reader<'_>, template: &str) {
    let Some(text) = reader.candidates(template).iter().find_map(|path| reader.context.read(path))
    else {
        return;
    };
    const KEYWORD: &str = "cmakedefine ";
    for at in memchr::memmem::find_iter(text.as_bytes(), KEYWORD) {
        let name = text[at + KEYWORD.len()..].split_whitespace().next().unwrap_or_default();
        let value = CMake::variable(reader, &name.into());
        // Nobody is meant to set a variable that the scripts never name.
        let is_stray = value.is_unknown()
            && value.is_there() < Truth::Maybe
            && defined(reader, name).is_none();
        let is_set = if is_stray { Truth::No } else { CMake::is_true(&value) };
        reader.define(name, is_set);
    }
}

fn parse_arguments(reader: &mut Reader<'_>, arguments: &[Value]) {
    let is_indirect = arguments.first().is_some_and(|first| first.likeliest() == "PARSE_ARGV");
    let own = arguments.get(if is_indirect { 2 } else { 0 }..).unwrap_or_default();
    let [prefix, switches, singles, lists, given @ ..] = own else { return };
    let given = if is_indirect { reader.lookup("ARGN").unwrap_or_default() } else { flat(given) };
    let variable = |keyword: &str| Name::from(format!("{}_{keyword}", prefix.likeliest()));
    let is_in =
        |keywords: &Value, word: &Word| keywords.words.iter().any(|own| own.text == word.text);
    let unparsed = variable("UNPARSED_ARGUMENTS");
    for keyword in switches.words.iter().chain(&singles.words).chain(&lists.words) {
        reader.variables.put(variable(&keyword.text), Some(Value::truth(Truth::No)));
    }
    reader.variables.put(unparsed.clone(), Some(Value::default()));
    let mut target = unparsed.clone();
    for word in given.words {
        if is_in(switches, &word) {
            reader.variables.put(variable(&word.text), Some(Value::truth(word.when)));
            target = unparsed.clone();
        } else if is_in(singles, &word) || is_in(lists, &word) {
            target = variable(&word.text);
            let earlier = reader.lookup(&target).unwrap_or_default();
            reader
                .variables
                .put(target.clone(), Some(earlier.filter(|own| own.switch().is_none().into())));
        } else {
            reader.variables.apply(target.clone(), Change::Added(Value::from_iter([word])));
        }
    }
}

/// A command from a module that the project does not carry. Those that take sources compile them.
fn unknown(reader: &mut Reader<'_>, command: &str, words: &Value) {
    if reader.run_tool(&Value::text(command)) {
        return;
    }
    if words.words.iter().any(|word| is_source(&word.text)) {
        targets::add_sources(reader, command, words);
    }
    reader.pass_flags(words);
    let is_name = |word: &&Word| word.text.bytes().all(|c| c.is_ascii_alphanumeric() || c == b'_');
    reader.dialect.outputs.extend(words.words.iter().filter(is_name).map(|word| word.text.clone()));
}
