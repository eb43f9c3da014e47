//! Decodes only the fields that a condition names, and reports a name or a kind of value that the dataset lacks.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use arrow_array::RecordBatch;
use futures_lite::StreamExt;

use super::check::Check;
use super::named_field::Naming;
use super::{Condition, NamedField};
use crate::batch::nodes::nodes;
use crate::batch::{BatchExt, View};
use crate::dataset::paths::has_parts;
use crate::dataset::{Batches, Dataset, Decoding, MessagePath, Needs, Pass};
use crate::error::Result;
use crate::warning::Warning;

/// One pass over a dataset. A field that any element of the source has is not misspelt, even if the dataset lacks it.
pub struct Reader {
    dataset: Rc<Dataset>,
    pass: Pass,
    condition: Rc<Condition>,
    naming: Naming,
    /// For each name, what the message type says of it, if the elements are messages.
    messages: Vec<Option<MessagePath>>,
    decoding: Decoding,
    batches: Batches,
    check: Rc<RefCell<Check>>,
    /// Whether the check has been settled, or its fault reported.
    is_concluded: bool,
    is_empty: bool,
}

/// Counts among the pass's open checks for as long as it lives.
pub struct OpenCheck(Rc<Cell<u32>>);

impl Drop for OpenCheck {
    fn drop(&mut self) {
        self.0.update(|count| count - 1);
    }
}

impl Reader {
    pub fn new(dataset: &Rc<Dataset>, pass: &Pass, condition: &Rc<Condition>) -> Result<Self> {
        let (source, pass) = (&dataset.source, pass.needing(Needs::Everything));
        let declared = source.declared(None)?;
        let naming = Naming { is_sequence: has_parts(&declared) };
        let messages: Vec<_> = condition.names.iter().map(|name| source.message_path(&name.text)).collect();
        let check = Rc::new(RefCell::new(Check::new(condition, &declared, naming, &messages)?));
        // A decoder knows the names of the features that it skips, and suggests one for each name that it never finds.
        let informed = check.clone();
        let on_warning = move |warning: Warning| {
            warning.choices.iter().flatten().for_each(|name| informed.borrow_mut().note_field(name, None));
        };
        let select = Some(condition.names.iter().map(|name| name.text.clone()).collect());
        let decoding = Decoding { select, on_warning: Some(Rc::new(on_warning)), ..Decoding::default() };
        let batches = source.clone().decode(pass.clone(), dataset.stored(pass.clone()), decoding.clone());
        let (dataset, condition, is_concluded) = (dataset.clone(), condition.clone(), check.borrow().is_settled());
        Ok(Self { dataset, pass, condition, naming, messages, decoding, batches, check, is_concluded, is_empty: true })
    }

    /// The next stored batch, with an `element` column that has at least the named fields.
    pub async fn next(&mut self) -> Result<Option<RecordBatch>> {
        let batch = self.batches.try_next().await?;
        match &batch {
            Some(batch) => self.note(batch)?,
            None => self.conclude(self.dataset.is_selection() && self.can_read_ahead()).await?,
        }
        Ok(batch)
    }

    /// One item for each of the condition's names.
    pub fn fields<'a>(&'a self, elements: &'a View) -> Vec<NamedField<'a>> {
        let (nodes, names) = (nodes(elements), self.condition.names.iter().zip(&self.messages));
        names.map(|(name, message)| NamedField::new(&name.text, &nodes, self.naming, message.as_ref())).collect()
    }

    /// Reads ahead until the check is settled, where that is possible, so that no element is given before a fault.
    pub async fn confirm(&mut self) -> Result<()> {
        if self.can_read_ahead() { self.conclude(true).await } else { Ok(()) }
    }

    /// This is held while a batch is handed on, so that whoever stops at that batch reads on and meets the fault.
    pub fn open_check(&self) -> Option<OpenCheck> {
        (!self.is_concluded).then(|| {
            self.pass.open_checks.update(|count| count + 1);
            OpenCheck(self.pass.open_checks.clone())
        })
    }

    /// A stream cannot be read twice, and a shard is not read twice for the sake of a warning.
    fn can_read_ahead(&self) -> bool {
        let properties = self.dataset.source.properties();
        !properties.is_stream && !properties.is_shard
    }

    fn note(&mut self, batch: &RecordBatch) -> Result<()> {
        self.is_empty = false;
        if !self.is_concluded {
            let mut check = self.check.borrow_mut();
            check.note_type(&batch.elements()?.field, "", false);
            self.is_concluded = check.is_settled();
        }
        Ok(())
    }

    async fn conclude(&mut self, reads_source: bool) -> Result<()> {
        let source = self.dataset.source.clone();
        if reads_source && !self.is_concluded {
            let stored = source.clone().stored(self.pass.clone());
            let mut batches = source.clone().decode(self.pass.clone(), stored, self.decoding.clone());
            while !self.is_concluded
                && let Some(batch) = batches.try_next().await?
            {
                self.note(&batch)?;
            }
        }
        if std::mem::replace(&mut self.is_concluded, true) || self.is_empty {
            return Ok(());
        }
        let Some(fault) = self.check.borrow().fault() else { return Ok(()) };
        let message = self.check.borrow().unknown_name().and_then(|name| self.messages[name].as_ref());
        if !source.properties().is_shard || message.is_some_and(|path| path.exists == Some(false)) {
            return Err(fault);
        }
        // Another shard may have what this one lacks, and one task of many must not fail on a rare field.
        self.pass.host.warn(Warning { message: format!("In this shard, {fault}."), ..fault.into() }).await;
        Ok(())
    }
}
