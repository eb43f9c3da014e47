//! Groups the elements by the values of one field, to count the groups or to keep each in one part of a split.

use std::cell::OnceCell;
use std::rc::Rc;

use super::condition::{Condition, NamedField, Reader, Value};
use super::filter::stored_columns;
use super::random::{Purpose, Sequence};
use super::split::{Weights, parts_of, shares_of, with_parts};
use crate::batch::BatchExt;
use crate::dataset::{Dataset, Emitter, Pass, generate};
use crate::error;
use crate::error::{Error, Reason, Result};
use crate::numbering::Numbering;
use crate::tensor::Number;

const MAX_GROUPS: usize = 5_000_000;
const MAX_KEY_BYTES: usize = 256 << 20;
/// A part with exactly half its share must not be refused because the share was rounded.
const ROUNDING_ERROR: f64 = 1e-12;

pub struct ValueCount {
    value: Option<Value<Vec<u8>>>,
    /// The number of elements that have the value.
    pub count: u64,
    pub class_name: Option<String>,
    last_element: Option<u64>,
    rank: u8,
}

/// Numbers come first, and then text, other bytes, NaN and the elements without a value.
pub async fn count_by(dataset: &Rc<Dataset>, pass: &Pass, field: &str) -> Result<Vec<ValueCount>> {
    let mut reader = Reader::new(dataset, pass, &Rc::new(Condition::naming(field)))?;
    let (mut keys, mut counts, mut element) = (Keys::default(), Vec::new(), 0);
    let classes = dataset.source.annotations().class_names(&*dataset.source.declared(None)?, field);
    let class_name = |value: Option<Value<&[u8]>>| match value? {
        Value::Number(number, _) => classes.as_ref()?.get(usize::try_from(number.to_integer()?).ok()?).cloned(),
        Value::String(_) => None,
    };
    let mut add = |value: Option<Value<&[u8]>>, element: u64| -> Result<()> {
        keys.key.clear();
        value.into_iter().for_each(|value| keys.push(value));
        let new = || ValueCount {
            value: value.map(Value::owned),
            count: 0,
            class_name: class_name(value),
            last_element: None,
            rank: rank_of(value),
        };
        let group = keys.item(field, &mut counts, new)?;
        group.count += u64::from(group.last_element.replace(element) != Some(element));
        Ok(())
    };
    while let Some(batch) = reader.next().await? {
        let elements = batch.elements()?.view();
        let values = reader.fields(&elements).remove(0);
        for row in 0..batch.num_rows() {
            let mut outcome = None;
            values.any_stored(row, &mut |value| outcome.insert(add(Some(value), element)).is_err());
            outcome.unwrap_or_else(|| add(None, element))?;
            element += 1;
        }
    }
    counts.sort_unstable_by(|a, b| match (a.value(), b.value()) {
        (Some(first), Some(second)) if a.rank == b.rank => first.order(&second),
        _ => a.rank.cmp(&b.rank),
    });
    Ok(counts)
}

fn rank_of(value: Option<Value<&[u8]>>) -> u8 {
    match value {
        Some(Value::Number(number, _)) if number.is_nan() => 3,
        Some(Value::Number(..)) => 0,
        Some(Value::String(bytes)) => 1 + u8::from(str::from_utf8(bytes).is_err()),
        None => 4,
    }
}

impl ValueCount {
    /// It is `None` for the elements that have no value in the field.
    pub fn value(&self) -> Option<Value<&[u8]>> {
        self.value.as_ref().map(Value::borrowed)
    }
}

/// Elements with the same values in the same order stay together. Reading a part fails if any part would be empty, or
/// have under half its share.
pub fn split_by(parent: &Rc<Dataset>, weights: &Weights, seed: Option<i64>, field: &str) -> Vec<Dataset> {
    let split = Rc::new(Split { weights: weights.clone(), seed, field: field.to_owned(), known: OnceCell::new() });
    let numbered = parent.select(move |parent, pass| {
        let split = split.clone();
        generate(async move |output| {
            let groups = Groups::find(&parent, &pass, &split.field, &split.known).await?;
            let parts = split.assign(&groups.sizes)?;
            groups.number_rows(&parent, &pass, &mut |group| Ok(parts[group]), &output).await
        })
    });
    parts_of(parent, &Rc::new(numbered), weights.len())
}

struct Split {
    weights: Weights,
    seed: Option<i64>,
    field: String,
    known: OnceCell<Rc<Groups>>,
}

/// The elements that have the same values of a field, numbered in the order of their first elements.
pub(super) struct Groups {
    field: Rc<Condition>,
    numbers: Numbering,
    pub sizes: Vec<u64>,
}

impl Groups {
    /// Reads the dataset, unless the groups are `known`. Verifying skips damage, and so may find other groups than the
    /// other passes.
    pub async fn find(dataset: &Rc<Dataset>, pass: &Pass, name: &str, known: &OnceCell<Rc<Self>>) -> Result<Rc<Self>> {
        if let Some(known) = known.get().filter(|_| !pass.verifies) {
            return Ok(known.clone());
        }
        let field = Rc::new(Condition::naming(name));
        let (mut reader, mut keys, mut sizes) = (Reader::new(dataset, pass, &field)?, Keys::default(), Vec::new());
        while let Some(batch) = reader.next().await? {
            let elements = batch.elements()?.view();
            let values = reader.fields(&elements).remove(0);
            for row in 0..batch.num_rows() {
                keys.set(&values, row);
                *keys.item(name, &mut sizes, || 0)? += 1;
            }
        }
        let groups = Rc::new(Self { field, numbers: keys.numbers, sizes });
        Ok(if pass.verifies { groups } else { known.get_or_init(|| groups).clone() })
    }

    /// Emits the stored rows, each with the part that `part_of` gives for its group.
    pub async fn number_rows(
        &self,
        dataset: &Rc<Dataset>,
        pass: &Pass,
        part_of: &mut dyn FnMut(usize) -> Result<u32>,
        output: &Emitter,
    ) -> Result<()> {
        let (mut reader, mut keys) = (Reader::new(dataset, pass, &self.field)?, Keys::default());
        while let Some(batch) = reader.next().await? {
            let elements = batch.elements()?.view();
            let values = reader.fields(&elements).remove(0);
            let part_of_row = |row| {
                keys.set(&values, row);
                part_of(self.numbers.get(&keys.key).ok_or_else(Error::file_changed)?)
            };
            let parts = (0..batch.num_rows()).map(part_of_row).collect::<Result<_>>()?;
            output.emit(with_parts(&stored_columns(&batch, pass.needs)?, parts)?).await;
        }
        Ok(())
    }
}

impl Split {
    /// The groups are laid end to end, and each goes to the part in which its middle lies.
    fn assign(&self, sizes: &[u64]) -> Result<Vec<u32>> {
        let sequence = self.seed.map(|seed| Sequence::new(seed, Purpose::Split));
        let draw = |group: usize| sequence.map_or(0, |sequence| sequence.at(group as u64).to_bits());
        let mut order: Vec<_> = (0..sizes.len()).map(|group| (draw(group), group)).collect();
        order.sort_unstable();
        let total: u64 = sizes.iter().sum();
        let shares: Vec<_> = shares_of(&self.weights).iter().map(|share| share * total as f64).collect();
        let (mut parts, mut part_sizes) = (vec![0; sizes.len()], vec![0; shares.len()]);
        let (mut part, mut before, mut end) = (0, 0, shares[0]);
        for (_, group) in order {
            while before as f64 + sizes[group] as f64 / 2.0 > end && part + 1 < shares.len() {
                part += 1;
                end += shares[part];
            }
            parts[group] = part as u32;
            part_sizes[part] += sizes[group];
            before += sizes[group];
        }
        let is_short =
            |(size, share): (&u64, &f64)| *size == 0 || 2.0 * (*size as f64) < share * (1.0 - ROUNDING_ERROR);
        let Some(short) = part_sizes.iter().zip(&shares).position(is_short) else { return Ok(parts) };
        let (name, size, field) = (&self.weights[short].0, part_sizes[short], &self.field);
        let share = Number::Float((shares[short] * 10.0).round() / 10.0);
        let groups = if sizes.len() == 1 { "one group".to_owned() } else { format!("{} groups", sizes.len()) };
        let error = error!(
            InvalidArgument,
            "the part \"{name}\" would get {size} of {total} elements, where its share is {share}, because {field} \
             divides them into {groups} that must stay whole"
        );
        let advice = "Group by a field with more values, or change the weights or the seed. To give every part its share \
                      of each value instead, use `stratify`";
        Err(error.with_reason(Reason::UnevenSplit).in_field(field).with_advice(advice).with_option("stratify"))
    }
}

/// Numbers the groups by their keys, in the order of their first elements, and refuses to outgrow memory.
#[derive(Default)]
struct Keys {
    /// The current key.
    key: Vec<u8>,
    numbers: Numbering,
    bytes: usize,
}

impl Keys {
    fn set(&mut self, values: &NamedField, row: usize) {
        self.key.clear();
        values.any_stored(row, &mut |value| {
            self.push(value);
            self.key.len() > MAX_KEY_BYTES
        });
    }

    /// A number is written in decimal, so that an integer and an equal float have one key.
    fn push(&mut self, value: Value<&[u8]>) {
        let mut write = |bytes: &[u8]| self.key.extend_from_slice(bytes);
        match value {
            Value::Number(Number::Integer(integer), _) => write(itoa::Buffer::new().format(integer).as_bytes()),
            Value::Number(Number::Float(float), _) => write(ryu_js::Buffer::new().format(float).as_bytes()),
            Value::String(bytes) => [b"\"", &(bytes.len() as u32).to_be_bytes()[..], bytes].into_iter().for_each(write),
        }
        self.key.push(b',');
    }

    /// The current key's item among `items`, to which `make` adds one for a new key.
    fn item<'a, T>(&mut self, field: &str, items: &'a mut Vec<T>, make: impl FnOnce() -> T) -> Result<&'a mut T> {
        if let Some(number) = self.numbers.get(&self.key) {
            return Ok(&mut items[number]);
        }
        self.bytes += self.key.len();
        if items.len() == MAX_GROUPS || self.bytes > MAX_KEY_BYTES {
            return Err(error!(Limit, "it has more than 5 million distinct values, or 256 MiB of them").in_field(field));
        }
        items.try_reserve(1)?;
        Ok(self.numbers.item(&self.key, items, make))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn assign(sizes: &[u64]) -> Result<Vec<u32>> {
        let weights = vec![("train".into(), 7.0), ("test".into(), 3.0)];
        Split { weights, seed: None, field: "user".into(), known: OnceCell::new() }.assign(sizes)
    }

    #[test]
    fn a_group_goes_to_the_part_in_which_its_middle_lies() {
        assert_eq!(assign(&[60, 18, 22]).unwrap(), [0, 0, 1]);
        assert_eq!(assign(&[60, 22, 18]).unwrap(), [0, 1, 1]);
        assert_eq!(assign(&[86, 14]).unwrap_err().reason, Some(Reason::UnevenSplit));
    }
}
