//! NumPy's `datetime64` and `timedelta64`, as Arrow's dates, timestamps and durations.

use arrow_buffer::Buffer;

use crate::batch::foreign::{Foreign, Mark, Unit};
use crate::batch::{Column, RowError, RowResult};
use crate::error;
use crate::tensor::DType;

const NOT_A_TIME: [u8; 8] = i64::MIN.to_le_bytes();
const DAY: i64 = 24 * 3600;

/// A unit that Arrow lacks becomes days or seconds.
pub struct Time {
    /// Without one, as for picoseconds or a duration in months, the values stay plain integers.
    foreign: Option<Foreign>,
    factor: i64,
    /// Whether the values count months after they have been multiplied.
    are_months: bool,
}

impl Time {
    /// `unit` is what stands in the dtype's brackets, such as `ms` or `15m`.
    pub fn new(unit: &str, is_duration: bool) -> Self {
        let name = unit.trim_start_matches(|first: char| first.is_ascii_digit());
        let multiple = unit[..unit.len() - name.len()].parse::<u32>().map_or(1, i64::from);
        let (unit, factor) = match (name, is_duration) {
            ("Y", false) => (Unit::Day, 12),
            ("M" | "D", false) => (Unit::Day, 1),
            ("W", false) => (Unit::Day, 7),
            ("W", true) => (Unit::Second, 7 * DAY),
            ("D", true) => (Unit::Second, DAY),
            ("h", _) => (Unit::Second, 3600),
            ("m", _) => (Unit::Second, 60),
            ("s", _) => (Unit::Second, 1),
            ("ms", _) => (Unit::Millisecond, 1),
            ("us", _) => (Unit::Microsecond, 1),
            ("ns", _) => (Unit::Nanosecond, 1),
            _ => return Self { foreign: None, factor: 1, are_months: false },
        };
        let foreign = match unit {
            _ if is_duration => Foreign::Duration(unit),
            Unit::Day => Foreign::Date(unit),
            _ => Foreign::Timestamp(unit, None),
        };
        Self { foreign: Some(foreign), factor: factor * multiple, are_months: matches!(name, "Y" | "M") }
    }

    /// `bytes` are little-endian. "Not a time" is a missing value, which a tensor cannot have.
    pub fn column(&self, mut bytes: Vec<u8>, per_row: usize, is_scalar: bool) -> RowResult<Column> {
        let times = bytes.as_chunks_mut().0;
        for (position, time) in times.iter_mut().enumerate().filter(|(_, time)| **time != NOT_A_TIME) {
            let count = i64::from_le_bytes(*time).checked_mul(self.factor);
            let count = count.and_then(|count| if self.are_months { first_day_of(count) } else { Some(count) });
            let too_large = || RowError::new(position / per_row, error!(Unsupported, "the time does not fit int64"));
            *time = count.ok_or_else(too_large)?.to_le_bytes();
        }
        let first_gap = times.iter().position(|time| *time == NOT_A_TIME);
        if let Some(position) = first_gap.filter(|_| !is_scalar) {
            let error = error!(Unsupported, "it holds NaT among other times, and a tensor cannot lack a value");
            return Err(RowError::new(position / per_row, error.with_advice("Save the array as int64")));
        }
        let nulls = first_gap.map(|_| times.iter().map(|time| *time != NOT_A_TIME).collect());
        let column = Column::from_buffers(DType::INT64.into(), Buffer::from_vec(bytes), None, nulls)?;
        Ok(self.foreign.iter().fold(column, |column, foreign| column.map_field(|field| foreign.mark(field))))
    }
}

/// Converts months since January 1970 to days since then. Its years start in March, so that a leap day comes last.
fn first_day_of(month: i64) -> Option<i64> {
    const DAYS_BEFORE_1970: i128 = 719_468;
    let since_march_of_year_0 = i128::from(month) + 1970 * 12 - 2;
    let (year, month) = (since_march_of_year_0.div_euclid(12), since_march_of_year_0.rem_euclid(12));
    let leap_days = year.div_euclid(4) - year.div_euclid(100) + year.div_euclid(400);
    (365 * year + leap_days + (153 * month + 2) / 5 - DAYS_BEFORE_1970).try_into().ok()
}
