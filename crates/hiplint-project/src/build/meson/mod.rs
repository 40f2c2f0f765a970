//! Reads `meson.build` and the folders that it enters.

mod parse;

use std::rc::Rc;

use super::model::Compiler;
use super::python::library;
use super::script::tree::{Block, Call, Expr};
use super::script::value::Value;
use super::script::{Config, Context, Dialect, Machine, Reading, cache_name, compiler_in};
use super::{Truth, names};
use crate::paths;
use crate::sources::is_source;

struct Meson {
    top: String,
}

type Reader<'p> = Machine<'p, Meson>;

pub(super) fn read(context: &Context<'_>, config: &Config, path: &str) -> Option<Reading> {
    let top = paths::folder_of(path);
    let mut reader = Reader::start(context, config, Meson { top: top.to_owned() }, path, top)?;
    for options in ["meson.options", "meson_options.txt"] {
        reader.include(&paths::joined(top, options)?);
    }
    reader.include(path);
    Some(reader.finish())
}

impl Dialect for Meson {
    fn parse(text: &str) -> Result<Block, u32> {
        parse::parse(text)
    }

    fn call(reader: &mut Reader<'_>, call: &Rc<Call>) -> Value {
        library::call(reader, call).unwrap_or_else(|| {
            let receiver = reader.evaluate_all(&call.receiver);
            let arguments: Vec<Value> =
                call.arguments.iter().map(|own| reader.evaluate(own)).collect();
            act(reader, call, &receiver, &arguments)
                .unwrap_or_else(|| answer(reader, call, receiver, arguments))
        })
    }
}

fn flat(arguments: &[Value]) -> Value {
    arguments.iter().flat_map(|own| own.words.iter().cloned()).collect::<Value>().into_list()
}

/// The functions that add to the build.
fn act(
    reader: &mut Reader<'_>,
    call: &Call,
    receiver: &Value,
    arguments: &[Value],
) -> Option<Value> {
    let (first, rest) =
        arguments.split_first().map_or((None, arguments), |(first, rest)| (Some(first), rest));
    let name = first.map_or("", Value::likeliest);
    match &*call.name {
        "option" => {
            let is_on =
                reader.keyword(call, "type").is_some_and(|own| own.likeliest() == "boolean");
            let default = reader.keyword(call, "value").or(is_on.then(|| Value::text("true")));
            reader.variables.put(cache_name(name), Some(default.unwrap_or_else(Value::unknown)));
        }
        "project" => drop(require(reader, call, &flat(rest))),
        "subdir" => {
            let needed = reader.keyword(call, "if_found").map_or(Truth::Yes, |own| own.is_there());
            reader.for_each(&[], &first?.clone().only_if(needed), |reader, word| {
                enter(reader, &word.text)
            });
        }
        "executable" | "library" | "shared_library" | "static_library" | "shared_module"
        | "both_libraries" | "extension_module" => {
            let mut sources = flat(rest);
            sources.extend(reader.keyword(call, "sources").unwrap_or_default());
            let for_us = |name: &str| {
                name.ends_with("_args") && names::vendor_in(name).is_none_or(|v| reader.has(v))
            };
            let flags: Vec<&Expr> =
                call.keywords.iter().filter(|(name, _)| for_us(name)).map(|(_, own)| own).collect();
            let flags = reader.evaluate_all(flags);
            reader.pass_flags(&flags);
            reader.compile(&sources, Compiler::of(compiler_in(&flags)));
        }
        "add_project_arguments" | "add_global_arguments" => reader.pass_flags(&flat(arguments)),
        "set" | "set10" | "set_quoted" => {
            let is_set = rest.first()?.any(|word| word.flag().map_or(Truth::Maybe, Truth::from));
            reader.define(name, if &*call.name == "set" { is_set } else { Truth::Maybe });
        }
        "custom_target" | "run_command" | "process" => {
            let mut line = receiver.clone();
            line.extend(flat(arguments));
            line.extend(
                reader.evaluate_all(
                    ["command", "input"].iter().filter_map(|name| call.keyword(name)),
                ),
            );
            if !reader.run_tool(&line)
                && let Some(vendor) = compiler_in(&line)
            {
                reader.pass_flags(&line);
                reader.compile(
                    &line.filter(|word| is_source(&word.text).into()),
                    Compiler::of(Some(vendor)),
                );
            }
            return Some(if &*call.name == "run_command" {
                Value::unknown()
            } else {
                Value::text("target")
            });
        }
        _ => return None,
    }
    Some(Value::text("target"))
}

fn enter(reader: &mut Reader<'_>, name: &str) {
    let Some(id) = reader.find(&format!("{name}/meson.build")) else { return };
    let path = reader.context.listing.path(id);
    reader.enter_folder(paths::folder_of(path), Truth::Yes);
    let outer = std::mem::replace(&mut reader.folder, paths::folder_of(path).to_owned());
    reader.include(path);
    reader.folder = outer;
}

/// Looks for something that the build needs, unless it says otherwise.
fn require(reader: &mut Reader<'_>, call: &Call, sought: &Value) -> Value {
    let is_found =
        sought.words.iter().map(|word| reader.probe(&word.text)).min().unwrap_or(Truth::Maybe);
    let is_required = call.keyword("required").is_none_or(|own| matches!(own, Expr::Bool(true)));
    if is_required && !is_found.is_possible() {
        reader.fail();
    }
    let is_found = if is_required && is_found.is_possible() { Truth::Yes } else { is_found };
    Value::switch(paths::file_name(sought.likeliest()), is_found)
}

/// The functions that only give a value.
fn answer(reader: &mut Reader<'_>, call: &Call, receiver: Value, arguments: Vec<Value>) -> Value {
    let first = arguments.first().cloned().unwrap_or_default();
    let is = |flag: bool| {
        receiver.any(|word| word.flag().map_or(Truth::Maybe, |own| (own == flag).into()))
    };
    match &*call.name {
        "get_option" => match reader.lookup(&cache_name(first.likeliest())) {
            Some(default) => reader.input(&first.likeliest().into(), default),
            None => reader.by_name(first.likeliest()),
        },
        "dependency" | "find_library" | "find_program" | "add_languages" => {
            require(reader, call, &first)
        }
        "has_header" | "check_header" | "has_header_symbol" => {
            reader.probe(first.likeliest()).into()
        }
        "exists" | "is_dir" | "is_file" => first.any(|path| reader.exists(path)).into(),
        "found" => receiver.is_there().into(),
        "enabled" => is(true).into(),
        "disabled" => is(false).into(),
        "allowed" => (!is(false)).into(),
        "full_path" | "path" | "require" => Value { is_list: false, ..receiver },
        "disabler" => Value::truth(Truth::No),
        "declare_dependency" => {
            let flags = reader.keyword(call, "compile_args").unwrap_or_default();
            reader.pass_flags(&flags);
            Value::text("dependency")
        }
        "generator" => flat(&[first, reader.keyword(call, "arguments").unwrap_or_default()]),
        "configure_file" => {
            let [input, output] =
                ["input", "output"].map(|name| reader.keyword(call, name).unwrap_or_default());
            let name = paths::file_name(input.likeliest());
            let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
            output.map(|output| output.replace("@BASENAME@", stem).replace("@PLAINNAME@", name))
        }
        "files" => reader.absolute(&flat(&arguments)),
        "join_paths" => arguments.into_iter().fold(Value::default(), Value::join),
        "current_source_dir" => Value::folder(&reader.folder),
        "source_root" | "project_source_root" | "global_source_root" => {
            Value::folder(&reader.dialect.top)
        }
        "system" => reader.input(&"system".into(), Value::text("linux")),
        "is_variable" => reader
            .variables
            .get(first.likeliest())
            .map_or(Truth::No, |own| own.any(|_| Truth::Yes))
            .into(),
        "get_variable" if call.receiver.is_none() => {
            Meson::variable(reader, &first.likeliest().into())
        }
        "assert" => {
            reader.split(first.is_there(), |_| (), Reader::fail);
            Value::default()
        }
        _ => Value::unknown(),
    }
}
