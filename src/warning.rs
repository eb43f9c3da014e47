//! Something that a user should know about a dataset that can nevertheless be read.

use serde::Serialize;

use crate::error::{Error, NamedOption, Reason};

/// JavaScript sees this as an entry of `dataset.warningDetails`.
#[derive(Clone, Debug, Serialize)]
pub struct Warning {
    pub reason: Option<Reason>,
    /// One or more complete sentences, which end with the advice if there is any.
    pub message: String,
    pub advice: Option<String>,
    /// The options that the message names.
    pub options: Option<Vec<NamedOption>>,
    /// The names that the user may have meant.
    pub choices: Option<Vec<String>>,
    pub path: Option<String>,
    pub field: Option<String>,
}

impl Warning {
    pub fn new(reason: Reason, message: impl Into<String>) -> Self {
        Self {
            reason: Some(reason),
            message: message.into(),
            advice: None,
            options: None,
            choices: None,
            path: None,
            field: None,
        }
    }

    /// Appends a sentence that gives the remedy in terms of the library's options.
    pub fn with_advice(self, advice: &str) -> Self {
        Self { message: format!("{} {advice}", self.message), advice: Some(advice.to_owned()), ..self }
    }

    pub fn with_option(mut self, option: impl Into<NamedOption>) -> Self {
        self.options.get_or_insert_default().push(option.into());
        self
    }

    pub fn about_file(self, path: &str) -> Self {
        Self { path: Some(path.to_owned()), ..self }
    }

    pub fn about_field(self, field: &str) -> Self {
        Self { field: Some(field.to_owned()), ..self }
    }
}

/// Some findings are errors when a dataset is verified, and only warnings when it is read.
impl From<Error> for Warning {
    fn from(error: Error) -> Self {
        let (options, path, field) = (error.options.clone(), error.path.clone(), error.field.clone());
        let advice = error.advice.as_ref().map(|advice| format!("{advice}."));
        Self { reason: error.reason, message: format!("{error}."), advice, options, choices: None, path, field }
    }
}
