//! A value that is too far to follow is named, and one within reach is followed.

use hiplint_core::Severity;

fn found(text: &str) -> Vec<(&'static str, Severity)> {
    let project = crate::project(&[("a.hip", text)]);
    let findings = hiplint_core::check(&project, project.paths(), None).findings;
    let mut kinds: Vec<_> = findings.iter().map(|it| (it.rule.name, it.severity)).collect();
    kinds.dedup();
    kinds
}

#[test]
fn a_long_chain_of_constants() {
    let with_links = |count: usize| {
        let chain: String =
            (0..count).map(|i| format!("constexpr int K{} = K{i};\n", i + 1)).collect();
        found(&format!(
            "constexpr int K0 = 700;\n{chain}bool f(hipError_t e) {{ return e == K{count}; }}"
        ))
    };
    assert_eq!(with_links(20)[0].0, "error-code-number");
    assert_eq!(with_links(300), [("not-analyzed", Severity::Info)]);
}

#[test]
fn a_long_chain_of_calls() {
    let with_links = |count: usize| {
        let link = |i| format!("__device__ int f{}(int v) {{ return f{i}(v); }}\n", i + 1);
        let callers_first: String = (0..count).rev().map(link).collect();
        found(&format!(
            "__global__ void k(int* v) {{ int any = f{count}(*v); if (threadIdx.x % 32 == 0) v[threadIdx.x / 32] = any; }}
{callers_first}__device__ int f0(int v) {{ return __any(v); }}"
        ))
    };
    assert_eq!(with_links(20), [("hardcoded-warp-size", Severity::Warning)]);
    assert!(with_links(40).contains(&("not-analyzed", Severity::Info)));
}
