//! Numbers distinct keys in the order in which they are met.

use std::collections::BTreeMap;

/// Maps of any kind are built on this and a `Vec`, since each type of `BTreeMap` adds kilobytes to the module.
#[derive(Default)]
pub struct Numbering(BTreeMap<Vec<u8>, usize>);

impl Numbering {
    pub fn get(&self, key: &[u8]) -> Option<usize> {
        self.0.get(key).copied()
    }

    /// A new key gets the number of keys before it.
    #[inline(never)]
    pub fn number(&mut self, key: &[u8]) -> usize {
        self.get(key).unwrap_or_else(|| {
            let next = self.0.len();
            self.0.insert(key.to_vec(), next);
            next
        })
    }

    /// The key's item among `items`, to which `make` adds one for a new key.
    pub fn item<'a, T>(&mut self, key: &[u8], items: &'a mut Vec<T>, make: impl FnOnce() -> T) -> &'a mut T {
        let number = self.number(key);
        if number == items.len() {
            items.push(make());
        }
        &mut items[number]
    }
}
