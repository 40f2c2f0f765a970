//! The words by which a build or a program names a vendor: its platform, its compiler and its libraries.

use crate::{Library, platform};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Vendor {
    Nvidia,
    Amd,
}

/// What a word in a build file stands for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Product {
    /// The platform as a whole, its runtime or its compiler.
    Platform(Vendor),
    /// A library that only this vendor's platform has.
    Library(Vendor),
}

impl Product {
    pub fn vendor(self) -> Vendor {
        let (Self::Platform(vendor) | Self::Library(vendor)) = self;
        vendor
    }
}

/// Whether it is the namespace of one of NVIDIA's libraries that has no twin of the same name.
pub fn is_nvidia_namespace(name: &str) -> bool {
    matches!(name, "cuda" | "cute" | "cutlass" | "nv" | "nvcuda" | "wmma")
}

/// Whether a name starts as those of NVIDIA's libraries do.
pub fn has_nvidia_prefix(name: &str) -> bool {
    let prefixes = [
        "cu", "cuda", "cublas", "cudnn", "cusparse", "CU", "CUDA", "CUBLAS", "nv", "__nv", "npp",
        "CUTE", "CUTLASS",
    ];
    let mut rests = prefixes.into_iter().filter_map(|prefix| name.strip_prefix(prefix));
    rests.any(|rest| rest.starts_with(|c: char| c.is_uppercase() || c == '_'))
}

/// `word` is in capitals.
pub fn product(word: &str) -> Option<Product> {
    // Most words of a build are no vendor's, and this is asked of each.
    if !matches!(word.as_bytes(), [b'A' | b'C' | b'H' | b'M' | b'N' | b'O' | b'R' | b'T', _, _, ..])
    {
        return None;
    }
    let is_amd_library = |library: Library| library.hip_title().eq_ignore_ascii_case(word);
    // Builds for AMD keep these names for their counterparts.
    let is_nvidia_library = |library: Library| {
        !matches!(library, Library::Nccl | Library::Thrust | Library::Cub)
            && library.cuda_title().eq_ignore_ascii_case(word)
    };
    let is_twin = |library: Library| {
        let twins = platform::amd_twins(&library.id().to_ascii_uppercase());
        twins.is_some_and(|twins| twins.contains(&word))
    };
    if platform::names_amd(word) || matches!(word, "AMDHIP64" | "HSA" | "HIPCONFIG" | "HIPIFY") {
        Some(Product::Platform(Vendor::Amd))
    } else if platform::names_nvidia(word) || matches!(word, "CUDA" | "CUDART" | "CUDATOOLKIT") {
        Some(Product::Platform(Vendor::Nvidia))
    } else if Library::all().any(is_amd_library)
        || (word.starts_with("ROC") && Library::all().any(is_twin))
    {
        Some(Product::Library(Vendor::Amd))
    } else {
        let is_nvidias =
            platform::names_nvidia_library(word) || Library::all().any(is_nvidia_library);
        is_nvidias.then_some(Product::Library(Vendor::Nvidia))
    }
}

/// The vendor whose language a compiler's `-x` names.
pub fn language_of(operand: &str) -> Option<Vendor> {
    match operand {
        "hip" => Some(Vendor::Amd),
        "cu" | "cuda" => Some(Vendor::Nvidia),
        _ => None,
    }
}

/// The vendor whose compiler this program is, or which alone takes this flag.
pub fn compiler_of(word: &str) -> Option<Vendor> {
    if word.starts_with("-D") || word.starts_with("-I") {
        return None;
    }
    let start = word.bytes().rposition(|byte| matches!(byte, b'/' | b'\\')).map_or(0, |at| at + 1);
    let program = word[start..].strip_suffix(".exe").unwrap_or(&word[start..]);
    let is = |names: &[&str]| names.iter().any(|name| name.eq_ignore_ascii_case(program));
    let starts = |flags: &[&str]| flags.iter().any(|flag| word.starts_with(flag));
    if is(&["hipcc", "hipcc.bin", "hipcc.bat", "hipcxx"])
        || starts(&["-xhip", "--offload-arch=gfx", "--amdgpu-target"])
    {
        Some(Vendor::Amd)
    } else if is(&["nvcc", "nvcc_wrapper"])
        || starts(&["-xcuda", "-gencode", "--generate-code", "-arch=sm_", "--cuda-gpu-arch"])
        || starts(&["--expt-", "--use_fast_math", "--ptxas-options"])
    {
        Some(Vendor::Nvidia)
    } else {
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_name_platforms_and_libraries() {
        assert_eq!(product("CUDATOOLKIT"), Some(Product::Platform(Vendor::Nvidia)));
        assert_eq!(product("ROCBLAS"), Some(Product::Library(Vendor::Amd)));
        assert_eq!(product("MIOPEN"), Some(Product::Library(Vendor::Amd)));
        assert_eq!(product("NVTX"), Some(Product::Library(Vendor::Nvidia)));
        for word in ["NCCL", "THRUST", "ROCKSDB", "AMD64", "SHIP", "RUNTIME"] {
            assert_eq!(product(word), None, "{word}");
        }
    }

    #[test]
    fn programs_and_flags_name_compilers() {
        assert_eq!(compiler_of("/opt/rocm/bin/hipcc"), Some(Vendor::Amd));
        assert_eq!(compiler_of("-arch=sm_90a"), Some(Vendor::Nvidia));
        assert_eq!(compiler_of("nvcc/main.c"), None);
    }
}
