//! Finds the records whose pictures are broken.

use std::rc::Rc;

use futures_lite::StreamExt;

use super::slots::{Slot, Slots};
use super::structure::{check_jpeg, check_png};
use super::{extension_of, value_name};
use crate::batch::BatchExt;
use crate::content::Content;
use crate::dataset::{Dataset, Pass};
use crate::error;
use crate::error::{Error, Reason, Result};
use crate::numbering::Numbering;
use crate::tensor::DType;

/// A field is taken to hold pictures if at least one in this many of its values is a picture.
const MAX_VALUES_PER_PICTURE: u64 = 10;
/// Until a field has shown a picture, this many of its other values are remembered.
const MAX_SUSPECTS: u64 = 10_000;
const MAX_FIELDS: usize = 1000;

pub struct Verification {
    /// The number of JPEG and PNG pictures that were checked.
    pub pictures: u64,
    /// Each has the path of its field, since the error's own may end with a position.
    pub problems: Vec<(Error, String)>,
}

#[derive(Clone, Copy, Default)]
struct Counts {
    pictures: u64,
    others: u64,
}

/// Checks the structure of each JPEG and PNG picture, and finds the values in a field of pictures that are none.
pub async fn verify(pass: Pass, dataset: Rc<Dataset>) -> Result<Verification> {
    let (mut numbers, mut counts) = (Numbering::default(), Vec::<Counts>::new());
    // A value that is no picture has the number of its field, because it is a problem only if that holds pictures.
    let mut found: Vec<(Error, String, Option<usize>)> = Vec::new();
    let (mut batches, mut pictures, mut first) = (dataset.read_with_stored(pass), 0, 0);
    while let Some(batch) = batches.try_next().await? {
        let elements = batch.elements()?.view();
        let (strings, mut slots) = (Slots::new(&elements, &|_, dtype| dtype == DType::STRING), Vec::new());
        for path in &strings.paths {
            if counts.len() < MAX_FIELDS {
                numbers.item(path.as_bytes(), &mut counts, Counts::default);
            }
        }
        let fields: Vec<_> = strings.paths.iter().map(|path| numbers.get(path.as_bytes())).collect();
        for row in 0..elements.len() {
            strings.find(row, &mut slots);
            for values in slots.chunk_by(|a, b| a.field == b.field) {
                let (path, field) = (&strings.paths[values[0].field], fields[values[0].field]);
                for slot in values {
                    let Err(fault) = check(slot, field.map(|field| &mut counts[field]), &mut pictures) else {
                        continue;
                    };
                    let error =
                        Error::new(fault.code, format_args!("{} (element {})", fault.cause, first + row as u64));
                    let name = value_name(path, (values.len() > 1).then_some(slot.position));
                    let error = error.with_reason(Reason::BrokenPicture).in_field(&name);
                    let error =
                        batch.location(row).into_iter().fold(error, |error, at| dataset.source.locate(at, error));
                    found.push((error, path.clone(), field.filter(|_| slot.extension.is_none())));
                }
            }
        }
        first += elements.len() as u64;
    }
    let holds_pictures = |Counts { pictures, others }| pictures * MAX_VALUES_PER_PICTURE >= pictures + others;
    found.retain(|(_, path, field)| field.is_none_or(|field| holds_pictures(counts[field]) || path == "image/encoded"));
    Ok(Verification { pictures, problems: found.into_iter().map(|(error, path, _)| (error, path)).collect() })
}

/// `counts` are those of the value's field, unless there are too many fields.
fn check(Slot { bytes, .. }: &Slot, counts: Option<&mut Counts>, checked: &mut u64) -> Result<()> {
    let content = Content::detect(bytes);
    if let Some(counts) = counts {
        let is_picture = extension_of(content).is_some();
        *if is_picture { &mut counts.pictures } else { &mut counts.others } += 1;
        if !is_picture && counts.others <= MAX_SUSPECTS + counts.pictures * MAX_VALUES_PER_PICTURE {
            return Err(match content {
                _ if bytes.is_empty() => error!(Malformed, "this is not a picture: it is empty"),
                Content::Binary => error!(Malformed, "this is not a picture: it starts with unknown bytes"),
                _ => error!(Malformed, "this is not a picture: it holds {}", content.name()),
            });
        }
    }
    let check = match content {
        Content::Jpeg => check_jpeg,
        Content::Png => check_png,
        _ => return Ok(()),
    };
    *checked += 1;
    check(bytes)
}
