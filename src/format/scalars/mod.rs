//! The scalars of TensorBoard logs, which the option `records` asks for.
//!
//! A log is a TFRecord file of events, and a run is a folder of logs. A [`ScalarSource`] gives one element for each scalar
//! that the [`event`] reader finds.

mod event;
mod source;

use std::cell::Cell;
use std::rc::Rc;

use source::{Log, ScalarSource};

use super::Candidate;
use crate::codec::Compression;
use crate::container::tfrecord::TfRecord;
use crate::container::{Format, Settings};
use crate::dataset::Source;
use crate::error;
use crate::error::{Reason, Result};
use crate::layout::{self, Descendant};

/// The value of the option `records`.
pub const SCALARS: &str = "scalars";

/// TensorBoard goes by the same rule.
fn is_log(file: &Descendant) -> bool {
    !file.entry.folder && file.entry.name.contains("tfevents") && !layout::is_side_file(&file.entry)
}

pub async fn open(
    Candidate { host, options, location, entries, root, compression, .. }: Candidate,
) -> Result<Rc<dyn Source>> {
    options.refuse_declarations(SCALARS)?;
    let mut files = match &root {
        Some(root) => layout::descendants(&host, root).await?,
        None => layout::below_common_folder(&entries),
    };
    // A run's folder also holds checkpoints and settings. A file that is named by itself may have any name.
    if root.is_some() || files.iter().any(is_log) && !location.is_empty() {
        files.retain(is_log);
    }
    if files.is_empty() {
        let error = error!(UnknownFormat, "there is no TensorBoard log here: no file has \"tfevents\" in its name");
        return Err(error.with_reason(Reason::EmptyFolder).in_file(&location));
    }
    let log = |file: Descendant| {
        let settings = Settings {
            records_per_element: 1,
            fits_position: Box::new(|_, _| true),
            record_limit: options.record_limit(),
            compression: options.compression,
            // A log that has just been started is too short to be recognised.
            assumed_compression: is_log(&file).then_some(Compression::None),
            total_bytes: None,
        };
        let run = Some(file.folder()).filter(|folder| !folder.is_empty()).unwrap_or(".").to_owned();
        Log { run, container: TfRecord.container(file.entry.clone(), Rc::new(settings)), file: file.entry }
    };
    let compression = if root.is_some() { options.compression.unwrap_or(Compression::None) } else { compression };
    let logs = files.into_iter().map(log).collect();
    Ok(Rc::new(ScalarSource { location, compression, logs, options, dtype: Cell::default() }))
}
