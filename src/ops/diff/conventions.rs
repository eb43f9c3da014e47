//! What the types of the two datasets have shown about each path.
//!
//! Some values mean one thing or another depending on what they are compared with. The float64 0.1 equals the float32
//! that prints as 0.1, but not another float64. A list in JSON may be a tuple. So whatever one dataset shows about a
//! path applies to both, which keeps equality transitive and lets digests stand for elements.

use crate::bail;
use crate::error::Result;
use crate::numbering::Numbering;

const MAX_PATHS: usize = 1_000_000;

#[derive(Clone, Copy)]
pub enum Fact {
    /// It has floats of fewer than 64 bits.
    NarrowFloats,
    Booleans,
    /// It has integers that are not marked as times.
    Integers,
    Tuple,
    /// It is part of a joined name or a fixed structure, so nothing tells whether it is there but its fields.
    Implied,
    /// The whole element is not a dict, so a table has it in one column.
    NotDict,
    /// It is a list of structs. The fact's value is the number of lists around those structs.
    Sequence,
    /// It has times or decimals. The fact's value is the most digits that they have after the point.
    Digits,
}

#[derive(Default)]
struct Facts {
    /// By [`Fact`]. 0 stands for a fact that is not known.
    values: [usize; 8],
    is_relied_on: [bool; 8],
}

#[derive(Default)]
pub struct Conventions {
    numbers: Numbering,
    facts: Vec<Facts>,
    /// The facts that have been asked for since [`Conventions::settle`] was last called.
    asked: Vec<(usize, Fact)>,
    has_changed: bool,
    /// A fact was learnt after values had been written without it.
    pub is_outdated: bool,
}

impl Conventions {
    /// A short name for a path, which is the same for both datasets.
    pub fn number(&mut self, path: &str) -> usize {
        self.numbers.get(path.as_bytes()).unwrap_or_else(|| {
            self.facts.push(Facts::default());
            self.numbers.number(path.as_bytes())
        })
    }

    pub fn learn(&mut self, path: &str, fact: Fact) {
        self.raise(path, fact, 1);
    }

    pub fn raise(&mut self, path: &str, fact: Fact, value: usize) {
        let number = self.number(path);
        let Facts { values, is_relied_on } = &mut self.facts[number];
        if values[fact as usize] < value {
            (values[fact as usize], self.has_changed) = (value, true);
            self.is_outdated |= is_relied_on[fact as usize];
        }
    }

    pub fn has(&mut self, path: &str, fact: Fact) -> bool {
        self.value(path, fact) > 0
    }

    pub fn value(&mut self, path: &str, fact: Fact) -> usize {
        let number = self.number(path);
        self.asked.push((number, fact));
        self.facts[number].values[fact as usize]
    }

    /// Returns whether the answers since the last call still hold. If they do, they are taken to be relied on.
    pub fn settle(&mut self) -> Result<bool> {
        if self.facts.len() > MAX_PATHS {
            bail!(Limit, "the datasets have more than a million different fields, which is too many to compare");
        }
        let holds = !std::mem::take(&mut self.has_changed);
        for (number, fact) in self.asked.drain(..).filter(|_| holds) {
            self.facts[number].is_relied_on[fact as usize] = true;
        }
        Ok(holds)
    }
}
