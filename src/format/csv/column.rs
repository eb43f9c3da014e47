//! Tells what a cell looks like, and chooses a column's dtype from all its cells.

use serde::{Deserialize, Serialize};

use crate::error;
use crate::error::{Error, NamedOption, Reason};
use crate::format::text::numbers::{MAX_EXACT_DIGITS, convert, leading_digits};
use crate::format::text::{Row, quoted};
use crate::tensor::{DType, Number};

/// What a cell looks like, once the spaces around it are gone.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Look {
    Empty,
    /// `NA` or `#N/A`, which R and Excel write for a missing number.
    NotAvailable,
    Truth(bool),
    Integer(i128),
    /// It has its decimal mark, if any.
    Float(Option<u8>),
    /// Such as `1,234`, whose mark may also separate thousands.
    FloatOrGrouped(u8),
    /// Such as `1,234,567`.
    Grouped,
    /// Digits that are probably not a quantity: with a leading zero, a plus sign or our apostrophe, or very many.
    Code,
    Text,
}

impl Look {
    #[inline]
    pub fn of(cell: &str) -> Self {
        let unsigned = cell.strip_prefix('-').unwrap_or(cell).as_bytes();
        let digits = |bytes: &[u8]| leading_digits(bytes).0;
        let (whole, magnitude) = leading_digits(unsigned);
        let (mark, fraction) = match unsigned[whole..] {
            [mark @ (b'.' | b','), ref rest @ ..] => (Some(mark), digits(rest)),
            _ => (None, 0),
        };
        let exponent = &unsigned[whole + mark.map_or(0, |_| 1 + fraction)..];
        let has_exponent = match exponent {
            [b'e' | b'E', b'+' | b'-', rest @ ..] | [b'e' | b'E', rest @ ..] => {
                !rest.is_empty() && digits(rest) == rest.len()
            }
            _ => false,
        };
        match mark {
            _ if whole + fraction == 0 || !exponent.is_empty() && !has_exponent => Self::of_other(cell),
            _ if whole > 1 && unsigned[0] == b'0' => Self::Code,
            None if !has_exponent => match (unsigned.len() < cell.len(), i128::from(magnitude)) {
                _ if whole > MAX_EXACT_DIGITS => {
                    cell.parse::<u64>().map_or(Self::Code, |large| Self::Integer(large.into()))
                }
                (true, magnitude) if magnitude > 1 << 63 => Self::Code,
                (is_negative, magnitude) => Self::Integer(if is_negative { -magnitude } else { magnitude }),
            },
            _ if (exponent.len() > 3 || whole > 200) && parse_float(cell).is_none_or(f64::is_infinite) => Self::Text,
            Some(mark) if !has_exponent && fraction == 3 && (1..=3).contains(&whole) && unsigned[0] != b'0' => {
                Self::FloatOrGrouped(mark)
            }
            _ => Self::Float(mark),
        }
    }

    /// Whether text that looks like this would be changed by reading it as a number, a boolean or a missing value.
    #[inline]
    pub fn needs_quotes_as_text(self) -> bool {
        !matches!(self, Self::Empty | Self::Code | Self::Text)
    }

    fn of_other(cell: &str) -> Self {
        let is = |words: &[&str], text: &str| words.iter().any(|word| word.eq_ignore_ascii_case(text));
        match cell.as_bytes() {
            [] => Self::Empty,
            b"NA" | b"#N/A" => Self::NotAvailable,
            [b'+', b'0'..=b'9', ..] | [b'\'', b'+' | b'-', ..] => Self::Code,
            [b'1'..=b'9', ..] | [b'-', b'1'..=b'9', ..] if is_grouped(cell.trim_start_matches('-')) => Self::Grouped,
            _ if is(&["true", "false"], cell) => Self::Truth(cell.len() == 4),
            _ if is(&["nan", "inf", "infinity"], cell.strip_prefix(['+', '-']).unwrap_or(cell)) => Self::Float(None),
            _ => Self::Text,
        }
    }
}

fn is_grouped(cell: &str) -> bool {
    let is_digits = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
    let separator = cell.chars().find(|character| !character.is_ascii_digit());
    let Some(separator) = separator.filter(|mark| ".,'".contains(*mark) || mark.is_whitespace()) else { return false };
    let (whole, fraction) = cell.rsplit_once(|mark| mark != separator && ".,".contains(mark)).unwrap_or((cell, "0"));
    let is_group =
        |(position, group): (usize, &str)| is_digits(group) && (group.len() == 3 || position == 0 && group.len() < 3);
    is_digits(fraction) && whole.split(separator).enumerate().all(is_group)
}

#[inline]
pub fn parse_float(cell: &str) -> Option<f64> {
    cell.parse().ok().or_else(|| cell.replacen(',', ".", 1).parse().ok())
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Example {
    pub file: u32,
    pub line: u64,
    pub cell: String,
}

/// The sorts of cell whose first occurrence is kept.
#[derive(Clone, Copy)]
pub enum Sort {
    Any,
    Truth,
    Float,
    Negative,
    /// An integer that only uint64 holds.
    Unsigned,
    /// An integer that a float64 would round.
    Inexact,
    /// A float that a float32 would round.
    Rounded,
    Grouped,
    Code,
    Text,
    /// A number, a boolean or `NA` in quotes that mark it as text.
    Marked,
    /// The same without such quotes.
    Unmarked,
    AnyPoint,
    AnyComma,
    /// With a mark that can only be a decimal one.
    Point,
    Comma,
}

/// What the cells of one column have been like.
#[derive(Default, Serialize, Deserialize)]
pub struct Tally {
    first: [Option<Example>; Sort::Comma as usize + 1],
    numbers: u64,
    texts: u64,
}

impl Tally {
    pub fn first(&self, sort: Sort) -> Option<&Example> {
        self.first[sort as usize].as_ref()
    }

    /// In a file of commas, a cell such as `"3,4"` is text. `is_marked` says that the cell has quotes, in a file where
    /// those mark text.
    #[inline]
    pub fn add(&mut self, cell: &str, is_marked: bool, row: Row, delimiter: u8, finds_rounding: bool) {
        let look = Look::of(cell);
        let is_rounded =
            || parse_float(cell).is_some_and(|float| convert(Number::Float(float), DType::FLOAT32, false).is_none());
        let mut note = |sort: Sort, applies: bool| {
            if applies && self.first[sort as usize].is_none() {
                self.first[sort as usize] = Some(Example { file: row.file, line: row.line, cell: cell.to_owned() });
            }
        };
        note(Sort::Any, look != Look::Empty);
        // A comma needs the quotes, so they say nothing about such a cell.
        if look.needs_quotes_as_text() && !(is_marked && cell.contains(',')) {
            note(if is_marked { Sort::Marked } else { Sort::Unmarked }, true);
        }
        match look {
            Look::Empty | Look::NotAvailable => return,
            Look::Truth(_) => return note(Sort::Truth, true),
            Look::Code => return note(Sort::Code, true),
            _ if look == Look::Text || look == Look::Float(Some(b',')) && delimiter == b',' => {
                self.texts += 1;
                return note(Sort::Text, true);
            }
            Look::Integer(integer) => {
                note(Sort::Negative, integer < 0);
                note(Sort::Unsigned, integer > i64::MAX.into());
                let magnitude = integer.unsigned_abs() as u64;
                note(Sort::Inexact, magnitude.leading_zeros() + magnitude.trailing_zeros() < 64 - f64::MANTISSA_DIGITS);
            }
            Look::Float(Some(mark)) | Look::FloatOrGrouped(mark) => {
                note(if mark == b'.' { Sort::AnyPoint } else { Sort::AnyComma }, true);
                note(if mark == b'.' { Sort::Point } else { Sort::Comma }, matches!(look, Look::Float(_)));
            }
            _ => note(Sort::Grouped, look == Look::Grouped),
        }
        let is_float = !matches!(look, Look::Integer(_));
        note(Sort::Float, is_float);
        note(Sort::Rounded, finds_rounding && is_float && is_rounded());
        self.numbers += 1;
    }

    /// Adds the tally of later cells.
    pub fn merge(&mut self, later: Self) {
        self.first.iter_mut().zip(later.first).for_each(|(first, later)| *first = first.take().or(later));
        (self.numbers, self.texts) = (self.numbers + later.numbers, self.texts + later.texts);
    }

    /// Whether the column was certainly meant as text, however many of its cells look like numbers.
    fn is_meant_as_text(&self) -> bool {
        self.first(Sort::Code).is_some() || self.first(Sort::Marked).is_some() && self.first(Sort::Unmarked).is_none()
    }

    pub fn dtype(&self) -> DType {
        let has = |sort| self.first(sort).is_some();
        match self.numbers {
            _ if self.is_meant_as_text() || self.obstacle().is_some() => DType::STRING,
            0 if has(Sort::Truth) => DType::BOOL,
            0 => DType::STRING,
            _ if has(Sort::Float) => DType::FLOAT64,
            _ if has(Sort::Unsigned) => DType::UINT64,
            _ => DType::INT64,
        }
    }

    /// The first cell that no dtype of the column's numbers could hold.
    pub fn obstacle(&self) -> Option<&Example> {
        let among = |sort, others| self.first(sort).filter(|_| self.first(others).is_some());
        let truth = self.first(Sort::Truth).filter(|_| self.numbers > 0);
        let unsigned = among(Sort::Unsigned, Sort::Negative).filter(|_| self.first(Sort::Float).is_none());
        self.first(Sort::Text).or(truth).or(among(Sort::Inexact, Sort::Float)).or(unsigned)
    }

    pub fn has_numbers(&self) -> bool {
        self.numbers > 0
    }

    /// The cell that makes text of a column that mostly holds numbers.
    pub fn stray(&self, name: &str) -> Option<(&Example, Error)> {
        let stray = self.obstacle().filter(|_| self.numbers >= self.texts.max(1) && !self.is_meant_as_text())?;
        let error = error!(
            Malformed,
            "{} does not fit the numbers in this column, and makes all of it text",
            quoted(&stray.cell, 40)
        );
        Some((stray, keep_as_text(error, "Correct that cell, or keep the column as text with", name)))
    }

    /// The first cell whose meaning is not certain. `file_mark` is the decimal mark of the file, if that is known.
    pub fn ambiguity(&self, name: &str, file_mark: Option<u8>, is_declared: bool) -> Option<(&Example, Error)> {
        let unproven = |any, proof, mark| {
            self.first(any).filter(|_| !is_declared && self.first(proof).is_none() && file_mark != Some(mark))
        };
        let unclear = (self.first(Sort::Grouped))
            .or(self.first(Sort::AnyPoint).and(self.first(Sort::AnyComma)))
            .or(unproven(Sort::AnyComma, Sort::Comma, b','))
            .or(unproven(Sort::AnyPoint, Sort::Point, b'.'))?;
        let error = error!(Malformed, "{} may have a thousands separator or a decimal mark", quoted(&unclear.cell, 40));
        let advice = "Save the numbers with a decimal point and no thousands separator, or keep them as text with";
        Some((unclear, keep_as_text(error, advice, name)))
    }
}

fn keep_as_text(error: Error, advice: &str, name: &str) -> Error {
    let option = NamedOption::set_to("features", "string", Some(name));
    error
        .in_field(name)
        .with_reason(Reason::FeatureKindNeeded)
        .with_advice(&format!("{advice} {}", option.text))
        .with_option(option)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cell_is_a_number_only_if_nothing_would_be_lost() {
        assert_eq!(
            ["-12", "007", "+1555", "1e999", "2024-01-01"].map(Look::of),
            [Look::Integer(-12), Look::Code, Look::Code, Look::Text, Look::Text]
        );
        assert_eq!([".5", "0,125", "1E5", "-inf"].map(Look::of), [Some(b'.'), Some(b','), None, None].map(Look::Float));
        assert_eq!(
            ["1,234", "1.234,5", "1 234", "1.2.3"].map(Look::of),
            [Look::FloatOrGrouped(b','), Look::Grouped, Look::Grouped, Look::Text]
        );
    }
}
