//! Says which rows of an Arrow array make up an array of the output, so that each value is copied only once.

use std::ops::Range;

use arrow_array::cast::AsArray;
use arrow_array::types::{Int16Type, Int32Type, Int64Type};
use arrow_array::{Array, ArrayRef, downcast_dictionary_array};
use arrow_buffer::ArrowNativeType;
use arrow_schema::DataType;

use super::{Result, malformed};

/// Some consecutive rows of the output.
#[derive(Clone)]
pub enum Run {
    Rows(Range<usize>),
    Nulls(usize),
}

#[derive(Default)]
pub struct Runs {
    pub runs: Vec<Run>,
    pub rows: usize,
}

impl Runs {
    pub fn push(&mut self, run: Run) {
        let length = match &run {
            Run::Rows(rows) => rows.len(),
            Run::Nulls(count) => *count,
        };
        self.rows = self.rows.saturating_add(length);
        match (self.runs.last_mut(), run) {
            _ if length == 0 => {}
            (Some(Run::Rows(last)), Run::Rows(next)) if last.end == next.start => last.end = next.end,
            (Some(Run::Nulls(last)), Run::Nulls(more)) => *last = last.saturating_add(more),
            (_, run) => self.runs.push(run),
        }
    }

    /// The position of each row in the array, unless it is null.
    pub fn each(&self, mut visit: impl FnMut(Option<usize>)) {
        for run in &self.runs {
            match run {
                Run::Rows(rows) => rows.clone().for_each(|row| visit(Some(row))),
                Run::Nulls(count) => (0..*count).for_each(|_| visit(None)),
            }
        }
    }

    /// Replaces each row by a position in another array, or by a null.
    pub fn through(&self, position_of: &dyn Fn(usize) -> Option<usize>) -> Self {
        let mut mapped = Self::default();
        self.each(|row| mapped.push(row.and_then(position_of).map_or(Run::Nulls(1), |at| Run::Rows(at..at + 1))));
        mapped
    }
}

/// The values of a dictionary or of runs, and the position of each row among them.
pub fn look_through<'a>(array: &'a dyn Array, runs: &Runs) -> Option<(&'a ArrayRef, Runs)> {
    macro_rules! of_runs {
        ($ends:ty) => {
            array
                .as_run_opt::<$ends>()
                .map(|array| (array.values(), runs.through(&|row| Some(array.get_physical_index(row)))))
        };
    }
    downcast_dictionary_array! {
        array => Some((array.values(), runs.through(&|row| array.key(row)))),
        DataType::RunEndEncoded(..) => of_runs!(Int32Type).or_else(|| of_runs!(Int64Type)).or_else(|| of_runs!(Int16Type)),
        _ => None,
    }
}

pub type RangeOf<'a> = Box<dyn Fn(usize) -> Range<usize> + 'a>;

/// The items of any kind of list, and which of them belong to a row.
pub fn items_of(array: &dyn Array) -> Result<(&dyn Array, RangeOf<'_>)> {
    fn between<T: ArrowNativeType>(offsets: &[T]) -> RangeOf<'_> {
        Box::new(|row| offsets[row].as_usize()..offsets[row + 1].as_usize())
    }
    fn viewed<'a, T: ArrowNativeType>(offsets: &'a [T], sizes: &'a [T]) -> RangeOf<'a> {
        Box::new(|row| offsets[row].as_usize()..offsets[row].as_usize() + sizes[row].as_usize())
    }
    Ok(if let Some(lists) = array.as_list_opt::<i32>() {
        (lists.values(), between(lists.offsets()))
    } else if let Some(lists) = array.as_list_opt::<i64>() {
        (lists.values(), between(lists.offsets()))
    } else if let Some(maps) = array.as_map_opt() {
        (maps.entries(), between(maps.offsets()))
    } else if let Some(lists) = array.as_list_view_opt::<i32>() {
        (lists.values(), viewed(lists.offsets(), lists.sizes()))
    } else if let Some(lists) = array.as_list_view_opt::<i64>() {
        (lists.values(), viewed(lists.offsets(), lists.sizes()))
    } else {
        let lists = array.as_fixed_size_list_opt().ok_or_else(|| malformed("the values are not lists"))?;
        let size = lists.value_length() as usize;
        (lists.values(), Box::new(move |row| row * size..(row + 1) * size))
    })
}
