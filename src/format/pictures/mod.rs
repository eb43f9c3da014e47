//! A folder of picture files, with the metadata that Hugging Face's `imagefolder` loader reads.
//!
//! The [`plan`] finds the fields that hold pictures, and the [`lists`] that go with them. The [`sink`] then writes each
//! picture that it finds in its [`slots`], and makes a row of the element's other fields for the [`metadata`], beside
//! which it puts the [`class_names`].
//! [`verify`] checks the [`structure`] of a dataset's pictures, and [`read`] opens a folder as a dataset.

mod class_names;
mod columns;
mod lists;
mod metadata;
mod plan;
mod read;
mod sink;
mod slots;
mod structure;
pub mod verify;

use super::table::first_pass;
use super::{Format, Input, Writer};
use crate::content::Content;

pub const PICTURES: Format = Format {
    name: "pictures",
    title: "pictures",
    extensions: &[],
    reader: Some(read::READER),
    writer: Some(Writer {
        is_folder: true,
        module: Some("parquet"),
        owns,
        keeps_class_names: class_names::are_kept,
        // A camera names its pictures in the same way, as in 20240101.jpg, but writes no metadata beside them.
        markers: &metadata::NAMES,
        input: |dataset, options| match dataset.source.properties().is_shard {
            true => first_pass::input(dataset, options),
            false => Ok(Input::Schema),
        },
        ..Writer::planned(plan::new)
    }),
};

const EXTENSIONS: [(Content, &str); 5] = [
    (Content::Jpeg, "jpg"),
    (Content::Png, "png"),
    (Content::Gif, "gif"),
    (Content::Webp, "webp"),
    (Content::Bmp, "bmp"),
];

/// It is `None` unless the content is a picture.
fn extension_of(content: Content) -> Option<&'static str> {
    EXTENSIONS.iter().find(|(known, _)| *known == content).map(|(_, extension)| *extension)
}

fn owns(path: &str) -> bool {
    let is_number = |text: &str, digits| text.len() >= digits && text.bytes().all(|byte| byte.is_ascii_digit());
    let (stem, extension) = path.split_once('.').unwrap_or_default();
    let (element, picture) = stem.split_once('-').unwrap_or((stem, "0"));
    metadata::NAMES.contains(&path)
        || path == class_names::FILE_NAME
        || is_number(element, 8) && is_number(picture, 1) && EXTENSIONS.iter().any(|(_, known)| *known == extension)
}

/// How a message names a field, or one of several values in it.
fn value_name(path: &str, position: Option<usize>) -> String {
    let index = position.map_or(String::new(), |position| format!("[{position}]"));
    format!("{}{index}", if path.is_empty() { super::table::VALUE } else { path })
}
