//! What Arrow's types do not say about a field, which is kept in its metadata.
//!
//! | value | Arrow type |
//! | --- | --- |
//! | a scalar | a primitive, `Binary` or `Utf8`. A dtype that Arrow lacks is stored as its bits, with [`DTYPE`] |
//! | a tensor of a fixed shape | `FixedSizeList` of all its values, with [`SHAPE`] |
//! | a tensor whose first dimension varies | `List` of either of those |
//! | anything else | a `List` or a `Struct`, with a [`Role`] unless it is a plain list or dict |

use arrow_schema::{DataType, Field, FieldRef};

use crate::tensor::spec::Spec;
use crate::tensor::{Class, DType};

pub(super) const ROLE: &str = "tfdata:role";
/// TensorFlow's name for the dtype, where the Arrow type does not imply it.
pub const DTYPE: &str = "tfdata:dtype";
/// The dimensions of a fixed-size tensor, joined by commas.
pub const SHAPE: &str = "tfdata:shape";
/// The name of a named tuple, or the one that a tensor has in its spec.
pub const NAME: &str = "tfdata:name";
/// Marks a component whose type follows from its values. It holds the component's [`Spec`] as JSON, or `null`.
pub const SPEC: &str = "tfdata:spec";
/// Marks a feature that was declared, by the user or by TensorFlow Datasets. It holds the name of its encoding, and is
/// empty if the value is spread over several features or strings.
pub const DECLARATION: &str = "tfdata:declaration";
/// Marks a feature that TensorFlow Datasets declared.
pub const FROM_TFDS: &str = "tfdata:tfds";
/// Marks strings that were declared as text, and that the decoder has checked.
pub const TEXT: &str = "tfdata:text";
/// Marks the field that `explode` has made one item of a sequence.
pub const ITEM: &str = "tfdata:item";
/// The JSON of a [`Foreign`](super::foreign::Foreign) type, which TensorFlow lacks.
pub const FOREIGN: &str = "tfdata:foreign";
/// The JSON of what else a Parquet or Arrow file said of the field, which is an [`Original`](super::foreign::Original).
pub const ORIGINAL: &str = "tfdata:original";
/// In an inferred type, the length that all the lists have, or `?` if it varies. It is absent until a list is seen.
pub const LENGTH: &str = "tfdata:length";
/// In an inferred type, the dense shape that all the sparse tensors have, as the JSON of a [`Shape`](crate::tensor::spec::Shape).
pub const DENSE_SHAPE: &str = "tfdata:dense-shape";

/// How a struct, a list or a leaf is to be understood.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// A struct whose fields are named by their positions. A null field is past the end of that row's tuple.
    Tuple,
    /// The features of an `Example`. A null field is a feature that the row lacks.
    Features,
    /// A struct of `context` and `featureLists`.
    SequenceExample,
    /// An object of JSON or JavaScript, or a message. A null field is a key that the row lacks.
    Object,
    /// Like an object, but its keys are data, as in a message's map.
    Map,
    /// A struct with one field for each type that the values have. At most one is set in a row. A row that is valid
    /// and has none is an explicit null, such as a feature with no kind. Arrow's unions cannot tell that from a
    /// missing value.
    Choice,
    /// A struct with the field `value`, which is null if the optional is empty.
    Optional,
    /// A struct of `values` and `rowSplits`, which is a tuple with the outermost splits first.
    Ragged,
    /// A struct of `indices`, `values` and `denseShape`.
    Sparse,
    /// A struct of `shape` and `data`, for tensors of one rank whose inner dimensions vary.
    Tensor,
    /// A list whose items are separate values, such as the steps of a feature list, and not the rows of a tensor.
    Array,
    /// A leaf that is a JavaScript number, boolean or `Uint8Array`, and not a tensor. If it is text, it holds the
    /// digits of an enum's value that has no name.
    Plain,
}

const ROLES: [(Role, &str); 12] = [
    (Role::Features, "features"),
    (Role::Object, "object"),
    (Role::Tuple, "tuple"),
    (Role::Array, "array"),
    (Role::SequenceExample, "sequence-example"),
    (Role::Map, "map"),
    (Role::Choice, "choice"),
    (Role::Optional, "optional"),
    (Role::Ragged, "ragged"),
    (Role::Sparse, "sparse"),
    (Role::Tensor, "tensor"),
    (Role::Plain, "plain"),
];

impl Role {
    pub fn name(self) -> &'static str {
        ROLES.iter().find(|(role, _)| *role == self).map_or("", |(_, name)| name)
    }

    pub fn from_name(name: &[u8]) -> Option<Self> {
        ROLES.iter().find(|(_, known)| known.as_bytes() == name).map(|(role, _)| *role)
    }

    /// Whether a struct stands for one value, so that its fields are not part of any path.
    pub fn is_wrapper(self) -> bool {
        matches!(self, Self::Choice | Self::Optional | Self::Ragged | Self::Sparse | Self::Tensor)
    }
}

/// The type of a single value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Leaf {
    pub dtype: DType,
    /// Whether strings are known to be UTF-8. TensorFlow's strings are bytes, which may or may not be.
    pub is_text: bool,
    /// See [`Role::Plain`].
    pub is_plain: bool,
}

impl From<DType> for Leaf {
    fn from(dtype: DType) -> Self {
        Self { dtype, is_text: false, is_plain: false }
    }
}

const NATIVE_TYPES: [(DType, DataType); 12] = [
    (DType::INT64, DataType::Int64),
    (DType::FLOAT32, DataType::Float32),
    (DType::STRING, DataType::Binary),
    (DType::FLOAT64, DataType::Float64),
    (DType::UINT8, DataType::UInt8),
    (DType::INT32, DataType::Int32),
    (DType::UINT64, DataType::UInt64),
    (DType::INT8, DataType::Int8),
    (DType::INT16, DataType::Int16),
    (DType::UINT16, DataType::UInt16),
    (DType::UINT32, DataType::UInt32),
    (DType::FLOAT16, DataType::Float16),
];

impl Leaf {
    pub const TEXT: Self = Self { dtype: DType::STRING, is_text: true, is_plain: false };

    /// A `bool` takes a byte here, as it does in TensorFlow, so that every value has an address.
    pub fn field(self) -> Field {
        let native = |wanted| NATIVE_TYPES.iter().find(|(dtype, _)| *dtype == wanted).map(|(_, native)| native.clone());
        let field = match native(self.dtype) {
            _ if self.is_text => item(DataType::Utf8),
            Some(native) => item(native),
            None => {
                let storage = match (self.dtype.class(), self.dtype.size()) {
                    (Class::Bool | Class::Float, 1) => Some(DataType::UInt8),
                    (Class::Float, _) => Some(DataType::UInt16),
                    (Class::Bytes, _) => Some(DataType::Binary),
                    _ => native(self.dtype.standard()),
                };
                let storage = storage.unwrap_or(DataType::FixedSizeBinary(self.dtype.size() as i32));
                item(storage).with_entry(DTYPE, self.dtype.name())
            }
        };
        field.with_role(self.is_plain.then_some(Role::Plain))
    }
}

/// A nullable field with the name that Arrow gives to the items of a list.
pub fn item(data_type: DataType) -> Field {
    Field::new(Field::LIST_FIELD_DEFAULT_NAME, data_type, true)
}

pub fn list_of(items: Field) -> Field {
    item(DataType::List(items.with_name(Field::LIST_FIELD_DEFAULT_NAME).into()))
}

pub fn struct_of(role: Option<Role>, fields: impl IntoIterator<Item = impl Into<FieldRef>>) -> Field {
    item(DataType::Struct(fields.into_iter().map(Into::into).collect::<Vec<FieldRef>>().into())).with_role(role)
}

pub trait FieldExt: Sized {
    fn entry(&self, key: &str) -> Option<&str>;

    fn with_entry(self, key: &str, value: impl Into<String>) -> Self;

    /// The type of the values, unless the field is a list, a struct or null.
    fn leaf(&self) -> Option<Leaf>;

    /// The fields of a struct. Any other type has none.
    fn children(&self) -> &[FieldRef];

    /// The items of a list of either kind.
    fn items(&self) -> Option<&FieldRef>;

    /// The dimensions of a fixed-size list.
    fn fixed_shape(&self) -> Option<Vec<u64>>;

    fn child(&self, name: &str) -> Option<&FieldRef> {
        self.children().iter().find(|child| child.name() == name)
    }

    fn role(&self) -> Option<Role> {
        Role::from_name(self.entry(ROLE)?.as_bytes())
    }

    fn with_role(self, role: Option<Role>) -> Self {
        role.into_iter().fold(self, |field, role| field.with_entry(ROLE, role.name()))
    }

    /// Takes the name of another field, and what that says of its values whatever form they have.
    fn with_meaning_of(self, other: &Field) -> Self;

    /// What the dataset's spec says of a component that has [`SPEC`].
    fn declared_spec(&self) -> Option<Spec> {
        serde_json::from_str(self.entry(SPEC)?).ok()?
    }

    /// The length that inference found all the lists to have.
    fn common_length(&self) -> Option<u64> {
        self.entry(LENGTH)?.parse().ok()
    }

    /// The step of a path that leads to a field of this struct: a name, an `[index]`, or nothing.
    fn step_to(&self, child: &str) -> String {
        match self.role() {
            Some(Role::Tuple) => format!("[{child}]"),
            Some(role) if role.is_wrapper() => String::new(),
            _ => child.to_owned(),
        }
    }

    /// The path of a field of this struct, such as `meta[1].weight`.
    fn path_to(&self, own_path: &str, child: &str) -> String {
        let has_dot = !own_path.is_empty() && !self.role().is_some_and(|role| role == Role::Tuple || role.is_wrapper());
        format!("{own_path}{}{}", if has_dot { "." } else { "" }, self.step_to(child))
    }
}

impl FieldExt for Field {
    fn entry(&self, key: &str) -> Option<&str> {
        self.metadata().get(key).map(String::as_str)
    }

    fn with_entry(mut self, key: &str, value: impl Into<String>) -> Self {
        self.metadata_mut().insert(key, value);
        self
    }

    fn with_meaning_of(self, other: &Field) -> Self {
        let entries = [NAME, SPEC, DECLARATION, FROM_TFDS, TEXT, ITEM]
            .into_iter()
            .filter_map(|key| Some((key, other.entry(key)?)));
        entries.fold(self.with_name(other.name()), |field, (key, value)| field.with_entry(key, value))
    }

    fn leaf(&self) -> Option<Leaf> {
        let dtype = match self.data_type() {
            DataType::Null | DataType::List(_) | DataType::FixedSizeList(..) | DataType::Struct(_) => return None,
            DataType::Utf8 => DType::STRING,
            DataType::Boolean => DType::BOOL,
            other => match self.entry(DTYPE) {
                Some(name) => DType::try_from(name.to_owned()).ok()?,
                None => NATIVE_TYPES.iter().find(|(_, native)| native == other)?.0,
            },
        };
        Some(Leaf { dtype, is_text: *self.data_type() == DataType::Utf8, is_plain: self.role() == Some(Role::Plain) })
    }

    fn children(&self) -> &[FieldRef] {
        if let DataType::Struct(fields) = self.data_type() { fields } else { &[] }
    }

    fn items(&self) -> Option<&FieldRef> {
        if let DataType::List(items) | DataType::FixedSizeList(items, _) = self.data_type() {
            Some(items)
        } else {
            None
        }
    }

    fn fixed_shape(&self) -> Option<Vec<u64>> {
        let DataType::FixedSizeList(_, size) = self.data_type() else { return None };
        let parse = |sizes: &str| sizes.split(',').filter_map(|size| size.parse().ok()).collect();
        Some(self.entry(SHAPE).map_or_else(|| vec![*size as u64], parse))
    }
}
