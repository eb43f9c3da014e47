//! What the two parsers share: a look at the brackets before a recursive parser meets them, and places.

use crate::{Error, Result};

pub fn without_bom(source: &str) -> &str {
    source.strip_prefix('\u{feff}').unwrap_or(source)
}

/// The line and column of a byte, counted from 1 and in characters.
pub fn place(source: &str, offset: usize) -> String {
    let before = &source[..source.floor_char_boundary(offset)];
    let line = before.rsplit('\n').next().unwrap_or_default();
    format!("line {}, column {}", before.matches('\n').count() + 1, line.chars().count() + 1)
}

/// Each byte, with its offset, that is not blank, in a comment or in a string. A string shows as its first quote.
pub fn syntax(source: &str) -> impl Iterator<Item = (usize, u8)> {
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

pub fn check_depth(source: &str, opening: &[u8], closing: &[u8], limit: usize) -> Result<()> {
    let mut depth = 0_usize;
    for (offset, byte) in syntax(source) {
        depth = (depth + usize::from(opening.contains(&byte))).saturating_sub(closing.contains(&byte).into());
        if depth > limit {
            return Err(Error::too_deep().at(&place(source, offset)));
        }
    }
    Ok(())
}
