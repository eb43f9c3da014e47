//! Exposes the writers to `js/write`. Values arrive as two arrays, `words` and `bytes`, whose layout is described in
//! `write::value_reader`.

use js_sys::{Array, Uint8Array};
use wasm_bindgen::prelude::*;

use super::convert::from_js;
use crate::codec::Compression;
use crate::codec::compress::{Compressor, StreamState};
use crate::error::Result;
use crate::protobuf::writer::Buffer;
use crate::write::shards::ShardWriter;
use crate::write::value_reader::ValueReader;
use crate::write::{component, layout, spec};

#[wasm_bindgen]
pub struct Writer(ShardWriter);

#[wasm_bindgen]
impl Writer {
    #[wasm_bindgen(constructor)]
    pub fn new(compression: JsValue, shards: usize) -> Result<Writer> {
        Ok(Self(ShardWriter::new(from_js(compression)?, shards)))
    }

    /// Adds `count` elements, and returns the number of bytes that are waiting for `take`.
    pub fn push(&mut self, kind: JsValue, words: &[u32], bytes: &[u8], count: usize) -> Result<usize> {
        self.0.push(from_js(kind)?, ValueReader { words, bytes }, count)?;
        Ok(self.0.pending_bytes())
    }

    /// Returns the address and the length of a shard's next bytes. They are valid until the next call.
    pub fn take(&mut self, shard: usize, is_last: bool) -> Result<Vec<u32>> {
        self.0.take(shard, is_last).map(|bytes| vec![bytes.as_ptr() as u32, bytes.len() as u32])
    }
}

#[wasm_bindgen(js_name = encodeComponent)]
pub fn encode_component(words: &[u32], bytes: &[u8]) -> Result<Vec<u8>> {
    component::encode_tensor_proto(&mut ValueReader { words, bytes })
}

#[wasm_bindgen(js_name = encodeCompressedElement)]
pub fn encode_compressed_element(words: &[u32], bytes: &[u8], count: u32) -> Result<Vec<u8>> {
    component::encode_compressed_element(&mut ValueReader { words, bytes }, count)
}

#[wasm_bindgen(js_name = compressZlib)]
pub fn compress_zlib(bytes: Vec<u8>) -> Result<Vec<u8>> {
    let mut out = Buffer::default();
    Compressor::new(Compression::Zlib).compress(&mut out, 0, &mut StreamState::default(), &mut Buffer(bytes), true)?;
    Ok(out.0)
}

#[wasm_bindgen(js_name = encodeSpec)]
pub fn encode_spec(spec: JsValue) -> Result<Vec<u8>> {
    spec::encode(&from_js(spec)?)
}

#[wasm_bindgen(js_name = shardPath)]
pub fn shard_path(run_id: &str, shard: u32) -> String {
    layout::shard_path(run_id, shard)
}

#[wasm_bindgen(js_name = metadataFiles, unchecked_return_type = "[string, Uint8Array][]")]
pub fn metadata_files(spec: JsValue, run_id: &str, count: f64, milliseconds: f64) -> Result<Array> {
    let files = layout::metadata_files(&from_js(spec)?, run_id, count as i64, milliseconds as i64 * 1000)?;
    Ok(files.iter().map(|(name, bytes)| Array::of2(&(*name).into(), &Uint8Array::from(&bytes[..]))).collect())
}
