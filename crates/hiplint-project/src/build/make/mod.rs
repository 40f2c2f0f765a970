//! Reads a Makefile and those that it includes.

mod functions;
mod parse;
mod rules;

use std::rc::Rc;

use rustc_hash::FxHashSet;

use self::rules::Rules;
pub(super) use self::rules::{compile_all, compile_with_suffix_rules};
use super::Truth;
use super::script::tree::{Block, Call, Expr, Name};
use super::script::value::{DEFERRED, Value, Word};
use super::script::{Config, Context, Dialect, Machine, Reading};
use crate::paths;

#[derive(Default)]
pub(super) struct Make {
    rules: Rules,
    /// The text of variables that are expanded where they are used.
    deferred: Vec<Rc<Call>>,
    /// The variables that are being expanded.
    expanding: FxHashSet<Name>,
    /// The variables whose additions are expanded at once.
    simple: FxHashSet<Name>,
}

pub(super) type Reader<'p> = Machine<'p, Make>;

pub(super) fn read(context: &Context<'_>, config: &Config, path: &str) -> Option<Reading> {
    let mut reader = Reader::start(context, config, Make::default(), path, paths::folder_of(path))?;
    reader.include(path);
    compile_all(&mut reader);
    Some(reader.finish())
}

impl Dialect for Make {
    fn parse(text: &str) -> Result<Block, u32> {
        parse::parse(text)
    }

    fn call(reader: &mut Reader<'_>, call: &Rc<Call>) -> Value {
        match &*call.name {
            " =" | " :=" | " ?=" | " +=" | " define" => assign(reader, call),
            " rule" => rules::add_rule(reader, call),
            " recipe" => rules::add_recipe(reader, call),
            " flags" => rules::add_flags(reader, call),
            " include" => include(reader, call),
            // A switch that is off may well be set to 0, so this only asks whether it is on.
            " ifdef" => return Value::truth(reader.argument(call, 0).is_there()),
            _ => return functions::call(reader, call),
        }
        Value::default()
    }

    fn variable(reader: &mut Reader<'_>, name: &Name) -> Value {
        let Some(value) = reader.lookup(name) else {
            return match &**name {
                "CURDIR" | "PWD" => Value::folder(&reader.folder),
                "<" | "^" | "+" | "?" | "*" => Value::text(&format!("${name}")),
                "MAKEFILE_LIST" => Value::folder(&reader.script.path),
                "MAKE" | "CC" | "CXX" => {
                    reader.input(name, Value::text(&name.to_ascii_lowercase()))
                }
                _ => reader.unset_input(name),
            };
        };
        if !value.words.iter().any(|word| word.text.starts_with(DEFERRED)) {
            return value;
        }
        if !reader.dialect.expanding.insert(name.clone()) {
            return Value::default();
        }
        let mut expanded = Value::default();
        for word in value.words {
            match deferred(reader, &word) {
                Some(call) => {
                    let site = word.site.unwrap_or_else(|| reader.site.clone());
                    let outer = std::mem::replace(&mut reader.site, site);
                    let mut value = reader.nested(|reader| reader.argument(&call, 1));
                    if reader.site.guard.is_some() {
                        value
                            .words
                            .iter_mut()
                            .for_each(|word| word.site = Some(reader.site.clone()));
                    }
                    reader.site = outer;
                    expanded.extend(value.only_if(word.when));
                }
                None => expanded.words.push(word),
            }
        }
        reader.dialect.expanding.remove(name);
        if expanded.is_unknown() { reader.by_name(name) } else { expanded }
    }
}

fn deferred(reader: &Reader<'_>, word: &Word) -> Option<Rc<Call>> {
    let number: usize = word.text.strip_prefix(DEFERRED)?.parse().ok()?;
    reader.dialect.deferred.get(number).cloned()
}

/// Whether the text has no references, so that it means the same wherever it is expanded.
fn is_plain(value: &Expr) -> bool {
    match value {
        Expr::List(words) => words.iter().all(is_plain),
        _ => value.as_text().is_some(),
    }
}

fn assign(reader: &mut Reader<'_>, call: &Rc<Call>) {
    let name = Name::from(reader.argument(call, 0).likeliest());
    let operator = &*call.name;
    let is_new = !reader.variables.has(&name);
    if operator == " ?=" && !is_new {
        return;
    }
    if operator == " :=" {
        reader.dialect.simple.insert(name.clone());
    }
    // A default is settled here, since the user's value would be.
    let is_eager = matches!(operator, " :=" | " ?=")
        || (operator == " +=" && reader.dialect.simple.contains(&name));
    let value = if is_eager || call.arguments.get(1).is_some_and(is_plain) {
        reader.argument(call, 1)
    } else {
        let text = format!("{DEFERRED}{}", reader.dialect.deferred.len());
        reader.dialect.deferred.push(call.clone());
        Value::from_iter([Word { site: Some(reader.site.clone()), ..Word::new(text) }])
    };
    let is_deferred = value.likeliest().starts_with(DEFERRED);
    // The command line overrides any assignment, and people use that for those that stand alone.
    let is_setting = operator == " ?="
        || (is_new && reader.site.guard.is_none() && !is_deferred && value.words.len() == 1);
    match operator {
        " +=" => reader.append(name, value),
        _ if is_setting && !value.is_unknown() => {
            let value = reader.input(&name, value);
            reader.variables.put(name, Some(value));
        }
        _ => reader.assign(name, value),
    }
}

fn include(reader: &mut Reader<'_>, call: &Call) {
    for word in reader.argument(call, 0).words {
        let is_there = |path: &String| reader.context.read(path).is_some();
        let is_dependency_list = paths::has_extension(&word.text, &["d"]);
        // `configure` makes the file from its template.
        let places =
            reader.candidates(&word.text).into_iter().flat_map(|path| [format!("{path}.in"), path]);
        let found = places.filter(|_| !is_dependency_list).find(is_there);
        let listed = |reader: &mut Reader<'_>| {
            let id = (!word.is_known()).then(|| reader.find_by_end(&word.text))??;
            Some(reader.context.listing.path(id).to_string())
        };
        match found.or_else(|| listed(reader)) {
            Some(path) => reader.split(word.when, |reader| reader.include(&path), |_| ()),
            None if word.when > Truth::OffByDefault && !is_dependency_list => {
                reader.dialect.rules.may_lack_some = true;
            }
            None => {}
        }
    }
}
