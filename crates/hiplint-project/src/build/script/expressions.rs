//! Gives expressions their values.

use super::tree::{Call, Expr};
use super::value::{Value, Word};
use super::{Dialect, Machine};
use crate::build::Truth;

impl<D: Dialect> Machine<'_, D> {
    pub fn evaluate(&mut self, expression: &Expr) -> Value {
        match expression {
            Expr::Text(text) => Value::from_iter([Word {
                site: Some(self.site.clone()),
                ..Word::new(text.clone())
            }]),
            Expr::Unknown => Value::unknown(),
            Expr::Variable(name) => D::variable(self, name),
            Expr::Lookup(name) => {
                let mut found = Value::default();
                for name in self.evaluate(name).words {
                    let value = if name.is_known() {
                        D::variable(self, &name.text)
                    } else {
                        Value::unknown()
                    };
                    found.extend(value.only_if(name.when));
                }
                found
            }
            Expr::Concat(parts) => {
                let whole = parts
                    .iter()
                    .fold(Value::default(), |left, part| left.concat(self.evaluate(part)));
                self.spend(whole.words.len());
                whole
            }
            Expr::List(items) => self.evaluate_all(items),
            // In Python, `a or b` is one of the two and not just a truth.
            Expr::Or(alternatives) => match alternatives.split_last() {
                Some((last, others)) => self.first_true(others, last),
                None => Value::default(),
            },
            Expr::Bool(_) | Expr::Not(_) | Expr::And(_) | Expr::Equals(_) => {
                Value::truth(self.test(expression))
            }
            Expr::Choose(parts) => {
                let [test, then, otherwise] = &**parts;
                let test = self.test(test);
                self.choose(test, |machine| machine.evaluate(then), |m| m.evaluate(otherwise))
            }
            Expr::Each(names, parts) => {
                let [items, body] = &**parts;
                let mut all = Value::default().into_list();
                let hidden: Vec<_> = names.iter().map(|name| self.lookup(name)).collect();
                let items = self.evaluate(items);
                self.for_each(names, &items, |machine, word| {
                    all.extend(machine.evaluate(body).only_if(word.when))
                });
                names.iter().zip(hidden).for_each(|(name, v)| self.variables.put(name.clone(), v));
                all
            }
            Expr::Call(call) => D::call(self, call),
        }
    }

    pub fn evaluate_all<'e>(&mut self, items: impl IntoIterator<Item = &'e Expr>) -> Value {
        let mut all = Value::default().into_list();
        items.into_iter().for_each(|item| all.extend(self.evaluate(item)));
        all
    }

    /// The value of a call's argument, which is empty if it has none there.
    pub fn argument(&mut self, call: &Call, at: usize) -> Value {
        call.arguments.get(at).map(|argument| self.evaluate(argument)).unwrap_or_default()
    }

    pub fn keyword(&mut self, call: &Call, name: &str) -> Option<Value> {
        call.keyword(name).map(|argument| self.evaluate(argument))
    }

    pub fn choose(
        &mut self,
        test: Truth,
        then: impl FnOnce(&mut Self) -> Value,
        otherwise: impl FnOnce(&mut Self) -> Value,
    ) -> Value {
        let (mut own, mut other) = Default::default();
        self.split(test, |machine| own = then(machine), |machine| other = otherwise(machine));
        Value::select(test, own, other)
    }

    fn first_true(&mut self, others: &[Expr], last: &Expr) -> Value {
        let (mut found, mut is_true) = (Value::default(), Truth::No);
        for alternative in others {
            let value = self.evaluate(alternative);
            let holds = D::is_true(&value);
            let value = value.filter(|word| (word.switch() != Some(false)).into());
            found.extend(value.only_if(!is_true));
            is_true = is_true.or(holds);
            if is_true == Truth::Yes {
                return found;
            }
        }
        let value = self.evaluate(last);
        found.is_list = value.is_list;
        // One of them is surely there if the last one is.
        let is_sure = D::is_true(&value) == Truth::Yes && value.words.len() == 1;
        found.extend(if is_sure && is_true <= Truth::Maybe {
            value
        } else {
            value.only_if(!is_true)
        });
        found
    }

    pub fn test(&mut self, expression: &Expr) -> Truth {
        match expression {
            &Expr::Bool(holds) => holds.into(),
            Expr::Not(inner) => !self.test(inner),
            Expr::And(tests) => tests.iter().fold(Truth::Yes, |all, test| match all {
                Truth::No => all,
                _ => all.and(self.test(test)),
            }),
            Expr::Or(tests) => tests.iter().fold(Truth::No, |any, test| match any {
                Truth::Yes => any,
                _ => any.or(self.test(test)),
            }),
            Expr::Equals(sides) => {
                let [left, right] = [0, 1].map(|side| self.evaluate(&sides[side]));
                self.equals(&left, &right)
            }
            _ => D::is_true(&self.evaluate(expression)),
        }
    }
}
