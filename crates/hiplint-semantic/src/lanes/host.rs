//! What the host's code says of a kernel's warps, apart from the launches that the reader follows.

use hiplint_mappings::lanes::MODULE_LAUNCHES;
use hiplint_mappings::qualifiers::HIP_LAUNCH;
use hiplint_project::Build;
use hiplint_syntax::{Call, Item, ItemKind, Node, Token, Variable, limits, literal};

use super::reader::constructor_arguments;
use super::summary::{Assumption, Bond, Fault, Purpose};
use super::value::{Fixed, Literal};
use super::verdicts::is_chosen_for_amd;
use super::{Lanes, widths};
use crate::constants;

impl<'p> Lanes<'p> {
    /// The `THREADS / 32` by which the host repeats the count of warps of a kernel that is wrong.
    pub(super) fn repeated_counts(&self, item: Item<'p>) -> Vec<Fault<'p>> {
        let is_dividend = |name: &Token<'p>| name.is_identifier() && divisor(*name).is_some();
        let repeat = |name: Token<'p>| {
            let scope =
                self.file.own_scope().flat_map(|(file, _)| file.syntax().occurrences(name.text()));
            let mut users =
                scope.filter(is_dividend).filter_map(Token::item).take(limits::HEADER_MENTIONS);
            let user = users.find(|&user| {
                let is_wrong = |fault: &Fault<'p>| fault.assumption.size.lanes == 32;
                user != item
                    && self.is_lane_code(user)
                    && self.summary(user).faults.iter().any(is_wrong)
            })?;
            let (site, value) = divisor(name)?;
            let size = Fixed { lanes: 32, literal: Literal { node: site, value }, site };
            let assumption =
                Assumption { size, purpose: Purpose::WarpCount, bond: Bond::Organizes };
            Some(Fault { assumption, evidence: user.name()?, is_certain: false })
        };
        if item.kind() != ItemKind::Function || !self.sees_lanes() {
            return Vec::new();
        }
        let dividends =
            item.tokens().iter().filter(is_dividend).filter(|name| name.variable().is_none());
        dividends.filter(|&name| self.is_on_host(name)).filter_map(repeat).collect()
    }

    /// The file's constants that are 32 for NVIDIA and 64 for AMD, and by which the host sizes the
    /// blocks of a kernel that it loads. Such a kernel is out of sight, and counts warps.
    pub fn host_scales(&self) -> Vec<Fault<'p>> {
        let fault = |item: Item<'p>| {
            let node = item.value_node().filter(|node| widths::is_only(node.tokens(), 64))?;
            let (name, literal) = (item.name()?.text(), Literal { node, value: 64 });
            (self.file.presence(item).on_amd() && is_chosen_for_amd(self, literal)).then_some(())?;
            let users = self.file.dependents().filter(|file| file.mentions(name));
            let uses = users.flat_map(|file| file.syntax().occurrences(name));
            let uses = uses.filter(|it| it.declared_item().is_none() && it.variable().is_none());
            let uses: Vec<Token<'p>> = uses.take(limits::HEADER_MENTIONS).collect();
            let evidence = uses.into_iter().find(|&used| self.scales_block(used))?;
            let size = Fixed { lanes: 64, literal, site: evidence.node().unwrap_or(node) };
            let assumption = Assumption { size, purpose: Purpose::Scale, bond: Bond::Organizes };
            Some(Fault { assumption, evidence, is_certain: false })
        };
        widths::candidates(self.file).filter_map(fault).collect()
    }

    /// Whether the name is a factor of something that its file launches a loaded kernel's blocks with.
    fn scales_block(&self, factor: Token<'p>) -> bool {
        let file = self.file.of(factor);
        let is_launch = |name: Token<'p>| {
            let aliases = file
                .definitions(name.text())
                .into_iter()
                .filter_map(|it| it.item.value()?.single());
            aliases.chain([name]).any(|name| MODULE_LAUNCHES.contains(&name.text()))
        };
        let is_block_width = |used: Token<'p>| {
            let around =
                used.node().into_iter().flat_map(|node| [node].into_iter().chain(node.ancestors()));
            let argument = around.filter_map(Node::as_argument).next();
            argument
                .is_some_and(|(call, position)| position == 4 && call.name().is_some_and(is_launch))
        };
        // The variable or member that the product initializes, or is assigned to.
        let before = std::iter::successors(factor.previous(), |it| it.previous())
            .take(limits::CONSTANT_TOKENS);
        let holder = before
            .take_while(|it| !it.is(";"))
            .find(|it| it.is("=") || it.is("("))
            .and_then(Token::previous);
        let carriers = holder.into_iter().flat_map(|it| file.syntax().occurrences(it.text()));
        (factor.follows("*") || factor.precedes("*"))
            && carriers.chain([factor]).any(is_block_width)
    }

    /// The most threads that a kernel's launches in its own file give a block, if all are known.
    pub(super) fn largest_block(&self, kernel: Item<'p>) -> Option<i64> {
        let name = kernel.name().filter(|_| kernel.kind() == ItemKind::Function)?;
        let mentions = self.file.of(name).syntax().occurrences(name.text());
        let launches = mentions.filter(|it| it.declared_item().is_none());
        let blocks = launches.map(|launch| self.threads(block_of(launch)?));
        blocks.collect::<Option<Vec<i64>>>()?.into_iter().max()
    }

    /// The size of a block that is given as a number or as a `dim3`.
    fn threads(&self, block: Node<'p>) -> Option<i64> {
        let variable = block.as_name().and_then(Token::variable);
        let is_kept =
            |it: &Variable<'p>| it.uses().all(|used| !used.precedes(".") && !used.precedes("="));
        let written: Vec<Node<'p>> = match variable {
            Some(variable) => Some(variable).filter(is_kept)?.initializer()?.roots().collect(),
            None => vec![block],
        };
        let mut axes =
            written.into_iter().flat_map(|it| constructor_arguments(it).unwrap_or(vec![it]));
        axes.try_fold(1, |all: i64, axis| {
            all.checked_mul(constants::constant(self.file, axis, Build::AmdHost)?)
        })
    }
}

/// The block's shape in the launch of a kernel's name, by brackets or by HIP's macro.
fn block_of(kernel: Token<'_>) -> Option<Node<'_>> {
    if let Some(configuration) = kernel.call().and_then(Call::configuration) {
        return configuration.argument(1);
    }
    let mut calls = kernel.node()?.ancestors().filter_map(Node::as_call);
    calls.find(|call| call.name().is_some_and(|name| name.is(HIP_LAUNCH)))?.argument(2)
}

/// The number after a name that divides it by 32, and its value.
fn divisor(dividend: Token<'_>) -> Option<(Node<'_>, i64)> {
    let operator = dividend.next()?;
    let wanted = match operator.text() {
        "/" => 32,
        ">>" => 5,
        _ => return None,
    };
    let number = operator.next()?;
    literal::integer(number.text()).filter(|it| it.value == wanted)?;
    Some((number.node()?, wanted.cast_signed()))
}
