//! Parses the `.proto` files, with no `protoc`.

use std::error::Error;
use std::path::{Path, PathBuf};

use prost_types::FileDescriptorSet;

/// Every file below `root`, with its comments.
pub fn compile(root: &Path) -> Result<FileDescriptorSet, Box<dyn Error>> {
    println!("cargo::rerun-if-changed={}", root.display());
    let mut paths = proto_files(root)?;
    paths.sort();
    Ok(protox::compile(paths, [root])?)
}

fn proto_files(folder: &Path) -> std::io::Result<Vec<PathBuf>> {
    let mut found = Vec::new();
    for entry in folder.read_dir()? {
        let path = entry?.path();
        if path.is_dir() {
            found.extend(proto_files(&path)?);
        } else if path.extension().is_some_and(|extension| extension == "proto") {
            found.push(path);
        }
    }
    Ok(found)
}
