//! The generator behind `build.rs`.

pub mod compile;
pub mod rust;
pub mod schema;
pub mod structs;
pub mod tables;
pub mod typescript;

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;
use std::time::{Duration, SystemTime};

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
