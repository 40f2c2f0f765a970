use hiplint_mappings::names::{self, Kind};
use hiplint_project::{Build, Builds};

use super::{Checker, declare_rule};
use crate::Severity;

declare_rule! {
    /// A texture or surface access in code for a GPU that has no texture unit.
    ///
    /// ## Why it matters
    /// gfx942, gfx950 and gfx1250 have no image instructions. For them HIP marks `tex1Dfetch`, `tex2D`,
    /// `surf2Dwrite` and all their kin as unavailable, and the build fails.
    ///
    /// ## Example
    /// ```cpp
    /// float value = tex1Dfetch<float>(texture, i);
    /// ```
    /// Pass the pointer as well, and load through it:
    /// ```cpp
    /// #if __HIP_NO_IMAGE_SUPPORT
    /// float value = data[i];
    /// #else
    /// float value = tex1Dfetch<float>(texture, i);
    /// #endif
    /// ```
    /// On the host, `hipDeviceAttributeImageSupport` says whether a texture can be created.
    ///
    /// ## Fix
    /// There is none: the kernel needs the memory behind the texture, and must do any filtering itself.
    ///
    /// ## Not reported
    /// Projects whose `targets` all have textures, branches that the others skip, and a project's own
    /// functions of these names.
    "texture-fetch", check, once per Rule
}

fn check(checker: &mut Checker<'_>) {
    let file = checker.file;
    let without = file.settings().targets.iter().filter(|target| !target.has_textures);
    let without: Builds = without.map(|&target| Build::AmdDevice(target)).collect();
    for name in file.syntax().names().filter(|name| !without.is_empty() && is_image_function(name))
    {
        let own = file.definitions(name);
        let replaced = own.iter().fold(Builds::NONE, |all, it| all | it.presence.may);
        for token in file.syntax().occurrences(name) {
            let is_call = (token.precedes("(") || token.precedes("<")) && !token.is_member();
            let failing = (file.presence(token).may & without) - replaced;
            if is_call && !failing.is_empty() {
                let targets = failing.target_names();
                let message = format!(
                    "`{name}` does not compile for {targets}, where there is no texture unit"
                );
                checker.report(Severity::Error, token, message);
            }
        }
    }
}

fn is_image_function(name: &str) -> bool {
    let shape = name.strip_prefix("tex").or_else(|| name.strip_prefix("surf"));
    shape.is_some_and(|shape| shape.starts_with(['1', '2', '3', 'C']))
        && names::cuda(name).is_some_and(|known| known.kind == Kind::Function)
}
