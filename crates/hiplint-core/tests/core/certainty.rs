//! What doubt about a route does to findings and fixes.

use hiplint_core::Severity::{Error, Info, Warning};
use hiplint_core::{FixLevel, PathPattern, PortOptions, Project, Route, Settings, Severity};

use crate::{project, project_with};

const BUILD: (&str, &str) = ("CMakeLists.txt", "project(a HIP)\nadd_library(a listed.hip)");
const STRAY_NAME: &str = "#include <hip/hip_runtime.h>\nint f() { return cudaErrorNotReady; }\n";
const SWITCH: &str = "#ifdef __HIPCC__\n#include <hip/hip_runtime.h>\n#endif\n";
const NARROW_MASK: &str = "__global__ void k(int* v) { *v = __shfl_sync(0xffffffff, *v, 0); }\n";

fn findings(project: &Project, path: &str) -> Vec<(&'static str, Severity)> {
    let findings = hiplint_core::check(project, &[path.into()], None).findings;
    findings.iter().map(|finding| (finding.rule.name, finding.severity)).collect()
}

fn many_names() -> String {
    (0..10).map(|number| format!("cudaEvent_t event{number};\n")).collect()
}

#[test]
fn an_error_and_a_fix_need_a_known_route() {
    let project = project(&[BUILD, ("listed.hip", STRAY_NAME), ("unlisted.hip", STRAY_NAME)]);
    assert_eq!(findings(&project, "listed.hip"), [("untranslated-error-symbol", Error)]);
    assert_eq!(findings(&project, "unlisted.hip"), [("untranslated-error-symbol", Warning)]);
    let changes = hiplint_core::fix(&project, project.paths(), FixLevel::Unsafe).changes;
    assert_eq!(changes.iter().map(|change| &*change.path).collect::<Vec<_>>(), ["listed.hip"]);
    let in_editor =
        hiplint_core::check(&project, &["unlisted.hip".into()], Some(FixLevel::Manual)).findings;
    assert_eq!(in_editor[0].fixes[0].level, FixLevel::Manual);
}

#[test]
fn cuda_that_the_build_for_amd_does_without_gets_infos_until_it_is_asked_for() {
    let files = [BUILD, ("listed.hip", ""), ("demo/a.cu", NARROW_MASK)];
    assert_eq!(findings(&project(&files), "demo/a.cu"), [("narrow-lane-mask", Info)]);
    assert_eq!(findings(&project(&files[2..]), "demo/a.cu"), [("narrow-lane-mask", Error)]);
    let routes = vec![(PathPattern::new("demo").unwrap(), Route::Cuda)];
    let asked = project_with(Settings { routes, ..Settings::default() }, &files);
    assert_eq!(findings(&asked, "demo/a.cu"), [("narrow-lane-mask", Error)]);
}

#[test]
fn a_folder_of_cuda_names_earns_one_note_and_keeps_the_warp_faults_of_shared_code() {
    let (names, shared) = (many_names(), format!("{SWITCH}cudaStream_t stream;\n{NARROW_MASK}"));
    let project =
        project(&[BUILD, ("listed.hip", ""), ("gpu/a.cu", &names), ("gpu/b.cu", &shared)]);
    let all = hiplint_core::check(&project, project.paths(), None).findings;
    let all: Vec<_> = all.iter().map(|f| (&*f.location.path, f.rule.name, f.severity)).collect();
    assert_eq!(
        all,
        [("gpu/a.cu", "cuda-only-folder", Info), ("gpu/b.cu", "narrow-lane-mask", Warning)]
    );
    assert_eq!(findings(&project, "gpu/b.cu")[0], ("cuda-only-folder", Info));
}

#[test]
fn a_suppression_in_such_a_folder_is_still_in_use() {
    let names = format!(
        "{SWITCH}{}cudaStream_t s; // hiplint: ignore[untranslated-symbol]\n",
        many_names()
    );
    let project = project(&[BUILD, ("listed.hip", ""), ("gpu/a.cu", &names)]);
    assert_eq!(findings(&project, "gpu/a.cu"), [("cuda-only-folder", Info)]);
}

#[test]
fn a_port_takes_a_doubtful_file() {
    let project = project(&[BUILD, ("listed.hip", ""), ("gpu/a.cu", &many_names())]);
    let ported = hiplint_core::port(&project, &["gpu/a.cu".into()], &PortOptions::default());
    assert!(ported.changes[0].after.contains("hipEvent_t event9"));
}

#[test]
fn a_hover_says_why_a_file_has_its_route_and_keeps_paths_from_acting_as_markdown() {
    let build = ("CMakeLists.txt", "project(a HIP)\nadd_library(a *x*.hip)");
    let project = project(&[
        build,
        ("*x*.hip", "#include \"a.h\"\ncudaEvent_t a;"),
        ("a.h", "cudaEvent_t b;"),
    ]);
    let route = |path, offset| {
        hiplint_core::hover(&project, path, offset).unwrap().1.lines().last().unwrap().to_owned()
    };
    assert_eq!(
        route("*x*.hip", 16),
        "This file has the route `hip` (it is a `.hip` file, and `CMakeLists.txt:2` compiles it for AMD)."
    );
    assert_eq!(route("a.h", 0), "This file has the route `hip` (`*x*.hip` includes it).");
}
