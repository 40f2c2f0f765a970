//! Any text is read as a vendored copy of PyTorch's map, and takes new entries.

#![no_main]

use hiplint_core::FixLevel;

const SOURCE: &str = "#include <cuda_fp16.h>\nbool f() { return cudaFree(0) == cudaSuccess; }\n";

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let map = String::from_utf8_lossy(bytes);
    let files = [("cuda_to_hip_mappings.py", &*map), ("main.cu", SOURCE)];
    hiplint_fuzz::check_then_fix(&hiplint_fuzz::project(files), FixLevel::Safe);
});
