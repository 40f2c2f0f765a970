//! Which definitions an invocation is expanded with, and which invocation a pasted name belongs to.

use hiplint_project::Builds;
use hiplint_semantic::expansion::{Preprocessor, pasted_names};

use crate::project;

/// What each use of `name` in the code of `a.hip` becomes.
fn expansions(files: &[(&str, &str)], name: &str, builds: Builds) -> Vec<String> {
    let project = project(files);
    let file = project.file("a.hip").expect("the text has it");
    let mut preprocessor = Preprocessor::new(file, builds);
    let each = file.syntax().code().occurrences(name).map(|site| {
        let variants: Vec<_> = preprocessor.expand(site).iter().map(|it| it.to_string()).collect();
        variants.join(" | ")
    });
    each.collect()
}

#[test]
fn an_alias_of_a_function_drops_no_argument() {
    let text = "#include <hip/hip_runtime.h>\n#define release hipFree\nvoid f() { release((cudaArray_t)0); }";
    let project = crate::project(&[("a.hip", text)]);
    let findings = hiplint_core::check(&project, project.paths(), None).findings;
    assert_eq!(findings.iter().map(|it| it.rule.name).collect::<Vec<_>>(), ["untranslated-symbol"]);
}

#[test]
fn a_definition_holds_from_its_line_to_its_undef() {
    let text = "N;\n#define N 1\nN;\n#undef N\nN;\n#define N 2\nN;";
    assert_eq!(expansions(&[("a.hip", text)], "N", Builds::AMD), ["", "1", "", "2"]);
}

#[test]
fn each_build_and_option_has_its_own_definition() {
    let header = "#ifndef __HIP_PLATFORM_AMD__\n#define N 1\n#elif WIDE\n#define N 2\n#else\n#define N 3\n#endif";
    let files = [("a.hip", "#include \"n.h\"\n#define M -N\nM;"), ("n.h", header)];
    assert_eq!(expansions(&files, "M", Builds::AMD), ["- 2 | - 3"]);
}

#[test]
fn a_pasted_name_belongs_to_the_invocation_that_completes_it() {
    let text = "#define JOIN(a, b) a##b\n#define SHUFFLE(how) JOIN(__shfl_, how)\n\
                #define CHECK(x) x == JOIN(cuda, Success)\n\
                void f() { CHECK(SHUFFLE(xor)(v, 1)); EACH({ SHUFFLE(up)(v, 1); }); JOIN(own, name); }";
    let project = project(&[("a.hip", text)]);
    let names = pasted_names(project.file("a.hip").unwrap());
    let names: Vec<_> = names.map(|name| (name.text(), name.used_at().unwrap().text())).collect();
    assert_eq!(
        names,
        [("cudaSuccess", "JOIN"), ("__shfl_xor", "SHUFFLE"), ("__shfl_up", "SHUFFLE")]
    );
}
