//! Tells a TFRecord file's compression from its content.

use super::framing::{FRAME_BYTES, Header, data_is_sound, find_header};
use super::{HEADER_BYTES, foreign};
use crate::codec::decompress::Progress;
use crate::codec::inflate::{Inflater, is_zlib_header};
use crate::codec::{Compression, snappy_framing};
use crate::error;
use crate::error::{Error, Result};
use crate::host::{Entry, Host};
use crate::window::Window;

/// Enough for a sound file, whose gzip header may carry a long name.
const FIRST_LOOK_BYTES: usize = 4 << 10;
/// How far to look for a sound record behind a damaged start.
const SECOND_LOOK_BYTES: usize = 1 << 20;

pub enum Sniffed {
    /// No bytes, which are no records under every compression.
    Empty,
    Sound(Compression),
    /// Records, whose start is damaged.
    Damaged(Compression),
    /// A file of another format, which the error names.
    Foreign(Error),
    Unknown(Error),
}

/// Reads the start of `file` into `head`, and says what it is.
pub async fn sniff(host: &Host, file: &Entry, head: &mut Window) -> Result<Sniffed> {
    if head.is_empty() {
        host.read(file, 0, FIRST_LOOK_BYTES, head).await?;
    }
    // A slow stream is not waited on for more than it takes.
    for length in [HEADER_BYTES, FIRST_LOOK_BYTES, SECOND_LOOK_BYTES] {
        host.read_head(file, length, head).await?;
        if head.is_empty() {
            return Ok(Sniffed::Empty);
        }
        if let Some(compression) = sound_compression(head, head.len() < length)? {
            return Ok(Sniffed::Sound(compression));
        }
    }
    Ok(match diagnose(head, &file.name)? {
        Sniffed::Foreign(error) => Sniffed::Foreign(error.in_file(&file.path)),
        Sniffed::Unknown(error) => Sniffed::Unknown(error.in_file(&file.path)),
        sniffed => sniffed,
    })
}

fn sound_compression(head: &[u8], whole: bool) -> Result<Option<Compression>> {
    // First, since a plain file may start like any of the others.
    if starts_soundly(head) {
        return Ok(Some(Compression::None));
    }
    if let Some(compression) = deflate_wrapper(head) {
        let (plain, outcome) = inflate(head, compression, whole, HEADER_BYTES)?;
        if starts_soundly(&plain) || (plain.is_empty() && matches!(outcome, Ok(Progress::End))) {
            return Ok(Some(compression));
        }
    }
    let only_empty_blocks = whole && head.chunks(5).all(|block| block == [0, 0, 0, 1, 0]);
    Ok((only_empty_blocks || starts_soundly(&snappy_framing::peek(head, HEADER_BYTES))).then_some(Compression::Snappy))
}

fn diagnose(head: &[u8], name: &str) -> Result<Sniffed> {
    if Header::at_start_of(head).and_then(Header::mended_length).is_some() {
        return Ok(Sniffed::Damaged(Compression::None));
    }
    if let Some(compression) = deflate_wrapper(head) {
        let (plain, outcome) = inflate(head, compression, head.len() < SECOND_LOOK_BYTES, SECOND_LOOK_BYTES)?;
        // One text in 500 starts like zlib, but real ones start with this byte.
        if compression == Compression::Gzip || head[0] == 0x78 || outcome.is_ok() {
            let foreign = foreign::identify(&plain, "", &format!("{compression} around "));
            return Ok(match foreign.filter(|_| outcome.is_ok() || plain.len() > FIRST_LOOK_BYTES) {
                Some(error) => Sniffed::Foreign(error),
                None if outcome.is_err() || looks_like_records(&plain) => Sniffed::Damaged(compression),
                None => Sniffed::Unknown(error!(UnknownFormat, "this {compression} file holds no TFRecord records")),
            });
        }
    }
    // Before looking further in, since an archive may hold a sound TFRecord file.
    Ok(if let Some(error) = foreign::identify(head, name, "") {
        Sniffed::Foreign(error)
    } else if starts_like_snappy(head) {
        Sniffed::Damaged(Compression::Snappy)
    } else if looks_like_records(head) {
        Sniffed::Damaged(Compression::None)
    } else {
        let advice = "If it is one with a damaged start, give its `compression` and skip the damage";
        Sniffed::Unknown(error!(UnknownFormat, "this is not a TFRecord file, plain or compressed. {advice}"))
    })
}

fn starts_soundly(plain: &[u8]) -> bool {
    Header::at_start_of(plain).is_some_and(Header::is_sound)
}

/// Whether it is a snappy block that was cut inside the first header, or whose first header is damaged.
fn starts_like_snappy(head: &[u8]) -> bool {
    let plain = snappy_framing::peek(head, HEADER_BYTES);
    match Header::at_start_of(&plain) {
        Some(header) => header.mended_length().is_some(),
        None => head.len() < 2 * HEADER_BYTES && head[0] == 0 && looks_like_records(&plain),
    }
}

/// Whether bytes that do not start with a sound header are records all the same.
fn looks_like_records(mut plain: &[u8]) -> bool {
    let Some(first) = Header::at_start_of(plain) else {
        return plain.iter().take(8).skip(3).all(|byte| *byte == 0);
    };
    if first.mended_length().is_some() {
        return true;
    }
    // A few tries: a file full of false headers must not cost a checksum of the whole head for each.
    for _ in 0..8 {
        let Some((at, header)) = find_header(plain) else { break };
        let record = plain[at..].get(HEADER_BYTES..(header.length as usize).saturating_add(FRAME_BYTES));
        if record.is_none_or(data_is_sound) {
            return true;
        }
        plain = &plain[at + 1..];
    }
    false
}

fn deflate_wrapper(head: &[u8]) -> Option<Compression> {
    match *head {
        [0x1f, 0x8b, ..] => Some(Compression::Gzip),
        _ => is_zlib_header(head).then_some(Compression::Zlib),
    }
}

/// The first `length` bytes or so that `head` unpacks to, and how the unpacking ended.
fn inflate(head: &[u8], compression: Compression, whole: bool, length: usize) -> Result<(Window, Result<Progress>)> {
    let (mut inflater, mut packed, mut plain) = (Inflater::new(compression), Window::default(), Window::default());
    packed.extend(head)?;
    loop {
        let outcome = inflater.unpack(&mut packed, whole, &mut plain, length);
        if plain.len() >= length || !matches!(outcome, Ok(Progress::Advanced)) {
            return Ok((plain, outcome));
        }
    }
}
