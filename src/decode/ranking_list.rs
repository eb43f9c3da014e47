//! `ExampleListWithContext` records, which TensorFlow Ranking uses. They are recognised, and read as bytes.
//!
//! The message has the field numbers of a `SequenceExample`, one level deeper, and would decode as one with garbled
//! feature names.

use std::rc::Rc;

use super::example::is_ranking_list;
use super::{Bytes, RecordKind};
use crate::error::Reason;
use crate::warning::Warning;

pub const RANKING_LIST: RecordKind = RecordKind {
    name: "tensorflow.serving.ExampleListWithContext",
    message: "ExampleListWithContext",
    recognizes: |record| is_ranking_list(record).is_some(),
    content: |_| Rc::new(Bytes(None)),
    warning: Some(|| {
        let name = RANKING_LIST.name;
        Warning::new(
            Reason::RankingList,
            format!("The records look like ranking lists ({name}), and are read as bytes."),
        )
    }),
};
