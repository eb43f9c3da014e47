//! Columns of `Example` features: one for each name and kind, holding only the rows that have it.

use super::{int32s, splits_of, take_items};
use crate::dataset::example::{KINDS, OpenFeature, Strictness, append_short, name_of, short_field};
use crate::error::Result;
use crate::numbering::Numbering;
use crate::small;
use crate::tensor::{Items, Tensor, Value};
use crate::wire::Fields;

/// After the three kinds, the place of a feature that has none.
const KINDLESS: usize = 3;

struct Feature {
    name: String,
    selected: bool,
    items: [Items; 3],
    rows: [Vec<u32>; 4],
    /// For each of `rows`, where its values end.
    ends: [Vec<u32>; 4],
    /// The latest row that has it, plus one.
    rows_seen: u32,
}

pub struct Features {
    features: Vec<Feature>,
    by_name: Numbering,
    /// Which feature stood at each place in the record before. The next usually has the same order.
    order: Vec<usize>,
    select: Option<Vec<String>>,
    strictness: Strictness,
}

impl Features {
    pub fn new(select: Option<&[String]>, strictness: Strictness) -> Self {
        let select = select.map(<[_]>::to_vec);
        Self { features: Vec::new(), by_name: Numbering::default(), order: Vec::new(), select, strictness }
    }

    pub fn is_selected(&self, name: &str) -> bool {
        self.select.as_ref().is_none_or(|names| names.iter().any(|selected| selected == name))
    }

    /// Adds the entries of a `Features` message to `row`.
    #[inline(never)]
    pub fn merge(&mut self, mut message: &[u8], row: u32) -> Result<()> {
        let strictness = self.strictness;
        for place in 0.. {
            let (entry, key, value);
            if let Some((short, rest)) = short_field(0x0a, message)
                && let Some((short_key, after_key)) = short_field(0x0a, short)
                && let Some((short_value, [])) = short_field(0x12, after_key)
            {
                (entry, key, value, message) = (short, short_key, short_value, rest);
            } else {
                let mut entries = Fields(message);
                let Some((_, any)) = strictness.next(&mut entries, 1)? else { break };
                (entry, key, value, message) = (any, strictness.key(any)?, &[][..], entries.0);
            }
            let index = match self.order.get(place) {
                Some(&index) if small::equal(self.features[index].name.as_bytes(), key) => index,
                _ => self.look_up(key, place)?,
            };
            let feature = &mut self.features[index];
            if feature.selected {
                feature.push(entry, value, row, strictness).map_err(|error| error.in_field(&feature.name))?;
            }
            feature.rows_seen = row + 1;
        }
        Ok(())
    }

    #[inline(never)]
    fn look_up(&mut self, key: &[u8], place: usize) -> Result<usize> {
        let index = self.by_name.get(key).map_or_else(|| self.add(key), Ok)?;
        self.order.resize(self.order.len().max(place + 1), index);
        self.order[place] = index;
        Ok(index)
    }

    fn add(&mut self, key: &[u8]) -> Result<usize> {
        let name = name_of(key)?.to_owned();
        let (items, rows, ends) = Default::default();
        self.features.try_reserve(1)?;
        self.features.push(Feature { selected: self.is_selected(&name), name, items, rows, ends, rows_seen: 0 });
        Ok(self.by_name.number(key))
    }

    /// Takes out all that `row`, the last, has added.
    pub fn drop_row(&mut self, row: u32) {
        self.features.iter_mut().for_each(|feature| feature.drop_row(row));
    }

    /// By name, once for each kind: the rows, the splits, and the values unless it has no kind.
    pub fn take(&mut self) -> Value {
        let mut columns = Vec::new();
        for feature in &mut self.features {
            for kind in 0..=KINDLESS {
                if !feature.rows[kind].is_empty() {
                    columns.push((feature.name.clone(), feature.take(kind)));
                }
            }
        }
        // Names that never come again must not pile up.
        if self.features.iter().any(|feature| feature.rows_seen == 0) {
            *self = Self::new(self.select.as_deref(), self.strictness);
        }
        self.features.iter_mut().for_each(|feature| feature.rows_seen = 0);
        Value::Dict(columns)
    }
}

impl Feature {
    /// `value` is the entry's one value where that is known already, and else empty.
    #[inline(always)]
    fn push(&mut self, entry: &[u8], value: &[u8], row: u32, strictness: Strictness) -> Result<()> {
        // Of two entries with one name, the last counts.
        if self.rows_seen == row + 1 {
            self.drop_row(row);
        }
        let (kind, end) = match append_short(value, &mut self.items)? {
            Some(appended) => appended,
            None => self.append_any(entry, strictness)?,
        };
        self.rows[kind].push(row);
        self.ends[kind].push(end as u32);
        Ok(())
    }

    #[inline(never)]
    fn append_any(&mut self, entry: &[u8], strictness: Strictness) -> Result<(usize, usize)> {
        let (mut fields, mut open) = (Fields(entry), OpenFeature::default());
        while let Some((number, value)) = strictness.next(&mut fields, 2)? {
            if number == 2 {
                open.merge(value, &mut self.items, strictness)?;
            }
        }
        Ok(open.kind.map_or((KINDLESS, 0), |kind| (kind, self.items[kind].count(KINDS[kind]))))
    }

    #[cold]
    fn drop_row(&mut self, row: u32) {
        for (rows, ends) in self.rows.iter_mut().zip(&mut self.ends) {
            if rows.pop_if(|last| *last == row).is_some() {
                ends.pop();
            }
        }
        for ((items, dtype), ends) in self.items.iter_mut().zip(KINDS).zip(&self.ends) {
            items.truncate(dtype, ends.last().map_or(0, |end| *end as usize));
        }
    }

    fn take(&mut self, kind: usize) -> Value {
        let values =
            self.items.get_mut(kind).map(|items| Value::Tensor(Tensor::vector(KINDS[kind], take_items(items))));
        let (rows, splits) = (int32s(&[], &self.rows[kind]), splits_of(&self.ends[kind]));
        self.rows[kind].clear();
        self.ends[kind].clear();
        Value::List(vec![Value::Tensor(rows), Value::Tensor(splits), values.unwrap_or(Value::None)])
    }
}
