//! After an edit inside a function, what is checked again and what is recalled.

use hiplint_core::{FilePath, Memory};

use crate::project;

/// How many items a check goes through after the edit, for each one that it went through before.
/// The first file is edited, and must get the findings of a fresh check, which are new ones.
fn share_checked(files: &[(&str, &str)], old: &str, new: &str) -> f64 {
    let (first, path) = (project(files), FilePath::from(files[0].0));
    let mut memory = Memory::default();
    let before = hiplint_core::check_again(&first, &path, &mut memory).findings;
    let all = memory.items_checked();

    let text = files[0].1.replacen(old, new, 1);
    let edited = first.with_changes([(path.clone(), Some((&*text).into()))]);
    let after = hiplint_core::check_again(&edited, &path, &mut memory).findings;
    let fresh = project(&[&[(files[0].0, &*text)], &files[1..]].concat());
    assert_eq!(after, hiplint_core::check(&fresh, &[path], None).findings);
    assert_ne!(after.len(), before.len());
    memory.items_checked() as f64 / all as f64
}

const OTHER: &str = "__global__ void other(float* out, float v) {
  for (int step = warpSize / 2; step > 0; step /= 2) v += __shfl_down(v, step);
  if (threadIdx.x % 32 == 0) *out = v;
}
";

#[test]
fn an_edit_redoes_its_own_function() {
    let text: String = ["a", "b", "c", "d"].map(|name| OTHER.replace("other", name)).concat();
    assert_eq!(share_checked(&[("k.hip", &text)], "% 32", "% warpSize"), 0.25);
}

#[test]
fn an_edit_redoes_the_callers_of_its_function() {
    let text = format!(
        "__device__ float inner(float v) {{ return v; }}
__device__ float outer(float v) {{ return inner(v); }}
__global__ void k(float* out, float v) {{
  v = outer(v);
  if (threadIdx.x % 32 == 0) *out = v;
}}
{OTHER}"
    );
    let sum = "for (int s = warpSize / 2; s > 0; s /= 2) v += __shfl_down(v, s); return v;";
    assert_eq!(share_checked(&[("k.hip", &text)], "return v;", sum), 0.75);
}

#[test]
fn an_edit_reaches_a_caller_through_a_header() {
    let header = "__device__ float inner(float v);
__device__ inline float outer(float v) { return inner(v); }\n";
    let text = format!(
        "#include \"h.h\"
__device__ float inner(float v) {{ return v; }}
__global__ void k(float* out, float v) {{
  v = outer(v);
  if (threadIdx.x % 32 == 0) *out = v;
}}
{OTHER}"
    );
    let sum = "for (int s = warpSize / 2; s > 0; s /= 2) v += __shfl_down(v, s); return v;";
    assert!(share_checked(&[("k.hip", &text), ("h.h", header)], "return v;", sum) < 1.0);
}

#[test]
fn an_edit_outside_functions_redoes_them_all() {
    let text = format!("constexpr int N = 32;\n{}", OTHER.replace("32", "N"));
    assert_eq!(share_checked(&[("k.hip", &text)], "N = 32", "N = 256"), 1.0);
}
