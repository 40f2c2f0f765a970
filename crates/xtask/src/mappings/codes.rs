//! Checks the error codes' names and numbers against headers, and their messages against libraries.

use std::process::Command;

use anyhow::{Context, Result};
use hiplint_mappings::errors::{self, Api};

use super::cuda::Cuda;
use super::rocm::{self, Release};
use super::source;
use crate::{toolchains, tools};

/// Prints the name, number and message of each code that a library knows.
const ASK_LIBRARY: &str = r"
import ctypes, sys
library, prefix = ctypes.CDLL(sys.argv[1]), sys.argv[2]
def ask(what, number):
    text = ctypes.c_char_p()
    function = getattr(library, prefix + 'GetError' + what)
    if prefix == 'cuda':
        function.restype = ctypes.c_char_p
        return function(number).decode()
    return text.value.decode() if function(number, ctypes.byref(text)) == 0 else ''
for number in range(10001):
    name = ask('Name', number)
    if name.isidentifier():
        print(name, number, ask('String', number))
";

const ASK_BINDINGS: &str = r"
from rocm.bindings.hip import hipError_t
for name, code in hipError_t.__members__.items():
    print(name, code.value)
";

/// It marks the end of HIP's enum, and is never returned.
const END_MARKER: &str = "hipErrorTbd";

/// One code, as one of the vendors' files has it.
struct Seen {
    origin: String,
    name: String,
    number: u32,
    message: Option<String>,
}

pub fn check(cuda: &Cuda, releases: &[Release]) -> Result<Vec<String>> {
    let mut seen = declared(cuda, releases)?;
    let libraries = toolchains::error_libraries()?;
    for (library, prefix) in
        [(libraries.cuda_runtime, "cuda"), (libraries.cuda_driver, "cu"), (libraries.hip, "hipDrv")]
    {
        let origin = library.file_name().unwrap_or_default().to_string_lossy();
        seen.extend(ask(python(ASK_LIBRARY).arg(&library).arg(prefix), &origin)?);
    }
    let bindings = rocm::newest_bindings()?;
    seen.extend(ask(python(ASK_BINDINGS).env("PYTHONPATH", bindings), "the newest bindings")?);
    seen.retain(|code| code.name != END_MARKER);

    for api in Api::ALL {
        let codes = || errors::all().filter(|code| code.api == api);
        let messages = codes().filter(|code| code.message.is_some()).count();
        println!("{}: {} codes, {messages} with a message", api.type_name(), codes().count());
    }
    Ok(seen.iter().filter_map(disagreement).chain(unconfirmed(&seen)).collect())
}

fn declared(cuda: &Cuda, releases: &[Release]) -> Result<Vec<Seen>> {
    let mut seen = Vec::new();
    let mut add = |origin: String, enumerators: Vec<(String, u32)>| {
        let code = |(name, number)| Seen { origin: origin.clone(), name, number, message: None };
        seen.extend(enumerators.into_iter().map(code));
    };
    for folder in cuda.baseline.first().into_iter().chain([&cuda.newest]) {
        for (header, first) in [("driver_types.h", "cudaSuccess"), ("cuda.h", "CUDA_SUCCESS")] {
            let path = folder.join(header);
            add(path.display().to_string(), source::enumerators(&source::read(&path)?, first)?);
        }
    }
    for release in releases {
        if let Some(headers) = &release.headers {
            let enumerators = source::enumerators(&headers.preprocessed, "hipSuccess")?;
            add(format!("HIP {}", release.version), enumerators);
        }
    }
    Ok(seen)
}

fn python(script: &str) -> Command {
    let mut python = Command::new("python3");
    python.args(["-B", "-c", script]);
    python
}

fn ask(python: &mut Command, origin: &str) -> Result<Vec<Seen>> {
    let code = |line: &str| {
        let mut words = line.splitn(3, ' ');
        let (name, number) = (words.next()?.to_owned(), words.next()?.parse().ok()?);
        Some(Seen { origin: origin.into(), name, number, message: words.next().map(Into::into) })
    };
    let lines = tools::output(python)?;
    lines
        .lines()
        .map(|line| code(line).with_context(|| format!("{origin} gave `{line}`")))
        .collect()
}

fn disagreement(seen: &Seen) -> Option<String> {
    let Seen { origin, name, number, message } = seen;
    let problem = match errors::by_name(name) {
        None => format!("is missing; it is {number}"),
        Some(code) if code.number != *number => format!("is {}, but {number}", code.number),
        Some(code) => {
            let real = message.as_deref().filter(|&real| Some(real) != code.message)?;
            format!("says {:?}, but {real:?}", code.message.unwrap_or_default())
        }
    };
    Some(format!("errors.tsv: `{name}` {problem} in {origin}"))
}

/// The codes and messages of ours that no vendor's file bears out.
fn unconfirmed(seen: &[Seen]) -> impl Iterator<Item = String> {
    errors::all().filter_map(|code| {
        let has_message = |other: &Seen| {
            let is_same = |own: errors::ErrorCode| (own.api, own.number) == (code.api, code.number);
            other.message.as_deref() == code.message
                && errors::by_name(&other.name).is_some_and(is_same)
        };
        if !seen.iter().any(|other| other.name == code.name) {
            Some(format!("errors.tsv: no header declares `{}`", code.name))
        } else if code.message.is_some() && !seen.iter().any(has_message) {
            Some(format!("errors.tsv: no library gives the message of `{}`", code.name))
        } else {
            None
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn fault(name: &str, number: u32, message: &str) -> Option<String> {
        let (origin, message) = ("libx".into(), Some(message.into()));
        disagreement(&Seen { origin, name: name.into(), number, message })
    }

    #[test]
    fn a_missing_code_a_wrong_number_and_a_wrong_message_are_faults() {
        assert_eq!(fault("hipErrorOutOfMemory", 2, "out of memory"), None);
        assert_eq!(
            fault("hipErrorNew", 2000, "new").unwrap(),
            "errors.tsv: `hipErrorNew` is missing; it is 2000 in libx"
        );
        assert_eq!(
            fault("hipErrorOutOfMemory", 3, "out of memory").unwrap(),
            "errors.tsv: `hipErrorOutOfMemory` is 2, but 3 in libx"
        );
        assert_eq!(
            fault("hipErrorOutOfMemory", 2, "full").unwrap(),
            r#"errors.tsv: `hipErrorOutOfMemory` says "out of memory", but "full" in libx"#
        );
        assert_eq!(unconfirmed(&[]).count(), errors::all().count());
    }
}
