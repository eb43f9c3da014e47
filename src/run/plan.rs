//! The first pass for a format that has a [`Plan`].

use std::cell::{Cell, Ref, RefCell};
use std::rc::Rc;

use arrow_array::RecordBatch;
use arrow_array::cast::AsArray;
use arrow_array::types::UInt32Type;
use futures_lite::{StreamExt, stream};

use crate::batch::RowResult;
use crate::dataset::{Batches, Dataset, MAX_BUFFERED_BYTES, PART, Pass, Spool};
use crate::error;
use crate::error::Result;
use crate::format::{Input, Plan};

/// Numbers the parts of the output for a plan. They are read in the order in which they are then written.
pub struct Planner {
    plan: RefCell<Box<dyn Plan>>,
    parts_read: Cell<usize>,
}

/// What one first pass reads.
pub struct Reading<'a> {
    pub pass: &'a Pass,
    pub input: Input,
    /// The rows of all the `parts`.
    pub rows: &'a Rc<Dataset>,
    pub parts: &'a [Rc<Dataset>],
    /// Makes the batches that are going to be written, unless another task writes them.
    pub read: Option<&'a dyn Fn() -> Batches>,
}

impl Planner {
    pub fn new(plan: Box<dyn Plan>) -> Self {
        Self { plan: RefCell::new(plan), parts_read: Cell::new(0) }
    }

    /// Shows every batch to `infer` and to the plan. Returns the batches if they fit in memory or cannot be read again.
    pub async fn read(
        &self,
        Reading { pass, input, rows, parts, read }: Reading<'_>,
        infer: &mut dyn FnMut(&RecordBatch) -> Result<()>,
    ) -> Result<Option<Batches>> {
        let is_stream = rows.source.properties().is_stream;
        if is_stream && read.is_none() {
            let error = error!(InvalidArgument, "this format reads each split twice, which a stream does not allow");
            return Err(error.with_advice("Write the stream by itself, or save it first"));
        }
        let batches_of = |dataset: &Rc<Dataset>| match input {
            Input::Records => dataset.stored(pass.clone()),
            _ => dataset.read(pass.clone(), None),
        };
        let first = self.parts_read.replace(self.parts_read.get() + parts.len());
        let mut show = |batch: &RecordBatch, is_written: bool| -> RowResult<()> {
            infer(batch)?;
            let position_of =
                |number| parts.iter().position(|part| part.part_of.as_ref().is_some_and(|(_, own)| *own == number));
            let destinations = match batch.column_by_name(PART).filter(|_| parts.len() > 1) {
                _ if !is_written => vec![None; batch.num_rows()],
                Some(numbers) => {
                    let numbers = numbers.as_primitive::<UInt32Type>().values();
                    numbers.iter().map(|number| Some(first + position_of(*number)?)).collect()
                }
                None => vec![Some(first); batch.num_rows()],
            };
            self.plan.borrow_mut().add(batch, &destinations)
        };
        if let Some(whole) = rows.whole.as_ref().filter(|_| !is_stream) {
            read_all(pass, whole, batches_of(whole), None, &mut |batch| show(batch, false)).await?;
        }
        let batches = read.map_or_else(|| batches_of(rows), |read| read());
        read_all(pass, rows, batches, is_stream.then(|| Spool::new(&pass.host)), &mut |batch| show(batch, true)).await
    }

    pub fn plan(&self) -> Ref<'_, Box<dyn Plan>> {
        self.plan.borrow()
    }
}

async fn read_all(
    pass: &Pass,
    dataset: &Dataset,
    mut batches: Batches,
    mut spool: Option<Spool>,
    show: &mut dyn FnMut(&RecordBatch) -> RowResult<()>,
) -> Result<Option<Batches>> {
    let (mut position, mut bytes, mut buffered) = (0, 0_usize, Some(Vec::new()));
    while let Some(batch) = batches.try_next().await? {
        if let Err(error) = show(&batch) {
            return Err(dataset.locate(pass, &batch, position, error).await);
        }
        position += batch.num_rows() as u64;
        bytes = bytes.saturating_add(batch.get_array_memory_size());
        buffered.take_if(|_| bytes > MAX_BUFFERED_BYTES);
        match &mut spool {
            Some(spool) => spool.push(batch).await?,
            None => buffered.iter_mut().for_each(|buffered| buffered.push(Ok(batch.clone()))),
        }
    }
    Ok(spool.map(Spool::into_batches).or_else(|| Some(Box::pin(stream::iter(buffered?)) as Batches)))
}
