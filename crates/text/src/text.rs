//! Reads the text format.

use miette::Diagnostic;
use prost_reflect::{DynamicMessage, MessageDescriptor};

use crate::limits::MAX_DEPTH;
use crate::source::{Punctuation, check_limits, position, significant_bytes, without_bom};
use crate::{Error, Result};

const PUNCTUATION: Punctuation =
    Punctuation { opening: b"{<", closing: b"}>", max_open_brackets: MAX_DEPTH, value_marks: b":,[" };

/// Errors are shortened to this length, because prost-reflect quotes the whole of an unexpected string.
const MAX_CAUSE_BYTES: usize = 200;

pub fn parse(descriptor: MessageDescriptor, source: &str) -> Result<DynamicMessage> {
    let source = without_bom(source);
    check_limits(source, &PUNCTUATION)?;
    let gaps = missing_colons(source);
    DynamicMessage::parse_text_format(descriptor, &with_colons(source, &gaps)).map_err(|error| {
        let found = error.labels().and_then(|mut labels| labels.next()).map(|label| label.offset());
        let added_before = |offset| gaps.iter().zip(0..).take_while(|(gap, earlier)| *gap + earlier < offset).count();
        let offset = found.map_or(source.trim_end().len(), |offset| offset - added_before(offset));
        let mut cause = error.to_string();
        if cause.len() > MAX_CAUSE_BYTES {
            cause.replace_range(cause.floor_char_boundary(MAX_CAUSE_BYTES).., "…");
        }
        Error::malformed(cause).at(&position(source, offset))
    })
}

/// Finds the lists that follow a field's name directly. The format allows that, but prost-reflect requires a colon.
fn missing_colons(source: &str) -> Vec<usize> {
    let (mut gaps, mut previous, mut tokens) = (Vec::new(), b' ', significant_bytes(source).peekable());
    while let Some((offset, byte)) = tokens.next() {
        // The name of an extension is in brackets too, but only a list of messages may lack the colon.
        let starts_list = byte == b'[' && tokens.peek().is_some_and(|(_, next)| b"{<]".contains(next));
        if starts_list && (previous.is_ascii_alphanumeric() || previous == b'_') {
            gaps.push(offset);
        }
        previous = byte;
    }
    gaps
}

fn with_colons(source: &str, gaps: &[usize]) -> String {
    let starts = [0].into_iter().chain(gaps.iter().copied());
    let ends = gaps.iter().copied().chain([source.len()]);
    starts.zip(ends).map(|(start, end)| &source[start..end]).collect::<Vec<_>>().join(":")
}
