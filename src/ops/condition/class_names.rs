//! Turns the class names that a condition compares fields with into their numbers.

use std::rc::Rc;

use super::value::Comparison;
use super::{Condition, Expression, Function, Term, error_at};
use crate::error::Result;
use crate::ops::classes::numbers_of;
use crate::tensor::Number;

impl Condition {
    /// `class_names` gives those of the field that has a name.
    pub(super) fn resolve_class_names(&mut self, class_names: impl Fn(&str) -> Option<Rc<[String]>>) -> Result<()> {
        let classes: Vec<_> = self.names.iter().map(|name| class_names(&name.text)).collect();
        resolve(&mut self.root, &classes, &self.text)
    }
}

fn resolve(expression: &mut Expression, classes: &[Option<Rc<[String]>>], text: &str) -> Result<()> {
    let operands = match &mut expression.term {
        Term::Not(operand) => std::slice::from_mut(&mut **operand),
        Term::All(operands) | Term::Any(operands) => &mut operands[..],
        Term::Compare(_, sides) => &mut sides[..],
        _ => return Ok(()),
    };
    operands.iter_mut().try_for_each(|operand| resolve(operand, classes, text))?;
    let Term::Compare(comparison, sides) = &expression.term else { return Ok(()) };
    let (comparison, subject, literal) = match &**sides {
        [literal @ Expression { term: Term::Text(_), .. }, subject] => (comparison.mirrored(), subject, literal),
        [subject, literal] => (*comparison, subject, literal),
    };
    let (field, function) = match subject.term {
        Term::Field(field) => (field, None),
        Term::Call(function @ (Function::Min | Function::Max), field, _) => (field, Some(function)),
        _ => return Ok(()),
    };
    let (Some(names), Term::Text(name)) = (&classes[field], &literal.term) else { return Ok(()) };
    let numbers = numbers_of(name, names).map_err(|error| error_at(text, literal.at, &error.cause))?;
    let compare = |number: usize| {
        let term = function.map_or(Term::Field(field), |function| Term::Call(function, field, Vec::new()));
        let number = Expression { at: literal.at, term: Term::number(Number::Integer(number as i128)) };
        Expression {
            at: expression.at,
            term: Term::Compare(comparison, Box::new([Expression { at: subject.at, term }, number])),
        }
    };
    let comparisons = numbers.into_iter().map(compare).collect();
    expression.term = if comparison == Comparison::NotEqual { Term::All(comparisons) } else { Term::Any(comparisons) };
    Ok(())
}
