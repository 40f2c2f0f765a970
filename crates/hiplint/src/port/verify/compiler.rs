//! Finds the user's HIP compiler, and runs it. No shell and no other program is ever run.

use std::ffi::OsString;
use std::io::{Read, Seek};
use std::path::{self, Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;
use std::{env, fs};

use anyhow::{Context, Result, bail, ensure};
use hiplint_core::limits;
use hiplint_mappings::Version;
use hiplint_mappings::builds::ROCM_FOLDER;
use tempfile::TempDir;
use wait_timeout::ChildExt;

const HOW_TO_GET_ONE: &str = "\
Compiling needs no GPU. Any of these will do:
  - AMD's packages: rocm-hip-runtime-dev, with hipblas-dev and other libraries that you use
  - Debian's or Ubuntu's: hipcc and libamdhip64-dev
  - AMD's container image rocm/dev-ubuntu-24.04
If one is installed already, name it with --rocm-path FOLDER or --compiler FILE.";

#[derive(clap::Args)]
pub struct VerifyArgs {
    /// Compile the result with your HIP compiler. It needs no GPU
    #[arg(long)]
    pub verify: bool,

    /// The clang for --verify [default: $HIPCXX, else ROCm's, else the newest on the PATH]
    #[arg(long, value_name = "FILE", requires = "verify")]
    compiler: Option<PathBuf>,

    /// Where ROCm is installed, for --verify [default: $ROCM_PATH, else /opt/rocm]
    #[arg(long, value_name = "DIR", requires = "verify")]
    rocm_path: Option<PathBuf>,
}

pub struct Compiler {
    pub program: PathBuf,
    /// `None` leaves the search to the compiler.
    pub rocm: Option<PathBuf>,
    pub release: Version,
    /// Where it runs and writes, so that it reads no file of the project's unasked.
    pub scratch: TempDir,
}

/// How one run ended.
pub struct Ran {
    pub is_accepted: bool,
    pub output: String,
}

impl Compiler {
    /// The first that can compile HIP for these GPUs.
    pub fn find(args: &VerifyArgs, targets: &[&str]) -> Result<Self> {
        let variable = |name| env::var_os(name).filter(|own| !own.is_empty()).map(PathBuf::from);
        if let Some(folder) = &args.rocm_path {
            ensure!(has_hip(folder), "{} has no include/hip/hip_runtime.h", folder.display());
        }
        let named = args.compiler.clone().or_else(|| variable("HIPCXX"));
        let named = named.map(|name| located(&name)).transpose()?;
        let beside =
            named.iter().cloned().chain(on_path("hipcc")).filter_map(|own| own.canonicalize().ok());
        let beside: Vec<PathBuf> = beside
            .flat_map(|own| own.ancestors().skip(2).take(3).map(Path::to_owned).collect::<Vec<_>>())
            .collect();
        let given = [args.rocm_path.clone(), variable("ROCM_PATH")].into_iter().flatten();
        let rocm = given.chain(beside).chain([ROCM_FOLDER.into()]).find(|folder| has_hip(folder));
        let rocm = rocm.map(path::absolute).transpose()?;
        // hipcc hands its arguments to a shell, so the clang that it wraps is run in its place.
        let candidates = match named.filter(|own| !is_hipcc(own)) {
            Some(program) => vec![program],
            None => clangs(rocm.as_deref()),
        };
        let scratch = tempfile::tempdir().context("cannot make a folder for the compiler")?;
        let mut compiler =
            Self { program: PathBuf::new(), rocm, release: Version::new(0, 0), scratch };
        let mut refusal = None;
        for program in candidates {
            compiler.program = program;
            match compiler.probe(targets) {
                Ok(release) => return Ok(Self { release, ..compiler }),
                Err(error) => {
                    _ = refusal.get_or_insert(format!(
                        "{} cannot compile HIP: {error:#}",
                        compiler.program.display()
                    ))
                }
            }
        }
        let cause = refusal.unwrap_or_else(|| "found no HIP compiler".to_owned());
        bail!("--verify stopped, and no file was changed: {cause}\n{HOW_TO_GET_ONE}")
    }

    /// The flags for one pass over a HIP source: for a GPU, or else for the host.
    pub fn hip_flags(&self, target: Option<&str>) -> Vec<OsString> {
        // One pass at a time needs no linker, and starts no other process.
        let mut flags: Vec<OsString> = match target {
            Some(name) => {
                vec!["--cuda-device-only".into(), format!("--offload-arch={name}").into()]
            }
            None => vec!["--cuda-host-only".into(), "-nogpulib".into()],
        };
        flags.push("-xhip".into());
        flags.extend(self.rocm.as_deref().map(|folder| joined("--rocm-path=", folder)));
        flags
    }

    fn probe(&self, targets: &[&str]) -> Result<Version> {
        let source = self.scratch.path().join("probe.hip");
        fs::write(
            &source,
            "#include <hip/hip_version.h>\nrelease HIP_VERSION_MAJOR HIP_VERSION_MINOR\n",
        )?;
        let mut release = None;
        for &target in targets {
            let mut flags = self.hip_flags(Some(target));
            flags.extend([
                "-E".into(),
                "-P".into(),
                "-o".into(),
                "probe.txt".into(),
                (&source).into(),
            ]);
            let Ran { is_accepted, output } = self.run(&flags)?;
            let error =
                output.lines().find_map(|line| line.split_once("error: ")).map(|(_, own)| own);
            ensure!(is_accepted, "{}", error.unwrap_or("it fails, and says no more"));
            let text =
                fs::read_to_string(self.scratch.path().join("probe.txt")).unwrap_or_default();
            let line = text.lines().rev().find_map(|line| line.strip_prefix("release "));
            release = line.and_then(|line| line.trim().replace(' ', ".").parse().ok());
        }
        release.context("it does not say which release of HIP it has")
    }

    pub fn run(&self, flags: &[OsString]) -> Result<Ran> {
        let name = self.program.display();
        let mut log = tempfile::tempfile_in(self.scratch.path())?;
        let mut command = Command::new(&self.program);
        command.args([
            "-w",
            "-fno-color-diagnostics",
            "-fno-caret-diagnostics",
            "-fno-crash-diagnostics",
        ]);
        command.args(flags).current_dir(self.scratch.path());
        command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(log.try_clone()?);
        let mut child = command.spawn().with_context(|| format!("cannot run {name}"))?;
        let Some(status) = child.wait_timeout(Duration::from_secs(limits::COMPILER_SECONDS))?
        else {
            child.kill().and_then(|()| child.wait())?;
            let output = format!(
                "error: the compiler was stopped after {} seconds",
                limits::COMPILER_SECONDS
            );
            return Ok(Ran { is_accepted: false, output });
        };
        let mut bytes = Vec::new();
        log.rewind()?;
        log.take(limits::COMPILER_OUTPUT_BYTES).read_to_end(&mut bytes)?;
        let mut output = String::from_utf8_lossy(&bytes).into_owned();
        if !status.success() && !output.contains("error: ") {
            output += &format!("\nerror: the compiler failed ({status})");
        }
        Ok(Ran { is_accepted: status.success(), output })
    }
}

pub fn joined(flag: &str, path: &Path) -> OsString {
    let mut joined = OsString::from(flag);
    joined.push(path);
    joined
}

fn has_hip(folder: &Path) -> bool {
    folder.join("include/hip/hip_runtime.h").is_file()
}

fn is_hipcc(program: &Path) -> bool {
    let is_named = |path: &Path| path.file_stem().is_some_and(|stem| stem == "hipcc");
    is_named(program) || program.canonicalize().is_ok_and(|real| is_named(&real))
}

/// Without the relative ones, which would find programs in the project.
fn path_folders() -> Vec<PathBuf> {
    let path = env::var_os("PATH").unwrap_or_default();
    env::split_paths(&path).filter(|folder| folder.is_absolute()).collect()
}

fn program_in(folder: &Path, name: &str) -> Option<PathBuf> {
    Some(folder.join(format!("{name}{}", env::consts::EXE_SUFFIX))).filter(|own| own.is_file())
}

fn on_path(name: &str) -> Option<PathBuf> {
    path_folders().iter().find_map(|folder| program_in(folder, name))
}

fn located(name: &Path) -> Result<PathBuf> {
    let found = match name.to_str().filter(|_| name.components().count() == 1) {
        Some(bare) => on_path(bare),
        None => Some(path::absolute(name)?).filter(|own| own.is_file()),
    };
    found.with_context(|| format!("there is no compiler {}\n{HOW_TO_GET_ONE}", name.display()))
}

/// ROCm's own first, and then the system's, newest first.
fn clangs(rocm: Option<&Path>) -> Vec<PathBuf> {
    let folders =
        ["llvm/bin", "lib/llvm/bin", "bin"].into_iter().filter_map(|own| Some(rocm?.join(own)));
    let mut found: Vec<PathBuf> =
        folders.filter_map(|folder| program_in(&folder, "clang++")).collect();
    found.extend(on_path("amdclang++"));
    let mut numbered = Vec::new();
    for entry in path_folders().iter().flat_map(fs::read_dir).flatten().flatten() {
        let number = entry
            .file_name()
            .to_str()
            .and_then(|own| own.strip_prefix("clang++-")?.parse::<u32>().ok());
        numbered.extend(number.map(|number| (number, entry.path())));
    }
    numbered.sort_by_key(|&(number, _)| !number);
    numbered.dedup_by_key(|&mut (number, _)| number);
    found.extend(numbered.into_iter().map(|(_, path)| path).chain(on_path("clang++")));
    found
}
