//! Tests of the semantic layer, on projects held in memory.

mod symbols;
mod types;

use std::sync::Arc;

use hiplint_project::{File, MemorySources, Project};
use hiplint_syntax::Token;

/// A project whose file `a.hip` has this text.
fn project(text: &str) -> Project {
    project_of(&[("a.hip", text)])
}

fn project_of(files: &[(&str, &str)]) -> Project {
    Project::new(Arc::new(files.iter().copied().collect::<MemorySources>()), Arc::default())
}

fn main_file(project: &Project) -> File<'_> {
    project.file("a.hip").expect("every project has this file")
}

/// The token after a comment such as `/*here*/`.
fn marked<'p>(file: File<'p>, comment: &str) -> Token<'p> {
    let end = file.text().find(comment).expect("the text has the mark") + comment.len();
    file.syntax().token_at(end as u32).expect("a token follows the mark")
}
