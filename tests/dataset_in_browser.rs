//! Reads datasets that TensorFlow wrote, under `wasm-pack test`, through the built package as a page uses it.
#![cfg(target_arch = "wasm32")]

use js_sys::Promise;
use wasm_bindgen::prelude::*;
use wasm_bindgen_test::*;

wasm_bindgen_test_configure!(run_in_browser);

// The test runner serves the checkout.
#[wasm_bindgen(inline_js = r#"
    export async function read(path) {
        const { open, toPlain } = await import("/dist/index.js");
        const blob = await (await fetch(`/tests/fixtures/datasets/${path}`)).blob();
        const dataset = await open(blob, { onDamage: "skip" });
        const labels = await Array.fromAsync(dataset, (element) => toPlain(element).label);
        return `${dataset.compression} ${labels} ${dataset.problems.map(({ code }) => code)}`;
    }
"#)]
extern "C" {
    fn read(path: &str) -> Promise;
}

#[wasm_bindgen_test]
async fn a_compressed_file_of_examples_is_read() {
    assert_eq!(read("tfrecord-zlib-no-extension/train-00000-of-00001").await.unwrap(), "zlib 0,1,2,3,4 ");
}

#[wasm_bindgen_test]
async fn a_damaged_record_is_skipped_and_reported() {
    assert_eq!(read("tfrecord-bad-checksum/data.tfrecord").await.unwrap(), "none 0,1,2,4 checksum");
}
