//! Finds one element by its index, reading no more than it must.

use std::ops::Range;
use std::rc::Rc;

use super::Dataset;
use super::columns::Columns;
use super::elements::{ElementReader, Reading};
use super::index::MARK_BYTES;
use crate::error::Result;
use crate::host::{Ask, Host};
use crate::record::stream::Allowance;

/// How many files keep a reader where `get` left it, for the neighbours that usually follow.
const MOST_PARKED: usize = 16;

enum Place {
    /// A file, and an element's number in it.
    At(usize, u64),
    /// The lane has only this many elements.
    Past(u64),
}

/// Hands over a chunk of one element. Gives how many it found: none past the end.
pub async fn get(host: Host, dataset: Rc<Dataset>, index: u64) -> Result<u64> {
    let plan = &dataset.plan;
    let allowance = Allowance { step: MARK_BYTES as usize, shared: false };
    let reading = Reading::new(host, dataset.clone(), plan.options.skip_damage, allowance);
    reading.meet_faults().await?;
    let index = index.saturating_mul(plan.stride.1).saturating_add(plan.stride.0);
    let Some((file, element)) = find(&reading, index).await? else { return Ok(0) };
    let Some(mut reader) = seek(&reading, file, element).await? else { return Ok(0) };
    let mut columns = Columns::new(plan, false);
    reader.decode_into(&mut columns)?;
    reader.advance(&reading);
    park(&dataset, reader);
    reading.host.ask(Ask::Chunk { size: 1, columns: columns.take() }).await;
    Ok(1)
}

/// Supposes that every lane is long enough, and tries again without those that are not.
async fn find(reading: &Reading, mut index: u64) -> Result<Option<(usize, u64)>> {
    let mut lanes = reading.dataset.plan.lanes.clone();
    while !lanes.is_empty() {
        let (round, slot) = (index / lanes.len() as u64, (index % lanes.len() as u64) as usize);
        let (mut long_enough, mut found) = (Vec::new(), None);
        for (position, lane) in lanes.iter().enumerate() {
            let last_needed = if position <= slot { Some(round) } else { round.checked_sub(1) };
            match last_needed {
                None => {}
                Some(element) => match place_in_lane(reading, lane.clone(), element).await? {
                    // All that a short lane has comes before the element sought.
                    Place::Past(count) => {
                        index -= count;
                        continue;
                    }
                    Place::At(file, element) if position == slot => found = Some((file, element)),
                    Place::At(..) => {}
                },
            }
            long_enough.push(lane.clone());
        }
        if long_enough.len() == lanes.len() {
            return Ok(found);
        }
        lanes = long_enough;
    }
    Ok(None)
}

async fn place_in_lane(reading: &Reading, files: Range<usize>, element: u64) -> Result<Place> {
    let mut before = 0;
    for file in files {
        let index = &reading.dataset.indexes[file];
        let settled = index.borrow().complete || index.borrow().known > element - before;
        if !settled && let Some(reader) = seek(reading, file, element - before).await? {
            park(&reading.dataset, reader);
        }
        let known = index.borrow().known;
        if known > element - before {
            return Ok(Place::At(file, element - before));
        }
        before += known;
    }
    Ok(Place::Past(before))
}

/// A reader that has `element` ready, unless the file has fewer.
async fn seek(reading: &Reading, file: usize, element: u64) -> Result<Option<ElementReader>> {
    let dataset = &reading.dataset;
    let mark = dataset.indexes[file].borrow().mark_before(element);
    let parked = dataset.parked.borrow_mut().extract_if(.., |reader| reader.file == file).last();
    let mut reader = match parked.filter(|reader| (mark.element..=element).contains(&reader.element)) {
        Some(reader) => reader,
        None => ElementReader::open(reading, file, mark).await?,
    };
    let mut trial = reading.skip_damage.then(|| Columns::new(&dataset.plan, false));
    while reader.is_ready() || reader.wait(reading).await? {
        // An element that does not decode has no index.
        if let Some(Err(error)) = trial.as_mut().map(|trial| reader.try_out(trial)) {
            reading.meet(error).await?;
            reader.drop_element();
            continue;
        }
        if reader.element == element {
            let known = &mut dataset.indexes[file].borrow_mut().known;
            *known = (element + 1).max(*known);
            return Ok(Some(reader));
        }
        reader.advance(reading);
    }
    Ok(None)
}

fn park(dataset: &Dataset, reader: ElementReader) {
    let mut parked = dataset.parked.borrow_mut();
    if parked.len() == MOST_PARKED {
        parked.remove(0);
    }
    parked.push(reader);
}
