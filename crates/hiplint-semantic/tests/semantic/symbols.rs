use hiplint_semantic::symbols;
use hiplint_syntax::Located;

use crate::{main_file, marked, project, project_of};

/// The name after `/*use*/` must resolve to just those after `/*it*/`, and be among the references
/// of just those.
#[track_caller]
fn check(source: &str) {
    let project = project(source);
    let file = main_file(&project);
    let name = marked(file, "/*use*/");
    let expected: Vec<_> =
        source.match_indices("/*it*/").map(|(at, mark)| at + mark.len()).collect();
    let resolved = symbols::resolve(file, name);
    let offsets =
        resolved.iter().filter_map(|it| it.item.name()).map(|it| it.span().start as usize);
    assert_eq!(offsets.collect::<Vec<_>>(), expected);
    for namesake in file.definitions(name.text()) {
        assert_eq!(
            symbols::references(file, namesake.item).any(|it| it == name),
            resolved.iter().any(|it| it.item == namesake.item),
        );
    }
}

#[test]
fn the_innermost_scope_wins() {
    check(
        "int n; namespace a { int /*it*/n; namespace b { int f() { return /*use*/n; } } } namespace c { int n; }",
    );
    check("int n; struct S { int /*it*/n; int f(); }; int S::f() { return /*use*/n; }");
    check("int /*it*/n; struct S { int n; }; struct T { int f() { return /*use*/n; } };");
    check("int /*it*/n; struct S { int n; int f() { return ::/*use*/n; } };");
    check(
        "namespace { int /*it*/n; } namespace a { int n; } enum class E { n }; int f() { return /*use*/n; }",
    );
}

#[test]
fn qualifiers() {
    let two = "namespace a::b { int /*it*/g(); } namespace c { int g(); } int g();";
    check(&format!("{two} int f() {{ return a::b::/*use*/g(); }}"));
    check(&format!("{two} namespace a {{ int f() {{ return b::/*use*/g(); }} }}"));
    check(&format!("{two} namespace x = a::b; int f() {{ return x::/*use*/g(); }}"));
    check(&format!("{two} namespace d {{ using a::b::g; }} int f() {{ return d::/*use*/g(); }}"));
    check(
        "struct A { static int /*it*/n; }; struct B { static int n; }; using C = A; int m = C::/*use*/n;",
    );
    check("enum A { /*it*/n }; struct B { enum { n }; }; int m = A::/*use*/n;");
    check(
        "struct A { static int /*it*/n; }; struct B { static int /*it*/n; }; template <class T> int f() { return T::/*use*/n; }",
    );
}

#[test]
fn a_library_has_its_own_names() {
    check("int reduce(int); int f() { return thrust::/*use*/reduce(1); }");
    check(
        "namespace cg = cooperative_groups; int reduce(int); int f() { return cg::/*use*/reduce(1); }",
    );
    check("int /*it*/reduce(int); int f() { return opened_by_a_macro::/*use*/reduce(1); }");
}

#[test]
fn usings() {
    let two = "namespace a { int /*it*/g(); } namespace b { int g(); }";
    check(&format!("{two} using namespace a; int f() {{ return /*use*/g(); }}"));
    check(&format!(
        "{two} int e() {{ using namespace b; }} int f() {{ using namespace a; return /*use*/g(); }}"
    ));
    check(&format!("{two} int g(); int f() {{ using a::g; return /*use*/g(); }}"));
    check(&format!("{two} namespace x = a; using namespace x; int f() {{ return /*use*/g(); }}"));
    check(
        "namespace a { struct S { int /*it*/n; int f(); }; } int n; using namespace a; int S::f() { return /*use*/n; }",
    );
}

#[test]
fn an_argument_brings_its_namespace() {
    check(
        "namespace a { struct V {}; int /*it*/g(V); int g(int); } int /*it*/g(float); int f(a::V v) { return /*use*/g(v); }",
    );
}

#[test]
fn arity() {
    check(
        "int g(); int /*it*/g(int); int /*it*/g(float, int = 0); int g(int, int, int); int f() { return /*use*/g(1); }",
    );
    check(
        "int /*it*/g(int, int = 0); int /*it*/g(int a, int b) { return a; } int f() { return /*use*/g(1); }",
    );
    check(
        "int g(void); template <class... T> int /*it*/g(int, T... rest); int f() { return /*use*/g(1, 2, 3); }",
    );
    check(
        "int /*it*/g(int, int); template <class... T> int f(T... all) { return /*use*/g(all...); }",
    );
    check("#define BOTH 1, 2\nint /*it*/g(int, int); int f() { return /*use*/g(BOTH); }");
    check("void k(); void /*it*/k(int); void f() { /*use*/k<<<1, 1>>>(1); }");
}

#[test]
fn the_class_of_the_object() {
    let two = "struct A { int /*it*/g(); }; struct B { int g(); }; int g(); int A::/*it*/g() { return 0; }";
    check(&format!("{two} int f(A a) {{ return a./*use*/g(); }}"));
    check(&format!("{two} struct C : A {{}}; C* make(); int f() {{ return make()->/*use*/g(); }}"));
    check(&format!("{two} struct C : A {{ int f() {{ return /*use*/g(); }} }};"));
    check(
        "struct A { int /*it*/g(); }; struct B { int /*it*/g(); }; template <class T> int f(T t) { return t./*use*/g(); }",
    );
    check(
        "struct A { virtual int /*it*/g(); }; struct B : A { int /*it*/g(); }; struct C { int g(); }; int f(A& a) { return a./*use*/g(); }",
    );
    check("struct A { int x; }; int f() { return threadIdx./*use*/x; }");
}

#[test]
fn classes_that_derive_from_each_other_end() {
    check(
        "struct A : B {}; struct B : A {}; struct C { int n; }; int f(A a) { return a./*use*/n; }",
    );
}

#[test]
fn a_name_that_one_build_hides_is_seen_by_the_other() {
    check(
        "int /*it*/n; namespace a {\n#ifdef __HIP_PLATFORM_AMD__\nint /*it*/n;\n#endif\nint f() { return /*use*/n; } }",
    );
}

#[test]
fn a_body_is_referred_to_through_its_prototype() {
    let project = project_of(&[
        ("a.hip", "#include \"g.h\"\nint a::/*it*/g() { return 0; }"),
        ("g.h", "namespace a { int g(); } namespace b { int g(); }"),
        ("yes.hip", "#include \"g.h\"\nint f() { return a::g(); }"),
        ("no.hip", "#include \"g.h\"\nint f() { return b::g(); }"),
    ]);
    let file = main_file(&project);
    let body = marked(file, "/*it*/").declared_item().expect("a function");
    let paths: Vec<_> =
        symbols::references(file, body).map(|it| it.source().path().to_string()).collect();
    assert_eq!(paths, ["yes.hip"]);
}
