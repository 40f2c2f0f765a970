//! The lane rules say the same of a kernel however it is written.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

/// A kernel's body, and whether it is wrong at 64 lanes. `$W` is 32, `$L` the thread modulo `$W`,
/// `$G` the thread divided by it, and `$sum` a sum across the hardware's width.
const BODIES: [(&str, bool); 12] = [
    ("int $v = $sum(*$p); if ($L == 0) atomicAdd($p, $v);", true),
    ("int $v = __any(*$p); if ($L == 0) $p[$G] = $v;", true),
    ("int $i = $L; $p[threadIdx.x] = __popcll(__ballot(*$p) & ((1ull << $i) - 1));", true),
    (
        "int $v = *$p; for (int $i = $W / 2; $i > 0; $i /= 2) $v += __shfl_down($v, $i); if (threadIdx.x % warpSize == 0) atomicAdd($p, $v);",
        true,
    ),
    (
        "__shared__ int $s[32]; int $v = $sum(*$p); if (threadIdx.x % warpSize == 0) $s[$G] = $v;",
        true,
    ),
    ("int $v = __shfl(*$p, 0); if ($L == 0) $p[$G] = $v;", true),
    ("$p[$G] = $L;", false),
    ("int $v = $sum($p[$G * $W + $L]); if (threadIdx.x % warpSize == 0) atomicAdd($p, $v);", false),
    (
        "int $v = *$p; for (int $i = $W / 2; $i > 0; $i /= 2) $v += __shfl_xor($v, $i, $W); if ($L == 0) $p[$G] = $v;",
        false,
    ),
    (
        "int $v = *$p; for (int $i = $W / 2; $i > 0; $i /= 2) $v += __shfl_down($v, $i); if ($L == 0) atomicAdd($p, $v);",
        false,
    ),
    (
        "int $v = $sum($p[*$p / $W] >> (*$p % $W)); if (threadIdx.x % warpSize == 0) *$p = $v;",
        false,
    ),
    ("int $v = $sum(*$p); if (warpSize == 32) { if (threadIdx.x % $W == 0) *$p = $v; }", false),
];
const SUM: &str = "__device__ int $sum(int $v) { for (int $i = warpSize / 2; $i > 0; $i /= 2) $v += __shfl_down($v, $i); return $v; }\n";
/// What declares 32, and what stands for it.
const WIDTHS: [(&str, &str); 9] = [
    ("", "32"),
    ("", "0x20u"),
    ("", "(1 << 5)"),
    ("", "int(2 * 16)"),
    ("#define $K 32\n", "$K"),
    ("constexpr int $K = 1 << 5;\n", "$K"),
    ("enum { $K = 32 };\n", "$K"),
    ("__device__ constexpr int $K() { return 32; }\n", "$K()"),
    ("struct $K { static constexpr int value = 32; };\n", "$K::value"),
];
/// What declares the lane and the group, and what stands for each.
const INDICES: [[&str; 3]; 6] = [
    ["", "(threadIdx.x % $W)", "(threadIdx.x / $W)"],
    ["", "(threadIdx.x & ($W - 1))", "(threadIdx.x / $W)"],
    ["#define $f (threadIdx.x % $W)\n#define $g (threadIdx.x / $W)\n", "$f", "$g"],
    ["#define $f(t) ((t) % $W)\n#define $g(t) ((t) / $W)\n", "$f(threadIdx.x)", "$g(threadIdx.x)"],
    [
        "__device__ int $f() { return threadIdx.x % $W; }\n__device__ int $g() { return threadIdx.x / $W; }\n",
        "$f()",
        "$g()",
    ],
    [
        "__device__ int $f(int t, int n = $W) { return t % n; }\ntemplate <int N> __device__ int $g(int t) { return t / N; }\n",
        "$f(threadIdx.x)",
        "$g<$W>(threadIdx.x)",
    ],
];
const PLACEHOLDERS: [&str; 8] = ["$sum", "$K", "$f", "$g", "$i", "$p", "$s", "$v"];
/// Names that say nothing, and names that mislead.
const NAMES: [&str; 12] = [
    "a1",
    "b2",
    "zz",
    "lane",
    "laneId",
    "warp",
    "WARP_SIZE",
    "kTile",
    "BITS",
    "mask",
    "row",
    "wid",
];

fn program(
    body: &str,
    width: usize,
    indices: usize,
    names: &[&str],
    in_header: bool,
) -> [String; 2] {
    let ((constant, width), [helpers, lane, group]) = (WIDTHS[width], INDICES[indices]);
    let declarations = format!("{constant}{helpers}{SUM}");
    let kernel = format!("__global__ void k(int* $p) {{ {body} }}\n");
    let texts = match in_header {
        true => [declarations, format!("#include \"h.h\"\n{kernel}")],
        false => [String::new(), declarations + &kernel],
    };
    texts.map(|text| {
        let text = text.replace("$L", lane).replace("$G", group).replace("$W", width);
        PLACEHOLDERS.iter().zip(names).fold(text, |text, (from, to)| text.replace(from, to))
    })
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 96, rng_seed: RngSeed::Fixed(3), failure_persistence: None, ..Default::default() })]

    #[test]
    fn a_kernel_is_wrong_or_right_however_it_is_written(
        width in 0..WIDTHS.len(),
        indices in 0..INDICES.len(),
        names in Just(NAMES.to_vec()).prop_shuffle(),
        in_header: bool,
    ) {
        for (body, is_wrong) in BODIES {
            let [header, source] = program(body, width, indices, &names, in_header);
            let project = crate::project(&[("h.h", &header), ("k.hip", &source)]);
            let findings = hiplint_core::check(&project, project.paths(), None).findings;
            let mut rules: Vec<_> = findings.iter().map(|finding| finding.rule.name).collect();
            rules.dedup();
            let expected = if is_wrong { &["hardcoded-warp-size"][..] } else { &[] };
            prop_assert_eq!(rules, expected, "\n{}{}", header, source);
            crate::rewriting::assert_lane_filters_skip_nothing(&project);
        }
    }
}
