//! Runs one task of the optional module, and reads the bytes that it asks for.

use arrow_buffer::Buffer;
use serde::Serialize;
use tfdata_columnar::{BATCH, Code, Failure, FileFormat, Reply, Task};

use super::name_of;
use crate::batch::DEFAULT_ROWS;
use crate::error;
use crate::error::{Error, NamedOption, Reason, Result};
use crate::layout::Options;
use crate::source::{Entry, Host, PlugInTask};
use crate::window::Window;

/// How many stored bytes a decoder holds. Each read from a server is slow, so there it holds more.
const BUFFER_BYTES: u64 = 8 << 20;
const REMOTE_BUFFER_BYTES: u64 = 64 << 20;
/// A page holds many elements, so a low limit for records must not refuse one of the usual size.
const MIN_BLOCK_LIMIT: u64 = 16 << 20;

/// The bytes of a file.
pub struct Stored {
    pub entry: Entry,
    /// All of them, if they came from a stream but cannot be decoded in order.
    pub copy: Option<Vec<u8>>,
}

impl Stored {
    /// Gives fewer bytes only at the end of the file.
    pub async fn read(&self, host: &Host, offset: u64, length: usize) -> Result<Window> {
        let mut bytes = Window::default();
        if let Some(copy) = &self.copy {
            let rest = &copy[offset.min(copy.len() as u64) as usize..];
            bytes.extend(&rest[..length.min(rest.len())])?;
            return Ok(bytes);
        }
        while host.read(&self.entry, offset + bytes.len() as u64, length - bytes.len(), &mut bytes).await? > 0 {}
        Ok(bytes)
    }
}

pub enum Answer {
    Batch(Buffer),
    /// It is neither a read nor a failure.
    Other(Reply),
}

pub struct Decoder {
    task: Box<dyn PlugInTask>,
    host: Host,
}

impl Decoder {
    /// Fails if the host lacks the plug-in.
    pub async fn new(host: &Host, format: FileFormat) -> Result<Self> {
        let name = name_of(format);
        let Some(plug_in) = host.plug_in(name).await else {
            let option = NamedOption { text: format!("formats: [{name}]"), .."formats".into() };
            let advice =
                format!("Add import {{ {name} }} from \"tfdata-wasm/parquet\", and the option {}", option.text);
            let what = if format == FileFormat::Parquet { "a Parquet file" } else { "an Arrow file" };
            let error =
                error!(UnknownFormat, "this is {what}, which only a plug-in reads").with_reason(Reason::OtherFormat);
            return Err(error.with_advice(&advice).with_option(option));
        };
        Ok(Self { task: plug_in.start()?, host: host.clone() })
    }

    /// Sends a task or a command.
    pub async fn send(&mut self, file: &Stored, message: &impl Serialize) -> Result<Answer> {
        let mut answer = self.task.resume(&serde_json::to_vec(message).unwrap_or_default())?;
        loop {
            if answer.pop() == Some(BATCH) {
                return Ok(Answer::Batch(Buffer::from_vec(answer)));
            }
            answer = match serde_json::from_slice(&answer).map_err(|_| mismatch())? {
                Reply::Read { offset, length } => self.task.resume(&file.read(&self.host, offset, length).await?)?,
                Reply::Failure(failure) => return Err(error_of(failure)),
                other => return Ok(Answer::Other(other)),
            };
        }
    }
}

pub fn mismatch() -> Error {
    error!(Unsupported, "the plug-in in `formats` is from another version of tfdata-wasm").with_option("formats")
}

/// A task that describes the file.
pub fn task_for(format: FileFormat, file: &Entry, options: &Options) -> Task {
    Task {
        format,
        size: file.size,
        columns: None,
        omitted: Vec::new(),
        dictionaries: Vec::new(),
        buffer_bytes: if file.remote { REMOTE_BUFFER_BYTES } else { BUFFER_BYTES },
        block_limit: options.record_limit().max(MIN_BLOCK_LIMIT),
        row_limit: options.element_limit(),
        batch_rows: DEFAULT_ROWS,
    }
}

pub fn error_of(Failure { code, cause, offset, column }: Failure) -> Error {
    let limit = |reason, option: &str| {
        let advice = format!("If that is true, raise `{option}`");
        error!(Limit, "{cause}").with_reason(reason).with_advice(&advice).with_option(option)
    };
    let error = match code {
        Code::Truncated => error!(Truncated, "{cause}"),
        Code::Checksum => error!(Checksum, "{cause}"),
        Code::Malformed => error!(Malformed, "{cause}"),
        Code::Unsupported if column.is_some() && offset.is_none() => {
            error!(Unsupported, "{cause}").with_advice("Leave the column out with `drop`").with_option("drop")
        }
        Code::Unsupported => error!(Unsupported, "{cause}"),
        Code::BlockLimit => limit(Reason::RecordLimit, "limits.recordBytes"),
        Code::RowLimit => limit(Reason::ElementLimit, "limits.elementBytes"),
        Code::OutOfMemory => Error::out_of_memory(),
    };
    offset.into_iter().fold(error.in_field(&column.unwrap_or_default()), Error::at_offset)
}
