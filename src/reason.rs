//! The causes of errors and warnings that a program may act on. `js/reasons.ts` describes each one.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Reason {
    OutOfMemory,
    RecordLimit,
    ElementLimit,
    MessageLimit,
    OtherFormat,
    JsonText,
    TextFile,
    UnrecognizedFile,
    EmptyFile,
    EmptyFolder,
    SeveralDatasets,
    SplitNeeded,
    UnknownFeatureClass,
    PartOfDataset,
    MissingMetadata,
    MissingData,
    CountMismatch,
    IgnoredFiles,
    MixedNames,
    UnfinishedWrite,
    SnapshotFailed,
    NoSpec,
    UnsupportedSpec,
    WrongSpec,
    WrongCompression,
    WrongRecordKind,
    RankingList,
    EventLog,
    UnknownSelection,
    DuplicateFeature,
    ZeroPadding,
    NameCollision,
    NoMatches,
    FileChanged,
    ChangedType,
    LateField,
}
