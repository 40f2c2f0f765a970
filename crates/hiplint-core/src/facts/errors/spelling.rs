//! How a fix writes an error code's name.

use hiplint_mappings::errors::ErrorCode;
use hiplint_syntax::Token;

use crate::File;

#[derive(Debug, Clone, Copy)]
pub struct CodeName {
    pub name: &'static str,
    /// Every build of the file has this name as it is. If not, another fix has to supply it.
    pub is_ready: bool,
}

impl<'p> File<'p> {
    /// The name to write at a token, unless HIP has no such code.
    pub fn code_name(self, code: ErrorCode, _at: Token<'p>) -> Option<CodeName> {
        code.on_hip().map(|_| CodeName { name: code.name, is_ready: true })
    }
}
