//! The two encodings of 8-bit floats, and which GPUs have each.

use crate::targets::Target;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Encoding {
    /// CUDA's. The largest e4m3 value is 448.
    Ocp,
    /// Its exponent's bias is one higher, and the largest e4m3 value is 240.
    Fnuz,
}

impl Encoding {
    pub fn name(self) -> &'static str {
        match self {
            Self::Ocp => "OCP",
            Self::Fnuz => "FNUZ",
        }
    }
}

/// The macros by which HIP says which encodings a target has.
pub const SELECTORS: [&str; 2] = ["HIP_FP8_TYPE_FNUZ", "HIP_FP8_TYPE_OCP"];

/// The largest e4m3 value in OCP.
pub const OCP_LIMIT: f64 = 448.0;
/// The largest in FNUZ, and the lower one that PyTorch uses for it.
pub const FNUZ_LIMITS: [f64; 2] = [240.0, 224.0];

/// The encoding of a CUDA or HIP type, or of a constant that a conversion function takes.
pub fn encoding(name: &str) -> Option<Encoding> {
    let starts = ["__nv_fp8", "__hip_fp8", "__NV_", "__HIP_"];
    let rest = starts.iter().find_map(|start| name.strip_prefix(start))?;
    match rest.trim_start_matches(['x', '2', '4', '_']) {
        "e4m3" | "e5m2" | "E4M3" | "E5M2" => Some(Encoding::Ocp),
        "e4m3_fnuz" | "e5m2_fnuz" | "E4M3_FNUZ" | "E5M2_FNUZ" => Some(Encoding::Fnuz),
        _ => None,
    }
}

/// The only encoding that a GPU's device code has. GPUs without fp8 hardware emulate both.
pub fn only_encoding(target: &Target) -> Option<Encoding> {
    match target.name {
        "gfx942" => Some(Encoding::Fnuz),
        "gfx950" | "gfx1200" | "gfx1201" | "gfx1250" => Some(Encoding::Ocp),
        _ => None,
    }
}
