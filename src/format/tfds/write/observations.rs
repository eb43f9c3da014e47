//! What the first pass learns of each field, beyond its type.

use std::collections::HashMap;

use prost::encoding::encoded_len_varint;

use super::headers::Header;
use crate::batch::{Form, Role, Values, View};
use crate::dataset::FieldPath;
use crate::tensor::{Class, DType};

/// The size of a batch's integers is estimated from about this many.
const SAMPLED_INTEGERS: usize = 64;
/// The tags and the lengths around a feature's key and its list.
const FEATURE_BYTES: usize = 10;

#[derive(Default)]
pub struct Observations(HashMap<FieldPath, Observed>);

/// The default is what holds for a field with no values.
#[derive(Clone, Copy, Default)]
pub struct Observed {
    /// What all the strings have in common as files. The inner value is `None` if no one feature can decode them.
    pub files: Option<Option<Header>>,
    /// Whether a float64 has more bits than a float32 holds.
    pub has_wide_floats: bool,
    /// Whether the values were given as lists, whose items may differ in length, and not as tensors.
    pub has_lists: bool,
    /// For a dict, whether its fields fail to be sequences of one length.
    pub is_uneven: bool,
}

impl Observations {
    pub fn of(&self, path: &[String]) -> Observed {
        self.0.get(path).copied().unwrap_or_default()
    }

    /// Takes transposed elements, and returns about how many bytes their records have. `is_opaque` says which fields
    /// are of an unknown class, and so do not show their length.
    pub fn add(&mut self, elements: &View, is_opaque: &dyn Fn(&[String]) -> bool) -> u64 {
        let mut bytes = 0;
        self.visit(elements, &mut Vec::new(), is_opaque, &mut bytes);
        bytes
    }

    /// Returns a field whose first dimension is that of all the fields in this one.
    fn visit<'a>(
        &mut self,
        view: &'a View,
        path: &mut FieldPath,
        is_opaque: &dyn Fn(&[String]) -> bool,
        bytes: &mut u64,
    ) -> Option<&'a View> {
        let mut observed = self.of(path);
        let mut first = Some(view);
        match dict_in(view) {
            Some(dict) => {
                first = None;
                for field in dict.children() {
                    path.push(field.name().to_owned());
                    if let Some(own) = self.visit(field, path, is_opaque, bytes).filter(|_| !is_opaque(path)) {
                        let first = *first.get_or_insert(own);
                        let agrees = |row| length(own, row).is_some_and(|own| Some(own) == length(first, row));
                        observed.is_uneven =
                            observed.is_uneven || self.of(path).is_uneven || !dict.valid_rows().all(agrees);
                    }
                    path.pop();
                }
            }
            None => {
                let key_bytes: usize = path.iter().map(|key| key.len() + 1).sum();
                *bytes += (view.len() * (key_bytes + FEATURE_BYTES)) as u64 + observed.add(view);
            }
        }
        self.0.insert(path.clone(), observed);
        first
    }
}

impl Observed {
    /// Returns about how many bytes the values take.
    fn add(&mut self, view: &View) -> u64 {
        let values = match &view.form {
            Form::Tensors(tensors) => {
                for position in view.valid_rows().flat_map(|row| tensors.range(row)) {
                    if tensors.dtype() != DType::STRING || self.files == Some(None) {
                        break;
                    }
                    let header = Header::of(tensors.values.get(position));
                    self.files = Some(self.files.map_or(header, |known| known?.merge(header?)));
                }
                &tensors.values
            }
            Form::List(_, items) => {
                self.has_lists = true;
                return self.add(items);
            }
            _ => {
                self.has_lists |= view.role == Some(Role::Ragged);
                return view.children().iter().map(|part| self.add(part)).sum();
            }
        };
        if values.leaf.dtype == DType::FLOAT64 && !self.has_wide_floats {
            let mut floats = values.bytes.as_chunks().0.iter().map(|bytes| f64::from_le_bytes(*bytes));
            self.has_wide_floats = floats.any(|float| f64::from(float as f32).to_bits() != float.to_bits());
        }
        stored_bytes(values)
    }
}

fn stored_bytes(values: &Values) -> u64 {
    let (dtype, count) = (values.leaf.dtype, values.len());
    if count == 0 || dtype == DType::UINT64 || !matches!(dtype.class(), Class::Signed | Class::Unsigned) {
        return values.bytes.len() as u64;
    }
    let sample = (0..count).step_by(count.div_ceil(SAMPLED_INTEGERS));
    let varint_bytes = |at| encoded_len_varint(values.number(at).to_integer().unwrap_or(0) as u64) as u64;
    sample.clone().map(varint_bytes).sum::<u64>() * count as u64 / sample.len() as u64
}

/// The first dimension of a row's value.
fn length(view: &View, row: usize) -> Option<u64> {
    let view = view.value(row)?;
    match &view.form {
        Form::List(offsets, _) => Some((offsets[row + 1] - offsets[row]) as u64),
        Form::Tensors(tensors) => tensors.dimensions(row).next(),
        _ => view.row_splits(row).next().map(|splits| (splits.range(row).len() as u64).saturating_sub(1)),
    }
}

/// The struct whose fields become those of a `FeaturesDict`. A tuple and a sparse tensor are such structs too.
pub fn dict_in(view: &View) -> Option<&View> {
    match (&view.form, view.role) {
        (Form::Struct(types), Some(Role::Choice | Role::Optional)) => {
            types.iter().filter_map(dict_in).min_by_key(|dict| dict.valid_rows().next().is_none())
        }
        (Form::Struct(_), role) if role != Some(Role::Ragged) => Some(view),
        _ => None,
    }
}
