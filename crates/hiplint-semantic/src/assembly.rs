//! `asm` statements, and whether they hold PTX.

use hiplint_mappings::ptx;
use hiplint_project::File;
use hiplint_syntax::{Token, TokenKind, Tokens, literal};

use crate::sides;
use crate::sides::Side;

#[derive(Debug, Clone)]
pub struct Assembly<'p> {
    /// From the keyword to the closing parenthesis.
    pub tokens: Tokens<'p>,
    /// The template's string literals, joined.
    pub template: String,
    /// Whether macros supply parts of the template, which are missing from it.
    pub has_gaps: bool,
    /// Each operand's constraint and expression, outputs first.
    pub operands: Vec<(String, Tokens<'p>)>,
    pub clobbers_memory: bool,
}

impl<'p> Assembly<'p> {
    pub const KEYWORDS: [&'static str; 3] = ["asm", "__asm__", "__asm"];

    /// The statement that starts at a token.
    pub fn at(keyword: Token<'p>) -> Option<Self> {
        let after = Self::KEYWORDS.contains(&keyword.text()).then(|| keyword.next())?;
        let open = std::iter::successors(after, |token| token.next())
            .take(4)
            .find(|token| !token.is_identifier())
            .filter(|token| token.is("("))?;
        let mut assembly = Self {
            tokens: keyword.through(open.partner()?),
            template: String::new(),
            has_gaps: false,
            operands: Vec::new(),
            clobbers_memory: false,
        };
        let mut is_template = true;
        for token in open.inside()?.top_level() {
            let string = (token.kind() == TokenKind::String).then(|| literal::string(token.text()));
            match (string.flatten(), token.parenthesized()) {
                _ if token.text().starts_with(':') => is_template = false,
                (Some(text), _) if is_template => assembly.template += &text,
                (None, _) if is_template => assembly.has_gaps = true,
                (Some(constraint), Some(value)) => assembly.operands.push((constraint, value)),
                (Some(clobber), None) => assembly.clobbers_memory |= clobber == "memory",
                (None, _) => {}
            }
        }
        Some(assembly)
    }

    /// Each instruction's words: its opcode, then its operands.
    pub fn instructions(&self) -> impl Iterator<Item = Vec<&str>> {
        let lines = self.template.lines().map(|line| line.split("//").next().unwrap_or(line));
        let instructions = lines.flat_map(|line| line.split(';')).map(|instruction| {
            let words = instruction.split(|c: char| c.is_whitespace() || ",{}".contains(c));
            words.filter(|word| !word.is_empty()).collect::<Vec<_>>()
        });
        instructions.filter(|words| !words.is_empty())
    }

    /// Each instruction's opcode, without labels, predicates and declarations.
    pub fn opcodes(&self) -> impl Iterator<Item = &str> {
        let opcodes = self.instructions().filter_map(|words| {
            words.into_iter().find(|word| !word.starts_with('@') && !word.ends_with(':'))
        });
        opcodes.filter(|word| word.starts_with(|c: char| c.is_ascii_lowercase()))
    }
}

pub fn is_ptx<'p>(file: File<'p>, assembly: &Assembly<'p>) -> bool {
    let is_for_gpu = || match assembly.tokens.first().map(|keyword| sides::side_at(file, keyword)) {
        Some(Side::Device | Side::Both) => true,
        Some(Side::Open) => file.of(assembly.tokens).has_extension(&["cu", "cuh", "hip"]),
        _ => false,
    };
    // ARM's vector instructions have such qualifiers too, but start with a `v`.
    let is_arm = |opcode: &str| opcode.starts_with('v') && opcode.matches('.').count() == 1;
    assembly.opcodes().any(|opcode| {
        (ptx::is_opcode(opcode) && !is_arm(opcode))
            || (ptx::is_opcode_on_gpu(opcode) && is_for_gpu())
    })
}
