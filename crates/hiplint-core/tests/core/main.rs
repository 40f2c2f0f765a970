//! Tests of the core through its public API. They share one binary, which links once.

mod across_files;
mod branches;
mod builds;
mod certainty;
mod error_fixes;
mod error_properties;
mod expansion;
mod explain;
mod fixtures;
mod hostile;
mod lane_properties;
mod limits;
mod port;
mod properties;
mod respelling;
mod reuse;
mod rewriting;
mod routes;
mod stand_ins;
mod suppression;

use std::sync::Arc;

use hiplint_core::{MemorySources, Project, Settings};

fn project_with(settings: Settings, files: &[(&str, &str)]) -> Project {
    Project::new(Arc::new(files.iter().copied().collect::<MemorySources>()), Arc::new(settings))
}

fn project(files: &[(&str, &str)]) -> Project {
    project_with(Settings::default(), files)
}
