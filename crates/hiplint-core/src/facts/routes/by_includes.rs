//! What a source's includes say about its route.

use hiplint_mappings::headers;
use hiplint_syntax::Include;
use rustc_hash::FxHashSet;

use crate::File;

/// Folders of other people's code, whose switches say nothing about the project's build.
const FOREIGN_FOLDERS: [&str; 10] = [
    "3rdparty",
    "_deps",
    "dependencies",
    "deps",
    "extern",
    "external",
    "externals",
    "third-party",
    "third_party",
    "thirdparty",
];

#[derive(Default)]
pub(super) struct Includes<'p> {
    /// The file through which every build includes one of HIP's headers.
    pub(super) hip: Option<File<'p>>,
    /// The file that includes HIP's headers in some builds.
    pub(super) switch: Option<File<'p>>,
    /// Every build includes CUDA's runtime, and nothing in sight gives CUDA's names to HIP.
    pub(super) is_plainly_cuda: bool,
    /// One of PyTorch's headers for CUDA.
    pub(super) torch: Option<&'p str>,
    /// The header that only PyTorch extensions include.
    pub(super) torch_extension: Option<&'p str>,
}

impl<'p> Includes<'p> {
    pub(super) fn of(source: File<'p>) -> Self {
        let mut found = Self::default();
        let mut includes_cuda = false;
        let (mut pending, mut always) = (vec![source], FxHashSet::from_iter([source]));
        while let Some(file) = pending.pop() {
            for (include, target) in file.includes().filter(|(i, _)| !i.is_conditional) {
                let name = file.header_name(include);
                match target {
                    // A stand-in for a CUDA header is on the HIP build's include path alone.
                    Some(_) if is_cuda_runtime(name) => {}
                    Some(header) => pending.extend(always.insert(header).then_some(header)),
                    None if is_hip(file, include) => _ = found.hip.get_or_insert(file),
                    None => includes_cuda |= is_cuda_runtime(name),
                }
            }
        }
        let forced = source.forced_includes().flat_map(File::closure);
        let own: Vec<_> = source
            .closure()
            .chain(forced)
            .filter(|&f| !is_foreign(f, source) && !f.is_support_header())
            .collect();
        for &file in &own {
            for (include, _) in file.includes().filter(|(_, target)| target.is_none()) {
                let name = file.header_name(include);
                if is_hip(file, include) {
                    found.switch.get_or_insert(file);
                } else if name == "torch/extension.h" {
                    found.torch_extension = Some(name);
                } else if name.starts_with("ATen/cuda/") || name.starts_with("c10/cuda/") {
                    found.torch.get_or_insert(name);
                }
            }
        }
        found.is_plainly_cuda = includes_cuda && !own.iter().any(|file| file.alias_count() > 0);
        found
    }
}

fn is_hip(file: File<'_>, include: &Include) -> bool {
    let name = file.header_name(include);
    // These two serve tools as well as kernels.
    headers::is_hip(name) && !name.starts_with("hsa/") && !name.starts_with("roctracer/")
}

fn is_cuda_runtime(name: &str) -> bool {
    matches!(name, "cuda.h" | "cuda_runtime.h" | "cuda_runtime_api.h")
}

fn is_foreign(file: File<'_>, source: File<'_>) -> bool {
    let mut own = source.folder().split('/');
    let mut apart = file.folder().split('/').skip_while(|&part| own.next() == Some(part));
    apart.any(|part| FOREIGN_FOLDERS.iter().any(|folder| folder.eq_ignore_ascii_case(part)))
}
