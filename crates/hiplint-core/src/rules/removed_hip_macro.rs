use hiplint_mappings::Version;
use hiplint_mappings::platform::{self, PlatformMacro};
use hiplint_syntax::{Token, limits};

use super::{Checker, declare_rule};
use crate::{Edit, File, FixLevel, Severity, edits, fix};

declare_rule! {
    /// A macro that the HIP compiler no longer defines.
    ///
    /// ## Why it matters
    /// A test of a removed macro is false, with no warning, so an AMD build takes the branch that
    /// was meant for NVIDIA.
    ///
    /// | Macro | Removed in | Instead |
    /// |---|---|---|
    /// | `__HIP_PLATFORM_HCC__`, `__HCC__`, `__HIP_ROCclr__` | ROCm 6.0 | `__HIP_PLATFORM_AMD__` |
    /// | `__HIP_PLATFORM_NVCC__` | ROCm 6.0 | `__HIP_PLATFORM_NVIDIA__` |
    /// | `__AMDGCN_WAVEFRONT_SIZE`, `__AMDGCN_WAVEFRONT_SIZE__` | ROCm 7.2 | `warpSize`, or a test of `__GFX9__` |
    ///
    /// The wavefront macros read as 0 in an `#if`, and do not compile in an expression. It is an
    /// error if the oldest supported ROCm lacks the macro, and a warning if only later ones do.
    ///
    /// ## Example
    /// ```cpp
    /// #ifdef __HIP_PLATFORM_HCC__
    /// ```
    /// Write:
    /// ```cpp
    /// #ifdef __HIP_PLATFORM_AMD__
    /// ```
    ///
    /// ## Fix
    /// Renames a platform macro, which is safe. For `__HCC__` and `__HIP_ROCclr__` that is unsafe,
    /// since the code may be for that compiler or runtime alone. A wavefront macro is replaced by
    /// one of the file's own that has the same value in every pass. That is unsafe: on the host it is
    /// 64 whatever the GPU, as it always was.
    ///
    /// ## Not reported
    /// A test that has the new name beside it or in another branch, code for older releases under a
    /// test of the version, and a macro that the project or its build defines.
    "removed-hip-macro", check, once per Message
}

const WAVE_SIZE: &str = "TARGET_WAVE_SIZE";

fn check(checker: &mut Checker<'_>) {
    let file = checker.file;
    for name in platform::REMOVED {
        let uses = file.syntax().occurrences(name).filter(|&token| is_read(file, token));
        let uses: Vec<_> = uses.filter(|&token| !has_alternative(file, token)).collect();
        if uses.is_empty() || file.supplies_macro(name) {
            continue;
        }
        match platform::find(name) {
            Some(PlatformMacro::Removed { since, instead }) => {
                uses.iter().for_each(|&token| report_platform(checker, token, since, instead));
            }
            _ => report_wave_size(checker, &uses),
        }
    }
}

fn is_read<'p>(file: File<'p>, token: Token<'p>) -> bool {
    let presence = file.presence(token);
    let is_compiled =
        if token.text().contains("NVCC") { presence.on_nvidia() } else { presence.on_amd() };
    // `#ifndef X` around `#define X` chooses no code.
    let branch = token.directive().and_then(|own| file.syntax().branch_at(own.span().end));
    let is_default = token.text().starts_with("__HIP_PLATFORM_")
        && branch
            .and_then(|branch| branch.guarded_definition())
            .is_some_and(|name| name.is(token.text()));
    is_compiled && !is_default && !token.follows("define") && !token.follows("undef")
}

/// Whether the conditional that tests the macro, or one around it, also knows newer releases.
fn has_alternative<'p>(file: File<'p>, token: Token<'p>) -> bool {
    use PlatformMacro::*;
    let is_newer =
        |name: Token<'_>| match (platform::find(token.text()), platform::find(name.text())) {
            (Some(WavefrontSize), Some(AmdArchitecture | RocmVersion { .. })) => true,
            (Some(Removed { instead, .. }), Some(other)) => {
                platform::find(instead) == Some(other)
                    || (other == AmdDevice && token.is("__HCC__"))
            }
            _ => false,
        };
    let syntax = file.syntax();
    let own = token.directive().filter(|directive| directive.keyword().contains("if"));
    let innermost = syntax.branch_at(own.map_or(token.span().start, |own| own.span().end));
    let is_wave_size = platform::find(token.text()) == Some(WavefrontSize);
    let around = std::iter::successors(innermost, |branch| branch.parent());
    let mut around =
        around.take(if is_wave_size { limits::NEIGHBOURING_BRANCHES } else { own.iter().len() });
    around.any(|branch| {
        let earlier = std::iter::successors(branch.previous(), |it| it.previous())
            .take(limits::NEIGHBOURING_BRANCHES);
        let later =
            std::iter::successors(Some(branch), |it| it.next()).take(limits::NEIGHBOURING_BRANCHES);
        let mut tests = earlier.chain(later).map(|branch| branch.directive().operands());
        tests.any(|operands| operands.iter().any(is_newer))
    })
}

fn severity(file: File<'_>, since: Version) -> Severity {
    if file.settings().rocm >= since { Severity::Error } else { Severity::Warning }
}

fn report_platform<'p>(checker: &mut Checker<'p>, token: Token<'p>, since: Version, instead: &str) {
    let is_renamed = token.text().starts_with("__HIP_PLATFORM_");
    let (severity, level) = match is_renamed {
        true => (severity(checker.file, since), FixLevel::Safe),
        false => (Severity::Warning, FixLevel::Unsafe),
    };
    let vendor = if instead.contains("AMD") { "AMD" } else { "NVIDIA" };
    let name = token.text();
    let message =
        format!("ROCm {since} removed `{name}`, so this test no longer finds {vendor} builds");
    let edits = || Some([edits::replace(token, instead)]);
    checker.report(severity, token, message).fix(level, format!("Test `{instead}`"), edits);
}

fn report_wave_size<'p>(checker: &mut Checker<'p>, uses: &[Token<'p>]) {
    let (file, since) = (checker.file, platform::WAVEFRONT_SIZE_REMOVED);
    let title = "Take the wave size from the target's family";
    let fix = (checker.wants(FixLevel::Unsafe).then(|| own_wave_size(file, uses)).flatten())
        .and_then(|edits| fix::make_fix(file.project(), title, FixLevel::Unsafe, edits));
    for &token in uses {
        let is_tested = token.directive().is_some_and(|own| own.keyword().contains("if"));
        let effect = match is_tested {
            true => "silently takes the wrong branch",
            false if is_under_own_test(file, token) => continue,
            false => "does not compile",
        };
        let name = token.text();
        let message = format!("ROCm {since} removed `{name}`, so from that release this {effect}");
        checker.report(severity(file, since), token, message).shared_fix(fix.clone());
    }
}

/// The test is reported, and keeps this use from being compiled.
fn is_under_own_test<'p>(file: File<'p>, token: Token<'p>) -> bool {
    let branch = file.syntax().branch_at(token.span().start);
    branch.is_some_and(|branch| branch.directive().operands().has(token.text()))
}

fn own_wave_size<'p>(file: File<'p>, uses: &[Token<'p>]) -> Option<Vec<Edit>> {
    let definition = format!(
        "#if defined(__GFX8__) || defined(__GFX9__) || (defined(__HIP__) && !defined(__HIP_DEVICE_COMPILE__))\n\
         #define {WAVE_SIZE} 64\n#elif defined(__HIP__)\n#define {WAVE_SIZE} 32\n#endif\n"
    );
    let mut edits: Vec<_> = uses.iter().map(|&token| edits::replace(token, WAVE_SIZE)).collect();
    let first_use = uses.iter().map(|token| token.span().start).min()?;
    match file.definitions(WAVE_SIZE).first() {
        Some(own) if file.of(own.item).mentions("__GFX8__") => {}
        Some(_) => return None,
        None => {
            let preamble = edits::insert_in_preamble(file, &definition);
            let at_start = || edits::replace(file.at(crate::Span::at(0)), &definition);
            edits.push(if preamble.location.span.start <= first_use {
                preamble
            } else {
                at_start()
            });
        }
    }
    Some(edits)
}
