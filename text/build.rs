//! Compiles the package's `proto/` into the descriptors that prost-reflect reads at run time.

#[path = "../codegen/compile.rs"]
mod compile;

use std::path::Path;

use prost::Message;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut files = compile::compile(Path::new("../proto"))?;
    files.file.iter_mut().for_each(|file| file.source_code_info = None);
    Ok(std::fs::write(Path::new(&std::env::var("OUT_DIR")?).join("descriptors.bin"), files.encode_to_vec())?)
}
