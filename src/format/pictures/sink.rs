//! Writes each picture unchanged. A file is named after its element's index, and never after anything in a record.

use std::cell::RefCell;
use std::rc::Rc;

use arrow_array::RecordBatch;
use arrow_schema::DataType;

use super::columns::{Line, rewrite, spread, with_safe_names};
use super::metadata::Metadata;
use super::plan::Layout;
use super::slots::{Slot, Slots};
use super::{class_names, value_name};
use crate::batch::infer::alternatives;
use crate::batch::{BatchExt, Builder, Column, FieldExt, Leaf, RowError, RowResult, columns_of};
use crate::error;
use crate::error::{NamedOption, Reason, Result};
use crate::format::table::{Table, is_dict};
use crate::format::{Output, Setup, Sink, Writing};
use crate::source::{Pending, Request};
use crate::tensor::DType;
use crate::warning::Warning;

/// Each of an element's lines may repeat all its values, so only this many are made at a time.
const MAX_REPEATED_BYTES: usize = 64 << 20;

pub struct Pictures {
    layout: Rc<RefCell<Layout>>,
    /// The fields of pictures, and the structs that have no others.
    omitted: Vec<String>,
    /// The other fields, if there are any.
    table: Option<Table>,
    /// Whether the table's columns are the elements' fields, and not the elements themselves.
    has_fields: bool,
    metadata: Metadata,
    class_names: Option<Vec<u8>>,
    output: Output,
    skips_damage: bool,
    elements: u64,
    pictures: u64,
    skipped: u64,
}

impl Pictures {
    pub fn new(layout: Rc<RefCell<Layout>>, setup: Setup) -> Result<Self> {
        let mut omitted: Vec<_> = layout.borrow().fields.iter().map(|(path, _)| path.clone()).collect();
        let others = rewrite(Column::nulls(setup.schema.clone(), 0), "", &mut |column, path| {
            let is_empty = matches!(column.field.data_type(), DataType::Struct(fields) if fields.is_empty());
            if is_empty && omitted.iter().any(|inner| is_inside(inner, path)) {
                omitted.push(path.to_owned());
            }
            Ok(omitted.iter().all(|other| other != path).then_some(column))
        })?;
        let (output, skips_damage) = (setup.output.clone(), setup.dataset.source.properties().skips_damage);
        let class_names = class_names::file_content(setup.dataset.annotations());
        let has_fields = alternatives(&setup.schema).first().is_some_and(|first| is_dict(first));
        let table =
            others.map(|others| Table::joining_numbers(&Setup { schema: others.field, ..setup }, "the metadata"));
        let (table, metadata) = (table.transpose()?.flatten(), Metadata::new(output.clone()));
        Ok(Self {
            layout,
            omitted,
            table,
            has_fields,
            metadata,
            class_names,
            output,
            skips_damage,
            elements: 0,
            pictures: 0,
            skipped: 0,
        })
    }

    /// Lists the pictures of a batch. Anything else in their fields would be lost, as would an element that has none.
    async fn find_lines<'a>(&mut self, fields: &Slots<'a>, rows: usize) -> RowResult<Vec<Line<'a>>> {
        let sequence_of = |path: &String| self.layout.borrow().sequence_of(path).unwrap_or(0);
        let sequences: Vec<_> = fields.paths.iter().map(sequence_of).collect();
        let (mut lines, mut slots) = (Vec::new(), Vec::new());
        for row in 0..rows {
            fields.find(row, &mut slots);
            if slots.is_empty() {
                let error = error!(Unsupported, "it holds no picture, so the element would be lost");
                let error = error.with_advice("Leave such elements out with `filter`").with_option("filter");
                return Err(RowError::new(row, error.in_field(&value_name(&self.omitted[0], None))));
            }
            for slot in slots.iter().filter(|slot| slot.extension.is_none()) {
                self.skip(slot, &fields.paths[slot.field], row, slots.len() > 1).await?;
            }
            let pictures = slots.iter().filter(|slot| slot.extension.is_some()).enumerate();
            lines.extend(pictures.map(|(number, slot)| Line {
                row,
                number,
                sequence: sequences[slot.field],
                slot: *slot,
            }));
            self.skipped += u64::from(lines.last().is_none_or(|last| last.row != row));
        }
        Ok(lines)
    }

    async fn skip(&self, slot: &Slot<'_>, path: &str, row: usize, has_others: bool) -> RowResult<()> {
        let which =
            if slot.step.is_some() && has_others { format!("value {}", slot.position) } else { "it".to_owned() };
        let error = error!(Malformed, "{which} is not a picture, although other values of the field are");
        let error = error.with_reason(Reason::BrokenPicture).in_field(path);
        if self.skips_damage {
            self.output.host.request(Request::Problem(error.in_element(self.elements + row as u64))).await;
            return Ok(());
        }
        let option = NamedOption::set_to("onDamage", "skip", None);
        let error = error.with_advice(&format!("Leave such values out with {}", option.text));
        Err(RowError::new(row, error.with_option(option)))
    }

    /// Writes the pictures, and returns the columns that say where each is and where it was.
    async fn write_files(&mut self, lines: &[Line<'_>], paths: &[String]) -> Result<Vec<Column>> {
        let (has_several, mut builder, mut bytes) = (self.layout.borrow().has_several, Builder::default(), Vec::new());
        for (at, Line { row, number, slot, .. }) in lines.iter().enumerate() {
            let index = self.elements + *row as u64;
            let suffix = if has_several { format!("-{number:04}") } else { String::new() };
            let name = format!("{index:08}{suffix}.{}", slot.extension.unwrap_or_default());
            bytes.try_reserve(slot.bytes.len())?;
            bytes.extend_from_slice(slot.bytes);
            self.output.end(&name, &mut bytes).await;
            self.pictures += 1;

            let fields = builder.fields(at, None);
            fields.get("file_name").scalar(at, Leaf::TEXT, name.as_bytes())?;
            if has_several {
                let place = fields.get("picture").fields(at, None);
                place.get("element").scalar(at, DType::INT64, &index.to_le_bytes())?;
                place.get("field").scalar(at, Leaf::TEXT, paths[slot.field].as_bytes())?;
                place.get("position").scalar(at, DType::INT64, &(slot.position as u64).to_le_bytes())?;
            }
        }
        Ok(builder.finish(lines.len())?.children())
    }

    /// The other fields of each line.
    fn spread(&self, table: &RecordBatch, lines: &[Line]) -> RowResult<Vec<Column>> {
        let (layout, mut columns) = (self.layout.borrow(), Vec::new());
        for column in columns_of(table) {
            let path = if self.has_fields { column.name().to_owned() } else { String::new() };
            columns.extend(rewrite(spread(column, &path, lines, &layout.lists)?, "", &mut |part, _| {
                let is_struct = !part.field.children().is_empty();
                Ok(Some(if is_struct { part.with_children(with_safe_names(part.children(), &[]))? } else { part }))
            })?);
        }
        // The loader calls the picture `image`.
        Ok(with_safe_names(columns, if layout.has_several { &["image", "picture"] } else { &["image"] }))
    }
}

fn is_inside(path: &str, outer: &str) -> bool {
    path.strip_prefix(outer).is_some_and(|rest| outer.is_empty() || rest.starts_with(['.', '[']))
}

fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

impl Sink for Pictures {
    fn write<'a>(&'a mut self, batch: &'a RecordBatch) -> Writing<'a> {
        Box::pin(async {
            let elements = batch.elements()?.view();
            let fields = Slots::new(&elements, &|path, _| self.layout.borrow().sequence_of(path).is_some());
            let lines = self.find_lines(&fields, elements.len()).await?;
            let is_kept = |path: &str| self.omitted.iter().all(|omitted| omitted != path);
            let others = rewrite(elements.column.clone(), "", &mut |column, path| Ok(is_kept(path).then_some(column)))?;
            let table = match self.table.as_mut().zip(others) {
                Some((table, others)) => Some(table.fit(&batch.with(others)?)?),
                None => None,
            };
            let table_bytes = table.as_ref().map_or(0, RecordBatch::get_array_memory_size);
            for lines in lines.chunks(MAX_REPEATED_BYTES.div_ceil(table_bytes + 1)) {
                let mut columns = self.write_files(lines, &fields.paths).await?;
                if let Some(table) = &table {
                    columns.extend(self.spread(table, lines)?);
                }
                self.metadata.add(columns, lines.len()).await?;
            }
            self.elements += elements.len() as u64;
            Ok(())
        })
    }

    fn close(self: Box<Self>) -> Pending<'static, ()> {
        Box::pin(async move {
            if self.skipped > 0 {
                let message = format!("skipped {} whose pictures are all broken.", counted(self.skipped, "element"));
                self.output.host.warn(Warning::new(Reason::BrokenPicture, message)).await;
            }
            if let Some(mut content) = self.class_names {
                self.output.end(class_names::FILE_NAME, &mut content).await;
            }
            self.metadata.write().await
        })
    }

    fn notes(&self) -> Vec<String> {
        vec![format!("found {}", counted(self.pictures, "picture"))]
    }

    fn skipped(&self) -> u64 {
        self.skipped
    }
}
