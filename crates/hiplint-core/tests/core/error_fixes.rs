//! Comparing a code in place of its text is a safe fix only where it cannot change behaviour.

use hiplint_core::FixLevel;

const PRELUDE: &str = "#include <cuda_runtime.h>
void reset(cudaError_t& s) { s = cudaSuccess; }
void reset_at(cudaError_t* s) { *s = cudaSuccess; }
void pass_on(cudaError_t& s) { reset(s); }
void declared(cudaError_t&);
void by_value(cudaError_t s) { s = cudaSuccess; }
void by_const(const cudaError_t& s);
bool only_looks(cudaError_t& s) { return s == cudaSuccess; }
using Ref = cudaError_t&;
void by_alias(Ref s) { s = cudaSuccess; }
template <class T> void forward(T&& s) { s = {}; }
template <class... T> void all(T&... s);
struct Guard { Guard(cudaError_t&); };
struct Retry { void run(cudaError_t& s) { reset(s); } };
struct Log { void run(cudaError_t s); };
cudaError_t* watched;
void watch(cudaError_t& s) { watched = &s; }
cudaError_t& itself(cudaError_t& s) { return s; }
void shorten(const char*& t) { t += 4; }
void work();
void reset_t(cudaError_t&);
#define SET(x) ((x) = cudaSuccess)
#define SET_INSIDE(x) do { SET(x); } while (0)
#define ITSELF(x) (x)
#define CLEAR() e = cudaSuccess
#define CLEAR_INSIDE do { CLEAR(); } while (0)
#define SHOW(x) printf(#x, x)
#define RESET reset
#define CALL(f, ...) f(__VA_ARGS__)
#define PASTED(x) x##rr = cudaSuccess
";

/// The level of the fix for the one search in `code`.
#[track_caller]
fn level(code: &str) -> Option<FixLevel> {
    let text = format!("{PRELUDE}{code}\n");
    let project = crate::project(&[("a.cu", &text)]);
    let checked = hiplint_core::check(&project, project.paths(), Some(FixLevel::Unsafe));
    let found: Vec<_> =
        checked.findings.iter().filter(|it| it.rule.name == "error-text-match").collect();
    assert_eq!(found.len(), 1, "{code}");
    found[0].fixes.first().map(|fix| fix.level)
}

/// `steps` has `@` where the text is taken.
fn search_after(steps: &str) -> String {
    let steps = steps.replace('@', "const char* t = cudaGetErrorString(e);");
    format!("bool f(cudaError_t e, bool c) {{ {steps} return strstr(t, \"out of memory\"); }}")
}

#[track_caller]
fn assert_safety(codes: impl IntoIterator<Item = String>, is_safe: bool) {
    let wrong: Vec<_> =
        codes.into_iter().filter(|it| (level(it) == Some(FixLevel::Safe)) != is_safe).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn reading_the_code_keeps_the_fix_safe() {
    let steps = [
        "@",
        "@ work();",
        "@ by_value(e); by_const(e); only_looks(e);",
        "@ SHOW(e); printf(\"%d %s\", e, t); std::cerr << e << t;",
        "@ cudaError_t copy = e; reset(copy);",
        "@ const cudaError_t& view = e; work();",
        "@ Log log; log.run(e);",
        "reset(e); reset_at(&e); SET(e); CLEAR(); @ work();",
        "@ { cudaError_t e = cudaSuccess; reset(e); }",
        "@ auto show = [e] { by_value(e); }; show();",
        "cudaError_t* p = &e; @ int n = 1; n += 2;",
    ];
    assert_safety(steps.map(search_after), true);
}

#[test]
fn a_write_of_the_code_or_the_text_is_no_safe_fix() {
    let steps = [
        "@ reset(e);",
        "@ reset((e));",
        "@ reset_at(&e);",
        "@ pass_on(e);",
        "@ reset_t(e);",
        "@ declared(e);",
        "@ never_declared(e);",
        "@ by_alias(e);",
        "@ forward(e);",
        "@ all(c, e);",
        "@ Retry().run(e);",
        "@ Retry retry; retry.run(e);",
        "@ RESET(e);",
        "@ CALL(reset, e);",
        "@ SET(e);",
        "@ SET_INSIDE(e);",
        "@ ITSELF(e) = cudaSuccess;",
        "@ itself(e) = cudaSuccess;",
        "@ CLEAR();",
        "@ CLEAR_INSIDE;",
        "@ (e) = cudaSuccess;",
        "@ (int&)e = 0;",
        "@ cudaError_t o; (c ? e : o) = cudaSuccess;",
        "@ cudaError_t o; std::swap(e, o);",
        "@ std::tie(e, c) = next();",
        "@ memset(&e, 0, sizeof e);",
        "@ asm(\"\" : \"=r\"(e));",
        "@ { Guard guard(e); }",
        "cudaError_t& r = e; @ r = cudaSuccess;",
        "auto& r = e; @ reset(r);",
        "Ref r = e; @ r = cudaSuccess;",
        "cudaError_t* p = &e; @ *p = cudaSuccess;",
        "cudaError_t* p; p = &e; @ p[0] = cudaSuccess;",
        "auto r = std::ref(e); @ r.get() = cudaSuccess;",
        "watch(e); @ work();",
        "auto redo = [&] { e = cudaSuccess; }; @ redo();",
        "auto redo = [&r = e] { r = cudaSuccess; }; @ redo();",
        "auto redo = [](cudaError_t& s) { s = cudaSuccess; }; @ redo(e);",
        "@ shorten(t);",
        "@ t++;",
        "@ const char** p = &t; *p = \"\";",
        "static @",
    ];
    assert_safety(steps.map(search_after), false);
}

#[test]
fn a_code_that_others_can_reach_is_no_safe_fix() {
    let search = "strstr(t, \"out of memory\")";
    let codes = [
        format!(
            "bool f(cudaError_t& e) {{ auto t = cudaGetErrorString(e); work(); return {search}; }}"
        ),
        format!(
            "bool f(const cudaError_t& e, cudaError_t* p) {{ auto t = cudaGetErrorString(e); *p = {{}}; return {search}; }}"
        ),
        format!(
            "bool f() {{ static cudaError_t e; auto t = cudaGetErrorString(e); f(); return {search}; }}"
        ),
        format!(
            "cudaError_t e; bool f() {{ auto t = cudaGetErrorString(e); work(); return {search}; }}"
        ),
        format!(
            "bool f(cudaError_t err) {{ auto t = cudaGetErrorString(err); PASTED(e); return {search}; }}"
        ),
        format!(
            "void f(cudaError_t e) {{ auto t = cudaGetErrorString(e); while ({search}) reset(e); }}"
        ),
        format!(
            "void f(cudaError_t e) {{ auto t = cudaGetErrorString(e); again: if ({search}) {{ reset(e); goto again; }} }}"
        ),
        format!(
            "bool f(cudaError_t e) {{ auto t = cudaGetErrorString(e); {{ int e = 0; return {search}; }} }}"
        ),
        format!(
            "bool f(cudaError_t e) {{ char t[99]; strcpy(t, cudaGetErrorString(e)); t[3] = 0; return {search}; }}"
        ),
    ];
    assert_safety(codes, false);
}

#[test]
fn a_wrapper_is_dropped_only_if_it_does_nothing_else() {
    let with = |wrapper: &str| {
        format!("{wrapper}\nbool f(cudaError_t e) {{ return strstr(w(e), \"out of memory\"); }}")
    };
    let plain = [
        "const char* w(cudaError_t s) { const char* t = cudaGetErrorString(s); return t; }",
        "const char* w(int s) { return cudaGetErrorString(cudaError_t(s)); }",
        "template <class T> const char* w(T s) { return cudaGetErrorString((cudaError_t)s); }",
        "#define w(s) cudaGetErrorString(s)",
    ];
    assert_safety(plain.map(with), true);
    let doing_more = [
        "int calls; const char* w(cudaError_t s) { ++calls; return cudaGetErrorString(s); }",
        "const char* w(cudaError_t s) { puts(\"failed\"); return cudaGetErrorString(s); }",
        "const char* w(cudaError_t s) { reset(s); return cudaGetErrorString(s); }",
        "const char* w(cudaError_t& s) { auto t = cudaGetErrorString(s); s = cudaSuccess; return t; }",
        "const char* w(unsigned char s) { return cudaGetErrorString((cudaError_t)s); }",
        "const char* w(int s) { return cudaGetErrorString((cudaError_t)(char)s); }",
        "const char* w(int s) { return cudaGetErrorString((cudaError_t)(s & 7)); }",
    ];
    assert_safety(doing_more.map(with), false);
}

#[test]
fn a_search_that_is_known_only_by_its_name_is_no_safe_fix() {
    let code = "bool contains(const char* a, const char* b);
        bool f(cudaError_t e) { return contains(cudaGetErrorString(e), \"out of memory\"); }";
    assert_eq!(level(code), Some(FixLevel::Unsafe));
}

#[test]
fn a_safe_fix_replaces_only_what_is_sure_to_be_that_value() {
    let safely_fixed = |declarations: &str, test: &str| {
        let text = format!(
            "#include <hip/hip_runtime.h>\n{declarations}\nbool hit() {{ return {test}; }}\n"
        );
        let project = crate::project(&[("a.hip", &text)]);
        !hiplint_core::fix(&project, project.paths(), FixLevel::Safe).changes.is_empty()
    };
    let (number, text) =
        ("hipGetLastError() == ", "!strcmp(hipGetErrorString(hipGetLastError()), ");
    assert!(safely_fixed("int two() { return 2; }", &format!("{number}two()")));
    assert!(safely_fixed("#define TEXT \"out of memory\"", &format!("{text}TEXT)")));
    for (declarations, test) in [
        ("int calls; int two() { calls++; return 2; }", format!("{number}two()")),
        ("struct A { virtual int two() { return 2; } }; A* a;", format!("{number}a->two()")),
        ("#ifndef TWO\n#define TWO 2\n#endif", format!("{number}TWO")),
        ("#ifndef TEXT\n#define TEXT \"out of memory\"\n#endif", format!("{text}TEXT)")),
        ("constexpr unsigned char wrapped = 700;", format!("{number}wrapped")),
        (
            "struct A { const int two = 2; A(int v) : two(v) {} bool is() { return hipGetLastError() == two; } };",
            "true".to_owned(),
        ),
    ] {
        assert!(!safely_fixed(declarations, &test), "{declarations}");
    }
}
