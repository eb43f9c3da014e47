//! Keeps the first of each set of equal elements. It remembers only their digests.

use std::collections::HashSet;
use std::rc::Rc;

use arrow_buffer::BooleanBuffer;
use futures_lite::StreamExt;

use super::digest::digests;
use super::filter::Matches;
use crate::batch::BatchExt;
use crate::dataset::{Dataset, Decoding, NameCheck, Needs, Projection, generate};
use crate::error::Result;

/// With a field, only its values are compared, and the elements that lack it are equal.
pub fn unique(parent: &Rc<Dataset>, field: Option<&str>) -> Result<Dataset> {
    let (whole, name) = (parent.unprojected(), field.map(|field| parent.projection.stored_name(field)));
    name.as_ref().map(|name| NameCheck::new(&whole, name)).transpose()?;
    let compared = name.as_deref().map_or_else(|| parent.projection.clone(), |name| Projection::selecting(name).into());
    Ok(parent.select(move |_, pass| {
        let (whole, name, compared) = (whole.clone(), name.clone(), compared.clone());
        generate(async move |output| {
            let mut check = name.map(|name| NameCheck::new(&whole, &name)).transpose()?;
            let (source, reading) = (&*whole.source, pass.needing(Needs::Everything));
            // Whoever reads the result decodes it again, and then gets the warnings.
            let decoding = Decoding { on_warning: Some(Rc::new(drop)), ..compared.decoding(source) };
            let mut batches = whole.decode(reading.clone(), whole.stored(reading), decoding);
            let (mut seen, mut matches) = (HashSet::new(), Matches::new(&pass, output));
            while let Some(batch) = batches.try_next().await? {
                let elements = batch.elements()?;
                if let Some(check) = &mut check {
                    check.note(&pass, &elements.field).await?;
                }
                let found = match digests(&compared.apply(elements, source)?.view()) {
                    Ok(found) => found,
                    Err(error) => return Err(whole.locate(&pass, &batch, matches.tested, error).await),
                };
                seen.try_reserve(found.len())?;
                matches
                    .keep(&batch, &BooleanBuffer::from_iter(found.into_iter().map(|digest| seen.insert(digest))))
                    .await?;
            }
            if let Some(check) = check { check.finish(&pass).await } else { Ok(()) }
        })
    }))
}
