//! The words that say where code runs, and the macros that launch it.

/// HIP's macro that launches its first argument.
pub const HIP_LAUNCH: &str = "hipLaunchKernelGGL";
/// HIP's macro that hides the commas of a kernel's template arguments from one expansion.
pub const HIP_KERNEL_NAME: &str = "HIP_KERNEL_NAME";

/// Names that compile in device code alone.
pub const DEVICE_ONLY_NAMES: [&str; 5] =
    ["threadIdx", "blockIdx", "blockDim", "__syncthreads", "__shared__"];

/// Any of `__host__`, `__device__` and `__global__`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Qualifiers {
    pub host: bool,
    pub device: bool,
    pub global: bool,
}

impl Qualifiers {
    pub const NONE: Self = Self { host: false, device: false, global: false };

    pub fn with(self, other: Self) -> Self {
        Self {
            host: self.host || other.host,
            device: self.device || other.device,
            global: self.global || other.global,
        }
    }
}

/// What one of the compiler's own words says.
pub fn of_keyword(word: &str) -> Option<Qualifiers> {
    let none = Qualifiers::NONE;
    Some(match word {
        "__host__" => Qualifiers { host: true, ..none },
        "__device__" | "__shared__" | "__constant__" => Qualifiers { device: true, ..none },
        "__global__" | "__launch_bounds__" => Qualifiers { global: true, ..none },
        "__forceinline__" | "__inline__" | "__noinline__" => none,
        _ => return None,
    })
}

/// What a word in `__attribute__((...))` says. Clang defines the qualifiers as these.
pub fn of_attribute(word: &str) -> Qualifiers {
    let word = word.trim_matches('_');
    Qualifiers { host: word == "host", device: word == "device", global: word == "global" }
}

/// What libraries mean by a macro with this name, going by a word of it such as `DEVICE` or `LAMBDA`.
/// This is for a macro whose definition is out of sight.
pub fn of_library_macro(name: &str) -> Qualifiers {
    let has = |wanted: &[&str]| name.split('_').any(|word| wanted.contains(&word));
    let is_both = has(&["HD", "HOSTDEVICE", "LAMBDA", "FUNCTION"]);
    Qualifiers {
        host: is_both || has(&["HOST"]),
        device: is_both || has(&["DEVICE", "DEV", "DINLINE"]),
        global: has(&["GLOBAL", "KERNEL"]),
    }
}
