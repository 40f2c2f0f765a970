//! The flags of `hiplint check`.

use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use hiplint_core::{FixLevel, Severity};
use hiplint_workspace::config::SeverityName;

use crate::output::Format;
use crate::projects::SettingsArgs;

const EXAMPLES: &str = "\
Examples:
  hiplint check                                  Check this folder
  hiplint check --diff --unsafe-fixes            Preview every fix
  hiplint check --targets gfx942 --rocm 6.4      Check for one GPU and an older ROCm
  hiplint check --write-baseline baseline.json   Accept today's findings
  hiplint check --baseline baseline.json         Fail only on new ones
  hiplint check --stdin-filename src/a.cu - < a.cu";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Files and folders, or `-` for standard input [default: .]
    pub paths: Vec<PathBuf>,

    /// The file that standard input stands for
    #[arg(long, value_name = "FILE")]
    pub stdin_filename: Option<PathBuf>,

    /// Print each file's route to the HIP compiler and the reason, and check nothing
    #[arg(long, conflicts_with_all = ["fix", "diff", "statistics", "write_baseline"])]
    pub show_files: bool,

    /// Apply the safe fixes
    #[arg(long, help_heading = "Fixes")]
    pub fix: bool,

    /// Include the fixes that change behaviour or need a look
    #[arg(long, help_heading = "Fixes")]
    pub unsafe_fixes: bool,

    /// Print the fixes as a patch and change nothing. Exits 1 if there are any
    #[arg(long, help_heading = "Fixes", conflicts_with_all = ["statistics", "write_baseline"])]
    pub diff: bool,

    /// How to print the findings
    #[arg(long, help_heading = "Output", value_name = "FORMAT", default_value = "full")]
    pub output_format: Format,

    /// Write the findings to this file
    #[arg(long, short, help_heading = "Output", value_name = "FILE")]
    pub output_file: Option<PathBuf>,

    /// Count the findings of each rule, and do not list them
    #[arg(long, help_heading = "Output")]
    pub statistics: bool,

    /// Leave out findings below this severity
    #[arg(long, help_heading = "Output", default_value = "info", value_parser = severities())]
    pub severity: Severity,

    /// Print no summary
    #[arg(long, short, help_heading = "Output")]
    pub quiet: bool,

    /// Exit 1 for findings at or above this severity
    #[arg(long, help_heading = "Exit status", value_name = "SEVERITY")]
    #[arg(default_value = "warning", value_parser = severities())]
    pub fail_on: Severity,

    /// Exit 0 whatever is found. Errors still exit 2
    #[arg(long, help_heading = "Exit status", conflicts_with = "exit_non_zero_on_fix")]
    pub exit_zero: bool,

    /// Exit 1 if `--fix` changed a file
    #[arg(long, help_heading = "Exit status")]
    pub exit_non_zero_on_fix: bool,

    /// Hide the findings that this baseline lists
    #[arg(long, help_heading = "Exit status", value_name = "FILE")]
    pub baseline: Option<PathBuf>,

    /// Record all findings in this baseline, and exit 0
    #[arg(long, help_heading = "Exit status", value_name = "FILE", conflicts_with = "baseline")]
    pub write_baseline: Option<PathBuf>,

    #[command(flatten)]
    pub settings: SettingsArgs,
}

fn severities() -> impl TypedValueParser<Value = Severity> {
    PossibleValuesParser::new(Severity::ALL.map(Severity::name))
        .try_map(|name| name.parse().map(|SeverityName(severity)| severity))
}

impl Args {
    pub fn fix_level(&self) -> FixLevel {
        if self.unsafe_fixes { FixLevel::Unsafe } else { FixLevel::Safe }
    }
}
