//! Whether a group keeps 32-lane warps, or may follow the hardware's width.
//!
//! Keeping 32 lanes gives NVIDIA's results whatever the code does, so it is the answer in doubt.

use hiplint_mappings::lanes;
use hiplint_project::Build;
use hiplint_semantic::lanes::support::NATIVE_MASK;
use hiplint_semantic::sides::Side;
use hiplint_semantic::{constants, sides};
use hiplint_syntax::{
    Expr, Item, ItemKind, Node, Role, StatementKind, Token, TokenKind, Tokens, literal,
};

use super::groups::{Group, Reach};
use super::links::Links;
use super::shapes::{Shape, Shapes};
use super::sites::{Kind, Site, is_for_amd};
use super::{meetings, totals};
use crate::{Finding, Location, Severity};

pub(super) enum Verdict<'p> {
    /// These 32-bit masks of all lanes are all that is wrong.
    Native(Vec<Node<'p>>),
    Keep32,
}

/// `is_unported` says that some of the group has never been built for AMD.
pub(super) fn decide<'p>(
    links: &Links<'p>,
    group: &Group<'p>,
    reach: &Reach<'p>,
    findings: &[Finding],
    is_unported: bool,
) -> Verdict<'p> {
    let is_raised = |rule: &str| {
        reach.findings(findings).any(|f| f.rule.name == rule && f.severity > Severity::Info)
    };
    if group.sites.iter().any(|site| site.kind == Kind::Pinned) || is_raised("hardcoded-warp-size")
    {
        return Verdict::Keep32;
    }
    // Code that builds for AMD means what it says there.
    let hides_mask = |site: &Site<'_>| {
        site.kind == Kind::Pasted
            && site.token.item().is_some_and(|item| item.tokens().has("_sync"))
    };
    if !is_unported && !group.sites.iter().any(hides_mask) && !is_raised("narrow-lane-mask") {
        return Verdict::Native(Vec::new());
    }
    // The support header has intrinsics that older releases of ROCm lack.
    let is_too_new = |finding: &Finding| {
        finding.rule.name == "unsupported-api"
            && group.sites.iter().any(|site| Location::of(site.token) == finding.location)
    };
    let shapes = Shapes { project: links.project, group };
    if (is_unported && reach.findings(findings).any(is_too_new))
        || meetings::across_branches(shapes).is_some()
    {
        return Verdict::Keep32;
    }
    let judge = Judge { links, reach, shapes };
    if reach.count_of_64(links.project).is_some() {
        // Its author has thought of 64 lanes. The rules report what else is left.
        let is_faulty = is_raised("narrow-lane-mask");
        return Verdict::Native(judge.full_masks().filter(|_| is_faulty).unwrap_or_default());
    }
    judge.full_masks().filter(|_| judge.suits_any_width()).map_or(Verdict::Keep32, Verdict::Native)
}

struct Judge<'a, 'p> {
    links: &'a Links<'p>,
    reach: &'a Reach<'p>,
    shapes: Shapes<'a, 'p>,
}

fn argument(site: Site<'_>, position: Option<usize>) -> Option<Node<'_>> {
    site.token.call()?.argument(position?)
}

impl<'p> Judge<'_, 'p> {
    fn sites(&self) -> impl Iterator<Item = Site<'p>> {
        self.shapes.group.sites.iter().copied()
    }

    /// The constant masks, unless the code treats any mask as 32 bits of its own.
    fn full_masks(&self) -> Option<Vec<Node<'p>>> {
        let (mut masks, mut active) = (Vec::new(), Vec::new());
        for site in self.sites().filter(|site| site.operation().is_some_and(|o| o.mask.is_some())) {
            let Some(mask) = argument(site, Some(0)) else {
                site.token.parenthesized().filter(|arguments| arguments.is_empty())?;
                continue;
            };
            match mask.as_call().and_then(|call| call.name()) {
                Some(name) if name.is("__activemask") || name.is(NATIVE_MASK) => active.push(name),
                _ if self.shapes.constant(mask)? as u32 == u32::MAX => masks.push(mask),
                _ => return None,
            }
        }
        let gives_bits = |site: Site<'p>| match site.kind {
            Kind::Operation(operation) => {
                use lanes::Kind::*;
                matches!(operation.kind, Ballot | LaneMask) && !active.contains(&site.token)
            }
            kind => matches!(kind, Kind::Register(_) | Kind::Pasted),
        };
        (!self.sites().any(gives_bits)).then_some(masks)
    }

    fn suits_any_width(&self) -> bool {
        let group = self.shapes.group;
        let kernels: Vec<Item<'p>> = group.kernels(self.links).collect();
        let launches: Vec<Token<'p>> =
            kernels.iter().flat_map(|&k| self.links.mentions(k).to_vec()).collect();
        let is_host = |site: Site<'p>| group.host_widths.contains(&site.token);
        if self.sites().all(|site| self.stays_in_32_lanes(site))
            || (kernels.is_empty() && self.sites().all(is_host))
        {
            return true;
        }
        let fills_waves = |&launch: &Token<'p>| {
            self.block_size(launch).is_some_and(|threads| threads % 64 == 0)
                || self.is_sized_by_width(launch)
        };
        let counts_in_32s = || self.reach.items.iter().any(|&item| self.counts_in_32s(item));
        if launches.iter().all(fills_waves) && totals::are_all_it_computes(self.shapes, &kernels) {
            return group.host_widths.is_empty() || !counts_in_32s();
        }
        // With no proof, the author must have left the width to the hardware.
        let is_left_open = if self.sites().all(|site| site.kind == Kind::Fixed) {
            true
        } else if launches.is_empty() {
            group.members.iter().all(|&item| self.has_no_hidden_launch(item))
        } else if self.sites().all(is_host)
            && !launches.iter().any(|&launch| self.sees_width(launch))
        {
            true
        } else {
            launches.iter().all(|&launch| self.is_sized_by_width(launch))
                && self.sites().all(|site| site.operation().is_none() || self.reduces_a_row(site))
        };
        is_left_open && !counts_in_32s()
    }

    fn follows_host_width(&self, tokens: Tokens<'p>) -> bool {
        tokens.iter().any(|token| self.shapes.group.host_widths.contains(&token))
    }

    fn sees_width(&self, launch: Token<'p>) -> bool {
        launch.statement().is_none_or(|statement| self.follows_host_width(statement.tokens()))
    }

    /// Whether the block follows the width that the host has read, and the grid allows for that.
    /// In `<<<n / 128, 4 * width>>>` it does not.
    fn is_sized_by_width(&self, launch: Token<'p>) -> bool {
        let configuration = launch.call().and_then(|call| call.configuration());
        let Some((grid, block)) = configuration.and_then(|c| c.argument(0).zip(c.argument(1)))
        else {
            return false;
        };
        let counts_rows = || {
            let mut kernels = self.shapes.group.kernels(self.links);
            kernels.all(|kernel| !kernel.tokens().text().contains("blockDim.x"))
        };
        self.follows_host_width(block.tokens())
            && (self.follows_host_width(grid.tokens()) || counts_rows())
    }

    /// Whether whole waves run it to reduce, or to share the result, where lanes stride by the width.
    fn reduces_a_row(&self, site: Site<'p>) -> bool {
        let Some(operation) = site.operation() else { return false };
        let operand = argument(site, operation.operand);
        let start =
            operand.and_then(|operand| operand.as_name()?.variable()?.initializer()?.root());
        let is_step = match operation.kind {
            lanes::Kind::ShuffleFrom => {
                operand.is_some_and(|lane| self.shapes.constant(lane) == Some(0))
            }
            lanes::Kind::ShuffleBy => {
                start.is_some_and(|start| self.shapes.of(start) == Shape::HalfWidth)
            }
            _ => self.stays_in_32_lanes(site),
        };
        let is_stride = |site: Site<'p>| site.kind == Kind::Width && site.token.follows("+=");
        is_step && self.sites().any(is_stride) && self.is_reached_by_whole_waves(site.token, 0)
    }

    /// A shuffle that reads the same thread for any width, or a barrier.
    fn stays_in_32_lanes(&self, site: Site<'p>) -> bool {
        let Some(operation) = site.operation() else { return false };
        let is_at_most = |position, most| {
            argument(site, position)
                .and_then(|node| self.shapes.constant(node))
                .is_some_and(|n| (0..=most).contains(&n))
        };
        operation.kind == lanes::Kind::Barrier
            || site.token.is("__activemask")
            || is_at_most(operation.width, 32)
            || (site.token.text().contains("xor") && is_at_most(operation.operand, 31))
    }

    /// The number of threads of a block of one dimension.
    fn block_size(&self, launch: Token<'p>) -> Option<i64> {
        let mut shape = block_shape(launch)?;
        if let Some(variable) = shape.as_name().and_then(Token::variable) {
            let is_changed = |name: Token<'_>| {
                name.precedes(".")
                    && name
                        .node()
                        .and_then(Node::parent)
                        .and_then(Node::parent)
                        .is_some_and(|n| matches!(n.expr(), Expr::Assign { .. }))
            };
            shape = variable.only_value().filter(|_| !variable.uses().any(is_changed))?;
        }
        if let Some(call) =
            shape.as_call().filter(|call| call.name().is_some_and(|name| name.is("dim3")))
        {
            shape = call.argument(0).filter(|_| call.argument(1).is_none())?;
        }
        constants::constant(self.links.project.file_of(launch), shape, Build::NvidiaHost)
    }

    /// Whether it is not a macro's kernel or a lambda, which are launched without being named.
    fn has_no_hidden_launch(&self, item: Item<'p>) -> bool {
        let file = self.links.project.file_of(item);
        match item.kind() {
            ItemKind::Function => sides::side(file, item) != Side::Host,
            ItemKind::Other => false,
            _ => !item.tokens().has("__global__"),
        }
    }

    /// Whether no test on the thread lets half a wave skip a shuffle or a vote.
    fn is_reached_by_whole_waves(&self, token: Token<'p>, depth: u32) -> bool {
        let Some(item) = token.item().filter(|_| depth < 4) else { return false };
        let exits = item.statements().filter(|s| {
            s.kind() == StatementKind::Return && s.tokens().span().end <= token.span().start
        });
        let mut tests = exits
            .chain(token.statement())
            .flat_map(|s| s.ancestors())
            .filter_map(|s| s.clause(Role::Condition));
        tests.all(|test| test.root().is_some_and(|test| self.shapes.is_uniform(test, true)))
            && (sides::is_kernel(self.links.project.file_of(item), item)
                || self
                    .links
                    .mentions(item)
                    .iter()
                    .all(|&call| self.is_reached_by_whole_waves(call, depth + 1)))
    }

    /// Whether the item has a number that goes with 32 lanes. A slot for each warp does not.
    fn counts_in_32s(&self, item: Item<'p>) -> bool {
        let file = self.links.project.file_of(item);
        let mut numbers = item.tokens().iter().filter(|token| token.kind() == TokenKind::Number);
        numbers.any(|number| {
            let is_shift = || {
                number.previous().is_some_and(|t| matches!(t.text(), "<<" | ">>" | "<<=" | ">>="))
            };
            let is_slots = || {
                let array = number.previous().filter(|open| open.is("[")).and_then(Token::previous);
                array
                    .and_then(Token::variable)
                    .is_some_and(|a| Some(a.name()) == array && a.ty().has("__shared__"))
            };
            let is_sign = match literal::integer(number.text()).map(|integer| integer.value) {
                Some(16 | 31 | 33) => true,
                Some(32) => !is_slots(),
                Some(5) => is_shift() || item.kind() != ItemKind::Function,
                _ => false,
            };
            is_sign && is_for_amd(file, number)
        })
    }
}

fn block_shape(launch: Token<'_>) -> Option<Node<'_>> {
    launch.call()?.configuration()?.argument(1)
}
