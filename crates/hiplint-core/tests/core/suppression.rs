//! Suppressions as a check sees them.

use hiplint_core::{Fix, FixLevel, Project, Rewrite};

use crate::project;

fn rules_found(project: &Project, path: &str) -> Vec<&'static str> {
    hiplint_core::check(project, &[path.into()], None)
        .findings
        .iter()
        .map(|finding| finding.rule.name)
        .collect()
}

#[test]
fn the_editors_comment_silences_the_finding() {
    let text = format!("int a = {}1{};\n", "(".repeat(300), ")".repeat(300));
    let project = project(&[("a.cu", &text)]);
    let finding = &hiplint_core::check(&project, project.paths(), None).findings[0];
    let mut rewrite = Rewrite::new(&project);
    rewrite.apply(&[Fix::new(
        "",
        FixLevel::Manual,
        hiplint_core::suppression_edit(&project, finding),
    )]);
    assert_eq!(rules_found(&project, "a.cu"), ["not-analyzed"]);
    assert_eq!(rules_found(rewrite.project(), "a.cu"), [""; 0]);
}

const IGNORE: &str = "// hiplint: ignore[hardcoded-warp-size]";
const USES_LANES: &str = "__device__ float sum(float v) {
  for (int d = warpSize / 2; d > 0; d /= 2) v += __shfl_down(v, d);
  return threadIdx.x % LANES == 0 ? v : 0;
}";

#[test]
fn a_comment_silences_only_the_rules_that_it_names() {
    let vote = "__global__ void k(int* p) { *p = __any_sync(0xffffffff, *p); }";
    for (comment, expected) in [
        ("// hiplint: ignore[narrow-lane-mask]", &[][..]),
        ("// hiplint: file-ignore[narrow-lane-mask]", &[]),
        ("// hiplint: ignore[inline-ptx]", &["unused-suppression", "narrow-lane-mask"]),
    ] {
        let project = project(&[("a.hip", &format!("{comment}\n{vote}"))]);
        assert_eq!(rules_found(&project, "a.hip"), expected, "{comment}");
    }
}

#[test]
fn a_comment_on_a_constant_is_used_by_files_that_are_not_being_checked() {
    let constant = format!("#define LANES 32 {IGNORE}\n");
    let user = format!("#include \"lanes.h\"\n{USES_LANES}");
    let includer = format!("{constant}#include \"sum.h\"\n");
    for files in [
        [("lanes.h", &*constant), ("sum.hip", &user)],
        [("main.hip", &includer), ("sum.h", USES_LANES)],
    ] {
        let bare = files.map(|(path, text)| (path, text.replace(IGNORE, "")));
        let bare = project(&bare.each_ref().map(|(path, text)| (*path, &**text)));
        let findings = hiplint_core::check(&bare, bare.paths(), None).findings;
        assert!(findings.iter().any(|finding| *finding.location.path == *files[0].0), "{files:?}");
        for (path, _) in files {
            assert_eq!(rules_found(&project(&files), path), [""; 0], "{path}");
        }
    }
    let unused = project(&[("lanes.h", &constant), ("a.hip", "#include \"lanes.h\"")]);
    assert_eq!(rules_found(&unused, "lanes.h"), ["unused-suppression"]);
}

#[test]
fn a_header_with_many_includers_is_decided_by_a_check_of_them_all() {
    let names: Vec<String> = (0..100).map(|number| format!("{number}.hip")).collect();
    let header = format!("#define TILE 32 {IGNORE}\n");
    let includers = names.iter().map(|name| (&**name, "#include \"tile.h\""));
    let project = project(&includers.chain([("tile.h", &*header)]).collect::<Vec<_>>());
    assert_eq!(rules_found(&project, "tile.h"), [""; 0]);
    assert_eq!(hiplint_core::check(&project, project.paths(), None).findings.len(), 1);
}
