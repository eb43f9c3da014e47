//! The limits on one conversion.
//!
//! prost-reflect takes several hundred bytes for each message and aborts when memory runs out, and its parsers
//! recurse. So the size and the depth of an input are checked before prost-reflect sees it.

use crate::{Error, Result};

/// How many levels of messages may be nested below the root, as in Google's parser.
pub const MAX_DEPTH: usize = 100;

const MAX_MESSAGES: usize = 250_000;
const MAX_VALUES: usize = 4_000_000;
/// About how much memory prost-reflect takes for one message.
const MESSAGE_BYTES: usize = 1200;
const MAX_TEXT_BYTES: usize = 256 << 20;

pub fn too_deep() -> Error {
    Error::new("limit", format!("messages are nested more than {MAX_DEPTH} deep"))
}

fn too_large(excess: &str) -> Error {
    let cause = format!("{excess}, which is the limit for the text format and JSON. Use the binary format");
    Error { reason: Some("message-limit"), ..Error::new("limit", cause) }
}

/// `messages` counts the nested messages, and `values` counts the numbers, strings and other single values.
pub fn check_counts(messages: usize, values: usize) -> Result<()> {
    if messages > MAX_MESSAGES {
        return Err(too_large("the message has more than 250,000 nested messages"));
    }
    if values > MAX_VALUES {
        return Err(too_large("the message has more than 4 million values"));
    }
    // V8 collects all garbage whenever a large memory grows, so it grows once here and not for every few messages.
    let mut reserved = Vec::<u8>::new();
    let _ = reserved.try_reserve_exact(messages * MESSAGE_BYTES);
    std::hint::black_box(reserved);
    Ok(())
}

pub fn check_text_length(length: usize) -> Result<()> {
    if length > MAX_TEXT_BYTES { Err(too_large("the text is longer than 256 MiB")) } else { Ok(()) }
}

/// An output buffer that refuses to grow past the limit.
#[derive(Default)]
pub struct Output(Vec<u8>);

impl Output {
    /// The error for a failed write.
    pub fn too_long() -> Error {
        too_large("the text would be longer than 256 MiB")
    }

    pub fn into_text(self) -> String {
        String::from_utf8(self.0).expect("both formats are written as UTF-8")
    }
}

impl std::io::Write for Output {
    fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
        if self.0.len() + bytes.len() > MAX_TEXT_BYTES {
            return Err(std::io::ErrorKind::FileTooLarge.into());
        }
        self.0.write(bytes)
    }

    fn flush(&mut self) -> std::io::Result<()> {
        Ok(())
    }
}
