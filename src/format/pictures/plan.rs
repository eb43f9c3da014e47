//! Finds the fields that hold pictures, and how the other fields go with them.

use std::cell::RefCell;
use std::rc::Rc;

use arrow_array::RecordBatch;

use super::lists::Lists;
use super::sink::Pictures;
use super::slots::Slots;
use crate::batch::{BatchExt, RowResult};
use crate::error;
use crate::error::Result;
use crate::format::{Outline, Plan, Setup, Sink};
use crate::tensor::DType;

#[derive(Default)]
pub struct Layout {
    /// The path of each field of pictures, and the number of its sequence in `lists`.
    pub fields: Vec<(String, usize)>,
    /// Whether some element has more than one picture.
    pub has_several: bool,
    pub lists: Lists,
}

impl Layout {
    /// It is `None` unless the field holds pictures.
    pub fn sequence_of(&self, path: &str) -> Option<usize> {
        self.fields.iter().find(|(field, _)| field == path).map(|(_, sequence)| *sequence)
    }
}

pub fn new(_: &Outline) -> Result<Box<dyn Plan>> {
    Ok(Box::new(PicturePlan::default()))
}

#[derive(Default)]
struct PicturePlan(Rc<RefCell<Layout>>);

impl Plan for PicturePlan {
    fn add(&mut self, batch: &RecordBatch, _parts: &[Option<usize>]) -> RowResult<()> {
        let (layout, elements) = (&mut *self.0.borrow_mut(), batch.elements()?.view());
        let (strings, lists) =
            (Slots::new(&elements, &|_, dtype| dtype == DType::STRING), layout.lists.find(&elements));
        let mut sequences: Vec<_> = strings.paths.iter().map(|path| layout.sequence_of(path)).collect();
        let (mut slots, mut places) = (Vec::new(), Vec::new());
        for row in 0..elements.len() {
            strings.find(row, &mut slots);
            let mut pictures = 0;
            for field in slots.iter().filter(|slot| slot.extension.is_some()).map(|slot| slot.field) {
                pictures += 1;
                sequences[field].get_or_insert_with(|| {
                    let path = &strings.paths[field];
                    layout.fields.push_mut((path.clone(), layout.lists.sequence_of(path))).1
                });
            }
            layout.has_several |= pictures > 1;
            // An element with no picture has no line.
            if pictures > 0 {
                places.clear();
                places.extend(slots.iter().filter_map(|slot| Some((sequences[slot.field]?, slot.step))));
                layout.lists.add(&lists, row, &mut places);
            }
        }
        Ok(())
    }

    fn sink(&self, _part: usize, setup: Setup) -> Result<Box<dyn Sink>> {
        if self.0.borrow().fields.is_empty() {
            let error = error!(Unsupported, "no field holds encoded pictures, such as JPEG or PNG files");
            return Err(error.with_advice("Pixels that are stored as numbers can be written as npy or Parquet"));
        }
        Ok(Box::new(Pictures::new(self.0.clone(), setup)?))
    }
}
