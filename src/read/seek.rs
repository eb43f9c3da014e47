//! Finds one element by its index, reading as little as possible.

use std::ops::Range;
use std::rc::Rc;

use arrow_array::RecordBatch;

use super::{Decoded, FileReader, RecordFiles};
use crate::container::{Buffering, Context};
use crate::dataset::Decoding;
use crate::decode::BatchBuilder;
use crate::error::Result;
use crate::layout::Kind;
use crate::source::Host;

/// This many files keep a reader where `get` left it, since requests for the following elements are common.
const MAX_CACHED_READERS: usize = 16;
const BUFFERING: Buffering = Buffering { read_bytes: 64 << 10, shared: false };

enum Place {
    /// A file, and the index of an element in it.
    At(usize, u64),
    /// The shard has only this many elements.
    PastEnd(u64),
}

/// Returns a batch of one element, unless `position` is past the end. Without `decoding` it is a stored one.
pub async fn get(
    host: Host,
    dataset: Rc<RecordFiles>,
    position: u64,
    decoding: Option<Decoding>,
) -> Result<Option<RecordBatch>> {
    let plan = &dataset.plan;
    let gap = dataset.gap();
    let context = dataset.begin(host, plan.options.skip_damage, BUFFERING, gap.as_ref()).await?;
    let index = position.saturating_mul(plan.stride.1).saturating_add(plan.stride.0);
    let shards = gap.as_ref().map_or_else(|| plan.shards.clone(), |gap| vec![gap.files_before.clone()]);
    let Some((file, element)) = find(&dataset, &context, shards, index).await? else {
        return gap.map_or(Ok(None), |gap| Err(gap.error));
    };
    let Some(mut file) = seek(&dataset, &context, file, element).await? else { return Ok(None) };
    let mut batch = match decoding {
        Some(decoding) => dataset.batch_builder(decoding.select.as_deref()),
        None => dataset.stored_builder(position, None),
    };
    match file.decode(Some(&mut batch), false) {
        Decoded::Failed(error) => return Err(error),
        Decoded::DoneWithWarning(warning) => context.host.warn(warning.into()).await,
        Decoded::Done | Decoded::NotAvailable | Decoded::NoRoom => {}
    }
    file.reader.advance();
    cache(&dataset, file);
    batch.take().map(Some)
}

/// Finds the file and the index in it. It assumes that every shard is long enough, and tries again without those that
/// prove too short.
async fn find(
    dataset: &RecordFiles,
    context: &Context,
    mut shards: Vec<Range<usize>>,
    mut index: u64,
) -> Result<Option<(usize, u64)>> {
    while !shards.is_empty() {
        let (round, slot) = (index / shards.len() as u64, (index % shards.len() as u64) as usize);
        let (mut long_enough, mut found) = (Vec::new(), None);
        for (position, shard) in shards.iter().enumerate() {
            let last_needed = if position <= slot { Some(round) } else { round.checked_sub(1) };
            match last_needed {
                None => {}
                Some(element) => match place_in_shard(dataset, context, shard.clone(), element).await? {
                    // All the elements of a short shard come before the wanted one.
                    Place::PastEnd(count) => {
                        index -= count;
                        continue;
                    }
                    Place::At(file, element) if position == slot => found = Some((file, element)),
                    Place::At(..) => {}
                },
            }
            long_enough.push(shard.clone());
        }
        if long_enough.len() == shards.len() {
            return Ok(found);
        }
        shards = long_enough;
    }
    Ok(None)
}

async fn place_in_shard(dataset: &RecordFiles, context: &Context, files: Range<usize>, element: u64) -> Result<Place> {
    let mut before = 0;
    for index in files {
        let file = &dataset.files[index];
        // TensorFlow Datasets numbers its elements by the recorded counts, so earlier shards need not be read.
        if let Some(recorded) = &dataset.plan.files[index].count
            && dataset.plan.kind == Kind::Tfds
            && !file.counted.get()
            && element - before >= recorded.count
        {
            before += recorded.count;
            continue;
        }
        let settled = file.counted.get() || file.known_elements.get() > element - before;
        if !settled && let Some(reader) = seek(dataset, context, index, element - before).await? {
            cache(dataset, reader);
        }
        if file.known_elements.get() > element - before {
            return Ok(Place::At(index, element - before));
        }
        before += file.known_elements.get();
    }
    Ok(Place::PastEnd(before))
}

/// Returns a reader whose current element is `element`, unless the file has fewer.
async fn seek(dataset: &RecordFiles, context: &Context, index: usize, element: u64) -> Result<Option<FileReader>> {
    let useful = dataset.files[index].container.start_before(element)..=element;
    let cached = dataset.cached_readers.borrow_mut().extract_if(.., |reader| reader.file == index).last();
    let mut file = match cached.filter(|file| useful.contains(&file.reader.counts().intact)) {
        Some(file) => file,
        None => dataset.open_file(context, index, element).await?,
    };
    // If damage is skipped, an element that does not decode has no index, so each must be decoded on the way.
    let mut discarded = context.skip_damage.then(|| dataset.batch_builder(dataset.plan.options.select.as_deref()));
    loop {
        match file.decode(discarded.as_mut().map(BatchBuilder::scratch), false) {
            Decoded::NotAvailable if dataset.fill(context, &mut file).await? => {}
            Decoded::NotAvailable => return Ok(None),
            Decoded::Failed(error) => {
                context.report(error).await?;
                file.reader.discard();
            }
            _ if file.reader.counts().intact == element => {
                dataset.files[index].known_elements.update(|known| known.max(element + 1));
                return Ok(Some(file));
            }
            _ => file.reader.advance(),
        }
    }
}

fn cache(dataset: &RecordFiles, reader: FileReader) {
    let mut readers = dataset.cached_readers.borrow_mut();
    if readers.len() == MAX_CACHED_READERS {
        readers.remove(0);
    }
    readers.push(reader);
}
