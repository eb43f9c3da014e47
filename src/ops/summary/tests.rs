use serde_json::{Value, json};

use super::*;
use crate::batch::{Builder, Leaf, Role};
use crate::tensor::DType;

fn push(builder: &mut Builder, row: usize, value: &Value) {
    match value {
        Value::Object(entries) => {
            let fields = builder.fields(row, Some(Role::Object));
            entries.iter().for_each(|(key, value)| push(fields.get(key), row, value));
        }
        Value::Array(items) => {
            let mut list = builder.list(row, None);
            for item in items {
                let (builder, row) = list.item();
                push(builder, row, item);
            }
        }
        Value::Number(number) => builder.scalar(row, DType::INT64, &number.as_i64().unwrap().to_le_bytes()).unwrap(),
        Value::String(text) => builder.scalar(row, Leaf::TEXT, text.as_bytes()).unwrap(),
        _ => builder.null(row),
    }
}

fn totals_of(rows: &[Value], batch_size: usize) -> Totals {
    let mut totals = Totals::default();
    for batch in rows.chunks(batch_size) {
        let mut builder = Builder::default();
        batch.iter().enumerate().for_each(|(row, value)| push(&mut builder, row, value));
        let view = builder.finish(batch.len()).unwrap().view();
        totals.add_fields(&find_fields(None, &view), batch.len(), &mut |_, _, _| Ok(())).unwrap();
    }
    totals
}

/// Some members of each field's summary, whichever way the rows are divided among batches.
fn assert_fields(rows: Value, members: &[&str], expected: Value) {
    let rows = rows.as_array().unwrap();
    for batch_size in 1..=rows.len() {
        let pick = |field| members.iter().map(|member| json!(field)[member].clone()).collect::<Value>();
        let fields: Value = totals_of(rows, batch_size).summary().fields.into_iter().map(pick).collect();
        assert_eq!(fields, expected, "in batches of {batch_size}");
    }
}

#[test]
fn each_list_around_a_field_gives_it_a_dimension() {
    assert_fields(
        json!([{"steps": []}, {"steps": [{"at": [1, 2]}, {"at": [3, 9]}]}, {"steps": [{"at": [0, 3]}]}]),
        &["path", "shape", "present", "maxLength", "minIndex", "maxIndex", "mean"],
        json!([["steps.at", [null, 2.0], 3, 4, 2, 1, 3.0]]),
    );
}

#[test]
fn an_empty_list_is_counted_with_the_only_dtype_of_its_path() {
    assert_fields(
        json!([{"m": [[1, 2]]}, {"m": []}, {"m": [[3, null]]}]),
        &["dtype", "shape", "present", "minLength", "minLengthIndex", "mean"],
        json!([["int64", [null, 2.0], 3, 0, 1, 2.0]]),
    );
}

#[test]
fn a_null_is_no_value_and_each_dtype_is_a_field() {
    assert_fields(
        json!([{"a": 4, "b": "x", "c": null}, {"a": null, "b": "y"}, {"a": 6, "b": null}]),
        &["path", "dtype", "present", "min"],
        json!([["a", "int64", 2, 4], ["b", "string", 2, null], ["c", null, 0, null]]),
    );
    assert_fields(json!([1, "x", 3]), &["dtype", "present", "maxIndex"], json!([["int64", 2, 2], ["string", 1, null]]));
}

#[test]
fn merged_partitions_give_the_indexes_of_an_interleaved_pass() {
    let rows = |values: &[i64]| values.iter().map(|value| json!({ "a": value })).collect::<Vec<_>>();
    let partitions = [&[5][..], &[5, 1, 9], &[7, 1]].into_iter().map(|each| totals_of(&rows(each), 2).to_text());
    let mut merger = Merger::new(vec![2, 1]);
    partitions.for_each(|text| merger.add(&text).unwrap());
    let merged = merger.finish();
    assert_eq!(json!(merged.summary()), json!(totals_of(&rows(&[5, 7, 5, 1, 1, 9]), 4).summary()));
}
