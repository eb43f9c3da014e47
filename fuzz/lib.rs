//! The checks that the fuzz targets share with the tests.

#[path = "../tests/reading/invariants.rs"]
pub mod invariants;
#[path = "../tests/reading/memory.rs"]
pub mod memory;
