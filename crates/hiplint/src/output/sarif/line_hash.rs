//! `primaryLocationLineHash`, the one fingerprint that GitHub reads.
//!
//! GitHub's upload action computes it too, and warns if a report's differs. So this is the same
//! function: a polynomial over a line's start and what follows it, and a count of equal hashes.

use rustc_hash::FxHashMap;

const WINDOW: usize = 100;
const BASE: u64 = 37;
const END_OF_FILE: u16 = 0xffff;

/// The fingerprint of each line.
pub fn of_lines(text: &str) -> Vec<String> {
    let text = text.replace("\r\n", "\n").replace('\r', "\n").replace([' ', '\t'], "");
    let units: Vec<u16> = text.encode_utf16().chain([END_OF_FILE]).collect();
    let starts = (0..units.len()).filter(|&at| at == 0 || units[at - 1] == u16::from(b'\n'));
    let mut seen: FxHashMap<u64, usize> = FxHashMap::default();
    let fingerprint = |start: usize| {
        let window = (start..start + WINDOW).map(|at| units.get(at).copied().unwrap_or(0));
        let hash =
            window.fold(0u64, |hash, unit| hash.wrapping_mul(BASE).wrapping_add(unit.into()));
        let count = seen.entry(hash).and_modify(|count| *count += 1).or_insert(1);
        format!("{hash:x}:{count}")
    };
    starts.map(fingerprint).collect()
}

#[cfg(test)]
mod tests {
    use super::of_lines;

    #[test]
    fn hashes_equal_those_of_the_upload_action() {
        assert_eq!(of_lines(""), ["c129715d7a2bc9a3:1"]);
        let expected =
            ["271789c17abda88f:1", "54703d4cd895b18:1", "180aee12dab6264:1", "a23a3dc5e078b07b:1"];
        assert_eq!(of_lines(" a\nb\r\n  \t\tc\r d"), expected);
    }
}
