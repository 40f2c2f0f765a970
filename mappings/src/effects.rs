//! What the language's and the vendors' own functions do, as far as a lost branch is judged by it.

/// Whether it only checks, prints or hints, so that a kernel's result does not depend on it.
pub fn is_incidental(name: &str) -> bool {
    is_assertion(name)
        || prints(name)
        || matches!(
            name,
            "__syncwarp"
                | "__builtin_assume"
                | "__nanosleep"
                | "cudaGridDependencySynchronize"
                | "cudaTriggerProgrammaticLaunchCompletion"
        )
}

pub fn is_assertion(name: &str) -> bool {
    matches!(name, "assert" | "static_assert")
}

pub fn prints(name: &str) -> bool {
    matches!(name, "printf" | "fprintf" | "vprintf" | "vfprintf")
}

/// Whether the code after it does not run.
pub fn stops(name: &str) -> bool {
    matches!(
        name,
        "throw"
            | "abort"
            | "exit"
            | "terminate"
            | "__assert_fail"
            | "__trap"
            | "__builtin_trap"
            | "__builtin_unreachable"
            | "__brkpt"
    )
}

/// Whether device code cannot use this part of the language or its library.
pub fn needs_the_host(name: &str) -> bool {
    matches!(
        name,
        "throw"
            | "try"
            | "thread_local"
            | "cout"
            | "cerr"
            | "fprintf"
            | "exit"
            | "rand"
            | "getenv"
            | "string"
            | "vector"
            | "mutex"
            | "lock_guard"
            | "chrono"
    )
}

/// Whether PTX only speeds up, or waits for, what a fallback does at once.
pub fn is_ptx_hint(assembly: &str) -> bool {
    let hints =
        ["prefetch", "griddepcontrol", "setmaxnreg", "commit_group", "wait_group", "wait_all"];
    hints.into_iter().any(|hint| assembly.contains(hint))
}
