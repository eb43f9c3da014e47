//! Reads a [`Spec`] from the `StructuredValue` that TensorFlow stores.

use super::spec::{Shape, Spec};
use crate::error::{Reason, Result};
use crate::message::tensorflow::structured_value::Kind;
use crate::message::tensorflow::type_spec_proto::TypeSpecClass;
use crate::message::{self, StructuredValue, TensorShapeProto, TypeSpecProto};
use crate::numbering::Numbering;
use crate::tensor::DType;
use crate::tensor::proto::checked_size;
use crate::tensor::stored::nested_dataset;
use crate::{bail, error};

impl Spec {
    pub fn parse(bytes: &[u8]) -> Result<Self> {
        spec_of(Some(&message::decode(bytes)?))
    }
}

fn spec_of(value: Option<&StructuredValue>) -> Result<Spec> {
    let tuple = |values: &[StructuredValue]| {
        let item = |(index, value)| spec_of(Some(value)).map_err(|error| error.in_field(&format!("[{index}]")));
        values.iter().enumerate().map(item).collect::<Result<_>>().map(Spec::Tuple)
    };
    match value.and_then(|value| value.kind.as_ref()) {
        Some(Kind::TensorSpecValue(spec)) => tensor(spec.dtype, spec.shape.as_ref(), &spec.name),
        Some(Kind::BoundedTensorSpecValue(spec)) => tensor(spec.dtype, spec.shape.as_ref(), &spec.name),
        Some(Kind::TupleValue(items)) => tuple(&items.values),
        Some(Kind::ListValue(items)) => tuple(&items.values),
        Some(Kind::DictValue(value)) => dict(None, &mut value.fields.iter().map(|(key, field)| (key, Some(field)))),
        Some(Kind::NamedTupleValue(value)) => {
            dict(Some(&value.name), &mut value.values.iter().map(|pair| (&pair.key, pair.value.as_ref())))
        }
        Some(Kind::TypeSpecValue(spec)) => type_spec(spec),
        Some(Kind::NoneValue(_)) => Ok(Spec::None),
        _ => bail!(Malformed, "this is not an element spec"),
    }
}

fn tensor(dtype: i32, shape: Option<&TensorShapeProto>, name: &str) -> Result<Spec> {
    Ok(Spec::Tensor(DType::from_number(dtype)?, shape.map_or(Ok(Some(Vec::new())), shape_of)?, name.to_owned()))
}

fn dict(name: Option<&String>, fields: &mut dyn Iterator<Item = (&String, Option<&StructuredValue>)>) -> Result<Spec> {
    let (mut keys, mut specs) = (Numbering::default(), Vec::new());
    for (key, value) in fields {
        if keys.number(key.as_bytes()) < specs.len() {
            bail!(Malformed, "a named tuple has the field \"{key}\" twice");
        }
        specs.push((key.clone(), spec_of(value).map_err(|error| error.in_field(key))?));
    }
    Ok(Spec::Dict(name.cloned(), specs))
}

fn type_spec(spec: &TypeSpecProto) -> Result<Spec> {
    let state = match spec.type_state.as_ref().and_then(|state| state.kind.as_ref()) {
        Some(Kind::TupleValue(tuple)) => &tuple.values[..],
        _ => &[],
    };
    let kinds: Vec<_> = state.iter().filter_map(|value| value.kind.as_ref()).collect();
    use Kind::{Int64Value, TensorDtypeValue, TensorShapeValue};
    use TypeSpecClass::{DataDatasetSpec, OptionalSpec, RaggedTensorSpec, SparseTensorSpec};
    Ok(match (spec.type_spec_class(), &kinds[..]) {
        (SparseTensorSpec, [TensorShapeValue(shape), TensorDtypeValue(dtype)]) => {
            Spec::Sparse(DType::from_number(*dtype)?, shape_of(shape)?)
        }
        (
            RaggedTensorSpec,
            [
                TensorShapeValue(shape),
                TensorDtypeValue(dtype),
                Int64Value(rank @ 0..255),
                TensorDtypeValue(splits @ (3 | 9)),
            ],
        ) => Spec::Ragged(DType::from_number(*dtype)?, shape_of(shape)?, *rank as u32, DType::from_number(*splits)?),
        (OptionalSpec, [_]) => Spec::Optional(Box::new(spec_of(state.first())?)),
        (SparseTensorSpec | RaggedTensorSpec | OptionalSpec, _) => {
            bail!(Malformed, "the state of a ragged, sparse or optional spec is damaged")
        }
        (DataDatasetSpec, _) => return Err(nested_dataset()),
        _ if spec.type_spec_class_name == "tf.NoneTensorSpec" => Spec::None,
        _ => {
            let class = &spec.type_spec_class_name;
            let error = error!(Unsupported, "the spec holds the class \"{class}\", which only Python can rebuild");
            return Err(error.with_reason(Reason::UnsupportedSpec));
        }
    })
}

fn shape_of(shape: &TensorShapeProto) -> Result<Shape> {
    let sizes = shape.dim.iter().map(|dim| (dim.size != -1).then(|| checked_size(dim.size)).transpose());
    (!shape.unknown_rank).then(|| sizes.collect()).transpose()
}
