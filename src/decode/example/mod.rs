//! Decodes `Example` and `SequenceExample` records straight into columns, without building the messages first.

mod feature;
mod features;
mod measure;
pub(super) mod wire;

use std::rc::Rc;

use features::Features;
pub(super) use features::sorted_features;
use measure::{MAX_EXPANSION, Measure};
use wire::{FeatureBuilder, KINDS, UnknownFields, name_of, sole_field};

use super::selection::Selection;
use super::{Content, Decoder, ElementState, RecordError, RecordKind};
use crate::batch::{Builder, Children, Column, ListRow, Role, USUAL_EMPTY_SLOTS};
use crate::container::Records;
use crate::error;
use crate::error::{Code, Error, Reason, Result};
use crate::protobuf::reader::Fields;
use crate::tensor::Items;
use crate::tensor::budget::Budget;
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
        let selection = if self.sequences { Selection::of_sequences(select) } else { Selection::new(select) };
        let features = Features::new(selection, unknown);
        Box::new(ExampleDecoder { features, lists: self.sequences.then(Builder::default), unknown })
    }

    fn check_selection(&self, _select: &[String]) -> Result<()> {
        Ok(())
    }
}

struct ExampleDecoder {
    features: Features,
    /// For `SequenceExample`s, the feature lists of each row.
    lists: Option<Builder>,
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
            self.lists.iter_mut().for_each(|lists| lists.truncate(row));
            (0, self.explain(error, record))
        })
    }

    fn take(&mut self, rows: usize) -> Result<Column> {
        let lists = self.lists.as_mut().map(|lists| std::mem::take(lists).finish(rows));
        let features = self.features.take(rows)?;
        let Some(lists) = lists else { return Ok(features) };
        let parts = vec![features.named("context"), sorted_features(lists?.children(), rows)?.named("featureLists")];
        Column::structure(Some(Role::SequenceExample), parts, rows, None)
    }

    fn is_wide(&self, rows: usize) -> bool {
        self.features.empty_slots(rows) > USUAL_EMPTY_SLOTS
            || self.lists.as_ref().is_some_and(|lists| lists.is_wide(rows))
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
        let mut fields = Fields(record);
        let mut lists = self.lists.as_mut().map(|lists| lists.fields(row as usize, Some(Role::Features)));
        while let Some((number, message)) = self.unknown.next(&mut fields, 1 + u32::from(lists.is_some()))? {
            match &mut lists {
                Some(lists) if number == 2 => {
                    merge_lists(message, row as usize, lists, &mut self.features, self.unknown)?
                }
                _ => self.features.merge(message, row)?,
            }
        }
        Ok(())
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

fn merge_lists(
    message: &[u8],
    row: usize,
    lists: &mut Children,
    features: &mut Features,
    unknown: UnknownFields,
) -> Result<()> {
    let mut entries = Fields(message);
    while let Some((_, entry)) = unknown.next(&mut entries, 1)? {
        let name = name_of(unknown.key(entry)?)?;
        if features.selection.observe(name) {
            let list = lists.get(name);
            if list.has(row) {
                features.duplicate.get_or_insert_with(|| features::duplicate_name(name));
                list.truncate(row);
            }
            push_steps(entry, list.list(row, Some(Role::Array)), unknown).map_err(|error| error.in_field(name))?;
        }
    }
    Ok(())
}

fn push_steps(entry: &[u8], mut steps: ListRow, unknown: UnknownFields) -> Result<()> {
    let (mut fields, mut items) = (Fields(entry), <[Items; 3]>::default());
    while let Some((number, list)) = unknown.next(&mut fields, 2)? {
        let mut features = Fields(if number == 2 { list } else { &[] });
        while let Some((_, feature)) = unknown.next(&mut features, 1)? {
            let mut found = FeatureBuilder::default();
            found.merge(feature, &mut items, unknown)?;
            let (builder, step) = steps.item();
            let Some((dtype, values)) = found.kind.map(|kind| (KINDS[kind], &mut items[kind])) else {
                builder.null(step);
                continue;
            };
            builder.tensor(step, dtype, &[values.count(dtype) as u64]).append(values)?;
            values.truncate(dtype, 0);
        }
    }
    Ok(())
}
