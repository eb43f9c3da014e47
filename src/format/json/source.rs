//! Recognises JSON lines, and infers their type.

use std::rc::Rc;

use arrow_schema::{DataType, Field};

use super::JSON_LINES;
use super::document::Document;
use super::elements::{Elements, Mode, with_sequence_roles};
use super::for_writer::ForWriter;
use super::guide::Guide;
use super::print::EMPTY_TAGS;
use crate::batch::field_json::FieldJson;
use crate::batch::infer::Inference;
use crate::batch::{Builder, DEFAULT_BYTES, DEFAULT_ROWS, FieldExt, Role};
use crate::container::file_type::is_text;
use crate::dataset::{Projection, from_json, to_json};
use crate::error::{Error, Result};
use crate::format::text::{self, BYTE_ORDER_MARK, Decoder, Inspector, Row, Schema, Syntax, TextSource};
use crate::format::{Candidate, Reader};
use crate::layout::Options;

pub const READER: Reader = Reader {
    recognizes,
    open: |input| {
        let syntax = Rc::new(JsonLines(input.options.clone()));
        let schema = input.options.spec.clone().map(|spec| Rc::new(spec) as Rc<dyn Schema>);
        Box::pin(async { TextSource::open(JSON_LINES.name, input, syntax, schema) })
    },
};

fn recognizes(input: &Candidate) -> bool {
    let start = input.head.strip_prefix(BYTE_ORDER_MARK).unwrap_or(&input.head).trim_ascii_start();
    let (line, rest) = start.split_at(memchr::memchr2(b'\n', b'\r', start).unwrap_or(start.len()));
    let is_json = Document::default().parse(line).is_ok();
    // One array of objects is a table in another form, and not one element.
    let opens_table = line.strip_prefix(b"[").is_some_and(|items| items.trim_ascii_start().starts_with(b"{"));
    if opens_table && rest.trim_ascii().is_empty() && input.options.spec.is_none() {
        return false;
    }
    // A file of this name is parsed even if it starts badly, so that the error names the line.
    if input.has_extension(JSON_LINES.extensions) {
        return text::may_be_text(&input.head);
    }
    let is_metadata = input.entries.iter().any(|entry| ["dataset_info.json", "features.json"].contains(&&*entry.name));
    // The first line may be longer than the head.
    let may_go_on = rest.is_empty() && line.starts_with(b"{") || line.len() > 1024 && matches!(line[0], b'[' | b'"');
    !input.is_folder && !is_metadata && is_text(start) && (is_json || may_go_on)
}

struct JsonLines(Options);

impl Syntax for JsonLines {
    fn inspector(self: Rc<Self>) -> Box<dyn Inspector> {
        let (decoder, recent, inferred) = (Elements::inspecting(), Inference::default(), Inferred::new(self));
        Box::new(Lines { decoder, undecided: 0, recent, rows: 0, bytes: 0, inferred })
    }

    fn import(self: Rc<Self>, schema: &str) -> Result<Rc<dyn Schema>> {
        let mut inferred = Inferred::new(self);
        inferred.absorb(schema)?;
        Ok(Rc::new(inferred))
    }
}

/// The order of the keys depends on which lines are merged first. So they are merged in the groups that the stored
/// batches have, whether one thread inspects them or several do.
struct Lines {
    decoder: Elements,
    /// The number of lines in the decoder.
    undecided: usize,
    /// The type of the group's other lines, and the size of the group.
    recent: Inference,
    rows: usize,
    bytes: usize,
    inferred: Inferred,
}

struct Inferred {
    syntax: Rc<JsonLines>,
    inference: Inference,
    /// Lines that have too many different keys for one type can still be read.
    failure: Option<Error>,
    has_empty_tags: bool,
}

impl Lines {
    fn flush(&mut self) {
        let column = self.decoder.take(std::mem::take(&mut self.undecided));
        if self.inferred.failure.is_none() {
            self.inferred.failure = column.and_then(|column| self.recent.add(&column.view())).err();
        }
    }

    fn end_group(&mut self) {
        self.flush();
        let (recent, Inferred { inference, failure, has_empty_tags, .. }) =
            (std::mem::take(&mut self.recent), &mut self.inferred);
        (self.rows, self.bytes) = (0, 0);
        *has_empty_tags |= self.decoder.has_met_empty_tag();
        if failure.is_none() {
            *failure = inference.add_type(recent.field()).err();
        }
    }
}

impl Inspector for Lines {
    fn add(&mut self, row: Row) -> Result<()> {
        self.decoder.push(row, self.undecided)?;
        (self.undecided, self.rows, self.bytes) = (self.undecided + 1, self.rows + 1, self.bytes + row.bytes.len());
        if self.rows >= DEFAULT_ROWS || self.bytes >= DEFAULT_BYTES {
            self.end_group();
        } else if self.decoder.is_wide(self.undecided) {
            self.flush();
        }
        Ok(())
    }

    fn findings(&mut self) -> Result<String> {
        self.end_group();
        self.inferred.export()
    }

    fn absorb(&mut self, findings: &str) -> Result<()> {
        self.inferred.absorb(findings)
    }

    fn finish(mut self: Box<Self>) -> Result<Rc<dyn Schema>> {
        self.end_group();
        Ok(Rc::new(self.inferred))
    }
}

impl Inferred {
    fn new(syntax: Rc<JsonLines>) -> Self {
        Self { syntax, inference: Inference::default(), failure: None, has_empty_tags: false }
    }

    fn absorb(&mut self, exported: &str) -> Result<()> {
        let (lines, has_empty_tags): (FieldJson, bool) = from_json(exported)?;
        self.has_empty_tags |= has_empty_tags;
        self.inference.add_type(&lines.to_field()?)
    }

    fn settle(&self) -> (Field, Guide) {
        let mut guide = Guide::new(self.inference.field(), &self.syntax.0.declared_fields);
        (with_sequence_roles(guide.settle(self.inference.field())), guide)
    }
}

impl Schema for Inferred {
    fn export(&self) -> Result<String> {
        self.failure.clone().map_or(Ok(()), Err)?;
        to_json(&(FieldJson::new(self.inference.field())?, self.has_empty_tags))
    }

    fn field(&self) -> Result<Option<Field>> {
        self.failure.clone().map_or_else(|| Ok(Some(self.settle().0)), Err)
    }

    fn decoder(self: Rc<Self>, select: Option<&[String]>, written: Option<&Projection>) -> Result<Box<dyn Decoder>> {
        let ((mut field, mut guide), Options { rows_for, round_floats, .. }) = (self.settle(), &self.syntax.0);
        if let Some(target) = *rows_for {
            let (document, builder) = (Document::default(), Builder::default());
            return Ok(Box::new(ForWriter {
                target,
                round_floats: *round_floats,
                guide,
                document,
                builder,
                first: None,
            }));
        }
        if self.failure.is_some() {
            field = crate::batch::field::item(DataType::Null);
        } else if field.role() == Some(Role::Object) {
            let names: Vec<_> = field.children().iter().map(|child| child.name().as_str()).collect();
            names
                .iter()
                .zip(text::unselected(&names, select))
                .for_each(|(name, skips)| guide.field(name).is_skipped = skips);
            for name in &names {
                guide.field(name).is_dropped = written.is_some_and(|projection| projection.name_for(name).is_none());
            }
            let kept = field.children().iter().filter(|child| !guide.field(child.name()).is_skipped).cloned().collect();
            field.set_data_type(DataType::Struct(kept));
        }
        if self.has_empty_tags {
            field = field.with_entry(EMPTY_TAGS, "");
        }
        Ok(Box::new(Elements::new(field, guide, if written.is_some() { Mode::Writing } else { Mode::Reading })))
    }
}
