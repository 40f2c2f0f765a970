//! Builds and runs the lane simulator of `tests/wave`.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use tempfile::TempDir;

use crate::{root, tools};

const HIP: &[&str] = &["WAVE_HIP", "__HIP__", "__HIPCC__", "__HIP_PLATFORM_AMD__"];
const EXPORTS: &str = r#"
extern "C" {
__attribute__((visibility("default"))) void* wave_kernel = (void*)kernel;
__attribute__((visibility("default"))) void* wave_run = (void*)run;
}
"#;
/// The PTX registers that a kernel may read, on a line of its own, and their values on NVIDIA.
const REGISTERS: [(&str, &str); 2] =
    [("%%laneid", "wave::lane()"), ("%%lanemask_lt", "(1u << wave::lane()) - 1")];

pub struct Gpu {
    pub name: &'static str,
    lanes: u32,
    /// The macros of both compiler passes.
    macros: &'static [&'static str],
    device_macros: &'static [&'static str],
}

pub const NVIDIA: Gpu = Gpu {
    name: "sm_80",
    lanes: 32,
    macros: &["__CUDACC__", "__NVCC__"],
    device_macros: &["__CUDA_ARCH__=800"],
};
pub const WAVE_64: Gpu = Gpu {
    name: "gfx90a",
    lanes: 64,
    macros: HIP,
    device_macros: &["__HIP_DEVICE_COMPILE__", "__AMDGCN__", "__GFX9__", "__gfx90a__"],
};
pub const WAVE_32: Gpu = Gpu {
    name: "gfx1100",
    lanes: 32,
    macros: HIP,
    device_macros: &["__HIP_DEVICE_COMPILE__", "__AMDGCN__", "__GFX11__", "__gfx1100__"],
};

pub struct Simulator {
    folder: TempDir,
}

impl Simulator {
    pub fn build() -> Result<Self> {
        tools::apt(&["g++"], &["g++"])?;
        let simulator = Self { folder: tempfile::tempdir()? };
        let source = root().join("tests/wave/machine.cpp");
        tools::output(
            compiler().arg("-rdynamic").arg(source).arg("-o").arg(simulator.machine()).arg("-ldl"),
        )?;
        Ok(simulator)
    }

    fn machine(&self) -> PathBuf {
        self.folder.path().join("machine")
    }

    /// All that the kernel in `file` writes on this GPU.
    pub fn results(&self, file: &Path, gpu: &Gpu) -> Result<String> {
        let work = tempfile::tempdir()?;
        let mut folder = file.parent().context("the kernel has no folder")?.to_owned();
        let mut text = with_plain_launches(&fs::read_to_string(file)?)?;
        if gpu.name == NVIDIA.name {
            text = without_ptx(&text);
            for header in crate::scratch::children(&folder)? {
                if let Some(name) =
                    header.file_name().filter(|_| header.extension() == Some("h".as_ref()))
                {
                    fs::write(work.path().join(name), without_ptx(&fs::read_to_string(&header)?))?;
                }
            }
            folder = work.path().to_owned();
        }
        let unit = work.path().join("unit.cpp");
        fs::write(&unit, text + EXPORTS)?;
        for (pass, own_macros) in [("host.so", &[][..]), ("device.so", gpu.device_macros)] {
            let mut build = compiler();
            build.args(["-shared", "-fPIC", "-fvisibility=hidden", "-fvisibility-inlines-hidden"]);
            build.args(gpu.macros.iter().chain(own_macros).map(|name| format!("-D{name}")));
            build
                .arg(format!("-DWAVE={}", gpu.lanes))
                .args(["-include", "wave.h", "-I"])
                .arg(&folder);
            tools::output(build.arg(&unit).arg("-o").arg(work.path().join(pass)))
                .with_context(|| format!("it does not compile for {}", gpu.name))?;
        }
        let mut run = Command::new("timeout");
        run.arg("60")
            .arg(self.machine())
            .arg(gpu.lanes.to_string())
            .args(["./host.so", "./device.so"]);
        tools::output(run.current_dir(work.path()))
            .with_context(|| format!("it stops on {}", gpu.name))
    }
}

/// Unoptimised, since lanes meet by their call stacks.
fn compiler() -> Command {
    let mut command = Command::new("g++");
    command.args(["-std=c++17", "-w", "-O0", "-I"]).arg(root().join("tests/wave/include"));
    command
}

fn with_plain_launches(text: &str) -> Result<String> {
    let mut parts = text.split("kernel<<<");
    let mut plain = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let (shape, rest) = part.split_once(">>>(").context("a launch has no `>>>(`")?;
        let (arguments, rest) = rest.split_once(");").context("a launch has no `);`")?;
        let call = format!("((decltype(&kernel))wave::device_kernel)({arguments})");
        plain += &format!("wave::launch({shape}, [&] {{ {call}; }});{rest}");
    }
    Ok(plain)
}

fn without_ptx(text: &str) -> String {
    let simulated = |line: &str| {
        let (_, value) = REGISTERS.iter().find(|(register, _)| line.contains(register))?;
        let (target, _) = line.split_once("\"=r\"(")?.1.split_once(')')?;
        Some(format!("{target} = {value};\n"))
    };
    text.lines().map(|line| simulated(line).unwrap_or_else(|| format!("{line}\n"))).collect()
}
