//! Compiles the package's `proto/` into the descriptors that prost-reflect reads at run time.

fn main() -> Result<(), Box<dyn std::error::Error>> {
    tfdata_codegen::write_descriptors(std::path::Path::new("../../proto"))
}
