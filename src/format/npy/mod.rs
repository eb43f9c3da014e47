//! NumPy: a folder with one `.npy` file for each field. A field whose lengths differ has two, for its values and its
//! row splits.
//!
//! A file starts with its shape, so [`plan`] first finds each array's type and size, and then makes the [`sink`]s. Both
//! divide a batch into [`fields`], and [`encode`] makes the bytes. [`read`] reads such folders, single
//! files and `.npz` archives.

pub mod encode;
mod fields;
mod names;
mod plan;
mod read;
mod sink;

use super::{Format, Input, Writer};

pub const NPY: Format = Format {
    name: "npy",
    title: "NumPy",
    extensions: &["npy", "npz"],
    reader: Some(read::READER),
    writer: Some(Writer {
        is_folder: true,
        prefers_features: true,
        owns: |path| path.ends_with(".npy") && !path.contains('/'),
        input: |dataset, _| Ok(if fields::has_tensor_protos(dataset) { Input::Records } else { Input::Elements }),
        ..Writer::planned(plan::new)
    }),
};
