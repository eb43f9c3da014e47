//! The only Rust that knows of JavaScript. It converts and forwards; decisions belong in the core.

mod convert;

mod messages;

mod slab;

mod writer;

mod reader;

use wasm_bindgen::prelude::*;

#[wasm_bindgen(start)]
fn report_panics_on_the_console() {
    console_error_panic_hook::set_once();
}
