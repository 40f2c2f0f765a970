use encoding_rs::{Encoding, GBK, SHIFT_JIS, WINDOWS_1252};
use hiplint_workspace::Decoded;

use crate::replacing;

fn assert_round_trip(comment: &str, encode: impl Fn(&str) -> Vec<u8>) {
    let text = format!("// {comment}\r\nint a = 32; /* {comment} */\nint b = 32;");
    let bytes = encode(&text);
    let decoded = Decoded::new(&bytes).unwrap();
    assert_eq!(decoded.text, text);
    let edited = decoded.edited(&replacing(&bytes, "32", "warpSize").edits).unwrap();
    assert_eq!(edited, encode(&text.replace("32", "warpSize")));
}

fn legacy(encoding: &'static Encoding) -> impl Fn(&str) -> Vec<u8> {
    move |text| encoding.encode(text).0.into_owned()
}

#[test]
fn unicode_with_and_without_a_mark() {
    for mark in ["", "\u{feff}"] {
        let marked = |text: &str| format!("{mark}{text}");
        assert_round_trip("é 🚀", |text| marked(text).into_bytes());
        for bytes_of in [u16::to_le_bytes, u16::to_be_bytes] {
            assert_round_trip("é 🚀", |t| marked(t).encode_utf16().flat_map(bytes_of).collect());
        }
    }
}

#[test]
fn legacy_encodings() {
    assert_round_trip("Größe für Müller, café", legacy(WINDOWS_1252));
    assert_round_trip("计算每个线程束的部分和", legacy(GBK));
    // Each of these ends in the byte of a backslash.
    for comment in ["ワープの表", "ソ", "性能", "変換表"] {
        assert_round_trip(comment, legacy(SHIFT_JIS));
    }
}

#[test]
fn bytes_that_would_not_encode_back_are_kept() {
    // Shift-JIS has two codes for this sign, and an encoder picks the other one.
    let bytes = b"// \x82\xcc\x87\x90\nint a = 32;";
    let edited = Decoded::new(bytes).unwrap().edited(&replacing(bytes, "32", "64").edits);
    assert_eq!(edited.unwrap(), b"// \x82\xcc\x87\x90\nint a = 64;");
}

#[test]
fn text_that_the_encoding_cannot_hold_is_refused() {
    let bytes = b"// caf\xe9\nint a = 32;";
    let edited = Decoded::new(bytes).unwrap().edited(&replacing(bytes, "32", "🚀").edits);
    assert!(edited.unwrap_err().contains("cannot hold"));
}

#[test]
fn binary_data_is_refused() {
    assert!(Decoded::new(b"\x7fELF\x02\x01\0\0\0\xff").unwrap_err().contains("binary"));
}

#[test]
fn broken_characters_are_kept() {
    let late = ["// é\n".repeat(5000).as_bytes(), b"/*\xe9*/32\xff32\xe2\x8032"].concat();
    for bytes in [&b"\xef\xbb\xbf// \xe932 \xc3\xa9\n32\xf0\x9f"[..], &late] {
        let edited = Decoded::new(bytes).unwrap().edited(&replacing(bytes, "32", "64").edits);
        let widened =
            bytes.iter().map(|&byte| if b"32".contains(&byte) { 2 * byte - b'0' } else { byte });
        assert_eq!(edited.unwrap(), widened.collect::<Vec<_>>());
    }
}
