//! Whether, and since when, HIP has something.

use std::fmt;
use std::str::FromStr;

use crate::Version;

/// What HIP has in place of a CUDA name or header.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Counterpart {
    Renamed(&'static str),
    /// HIP has it under the same name.
    Same,
    /// No ROCm release that we know of has it.
    Missing,
}

impl Counterpart {
    pub(crate) fn from_cell(cell: &'static str) -> Self {
        match cell {
            "=" => Self::Same,
            "-" => Self::Missing,
            name => Self::Renamed(name),
        }
    }

    /// HIP's spelling of what CUDA calls `cuda`.
    pub(crate) fn spelling(self, cuda: &'static str) -> Option<&'static str> {
        match self {
            Self::Renamed(name) => Some(name),
            Self::Same => Some(cuda),
            Self::Missing => None,
        }
    }
}

/// The first ROCm release that has something. It displays as "ROCm 7.1".
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct FirstRelease {
    pub version: Version,
    /// False if this is only the first release that we could read: it may have come a little
    /// sooner. It then displays as "ROCm 10.0 at the latest".
    pub exact: bool,
}

impl fmt::Display for FirstRelease {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "ROCm {}{}", self.version, if self.exact { "" } else { " at the latest" })
    }
}

impl FromStr for FirstRelease {
    type Err = String;

    /// Reads `7.1`, or `<=10.0`.
    fn from_str(text: &str) -> Result<Self, String> {
        let bound = text.strip_prefix("<=");
        Ok(Self { version: bound.unwrap_or(text).parse()?, exact: bound.is_none() })
    }
}

/// Whether a project can count on something in the ROCm releases that it supports.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Availability {
    Always,
    /// The oldest supported releases lack it.
    From(FirstRelease),
    Never,
}

impl Availability {
    pub(crate) fn of(hip: Counterpart, since: Option<FirstRelease>, oldest: Version) -> Self {
        match since {
            _ if hip == Counterpart::Missing => Self::Never,
            Some(first) if first.version > oldest => Self::From(first),
            _ => Self::Always,
        }
    }
}
