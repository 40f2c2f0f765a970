//! Which target gets which macros, include folders and standard.

use std::rc::Rc;

use super::commands::flat;
use super::{Reader, defined};
use crate::build::model::FlagReach;
use crate::build::script::value::{Value, Word};
use crate::{FileId, Vendor};

fn number(reader: &mut Reader<'_>, target: &Rc<str>) -> usize {
    if let Some(&known) = reader.dialect.numbers.get(target) {
        return known;
    }
    let number = reader.new_target();
    reader.dialect.numbers.insert(target.clone(), number);
    number
}

pub(super) fn keep(reader: &mut Reader<'_>, command: &str, arguments: &[Value]) {
    let own = command.strip_prefix("target_");
    let spelled: fn(&str) -> String = match own.unwrap_or(command).trim_start_matches("add_") {
        "include_directories" | "cuda_include_directories" => |text| format!("-I{text}"),
        "compile_definitions" => |text| format!("-D{}", text.trim_start_matches("-D")),
        "compile_features" => |text| format!("-std=c++{}", text.rsplit('_').next().unwrap_or(text)),
        "definitions" | "compile_options" | "link_libraries" => str::to_owned,
        _ => return,
    };
    let mut words = flat(arguments).words.into_iter();
    let target = own.and_then(|_| words.next()).map(|name| number(reader, &name.text));
    let mut reach = FlagReach::All;
    for word in words {
        match (&*word.text, target) {
            ("PUBLIC" | "INTERFACE", _) => reach = FlagReach::Public,
            ("PRIVATE", _) => reach = FlagReach::All,
            ("SYSTEM" | "BEFORE" | "AFTER", _) => {}
            (_, Some(target)) if command == "target_link_libraries" => {
                let linked = number(reader, &word.text);
                reader.model.targets[target].links.push(linked);
            }
            (text, _) => {
                let flag = Value::from_iter([word.with_text(spelled(text))]);
                reader.keep_flags(target, reach, &flag);
            }
        }
    }
}

/// A target takes its folder, and the variables that hold flags, from where it is made.
pub(super) fn add_sources(reader: &mut Reader<'_>, command: &str, name: &Rc<str>, own: &[FileId]) {
    let target = number(reader, name);
    reader.model.targets[target].sources.extend(own);
    if command == "target_sources" {
        return;
    }
    reader.model.targets[target].folder.clone_from(&reader.folder);
    let gpu = if reader.config.vendor == Vendor::Amd { "HIP" } else { "CUDA" };
    let variables = [
        ("CMAKE_CXX_STANDARD".to_owned(), FlagReach::All),
        (format!("CMAKE_{gpu}_STANDARD"), FlagReach::Gpu),
        ("CMAKE_CXX_FLAGS".to_owned(), FlagReach::Host),
        (format!("CMAKE_{gpu}_FLAGS"), FlagReach::Gpu),
        ("CUDA_NVCC_FLAGS".to_owned(), FlagReach::Gpu),
    ];
    for (name, reach) in variables {
        let Some(mut value) = defined(reader, &name) else { continue };
        if name.ends_with("_STANDARD") {
            let flag = |word: &Word| word.with_text(format!("-std=gnu++{}", word.text));
            value = value.words.iter().map(flag).collect();
        }
        reader.keep_flags(Some(target), reach, &value);
    }
}
