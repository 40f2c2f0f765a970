//! Any project is checked, fixed and ported. Form feeds part the input into files.

#![no_main]

use hiplint_core::{FixLevel, PortOptions};

const PATHS: [&str; 5] = ["main.cu", "a.h", "other.hip", "setup.py", "CMakeLists.txt"];
const LEVELS: [FixLevel; 3] = [FixLevel::Safe, FixLevel::Unsafe, FixLevel::Manual];

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let text = String::from_utf8_lossy(bytes);
    let project = hiplint_fuzz::project(PATHS.into_iter().zip(text.split('\x0c')));
    hiplint_fuzz::check_then_fix(&project, LEVELS[bytes.len() % LEVELS.len()]);
    hiplint_core::port(&project, project.paths(), &PortOptions::default());
});
