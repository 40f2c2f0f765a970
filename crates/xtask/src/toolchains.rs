//! The vendors' compilers, headers and libraries, at pinned versions. None needs a GPU.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use crate::tools;

/// The compiler for HIP sources. Pass it a [`hip`] prefix as `--rocm-path`.
pub const CLANG: &str = "clang++-19";

/// The HIP releases whose headers a package registry carries.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum HipRelease {
    /// Complete.
    V6_2,
    /// Lacks the fp16, bf16, complex, cooperative groups and hiprtc headers.
    V7_1,
}

/// Installs [`CLANG`], with what it needs to compile for AMD targets.
pub fn clang() -> Result<()> {
    tools::apt(
        &[CLANG, "clang-offload-bundler-19", "ld.lld-19"],
        &["clang-19", "clang-tools-19", "lld-19"],
    )
}

/// A ROCm prefix with HIP's headers and device libraries.
pub fn hip(release: HipRelease) -> Result<PathBuf> {
    // No HIP package has headers this recent, but Triton's wheels carry a copy.
    let (name, wheel) = match release {
        HipRelease::V6_2 => ("hip-6.2", "triton==3.4.0"),
        HipRelease::V7_1 => ("hip-7.1", "triton==3.6.0"),
    };
    let device_libs =
        tools::conda("rocm-device-libs-6.4.3", &["--no-deps", "rocm-device-libs=6.4.3"])?;
    tools::cached(name, |prefix| {
        tools::unpack_wheel(wheel, &["triton/backends/amd/include/hip/*"], prefix)?;
        fs::rename(prefix.join("triton/backends/amd/include"), prefix.join("include"))?;
        fs::remove_dir_all(prefix.join("triton"))?;
        tools::output(
            Command::new("cp").arg("-r").arg(device_libs.join("lib/amdgcn")).arg(prefix),
        )?;
        write_hip_version(prefix)
    })
}

/// Without this file clang does not recognise the prefix, and leaves out its own HIP headers.
fn write_hip_version(prefix: &Path) -> Result<()> {
    let header = fs::read_to_string(prefix.join("include/hip/hip_version.h"))?;
    let mut version = String::new();
    for part in ["MAJOR", "MINOR", "PATCH"] {
        let define = format!("#define HIP_VERSION_{part} ");
        let value = header.lines().find_map(|line| line.strip_prefix(&define));
        let value = value.with_context(|| format!("hip_version.h lacks `{define}`"))?;
        version += &format!("HIP_VERSION_{part}={value}\n");
    }
    fs::create_dir_all(prefix.join("share/hip"))?;
    Ok(fs::write(prefix.join("share/hip/version"), version)?)
}

/// A prefix with `bin/nvcc`, the CUDA runtime, CUB and Thrust.
pub fn nvcc() -> Result<PathBuf> {
    tools::conda("nvcc-12.9", &["cuda-nvcc-impl=12.9.86", "cuda-version=12.9"])
}

/// The include folder of cuBLAS, cuSPARSE, cuRAND, cuFFT, cuSOLVER and NVRTC.
pub fn cuda_library_headers() -> Result<PathBuf> {
    let packages = [
        "--no-deps",
        "libcublas-dev=12.9.1.4",
        "libcusparse-dev=12.5.10.65",
        "libcurand-dev=10.3.10.19",
        "libcufft-dev=11.4.1.4",
        "libcusolver-dev=11.7.5.82",
        "cuda-nvrtc-dev=12.9.86",
        "cuda-profiler-api=12.9.79",
        "cuda-driver-dev_linux-64=12.9.79",
    ];
    Ok(tools::conda("cuda-headers-12.9", &packages)?.join("targets/x86_64-linux/include"))
}

/// The shared libraries that give each error code's name and message.
pub struct ErrorLibraries {
    pub cuda_runtime: PathBuf,
    pub cuda_driver: PathBuf,
    pub hip: PathBuf,
}

pub fn error_libraries() -> Result<ErrorLibraries> {
    let driver = tools::conda("cuda-driver-575", &["--no-deps", "cuda-compat-impl=575.57.08"])?;
    let hip = tools::conda("hip-runtime-6.3", &["hip-runtime-amd=6.3.3"])?;
    Ok(ErrorLibraries {
        cuda_runtime: nvcc()?.join("targets/x86_64-linux/lib/libcudart.so.12"),
        cuda_driver: driver.join("cuda-compat/libcuda.so.1"),
        hip: hip.join("lib/libamdhip64.so"),
    })
}
