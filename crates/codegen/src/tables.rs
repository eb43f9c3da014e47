//! The tables that Rust and TypeScript share. Each is defined here once, and written out in both languages.

use heck::ToShoutySnakeCase;

use super::join;

/// TensorFlow's data types, in the order of their numbers from 1. The columns are the name, the JavaScript array that
/// holds the values, the bytes in a value, and the number and encoding of the `TensorProto` field for the values.
const DTYPES: [(&str, &str, u8, u8, &str); 33] = [
    ("float32", "Float32Array", 4, 5, "Fixed32"),
    ("float64", "Float64Array", 8, 6, "Fixed64"),
    ("int32", "Int32Array", 4, 7, "Varint"),
    ("uint8", "Uint8Array", 1, 7, "Varint"),
    ("int16", "Int16Array", 2, 7, "Varint"),
    ("int8", "Int8Array", 1, 7, "Varint"),
    ("string", "null", 0, 8, "Delimited"),
    ("complex64", "Float32Array", 8, 9, "Fixed32"),
    ("int64", "BigInt64Array", 8, 10, "Varint"),
    ("bool", "Uint8Array", 1, 11, "Varint"),
    ("qint8", "Int8Array", 1, 7, "Varint"),
    ("quint8", "Uint8Array", 1, 7, "Varint"),
    ("qint32", "Int32Array", 4, 7, "Varint"),
    ("bfloat16", "Uint16Array", 2, 13, "Varint"),
    ("qint16", "Int16Array", 2, 7, "Varint"),
    ("quint16", "Uint16Array", 2, 7, "Varint"),
    ("uint16", "Uint16Array", 2, 7, "Varint"),
    ("complex128", "Float64Array", 16, 12, "Fixed64"),
    ("float16", "Uint16Array", 2, 13, "Varint"),
    ("resource", "null", 0, 14, "Delimited"),
    ("variant", "null", 0, 15, "Delimited"),
    ("uint32", "Uint32Array", 4, 16, "Varint"),
    ("uint64", "BigUint64Array", 8, 17, "Varint"),
    ("float8_e5m2", "Uint8Array", 1, 18, "Raw"),
    ("float8_e4m3fn", "Uint8Array", 1, 18, "Raw"),
    ("float8_e4m3fnuz", "Uint8Array", 1, 18, "Raw"),
    ("float8_e4m3b11fnuz", "Uint8Array", 1, 18, "Raw"),
    ("float8_e5m2fnuz", "Uint8Array", 1, 18, "Raw"),
    ("int4", "Uint8Array", 1, 7, "Varint"),
    ("uint4", "Uint8Array", 1, 7, "Varint"),
    ("int2", "Uint8Array", 1, 7, "Varint"),
    ("uint2", "Uint8Array", 1, 7, "Varint"),
    ("float4_e2m1fn", "Uint8Array", 1, 18, "Raw"),
];

/// The forms of the columns that JavaScript reads. `src/wasm/batch_buffer.rs` describes their format.
const COLUMN_FORMS: [&str; 4] = ["Null", "Tensors", "List", "Struct"];

/// The tags of the values that JavaScript writes. `src/hosted/values.rs` describes their format.
const VALUE_TAGS: [&str; 5] = ["Missing", "Null", "Tensor", "List", "Struct"];

/// In `src/message/buffer.rs`, the field number that ends a message, and the length above which `bytes` are passed by
/// their address.
const END_OF_MESSAGE: u32 = 0;
const INLINE_BYTES: usize = 48;

pub fn rust() -> String {
    let dtypes =
        join(DTYPES, |(name, _, size, field, encoding)| format!("({name:?}, {size}, {field}, Encoding::{encoding})"));
    let constants = |tags: &[&str]| -> String {
        let constant =
            |(number, tag): (usize, &&str)| format!("pub const {}: u32 = {number};", tag.to_shouty_snake_case());
        tags.iter().enumerate().map(constant).collect()
    };
    format!(
        "pub const DTYPES: [(&str, u8, u8, Encoding); {}] = [{dtypes}];
        #[allow(dead_code)] pub mod column_form {{ {} }}
        #[allow(dead_code)] pub mod value_tag {{ {} }}
        pub const END_OF_MESSAGE: u32 = {END_OF_MESSAGE};
        pub const INLINE_BYTES: usize = {INLINE_BYTES};",
        DTYPES.len(),
        constants(&COLUMN_FORMS),
        constants(&VALUE_TAGS),
    )
}

pub fn typescript() -> String {
    format!(
        "export const ARRAY_TYPES = {{ {} }} as const;
export const enum ColumnForm {{ {} }}
export const enum ValueTag {{ {} }}
export const END_OF_MESSAGE = {END_OF_MESSAGE};
export const INLINE_BYTES = {INLINE_BYTES};
",
        join(DTYPES, |(name, array, ..)| format!("{name}: {array}")),
        COLUMN_FORMS.join(", "),
        VALUE_TAGS.join(", "),
    )
}
