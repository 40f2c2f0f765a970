//! What an integer is to the lanes of a wave, and where the size in it comes from.

use hiplint_syntax::{Item, ItemKind, Node, Token};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Value<'p> {
    pub shape: Shape<'p>,
    /// What it is in every thread on every AMD GPU.
    pub number: Option<i64>,
    /// It was made from what other lanes hold.
    pub crosses: bool,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub enum Shape<'p> {
    #[default]
    Unknown,
    /// A number that is, or derives from, a literal which may stand for a width.
    Written(Literal<'p>),
    /// The hardware's width, and the name that gave it.
    Width(Form, Token<'p>),
    /// Some other function of the hardware's width.
    OfWidth,
    /// It goes up by one from each thread to the next. `in_grid` if `blockIdx` is part of it.
    Thread {
        in_grid: bool,
    },
    /// The size of the block.
    Threads,
    /// `blockIdx`, or a multiple of it.
    Block,
    /// The size of the grid, or a multiple of it.
    Blocks,
    Lane(Size<'p>),
    /// A lane with an offset, such as the start of a strided loop.
    FromLane(Size<'p>),
    Warp {
        size: Size<'p>,
        in_grid: bool,
    },
    /// Something divided by a width. `of_block` if that is the block's size.
    Warps {
        size: Size<'p>,
        of_block: bool,
    },
    /// A warp's number, or a count of warps, times the width.
    WholeWarps(Size<'p>),
    /// The variable of a loop that halves or doubles its way through a warp.
    Distance(Size<'p>),
    /// The variable of a loop that counts up to this bound.
    Counter(Node<'p>),
    /// Whether a thread is a chosen lane of its warp.
    Leader(Size<'p>),
    /// The greater of something and a warp's size.
    AtLeast(Fixed<'p>),
    /// Whether the width is a particular one.
    WidthTest,
    /// An unknown amount times 32.
    Times32,
    /// An unknown amount, in parts of this many.
    Parts(i64),
}

/// How many threads the code takes to be one warp.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Size<'p> {
    Native(Token<'p>),
    Fixed(Fixed<'p>),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Fixed<'p> {
    /// 32 or 64.
    pub lanes: u32,
    pub literal: Literal<'p>,
    /// Where the number is put to that use, perhaps through a name.
    pub site: Node<'p>,
}

/// A constant expression as its author wrote it: `32`, `0x1f`, `1 << 5`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Literal<'p> {
    pub node: Node<'p>,
    pub value: i64,
}

/// How a number derives from the width.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Form {
    Whole,
    LessOne,
    Half,
    Logarithm,
    /// `~(width - 1)`.
    Complement,
}

impl Form {
    const WRITTEN: [Self; 4] = [Self::Whole, Self::LessOne, Self::Half, Self::Logarithm];

    fn of(self, lanes: u32) -> i64 {
        let lanes = i64::from(lanes);
        match self {
            Self::Whole => lanes,
            Self::LessOne => lanes - 1,
            Self::Half => lanes / 2,
            Self::Logarithm => lanes.ilog2().into(),
            Self::Complement => -lanes,
        }
    }

    /// The form in which these two numbers give the width of a narrow and of a wide GPU.
    fn of_pair(a: i64, b: i64) -> Option<Self> {
        Self::WRITTEN.into_iter().find(|form| (form.of(32), form.of(64)) == (a.min(b), a.max(b)))
    }
}

impl<'p> Literal<'p> {
    /// Whether a number is worth tracing: a form of a width, or threads that leave a wave half full.
    pub fn is_telling(value: i64) -> bool {
        value % 64 == 32
            || Form::WRITTEN.iter().any(|form| [32, 64].map(|l| form.of(l)).contains(&value))
    }

    /// The macro, constant or enumerator whose value it is.
    pub fn constant(self) -> Option<Item<'p>> {
        let item = self.node.clause().item();
        let is_in_value = item.value().is_some_and(|value| value.contains(self.node.first_token()));
        let takes_nothing = item.parameter_list().is_none_or(|list| list.is_empty());
        let is_whole = item.kind() != ItemKind::Function && item.value_node().is_some();
        let is_only_result =
            item.statements().nth(1).is_none() && self.node.wrapped().parent().is_none();
        (is_in_value && takes_nothing && (is_whole || is_only_result) && self.is_selected())
            .then_some(item)
    }

    /// Whether no arithmetic stands around it.
    fn is_selected(self) -> bool {
        let is_arithmetic =
            |node: Node<'_>| matches!(node.expr(), hiplint_syntax::Expr::Binary { .. });
        !self.node.ancestors().any(is_arithmetic)
    }
}

impl Fixed<'_> {
    /// How the literal itself derives from the width, if it is that simple.
    pub fn form(self) -> Option<Form> {
        Form::WRITTEN.into_iter().find(|form| form.of(self.lanes) == self.literal.value)
    }
}

impl<'p> Size<'p> {
    pub fn is_native(self) -> bool {
        matches!(self, Self::Native(_))
    }

    /// Its lanes on a GPU that has 64.
    pub fn lanes_when_wide(self) -> u32 {
        match self {
            Self::Native(_) => 64,
            Self::Fixed(fixed) => fixed.lanes,
        }
    }
}

impl<'p> From<Shape<'p>> for Value<'p> {
    fn from(shape: Shape<'p>) -> Self {
        Self { shape, ..Self::default() }
    }
}

impl<'p> Value<'p> {
    pub const CROSSING: Self = Self { shape: Shape::Unknown, number: None, crosses: true };

    /// A number that is written at `node`.
    pub fn written(value: i64, node: Node<'p>) -> Self {
        let is_telling = Literal::is_telling(value);
        let shape =
            if is_telling { Shape::Written(Literal { node, value }) } else { Shape::Unknown };
        Self { shape, number: Some(value), crosses: false }
    }

    pub fn is_known(self) -> bool {
        self.shape != Shape::Unknown || self.number.is_some()
    }

    /// Whether it differs between neighbouring threads, by one.
    pub fn counts_threads(self) -> bool {
        matches!(self.shape, Shape::Thread { .. } | Shape::Lane(_) | Shape::FromLane(_))
    }

    pub fn follows_width(self) -> bool {
        match self.shape {
            Shape::Width(..) | Shape::OfWidth => true,
            Shape::Warps { size, .. } | Shape::WholeWarps(size) => size.is_native(),
            _ => false,
        }
    }

    /// The size of a warp, if this is one in the given form. It is used at `site`.
    pub fn size(self, form: Form, site: Node<'p>) -> Option<Size<'p>> {
        match self.shape {
            Shape::Width(own, name) => (own == form).then_some(Size::Native(name)),
            Shape::Written(literal) => {
                let lanes =
                    [32, 64].into_iter().find(|&lanes| Some(form.of(lanes)) == self.number)?;
                Some(Size::Fixed(Fixed { lanes, literal, site }))
            }
            _ => None,
        }
    }

    /// What is known of a value that may be either. Whoever chooses between 32 and 64, at `chooser`,
    /// is taken to choose the hardware's width.
    pub fn or(self, other: Self, chooser: Token<'p>) -> Self {
        let crosses = self.crosses || other.crosses;
        let pair = self.number.zip(other.number).and_then(|(a, b)| Form::of_pair(a, b));
        let shape = match (self.shape, other.shape) {
            _ if self.number.is_some() && self.number == other.number => {
                return Self { crosses, ..self };
            }
            _ if let Some(form) = pair.filter(|&form| form != Form::Half) => {
                Shape::Width(form, chooser)
            }
            (Shape::Written(_), Shape::Written(_)) => Shape::Unknown,
            (a, b) if std::mem::discriminant(&a) == std::mem::discriminant(&b) => a,
            (width @ (Shape::Width(..) | Shape::OfWidth), _)
            | (_, width @ (Shape::Width(..) | Shape::OfWidth)) => width,
            (rounded @ Shape::WholeWarps(_), _) if other.number.is_some() => rounded,
            (_, rounded @ Shape::WholeWarps(_)) if self.number.is_some() => rounded,
            _ => Shape::Unknown,
        };
        Self { shape, number: None, crosses }
    }
}
