//! Lets several threads infer the schema of a [`TextSource`], and lets it take one that was inferred elsewhere.

use std::rc::Rc;

use arrow_array::RecordBatch;

use super::rows::Extent;
use super::{Inspector, Row, TextSource, scan};
use crate::batch::BatchExt;
use crate::dataset::{Batches, Inspection, Pass, generate};
use crate::error::{Error, Result};
use crate::source::Pending;

impl TextSource {
    fn absorb(&self, findings: &[&str]) -> Result<Box<dyn Inspector>> {
        let mut inspector = self.syntax.clone().inspector();
        findings.iter().try_for_each(|each| inspector.absorb(each))?;
        Ok(inspector)
    }
}

impl Inspection for TextSource {
    fn rows(self: Rc<Self>, pass: Pass) -> Batches {
        generate(async move |output| scan::run_unchecked(&self, &pass, output).await)
    }

    fn prepare<'a>(&'a self, pass: &'a Pass, rows: &'a RecordBatch) -> Pending<'a, ()> {
        Box::pin(async move {
            let mut ids: Vec<_> = (0..rows.num_rows()).filter_map(|row| Some(rows.location(row)?.file)).collect();
            ids.dedup();
            for id in ids.into_iter().filter(|id| self.syntax.lacks_header(*id)) {
                let file = self.files.iter().find(|file| file.entry.id == id).ok_or_else(Error::file_changed)?;
                file.open(&pass.host, &*self.syntax, &self.options, Extent::Whole).await?;
            }
            Ok(())
        })
    }

    fn inspect(&self, rows: &RecordBatch) -> Result<String> {
        let (mut inspector, records) = (self.syntax.clone().inspector(), rows.records()?.values);
        for position in 0..rows.num_rows() {
            inspector.add(Row::at(rows.location(position).unwrap_or_default(), records.get(position)))?;
        }
        inspector.findings()
    }

    fn merge(&self, findings: &[String]) -> Result<String> {
        self.absorb(&findings.iter().map(String::as_str).collect::<Vec<_>>())?.findings()
    }

    fn conclude<'a>(&'a self, pass: &'a Pass, findings: &'a str) -> Pending<'a, ()> {
        Box::pin(async move {
            self.set_schema(&pass.host, self.absorb(&[findings])?.finish()?).await;
            Ok(())
        })
    }

    fn can_be_divided(&self) -> bool {
        // The schema of a shard is that of all the rows.
        self.known_schema().is_none() && self.is_local() && self.options.shard.is_none()
    }

    fn export(&self) -> Result<String> {
        self.known_schema().ok_or_else(Error::file_changed)?.export()
    }

    fn import(&self, schema: &str) -> Result<()> {
        // A spec says more than any inferred schema.
        if self.options.spec.is_none() {
            self.schema.replace(Some(self.syntax.clone().import(schema)?));
        }
        Ok(())
    }
}
