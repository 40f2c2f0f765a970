//! The error rules say the same of a program however it is written.

use hiplint_core::{FixLevel, Severity};
use hiplint_semantic::error_codes;
use hiplint_semantic::error_text::{Source, Tracer};
use hiplint_syntax::{Item, Node};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

/// Where the value `$v` comes from, and whether it is a code. `$s` is a `cudaError_t`.
const SOURCES: [(&str, bool); 12] = [
    ("cudaError_t $v = $s;", true),
    ("$T $v = cudaFree(0);", true),
    ("auto $v = $job.$field;", true),
    ("int $v = $launch();", true),
    ("long $v; $v = cudaDeviceSynchronize();", true),
    ("int $v = $s; $look($v);", true),
    ("const $T& $v = $s;", true),
    ("int $v = $count();", false),
    ("auto $v = $other.$field;", false),
    ("int $v = $s; $set($v);", false),
    ("int $v = $s; $v = $count();", false),
    ("int $v = $s; cudaGetDeviceCount(&$v);", false),
];
/// What happens between taking the text of `$s` and searching it.
const STEPS: [&str; 5] = ["", "$look($s);", "$clear($s);", "$s = $launch();", "$count();"];
const NUMBERS: [u32; 4] = [2, 18, 600, 716];
const PLACEHOLDERS: [&str; 16] = [
    "$launch", "$count", "$other", "$field", "$clear", "$look", "$text", "$Plan", "$Job", "$job",
    "$set", "$wrap", "$T", "$K", "$v", "$s",
];
/// Names that say nothing, and names that mislead.
const NAMES: [&str; 20] = [
    "a1",
    "b2",
    "zz",
    "qq",
    "err",
    "error",
    "status",
    "result",
    "rc",
    "count",
    "size",
    "lane",
    "ErrorKind",
    "StatusCode",
    "msg",
    "lower",
    "format",
    "Tile",
    "n",
    "cursor",
];
const DECLARATIONS: &str = "#include <cuda_runtime.h>
using $T = cudaError_t;
struct $Job { $T $field; };
struct $Plan { int $field; };
$T $launch();
int $count();
void $look(int);
void $set(int& x) { x = 1; }
void $clear($T& x) { x = cudaSuccess; }
";

#[derive(Debug, Clone, Copy)]
struct Function {
    source: usize,
    number: u32,
    step: usize,
}

/// Choices that do not change what a program means.
#[derive(Debug, Clone, Default)]
struct Writing {
    names: Vec<&'static str>,
    order: Vec<usize>,
    spelling: usize,
    wrapping: usize,
}

fn program(functions: &[Function], writing: &Writing) -> String {
    let mut text = DECLARATIONS.to_owned();
    text +=
        ["", "#define $wrap(x) (x)\n", "inline int $wrap(int x) { return x; }\n"][writing.wrapping];
    text += [
        "",
        "#define $wrap_text(x) cudaGetErrorString(x)\n",
        "inline const char* $wrap_text($T x) { return cudaGetErrorString(x); }\n",
    ][writing.wrapping];
    for &index in &writing.order {
        let Function { source, number, step } = functions[index];
        let constant = match writing.spelling {
            0 => number.to_string(),
            1 => format!("{number:#x}u"),
            2 => format!("({} + 1)", number - 1),
            3 => format!("($T){number}"),
            _ => format!("$K{index}"),
        };
        let definitions = [
            format!("constexpr int $K{index} = {number};\n"),
            format!("#define $K{index} {number}\n"),
        ];
        text += writing.spelling.checked_sub(4).map_or("", |at| &definitions[at]);
        let (value, getter) = if writing.wrapping == 0 {
            ("$v", "cudaGetErrorString")
        } else {
            ("$wrap($v)", "$wrap_text")
        };
        text += &format!(
            "bool f{index}(cudaError_t $s, $Job $job, $Plan $other) {{ {} const char* $text = {getter}($s); {} \
             return {value} == {constant} || strstr($text, \"out of memory\"); }}\n",
            SOURCES[source].0, STEPS[step]
        );
    }
    PLACEHOLDERS.iter().zip(&writing.names).fold(text, |text, (from, to)| text.replace(from, to))
}

/// For each finding of an error rule: its function, rule, severity, message and fixes.
fn findings(text: &str) -> Vec<(String, &'static str, Severity, String, Vec<FixLevel>)> {
    let project = crate::project(&[("a.cu", text)]);
    let checked = hiplint_core::check(&project, project.paths(), Some(FixLevel::Unsafe));
    let of_errors = checked.findings.into_iter().filter(|it| it.rule.name.starts_with("error-"));
    let mut all: Vec<_> = of_errors
        .map(|it| {
            let line = text[..it.location.span.start as usize].rsplit('\n').next().unwrap_or("");
            let function = line.split('(').next().unwrap_or("").to_owned();
            (
                function,
                it.rule.name,
                it.severity,
                it.message,
                it.fixes.iter().map(|fix| fix.level).collect(),
            )
        })
        .collect();
    all.sort_by(|a, b| (&a.0, a.1).cmp(&(&b.0, b.1)));
    all
}

fn functions() -> impl Strategy<Value = Vec<Function>> {
    let function = (0..SOURCES.len(), prop::sample::select(&NUMBERS[..]), 0..STEPS.len());
    prop::collection::vec(
        function.prop_map(|(source, number, step)| Function { source, number, step }),
        4,
    )
}

fn writings() -> impl Strategy<Value = Writing> {
    (
        Just(NAMES.to_vec()).prop_shuffle(),
        Just(vec![0, 1, 2, 3]).prop_shuffle(),
        0..6usize,
        0..3usize,
    )
        .prop_map(|(names, order, spelling, wrapping)| Writing {
            names,
            order,
            spelling,
            wrapping,
        })
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 48, rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..Default::default() })]

    #[test]
    fn findings_do_not_depend_on_the_writing(functions in functions(), writing in writings()) {
        let plain = Writing { names: NAMES.to_vec(), order: vec![0, 1, 2, 3], ..Writing::default() };
        let expected = findings(&program(&functions, &plain));
        let numbers = expected.iter().filter(|it| it.1 == "error-code-number").count();
        prop_assert_eq!(numbers, functions.iter().filter(|it| SOURCES[it.source].1).count());
        prop_assert_eq!(expected.len() - numbers, functions.len());
        let text = program(&functions, &writing);
        prop_assert_eq!(findings(&text), expected, "{}", text);
    }

    #[test]
    fn filters_skip_nothing_in_generated_programs(functions in functions(), writing in writings()) {
        assert_filters_skip_nothing(&[("a.cu", &program(&functions, &writing))]);
    }
}

#[test]
fn filters_skip_nothing_in_the_fixtures() {
    for files in crate::fixtures::all_files() {
        let borrowed: Vec<_> = files.iter().map(|(path, text)| (&**path, &**text)).collect();
        assert_filters_skip_nothing(&borrowed);
    }
}

fn assert_filters_skip_nothing(files: &[(&str, &str)]) {
    let project = crate::project(files);
    for file in project.files() {
        let clauses: Vec<_> = file.syntax().items().flat_map(Item::clauses).collect();
        let written = |tests: Vec<error_codes::NumericTest<'_>>| {
            let mut spans: Vec<_> = tests.iter().map(|it| it.written.span()).collect();
            spans.sort();
            spans
        };
        let all = error_codes::numeric_tests_in(file, clauses.clone());
        assert_eq!(written(error_codes::numeric_tests(file)), written(all), "{}", file.text());

        let words = file.syntax().all_tokens().filter(|it| it.is_identifier()).collect();
        let (filtered, all) = (error_codes::clashes(file), error_codes::clashes_among(file, words));
        assert_eq!(format!("{filtered:?}"), format!("{all:?}"), "{}", file.text());

        let mut tracer = Tracer::new(file);
        let found: Vec<_> = tracer.searches().into_iter().map(|it| it.node).collect();
        for node in clauses.iter().flat_map(|it| it.roots()).flat_map(Node::descendants) {
            let is_of_a_text = tracer.search(node).is_some_and(|it| {
                matches!(it.subject.source, Source::Error(_))
                    && it.pattern.is_some_and(|it| !it.text.is_empty())
            });
            assert!(!is_of_a_text || found.contains(&node), "{node:?} in {}", file.text());
        }
    }
}
