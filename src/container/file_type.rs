//! Identifies the files that people mistake for datasets, so that the error can say what they are.

use super::tfrecord::framing::Header;
use crate::codec::snappy_framing;
use crate::error;
use crate::error::{Error, NamedOption, Reason};
use crate::warning::Warning;

const JSON_TEXT: &str = "JSON text";
const OTHER_TEXT: &str = "a text file";

/// `Dataset.cache` stores its elements in the format of a checkpoint, and the two cannot be told apart by name.
pub const CHECKPOINT_OR_CACHE: &str = "part of a TensorFlow checkpoint or of a `Dataset.cache`";
pub const SAVE_THE_CACHE: &str = "To open a cache, build its pipeline in TensorFlow, call `dataset.cache(prefix).save(folder)`, and open that folder";
const ONE_PER_LINE: &str =
    "JSON lines have each element on a line of its own. Reformat it with jq -c, or with jq -c '.[]' if it is one array";
const EXTRACT_FIRST: &str = "Unpack it first";
const FETCH_AGAIN: &str = "The download probably failed or needed a login: fetch the file again";

/// The offset and bytes of each signature, the format that it marks, and the advice for such a file.
const SIGNATURES: &[(usize, &[u8], &str, &str)] = &[
    (0, b"version https://git-lfs", "a Git LFS pointer", "Run `git lfs pull` to fetch the real file"),
    (0, b"PK\x03\x04", "a ZIP archive", EXTRACT_FIRST),
    (0, b"PK\x05\x06", "an empty ZIP archive", ""),
    (257, b"ustar", "a tar archive", EXTRACT_FIRST),
    (0, b"PAR1", "a Parquet file", ""),
    (0, b"\x83\xaf\x70\xd1\x0d\x88\x4a\x3f", "an ArrayRecord (Riegeli) file", ""),
    (0, b"ARROW1", "an Arrow file", ""),
    (0, b"Obj\x01", "an Avro file", ""),
    (0, b"\x89HDF\r\n", "an HDF5 file, such as a Keras model", ""),
    (0, b"\x93NUMPY", "a NumPy .npy file", ""),
    (4, b"TFL3", "a TensorFlow Lite model", ""),
    (0, b"SQLite format 3", "an SQLite database", ""),
    (0, b"\x28\xb5\x2f\xfd", "a Zstandard file", EXTRACT_FIRST),
    (0, b"\xfd7zXZ", "an xz file", EXTRACT_FIRST),
    (0, b"BZh", "a bzip2 file", EXTRACT_FIRST),
    (0, b"7z\xbc\xaf", "a 7-Zip archive", EXTRACT_FIRST),
    (0, b"\x1f\x8b\x08", "a gzip file", EXTRACT_FIRST),
    (0, b"\x89PNG", "a PNG picture", ""),
    (0, b"\xff\xd8\xff", "a JPEG picture", ""),
    (0, b"GIF8", "a GIF picture", ""),
    (0, b"%PDF", "a PDF document", ""),
    (0, b"model_checkpoint_path", "a TensorFlow checkpoint's state file", ""),
];

/// The last bytes of the table in a checkpoint's `.index` file.
const TABLE_MAGIC: &[u8] = b"\x57\xfb\x80\x8b\x24\x75\x47\xdb";

/// The error for a file that starts with `head`, if its content or else its name shows what it is.
pub fn identify(head: &[u8], name: &str, wrapper: &str) -> Option<Error> {
    if let Some(framing) = other_snappy_framing(head) {
        return Some(
            error!(Unsupported, "this file has {framing}, not TensorFlow's. Unpack it with the tool that wrote it")
                .with_reason(Reason::OtherFormat),
        );
    }
    let signed = SIGNATURES.iter().find(|(at, magic, ..)| head.get(*at..).is_some_and(|rest| rest.starts_with(magic)));
    let (what, advice) =
        signed.map(|(_, _, what, advice)| (*what, *advice)).or_else(|| by_name_or_appearance(head, name))?;
    let reason = match what {
        JSON_TEXT => Reason::JsonText,
        OTHER_TEXT => Reason::TextFile,
        _ => Reason::OtherFormat,
    };
    let error = error!(UnknownFormat, "this is {wrapper}{what}, not a tf.data file").with_reason(reason);
    if reason == Reason::TextFile {
        let option = NamedOption::set_to("kind", "csv", None);
        return Some(error.with_advice(&format!("If it is CSV, pass {}", option.text)).with_option(option));
    }
    Some(if advice.is_empty() { error } else { error.with_advice(advice) })
}

/// The warning for a data file of zero bytes, and for `more` others like it.
pub fn empty_files(path: &str, more: usize) -> Warning {
    let subject = match more {
        0 => format!("The file \"{path}\" is"),
        _ => format!("The file \"{path}\" and {more} more are"),
    };
    let message = format!("{subject} empty (0 bytes). This usually means that a writer failed or was never closed.");
    Warning::new(Reason::EmptyFile, message).about_file(path)
}

fn other_snappy_framing(head: &[u8]) -> Option<&'static str> {
    // Hadoop puts the uncompressed length in front of what is otherwise TensorFlow's block.
    let as_hadoop = snappy_framing::peek(head.get(4..)?, 12);
    if Header::at_start_of(&as_hadoop).is_some_and(Header::is_valid) {
        return Some("Hadoop's snappy framing");
    }
    let official = head.starts_with(b"\xff\x06\0\0sNaPpY").then_some("snappy's official framing");
    official.or(head.starts_with(b"\x82SNAPPY\0").then_some("snappy-java's framing"))
}

pub fn is_text(head: &[u8]) -> bool {
    head.iter().all(|byte| *byte >= b' ' || byte.is_ascii_whitespace())
}

fn by_name_or_appearance(head: &[u8], name: &str) -> Option<(&'static str, &'static str)> {
    let text = head.strip_prefix(b"\xef\xbb\xbf").unwrap_or(head).trim_ascii_start();
    let is_text = head.len() > 2 && is_text(head);
    let mentions = |word: &[u8]| text.windows(word.len()).take(1024).any(|place| place.eq_ignore_ascii_case(word));
    Some(match (head, text) {
        _ if head.ends_with(TABLE_MAGIC) || name.contains(".data-0") || name.ends_with(".index") => {
            (CHECKPOINT_OR_CACHE, SAVE_THE_CACHE)
        }
        ([0x08, 0x01, 0x12, ..], _) if name == "saved_model.pb" || mentions(b"serv") || mentions(b"VarHandleOp") => {
            ("a SavedModel", "")
        }
        _ if name.starts_with("saved_model.pb") => ("a SavedModel", ""),
        ([0x80, 4 | 5, 0x95, ..], _) | ([0x80, 2..=5, b'(' | b']' | b'}' | b'c' | b'X' | b'K' | 0x8a, ..], _) => {
            ("a Python pickle", "It is never opened, since that would run its code")
        }
        (_, [b'<', ..]) if is_text && (mentions(b"html") || mentions(b"<body")) => ("an HTML page", FETCH_AGAIN),
        (_, [b'<', ..]) if is_text => ("an XML or HTML document", FETCH_AGAIN),
        (_, [b'{' | b'[', ..]) if is_text => (JSON_TEXT, ONE_PER_LINE),
        _ if is_text => (OTHER_TEXT, ""),
        _ => return None,
    })
}
