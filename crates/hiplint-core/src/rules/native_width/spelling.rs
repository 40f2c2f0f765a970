//! How a file can say "the hardware's width" or "every lane", and what it needs for that.

use hiplint_semantic::constant_contexts::{constant_context, constant_use};
use hiplint_syntax::{Role, Token, VariableKind, limits};

use crate::{Edit, File, Route, edits};

pub(super) const WIDE_TARGET_TEST: &str = "#if defined(__GFX8__) || defined(__GFX9__)";
pub(super) const AMD_TEST: &str = "#ifdef __HIP_PLATFORM_AMD__";
const DEVICE_CONSTANT: &str = "DEVICE_WARP_SIZE";
const HOST_FUNCTION: &str = "host_warp_size";
const MASK: &str = "ALL_LANES_MASK";

/// Each method returns the words to use, and adds the edits that declare them.
pub(in crate::rules) struct Speller<'p, 'e> {
    pub file: File<'p>,
    pub edits: &'e mut Vec<Edit>,
}

impl Speller<'_, '_> {
    fn includes(&self, is_wanted: impl Fn(&str) -> bool) -> bool {
        let has =
            |file: File<'_>| file.skim().includes.iter().any(|i| is_wanted(file.header_name(i)));
        self.file.closure().any(has)
    }

    pub fn is_torch(&self) -> bool {
        self.includes(|name| {
            ["torch/", "ATen/", "c10/"].iter().any(|folder| name.starts_with(folder))
        })
    }

    fn is_declared(&self, name: &str) -> bool {
        self.file.closure().any(|file| file.mentions(name))
    }

    /// For device code that needs no constant.
    pub fn device(&mut self) -> &'static str {
        if self.is_torch() { self.device_constant() } else { "warpSize" }
    }

    /// A constant, inside a device function.
    pub fn device_constant(&mut self) -> &'static str {
        if !self.is_torch() {
            return self.constant();
        }
        let brings_it = |name: &str| {
            matches!(
                name,
                "torch/extension.h" | "torch/all.h" | "ATen/ATen.h" | "c10/macros/Macros.h"
            )
        };
        if !self.includes(brings_it) {
            self.edits.extend(edits::add_include(self.file, "<c10/macros/Macros.h>"));
        }
        "C10_WARP_SIZE"
    }

    /// A constant wherever it stands, though only right for the device.
    pub fn constant(&mut self) -> &'static str {
        if !self.is_declared(DEVICE_CONSTANT) {
            let define = format!("#define {DEVICE_CONSTANT}");
            let lines = format!("{WIDE_TARGET_TEST}\n{define} 64\n#else\n{define} 32\n#endif\n");
            self.edits.push(edits::insert_in_preamble(self.file, &lines));
        }
        DEVICE_CONSTANT
    }

    pub fn host(&mut self) -> &'static str {
        const CONTEXT: &str = "ATen/cuda/CUDAContext.h";
        if self.is_torch() {
            if !self.includes(|name| name == CONTEXT) {
                self.edits.extend(edits::add_include(self.file, &format!("<{CONTEXT}>")));
            }
            return "at::cuda::warp_size()";
        }
        if !self.is_declared(HOST_FUNCTION) {
            let query = "  int device = 0, lanes = 64;\n  (void)hipGetDevice(&device);\n  \
                (void)hipDeviceGetAttribute(&lanes, hipDeviceAttributeWarpSize, device);\n  return lanes;\n";
            let body = match self.file.route() {
                Route::Hip => query.to_owned(),
                _ => format!("{AMD_TEST}\n{query}#else\n  return 32;\n#endif\n"),
            };
            // The guard is for a header and its includer that are fixed together.
            let lines = format!(
                "#ifndef HOST_WARP_SIZE_DEFINED\n#define HOST_WARP_SIZE_DEFINED\n\
                 static inline int {HOST_FUNCTION}() {{\n{body}}}\n#endif\n\n"
            );
            self.edits.push(edits::insert_before_code(self.file, &lines));
        }
        "host_warp_size()"
    }

    /// HIP traps unless the mask names exactly the lanes that are running. On AMD a wave runs in
    /// step, so the active lanes are all that the author can mean.
    pub fn full_mask(&mut self) -> &'static str {
        if self.file.route() == Route::Hip {
            return "__activemask()";
        }
        if !self.is_declared(MASK) {
            let lines = format!(
                "#ifdef __HIPCC__\n#define {MASK} __activemask()\n#else\n#define {MASK} (~0u)\n#endif\n"
            );
            self.edits.push(edits::insert_in_preamble(self.file, &lines));
        }
        MASK
    }

    /// Makes room for a run-time value at this token by turning local `constexpr`s into `const`s.
    /// `None` if a constant is really needed.
    pub fn allow_run_time(&mut self, token: Token<'_>) -> Option<()> {
        let mut pending = vec![token];
        for _ in 0..limits::RELAXED_CONSTANTS {
            let Some(token) = pending.pop() else { return Some(()) };
            if constant_use(token).is_none() {
                continue;
            }
            let initializer = token.clause().filter(|clause| clause.role() == Role::Initializer)?;
            let variable = initializer.variable().filter(|v| v.kind() == VariableKind::Local)?;
            let keyword = variable.ty().iter().find(|word| word.is("constexpr"));
            if constant_context(token).is_some_and(|c| {
                c != hiplint_semantic::constant_contexts::ConstantContext::Initializer
            }) {
                return None;
            }
            self.edits.extend(keyword.map(|keyword| edits::replace(keyword, "const")));
            pending.extend(variable.uses());
        }
        None
    }
}
