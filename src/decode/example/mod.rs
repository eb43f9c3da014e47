//! Decodes `Example` and `SequenceExample` records straight into columns, without building the messages first.

mod feature;
mod features;
mod measure;
pub(super) mod wire;

use std::rc::Rc;

use features::Features;
use measure::{MAX_EXPANSION, Measure};
use wire::{FeatureBuilder, KINDS, UnknownFields, name_of, sole_field};

use super::selection::Selection;
use super::{Content, Decoder, ElementState, RecordError, RecordKind};
use crate::container::Records;
use crate::error;
use crate::error::{Code, Error, Reason, Result};
use crate::numbering::Numbering;
use crate::protobuf::reader::Fields;
use crate::tensor::budget::Budget;
use crate::tensor::{Items, Tensor, Value};
use crate::warning::Warning;

pub const EXAMPLE: RecordKind = RecordKind {
    name: "example",
    message: "Example",
    recognizes: |record, _| recognizes(record, false),
    content: |detected| Rc::new(Examples { sequences: false, detected }),
    warning: None,
};

/// Every `Example` is also a `SequenceExample` that has no lists.
pub const SEQUENCE_EXAMPLE: RecordKind = RecordKind {
    name: "sequence-example",
    message: "SequenceExample",
    recognizes: |record, _| recognizes(record, true),
    content: |detected| Rc::new(Examples { sequences: true, detected }),
    warning: None,
};

fn recognizes(record: &[u8], sequences: bool) -> bool {
    Measure::of(record, sequences, UnknownFields::Reject, &Selection::default()).is_ok()
        && is_ranking_list(record) != Some(true)
}

/// If fields 1 and 2 of `record` hold whole `Example`s and it has no others, returns whether any of them has values.
pub fn is_ranking_list(record: &[u8]) -> Option<bool> {
    let (mut fields, mut has_values) = (Fields(record), false);
    while let Some((_, example)) = UnknownFields::Reject.next(&mut fields, 2).ok()? {
        has_values |= Measure::of(example, false, UnknownFields::Reject, &Selection::default()).ok()?.has_values;
    }
    Some(has_values)
}

/// Fails if the selected features of `record` would not fit the budget, before any memory is taken for them.
#[inline]
pub(super) fn check_size(record: &[u8], sequences: bool, selection: &Selection, budget: &Budget) -> Result<()> {
    if record.len() as u64 * MAX_EXPANSION <= budget.left() {
        return Ok(());
    }
    budget.check(Measure::of(record, sequences, UnknownFields::Skip, selection)?.bytes)
}

struct Examples {
    sequences: bool,
    detected: bool,
}

impl Content for Examples {
    fn name(&self) -> Option<&'static str> {
        Some(if self.sequences { SEQUENCE_EXAMPLE.name } else { EXAMPLE.name })
    }

    fn decoder(&self, select: Option<&[String]>) -> Box<dyn Decoder> {
        // If the kind of record is only a guess, an unknown field may show that the guess is wrong.
        let unknown = if self.detected { UnknownFields::Reject } else { UnknownFields::Skip };
        let features = Features::new(Selection::new(select), unknown);
        Box::new(ExampleDecoder { features, lists: self.sequences.then(Vec::new), unknown })
    }

    fn check_selection(&self, _select: &[String]) -> Result<()> {
        Ok(())
    }
}

struct ExampleDecoder {
    features: Features,
    /// For `SequenceExample`s, the feature lists of each row.
    lists: Option<Vec<Value>>,
    unknown: UnknownFields,
}

impl Decoder for ExampleDecoder {
    fn push(
        &mut self,
        records: Records,
        row: usize,
        element: &mut ElementState,
    ) -> std::result::Result<(), RecordError> {
        let record = records.get(0);
        let outcome = self.charge(record, &mut element.budget).and_then(|()| match sole_field(0x0a, record) {
            Some(message) if self.lists.is_none() => self.features.merge(message, row as u32),
            _ => self.push_any(record, row as u32),
        });
        if self.features.duplicate.is_some() {
            element.warning = self.features.duplicate.take();
        }
        outcome.map_err(|error| {
            self.features.drop_row(row as u32);
            (0, self.explain(error, record))
        })
    }

    /// Returns the features and, for `SequenceExample`s, the lists.
    fn take(&mut self, rows: usize) -> Vec<Value> {
        let lists = self.lists.as_mut().map(|lists| Value::List(std::mem::take(lists)));
        std::iter::once(self.features.take(rows)).chain(lists).collect()
    }

    fn final_warnings(&self) -> Vec<Warning> {
        self.features.selection.warnings()
    }
}

impl ExampleDecoder {
    /// Most records are too short to exceed the limit whatever they hold, and so need not be measured.
    #[inline]
    fn charge(&self, record: &[u8], budget: &mut Budget) -> Result<()> {
        let length = record.len() as u64;
        if length * MAX_EXPANSION <= budget.left() {
            return budget.spend(length);
        }
        budget.spend(Measure::of(record, self.lists.is_some(), self.unknown, &self.features.selection)?.bytes)
    }

    #[inline(never)]
    fn push_any(&mut self, record: &[u8], row: u32) -> Result<()> {
        let (mut fields, mut lists, mut names) = (Fields(record), Vec::new(), Numbering::default());
        while let Some((number, message)) = self.unknown.next(&mut fields, 1 + u32::from(self.lists.is_some()))? {
            match number {
                1 => self.features.merge(message, row)?,
                _ => self.merge_lists(message, &mut names, &mut lists)?,
            }
        }
        if let Some(rows) = &mut self.lists {
            rows.push(Value::Dict(lists));
        }
        Ok(())
    }

    fn merge_lists(&mut self, message: &[u8], names: &mut Numbering, lists: &mut Vec<(String, Value)>) -> Result<()> {
        let mut entries = Fields(message);
        while let Some((_, entry)) = self.unknown.next(&mut entries, 1)? {
            let name = name_of(self.unknown.key(entry)?)?;
            if self.features.selection.observe(name) {
                let (_, steps) = names.item(name.as_bytes(), lists, || (name.to_owned(), Value::None));
                if *steps != Value::None {
                    self.features.duplicate.get_or_insert_with(|| features::duplicate_name(name));
                }
                *steps = self.steps(entry).map_err(|error| error.in_field(name))?;
            }
        }
        Ok(())
    }

    fn steps(&self, entry: &[u8]) -> Result<Value> {
        let (mut fields, mut steps) = (Fields(entry), Vec::new());
        while let Some((number, list)) = self.unknown.next(&mut fields, 2)? {
            let mut features = Fields(if number == 2 { list } else { &[] });
            while let Some((_, feature)) = self.unknown.next(&mut features, 1)? {
                let (mut builder, mut items) = (FeatureBuilder::default(), <[Items; 3]>::default());
                builder.merge(feature, &mut items, self.unknown)?;
                let tensor = |kind: usize| Value::Tensor(Tensor::vector(KINDS[kind], std::mem::take(&mut items[kind])));
                steps.try_reserve(1)?;
                steps.push(builder.kind.map_or(Value::None, tensor));
            }
        }
        Ok(Value::List(steps))
    }

    /// A record that passed its checksum and does not parse is most likely of another kind, and not damaged.
    #[cold]
    fn explain(&self, error: Error, record: &[u8]) -> Error {
        if error.code != Code::Malformed {
            return error;
        }
        let (kind, cause) = (if self.lists.is_some() { "a SequenceExample" } else { "an Example" }, &error.cause);
        let explained = if self.unknown == UnknownFields::Skip {
            error!(Malformed, "this record is not {kind}: {cause}").with_advice("Check the `records` option")
        } else if recognizes(record, true) {
            error!(Malformed, "this record is a SequenceExample, unlike the first ones")
                .with_advice("Set `records` to \"sequence-example\"")
                .about_valid_record()
        } else {
            error!(Malformed, "this record is not {kind}, unlike the first ones: {cause}")
                .with_advice("Set `records`, to \"bytes\" for any record")
        };
        explained
            .with_reason(Reason::WrongRecordKind)
            .with_option("records")
            .in_field(error.field.as_deref().unwrap_or_default())
    }
}
