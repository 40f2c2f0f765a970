//! Whether code runs on the host, the device or both.

use hiplint_project::{Builds, File};
use hiplint_syntax::{Item, ItemKind, StatementKind, Token, Tokens};

use crate::symbols;

/// How many macros may stand between a function and its `__device__`.
const MAX_MACRO_DEPTH: u32 = 4;
const DEVICE_ONLY_NAMES: [&str; 5] =
    ["threadIdx", "blockIdx", "blockDim", "__syncthreads", "__shared__"];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Side {
    Host,
    Device,
    Both,
    /// A macro's body or a declaration outside functions: it depends on who uses it.
    Open,
}

impl Side {
    /// The passes in which such code is turned into instructions.
    pub fn builds(self) -> Builds {
        match self {
            Self::Host => Builds::HOST,
            Self::Device => Builds::DEVICE,
            Self::Both | Self::Open => Builds::HOST | Builds::DEVICE,
        }
    }
}

#[derive(Clone, Copy, Default)]
struct Qualifiers {
    host: bool,
    device: bool,
    global: bool,
}

impl Qualifiers {
    fn side(self) -> Option<Side> {
        match (self.host, self.device || self.global) {
            (true, true) => Some(Side::Both),
            (true, false) => Some(Side::Host),
            (false, true) => Some(Side::Device),
            (false, false) => None,
        }
    }
}

/// Where the code at a token runs.
pub fn side_at<'p>(file: File<'p>, token: Token<'p>) -> Side {
    let Some(item) = token.item() else { return Side::Open };
    let blocks = token.statement().into_iter().flat_map(|statement| statement.ancestors());
    let mut lambdas = blocks.filter_map(|statement| match statement.kind() {
        StatementKind::Lambda | StatementKind::Block => statement.tokens().last()?.partner(),
        _ => None,
    });
    lambdas.find_map(|brace| lambda_side(file, brace)).unwrap_or_else(|| side(file, item))
}

/// Where an item's code runs, apart from its lambdas.
pub fn side<'p>(file: File<'p>, item: Item<'p>) -> Side {
    let is_function = matches!(item.kind(), ItemKind::Function | ItemKind::Prototype);
    let qualified = |item: Item<'p>| qualifiers(file, item.specifiers(), 0).side();
    let declared = || {
        let name = item.name().filter(|name| is_function && name.follows("::"))?;
        symbols::resolve(file, name).iter().find_map(|definition| qualified(definition.item))
    };
    if let Some(side) = qualified(item).or_else(declared) {
        return side;
    }
    // An include that cannot be followed may hide the qualifier, but not these.
    let in_device_lambda = |token: Token<'p>| is_function && is_in_lambda(file, token);
    let mut device_names =
        DEVICE_ONLY_NAMES.iter().flat_map(|name| item.tokens().occurrences(name));
    if device_names.any(|t| !t.is_member() && t.variable().is_none() && !in_device_lambda(t)) {
        Side::Device
    } else if !is_function {
        Side::Open
    } else if item.specifiers().has("constexpr") {
        Side::Both
    } else {
        Side::Host
    }
}

pub fn is_kernel<'p>(file: File<'p>, item: Item<'p>) -> bool {
    matches!(item.kind(), ItemKind::Function | ItemKind::Prototype)
        && qualifiers(file, item.specifiers(), 0).global
}

fn is_in_lambda<'p>(file: File<'p>, token: Token<'p>) -> bool {
    let around = token.statement().into_iter().flat_map(|statement| statement.ancestors());
    around
        .filter_map(|s| s.tokens().last()?.partner())
        .any(|brace| lambda_side(file, brace).is_some())
}

/// What `[=] __device__ (int i)` or `MY_LAMBDA(int i)` before this brace says.
fn lambda_side<'p>(file: File<'p>, brace: Token<'p>) -> Option<Side> {
    let is_suffix =
        |token: &Token<'_>| token.is_identifier() || matches!(token.text(), "->" | "::");
    let before =
        |token: Token<'p>| std::iter::successors(token.previous(), |token| token.previous());
    let close = before(brace).find(|token| !is_suffix(token)).filter(|token| token.is(")"))?;
    let words = before(close.partner()?).take_while(|token| token.is_identifier());
    let (last, first) = (words.clone().next()?, words.last()?);
    let is_statement = matches!(last.text(), "if" | "for" | "while" | "switch" | "constexpr");
    (!is_statement).then(|| qualifiers(file, first.through(last), 0).side()).flatten()
}

fn qualifiers<'p>(file: File<'p>, words: Tokens<'p>, depth: u32) -> Qualifiers {
    let mut all = Qualifiers::default();
    for word in words.outside_templates().filter(|token| token.is_identifier()) {
        let found = match word.text() {
            "__host__" => Qualifiers { host: true, ..all },
            "__device__" | "__shared__" | "__constant__" => Qualifiers { device: true, ..all },
            "__global__" | "__launch_bounds__" => Qualifiers { global: true, ..all },
            text if depth < MAX_MACRO_DEPTH && may_be_macro(text) => {
                macro_qualifiers(file, word, depth)
            }
            _ => continue,
        };
        all = all.with(found);
    }
    all
}

fn macro_qualifiers<'p>(file: File<'p>, name: Token<'p>, depth: u32) -> Qualifiers {
    const LONGEST_BODY: usize = 24;
    let definitions = symbols::resolve(file, name);
    let macros = definitions.iter().filter(|d| d.item.kind() == ItemKind::Macro);
    let bodies = macros.filter_map(|d| d.item.value()).filter(|body| body.len() <= LONGEST_BODY);
    if !definitions.is_empty() {
        return bodies
            .take(4)
            .fold(Qualifiers::default(), |all, body| all.with(qualifiers(file, body, depth + 1)));
    }
    // A library's macro, which we can only judge by its name.
    let has = |wanted: &[&str]| name.text().split('_').any(|word| wanted.contains(&word));
    let is_both = has(&["HD", "HOSTDEVICE", "LAMBDA", "FUNCTION"]);
    Qualifiers {
        host: is_both || has(&["HOST"]),
        device: is_both || has(&["DEVICE", "DEV", "DINLINE"]),
        global: has(&["GLOBAL", "KERNEL"]),
    }
}

impl Qualifiers {
    fn with(self, other: Self) -> Self {
        Self {
            host: self.host || other.host,
            device: self.device || other.device,
            global: self.global || other.global,
        }
    }
}

fn may_be_macro(word: &str) -> bool {
    let is_known = matches!(word, "__forceinline__" | "__inline__" | "__noinline__" | "__half");
    word.len() > 1
        && !is_known
        && (word.starts_with('_') || !word.bytes().any(|b| b.is_ascii_lowercase()))
}
