//! The host's side of a [`PlugIn`], which `TableFormat` in `js/dataset/formats.ts` describes.

use js_sys::Uint8Array;
use serde::Deserialize;
use wasm_bindgen::prelude::*;

use super::convert::from_js;
use crate::error::{Code, Error, Result};
use crate::source::{PlugIn, PlugInTask};

#[wasm_bindgen]
extern "C" {
    pub type HostPlugIn;

    #[wasm_bindgen(method, catch, js_name = startTask)]
    fn start_task(this: &HostPlugIn) -> std::result::Result<HostTask, JsValue>;

    type HostTask;

    #[wasm_bindgen(method, catch)]
    fn resume(this: &HostTask, message: &[u8]) -> std::result::Result<JsValue, JsValue>;

    #[wasm_bindgen(method, catch)]
    fn free(this: &HostTask) -> std::result::Result<(), JsValue>;
}

/// What a task gives in place of a message, if its module has trapped.
#[derive(Deserialize)]
struct Trap {
    code: Code,
    cause: String,
}

/// The module cannot be compiled, or its memory cannot be had.
fn unavailable(thrown: JsValue) -> Error {
    let message = thrown.dyn_ref::<js_sys::Error>().map(|error| String::from(error.message()));
    crate::error!(Unsupported, "the plug-in does not run: {}", message.unwrap_or_default())
}

impl PlugIn for HostPlugIn {
    fn start(&self) -> Result<Box<dyn PlugInTask>> {
        Ok(Box::new(Running(self.start_task().map_err(unavailable)?)))
    }
}

struct Running(HostTask);

impl PlugInTask for Running {
    fn resume(&mut self, message: &[u8]) -> Result<Vec<u8>> {
        let answer = self.0.resume(message).map_err(unavailable)?;
        let Some(answer) = answer.dyn_ref::<Uint8Array>() else {
            let Trap { code, cause } = from_js(answer)?;
            return Err(Error::new(code, format_args!("{cause}")));
        };
        let mut bytes = Vec::new();
        bytes.try_reserve_exact(answer.length() as usize)?;
        bytes.resize(answer.length() as usize, 0);
        answer.copy_to(&mut bytes);
        Ok(bytes)
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        // Nothing remains to be freed in a module that fails here.
        let _ = self.0.free();
    }
}
