//! How a name that is CUDA's is spelt in the path of its twin for HIP.

use crate::paths;

pub(crate) const WORDS: [(&str, &str); 6] = [
    ("cuda", "hip"),
    ("Cuda", "HIP"),
    ("Cuda", "Hip"),
    ("CUDA", "HIP"),
    ("cuda", "rocm"),
    ("CUDA", "ROCM"),
];

/// What a file's name has in common with that of its twin.
pub(crate) fn common_stem(path: &str) -> String {
    let name = paths::file_name(path).split('.').next().unwrap_or_default().to_ascii_lowercase();
    let words = WORDS.into_iter().flat_map(|(cuda, hip)| [cuda, hip]).chain(["_", "-"]);
    words.fold(name, |name, word| if name.contains(word) { name.replace(word, "") } else { name })
}
