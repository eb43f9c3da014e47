//! The items of a JavaScript iterable.

use std::rc::Rc;

use arrow_schema::FieldRef;

use crate::batch::field::SPEC;
use crate::batch::{ELEMENT, FieldExt, Location, Locations, batch_of};
use crate::dataset::{Batches, Decoding, Description, Pass, Properties, Source, generate};
use crate::error::{Error, Result};
use crate::source::Function;

pub struct Rows {
    /// Answers with the next rows, or with none at the end. It starts again when it is asked at position 0.
    pub next: Function,
    pub declared: FieldRef,
    pub properties: Properties,
}

impl Source for Rows {
    fn describe(&self) -> Description {
        Description::default()
    }

    fn properties(&self) -> Properties {
        self.properties
    }

    fn declared(&self, _select: Option<&[String]>) -> Result<FieldRef> {
        Ok(self.declared.clone())
    }

    fn stored(self: Rc<Self>, pass: Pass) -> Batches {
        generate(async move |output| {
            let (mut position, mut locations) = (0, Locations::default());
            while let columns = pass.host.call(self.next, position, None).await?
                && !columns.is_empty()
            {
                for elements in columns {
                    let indexes = position..position + elements.len() as u64;
                    position = indexes.end;
                    indexes.for_each(|index| locations.push(Location { index, ..Location::default() }));
                    let spec = self.declared.entry(SPEC);
                    let elements = spec
                        .into_iter()
                        .fold(elements, |elements, spec| elements.map_field(|field| field.with_entry(SPEC, spec)));
                    output.emit(batch_of(elements.len(), [elements.named(ELEMENT), locations.take()?])?).await;
                }
            }
            Ok(())
        })
    }

    fn decode(self: Rc<Self>, _pass: Pass, stored: Batches, _decoding: Decoding) -> Batches {
        stored
    }

    fn locate(&self, _location: Location, error: Error) -> Error {
        error
    }
}
