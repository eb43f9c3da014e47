//! Writes arrays of any Arrow type as the buffers of the few types that the engine has.
//!
//! An array is its length, its number of buffers, its validity bits, its buffers, and then its children. Each number
//! takes eight bytes, and each buffer follows its length and is padded to a multiple of eight. Every array starts at
//! offset 0 and holds only what its rows use, and a field is null wherever its struct is.

use std::fmt::Write;

use arrow_array::cast::AsArray;
use arrow_array::{Array, RecordBatch};
use arrow_buffer::{BooleanBufferBuilder, i256};
use arrow_schema::DataType;
use tfdata_columnar::{Code, Failure, Kind, Node};

use super::runs::{Run, Runs, items_of, look_through};
use super::{Result, changed, malformed, out_of_memory};

pub struct Encoder {
    output: Vec<u8>,
    /// The bytes that the values may still take.
    room: u64,
}

impl Encoder {
    /// Writes the first rows of a batch as a struct.
    pub fn encode(batch: &RecordBatch, rows: usize, columns: &[Node], room: u64) -> Result<Vec<u8>> {
        let (mut encoder, mut runs) = (Self { output: Vec::new(), room: room.min(i32::MAX as u64) }, Runs::default());
        runs.push(Run::Rows(0..rows));
        encoder.start_array(&runs, 0)?;
        for (array, node) in batch.columns().iter().zip(columns) {
            encoder.array(array, node, &runs).map_err(|failure| failure.in_column(&node.name))?;
        }
        Ok(encoder.output)
    }

    fn array(&mut self, array: &dyn Array, node: &Node, runs: &Runs) -> Result<()> {
        // Even rows that take no bytes take time, so their number is checked before anything is done for each.
        if runs.rows as u64 > self.room {
            return Err(Failure::new(Code::RowLimit, ""));
        }
        let valid = array.nulls().map(|nulls| runs.through(&|row| nulls.is_valid(row).then_some(row)));
        let runs = valid.as_ref().unwrap_or(runs);
        if let Some((values, positions)) = look_through(array, runs) {
            return self.array(values, node, &positions);
        }
        match &node.kind {
            Kind::Null => self.take_room(runs.rows, 1).and_then(|_| self.numbers([runs.rows, 0, 0])),
            Kind::Number(_) => self.fixed_width(array, node, runs),
            Kind::Text | Kind::Bytes => self.strings(array, runs),
            Kind::List | Kind::FixedSizeList(_) => self.lists(array, node, runs),
            Kind::Struct => {
                self.start_array(runs, 0)?;
                // The array may also have fields that the node omits.
                let mut fields = array.as_struct().fields().iter().zip(array.as_struct().columns());
                node.children.iter().try_for_each(|child| {
                    let (_, values) = fields.find(|(field, _)| *field.name() == child.name).ok_or_else(changed)?;
                    self.array(values, child, runs)
                })
            }
            Kind::Unsupported(name) => Err(Failure::new(Code::Unsupported, format!("the type {name} cannot be read"))),
        }
    }

    fn fixed_width(&mut self, array: &dyn Array, node: &Node, runs: &Runs) -> Result<()> {
        self.start_array(runs, 1)?;
        let data = array.to_data();
        let stored = |width: usize| &data.buffers()[0][data.offset() * width..];
        let mut is_in_range = true;
        match (array.data_type().primitive_width(), &node.foreign) {
            (None, None) => {
                let (bits, mut bytes) = (array.as_boolean().values(), self.buffer(runs.rows, 1)?.iter_mut());
                runs.each(|row| {
                    bytes.next().into_iter().for_each(|byte| *byte = row.is_some_and(|row| bits.value(row)).into())
                });
            }
            (None, Some(_)) => self.int64s(runs, &mut |row| {
                let nanoseconds = nanoseconds_of_int96(&stored(12)[12 * row..][..12]);
                i64::try_from(nanoseconds).inspect_err(|_| is_in_range = false).unwrap_or(0)
            })?,
            (Some(4), Some(_)) => {
                let values = stored(4).as_chunks().0;
                self.int64s(runs, &mut |row| i32::from_le_bytes(values[row]).into())?;
            }
            (width, _) => {
                let width = width.unwrap_or(1);
                let (values, output, mut end) = (stored(width), self.buffer(runs.rows, width)?, 0);
                for run in &runs.runs {
                    end += match run {
                        Run::Nulls(count) => count * width,
                        Run::Rows(rows) => {
                            let bytes = &values[rows.start * width..rows.end * width];
                            output[end..][..bytes.len()].copy_from_slice(bytes);
                            bytes.len()
                        }
                    };
                }
            }
        }
        let cause = "this INT96 timestamp is outside the years 1677 to 2262, which an int64 of nanoseconds can hold";
        if is_in_range { Ok(()) } else { Err(Failure::new(Code::Unsupported, cause)) }
    }

    fn int64s(&mut self, runs: &Runs, value_of: &mut dyn FnMut(usize) -> i64) -> Result<()> {
        let mut slots = self.buffer(runs.rows, 8)?.as_chunks_mut().0.iter_mut();
        runs.each(|row| slots.next().into_iter().for_each(|slot| *slot = row.map_or(0, &mut *value_of).to_le_bytes()));
        Ok(())
    }

    fn strings(&mut self, array: &dyn Array, runs: &Runs) -> Result<()> {
        macro_rules! copy {
            ($typed:expr) => {{
                let typed = $typed;
                self.copy_strings(runs, &|row| typed.value(row).as_ref())
            }};
        }
        match array.data_type() {
            DataType::Utf8 => copy!(array.as_string::<i32>()),
            DataType::LargeUtf8 => copy!(array.as_string::<i64>()),
            DataType::Utf8View => copy!(array.as_string_view()),
            DataType::Binary => copy!(array.as_binary::<i32>()),
            DataType::LargeBinary => copy!(array.as_binary::<i64>()),
            DataType::BinaryView => copy!(array.as_binary_view()),
            DataType::FixedSizeBinary(_) => copy!(array.as_fixed_size_binary()),
            DataType::Decimal32(_, scale)
            | DataType::Decimal64(_, scale)
            | DataType::Decimal128(_, scale)
            | DataType::Decimal256(_, scale) => self.decimals(array, *scale, runs),
            other => Err(malformed(format!("the values are {other}, and not strings"))),
        }
    }

    fn copy_strings<'a>(&mut self, runs: &Runs, value_of: &dyn Fn(usize) -> &'a [u8]) -> Result<()> {
        self.start_array(runs, 2)?;
        let length = self.offsets(runs, &mut |row| value_of(row).len())?;
        let (output, mut end) = (self.buffer(length, 1)?, 0);
        runs.each(|row| {
            let value = row.map_or(&[][..], value_of);
            output[end..][..value.len()].copy_from_slice(value);
            end += value.len();
        });
        Ok(())
    }

    fn decimals(&mut self, array: &dyn Array, scale: i8, runs: &Runs) -> Result<()> {
        let (data, width) = (array.to_data(), array.data_type().primitive_width().unwrap_or(16));
        let (values, mut text) = (&data.buffers()[0][data.offset() * width..], String::new());
        self.start_array(runs, 2)?;
        self.offsets(runs, &mut |row| print_decimal(&values[row * width..][..width], scale, &mut text))?;
        self.buffer(text.len(), 1)?.copy_from_slice(text.as_bytes());
        Ok(())
    }

    fn lists(&mut self, array: &dyn Array, node: &Node, runs: &Runs) -> Result<()> {
        let (values, range_of) = items_of(array)?;
        let mut items = Runs::default();
        if let Kind::FixedSizeList(size) = node.kind {
            let (size, mut has_size) = (size as usize, true);
            runs.each(|row| {
                let range = row.map(&range_of);
                has_size &= range.as_ref().is_none_or(|range| range.len() == size);
                items.push(range.map_or(Run::Nulls(size), Run::Rows));
            });
            if !has_size {
                return Err(malformed(format!("a list does not have the {size} items that the schema states")));
            }
            self.start_array(runs, 0)?;
        } else {
            self.start_array(runs, 1)?;
            self.offsets(runs, &mut |row| {
                items.push(Run::Rows(range_of(row)));
                range_of(row).len()
            })?;
        }
        self.array(values, &node.children[0], &items)
    }

    /// Returns the sum of the lengths. If that overflows an offset, the values do not fit in the room either.
    fn offsets(&mut self, runs: &Runs, length_of: &mut dyn FnMut(usize) -> usize) -> Result<usize> {
        let (mut slots, mut end) = (self.buffer(runs.rows + 1, 4)?.as_chunks_mut().0[1..].iter_mut(), 0_usize);
        runs.each(|row| {
            end = end.saturating_add(row.map_or(0, &mut *length_of));
            slots.next().into_iter().for_each(|slot| *slot = (end as u32).to_le_bytes());
        });
        Ok(end)
    }

    fn start_array(&mut self, runs: &Runs, buffers: usize) -> Result<()> {
        self.numbers([runs.rows, buffers])?;
        if runs.runs.iter().all(|run| matches!(run, Run::Rows(_))) {
            return self.numbers([0]);
        }
        let mut bits = BooleanBufferBuilder::new(runs.rows);
        for run in &runs.runs {
            match run {
                Run::Rows(rows) => bits.append_n(rows.len(), true),
                Run::Nulls(count) => bits.append_n(*count, false),
            }
        }
        self.buffer(bits.as_slice().len(), 1)?.copy_from_slice(bits.as_slice());
        Ok(())
    }

    /// Adds a buffer of zeros, and returns it.
    fn buffer(&mut self, count: usize, width: usize) -> Result<&mut [u8]> {
        let length = self.take_room(count, width)?;
        self.numbers([length])?;
        let (start, padded) = (self.output.len(), length.next_multiple_of(8));
        // The last buffer is followed by the byte that marks a batch.
        self.output.try_reserve(padded + 1).map_err(out_of_memory)?;
        self.output.resize(start + padded, 0);
        Ok(&mut self.output[start..][..length])
    }

    fn take_room(&mut self, count: usize, width: usize) -> Result<usize> {
        let left = self.room.checked_sub(count as u64 * width as u64);
        self.room = left.ok_or_else(|| Failure::new(Code::RowLimit, ""))?;
        Ok(count * width)
    }

    fn numbers<const N: usize>(&mut self, numbers: [usize; N]) -> Result<()> {
        self.output.try_reserve(8 * N).map_err(out_of_memory)?;
        self.output.extend_from_slice(numbers.map(|number| (number as u64).to_le_bytes()).as_flattened());
        Ok(())
    }
}

/// An INT96 is the nanoseconds of a day, and the number of that day in the Julian period.
fn nanoseconds_of_int96(bytes: &[u8]) -> i128 {
    const UNIX_EPOCH: i128 = 2_440_588;
    let time = i64::from_le_bytes(bytes.as_chunks().0[0]);
    let day = i32::from_le_bytes(bytes.as_chunks().0[2]);
    (i128::from(day) - UNIX_EPOCH) * 86_400_000_000_000 + i128::from(time)
}

/// Appends the little-endian integer as a number with `scale` digits after its point. Returns the length of that.
fn print_decimal(integer: &[u8], scale: i8, text: &mut String) -> usize {
    let is_negative = integer.last() >= Some(&0x80);
    let mut wide = [if is_negative { 0xff } else { 0 }; 32];
    wide[..integer.len()].copy_from_slice(integer);
    let (number, start, fraction) = (i256::from_le_bytes(wide), text.len(), scale.max(0) as usize);
    let _ = match number.to_i128() {
        Some(narrow) => write!(text, "{narrow}"),
        None => write!(text, "{number}"),
    };
    let first_digit = start + usize::from(is_negative);
    while text.len() - first_digit <= fraction {
        text.insert(first_digit, '0');
    }
    if scale > 0 {
        text.insert(text.len() - fraction, '.');
    } else if number != i256::ZERO {
        text.extend((scale..0).map(|_| '0'));
    }
    text.len() - start
}
