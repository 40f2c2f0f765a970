//! Renews the warp header that an earlier release wrote. The other generated headers only grow.

use rustc_hash::FxHashSet;

use super::warps::header::TEXT;
use crate::{Edit, File, Span, edits};

/// The [`fingerprint`] of the header in each release.
const RELEASED: [u64; 1] = [0xad37_982c_c1c8_a011];

/// Replaces each header that `files` include, unless somebody has edited it.
pub(super) fn edits<'p>(files: impl Iterator<Item = File<'p>>) -> Vec<Edit> {
    let headers: FxHashSet<File<'p>> =
        files.flat_map(File::closure).filter(|file| file.is_warp_header()).collect();
    let outdated = headers.into_iter().filter(|header| is_outdated(header.text(), TEXT));
    let whole = |header: File<'p>| header.at(Span::new(0, header.text().len() as u32));
    outdated.map(|header| edits::replace(whole(header), TEXT.replace("\r\n", "\n"))).collect()
}

fn is_outdated(text: &str, current: &str) -> bool {
    RELEASED.contains(&fingerprint(text)) && fingerprint(text) != fingerprint(current)
}

/// FNV-1a without white space, which a checkout or a formatter may change.
fn fingerprint(text: &str) -> u64 {
    let bytes = text.bytes().filter(|byte| !byte.is_ascii_whitespace());
    bytes.fold(0xcbf2_9ce4_8422_2325, |hash, byte| {
        (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3)
    })
}

#[cfg(test)]
mod tests {
    use super::is_outdated;

    #[test]
    fn a_released_header_is_renewed_unless_it_was_edited() {
        let released = include_str!("../../../../tests/releases/0.1.0/hip/hiplint_warp.h");
        let newer = format!("{released}// More.\n");
        assert!(is_outdated(released, &newer));
        assert!(is_outdated(&released.replace('\n', "\r\n"), &newer));
        assert!(!is_outdated(&released.replace("size = 32", "size = 16"), &newer));
        assert!(!is_outdated(released, released));
    }
}
