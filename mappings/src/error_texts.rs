//! The functions that turn an error code into text, and the texts that only they give.

use crate::errors::{Api, ErrorCode};

/// Parts of the vendors' messages that other software has no reason to say.
const TELLING_PHRASES: [&str; 30] = [
    "CUDA-capable",
    "ROCm-capable",
    "CUDA driver is a stub",
    "driver version is insufficient",
    "driver shutting down",
    "display driver / cuda driver",
    "device ordinal",
    "device-side assert",
    "illegal memory access",
    "an illegal instruction was",
    "kernel image is",
    "no kernel image",
    "unspecified launch failure",
    "the launch timed out",
    "resources requested for launch",
    "blocks in cooperative launch",
    "invalid configuration argument",
    "invalid device function",
    "invalid device pointer",
    "invalid device symbol",
    "invalid pitch argument",
    "copy direction for memcpy",
    "peer access is",
    "peer access has",
    "stream is capturing",
    "previous error during capture",
    "uncorrectable ECC error encountered",
    "uncorrectable NVLink error",
    "PTX JIT",
    "provided PTX",
];

/// Whether a text says something that only a GPU runtime's messages say.
pub fn is_telling(text: &str) -> bool {
    TELLING_PHRASES.iter().any(|phrase| text.contains(phrase))
}

/// A function such as `cudaGetErrorString`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Getter {
    pub name: &'static str,
    /// The enum of the code that it takes.
    pub api: Api,
    /// It gives the enumerator's name, and not a message.
    pub gives_name: bool,
    /// It stores the text through its second argument, as the driver's forms do.
    pub fills_argument: bool,
}

impl Getter {
    pub const ALL: [Self; 8] = [
        Self::new("cudaGetErrorString", Api::Runtime, false, false),
        Self::new("cudaGetErrorName", Api::Runtime, true, false),
        Self::new("cuGetErrorString", Api::Driver, false, true),
        Self::new("cuGetErrorName", Api::Driver, true, true),
        Self::new("hipGetErrorString", Api::Hip, false, false),
        Self::new("hipGetErrorName", Api::Hip, true, false),
        Self::new("hipDrvGetErrorString", Api::Hip, false, true),
        Self::new("hipDrvGetErrorName", Api::Hip, true, true),
    ];

    const fn new(name: &'static str, api: Api, gives_name: bool, fills_argument: bool) -> Self {
        Self { name, api, gives_name, fills_argument }
    }

    pub fn find(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|getter| getter.name == name)
    }

    /// The enum that it, or its counterpart, takes on NVIDIA.
    pub fn cuda_api(self) -> Api {
        if self.fills_argument { Api::Driver } else { Api::Runtime }
    }

    /// What it, or its counterpart in the code's own API, gives for a code.
    pub fn text_of(self, code: &ErrorCode) -> Option<&'static str> {
        if self.gives_name { Some(code.name) } else { code.message }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::errors;

    #[test]
    fn every_telling_phrase_is_in_a_real_message() {
        for phrase in TELLING_PHRASES {
            assert!(errors::by_message_fragment(phrase).next().is_some(), "{phrase}");
        }
    }
}
