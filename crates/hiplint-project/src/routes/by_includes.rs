//! What a source's includes say about its route.

use std::sync::OnceLock;

use hiplint_mappings::headers;
use rustc_hash::FxHashSet;

use crate::{File, paths};

/// Which of the vendors' headers one file includes itself.
#[derive(Debug, Clone, Copy, Default)]
struct VendorIncludes {
    hip: bool,
    hip_always: bool,
    cuda_runtime_always: bool,
    torch_cuda: bool,
    torch_extension: bool,
}

#[derive(Default)]
pub(crate) struct Includes<'p> {
    /// The file through which every build includes one of HIP's headers.
    pub(crate) hip: Option<File<'p>>,
    /// The file that includes HIP's headers in some builds.
    pub(crate) switch: Option<File<'p>>,
    /// Every build includes CUDA's runtime, and nothing in sight gives CUDA's names to HIP.
    pub(crate) is_plainly_cuda: bool,
    /// It includes one of PyTorch's headers for CUDA.
    pub(crate) has_torch_cuda: bool,
    /// It includes the header that only PyTorch extensions include.
    pub(crate) has_torch_extension: bool,
}

impl<'p> Includes<'p> {
    pub(crate) fn of(source: File<'p>) -> Self {
        let mut found = Self::default();
        let in_sight = || source.closure().chain(source.forced_includes().flat_map(File::closure));
        let (mut may_be_hip, mut may_be_cuda) = (false, false);
        for file in in_sight() {
            let own = file.vendor_includes();
            may_be_hip |= own.hip_always;
            may_be_cuda |= own.cuda_runtime_always;
            if (own.hip || own.torch_cuda || own.torch_extension) && !is_foreign(file, source) {
                found.switch = found.switch.or(own.hip.then_some(file));
                found.has_torch_cuda |= own.torch_cuda;
                found.has_torch_extension |= own.torch_extension;
            }
        }
        // The build may bring HIP's header in for the aliases.
        if found.switch.is_none() && !may_be_cuda {
            found.switch =
                in_sight().find(|&file| file.alias_count() > 0 && !is_foreign(file, source));
        }
        if may_be_hip || (may_be_cuda && (found.switch.is_some() || source.has_amd_build())) {
            let always = always_included(source);
            found.hip = always.iter().copied().find(|file| file.vendor_includes().hip_always);
            found.is_plainly_cuda = always.iter().any(|f| f.vendor_includes().cuda_runtime_always)
                && in_sight().all(|file| file.alias_count() == 0);
        }
        found
    }
}

fn always_included(source: File<'_>) -> Vec<File<'_>> {
    let (mut found, mut seen) = (vec![source], FxHashSet::from_iter([source]));
    let mut next = 0;
    while let Some(&file) = found.get(next) {
        // A stand-in for a CUDA header is on the HIP build's include path alone.
        let includes = file.includes().filter(|(include, _)| {
            !include.is_conditional && !is_cuda_runtime(file.header_name(include))
        });
        found.extend(includes.filter_map(|(_, header)| header).filter(|&h| seen.insert(h)));
        next += 1;
    }
    found
}

impl File<'_> {
    fn vendor_includes(self) -> VendorIncludes {
        *self.layout_table::<OnceLock<VendorIncludes>>().get_or_init(|| {
            let mut found = VendorIncludes::default();
            for (include, _) in self.includes().filter(|(_, own)| own.is_none()) {
                // Bazel names a toolkit's header by its path in the workspace.
                let name = self.header_name(include);
                let name = name.rsplit_once("/include/").map_or(name, |(_, name)| name);
                // The rest of AMD's headers serve tools as well as kernels.
                let is_hip = (name.starts_with("hip") || name.starts_with('r'))
                    && !name.starts_with("roctracer")
                    && headers::is_hip(name);
                found.hip |= is_hip;
                found.hip_always |= is_hip && !include.is_conditional;
                found.cuda_runtime_always |= is_cuda_runtime(name) && !include.is_conditional;
                found.torch_cuda |= name.starts_with("ATen/cuda/") || name.starts_with("c10/cuda/");
                found.torch_extension |= name == "torch/extension.h";
            }
            found
        })
    }
}

fn is_cuda_runtime(name: &str) -> bool {
    matches!(name, "cuda.h" | "cuda_runtime.h" | "cuda_runtime_api.h")
}

/// Whether the file is other people's code, or a header that a fix generated.
fn is_foreign(file: File<'_>, source: File<'_>) -> bool {
    file.is_support_header() || paths::is_foreign(file.folder(), source.folder())
}
