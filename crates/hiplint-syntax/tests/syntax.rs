//! The layers together, on the shapes that real kernels have.

use hiplint_syntax::{Expr, ItemKind, Limit, Node, Role, SourceFile, StatementKind, VariableKind};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn file(text: &str) -> SourceFile {
    SourceFile::new(text.into())
}

fn outline(text: &str) -> Vec<String> {
    file(text).items().map(|item| format!("{item:?}")).collect()
}

fn bracketed(node: Node<'_>) -> String {
    let list =
        |nodes: Vec<Node<'_>>| nodes.into_iter().map(bracketed).collect::<Vec<_>>().join(" ");
    match node.expr() {
        Expr::Name(name) if node.children().next().is_some() => {
            format!("{}<{}>", name.text(), list(node.children().collect()))
        }
        Expr::Name(token) | Expr::Number(token) => token.text().to_owned(),
        Expr::Binary { operator, left, right }
        | Expr::Assign { operator, target: left, value: right } => {
            format!("({operator} {})", list(vec![left, right]))
        }
        Expr::Unary { operator, operand } => format!("({operator} {})", bracketed(operand)),
        Expr::Member { object, field } => format!("{}.{}", bracketed(object), field.text()),
        Expr::Cast { ty, value } => format!("(as[{}] {})", ty.text(), bracketed(value)),
        Expr::Parentheses(inner) => bracketed(inner),
        Expr::Call(call) => {
            let shape =
                call.configuration().map(|c| format!("<<{}>>", list(c.arguments().collect())));
            let callee = call.callee().map(bracketed).unwrap_or_default();
            format!("{callee}{}[{}]", shape.unwrap_or_default(), list(call.arguments().collect()))
        }
        _ => format!("`{}`", node.text()),
    }
}

fn expression(text: &str) -> String {
    let file = file(&format!("#define M {text}"));
    file.items().next().and_then(|item| item.value_node()).map(bracketed).unwrap_or_default()
}

#[test]
fn the_outline_names_each_kind_of_item() {
    let text = r#"
        namespace a::b { extern "C" {
        template <typename T, int N = (1 > 0)> __global__ void __launch_bounds__(N) k(T* p) { f(); }
        } }
        REGISTER(x)
        struct __align__(16) S : Base<1, 2> { public: S() : v{1}, w(2) {} int v, *w = nullptr;
          S& operator=(const S&); float operator()(int i) const { return 0; } };
        enum class E : int { A = 1 << 2, B };
        typedef struct { int x; } Pair;
        using Mask = unsigned long long;
        constexpr int kWidth{32};
        static const dim3 block(32, 4);
        static_assert(kWidth == 32, "");
        #define SQUARE(x) ((x) * (x))
    "#;
    let expected = [
        "Namespace b",
        "Function k",
        "Type S",
        "Function S",
        "Variable v",
        "Variable w",
        "Prototype operator",
        "Function operator",
        "Type E",
        "Enumerator A",
        "Enumerator B",
        "Type _",
        "Variable x",
        "Alias Pair",
        "Alias Mask",
        "Variable kWidth",
        "Variable block",
        "Other _",
        "Macro SQUARE",
    ];
    assert_eq!(outline(text), expected);
}

#[test]
fn branches_that_open_the_same_brace_count_once() {
    let text = "void f() {\n#if A\n if (a) {\n#else\n if (b) {\n#endif\n }\n}\nvoid g() {}";
    assert_eq!(outline(text), ["Function f", "Function g"]);
    assert_eq!(file(text).occurrences("b").count(), 1);
}

#[test]
fn a_missing_brace_spares_the_next_function() {
    assert_eq!(outline("void f() {\n  if (a) {\n}\nvoid g() {\n}"), ["Function f", "Function g"]);
}

#[test]
fn expressions_survive_cuda_and_macro_syntax() {
    assert_eq!(expression("((x) & 31) - 1"), "(- (& x 31) 1)");
    assert_eq!(expression("ns::k<T, 32><<<g, b>>>(p->x, 1)"), "k<T 32><<g b>>[p.x 1]");
    assert_eq!(
        expression("(const unsigned long long)~0u"),
        "(as[const unsigned long long] (~ 0u))"
    );
    assert_eq!(expression("static_cast<unsigned int>(a) >> 5"), "(>> (as[unsigned int] a) 5)");
    assert_eq!(expression("uint32_t(1) << i++"), "(<< (as[uint32_t] 1) (++ i))");
    assert_eq!(expression("dim3{32, 4}"), "dim3[32 4]");
    assert_eq!(expression(r#"f("a" "b", x.template get<2>())"#), r#"f[`"a" "b"` x.get[]]"#);
    assert_eq!(expression("a < 32 && b > 0"), "(&& (< a 32) (> b 0))");
}

#[test]
fn names_resolve_to_the_innermost_declaration() {
    let file = file(
        "template <int W> void f(const float* in, int n = 4) {
           int i = 1, j[W];
           for (int i = 16; i > 0; i /= 2) run([=] __device__ (int n) { g(n, i); });
           dim3 block(i, n);
         }",
    );
    let declared_at = |name: &str| -> Vec<usize> {
        let all: Vec<_> = file.occurrences(name).collect();
        let declaration = |t: &hiplint_syntax::Token<'_>| {
            all.iter().position(|d| Some(*d) == t.variable().map(|v| v.name()))
        };
        all.iter().filter_map(declaration).collect()
    };
    assert_eq!(declared_at("i"), [0, 1, 1, 1, 1, 0]);
    assert_eq!(declared_at("n"), [0, 1, 1, 0]);
    let width = file.occurrences("W").last().unwrap();
    assert_eq!(width.variable().unwrap().kind(), VariableKind::TemplateParameter(0));
    assert_eq!(width.clause().unwrap().role(), Role::ArrayBound);
    let block = file.occurrences("block").next().unwrap().variable().unwrap();
    assert_eq!(block.initializer().unwrap().roots().count(), 2);
    let step = file.occurrences("i").nth(1).unwrap().variable().unwrap();
    assert_eq!(step.writes().map(|write| write.operator).collect::<Vec<_>>(), ["/="]);
}

#[test]
fn statements_nest_through_macros_and_else_chains() {
    use StatementKind::*;
    let file = file(
        "void f() { if (a) x(); else if (b) { DISPATCH(t, using U = T; do y(); while (c);) } }",
    );
    let around = file.occurrences("y").next().unwrap().statement().unwrap().ancestors();
    assert_eq!(
        around.map(|s| s.kind()).collect::<Vec<_>>(),
        [Simple, Do, Block, Simple, Block, If, Else, If]
    );
}

#[test]
fn a_syntax_error_costs_one_clause() {
    let file = file("void f() { a = = 1 @; b = c % 32; }");
    assert!(!file.occurrences("c").next().unwrap().node().unwrap().is_in_broken_clause());
}

#[test]
fn deep_nesting_is_skipped_and_named() {
    for opener in ["(", "{", "if (a) ", "a<", "[&]{ a; "] {
        let file = file(&format!("void f() {{ x; {} y; }}", opener.repeat(20_000)));
        file.occurrences("y").for_each(|token| _ = token.node());
        assert_eq!(file.items().next().unwrap().kind(), ItemKind::Function);
        assert!(!file.skipped().is_empty(), "{opener}");
    }
    let long = file(&format!("void f() {{ int t[] = {{ {} }}; }}", "1000000, ".repeat(120_000)));
    assert_eq!(long.skipped()[0].1, Limit::ItemSize);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 1000, rng_seed: RngSeed::Fixed(3), ..Default::default() })]

    #[test]
    fn every_handle_of_any_text_leads_back_to_its_token(
        text in r"(void f\(\) \{)?((a|b|int|if|else|for|do|while|case|return|struct|enum|using|typedef|template|operator|asm|1|[;,:=(){}\[\]<>*]|<<<|>>>|\n#if A\n|\n#else\n|\n#endif\n|\n#define M) ){0,40}"
    ) {
        let file = file(&text);
        for token in file.all_tokens() {
            prop_assert!(token.statement().is_none_or(|s| s.tokens().contains(token)));
            prop_assert!(token.variable().is_none_or(|v| v.name().text() == token.text()));
            token.variable().map(|variable| (variable.only_value(), variable.declaration()));
            token.item().map(|item| item.declaration());
            if let Some(node) = token.node() {
                prop_assert!(node.tokens().contains(token));
                bracketed(node);
            }
        }
    }
}

#[test]
fn the_clauses_of_broken_code_stay_within_their_items() {
    for text in ["r(){s o{{\n};}", "template<i l=5>_ a,o"] {
        let file = file(text);
        let clauses: Vec<_> = file.items().flat_map(|item| item.clauses()).collect();
        assert!(!clauses.is_empty(), "{text}");
        for clause in clauses {
            assert!(clause.item().tokens().span().covers(clause.tokens().span()), "{text}");
        }
    }
}

#[test]
fn a_token_is_found_by_its_offset_in_every_stream() {
    let file =
        file("a\n#\n#if 0\nb\n#elif X\n#endif\n#if 0\n#else\nc\n#endif\n#if 0\nd e\n#endif\nf");
    for offset in 0..=file.text().len() as u32 {
        let covering = file.all_tokens().find(|token| token.span().contains(offset));
        assert_eq!(file.token_at(offset), covering);
    }
}

#[test]
fn a_name_is_the_outer_variable_again_after_its_namesakes() {
    let file = file("void f(int a) { { int a; int a; { int a; } a; } { int a; } a; }");
    let mentions: Vec<_> = file.occurrences("a").collect();
    let declared_at = |at: usize| mentions[at].variable().map(|variable| variable.name());
    assert_eq!([declared_at(4), declared_at(6)], [Some(mentions[2]), Some(mentions[0])]);
}
