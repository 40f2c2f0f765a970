//! How a file reaches the HIP compiler, and how sure that is.

/// How a file reaches the HIP compiler, which decides whether a CUDA name in it is a fault.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Route {
    /// The project has a HIP build, and gives this file to the CUDA build alone.
    NvidiaOnly,
    /// PyTorch's translator, or a vendored copy of it, renames the file at build time.
    Torch,
    /// The build runs hipify-perl or hipify-clang.
    Hipify,
    /// One source is compiled for both vendors, with no translator.
    Dual,
    /// The file is written in HIP.
    Hip,
    /// Not ported yet.
    Cuda,
}

impl Route {
    pub const ALL: [Self; 6] =
        [Self::NvidiaOnly, Self::Torch, Self::Hipify, Self::Dual, Self::Hip, Self::Cuda];

    pub fn name(self) -> &'static str {
        match self {
            Self::NvidiaOnly => "nvidia-only",
            Self::Torch => "torch",
            Self::Hipify => "hipify",
            Self::Dual => "dual",
            Self::Hip => "hip",
            Self::Cuda => "cuda",
        }
    }
}

/// How well it is known that AMD compiles a file by its route.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Certainty {
    /// The project builds for AMD, and by all signs without this file.
    Doubtful,
    /// It follows from the file's includes, or hangs on an option of the build.
    Inferred,
    /// The build says so, or the user asks for it.
    Known,
}

/// A route, with the evidence for it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Verdict {
    pub route: Route,
    pub certainty: Certainty,
    /// A clause about the file, such as "Makefile:12 compiles it as HIP".
    pub reason: String,
}

impl Verdict {
    pub fn known(route: Route, reason: impl Into<String>) -> Self {
        Self { route, certainty: Certainty::Known, reason: reason.into() }
    }

    /// The reason, led by a word for any doubt.
    pub fn explanation(&self) -> String {
        match self.certainty {
            Certainty::Known => self.reason.clone(),
            Certainty::Inferred => format!("inferred: {}", self.reason),
            Certainty::Doubtful => format!("probably not built for AMD: {}", self.reason),
        }
    }
}
