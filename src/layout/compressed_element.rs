//! A file that holds one serialized `CompressedElement`, with no framing.

use super::{DataFile, Kind, Opener, Options, Plan};
use crate::codec::Compression;
use crate::container::whole_file::WholeFile;
use crate::error::{Reason, Result};
use crate::protobuf::reader::Fields;
use crate::source::Entry;
use crate::tensor::{DType, compressed};
use crate::window::Window;
use crate::{bail, error};

/// Avoids reading the whole of a large file of another format: the field `data` must be followed by a component.
pub(super) async fn is_possible(opener: &Opener, file: &Entry) -> Result<bool> {
    let mut head = Window::default();
    opener.host.read_head(file, 64 << 10, &mut head).await?;
    if head.len() < 64 << 10 {
        return Ok(true);
    }
    let mut fields = Fields(&head);
    let (Ok(0x0a), Ok(length)) = (fields.varint(), fields.varint()) else { return Ok(false) };
    if length > opener.options.detection_limit() {
        return Ok(false);
    }
    let end = head.len() - fields.0.len() + length as usize;
    opener.host.read_head(file, end + 1, &mut head).await?;
    Ok(head.get(end) == Some(&0x12))
}

pub(super) async fn open(opener: &Opener, file: &Entry) -> Result<Plan> {
    let mut bytes = Window::default();
    opener.host.read_head(file, opener.options.detection_limit() as usize + 1, &mut bytes).await?;
    let dtypes = dtypes_of(&bytes, &opener.options).map_err(|error| error.in_file(&file.path))?;
    let mut plan = Plan::new(&opener.options, Kind::CompressedElement, &file.path);
    (plan.format, plan.compression) = (&WholeFile, Compression::Snappy);
    plan.add_shard([DataFile { entry: file.clone(), count: None }]);
    plan.expect_tensors(Some(dtypes), &file.path)?;
    Ok(plan)
}

fn dtypes_of(bytes: &[u8], options: &Options) -> Result<Vec<DType>> {
    let element = compressed::Element::parse(bytes);
    if options.kind.is_none() && !element.as_ref().is_ok_and(compressed::Element::is_plausible) {
        bail!(UnknownFormat, "this is not a CompressedElement");
    }
    if bytes.len() as u64 > options.record_limit() {
        return Err(error!(Limit, "the CompressedElement is larger than `limits.recordBytes`")
            .with_option("limits.recordBytes")
            .with_reason(Reason::RecordLimit));
    }
    Ok(element?.dtypes())
}
