//! Encodes a spec as the `StructuredValue` that `Dataset.load` reads.

use crate::error::{Error, Result};
use crate::message::tensorflow::structured_value::Kind;
use crate::message::tensorflow::tensor_shape_proto::Dim;
use crate::message::tensorflow::type_spec_proto::TypeSpecClass;
use crate::message::tensorflow::{
    DictValue, NamedTupleValue, PairValue, StructuredValue, TensorShapeProto, TensorSpecProto, TupleValue,
    TypeSpecProto,
};
use crate::message::{self, Message};
use crate::tensor::DType;
use crate::tensor::spec::{Shape, Spec};
use crate::{bail, error};

/// Python's `namedtuple` accepts none of these as a name.
const PYTHON_KEYWORDS: &str = "False None True and as assert async await break class continue def del elif else \
    except finally for from global if import in is lambda nonlocal not or pass raise return try while with yield";

/// Returns an error for a spec that TensorFlow could not read back.
pub fn encode(spec: &Spec) -> Result<Vec<u8>> {
    let bytes = to_structured_value(spec)?.encode_to_vec();
    if message::decode::<StructuredValue>(&bytes).is_err() {
        return Err(too_deep());
    }
    Ok(bytes)
}

pub fn too_deep() -> Error {
    error!(Limit, "the spec is nested more deeply than protobuf reads: about 30 dicts, or 48 tuples")
}

fn to_structured_value(spec: &Spec) -> Result<StructuredValue> {
    let leaf_state = |dtype: &DType, shape| {
        vec![value_of(Kind::TensorShapeValue(shape_proto(shape))), value_of(Kind::TensorDtypeValue(dtype.number()))]
    };
    Ok(match spec {
        Spec::Tensor(DType::RESOURCE, ..) => bail!(InvalidArgument, "a resource is not data, and cannot be saved"),
        Spec::Tensor(dtype, shape, name) => value_of(Kind::TensorSpecValue(TensorSpecProto {
            name: name.clone(),
            shape: Some(shape_proto(shape)),
            dtype: dtype.number(),
            ..Default::default()
        })),
        Spec::Sparse(dtype, shape) => {
            type_spec(TypeSpecClass::SparseTensorSpec, "SparseTensorSpec", leaf_state(dtype, shape), 3)
        }
        Spec::Ragged(dtype, shape, ragged_rank, splits_dtype) => {
            if shape.as_ref().is_some_and(|sizes| *ragged_rank > 0 && sizes.len() <= *ragged_rank as usize) {
                bail!(InvalidArgument, "a ragged rank of {ragged_rank} needs a shape with more sizes than that");
            }
            let mut state = leaf_state(dtype, shape);
            state.push(value_of(Kind::Int64Value(i64::from(*ragged_rank))));
            state.push(value_of(Kind::TensorDtypeValue(splits_dtype.number())));
            type_spec(TypeSpecClass::RaggedTensorSpec, "RaggedTensorSpec", state, ragged_rank.saturating_add(1))
        }
        Spec::Optional(inner) => {
            type_spec(TypeSpecClass::OptionalSpec, "OptionalSpec", vec![to_structured_value(inner)?], 1)
        }
        // `Dataset.load` fails on `none_value`, as it does on `list_value`.
        Spec::None => type_spec(TypeSpecClass::RegisteredTypeSpec, "tf.NoneTensorSpec", Vec::new(), 0),
        Spec::Tuple(items) => {
            let mut values = Vec::new();
            for (index, item) in items.iter().enumerate() {
                values.push(to_structured_value(item).map_err(|error| error.in_field(&format!("[{index}]")))?);
            }
            tuple(values)
        }
        Spec::Dict(None, fields) => {
            let mut dict = DictValue::default();
            for (key, field) in fields {
                dict.fields.insert(key.clone(), to_structured_value(field).map_err(|error| error.in_field(key))?);
            }
            value_of(Kind::DictValue(dict))
        }
        Spec::Dict(Some(name), fields) => value_of(Kind::NamedTupleValue(named_tuple(name, fields)?)),
    })
}

fn named_tuple(name: &str, fields: &[(String, Spec)]) -> Result<NamedTupleValue> {
    if !is_identifier(name) {
        bail!(InvalidArgument, "the name of a named tuple must be a Python identifier, which \"{name}\" is not");
    }
    let mut tuple = NamedTupleValue { name: name.to_owned(), ..Default::default() };
    for (key, field) in fields {
        if !is_identifier(key) || key.starts_with('_') {
            bail!(
                InvalidArgument,
                "the keys of the named tuple {name} must be Python identifiers with no leading underscore, \
                 which \"{key}\" is not. Leave out the name to make it a dict"
            );
        }
        let value = Some(to_structured_value(field).map_err(|error| error.in_field(key))?);
        tuple.values.push(PairValue { key: key.clone(), value, ..Default::default() });
    }
    Ok(tuple)
}

fn is_identifier(name: &str) -> bool {
    name.starts_with(|first: char| first == '_' || first.is_alphabetic())
        && name.chars().all(|char| char == '_' || char.is_alphabetic() || char.is_ascii_digit())
        && !PYTHON_KEYWORDS.split(' ').any(|keyword| keyword == name)
}

fn value_of(kind: Kind) -> StructuredValue {
    StructuredValue { kind: Some(kind), ..Default::default() }
}

fn tuple(values: Vec<StructuredValue>) -> StructuredValue {
    value_of(Kind::TupleValue(TupleValue { values, ..Default::default() }))
}

fn type_spec(class: TypeSpecClass, name: &str, state: Vec<StructuredValue>, flat_components: u32) -> StructuredValue {
    value_of(Kind::TypeSpecValue(Box::new(TypeSpecProto {
        type_spec_class: class as i32,
        type_state: Some(Box::new(tuple(state))),
        type_spec_class_name: name.to_owned(),
        num_flat_components: flat_components as i32,
        ..Default::default()
    })))
}

fn shape_proto(shape: &Shape) -> TensorShapeProto {
    let dimension = |size: &Option<u64>| Dim { size: size.map_or(-1, |size| size as i64), ..Default::default() };
    let dim = shape.iter().flatten().map(dimension).collect();
    TensorShapeProto { dim, unknown_rank: shape.is_none(), ..Default::default() }
}
