use hiplint_semantic::cuda_folders;

use super::{Checker, declare_rule};
use crate::{PathPattern, Severity};

declare_rule! {
    /// A folder full of CUDA's names, in a project that builds for AMD and is not seen to need it.
    ///
    /// ## Why it matters
    /// A project that builds for AMD cannot be compiling ten or more names there that only CUDA
    /// has. So the folder gets this one note, in place of a finding for each name, and `--fix`
    /// leaves it alone. Faults about warps are still reported in code that both vendors share.
    ///
    /// ## What to do
    /// Say which it is in `hiplint.toml`. Either setting ends the note.
    ///
    /// ```toml
    /// [routes]
    /// "src/cuda" = "nvidia-only"  # AMD never compiles it
    /// "src/solver" = "cuda"       # it is yet to be ported: show the work
    /// ```
    ///
    /// ## Not reported
    /// - Files that the build is known to compile for AMD. Each fault in them is an error.
    /// - Files that the build is known to keep from AMD.
    /// - Projects with no build for AMD, where all of the code is work ahead.
    "cuda-only-folder", check
}

fn check(checker: &mut Checker<'_>) {
    let file = checker.file;
    let Some(first) = cuda_folders::cuda_folder(file) else { return };
    let Some(((own, _), (start, _))) =
        cuda_folders::cuda_only_uses(file).zip(cuda_folders::cuda_only_uses(first))
    else {
        return;
    };
    let (folder, pattern) = match file.folder() {
        "" => ("The project's top folder".to_owned(), PathPattern::literal(first.path())),
        folder => (format!("`{folder}`"), PathPattern::literal(folder)),
    };
    let message = format!(
        "{folder} is full of names that only CUDA has, so it is taken not to be built for AMD. \
         In `[routes]`, set {pattern:?} to \"nvidia-only\" if that is so, or to {:?} to see its faults",
        first.route().name()
    );
    checker
        .report(Severity::Info, first.at(start), message)
        .related(file.at(own), "This file has such names too");
}
