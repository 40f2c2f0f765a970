use hiplint_mappings::device::is_image_function;
use hiplint_project::{Build, Builds};
use hiplint_semantic::symbols;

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
        for token in file.syntax().occurrences(name) {
            let is_call = token.call().is_some_and(|call| call.receiver().is_none());
            let own = symbols::resolve(file, token);
            let replaced = own.iter().fold(Builds::NONE, |all, it| all | it.presence.may);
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
