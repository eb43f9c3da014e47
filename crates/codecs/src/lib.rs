//! Decodes ArrayRecord files, which are Riegeli files with an index at the end. It does no I/O and keeps no state.
//!
//! [`framing`] finds a chunk and verifies its hashes, [`records`] decompresses it, and [`index`] reads the footer.
//! [`scan`] uses them to decode all the chunks in a part of a file. `js/array-record` supplies the parts.

pub mod framing;
pub mod index;
pub mod records;
pub mod scan;
#[cfg(target_arch = "wasm32")]
mod wasm;

/// `code` is that of the `TfDataError`.
#[derive(Debug)]
pub struct Problem {
    pub code: &'static str,
    pub cause: String,
}

pub type Result<T> = std::result::Result<T, Problem>;

fn problem(code: &'static str, cause: impl Into<String>) -> Problem {
    Problem { code, cause: cause.into() }
}
