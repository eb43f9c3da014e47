//! Compiles the package's `proto/` into the same Rust as the main crate's build script does.

#[allow(dead_code, reason = "only the main crate writes the TypeScript")]
#[path = "../codegen/mod.rs"]
mod codegen;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    codegen::write_rust(std::path::Path::new("../proto")).map(drop)
}
