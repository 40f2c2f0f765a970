//! The values of literals.

/// An integer literal, with the type that it has on 64-bit Linux.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Integer {
    pub value: u64,
    pub bits: u32,
    pub is_unsigned: bool,
}

pub fn integer(text: &str) -> Option<Integer> {
    let number = text.trim_end_matches(['u', 'U', 'l', 'L', 'z', 'Z']);
    let suffix = &text[number.len()..];
    let (radix, digits) = match number.as_bytes() {
        [b'0', b'x' | b'X', digits @ ..] => (16, digits),
        [b'0', b'b' | b'B', digits @ ..] => (2, digits),
        [b'0', ..] => (8, number.as_bytes()),
        [] => return None,
        digits => (10, digits),
    };
    let value = digits.iter().filter(|&&byte| byte != b'\'').try_fold(0u64, |value, &byte| {
        let digit = char::from(byte).to_digit(radix)?;
        value.checked_mul(radix.into())?.checked_add(digit.into())
    })?;
    let says_unsigned = suffix.contains(['u', 'U']);
    let may_be_unsigned = says_unsigned || radix != 10;
    let largest_32 = if may_be_unsigned { u32::MAX.into() } else { i32::MAX as u64 };
    let is_long = suffix.len() > usize::from(says_unsigned) || value > largest_32;
    let bits = if is_long { 64 } else { 32 };
    Some(Integer { value, bits, is_unsigned: says_unsigned || value >> (bits - 1) != 0 })
}

/// The text of a string literal. Numeric escapes are left as they are written.
pub fn string(literal: &str) -> Option<String> {
    let (prefix, rest) = literal.split_once('"')?;
    let inside = rest.strip_suffix('"')?;
    if prefix.ends_with('R') {
        let (delimiter, rest) = inside.split_once('(')?;
        return Some(rest.strip_suffix(delimiter)?.strip_suffix(')')?.to_owned());
    }
    let mut text = String::with_capacity(inside.len());
    let mut characters = inside.chars().peekable();
    while let Some(character) = characters.next() {
        if character != '\\' {
            text.push(character);
            continue;
        }
        match characters.next()? {
            'n' => text.push('\n'),
            't' => text.push('\t'),
            'r' => text.push('\r'),
            '\n' => {}
            '\r' => _ = characters.next_if_eq(&'\n'),
            plain @ ('\\' | '"' | '\'' | '?') => text.push(plain),
            other => text.extend(['\\', other]),
        }
    }
    Some(text)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_integer_has_the_width_of_its_type() {
        let shape = |text| integer(text).map(|i| (i.value, i.bits, i.is_unsigned));
        assert_eq!(shape("0xFFFF'FFFF"), Some((0xffff_ffff, 32, true)));
        assert_eq!(shape("0xffffffffUL"), Some((0xffff_ffff, 64, true)));
        assert_eq!(shape("4294967295"), Some((0xffff_ffff, 64, false)));
        assert_eq!(shape("040"), Some((32, 32, false)));
        assert_eq!(shape("0b11111u"), Some((31, 32, true)));
        assert_eq!(shape("32.0f"), None);
    }

    #[test]
    fn strings_lose_their_quotes_and_escapes() {
        assert_eq!(string(r#""a\"b\n""#).as_deref(), Some("a\"b\n"));
        assert_eq!(string(r#"u8R"x(a\n)x""#).as_deref(), Some("a\\n"));
        assert_eq!(string("\"open"), None);
    }
}
