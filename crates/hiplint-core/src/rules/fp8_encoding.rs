use hiplint_mappings::fp8::{self, Encoding, SELECTORS};
use hiplint_mappings::targets::Target;
use hiplint_project::{Build, Builds};
use hiplint_semantic::fp8::{Spelling, conversion, ocp_limits, spellings};
use hiplint_semantic::sides;
use hiplint_semantic::sides::Side;

use super::{Checker, declare_rule};
use crate::Severity;

declare_rule! {
    /// Device code that converts 8-bit floats in an encoding that one of the targets lacks.
    ///
    /// ## Why it matters
    /// There are two encodings. CUDA's is OCP. FNUZ has an exponent bias one higher, no infinity, and
    /// an e4m3 maximum of 240 instead of 448, so OCP bytes that are read as FNUZ are halved.
    ///
    /// | GPU | Device code has |
    /// |---|---|
    /// | gfx942 | FNUZ only |
    /// | gfx950, gfx1200, gfx1201, gfx1250 | OCP only |
    /// | the others | both, in software |
    ///
    /// hipify turns CUDA's types into the FNUZ ones. The rule reports the first conversion in each
    /// function, and a limit of 448 in a file that gets FNUZ.
    ///
    /// ## Example
    /// ```cpp
    /// out[i] = __nv_fp8_e4m3(fminf(value, 448.0f));
    /// ```
    /// Choose by target:
    /// ```cpp
    /// #if HIP_FP8_TYPE_FNUZ && !HIP_FP8_TYPE_OCP
    /// using Fp8 = __hip_fp8_e4m3_fnuz;
    /// constexpr float kFp8Max = 240;
    /// #else
    /// using Fp8 = __hip_fp8_e4m3;
    /// constexpr float kFp8Max = 448;
    /// #endif
    /// ```
    ///
    /// ## Fix
    /// There is none: stored data and scales have to agree with the encoding too.
    ///
    /// ## Not reported
    /// Bytes that are only copied, host code, and files that choose the encoding by target.
    "fp8-encoding", check, once per Message
}

fn check(checker: &mut Checker<'_>) {
    let file = checker.file;
    let spellings = spellings(file);
    let has = |encoding| spellings.iter().any(|it| it.encoding == encoding);
    if spellings.is_empty()
        || (has(Encoding::Ocp) && has(Encoding::Fnuz))
        || SELECTORS.iter().any(|name| file.mentions(name))
    {
        return;
    }
    let mut conversions = Vec::new();
    for Spelling { name, encoding, builds } in &spellings {
        let lacks_it =
            |target: &&Target| fp8::only_encoding(target).is_some_and(|only| only != *encoding);
        let lacking: Builds = builds.targets().filter(lacks_it).map(Build::AmdDevice).collect();
        let is_swapped = *encoding == Encoding::Fnuz && fp8::encoding(name) == Some(Encoding::Ocp);
        for token in file.syntax().occurrences(name).filter(|_| is_swapped || !lacking.is_empty()) {
            let message = |builds: Builds| match is_swapped {
                true => format!(
                    "hipify turns `{name}` into an FNUZ type, which halves the values of CUDA's OCP bytes"
                ),
                false => format!(
                    "`{name}` has the {} encoding, which device code for {} lacks",
                    encoding.name(),
                    builds.target_names()
                ),
            };
            let found =
                conversion(file, token).filter(|&at| sides::side_at(file, at) != Side::Host);
            let affected =
                |at| file.presence(at).may & if is_swapped { Builds::AMD } else { lacking };
            conversions.extend(
                found.filter(|&at| !affected(at).is_empty()).map(|at| (at, message(affected(at)))),
            );
        }
    }
    conversions.sort_by_key(|(at, _)| at.span());
    conversions.dedup_by_key(|(at, _)| at.item());
    for (at, message) in conversions {
        checker.report(Severity::Warning, at, message);
    }
    if has(Encoding::Fnuz) {
        for limit in ocp_limits(file) {
            let message = "448 is the largest e4m3 value in OCP, but this file gets FNUZ on AMD GPUs, where it is 240";
            checker.report(Severity::Warning, limit, message);
        }
    }
}
