use hiplint_core::{Route, Vendor};
use hiplint_mappings::Version;
use hiplint_workspace::{ConfigSource, Configuration, Error, Options, Root, Workspace};
use serde_json::json;

use crate::Folder;

fn open(folder: &Folder, configuration: &Configuration) -> Result<Workspace, Error> {
    Workspace::open(&Root::find(&folder.path(""), None), configuration)
}

fn error_of(settings: &str) -> Error {
    open(&Folder::with(&[("hiplint.toml", settings)]), &Configuration::default()).unwrap_err()
}

#[test]
fn a_file_saved_on_windows_is_read() {
    let text = "\u{feff}targets = ['gfx90a:xnack-', 'gfx90a']\r\nrocm = '6.4.1'\r\n\
        exclude = ['third_party\\cub']\r\ninclude-paths = ['.\\inc\\']\r\n\
        [routes]\r\nz = 'hip'\r\na = 'dual'\r\n[switches]\r\nON_AMD = 'amd'\r\n";
    let folder = Folder::with(&[]);
    folder
        .write("hiplint.toml", text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    let settings = open(&folder, &Configuration::default()).unwrap().settings;
    assert_eq!(settings.targets.iter().map(|t| t.name).collect::<Vec<_>>(), ["gfx90a"]);
    assert_eq!(settings.rocm, Version::new(6, 4));
    assert!(settings.excludes("third_party/cub/a.cuh"));
    assert_eq!(settings.include_paths, ["inc"]);
    assert_eq!(settings.routes.iter().map(|r| r.1).collect::<Vec<_>>(), [Route::Hip, Route::Dual]);
    assert_eq!(settings.switches, [("ON_AMD".to_owned(), Some(Vendor::Amd))]);
}

#[test]
fn overrides_win_and_isolation_drops_the_file() {
    let folder =
        Folder::with(&[("pyproject.toml", "[tool.hiplint]\nrocm = '6.2'\ntorch = '2.10'")]);
    let overrides = Options::from_json(&json!({"rocm": "7.1"})).unwrap();
    let mut configuration = Configuration { overrides, ..Configuration::default() };
    let settings = open(&folder, &configuration).unwrap().settings;
    assert_eq!((settings.rocm, settings.torch), (Version::new(7, 1), Some(Version::new(2, 10))));
    configuration.source = ConfigSource::Isolated;
    assert_eq!(open(&folder, &configuration).unwrap().settings.torch, None);
}

#[test]
fn errors_name_the_line_the_value_and_a_near_miss() {
    for (settings, expected) in [
        ("include_paths = []", "unknown setting `include_paths`; did you mean `include-paths`?"),
        ("colour = true", "unknown setting `colour`; expected one of: targets, rocm"),
        ("targets = ['sm_80']", "unknown target `sm_80`; expected one of: gfx803"),
        ("targets = []", "at least one"),
        ("ignore = ['no-such']", "unknown rule `no-such`"),
        ("severity = { no-such = 'error' }", "unknown rule `no-such`"),
        ("routes = { a = 'hipfy' }", "did you mean `hipify`?"),
        ("torch = 2.10", "a release in quotes"),
        ("rocm = 'new'", "`new` is not a release"),
        ("exclude = ['[a']", "`[a` is not a valid glob"),
        ("select = 'x'", "select = 'x'"),
        ("[tool.hiplint]", "is for pyproject.toml"),
    ] {
        let error = error_of(&format!("# Settings\n{settings}\n"));
        assert!(error.message.contains(expected), "{error}");
        assert_eq!(error.line, Some(2), "{error}");
    }
}

#[test]
fn include_paths_come_from_the_build() {
    let folder = Folder::with(&[("build/inc.rsp", "-I\"../from file\"\r\n-isystem ../b")]);
    let database = json!([
        {"directory": folder.path("build"), "file": "a.cu",
         "command": "nvcc -I..\\a -DX=\\\"y\\\" -I /usr/include --options-file inc.rsp a.cu"},
        {"directory": "..", "file": "b.cu", "arguments": ["nvcc", "-isystem=c", "-Ia"]},
    ]);
    folder.write("build/compile_commands.json", format!("\u{feff}{database}"));
    let workspace = open(&folder, &Configuration::default()).unwrap();
    assert_eq!(workspace.settings.include_paths, ["a", "from file", "b", "c"]);
}

#[test]
fn a_damaged_database_stops_a_run_only_if_it_was_asked_for() {
    let folder = Folder::with(&[("compile_commands.json", "[{")]);
    assert_eq!(open(&folder, &Configuration::default()).unwrap().warnings.len(), 1);
    folder.write("hiplint.toml", "compile-commands = 'compile_commands.json'");
    let error = open(&folder, &Configuration::default()).unwrap_err();
    assert!(error.message.contains("not a compilation database"));
}
