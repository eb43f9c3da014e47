//! The only Rust that knows about JavaScript. It converts values and forwards calls, and decides nothing.

mod convert;
mod messages;
mod reader;
mod writer;

use wasm_bindgen::prelude::*;

#[wasm_bindgen(start)]
fn report_panics_on_the_console() {
    console_error_panic_hook::set_once();
}
