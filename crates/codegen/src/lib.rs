//! The generator behind the build scripts. It compiles `proto/` into Rust, TypeScript and descriptors.

mod compile;
mod rust;
pub mod schema;
mod structs;
mod tables;
pub mod typescript;

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use prost::Message;

/// Compiles the `.proto` files in a folder, and writes the Rust code for them to cargo's `OUT_DIR`.
pub fn write_rust(protos: &Path) -> Result<schema::Schema, Box<dyn std::error::Error>> {
    let out_dir = PathBuf::from(std::env::var("OUT_DIR")?);
    let files = compile::compile(protos)?;
    let schema = schema::Schema::new(&files);
    structs::generate(files)?;
    fs::write(out_dir.join("schema.rs"), rust::generate(&schema))?;
    fs::write(out_dir.join("tables.rs"), tables::rust())?;
    Ok(schema)
}

/// Compiles the `.proto` files in a folder, and writes their descriptor set to cargo's `OUT_DIR`.
pub fn write_descriptors(protos: &Path) -> Result<(), Box<dyn std::error::Error>> {
    let mut files = compile::compile(protos)?;
    files.file.iter_mut().for_each(|file| file.source_code_info = None);
    Ok(fs::write(Path::new(&std::env::var("OUT_DIR")?).join("descriptors.bin"), files.encode_to_vec())?)
}

/// Writes a file outside cargo's folder, and has cargo run the generator again if it is deleted or edited.
pub fn keep_file(path: &Path, content: &str) -> io::Result<()> {
    println!("cargo::rerun-if-changed={}", path.display());
    fs::create_dir_all(path.parent().expect("the file is in a folder"))?;
    let mut file = File::create(path)?;
    file.write_all(content.as_bytes())?;
    // With today's date, cargo would take this very write for an edit.
    file.set_modified(SystemTime::UNIX_EPOCH + Duration::from_secs(1_000_000_000))
}

fn join<T>(items: impl IntoIterator<Item = T>, show: impl FnMut(T) -> String) -> String {
    items.into_iter().map(show).collect::<Vec<_>>().join(", ")
}
