//! Any text is expanded with its own macros, and each resulting token leads back to the source.

#![no_main]

use hiplint_syntax::{ExpandedToken, Expansion, Item, ItemKind, SourceFile, TokenKind};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let file = SourceFile::new(String::from_utf8_lossy(bytes).as_ref().into());
    let mut lookup = |name: &_| definition(&file, name);
    file.code().expand(&mut lookup).iter().for_each(leads_back);
    for name in file.code().iter().filter(|token| token.is_identifier()).take(8) {
        name.expand(&mut lookup).iter().for_each(leads_back);
        name.expand_around_blocks(&mut lookup).iter().for_each(leads_back);
    }
});

fn definition<'a>(file: &'a SourceFile, name: &ExpandedToken<'a>) -> Option<Item<'a>> {
    let mut items = file.occurrences(name.text()).filter_map(|token| token.declared_item());
    items.find(|item| item.kind() == ItemKind::Macro)
}

fn leads_back(expansion: &Expansion<'_>) {
    for token in &expansion.tokens {
        let spelled: String = token.pieces().iter().map(|piece| piece.text()).collect();
        let is_quoted = matches!(token.kind(), TokenKind::String | TokenKind::Character);
        assert!(is_quoted || spelled == token.text(), "{token:?}");
        let place = token.used_at().or(token.written());
        assert!(place.is_some_and(|place| expansion.source.contains(place)), "{token:?}");
    }
}
