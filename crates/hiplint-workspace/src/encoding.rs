//! Bytes to text, and edits of the text back to edits of the bytes.

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, SHIFT_JIS, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};
use hiplint_core::Span;
use std::borrow::Cow;

/// A file's text, which remembers the bytes that it came from.
#[derive(Debug)]
pub struct Decoded<'a> {
    pub text: Cow<'a, str>,
    byte_order_mark: &'a [u8],
    body: &'a [u8],
    encoding: &'static Encoding,
}

impl<'a> Decoded<'a> {
    /// Fails only for bytes that are no text at all.
    pub fn new(bytes: &'a [u8]) -> Result<Self, String> {
        let (declared, mark_len) = match (Encoding::for_bom(bytes), bytes) {
            (Some((encoding, len)), _) => (Some(encoding), len),
            (None, [1..=127, 0, _, 0, ..]) => (Some(UTF_16LE), 0),
            (None, [0, 1..=127, 0, ..]) => (Some(UTF_16BE), 0),
            (None, _) => (None, 0),
        };
        let (byte_order_mark, body) = bytes.split_at(mark_len);
        let strictly = |encoding: &'static Encoding| {
            let text = encoding.decode_without_bom_handling_and_without_replacement(body)?;
            Some(Self { text, byte_order_mark, body, encoding })
        };
        let decoded = match declared {
            Some(encoding) if encoding != UTF_8 => strictly(encoding),
            // Every byte is a character in Windows-1252, so the last try cannot fail.
            _ => strictly(UTF_8)
                .or_else(|| strictly(SHIFT_JIS).filter(|decoded| has_kana(&decoded.text)))
                .or_else(|| strictly(guess(body)))
                .or_else(|| strictly(WINDOWS_1252)),
        };
        decoded
            .filter(|decoded| !decoded.text.contains('\0'))
            .ok_or_else(|| "it holds binary data, not text".to_owned())
    }

    /// The file's bytes after `edits` of its text, which are sorted and do not overlap.
    /// Bytes outside the edits are copied, since decoding and encoding again may change them.
    pub fn edited(&self, edits: &[(Span, String)]) -> Result<Vec<u8>, String> {
        let mut byte_offset = self.offset_mapper();
        let mut bytes = self.byte_order_mark.to_vec();
        let mut copied = 0;
        for (span, text) in edits {
            let kept = self.body.get(copied..byte_offset(span.start as usize));
            bytes.extend(kept.ok_or("the edits overlap, or lie outside the file")?);
            bytes.extend(self.encode(text)?);
            copied = byte_offset(span.end as usize);
        }
        bytes.extend(self.body.get(copied..).ok_or("an edit lies outside the file")?);
        Ok(bytes)
    }

    /// Maps rising offsets in the text to offsets in the bytes.
    fn offset_mapper(&self) -> impl FnMut(usize) -> usize {
        let mut decoder = self.encoding.new_decoder_without_bom_handling();
        let (mut read, mut written) = (0, 0);
        move |offset| {
            if self.encoding == UTF_8 {
                return offset;
            }
            while written < offset && read < self.body.len() {
                written += decoder.decode_to_utf8(&self.body[read..=read], &mut [0; 16], false).2;
                read += 1;
            }
            read
        }
    }

    fn encode(&self, text: &str) -> Result<Vec<u8>, String> {
        if self.encoding == UTF_16LE {
            return Ok(text.encode_utf16().flat_map(u16::to_le_bytes).collect());
        }
        if self.encoding == UTF_16BE {
            return Ok(text.encode_utf16().flat_map(u16::to_be_bytes).collect());
        }
        match self.encoding.encode(text) {
            (bytes, _, false) => Ok(bytes.into_owned()),
            _ => Err(format!("its encoding, {}, cannot hold `{text}`", self.encoding.name())),
        }
    }
}

/// A short Japanese comment is too little for the detector, and a wrong guess is costly: in
/// Shift-JIS a character can end in the byte of `\`, which would join two lines.
fn has_kana(text: &str) -> bool {
    text.contains(|c| ('\u{3041}'..='\u{30ff}').contains(&c))
}

fn guess(bytes: &[u8]) -> &'static Encoding {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(bytes, true);
    detector.guess(None, Utf8Detection::Deny)
}
