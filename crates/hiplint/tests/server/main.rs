//! Talks to the real `hiplint server`, as an editor does.

#![allow(clippy::unwrap_used, reason = "the helpers are test code too")]

mod actions;
mod bad_input;
mod changes;
mod connection;
mod diagnostics;
mod editor;
mod hints;
mod lifecycle;
mod porting;
mod projects;
#[path = "../common/promises.rs"]
mod promises;
mod releases;
mod text;

/// Has one finding, with a safe fix, in a `.hip` file.
const ERROR_NAME: &str = "int code() { return cudaErrorInvalidValue; }\n";
const ERROR_NAME_FIXED: &str = "int code() { return hipErrorInvalidValue; }\n";
const ERROR_RULE: &str = "untranslated-error-symbol";
/// Makes [`ERROR_NAME`] right.
const ALIAS: &str = "#define cudaErrorInvalidValue hipErrorInvalidValue\n";

/// Has one finding, with no safe fix.
const WARP: &str = "\
__global__ void sum(float* out, float v) {
  for (int step = warpSize / 2; step > 0; step /= 2) v += __shfl_down(v, step);
  if (threadIdx.x % 32 == 0) atomicAdd(out, v);
}
";
const WARP_RULE: &str = "hardcoded-warp-size";
