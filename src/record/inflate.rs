//! Unpacks gzip and zlib streams, any number of them end to end.
//!
//! It calls zlib-rs through its zlib interface, the only one that can copy a stream's state for a restart point.

use std::ffi::{CStr, c_int};

use libz_rs_sys as z;

use super::Compression;
use super::unpack::Unpacked;
use crate::error::{Error, Result};
use crate::window::Window;
use crate::{bail, error};

pub struct Inflater {
    /// Boxed, since the state inside may point back at it.
    stream: Box<z::z_stream>,
    compression: Compression,
    between_members: bool,
}

impl Inflater {
    pub fn new(compression: Compression) -> Result<Self> {
        let window_bits = if compression == Compression::Gzip { 15 + 16 } else { 15 };
        let mut stream = Box::<z::z_stream>::default();
        // SAFETY: the stream is a fresh default, and the version and size are the library's own.
        let status =
            unsafe { z::inflateInit2_(&mut *stream, window_bits, z::zlibVersion(), size_of::<z::z_stream>() as c_int) };
        allocated(status).map(|()| Self { stream, compression, between_members: true })
    }

    pub fn try_clone(&self) -> Result<Self> {
        let mut stream = Box::<z::z_stream>::default();
        // SAFETY: the source was initialised by `new`, and the destination is writable.
        let status = unsafe { z::inflateCopy(&mut *stream, &*self.stream) };
        allocated(status).map(|()| Self { stream, ..*self })
    }

    /// Unpacks up to `length` bytes. What came out before an error is kept.
    pub fn unpack(&mut self, packed: &mut Window, last: bool, plain: &mut Window, length: usize) -> Result<Unpacked> {
        if self.between_members && packed.is_empty() {
            return Ok(if last { Unpacked::End } else { Unpacked::Needs(1) });
        }
        let stream = &mut *self.stream;
        (stream.next_in, stream.avail_in) = (packed.as_ptr(), packed.len() as u32);
        (stream.next_out, stream.avail_out) = (plain.room(length)?.as_mut_ptr(), length as u32);
        // SAFETY: both buffers were just set from live slices of those lengths.
        let status = unsafe { z::inflate(stream, z::Z_NO_FLUSH) };
        let produced = length - stream.avail_out as usize;
        packed.consume(packed.len() - stream.avail_in as usize);
        plain.commit(produced);
        self.between_members = status == z::Z_STREAM_END;
        match status {
            z::Z_STREAM_END => {
                // SAFETY: the stream was initialised by `new`.
                unsafe { z::inflateReset(stream) };
                Ok(Unpacked::Some)
            }
            z::Z_OK | z::Z_BUF_ERROR if produced > 0 => Ok(Unpacked::Some),
            z::Z_OK | z::Z_BUF_ERROR if !last => Ok(Unpacked::Needs(1)),
            z::Z_OK | z::Z_BUF_ERROR => bail!(
                Truncated,
                "the {} stream stops before its end: its writer was never closed, or a download or copy was cut",
                self.compression
            ),
            _ => Err(self.damage()),
        }
    }

    fn damage(&self) -> Error {
        // SAFETY: where it is set, `msg` is a static C string.
        let reason = (!self.stream.msg.is_null()).then(|| unsafe { CStr::from_ptr(self.stream.msg) });
        let name = self.compression;
        match reason.and_then(|reason| reason.to_str().ok()).unwrap_or("invalid data") {
            "incorrect data check" | "incorrect length check" => {
                // The records were sound, yet damage can turn one into a copy of an earlier one.
                error!(
                    Checksum,
                    "the {name} stream does not match its checksum: the file is damaged, perhaps before here"
                )
            }
            "incorrect header check" => error!(
                Malformed,
                "no {name} stream starts where one should: the file has padding or damage, or another compression"
            ),
            reason => error!(Malformed, "the {name} stream is damaged ({reason})"),
        }
    }
}

fn allocated(status: c_int) -> Result<()> {
    if status == z::Z_OK { Ok(()) } else { Err(Error::out_of_memory()) }
}

impl Drop for Inflater {
    fn drop(&mut self) {
        // SAFETY: an `Inflater` exists only with an initialised stream.
        unsafe { z::inflateEnd(&mut *self.stream) };
    }
}
