//! The layout of a table's hash index, shared with the build script that writes it.
//!
//! An index is open-addressed. Each slot is a little-endian `u32`: a few bits of the key's hash,
//! then the offset of its row. A name with a scope is entered twice: whole, and by its last part.

pub const OFFSET_BITS: u32 = 22;
pub const EMPTY: u32 = u32::MAX;

/// The first slot to try, and the tag that the key's slots carry.
pub fn hash(key: &str) -> (usize, u32) {
    let mix =
        |hash: u64, word: u64| (hash.rotate_left(26) ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let bytes = key.as_bytes();
    let last = match bytes.last_chunk::<8>() {
        Some(word) => u64::from_le_bytes(*word),
        None => bytes.iter().fold(0, |word, &byte| word << 8 | u64::from(byte)),
    };
    let words = bytes.as_chunks::<8>().0.iter();
    let hash = words.fold(mix(0, last), |hash, word| mix(hash, u64::from_le_bytes(*word)));
    let hash = mix(hash, hash >> 32);
    ((hash >> 32) as usize, (hash >> (32 + OFFSET_BITS)) as u32)
}
