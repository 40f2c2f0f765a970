//! Declarations: where the outline finds them, and what their trees say.

use hiplint_syntax::{Declaration, Derivation, Expr, SourceFile};

fn file(text: &str) -> SourceFile {
    SourceFile::new(text.into())
}

/// Specifiers, the steps from the name to the type, the type, and the initializer.
fn described(declaration: &Declaration<'_>) -> String {
    let mut words: Vec<String> = declaration.specifiers().map(|it| it.text().to_owned()).collect();
    words.extend(declaration.derivations().iter().map(|step| match step {
        Derivation::Pointer { is_const: true } => "fixed-pointer".to_owned(),
        Derivation::Pointer { is_const: false } => "pointer".to_owned(),
        Derivation::Reference => "reference".to_owned(),
        Derivation::Array(bound) => format!("array[{}]", bound.text()),
        Derivation::Function(parameters) => format!("function({})", parameters.text()),
    }));
    words.push(format!("`{}`", declaration.base_type().text()));
    words.extend(declaration.initializer().map(|value| format!("= {}", value.text())));
    words.join(" ")
}

/// Describes `x`, which is a variable or an item.
fn x_in(text: &str) -> String {
    let file = file(text);
    let name = file.occurrences("x").next().expect("the text declares it");
    let declaration = match name.variable() {
        Some(variable) => variable.declaration(),
        None => name.declared_item().and_then(|item| item.declaration()),
    };
    declaration.as_ref().map_or(format!("none in {text}"), described)
}

#[test]
fn a_variable_reads_the_same_inside_and_outside_functions() {
    for (text, expected) in [
        ("static const unsigned long x = 1 << 5;", "static const `unsigned long` = 1 << 5"),
        ("float *a, x{2};", "`float` = 2"),
        ("float a = 1, *const x = &a;", "fixed-pointer `float` = &a"),
        ("Item a, *__restrict__ x;", "pointer `Item`"),
        (
            "__shared__ __align__(16) T *x[N][2];",
            "__shared__ __align__ array[N] array[2] pointer `T`",
        ),
        ("const ns::Map<int, T*>::type& x = m;", "const reference `ns::Map<int, T*>::type` = m"),
        ("static ALIGN(8) half2 x[4];", "static ALIGN array[4] `half2`"),
        ("LIB_API real_t* RESTRICT x;", "LIB_API pointer `real_t`"),
        ("size_t LIB_DATA x;", "LIB_DATA `size_t`"),
        ("int (*x)(void*) = f;", "pointer function(void*) `int` = f"),
        ("const T (&x)[4] = y;", "const reference array[4] `T` = y"),
        ("dim3 x(32, 4);", "`dim3` = 32, 4"),
        ("decltype(a + b) x;", "`decltype(a + b)`"),
        ("[[maybe_unused]] struct Node* x;", "struct pointer `Node`"),
        ("using x = const Pair<A, B>*;", "const pointer `Pair<A, B>`"),
        ("using x = void (*)(int);", "pointer function(int) `void`"),
    ] {
        assert_eq!(x_in(text), expected);
        assert_eq!(x_in(&format!("void f() {{ {text} }}")), expected);
    }
}

#[test]
fn parameters_results_and_typedefs_have_declarations() {
    for (text, expected) in [
        ("void f(int n, T (&x)[N]) {}", "reference array[N] `T`"),
        ("void f(T&& x = {}) {}", "reference `T` = {}"),
        ("void f() { for (auto& x : all) {} }", "reference `auto` = all"),
        ("template <class T> DEVICE const T* Pool<T>::x(int) {}", "DEVICE const pointer `T`"),
        ("template <class T> Box<T> Pool<T>::x(int) {}", "`Box<T>`"),
        ("__global__ void __launch_bounds__(64) x();", "__global__ __launch_bounds__ `void`"),
        ("static auto x() -> half* { return 0; }", "static pointer `half`"),
        ("typedef Status (*x)(int);", "typedef pointer function(int) `Status`"),
        ("typedef Status (CALL *x)(int);", "typedef pointer function(int) `Status`"),
        ("struct Api { Status (*x)(int); };", "pointer function(int) `Status`"),
    ] {
        assert_eq!(x_in(text), expected);
    }
    assert!(x_in("void f() { row(*x)[0] = 1; }").starts_with("none"));
    assert!(x_in("void f(const x, int) {}").starts_with("none"));
}

#[test]
fn constness_is_of_the_object_itself() {
    let file = file("const int a[2]; const int* b; int* const c; constexpr T* d; const T& e; T f;");
    let constant = file.items().filter(|item| item.declaration().unwrap().is_const());
    let names: Vec<_> = constant.map(|item| item.name().unwrap().text()).collect();
    assert_eq!(names, ["a", "c", "d", "e"]);
}

#[test]
fn a_macro_without_a_semicolon_hides_no_declaration() {
    let declarations = [
        ("constexpr int x = 32;", "Variable x"),
        ("const lane_t x{32};", "Variable x"),
        ("std::size_t x;", "Variable x"),
        ("template <class T> constexpr T x = 32;", "Variable x"),
        ("__device__ Real X(int) { return 1; }", "Function X"),
        ("void x(int);", "Prototype x"),
        ("extern \"C\" { void x() {} }", "Function x"),
        ("enum { x = 32 };", "Enumerator x"),
        ("struct x;", "Type x"),
        ("using x = int;", "Alias x"),
        ("typedef int x;", "Alias x"),
        ("public: static const int x = 32;", "Variable x"),
        ("static_assert(true); int x;", "Variable x"),
    ];
    for before in ["OPEN(app)", "open_scope(app)", "BEGIN_ALL", "OPEN(a) OPEN(b)", "END OPEN(a)"] {
        for (text, expected) in declarations {
            let file = file(&format!("{before}\n{text}\nCLOSE"));
            let named = file.items().filter(|item| item.name().is_some());
            let named: Vec<_> = named.map(|item| format!("{item:?}")).collect();
            assert_eq!(named, [expected], "{before} {text}");
        }
    }
}

#[test]
fn a_macro_that_is_known_to_stand_alone_is_no_specifier() {
    let defined = "#define OPEN(n) namespace n {\nOPEN(app) const int x = 1;";
    assert_eq!(x_in(defined), "const `int` = 1");
    assert_eq!(x_in("void f() { TRACE(1) const int x = 1; }"), "const `int` = 1");
    assert_eq!(x_in("BOUNDS(64) void x() {}"), "BOUNDS `void`");
}

#[test]
fn macros_after_a_function_leave_it_a_function() {
    let file = file("void f() NO_THROW PURE; S(int) NO_THROW {} T g() requires A && B {}");
    let items: Vec<_> = file.items().map(|item| format!("{item:?}")).collect();
    assert_eq!(items, ["Prototype f", "Function S", "Function g"]);
}

#[test]
fn a_call_is_found_inside_any_braced_initializer() {
    for statement in [
        "return Box<T>{g(p)};",
        "return ns::Box<T, 2>{g(p), 1};",
        "return typename Box<T>::type{{g(p)}};",
        "auto b = Box<Pair<T, int>>{g(p)};",
        "Box<T> b{g(p)};",
        "Box<T>{g(p)}.run();",
        "h(Box<T*>{.bits = g(p)}, 1);",
        "out[0] = Box<(N > 1)>{g(p)};",
        "return decltype(b){g(p)};",
        "b = VEC(T){g(p)};",
        "b = (Box<T>){g(p)};",
        "b = new Box<T>{g(p)};",
        "b = unsigned{g(p)};",
        "FOR_EACH(i) b = g(p);",
    ] {
        let file = file(&format!("void f() {{ {statement} }}"));
        let call = file.occurrences("g").next().unwrap().call();
        let argument = call.and_then(|call| call.argument(0)).map(|node| node.expr());
        assert!(matches!(argument, Some(Expr::Name(_))), "{statement}");
        assert!(!call.unwrap().node().is_in_broken_clause(), "{statement}");
    }
}
