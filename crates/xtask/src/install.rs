//! `cargo xtask install`: fetches a toolchain, to warm a cache or to try something by hand.

use anyhow::Result;

use crate::toolchains::{self, HipRelease};

#[derive(clap::Args)]
pub struct Args {
    #[arg(required = true)]
    toolchains: Vec<Toolchain>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Toolchain {
    /// clang 19, and HIP 6.2 for its `--rocm-path`
    Hip62,
    /// clang 19, and HIP 7.1 for its `--rocm-path`
    Hip71,
    /// nvcc, and the headers of the CUDA libraries
    Nvcc,
    /// The libraries that hold both vendors' error messages
    ErrorLibraries,
}

pub fn run(args: &Args) -> Result<()> {
    let hip = |release| toolchains::clang().and_then(|()| toolchains::hip(release));
    for toolchain in &args.toolchains {
        let paths = match toolchain {
            Toolchain::Hip62 => vec![hip(HipRelease::V6_2)?],
            Toolchain::Hip71 => vec![hip(HipRelease::V7_1)?],
            Toolchain::Nvcc => vec![toolchains::nvcc()?, toolchains::cuda_library_headers()?],
            Toolchain::ErrorLibraries => {
                let libraries = toolchains::error_libraries()?;
                vec![libraries.cuda_runtime, libraries.cuda_driver, libraries.hip]
            }
        };
        for path in paths {
            println!("{}", path.display());
        }
    }
    Ok(())
}
