//! Conditions, such as `label == 3 && len(steps) > 10`.
//!
//! A [`Condition`] is a tree of expressions, and a list of the fields that they name. A [`Reader`] decodes only those
//! fields, and checks that the dataset has them, with the kinds of value that the condition needs. In each batch, a
//! [`NamedField`] gives the [`Value`]s of one name, and the tree is evaluated on them row by row.

mod check;
mod class_names;
mod evaluate;
mod named_field;
mod parse;
mod reader;
mod scanner;
mod value;

use std::rc::Rc;

pub use named_field::NamedField;
pub use reader::Reader;
use value::Comparison;
pub use value::Value;

use super::filter::Matches;
use crate::batch::BatchExt;
use crate::dataset::{Dataset, Pass, generate};
use crate::error;
use crate::error::{Error, Reason, Result};
use crate::tensor::Number;

const SHOWN_CHARACTERS: usize = 30;

/// ```
/// use tfdata_wasm::ops::condition::Condition;
///
/// assert!(Condition::parse("max(steps.reward) > 0.5 && $index < 1000").is_ok());
/// assert_eq!(Condition::parse("label = 3").err().unwrap().offset, Some(6));
/// ```
pub struct Condition {
    text: String,
    root: Expression,
    names: Vec<Name>,
}

/// A field that a condition names, with its most demanding use and the position of that.
struct Name {
    text: String,
    usage: Usage,
    at: usize,
}

/// What a condition needs of a field, from the least to the most.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Usage {
    /// `has()` takes any name.
    Presence,
    /// `len()` and `size()` also take a group of fields.
    Extent,
    Values,
}

struct Expression {
    /// The position of its first byte in the text.
    at: usize,
    term: Term,
}

/// A field is given by its position among the condition's names.
enum Term {
    /// The second number is the nearest float32, which a float32 is compared with.
    Number(Number, f32),
    Text(Vec<u8>),
    Index,
    Field(usize),
    /// Only `contains()` has a text.
    Call(Function, usize, Vec<u8>),
    Not(Box<Expression>),
    All(Vec<Expression>),
    Any(Vec<Expression>),
    Compare(Comparison, Box<[Expression; 2]>),
}

#[derive(Clone, Copy, PartialEq)]
enum Function {
    Len,
    Size,
    Min,
    Max,
    Sum,
    Has,
    IsNan,
    Contains,
}

impl Function {
    const ALL: [Self; 8] =
        [Self::Len, Self::Size, Self::Min, Self::Max, Self::Sum, Self::Has, Self::IsNan, Self::Contains];
    const NAMES: [&str; 8] = ["len", "size", "min", "max", "sum", "has", "isnan", "contains"];

    fn name(self) -> &'static str {
        Self::NAMES[self as usize]
    }

    fn usage(self) -> Usage {
        match self {
            Self::Has => Usage::Presence,
            Self::Len | Self::Size => Usage::Extent,
            _ => Usage::Values,
        }
    }
}

impl Expression {
    fn uses_index(&self) -> bool {
        match &self.term {
            Term::Index => true,
            Term::Not(inner) => inner.uses_index(),
            Term::All(parts) | Term::Any(parts) => parts.iter().any(Self::uses_index),
            Term::Compare(_, sides) => sides.iter().any(Self::uses_index),
            Term::Number(..) | Term::Text(_) | Term::Field(_) | Term::Call(..) => false,
        }
    }
}

impl Term {
    fn number(number: Number) -> Self {
        Self::Number(number, number.to_f64() as f32)
    }
}

impl Condition {
    /// A condition that always holds and names one field, so that a [`Reader`] decodes and checks that field.
    pub fn naming(field: &str) -> Self {
        let name = Name { text: field.to_owned(), usage: Usage::Values, at: 0 };
        Self {
            text: String::new(),
            root: Expression { at: 0, term: Term::number(Number::Integer(1)) },
            names: vec![name],
        }
    }
}

/// The message quotes the text from the byte `at` on. The error's offset counts UTF-16 units, as JavaScript does.
fn error_at(text: &str, at: usize, cause: &str) -> Error {
    let offset = text[..at].encode_utf16().count();
    let rest: String = text[at..].chars().take(SHOWN_CHARACTERS).collect();
    let quoted = if rest.trim().is_empty() { "its end".to_owned() } else { serde_json::Value::from(rest).to_string() };
    error!(InvalidArgument, "column {} of the condition, at {quoted}: {cause}", offset + 1)
        .with_reason(Reason::InvalidCondition)
        .at_offset(offset as u64)
}

/// Keeps the elements that meet the condition.
pub fn filter(parent: &Rc<Dataset>, mut condition: Condition) -> Result<Dataset> {
    let (annotations, declared) = (parent.source.annotations(), parent.source.declared(None)?);
    condition.resolve_class_names(|name| annotations.class_names(&declared, name))?;
    let (uses_index, condition) = (condition.root.uses_index(), Rc::new(condition));
    let stored = move |parent: Rc<Dataset>, pass: Pass| {
        let condition = condition.clone();
        generate(async move |output| {
            let (mut reader, mut matches) = (Reader::new(&parent, &pass, &condition)?, Matches::new(&pass, output));
            while let Some(batch) = reader.next().await? {
                let elements = batch.elements()?.view();
                let kept = evaluate::rows(&condition, &reader.fields(&elements), matches.tested, batch.num_rows())?;
                if kept.count_set_bits() > 0 {
                    reader.confirm().await?;
                }
                let _open = reader.open_check();
                matches.keep(&batch, &kept).await?;
            }
            matches.warn_if_none(&format!("the condition {}", condition.text)).await;
            Ok(())
        })
    };
    Ok(if uses_index { parent.select(stored) } else { parent.filter(stored) })
}
