//! Cryptographic digests of rows, by which equal elements are found without keeping them.
//!
//! A row is written to an [`Encoder`] in a form that depends only on its values, and not on the type of its batch or on
//! the order of its keys. [`digests`] does that for exact equality. `ops::diff` uses the same encoder for a looser one.

pub mod encoder;

use encoder::{Encoder, Numbers, tag};

use crate::batch::{Form, Role, RowError, RowResult, View};
use crate::error::Result;

/// 128 bits of BLAKE2b.
pub type Digest = u128;

/// The digest of each row. Two rows have the same one only if their values are exactly equal.
///
/// The width of a dtype does not count, but `1`, `1.0` and `true` differ, as do `0.0` and `-0.0`, a value and a list of
/// it, and a missing key, a null and an empty list. NaN equals NaN, and text equals its bytes.
///
/// ```
/// use tfdata_wasm::batch::Builder;
/// use tfdata_wasm::ops::digest::digests;
/// use tfdata_wasm::tensor::DType;
///
/// let mut builder = Builder::default();
/// builder.scalar(0, DType::UINT8, &[1])?;
/// builder.scalar(1, DType::INT64, &1_i64.to_le_bytes())?;
/// builder.scalar(2, DType::FLOAT64, &1_f64.to_le_bytes())?;
/// let found = digests(&builder.finish(3)?.view()).unwrap();
/// assert!(found[0] == found[1] && found[1] != found[2]);
/// # Ok::<(), tfdata_wasm::error::Error>(())
/// ```
pub fn digests(rows: &View) -> RowResult<Vec<Digest>> {
    let (writer, mut encoder) = (ExactWriter::new(rows, false), Encoder::default());
    let digest = |row| {
        writer.write(row, &mut encoder).map_err(|error| RowError::new(row, error))?;
        Ok(encoder.finish())
    };
    (0..rows.len()).map(digest).collect()
}

struct ExactWriter<'a> {
    view: &'a View,
    /// Only a feature's empty list has a dtype of its own. Any other takes that of the other rows in its batch.
    is_feature: bool,
    /// The items of a list, or the fields of a struct in the order of their names.
    inner: Vec<ExactWriter<'a>>,
}

impl<'a> ExactWriter<'a> {
    fn new(view: &'a View, is_feature: bool) -> Self {
        let has_features = match view.role {
            Some(Role::Choice | Role::Array) => is_feature,
            role => role == Some(Role::Features),
        };
        let mut views: Vec<_> = match &view.form {
            Form::List(_, items) => vec![&**items],
            _ => view.children().iter().collect(),
        };
        views.sort_unstable_by_key(|view| view.name());
        Self { view, is_feature, inner: views.into_iter().map(|view| Self::new(view, has_features)).collect() }
    }

    fn write(&self, row: usize, out: &mut Encoder) -> Result<()> {
        let view = self.view;
        let mut present = self.inner.iter().filter(|each| each.view.is_valid(row));
        match &view.form {
            _ if !view.is_valid(row) => out.tag(tag::NULL),
            Form::Null => out.tag(tag::NULL),
            Form::Tensors(tensors) => {
                out.tensor(tensors, row, tensors.rank(), Numbers::Exact)?;
                // Nested lists do not show the sizes after the first 0.
                for size in tensors.dimensions(row).skip_while(|size| *size > 0).skip(1) {
                    out.sized(tag::DETAIL, size);
                }
                if self.is_feature && tensors.range(row).is_empty() {
                    out.sized(tag::DETAIL, tensors.dtype().number() as u64);
                }
            }
            Form::List(offsets, _) => {
                let mut items = offsets[row] as usize..offsets[row + 1] as usize;
                out.sized(tag::LIST, items.len() as u64);
                items.try_for_each(|item| self.inner[0].write(item, out))?;
            }
            Form::Struct(_) if view.role == Some(Role::Choice) => match present.next() {
                Some(chosen) => chosen.write(row, out)?,
                None => out.tag(tag::NULL),
            },
            Form::Struct(_) => {
                let role = view.role.filter(|role| *role == Role::Tuple || role.is_wrapper());
                out.sized(tag::STRUCT, role.map_or(0, |role| role as u64 + 1));
                for field in present {
                    out.string(field.view.name().as_bytes());
                    field.write(row, out)?;
                }
                out.tag(tag::END);
            }
        }
        Ok(())
    }
}
