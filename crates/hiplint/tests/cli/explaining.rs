use hiplint_core::rules;

use crate::{Folder, Run};

fn explain(query: &str) -> Run {
    Run::of(Folder::with(&[]).command("explain").arg(query))
}

#[test]
fn without_a_query_it_lists_the_rules_and_each_has_a_page() {
    let folder = Folder::with(&[]);
    let list = folder.run("explain").exits(0).out;
    for rule in rules::ALL {
        assert!(list.lines().any(|line| line.starts_with(rule.name)), "{list}");
        let page = explain(rule.name).exits(0).out;
        assert!(page.starts_with(&format!("{}\n=", rule.name)), "{page}");
        assert!(!page.contains("```") && !page.contains("|---"), "{page}");
    }
}

#[test]
fn an_error_is_found_by_name_number_or_printed_line() {
    let expected = explain("cudaErrorInvalidDevice").exits(0).prints("What to try:").out;
    assert!(
        expected.contains("\n  CUDA driver   `CUDA_ERROR_INVALID_DEVICE`  101\n"),
        "{expected}"
    );
    assert!(
        expected.contains("\n  HIP           `hipErrorInvalidDevice`      101\n"),
        "{expected}"
    );
    assert!(expected.lines().all(|line| line.len() <= 80), "{expected}");
    let pasted = "RuntimeError: CUDA error: invalid device ordinal";
    for query in ["101", "0x65", "CUDAERRORINVALIDDEVICE", "Device Ordinal", pasted] {
        assert_eq!(explain(query).exits(0).out, expected, "{query}");
    }
    let unquoted = Folder::with(&[]).run(&format!("explain {pasted}"));
    assert_eq!(unquoted.exits(0).out, expected);
}

#[test]
fn a_number_that_the_vendors_use_differently_shows_both_errors() {
    let run = explain("912").exits(0).prints("cudaErrorInvalidClusterSize\n=");
    run.prints("hipErrorInvalidTexture\n=").prints("The number is 912 there, not 18.");
}

#[test]
fn a_name_shows_the_other_vendors() {
    explain("cudamallochost()").exits(0).prints("- HIP: `hipHostMalloc`");
    explain("hipStream_t").exits(0).prints("`cudaStream_t`").prints("`CUstream`");
    explain("#include <cublas_v2.h>").exits(0).prints("`hipblas/hipblas.h`");
    explain("cg::reduce").exits(0).prints("from ROCm 7.13");
    explain("a.hip:3:1: error: use of undeclared identifier '__trap'")
        .exits(0)
        .prints("no counterpart")
        .prints("__builtin_trap");
}

#[test]
fn a_miss_is_an_error_with_suggestions() {
    let run = explain("cudaMaloc").exits(2).says("Did you mean:\n  cudaMalloc\n");
    assert_eq!(run.out, "");
    explain("not-analysed").exits(2).says("  not-analyzed\n");
    explain("invalid device").exits(2).says("  cudaErrorInvalidDeviceFunction\n");
    explain("-7").exits(2).says("has an error with the number -7");
    let run = explain("zzz\u{1b}[2J\nzzz").exits(2).says("no rule, name or error matches");
    assert!(!run.err.contains('\u{1b}') && run.err.lines().count() == 1, "{}", run.err);
}

#[test]
fn a_log_has_each_error_explained_once() {
    let log = b"open: Invalid argument \xff\r\n\
        10%\r20%\r\x1b[31mCUDA error: device-side assert triggered\x1b[0m\r\n\
        Search for `cudaErrorAssert' for more information.\n\
        HIP error: out of memory";
    let out = Folder::with(&[]).run_with_input("explain -", log).exits(0).out;
    let quoted: Vec<_> = out.lines().filter(|line| line.starts_with("line ")).collect();
    let expected =
        ["line 2: CUDA error: device-side assert triggered", "line 4: HIP error: out of memory"];
    assert_eq!(quoted, expected);
    assert!(out.contains("`hipErrorAssert`") && out.contains("`cudaErrorMemoryAllocation`"));

    let quiet = Folder::with(&[]).run_with_input("explain -", "all is well\n").exits(0);
    assert_eq!(quiet.says("No CUDA or HIP error").out, "");
}

#[test]
fn colour_marks_code_in_place_of_backticks() {
    let out = Folder::with(&[]).run("explain cudaFree --color always").exits(0).out;
    assert!(out.contains("\u{1b}[36mhipFree\u{1b}[0m") && !out.contains('`'), "{out}");
}
