//! What one function does across lanes, and where it assumes their number.

use hiplint_syntax::{Item, Node, Token, Variable};
use rustc_hash::FxHashMap;

use super::value::{Fixed, Shape, Value};

/// What a call tells a function about its parameters. It is empty for a function read by itself.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub(super) struct Context<'p> {
    pub parameters: Vec<(Variable<'p>, Value<'p>)>,
    /// What a macro gets as `__VA_ARGS__`.
    pub rest: Vec<Value<'p>>,
    /// The name by which the launch makes each row of the block one wave.
    pub rows_of: Option<Token<'p>>,
}

impl Context<'_> {
    /// Forgets the arguments that are no width, thread, lane or warp.
    pub(super) fn keep_widths(&mut self) {
        let is_kept = |value: &Value<'_>| match value.shape {
            Shape::Written(_) => matches!(value.number, Some(32 | 64)),
            shape => shape != Shape::Unknown,
        };
        let values = self.parameters.iter_mut().map(|(_, value)| value).chain(&mut self.rest);
        values.filter(|value| !is_kept(value)).for_each(|value| *value = Value::default());
    }
}

#[derive(Debug, Default)]
pub struct Summary<'p> {
    pub evidence: Evidence<'p>,
    /// Its own, and those of its helpers that bear on it.
    pub assumptions: Vec<Assumption<'p>>,
    /// The assumptions that are wrong, also in what it calls or launches with numbers of its own.
    pub faults: Vec<Fault<'p>>,
    /// What it calls or launches that has to do with lanes.
    pub callees: Vec<Item<'p>>,
    pub(super) result: Value<'p>,
    /// What it leaves in the parameters at these positions, which are references.
    pub(super) outputs: Vec<(usize, Value<'p>)>,
    /// The variables that a macro declares for its user.
    pub(super) declared: Vec<(Variable<'p>, Value<'p>)>,
    pub(super) needs: LaunchNeeds<'p>,
    /// The expressions of which something is known. Only kept for the empty context.
    pub(super) values: FxHashMap<Node<'p>, Value<'p>>,
}

/// The first sign of each kind, as a token of the function itself.
#[derive(Debug, Default, Clone, Copy)]
pub struct Evidence<'p> {
    /// Threads are numbered, or strided, by the hardware's width.
    pub native: Option<Token<'p>>,
    /// An operation in which all lanes of the wave meet.
    pub wave: Option<Token<'p>>,
    /// A shuffle that takes the hardware's width, but whose distances decide which lanes meet.
    pub unpinned: Option<Token<'p>>,
    /// An operation that is told to stay within 32 lanes or fewer.
    pub pinned: Option<Token<'p>>,
    /// Threads share memory with no barrier of the block, so they must be in one wave.
    pub in_step: Option<Token<'p>>,
}

/// What a kernel relies on its launch for.
#[derive(Debug, Default, Clone)]
pub(super) struct LaunchNeeds<'p> {
    /// Shuffles from half of the hardware's width read every lane, so waves must be full.
    pub full_waves: Option<Token<'p>>,
    /// Each wave of the grid takes one piece of the work.
    pub wave_per_row: Option<Token<'p>>,
    /// A loop strides over the grid, so that its size does not matter.
    pub strides_over_grid: bool,
    /// It knows which wave of the block a thread is in.
    pub numbers_waves: bool,
    /// Loops over an array with a slot for each wave: their bounds, and the values of those.
    pub slot_loops: Vec<(Node<'p>, i64)>,
    /// Where each thread of the grid stores what it has made from other lanes' values.
    pub per_thread_result: Option<Token<'p>>,
}

/// A number that is used as the size of a warp.
#[derive(Debug, Clone, Copy)]
pub struct Assumption<'p> {
    pub size: Fixed<'p>,
    pub purpose: Purpose,
    pub bond: Bond,
}

/// How closely a number is seen to be tied to the hardware's lanes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Bond {
    /// It splits the threads into groups, which may only tile the data.
    Tiles,
    /// It picks a leader, or gives each group a slot of shared memory.
    Organizes,
    /// It meets a lane operation, the result of one, or a lane of the hardware's.
    Meets,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Lane,
    LastLane,
    WarpNumber,
    WarpCount,
    /// Threads from a number of warps.
    Scale,
    /// A test for the first warp, or for a block of one, around cross-lane work.
    FirstWarp,
    /// The step of a loop that the lanes share.
    Stride,
    /// The first or last distance of a loop of shuffles.
    ShuffleLoop,
    /// The longest distance of an unrolled series of shuffles.
    ShuffleStep,
    /// The longest distance of a sum through shared memory.
    SharedStep,
    /// The size of an array with a slot for each lane.
    LaneArray,
    /// The width that an operation is given.
    Width,
    /// A block's width in a launch.
    BlockWidth,
    /// A number of threads that fills warps, and leaves a wave half full.
    PartialWave,
    /// A grid with one warp for each piece of the work.
    Grid,
    /// A block whose threads each store a result that the width decides.
    Grouping,
    /// A `static_assert` of the width.
    Assertion,
    /// Harmless alone, but it must change when the others do: the 31 of `(n + 31) / 32`.
    Companion,
}

#[derive(Debug, Clone, Copy)]
pub struct Fault<'p> {
    pub assumption: Assumption<'p>,
    /// What follows the hardware's width, or works across the real wave.
    pub evidence: Token<'p>,
    /// The same function takes the hardware's width elsewhere, so the two disagree for certain.
    pub is_certain: bool,
}

impl<'p> Evidence<'p> {
    /// What makes it wrong to count in 32s on a GPU with 64 lanes.
    pub fn spanning(self) -> Option<Token<'p>> {
        let is_deliberate = self.pinned.is_some() && self.unpinned.is_none() && self.wave.is_none();
        self.native.filter(|_| !is_deliberate).or(self.wave)
    }

    pub fn operation(self) -> Option<Token<'p>> {
        self.wave.or(self.unpinned).or(self.pinned)
    }

    /// Whether an operation may bring in values from anywhere in the wave.
    pub(super) fn mixes_wave(self) -> bool {
        self.wave.or(self.unpinned).is_some()
    }

    pub fn is_empty(self) -> bool {
        self.native.or(self.operation()).or(self.in_step).is_none()
    }

    pub(super) fn inherit(&mut self, callee: Self, at: Token<'p>) {
        // A helper that pins its operations may consult the width to do so.
        self.native = self.native.or(callee.native.and(callee.spanning()).map(|_| at));
        self.wave = self.wave.or(callee.wave.map(|_| at));
        self.unpinned = self.unpinned.or(callee.unpinned.map(|_| at));
        self.in_step = self.in_step.or(callee.in_step.map(|_| at));
        self.pinned = self.pinned.or(callee.pinned.map(|_| at));
    }
}

impl Purpose {
    /// Whether it says how far a reduction or a scan reaches.
    pub fn is_reach(self) -> bool {
        matches!(self, Self::ShuffleLoop | Self::ShuffleStep | Self::SharedStep)
    }
}
