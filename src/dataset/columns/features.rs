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

/// A map entry, its one value, and what follows the entry.
type Entry<'a> = [&'a [u8]; 3];

/// A feature, and how a short entry of it starts, in a form that compares at once.
#[derive(Clone, Copy)]
struct Expected {
    index: usize,
    selected: bool,
    /// The key's field and the value's tag, and the bits of them that count. They cannot match where the key is long.
    start: u128,
    mask: u128,
    start_bytes: usize,
}

impl Expected {
    fn new(index: usize, feature: &Feature) -> Self {
        let (key, mut start) = (feature.name.as_bytes(), [0xff; 16]);
        let start_bytes = key.len() + 3;
        let mask = if start_bytes > start.len() {
            0
        } else {
            start = [0; 16];
            start[2..][..key.len()].copy_from_slice(key);
            (start[0], start[1], start[start_bytes - 1]) = (0x0a, key.len() as u8, 0x12);
            u128::MAX >> (128 - 8 * start_bytes)
        };
        Self { index, selected: feature.selected, start: u128::from_le_bytes(start), mask, start_bytes }
    }

    /// The entry that `message` starts with, if it is this feature's.
    #[inline(always)]
    fn take<'a>(&self, message: &'a [u8]) -> Option<Entry<'a>> {
        let start = u128::from_le_bytes(*message.get(2..)?.first_chunk()?);
        let (entry, rest) = short_field(0x0a, message).filter(|_| start & self.mask == self.start)?;
        let (length, value) = entry.get(self.start_bytes..)?.split_first()?;
        (usize::from(*length) == value.len()).then_some([entry, value, rest])
    }
}

pub struct Features {
    features: Vec<Feature>,
    by_name: Numbering,
    /// What stood at each place in the record before. The next usually has the same order.
    order: Vec<Expected>,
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
        let mut place = 0;
        while !message.is_empty() {
            let (index, [entry, value, rest]) =
                match self.order.get(place).and_then(|expected| Some((expected, expected.take(message)?))) {
                    Some((Expected { selected: false, .. }, [.., rest])) => {
                        (message, place) = (rest, place + 1);
                        continue;
                    }
                    Some((expected, parts)) => (expected.index, parts),
                    None => match self.any_entry(message, place)? {
                        Some(found) => found,
                        None => break,
                    },
                };
            (message, place) = (rest, place + 1);
            let feature = &mut self.features[index];
            if feature.selected {
                feature.push(entry, value, row, self.strictness).map_err(|error| error.in_field(&feature.name))?;
            }
        }
        Ok(())
    }

    /// The next entry and its feature. The value is left empty unless the entry is short and plain.
    #[inline(never)]
    fn any_entry<'a>(&mut self, message: &'a [u8], place: usize) -> Result<Option<(usize, Entry<'a>)>> {
        let mut rest = Fields(message);
        let Some((_, entry)) = self.strictness.next(&mut rest, 1)? else { return Ok(None) };
        let (key, value) = match short_field(0x0a, entry).map(|(key, after)| (key, short_field(0x12, after))) {
            Some((key, Some((value, [])))) => (key, value),
            _ => (self.strictness.key(entry)?, &entry[..0]),
        };
        let index = match self.order.get(place) {
            Some(expected) if small::equal(self.features[expected.index].name.as_bytes(), key) => expected.index,
            _ => {
                let index = self.by_name.get(key).map_or_else(|| self.add(key), Ok)?;
                let expected = Expected::new(index, &self.features[index]);
                self.order.resize(self.order.len().max(place + 1), expected);
                self.order[place] = expected;
                index
            }
        };
        Ok(Some((index, [entry, value, rest.0])))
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
        if self.features.len() > 2 * self.order.len() {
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
        self.rows_seen = row + 1;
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
