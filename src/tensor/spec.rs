//! The structure and types of a dataset's elements.

use serde::{Deserialize, Serialize};

use crate::tensor::DType;

/// `None` is an unknown rank, and `None` inside an unknown size.
pub type Shape = Option<Vec<Option<u64>>>;

/// `js/values/spec.ts` converts between this form and the public one.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Spec {
    /// The last is the name, empty where there is none.
    Tensor(DType, Shape, String),
    Sparse(DType, Shape),
    /// The last two are the ragged rank and the dtype of the row splits.
    Ragged(DType, Shape, u32, DType),
    Tuple(Vec<Spec>),
    /// A dict, or with a name a named tuple. The fields are in the order of the components, which for a dict is by code point.
    Dict(Option<String>, Vec<(String, Spec)>),
    Optional(Box<Spec>),
    None,
}

/// A leaf of a spec, which takes one record.
#[derive(Clone, Debug)]
pub struct Component {
    /// Such as `meta[1].weight`; empty where the leaf is the whole element.
    pub path: String,
    pub spec: Spec,
}

impl Spec {
    /// The leaves, in the order of an element's records.
    pub fn components(&self) -> Vec<Component> {
        self.components_at("")
    }

    /// The same for the spec of a part that has this path.
    pub fn components_at(&self, path: &str) -> Vec<Component> {
        let mut components = Vec::new();
        self.collect_components(path, &mut components);
        components
    }

    /// The dtype of each component's record. Everything but a dense tensor is stored as a variant.
    pub fn stored_dtypes(&self) -> Vec<DType> {
        let dtype =
            |component: Component| if let Spec::Tensor(dtype, ..) = component.spec { dtype } else { DType::VARIANT };
        self.components().into_iter().map(dtype).collect()
    }

    pub fn to_json(&self) -> String {
        serde_json::to_string(self).expect("a spec holds only strings, numbers and lists")
    }

    fn collect_components(&self, path: &str, components: &mut Vec<Component>) {
        match self {
            Spec::Tuple(items) => {
                for (index, item) in items.iter().enumerate() {
                    item.collect_components(&format!("{path}[{index}]"), components);
                }
            }
            Spec::Dict(_, fields) => {
                let dot = if path.is_empty() { "" } else { "." };
                for (key, field) in fields {
                    field.collect_components(&format!("{path}{dot}{key}"), components);
                }
            }
            Spec::None => {}
            leaf => components.push(Component { path: path.to_owned(), spec: leaf.clone() }),
        }
    }
}
