//! Gives stored columns the types that the parts of an origin record, as far as they fit.

use std::collections::{BTreeSet, HashMap, HashSet};

use arrow_array::Array;
use arrow_buffer::NullBuffer;
use arrow_schema::{DataType, Field, FieldRef};

use super::{Kind, Lists, Part, tensors};
use crate::batch::field::{DECLARATION, FROM_TFDS, NAME, ORIGINAL, SPEC, TEXT};
use crate::batch::{Column, FieldExt, Role, infer};
use crate::dataset::FieldPath;

/// The metadata that a file may give a field. Any other entry would change how the field's values are read.
const ENTRIES: [&str; 5] = [SPEC, NAME, DECLARATION, FROM_TFDS, TEXT];

/// The parts of an origin that fit the type of a file's columns.
pub struct Restorer {
    element: Part,
    /// The fields that the origin does not describe as they are now.
    pub changed: Vec<FieldPath>,
    /// The fields that the origin describes, but that the file no longer has.
    pub gone: Vec<FieldPath>,
    /// The fields whose types fit the origin, but whose values are known not to.
    misfits: BTreeSet<FieldPath>,
}

impl Restorer {
    pub fn new(element: &Part, stored: &FieldRef, misfits: BTreeSet<FieldPath>) -> Self {
        let mut restorer = Self { element: Part::default(), changed: Vec::new(), gone: Vec::new(), misfits };
        restorer.element = fitting(element, stored, &mut Vec::new(), &mut restorer);
        restorer
    }

    /// The column may lack some of the element's fields.
    pub fn apply(&self, stored: Column) -> Column {
        restore(&self.element, stored, Context::default())
    }

    /// The names of the element's fields that promise more than their stored types do. `None` stands for the element.
    pub fn unproven(&self) -> Option<Vec<String>> {
        let Part { kind, parts, .. } = &self.element;
        let names = parts.iter().filter(|part| part.is_unproven()).map(|part| part.name.clone());
        (matches!(kind, Kind::Struct | Kind::Object) || !self.element.is_unproven()).then(|| names.collect())
    }

    /// Adds the fields whose values contradict their parts.
    pub fn find_misfits(&self, stored: &Column, found: &mut BTreeSet<FieldPath>) {
        find_misfits(&self.element, stored, &mut Vec::new(), found);
    }

    /// The inferred type of the restored elements. It still knows which strings are text.
    pub fn inferred(&self, stored: &FieldRef) -> Field {
        let context = Context { keeps_text: true, ..Context::default() };
        infer::declared(&restore(&self.element, Column::nulls(stored.clone(), 0), context).field, false)
    }
}

/// Replaces each part that does not suit the stored type by one that changes nothing.
fn fitting(part: &Part, stored: &FieldRef, path: &mut FieldPath, found: &mut Restorer) -> Part {
    let (before, mut own) = (found.changed.len(), part.clone());
    let by_name: HashMap<_, _> = stored.children().iter().map(|child| (child.name(), child)).collect();
    let mut has_other_fields = false;
    match part.kind {
        Kind::Struct | Kind::Object => {
            for inner in &mut own.parts {
                path.push(inner.name.clone());
                match by_name.get(&inner.name) {
                    Some(child) => *inner = fitting(inner, child, path, found),
                    None => found.gone.extend((!inner.is_hollow()).then(|| path.clone())),
                }
                path.pop();
            }
            let known = part.parts.iter().filter(|inner| by_name.contains_key(&inner.name)).count();
            has_other_fields = part.kind == Kind::Struct && known < by_name.len();
        }
        Kind::List if let (Some(inner), Some(items)) = (own.parts.first_mut(), stored.items()) => {
            *inner = fitting(inner, items, path, found);
        }
        Kind::Optional if let Some(inner) = own.parts.first_mut() => *inner = fitting(inner, stored, path, found),
        _ => {}
    }
    let is_altered = has_other_fields || found.changed.len() > before || found.misfits.contains(path);
    // A plain dict can hold any field. Everything else has a meaning only as a whole.
    let is_dict = matches!(part.kind, Kind::Struct | Kind::Object) && matches!(part.role(), None | Some(Role::Object));
    if is_dict && has_other_fields {
        own.kind = Kind::Object;
        let known: HashSet<_> = part.parts.iter().map(|inner| &inner.name).collect();
        let others = stored.children().iter().filter(|child| !known.contains(child.name()));
        found.changed.extend(others.map(|child| [&path[..], std::slice::from_ref(child.name())].concat()));
    }
    if (is_dict || !is_altered) && attempt(&own, &Column::nulls(stored.clone(), 0), Context::default()).is_some() {
        return own;
    }
    found.changed.push(path.clone());
    Part { name: own.name, ..Part::default() }
}

fn find_misfits(part: &Part, column: &Column, path: &mut FieldPath, found: &mut BTreeSet<FieldPath>) {
    match (part.kind, part.parts.first()) {
        (Kind::Struct | Kind::Object, _) => {
            let parts: HashMap<_, _> = part.parts.iter().map(|inner| (inner.name.as_str(), inner)).collect();
            for child in column.children() {
                let Some(inner) = parts.get(child.name()) else { continue };
                path.push(inner.name.clone());
                find_misfits(inner, &child, path, found);
                path.pop();
            }
        }
        (Kind::List, Some(inner)) if let Some(lists) = Lists::of(column) => {
            find_misfits(inner, &lists.items, path, found)
        }
        (Kind::Optional, Some(inner)) => find_misfits(inner, column, path, found),
        _ if attempt(part, column, Context::default()).is_some() && tensors::has_first_size(part, column) => {}
        _ => found.extend([path.clone()]),
    }
}

#[derive(Clone, Copy, Default)]
struct Context<'a> {
    /// Those of the enclosing struct.
    nulls: Option<&'a NullBuffer>,
    keeps_text: bool,
}

/// If the values do not fit the part, the batch has them as they are stored.
fn restore(part: &Part, column: Column, context: Context) -> Column {
    let Some(restored) = attempt(part, &column, context) else { return column };
    let entries = part.entries.iter().map(|(key, value)| (key.as_str(), value.as_str()));
    let original = column.field.entry(ORIGINAL).map(|value| (ORIGINAL, value));
    let entries = entries.filter(|(key, _)| ENTRIES.contains(key)).chain(original);
    restored.map_field(|field| {
        entries.fold(field.with_name(column.name()), |field, (key, value)| field.with_entry(key, value))
    })
}

fn attempt(part: &Part, column: &Column, context: Context) -> Option<Column> {
    match part.kind {
        Kind::Stored => Some(column.clone()),
        Kind::Tensor => tensors::dense(part, column, context.keeps_text),
        Kind::Single => tensors::single(part, column, context.keeps_text),
        Kind::Ragged => tensors::ragged(part, column, context.keeps_text),
        Kind::Optional => {
            let held = restore(part.parts.first()?, column.clone(), context).named("value");
            Column::structure(Some(Role::Optional), vec![held], column.len(), context.nulls.cloned()).ok()
        }
        Kind::List => {
            let Lists { offsets, nulls, items } = Lists::of(column)?;
            let items = restore(part.parts.first()?, items, Context { nulls: None, ..context });
            let role = part.role().filter(|role| *role == Role::Array);
            Some(items.into_lists(offsets, nulls).ok()?.map_field(|field| field.with_role(role)))
        }
        Kind::Object => {
            column.field.children().first()?;
            let parts: HashMap<_, _> = part.parts.iter().map(|inner| (inner.name.as_str(), inner)).collect();
            let context = Context { nulls: column.array.nulls(), ..context };
            let restore_child = |child: Column| match parts.get(child.name()) {
                Some(inner) => restore(inner, child, context),
                None => child,
            };
            column.with_children(column.children().into_iter().map(restore_child).collect()).ok()
        }
        Kind::Struct => structure(part, column, context),
    }
}

fn structure(part: &Part, column: &Column, context: Context) -> Option<Column> {
    if !matches!(column.field.data_type(), DataType::Struct(_)) {
        return None;
    }
    let (role, nulls) = (part.role(), column.array.nulls());
    let mut stored: HashMap<_, _> =
        column.children().into_iter().map(|child| (child.name().to_owned(), child)).collect();
    let mut children = Vec::new();
    for inner in &part.parts {
        match stored.remove(&inner.name) {
            Some(child) => children.push(restore(inner, child, Context { nulls, ..context })),
            // A table has no column for a dict or a tuple with nothing in it.
            None if inner.is_hollow() => {
                let hollow = Column::structure(None, Vec::new(), column.len(), nulls.cloned()).ok()?;
                children.push(restore(inner, hollow.named(&inner.name), context));
            }
            None => {}
        }
    }
    let is_in_order = |(position, child): (usize, &Column)| child.name() == position.to_string();
    let restored = Column::structure(role, children, column.len(), nulls.cloned()).ok()?;
    let is_valid = match role {
        None | Some(Role::Object | Role::Features) => true,
        Some(Role::Tuple) => restored.children().iter().enumerate().all(is_in_order),
        Some(Role::SequenceExample) => restored.children().iter().all(|child| child.field.leaf().is_none()),
        Some(Role::Sparse) => restored.field.children().len() == 3 && tensors::is_sparse(&restored.view()),
        Some(_) => false,
    };
    (is_valid && stored.is_empty()).then_some(restored)
}

impl Part {
    fn role(&self) -> Option<Role> {
        Role::from_name(self.role.as_ref()?.as_bytes())
    }

    /// Whether values of the stored type may fail to have this shape or this dtype.
    fn is_unproven(&self) -> bool {
        let has_shape = self.shape.len() > 1 || self.shape.iter().any(Option::is_some);
        has_shape || self.stored_dtype.is_some() || self.parts.iter().any(Self::is_unproven)
    }

    fn is_hollow(&self) -> bool {
        self.kind == Kind::Struct && self.parts.iter().all(Self::is_hollow)
    }
}
