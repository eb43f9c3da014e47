//! Works out which elements a split or a slice, such as `train[:10%]+test`, stands for.

use std::ops::Range;

use super::info::Split;
use crate::error;
use crate::error::{Error, Result};

/// Consecutive elements of one split.
#[derive(Debug)]
pub struct Slice<'a> {
    pub split: &'a Split,
    pub elements: Range<u64>,
}

#[derive(Clone, Copy, PartialEq)]
enum Unit {
    Elements,
    Percent,
    Shards,
}

/// What stands between the brackets. A negative bound counts from the end.
struct Selector {
    from: Option<f64>,
    to: Option<f64>,
    unit: Unit,
    /// It has no colon, as in `train[1shard]`.
    is_one_shard: bool,
}

/// Returns the slices that `text` names, in its order.
pub fn resolve<'a>(splits: &'a [Split], text: &str) -> Result<Vec<Slice<'a>>> {
    let mut slices = Vec::new();
    for part in text.split('+') {
        let part = part.replace(char::is_whitespace, "");
        let (name, selector) = match part.strip_suffix(']').and_then(|rest| rest.split_once('[')) {
            Some((name, selector)) => (name, Some(Selector::parse(selector).ok_or_else(|| syntax_error(text))?)),
            None => (part.as_str(), None),
        };
        if name.is_empty() || name.contains(['[', ']']) {
            return Err(syntax_error(text));
        }
        if name == "all" && selector.is_none() {
            slices.extend(splits.iter().map(|split| Slice { split, elements: 0..split.count() }));
            continue;
        }
        let split = splits.iter().find(|split| split.name == name).ok_or_else(|| unknown_split(splits, name))?;
        let elements = match selector {
            Some(selector) => selector.elements_of(split).ok_or_else(|| selector.out_of_range(split, &part))?,
            None => 0..split.count(),
        };
        slices.push(Slice { split, elements });
    }
    Ok(slices)
}

impl Selector {
    fn parse(text: &str) -> Option<Self> {
        let (start, end) = text.split_once(':').map_or((text, None), |(start, end)| (start, Some(end)));
        let ((from, from_unit), (to, to_unit)) = (parse_bound(start)?, parse_bound(end.unwrap_or(""))?);
        let unit = from_unit.or(to_unit).unwrap_or(Unit::Elements);
        let are_whole = from.into_iter().chain(to).all(|bound| bound.fract() == 0.0);
        let is_valid = to_unit.is_none_or(|other| other == unit)
            && (are_whole || unit == Unit::Percent)
            && (end.is_some() || unit == Unit::Shards);
        let to = if end.is_some() { to } else { from.map(|from| from + 1.0) };
        is_valid.then_some(Self { from, to, unit, is_one_shard: end.is_none() })
    }

    /// The size of the split in the selector's unit, and the name of that unit.
    fn limit(&self, split: &Split) -> (u64, &'static str) {
        match self.unit {
            Unit::Elements => (split.count(), "elements"),
            Unit::Percent => (100, "percent"),
            Unit::Shards => (split.shard_count(), "shards"),
        }
    }

    /// Returns `None` if a bound is out of range.
    fn elements_of(&self, split: &Split) -> Option<Range<u64>> {
        let (limit, count) = (self.limit(split).0 as f64, split.count() as f64);
        let (mut from, mut to) = (self.from.unwrap_or(0.0), self.to.unwrap_or(limit));
        if self.unit == Unit::Shards {
            // TFDS takes an end of 0 to mean the last shard's end, so that `[-1shard]` is the last shard.
            to = if to == 0.0 { limit } else { to };
            // As in TFDS, asking for the first or last few shards of a split that has fewer gives all of them.
            if !self.is_one_shard {
                (from, to) = (from.max(-limit), to.min(limit));
            }
        }
        let from_start = |bound: f64, length: f64| if bound < 0.0 { length + bound } else { bound } as u64;
        let index = |bound: f64| match self.unit {
            Unit::Elements => from_start(bound, count),
            Unit::Percent => from_start((bound * count / 100.0).round_ties_even(), count).min(split.count()),
            Unit::Shards => split.shard_lengths[..from_start(bound, limit) as usize].iter().sum(),
        };
        (from.abs() <= limit && to.abs() <= limit).then(|| index(from)..index(to).max(index(from)))
    }

    fn out_of_range(&self, split: &Split, text: &str) -> Error {
        let (limit, unit) = self.limit(split);
        error!(InvalidArgument, "{text} is out of range, since the split has {limit} {unit}").in_field("split")
    }
}

/// Reads a bound such as `-2.5%` or `1_000`. It may be empty.
fn parse_bound(text: &str) -> Option<(Option<f64>, Option<Unit>)> {
    if text.is_empty() {
        return Some((None, None));
    }
    let (number, suffix) =
        text.split_at(text.find(|c| !matches!(c, '0'..='9' | '-' | '.' | '_')).unwrap_or(text.len()));
    let unit = match suffix {
        "" => None,
        "%" => Some(Unit::Percent),
        "shard" => Some(Unit::Shards),
        _ => return None,
    };
    Some((Some(number.replace('_', "").parse().ok()?), unit))
}

fn syntax_error(text: &str) -> Error {
    let examples = "train, train[:10%], train[2:11]+test, train[1shard] or all";
    error!(InvalidArgument, "{text:?} is not a split or a slice, such as {examples}").in_field("split")
}

fn unknown_split(splits: &[Split], name: &str) -> Error {
    let names: Vec<_> = splits.iter().map(|split| split.name.clone()).collect();
    let cause =
        if name == "all" { "\"all\" cannot be sliced".to_owned() } else { format!("there is no split {name:?}") };
    let listed = if names.is_empty() { "missing".to_owned() } else { names.join(", ") };
    error!(InvalidArgument, "{cause}. The splits are {listed}").with_choices(names).in_field("split")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::format::tfds::DatasetInfo;

    fn elements(text: &str) -> Result<Vec<(u64, u64)>> {
        let json = r#"{"name": "a", "splits": [
            {"name": "train", "shardLengths": [8, 9, 8]}, {"name": "test", "shardLengths": [4]}]}"#;
        let splits = DatasetInfo::parse(json)?.splits;
        Ok(resolve(&splits, text)?.iter().map(|slice| (slice.elements.start, slice.elements.end)).collect())
    }

    #[test]
    fn slices_have_the_bounds_that_tfds_gives_them() {
        for (text, expected) in [
            ("train", (0, 25)),
            ("train[-3:]", (22, 25)),
            ("train[2:1_1]", (2, 11)),
            ("train[:50%]", (0, 12)),
            ("train[10:30%]", (2, 8)),
            ("train[-12.5%:]", (22, 25)),
            ("train[1shard]", (8, 17)),
            ("train[-1shard]", (17, 25)),
            ("train[:-1shard]", (0, 17)),
            ("train[1shard:0shard]", (8, 25)),
            ("train[:5shard]", (0, 25)),
            ("train[-5shard:]", (0, 25)),
        ] {
            assert_eq!(elements(text).unwrap(), [expected], "{text}");
        }
        assert_eq!(elements("test[1:] + all").unwrap(), [(1, 4), (0, 25), (0, 4)]);
    }

    #[test]
    fn a_wrong_slice_is_explained() {
        let malformed =
            ["", "train+", "train[5]", "train[]", "train[1:2:3]", "train[1.5:]", "train[1%:2shard]", "train["];
        let too_far = ["train[:26]", "train[101%:]", "train[5shard:]", "train[3shard]", "train[:-4shard]"];
        for (texts, cause) in [
            (&malformed[..], "is not a split or a slice"),
            (&too_far, "is out of range"),
            (&["all[:5]"], "cannot be sliced"),
            (&["trian"], "The splits are train, test"),
        ] {
            for text in texts {
                assert!(elements(text).unwrap_err().cause.contains(cause), "{text}");
            }
        }
    }
}
