//! Shows two values that differ in a line of text each. Of long ones it shows the part where they first differ.

use std::fmt::Write;

use super::leaf::{Leaf, Unwrapping};
use crate::error::Result;
use crate::ops::digest::encoder::{Encoder, tag};
use crate::tensor::{DType, Number};

/// About this many bytes of text are shown.
const WIDTH: usize = 48;
/// Of a long string, this many bytes are shown before the first that differs.
const CONTEXT: usize = 12;
const SHOWN_BINARY_BYTES: usize = 8;

/// Returns the position of what is shown within the field, such as `[3][0]`, and the two texts.
pub fn excerpts(values: [Option<(&Leaf, usize)>; 2], unwrapping: Unwrapping) -> Result<(String, [String; 2])> {
    let mut encoders = [Encoder::keeping_all(), Encoder::keeping_all()];
    for (value, out) in values.iter().zip(&mut encoders) {
        value.iter().try_for_each(|(leaf, row)| leaf.write(*row, unwrapping, out))?;
    }
    let dtypes = values.map(|value| value.and_then(|(leaf, _)| leaf.dtype()));
    let (mut position, mut readers) = (String::new(), [0, 1].map(|side| Reader(encoders[side].bytes())));
    loop {
        let tokens = readers.map(|mut reader| reader.next());
        let start = match tokens {
            [Token::String(a), Token::String(b)] => a.iter().zip(b).take_while(|(a, b)| a == b).count(),
            _ => 0,
        };
        let texts = [0, 1].map(|side| {
            let mut text = String::new();
            readers[side].clone().print(dtypes[side], start, &mut text);
            text
        });
        let is_long = texts.iter().any(|text| text.len() > WIDTH);
        let Some((index, items)) = is_long.then(|| first_different_item(readers)).flatten() else {
            return Ok((position, texts));
        };
        _ = write!(position, "[{index}]");
        readers = items;
    }
}

/// Lists of different lengths are better shown whole, with those lengths.
fn first_different_item(mut readers: [Reader; 2]) -> Option<(u64, [Reader; 2])> {
    let [Token::List(length), Token::List(other)] = readers.each_mut().map(Reader::next) else { return None };
    let items = (0..length).map(|index| (index, readers.each_mut().map(Reader::take_value)));
    items.take_while(|_| length == other).find(|(_, [a, b])| a.0 != b.0)
}

#[derive(Clone, Copy)]
enum Token<'a> {
    Missing,
    Null,
    Number(Number),
    String(&'a [u8]),
    List(u64),
    /// The values of the fields that have one path. An empty object has none.
    Group(u64),
}

/// Reads what an [`Encoder`] wrote.
#[derive(Clone, Copy)]
struct Reader<'a>(&'a [u8]);

impl<'a> Reader<'a> {
    fn take(&mut self, length: usize) -> &'a [u8] {
        self.0.split_off(..length).unwrap_or_default()
    }

    fn size(&mut self) -> u64 {
        let length = self.0.iter().take_while(|byte| **byte >= 0x80).count() + 1;
        self.take(length).iter().rfold(0, |size, byte| size << 7 | u64::from(byte & 0x7f))
    }

    fn next(&mut self) -> Token<'a> {
        let Some(first) = self.0.split_off_first() else { return Token::Missing };
        let dtype = match *first {
            tag::UINT8 => DType::UINT8,
            tag::INT32 => DType::INT32,
            tag::INT64 => DType::INT64,
            tag::UINT64 => DType::UINT64,
            tag::FLOAT32 => DType::FLOAT32,
            tag::FLOAT64 => DType::FLOAT64,
            tag::STRING => {
                let length = self.size() as usize;
                return Token::String(self.take(length));
            }
            tag::LIST => return Token::List(self.size()),
            tag::STRUCT => return Token::Group(self.size()),
            tag::NULL => return Token::Null,
            small => return Token::Number(Number::Integer(small.into())),
        };
        Token::Number(dtype.read(self.take(dtype.size())))
    }

    fn take_value(&mut self) -> Self {
        let (all, mut left) = (self.0, 1);
        while left > 0 {
            left -= 1;
            if let Token::List(count) | Token::Group(count) = self.next() {
                left += count;
            }
        }
        Self(&all[..all.len() - self.0.len()])
    }

    /// `start` is the first byte of a string that must be shown.
    fn print(&mut self, dtype: Option<DType>, start: usize, text: &mut String) {
        let (count, [open, close]) = match self.next() {
            Token::Missing => return text.push_str("missing"),
            Token::Null => return text.push_str("null"),
            Token::Number(number) => return print_number(number, dtype, text),
            Token::String(bytes) => return print_string(bytes, start, text),
            Token::List(count) => (count, ['[', ']']),
            Token::Group(count) => (count, ['{', '}']),
        };
        text.push(open);
        for index in 0..count {
            text.push_str(if index > 0 { ", " } else { "" });
            if text.len() > WIDTH {
                _ = write!(text, "… {count} in all");
                (index..count).for_each(|_| _ = self.take_value());
                break;
            }
            self.print(dtype, 0, text);
        }
        text.push(close);
    }
}

fn print_number(number: Number, dtype: Option<DType>, text: &mut String) {
    match (number, dtype) {
        (Number::Integer(truth), Some(DType::BOOL)) => text.push_str(if truth == 0 { "false" } else { "true" }),
        // Positive zero is written as an integer.
        (Number::Float(0.0), _) => text.push_str("-0"),
        (Number::Float(float), Some(DType::FLOAT32)) if f64::from(float as f32) == float => {
            text.push_str(ryu_js::Buffer::new().format(float as f32));
        }
        _ => _ = write!(text, "{number}"),
    }
}

fn print_string(bytes: &[u8], start: usize, text: &mut String) {
    if let Ok(string) = str::from_utf8(bytes) {
        let from = string.floor_char_boundary(if string.len() > WIDTH { start.saturating_sub(CONTEXT) } else { 0 });
        let to = string.floor_char_boundary(from + WIDTH);
        let cut = |is_cut| if is_cut { "…" } else { "" };
        let quoted = serde_json::Value::from(&string[from..to]);
        _ = write!(text, "{}{quoted}{}", cut(from > 0), cut(to < string.len()));
        return;
    }
    let start = if bytes.len() > SHOWN_BINARY_BYTES { start.min(bytes.len() - 1) } else { 0 };
    _ = write!(text, "<{} bytes", bytes.len());
    _ = if start > 0 { write!(text, ", from byte {start}:") } else { write!(text, ":") };
    bytes[start..].iter().take(SHOWN_BINARY_BYTES).for_each(|byte| _ = write!(text, " {byte:02x}"));
    text.push_str(if bytes.len() > start + SHOWN_BINARY_BYTES { " …>" } else { ">" });
}
