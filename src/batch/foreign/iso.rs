//! Prints times as ISO 8601 does. The seconds of a column all have the digits of its unit, so that one pattern reads
//! them all.

use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::Int64Type;
use arrow_array::{Array, FixedSizeListArray};
use arrow_buffer::{Buffer, OffsetBuffer};
use arrow_schema::{DataType, Field};

use super::{Foreign, Mark, Unit};
use crate::batch::field::{self, FOREIGN};
use crate::batch::fit::nest::items_of;
use crate::batch::{Column, FieldExt, Leaf};
use crate::error::{Error, Result};

const SECONDS_PER_DAY: i64 = 86_400;
/// A timestamp has at most this many characters.
const MAX_LENGTH: usize = 36;

/// Replaces each timestamp, date, time and duration by its text.
pub fn with_times_as_text(column: Column) -> Result<Column> {
    let converted = match column.field.data_type() {
        _ if !has_times(&column.field) => return Ok(column),
        DataType::Struct(_) => {
            column.with_children(column.children().into_iter().map(with_times_as_text).collect::<Result<_>>()?)?
        }
        DataType::List(_) => {
            let offsets = column.array.as_list::<i32>().offsets().clone();
            with_times_as_text(items_of(&column))?.into_lists(offsets, column.array.nulls().cloned())?
        }
        DataType::FixedSizeList(..) => {
            let (field, size, array, nulls) = column.array.as_fixed_size_list().clone().into_parts();
            let Column { field, array } = with_times_as_text(Column { field, array })?;
            let lists = FixedSizeListArray::try_new_with_length(field, size, array, nulls, column.len())?;
            Column::new(field::item(lists.data_type().clone()), Arc::new(lists))
        }
        _ if let Some(foreign) = Foreign::of(&column.field) => texts_of(&column, &foreign)?,
        _ => return Ok(column),
    };
    Ok(converted.described_as(&column.field))
}

fn has_times(field: &Field) -> bool {
    *field.data_type() == DataType::Int64 && field.entry(FOREIGN).is_some()
        || field.children().iter().chain(field.items()).any(|inner| has_times(inner))
}

fn texts_of(column: &Column, foreign: &Foreign) -> Result<Column> {
    let (mut text, mut offsets) = (Vec::new(), vec![0]);
    text.try_reserve_exact(column.len().saturating_mul(MAX_LENGTH))?;
    for value in column.array.as_primitive::<Int64Type>().values() {
        print(*value, foreign, &mut text);
        offsets.push(i32::try_from(text.len()).map_err(|_| Error::out_of_memory())?);
    }
    let offsets = Some(OffsetBuffer::new(offsets.into()));
    Column::from_buffers(Leaf::TEXT, Buffer::from_vec(text), offsets, column.array.nulls().cloned())
}

fn print(value: i64, foreign: &Foreign, out: &mut Vec<u8>) {
    let per_day = |unit: &Unit| if *unit == Unit::Day { 1 } else { SECONDS_PER_DAY * 10_i64.pow(unit.digits()) };
    let sign = |out: &mut Vec<u8>| out.extend((value < 0).then_some(b'-'));
    match foreign {
        Foreign::Date(unit) if value % per_day(unit) == 0 => print_date(value / per_day(unit), out),
        Foreign::Timestamp(unit, _) | Foreign::Date(unit) => {
            print_date(value.div_euclid(per_day(unit)), out);
            out.push(b'T');
            print_time(value.rem_euclid(per_day(unit)) as u64, *unit, out);
            out.extend(matches!(foreign, Foreign::Timestamp(_, Some(_))).then_some(b'Z'));
        }
        Foreign::Time(unit) => {
            sign(out);
            print_time(value.unsigned_abs(), *unit, out);
        }
        Foreign::Duration(unit) => {
            sign(out);
            out.extend_from_slice(b"PT");
            print_seconds(value.unsigned_abs(), 1, *unit, out);
            out.push(b'S');
        }
        Foreign::Decimal { .. } | Foreign::FixedSizeBinary(_) | Foreign::Map { .. } => {
            out.extend_from_slice(itoa::Buffer::new().format(value).as_bytes());
        }
    }
}

/// The Gregorian calendar repeats every 400 years. A year that starts in March has its leap day at its end.
fn print_date(days_since_1970: i64, out: &mut Vec<u8>) {
    const DAYS_PER_ERA: i64 = 146_097;
    const DAYS_FROM_MARCH_OF_YEAR_0: i64 = 719_468;
    let days = days_since_1970.saturating_add(DAYS_FROM_MARCH_OF_YEAR_0);
    let (era, day_of_era) = (days.div_euclid(DAYS_PER_ERA), days.rem_euclid(DAYS_PER_ERA));
    let year_of_era = (day_of_era - day_of_era / 1460 + day_of_era / 36_524 - day_of_era / 146_096) / 365;
    let day_of_year = day_of_era - (365 * year_of_era + year_of_era / 4 - year_of_era / 100);
    let months_since_march = (5 * day_of_year + 2) / 153;
    let year = 400 * era + year_of_era + i64::from(months_since_march >= 10);
    out.extend(if year < 0 { Some(b'-') } else { (year > 9999).then_some(b'+') });
    print_padded(year.unsigned_abs(), if (0..=9999).contains(&year) { 4 } else { 6 }, out);
    for part in [(months_since_march + 2) % 12 + 1, day_of_year - (153 * months_since_march + 2) / 5 + 1] {
        out.push(b'-');
        print_padded(part as u64, 2, out);
    }
}

fn print_time(value: u64, unit: Unit, out: &mut Vec<u8>) {
    let per_minute = 60 * 10_u64.pow(unit.digits());
    for part in [value / per_minute / 60, value / per_minute % 60] {
        print_padded(part, 2, out);
        out.push(b':');
    }
    print_seconds(value % per_minute, 2, unit, out);
}

fn print_seconds(value: u64, width: usize, unit: Unit, out: &mut Vec<u8>) {
    let per_second = 10_u64.pow(unit.digits());
    print_padded(value / per_second, width, out);
    if per_second > 1 {
        out.push(b'.');
        print_padded(value % per_second, unit.digits() as usize, out);
    }
}

fn print_padded(number: u64, width: usize, out: &mut Vec<u8>) {
    let mut digits = itoa::Buffer::new();
    let digits = digits.format(number).as_bytes();
    out.extend((digits.len()..width).map(|_| b'0'));
    out.extend_from_slice(digits);
}
