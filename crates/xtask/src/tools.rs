//! Installs tools on demand into a cache folder, through micromamba, pip and apt.

use std::env;
use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, anyhow, ensure};

/// Where tools are kept: `HIPLINT_TOOLS`, else `hiplint-tools` in the user's cache folder.
pub fn cache() -> Result<PathBuf> {
    let variable = |name: &str| env::var_os(name).filter(|value| !value.is_empty());
    let folder = match variable("HIPLINT_TOOLS") {
        Some(folder) => PathBuf::from(folder),
        None => variable("XDG_CACHE_HOME")
            .map(PathBuf::from)
            .or_else(|| Some(env::home_dir()?.join(".cache")))
            .context("there is no home folder: set HIPLINT_TOOLS to a folder for tools")?
            .join("hiplint-tools"),
    };
    Ok(std::path::absolute(folder)?)
}

/// Returns the cached folder `name`, which `fill` creates the first time.
///
/// Put the tool's version in `name`, so that a new version is a new folder.
pub fn cached(name: &str, fill: impl FnOnce(&Path) -> Result<()>) -> Result<PathBuf> {
    cached_in(&cache()?, name, fill)
}

fn cached_in(cache: &Path, name: &str, fill: impl FnOnce(&Path) -> Result<()>) -> Result<PathBuf> {
    fs::create_dir_all(cache).with_context(|| format!("cannot create {}", cache.display()))?;
    let lock = File::create(cache.join(format!("{name}.lock")))?;
    lock.lock()?;
    // A conda prefix cannot be moved, so it is filled in place and marked when it is whole.
    let folder = cache.join(name);
    let marker = folder.join(".installed");
    if !marker.exists() {
        eprintln!("Installing {name} into {}", cache.display());
        if folder.exists() {
            fs::remove_dir_all(&folder)?;
        }
        fill(&folder).with_context(|| format!("cannot install {name}"))?;
        fs::write(marker, "")?;
    }
    Ok(folder)
}

/// A prefix with these conda-forge packages. `--no-deps` may stand among them.
pub fn conda(name: &str, packages: &[&str]) -> Result<PathBuf> {
    cached(name, |prefix| {
        let mut create = Command::new("micromamba");
        create.args(["create", "--quiet", "--yes", "--channel", "conda-forge", "--prefix"]);
        output(create.arg(prefix).args(packages)).map(drop)
    })
}

/// Unpacks the files of one PyPI wheel that match `patterns` into `folder`.
pub fn unpack_wheel(requirement: &str, patterns: &[&str], folder: &Path) -> Result<()> {
    let downloads = tempfile::tempdir()?;
    let mut pip = Command::new("pip");
    pip.args(["download", "--quiet", "--no-deps", "--only-binary", ":all:", "--dest"]);
    output(pip.arg(downloads.path()).arg(requirement))?;
    fs::create_dir_all(folder)?;
    for wheel in fs::read_dir(downloads.path())? {
        let mut unzip = Command::new("unzip");
        output(unzip.arg("-qo").arg(wheel?.path()).args(patterns).arg("-d").arg(folder))?;
    }
    Ok(())
}

/// Installs Debian `packages` on the system, unless all `programs` are on the `PATH` already.
pub fn apt(programs: &[&str], packages: &[&str]) -> Result<()> {
    if programs.iter().all(|program| on_path(program)) {
        return Ok(());
    }
    let packages_text = packages.join(" ");
    eprintln!("Installing {packages_text} with apt-get");
    let is_root = output(Command::new("id").arg("-u"))?.trim() == "0";
    let apt_get = |args: &[&str]| {
        let mut command = Command::new(if is_root { "apt-get" } else { "sudo" });
        if !is_root {
            command.args(["--non-interactive", "apt-get"]);
        }
        output(command.args(["-o", "DPkg::Lock::Timeout=600"]).args(args))
    };
    let install = [&["install", "--yes", "--no-install-recommends"], packages].concat();
    // A new machine has no package lists yet.
    apt_get(&install)
        .or_else(|_| apt_get(&["update"]).and_then(|_| apt_get(&install)))
        .with_context(|| format!("cannot install {packages_text}; install them yourself"))?;
    Ok(())
}

fn on_path(program: &str) -> bool {
    env::var_os("PATH")
        .is_some_and(|path| env::split_paths(&path).any(|folder| folder.join(program).is_file()))
}

/// Runs a command and returns what it printed. A failure carries its error output.
pub fn output(command: &mut Command) -> Result<String> {
    let result = command.stdin(Stdio::null()).output();
    let result = result.map_err(|error| not_started(command, &error))?;
    let stdout = String::from_utf8_lossy(&result.stdout).into_owned();
    ensure!(
        result.status.success(),
        "{command:?} failed ({})\n{stdout}{}",
        result.status,
        String::from_utf8_lossy(&result.stderr)
    );
    Ok(stdout)
}

/// Runs a command whose output the user watches.
pub fn run(command: &mut Command) -> Result<()> {
    let status = command.stdin(Stdio::null()).status();
    let status = status.map_err(|error| not_started(command, &error))?;
    ensure!(status.success(), "`{}` failed ({status})", command.get_program().display());
    Ok(())
}

fn not_started(command: &Command, error: &io::Error) -> anyhow::Error {
    match error.kind() {
        ErrorKind::NotFound => missing(command.get_program()),
        _ => anyhow!("cannot run `{}`: {error}", command.get_program().display()),
    }
}

fn missing(program: &OsStr) -> anyhow::Error {
    let hint = match program.to_str() {
        Some("micromamba") => ": it installs the toolchains (see https://mamba.readthedocs.io)",
        Some("apt-get") => ": this task needs Debian or Ubuntu",
        Some("pip" | "python3") => ": install Python 3 with pip",
        _ => "",
    };
    anyhow!("`{}` was not found on the PATH{hint}", program.display())
}

#[cfg(test)]
mod tests {
    use anyhow::bail;

    use super::*;

    #[test]
    fn a_broken_install_is_redone_and_a_whole_one_is_kept() {
        let cache = tempfile::tempdir().unwrap();
        let broken = cached_in(cache.path(), "tool", |folder| {
            fs::create_dir_all(folder.join("half"))?;
            bail!("interrupted")
        });
        assert!(broken.is_err());
        let folder = cached_in(cache.path(), "tool", |folder| Ok(fs::create_dir(folder)?)).unwrap();
        assert!(!folder.join("half").exists());
        assert_eq!(cached_in(cache.path(), "tool", |_| bail!("ran again")).unwrap(), folder);
    }

    #[test]
    fn a_missing_program_is_named() {
        let error = output(Command::new("micromamba").env("PATH", "/nonexistent")).unwrap_err();
        assert!(error.to_string().starts_with("`micromamba` was not found on the PATH"));
    }
}
