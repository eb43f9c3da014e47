//! One reading of the rows of a [`TextSource`], which gives them as stored batches.

use super::rows::{Extent, TextFile};
use super::{Row, TextSource};
use crate::batch::{Column, DEFAULT_BYTES, DEFAULT_ROWS, Location, Locations, RECORDS, batch_of};
use crate::container::tfrecord::Checkpoint;
use crate::dataset::{Emitter, Needs, Pass};
use crate::error::{Error, Result};
use crate::source::Request;
use crate::tensor::{DType, Items};

/// Says whether a row is valid.
type Check = Box<dyn FnMut(Row) -> Result<()>>;

struct Scan<'a> {
    source: &'a TextSource,
    pass: &'a Pass,
    output: Emitter,
    skips_damage: bool,
    check: Option<Check>,
    /// The only element to give, by its position before any stride.
    wanted: Option<u64>,
    /// The position of the next element, before any stride.
    position: u64,
    records: Items,
    locations: Locations,
}

/// Emits all the rows, or only the one at `index`.
pub async fn run(source: &TextSource, pass: &Pass, index: Option<u64>, output: Emitter) -> Result<()> {
    let skips_damage = pass.verifies || source.options.skip_damage;
    scan(source, pass, index, check_for(source, pass, skips_damage).await?, output).await
}

/// Emits all the rows, whether or not they are valid.
pub async fn run_unchecked(source: &TextSource, pass: &Pass, output: Emitter) -> Result<()> {
    scan(source, pass, None, None, output).await
}

async fn scan(
    source: &TextSource,
    pass: &Pass,
    index: Option<u64>,
    check: Option<Check>,
    output: Emitter,
) -> Result<()> {
    let skips_damage = pass.verifies || source.options.skip_damage;
    let wanted = index.map(|index| index.saturating_mul(source.stride.1).saturating_add(source.stride.0));
    let (records, locations) = Default::default();
    let mut scan = Scan { source, pass, output, skips_damage, check, wanted, position: 0, records, locations };
    if wanted.is_none() {
        pass.host.request(Request::BeginPass).await;
    }
    let outcome = scan.read_files().await;
    // The rows before an error are still delivered.
    scan.deliver().await?;
    outcome
}

async fn check_for(source: &TextSource, pass: &Pass, skips_damage: bool) -> Result<Option<Check>> {
    if skips_damage {
        // A row that cannot be decoded has no index, so every row is decoded on the way.
        let select = source.options.select.as_deref().filter(|_| !pass.verifies);
        let (mut decoder, mut rows) = (source.settle(pass).await?.decoder(select, None)?, 0);
        return Ok(Some(Box::new(move |row| {
            decoder.push(row, rows)?;
            rows = (rows + 1) % 64;
            if rows == 0 { decoder.take(64).map(drop) } else { Ok(()) }
        })));
    }
    // A stream must be inspected before its start is gone.
    if source.is_stream() && pass.needs != Needs::Count {
        source.settle(pass).await?;
    }
    // Text has no checksums, so only parsing shows that what is counted or copied are rows.
    let mut inspector = source.syntax.clone().inspector();
    Ok((pass.validates || pass.needs == Needs::Count).then(|| Box::new(move |row: Row| inspector.add(row)) as Check))
}

impl Scan<'_> {
    async fn read_files(&mut self) -> Result<()> {
        for error in &self.source.missing {
            self.report(error.clone()).await?;
        }
        let files: Vec<_> = self.source.own_files().collect();
        let is_before = |file: &&TextFile| file.elements_before.get().is_some_and(|count| Some(count) <= self.wanted);
        let first = files.iter().rposition(is_before);
        self.position = first.and_then(|first| files[first].elements_before.get()).unwrap_or(0);
        for file in &files[first.unwrap_or(0)..] {
            if self.is_done() {
                break;
            }
            if let Err(error) = self.read_file(file).await {
                self.report(error).await?;
            }
        }
        Ok(())
    }

    async fn read_file(&mut self, file: &TextFile) -> Result<()> {
        let (host, source, before) = (&self.pass.host, self.source, self.position);
        // Verifying may number the elements differently from other passes.
        let is_indexing = !self.pass.verifies;
        if is_indexing {
            file.elements_before.set(Some(before));
        }
        let extent = self.wanted.map_or(Extent::Whole, |wanted| Extent::Near(wanted - before));
        let mut reader = file.open(host, &*source.syntax, &source.options, extent).await?;
        self.position += reader.first_element;
        while !self.is_done() {
            if !reader.advance() {
                // The next bytes may take long to arrive, so the rows so far should not wait for them.
                if file.entry.once || file.entry.remote {
                    self.deliver().await?;
                }
                if reader.fill(host).await? { continue } else { break }
            }
            let (row, offset) = (reader.row(), reader.stream.offset);
            let checked = reader.check_length(row.bytes.len());
            if let Err(error) = checked.and_then(|()| self.check.as_mut().map_or(Ok(()), |check| check(row))) {
                self.report(reader.locate(error)).await?;
                continue;
            }
            if is_indexing && !file.entry.once {
                let checkpoint = Checkpoint { element: self.position - before, record: row.line, offset };
                file.index.borrow_mut().add(checkpoint, &reader.stream);
            }
            let (remainder, step) = source.stride;
            if self.wanted.map_or(self.position % step == remainder, |wanted| wanted == self.position) {
                let (record, offset) = (Some(row.line), Some(offset));
                self.locations.push(Location { index: self.position / step, file: row.file, record, offset });
                self.records.push_string(row.bytes)?;
            }
            self.position += 1;
            if self.records.ends.len() >= DEFAULT_ROWS || self.records.bytes.len() >= DEFAULT_BYTES {
                self.deliver().await?;
            }
        }
        Ok(())
    }

    fn is_done(&self) -> bool {
        self.wanted.is_some_and(|wanted| self.position > wanted)
    }

    async fn report(&self, error: Error) -> Result<()> {
        self.pass.report(error, self.skips_damage).await
    }

    async fn deliver(&mut self) -> Result<()> {
        self.pass.host.note_progress(self.position / self.source.stride.1);
        let rows = self.records.ends.len();
        if rows > 0 {
            let records = Column::leaf(DType::STRING, std::mem::take(&mut self.records))?.into_tensors(&[1], rows)?;
            self.output.emit(batch_of(rows, [records.named(RECORDS), self.locations.take()?])?).await;
        }
        Ok(())
    }
}
