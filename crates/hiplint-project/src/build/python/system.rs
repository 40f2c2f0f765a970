//! Python's functions for paths, the environment and other programs.

use super::Reader;
use crate::build::script::tree::{Call, Expr};
use crate::build::script::value::{Value, Word, rooted};
use crate::build::{Truth, names};
use crate::paths;

/// An attribute of a `pathlib` path.
pub(super) fn property(path: &Value, name: &str) -> Option<Value> {
    let stem = |path: &str| paths::file_name(path).rsplit_once('.').map(|(stem, _)| stem.len());
    Some(match name {
        "parent" | "dirname" => path.map(|path| match paths::folder_of(path) {
            "" if path.starts_with(char::is_control) => format!("{path}/.."),
            "" => ".".to_owned(),
            folder => folder.to_owned(),
        }),
        "name" | "basename" => path.map(|path| paths::file_name(path).to_owned()),
        "stem" => path.map(|path| paths::file_name(path)[..stem(path).unwrap_or(0)].to_owned()),
        "suffix" => {
            path.map(|path| stem(path).map_or("", |at| &paths::file_name(path)[at..]).to_owned())
        }
        _ => return None,
    })
}

/// `None` if the call is none of them.
pub(super) fn call(reader: &mut Reader<'_>, call: &Call) -> Option<Value> {
    let module = match &call.receiver {
        Some(Expr::Variable(name)) if !reader.variables.has(name.split('.').next()?) => {
            Some(&**name)
        }
        Some(_) => None,
        None => Some(""),
    };
    // `os.path.exists(path)` and `path.exists()` are one.
    let operands: Vec<&Expr> =
        call.receiver.iter().filter(|_| module.is_none()).chain(&call.arguments).collect();
    let operand = |reader: &mut Reader<'_>, at: usize| {
        operands.get(at).map(|own| reader.evaluate(own)).unwrap_or_default()
    };
    let is_environment = module.is_some_and(|module| module.ends_with("environ"));
    Some(match (&*call.name, module) {
        ("getenv", Some(_)) | ("get" | " []" | "contains", Some(_))
            if is_environment || &*call.name == "getenv" =>
        {
            let (name, default) = (operand(reader, 0), operand(reader, 1));
            if name.words.iter().all(Word::is_known) {
                reader.input(&name.likeliest().into(), default)
            } else {
                Value::unknown()
            }
        }
        ("contains", Some("sys.argv")) => {
            // PyTorch's extensions ask for their GPU code with flags such as `--cuda_ext`.
            let flag = operand(reader, 0);
            if names::names_rocm(flag.likeliest()) {
                reader.by_name(flag.likeliest())
            } else {
                Value::unknown()
            }
        }
        ("is_available", Some("torch.cuda")) => Value::truth(Truth::Yes),
        ("system", Some("platform")) => reader.input(&"platform".into(), Value::text("Linux")),
        ("getcwd" | "cwd", Some(_)) => Value::folder(&reader.folder),
        ("join", Some(_)) | ("Path" | "PurePath" | "joinpath", _) => {
            let path = (0..operands.len())
                .fold(Value::default(), |path, at| path.join(operand(reader, at)));
            if operands.is_empty() { Value::text(".") } else { path }
        }
        ("abspath" | "realpath" | "resolve" | "absolute", _) => {
            let path = operand(reader, 0);
            reader.absolute(&path)
        }
        ("normpath" | "as_posix" | "fspath" | "expanduser", _) => operand(reader, 0),
        ("relpath" | "relative_to", _) => {
            let (path, base) = (operand(reader, 0), operand(reader, 1));
            let base = reader.path(base.likeliest()).filter(|base| *base == reader.folder);
            base.map_or_else(
                || path.clone(),
                |base| reader.relative_to(&reader.absolute(&path), &base),
            )
        }
        ("dirname" | "basename", Some(_)) | ("parent" | "name" | "stem" | "suffix", None) => {
            property(&operand(reader, 0), &call.name)?
        }
        ("exists" | "isdir" | "isfile" | "is_dir" | "is_file", _) => {
            Value::truth(operand(reader, 0).any(|path| reader.exists(path)))
        }
        ("glob" | "iglob" | "rglob" | "listdir" | "iterdir", _) => {
            let (first, second) = (operand(reader, 0), operand(reader, 1));
            let patterns = match (&*call.name, module) {
                ("listdir" | "iterdir", _) => first.join(Value::text("*")),
                ("rglob", _) => first.join(Value::text("**")).join(second),
                (_, None) => first.join(second),
                _ => first,
            };
            let found = reader.glob(&patterns);
            match &*call.name {
                "listdir" => property(&found, "name")?,
                _ if patterns.likeliest().starts_with(&rooted("")) => found,
                _ => reader.relative_to(&found, &reader.folder),
            }
        }
        ("which", Some(_)) => {
            let program = operand(reader, 0);
            Value::switch(program.likeliest(), reader.probe(program.likeliest()))
        }
        (
            "run" | "call" | "check_call" | "check_output" | "Popen" | "system",
            Some("subprocess" | "os" | ""),
        ) => {
            let command = operand(reader, 0);
            reader.run_tool(&command);
            let program = command.first().filter(|_| command.is_list);
            if program.is_some_and(|program| {
                program.when == Truth::Yes
                    && reader.exists(&program.with_text(format!("/{}", program.text))) == Truth::No
            }) {
                reader.fail();
            }
            Value::unknown()
        }
        ("exit", Some("sys" | "")) => {
            reader.fail();
            Value::default()
        }
        _ => return None,
    })
}
