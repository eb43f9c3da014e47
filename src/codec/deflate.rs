//! Writes raw deflate data. The output of each call ends on a byte boundary, so the outputs can be concatenated.

use miniz_oxide::deflate::core::deflate_flags::TDEFL_GREEDY_PARSING_FLAG;
use miniz_oxide::deflate::core::{CompressorOxide, TDEFLFlush, compress_to_output};

use crate::error::Result;
use crate::protobuf::writer::Buffer;

/// The number is how many earlier matches are tried. With this many, files are about as small as TensorFlow's.
const THOROUGH: u32 = 24;
/// Data that hardly compresses, such as floats and pixels, gains nothing from a long search.
const QUICK: u32 = 6 | TDEFL_GREEDY_PARSING_FLAG;

#[derive(Default)]
pub struct Deflater {
    /// The compressor, and the number of the file whose earlier bytes it may refer back to.
    current: Option<(Box<CompressorOxide>, usize)>,
}

impl Deflater {
    pub fn deflate(&mut self, out: &mut Buffer, file: usize, input: &[u8]) -> Result<()> {
        let (compressor, last_file) =
            self.current.get_or_insert_with(|| (Box::new(CompressorOxide::new(THOROUGH)), file));
        if std::mem::replace(last_file, file) != file {
            compressor.reset();
        }
        let (start, mut written) = (out.0.len(), Ok(()));
        compress_to_output(compressor, input, TDEFLFlush::Sync, |bytes| {
            written = out.raw(bytes);
            written.is_ok()
        });
        let next_flags = if out.0.len() - start > input.len() / 2 { QUICK } else { THOROUGH };
        if next_flags != compressor.flags() as u32 {
            **compressor = CompressorOxide::new(next_flags);
        }
        written
    }
}
