//! Built-in messages that often fill TFRecord files. They are recognised and named in a warning, and read as bytes.

use std::rc::Rc;

use super::example::is_ranking_list;
use super::{Bytes, RecordKind};
use crate::error::Reason;
use crate::message::{Event, decode, tensorflow::event::What};
use crate::warning::Warning;

/// It has the field numbers of a `SequenceExample`, one level deeper, and would decode as one with garbled names.
pub const RANKING_LIST: RecordKind = RecordKind {
    name: "tensorflow.serving.ExampleListWithContext",
    message: "ExampleListWithContext",
    recognizes: |record, _| is_ranking_list(record).is_some(),
    content: |_| Rc::new(Bytes),
    warning: Some(|| warning(Reason::RankingList, "ranking lists", &RANKING_LIST, "")),
};

pub const EVENT: RecordKind = RecordKind {
    name: "tensorflow.Event",
    message: "Event",
    recognizes: |record, is_first| !is_first || starts_a_log(record),
    content: |_| Rc::new(Bytes),
    warning: Some(|| {
        warning(
            Reason::EventLog,
            "the events of a TensorBoard log",
            &EVENT,
            ", or to scalars for a table of the logged numbers",
        )
    }),
};

fn starts_a_log(record: &[u8]) -> bool {
    let what = (record.len() < 1 << 12).then(|| decode::<Event>(record).ok()?.what).flatten();
    matches!(what, Some(What::FileVersion(version)) if version.starts_with("brain.Event:"))
}

fn warning(reason: Reason, what: &str, RecordKind { name, message, .. }: &RecordKind, or_else: &str) -> Warning {
    Warning::new(reason, format!("The records look like {what} ({name}), and are read as bytes."))
        .with_advice(&format!("To decode them, set `records` to {message}{or_else}."))
        .with_option("records")
}
