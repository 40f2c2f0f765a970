//! The language server.
//!
//! One thread takes the client's messages in order and stores each edit at once. All analysis runs
//! on other threads, on the newest text, and a result that an edit has overtaken is dropped.
//!
//! This crate is internal to hiplint. Its Rust API may change in any release.

mod actions;
mod analysis;
mod backend;
mod cancellation;
mod capabilities;
mod changes;
mod diagnostics;
mod documents;
mod faults;
mod help;
mod hints;
mod indexing;
mod markdown;
mod positions;
mod projects;
mod reports;
mod session;
mod settings;
mod threads;
mod transport;
mod uri;
mod watching;

use std::process::ExitCode;

use tower_lsp_server::{LspService, gen_lsp_types as lsp};

use backend::Backend;

/// Serves one client on standard input and output, until it says `exit` or goes away.
pub fn run() -> ExitCode {
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_time()
        .thread_stack_size(threads::STACK_BYTES)
        .build();
    let runtime = match runtime {
        Ok(runtime) => runtime,
        Err(error) => {
            eprintln!("error: cannot start the server: {error}");
            return ExitCode::from(2);
        }
    };
    let (service, socket) = LspService::build(Backend::new)
        .custom_method("hiplint/explain", Backend::explain)
        .custom_method("hiplint/prepareChange", Backend::prepare_change)
        .custom_method("hiplint/writeChange", Backend::write_change)
        .finish();
    let code = runtime.block_on(transport::serve(service, socket));
    // Nobody is left to read what a running analysis finds.
    runtime.shutdown_background();
    code
}
