//! The one error type, which JavaScript sees as `TfDataError`.

use std::fmt;

use serde::{Deserialize, Serialize};

pub use crate::reason::Reason;

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Code {
    UnknownFormat,
    Truncated,
    Checksum,
    Malformed,
    Mismatch,
    Incomplete,
    Unsupported,
    Limit,
    InvalidArgument,
}

/// Boxed, so that a `Result` in a hot loop stays small.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Error(Box<Detail>);

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Detail {
    pub code: Code,
    pub reason: Option<Reason>,
    /// What is wrong. The remedy and the place are kept apart, in the fields below.
    pub cause: String,
    /// The remedy, in terms of the library's options. The command and the viewer replace it with their own.
    pub advice: Option<String>,
    /// The paths or patterns that could be opened instead.
    pub choices: Option<Vec<String>>,
    pub path: Option<String>,
    pub offset: Option<u64>,
    pub record: Option<u64>,
    pub field: Option<String>,
}

/// `error!(Malformed, "a length of {length} …")` makes an [`Error`].
#[macro_export]
macro_rules! error {
    ($code:ident, $($cause:tt)+) => {
        $crate::error::Error::new($crate::error::Code::$code, format_args!($($cause)+))
    };
}

/// Returns early with an [`error!`].
#[macro_export]
macro_rules! bail {
    ($($error:tt)+) => {
        return Err($crate::error!($($error)+))
    };
}

impl Error {
    #[cold]
    #[inline(never)]
    pub fn new(code: Code, cause: fmt::Arguments) -> Self {
        Self(Box::new(Detail {
            code,
            reason: None,
            cause: fmt::format(cause),
            advice: None,
            choices: None,
            path: None,
            offset: None,
            record: None,
            field: None,
        }))
    }

    pub fn out_of_memory() -> Self {
        error!(Limit, "the data does not fit in WebAssembly's memory")
            .with_reason(Reason::OutOfMemory)
            .with_advice("Work with smaller batches or elements")
    }

    /// Such an error says nothing of the file, so it is never skipped as damage.
    pub fn is_out_of_memory(&self) -> bool {
        self.reason == Some(Reason::OutOfMemory)
    }

    pub fn in_file(mut self, path: &str) -> Self {
        self.0.path = Some(path.to_owned());
        self
    }

    pub fn at_offset(mut self, offset: u64) -> Self {
        self.0.offset = Some(offset);
        self
    }

    pub fn at_record(mut self, record: u64) -> Self {
        self.0.record = Some(record);
        self
    }

    /// Puts a name or an `[index]` in front of the field path, as the error travels outward.
    pub fn in_field(mut self, outer: &str) -> Self {
        self.0.field = Some(match self.0.field.take() {
            Some(inner) if outer.is_empty() || inner.starts_with('[') => format!("{outer}{inner}"),
            Some(inner) => format!("{outer}.{inner}"),
            None if outer.is_empty() => return self,
            None => outer.to_owned(),
        });
        self
    }

    pub fn with_reason(mut self, reason: Reason) -> Self {
        self.0.reason = Some(reason);
        self
    }

    /// Adds a sentence, without its full stop, to the advice.
    pub fn with_advice(mut self, advice: &str) -> Self {
        self.0.advice =
            Some(self.0.advice.take().map_or_else(|| advice.to_owned(), |first| format!("{first}. {advice}")));
        self
    }

    pub fn with_choices(mut self, choices: Vec<String>) -> Self {
        self.0.choices = Some(choices);
        self
    }
}

/// Formats the first few names, in quotes, for a message.
pub fn quoted_list(names: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    const SHOWN: usize = 12;
    let mut names = names.into_iter();
    let shown = names.by_ref().take(SHOWN).map(|name| format!("\"{}\"", name.as_ref())).collect::<Vec<_>>().join(", ");
    match names.count() {
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}

impl std::ops::Deref for Error {
    type Target = Detail;

    fn deref(&self) -> &Detail {
        &self.0
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if let Some(path) = self.path.as_ref().filter(|path| !path.is_empty()) {
            write!(f, "{path}: ")?;
        }
        match (self.record, self.offset) {
            (Some(record), Some(offset)) => write!(f, "record {record} at byte {offset}: ")?,
            (Some(record), None) => write!(f, "record {record}: ")?,
            (None, Some(offset)) => write!(f, "at byte {offset}: ")?,
            (None, None) => {}
        }
        if let Some(field) = &self.field {
            write!(f, "{field}: ")?;
        }
        f.write_str(&self.cause)?;
        self.advice.iter().try_for_each(|advice| write!(f, ". {advice}"))
    }
}

impl std::error::Error for Error {}

impl From<std::collections::TryReserveError> for Error {
    fn from(_: std::collections::TryReserveError) -> Self {
        Self::out_of_memory()
    }
}
