//! The lists of words in a `setup.py`, and its tests of whether CUDA is installed.

use hiplint_syntax::{Span, limits};
use ruff_python_ast::visitor::{self, Visitor};
use ruff_python_ast::{self as ast, CmpOp, Expr, InterpolatedStringElement, Stmt, UnaryOp};
use ruff_text_size::Ranged;

use crate::Vendor;
use crate::build::names;

/// Stands in an element's text for what is worked out when the script runs.
pub const COMPUTED: char = '\u{1}';

/// What stands under a test for ROCm is left out: its author has seen to that.
#[derive(Default)]
pub struct Script {
    pub lists: Vec<List>,
    /// Each `CUDA_HOME` that is only tested for being there.
    pub toolkit_tests: Vec<Span>,
    /// The first import from PyTorch, unless it is inside a function.
    pub torch_import: Option<Span>,
    /// That import or another binds the name `torch`.
    pub binds_torch: bool,
}

pub struct List {
    pub form: Form,
    /// Each with its text.
    pub elements: Vec<(Span, String)>,
    /// The variable, keyword or key that it is given to.
    pub label: String,
}

#[derive(Clone, Copy)]
pub enum Form {
    /// A list or a tuple, written out.
    Literal,
    /// `append` of one element, with the span from that name to the closing parenthesis.
    Append(Span),
    /// A comprehension of one element, with its span.
    Comprehension(Span),
}

pub fn script(text: &str) -> Option<Script> {
    let is_short = text.len() <= limits::BUILD_FILE_BYTES;
    let module = is_short.then(|| ruff_python_parser::parse_module(text))?.ok()?;
    let mut walk =
        Walk { text, script: Script::default(), label: "", depth: 0, in_function: false };
    walk.visit_body(module.suite());
    Some(walk.script)
}

fn span(node: &impl Ranged) -> Span {
    Span::new(node.start().into(), node.end().into())
}

fn text_of(mut element: &Expr) -> String {
    let whole = element;
    // The start of `"-arch=" + x`, `"-arch=%s" % x` and `"-arch={}".format(x)` says what it is.
    loop {
        element = match element {
            Expr::BinOp(own) => &own.left,
            Expr::Call(ast::ExprCall { func, .. }) if let Expr::Attribute(own) = &**func => {
                &own.value
            }
            _ => break,
        };
    }
    match element {
        Expr::StringLiteral(own) if std::ptr::eq(element, whole) => own.value.to_str().to_owned(),
        Expr::StringLiteral(own) => format!("{}{COMPUTED}", own.value.to_str()),
        Expr::FString(own) => match own.value.elements().next() {
            Some(InterpolatedStringElement::Literal(start)) => format!("{}{COMPUTED}", start.value),
            _ => COMPUTED.to_string(),
        },
        _ => COMPUTED.to_string(),
    }
}

struct Walk<'t> {
    text: &'t str,
    script: Script,
    label: &'t str,
    depth: usize,
    in_function: bool,
}

impl<'t> Walk<'t> {
    fn source(&self, node: &impl Ranged) -> &'t str {
        &self.text[span(node)]
    }

    fn asks_for_rocm(&self, test: &Expr) -> bool {
        let text = self.source(test).replace("CUDA_HOME or ROCM_HOME", "");
        text.split(|c: char| !c.is_alphanumeric() && c != '_')
            .any(|word| names::vendor_in(word) == Some(Vendor::Amd) && names::names_rocm(word))
    }

    fn nested(&mut self, label: Option<&'t str>, walk: impl FnOnce(&mut Self)) {
        if self.depth < 4 * limits::BUILD_NESTING {
            let outer = self.label;
            (self.label, self.depth) = (label.unwrap_or(outer), self.depth + 1);
            walk(self);
            (self.label, self.depth) = (outer, self.depth - 1);
        }
    }

    fn add(&mut self, form: Form, elements: &[Expr], label: &str) {
        let elements = elements.iter().map(|own| (span(own), text_of(own))).collect();
        self.script.lists.push(List { form, elements, label: label.to_owned() });
    }

    /// `test` decides something by its truth.
    fn condition(&mut self, test: &Expr) {
        let mut open = vec![test];
        while let Some(test) = open.pop() {
            match test {
                Expr::Name(name) if name.id == "CUDA_HOME" => {
                    self.script.toolkit_tests.push(span(name));
                }
                Expr::BoolOp(own) if !self.source(own).contains("ROCM_HOME") => {
                    open.extend(&own.values);
                }
                Expr::UnaryOp(own) if own.op == UnaryOp::Not => open.push(&own.operand),
                Expr::Compare(own) if matches!(*own.ops, [CmpOp::Is | CmpOp::IsNot]) => {
                    open.push(&own.left);
                }
                _ => {}
            }
        }
    }

    fn import(&mut self, statement: &Stmt, module: &str, binds: bool) {
        if !self.in_function && module.split('.').next() == Some("torch") {
            self.script.torch_import.get_or_insert(span(statement));
            self.script.binds_torch |= binds;
        }
    }
}

impl<'t> Visitor<'t> for Walk<'t> {
    fn visit_stmt(&mut self, statement: &'t Stmt) {
        let (mut label, was_in_function) = ("", self.in_function);
        match statement {
            Stmt::If(own) => {
                let others = own.elif_else_clauses.iter().filter_map(|own| own.test.as_ref());
                let tests: Vec<&Expr> = std::iter::once(&*own.test).chain(others).collect();
                if tests.iter().any(|test| self.asks_for_rocm(test)) {
                    return;
                }
                tests.into_iter().for_each(|test| self.condition(test));
            }
            Stmt::Assert(own) => self.condition(&own.test),
            Stmt::Assign(own) => {
                label = own.targets.first().map_or("", |target| self.source(target));
                if matches!(*own.value, Expr::Compare(_)) {
                    self.condition(&own.value);
                }
            }
            Stmt::AugAssign(own) => label = self.source(&*own.target),
            Stmt::AnnAssign(own) => label = self.source(&*own.target),
            Stmt::Import(own) => {
                own.names
                    .iter()
                    .for_each(|it| self.import(statement, &it.name, it.asname.is_none()));
            }
            Stmt::ImportFrom(ast::StmtImportFrom { module: Some(module), .. }) => {
                self.import(statement, module, false);
            }
            Stmt::FunctionDef(_) => self.in_function = true,
            _ => {}
        }
        self.nested(Some(label), |walk| visitor::walk_stmt(walk, statement));
        self.in_function = was_in_function;
    }

    fn visit_keyword(&mut self, keyword: &'t ast::Keyword) {
        let label = keyword.arg.as_ref().map(|name| name.as_str());
        self.nested(label, |walk| walk.visit_expr(&keyword.value));
    }

    fn visit_expr(&mut self, expression: &'t Expr) {
        let mut label = None;
        match expression {
            Expr::If(own) if self.asks_for_rocm(&own.test) => return,
            Expr::If(own) => self.condition(&own.test),
            Expr::List(ast::ExprList { elts, .. }) | Expr::Tuple(ast::ExprTuple { elts, .. }) => {
                self.add(Form::Literal, elts, self.label);
            }
            Expr::ListComp(own) => {
                let element = std::slice::from_ref(&*own.elt);
                self.add(Form::Comprehension(span(own)), element, self.label);
            }
            Expr::Dict(own) => {
                for item in &own.items {
                    let key = item.key.as_ref().map(|key| self.source(key));
                    self.nested(key, |walk| walk.visit_expr(&item.value));
                }
                return;
            }
            Expr::Call(call) if let Expr::Attribute(method) = &*call.func => {
                let receiver = self.source(&*method.value);
                if &method.attr == "append" && call.arguments.args.len() == 1 {
                    let form = Form::Append(Span::new(span(&method.attr).start, span(call).end));
                    self.add(form, &call.arguments.args, receiver);
                }
                label = (&method.attr == "extend").then_some(receiver);
            }
            _ => {}
        }
        self.nested(label, |walk| visitor::walk_expr(walk, expression));
    }
}
