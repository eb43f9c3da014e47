//! Derives the type that a table stores from an inferred one. The result has none of the engine's metadata.
//!
//! | inferred | stored |
//! | --- | --- |
//! | a dict, a message, a tuple, a sparse tensor | a struct |
//! | each dimension, also of a ragged tensor; a complex number | a list |
//! | a feature that always has one value; an optional | the value |
//! | a map | a list of structs with a `key` and a `value`, which more tools read than a map |
//! | a message or an object with no fields | whether it is set, since a struct needs a field |
//! | a dtype that Arrow lacks | the nearest one that holds all its values |

use arrow_schema::{DataType, Field};

use crate::bail;
use crate::batch::field::{TEXT, item, list_of, struct_of};
use crate::batch::fit::is_wide_number;
use crate::batch::infer::{alternatives, is_single_feature, merge};
use crate::batch::{FieldExt, Leaf, Role};
use crate::error::Result;
use crate::hosted::{KEY_DTYPE, is_unused_recursion};
use crate::tensor::DType;

/// pyarrow refuses a deeper schema.
const MAX_DEPTH: usize = 48;
const MAX_CHANNELS: u64 = 16;

/// The choices that depend on the source and the format.
#[derive(Clone, Copy, Default)]
pub struct Mapping {
    /// Otherwise only the strings that were declared as text are text.
    pub trusts_text: bool,
    pub converts_numbers: bool,
    /// Makes the channels of a picture a `FixedSizeList`, since their offsets would take more memory than they do.
    pub fixes_channels: bool,
}

impl Mapping {
    /// Returns `None` for a struct with nothing to store.
    pub fn stored_type(self, inferred: &Field) -> Result<Option<Field>> {
        let stored = self.convert(inferred);
        stored.iter().try_for_each(|stored| check_depth(stored, 0))?;
        Ok(stored)
    }

    fn convert(mut self, field: &Field) -> Option<Field> {
        self.trusts_text |= field.entry(TEXT).is_some();
        let part = |name| self.or_null(field.child(name).map(|part| &**part));
        Some(match (field.data_type(), field.role()) {
            _ if is_unused_recursion(field) => return None,
            _ if let Some(leaf) = field.leaf() => self.leaf(leaf),
            (DataType::List(pixel), None)
                if self.fixes_channels
                    && let (None, Some(channels @ 1..=MAX_CHANNELS)) = (pixel.role(), pixel.common_length())
                    && pixel.items().and_then(|items| items.leaf()) == Some(DType::UINT8.into()) =>
            {
                list_of(item(DataType::FixedSizeList(item(DataType::UInt8).into(), channels as i32)))
            }
            (DataType::List(items), _) => list_of(self.or_null(Some(items))),
            (_, Some(Role::Choice)) => self.choose(field)?,
            (_, Some(Role::Optional)) => part("value"),
            (_, Some(Role::Ragged)) => {
                field.child("rowSplits")?.children().iter().fold(part("values"), |rows, _| list_of(rows))
            }
            (_, Some(Role::Map)) => {
                let dtype = field.entry(KEY_DTYPE).and_then(|name| DType::try_from(name.to_owned()).ok());
                let key = self.leaf(dtype.filter(|dtype| *dtype != DType::STRING).map_or(Leaf::TEXT, Leaf::from));
                list_of(struct_of(None, [key.with_name("key"), part("value").with_name("value")]))
            }
            (DataType::Struct(children), role) => {
                let columns = children.iter().filter_map(|child| {
                    let value = child.items().filter(|_| is_single_feature(field, child)).unwrap_or(child);
                    Some(self.convert(value)?.with_name(child.name()))
                });
                match columns.collect::<Vec<_>>() {
                    columns if !columns.is_empty() => struct_of(None, columns),
                    _ if role == Some(Role::Object) => item(DataType::Boolean),
                    _ => return None,
                }
            }
            _ => item(DataType::Null),
        })
    }

    fn or_null(self, field: Option<&Field>) -> Field {
        field.and_then(|field| self.convert(field)).unwrap_or_else(|| item(DataType::Null))
    }

    fn leaf(self, Leaf { dtype, is_text, .. }: Leaf) -> Field {
        match dtype.complex_part() {
            Some(part) => list_of(Leaf::from(part).field()),
            None if dtype == DType::BOOL => item(DataType::Boolean),
            None if dtype.size() > 0 => Leaf::from(dtype.standard()).field(),
            None => item(if is_text && self.trusts_text { DataType::Utf8 } else { DataType::Binary }),
        }
    }

    /// If the types differ even as they are stored, the first wins, and fitting refuses the first value of another.
    fn choose(mut self, choice: &Field) -> Option<Field> {
        self.fixes_channels = false;
        let stored = alternatives(choice).into_iter().filter_map(|each| self.convert(each));
        let merged = stored.reduce(|all, each| merge(&all, &each))?;
        let types = alternatives(&merged);
        let has = |wanted: DataType| types.iter().any(|each| *each.data_type() == wanted);
        let is_number = |each: &&Field| each.leaf().is_some_and(|leaf| is_wide_number(leaf.dtype));
        if self.converts_numbers && types.len() > 1 && types.iter().all(is_number) {
            return Some(item(if has(DataType::Float64) || has(DataType::Float32) {
                DataType::Float64
            } else {
                DataType::UInt64
            }));
        }
        Self { trusts_text: true, ..self }.convert(types.first()?)
    }
}

fn check_depth(field: &Field, depth: usize) -> Result<()> {
    if depth > MAX_DEPTH {
        bail!(Unsupported, "it is nested more than {MAX_DEPTH} deep");
    }
    for child in field.children() {
        check_depth(child, depth + 1).map_err(|error| error.in_field(child.name()))?;
    }
    field.items().map_or(Ok(()), |items| check_depth(items, depth + 1))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::batch::Builder;
    use crate::batch::fit::{Rules, fit};
    use crate::batch::infer::observe;

    /// The stored type of two rows, or the row that it cannot hold.
    fn stored(fill: impl Fn(&mut Builder) -> Result<()>) -> std::result::Result<DataType, Option<usize>> {
        let rules = Rules { converts_numbers: true, keeps_types: true, ..Rules::default() };
        let mut builder = Builder::default();
        fill(&mut builder).unwrap();
        let view = builder.finish(2).unwrap().view();
        let mapping = Mapping { trusts_text: true, converts_numbers: true, ..Mapping::default() };
        let target = mapping.stored_type(&observe(&view)).unwrap().unwrap().into();
        fit(&view, &target, rules).map(|column| column.field.data_type().clone()).map_err(|error| error.row)
    }

    #[test]
    fn integers_join_floats_but_booleans_do_not() {
        let after = |dtype: DType| {
            stored(|builder| {
                builder.scalar(0, dtype, &vec![0; dtype.size()])?;
                builder.scalar(1, DType::INT64, &1_i64.to_le_bytes())
            })
        };
        assert_eq!((after(DType::FLOAT64), after(DType::BOOL)), (Ok(DataType::Float64), Err(Some(1))));
    }

    #[test]
    fn a_list_of_one_value_is_not_taken_for_a_scalar() {
        let refusal = stored(|builder| {
            builder.scalar(0, DType::UINT8, &[1])?;
            builder.tensor(1, DType::UINT8, &[1]).push_bytes(&[1])
        });
        assert_eq!(refusal, Err(Some(1)));
    }

    #[test]
    fn a_map_is_a_list_of_entries() {
        let found = stored(|builder| {
            builder.fields(0, Some(Role::Map)).get("a").scalar(0, DType::UINT8, &[1])?;
            builder.fields(1, Some(Role::Map)).get("b").scalar(1, DType::UINT8, &[2])
        });
        let entry = [item(DataType::Utf8).with_name("key"), item(DataType::UInt8).with_name("value")];
        assert_eq!(found.as_ref(), Ok(list_of(struct_of(None, entry)).data_type()));
    }
}
