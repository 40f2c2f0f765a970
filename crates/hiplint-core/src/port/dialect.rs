//! What nvcc lets pass in plain C++, and the HIP compiler does not. Both take the edited code.

use hiplint_mappings::headers::HOST_MATH;
use hiplint_semantic::sides::{self, Side};
use hiplint_syntax::Token;

use crate::{Edit, File, Route, edits};

pub(super) fn edits(file: File<'_>) -> Vec<Edit> {
    let is_cpp_for_nvcc = || file.dependents().any(|it| it.has_extension(&["cu"]));
    let has_work = file.mentions("register") || HOST_MATH.iter().any(|name| file.mentions(name));
    if file.route() != Route::Cuda || !has_work || !is_cpp_for_nvcc() {
        return Vec::new();
    }
    let keywords = file.syntax().occurrences("register").filter(|&word| is_mere_hint(word));
    keywords.map(edits::remove).chain(math_include(file)).collect()
}

/// C++17 has dropped `register`, except for a variable that `asm` binds to one.
fn is_mere_hint(keyword: Token<'_>) -> bool {
    let rest = std::iter::successors(keyword.next(), |token| token.next());
    let mut declaration = rest.take_while(|token| !matches!(token.text(), ";" | "=" | ")" | "{"));
    keyword.is_code()
        && keyword.directive().is_none()
        && !declaration.any(|token| matches!(token.text(), "asm" | "__asm" | "__asm__"))
}

fn math_include(file: File<'_>) -> Option<Edit> {
    let mut names = HOST_MATH.iter().flat_map(|name| file.syntax().occurrences(name));
    let is_needed = names.any(|name| {
        name.precedes("(")
            && name.qualifier().is_none()
            && !name.is_member()
            && matches!(sides::side_at(file, name), Side::Host | Side::Both)
            && file.definitions(name.text()).is_empty()
    });
    let has_it =
        |file: File<'_>| file.skim().includes.iter().any(|it| file.header_name(it) == "math.h");
    (is_needed && !file.closure().any(has_it)).then(|| edits::add_include(file, "<math.h>"))?
}
