//! The codecs of ArrayRecord that are too large for the engine's own WebAssembly module: zstd and Brotli.

#[cfg(target_arch = "wasm32")]
mod wasm;

use std::borrow::Cow;
use std::io::Read;

use zrip_decode::context::DecompressContext;
use zrip_encode::context::CompressContext;

/// The default of Google's writer.
const ZSTD_LEVEL: i32 = 3;

/// Compresses with zstd. It keeps its tables, because a file has one chunk for each record.
pub struct Compressor(CompressContext);

impl Default for Compressor {
    fn default() -> Self {
        let mut context = CompressContext::new(ZSTD_LEVEL).expect("the level is one of zrip's");
        // Each chunk has a hash of its own.
        context.set_content_checksum(false);
        Self(context)
    }
}

impl Compressor {
    /// Writes one frame at the start of `output`, and returns its length unless it does not fit.
    pub fn compress(&mut self, input: &[u8], output: &mut [u8]) -> Option<usize> {
        self.0.compress_into(input, output).ok()
    }
}

/// Keeps its buffers, because a file often has one chunk for each record.
#[derive(Default)]
pub struct Decompressor(DecompressContext);

impl Decompressor {
    /// Returns whether `input` is valid and fills `output` exactly. `codec` is the byte by which a chunk names it.
    pub fn decompress(&mut self, codec: u8, input: &[u8], output: &mut [u8]) -> bool {
        match codec {
            b'z' => with_supported_window(input).is_some_and(|frame| {
                self.0.decompress_to_slice(&frame, output).is_ok_and(|written| written == output.len())
            }),
            b'b' => {
                let mut reader = brotli_decompressor::Decompressor::new(input, 4096);
                reader.read_exact(output).is_ok() && reader.read(&mut [0]).is_ok_and(|extra| extra == 0)
            }
            _ => false,
        }
    }
}

/// zstd allows a window of 2³¹ bytes, but in WebAssembly zrip refuses a frame that declares more than 2³⁰. The window
/// does not matter when a whole frame is decompressed into one buffer, so such a frame is given the smaller one.
fn with_supported_window(frame: &[u8]) -> Option<Cow<'_, [u8]>> {
    const SINGLE_SEGMENT: u8 = 0x20;
    const WINDOW_POSITION: usize = 5;
    let window_log = |descriptor: u8| 10 + (descriptor >> 3);
    match *frame {
        [0x28, 0xb5, 0x2f, 0xfd, flags, window, ..] if flags & SINGLE_SEGMENT == 0 && window_log(window) == 31 => {
            let mut copy = Vec::new();
            copy.try_reserve_exact(frame.len()).ok()?;
            copy.extend_from_slice(frame);
            copy[WINDOW_POSITION] = window - (1 << 3);
            Some(Cow::Owned(copy))
        }
        _ => Some(Cow::Borrowed(frame)),
    }
}
