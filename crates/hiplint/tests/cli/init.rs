use crate::Folder;

const PROJECT: [(&str, &str); 4] = [
    ("CMakeLists.txt", "project(a HIP)\nadd_library(a src/a.hip)\n"),
    ("src/a.hip", "#include <hip/hip_runtime.h>\n"),
    ("demo [old]/a.cu", "cudaEvent_t a;\n"),
    ("demo [old]/b.cu", "cudaEvent_t b;\n"),
];

#[test]
fn it_shows_what_was_inferred_and_changes_nothing() {
    let folder = Folder::with(&PROJECT);
    let before = folder.run("check --show-files").out;
    assert_eq!(folder.run("init").code, Some(0));
    let settings = folder.read("hiplint.toml");
    assert!(settings.contains("builds for AMD: see CMakeLists.txt:1"), "{settings}");
    assert!(settings.contains("# 2 files, such as a.cu: probably not built for AMD"), "{settings}");
    assert_eq!(folder.run("check --show-files").out, before);
}

#[test]
fn each_route_can_be_confirmed_by_uncommenting_it() {
    let folder = Folder::with(&PROJECT);
    folder.run("init");
    folder.write("hiplint.toml", folder.read("hiplint.toml").replace("# \"", "\""));
    let routes = folder.run("check --show-files").out;
    assert_eq!(routes.matches("(the settings say so)").count(), 3, "{routes}");
}

#[test]
fn it_never_replaces_settings() {
    for (name, text) in [("hiplint.toml", "broken ="), ("pyproject.toml", "[tool.hiplint]\n")] {
        let folder = Folder::with(&[PROJECT[1], (name, text)]);
        let run = folder.run("init src");
        assert_eq!(run.code, Some(2));
        assert!(run.err.contains(&format!("{name} has settings already")), "{}", run.err);
        assert_eq!(folder.read(name), text);
        assert_eq!(folder.path("hiplint.toml").exists(), name == "hiplint.toml");
    }
}
