//! Any `#if` is evaluated, and what is certain while macros are unknown holds for any values.

#![no_main]

use hiplint_syntax::condition::MacroState::{Defined, Undefined, Unknown};
use hiplint_syntax::condition::{self, Value};
use hiplint_syntax::{SourceFile, Token};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let file = SourceFile::new(format!("#if {}", String::from_utf8_lossy(bytes)).into());
    for directive in file.directives() {
        condition::holds(directive, &mut |_| Unknown);
        let operands = directive.operands();
        let exact = condition::evaluate(operands, &mut |name| match value_of(name) {
            Some(value) => Defined(Value::exactly(value)),
            None => Undefined,
        });
        let from_bounds = condition::evaluate(operands, &mut |name| match value_of(name) {
            Some(value) => Defined(Value::at_least(value.saturating_sub(5))),
            None => Undefined,
        });
        let from_nothing = condition::evaluate(operands, &mut |_| Unknown);
        assert!(exact.min <= exact.max);
        for range in [from_bounds, from_nothing] {
            assert_eq!(range.or_else(exact), range, "{exact:?} lies outside");
        }
    }
});

/// The name's last letter picks the value, so that the fuzzer can steer it.
fn value_of(name: Token<'_>) -> Option<i64> {
    let values = [None, Some(0), Some(1), Some(-1), Some(700), Some(i64::MAX), Some(i64::MIN)];
    values[usize::from(name.text().bytes().last()?) % values.len()]
}
