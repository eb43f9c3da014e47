//! Decides whether any element has a field that an option names.

use std::rc::Rc;

use arrow_schema::Field;
use futures_lite::StreamExt;

use super::paths::{for_each_name, may_appear, resolve};
use super::{Dataset, Decoding, Needs, Pass};
use crate::batch::BatchExt;
use crate::decode::closest_name;
use crate::error;
use crate::error::{Error, Reason, Result};
use crate::numbering::Numbering;
use crate::warning::Warning;

const MAX_SUGGESTIONS: usize = 10_000;

/// The names of the fields so far, one of which a misspelt name may have meant.
#[derive(Default)]
pub struct Suggestions {
    names: Vec<String>,
    numbers: Numbering,
}

impl Suggestions {
    pub fn add(&mut self, name: &str) {
        if self.names.len() < MAX_SUGGESTIONS {
            self.numbers.item(name.as_bytes(), &mut self.names, || name.to_owned());
        }
    }

    pub fn add_type(&mut self, element: &Field) {
        for_each_name(element, &mut |name| self.add(name));
    }

    pub fn closest(&self, name: &str) -> Option<String> {
        closest_name(name, self.names.clone())
    }
}

/// Follows one pass over a dataset. A field that any element of the source has is not misspelt, even if a selection
/// lacks it.
pub struct NameCheck {
    dataset: Rc<Dataset>,
    name: String,
    is_settled: bool,
    has_elements: bool,
    suggestions: Suggestions,
}

impl NameCheck {
    /// Fails if the declared type already rules the name out.
    pub fn new(dataset: &Rc<Dataset>, name: &str) -> Result<Self> {
        let (declared, mut suggestions) = (dataset.declared()?, Suggestions::default());
        let is_settled = resolve(&declared, name).is_some();
        suggestions.add_type(&declared);
        let check =
            Self { dataset: dataset.clone(), name: name.to_owned(), is_settled, has_elements: false, suggestions };
        if is_settled || may_appear(&declared, name) { Ok(check) } else { Err(check.fault()) }
    }

    /// Adds a name that was met elsewhere to those that may be suggested.
    pub fn suggest(&mut self, name: Option<String>) {
        name.iter().for_each(|name| self.suggestions.add(name));
    }

    /// Takes the type of a batch. If that lacks the field, it reads ahead, so that no element is given before a fault.
    pub async fn note(&mut self, pass: &Pass, element: &Field) -> Result<()> {
        self.add(element);
        let (source, projection) = (self.dataset.source.clone(), self.dataset.projection.clone());
        let properties = source.properties();
        if self.is_settled || properties.is_stream || properties.is_shard {
            return Ok(());
        }
        let ignoring_warnings = Decoding { on_warning: Some(Rc::new(drop)), ..projection.decoding(&*source) };
        let mut batches =
            source.clone().read(Pass { written: None, ..pass.needing(Needs::Everything) }, ignoring_warnings);
        while !self.is_settled
            && let Some(batch) = batches.try_next().await?
        {
            self.add(&projection.apply(batch.elements()?, &*source)?.field);
        }
        if self.is_settled { Ok(()) } else { Err(self.fault()) }
    }

    /// Ends the pass. Another shard may have what this one lacks, and one task of many must not fail on a rare field.
    pub async fn finish(self, pass: &Pass) -> Result<()> {
        if self.is_settled || !self.has_elements {
            return Ok(());
        }
        let fault = self.fault();
        if !self.dataset.source.properties().is_shard {
            return Err(fault);
        }
        pass.host.warn(Warning { message: format!("In this shard, {fault}."), ..fault.into() }).await;
        Ok(())
    }

    fn add(&mut self, element: &Field) {
        self.has_elements = true;
        self.is_settled = self.is_settled || resolve(element, &self.name).is_some();
        if !self.is_settled {
            self.suggestions.add_type(element);
        }
    }

    fn fault(&self) -> Error {
        let closest = self.suggestions.closest(&self.name);
        let hint = closest.map(|closest| format!(". The closest name is \"{closest}\"")).unwrap_or_default();
        error!(InvalidArgument, "no element has the field \"{}\"{hint}", self.name)
            .with_reason(Reason::UnknownField)
            .in_field(&self.name)
    }
}
