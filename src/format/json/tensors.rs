//! Converts nested lists to a tensor of a given dtype.

use super::document::{Json, Token};
use super::guide::describe;
use crate::error::{Error, Result};
use crate::format::text::numbers;
use crate::tensor::proto::count_of;
use crate::tensor::{Class, DType, Items, Tensor};
use crate::{bail, error};

/// How single values are stored.
#[derive(Clone, Copy)]
pub struct Cast<'a> {
    pub dtype: DType,
    pub may_round: bool,
    /// The field to name in advice.
    pub path: &'a str,
}

impl Cast<'_> {
    /// Whoever declares a narrow float accepts its rounding.
    pub fn declared(dtype: DType) -> Self {
        Self { dtype, may_round: true, path: "" }
    }

    pub fn number(self, json: Json) -> Result<[u8; 8]> {
        numbers::encode(json.number().ok_or_else(|| self.mismatch(json))?, self.dtype, self.may_round, self.path)
    }

    fn push(self, json: Json, items: &mut Items) -> Result<()> {
        match json.token() {
            Token::Text(_) | Token::Bytes(_) | Token::Huge(_) if self.dtype == DType::STRING => {
                items.push_string(json.bytes())
            }
            _ => items.push_bytes(&self.number(json)?[..self.dtype.size()]),
        }
    }

    fn mismatch(self, json: Json) -> Error {
        error!(Malformed, "is {}, which cannot be a value of the dtype {}", describe(json), self.dtype)
    }

    fn fill(self, json: Json, shape: &[u64], items: &mut Items) -> Result<()> {
        let [size, inner @ ..] = shape else { return self.push(json, items) };
        if !json.is_list() || json.items().len() as u64 != *size {
            bail!(Malformed, "must be a list of {size}, like the first of its level");
        }
        json.items().enumerate().try_for_each(|(index, item)| {
            // What floats refuse concerns the whole field, and not one item.
            let is_of_item = !inner.is_empty() || self.dtype.class() != Class::Float;
            let step = |error: Error| if is_of_item { error.in_field(&format!("[{index}]")) } else { error };
            self.fill(item, inner, items).map_err(step)
        })
    }
}

/// A complex number is a list of its two parts.
pub fn dense(json: Json, cast: Cast) -> Result<Tensor> {
    if let Some((_, shape)) = json.empty_tensor() {
        return Ok(Tensor { dtype: cast.dtype, shape, items: Items::default() });
    }
    let Tensor { dtype, shape, items } = stack(&[json], cast)?;
    Ok(Tensor { dtype, shape: shape[1..].to_vec(), items })
}

/// One tensor whose first dimension runs over `rows`.
pub fn stack(rows: &[Json], cast: Cast) -> Result<Tensor> {
    let firsts = std::iter::successors(rows.first().copied(), |list| list.items().next());
    let sizes = firsts.take_while(|json| json.is_list()).map(|list| list.items().len());
    let mut shape: Vec<_> = [rows.len()].into_iter().chain(sizes).map(|size| size as u64).collect();
    let (part, mut items) = (cast.dtype.complex_part(), Items::default());
    for row in rows {
        Cast { dtype: part.unwrap_or(cast.dtype), ..cast }.fill(*row, &shape[1..], &mut items)?;
    }
    if part.is_some() && shape.last() != Some(&0) && (shape.len() == 1 || shape.pop() != Some(2)) {
        bail!(Malformed, "each {} value must be a pair, [re, im]", cast.dtype);
    }
    Ok(Tensor { dtype: cast.dtype, shape, items })
}

/// Only a flat list of values is rearranged to fit a declared shape.
pub fn dense_in_shape(json: Json, cast: Cast, declared: &[Option<u64>]) -> Result<Tensor> {
    let tensor = dense(json, cast)?;
    if has_shape(&tensor.shape, declared) {
        return Ok(tensor);
    }
    if tensor.shape.len() > 1 {
        bail!(Malformed, "has the shape {:?}, but {} was declared", tensor.shape, describe_shape(declared));
    }
    let (count, known) = (count_of(&tensor.shape), count_of(&declared.iter().flatten().copied().collect::<Vec<_>>()));
    let shape: Vec<_> = declared.iter().map(|size| size.unwrap_or(count / known.max(1))).collect();
    if count_of(&shape) != count {
        bail!(Malformed, "{count} values cannot be laid out as {}", describe_shape(declared));
    }
    Ok(Tensor { shape, ..tensor })
}

pub fn has_shape(shape: &[u64], declared: &[Option<u64>]) -> bool {
    shape.len() == declared.len()
        && shape.iter().zip(declared).all(|(size, wanted)| wanted.is_none_or(|wanted| wanted == *size))
}

pub fn describe_shape(shape: &[Option<u64>]) -> String {
    let sizes: Vec<_> = shape.iter().map(|size| size.map_or("?".to_owned(), |size| size.to_string())).collect();
    format!("[{}]", sizes.join(", "))
}
