//! The JSON in which Hugging Face describes the features of a table.

use std::collections::HashSet;

use arrow_schema::{DataType, Field, TimeUnit};
use serde_json::{Map, Value, json};
use tfdata_columnar::LAYOUT_KEY;

use super::files::is_file_struct;
use crate::batch::FieldExt;
use crate::dataset::{Annotations, FieldAnnotation, FieldPath, Media};
use crate::format::tfds::features::{Feature, FeatureKind};

/// The entry of a schema's metadata.
pub const KEY: &str = "huggingface";
/// A `ClassLabel` lists every class, which would fill the metadata if a field has more.
const MAX_UNNAMED_CLASSES: u64 = 100_000;

/// Describes a table whose elements have this type. `hides_fixed_lists` says that a reader finds plain lists instead.
pub fn entry(element: &Field, is_dict: bool, annotations: &Annotations, hides_fixed_lists: bool) -> (String, String) {
    let describer = Describer { annotations, hides_fixed_lists };
    let columns = match is_dict {
        true => element.children().iter().map(|column| (&**column, vec![column.name().clone()])).collect(),
        false => vec![(element, Vec::new())],
    };
    // `datasets` derives the feature of a column that is not listed from its type.
    let described =
        |(column, mut path): (&Field, _)| Some((column.name().clone(), describer.feature(column, &mut path)?));
    let features: Map<_, _> = columns.into_iter().filter_map(described).collect();
    (KEY.to_owned(), json!({"info": {"features": features}}).to_string())
}

struct Describer<'a> {
    annotations: &'a Annotations,
    hides_fixed_lists: bool,
}

impl Describer<'_> {
    fn feature(&self, field: &Field, path: &mut FieldPath) -> Option<Value> {
        let annotation = self.annotations.of(path);
        Some(match field.data_type() {
            // `datasets` 4 replaced `Sequence` by `List`, which older releases refuse. All of them read an array.
            DataType::List(items) => json!([self.feature(items, path)?]),
            DataType::FixedSizeList(items, _) if self.hides_fixed_lists && field.entry(LAYOUT_KEY).is_none() => {
                json!([self.feature(items, path)?])
            }
            DataType::FixedSizeList(items, length) => {
                // A `Sequence` of a dict would be a dict of lists.
                let class = if items.children().is_empty() { "Sequence" } else { "List" };
                json!({"feature": self.feature(items, path)?, "length": length, "_type": class})
            }
            DataType::Struct(_)
                if let Some(feature) = annotation.filter(|_| is_file_struct(field)).and_then(of_files) =>
            {
                feature
            }
            DataType::Struct(children) => {
                let mut features = Map::new();
                for child in children {
                    path.push(child.name().clone());
                    let feature = self.feature(child, path);
                    path.pop();
                    features.insert(child.name().clone(), feature?);
                }
                // An array under this key would be taken for the name of a class.
                Value::Object(Some(features).filter(|features| !features.get("_type").is_some_and(Value::is_array))?)
            }
            DataType::Int64 if let Some(names) = annotation.and_then(label_names) => {
                json!({"names": names, "_type": "ClassLabel"})
            }
            other => json!({"dtype": dtype_name(other)?, "_type": "Value"}),
        })
    }
}

pub fn of_files(annotation: &FieldAnnotation) -> Option<Value> {
    let plain = |media| json!({"_type": if media == Media::Image { "Image" } else { "Audio" }});
    annotation.hugging_face_feature.clone().or_else(|| annotation.media.map(plain))
}

fn dtype_name(data_type: &DataType) -> Option<String> {
    let unit_name = |unit: &TimeUnit| match unit {
        TimeUnit::Second => "s",
        TimeUnit::Millisecond => "ms",
        TimeUnit::Microsecond => "us",
        TimeUnit::Nanosecond => "ns",
    };
    Some(match data_type {
        DataType::Null => "null".to_owned(),
        DataType::Utf8 => "string".to_owned(),
        DataType::Binary => "binary".to_owned(),
        DataType::Date32 => "date32".to_owned(),
        DataType::Date64 => "date64".to_owned(),
        DataType::Time32(unit) => format!("time32[{}]", unit_name(unit)),
        DataType::Time64(unit) => format!("time64[{}]", unit_name(unit)),
        DataType::Timestamp(unit, None) => format!("timestamp[{}]", unit_name(unit)),
        DataType::Timestamp(unit, Some(zone)) => format!("timestamp[{}, tz={zone}]", unit_name(unit)),
        DataType::Duration(unit) => format!("duration[{}]", unit_name(unit)),
        DataType::Decimal128(precision, scale) => format!("decimal128({precision}, {scale})"),
        DataType::Decimal256(precision, scale) => format!("decimal256({precision}, {scale})"),
        DataType::FixedSizeBinary(size) => format!("fixed_size_binary[{size}]"),
        other => Field::new("", other.clone(), true).leaf()?.dtype.name().to_owned(),
    })
}

/// The names that a field's `ClassLabel` gets. Where TFDS gives only the number of classes, they are the numbers.
pub fn label_names(annotation: &FieldAnnotation) -> Option<Vec<String>> {
    if let Some(names) = &annotation.class_names {
        return Some(unique_names(names));
    }
    match Feature::from_entry(annotation.tfds_feature.as_ref()?).ok()?.innermost().kind {
        FeatureKind::ClassLabel { num_classes: Some(count @ ..=MAX_UNNAMED_CLASSES) } => {
            Some((0..count).map(|number| number.to_string()).collect())
        }
        _ => None,
    }
}

pub fn has_repeated_names(names: &[String]) -> bool {
    names.iter().collect::<HashSet<_>>().len() < names.len()
}

/// `datasets` refuses a whole file if a class name repeats, as "crane" does in ImageNet. A repeat gets its number.
fn unique_names(names: &[String]) -> Vec<String> {
    let (all, mut taken): (HashSet<_>, _) = (names.iter().collect(), HashSet::new());
    let unique = |(number, name): (usize, &String)| {
        let mut own = name.clone();
        while own != *name && all.contains(&own) || !taken.insert(own.clone()) {
            own = format!("{own} ({number})");
        }
        own
    };
    names.iter().enumerate().map(unique).collect()
}
