//! What must hold for any project, tried on fixtures that have been edited at random.

use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock};

use hiplint_core::{FilePath, Finding, FixLevel, MemorySources, Project, Sources};
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

type Files = BTreeMap<String, String>;

static FIXTURES: LazyLock<Vec<Files>> = LazyLock::new(crate::fixtures::all_files);

/// Lines that change what other lines, and other files, mean.
const LINES: &[&str] = &[
    "#if 0\n",
    "#ifdef __HIP_PLATFORM_AMD__\n",
    "#ifndef USE_ROCM\n",
    "#if __CUDA_ARCH__ >= 800\n",
    "#else\n",
    "#endif\n",
    "#include <hip/hip_runtime.h>\n",
    "#include <cuda_runtime.h>\n",
    "#include \"added.h\"\n",
    "#define WARP_SIZE 64\n",
    "#undef WARP_SIZE\n",
    "#define cudaError_t hipError_t\n",
    "constexpr int kWarpSize = 32;\n",
    "// hiplint: ignore[hardcoded-warp-size]\n",
];
const KEYSTROKES: &[&str] =
    &["{", "}", "(", ")", ";", "\"", "/*", "\\", "\n", "#", "é", " 32", "<<<"];

#[derive(Debug, Clone)]
enum Change {
    InsertLine(&'static str),
    /// A line of another fixture.
    PasteLine(Index, Index),
    DeleteLine,
    RepeatLine,
    Type(&'static str),
    Backspace,
    /// A new `added.h` gets the text of another fixture.
    AddHeader(Index),
}

/// A change, with the file and the place in it.
type Edit = (Change, Index, Index);

fn edits() -> impl Strategy<Value = Vec<Edit>> {
    let change = prop_oneof![
        3 => select(LINES).prop_map(Change::InsertLine),
        3 => any::<(Index, Index)>().prop_map(|(fixture, line)| Change::PasteLine(fixture, line)),
        3 => Just(Change::DeleteLine),
        1 => Just(Change::RepeatLine),
        2 => select(KEYSTROKES).prop_map(Change::Type),
        2 => Just(Change::Backspace),
        1 => any::<Index>().prop_map(Change::AddHeader),
    ];
    prop::collection::vec((change, any::<Index>(), any::<Index>()), 1..5)
}

/// Half of the time one with several files, where most can go stale.
fn fixture() -> impl Strategy<Value = Files> {
    let with_several: Vec<Files> =
        FIXTURES.iter().filter(|files| files.len() > 1).cloned().collect();
    prop_oneof![select(&FIXTURES[..]), select(with_several)]
}

/// Returns the path of the file that has changed.
fn apply(files: &mut Files, (change, file, place): &Edit) -> String {
    let other = |fixture: &Index| fixture.get(&FIXTURES).values().last().map_or("", String::as_str);
    let mut path = file.get(&files.keys().collect::<Vec<_>>()).to_string();
    let mut text = files[&path].clone();
    let at = text.floor_char_boundary(place.index(text.len() + 1));
    let start = text[..at].rfind('\n').map_or(0, |end| end + 1);
    let end = text[at..].find('\n').map_or(text.len(), |length| at + length + 1);
    match change {
        Change::InsertLine(line) => text.insert_str(start, line),
        Change::PasteLine(fixture, line) => {
            let lines: Vec<&str> = other(fixture).split_inclusive('\n').chain([""]).collect();
            text.insert_str(start, lines[line.index(lines.len())]);
        }
        Change::DeleteLine => text.replace_range(start..end, ""),
        Change::RepeatLine => text.insert_str(start, &files[&path][start..end]),
        Change::Type(keys) => text.insert_str(at, keys),
        Change::Backspace => {
            text.replace_range(text.floor_char_boundary(at.saturating_sub(1))..at, "")
        }
        Change::AddHeader(fixture) => (path, text) = ("added.h".into(), other(fixture).into()),
    }
    files.insert(path.clone(), text);
    path
}

fn edited() -> impl Strategy<Value = Files> {
    (fixture(), edits()).prop_map(|(mut files, edits)| {
        edits.iter().for_each(|edit| _ = apply(&mut files, edit));
        files
    })
}

fn sources(files: &Files) -> MemorySources {
    files.iter().map(|(path, text)| (&**path, &**text)).collect()
}

fn fresh(files: &Files) -> Project {
    Project::new(Arc::new(sources(files)), Arc::default())
}

fn findings(project: &Project, paths: &[FilePath]) -> Vec<Finding> {
    let checked = hiplint_core::check(project, paths, Some(FixLevel::Manual));
    assert_eq!(checked.panics, []);
    checked.findings
}

struct Reversed(MemorySources);

impl Sources for Reversed {
    fn paths(&self) -> Vec<FilePath> {
        self.0.paths().into_iter().rev().collect()
    }

    fn read(&self, path: &str) -> Result<Arc<str>, String> {
        self.0.read(path)
    }
}

/// `PROPTEST_CASES` asks for a longer run.
fn config() -> ProptestConfig {
    let config = ProptestConfig::default();
    let cases = if std::env::var_os("PROPTEST_CASES").is_some() { config.cases } else { 128 };
    ProptestConfig { cases, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..config }
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn an_edited_project_equals_a_fresh_one(mut files in fixture(), edits in edits()) {
        let mut project = fresh(&files);
        findings(&project, project.paths());
        for edit in &edits {
            let path = apply(&mut files, edit);
            project = project.with_changes([((&*path).into(), Some((&*files[&path]).into()))]);
            let paths = project.paths();
            prop_assert_eq!(findings(&project, paths), findings(&fresh(&files), paths));
        }
    }

    #[test]
    fn undoing_every_edit_brings_back_the_first_findings(files in fixture(), edits in edits()) {
        let first = fresh(&files);
        let mut changed = files.clone();
        let paths: Vec<FilePath> = edits.iter().map(|edit| apply(&mut changed, edit).into()).collect();
        let edited = first.with_changes(paths.iter().map(|p| (p.clone(), Some((&*changed[&**p]).into()))));
        findings(&edited, edited.paths());
        let undone = edited.with_changes(paths.into_iter().map(|path| (path, None)));
        prop_assert_eq!(findings(&undone, undone.paths()), findings(&first, first.paths()));
    }

    #[test]
    fn fixes_settle(files in edited()) {
        let project = fresh(&files);
        for level in [FixLevel::Safe, FixLevel::Unsafe, FixLevel::Manual] {
            let fixed = hiplint_core::fix(&project, project.paths(), level).project;
            findings(&fixed, fixed.paths());
            prop_assert_eq!(hiplint_core::fix(&fixed, fixed.paths(), level).changes, [], "{} fixes", level.name());
        }
    }

    #[test]
    fn the_order_of_files_and_threads_does_not_matter(files in edited()) {
        let in_parallel = fresh(&files);
        let reversed = Project::new(Arc::new(Reversed(sources(&files))), Arc::default());
        let backwards: Vec<FilePath> = reversed.paths().iter().rev().cloned().collect();
        // One file at a time is checked on this thread, and decides which facts are made first.
        for path in backwards.chunks(1) {
            prop_assert_eq!(findings(&reversed, path), findings(&fresh(&files), path));
        }
        prop_assert_eq!(findings(&reversed, &backwards), findings(&in_parallel, in_parallel.paths()));
    }
}
