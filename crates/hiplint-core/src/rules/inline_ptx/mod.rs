mod rewrite;

use hiplint_mappings::ptx;
use hiplint_project::Builds;
use hiplint_semantic::assembly::Assembly;
use hiplint_semantic::{assembly, sides, uses};
use hiplint_syntax::{Item, ItemKind, Token};

use super::{Checker, declare_rule};
use crate::{File, Severity};

declare_rule! {
    /// Inline PTX in code that is compiled for AMD GPUs.
    ///
    /// ## Why it matters
    /// PTX is NVIDIA's assembly language, and no translator touches it. With an `f`, `l` or `h`
    /// constraint the HIP compiler rejects it at once. With only `r`, it passes a syntax check and
    /// fails in the assembler. The message names the portable code for common instructions.
    ///
    /// It is a warning where a macro that hiplint cannot see decides whether AMD compiles it.
    ///
    /// ## Example
    /// ```cpp
    /// asm("brev.b32 %0, %1;" : "=r"(flipped) : "r"(word));
    /// ```
    /// Write:
    /// ```cpp
    /// flipped = __brev(word);
    /// ```
    ///
    /// ## Fix
    /// Statements of one instruction are rewritten. Where only HIP has the replacement, NVIDIA keeps
    /// the PTX in an `#else` branch, unless the file is written in HIP.
    ///
    /// | PTX | Becomes | Level |
    /// |---|---|---|
    /// | `brev`, `clz`, `popc`, `mul.hi`, `membar` | the intrinsic of both vendors | safe |
    /// | `bar.sync 0` | `__syncthreads()` | safe |
    /// | `trap` | `__builtin_trap()` | safe |
    /// | `bfe.u32`, `bfe.u64` | a shift and a mask | safe for a constant field, else unsafe |
    /// | `%laneid` | `__lane_id() % 32`, or `__lane_id()` in a file that uses `warpSize` | unsafe |
    /// | `%lanemask_lt` and its kin | the mask within the caller's 32 lanes | unsafe |
    ///
    /// ## Not reported
    /// Empty statements, assembly for AMD GPUs or for a CPU, PTX in a branch that AMD skips, and
    /// PTX in a macro that only such branches use.
    "inline-ptx", check, once per Message
}

fn check(checker: &mut Checker<'_>) {
    let file = checker.file;
    let keywords = Assembly::KEYWORDS.iter().flat_map(|name| file.syntax().occurrences(name));
    let statements: Vec<_> = keywords.filter_map(Assembly::at).collect();
    let has_lane_masks = statements.iter().any(|asm| asm.template.contains("%lanemask"));
    let mut last_item: Option<(Item<'_>, bool)> = None;
    for assembly in &statements {
        let presence = file.presence(assembly.tokens);
        let Some(keyword) = assembly.tokens.first() else { continue };
        if !presence.may.meets(Builds::AMD_DEVICE) || !assembly::is_ptx(file, assembly) {
            continue;
        }
        if let Some(item) =
            keyword.item().filter(|&item| is_harmless_unless_used(checker.file, item, assembly))
        {
            let known = last_item.filter(|&(last, _)| last == item);
            let judged = known.unwrap_or_else(|| (item, uses::is_used_only_by_nvidia(file, item)));
            if last_item.insert(judged).1 {
                continue;
            }
        }
        let is_sure = presence.sure.meets(Builds::AMD_DEVICE);
        let severity = if is_sure { Severity::Error } else { Severity::Warning };
        let mut report = checker.report(severity, head(keyword), message(assembly));
        for rewrite in rewrite::rewrites(file, assembly, has_lane_masks) {
            report.fix(rewrite.level, rewrite.title(), || rewrite.edits(file, assembly));
        }
    }
}

/// `asm volatile`, as the statement may run over dozens of lines.
fn head(keyword: Token<'_>) -> hiplint_syntax::Tokens<'_> {
    keyword.through(keyword.next().filter(|next| next.is_identifier()).unwrap_or(keyword))
}

fn message(assembly: &Assembly<'_>) -> String {
    const PLUMBING: [&str; 4] = ["mov", "setp", "cvta", "selp"];
    let words =
        assembly.instructions().flatten().map(|word| word.strip_prefix('%').unwrap_or(word));
    let register =
        words.filter(|word| word.starts_with('%')).find(|r| ptx::counterpart(r).is_some());
    let register = register.or_else(|| rewrite::special_register(assembly));
    let is_plumbing =
        |opcode: &str| opcode.split('.').next().is_some_and(|o| PLUMBING.contains(&o));
    let opcode = assembly.opcodes().find(|opcode| !is_plumbing(opcode));
    let word = opcode.or(register).or(assembly.opcodes().next()).unwrap_or("asm");
    let end = word.match_indices('.').nth(1).map_or(word.len(), |(at, _)| at);
    let start =
        format!("The PTX `{}` does not assemble for AMD GPUs", word[..end].trim_end_matches('.'));
    match ptx::counterpart(word) {
        Some(portable) => format!("{start}: use {portable}"),
        None => start,
    }
}

/// The compiler never reads an unused macro, and does not assemble an unused inline function.
fn is_harmless_unless_used<'p>(file: File<'p>, item: Item<'p>, assembly: &Assembly<'_>) -> bool {
    let is_accepted = |constraint: &str| constraint.chars().all(|c| "=+&rni".contains(c));
    let is_inline = || {
        item.template_parameter_list().is_some()
            || item.specifiers().iter().any(|word| {
                word.is("static") || word.text().to_ascii_lowercase().contains("inline")
            })
    };
    item.kind() == ItemKind::Macro
        || !sides::is_kernel(file, item)
            && (assembly.operands.iter().all(|(constraint, _)| is_accepted(constraint))
                && is_inline())
}
