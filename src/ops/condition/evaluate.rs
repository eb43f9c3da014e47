//! Evaluates a condition on the rows of one batch. A comparison is true if any of a field's values makes it true.

use arrow_buffer::{BooleanBuffer, BooleanBufferBuilder};

use super::value::Comparison;
use super::{Condition, Expression, Function, NamedField, Term, Usage, Value, error_at};
use crate::error::Result;
use crate::tensor::{DType, Number};

/// `fields` has one item for each of the condition's names. `first` is the position of the batch's first row.
pub fn rows(condition: &Condition, fields: &[NamedField], first: u64, count: usize) -> Result<BooleanBuffer> {
    let mut pairs = condition.names.iter().zip(fields);
    if let Some((name, _)) = pairs.find(|(name, field)| name.usage == Usage::Values && field.is_complex()) {
        return Err(error_at(&condition.text, name.at, &format!("{} is complex, and cannot be compared", name.text)));
    }
    let mut kept = BooleanBufferBuilder::new(count);
    for row in 0..count {
        kept.append(Row { condition, fields, row, index: first + row as u64 }.test(&condition.root)?);
    }
    Ok(kept.finish())
}

struct Row<'a> {
    condition: &'a Condition,
    fields: &'a [NamedField<'a>],
    row: usize,
    index: u64,
}

impl<'a> Row<'a> {
    fn test(&self, expression: &'a Expression) -> Result<bool> {
        let row = self.row;
        Ok(match &expression.term {
            Term::Not(operand) => !self.test(operand)?,
            Term::All(operands) => !self.any_is(false, operands)?,
            Term::Any(operands) => self.any_is(true, operands)?,
            Term::Compare(comparison, operands) => self.compare(*comparison, &operands[0], &operands[1])?,
            Term::Field(field) => self.fields[*field].any(row, &mut Value::is_true),
            Term::Call(Function::Has, field, _) => self.fields[*field].is_present(row),
            Term::Call(Function::IsNan, field, _) => self.fields[*field].any(row, &mut Value::is_nan),
            Term::Call(Function::Contains, field, part) => {
                self.fields[*field].any(row, &mut |value| contains(value, part))
            }
            _ => self.value(expression)?.is_some_and(Value::is_true),
        })
    }

    fn any_is(&self, wanted: bool, operands: &'a [Expression]) -> Result<bool> {
        for operand in operands {
            if self.test(operand)? == wanted {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Everything but a field has at most one value.
    fn value(&self, expression: &'a Expression) -> Result<Option<Value<&'a [u8]>>> {
        let row = self.row;
        Ok(Some(match &expression.term {
            Term::Number(number, _) => Value::Number(*number, DType::FLOAT64),
            Term::Text(bytes) => Value::String(bytes),
            Term::Index => Value::integer(self.index),
            Term::Call(Function::Len, field, _) => Value::integer(self.length(*field, expression.at)?),
            Term::Call(Function::Size, field, _) => Value::integer(self.fields[*field].size(row)),
            Term::Call(Function::Min, field, _) => return Ok(extremes(&self.fields[*field], row)[0]),
            Term::Call(Function::Max, field, _) => return Ok(extremes(&self.fields[*field], row)[1]),
            Term::Call(Function::Sum, field, _) => return Ok(sum(&self.fields[*field], row)),
            _ => Value::integer(self.test(expression)?.into()),
        }))
    }

    fn length(&self, field: usize, at: usize) -> Result<u64> {
        self.fields[field].length(self.row).map_err(|[(first, a), (second, b)]| {
            let (name, index) = (&self.condition.names[field].text, self.index);
            let cause = format!(
                "{name} has no single length in element {index}: {first} has the length {a}, and {second} has {b}. \
                 Name one of them"
            );
            error_at(&self.condition.text, at, &cause)
        })
    }

    fn compare(&self, comparison: Comparison, left: &'a Expression, right: &'a Expression) -> Result<bool> {
        match (&left.term, &right.term) {
            (Term::Field(a), Term::Field(b)) => {
                return compare_fields(comparison, &self.fields[*a], &self.fields[*b], self.row);
            }
            // Below, only the left side may have several values, and only the right side is rounded.
            (_, Term::Field(_)) | (Term::Number(..), Term::Call(..)) => {
                return self.compare(comparison.mirrored(), right, left);
            }
            _ => {}
        }
        let Some(exact) = self.value(right)? else { return Ok(false) };
        let rounded = match right.term {
            Term::Number(_, float) => Value::Number(Number::Float(float.into()), DType::FLOAT32),
            _ => exact,
        };
        let mut holds = |value| {
            comparison.holds(value, if matches!(value, Value::Number(_, DType::FLOAT32)) { rounded } else { exact })
        };
        Ok(match left.term {
            Term::Field(field) => self.fields[field].any(self.row, &mut holds),
            _ => self.value(left)?.is_some_and(holds),
        })
    }
}

/// Trying every pair of values would take quadratic time.
fn compare_fields(comparison: Comparison, left: &NamedField, right: &NamedField, row: usize) -> Result<bool> {
    let sizes = [left.size(row), right.size(row)];
    if sizes[0].min(sizes[1]) <= 4 && !left.has_default() && !right.has_default() {
        return Ok(left.any(row, &mut |a| right.any(row, &mut |b| comparison.holds(a, b))));
    }
    if comparison != Comparison::Equal {
        let (lefts, rights) = (extremes(left, row), extremes(right, row));
        return Ok(lefts.iter().flatten().any(|a| rights.iter().flatten().any(|b| comparison.holds(*a, *b))));
    }
    let mut sorted = Vec::new();
    sorted.try_reserve(sizes[0].min(sizes[1]) as usize)?;
    let (smaller, larger) = if sizes[0] < sizes[1] { (left, right) } else { (right, left) };
    smaller.for_each(row, |value| sorted.extend(Some(value).filter(|value| !value.is_nan())));
    sorted.sort_unstable_by(Value::order);
    Ok(larger.any(row, &mut |value| !value.is_nan() && sorted.binary_search_by(|each| each.order(&value)).is_ok()))
}

/// The least and the greatest number, the least and the greatest string, and a NaN.
fn extremes<'a>(field: &NamedField<'a>, row: usize) -> [Option<Value<&'a [u8]>>; 5] {
    let mut found: [Option<Value<&[u8]>>; 5] = [None; 5];
    field.for_each(row, |value| {
        let least = if matches!(value, Value::String(_)) { 2 } else { 0 };
        match &mut found[least..least + 2] {
            _ if value.is_nan() => found[4] = Some(value),
            [Some(least), Some(_)] if value.order(least).is_lt() => *least = value,
            [Some(_), Some(greatest)] if value.order(greatest).is_gt() => *greatest = value,
            both @ [None, _] => both.fill(Some(value)),
            _ => {}
        }
    });
    found
}

/// A missing field has the sum 0, and one that holds only strings has none.
fn sum<'a>(field: &NamedField, row: usize) -> Option<Value<&'a [u8]>> {
    let (mut integers, mut floats, mut has_numbers, mut has_strings) = (0, 0.0, false, false);
    field.for_each(row, |value| match value {
        Value::Number(Number::Integer(integer), _) => (integers, has_numbers) = (integers + integer, true),
        Value::Number(Number::Float(float), _) => (floats, has_numbers) = (floats + float, true),
        Value::String(_) => has_strings = true,
    });
    let sum = if floats == 0.0 { Number::Integer(integers) } else { Number::Float(floats + integers as f64) };
    (has_numbers || !has_strings).then_some(Value::Number(sum, DType::FLOAT64))
}

fn contains(value: Value<&[u8]>, part: &[u8]) -> bool {
    let Value::String(bytes) = value else { return false };
    part.first().is_none_or(|first| bytes.windows(part.len()).any(|window| window[0] == *first && window == part))
}

#[cfg(test)]
mod tests {
    use super::super::named_field::Naming;
    use super::*;
    use crate::batch::{Builder, Leaf, Role, nodes::nodes};

    fn add(builder: &mut Builder, row: usize, json: &serde_json::Value) {
        use serde_json::Value::{Array, Bool, Null, Number, Object, String};
        match json {
            Null => builder.null(row),
            Bool(truth) => builder.scalar(row, DType::BOOL, &[u8::from(*truth)]).unwrap(),
            Number(number) => builder.scalar(row, DType::FLOAT64, &number.as_f64().unwrap().to_le_bytes()).unwrap(),
            String(text) => builder.scalar(row, Leaf::TEXT, text.as_bytes()).unwrap(),
            Array(items) => {
                let mut list = builder.list(row, None);
                for item in items {
                    let (builder, row) = list.item();
                    add(builder, row, item);
                }
            }
            Object(entries) => {
                let fields = builder.fields(row, Some(Role::Object));
                entries.iter().for_each(|(key, item)| add(fields.get(key), row, item));
            }
        }
    }

    fn assert_matches(lines: &[&str], cases: &[(&str, &[usize])]) {
        let mut builder = Builder::default();
        lines.iter().enumerate().for_each(|(row, line)| add(&mut builder, row, &serde_json::from_str(line).unwrap()));
        let elements = builder.finish(lines.len()).unwrap().view();
        let nodes = nodes(&elements);
        for (text, expected) in cases {
            let condition = Condition::parse(text).unwrap();
            let find = |name: &super::super::Name| NamedField::new(&name.text, &nodes, Naming::default(), None);
            let fields: Vec<_> = condition.names.iter().map(find).collect();
            let kept = rows(&condition, &fields, 0, lines.len()).unwrap();
            assert_eq!(kept.set_indices().collect::<Vec<_>>(), *expected, "{text}");
        }
    }

    #[test]
    fn a_path_leads_through_objects_whose_values_may_be_null_or_of_any_type() {
        assert_matches(
            &[r#"{"m": {"b": [1, null]}}"#, r#"{"m": {"b": []}}"#, r#"{"m": {"b": null}}"#, r#"{"m": "a"}"#, "7"],
            &[
                ("len(m.b) == 2 && size(m.b) == 1", &[0]),
                ("has(m.b)", &[0, 1]),
                ("m == 'a' || 1 <= m.b", &[0, 3]),
                ("has(value) && value == 7", &[4]),
            ],
        );
    }

    #[test]
    fn the_first_dimension_of_a_field_in_a_list_is_the_length_of_that_list() {
        assert_matches(
            &[r#"{"steps": [{"reward": 1, "action": [1, 2, 3]}, {"action": [4, 5, 6]}]}"#, r#"{"steps": []}"#],
            &[
                ("len(steps) == 2 && len(steps.action) == 2 && len(steps.reward) == 2", &[0]),
                ("size(steps) == 7 && sum(steps.action) == 21 && 6 == max(steps.action)", &[0]),
                ("has(steps) && len(steps) == 0 && !has(steps.reward)", &[1]),
            ],
        );
    }

    #[test]
    fn two_long_lists_are_compared_value_by_value() {
        assert_matches(
            &[r#"{"a": [1, 2, 3, 4, 5], "b": [9, 8, 7, 6, 5]}"#, r#"{"a": [1, 2, 3, 4, "x"], "b": [9, 8, 7, 6, 5]}"#],
            &[("a == b", &[0]), ("a >= b", &[0]), ("a > b", &[]), ("a != b", &[0, 1])],
        );
    }
}
