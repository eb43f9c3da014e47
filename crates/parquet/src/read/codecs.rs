//! Decompresses a block into room of its stated size. The codecs of the crates `parquet` and `arrow-ipc` are not used,
//! because some write without a bound, and because their zstd is in C.

use std::cell::RefCell;
use std::io::Read;

use tfdata_columnar::{Code, Failure};
use zrip_decode::context::DecompressContext;

use super::{Result, malformed, out_of_memory};

thread_local! {
    static ZSTD: RefCell<DecompressContext> = RefCell::default();
}

#[derive(Clone, Copy)]
pub enum Codec {
    Snappy,
    Gzip,
    Brotli,
    Zstd,
    Lz4Block,
    Lz4Frame,
    /// Parquet's first LZ4 codec, for which each writer chose its own framing.
    Lz4Unspecified,
}

impl Codec {
    pub fn name(self) -> &'static str {
        match self {
            Self::Snappy => "snappy",
            Self::Gzip => "gzip",
            Self::Brotli => "brotli",
            Self::Zstd => "zstd",
            Self::Lz4Block | Self::Lz4Frame | Self::Lz4Unspecified => "lz4",
        }
    }

    /// Appends exactly `length` bytes to `output`.
    pub fn append(self, input: &[u8], length: usize, output: &mut Vec<u8>) -> Result<()> {
        let start = output.len();
        output.try_reserve_exact(length).map_err(out_of_memory)?;
        output.resize(start + length, 0);
        if length == 0 || self.fills(input, &mut output[start..]) {
            return Ok(());
        }
        Err(malformed(format!("the {} data is damaged, or does not have the stated {length} bytes", self.name())))
    }

    fn fills(self, input: &[u8], output: &mut [u8]) -> bool {
        let length = Some(output.len());
        match self {
            Self::Snappy => snap::raw::Decoder::new().decompress(input, output).ok() == length,
            Self::Gzip => reader_fills(&mut flate2::bufread::MultiGzDecoder::new(input), output),
            Self::Brotli => reader_fills(&mut brotli_decompressor::Decompressor::new(input, 32 << 10), output),
            Self::Zstd => ZSTD.with_borrow_mut(|context| context.decompress_to_slice(input, output)).ok() == length,
            Self::Lz4Block => lz4_flex::block::decompress_into(input, output).ok() == length,
            Self::Lz4Frame => reader_fills(&mut lz4_flex::frame::FrameDecoder::new(input), output),
            Self::Lz4Unspecified => {
                hadoop_fills(input, output)
                    || Self::Lz4Frame.fills(input, output)
                    || Self::Lz4Block.fills(input, output)
            }
        }
    }
}

/// `what` is the subject of the message.
pub fn check_expansion(what: &str, bytes: u64, limit: u64) -> Result<()> {
    if bytes <= limit {
        return Ok(());
    }
    Err(Failure::new(Code::BlockLimit, format!("{what} would expand to {bytes} bytes, and the limit is {limit}")))
}

fn reader_fills(reader: &mut dyn Read, output: &mut [u8]) -> bool {
    reader.read_exact(output).is_ok() && reader.read(&mut [0]).is_ok_and(|extra| extra == 0)
}

/// Hadoop puts the two lengths of each block in front of it, in big-endian order.
fn hadoop_fills(mut input: &[u8], mut output: &mut [u8]) -> bool {
    while let Some(lengths) = input.split_off(..8) {
        let length = |at: usize| u32::from_be_bytes(lengths.as_chunks().0[at]) as usize;
        match (input.split_off(..length(1)), output.split_off_mut(..length(0))) {
            (Some(block), Some(room)) => {
                if !Codec::Lz4Block.fills(block, room) {
                    return false;
                }
            }
            _ => return false,
        }
    }
    input.is_empty() && output.is_empty()
}
