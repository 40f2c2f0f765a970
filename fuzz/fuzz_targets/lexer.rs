//! Any text is lexed, outlined and parsed, and the handles that come of it agree with each other.

#![no_main]

use hiplint_syntax::{Item, Skim, SourceFile, Span};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let text = String::from_utf8_lossy(bytes);
    let file = SourceFile::new(text.as_ref().into());
    tokens_are_apart(&file);
    skim_lies_within(&text);
    for branch in file.branches() {
        assert!(text.get(branch.span().range()).is_some());
        assert!(branch.parent().is_none_or(|parent| parent.span().covers(branch.span())));
        branch.guarded_definition();
    }
    for launch in file.launches() {
        launch.kernel();
        launch.arguments();
    }
    file.items().for_each(parts_lie_within);
    file.skipped();
});

fn tokens_are_apart(file: &SourceFile) {
    let mut spans = file.comments().to_vec();
    for token in file.all_tokens() {
        assert_eq!(file.token_at(token.span().start), Some(token));
        assert!(token.partner().is_none_or(|partner| partner.partner() == Some(token)));
        assert!(token.item().is_none_or(|item| item.tokens().contains(token)));
        assert!(token.statement().is_none_or(|statement| statement.tokens().contains(token)));
        token.variable();
        token.call();
        spans.push(token.span());
    }
    spans.sort();
    assert!(spans.iter().all(|&span| !file.text()[span].is_empty()));
    assert!(spans.windows(2).all(|pair| pair[0].end <= pair[1].start));
}

fn skim_lies_within(text: &str) {
    let skim = Skim::new(text);
    let includes = skim.includes.iter().map(|include| include.name);
    let mut spans = includes.chain(skim.defined).chain(skim.tested);
    assert!(spans.all(|span: Span| text.get(span.range()).is_some()));
}

fn parts_lie_within(item: Item<'_>) {
    let whole = item.tokens().span();
    item.declaration();
    for statement in item.statements() {
        assert!(whole.covers(statement.tokens().span()), "{item:?}");
    }
    for variable in item.variables() {
        variable.declaration().map(|declared| declared.base_type().text());
        variable.only_value();
        variable.writes().for_each(drop);
    }
    for clause in item.clauses() {
        assert!(whole.covers(clause.tokens().span()), "{item:?}");
        for node in clause.roots().flat_map(|root| root.descendants()) {
            assert!(!node.peeled().wrapped().text().is_empty());
            node.as_string();
            node.as_integer();
            node.as_argument();
        }
    }
}
