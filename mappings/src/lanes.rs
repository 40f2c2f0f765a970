//! What spans the lanes of a warp: the vendors' intrinsics, and the helpers and width constants
//! of CUB, rocPRIM and PyTorch.

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// Reads the lane that the operand names.
    ShuffleFrom,
    /// Reads the lane that is the operand's distance away: up, down or by xor.
    ShuffleBy,
    /// Gives one answer for all lanes: a vote or a reduction.
    Collective,
    /// Gives a bit for each lane that takes part: a ballot or a match.
    Ballot,
    /// Gives a bit for each lane without asking the others: `__activemask`, `__lanemask_lt`.
    LaneMask,
    Barrier,
    LaneId,
}

/// A function or macro, and the positions of its arguments.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Operation {
    pub kind: Kind,
    /// The mask, where HIP wants it to have 64 bits. PyTorch's helpers take one and drop it.
    pub mask: Option<usize>,
    /// A shuffle's source lane or distance.
    pub operand: Option<usize>,
    pub width: Option<usize>,
}

pub fn operation(name: &str) -> Option<Operation> {
    use Kind::*;
    let plain = |kind| Operation { kind, mask: None, operand: None, width: None };
    let masked = |kind| Operation { mask: Some(0), ..plain(kind) };
    let shuffle = |kind| Operation { operand: Some(1), width: Some(2), ..plain(kind) };
    let masked_shuffle = |kind| Operation { operand: Some(2), width: Some(3), ..masked(kind) };
    Some(match name {
        "__shfl_sync" => masked_shuffle(ShuffleFrom),
        "__shfl_up_sync" | "__shfl_down_sync" | "__shfl_xor_sync" => masked_shuffle(ShuffleBy),
        "__shfl" | "WARP_SHFL" => shuffle(ShuffleFrom),
        "__shfl_up" | "__shfl_down" | "__shfl_xor" | "WARP_SHFL_UP" | "WARP_SHFL_DOWN"
        | "WARP_SHFL_XOR" => shuffle(ShuffleBy),
        "__any_sync" | "__all_sync" | "__uni_sync" | "__reduce_add_sync" | "__reduce_min_sync"
        | "__reduce_max_sync" | "__reduce_and_sync" | "__reduce_or_sync" | "__reduce_xor_sync" => {
            masked(Collective)
        }
        "__any"
        | "__all"
        | "WarpReduceSum"
        | "WarpReduceMax"
        | "coalesced_threads"
        | "__builtin_amdgcn_readfirstlane"
        | "__builtin_amdgcn_readlane" => plain(Collective),
        "__ballot_sync" | "__match_any_sync" | "__match_all_sync" => masked(Ballot),
        "__ballot" | "__ballot64" | "__match_any" | "__match_all" | "WARP_BALLOT" => plain(Ballot),
        "__activemask" | "__lanemask_lt" | "__lanemask_gt" | "__lanemask_eq" => plain(LaneMask),
        "__syncwarp" => masked(Barrier),
        "__lane_id" => plain(LaneId),
        _ => return None,
    })
}

/// For a library's class template that works across a warp, the position of the template argument
/// that gives its width. Without that argument it takes the hardware's.
pub fn collective_width_argument(name: &str) -> Option<usize> {
    match name {
        "WarpReduce" | "WarpScan" => Some(1),
        "WarpExchange" | "WarpMergeSort" => Some(2),
        "WarpLoad" | "WarpStore" => Some(3),
        _ => None,
    }
}

/// A name for the hardware's width.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Width {
    /// `warpSize`: no constant to nvcc or from ROCm 7.0, and no value for the host.
    Builtin,
    /// `C10_WARP_SIZE`: a constant on the device, and an alias of `warpSize` up to PyTorch 2.8.
    Torch,
    /// A library's width, which on AMD is like `warpSize`.
    Library,
    /// A constant in the device pass, and 64 in the host pass.
    Compiler,
}

pub const WIDTHS: [(&str, Width); 11] = [
    ("warpSize", Width::Builtin),
    ("C10_WARP_SIZE", Width::Torch),
    ("HIPCUB_WARP_THREADS", Width::Library),
    ("HIPCUB_DEVICE_WARP_THREADS", Width::Library),
    ("ROCPRIM_WAVEFRONT_SIZE", Width::Compiler),
    ("CUB_PTX_WARP_THREADS", Width::Library),
    ("__builtin_amdgcn_wavefrontsize", Width::Library),
    ("__AMDGCN_WAVEFRONT_SIZE", Width::Compiler),
    ("__AMDGCN_WAVEFRONT_SIZE__", Width::Compiler),
    // These two count only in rocPRIM's namespace.
    ("warp_size", Width::Library),
    ("device_warp_size", Width::Library),
];

/// `qualifier` gives the namespace that stands before the name.
pub fn width<'a>(name: &str, qualifier: impl FnOnce() -> Option<&'a str>) -> Option<Width> {
    let &(_, width) = WIDTHS.iter().find(|(own, _)| *own == name)?;
    (!name.ends_with("warp_size") || qualifier() == Some("rocprim")).then_some(width)
}

/// The first PyTorch release in which `C10_WARP_SIZE` asks the device when the host reads it.
pub const TORCH_WIDTH_ON_HOST: crate::Version = crate::Version::new(2, 9);

/// For a function on 32 bits: its 64-bit form, and whether that gives the same result for a value
/// that fits in 32.
pub fn wide_bit_function(name: &str) -> Option<(&'static str, bool)> {
    match name {
        "__popc" => Some(("__popcll", true)),
        "__ffs" => Some(("__ffsll", true)),
        "__builtin_popcount" => Some(("__builtin_popcountll", true)),
        "__builtin_ctz" => Some(("__builtin_ctzll", true)),
        "__clz" => Some(("__clzll", false)),
        "__brev" => Some(("__brevll", false)),
        _ => None,
    }
}
