//! Records that the host decodes with a message type, which may be one from another library.

use std::cell::OnceCell;
use std::rc::Rc;

use arrow_schema::{Field, FieldRef};
use futures_lite::StreamExt;

use super::descriptor::{MessageField, element_type, expand, look_up};
use crate::batch::{self, BatchExt, ELEMENT, Location};
use crate::container::Storage;
use crate::dataset::derived::renumber;
use crate::dataset::{
    Batches, Decoding, Description, IndexCache, MessagePath, Needs, Pass, Properties, Source, count_rows, forward,
    generate,
};
use crate::error::{Error, Result};
use crate::source::{Function, Pending};

pub struct Messages {
    /// Gives each record as bytes.
    records: Rc<dyn Source>,
    type_name: String,
    types: Rc<[Vec<MessageField>]>,
    /// Answers a batch with its messages. It stops before one that does not decode, and fails if that is the first.
    decode: Function,
    /// Answers a batch with whether each record decodes, and reports those that do not. It fails at one instead, unless
    /// the pass skips damage.
    validate: Function,
    declared: OnceCell<FieldRef>,
    /// If damage is skipped, the indexes that the valid messages have among the records.
    valid: IndexCache,
}

impl Messages {
    pub fn new(
        records: Rc<dyn Source>,
        type_name: String,
        types: Rc<[Vec<MessageField>]>,
        decode: Function,
        validate: Function,
    ) -> Self {
        Self { records, type_name, types, decode, validate, declared: OnceCell::new(), valid: IndexCache::default() }
    }

    fn skips_damage(&self, pass: &Pass) -> bool {
        pass.verifies || self.records.properties().skips_damage
    }

    fn valid_records(self: Rc<Self>, pass: Pass) -> Batches {
        generate(async move |output| {
            let mut batches = self.records.clone().stored(pass.needing(Needs::Everything));
            while let Some(batch) = batches.try_next().await? {
                let valid = pass.host.test(self.validate, 0, &batch).await?;
                if valid.count_set_bits() > 0 {
                    output.emit(batch::filter(&batch, &valid)?).await;
                }
            }
            Ok(())
        })
    }
}

impl Source for Messages {
    fn describe(&self) -> Description {
        self.records.describe()
    }

    fn properties(&self) -> Properties {
        Properties { has_sorted_keys: false, applies_select: false, ..self.records.properties() }
    }

    fn declared(&self, _select: Option<&[String]>) -> Result<FieldRef> {
        Ok(self.declared.get_or_init(|| element_type(&self.types).with_name(ELEMENT).into()).clone())
    }

    fn expand(&self, declared: &Field, found: &Field) -> Field {
        expand(&self.types, declared, found)
    }

    fn message_type(&self) -> Option<&str> {
        Some(&self.type_name)
    }

    fn message_path(&self, path: &str) -> Option<MessagePath> {
        Some(look_up(&self.types, path))
    }

    fn stored(self: Rc<Self>, pass: Pass) -> Batches {
        if pass.keeps_unreadable || !pass.validates && !self.skips_damage(&pass) {
            return self.records.clone().stored(pass);
        }
        // An element that is skipped as damage has no index.
        renumber(self.valid_records(pass), 0)
    }

    fn decode(self: Rc<Self>, pass: Pass, mut stored: Batches, _decoding: Decoding) -> Batches {
        generate(async move |output| {
            while let Some(batch) = stored.try_next().await? {
                let mut done = 0;
                while done < batch.num_rows() {
                    let rest = batch::slice(&batch, done..batch.num_rows())?;
                    for messages in pass.host.call(self.decode, 0, Some(rest)).await? {
                        let rows = batch::slice(&batch, done..done + messages.len())?;
                        done += messages.len();
                        output.emit(rows.with(messages.named(ELEMENT))?).await;
                    }
                }
            }
            Ok(())
        })
    }

    fn locate(&self, location: Location, error: Error) -> Error {
        self.records.locate(location, error)
    }

    fn count(self: Rc<Self>, pass: Pass) -> Pending<'static, u64> {
        if self.skips_damage(&pass) {
            Box::pin(count_rows(self.valid_records(pass)))
        } else {
            self.records.clone().count(pass)
        }
    }

    fn get(self: Rc<Self>, pass: Pass, index: u64, decoding: Option<Decoding>) -> Batches {
        generate(async move |output| {
            let valid_records = |pass| self.clone().valid_records(pass);
            let index =
                if self.skips_damage(&pass) { self.valid.get(index, &pass, valid_records).await? } else { Some(index) };
            let Some(index) = index else { return Ok(()) };
            let stored = self.records.clone().get(pass.clone(), index, None);
            forward(
                decoding
                    .into_iter()
                    .fold(stored, |stored, decoding| self.clone().decode(pass.clone(), stored, decoding)),
                &output,
            )
            .await
        })
    }

    fn storage(&self) -> Vec<Storage> {
        self.records.storage()
    }

    fn release_caches(&self) {
        self.records.release_caches();
    }
}
