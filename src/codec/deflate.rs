//! Writes raw deflate data. The output of each call ends on a byte boundary, so the outputs can be concatenated.
//!
//! TensorFlow uses zlib's level 6, and no single setting of zlib-rs is as fast and as compact on all data. Its middle
//! levels miss matches of three bytes, which makes pixel data 13% larger. Its top level finds them, but is fast only
//! with a search so short that text becomes larger by as much. A sample of the data is therefore compressed both ways
//! at intervals, and the better setting is used. Only the C-style zlib interface can shorten the search.

use std::ffi::c_int;

use libz_rs_sys as z;

use crate::error;
use crate::error::Result;
use crate::protobuf::writer::Buffer;

const SAMPLE_BYTES: usize = 64 << 10;
/// A setting is kept for this many times the length of the sample that chose it.
const SAMPLE_INTERVAL: usize = 128;
const OUTPUT_STEP_BYTES: usize = 64 << 10;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Setting {
    LongSearch,
    ShortMatches,
}

#[derive(Default)]
pub struct Deflater {
    /// The current stream, and the number of the file whose earlier bytes it may refer back to.
    zlib: Option<(ZlibStream, usize)>,
    bytes_until_sample: usize,
}

impl Deflater {
    pub fn deflate(&mut self, out: &mut Buffer, file: usize, input: &[u8]) -> Result<()> {
        let setting = match &self.zlib {
            Some((zlib, _)) if self.bytes_until_sample > 0 => zlib.setting,
            _ => {
                let sample = &input[..input.len().min(SAMPLE_BYTES)];
                self.bytes_until_sample = SAMPLE_INTERVAL * sample.len();
                best_setting(sample)?
            }
        };
        self.bytes_until_sample = self.bytes_until_sample.saturating_sub(input.len());
        let mut zlib = match self.zlib.take() {
            Some((zlib, last_file)) if last_file == file && zlib.setting == setting => zlib,
            _ => ZlibStream::new(setting)?,
        };
        zlib.deflate(out, input)?;
        self.zlib = Some((zlib, file));
        Ok(())
    }
}

fn best_setting(sample: &[u8]) -> Result<Setting> {
    let size_with = |setting| -> Result<usize> {
        let mut out = Buffer::default();
        ZlibStream::new(setting)?.deflate(&mut out, sample)?;
        Ok(out.0.len())
    };
    let is_short_better = size_with(Setting::ShortMatches)? < size_with(Setting::LongSearch)?;
    Ok(if is_short_better { Setting::ShortMatches } else { Setting::LongSearch })
}

struct ZlibStream {
    /// It is boxed because zlib's internal state may point back at it.
    stream: Box<z::z_stream>,
    setting: Setting,
}

impl ZlibStream {
    fn new(setting: Setting) -> Result<Self> {
        let level = if setting == Setting::LongSearch { 5 } else { 9 };
        let (raw_window_bits, memory_level) = (-15, 9);
        let mut stream = Box::<z::z_stream>::default();
        // SAFETY: the stream is a fresh default, and the version and size are the library's own.
        let status = unsafe {
            let (version, size) = (z::zlibVersion(), size_of::<z::z_stream>() as c_int);
            let strategy = z::Z_DEFAULT_STRATEGY;
            z::deflateInit2_(&mut *stream, level, z::Z_DEFLATED, raw_window_bits, memory_level, strategy, version, size)
        };
        if status != z::Z_OK {
            return Err(error!(Limit, "a compressor does not fit in WebAssembly's memory"));
        }
        if setting == Setting::ShortMatches {
            let (good_length, max_lazy, nice_length, max_chain) = (4, 3, 8, 2);
            // SAFETY: the stream was just initialised.
            unsafe { z::deflateTune(&mut *stream, good_length, max_lazy, nice_length, max_chain) };
        }
        Ok(Self { stream, setting })
    }

    fn deflate(&mut self, out: &mut Buffer, input: &[u8]) -> Result<()> {
        let stream = &mut *self.stream;
        (stream.next_in, stream.avail_in) = (input.as_ptr(), input.len() as u32);
        let step = OUTPUT_STEP_BYTES.min(input.len() + 64);
        loop {
            let start = out.0.len();
            out.reserve(step)?;
            out.0.resize(start + step, 0);
            (stream.next_out, stream.avail_out) = (out.0[start..].as_mut_ptr(), step as u32);
            // SAFETY: both buffers were just set from live slices of those lengths.
            let status = unsafe { z::deflate(stream, z::Z_SYNC_FLUSH) };
            assert!(matches!(status, z::Z_OK | z::Z_BUF_ERROR), "deflate failed");
            out.0.truncate(start + step - stream.avail_out as usize);
            if stream.avail_out > 0 {
                return Ok(());
            }
        }
    }
}

impl Drop for ZlibStream {
    fn drop(&mut self) {
        // SAFETY: the stream was initialised by `new`, and is not used again.
        unsafe { z::deflateEnd(&mut *self.stream) };
    }
}
