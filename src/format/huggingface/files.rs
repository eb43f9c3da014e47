//! Hugging Face stores a file as a struct of its `bytes` and its `path`. Here those are the fields `NAME` and `NAME_path`.
//!
//! [`Folding`] makes the structs for writing, once [`Paths`] has found the fields of paths that fit into them.

use std::collections::{BTreeMap, BTreeSet};

use arrow_array::Array;
use arrow_buffer::NullBuffer;
use arrow_schema::{DataType, Field, FieldRef};

use crate::batch::field::item;
use crate::batch::fit::{Rules, fit, nest};
use crate::batch::infer::innermost;
use crate::batch::{Column, FieldExt, Form, Leaf, Role, View};
use crate::dataset::{Annotations, FieldPath};
use crate::error::Result;
use crate::format::media::for_each_string_field;
use crate::format::table::origin::Lists;
use crate::tensor::{Class, DType};

pub const BYTES: &str = "bytes";
pub const PATH: &str = "path";
pub const SUFFIX: &str = "_path";

/// Whether this is the type of an `Image`, an `Audio` or another feature of files.
pub fn is_file_struct(field: &Field) -> bool {
    let has = |name, wanted| field.child(name).is_some_and(|child| *child.data_type() == wanted);
    field.children().len() == 2 && has(BYTES, DataType::Binary) && has(PATH, DataType::Utf8)
}

/// What the elements so far show of the fields `NAME_path`. Both sets have the path of `NAME`.
#[derive(Default)]
pub struct Paths {
    with_values: BTreeSet<FieldPath>,
    /// Their lists do not have one path for each file.
    uneven: BTreeSet<FieldPath>,
}

impl Paths {
    pub fn add(&mut self, elements: &View) -> Result<()> {
        self.visit(elements, &mut Vec::new())
    }

    fn visit(&mut self, view: &View, path: &mut FieldPath) -> Result<()> {
        if let Form::List(_, items) = &view.form {
            return self.visit(items, path);
        }
        if view.role.is_some_and(Role::is_wrapper) {
            return view.children().iter().try_for_each(|child| self.visit(child, path));
        }
        let by_name: BTreeMap<_, _> = view.children().iter().map(|child| (child.name(), child)).collect();
        for child in view.children() {
            let owner = child.name().strip_suffix(SUFFIX);
            let files = owner.and_then(|owner| by_name.get(owner).copied());
            let paths = by_name.get(format!("{}{SUFFIX}", child.name()).as_str()).copied();
            if let Some(owner) = owner {
                let owner = [&path[..], &[owner.to_owned()]].concat();
                if files.is_none() && !has_same_lists(child, None)? {
                    self.uneven.insert(owner.clone());
                }
                for_each_string_field(child, &mut Vec::new(), &mut |_, view, strings| {
                    if view.valid_rows().any(|row| !strings.range(row).is_empty()) {
                        self.with_values.insert(owner.clone());
                    }
                });
            }
            path.push(child.name().to_owned());
            if !has_same_lists(child, paths)? {
                self.uneven.insert(path.clone());
            }
            self.visit(child, path)?;
            path.pop();
        }
        Ok(())
    }
}

/// Whether two fields have lists in the same rows and of the same lengths, at every depth. An absent one has none.
fn has_same_lists(first: &View, second: Option<&View>) -> Result<bool> {
    let has_lists = |view: &View| {
        let is_list = |each: &View| match &each.form {
            Form::Tensors(tensors) => tensors.rank() > 0,
            form => !matches!(form, Form::Null),
        };
        view.alternatives().iter().any(|each| is_list(each) && each.valid_rows().next().is_some())
    };
    let lists = |view: &View| {
        let Some(only) = view.alternatives().first().filter(|_| view.alternatives().len() == 1) else {
            return Ok(None);
        };
        let (offsets, items) = match &only.form {
            Form::List(offsets, items) => (offsets.clone(), items.column.clone()),
            Form::Tensors(tensors) => nest::outermost(only, tensors)?,
            _ => return Result::Ok(None),
        };
        Ok(Some((offsets, only.valid_rows().collect::<Vec<_>>(), items.view())))
    };
    let Some(second) = second.filter(|second| has_lists(second)) else { return Ok(!has_lists(first)) };
    match has_lists(first).then(|| lists(first)).transpose()?.flatten().zip(lists(second)?) {
        Some((a, b)) if a.0 == b.0 && a.1 == b.1 => has_same_lists(&a.2, Some(&b.2)),
        _ => Ok(false),
    }
}

/// Changes a table's elements to the types that Hugging Face's features have.
#[derive(Default)]
pub struct Folding {
    /// The fields of files, and whether each takes its paths from `NAME_path`.
    files: BTreeMap<FieldPath, bool>,
    /// The fields with class names whose integers are narrower than the int64 of a `ClassLabel`.
    narrow_labels: BTreeSet<FieldPath>,
}

impl Folding {
    /// `element` is the type that a table stores.
    pub fn new(element: &Field, annotations: &Annotations, paths: &Paths) -> Self {
        let mut folding = Self::default();
        for annotation in &annotations.fields {
            let path = &annotation.path;
            let Some(field) = field_at(element, path) else { continue };
            let Some(leaf) = innermost(field).leaf() else { continue };
            if annotation.media.is_some() && leaf.dtype == DType::STRING {
                let sibling = path.split_last().map(|(name, outer)| [outer, &[format!("{name}{SUFFIX}")]].concat());
                let is_free = |sibling: &FieldPath| annotations.of(sibling).is_none_or(|other| other.media.is_none());
                let names = sibling.filter(is_free).and_then(|sibling| field_at(element, &sibling));
                let has_paths = names.is_some_and(|names| {
                    *innermost(names).data_type() == DataType::Utf8 && depth_of(names) == depth_of(field)
                });
                let fits = paths.with_values.contains(path) && (depth_of(field) == 0 || !paths.uneven.contains(path));
                folding.files.insert(path.clone(), has_paths && fits);
            }
            let is_integer = matches!(leaf.dtype.class(), Class::Signed | Class::Unsigned);
            if annotation.class_names.is_some() && is_integer && leaf.dtype.size() < 8 {
                folding.narrow_labels.insert(path.clone());
            }
        }
        folding
    }

    pub fn has_files(&self) -> bool {
        !self.files.is_empty()
    }

    pub fn fields_with_paths(&self) -> Vec<FieldPath> {
        self.files.iter().filter(|(_, has_paths)| **has_paths).map(|(path, _)| path.clone()).collect()
    }

    /// The type that a reader finds once it has taken the structs of files apart.
    pub fn with_wide_labels(&self, element: &FieldRef) -> Result<FieldRef> {
        let widening = Self { files: BTreeMap::new(), narrow_labels: self.narrow_labels.clone() };
        Ok(widening.apply(Column::nulls(element.clone(), 0))?.field)
    }

    pub fn apply(&self, elements: Column) -> Result<Column> {
        self.change(elements, None, &mut Vec::new())
    }

    /// `paths` is the column that is folded into this one. It has the same lists.
    fn change(&self, column: Column, paths: Option<Column>, path: &mut FieldPath) -> Result<Column> {
        let is_inside = |other: &FieldPath| other.starts_with(path);
        if !self.files.keys().chain(&self.narrow_labels).any(is_inside) {
            return Ok(column);
        }
        let name = column.name().to_owned();
        let changed = if let Some(lists) = Lists::of(&column) {
            let paths = paths.and_then(|paths| Lists::of(&paths)).map(|paths| paths.items);
            self.change(lists.items, paths, path)?.into_lists(lists.offsets, lists.nulls)?
        } else if column.field.leaf().is_none() {
            self.change_fields(&column, path)?
        } else if self.files.contains_key(path) {
            let paths = paths.unwrap_or_else(|| Column::nulls(item(DataType::Utf8).into(), column.len()));
            let present = column.array.logical_nulls().zip(paths.array.logical_nulls());
            let nulls = present.map(|(bytes, paths)| NullBuffer::new(bytes.inner() | paths.inner()));
            let parts = vec![with_dtype(&column, DType::STRING)?.named(BYTES), paths.named(PATH)];
            Column::structure(None, parts, column.len(), nulls)?
        } else {
            with_dtype(&column, DType::INT64)?
        };
        Ok(changed.named(&name))
    }

    fn change_fields(&self, column: &Column, path: &mut FieldPath) -> Result<Column> {
        let (children, mut changed) = (column.children(), Vec::new());
        let has_paths =
            |name: &str, path: &[String]| self.files.get(&[path, &[name.to_owned()]].concat()) == Some(&true);
        for child in &children {
            if child.name().strip_suffix(SUFFIX).is_some_and(|owner| has_paths(owner, path)) {
                continue;
            }
            let is_own = |other: &&Column| other.name().strip_suffix(SUFFIX) == Some(child.name());
            let paths = has_paths(child.name(), path).then(|| children.iter().find(is_own).cloned()).flatten();
            path.push(child.name().to_owned());
            changed.push(self.change(child.clone(), paths, path)?);
            path.pop();
        }
        column.with_children(changed)
    }
}

fn with_dtype(column: &Column, dtype: DType) -> Result<Column> {
    let rules = Rules { converts_numbers: true, ..Rules::default() };
    fit(&column.view(), &Leaf::from(dtype).field().into(), rules).map_err(|error| error.error)
}

/// The field that a path leads to, with the lists that it has itself.
pub fn field_at<'a>(element: &'a Field, path: &[String]) -> Option<&'a Field> {
    path.iter().try_fold(element, |field, key| innermost(field).child(key).map(|child| &**child))
}

/// The number of lists around the values of a field.
pub fn depth_of(field: &Field) -> usize {
    field.items().map_or(0, |items| 1 + depth_of(items))
}
