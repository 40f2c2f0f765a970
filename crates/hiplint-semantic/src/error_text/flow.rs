//! Finds the searches that may be about an error: those that an error's text flows to, and those
//! for a literal that some error's text holds.

use hiplint_mappings::error_texts::Getter;
use hiplint_mappings::strings::{self, copies_argument, effect_of_function, effect_of_method};
use hiplint_project::File;
use hiplint_syntax::limits::WRAPPER_TOKENS;
use hiplint_syntax::{
    Call, Expr, Item, ItemKind, Node, Role, Token, TokenKind, Variable, limits, literal,
};
use rustc_hash::FxHashSet;

use super::wording::may_be_about_an_error;
use super::{Search, Tracer};
use crate::calls;

impl<'p> Tracer<'p> {
    /// Some may stand in other files, in functions that this one hands a text to.
    pub fn searches(&mut self) -> Vec<Search<'p>> {
        let mut flow = Flow::new(self.file);
        for (file, _) in self.file.own_scope() {
            let getters = Getter::ALL.iter().filter(|getter| file.mentions(getter.name));
            let mentions = getters.flat_map(|getter| file.syntax().occurrences(getter.name));
            for name in
                mentions.filter(|name| file == self.file || name.item().is_some_and(may_be_wrapper))
            {
                flow.pending_names.push(name);
            }
        }
        flow.run();
        let literals = self.file.syntax().tokens_of_kind(TokenKind::String);
        flow.candidates.extend(literals.filter_map(search_for_literal));
        let mut seen = FxHashSet::default();
        flow.candidates.retain(|&node| seen.insert(node));
        flow.candidates.into_iter().filter_map(|node| self.search(node)).collect()
    }
}

fn may_be_wrapper(item: Item<'_>) -> bool {
    let Some(body) = item.value().filter(|body| body.len() <= WRAPPER_TOKENS) else {
        return false;
    };
    match item.kind() {
        ItemKind::Macro => !body.has(";"),
        _ => !item.specifiers().has("void") && body.has("return"),
    }
}

/// The call or comparison that takes a literal, if it may be a search for an error's words.
fn search_for_literal(token: Token<'_>) -> Option<Node<'_>> {
    let before = std::iter::successors(token.previous(), |token| token.previous());
    let after = std::iter::successors(token.next(), |token| token.next());
    let callees = after.clone().take(limits::SEARCH_TOKENS).filter_map(|t| t.partner()?.previous());
    let is_operand = before.take(4).chain(after.take(2)).any(|t| t.is("==") || t.is("!="));
    let text = literal::string(token.text()).filter(|text| text.len() < 2 * WRAPPER_TOKENS)?;
    let is_candidate = is_operand
        || callees
            .take(3)
            .any(|name| name.is_identifier() && strings::search(name.text()).is_some());
    if !is_candidate || !may_be_about_an_error(text.trim_matches(['^', '$', '.', '*'])) {
        return None;
    }
    let is_copy = |node: &Node<'_>| match node.expr() {
        Expr::Call(call) => call.name().is_some_and(|name| copies_argument(name.text())),
        Expr::Parentheses(_) | Expr::Cast { .. } => true,
        _ => false,
    };
    token.node()?.ancestors().find(|node| !is_copy(node))
}

/// Errs on the side of following too much: each candidate is traced back afterwards.
struct Flow<'p> {
    file: File<'p>,
    pending: Vec<Node<'p>>,
    seen: FxHashSet<Node<'p>>,
    /// The variables, fields and wrappers whose mentions have been followed.
    holders: FxHashSet<(Option<Item<'p>>, Option<Variable<'p>>, &'p str)>,
    /// Names of getters and of what wraps them.
    pending_names: Vec<Token<'p>>,
    candidates: Vec<Node<'p>>,
}

impl<'p> Flow<'p> {
    fn new(file: File<'p>) -> Self {
        Self {
            file,
            pending: Vec::new(),
            seen: FxHashSet::default(),
            holders: FxHashSet::default(),
            pending_names: Vec::new(),
            candidates: Vec::new(),
        }
    }

    fn run(&mut self) {
        loop {
            if let Some(text) = self.pending.pop() {
                if self.seen.insert(text) {
                    self.follow(text);
                }
            } else if let Some(name) = self.pending_names.pop() {
                self.follow_name(name);
            } else {
                break;
            }
        }
    }

    fn follow_name(&mut self, name: Token<'p>) {
        let Some(call) = name.call() else { return self.pending.extend(name.node()) };
        match call.argument(1).map(|argument| argument.peeled().expr()) {
            Some(Expr::Unary { operator: "&", operand }) => _ = self.store_in(operand),
            _ => self.pending.push(call.node()),
        }
    }

    fn follow(&mut self, text: Node<'p>) -> Option<()> {
        let Some(parent) = text.parent() else {
            let clause = text.clause();
            return match clause.role() {
                Role::Initializer => self.hold(clause.variable()?.name()),
                Role::Result => self.wrap(clause.item()),
                _ => None,
            };
        };
        match parent.expr() {
            Expr::Parentheses(_)
            | Expr::Cast { .. }
            | Expr::List
            | Expr::Conditional { .. }
            | Expr::Binary { operator: "+", .. } => self.pending.push(parent),
            Expr::Binary { operator: "==" | "!=", .. } => self.candidates.push(parent),
            Expr::Binary { operator: "<<", .. } => {
                self.hold(
                    Some(parent.first_token()).filter(|stream| stream.variable().is_some())?,
                )?;
            }
            Expr::Assign { target, value, .. } if value == text => self.store_in(target)?,
            Expr::Member { field, .. } => {
                let call = parent.parent().filter(|_| field.precedes("("))?;
                if strings::search(field.text()).is_some() {
                    self.candidates.push(call);
                } else {
                    self.pending.push(call);
                }
            }
            Expr::Call(_) => {
                let (call, position) = text.as_argument()?;
                self.pass(call, position)?;
            }
            _ => {}
        }
        Some(())
    }

    fn pass(&mut self, call: Call<'p>, position: usize) -> Option<()> {
        let name = call.name()?;
        if let Some(string) = call.receiver().filter(|_| effect_of_method(name.text()).is_some()) {
            return self.store_in(string);
        } else if effect_of_function(name.text()).is_some() && position > 0 {
            return self.store_in(call.argument(0)?);
        } else if copies_argument(name.text()) {
            self.pending.push(call.node());
        } else if !strings::prints(name.text()) {
            self.candidates.push(call.node());
            // A macro that hands a text to a function is as a rule a check, with uses without number.
            let is_check = call.node().parent().is_none()
                && call.node().clause().item().kind() == ItemKind::Macro;
            self.pending.extend(
                (!is_check && strings::search(name.text()).is_none()).then_some(call.node()),
            );
            for body in calls::bodies(self.file, name) {
                body.parameter(position).and_then(|parameter| self.hold(parameter.name()));
            }
        }
        Some(())
    }

    fn store_in(&mut self, target: Node<'p>) -> Option<()> {
        match target.peeled().expr() {
            Expr::Name(name) | Expr::Member { field: name, .. } => self.hold(name),
            _ => None,
        }
    }

    /// Follows each mention of a variable, or of a field or global within one function.
    fn hold(&mut self, name: Token<'p>) -> Option<()> {
        let (item, variable) = (name.item()?, name.variable());
        if self.holders.insert((Some(item), variable, name.text())) {
            let mentions = variable.map_or(item.tokens(), Variable::scope).occurrences(name.text());
            let reads = mentions
                .filter(|t| t.variable() == variable && Some(*t) != variable.map(Variable::name));
            self.pending.extend(reads.filter_map(Token::node));
        }
        Some(())
    }

    /// Follows the calls of a function or macro that gives an error's text.
    fn wrap(&mut self, wrapper: Item<'p>) -> Option<()> {
        let name = wrapper.name()?.text();
        if self.holders.insert((None, None, name)) {
            let in_home = self.file.of(wrapper).syntax().occurrences(name);
            let outer_wrappers = in_home.filter(|token| token.item().is_some_and(may_be_wrapper));
            let mentions = self.file.syntax().occurrences(name).chain(outer_wrappers);
            self.pending_names.extend(mentions.filter(|token| token.declared_item().is_none()));
        }
        Some(())
    }
}
