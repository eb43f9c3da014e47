//! Decodes records that JavaScript has selected or reordered, as a pass would have decoded them.

use std::rc::Rc;

use super::Dataset;
use crate::chunk::ChunkBuilder;
use crate::container::Records;
use crate::decode::{Declarations, Declared, record_kind};
use crate::error::Result;
use crate::warning::Warning;

/// Small records can decode to large elements, so a chunk that is not a batch ends at this size.
const MAX_CHUNK_BYTES: u64 = 16 << 20;

pub struct RecordDecoder {
    pub chunk: ChunkBuilder,
    records_per_element: usize,
    first_warning: Option<Warning>,
}

impl RecordDecoder {
    /// `select` and `declarations` replace those that the dataset was opened with.
    pub fn new(Dataset { plan, .. }: &Dataset, select: Option<&[String]>, declarations: Option<Declarations>) -> Self {
        let content = declarations.map_or(plan.content.clone(), |declarations| {
            let kind = plan.content.name().and_then(record_kind).filter(|_| declarations.keeps_others);
            Rc::new(Declared { declarations: Rc::new(declarations), others: kind.map(|kind| (kind.content)(false)) })
        });
        let chunk = ChunkBuilder::new(content.decoder(select), plan.options.element_limit());
        Self { chunk, records_per_element: content.records_per_element(), first_warning: None }
    }

    /// Adds the records that lie between consecutive `bounds` in `window`, or only some unless they are for a batch.
    /// The `record` of an error is the position within the element.
    pub fn push(&mut self, window: &[u8], bounds: &[u32], is_batch: bool) -> Result<()> {
        let spans: Vec<_> = bounds.windows(2).map(|pair| pair[0] as usize..pair[1] as usize).collect();
        for spans in spans.chunks(self.records_per_element) {
            let pushed = self.chunk.push(Records { window, spans });
            if let Some(warning) = pushed.map_err(|(record, error)| error.at_record(record as u64))? {
                self.first_warning.get_or_insert(warning.into());
            }
            if !is_batch && self.chunk.bytes() >= MAX_CHUNK_BYTES {
                break;
            }
        }
        Ok(())
    }

    pub fn warnings(&mut self) -> Vec<Warning> {
        let mut warnings = self.chunk.final_warnings();
        warnings.extend(self.first_warning.take());
        warnings
    }
}
