//! Folders of headers that take each other's place on the include path, such as `targets/cuda`
//! and `targets/hip`. Shared code names a header without its folder, and each build finds its own.

use std::sync::OnceLock;

use crate::paths::is_within;
use crate::{File, twins};

/// One header of the same name in both folders may be chance.
const NAMES_IN_COMMON: usize = 2;

/// A folder of headers for CUDA, and the one that the HIP build has in its place.
#[derive(Debug)]
pub(crate) struct Backends {
    pub(crate) cuda: String,
    pub(crate) hip: String,
}

#[derive(Default)]
struct CudaBackend(OnceLock<Option<Box<Backends>>>);

impl<'p> File<'p> {
    /// The pair of folders in whose CUDA half this file lies.
    pub(crate) fn cuda_backend(self) -> Option<&'p Backends> {
        let find = || {
            let path = self.path();
            path.match_indices('/').find_map(|(end, _)| {
                let cuda = &path[..end];
                let (parent, name) = cuda.split_at(cuda.rfind('/').map_or(0, |at| at + 1));
                let twins =
                    twins::WORDS.iter().chain(&[("nvidia", "amd")]).filter(|(own, _)| *own == name);
                twins
                    .map(|(_, hip)| Backends { cuda: cuda.into(), hip: format!("{parent}{hip}") })
                    .find(|backends| self.have_names_in_common(backends))
                    .map(Box::new)
            })
        };
        self.layout_table::<CudaBackend>().0.get_or_init(find).as_deref()
    }

    fn have_names_in_common(self, Backends { cuda, hip }: &Backends) -> bool {
        let (project, start) = (self.project(), format!("{hip}/"));
        let from = project.paths().partition_point(|path| **path < *start);
        let names = project.paths()[from..].iter().map_while(|path| path.strip_prefix(&start));
        let namesakes = names.filter_map(|name| project.file(&format!("{cuda}/{name}")));
        namesakes.filter(|file| file.is_header()).nth(NAMES_IN_COMMON - 1).is_some()
    }

    /// Whether `includer` finds this header by `name` only with CUDA's folder on the include path.
    pub(crate) fn is_on_cuda_path_alone(self, name: &str, includer: Self) -> bool {
        self.cuda_backend().is_some_and(|Backends { cuda, hip }| {
            self.path()[cuda.len()..].ends_with(name)
                && ![cuda, hip].iter().any(|folder| is_within(includer.folder(), folder))
        })
    }

    /// What the HIP build finds in place of this header.
    pub(crate) fn namesake_for_hip(self) -> Option<Self> {
        let Backends { cuda, hip } = self.cuda_backend()?;
        self.project().file(&format!("{hip}{}", &self.path()[cuda.len()..]))
    }
}
