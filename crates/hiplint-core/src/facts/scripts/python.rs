//! Reads `setup.py` and its helpers.

use std::ops::Range;

use super::pattern::UNKNOWN;
use super::{Gate, Reader};
use crate::facts::includes::joined;

const MAX_NESTING: u32 = 8;

/// One token of Python.
#[derive(Debug, Clone)]
pub(in crate::facts) struct Lexeme<'t> {
    /// A string has its quotes, and a name its dotted parts.
    pub(in crate::facts) text: &'t str,
    pub(in crate::facts) range: Range<usize>,
    /// The indentation, if it starts a statement.
    indent: Option<usize>,
}

impl<'t> Lexeme<'t> {
    pub(in crate::facts) fn string(&self) -> Option<&'t str> {
        let quoted = self.text.trim_start_matches(['f', 'r']);
        quoted.starts_with(['"', '\'']).then(|| quoted.trim_matches(['"', '\'']))
    }
}

pub(in crate::facts) fn lex(text: &str) -> impl Iterator<Item = Lexeme<'_>> {
    let bytes = text.as_bytes();
    let (mut at, mut nesting, mut line_start) = (0, 0_u32, Some(0));
    let is_name = |byte: &u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.' | 0x80..);
    std::iter::from_fn(move || {
        loop {
            let (start, rest) = (at, bytes.get(at..).filter(|rest| !rest.is_empty())?);
            at += match rest {
                [b'#', ..] => memchr::memchr(b'\n', rest).unwrap_or(rest.len()),
                [b'\\', b'\r', b'\n', ..] => 3,
                [b'\\', b'\n', ..] | [b'=' | b'!' | b'+' | b'<' | b'>', b'=', ..] => 2,
                [b'"' | b'\'', ..] => string_length(rest),
                [b'f' | b'r', b'"' | b'\'', ..] => 1 + string_length(&rest[1..]),
                _ => rest.iter().take_while(|byte| is_name(byte)).count().max(1),
            };
            match rest[0] {
                b'\n' if nesting == 0 => line_start = Some(at),
                b'(' | b'[' | b'{' => nesting += 1,
                b')' | b']' | b'}' => nesting = nesting.saturating_sub(1),
                _ => {}
            }
            if !rest[0].is_ascii_whitespace() && !matches!(rest[0], b'#' | b'\\') {
                let indent = line_start.take().map(|line| start - line);
                return Some(Lexeme { text: &text[start..at], range: start..at, indent });
            }
        }
    })
}

fn string_length(bytes: &[u8]) -> usize {
    let quotes = &bytes[..if bytes.starts_with(&[bytes[0]; 3]) { 3 } else { 1 }];
    let mut at = quotes.len();
    while at < bytes.len() {
        match bytes[at] {
            _ if bytes[at..].starts_with(quotes) => return at + quotes.len(),
            b'\n' if quotes.len() == 1 => return at,
            b'\\' => at += 2,
            _ => at += 1,
        }
    }
    bytes.len()
}

pub(super) fn read(reader: &mut Reader<'_>) {
    let lexemes: Vec<_> = lex(reader.file.text()).collect();
    reader.script.include_dirs = Some(Vec::new());
    let mut open: Vec<usize> = Vec::new();
    for statement in lexemes.chunk_by(|_, next| next.indent.is_none()) {
        let (keyword, indent) = (statement[0].text, statement[0].indent.unwrap_or(0));
        let continues = matches!(keyword, "elif" | "else");
        while open.pop_if(|own| *own > indent || (*own == indent && !continues)).is_some() {
            reader.nesting.leave();
        }
        let test = || condition(reader, &statement[1..]);
        match keyword {
            "if" => {
                let gate = test();
                reader.nesting.enter(gate);
                open.push(indent);
            }
            _ if continues && open.last() == Some(&indent) => {
                let gate = if keyword == "else" { Gate::OPEN } else { test() };
                reader.nesting.otherwise(gate);
            }
            "print" | "raise" => continue,
            _ if statement.len() == 1 && statement[0].string().is_some() => continue,
            _ => {}
        }
        if !matches!(keyword, "if" | "elif" | "else") {
            reader.nesting.note_command();
        }
        note(reader, statement);
    }
}

fn condition(reader: &Reader<'_>, lexemes: &[Lexeme<'_>]) -> Gate {
    let tokens: Vec<_> = lexemes.iter().map(|l| l.text).take_while(|text| *text != ":").collect();
    // PyTorch's ROCm build answers to `cuda` too, so that word needs a twin to mean NVIDIA.
    let has_twin = |token: &str| {
        let twins = [("cuda", "rocm"), ("cuda", "hip"), ("CUDA", "ROCM"), ("CUDA", "HIP")];
        let twins = twins.into_iter().map(|(cuda, amd)| token.replace(cuda, amd));
        twins.filter(|twin| twin != token).any(|twin| reader.file.text().contains(&twin))
    };
    Gate::of(&tokens, &|token| reader.cuda_means_nvidia && has_twin(token))
}

fn note<'p>(reader: &mut Reader<'p>, statement: &[Lexeme<'p>]) {
    for lexeme in statement {
        let word = lexeme.string().unwrap_or(lexeme.text);
        word.split(' ').for_each(|word| reader.note_tools(word));
        let is_extension = word.ends_with("CUDAExtension")
            || word.ends_with("utils.cpp_extension")
            || word.contains("cpp_extension.load");
        reader.script.is_torch_extension |= is_extension;
    }
    let defines = statement.iter().any(|lexeme| lexeme.text.starts_with("define_macros"));
    for triple in statement.windows(3).filter(|_| defines) {
        if let (Some(name), "(", ",") = (triple[1].string(), triple[0].text, triple[2].text) {
            reader.note_definition(name);
        }
    }
    note_lists(reader, statement);
    let removes = statement[0].text.ends_with(".remove");
    let mut rest = statement;
    while let [first, after @ ..] = rest {
        if first.text.contains("include_dirs") || first.text.contains("include_paths") {
            note_include_dirs(reader, after);
        }
        let mut after = after;
        if let Some((path, remaining)) = path(reader, rest, MAX_NESTING) {
            if first.string().is_some() || remaining.len() < after.len() {
                reader.note_source(&path, removes);
            }
            after = remaining;
        }
        rest = after;
    }
    if let [name, equals, value @ ..] = statement
        && equals.text == "="
    {
        let value = path(reader, value, MAX_NESTING).filter(|(_, rest)| rest.is_empty());
        reader.assign(name.text, value.map(|(path, _)| path));
    }
}

fn note_lists<'p>(reader: &mut Reader<'p>, statement: &[Lexeme<'p>]) {
    let first = statement[0].text;
    let is_assigned = statement.get(1).is_some_and(|next| matches!(next.text, "=" | "+="));
    let is_added_to = first.strip_suffix(".append").or(first.strip_suffix(".extend"));
    reader.list = is_added_to.or(is_assigned.then_some(first));
    let is_test = |at: usize| {
        matches!(first, "if" | "elif")
            || (at > 1 && (statement[at - 2].text, statement[at - 1].text) == ("not", "in"))
    };
    for (at, lexeme) in statement.iter().enumerate().skip(1) {
        let is_name = lexeme.text.starts_with(|c: char| c.is_alphabetic() || c == '_');
        if is_name && lexeme.string().is_none() && !is_test(at) {
            reader.script.lists.note_read(lexeme.text, reader.nesting.gate(), reader.list);
        }
    }
}

/// `after` follows the word `include_dirs`.
fn note_include_dirs(reader: &mut Reader<'_>, after: &[Lexeme<'_>]) {
    let folders = match after {
        [equals, open, list @ ..] if (equals.text, open.text) == ("=", "[") => {
            paths_until(reader, list, "]", MAX_NESTING)
                .filter(|(_, rest)| rest.first().is_none_or(|next| next.text != "+"))
        }
        _ => None,
    };
    let from_root =
        |folder: &String| joined(reader.file.home(), folder).filter(|_| !folder.contains(UNKNOWN));
    let folders: Option<Vec<_>> = folders.and_then(|(all, _)| all.iter().map(from_root).collect());
    match (&mut reader.script.include_dirs, folders) {
        (Some(known), Some(folders)) => known.extend(folders),
        (known, _) => *known = None,
    }
}

type Parsed<'l, 't, T> = Option<(T, &'l [Lexeme<'t>])>;

/// The path that starts `lexemes`: strings and variables, put together with `join`, `/` or `+`.
fn path<'l, 't>(
    reader: &Reader<'_>,
    lexemes: &'l [Lexeme<'t>],
    depth: u32,
) -> Parsed<'l, 't, String> {
    let (mut whole, mut rest) = operand(reader, lexemes, depth.checked_sub(1)?)?;
    while let [operator, after @ ..] = rest
        && matches!(operator.text, "/" | "+")
        && let Some((part, after)) = operand(reader, after, depth - 1)
    {
        whole.extend([operator.text.trim_matches('+'), &part]);
        rest = after;
    }
    Some((whole, rest))
}

fn operand<'l, 't>(
    reader: &Reader<'_>,
    lexemes: &'l [Lexeme<'t>],
    depth: u32,
) -> Parsed<'l, 't, String> {
    let (first, rest) = lexemes.split_first()?;
    match (first.string(), rest) {
        (Some(text), _) => Some((reader.expand(&text.replace('{', "${")), rest)),
        (None, [open, arguments @ ..]) if open.text == "(" => {
            let joins = first.text.ends_with(".join") || first.text.ends_with("Path");
            let (parts, rest) = joins.then(|| paths_until(reader, arguments, ")", depth))??;
            Some((parts.join("/"), rest))
        }
        _ if first.text.starts_with(|c: char| c.is_alphabetic() || c == '_') => {
            let value = reader.variables.get(first.text).cloned();
            Some((value.unwrap_or_else(|| UNKNOWN.into()), rest))
        }
        _ => None,
    }
}

fn paths_until<'l, 't>(
    reader: &Reader<'_>,
    mut rest: &'l [Lexeme<'t>],
    closer: &str,
    depth: u32,
) -> Parsed<'l, 't, Vec<String>> {
    let mut paths = Vec::new();
    loop {
        match rest.split_first()? {
            (first, after) if first.text == closer => return Some((paths, after)),
            (first, after) if first.text == "," => rest = after,
            _ => {
                let (path, after) = path(reader, rest, depth)?;
                paths.push(path);
                rest = after;
            }
        }
    }
}
