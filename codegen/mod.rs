//! The generator behind `build.rs`.

pub mod compile;
pub mod rust;
pub mod schema;
pub mod structs;
pub mod tables;
pub mod typescript;

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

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
