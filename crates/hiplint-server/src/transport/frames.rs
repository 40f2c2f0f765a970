//! Cuts the input into message bodies, and finds the next one after garbage.

use std::io::{BufRead, Read};

use hiplint_core::limits;

/// Room for a file past the size limit, with its escapes, so that it can be told so.
const MAX_BODY_BYTES: u64 = 8 * limits::FILE_BYTES as u64;
const MAX_LINE_BYTES: u64 = 1 << 20;

/// The next body, or what is wrong with its header. `None` at the end of the input.
pub fn read(input: &mut impl BufRead) -> Option<Result<Vec<u8>, String>> {
    let mut length = None;
    loop {
        let mut line = Vec::new();
        input.take(MAX_LINE_BYTES).read_until(b'\n', &mut line).ok().filter(|&read| read > 0)?;
        let line = String::from_utf8_lossy(&line).to_ascii_lowercase();
        // A body that was skipped has no line end, so the next header may start in mid-line.
        if let Some((_, value)) = line.rsplit_once("content-length:") {
            length = Some(value.trim().to_owned());
        } else if line.trim().is_empty()
            && let Some(length) = &length
        {
            return match length.parse() {
                Ok(bytes @ ..=MAX_BODY_BYTES) => read_body(input, bytes).map(Ok),
                _ => Some(Err(format!(
                    "`Content-Length` must be a number up to {MAX_BODY_BYTES}, not `{length:.40}`"
                ))),
            };
        }
    }
}

fn read_body(input: &mut impl Read, bytes: u64) -> Option<Vec<u8>> {
    let mut body = Vec::new();
    let read = input.take(bytes).read_to_end(&mut body).ok()?;
    (read as u64 == bytes).then_some(body)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn frames(mut input: &[u8]) -> Vec<Option<String>> {
        let text = |frame: Result<_, _>| String::from_utf8(frame.ok()?).ok();
        std::iter::from_fn(|| read(&mut input)).map(text).collect()
    }

    #[test]
    fn headers_may_come_in_any_case_and_order() {
        let input = b"content-length: 1\r\nContent-Type: x\r\n\r\naX: y\nContent-Length:2\n\nbc";
        assert_eq!(frames(input), [Some("a".into()), Some("bc".into())]);
    }

    #[test]
    fn the_message_after_a_bad_length_is_found() {
        for length in ["99999999999", "99999999999999999999999", "-1", "many", ""] {
            let input = format!("Content-Length: {length}\r\n\r\n{{}}Content-Length: 1\r\n\r\na");
            assert_eq!(frames(input.as_bytes()), [None, Some("a".into())], "{length}");
        }
    }

    #[test]
    fn a_body_that_is_cut_short_ends_the_input() {
        assert_eq!(frames(b"Content-Length: 9\r\n\r\nabc"), []);
    }
}
