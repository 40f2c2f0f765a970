//! CUDA's names and headers in a file, and what becomes of them on AMD.
//!
//! | Question | Ask |
//! |---|---|
//! | Which of the vendor's names and headers does the file use, and where? | [`cuda_uses`] |
//! | Which of those uses does AMD's compiler get to see? | [`compiled_on_amd`] |
//! | What becomes of one on this file's route? | [`resolution`], [`name_on_amd`] |
//! | Which calls have arguments that HIP does not take? | [`mismatched_calls`], [`overloaded_calls`] |
//! | Does any code that is compiled with the file have such a name? | [`Neighbours`] |

mod calls;
mod liveness;
mod neighbours;
mod overloads;
mod pasted;
mod resolution;
mod scoped;
mod uses;

use hiplint_mappings::headers::{Header, Replacement};
use hiplint_mappings::names::{self, CudaName};
use hiplint_mappings::{Availability, Library, Version, errors};
use hiplint_project::Presence;
use hiplint_syntax::{Located, SourceFile, Span, Token};

pub use self::calls::{MismatchedCall, declaration_of, may_load_half, mismatched_calls, type_of};
pub use self::liveness::{Compiled, compiled_on_amd, conditions_around, is_compiled_on_amd};
pub use self::neighbours::Neighbours;
pub use self::overloads::{OverloadedCall, overloaded_calls};
pub use self::pasted::Paste;
pub use self::resolution::{Resolution, name_on_amd, resolution};
pub use self::scoped::method_call;
pub use self::uses::{cuda_uses, supplies, use_at, uses_of};

/// A name or a header of CUDA or one of its libraries.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Symbol<'p> {
    /// As a translator meets it: `cudaMalloc`, `cub::Sum`, `cuda_fp16.h`.
    pub text: &'p str,
    pub entry: Entry,
    /// `##` makes it of pieces that no translator knows.
    pub is_hidden: bool,
}

/// A symbol's row in the tables. A member of a namespace that HIP renames has the namespace's.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Entry {
    Name(CudaName),
    Header(Header),
}

impl Symbol<'_> {
    /// The CUDA name spelled `name`.
    pub fn named(name: &str) -> Option<Symbol<'static>> {
        names::cuda(name).map(Symbol::from)
    }

    /// HIP's spelling. It is empty for a header that HIP does not need.
    pub fn hip(self) -> Option<&'static str> {
        match self.entry {
            Entry::Name(name) => name.hip_name(),
            Entry::Header(header) => match header.hip {
                Replacement::Renamed(path) => Some(path),
                Replacement::Same => Some(header.path),
                Replacement::NotNeeded => Some(""),
                Replacement::Missing => None,
            },
        }
    }

    /// The part of it that [`Self::hip`] replaces: `cub` of `cub::Sum`.
    pub fn listed(self) -> &'static str {
        match self.entry {
            Entry::Name(name) => name.name,
            Entry::Header(header) => header.path,
        }
    }

    pub fn is_renamed(self) -> bool {
        self.hip().is_some_and(|hip| hip != self.listed())
    }

    pub fn is_header(self) -> bool {
        matches!(self.entry, Entry::Header(_))
    }

    pub fn is_error_code(self) -> bool {
        errors::by_name(self.text).is_some()
    }

    pub fn library(self) -> Library {
        match self.entry {
            Entry::Name(name) => name.library,
            Entry::Header(header) => header.library,
        }
    }

    pub fn availability(self, oldest: Version) -> Availability {
        match self.entry {
            Entry::Name(name) => name.availability(oldest),
            Entry::Header(header) => header.availability(oldest),
        }
    }

    pub fn advice(self) -> Option<&'static str> {
        match self.entry {
            Entry::Name(name) => name.advice(),
            Entry::Header(header) => header.advice(),
        }
    }

    /// What it has in common with the other names and headers of a feature that HIP lacks. The
    /// tables give those one advice, or one row for a whole folder or namespace.
    pub fn feature(self) -> &'static str {
        self.advice().unwrap_or(self.listed())
    }
}

impl<'p> Symbol<'p> {
    pub fn new(text: &'p str, entry: Entry) -> Self {
        Self { text, entry, is_hidden: false }
    }

    /// The part of it that a map entry replaces.
    pub fn renamed_part(self) -> &'p str {
        if self.is_header() { self.text } else { self.listed() }
    }

    /// Whether its counterpart can behave differently, so that a person should look.
    pub fn needs_a_look(self) -> bool {
        self.library() == Library::Device
            && self.text.to_ascii_lowercase().contains("fp8")
            && !self.is_header()
    }
}

impl From<CudaName> for Symbol<'static> {
    fn from(name: CudaName) -> Self {
        Self::new(name.name, Entry::Name(name))
    }
}

/// One place where a file uses a symbol.
#[derive(Debug, Clone, Copy)]
pub struct Use<'p> {
    pub symbol: Symbol<'p>,
    /// The name that a rename replaces, or a header's name with its quotes or angle brackets. For
    /// a pasted name, its first piece among the invocation's arguments.
    pub token: Token<'p>,
    pub presence: Presence,
    pub paste: Option<Paste<'p>>,
}

impl<'p> Located<'p> for Use<'p> {
    fn place(self) -> (&'p SourceFile, Span) {
        self.token.place()
    }
}
