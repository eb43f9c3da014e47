//! Opening: tells what a source is from its content, and makes the plan for reading it.

mod distributed;
mod folder;
mod names;
mod probe;
mod run;
mod shards;
pub mod text_metadata;

use serde::Deserialize;

use super::plan::{Content, Kind, Options, Plan};
use crate::bail;
use crate::error::Result;
use crate::host::{Entry, Host};
use crate::record::foreign;
use crate::tensor::DType;
use crate::tensor::spec::Spec;
use crate::window::Window;

/// What the user gave: one folder, or files.
#[derive(Deserialize)]
pub struct Source {
    pub entries: Vec<Entry>,
    /// What the files matched, where they were not named one by one.
    pub pattern: Option<String>,
}

struct Opener {
    host: Host,
    options: Options,
}

pub async fn open(host: Host, source: Source, options: Options) -> Result<Plan> {
    let opener = Opener { host, options };
    let mut plan = match &source.entries[..] {
        [folder] if folder.folder => opener.open_folder(folder).await?,
        _ => opener.open_files(source).await?,
    };
    check_options(&plan)?;
    divide(&mut plan);
    join(&mut plan);
    Ok(plan)
}

impl Opener {
    /// Reads a spec or metadata file whole.
    async fn read_small(&self, file: &Entry) -> Result<Window> {
        const MOST_BYTES: usize = 64 << 20;
        let mut bytes = Window::default();
        self.host.read_head(file, MOST_BYTES, &mut bytes).await?;
        if bytes.len() >= MOST_BYTES {
            return Err(crate::error!(Limit, "metadata of 64 MiB or more is not read").in_file(&file.path));
        }
        if bytes.starts_with(b"version https://git-lfs") || bytes.trim_ascii_start().starts_with(b"<") {
            foreign::identify(&bytes, "", "").map_or(Ok(()), |error| Err(error.in_file(&file.path)))?;
        }
        Ok(bytes)
    }
}

/// Sets the plan's dtypes from its spec, which must agree with those that `path` records, if it records any.
fn settle_dtypes(plan: &mut Plan, recorded: Option<Vec<DType>>, path: &str) -> Result<()> {
    let stored_as = |spec: Spec| if let Spec::Tensor(dtype, ..) = spec { dtype } else { DType::VARIANT };
    let of_spec = plan.components().map(|all| all.into_iter().map(|component| stored_as(component.spec)).collect());
    plan.dtypes = match (of_spec, recorded) {
        (Some(of_spec), Some(recorded)) if of_spec != recorded => {
            let list = |dtypes: Vec<DType>| dtypes.into_iter().map(DType::name).collect::<Vec<_>>().join(", ");
            let cause = format!("the components are ({}), but the spec has ({})", list(recorded), list(of_spec));
            let error = if plan.options.spec.is_some() {
                crate::error!(InvalidArgument, "{cause}. Check the `spec` option")
            } else {
                crate::error!(Malformed, "{cause}: it belongs to another dataset, or one of the two is damaged")
            };
            return Err(error.in_file(path));
        }
        (of_spec, recorded) => of_spec.or(recorded).unwrap_or_default(),
    };
    Ok(())
}

fn check_options(plan: &Plan) -> Result<()> {
    let tensors = matches!(plan.content, Content::Tensors | Content::Compressed);
    if tensors && plan.options.records.is_some() {
        bail!(InvalidArgument, "`records` is for TFRecord files with no spec, but this dataset holds tensors");
    }
    if plan.width() == 0 && !plan.files.is_empty() {
        return Err(crate::error!(Unsupported, "the elements have no known components. Give their `spec`")
            .in_file(&plan.location));
    }
    match (&plan.options.select, &plan.spec) {
        (Some(keys), Some(Spec::Dict(_, fields))) => {
            if let Some(key) = keys.iter().find(|key| !fields.iter().any(|(field, _)| field == *key)) {
                let known = names::listed(fields.iter().map(|(field, _)| field));
                bail!(InvalidArgument, "`select` names \"{key}\", but the keys are {known}");
            }
        }
        (Some(_), _) if !matches!(plan.content, Content::Examples { .. }) && plan.total_bytes() != Some(0) => {
            bail!(InvalidArgument, "`select` needs elements with keys or features, and these have none")
        }
        _ => {}
    }
    Ok(())
}

/// Applies `shard`: whole lanes where there are enough, else a stride.
fn divide(plan: &mut Plan) {
    let Some((index, count @ 2..)) = plan.options.shard else { return };
    if (plan.lanes.len() as u64) < count {
        plan.stride = (index, count);
        return;
    }
    let mut files = std::mem::take(&mut plan.files).into_iter();
    for (position, lane) in std::mem::take(&mut plan.lanes).into_iter().enumerate() {
        let lane: Vec<_> = files.by_ref().take(lane.len()).collect();
        if position as u64 % count == index {
            plan.add_lane(lane);
        }
    }
    plan.total = None;
}

/// Applies `order`.
fn join(plan: &mut Plan) {
    let by_default = matches!(plan.kind, Kind::SavedDataset | Kind::Snapshot);
    if !plan.options.interleaved.unwrap_or(by_default) {
        plan.lanes = std::iter::once(0..plan.files.len()).collect();
    }
}
