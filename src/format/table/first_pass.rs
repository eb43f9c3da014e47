//! A stream cannot be read twice, and all the shards must get one schema although each task sees only its own. So
//! neither has a first pass, and the declarations must settle their columns.

use arrow_schema::{DataType, Field};

use crate::batch::field::{DECLARATION, SPEC};
use crate::batch::infer::{self, alternatives};
use crate::batch::{FieldExt, Role, RowError, RowResult, View};
use crate::dataset::Dataset;
use crate::error;
use crate::error::{Error, Reason, Result};
use crate::format::{Input, Setup, WriteOptions};

pub fn is_possible(dataset: &Dataset) -> bool {
    let properties = dataset.source.properties();
    !properties.is_stream && !properties.is_shard
}

/// Where nothing can be declared, as for a variant or an unknown rank, the elements at hand have to decide.
pub fn input(dataset: &Dataset, _options: &WriteOptions) -> Result<Input> {
    fn has_gap(field: &Field) -> bool {
        *field.data_type() == DataType::Null || field.children().iter().chain(field.items()).any(|inner| has_gap(inner))
    }
    let declared = infer::declared(&dataset.declared()?, false);
    let is_unknown = declared.role() == Some(Role::Object) && declared.children().is_empty();
    let needs_start = !is_possible(dataset) && (is_unknown || has_gap(&declared) && !dataset.has_messages());
    Ok(if needs_start && !dataset.source.properties().finds_schema { Input::SchemaOfStart } else { Input::Schema })
}

/// Whether the strings that the schema has as text will all be text. Some elements cannot show that of TensorFlow's.
pub fn has_settled_text(Setup { dataset, schema, input, .. }: &Setup) -> bool {
    let is_tensorflow = schema.entry(SPEC).is_some() || dataset.source.describe().dtypes.is_some();
    *input != Input::SchemaOfStart
        || !is_tensorflow && feature_groups(schema).is_empty() && schema.role() != Some(Role::Tuple)
}

/// Refuses the features of `Example`s that would need a first pass.
pub struct Features {
    pub are_present: bool,
    must_be_declared: bool,
}

impl Features {
    pub fn new(Setup { dataset, schema, input, is_inferred, .. }: &Setup) -> Result<Self> {
        let groups = feature_groups(schema);
        let (are_present, mut features) = (!groups.is_empty(), groups.iter().flat_map(|group| group.children()));
        // A format with a plan keeps a stream, and so has seen all of it. A text file finds its schema itself.
        let has_first_pass = is_possible(dataset) || *is_inferred && *input == Input::Schema;
        let must_be_declared = are_present && !has_first_pass;
        if must_be_declared && !features.any(|feature| feature.entry(DECLARATION).is_some()) {
            return Err(undeclared("the features"));
        }
        Ok(Self { are_present, must_be_declared })
    }

    pub fn check(&self, elements: &View) -> RowResult<()> {
        for child in elements.children().iter().filter(|_| self.must_be_declared) {
            if elements.role == Some(Role::SequenceExample) {
                self.check(child).map_err(|error| error.in_field(child.name()))?;
            } else if elements.role == Some(Role::Features)
                && child.column.field.entry(DECLARATION).is_none()
                && let Some(row) = child.valid_rows().next()
            {
                return Err(RowError::new(row, undeclared("this feature").in_field(child.name())));
            }
        }
        Ok(())
    }
}

/// The structs of an inferred type that hold features.
fn feature_groups(schema: &Field) -> Vec<&Field> {
    let mut groups = Vec::new();
    for each in alternatives(schema) {
        match each.role() {
            Some(Role::Features) => groups.push(each),
            Some(Role::SequenceExample) if each.children().iter().any(|part| part.role() == Some(Role::Features)) => {
                groups.extend(each.children().iter().map(|part| &**part));
            }
            _ => {}
        }
    }
    groups
}

fn undeclared(which: &str) -> Error {
    error!(InvalidArgument, "a stream or a shard has no first pass to find its columns, so {which} must be declared")
        .with_reason(Reason::FeaturesNeeded)
        .with_advice("Pass `schema`, declare each with `features`, or read the whole of a file")
        .with_option("schema")
        .with_option("features")
}
