//! What authors say about a value by the name that they give it.

use smallvec::SmallVec;

use super::Meaning;

/// The words of a name in any style, in lower case.
struct Words(SmallVec<[String; 4]>);

impl Words {
    fn of(name: &str) -> Self {
        let mut words = SmallVec::<[String; 4]>::new();
        let mut before = '_';
        for character in name.chars() {
            let starts_word = !before.is_alphanumeric()
                || (character.is_uppercase() && before.is_lowercase())
                || character.is_numeric() != before.is_numeric();
            before = character;
            match words.last_mut() {
                _ if !character.is_alphanumeric() => {}
                Some(word) if !starts_word => word.push(character.to_ascii_lowercase()),
                _ => words.push(character.to_ascii_lowercase().into()),
            }
        }
        Self(words)
    }

    fn has(&self, wanted: &[&str]) -> bool {
        self.0.iter().any(|word| wanted.contains(&word.as_str()))
    }
}

/// Each run of four bytes, with letters in lower case.
fn quads(text: &[u8]) -> impl Iterator<Item = [u8; 4]> {
    text.array_windows().map(|quad| (u32::from_le_bytes(*quad) | 0x2020_2020).to_le_bytes())
}

/// Whether a name or a comment speaks of warps or lanes at all.
pub(super) fn speaks_of_warps(text: &(impl AsRef<[u8]> + ?Sized)) -> bool {
    quads(text.as_ref()).any(|quad| matches!(&quad, b"warp" | b"wave" | b"lane"))
}

/// That, or of shuffles, ballots or reductions.
pub(super) fn hints_at_lanes(name: &str) -> bool {
    quads(name.as_bytes()).any(|quad| {
        matches!(&quad, b"warp" | b"wave" | b"lane" | b"shfl" | b"shuf" | b"ball" | b"redu")
    })
}

/// Whether the name says "the size of a hardware warp": `WARP_SIZE`, `kWarp`, `lanes_per_wave`.
pub(super) fn names_warp_size(name: &str) -> bool {
    const WARP: [&str; 3] = ["warp", "wave", "wavefront"];
    const SIZE: [&str; 9] =
        ["size", "sz", "width", "threads", "lanes", "len", "length", "dim", "front"];
    /// These make it a chosen size, a bound, or one particular GPU's.
    const QUALIFIED: [&str; 21] = [
        "max", "min", "maximum", "minimum", "upper", "lower", "logical", "virtual", "sub", "half",
        "tile", "log", "lg", "emulated", "nv", "nvidia", "cdna", "rdna", "gcn", "32", "64",
    ];
    if !speaks_of_warps(name) {
        return false;
    }
    let words = Words::of(name);
    if words.has(&QUALIFIED) {
        return false;
    }
    let all: SmallVec<[&str; 4]> =
        words.0.iter().map(String::as_str).filter(|word| word.len() > 1).collect();
    let ends_in_letter = words.0.last().is_some_and(|word| word.len() == 1);
    let is_suffix =
        |word: &&str| matches!(*word, "value" | "val" | "const" | "host" | "device" | "gpu");
    let core = &all[..all.len() - all.iter().rev().take_while(|word| is_suffix(word)).count()];
    !ends_in_letter
        && match core {
            [.., "warpsize" | "wavesize" | "wavefrontsize"] | ["lanes"] | ["num", "lanes"] => true,
            [only] => WARP.contains(only),
            [.., "threads" | "thread" | "lanes" | "size", "per" | "in" | "of", warp] => {
                WARP.contains(warp)
            }
            [.., warp, "thread" | "lane", "count"] | [.., warp, "front", "size"] => {
                WARP.contains(warp)
            }
            [.., warp, size] => WARP.contains(warp) && SIZE.contains(size),
            [] => false,
        }
}

/// Whether the name is that of a size which the author is free to choose.
pub(super) fn names_chosen_size(name: &str) -> bool {
    let words = Words::of(name);
    !speaks_of_warps(name)
        && words.has(&["tile", "block", "bits", "bit", "group", "chunk", "dim", "word"])
        || words
            .has(&["logical", "virtual", "sub", "subwarp", "emulated", "max", "min", "32", "64"])
}

/// Whether a function's name says that it is written for one width: `reduce_wave64`.
pub(super) fn names_one_width(name: &str) -> bool {
    let words = Words::of(name).0;
    words.windows(2).any(|pair| speaks_of_warps(&pair[0]) && matches!(&*pair[1], "32" | "64"))
}

pub(super) fn meaning(name: &str) -> Option<Meaning> {
    const INDEX: [&str; 7] = ["id", "idx", "index", "rank", "num", "no", "i"];
    let words = Words::of(name);
    let ends_with =
        |wanted: &[&str]| words.0.last().is_some_and(|word| wanted.contains(&word.as_str()));
    if names_warp_size(name) {
        None
    } else if words.has(&["laneid"])
        || ends_with(&["lane"])
        || (words.has(&["lane"]) && ends_with(&INDEX))
    {
        Some(Meaning::Lane)
    } else if words.has(&["warps", "nwarps", "waves", "nwaves", "numwarps", "wavefronts"])
        || (words.has(&["warp"]) && ends_with(&["count", "cnt"]))
    {
        Some(Meaning::WarpCount)
    } else if words.has(&["wid", "warpid"])
        || (words.has(&["warp", "wave"]) && !words.has(&["per", "in"]) && ends_with(&INDEX))
        || name == "warp"
    {
        Some(Meaning::WarpNumber)
    } else if ends_with(&["tid", "tidx"]) || (words.has(&["thread"]) && ends_with(&INDEX[..4])) {
        Some(Meaning::ThreadIndex)
    } else if words.has(&["threads", "nthreads", "numthreads", "blocksize", "tpb"])
        || (words.has(&["block", "cta"]) && ends_with(&["size", "dim"]))
        || matches!(name, "BLOCK" | "kBlock")
    {
        Some(Meaning::ThreadCount)
    } else {
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_of_the_warp_size() {
        for name in
            ["WARP_SIZE", "kWarp", "kWarpSize", "WARPSIZE", "THREADS_PER_WARP", "get_wave_size"]
        {
            assert!(names_warp_size(name), "{name}");
        }
        for name in
            ["NUM_WARPS", "MAX_WARP_SIZE", "WARP_M", "ROWS_PER_WARP", "WARP_SIZE_32", "plane_size"]
        {
            assert!(!names_warp_size(name), "{name}");
        }
    }
}
