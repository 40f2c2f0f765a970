//! Ports each project in `tests/builds` with `--build --verify`, and runs its build to a linked
//! program: for AMD in both forms of the port, and for NVIDIA in the one-source form.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use super::cases::run_each;
use crate::scratch::{Scratch, children};
use crate::toolchains::{self, CLANG, HipRelease};
use crate::{root, tools};

const TARGET: &str = "gfx942";
/// The prefix lacks the libraries that the runtime itself needs, as nothing is run.
const LINK_FLAG: &str = "-Wl,--allow-shlib-undefined";

pub fn run(hiplint: &Path) -> Result<()> {
    toolchains::clang()?;
    tools::apt(&["cmake", "make", "g++"], &["cmake", "make", "g++"])?;
    let (rocm, cuda) = (rocm()?, toolchains::nvcc()?);
    run_each(&children(&root().join("tests/builds"))?, |original| {
        for compat in [&[][..], &["--compat-header", "gpu.h"]] {
            let project = Scratch::of(hiplint, original)?;
            let (is_done, printed) = port(&project, &rocm, &[&["--write"], compat].concat())?;
            ensure!(is_done && !printed.contains("Compiled 0"), "`port` {compat:?}:\n{printed}");
            build_for_amd(&project, &rocm).with_context(|| format!("after `port` {compat:?}"))?;
            if !compat.is_empty() {
                build_for_nvidia(&project, &cuda).context("for NVIDIA")?;
            }
        }
        finds_a_fault(&Scratch::of(hiplint, original)?, &rocm)
    })
}

fn port(project: &Scratch, rocm: &Path, flags: &[&str]) -> Result<(bool, String)> {
    let rocm = rocm.to_string_lossy();
    let verify = ["--verify", "--compiler", CLANG, "--rocm-path", &rocm, "--targets", TARGET];
    project.hiplint(&[&["port", "--build"], &verify[..], flags].concat())
}

/// With no `--write`, an error in the ported text has to stand at its line on the disk.
fn finds_a_fault(project: &Scratch, rocm: &Path) -> Result<()> {
    let source = project.files(&["cu"])?.pop().context("it has no source")?;
    let text = project.read(&source)? + "void fault() { cudaFree(nowhere); }\n";
    fs::write(project.path().join(&source), &text)?;
    let (is_done, printed) = port(project, rocm, &[])?;
    let (name, line) = (source.display(), text.lines().count());
    let expected = format!("{name}:{line}:25: error: use of undeclared identifier 'nowhere'");
    ensure!(!is_done && printed.contains(&expected), "no `{expected}` in:\n{printed}");
    Ok(())
}

/// HIP's runtime library with its CMake packages, and the headers that its package lacks.
fn rocm() -> Result<PathBuf> {
    let prefix = tools::conda("hip-cmake-6.3", &["--no-deps", "hip-runtime-amd=6.3.3"])?;
    let headers = toolchains::hip(HipRelease::V6_2)?;
    tools::cached("hip-cmake-6.3-completed", |marker| {
        let parts = ["include", "amdgcn", "share"].map(|part| headers.join(part));
        tools::output(Command::new("cp").arg("-r").args(parts).arg(&prefix))?;
        let config = "include(${CMAKE_CURRENT_LIST_DIR}/hip-targets.cmake)\n\
            get_target_property(hip_INCLUDE_DIRS hip::amdhip64 INTERFACE_INCLUDE_DIRECTORIES)\n\
            set_property(TARGET hip::host PROPERTY INTERFACE_COMPILE_DEFINITIONS __HIP_PLATFORM_AMD__)\n";
        fs::write(prefix.join("lib/cmake/hip/hip-config.cmake"), config)?;
        // clang's own runtime library is not installed.
        let language = prefix.join("lib/cmake/hip-lang/hip-lang-config.cmake");
        let text = fs::read_to_string(&language)?;
        fs::remove_file(&language)?;
        fs::write(
            language,
            text.replace("--rtlib=compiler-rt ${CLANGRT_LINUX_OPTION}", "--rtlib=libgcc"),
        )?;
        // No registry has hipcc for this system. What matters of it is that `.cu` means HIP.
        let hipcc = format!(
            "for word; do shift; case $word in *.cu) set -- \"$@\" -xhip \"$word\" -xnone ;; \
             *) set -- \"$@\" \"$word\" ;; esac; done\n\
             exec {CLANG} --hip-link --rocm-path='{}' {LINK_FLAG} -w \"$@\"\n",
            prefix.display()
        );
        fs::write(prefix.join("hipcc.sh"), hipcc)?;
        Ok(fs::create_dir(marker)?)
    })?;
    Ok(prefix)
}

fn build_for_amd(project: &Scratch, rocm: &Path) -> Result<()> {
    let rocm = rocm.display();
    let make =
        [format!("HIPCC=sh {rocm}/hipcc.sh"), format!("ROCM_PATH={rocm}"), "USE_HIP=1".to_owned()];
    let cmake = [
        "-DUSE_HIP=ON".to_owned(),
        format!("-DCMAKE_HIP_COMPILER={CLANG}"),
        format!("-DCMAKE_HIP_COMPILER_ROCM_ROOT={rocm}"),
        format!("-DCMAKE_PREFIX_PATH={rocm}"),
        format!("-DCMAKE_HIP_FLAGS=--rocm-path={rocm} {LINK_FLAG} -w"),
        format!("-DCMAKE_EXE_LINKER_FLAGS={LINK_FLAG}"),
    ];
    build(project, "amd", &make, &cmake, TARGET)
}

fn build_for_nvidia(project: &Scratch, cuda: &Path) -> Result<()> {
    let cuda = cuda.display();
    let toolkit = format!("{cuda}/targets/x86_64-linux");
    let make = [format!("CUDA_HOME={cuda}"), format!("CPPFLAGS=-I{toolkit}/include")];
    let cmake = [
        format!("-DCMAKE_CUDA_COMPILER={cuda}/bin/nvcc"),
        format!("-DCUDA_TOOLKIT_ROOT_DIR={cuda}"),
        format!("-DCMAKE_PREFIX_PATH={toolkit}"),
    ];
    build(project, "nvidia", &make, &cmake, ".nv_fatbin")
}

/// The program has to hold `gpu`, which marks code for that vendor's GPUs.
fn build(
    project: &Scratch,
    folder: &str,
    make: &[String],
    cmake: &[String],
    gpu: &str,
) -> Result<()> {
    let run = |command: &mut Command| tools::output(command.current_dir(project.path()));
    let program = if project.path().join("Makefile").exists() {
        run(Command::new("make").arg("--always-make").args(make))?;
        project.path().join("app")
    } else {
        run(Command::new("cmake").args(["-B", folder]).args(cmake))?;
        run(Command::new("cmake").args(["--build", folder]))?;
        project.path().join(folder).join("app")
    };
    let bytes = fs::read(program)?;
    ensure!(
        bytes.windows(gpu.len()).any(|own| own == gpu.as_bytes()),
        "the program has no `{gpu}`"
    );
    Ok(())
}
