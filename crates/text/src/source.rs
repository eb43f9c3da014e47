//! Helpers for the source text of both formats: positions, and the checks that are made before parsing.

use crate::Result;
use crate::limits::{check_counts, check_text_length, too_deep};

pub fn without_bom(source: &str) -> &str {
    source.strip_prefix('\u{feff}').unwrap_or(source)
}

/// Describes the line and column of a byte. Both count from 1, and the column counts characters.
pub fn position(source: &str, offset: usize) -> String {
    let before = &source[..source.floor_char_boundary(offset)];
    let line = before.rsplit('\n').next().unwrap_or_default();
    format!("line {}, column {}", before.matches('\n').count() + 1, line.chars().count() + 1)
}

/// Yields each byte, with its offset, except for white space and comments. A string yields only its opening quote.
pub fn significant_bytes(source: &str) -> impl Iterator<Item = (usize, u8)> {
    let mut bytes = source.bytes().enumerate();
    std::iter::from_fn(move || {
        loop {
            match bytes.find(|(_, byte)| !byte.is_ascii_whitespace())? {
                (_, b'#') => _ = bytes.find(|(_, byte)| *byte == b'\n'),
                found @ (_, quote @ (b'"' | b'\'')) => {
                    while let Some((_, b'\\')) = bytes.find(|(_, byte)| [quote, b'\\'].contains(byte)) {
                        bytes.next();
                    }
                    return Some(found);
                }
                found => return Some(found),
            }
        }
    })
}

/// The punctuation from which the size of a message can be told without parsing it.
pub struct Punctuation {
    pub opening: &'static [u8],
    pub closing: &'static [u8],
    pub max_open_brackets: usize,
    /// About one of these occurs for each value.
    pub value_marks: &'static [u8],
}

pub fn check_limits(source: &str, punctuation: &Punctuation) -> Result<()> {
    check_text_length(source.len())?;
    let (mut open_brackets, mut messages, mut values) = (0_usize, 0, 0);
    for (offset, byte) in significant_bytes(source) {
        open_brackets += usize::from(punctuation.opening.contains(&byte));
        open_brackets = open_brackets.saturating_sub(punctuation.closing.contains(&byte).into());
        if open_brackets > punctuation.max_open_brackets {
            return Err(too_deep().at(&position(source, offset)));
        }
        messages += usize::from(matches!(byte, b'{' | b'<'));
        values += usize::from(punctuation.value_marks.contains(&byte));
    }
    // The root of a JSON message has braces too.
    check_counts(messages.saturating_sub(1), values)
}
