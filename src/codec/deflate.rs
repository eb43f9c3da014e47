//! Raw deflate, in pieces that each end on a whole byte, so that any piece of a file can follow any other.
//!
//! TensorFlow uses zlib's level 6, and no one setting of zlib-rs is both as fast and as small on all data. Its middle
//! levels miss matches of three bytes, which costs 13% on pixels; its top level finds them, but is fast only with a
//! search so short that it costs as much on text. So a sample decides between the two, now and then.
//! Only the zlib interface can shorten that search.

use std::ffi::c_int;

use libz_rs_sys as z;

use crate::error;
use crate::error::Result;
use crate::protobuf::writer::Buffer;

const SAMPLE_BYTES: usize = 64 << 10;
/// A choice holds for this many times its sample.
const SAMPLES_APART: usize = 128;
const STEP_BYTES: usize = 64 << 10;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Setting {
    LongSearch,
    ShortMatches,
}

#[derive(Default)]
pub struct Deflater {
    /// With the number of the file whose bytes it remembers, and may refer back to.
    engine: Option<(Engine, usize)>,
    bytes_until_sample: usize,
}

impl Deflater {
    pub fn deflate(&mut self, out: &mut Buffer, file: usize, plain: &[u8]) -> Result<()> {
        let setting = match &self.engine {
            Some((engine, _)) if self.bytes_until_sample > 0 => engine.setting,
            _ => {
                let sample = &plain[..plain.len().min(SAMPLE_BYTES)];
                self.bytes_until_sample = SAMPLES_APART * sample.len();
                best_setting(sample)?
            }
        };
        self.bytes_until_sample = self.bytes_until_sample.saturating_sub(plain.len());
        let mut engine = match self.engine.take() {
            Some((engine, served)) if served == file && engine.setting == setting => engine,
            _ => Engine::new(setting)?,
        };
        engine.deflate(out, plain)?;
        self.engine = Some((engine, file));
        Ok(())
    }
}

fn best_setting(sample: &[u8]) -> Result<Setting> {
    let size_with = |setting| -> Result<usize> {
        let mut out = Buffer::default();
        Engine::new(setting)?.deflate(&mut out, sample)?;
        Ok(out.0.len())
    };
    let is_short_better = size_with(Setting::ShortMatches)? < size_with(Setting::LongSearch)?;
    Ok(if is_short_better { Setting::ShortMatches } else { Setting::LongSearch })
}

struct Engine {
    /// Boxed, since the state inside may point back at it.
    stream: Box<z::z_stream>,
    setting: Setting,
}

impl Engine {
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

    fn deflate(&mut self, out: &mut Buffer, plain: &[u8]) -> Result<()> {
        let stream = &mut *self.stream;
        (stream.next_in, stream.avail_in) = (plain.as_ptr(), plain.len() as u32);
        let step = STEP_BYTES.min(plain.len() + 64);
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

impl Drop for Engine {
    fn drop(&mut self) {
        // SAFETY: the stream was initialised by `new`, and is not used again.
        unsafe { z::deflateEnd(&mut *self.stream) };
    }
}
