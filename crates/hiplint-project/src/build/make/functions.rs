//! Make's functions.

use super::{Make, Reader, parse};
use crate::build::Truth;
use crate::build::script::Dialect;
use crate::build::script::tree::Call;
use crate::build::script::value::{Value, Word};
use crate::paths;

/// What `%` stands for where `text` fits `pattern`.
pub(super) fn stem<'t>(pattern: &str, text: &'t str) -> Option<&'t str> {
    match pattern.split_once('%') {
        Some((start, end)) => text.strip_prefix(start)?.strip_suffix(end),
        None => (pattern == text).then_some(""),
    }
}

fn substitute(words: &Value, from: &str, to: &str) -> Value {
    words.map(|text| {
        stem(from, text).map_or_else(|| text.to_owned(), |stem| to.replacen('%', stem, 1))
    })
}

pub(super) fn call(reader: &mut Reader<'_>, call: &Call) -> Value {
    if matches!(&*call.name, "info" | "warning" | "error") {
        if &*call.name == "error" {
            reader.fail();
        }
        return Value::default();
    }
    let arguments: Vec<Value> = call.arguments.iter().map(|word| reader.evaluate(word)).collect();
    let without_extension = |path: &str| match paths::file_name(path).rfind('.') {
        Some(dot) => path[..path.len() - paths::file_name(path).len() + dot].to_owned(),
        None => path.to_owned(),
    };
    match (&*call.name, &arguments[..]) {
        ("strip" | "sort", [words, ..]) => words.clone(),
        ("abspath" | "realpath", [words]) => reader.absolute(words),
        ("wildcard", [patterns]) => {
            let (found, base) = (reader.glob(patterns), reader.folder.clone());
            let is_relative = !patterns.likeliest().starts_with(char::is_control);
            if is_relative { relative(reader, &found, &base, patterns) } else { found }
        }
        ("patsubst", [from, to, words]) => substitute(words, from.likeliest(), to.likeliest()),
        (" suffix", [from, to, words]) => match (from.likeliest(), to.likeliest()) {
            (from, to) if from.contains('%') => substitute(words, from, to),
            (from, to) => substitute(words, &format!("%{from}"), &format!("%{to}")),
        },
        ("subst", [from, _, words]) if from.words.is_empty() => words.clone(),
        ("subst", [from, to, words]) => {
            words.map(|text| text.replace(from.likeliest(), to.likeliest()))
        }
        ("addprefix" | "addsuffix", [_, words]) if words.words.is_empty() => Value::default(),
        ("addprefix", [prefix, words]) => prefix.clone().concat(words.clone()),
        ("addsuffix", [suffix, words]) => words.clone().concat(suffix.clone()),
        ("notdir", [words]) => words.map(|path| paths::file_name(path).to_owned()),
        ("basename", [words]) => words.map(without_extension),
        ("dir", [words]) => words.map(|path| match paths::folder_of(path) {
            "" => "./".to_owned(),
            folder => format!("{folder}/"),
        }),
        ("firstword" | "lastword", [words]) => {
            let sure = words.words.iter().position(|word| word.when == Truth::Yes);
            words.words.iter().take(sure.map_or(usize::MAX, |at| at + 1)).cloned().collect()
        }
        ("filter" | "filter-out", [patterns, words]) => {
            if !reader.spend(patterns.words.len() * words.words.len()) {
                return Value::unknown();
            }
            let keeps = &*call.name == "filter";
            words.clone().filter(|word| {
                let fits = patterns.any(|pattern| fits(reader, pattern, word));
                if keeps { fits } else { !fits }
            })
        }
        ("findstring", [part, words]) => {
            let holds =
                reader.matches(words, part.likeliest(), |text| text.contains(part.likeliest()));
            part.clone().only_if(holds)
        }
        ("shell", [command, ..]) => shell(reader, command),
        ("call", [name, given @ ..]) => {
            reader.variables.push();
            for (number, value) in given.iter().enumerate() {
                reader.variables.put((number + 1).to_string().into(), Some(value.clone()));
            }
            let value = match reader.lookup(name.likeliest()) {
                Some(text) if text.likeliest().contains('\n') => lines(reader, text.likeliest()),
                _ => Make::variable(reader, &name.likeliest().into()),
            };
            reader.leave_scope(|name| !name.starts_with(|c: char| c.is_ascii_digit()));
            value
        }
        ("eval", _) => Value::default(),
        _ => Value::unknown(),
    }
}

/// `wildcard` gives paths as its patterns spell them.
fn relative(reader: &Reader<'_>, found: &Value, base: &str, patterns: &Value) -> Value {
    let inside = reader.relative_to(found, base);
    match patterns.likeliest().starts_with("./") {
        true => inside.map(|path| {
            if path.starts_with(char::is_control) { path.to_owned() } else { format!("./{path}") }
        }),
        false => inside,
    }
}

fn fits(reader: &mut Reader<'_>, pattern: &Word, word: &Word) -> Truth {
    if pattern.text.contains('%') && !word.is_hole() {
        return stem(&pattern.text, &word.text).is_some().into();
    }
    if pattern.is_known() && word.is_known() && pattern.input.is_none() && word.input.is_none() {
        return (pattern.text == word.text).into();
    }
    let [pattern, word] =
        [pattern, word].map(|word| Value::from_iter([Word { when: Truth::Yes, ..word.clone() }]));
    reader.equals(&pattern, &word)
}

/// A template of several lines is a piece of Makefile for `eval`, or else a recipe.
fn lines(reader: &mut Reader<'_>, text: &str) -> Value {
    let mut text = text.to_owned();
    for number in 1..10 {
        let Some(value) = reader.lookup(&number.to_string()) else { break };
        let words: Vec<&str> = value.words.iter().map(|word| &*word.text).collect();
        for reference in [format!("$({number})"), format!("${{{number}}}"), format!("${number}")] {
            text = text.replace(&reference, &words.join(" "));
        }
    }
    let text = text.replace("$$", "$");
    if !reader.spend(text.len()) {
        return Value::unknown();
    }
    reader.nested(|reader| match parse::parse(&text) {
        Ok(block) if !text.trim_start_matches('\n').starts_with('\t') => {
            reader.run_in_place(&block);
            Value::default()
        }
        _ => reader.evaluate(&parse::value(&text)),
    })
}

/// Only commands that look for files or programs can be answered.
fn shell(reader: &mut Reader<'_>, command: &Value) -> Value {
    let words: Vec<&str> =
        command.words.iter().map(|word| word.text.trim_matches(['"', '\''])).collect();
    let base = reader.folder.clone();
    match words[..] {
        ["pwd"] => Value::folder(&base),
        ["ls", ..] => {
            let found = reader.glob(&command.words[1..].iter().cloned().collect());
            reader.relative_to(&found, &base)
        }
        ["find", ..] => {
            let folders = words[1..].iter().take_while(|word| !word.starts_with(['-', '\\']));
            let names = words.windows(2).filter(|pair| pair[0].ends_with("name"));
            let patterns = folders.flat_map(|folder| {
                names.clone().map(move |pair| {
                    Word::new(format!("{folder}/**/{}", pair[1].replace('\\', "")))
                })
            });
            let found = reader.glob(&patterns.collect());
            let is_plain = !words.iter().any(|word| matches!(*word, "!" | "-not" | "|" | "-prune"));
            reader.relative_to(&found, &base).only_if(if is_plain {
                Truth::Yes
            } else {
                Truth::Maybe
            })
        }
        ["which" | "type", program, ..] | ["command", _, program, ..] => {
            let program = paths::file_name(program).trim_start_matches(char::is_control);
            Value::switch(program, reader.probe(program))
        }
        [program, ..] if reader.probe(program) == Truth::No => Value::default(),
        _ => Value::unknown(),
    }
}
