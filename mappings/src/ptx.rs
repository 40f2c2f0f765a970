//! PTX instructions: how to tell them from other assembly, and what to write in their place.

const OPCODES: &str = "abs activemask add addc and applypriority atom bar barrier bfe bfi bfind \
    bmsk brev clusterlaunchcontrol clz cnot copysign cos cp createpolicy cvt cvta discard div dp2a \
    dp4a elect ex2 fence fma fns getctarank griddepcontrol isspacep ld ldmatrix ldu lg2 lop3 mad \
    mad24 madc mapa match max mbarrier membar min mma mov movmatrix mul mul24 multimem nanosleep \
    neg not or popc prefetch prefetchu prmt rcp red redux rem rsqrt sad selp set setmaxnreg setp \
    shf shfl shl shr sin slct sqrt st stmatrix sub subc suld sust szext tanh tcgen05 tensormap \
    testp tex tld4 vabsdiff vabsdiff2 vabsdiff4 vadd vadd2 vadd4 vavrg4 vmad vmax vmax2 vmax4 vmin \
    vmin2 vmin4 vote vset vset2 vset4 vshl vshr vsub vsub2 vsub4 wgmma wmma xor";

/// Parts after a dot that no CPU's assembly has, as it does `.w` or `.d`.
const QUALIFIERS: &str = "b8 b16 b32 b64 b128 u8 u16 u32 u64 s8 s16 s32 s64 f16 f16x2 bf16 bf16x2 \
    tf32 f32 f32x2 f64 pred global shared local async sync aligned arrive cta gl gpu sys cluster \
    proxy wait launch_dependents tensormap L1 L2 fence";

/// Instructions without qualifiers. Some CPUs have a `trap` too.
const BARE: [&str; 3] = ["trap", "brkpt", "exit"];

/// The start of an opcode, or a special register, and the portable code for it. The first that fits counts.
const COUNTERPARTS: &[(&str, &str)] = &[
    ("%laneid", "`__lane_id()`, which runs to 63 on 64-lane GPUs"),
    ("%lanemask_lt", "`__lanemask_lt()`, which has 64 bits"),
    ("%lanemask_gt", "`__lanemask_gt()`, which has 64 bits"),
    ("%lanemask_eq", "`__lanemask_eq()`, which has 64 bits"),
    ("%lanemask_le", "a 64-bit mask made from `__lane_id()`"),
    ("%lanemask_ge", "a 64-bit mask made from `__lane_id()`"),
    ("%warpid", "the thread's index divided by `warpSize`"),
    ("%smid", "`__smid()`"),
    ("%clock64", "`clock64()`"),
    ("%clock", "`clock()`"),
    ("%globaltimer", "`wall_clock64()`, whose rate is a device attribute"),
    ("%tid", "`threadIdx`"),
    ("%ntid", "`blockDim`"),
    ("%ctaid", "`blockIdx`"),
    ("%nctaid", "`gridDim`"),
    ("activemask", "`__activemask()`, which has 64 bits"),
    ("atom", "the atomic functions, such as `atomicAdd`"),
    ("bar.warp.sync", "`__syncwarp()`"),
    ("bar", "`__syncthreads()`, as HIP has no named barriers"),
    ("barrier.sync", "`__syncthreads()`, as HIP has no named barriers"),
    ("bfe", "a shift and a mask"),
    ("bfi", "shifts and masks"),
    ("bfind", "`__clz` or `__clzll`"),
    ("brev.b64", "`__brevll`"),
    ("brev", "`__brev`"),
    ("brkpt", "`__builtin_debugtrap()`"),
    ("clz.b64", "`__clzll`"),
    ("clz", "`__clz`"),
    ("cos.approx", "`__cosf`"),
    ("cp.async", "plain loads and stores, and `__syncthreads()`"),
    ("cvt", "a cast or a conversion intrinsic"),
    ("div.approx", "`__fdividef`"),
    ("dp4a", "`amd_mixed_dot`"),
    ("ex2.approx.f16x2", "`h2exp2`"),
    ("ex2", "`exp2f`"),
    ("exit", "`return`"),
    ("fence.acq_rel", "`__threadfence()` or one of its kin"),
    ("fence.sc", "`__threadfence()` or one of its kin"),
    ("fma", "`fmaf`, `fma` or `__hfma2`"),
    ("ld.acquire", "`__hip_atomic_load`"),
    ("ld.relaxed", "`__hip_atomic_load`"),
    ("ld.volatile", "a load through a `volatile` pointer"),
    ("ld.global.nc", "`__ldg`"),
    ("ld", "a plain load"),
    ("ldmatrix", "rocWMMA, whose fragments are laid out differently"),
    ("lg2", "`__log2f`"),
    ("lop3", "`&`, `|` and `^`"),
    ("match", "`__match_any_sync` or `__match_all_sync`"),
    ("membar.cta", "`__threadfence_block()`"),
    ("membar.gl", "`__threadfence()`"),
    ("membar.sys", "`__threadfence_system()`"),
    ("mma", "rocWMMA, whose fragments are laid out differently"),
    ("mul.hi", "`__umulhi` or one of its kin"),
    ("nanosleep", "`__builtin_amdgcn_s_sleep`"),
    ("popc.b64", "`__popcll`"),
    ("popc", "`__popc`"),
    ("prmt", "`__byte_perm`"),
    ("rcp", "`__frcp_rn`"),
    ("red", "the atomic functions, such as `atomicAdd`"),
    ("redux", "`__reduce_add_sync` or one of its kin"),
    ("rsqrt", "`rsqrtf`"),
    ("shf.l", "`__funnelshift_l`"),
    ("shf.r", "`__funnelshift_r`"),
    ("shfl", "`__shfl_sync` or one of its kin"),
    ("sin.approx", "`__sinf`"),
    ("sqrt", "`sqrtf`"),
    ("st.release", "`__hip_atomic_store`"),
    ("st.relaxed", "`__hip_atomic_store`"),
    ("st.volatile", "a store through a `volatile` pointer"),
    ("st", "a plain store"),
    ("tanh", "`tanhf`"),
    ("trap", "`__builtin_trap()`"),
    ("vote", "`__ballot_sync`, `__any_sync` or `__all_sync`"),
    ("wgmma", "rocWMMA, whose fragments are laid out differently"),
    ("wmma", "rocWMMA, whose fragments are laid out differently"),
];

/// Instructions that are one intrinsic on both vendors, with how many inputs each takes.
const INTRINSICS: [(&str, &str, usize); 13] = [
    ("brev.b32", "__brev", 1),
    ("brev.b64", "__brevll", 1),
    ("clz.b32", "__clz", 1),
    ("clz.b64", "__clzll", 1),
    ("popc.b32", "__popc", 1),
    ("popc.b64", "__popcll", 1),
    ("mul.hi.s32", "__mulhi", 2),
    ("mul.hi.u32", "__umulhi", 2),
    ("mul.hi.s64", "__mul64hi", 2),
    ("mul.hi.u64", "__umul64hi", 2),
    ("membar.cta", "__threadfence_block", 0),
    ("membar.gl", "__threadfence", 0),
    ("membar.sys", "__threadfence_system", 0),
];

/// Whether a word with its qualifiers, such as `ld.global.u32`, can only be PTX.
pub fn is_opcode(word: &str) -> bool {
    let has = |list: &str, part: &str| list.split(' ').any(|known| known == part);
    let mut parts = word.split(['.', ':']);
    parts.next().is_some_and(|head| has(OPCODES, head)) && parts.any(|part| has(QUALIFIERS, part))
}

/// Whether a word is PTX if it stands in code for a GPU.
pub fn is_opcode_on_gpu(word: &str) -> bool {
    let has_head = |(head, _)| OPCODES.split(' ').any(|known| known == head);
    BARE.contains(&word) || word.split_once('.').is_some_and(has_head)
}

/// What to write on HIP for an opcode or a special register, with code in backticks.
pub fn counterpart(word: &str) -> Option<&'static str> {
    let fits = |start: &str| {
        word.strip_prefix(start).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
    };
    COUNTERPARTS.iter().find(|(start, _)| fits(start)).map(|&(_, portable)| portable)
}

/// The intrinsic that does exactly what an instruction does, and the number of its arguments.
pub fn intrinsic(opcode: &str) -> Option<(&'static str, usize)> {
    INTRINSICS.iter().find(|(own, ..)| *own == opcode).map(|&(_, name, inputs)| (name, inputs))
}
