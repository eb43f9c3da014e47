//! Decodes an Arrow IPC file or stream. Each [`Message`] has a header and a [`Body`], and the crate `arrow-ipc` makes
//! arrays of the two.

mod body;
mod message;

use std::collections::HashMap;
use std::sync::Arc;

use arrow_array::{ArrayRef, RecordBatch};
use arrow_buffer::Buffer;
use arrow_ipc::reader::{read_dictionary, read_record_batch};
use arrow_ipc::{DictionaryBatch, DictionaryBatchArgs};
use arrow_schema::{ArrowError, DataType, Field, SchemaRef};
use body::{Body, buffers_of, codec_of};
use flatbuffers::FlatBufferBuilder;
use message::{Layout, Message, Outline, damaged};
use tfdata_columnar::{Contents, Failure, Node, RowGroup, Task};

use super::choice::Choice;
use super::link::Link;
use super::schema::nodes_of;
use super::{Result, RowGroups, changed, malformed};

/// Reads the header of every message, since nothing else has the number of rows.
pub async fn describe(link: &Link, task: &Task) -> Result<Contents> {
    let Outline { schema, layout } = Outline::read(link, task.size).await?;
    let (columns, metadata) = (nodes_of(schema.fields())?, schema.metadata().clone().into());
    let mut index = Index { contents: Contents { columns, metadata, ..Contents::default() }, has_values: Vec::new() };
    match layout {
        Layout::Stream(offset) if task.size.is_none() => {
            index.contents.row_groups.push(RowGroup { number: 0, offset, rows: u64::MAX });
            return Ok(index.contents);
        }
        Layout::Stream(offset) => index.contents.damage = index.add_stream(link, task, offset).await.err(),
        Layout::File { dictionaries, batches } => {
            index.contents.dictionaries = dictionaries;
            index.contents.damage = index.add_batches(link, task, &batches).await.err();
        }
    }
    let mut has_values = index.has_values.into_iter();
    for (field, node) in schema.fields().iter().zip(&mut index.contents.columns) {
        mark_nulls(field, Some(node), &mut has_values);
    }
    Ok(index.contents)
}

struct Index {
    contents: Contents,
    /// For each field, each before those inside it, whether any batch has a value that is not null.
    has_values: Vec<bool>,
}

impl Index {
    async fn add_stream(&mut self, link: &Link, task: &Task, mut offset: u64) -> Result<()> {
        while let Some(message) = Message::read(link, offset, task.size).await? {
            match message.header()?.header_as_dictionary_batch() {
                Some(_) => self.contents.dictionaries.push(offset),
                None => self.add(&message)?,
            }
            offset = message.body.end;
        }
        Ok(())
    }

    async fn add_batches(&mut self, link: &Link, task: &Task, offsets: &[u64]) -> Result<()> {
        for offset in offsets {
            self.add(&Message::expect(link, *offset, task.size).await?)?;
        }
        Ok(())
    }

    fn add(&mut self, message: &Message) -> Result<()> {
        let (batch, groups) = (batch_of(message)?, &mut self.contents.row_groups);
        let group = RowGroup { number: groups.len(), offset: message.offset, rows: batch.length() as u64 };
        groups.extend(Some(group).filter(|group| group.rows > 0));
        self.contents.compression = codec_of(batch).map(|codec| codec.name().to_owned());
        self.has_values.resize(batch.nodes().map_or(0, |nodes| nodes.len()), false);
        for (has_values, node) in self.has_values.iter_mut().zip(batch.nodes().into_iter().flatten()) {
            *has_values |= node.null_count() < node.length();
        }
        Ok(())
    }
}

/// The fields inside an encoded type have no node of their own.
fn mark_nulls(field: &Field, mut node: Option<&mut Node>, has_values: &mut dyn Iterator<Item = bool>) {
    use DataType::*;
    let is_all_null = has_values.next() == Some(false);
    let children = match field.data_type() {
        Struct(fields) => fields.iter().collect(),
        List(items) | LargeList(items) | ListView(items) | LargeListView(items) => vec![items],
        FixedSizeList(items, _) | Map(items, _) => vec![items],
        Union(fields, _) => fields.iter().map(|(_, field)| field).collect(),
        RunEndEncoded(ends, values) => {
            node = None;
            vec![ends, values]
        }
        _ => return node.into_iter().for_each(|node| node.is_all_null = is_all_null),
    };
    let mut nodes = node.into_iter().flat_map(|node| &mut node.children);
    children.into_iter().for_each(|child| mark_nulls(child, nodes.next(), has_values));
}

/// The header of a record batch, whose lengths are within what WebAssembly can count.
fn batch_of(message: &Message) -> Result<arrow_ipc::RecordBatch<'_>> {
    let is_plausible = |batch: &arrow_ipc::RecordBatch| {
        let mut lengths = batch.nodes().into_iter().flatten().map(|node| node.length());
        let is_count = |length| u32::try_from(length).is_ok();
        is_count(batch.length()) && lengths.next().is_none_or(|first| first == batch.length()) && lengths.all(is_count)
    };
    message.header()?.header_as_record_batch().filter(is_plausible).ok_or_else(|| damaged(message.offset))
}

pub async fn open<'a>(link: &'a Link, task: &'a Task, columns: &'a [usize]) -> Result<impl RowGroups + use<'a>> {
    let Outline { schema, layout } = Outline::read(link, task.size).await?;
    Ok(File {
        link,
        task,
        columns,
        nodes: Choice::new(&nodes_of(schema.fields())?, columns, &task.omitted)?.nodes,
        schema: Arc::new(schema),
        is_stream: matches!(layout, Layout::Stream(_)),
        dictionaries: HashMap::new(),
        dictionaries_read: 0,
        next: None,
    })
}

struct File<'a> {
    link: &'a Link,
    task: &'a Task,
    columns: &'a [usize],
    nodes: Vec<Node>,
    schema: SchemaRef,
    is_stream: bool,
    dictionaries: HashMap<i64, ArrayRef>,
    /// How many of the task's dictionary batches those reflect.
    dictionaries_read: usize,
    /// The next message, and the first row that is wanted of it.
    next: Option<(RowGroup, u64)>,
}

impl RowGroups for File<'_> {
    fn columns(&self) -> &[Node] {
        &self.nodes
    }

    async fn seek(&mut self, group: RowGroup, row: u64) -> Result<()> {
        // In a stream, a dictionary may be replaced from one batch to the next.
        let offsets = &self.task.dictionaries;
        let needed = offsets.partition_point(|offset| !self.is_stream || *offset < group.offset);
        let known = if self.dictionaries_read <= needed { self.dictionaries_read } else { 0 };
        for offset in &offsets[known..needed] {
            self.add_dictionary(&Message::expect(self.link, *offset, self.task.size).await?).await?;
        }
        (self.dictionaries_read, self.next) = (needed, Some((group, row)));
        Ok(())
    }

    async fn next(&mut self) -> Result<Option<RecordBatch>> {
        while let Some((group, row)) = self.next.take()
            && let Some(message) = Message::read(self.link, group.offset, self.task.size).await?
        {
            if self.task.size.is_some() {
                let batch = Some(self.batch(&message).await?).filter(|batch| batch.num_rows() as u64 == group.rows);
                return Ok(Some(batch.ok_or_else(changed)?.slice(row as usize, (group.rows - row) as usize)));
            }
            self.next = Some((RowGroup { offset: message.body.end, ..group }, 0));
            if message.header()?.header_as_dictionary_batch().is_none() {
                return self.batch(&message).await.map(Some);
            }
            self.add_dictionary(&message).await?;
        }
        Ok(None)
    }
}

impl File<'_> {
    async fn batch(&self, message: &Message) -> Result<RecordBatch> {
        let (stored, version) = (batch_of(message)?, message.header()?.version());
        let body = self.body(message, stored, &buffers_of(stored, &self.schema, self.columns)).await?;
        let mut builder = FlatBufferBuilder::new();
        let header = body.header(stored, &mut builder);
        builder.finish_minimal(header);
        let header = flatbuffers::root::<arrow_ipc::RecordBatch>(builder.finished_data());
        let (header, bytes) = (header.map_err(|_| damaged(message.offset))?, Buffer::from_vec(body.bytes));
        read_record_batch(&bytes, header, self.schema.clone(), &self.dictionaries, Some(self.columns), &version)
            .map_err(|error| damaged_body(message, &error))
    }

    async fn add_dictionary(&mut self, message: &Message) -> Result<()> {
        let (header, invalid) = (message.header()?, || damaged(message.offset));
        let stored = header.header_as_dictionary_batch().ok_or_else(invalid)?;
        let values = stored.data().ok_or_else(invalid)?;
        let (body, mut builder) = (self.body(message, values, &[]).await?, FlatBufferBuilder::new());
        let data = Some(body.header(values, &mut builder));
        let own = DictionaryBatch::create(
            &mut builder,
            &DictionaryBatchArgs { id: stored.id(), data, isDelta: stored.isDelta() },
        );
        builder.finish_minimal(own);
        let own = flatbuffers::root::<DictionaryBatch>(builder.finished_data()).map_err(|_| invalid())?;
        read_dictionary(&Buffer::from_vec(body.bytes), own, &self.schema, &mut self.dictionaries, &header.version())
            .map_err(|error| damaged_body(message, &error))
    }

    async fn body(&self, message: &Message, batch: arrow_ipc::RecordBatch<'_>, chosen: &[bool]) -> Result<Body> {
        Body::read(self.link, self.task, message, batch, chosen).await.map_err(|failure| failure.at(message.offset))
    }
}

fn damaged_body(message: &Message, error: &ArrowError) -> Failure {
    malformed(format!("the Arrow batch is damaged ({error})")).at(message.offset)
}
