//! The types of Parquet and Arrow that TensorFlow lacks.
//!
//! In a batch, such a field has one of the engine's usual types, and its [`Foreign`] type in its metadata. So every
//! operation works on it, and only two kinds of output need to know: [`restore`] gives a table the true type again,
//! and [`with_times_as_text`] prepares a batch for JSON and CSV.
//!
//! | type | in a batch |
//! | --- | --- |
//! | a timestamp, a date, a time, a duration | an int64 in its own unit |
//! | a decimal | text |
//! | a string of a fixed size | bytes |
//! | a map | a list of structs, each with a key and a value |

mod iso;
mod restore;

use arrow_schema::Field;
pub use iso::with_times_as_text;
pub use restore::{Target, restore, restored_type};
pub use tfdata_columnar::{Foreign, Original, Unit};

use super::FieldExt;
use super::field::{FOREIGN, ORIGINAL};

/// Something that a field has in its metadata.
pub trait Mark: Sized {
    fn of(field: &Field) -> Option<Self>;

    fn mark(&self, field: Field) -> Field;
}

impl Mark for Foreign {
    fn of(field: &Field) -> Option<Self> {
        serde_json::from_str(field.entry(FOREIGN)?).ok()
    }

    fn mark(&self, field: Field) -> Field {
        serde_json::to_string(self).into_iter().fold(field, |field, json| field.with_entry(FOREIGN, json))
    }
}

impl Mark for Original {
    fn of(field: &Field) -> Option<Self> {
        serde_json::from_str(field.entry(ORIGINAL)?).ok()
    }

    fn mark(&self, field: Field) -> Field {
        let json = serde_json::to_string(self).ok().filter(|_| *self != Self::default());
        json.into_iter().fold(field, |field, json| field.with_entry(ORIGINAL, json))
    }
}

/// The name of a type in a message, as pyarrow writes it.
pub fn name_of(foreign: &Foreign) -> String {
    let short =
        |unit: &Unit| if *unit == Unit::Day { "day" } else { ["s", "ms", "us", "ns"][unit.digits() as usize / 3] };
    match foreign {
        Foreign::Timestamp(unit, Some(zone)) => format!("timestamp[{}, tz={zone}]", short(unit)),
        Foreign::Timestamp(unit, None) => format!("timestamp[{}]", short(unit)),
        Foreign::Date(unit) => format!("date[{}]", short(unit)),
        Foreign::Time(unit) => format!("time[{}]", short(unit)),
        Foreign::Duration(unit) => format!("duration[{}]", short(unit)),
        Foreign::Decimal { precision, scale, .. } => format!("decimal({precision}, {scale})"),
        Foreign::FixedSizeBinary(size) => format!("fixed_size_binary[{size}]"),
        Foreign::Map { .. } => "a map".to_owned(),
    }
}
