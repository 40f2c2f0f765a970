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
    /// The number of the caller's wave in its block.
    WarpId,
}

/// A function or macro, and the positions of its arguments.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Operation {
    pub name: &'static str,
    pub kind: Kind,
    /// The mask, where HIP wants it to have 64 bits. PyTorch's helpers take one and drop it.
    pub mask: Option<usize>,
    /// A shuffle's source lane or distance.
    pub operand: Option<usize>,
    pub width: Option<usize>,
}

const fn plain(name: &'static str, kind: Kind) -> Operation {
    Operation { name, kind, mask: None, operand: None, width: None }
}

const fn masked(name: &'static str, kind: Kind) -> Operation {
    Operation { mask: Some(0), ..plain(name, kind) }
}

const fn shuffle(name: &'static str, kind: Kind) -> Operation {
    Operation { operand: Some(1), width: Some(2), ..plain(name, kind) }
}

const fn masked_shuffle(name: &'static str, kind: Kind) -> Operation {
    Operation { operand: Some(2), width: Some(3), ..masked(name, kind) }
}

const OPERATIONS: &[Operation] = &[
    masked_shuffle("__shfl_sync", Kind::ShuffleFrom),
    masked_shuffle("__shfl_up_sync", Kind::ShuffleBy),
    masked_shuffle("__shfl_down_sync", Kind::ShuffleBy),
    masked_shuffle("__shfl_xor_sync", Kind::ShuffleBy),
    shuffle("__shfl", Kind::ShuffleFrom),
    shuffle("WARP_SHFL", Kind::ShuffleFrom),
    shuffle("__shfl_up", Kind::ShuffleBy),
    shuffle("__shfl_down", Kind::ShuffleBy),
    shuffle("__shfl_xor", Kind::ShuffleBy),
    shuffle("WARP_SHFL_UP", Kind::ShuffleBy),
    shuffle("WARP_SHFL_DOWN", Kind::ShuffleBy),
    shuffle("WARP_SHFL_XOR", Kind::ShuffleBy),
    masked("__any_sync", Kind::Collective),
    masked("__all_sync", Kind::Collective),
    masked("__uni_sync", Kind::Collective),
    masked("__reduce_add_sync", Kind::Collective),
    masked("__reduce_min_sync", Kind::Collective),
    masked("__reduce_max_sync", Kind::Collective),
    masked("__reduce_and_sync", Kind::Collective),
    masked("__reduce_or_sync", Kind::Collective),
    masked("__reduce_xor_sync", Kind::Collective),
    plain("__any", Kind::Collective),
    plain("__all", Kind::Collective),
    plain("WarpReduceSum", Kind::Collective),
    plain("WarpReduceMax", Kind::Collective),
    plain("coalesced_threads", Kind::Collective),
    plain("__builtin_amdgcn_readfirstlane", Kind::Collective),
    plain("__builtin_amdgcn_readlane", Kind::Collective),
    masked("__ballot_sync", Kind::Ballot),
    masked("__match_any_sync", Kind::Ballot),
    masked("__match_all_sync", Kind::Ballot),
    plain("__ballot", Kind::Ballot),
    plain("__ballot64", Kind::Ballot),
    plain("__match_any", Kind::Ballot),
    plain("__match_all", Kind::Ballot),
    plain("WARP_BALLOT", Kind::Ballot),
    plain("__activemask", Kind::LaneMask),
    plain("__lanemask_lt", Kind::LaneMask),
    plain("__lanemask_gt", Kind::LaneMask),
    plain("__lanemask_eq", Kind::LaneMask),
    masked("__syncwarp", Kind::Barrier),
    plain("__lane_id", Kind::LaneId),
];

/// Those that count only after the name of their library's namespace.
const LIBRARY_OPERATIONS: &[Operation] = &[
    plain("BlockReduceSum", Kind::Collective),
    plain("BlockReduceMax", Kind::Collective),
    plain("LaneId", Kind::LaneId),
    plain("lane_id", Kind::LaneId),
    plain("WarpId", Kind::WarpId),
    plain("warp_id", Kind::WarpId),
    plain("LaneMaskLt", Kind::LaneMask),
    plain("LaneMaskLe", Kind::LaneMask),
    plain("LaneMaskGt", Kind::LaneMask),
    plain("LaneMaskGe", Kind::LaneMask),
    shuffle("warp_shuffle", Kind::ShuffleFrom),
    shuffle("warp_shuffle_up", Kind::ShuffleBy),
    shuffle("warp_shuffle_down", Kind::ShuffleBy),
    shuffle("warp_shuffle_xor", Kind::ShuffleBy),
];

pub fn operation(name: &str) -> Option<Operation> {
    OPERATIONS.iter().copied().find(|operation| operation.name == name)
}

/// Whether it is the namespace of CUB, rocPRIM, cooperative groups or PyTorch's reductions.
pub fn is_library(namespace: &str) -> bool {
    matches!(
        namespace,
        "cub" | "hipcub" | "rocprim" | "cooperative_groups" | "cuda_utils" | "hip_utils"
    )
}

pub fn library_operation(namespace: &str, name: &str) -> Option<Operation> {
    let mut all = LIBRARY_OPERATIONS.iter().copied().filter(|_| is_library(namespace));
    all.find(|operation| operation.name == name)
}

/// The vendors' names for operations and widths. Code without any of them has nothing to do with lanes.
pub fn names() -> impl Iterator<Item = &'static str> {
    let operations = OPERATIONS.iter().chain(LIBRARY_OPERATIONS).map(|operation| operation.name);
    let collectives = COLLECTIVES.iter().map(|&(name, _)| name);
    operations.chain(collectives).chain(WIDTH_ATTRIBUTES).chain(WIDTHS.map(|(name, _)| name))
}

/// A register of PTX that tells a thread about its warp.
pub struct Register {
    pub name: &'static str,
    /// CUB's function that reads it, if there is one.
    pub function: &'static str,
    /// What stands for it in the header that keeps 32 lanes.
    pub pinned: &'static str,
}

pub const REGISTERS: [Register; 7] = [
    Register { name: "%laneid", function: "LaneId", pinned: "lane_id()" },
    Register { name: "%lanemask_eq", function: "", pinned: "lanemask_eq()" },
    Register { name: "%lanemask_lt", function: "LaneMaskLt", pinned: "lanemask_lt()" },
    Register { name: "%lanemask_le", function: "LaneMaskLe", pinned: "lanemask_le()" },
    Register { name: "%lanemask_gt", function: "LaneMaskGt", pinned: "lanemask_gt()" },
    Register { name: "%lanemask_ge", function: "LaneMaskGe", pinned: "lanemask_ge()" },
    Register { name: "WARP_SZ", function: "", pinned: "size" },
];

/// The names from which a thread learns its place in its block.
pub const THREAD_INDICES: [&str; 3] = ["threadIdx", "hipThreadIdx_x", "thread_rank"];

/// Whether it is a name that tells a thread its place, or that a launch's shape is made with.
pub fn is_built_in(name: &str) -> bool {
    is_coordinates(name)
        || coordinate(name, "").is_some()
        || matches!(name, "thread_rank" | "dim3" | "warp_size" | crate::qualifiers::HIP_LAUNCH)
}

/// Whether it is one of the variables with the fields `x`, `y` and `z`.
pub fn is_coordinates(name: &str) -> bool {
    coordinate(name, "x").is_some()
}

/// The functions that launch a kernel which the program has loaded. Their fifth argument is the
/// block's width.
pub const MODULE_LAUNCHES: [&str; 2] = ["cuLaunchKernel", "hipModuleLaunchKernel"];

/// What a built-in variable tells a thread.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Coordinate {
    ThreadX,
    BlockWidth,
    BlockHeight,
    Block,
    Grid,
}

/// `field` is empty for HIP's older names, such as `hipThreadIdx_x`.
pub fn coordinate(variable: &str, field: &str) -> Option<Coordinate> {
    Some(match (variable, field) {
        ("threadIdx", "x") | ("hipThreadIdx_x", "") => Coordinate::ThreadX,
        ("blockDim", "x") | ("hipBlockDim_x", "") => Coordinate::BlockWidth,
        ("blockDim", "y" | "z") | ("hipBlockDim_y", "") => Coordinate::BlockHeight,
        ("blockIdx", "x") | ("hipBlockIdx_x", "") => Coordinate::Block,
        ("gridDim", "x") | ("hipGridDim_x", "") => Coordinate::Grid,
        _ => return None,
    })
}

/// The field of a device's properties that holds its width.
pub const WIDTH_FIELD: &str = "warpSize";

/// The attributes by which the host asks for a device's width.
pub const WIDTH_ATTRIBUTES: [&str; 3] =
    ["cudaDevAttrWarpSize", "CU_DEVICE_ATTRIBUTE_WARP_SIZE", "hipDeviceAttributeWarpSize"];

/// Whether it is PyTorch's function that gives the current device's width.
pub fn is_width_query(namespace: &str, name: &str) -> bool {
    matches!((namespace, name), ("cuda" | "hip", "warp_size"))
}

const COLLECTIVES: [(&str, usize); 10] = [
    ("tiled_partition", 0),
    ("thread_block_tile", 0),
    ("WarpReduce", 1),
    ("WarpScan", 1),
    ("warp_reduce", 1),
    ("warp_scan", 1),
    ("WarpExchange", 2),
    ("WarpMergeSort", 2),
    ("WarpLoad", 3),
    ("WarpStore", 3),
];

/// For a library's class template that works across a warp, the position of the template argument
/// that gives its width. Without that argument it takes the hardware's.
pub fn collective_width_argument(name: &str) -> Option<usize> {
    COLLECTIVES.iter().find(|(own, _)| *own == name).map(|&(_, position)| position)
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
    ("HIPCUB_DEVICE_WARP_THREADS", Width::Compiler),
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
