//! The passes that give one small result, which is merged from those of the partitions.

use std::rc::Rc;

use arrow_schema::Field;

use super::{Division, Reading, Reply, Supply, Tasks, Work};
use crate::batch::field_json::FieldJson;
use crate::batch::infer::Inference;
use crate::batch::{FieldExt, Role};
use crate::dataset::{Dataset, Pass, from_json};
use crate::error::Result;
use crate::ops::summary::{self, Merger, Options, Summary};

/// Also verifies, if the pass says so.
pub async fn count(dataset: &Rc<Dataset>, pass: &Pass) -> Result<u64> {
    // It is the workers that verify. This thread only finds the records for them.
    let unchecked = Pass { verifies: false, ..pass.clone() };
    if let Some((division, work)) = counting(dataset, pass.verifies)
        && let Some(count) = run(&division, &unchecked, work, &mut |_| Some(())).await
    {
        if !pass.verifies {
            dataset.note_count(count);
        }
        return Ok(count);
    }
    dataset.count(pass).await
}

/// There is no way if threads would gain nothing.
fn counting(dataset: &Rc<Dataset>, verifies: bool) -> Option<(Division, Work)> {
    let (source, work) = (&dataset.source, Work::Count { verifies });
    let division = Division::with_own(dataset, Reading::Elements, &|_| true);
    match division.supply {
        _ if verifies && dataset.is_selection() || !verifies && dataset.known_count().is_some() => None,
        // Files that state their schema also state their number of rows.
        Supply::Own => (verifies || dataset.is_filtered() || !source.describe().has_schema).then_some((division, work)),
        _ if verifies => (source.partitioning().has_portable_records && !source.properties().is_shard)
            .then_some((Division { supply: Supply::Stored, ..division }, work)),
        Supply::Stored if dataset.is_filtered() => Some((division, work)),
        // Text has no checksums, so it is counted by parsing it.
        Supply::Stored if !dataset.is_selection() => source.clone().inspection().map(|_| (division, Work::Inspect)),
        _ => None,
    }
}

/// The summary of the first `limit` elements.
pub async fn summarize(dataset: &Rc<Dataset>, pass: Pass, limit: u64, options: Options) -> Result<Summary> {
    if limit == u64::MAX && options.quantiles.is_none() && !options.per_dimension {
        // The index of an element among interleaved shards depends on how many of the others a filter has kept.
        let division =
            Division::with_own(dataset, Reading::Elements, &|own| own.shards.len() == 1 || !dataset.is_selection());
        let shards = if division.supply == Supply::Own { dataset.source.partitioning().shards } else { vec![u32::MAX] };
        let mut merger = Merger::new(shards);
        if run(&division, &pass, Work::Summarize, &mut |totals| merger.add(totals.first()?)).await.is_some() {
            return Ok(merger.finish().summary());
        }
    }
    summary::summarize(dataset, pass, limit, options).await
}

/// Returns `known` with the type of all the elements added, unless that takes an ordinary pass. `is_whole` says that the
/// dataset is the one that the job's dataset was split from.
pub async fn infer(dataset: &Rc<Dataset>, is_whole: bool, pass: &Pass, known: &Inference) -> Option<Inference> {
    // The order of keys and of a choice's types follows from where the batches end, unless the keys are sorted.
    fn depends_on_batches(field: &Field) -> bool {
        matches!(field.role(), Some(Role::Choice | Role::Object | Role::Map))
            || field.children().iter().chain(field.items()).any(|inner| depends_on_batches(inner))
    }
    let division = Division { is_whole, ..Division::with_own(dataset, Reading::Elements, &|_| true) };
    if division.supply == Supply::Finished || !dataset.source.properties().has_sorted_keys {
        return None;
    }
    let mut inference = known.clone();
    let mut add = |types: Vec<String>| {
        for each in types {
            inference.include(&from_json::<FieldJson>(&each).ok()?.to_field().ok()?).ok()?;
        }
        (!depends_on_batches(inference.field())).then_some(())
    };
    run(&division, pass, Work::Infer { is_flat: known.is_flat() }, &mut add).await?;
    Some(inference)
}

/// Infers the schema of a source of text. If that fails here, the source does it itself when it needs the schema.
pub async fn settle(dataset: &Rc<Dataset>, pass: &Pass) -> Option<()> {
    let text = dataset.source.clone().inspection().filter(|text| text.can_be_divided())?;
    let division = Division { supply: Supply::Stored, ..Division::new(dataset, Reading::Elements) };
    let mut merged = None;
    let mut add = |findings: Vec<String>| {
        merged = Some(text.merge(&merged.take().into_iter().chain(findings).collect::<Vec<_>>()).ok()?);
        Some(())
    };
    run(&division, pass, Work::Inspect, &mut add).await?;
    text.conclude(pass, &merged?).await.ok()
}

/// Passes the results of each partition to `add`, which may give up. Returns the number of elements.
async fn run(
    division: &Division,
    pass: &Pass,
    work: Work,
    add: &mut dyn FnMut(Vec<String>) -> Option<()>,
) -> Option<u64> {
    let (mut tasks, mut is_merged) = (Tasks::start(division, pass, work).await?, true);
    while is_merged && let Some((Reply::Results(results), _)) = tasks.next().await {
        is_merged = add(results).is_some();
    }
    tasks.finish().await.filter(|_| is_merged)
}
