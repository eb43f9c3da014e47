//! The message calls under `wasm-pack test`: the crate as WebAssembly, and the built package as a page uses it.
#![cfg(target_arch = "wasm32")]

use js_sys::{Array, Function, JSON, Promise, Reflect, Uint8Array};
use tfdata_wasm::error::Code;
use tfdata_wasm::message::{Message, StructuredValue, TensorSpecProto, decode};
use wasm_bindgen::prelude::*;
use wasm_bindgen_test::*;

wasm_bindgen_test_configure!(run_in_browser);

// The test runner serves the checkout.
#[wasm_bindgen(inline_js = "
    export const load = (name) => import(`/dist/${name}.js`);
    export const fixture = async (name) => (await fetch(`/tests/fixtures/messages/${name}.json`)).json();
    export const streamOf = (bytes) => new Blob([bytes]).stream();
    export const collect = (iterable) => Array.fromAsync(iterable);
")]
extern "C" {
    fn load(name: &str) -> Promise;
    fn fixture(name: &str) -> Promise;
    #[wasm_bindgen(js_name = streamOf)]
    fn stream_of(bytes: &JsValue) -> JsValue;
    fn collect(iterable: &JsValue) -> Promise;
}

async fn entry(name: &str) -> JsValue {
    load(name).await.expect("dist/ must be built first, as `npm test` does")
}

/// Follows a path such as `shape.dim.0.size`.
fn get(value: &JsValue, path: &str) -> JsValue {
    path.split('.').fold(value.clone(), |holder, key| Reflect::get(&holder, &key.into()).unwrap())
}

fn try_call(holder: &JsValue, name: &str, arguments: &[&JsValue]) -> Result<JsValue, JsValue> {
    get(holder, name).unchecked_into::<Function>().apply(holder, &arguments.iter().collect::<Array>())
}

fn call(holder: &JsValue, name: &str, arguments: &[&JsValue]) -> JsValue {
    try_call(holder, name, arguments).unwrap()
}

fn bytes_at(case: &JsValue, key: &str) -> Vec<u8> {
    let hex = get(case, key).as_string().unwrap();
    (0..hex.len()).step_by(2).map(|at| u8::from_str_radix(&hex[at..at + 2], 16).unwrap()).collect()
}

/// A case of the corpus, its type in the package, and its input.
async fn open_case(name: &str) -> (JsValue, JsValue, JsValue) {
    let case = fixture(name).await.unwrap();
    let message_type = call(&entry("index").await, "messageType", &[&get(&case, "type")]);
    let input = Uint8Array::from(&bytes_at(&case, "hex")[..]).into();
    (case, message_type, input)
}

const CASES: [&str; 7] = [
    "snapshot-unknown-fields",
    "component-uint64-extremes",
    "element-nested-unknown-fields",
    "spec-non-ascii-name",
    "output-padded-varints",
    "tensor-special-floats",
    "structured-100-deep",
];

#[wasm_bindgen_test]
async fn the_structs_decode_and_encode() {
    let case = fixture("spec-extreme-dims").await.unwrap();
    let spec: TensorSpecProto = decode(&bytes_at(&case, "hex")).unwrap();
    assert_eq!(spec.encode_to_vec(), bytes_at(&case, "canonical"));
    assert_eq!(spec.shape.unwrap().dim.iter().map(|dim| dim.size).collect::<Vec<_>>(), [-1, 0, i64::MAX, i64::MIN]);

    let too_deep = bytes_at(&fixture("refuse-messages-101-deep").await.unwrap(), "hex");
    assert_eq!(decode::<StructuredValue>(&too_deep).unwrap_err().code, Code::Limit);
}

#[wasm_bindgen_test]
async fn the_package_writes_what_google_does() {
    for name in CASES {
        let (case, message_type, input) = open_case(name).await;
        let message = call(&message_type, "decode", &[&input]);
        let canonical = bytes_at(&case, "canonical");
        assert_eq!(Uint8Array::new(&call(&message_type, "encode", &[&message])).to_vec(), canonical, "{name}");
        assert_eq!(call(&message_type, "encodedLength", &[&message]), canonical.len(), "{name}");

        let merged = call(&message_type, "merge", &[&call(&message_type, "create", &[]), &input]);
        let stream = stream_of(&call(&message_type, "encodeDelimited", &[&message]));
        let streamed = collect(&call(&message_type, "decodeStream", &[&stream])).await.unwrap();
        for same in [merged, get(&streamed, "0"), call(&message_type, "clone", &[&message])] {
            assert_eq!(call(&message_type, "equals", &[&message, &same]), true, "{name}");
            assert_eq!(call(&message_type, "hash", &[&message]), call(&message_type, "hash", &[&same]), "{name}");
        }
    }
}

#[wasm_bindgen_test]
async fn the_text_entry_reads_and_writes_what_google_does() {
    let text = entry("text").await;
    let (case, message_type, input) = open_case("tensor-every-field").await;
    let message = call(&message_type, "decode", &[&input]);
    assert_eq!(get(&message, "int64Val.0"), JsValue::from(i64::MIN));
    assert_eq!(call(&text, "toText", &[&message_type, &message]), get(&case, "text"));
    assert_eq!(get(&call(&text, "toJson", &[&message_type, &message]), "uint64Val.0"), get(&case, "json.uint64Val.0"));
    for (reader, form) in [("fromText", "text"), ("fromJson", "json")] {
        let read = call(&text, reader, &[&message_type, &get(&case, form)]);
        assert_eq!(call(&message_type, "equals", &[&message, &read]), true, "{reader}");
    }
}

#[wasm_bindgen_test]
async fn bad_input_is_refused_with_its_place() {
    let package = entry("index").await;
    let (_, message_type, input) = open_case("refuse-utf8-surrogate").await;
    let misspelt = JSON::parse(r#"{"shape": {"dim": [{"nmae": ""}]}}"#).unwrap();
    for (name, argument, code, field) in [
        ("decode", &input, "malformed", "shape.dim[0].name"),
        ("encode", &misspelt, "invalid-argument", "shape.dim[0].nmae"),
    ] {
        let error = try_call(&message_type, name, &[argument]).unwrap_err();
        assert_eq!(get(&error, "constructor"), get(&package, "TfDataError"));
        assert_eq!([get(&error, "code"), get(&error, "field")], [code, field]);
    }
    assert_eq!(get(&call(&package, "inspectWire", &[&input]), "fields.0.fields.0.fields.0.offset"), 4);
}
