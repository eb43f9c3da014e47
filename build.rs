//! Compiles `proto/` into Rust and TypeScript. Adding a message takes a change there and nowhere else.

mod codegen;

use std::path::Path;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let schema = codegen::write_rust(Path::new("proto"))?;
    for (name, code) in codegen::typescript::generate(&schema) {
        codegen::keep_file(&Path::new("js/generated").join(name), &code)?;
    }
    Ok(())
}
