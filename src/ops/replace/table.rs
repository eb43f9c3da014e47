//! The pairs of a replacement, and the values that they stand for in each dtype.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use serde::Deserialize;

use crate::batch::fit::{Rules, encode};
use crate::batch::{Column, Leaf};
use crate::error;
use crate::error::{Error, Result};
use crate::numbering::Numbering;
use crate::ops::classes::numbers_of;
use crate::tensor::{Class, DType, Items, Number};

/// A value as the user gave it. A number is in decimal, and a string may also stand for the number that it spells.
#[derive(Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Literal {
    Number(String),
    String(Vec<u8>),
}

/// Each pair is an old value and a new one.
pub struct Replacements {
    pairs: Vec<(Literal, Literal)>,
    /// Whether each old value has suited a dtype so far. A field may have numbers in some elements and text in others.
    is_used: Vec<Cell<bool>>,
    tables: RefCell<Vec<(Leaf, Rc<Table>)>>,
}

#[derive(Default)]
struct Table {
    old: Numbering,
    new: Vec<Vec<u8>>,
}

impl Replacements {
    pub fn new(mut pairs: Vec<(Literal, Literal)>, class_names: Option<&[String]>) -> Result<Self> {
        if let Some(names) = class_names {
            pairs = pairs.iter().map(|(old, new)| class_pairs(old, new, names)).collect::<Result<Vec<_>>>()?.concat();
        }
        Ok(Self { is_used: vec![Cell::new(false); pairs.len()], pairs, tables: RefCell::default() })
    }

    /// Takes a column of single values.
    pub fn apply(&self, column: &Column) -> Result<Column> {
        let view = column.view();
        let Some(values) = view.tensors().map(|tensors| &tensors.values) else { return Ok(column.clone()) };
        let (leaf, table, mut items) = (values.leaf, self.table(values.leaf)?, Items::default());
        for position in 0..values.len() {
            let old = values.get(position);
            let found = view.is_valid(position).then(|| table.old.get(key(old, leaf.dtype))).flatten();
            let new = found.map_or(old, |pair| &table.new[pair]);
            if values.offsets.is_some() { items.push_string(new)? } else { items.push_bytes(new)? }
        }
        let replaced = Column::leaf(leaf, items)?.array.to_data().into_builder().nulls(view.nulls.clone()).build()?;
        Ok(Column { field: column.field.clone(), array: arrow_array::make_array(replaced) })
    }

    /// Fails if an old value has suited none of the dtypes so far.
    pub fn check_used(&self) -> Result<()> {
        let unused = self.pairs.iter().zip(&self.is_used).find(|(_, is_used)| !is_used.get());
        match (unused, self.tables.borrow().first()) {
            (Some(((old, _), _)), Some((leaf, _))) => Err(misfit(old, *leaf)),
            _ => Ok(()),
        }
    }

    fn table(&self, leaf: Leaf) -> Result<Rc<Table>> {
        if let Some((_, table)) = self.tables.borrow().iter().find(|(known, _)| *known == leaf) {
            return Ok(table.clone());
        }
        let mut table = Table::default();
        for ((old, new), is_used) in self.pairs.iter().zip(&self.is_used) {
            // As in a condition, a number that is compared with a narrow float is first rounded to it.
            let Some(stored) = old.stored(leaf, Rules { round_floats: true, ..Rules::default() }) else { continue };
            let replacement = new.stored(leaf, Rules::default()).ok_or_else(|| misfit(new, leaf))?;
            if *table.old.item(key(&stored, leaf.dtype), &mut table.new, || replacement.clone()) != replacement {
                return Err(
                    error!(InvalidArgument, "`replace` gives {old} two different values").with_option("replace")
                );
            }
            is_used.set(true);
        }
        let table = Rc::new(table);
        self.tables.borrow_mut().push((leaf, table.clone()));
        Ok(table)
    }
}

/// Both zeros of a float have one key, and so have all its NaNs.
fn key(bytes: &[u8], dtype: DType) -> &[u8] {
    match (dtype.class() == Class::Float).then(|| dtype.read(bytes).to_f64()) {
        Some(float) if float.is_nan() => b"not a number",
        Some(0.0) => &[],
        _ => bytes,
    }
}

/// The names stay as they are, so a new value must be the number of a class, or -1, which stands for no class.
fn class_pairs(old: &Literal, new: &Literal, names: &[String]) -> Result<Vec<(Literal, Literal)>> {
    let numbers = |literal: &Literal| match literal {
        Literal::String(name) => {
            numbers_of(name, names).map(|all| all.iter().map(|number| Literal::Number(number.to_string())).collect())
        }
        Literal::Number(_) => Ok(vec![literal.clone()]),
    };
    let [replacement] = &numbers(new)?[..] else {
        return Err(
            error!(InvalidArgument, "several classes have the name {new}").with_advice("Give the number of one")
        );
    };
    if !replacement
        .number()
        .and_then(Number::to_integer)
        .is_some_and(|number| (-1..names.len() as i128).contains(&number))
    {
        return Err(error!(InvalidArgument, "{new} is not a class, since the field has {} class names", names.len()));
    }
    Ok(numbers(old)?.into_iter().map(|old| (old, replacement.clone())).collect())
}

fn misfit(literal: &Literal, leaf: Leaf) -> Error {
    let dtype = if leaf.is_text { "text" } else { leaf.dtype.name() };
    error!(InvalidArgument, "`replace` has the value {literal}, which does not fit {dtype}").with_option("replace")
}

impl Literal {
    fn number(&self) -> Option<Number> {
        let text = match self {
            Self::Number(text) => text,
            Self::String(bytes) => str::from_utf8(bytes).ok()?,
        };
        let truth =
            ["false", "true"].iter().position(|word| word.eq_ignore_ascii_case(text)).map(|truth| truth as i128);
        truth.or_else(|| text.parse().ok()).map(Number::Integer).or_else(|| text.parse().ok().map(Number::Float))
    }

    /// The bytes of this value in a column of that type, if it fits.
    fn stored(&self, leaf: Leaf, rules: Rules) -> Option<Vec<u8>> {
        match (self, leaf.dtype.class()) {
            (Self::String(bytes), Class::Bytes) => {
                (!leaf.is_text || str::from_utf8(bytes).is_ok()).then(|| bytes.clone())
            }
            (_, Class::Bytes | Class::Complex) => None,
            _ => encode(self.number()?, DType::FLOAT64, leaf.dtype, rules)
                .map(|bits| bits.to_le_bytes()[..leaf.dtype.size()].into()),
        }
    }
}

impl std::fmt::Display for Literal {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Number(text) => f.write_str(text),
            Self::String(bytes) => serde_json::Value::from(String::from_utf8_lossy(bytes)).fmt(f),
        }
    }
}
