//! Runs two builds of hiplint over a folder of checkouts, and prints how their findings differ.

mod comparison;
mod findings;
mod tables;

use std::path::PathBuf;

use anyhow::{Result, ensure};

use self::comparison::Comparison;
use crate::{binary, scratch};

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("before").required(true))]
pub struct Args {
    /// A folder in which each subfolder is a project.
    folder: PathBuf,
    /// The binary to compare with.
    #[arg(long, value_name = "FILE", group = "before")]
    old: Option<PathBuf>,
    /// Build the binary to compare with from this git revision.
    #[arg(long, value_name = "REVISION", group = "before")]
    old_rev: Option<String>,
    /// The binary to judge, instead of a build of this checkout.
    #[arg(long, value_name = "FILE")]
    new: Option<PathBuf>,
    /// The Cargo profile of what is built.
    #[arg(long, default_value = "release")]
    profile: String,
    /// Also print each finding that differs.
    #[arg(long)]
    list: bool,
}

pub fn run(args: &Args) -> Result<()> {
    let mut projects = scratch::children(&args.folder)?;
    projects.retain(|path| path.is_dir());
    ensure!(!projects.is_empty(), "{} has no subfolder to check", args.folder.display());
    let old = match &args.old_rev {
        Some(revision) => binary::of_revision(revision, &args.profile)?,
        None => binary::given_or_built(args.old.as_deref(), &args.profile)?,
    };
    let new = binary::given_or_built(args.new.as_deref(), &args.profile)?;

    let (mut compared, mut failures) = (Vec::new(), 0);
    for project in &projects {
        let name = project.file_name().unwrap_or_default().to_string_lossy().into_owned();
        eprintln!("Checking {name}");
        match findings::of(&old, project).and_then(|old| Ok((old, findings::of(&new, project)?))) {
            Ok((old, new)) => compared.push((name, Comparison::new(old, new))),
            // The other projects are still worth seeing.
            Err(error) => {
                eprintln!("{name} is left out: {error:#}");
                failures += 1;
            }
        }
    }
    if args.list {
        print!("{}", tables::list(&compared));
    }
    print!("{}{}", tables::by_rule(&compared), tables::by_project(&compared));
    ensure!(failures == 0, "{failures} of {} projects could not be compared", projects.len());
    Ok(())
}
