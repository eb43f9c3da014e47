//! Columns of `Example` features: one for each name and kind, holding only the rows that have it.

use std::collections::BTreeMap;

use super::{int32s, splits_of, take_items};
use crate::dataset::example::{KINDS, OpenFeature, Strictness, name_of};
use crate::error::Result;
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
    by_name: BTreeMap<Vec<u8>, usize>,
    /// Which feature stood at each place in the record before. The next usually has the same order.
    order: Vec<usize>,
    select: Option<Vec<String>>,
    strictness: Strictness,
}

impl Features {
    pub fn new(select: Option<&[String]>, strictness: Strictness) -> Self {
        let select = select.map(<[_]>::to_vec);
        Self { features: Vec::new(), by_name: BTreeMap::new(), order: Vec::new(), select, strictness }
    }

    pub fn is_selected(&self, name: &str) -> bool {
        self.select.as_ref().is_none_or(|names| names.iter().any(|selected| selected == name))
    }

    /// Adds the entries of a `Features` message to `row`.
    pub fn merge(&mut self, message: &[u8], row: u32) -> Result<()> {
        let (mut entries, mut place, strictness) = (Fields(message), 0, self.strictness);
        while let Some((_, entry)) = strictness.next(&mut entries, 1)? {
            let plain = plain_entry(entry);
            let key = plain.map_or_else(|| strictness.key(entry), |(key, _)| Ok(key))?;
            let index = match self.order.get(place) {
                Some(&index) if self.features[index].name.as_bytes() == key => index,
                _ => self.look_up(key, place)?,
            };
            place += 1;
            let feature = &mut self.features[index];
            if feature.selected {
                let value = plain.map(|(_, value)| value);
                feature.push(entry, value, row, strictness).map_err(|error| error.in_field(&feature.name))?;
            }
            feature.rows_seen = row + 1;
        }
        Ok(())
    }

    fn look_up(&mut self, key: &[u8], place: usize) -> Result<usize> {
        let index = match self.by_name.get(key) {
            Some(index) => *index,
            None => {
                let name = name_of(key)?.to_owned();
                let (items, rows, ends) = Default::default();
                self.features.try_reserve(1)?;
                self.features.push(Feature {
                    selected: self.is_selected(&name),
                    name,
                    items,
                    rows,
                    ends,
                    rows_seen: 0,
                });
                self.by_name.insert(key.to_vec(), self.features.len() - 1);
                self.features.len() - 1
            }
        };
        self.order.resize(self.order.len().max(place + 1), index);
        self.order[place] = index;
        Ok(index)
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

/// The key and the value of an entry that holds just those, in that order, as nearly all do.
#[inline(always)]
fn plain_entry(entry: &[u8]) -> Option<(&[u8], &[u8])> {
    let [0x0a, length @ ..0x80, rest @ ..] = entry else { return None };
    let (key, [0x12, rest @ ..]) = rest.split_at_checked(usize::from(*length))? else { return None };
    let mut value = Fields(rest);
    (value.varint().ok()? == value.0.len() as u64).then_some((key, value.0))
}

impl Feature {
    #[inline(always)]
    fn push(&mut self, entry: &[u8], value: Option<&[u8]>, row: u32, strictness: Strictness) -> Result<()> {
        // Of two entries with one name, the last counts.
        if self.rows_seen == row + 1 {
            self.drop_row(row);
        }
        let open = match value {
            Some(value) => {
                let mut open = OpenFeature::default();
                open.merge(value, &mut self.items, strictness)?;
                open
            }
            None => self.merge_each_value(entry, strictness)?,
        };
        let kind = open.kind.unwrap_or(KINDLESS);
        self.rows[kind].push(row);
        self.ends[kind].push(open.kind.map_or(0, |kind| self.items[kind].count(KINDS[kind]) as u32));
        Ok(())
    }

    #[cold]
    fn merge_each_value(&mut self, entry: &[u8], strictness: Strictness) -> Result<OpenFeature> {
        let (mut fields, mut open) = (Fields(entry), OpenFeature::default());
        while let Some((number, value)) = strictness.next(&mut fields, 2)? {
            if number == 2 {
                open.merge(value, &mut self.items, strictness)?;
            }
        }
        Ok(open)
    }

    #[cold]
    fn drop_row(&mut self, row: u32) {
        for kind in 0..=KINDLESS {
            if self.rows[kind].pop_if(|last| *last == row).is_some() {
                self.ends[kind].pop();
            }
            if let Some(items) = self.items.get_mut(kind) {
                items.truncate(KINDS[kind], self.ends[kind].last().map_or(0, |end| *end as usize));
            }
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
