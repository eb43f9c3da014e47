//! Compiles `proto/` into Rust and TypeScript. Adding a message takes a change there and nowhere else.

mod codegen;

use std::path::{Path, PathBuf};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let out_dir = PathBuf::from(std::env::var("OUT_DIR")?);
    let files = codegen::compile::compile(Path::new("proto"))?;
    let schema = codegen::schema::Schema::new(&files);
    codegen::structs::generate(files)?;
    std::fs::write(out_dir.join("schema.rs"), codegen::rust::generate(&schema))?;
    std::fs::write(out_dir.join("tables.rs"), codegen::tables::rust())?;
    for (name, code) in codegen::typescript::generate(&schema) {
        codegen::keep_file(&Path::new("js/generated").join(name), &code)?;
    }
    Ok(())
}
