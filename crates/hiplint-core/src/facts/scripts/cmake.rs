//! Reads CMake.

use super::pattern::UNKNOWN;
use super::{Gate, Reader};
use crate::Vendor;
use crate::facts::includes::joined;

pub(super) fn read(reader: &mut Reader<'_>) {
    if !reader.file.has_extension(&["cmake"]) {
        for name in ["CMAKE_CURRENT_SOURCE_DIR", "CMAKE_CURRENT_LIST_DIR"] {
            reader.assign(name, Some(".".to_owned()));
        }
    }
    let mut tokens = tokens(reader.file.text());
    let (mut arguments, mut functions) = (Vec::new(), 0_u32);
    while let Some(name) = tokens.next() {
        let mut nesting = 0;
        arguments.clear();
        for token in tokens.by_ref() {
            nesting += i32::from(token == "(") - i32::from(token == ")");
            if nesting <= 0 {
                break;
            }
            arguments.push(token);
        }
        let arguments = arguments.get(1..).unwrap_or_default();
        match name.to_ascii_lowercase().as_str() {
            "if" => reader.nesting.enter(reader.condition(arguments)),
            "elseif" => reader.nesting.otherwise(reader.condition(arguments)),
            "else" => reader.nesting.otherwise(Gate::OPEN),
            "endif" => reader.nesting.leave(),
            "function" | "macro" => functions += 1,
            "endfunction" | "endmacro" => functions = functions.saturating_sub(1),
            "return" if functions == 0 => reader.nesting.return_early(),
            "message" | "option" | "install" | "source_group" | "mark_as_advanced" => {}
            name => command(reader, name, arguments),
        }
    }
}

fn command<'p>(reader: &mut Reader<'p>, name: &str, arguments: &[&'p str]) {
    let gate = reader.nesting.gate();
    let words: Vec<String> = arguments.iter().map(|word| reader.expand(word)).collect();
    reader.note_tools(name);
    for word in arguments.iter().flat_map(|argument| argument.split([' ', ';'])) {
        reader.note_tools(word);
    }
    let has = |word: &str| arguments.iter().any(|own| own.eq_ignore_ascii_case(word));
    match (name, arguments) {
        ("enable_language" | "project" | "find_package" | "set", _) if has("hip") => {
            reader.script.uses_hip = true;
        }
        ("add_subdirectory", [_, ..]) if !words[0].contains(UNKNOWN) => {
            let folder = joined(reader.file.home(), &words[0]);
            reader.script.subfolders.extend(folder.map(|folder| (folder, gate)));
        }
        ("include", [_, ..]) => {
            reader.note_module(&format!("{}.cmake", words[0].trim_end_matches(".cmake")));
        }
        ("add_compile_definitions", _) => words.iter().for_each(|w| reader.note_definition(w)),
        ("target_compile_definitions", [_, ..]) => {
            words[1..].iter().for_each(|word| reader.note_definition(word));
        }
        _ => {}
    }
    if let ("set", [variable, values @ ..]) = (name, arguments) {
        let turns_cuda_on = reader.condition(&[variable]).only() == Some(Vendor::Nvidia)
            && matches!(values.first(), Some(&("ON" | "TRUE" | "1")));
        reader.nesting.is_contradictory |= turns_cuda_on && gate.only() == Some(Vendor::Amd);
        reader.assign(variable, (values.len() == 1).then(|| words[1].clone()));
    }
    // Flags for the CUDA build do not show that the HIP build goes without the file.
    if name.contains("propert") && !gate.admits_amd() {
        return;
    }
    for word in &words {
        let (folder, file_name) = word.rsplit_once('/').unwrap_or((".", word));
        if has("GLOB_RECURSE") {
            reader.note_source(&format!("{folder}/**/{file_name}"), false);
        } else {
            reader.note_source(word, has("REMOVE_ITEM"));
        }
    }
}

/// Parentheses, words, and quoted arguments without their quotes.
fn tokens(text: &str) -> impl Iterator<Item = &str> {
    let mut rest = text;
    std::iter::from_fn(move || {
        loop {
            rest = rest.trim_start();
            let (token, after) = match rest.as_bytes() {
                [] => return None,
                [b'#', ..] => {
                    let line = || rest.split_once('\n').unwrap_or_default();
                    rest = bracketed(&rest[1..]).unwrap_or_else(line).1;
                    continue;
                }
                [b'(' | b')', ..] => rest.split_at(1),
                [b'"', inside @ ..] => {
                    let mut is_escaped = false;
                    let end = inside.iter().position(|&byte| {
                        let ends = byte == b'"' && !is_escaped;
                        is_escaped = byte == b'\\' && !is_escaped;
                        ends
                    });
                    end.map_or((&rest[1..], ""), |end| (&rest[1..=end], &rest[end + 2..]))
                }
                _ => bracketed(rest).unwrap_or_else(|| {
                    let ends = |c: char| c.is_whitespace() || matches!(c, '(' | ')' | '"' | '#');
                    rest.split_at(rest.find(ends).unwrap_or(rest.len()))
                }),
            };
            rest = after;
            return Some(token);
        }
    })
}

/// What stands in `[[...]]` or `[=[...]=]`, and what follows.
fn bracketed(text: &str) -> Option<(&str, &str)> {
    let after = text.strip_prefix('[')?;
    let inside = after.trim_start_matches('=').strip_prefix('[')?;
    let closer = format!("]{}]", &after[..after.len() - inside.len() - 1]);
    Some(inside.split_once(&closer).unwrap_or((inside, "")))
}
