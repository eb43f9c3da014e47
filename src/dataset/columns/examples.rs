//! Columns of `Example` and `SequenceExample` records.

use super::features::Features;
use crate::dataset::example::{KINDS, OpenFeature, Strictness, name_of, sole_field};
use crate::error;
use crate::error::{Code, Error, Result};
use crate::numbering::Numbering;
use crate::protobuf::reader::Fields;
use crate::tensor::{Items, Tensor, Value};

pub struct Examples {
    features: Features,
    /// For `SequenceExample`s, each row's lists.
    lists: Option<Vec<Value>>,
    /// Strict where the kind of record was detected: nothing may be passed over on the strength of a guess.
    strictness: Strictness,
}

impl Examples {
    pub fn new(sequences: bool, detected: bool, select: Option<&[String]>) -> Self {
        let strictness = Strictness(detected);
        Self { features: Features::new(select, strictness), lists: sequences.then(Vec::new), strictness }
    }

    /// Whether `record` is a `SequenceExample`, as every `Example` is, with no field to spare.
    pub fn is_sequence(record: &[u8]) -> bool {
        Self::new(true, true, None).read(record, 0).is_ok()
    }

    /// Adds a row, or else nothing.
    #[inline]
    pub fn push(&mut self, record: &[u8], row: usize) -> Result<()> {
        self.read(record, row as u32).map_err(|error| {
            self.features.drop_row(row as u32);
            self.explain(error, record)
        })
    }

    #[inline]
    fn read(&mut self, record: &[u8], row: u32) -> Result<()> {
        match sole_field(0x0a, record) {
            Some(message) if self.lists.is_none() => self.features.merge(message, row),
            _ => self.read_any(record, row),
        }
    }

    #[inline(never)]
    fn read_any(&mut self, record: &[u8], row: u32) -> Result<()> {
        let (mut fields, mut lists) = (Fields(record), Vec::new());
        let mut names = Numbering::default();
        while let Some((number, message)) = self.strictness.next(&mut fields, 1 + u32::from(self.lists.is_some()))? {
            if number == 1 {
                self.features.merge(message, row)
            } else {
                self.merge_lists(message, &mut names, &mut lists)
            }?;
        }
        if let Some(rows) = &mut self.lists {
            rows.push(Value::Dict(lists));
        }
        Ok(())
    }

    #[inline(never)]
    fn merge_lists(&self, message: &[u8], names: &mut Numbering, lists: &mut Vec<(String, Value)>) -> Result<()> {
        let mut entries = Fields(message);
        while let Some((_, entry)) = self.strictness.next(&mut entries, 1)? {
            let name = name_of(self.strictness.key(entry)?)?;
            if self.features.is_selected(name) {
                let (_, steps) = names.item(name.as_bytes(), lists, || (name.to_owned(), Value::None));
                *steps = self.steps(entry).map_err(|error| error.in_field(name))?;
            }
        }
        Ok(())
    }

    fn steps(&self, entry: &[u8]) -> Result<Value> {
        let (mut fields, mut steps) = (Fields(entry), Vec::new());
        while let Some((number, list)) = self.strictness.next(&mut fields, 2)? {
            let mut features = Fields(if number == 2 { list } else { &[] });
            while let Some((_, feature)) = self.strictness.next(&mut features, 1)? {
                let (mut open, mut items) = (OpenFeature::default(), <[Items; 3]>::default());
                open.merge(feature, &mut items, self.strictness)?;
                let tensor = |kind: usize| Value::Tensor(Tensor::vector(KINDS[kind], std::mem::take(&mut items[kind])));
                steps.try_reserve(1)?;
                steps.push(open.kind.map_or(Value::None, tensor));
            }
        }
        Ok(Value::List(steps))
    }

    #[cold]
    fn explain(&self, error: Error, record: &[u8]) -> Error {
        let kind = if self.lists.is_some() { "a SequenceExample" } else { "an Example" };
        let cause = &error.cause;
        let explained = if error.code != Code::Malformed {
            return error;
        } else if !self.strictness.0 {
            error!(Malformed, "this record is not {kind}: {cause}. Check the `records` option")
        } else if Self::is_sequence(record) {
            error!(
                Malformed,
                "this record is a SequenceExample, unlike the first ones. Set `records` to \"sequence-example\""
            )
        } else {
            error!(
                Malformed,
                "this record is not {kind}, unlike the first ones: {cause}. Set `records`, to \"bytes\" for any record"
            )
        };
        explained.in_field(error.field.as_deref().unwrap_or_default())
    }

    /// The features, and for `SequenceExample`s the lists.
    pub fn take(&mut self, rows: usize) -> Vec<Value> {
        let lists = self.lists.as_mut().map(|lists| Value::List(std::mem::take(lists)));
        std::iter::once(self.features.take(rows)).chain(lists).collect()
    }
}
