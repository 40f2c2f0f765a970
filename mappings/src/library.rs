//! The parts of CUDA, and what stands in for each on AMD.

use std::str::FromStr;

/// A part of CUDA. Each has a file in `data/names/`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Library {
    Runtime,
    Driver,
    /// Intrinsics, built-in variables, attributes, and the half, bfloat16 and fp8 types.
    Device,
    CooperativeGroups,
    Complex,
    Nvrtc,
    Cublas,
    CublasLt,
    Cusparse,
    Cusolver,
    Cufft,
    Curand,
    Cutensor,
    Cudnn,
    Nccl,
    Nvtx,
    Cub,
    Thrust,
    /// `cuda::` and `cuda::std::`.
    Libcudacxx,
}

/// Each library, its name in the data files, NVIDIA's name for it and AMD's.
const LIBRARIES: [(Library, &str, &str, &str); 19] = [
    (Library::Runtime, "runtime", "CUDA runtime", "HIP"),
    (Library::Driver, "driver", "CUDA driver API", "HIP"),
    (Library::Device, "device", "CUDA device API", "HIP"),
    (Library::CooperativeGroups, "cooperative-groups", "CUDA cooperative groups", "HIP"),
    (Library::Complex, "complex", "cuComplex", "HIP"),
    (Library::Nvrtc, "nvrtc", "NVRTC", "hipRTC"),
    (Library::Cublas, "cublas", "cuBLAS", "hipBLAS"),
    (Library::CublasLt, "cublaslt", "cuBLASLt", "hipBLASLt"),
    (Library::Cusparse, "cusparse", "cuSPARSE", "hipSPARSE"),
    (Library::Cusolver, "cusolver", "cuSOLVER", "hipSOLVER"),
    (Library::Cufft, "cufft", "cuFFT", "hipFFT"),
    (Library::Curand, "curand", "cuRAND", "hipRAND"),
    (Library::Cutensor, "cutensor", "cuTENSOR", "hipTensor"),
    (Library::Cudnn, "cudnn", "cuDNN", "MIOpen"),
    (Library::Nccl, "nccl", "NCCL", "RCCL"),
    (Library::Nvtx, "nvtx", "NVTX", "ROCTx"),
    (Library::Cub, "cub", "CUB", "hipCUB"),
    (Library::Thrust, "thrust", "Thrust", "rocThrust"),
    (Library::Libcudacxx, "libcudacxx", "libcu++", "libhipcxx"),
];

impl Library {
    pub fn all() -> impl Iterator<Item = Self> {
        LIBRARIES.iter().map(|library| library.0)
    }

    /// Its name in the data files, such as `cublas`.
    pub fn id(self) -> &'static str {
        LIBRARIES[self as usize].1
    }

    /// Whether either vendor ships it as a package that a machine with the compiler may lack.
    pub fn is_separate(self) -> bool {
        use Library::*;
        !matches!(self, Runtime | Driver | Device | CooperativeGroups | Complex)
    }

    /// Such as "cuBLAS".
    pub fn cuda_title(self) -> &'static str {
        LIBRARIES[self as usize].2
    }

    /// Such as "hipBLAS".
    pub fn hip_title(self) -> &'static str {
        LIBRARIES[self as usize].3
    }
}

impl FromStr for Library {
    type Err = String;

    fn from_str(id: &str) -> Result<Self, String> {
        Self::all().find(|library| library.id() == id).ok_or_else(|| format!("no library `{id}`"))
    }
}
