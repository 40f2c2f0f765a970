//! Autoconf's macros, and the project's own.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::{m4, shell};
use crate::FilePath;
use crate::build::script::tree::{Block, Call, Name};
use crate::build::script::value::Value;
use crate::build::script::{Dialect, Machine};
use crate::build::{Truth, names};

#[derive(Default)]
pub(super) struct Configure {
    /// The project's macros: the file, the line and the text of each.
    macros: FxHashMap<Name, (FilePath, u32, Rc<str>)>,
}

pub(super) type Reader<'p> = Machine<'p, Configure>;

/// The text of an argument, and its line.
type Argument<'c> = (&'c str, u32);

impl Configure {
    /// Learns the macros that a file defines, as `aclocal` would.
    pub(super) fn learn(&mut self, path: &FilePath, text: &str) {
        for m4::Macro { name, arguments } in m4::extract(text).1 {
            if let ("AC_DEFUN" | "AC_DEFUN_ONCE" | "m4_define", [(own, _), (body, line)]) =
                (name, &arguments[..])
            {
                self.macros.insert(own.trim().into(), (path.clone(), line + 1, (*body).into()));
            }
        }
    }
}

impl Dialect for Configure {
    fn parse(text: &str) -> Result<Block, u32> {
        shell::parse(text, 1, false)
    }

    fn variable(reader: &mut Reader<'_>, name: &Name) -> Value {
        let is_probed = name.starts_with("ac_") || name.starts_with("host");
        let unset = |reader: &mut Reader<'_>| {
            if is_probed { reader.by_name(name) } else { reader.unset_input(name) }
        };
        reader.lookup(name).unwrap_or_else(|| unset(reader))
    }

    fn call(reader: &mut Reader<'_>, call: &Rc<Call>) -> Value {
        let subject = |reader: &mut Reader<'_>| reader.argument(call, 0);
        match &*call.name {
            "exists" => Value::truth(subject(reader).any(|path| reader.exists(path))),
            "which" => {
                let program = subject(reader);
                Value::switch(program.likeliest(), reader.probe(program.likeliest()))
            }
            "fits" => {
                let (subject, part) = (subject(reader), reader.argument(call, 1));
                Value::truth(
                    reader.matches(&subject, part.likeliest(), |text| {
                        text.contains(part.likeliest())
                    }),
                )
            }
            name => {
                let arguments = call.arguments.chunks(2).filter_map(|pair| {
                    Some((pair[0].as_text()?, pair.get(1)?.as_text()?.parse().ok()?))
                });
                expand(reader, name, &arguments.collect::<Vec<_>>());
                Value::unknown()
            }
        }
    }
}

fn run_in(
    reader: &mut Reader<'_>,
    path: &FilePath,
    (text, line): Argument<'_>,
    is_test: bool,
) -> Value {
    if text.trim().is_empty() || !reader.spend(16 * text.len()) {
        return Value::default();
    }
    let key = format!("{path}:{line}:{is_test}:{text}");
    let script = reader.context.fragment(&key, path, || shell::parse(text, line, is_test));
    reader.run_script(&script)
}

fn run(reader: &mut Reader<'_>, code: Option<&Argument<'_>>) {
    if let Some(&code) = code {
        run_in(reader, &reader.script.path.clone(), code, false);
    }
}

fn test(reader: &mut Reader<'_>, code: Argument<'_>) -> Truth {
    run_in(reader, &reader.script.path.clone(), code, true).is_there()
}

/// Runs the first of `actions` where `holds`, and else the second.
fn either(reader: &mut Reader<'_>, holds: Truth, actions: &[Argument<'_>]) {
    reader.branch(
        holds,
        |reader| run(reader, actions.first()),
        |reader| run(reader, actions.get(1)),
    );
}

/// Pairs of a test and its code, and then the code for when none holds.
fn first_that_holds(
    reader: &mut Reader<'_>,
    branches: &[Argument<'_>],
    test: &dyn Fn(&mut Reader<'_>, Argument<'_>) -> Truth,
) {
    let [condition, code, others @ ..] = branches else { return run(reader, branches.first()) };
    let holds = test(reader, *condition);
    let go_on = |reader: &mut Reader<'_>| {
        reader.nested(|reader| {
            first_that_holds(reader, others, test);
            Value::default()
        });
    };
    reader.branch(holds, |reader| run(reader, Some(code)), go_on);
}

fn expand(reader: &mut Reader<'_>, name: &str, arguments: &[Argument<'_>]) {
    let text = |at: usize| arguments.get(at).map_or("", |(text, _)| text.trim());
    let from = |at: usize| arguments.get(at..).unwrap_or_default();
    match name {
        "AS_IF" => first_that_holds(reader, arguments, &test),
        "AS_CASE" => first_that_holds(reader, from(1), &|reader, (patterns, _)| {
            reader.test(&shell::fits(text(0), patterns.split('|')))
        }),
        "AC_ARG_WITH" => option(reader, "with", text(0), from(2)),
        "AC_ARG_ENABLE" => option(reader, "enable", text(0), from(2)),
        "AC_CHECK_HEADER" | "AC_CHECK_HEADERS" | "AC_CHECK_FILE" | "AC_CHECK_DECL"
        | "AC_CHECK_DECLS" | "AC_CHECK_FUNC" | "AC_CHECK_FUNCS" => {
            let is_found = reader.probe(text(0));
            either(reader, is_found, from(1));
        }
        "AC_CHECK_LIB" | "AC_SEARCH_LIBS" | "PKG_CHECK_MODULES" => {
            let is_found = reader.probe(&format!("{} {}", text(0), text(1)));
            either(reader, is_found, from(2));
        }
        "AC_CHECK_PROG" | "AC_CHECK_PROGS" | "AC_PATH_PROG" | "AC_PATH_PROGS" => {
            let is_found = reader.probe(&format!("{} {}", text(0), text(1)));
            let fallback =
                reader.evaluate(&shell::word(text(if name == "AC_CHECK_PROG" { 3 } else { 2 })));
            let fallback = if fallback.words.is_empty() {
                Value::switch(text(0), Truth::No)
            } else {
                fallback
            };
            reader.assign(
                text(0).into(),
                Value::select(is_found, Value::switch(text(0), Truth::Yes), fallback),
            );
        }
        _ if name.ends_with("_IFELSE") => either(reader, Truth::Maybe, from(1)),
        "AC_CACHE_CHECK" | "AC_CACHE_VAL" => run(reader, arguments.last()),
        "AC_MSG_ERROR" | "AC_MSG_FAILURE" => reader.fail(),
        "AC_DEFINE" | "AC_DEFINE_UNQUOTED" => {
            // Projects that test such a macro with `#if` set it to 0 where the thing is missing.
            let value = reader.evaluate(&shell::word(text(1)));
            let is_set = value.any(|word| word.flag().map_or(Truth::Maybe, Truth::from));
            let is_fixed = !text(1).contains('$');
            reader.define(text(0), if is_fixed && text(1) != "0" { Truth::Yes } else { is_set });
        }
        "AC_SUBST" if arguments.len() > 1 => {
            let value = reader.evaluate(&shell::word(text(1)));
            reader.assign(text(0).into(), value);
        }
        "AM_CONDITIONAL" => {
            // A long hunt for a platform is easily misread, and the name says how it ends.
            let by_name = reader.by_name(text(0));
            let holds =
                arguments.get(1).filter(|_| by_name.is_unknown() || names::is_detail(text(0)));
            let value = holds.map_or(by_name, |&code| Value::truth(test(reader, code)));
            reader.variables.put(text(0).into(), Some(value));
        }
        "m4_include" | "m4_sinclude" => {
            reader.path(text(0)).into_iter().for_each(|path| reader.include(&path))
        }
        "AC_REQUIRE" => expand(reader, text(0), &[]),
        _ => {
            let Some((path, line, body)) = reader.dialect.macros.get(name).cloned() else { return };
            let filled = (1..10).fold(body.to_string(), |body, at| {
                let is_short = text(at - 1).len() * body.len() < 1 << 24;
                if is_short { body.replace(&format!("${at}"), text(at - 1)) } else { body }
            });
            run_in(reader, &path, (&filled, line), false);
        }
    }
}

/// `--with-name` or `--enable-name`. `actions` are for when it is given, and when it is not.
fn option(reader: &mut Reader<'_>, kind: &str, name: &str, actions: &[Argument<'_>]) {
    let variable = Name::from(format!("{kind}_{}", name.replace(['-', '.'], "_")));
    let chosen = reader.unset_input(&variable);
    // The user asks for one vendor, and leaves all else alone.
    let is_given = chosen.is_there();
    let given = |reader: &mut Reader<'_>| {
        let sure: Value = chosen.words.iter().map(|word| word.surely()).collect();
        reader.variables.put(format!("{kind}val").into(), Some(sure.clone()));
        reader.variables.put(variable.clone(), Some(sure));
        run(reader, actions.first());
    };
    reader.branch(is_given, given, |reader| run(reader, actions.get(1)));
}
