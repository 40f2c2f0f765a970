//! The compiler passes that a file goes through, and which of them see a piece of it.

use std::ops::{BitAnd, BitOr, BitOrAssign, Sub};

use hiplint_mappings::targets::{TARGETS, Target};

use crate::Settings;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Build {
    NvidiaHost,
    NvidiaDevice,
    AmdHost,
    /// Not a real pass: AMD, if tests of CUDA's version and architecture could go either way.
    /// It tells a branch that such a test drops from one that the author fenced off.
    AmdUnguarded,
    AmdDevice(&'static Target),
}

impl Build {
    const FIXED: [Self; 4] =
        [Self::NvidiaHost, Self::NvidiaDevice, Self::AmdHost, Self::AmdUnguarded];

    pub fn is_nvidia(self) -> bool {
        matches!(self, Self::NvidiaHost | Self::NvidiaDevice)
    }
}

/// A set of builds.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Builds(u64);

impl Builds {
    pub const NONE: Self = Self(0);
    pub const NVIDIA: Self = Self(0b11);
    pub const AMD_HOST: Self = Self(0b100);
    pub const AMD_DEVICE: Self = Self(!0b1111);
    pub const AMD: Self = Self(Self::AMD_HOST.0 | Self::AMD_DEVICE.0);
    pub const HOST: Self = Self(0b101);
    pub const DEVICE: Self = Self(0b10 | Self::AMD_DEVICE.0);

    /// Every build of a project with these settings.
    pub fn all(settings: &Settings) -> Self {
        let devices = settings.targets.iter().map(|&target| Build::AmdDevice(target));
        Build::FIXED.into_iter().chain(devices).collect()
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub fn contains(self, build: Build) -> bool {
        self.meets(build.into())
    }

    pub fn meets(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    pub fn iter(self) -> impl Iterator<Item = Build> + Clone {
        let mut rest = self.0;
        std::iter::from_fn(move || {
            let bit = rest.trailing_zeros() as usize;
            rest &= rest.wrapping_sub(1);
            let device = || TARGETS.get(bit - Build::FIXED.len()).map(Build::AmdDevice);
            Build::FIXED.get(bit).copied().or_else(device)
        })
    }

    /// The AMD GPUs whose device pass is in the set.
    pub fn targets(self) -> impl Iterator<Item = &'static Target> + Clone {
        self.iter().filter_map(|build| match build {
            Build::AmdDevice(target) => Some(target),
            _ => None,
        })
    }

    /// The device passes for AMD GPUs with this many lanes.
    pub fn with_lanes(self, lanes: u32) -> Self {
        self.targets().filter(|target| target.lanes == lanes).map(Build::AmdDevice).collect()
    }

    /// Its AMD GPUs for a message: `gfx90a and gfx942`.
    pub fn target_names(self) -> String {
        match self.targets().map(|target| target.name).collect::<Vec<_>>().as_slice() {
            [] => "AMD GPUs".to_owned(),
            [only] => (*only).to_owned(),
            [others @ .., last] => format!("{} and {last}", others.join(", ")),
        }
    }
}

impl From<Build> for Builds {
    fn from(build: Build) -> Self {
        Self(match build {
            Build::NvidiaHost => 0b1,
            Build::NvidiaDevice => 0b10,
            Build::AmdHost => 0b100,
            Build::AmdUnguarded => 0b1000,
            Build::AmdDevice(target) => {
                TARGETS.iter().position(|t| std::ptr::eq(t, target)).map_or(0, |at| 0b10000 << at)
            }
        })
    }
}

impl FromIterator<Build> for Builds {
    fn from_iter<I: IntoIterator<Item = Build>>(builds: I) -> Self {
        builds.into_iter().fold(Self::NONE, |set, build| set | build.into())
    }
}

impl BitAnd for Builds {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl BitOr for Builds {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitOrAssign for Builds {
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

impl Sub for Builds {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }
}

/// Yes, no or maybe, for each build.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Presence {
    /// The builds that may compile it.
    pub may: Builds,
    /// Those of them that compile it whatever the unknown macros are.
    pub sure: Builds,
}

impl Presence {
    pub fn surely(builds: Builds) -> Self {
        Self { may: builds, sure: builds }
    }

    pub fn on_amd(self) -> bool {
        self.may.meets(Builds::AMD)
    }

    pub fn on_nvidia(self) -> bool {
        self.may.meets(Builds::NVIDIA)
    }

    /// AMD skips it because of a test of CUDA's version, architecture, compiler or headers.
    pub fn is_dropped(self) -> bool {
        !self.on_amd() && self.may.contains(Build::AmdUnguarded)
    }

    /// The author keeps it from AMD with a test of the platform.
    pub fn is_fenced(self) -> bool {
        self.on_nvidia() && !self.on_amd() && !self.is_dropped()
    }

    pub fn and(self, other: Self) -> Self {
        Self { may: self.may & other.may, sure: self.sure & other.sure }
    }

    pub fn or(self, other: Self) -> Self {
        Self { may: self.may | other.may, sure: self.sure | other.sure }
    }

    /// Where `self` holds and `other` does not.
    pub fn unless(self, other: Self) -> Self {
        Self { may: self.may - other.sure, sure: self.sure - other.may }
    }
}
