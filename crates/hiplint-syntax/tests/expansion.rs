//! Macro expansion, on the kinds of examples that the C standard gives.

use hiplint_syntax::{ExpandedToken, Expansion, Item, ItemKind, Limit, Origin, SourceFile};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn macro_named<'a>(file: &'a SourceFile, name: &ExpandedToken<'a>) -> Option<Item<'a>> {
    let mut items = file.occurrences(name.text()).filter_map(|token| token.declared_item());
    items.find(|item| item.kind() == ItemKind::Macro)
}

fn expansion(file: &SourceFile) -> Result<Expansion<'_>, Limit> {
    file.code().expand(&mut |name| macro_named(file, name))
}

fn source(macros: &[&str], code: &str) -> SourceFile {
    let definitions: String = macros.iter().map(|text| format!("#define {text}\n")).collect();
    SourceFile::new((definitions + code).into())
}

#[track_caller]
fn check(macros: &[&str], code: &str, expected: &str) {
    let expected = SourceFile::new(format!("; {expected}").into());
    let expected: Vec<_> = expected.code().iter().skip(1).map(|token| token.text()).collect();
    assert_eq!(
        expansion(&source(macros, code)).expect("it is within the limits").to_string(),
        expected.join(" ")
    );
}

#[test]
fn arguments_are_split_by_parentheses_alone() {
    let macros = ["SWAP(a, b) b a", "NONE() 0", "SPACED (a)"];
    check(&macros, "SWAP((1, 2), f(3, 4)) SWAP(k<1, 2>) SWAP(,)", "f(3, 4) (1, 2) 2> k<1");
    check(&macros, "NONE() NONE SPACED(1)", "0 NONE (a)(1)");
    check(&macros, "SWAP(1) NONE(1) SWAP(1, 2", "SWAP(1) NONE(1) SWAP(1, 2");
}

#[test]
fn a_macro_does_not_expand_inside_itself() {
    check(&["size size + 1", "ID(x) x"], "ID(ID(size))", "size + 1");
    check(&["ping pong", "pong ping"], "ping pong", "ping pong");
    check(&["wrap(x) wrap(n * (x))", "n 2"], "wrap(wrap(y))", "wrap(2 * (wrap(2 * (y))))");
}

#[test]
fn rescanning_takes_arguments_from_the_rest_of_the_source() {
    check(&["ALIAS twice", "twice(x) x x"], "ALIAS(1) ALIAS;", "1 1 twice;");
    check(&["OPEN twice(-", "twice(x) x x"], "OPEN 5)", "- 5 - 5");
    check(&["CALL(f) f(7)", "twice(x) x x"], "CALL(twice) CALL(CALL)", "7 7 CALL(7)");
    check(&["odd(a) a * even", "even(a) odd(a)"], "odd(1)(2)", "1 * 2 * even");
}

#[test]
fn a_string_keeps_spacing_and_escapes_literals() {
    let macros = ["STR(x) #x", "XSTR(x) STR(x)", "N 4", "FILE(n) part ## n"];
    check(&macros, "STR(N) XSTR(N) STR() XSTR(FILE(2).h)", r#""N" "4" "" "part2.h""#);
    check(&macros, "STR(  a+b /* c */ -\n c )", r#""a+b - c""#);
    check(&macros, r#"STR(f("x\n", '\''))"#, r#""f(\"x\\n\", '\\'')""#);
}

#[test]
fn pasting_joins_unexpanded_operands_and_rescans_the_result() {
    let macros = ["CAT(a, b) a ## b", "XCAT(a, b) CAT(a, b)", "LO W", "HILO 1", "T(a,b,c) a##b##c"];
    check(&macros, "CAT(HI, LO) XCAT(HI, LO) CAT(x y, z w)", "1 HIW x yz w");
    check(&macros, "T(1,2,3) T(,4,5) T(6,,7) T(8,9,) T(,,0) T(,,) ;", "123 45 67 89 0 ;");
    check(&macros, "a CAT(, b) CAT(<, <=) CAT(+, x) CAT(/, /)", "a b <<= + x / /");
    check(&["HASHES # ## #", "STR(x) #x", "X(x) STR(x)"], "X(a HASHES b)", r#""a ## b""#);
    check(&["WIDE(x) L ## #x"], "WIDE(a)", r#"L"a""#);
}

#[test]
fn variable_arguments_keep_their_commas() {
    let macros = [
        "LOG(...) f(__VA_ARGS__, #__VA_ARGS__)",
        "NAMED(first, rest...) g(rest)",
        "GNU(format, ...) h(format, ## __VA_ARGS__)",
    ];
    check(&macros, "LOG(a, b) NAMED(1, 2, 3) NAMED(1)", r#"f(a, b, "a, b") g(2, 3) g()"#);
    check(&macros, "GNU(s) GNU(s, 1, 2)", "h(s) h(s, 1, 2)");
}

#[test]
fn optional_tokens_need_arguments_that_expand_to_something() {
    let macros = [
        "F(x, ...) f(x __VA_OPT__(,) __VA_ARGS__)",
        "EMPTY",
        "JOIN(x, ...) x ## __VA_OPT__(_ ## x y) ## z",
        "STR(...) #__VA_OPT__(some)",
    ];
    check(&macros, "F(1) F(1,) F(1, EMPTY) F(1, 2, 3)", "f(1) f(1) f(1) f(1, 2, 3)");
    check(&macros, "JOIN(a) JOIN(a, 1) STR() STR(1)", r#"az a_a yz "" "some""#);
}

#[test]
fn each_token_leads_back_to_where_it_was_written_and_used() {
    let file =
        source(&["API(x) cuda ## x ## Async", "TRY(call) check(call)"], "TRY(API(Free)(p)) ;");
    let expansion = expansion(&file).unwrap();
    let find = |text: &str| expansion.tokens.iter().find(|token| token.is(text)).unwrap();
    let first = |name: &str| file.occurrences(name).next().unwrap();
    let name = find("cudaFreeAsync");
    assert_eq!(name.pieces(), [first("cuda"), first("Free"), first("Async")]);
    assert_eq!((name.written(), name.used_at()), (None, Some(first("API"))));
    assert_eq!(find("check").origin(), &Origin::Replacement(first("check")));
    assert_eq!(find("p").origin(), &Origin::Source(first("p")));
    assert_eq!([find("p").used_at(), find(";").used_at()], [Some(first("TRY")), None]);
}

#[test]
fn an_invocation_takes_only_the_parentheses_that_its_macros_need() {
    let file = source(&["PICK(x) x", "twice(x) x x"], "PICK(twice)(1)(2) PICK");
    let expand = |name| {
        let expansion = hiplint_syntax::Token::expand(name, &mut |it| macro_named(&file, it));
        expansion.map(|it| (it.source.text(), it.to_string())).unwrap()
    };
    assert_eq!(expand(file.code().first().unwrap()), ("PICK(twice)(1)", "1 1".to_owned()));
    assert_eq!(expand(file.code().last().unwrap()), ("PICK", "PICK".to_owned()));
}

#[test]
fn blocks_in_arguments_can_be_left_empty() {
    let file = source(&["EACH(x, ...) x __VA_ARGS__"], "EACH(S{1}, [&] { f(a, b); })");
    let name = file.code().first().unwrap();
    let expansion = name.expand_around_blocks(&mut |it| macro_named(&file, it)).unwrap();
    assert_eq!(expansion.to_string(), "S { 1 } [ & ] { }");
    assert_eq!(expansion.source.len(), file.code().len());
}

#[test]
fn growth_and_nesting_end_at_the_limit() {
    let macros =
        ["TWO(x) x x", "ID(x) x", "CAT(x) x ## x", "GROW(x) CAT(x)", "S(x) #x", "X(x) S(x)"];
    for (name, depth) in [("TWO(", 40), ("GROW(", 40), ("X(", 40), ("ID(", 5000)] {
        let file = source(&macros, &format!("{}a{}", name.repeat(depth), ")".repeat(depth)));
        assert_eq!(expansion(&file).err(), Some(Limit::Expansion), "{name}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 1000, rng_seed: RngSeed::Fixed(4), ..Default::default() })]

    #[test]
    fn the_pieces_of_any_expansion_spell_its_tokens(
        bodies in proptest::array::uniform3(r"((A|B|C|x|y|1|##?|[(),]|__VA_ARGS__|__VA_OPT__\() ){0,8}"),
        code in r"((A|B|C|z|[(),]) ){0,16}"
    ) {
        let [a, b, c] = bodies;
        let file = source(&[&format!("A {a}"), &format!("B(x) {b}"), &format!("C(y, ...) {c}")], &code);
        let tokens = expansion(&file).map(|it| it.tokens).unwrap_or_default();
        for token in tokens.iter().filter(|token| !token.text().contains('"')) {
            let spelled: String = token.pieces().iter().map(|piece| piece.text()).collect();
            prop_assert_eq!(spelled, token.text());
        }
    }
}
