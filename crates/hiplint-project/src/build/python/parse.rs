//! Lowers Python, and Starlark, which has Python's syntax.

use std::rc::Rc;

use hiplint_syntax::{LineIndex, limits};
use ruff_python_ast::{
    self as ast, BoolOp, CmpOp, InterpolatedStringElement, Operator, Stmt, UnaryOp,
};
use ruff_text_size::Ranged;

use crate::build::script::tree::{self, Action, Block, Call, Expr, Function, Name, Statement};

const SIGNS_OF_SOURCES: [&str; 8] =
    [".cu'", ".cu\"", ".hip'", ".hip\"", ".cpp", ".cc", "hipify_python", "Extension("];

pub fn parse(text: &str) -> Result<Block, u32> {
    let lines = LineIndex::new(text);
    match ruff_python_parser::parse_module(text) {
        Ok(module) => Ok(block(text, &lines, module.suite(), 0)),
        Err(error) => Err(lines.line_of(error.location.start().into()) + 1),
    }
}

fn block(text: &str, lines: &LineIndex, statements: &[Stmt], depth: usize) -> Block {
    let statements = statements.iter().take_while(|_| depth < limits::BUILD_NESTING);
    statements.flat_map(|own| statement(text, lines, own, depth + 1)).collect()
}

fn statement(text: &str, lines: &LineIndex, statement: &Stmt, depth: usize) -> Block {
    let line_of = |range: ruff_text_size::TextRange| lines.line_of(range.start().into()) + 1;
    let line = line_of(statement.range());
    let inner = |body: &[Stmt]| block(text, lines, body, depth);
    let value = |own: &ast::Expr| expression(own, 0);
    let all = |actions: Vec<Action>| {
        actions.into_iter().map(|action| Statement { line, action }).collect()
    };
    let import = |module: String, names: Vec<Expr>| {
        Action::Evaluate(Expr::call(
            " import",
            [Expr::text(&module)].into_iter().chain(names).collect(),
        ))
    };
    let action = match statement {
        Stmt::Expr(own) if own.value.is_string_literal_expr() => return Vec::new(),
        Stmt::Expr(own) => Action::Evaluate(value(&own.value)),
        Stmt::Assign(own) => {
            return all(own
                .targets
                .iter()
                .flat_map(|target| assignment(target, &own.value))
                .collect());
        }
        Stmt::AnnAssign(ast::StmtAnnAssign { target, value: Some(own), .. }) => {
            return all(assignment(target, own));
        }
        Stmt::AugAssign(own) => match variable_in(&own.target) {
            Some(name) if own.op == Operator::Add => Action::Append(name, value(&own.value)),
            Some(name) => {
                Action::Assign(name, binary(value(&own.target), own.op, value(&own.value)))
            }
            None => return Vec::new(),
        },
        Stmt::If(own) => {
            let mut branches = vec![(line, value(&own.test), inner(&own.body))];
            let mut otherwise = Vec::new();
            for clause in own.elif_else_clauses.iter().take(4 * limits::BUILD_NESTING) {
                match &clause.test {
                    Some(test) => {
                        branches.push((line_of(clause.range), value(test), inner(&clause.body)))
                    }
                    None => otherwise = inner(&clause.body),
                }
            }
            return tree::chain(branches, otherwise);
        }
        Stmt::For(own) => Action::For {
            names: names(&own.target),
            items: value(&own.iter),
            body: inner(&own.body),
        },
        Stmt::While(own) => {
            Action::If { test: Expr::Unknown, then: inner(&own.body), otherwise: Vec::new() }
        }
        Stmt::With(own) => return inner(&own.body),
        Stmt::ClassDef(own) => return inner(&own.body),
        Stmt::Try(own) => {
            let handler =
                own.handlers.first().map(|ast::ExceptHandler::ExceptHandler(own)| inner(&own.body));
            let mut whole: Block = all(vec![Action::Try {
                body: inner(&own.body),
                handler: handler.unwrap_or_default(),
            }]);
            whole.extend(inner(&own.orelse).into_iter().chain(inner(&own.finalbody)));
            return whole;
        }
        Stmt::FunctionDef(own) => {
            let parameters = own.parameters.iter_non_variadic_params();
            let parameters =
                parameters.filter(|own| !matches!(own.name().as_str(), "self" | "cls"));
            Action::Define(Rc::new(Function {
                name: own.name.as_str().into(),
                parameters: parameters
                    .map(|own| (own.name().as_str().into(), own.default().map(value)))
                    .collect(),
                body: inner(&own.body),
                is_macro: false,
                is_about_sources: SIGNS_OF_SOURCES
                    .iter()
                    .any(|sign| text[own.range].contains(sign)),
            }))
        }
        Stmt::Return(own) => Action::Return(own.value.as_deref().map_or_else(Expr::nothing, value)),
        Stmt::Break(_) | Stmt::Continue(_) => Action::Continue,
        Stmt::Raise(_) => Action::Fail,
        Stmt::Assert(own) => Action::If {
            test: value(&own.test),
            then: Vec::new(),
            otherwise: all(vec![Action::Fail]),
        },
        Stmt::Import(own) => {
            return all(own
                .names
                .iter()
                .map(|own| import(own.name.to_string(), Vec::new()))
                .collect());
        }
        Stmt::ImportFrom(own) => {
            let module =
                ".".repeat(own.level as usize) + own.module.as_ref().map_or("", |own| own.as_str());
            import(module, own.names.iter().map(|own| Expr::text(own.name.as_str())).collect())
        }
        _ => return Vec::new(),
    };
    all(vec![action])
}

fn assignment(target: &ast::Expr, value: &ast::Expr) -> Vec<Action> {
    match (target, value) {
        (ast::Expr::Tuple(targets), ast::Expr::Tuple(values)) => {
            let pairs = targets.iter().zip(values.iter());
            pairs
                .filter_map(|(target, value)| {
                    Some(Action::Assign(dotted(target)?.into(), expression(value, 0)))
                })
                .collect()
        }
        // Which part goes where is not kept, so each name may have any.
        (ast::Expr::Tuple(_), _) => {
            let any = Expr::call(" part", vec![expression(value, 0)]);
            names(target).into_iter().map(|name| Action::Assign(name, any.clone())).collect()
        }
        (ast::Expr::Subscript(_), _) => {
            let added = Expr::List(vec![expression(value, 0)]);
            variable_in(target).map(|name| Action::Append(name, added)).into_iter().collect()
        }
        _ => dotted(target)
            .map(|name| Action::Assign(name.into(), expression(value, 0)))
            .into_iter()
            .collect(),
    }
}

/// `a.b.c`
fn dotted(mut expression: &ast::Expr) -> Option<String> {
    let mut parts = Vec::new();
    while let ast::Expr::Attribute(own) = expression {
        parts.push(own.attr.as_str());
        expression = &own.value;
    }
    parts.push(expression.as_name_expr()?.id.as_str());
    parts.reverse();
    Some(parts.join("."))
}

/// The variable that `a` or `a["key"]` is part of.
fn variable_in(mut target: &ast::Expr) -> Option<Name> {
    while let ast::Expr::Subscript(own) = target {
        target = &own.value;
    }
    dotted(target).map(Name::from)
}

fn names(target: &ast::Expr) -> Vec<Name> {
    match target {
        ast::Expr::Tuple(parts) => parts.iter().filter_map(variable_in).collect(),
        _ => variable_in(target).into_iter().collect(),
    }
}

fn binary(left: Expr, operator: Operator, right: Expr) -> Expr {
    let name = match operator {
        Operator::Add | Operator::BitOr => " +",
        Operator::Sub => " -",
        Operator::Div => " /",
        Operator::Mod => " %",
        _ => return Expr::Unknown,
    };
    Expr::call(name, vec![left, right])
}

pub fn method(receiver: Expr, name: &str, arguments: Vec<Expr>) -> Expr {
    Expr::Call(Rc::new(Call {
        name: name.into(),
        receiver: Some(receiver),
        arguments,
        keywords: Vec::new(),
    }))
}

fn expression(expression: &ast::Expr, depth: usize) -> Expr {
    use ast::Expr as E;
    let value = |inner: &E| self::expression(inner, depth + 1);
    let list = |items: &[E]| Expr::List(items.iter().map(value).collect());
    let each = |item: &E, loops: &[ast::Comprehension]| {
        loops.iter().take(limits::BUILD_NESTING).rfold(value(item), |body, own| {
            let body = Expr::And(own.ifs.iter().map(value).collect()).choose(body, Expr::nothing());
            Expr::Each(names(&own.target), Box::new([value(&own.iter), body]))
        })
    };
    match expression {
        _ if depth > 2 * limits::BUILD_NESTING => Expr::Unknown,
        E::StringLiteral(own) => Expr::text(own.value.to_str()),
        E::NumberLiteral(ast::ExprNumberLiteral { value: ast::Number::Int(number), .. }) => {
            match number.as_u8() {
                Some(0) => Expr::Bool(false),
                _ => Expr::text(&number.to_string()),
            }
        }
        E::BooleanLiteral(own) => Expr::Bool(own.value),
        E::NoneLiteral(_) => Expr::text(""),
        E::FString(own) => {
            let part = |part: &InterpolatedStringElement| match part {
                InterpolatedStringElement::Literal(text) => Expr::text(&text.value),
                InterpolatedStringElement::Interpolation(own) => value(&own.expression),
            };
            Expr::Concat(own.value.elements().map(part).collect())
        }
        E::Name(_) | E::Attribute(_) if let Some(name) = dotted(expression) => {
            Expr::Variable(name.into())
        }
        E::Attribute(own) => method(value(&own.value), own.attr.as_str(), Vec::new()),
        E::Subscript(own) => method(value(&own.value), " []", vec![value(&own.slice)]),
        E::List(own) => list(&own.elts),
        E::Tuple(own) => list(&own.elts),
        E::Set(own) => list(&own.elts),
        E::Starred(own) => value(&own.value),
        E::Named(own) => value(&own.value),
        E::Dict(own) => {
            let pair = |item: &ast::DictItem| {
                [item.key.as_ref().map_or(Expr::Unknown, value), value(&item.value)]
            };
            Expr::call(" {}", own.items.iter().flat_map(pair).collect())
        }
        E::ListComp(own) => each(&own.elt, &own.generators),
        E::SetComp(own) => each(&own.elt, &own.generators),
        E::Generator(own) => each(&own.elt, &own.generators),
        E::If(own) => value(&own.test).choose(value(&own.body), value(&own.orelse)),
        E::BoolOp(own) if own.op == BoolOp::And => {
            Expr::And(own.values.iter().map(value).collect())
        }
        E::BoolOp(own) => Expr::Or(own.values.iter().map(value).collect()),
        E::UnaryOp(own) if own.op == UnaryOp::Not => value(&own.operand).negated(),
        E::BinOp(own) => binary(value(&own.left), own.op, value(&own.right)),
        E::Compare(own) if let ([operator], [right]) = (&*own.ops, &*own.comparators) => {
            let (left, right) = (value(&own.left), value(right));
            match operator {
                CmpOp::Eq | CmpOp::Is => left.equals(right),
                CmpOp::NotEq | CmpOp::IsNot => left.equals(right).negated(),
                CmpOp::In => method(right, "contains", vec![left]),
                CmpOp::NotIn => method(right, "contains", vec![left]).negated(),
                _ => Expr::Unknown,
            }
        }
        E::Call(own) => {
            let (name, receiver) = match &*own.func {
                E::Name(name) => (name.id.as_str(), None),
                E::Attribute(method) => {
                    let changed =
                        variable_in(&method.value).filter(|_| method.value.is_subscript_expr());
                    (
                        method.attr.as_str(),
                        Some(changed.map_or_else(|| value(&method.value), Expr::Variable)),
                    )
                }
                _ => return Expr::Unknown,
            };
            let keyword = |own: &ast::Keyword| {
                (own.arg.as_ref().map_or("", |name| name.as_str()).into(), value(&own.value))
            };
            Expr::Call(Rc::new(Call {
                name: name.into(),
                receiver,
                arguments: own.arguments.args.iter().map(value).collect(),
                keywords: own.arguments.keywords.iter().map(keyword).collect(),
            }))
        }
        _ => Expr::Unknown,
    }
}
