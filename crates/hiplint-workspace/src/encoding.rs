//! Bytes to text, and edits of the text back to edits of the bytes.

use std::borrow::Cow;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};
use hiplint_core::Span;

/// The detector is slow, and more than this tells it nothing new.
const SAMPLE_BYTES: usize = 8 << 10;

/// A file's text, which remembers the bytes that it came from.
#[derive(Debug)]
pub struct Decoded<'a> {
    pub text: Cow<'a, str>,
    byte_order_mark: &'a [u8],
    body: &'a [u8],
    encoding: &'static Encoding,
}

impl<'a> Decoded<'a> {
    /// Fails only for bytes that are no text at all. A wrong guess costs how a comment looks,
    /// and never a byte of the file.
    pub fn new(bytes: &'a [u8]) -> Result<Self, String> {
        let (text, encoding, _) = encoding_of(bytes).decode(bytes);
        if text.contains('\0') {
            return Err("it holds binary data, not text".to_owned());
        }
        let (byte_order_mark, body) = bytes.split_at(Encoding::for_bom(bytes).map_or(0, |b| b.1));
        Ok(Self { text, byte_order_mark, body, encoding })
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
        let is_same = self.encoding == UTF_8 && self.text.as_bytes() == self.body;
        move |offset| {
            if is_same {
                return offset;
            }
            while written < offset && read < self.body.len() {
                written += decoder.decode_to_utf8(&self.body[read..=read], &mut [0; 16], false).2;
                read += 1;
            }
            // A broken character comes out only together with the one after it.
            let ahead = self.text.get(offset..written).and_then(|text| self.encode(text).ok());
            read - ahead.map_or(0, |bytes| bytes.len().min(read))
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

/// The detector's answer, which a byte order mark overrules. It does not know UTF-16.
fn encoding_of(bytes: &[u8]) -> &'static Encoding {
    match bytes {
        [1..=127, 0, _, 0, ..] => UTF_16LE,
        [0, 1..=127, 0, ..] => UTF_16BE,
        _ => {
            let sample = sample(bytes);
            let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
            detector.feed(&sample, sample.len() < SAMPLE_BYTES);
            detector.guess(None, Utf8Detection::Allow)
        }
    }
}

/// The first lines that are not ASCII.
fn sample(bytes: &[u8]) -> Vec<u8> {
    // The detector weighs a character by the two letters before it.
    let rest = &bytes[Encoding::ascii_valid_up_to(bytes).saturating_sub(2)..];
    let lines = rest.split_inclusive(|&byte| byte == b'\n').filter(|line| !line.is_ascii());
    lines.flatten().copied().take(SAMPLE_BYTES).collect()
}
