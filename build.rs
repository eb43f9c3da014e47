//! Compiles `proto/` into Rust and TypeScript. Adding a message takes a change there and nowhere else.

use std::path::Path;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let schema = tfdata_codegen::write_rust(Path::new("proto"))?;
    for (name, code) in tfdata_codegen::typescript::generate(&schema) {
        tfdata_codegen::keep_file(&Path::new("js/generated").join(name), &code)?;
    }
    Ok(())
}
