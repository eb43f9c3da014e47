//! Decodes elements whose components are serialized tensors, as in saved datasets and snapshots.

pub(super) mod column;

use column::Column;

use super::structure::{assemble, select_keys, tuple};
use super::{ColumnPart, Content, Decoder, ElementState, RecordError, nothing_to_select};
use crate::container::Records;
use crate::error::Result;
use crate::tensor::budget::Budget;
use crate::tensor::interpret::check_dense;
use crate::tensor::proto::TensorView;
use crate::tensor::spec::{Component, Spec};
use crate::tensor::{DType, compressed};
use crate::{bail, batch};

#[derive(Default)]
pub struct Tensors {
    spec: Option<Spec>,
    /// The stored dtype of each flat component.
    dtypes: Vec<DType>,
    /// The leaves of the spec, if there is one.
    components: Vec<Component>,
    /// Whether an element is one `CompressedElement`, and not one `TensorProto` for each component.
    compressed: bool,
}

impl Tensors {
    pub fn new(spec: Option<Spec>, dtypes: Vec<DType>, compressed: bool) -> Self {
        Self { components: spec.as_ref().map(Spec::components).unwrap_or_default(), spec, dtypes, compressed }
    }
}

impl Content for Tensors {
    fn name(&self) -> Option<&'static str> {
        None
    }

    fn decoder(&self, select: Option<&[String]>) -> Box<dyn Decoder> {
        let (spec, selected) = match self.spec.as_ref().map(|spec| select_keys(spec, select, false)) {
            Some((spec, selected)) => (Some(spec), selected),
            None => (None, vec![true; self.dtypes.len()]),
        };
        let column = |(index, dtype): (usize, &DType)| match self.components.get(index) {
            Some(Component { path, spec }) => (index, path.clone(), Column::new(*dtype, Some(spec.clone()))),
            None => (index, format!("[{index}]"), Column::new(*dtype, None)),
        };
        let columns = self
            .dtypes
            .iter()
            .enumerate()
            .filter(|(index, _)| selected.get(*index) == Some(&true))
            .map(column)
            .collect();
        Box::new(TensorDecoder { spec, columns, compressed: self.compressed, component_count: self.dtypes.len() })
    }

    fn check_selection(&self, select: &[String]) -> Result<()> {
        match &self.spec {
            Some(Spec::Dict(..)) => Ok(()),
            Some(Spec::Tuple(_)) if select.iter().all(|path| path.starts_with('[')) => Ok(()),
            _ => Err(nothing_to_select()),
        }
    }

    fn records_per_element(&self) -> usize {
        if self.compressed { 1 } else { self.dtypes.len() }
    }

    fn fits_position(&self, record: &[u8], position: usize) -> bool {
        let expected = match self.components.get(position) {
            Some(Component { spec: Spec::Tensor(_, shape, _), .. }) => shape,
            _ => &None,
        };
        let mut shape = Vec::new();
        let view = TensorView::parse(record, &mut shape);
        view.and_then(|view| check_dense(view.dtype, &shape, self.dtypes[position], expected)).is_ok()
    }
}

struct TensorDecoder {
    /// It has only the selected keys. Without one, an element is the tuple of its components.
    spec: Option<Spec>,
    /// For each selected component, its position in the element, its path and its column.
    columns: Vec<(usize, String, Column)>,
    compressed: bool,
    component_count: usize,
}

impl TensorDecoder {
    #[inline(never)]
    fn push_compressed(&mut self, message: &[u8], budget: &mut Budget) -> Result<()> {
        let mut stored: Vec<_> = compressed::uncompress(message, budget)?.into_iter().map(Some).collect();
        if stored.len() != self.component_count {
            bail!(Malformed, "the file was changed after it was opened");
        }
        for (index, path, column) in &mut self.columns {
            if let Some(stored) = stored[*index].take() {
                column.push_stored(stored, budget).map_err(|error| error.in_field(path))?;
            }
        }
        Ok(())
    }
}

impl Decoder for TensorDecoder {
    fn push(
        &mut self,
        records: Records,
        row: usize,
        element: &mut ElementState,
    ) -> std::result::Result<(), RecordError> {
        let budget = &mut element.budget;
        let pushed = if self.compressed {
            self.push_compressed(records.get(0), budget).map_err(|error| (0, error))
        } else {
            self.columns.iter_mut().try_for_each(|(index, path, column)| {
                column.push(records.get(*index), budget).map_err(|error| (*index, error.in_field(path)))
            })
        };
        if pushed.is_err() {
            self.columns.iter_mut().for_each(|(_, _, column)| column.truncate(row));
        }
        pushed
    }

    fn take(&mut self, rows: usize) -> Result<batch::Column> {
        let columns = self.columns.iter_mut().map(|(_, _, column)| column.take(rows));
        match &self.spec {
            Some(spec) => assemble(spec, &mut columns.collect::<Result<Vec<_>>>()?.into_iter(), rows),
            None => tuple(columns, rows),
        }
    }

    fn take_part(&mut self, batch_size: usize) -> Option<ColumnPart> {
        self.columns.iter_mut().enumerate().find_map(|(index, (_, _, column))| column.take_part(index, batch_size))
    }
}
