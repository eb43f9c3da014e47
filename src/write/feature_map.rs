//! The two maps of a record, its features and its feature lists, made from the fields of a batch's elements.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use arrow_buffer::{BooleanBuffer, NullBuffer, OffsetBuffer};

use super::feature::{DeclaredFeature, Features, Storage, has_row, write_feature};
use super::stored_tensor::StoredTensor;
use super::{describe, earliest, is_dict};
use crate::batch::field::DECLARATION;
use crate::batch::fit::{self, Rules};
use crate::batch::{Cell, FieldExt, Form, Role, RowError, RowResult, View};
use crate::decode::{Encoding, PARTS};
use crate::error;
use crate::error::{Reason, Result};
use crate::numbering::Numbering;
use crate::protobuf::writer::Buffer;
use crate::tensor::DType;

/// What the user has said about the features.
#[derive(Default)]
pub struct FeatureOptions {
    /// They are sorted by name.
    pub declared: Vec<DeclaredFeature>,
    /// How TensorFlow Datasets stored the fields that come from it, by their paths joined with `/`.
    pub stored: HashMap<String, StoredTensor>,
    pub rules: Rules,
    pub flatten: bool,
    /// Whether the elements have a spec, in which a `None` is a feature with no kind.
    pub has_spec: bool,
    /// It is set if a feature may not change its kind, which in text is a mistake. It has the kinds so far, by path.
    pub kinds: Option<RefCell<(Numbering, Vec<KnownKind>)>>,
}

type KnownKind = Rc<std::cell::Cell<Option<DType>>>;

impl FeatureOptions {
    fn storage<'a>(&'a self, name: &'a str, view: &View, is_list: bool) -> Storage<'a> {
        let named = self.declared[self.declared.partition_point(|each| *each.name < *name)..].iter();
        let usable =
            named.take_while(|each| each.name == name).filter(|each| each.shape.is_none() || each.is_list == is_list);
        let declared = usable.max_by_key(|each| each.shape.is_some());
        let encoding = match declared {
            Some(declared) => declared.shape.as_ref().map(|_| declared.encoding.unwrap_or(Encoding::Converted)),
            None => view.column.field.entry(DECLARATION).and_then(Encoding::from_name),
        };
        Storage { name, declared, encoding, rules: self.rules, flatten: self.flatten, kind: None }
    }
}

/// The features or the feature lists. A name has one entry for each type of its values, and no two share a row.
#[derive(Default)]
pub struct Map {
    pub(super) entries: Vec<Entry>,
    average_bytes: usize,
}

pub struct Entry {
    pub name: String,
    rows: Option<NullBuffer>,
    value: Value,
}

enum Value {
    Feature(Features),
    /// Where each row's steps begin, and all the steps.
    Steps(OffsetBuffer<i32>, Features),
    /// A saved dataset holds a feature list as a tuple. Each position has its rows and its features.
    Tuple(Vec<(Option<NullBuffer>, Features)>),
}

/// Whether a field is to be encoded.
type Wanted<'a> = &'a dyn Fn(&View, Storage) -> bool;

impl Map {
    pub fn new(mut entries: Vec<Entry>, rows: usize) -> Self {
        entries.sort_by(|a, b| a.name.cmp(&b.name));
        let average = |entry: &Entry| match &entry.value {
            Value::Feature(features) | Value::Steps(_, features) => {
                entry.name.len() + 8 + features.payload_bytes() / rows.max(1)
            }
            Value::Tuple(_) => 0,
        };
        Self { average_bytes: entries.iter().map(average).sum(), entries }
    }

    /// Writes a row's map as the field `field` of a record.
    #[inline]
    pub fn write(&self, out: &mut Buffer, field: u8, row: usize) -> Result<()> {
        out.nested(field, self.average_bytes, |out| self.entries.iter().try_for_each(|entry| entry.write(out, row)))
    }

    /// The maps of a record, in the order of their fields.
    pub(super) fn all(
        elements: &View,
        is_sequence: bool,
        options: &FeatureOptions,
        wanted: Wanted,
    ) -> RowResult<Vec<Self>> {
        let (mut maps, mut errors) = (Vec::new(), Vec::new());
        let mut add = |dict: Option<&View>, path: &str| {
            let mut collector =
                Collector { options, wanted, is_list: maps.len() == 1, entries: vec![], errors: &mut errors };
            for each in dict.map_or(&[][..], View::alternatives) {
                match each.valid_rows().next().filter(|_| !is_dict(each)) {
                    Some(row) => {
                        let error = error!(InvalidArgument, "must be an object of features, but is {}", describe(each));
                        collector.errors.push(RowError::new(row, error.in_field(path)));
                    }
                    None => collector.add_fields(each, "", path),
                }
            }
            maps.push(collector.finish(elements.len()));
        };
        if !is_sequence {
            add(Some(elements), "");
        } else {
            PARTS.into_iter().for_each(|part| add(elements.child(part), part));
            for other in elements.children().iter().filter(|key| !PARTS.contains(&key.name())) {
                let error = error!(InvalidArgument, "would be lost: a row has only context and featureLists");
                errors.extend(other.valid_rows().next().map(|row| RowError::new(row, error.in_field(other.name()))));
            }
        }
        earliest(errors).map(|()| maps)
    }
}

struct Collector<'a> {
    options: &'a FeatureOptions,
    wanted: Wanted<'a>,
    is_list: bool,
    entries: Vec<Entry>,
    errors: &'a mut Vec<RowError>,
}

impl Collector<'_> {
    /// Nested keys are joined with `/`, as TensorFlow Datasets does.
    fn add_fields(&mut self, dict: &View, prefix: &str, path: &str) {
        for field in dict.children() {
            let (name, path) = ([prefix, field.name()].concat(), || dict.column.field.path_to(path, field.name()));
            let kind = self.options.kinds.as_ref().map(|known| {
                let (paths, kinds) = &mut *known.borrow_mut();
                paths.item(path().as_bytes(), kinds, Rc::default).clone()
            });
            let storage = Storage { kind: kind.as_deref(), ..self.options.storage(&name, field, self.is_list) };
            let is_wanted = (self.wanted)(field, storage);
            let stored = self.options.stored.get(&name).filter(|_| storage.declared.is_none() && !self.is_list);
            if let Some(stored) = stored.filter(|stored| is_wanted && stored.suits(field)) {
                match stored.entries(field, self.options.rules) {
                    Ok(entries) => self.entries.extend(entries),
                    Err(error) => self.errors.push(error.in_field(&path())),
                }
                continue;
            }
            let null_rows = match field.form {
                Form::Null if self.options.has_spec && dict.role.is_none() => Some(dict.nulls.clone()),
                Form::Struct(_) if field.role == Some(Role::Choice) => Some(Some(
                    BooleanBuffer::collect_bool(field.len(), |row| matches!(field.cell(row), Cell::Null)).into(),
                )),
                _ => None,
            };
            let mut values: Vec<_> =
                null_rows.filter(|_| is_wanted).map(|rows| (rows, self.null(field))).into_iter().collect();
            for each in field.alternatives().iter().filter(|each| each.valid_rows().next().is_some()) {
                if is_dict(each) {
                    self.add_fields(each, &format!("{name}/"), &path());
                } else if is_wanted {
                    let value = if self.is_list {
                        steps(each, storage)
                    } else {
                        Features::new(each, storage).map(Value::Feature)
                    };
                    values.push((each.nulls.clone(), value));
                }
            }
            for (rows, value) in values {
                match value {
                    Ok(value) => self.entries.push(Entry { name: name.clone(), rows, value }),
                    Err(error) => self.errors.push(error.in_field(&path())),
                }
            }
        }
    }

    fn null(&self, field: &View) -> RowResult<Value> {
        match (0..field.len()).find(|row| self.is_list && matches!(field.cell(*row), Cell::Null)) {
            Some(row) => Err(RowError::new(row, error!(InvalidArgument, "must be a list of steps, but is null"))),
            None if self.is_list => Ok(Value::Tuple(Vec::new())),
            None => Ok(Value::Feature(Features::default())),
        }
    }

    fn finish(self, rows: usize) -> Map {
        let map = Map::new(self.entries, rows);
        for same in map.entries.chunk_by(|a, b| a.name == b.name).filter(|same| same.len() > 1) {
            if let Some(row) = (0..rows).find(|row| same.iter().filter(|entry| entry.has(*row)).count() > 1) {
                let error = error!(InvalidArgument, "two fields would both become the feature \"{}\"", same[0].name);
                let error = error.with_reason(Reason::NameCollision).with_advice("Give one another name with `rename`");
                self.errors.push(RowError::new(row, error.with_option("rename")));
            }
        }
        map
    }
}

fn steps(view: &View, storage: Storage) -> RowResult<Value> {
    let in_step = |offsets: &OffsetBuffer<i32>, error: RowError| {
        let Some(step) = error.row else { return error };
        let row = offsets.partition_point(|offset| *offset as usize <= step) - 1;
        RowError::new(row, error.error.in_field(&format!("[{}]", step - offsets[row] as usize)))
    };
    if view.role == Some(Role::Tuple) {
        let step = |step: &View| match Features::new(step, storage) {
            Ok(features) => Ok((step.nulls.clone(), features)),
            Err(error) => Err(error.in_field(&format!("[{}]", step.name()))),
        };
        return view.children().iter().map(step).collect::<RowResult<_>>().map(Value::Tuple);
    }
    let (offsets, features) = match (&view.form, fit::unstack(view)?) {
        (Form::List(offsets, items), _) => (offsets.clone(), Features::new(items, storage)),
        (_, Some((offsets, items))) => {
            let features = Features::of_tensors(&items, offsets[view.len()] as usize, storage);
            (offsets, features)
        }
        _ => {
            let error = error!(InvalidArgument, "must be a list of steps, but is {}", describe(view));
            return Err(RowError { row: view.valid_rows().next(), error });
        }
    };
    features.map_err(|error| in_step(&offsets, error)).map(|features| Value::Steps(offsets, features))
}

impl Entry {
    /// A feature that the given rows have.
    pub fn feature(name: &str, rows: Option<NullBuffer>, features: Features) -> Self {
        Self { name: name.to_owned(), rows, value: Value::Feature(features) }
    }

    #[inline]
    pub fn has(&self, row: usize) -> bool {
        has_row(&self.rows, row)
    }

    /// Writes nothing if the row lacks this entry.
    pub fn write(&self, out: &mut Buffer, row: usize) -> Result<()> {
        if !self.has(row) {
            return Ok(());
        }
        if let Value::Feature(features) = &self.value
            && features.write_short_entry(out, &self.name, row)?
        {
            return Ok(());
        }
        let step = |list: &mut Buffer, features: &Features, at| write_feature(list, 1, features.list(at), at);
        let (first, size) = match &self.value {
            Value::Feature(features) => features.list(row),
            Value::Steps(offsets, features) => {
                (None, (offsets[row]..offsets[row + 1]).map(|at| features.list(at as usize).1).sum())
            }
            Value::Tuple(_) => (None, 0),
        };
        out.nested(1, size, |pair| {
            pair.bytes(1, self.name.as_bytes())?;
            match &self.value {
                Value::Feature(_) => write_feature(pair, 2, (first, size), row),
                Value::Steps(offsets, features) => pair.nested(2, size, |list| {
                    (offsets[row]..offsets[row + 1]).try_for_each(|at| step(list, features, at as usize))
                }),
                Value::Tuple(steps) => pair.nested(2, size, |list| {
                    let mut present = steps.iter().filter(|(rows, _)| has_row(rows, row));
                    present.try_for_each(|(_, features)| step(list, features, row))
                }),
            }
        })
    }
}
