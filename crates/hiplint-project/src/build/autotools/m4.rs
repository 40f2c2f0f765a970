//! Takes the calls of m4 macros out of `configure.ac`, which leaves a shell script.

/// Stands in the script for a call. Its number follows.
pub const PLACEHOLDER: &str = "_m4_";

pub struct Macro<'t> {
    pub name: &'t str,
    /// Each without its outer quotes, and with the number of lines before it.
    pub arguments: Vec<(&'t str, u32)>,
}

fn newlines(text: &str) -> u32 {
    memchr::memchr_iter(b'\n', text.as_bytes()).count() as u32
}

fn is_macro(name: &str) -> bool {
    name.starts_with("m4_")
        || name == "ifelse"
        || name.starts_with(|c: char| c.is_ascii_uppercase())
}

/// The script, with every line where it was, and the calls.
pub fn extract(text: &str) -> (String, Vec<Macro<'_>>) {
    let (mut script, mut macros) = (String::with_capacity(text.len()), Vec::new());
    let (mut rest, mut line) = (text, 0);
    while let Some(first) = rest.chars().next() {
        let word =
            rest.find(|c: char| !c.is_ascii_alphanumeric() && c != '_').unwrap_or(rest.len());
        let (name, after) = rest.split_at(word);
        let is_comment = first == '#' && script.chars().next_back().is_none_or(char::is_whitespace);
        let taken = if name == "dnl" || is_comment {
            rest.find('\n').unwrap_or(rest.len())
        } else if is_macro(name) && after.starts_with('(') && !after.starts_with("()") {
            let (arguments, length) = arguments(after, line);
            script.push_str(&format!("{PLACEHOLDER}{}", macros.len()));
            script.extend(after[..length].matches('\n'));
            macros.push(Macro { name, arguments });
            word + length
        } else {
            let length = word.max(first.len_utf8());
            if !matches!(first, '[' | ']') {
                script.push_str(&rest[..length]);
            }
            length
        };
        line += newlines(&rest[..taken]);
        rest = &rest[taken..];
    }
    (script, macros)
}

/// `text` starts with the opening parenthesis. Also returns how long the list is.
fn arguments(text: &str, mut line: u32) -> (Vec<(&str, u32)>, usize) {
    let (mut found, mut start) = (Vec::new(), 1);
    let (mut quotes, mut nesting) = (0_u32, 0_u32);
    for (at, byte) in text.bytes().enumerate() {
        match byte {
            b'[' => quotes += 1,
            b']' => quotes = quotes.saturating_sub(1),
            _ if quotes > 0 => {}
            b'(' => nesting += 1,
            b')' if nesting > 1 => nesting -= 1,
            b',' | b')' if nesting == 1 => {
                let whole = &text[start..at];
                let own = whole.trim_start();
                let inner = own.trim_end().strip_prefix('[').and_then(|own| own.strip_suffix(']'));
                found.push((
                    inner.unwrap_or(own),
                    line + newlines(&whole[..whole.len() - own.len()]),
                ));
                (line, start) = (line + newlines(whole), at + 1);
                if byte == b')' {
                    return (found, at + 1);
                }
            }
            _ => {}
        }
    }
    (found, text.len())
}
