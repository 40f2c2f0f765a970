//! Every error code of the CUDA runtime, the CUDA driver and HIP. Success counts as one.
//!
//! ```
//! use hiplint_mappings::errors::{self, Api};
//!
//! let code = errors::by_number(Api::Runtime, 2).unwrap();
//! assert_eq!((code.name, code.message), ("cudaErrorMemoryAllocation", Some("out of memory")));
//! assert_eq!(code.on_hip().unwrap().name, "hipErrorOutOfMemory");
//! ```

use std::str::FromStr;

pub use crate::explanation::Explanation;
use crate::table::{Row, Table, table};
use crate::{Library, explanation, names};

static CODES: Table = table!("errors", 0);

/// One of the three enums of error codes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Api {
    Runtime,
    Driver,
    Hip,
}

impl Api {
    pub const ALL: [Self; 3] = [Self::Runtime, Self::Driver, Self::Hip];

    /// The enum's type.
    pub fn type_name(self) -> &'static str {
        match self {
            Self::Runtime => "cudaError_t",
            Self::Driver => "CUresult",
            Self::Hip => "hipError_t",
        }
    }

    /// The headers that declare the enum, the usual one first.
    pub fn headers(self) -> &'static [&'static str] {
        match self {
            Self::Runtime => &["cuda_runtime.h", "cuda_runtime_api.h", "driver_types.h"],
            Self::Driver => &["cuda.h"],
            Self::Hip => &["hip/hip_runtime.h", "hip/hip_runtime_api.h"],
        }
    }

    /// The enum that has this name or tag.
    pub fn of_type(name: &str) -> Option<Self> {
        match name {
            "cudaError_t" | "cudaError" => Some(Self::Runtime),
            "CUresult" | "cudaError_enum" => Some(Self::Driver),
            "hipError_t" => Some(Self::Hip),
            _ => None,
        }
    }

    /// The enum that one of the vendors' functions returns.
    pub fn returned_by(function: &str) -> Option<Self> {
        let is_hip = function.starts_with("hip");
        let cuda = if is_hip { names::hip(function).next() } else { names::cuda(function) }?;
        let returns_code = cuda.kind == names::Kind::Function
            && cuda.name.starts_with("cu")
            && !cuda.name.starts_with("cudaGetError")
            && !cuda.name.starts_with("cudaCreateChannelDesc");
        match cuda.library {
            Library::Runtime | Library::Driver if is_hip => Some(Self::Hip),
            Library::Runtime => Some(Self::Runtime),
            Library::Driver => Some(Self::Driver),
            _ => None,
        }
        .filter(|_| returns_code)
    }

    /// Such as "CUDA runtime".
    pub fn title(self) -> &'static str {
        match self {
            Self::Runtime => "CUDA runtime",
            Self::Driver => "CUDA driver",
            Self::Hip => "HIP",
        }
    }
}

impl FromStr for Api {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let api = Self::ALL.into_iter().find(|api| api.type_name() == text);
        api.ok_or_else(|| format!("no error type `{text}`"))
    }
}

/// One enumerator.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct ErrorCode {
    pub name: &'static str,
    pub api: Api,
    pub number: u32,
    /// What the vendor's `GetErrorString` returns. `None` if no library that we can call
    /// has a text for this code.
    pub message: Option<&'static str>,
}

impl ErrorCode {
    fn from_row(mut row: Row) -> Self {
        Self {
            name: row.text(),
            api: row.parsed(),
            number: row.parsed(),
            message: row.optional_text(),
        }
    }

    /// HIP's counterpart of a CUDA code, if it has one. A HIP code is its own.
    pub fn on_hip(&self) -> Option<Self> {
        match self.api {
            Api::Hip => Some(*self),
            _ => by_name(names::cuda(self.name)?.hip_name()?),
        }
    }

    /// The code of `api` that stands for the same error.
    pub fn in_api(&self, api: Api) -> Option<Self> {
        if api == self.api {
            return Some(*self);
        }
        match (self.api, api) {
            (_, Api::Hip) => self.on_hip(),
            (Api::Hip, _) => {
                let mut codes = all().filter(|code| code.api == api);
                codes.find(|code| code.on_hip().is_some_and(|hip| hip.number == self.number))
            }
            // NVIDIA's two enums agree on their numbers.
            _ => by_number(api, self.number),
        }
    }

    /// What it means. Every code has this, and shares it with its twins in the other enums.
    pub fn explanation(&self) -> Option<Explanation> {
        Api::ALL.into_iter().find_map(|api| explanation::find(self.in_api(api)?.name))
    }

    /// The other names that this enum has for the same number. As `case` labels they would clash.
    pub fn aliases(&self) -> impl Iterator<Item = Self> + use<> {
        let Self { name, api, number, .. } = *self;
        all().filter(move |code| code.api == api && code.number == number && code.name != name)
    }
}

pub fn by_name(name: &str) -> Option<ErrorCode> {
    CODES.get(name).next().map(ErrorCode::from_row)
}

/// The code with this number. Of several names, it has the one that `GetErrorName` gives.
pub fn by_number(api: Api, number: u32) -> Option<ErrorCode> {
    all().find(|code| code.api == api && code.number == number)
}

/// CUDA's code with this number and HIP's counterpart of it, if HIP gives that another number.
pub fn renumbered(number: u32) -> Option<(ErrorCode, ErrorCode)> {
    [Api::Runtime, Api::Driver].into_iter().find_map(|api| {
        let cuda = by_number(api, number)?;
        Some((cuda, cuda.on_hip().filter(|hip| hip.number != number)?))
    })
}

/// The codes whose message contains `fragment`, in the same letter case, as `strstr` would find it.
pub fn by_message_fragment(fragment: &str) -> impl Iterator<Item = ErrorCode> {
    all().filter(move |code| code.message.is_some_and(|message| message.contains(fragment)))
}

/// The runtime's codes, then the driver's, then HIP's, each in numeric order.
pub fn all() -> impl Iterator<Item = ErrorCode> {
    CODES.all().map(ErrorCode::from_row)
}
