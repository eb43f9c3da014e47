//! Writes raw deflate data. The output of each call ends on a byte boundary, so the outputs can be concatenated.

use miniz_oxide::deflate::core::{CompressorOxide, TDEFLFlush, compress_to_output};

use crate::error::Result;
use crate::protobuf::writer::Buffer;

/// How many earlier matches are tried. With this many, files are about as small as TensorFlow's.
const PROBES: u32 = 24;

#[derive(Default)]
pub struct Deflater {
    /// The compressor, and the number of the file whose earlier bytes it may refer back to.
    current: Option<(Box<CompressorOxide>, usize)>,
}

impl Deflater {
    pub fn deflate(&mut self, out: &mut Buffer, file: usize, input: &[u8]) -> Result<()> {
        let (compressor, last_file) =
            self.current.get_or_insert_with(|| (Box::new(CompressorOxide::new(PROBES)), file));
        if std::mem::replace(last_file, file) != file {
            compressor.reset();
        }
        let mut written = Ok(());
        compress_to_output(compressor, input, TDEFLFlush::Sync, |bytes| {
            written = out.raw(bytes);
            written.is_ok()
        });
        written
    }
}
