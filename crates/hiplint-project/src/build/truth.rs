//! Whether something holds in a build whose options nobody has told us.

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Truth {
    #[default]
    No,
    /// Only if the user changes an option.
    OffByDefault,
    /// It hangs on the machine, or on something that cannot be followed.
    Maybe,
    /// Unless the user changes an option.
    OnByDefault,
    Yes,
}

impl Truth {
    pub fn and(self, other: Self) -> Self {
        self.min(other)
    }

    pub fn or(self, other: Self) -> Self {
        self.max(other)
    }

    /// `then` where `self` holds, and `otherwise` where it does not.
    pub fn select(self, then: Self, otherwise: Self) -> Self {
        self.and(then).or((!self).and(otherwise)).or(then.and(otherwise))
    }

    pub fn is_possible(self) -> bool {
        self > Self::No
    }

    /// It holds in a build with the default options.
    pub fn is_usual(self) -> bool {
        self >= Self::OnByDefault
    }

    /// The same outcome, where an option could change it.
    pub fn by_default(self) -> Self {
        self.clamp(Self::OffByDefault, Self::OnByDefault)
    }

    pub fn any(truths: impl IntoIterator<Item = Self>) -> Self {
        truths.into_iter().max().unwrap_or(Self::No)
    }
}

impl std::ops::Not for Truth {
    type Output = Self;

    fn not(self) -> Self {
        [Self::Yes, Self::OnByDefault, Self::Maybe, Self::OffByDefault, Self::No][self as usize]
    }
}

impl From<bool> for Truth {
    fn from(holds: bool) -> Self {
        if holds { Self::Yes } else { Self::No }
    }
}
