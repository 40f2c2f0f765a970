//! The layout of a table's hash index, shared with the build script that writes it.
//!
//! An index is open-addressed. Each slot is a little-endian `u32`: a few bits of the key's hash,
//! then the offset of its row.

pub const OFFSET_BITS: u32 = 22;
pub const EMPTY: u32 = u32::MAX;

/// The part of a name that is indexed: what follows its last `::`.
pub fn key(name: &str) -> &str {
    name.rsplit_once("::").map_or(name, |(_, member)| member)
}

/// The first slot to try, and the tag that the key's slots carry.
pub fn hash(key: &str) -> (usize, u32) {
    let mix =
        |hash: u64, word: u64| (hash.rotate_left(26) ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let (words, tail) = key.as_bytes().as_chunks::<8>();
    let hash = words.iter().fold(0, |hash, word| mix(hash, u64::from_le_bytes(*word)));
    let hash = mix(hash, tail.iter().fold(0, |word, &byte| word << 8 | u64::from(byte)));
    let hash = mix(hash, hash >> 32);
    ((hash >> 32) as usize, (hash >> (32 + OFFSET_BITS)) as u32)
}
