//! Tells a TFRecord file's compression from its content.

use super::framing::{FRAME_BYTES, HEADER_BYTES, Header, data_is_valid, find_header};
use crate::codec::decompress::Progress;
use crate::codec::inflate::{Inflater, is_zlib_header};
use crate::codec::{Compression, snappy_framing};
use crate::container::{Detection, file_type};
use crate::error;
use crate::error::{Error, NamedOption, Reason, Result};
use crate::source::{Entry, Host};
use crate::window::Window;

/// Enough for a valid file, whose gzip header may carry a long name.
const FIRST_LOOK_BYTES: usize = 4 << 10;
/// How far to look for a valid record behind a damaged start.
const SECOND_LOOK_BYTES: usize = 1 << 20;

/// Reads the start of `file` into `head`, and says what it is.
pub async fn detect(host: &Host, file: &Entry, head: &mut Window) -> Result<Detection> {
    if head.is_empty() {
        host.read(file, 0, FIRST_LOOK_BYTES, head).await?;
    }
    // Reading in steps avoids waiting for more of a slow stream than is needed.
    for length in [HEADER_BYTES, FIRST_LOOK_BYTES, SECOND_LOOK_BYTES] {
        host.read_head(file, length, head).await?;
        if head.is_empty() {
            return Ok(Detection::Empty);
        }
        if let Some(compression) = valid_compression(head, head.len() < length)? {
            return Ok(Detection::Valid(compression));
        }
    }
    Ok(match diagnose(head, &file.name)? {
        Detection::OtherFormat(error) => Detection::OtherFormat(error.in_file(&file.path)),
        Detection::Unknown(error) => Detection::Unknown(error.in_file(&file.path)),
        detection => detection,
    })
}

fn valid_compression(head: &[u8], whole: bool) -> Result<Option<Compression>> {
    // This is tested first, since an uncompressed file may start like any of the others.
    if starts_with_record(head) {
        return Ok(Some(Compression::None));
    }
    if let Some(compression) = deflate_wrapper(head) {
        let (output, outcome) = inflate(head, compression, whole, HEADER_BYTES)?;
        if starts_with_record(&output) || (output.is_empty() && matches!(outcome, Ok(Progress::End))) {
            return Ok(Some(compression));
        }
    }
    let only_empty_blocks = whole && head.chunks(5).all(|block| block == [0, 0, 0, 1, 0]);
    Ok((only_empty_blocks || starts_with_record(&snappy_framing::peek(head, HEADER_BYTES)))
        .then_some(Compression::Snappy))
}

fn diagnose(head: &[u8], name: &str) -> Result<Detection> {
    if Header::at_start_of(head).and_then(Header::corrected_length).is_some() {
        return Ok(Detection::Damaged(Compression::None));
    }
    if let Some(compression) = deflate_wrapper(head) {
        let (output, outcome) = inflate(head, compression, head.len() < SECOND_LOOK_BYTES, SECOND_LOOK_BYTES)?;
        // One text in 500 starts like zlib, but real ones start with this byte.
        if compression == Compression::Gzip || head[0] == 0x78 || outcome.is_ok() {
            let other_format = file_type::identify(&output, "", &format!("{compression} around "));
            return Ok(match other_format.filter(|_| outcome.is_ok() || output.len() > FIRST_LOOK_BYTES) {
                Some(error) => Detection::OtherFormat(error),
                None if outcome.is_err() || looks_like_records(&output) => Detection::Damaged(compression),
                None => Detection::Unknown(unrecognized(error!(
                    UnknownFormat,
                    "this {compression} file holds no TFRecord records"
                ))),
            });
        }
    }
    // Other formats are tested before searching for records, since an archive may hold a valid TFRecord file.
    Ok(if let Some(error) = file_type::identify(head, name, "") {
        Detection::OtherFormat(error)
    } else if starts_like_snappy(head) {
        Detection::Damaged(Compression::Snappy)
    } else if looks_like_records(head) {
        Detection::Damaged(Compression::None)
    } else {
        let error = unrecognized(error!(UnknownFormat, "this is not a TFRecord file, plain or compressed"));
        Detection::Unknown(
            error
                .with_advice("If it is one with a damaged start, give its `compression` and skip the damage")
                .with_option("compression")
                .with_option(NamedOption::skip_damage()),
        )
    })
}

fn unrecognized(error: Error) -> Error {
    error.with_reason(Reason::UnrecognizedFile)
}

pub fn starts_with_record(bytes: &[u8]) -> bool {
    Header::at_start_of(bytes).is_some_and(Header::is_valid)
}

/// Whether it is a snappy block that was cut inside the first header, or whose first header is damaged.
fn starts_like_snappy(head: &[u8]) -> bool {
    let output = snappy_framing::peek(head, HEADER_BYTES);
    match Header::at_start_of(&output) {
        Some(header) => header.corrected_length().is_some(),
        None => head.len() < 2 * HEADER_BYTES && head[0] == 0 && looks_like_records(&output),
    }
}

/// Whether bytes that do not start with a valid header are nevertheless records.
fn looks_like_records(mut bytes: &[u8]) -> bool {
    let Some(first) = Header::at_start_of(bytes) else {
        // A header that was cut shows itself by the zeros in its length. Without them, this may be any short message.
        let length_bytes = if bytes.len() > 3 { 3 } else { 1 };
        return bytes.iter().take(8).skip(length_bytes).all(|byte| *byte == 0);
    };
    if first.corrected_length().is_some() {
        return true;
    }
    // The attempts are limited, since each false header could cost a checksum of all the bytes.
    for _ in 0..8 {
        let Some((at, header)) = find_header(bytes) else { break };
        let record = bytes[at..].get(HEADER_BYTES..(header.length as usize).saturating_add(FRAME_BYTES));
        if record.is_none_or(data_is_valid) {
            return true;
        }
        bytes = &bytes[at + 1..];
    }
    false
}

fn deflate_wrapper(head: &[u8]) -> Option<Compression> {
    match *head {
        [0x1f, 0x8b, ..] => Some(Compression::Gzip),
        _ => is_zlib_header(head).then_some(Compression::Zlib),
    }
}

/// The first `length` bytes or so that `head` decompresses to, and how the decompression ended.
pub fn inflate(
    head: &[u8],
    compression: Compression,
    whole: bool,
    length: usize,
) -> Result<(Window, Result<Progress>)> {
    let (mut inflater, mut input, mut output) = (Inflater::new(compression), Window::default(), Window::default());
    input.extend(head)?;
    loop {
        let outcome = inflater.decompress(&mut input, whole, &mut output, length);
        if output.len() >= length || !matches!(outcome, Ok(Progress::Advanced)) {
            return Ok((output, outcome));
        }
    }
}
