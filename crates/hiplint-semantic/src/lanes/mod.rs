//! What code does with the lanes of a warp, and where it assumes their number.
//!
//! | Module | Answers |
//! |---|---|
//! | `widths` | Which names follow the hardware's width, and which fix it at 32 or 64? |
//! | `operations` | What does a function do across lanes, itself and through what it calls? |
//! | `meaning` | Is this value a thread index, a lane, a warp's number or a count of them? |
//! | `assumptions` | Which numbers stand for the warp size? |
//! | `verdicts` | Which of those are wrong, given what else the code does? |
//! | `masks` | Where does a lane mask have too few bits? |
//! | `splits` | Which branches part the lanes of one wave? |
//! | `waits` | Where do lanes of one wave wait for each other? |

mod assumptions;
mod bits;
mod contexts;
mod masks;
mod meaning;
mod naming;
mod operations;
mod purposes;
mod relevance;
mod splits;
mod summary;
pub mod support;
mod verdicts;
mod waits;
mod widths;

use std::cell::{OnceCell, RefCell};
use std::hash::Hash;
use std::rc::Rc;

use hiplint_project::{Builds, File, Route};
use hiplint_syntax::{Item, ItemKind, Located, Node, Token, TokenKind, Variable};
use rustc_hash::FxHashMap;

pub use self::assumptions::{Assumption, Form, Purpose};
pub use self::contexts::{ConstantContext, constant_context, constant_use};
pub use self::masks::{MaskFault, MaskFaultKind};
pub use self::meaning::Meaning;
pub use self::operations::{Argument, Extent, Operation};
pub use self::summary::{Evidence, Summary};
pub use self::verdicts::{ConstantFault, WidthFault};
pub use self::waits::{Wait, WaitKind};
pub use self::widths::{FixedWidth, NativeWidth, WidthUse};
use crate::sides::Side;
use crate::{sides, symbols};

/// The warp facts as one file sees them. They can be asked about items in other files too.
pub struct Warps<'p> {
    pub file: File<'p>,
    relevance: OnceCell<relevance::Relevance>,
    widths: OnceCell<widths::Table<'p>>,
    file_evidence: OnceCell<Option<Token<'p>>>,
    summaries: Memo<Item<'p>, Rc<Summary<'p>>>,
    /// The summary of all that has nothing to do with lanes.
    idle: Rc<Summary<'p>>,
    callees: Memo<operations::CalleeKey<'p>, Rc<[Item<'p>]>>,
    meanings: Memo<Variable<'p>, Option<Meaning>>,
    assumptions: Memo<Item<'p>, Rc<[Assumption<'p>]>>,
    mask_faults: Memo<Item<'p>, Rc<[MaskFault<'p>]>>,
}

impl<'p> Warps<'p> {
    pub fn new(file: File<'p>) -> Self {
        Self {
            file,
            relevance: OnceCell::new(),
            widths: OnceCell::new(),
            file_evidence: OnceCell::new(),
            summaries: Memo::default(),
            idle: Rc::default(),
            callees: Memo::default(),
            meanings: Memo::default(),
            assumptions: Memo::default(),
            mask_faults: Memo::default(),
        }
    }

    /// The file's functions, macros and constants, or none if nothing that it sees has to do with lanes.
    pub fn bodies(&self) -> impl Iterator<Item = Item<'p>> + use<'p> {
        let items = self.sees_lanes().then(|| self.file.syntax().items()).into_iter().flatten();
        items.filter(|&item| {
            matches!(item.kind(), ItemKind::Function | ItemKind::Macro)
                || widths::is_constant_like(item)
        })
    }

    /// For a header, the nearest code elsewhere that uses one of its constants which `is_suspect`.
    /// A fault in that use stands in the header, so checking the header alone has to find it.
    pub fn users_elsewhere(
        &self,
        is_suspect: impl Fn(Item<'p>, Node<'p>) -> bool,
    ) -> Vec<Item<'p>> {
        const MAX_CONSTANTS: usize = 16;
        const MAX_USES: usize = 8;
        let file = self.file;
        let items = (file.is_header() && self.sees_lanes()).then(|| file.syntax().items());
        let is_number = |item: &Item<'p>| {
            item.parameter_list().is_none()
                && widths::is_constant_like(*item)
                && item.value().is_some_and(|value| {
                    value.len() <= 6 && value.iter().any(|t| t.kind() == TokenKind::Number)
                })
        };
        let constants = items.into_iter().flatten().filter(is_number);
        let suspects = constants.filter(|&item| {
            item.value_node().is_some_and(|value| is_suspect(item, value))
                && file.presence(item).on_amd()
        });
        let is_elsewhere = |&token: &Token<'p>| {
            file.of(token) != file && file.of(token).route() != Route::NvidiaOnly
        };
        let uses = suspects
            .take(MAX_CONSTANTS)
            .flat_map(|item| symbols::references(file, item).filter(is_elsewhere).take(MAX_USES));
        let mut users: Vec<Item<'p>> = uses.filter_map(Token::item).collect();
        users.dedup();
        users
    }

    /// Whether only the host runs the code at a token. A macro that launches a kernel is such code.
    pub fn is_on_host(&self, token: Token<'p>) -> bool {
        let launches = |item: Item<'p>| item.kind() == ItemKind::Macro && item.tokens().has("<<<");
        sides::side_at(self.file, token) == Side::Host || token.item().is_some_and(launches)
    }

    /// The AMD builds that may compile a handle.
    pub fn amd_builds(&self, handle: impl Located<'p>) -> Builds {
        self.file.presence(handle).may & Builds::AMD
    }
}

/// Answers that are worked out once.
struct Memo<K, V> {
    known: RefCell<FxHashMap<K, V>>,
    depth: std::cell::Cell<u32>,
}

impl<K, V> Default for Memo<K, V> {
    fn default() -> Self {
        Self { known: RefCell::default(), depth: 0.into() }
    }
}

impl<K: Copy + Eq + Hash, V: Clone + Default> Memo<K, V> {
    /// How many answers may wait on each other: calls within calls, or variables set by variables.
    const MAX_DEPTH: u32 = 32;

    /// A question that leads back to itself, or too far down, gets the default answer.
    fn get(&self, key: K, work: impl FnOnce() -> V) -> V {
        if let Some(known) = self.known.borrow().get(&key) {
            return known.clone();
        }
        if self.depth.get() >= Self::MAX_DEPTH {
            return V::default();
        }
        self.known.borrow_mut().insert(key, V::default());
        self.depth.update(|depth| depth + 1);
        let value = work();
        self.depth.update(|depth| depth - 1);
        self.known.borrow_mut().insert(key, value.clone());
        value
    }
}
