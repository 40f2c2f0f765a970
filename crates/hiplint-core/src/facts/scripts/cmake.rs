//! Reads CMake.

use super::lists::HIP_COMPILER;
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
    let (mut arguments, mut functions) = (Vec::new(), Vec::new());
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
            "function" | "macro" => {
                functions.push(arguments.first().copied().unwrap_or(name));
                reader.nesting.enter(Gate::UNKNOWN);
            }
            "endfunction" | "endmacro" if functions.pop().is_some() => reader.nesting.leave(),
            "return" if functions.is_empty() => reader.nesting.return_early(),
            "message" | "option" | "install" | "source_group" | "mark_as_advanced" => {}
            lower => {
                // What a function builds goes to the builds that call it.
                reader.list = functions.last().copied();
                reader.script.lists.note_read(name, reader.nesting.gate(), reader.list);
                command(reader, lower, arguments);
            }
        }
    }
}

fn command<'p>(reader: &mut Reader<'p>, name: &str, arguments: &[&'p str]) {
    let gate = reader.nesting.gate();
    let words: Vec<String> = arguments.iter().map(|word| reader.expand(word)).collect();
    let turns_on = name == "set" && matches!(arguments.get(1), Some(&("ON" | "TRUE" | "1")));
    // A build that detects ROCm turns its own option on, whatever was asked for.
    if !turns_on {
        reader.nesting.note_command();
    }
    reader.note_tools(name);
    for word in arguments.iter().flat_map(|argument| argument.split([' ', ';'])) {
        reader.note_tools(word);
    }
    let has = |word: &str| arguments.iter().any(|own| own.eq_ignore_ascii_case(word));
    note_lists(reader, name, arguments);
    match (name, arguments) {
        ("find_package", ["Torch", ..]) => reader.script.finds_torch = true,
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
    if let ("list" | "file", Some(list)) = (name, reader.list) {
        reader.assign(list, None);
    }
    let has_flag = |flag: &str| arguments.iter().any(|argument| argument.contains(flag));
    reader.script.compiles_as_hip |= has_flag("-x hip") || has_flag("-xhip");
    if let ("set", [variable, values @ ..]) = (name, arguments) {
        let turns_cuda_on =
            turns_on && reader.condition(&[variable]).only() == Some(Vendor::Nvidia);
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

fn note_lists<'p>(reader: &mut Reader<'p>, name: &str, arguments: &[&'p str]) {
    let language = arguments.iter().skip_while(|word| **word != "LANGUAGE").nth(1);
    reader.as_hip = name.starts_with("hip_add_")
        || (name.contains("propert")
            && language.is_some_and(|&language| match language {
                "CXX" => reader.nesting.gate().only() == Some(Vendor::Amd),
                _ => language == "HIP" || language.starts_with('$'),
            }));
    let own_list = match (name, arguments) {
        ("set", [list, ..]) if !arguments.contains(&"PARENT_SCOPE") => Some(*list),
        ("list", ["APPEND" | "PREPEND", list, ..])
        | ("file", ["GLOB" | "GLOB_RECURSE", list, ..]) => Some(*list),
        _ => reader.as_hip.then_some(HIP_COMPILER),
    };
    reader.list = own_list.or(reader.list);
    // A project's own function may take one list for each vendor: `CUDA_SOURCES ... HIP_SOURCES`.
    let is_keyword = |word: &str| word.bytes().all(|c| c.is_ascii_uppercase() || c == b'_');
    let mut gate = reader.nesting.gate();
    for argument in arguments {
        if is_keyword(argument) && own_list.is_none() {
            let twins = ["HIP", "ROCM"].map(|amd| argument.replace("CUDA", amd));
            let has_twin =
                argument.contains("CUDA") && twins.iter().any(|twin| arguments.contains(&&**twin));
            gate = reader.nesting.gate().and(if has_twin { Gate::NVIDIA } else { Gate::OPEN });
        }
        for variable in argument.split("${").skip(1).filter_map(|rest| rest.split('}').next()) {
            reader.script.lists.note_read(variable, gate, reader.list);
            let is_list = Some(argument) != language && !argument.contains(['/', '.']);
            reader.script.compiles_as_hip |=
                reader.as_hip && is_list && !reader.variables.contains_key(variable);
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
