//! The values of one `Example` feature. They are collected by kind, and become a choice if a batch has several.

use arrow_buffer::{BooleanBuffer, NullBuffer, OffsetBuffer};

use super::wire::{FeatureBuilder, KINDS, UnknownFields, append_short, varint_at_end};
use crate::batch::{Column, Role, offsets_of_rows};
use crate::decode::take_items;
use crate::error::Result;
use crate::protobuf::reader::Fields;
use crate::short_slices;
use crate::tensor::Items;

/// After the three kinds, the position of a feature that has none.
const NO_KIND: usize = 3;

pub struct Feature {
    pub name: String,
    pub selected: bool,
    pub duplicate_reported: bool,
    items: [Items; 3],
    rows: [Rows; 4],
    /// The latest row that has it, plus one.
    rows_seen: u32,
}

#[derive(Default)]
struct Rows {
    /// This many rows, from the first on, have one value each. Most features have no others.
    singles: u32,
    /// The rest, and where the values of each end.
    others: Vec<(u32, u32)>,
}

impl Feature {
    pub fn new(name: String, selected: bool) -> Self {
        Self {
            name,
            selected,
            duplicate_reported: false,
            items: Default::default(),
            rows: Default::default(),
            rows_seen: 0,
        }
    }

    /// Handles the usual case without any call: one short value, as in every row so far, and enough capacity for it.
    ///
    /// `entry` ends with `value`.
    #[inline(always)]
    pub fn push_single(&mut self, tag: u8, entry: &[u8], value: &[u8], row: u32) -> Option<()> {
        let last = *entry.last_chunk::<4>().filter(|_| self.rows_seen <= row)?;
        let ([strings, floats, integers], [string_rows, float_rows, integer_rows, _]) =
            (&mut self.items, &mut self.rows);
        if tag == 0x12 && value.len() == 4 && float_rows.singles == row {
            short_slices::append_in_room(&mut floats.bytes, &last)?;
            float_rows.singles += 1;
        } else if tag == 0x1a && integer_rows.singles == row {
            short_slices::append_in_room(&mut integers.bytes, &varint_at_end(entry, value.len())?.to_le_bytes())?;
            integer_rows.singles += 1;
        } else if tag == 0x0a && string_rows.singles == row && strings.ends.len() < strings.ends.capacity() {
            short_slices::append_short_in_room(&mut strings.bytes, value)?;
            short_slices::append_in_room(&mut strings.ends, &[strings.bytes.len() as u32])?;
            string_rows.singles += 1;
        } else {
            return None;
        }
        self.rows_seen = row + 1;
        Some(())
    }

    pub fn has_row(&self, row: u32) -> bool {
        self.rows_seen == row + 1
    }

    /// `value` is the entry's only value if that is already known, or else empty.
    #[inline(always)]
    pub fn push(&mut self, entry: &[u8], value: &[u8], row: u32, unknown: UnknownFields) -> Result<()> {
        // Of two entries with one name, the last counts.
        if self.has_row(row) {
            self.drop_row(row);
        }
        self.rows_seen = row + 1;
        let (kind, end) = match append_short(value, &mut self.items)? {
            Some(appended) => appended,
            None => self.append_any(entry, unknown)?,
        };
        self.rows[kind].push(row, end as u32)
    }

    #[inline(never)]
    fn append_any(&mut self, entry: &[u8], unknown: UnknownFields) -> Result<(usize, usize)> {
        let (mut fields, mut builder) = (Fields(entry), FeatureBuilder::default());
        while let Some((number, value)) = unknown.next(&mut fields, 2)? {
            if number == 2 {
                builder.merge(value, &mut self.items, unknown)?;
            }
        }
        Ok(builder.kind.map_or((NO_KIND, 0), |kind| (kind, self.items[kind].count(KINDS[kind]))))
    }

    /// Removes everything that was added for `row`, which must be the last.
    #[cold]
    pub fn drop_row(&mut self, row: u32) {
        self.rows_seen = self.rows_seen.min(row);
        for rows in &mut self.rows {
            rows.singles = rows.singles.min(row);
            rows.others.pop_if(|(last, _)| *last == row);
        }
        for ((items, dtype), rows) in self.items.iter_mut().zip(KINDS).zip(&self.rows) {
            items.truncate(dtype, rows.others.last().map_or(rows.singles, |(_, end)| *end) as usize);
        }
    }

    /// The number of slots that a column of `size` rows would leave empty.
    pub fn empty_slots(&self, size: usize) -> u64 {
        let counts = self.rows.iter().map(Rows::len).filter(|count| *count > 0);
        counts.map(|count| (size - count) as u64).sum()
    }

    /// Removes and returns the column of `size` rows, unless none of them has the feature.
    pub fn take(&mut self, size: usize) -> Result<Option<Column>> {
        self.rows_seen = 0;
        let mut kinds: Vec<_> = (0..self.rows.len()).filter(|kind| self.rows[*kind].len() > 0).collect();
        kinds.sort_by_key(|kind| self.rows[*kind].iter().next());
        let (mut lists, mut present) = (Vec::new(), None);
        for &kind in &kinds {
            let (offsets, nulls) = self.rows[kind].offsets(size);
            self.rows[kind].singles = 0;
            self.rows[kind].others.clear();
            if kinds.len() > 1 || kind == NO_KIND {
                let valid = nulls.as_ref().map_or_else(|| BooleanBuffer::new_set(size), |nulls| nulls.inner().clone());
                present = Some(present.map_or_else(|| valid.clone(), |earlier| &earlier | &valid));
            }
            if let Some(items) = self.items.get_mut(kind) {
                lists.push(Column::leaf(KINDS[kind], take_items(items))?.into_lists(offsets, nulls)?);
            }
        }
        let Some(present) = present else { return Ok(lists.pop().map(|only| only.named(&self.name))) };
        let lists = lists.into_iter().enumerate().map(|(index, list)| list.named(&index.to_string())).collect();
        Ok(Some(Column::structure(Some(Role::Choice), lists, size, Some(present.into()))?.named(&self.name)))
    }
}

impl Rows {
    fn len(&self) -> usize {
        self.singles as usize + self.others.len()
    }

    /// Each row, and where its values end.
    fn iter(&self) -> impl Iterator<Item = (u32, u32)> {
        (0..self.singles).map(|row| (row, row + 1)).chain(self.others.iter().copied())
    }

    fn offsets(&self, size: usize) -> (OffsetBuffer<i32>, Option<NullBuffer>) {
        if self.singles as usize == size {
            return (OffsetBuffer::from_repeated_length(1, size), None);
        }
        offsets_of_rows(size, self.iter())
    }

    #[inline(always)]
    fn push(&mut self, row: u32, end: u32) -> Result<()> {
        if self.singles == row && end == row + 1 {
            self.singles += 1;
        } else {
            short_slices::reserve(&mut self.others, 1)?;
            self.others.push((row, end));
        }
        Ok(())
    }
}
