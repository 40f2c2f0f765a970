//! Release numbers of ROCm, CUDA and PyTorch.

use std::fmt;
use std::str::FromStr;

/// A release, to the minor number: patch releases add and remove no names.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Version {
    pub major: u16,
    pub minor: u16,
}

impl Version {
    pub const fn new(major: u16, minor: u16) -> Self {
        Self { major, minor }
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.major, self.minor)
    }
}

impl FromStr for Version {
    type Err = String;

    /// Reads `7`, `7.1` or `7.1.2`.
    fn from_str(text: &str) -> Result<Self, String> {
        let numbers: Result<Vec<u16>, _> = text.split('.').map(str::parse).collect();
        match numbers.as_deref() {
            Ok(&[major]) => Ok(Self::new(major, 0)),
            Ok(&[major, minor] | &[major, minor, _]) => Ok(Self::new(major, minor)),
            _ => Err(format!("`{text}` is not a release number such as `7.1`")),
        }
    }
}
