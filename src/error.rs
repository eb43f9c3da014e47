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
    Io,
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
    /// The options that `cause` and `advice` name.
    pub options: Option<Vec<NamedOption>>,
    /// The paths or patterns that could be opened instead.
    pub choices: Option<Vec<String>>,
    pub path: Option<String>,
    pub offset: Option<u64>,
    pub record: Option<u64>,
    /// In a text file. Both count from 1.
    pub line: Option<u64>,
    pub column: Option<u64>,
    /// The position in the dataset of an element that could not be written.
    pub element: Option<u64>,
    pub field: Option<String>,
    /// The record is whole and valid, and only needs to be read as another kind. It is never skipped as damage.
    #[serde(skip)]
    pub is_valid_record: bool,
    /// The message calls `element` a row, as `writeTfRecord` calls the items that it is given.
    #[serde(skip)]
    pub is_row: bool,
}

/// An option that a message names. The command replaces `text` with its flag.
///
/// A bare name stands in backticks, so `"drop".into()` goes with the advice ``Leave it out with `drop` ``.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct NamedOption {
    pub name: String,
    /// The value that the message proposes, if it does.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub value: Option<String>,
    /// The entry that gets the value, where the option is an object such as `features`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub key: Option<String>,
    /// The words that stand for the option in the message.
    pub text: String,
}

impl NamedOption {
    /// Proposes a value for an option, or for one `key` of it. The message must contain the result's `text`.
    pub fn set_to(name: &str, value: &str, key: Option<&str>) -> Self {
        let is_identifier = |key: &str| {
            key.starts_with(|first: char| !first.is_ascii_digit())
                && key.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
        };
        let text = match key {
            Some(key) if is_identifier(key) => format!("{name}: {{ {key}: \"{value}\" }}"),
            Some(key) => format!("{name}: {{ \"{key}\": \"{value}\" }}"),
            None => format!("{name}: \"{value}\""),
        };
        Self { name: name.to_owned(), value: Some(value.to_owned()), key: key.map(str::to_owned), text }
    }

    /// For advice that says to "skip the damage".
    pub fn skip_damage() -> Self {
        Self { text: "skip the damage".to_owned(), ..Self::set_to("onDamage", "skip", None) }
    }
}

impl From<&str> for NamedOption {
    fn from(name: &str) -> Self {
        Self { name: name.to_owned(), value: None, key: None, text: format!("`{name}`") }
    }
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
            options: None,
            choices: None,
            path: None,
            offset: None,
            record: None,
            line: None,
            column: None,
            element: None,
            field: None,
            is_valid_record: false,
            is_row: false,
        }))
    }

    pub fn out_of_memory() -> Self {
        error!(Limit, "the data does not fit in WebAssembly's memory")
            .with_reason(Reason::OutOfMemory)
            .with_advice("Work with smaller batches or elements")
    }

    pub fn file_changed() -> Self {
        error!(Io, "the data has changed since the first pass").with_reason(Reason::FileChanged)
    }

    /// Such an error says nothing of the file, so it is never skipped as damage.
    pub fn is_out_of_memory(&self) -> bool {
        self.reason == Some(Reason::OutOfMemory)
    }

    pub fn about_valid_record(mut self) -> Self {
        self.0.is_valid_record = true;
        self
    }

    pub fn about_row(mut self) -> Self {
        self.0.is_row = true;
        self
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

    pub fn at_line(mut self, line: u64) -> Self {
        self.0.line = Some(line);
        self
    }

    pub fn at_column(mut self, column: u64) -> Self {
        self.0.column = Some(column);
        self
    }

    pub fn in_element(mut self, element: u64) -> Self {
        self.0.element = Some(element);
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

    /// Records that the cause or the advice names this option.
    pub fn with_option(mut self, option: impl Into<NamedOption>) -> Self {
        self.0.options.get_or_insert_default().push(option.into());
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
        // These are about an argument and not about a location in the data, so the cause names the offset or the field.
        let is_located =
            !matches!(self.reason, Some(Reason::InvalidCondition | Reason::UnknownField | Reason::UnevenSplit));
        match (self.record, self.offset.filter(|_| is_located)) {
            _ if let (Some(line), Some(column)) = (self.line, self.column) => {
                write!(f, "line {line}, column {column}: ")?
            }
            _ if let Some(line) = self.line => write!(f, "line {line}: ")?,
            (Some(record), _) if let Some(element) = self.element => {
                write!(f, "record {record}, which is element {element}: ")?
            }
            _ if let Some(row) = self.element.filter(|_| self.is_row) => write!(f, "row {row}: ")?,
            _ if let Some(element) = self.element => write!(f, "element {element}: ")?,
            (Some(record), Some(offset)) => write!(f, "record {record} at byte {offset}: ")?,
            (Some(record), None) => write!(f, "record {record}: ")?,
            (None, Some(offset)) => write!(f, "at byte {offset}: ")?,
            (None, None) => {}
        }
        if let Some(field) = self.field.as_ref().filter(|_| is_located) {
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
