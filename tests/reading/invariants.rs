//! What must hold for any bytes at all. The fuzz targets and the property tests both call these.

use std::collections::BTreeMap;

use tfdata_wasm::batch::{BatchExt, Tensors};
use tfdata_wasm::codec::Compression;
use tfdata_wasm::codec::decompress::Progress;
use tfdata_wasm::codec::inflate::Inflater;
use tfdata_wasm::codec::snappy::decompress_block;
use tfdata_wasm::format::tfds::{DatasetInfo, Feature, StoredFeatures, shards, slice, stored};
use tfdata_wasm::layout::Options;
use tfdata_wasm::layout::text_metadata;
use tfdata_wasm::message::buffer::BufferWriter;
use tfdata_wasm::message::tensorflow::feature::Kind;
use tfdata_wasm::message::{self, Example, TYPES, TensorProto};
use tfdata_wasm::ops::condition::Condition;
use tfdata_wasm::tensor::budget::Budget;
use tfdata_wasm::tensor::interpret;
use tfdata_wasm::tensor::spec::Spec;
use tfdata_wasm::tensor::stored::Stored;
use tfdata_wasm::tensor::{DType, Items, Value, compressed};
use tfdata_wasm::window::Window;

use super::memory::{Memory, compress, framed};

const LIMIT: u64 = 1 << 20;

fn limited() -> Options {
    Options { record_bytes: Some(LIMIT), element_bytes: Some(LIMIT), ..Options::default() }
}

/// The bytes say how to make a file of two-component elements, and how to damage it.
pub fn framing(bytes: &[u8]) {
    let [form, count, edits @ ..] = bytes else { return };
    let compression =
        [Compression::None, Compression::Gzip, Compression::Zlib, Compression::Snappy][*form as usize % 4];
    let uint8 = DType::from_number(4).unwrap();
    let second = if form & 4 == 0 { uint8 } else { DType::from_number(6).unwrap() };
    let scalar = |dtype: DType, value: u8| vec![0x08, dtype.number() as u8, 0x22, 1, value];
    let records: Vec<_> = (0..count % 32).flat_map(|index| [scalar(uint8, index), scalar(second, index)]).collect();
    let mut file = compress(&framed(&records), compression);
    for edit in edits.chunks_exact(4).take(8) {
        let at = usize::from(u16::from_le_bytes([edit[1], edit[2]])) % (file.len() + 1);
        let end = file.len().min(at + 1 + usize::from(edit[3]));
        match edit[0] % 5 {
            0 => file[at..end].iter_mut().take(1).for_each(|byte| *byte ^= edit[3]),
            1 => file[at..end].fill(0),
            2 => drop(file.drain(at..end)),
            3 => file.insert(at, edit[3]),
            _ => file.truncate(at),
        }
    }
    let spec = Spec::Tuple([uint8, second].map(|dtype| Spec::Tensor(dtype, Some(Vec::new()), String::new())).into());
    all_ways_agree(
        &file,
        Options { spec: Some(spec), compression: (form & 8 == 0).then_some(compression), ..limited() },
    );
}

/// The bytes are a whole file, of no known kind.
pub fn detection(bytes: &[u8]) {
    all_ways_agree(bytes, limited());
    snappy(bytes);
}

/// The bytes are a raw snappy block. It is taken when the `snap` crate takes it, with the same result.
pub fn snappy(bytes: &[u8]) {
    let Ok(length @ 1..=0xfffff) = snap::raw::decompress_len(bytes) else { return };
    let mut ours = vec![0; length];
    let taken = decompress_block(bytes, &mut ours) == (length, true);
    assert_eq!(taken.then_some(ours), snap::raw::Decoder::new().decompress_vec(bytes).ok());
}

/// The bytes are a gzip or zlib stream, fed in parts. It is taken exactly when zlib-rs takes it, with the same result.
/// Zeros may follow a zlib stream, as they may in TensorFlow.
pub fn inflate(bytes: &[u8]) {
    const MAX_BYTES: u64 = 1 << 22;
    let compression = if bytes.first() == Some(&0x1f) { Compression::Gzip } else { Compression::Zlib };
    let (mut theirs, mut rest, mut valid) = (Vec::new(), bytes, true);
    while valid && !rest.is_empty() && (theirs.len() as u64) < MAX_BYTES {
        let mut member = match compression {
            Compression::Gzip => flate2::Decompress::new_gzip(15),
            _ => flate2::Decompress::new(true),
        };
        theirs.reserve(MAX_BYTES as usize);
        let status = member.decompress_vec(rest, &mut theirs, flate2::FlushDecompress::None);
        (rest, valid) = (&rest[member.total_in() as usize..], matches!(status, Ok(flate2::Status::StreamEnd)));
        if compression == Compression::Zlib && rest.iter().all(|byte| *byte == 0) {
            break;
        }
    }
    if theirs.len() as u64 >= MAX_BYTES {
        return;
    }
    for (part, length) in [(bytes.len().max(1), 1 << 20), (1 + bytes.len() % 23, 1 + bytes.len() % 5000)] {
        let (mut inflater, mut packed, mut ours) = (Inflater::new(compression), Window::default(), Window::default());
        let (mut parts, mut last) = (bytes.chunks(part), false);
        let taken = loop {
            match inflater.decompress(&mut packed, last, &mut ours, length) {
                Ok(Progress::Advanced) => {}
                Ok(Progress::NeedsInput(_)) => {
                    parts.next().map_or_else(|| last = true, |part| packed.extend(part).unwrap())
                }
                outcome => break outcome.is_ok(),
            }
        };
        assert_eq!(taken, valid);
        assert!(if valid { *ours == theirs } else { ours.starts_with(&theirs) || theirs.starts_with(&ours) });
    }
}

/// Throwing, skipping, counting, verifying and `get` tell one story, however the bytes arrive.
fn all_ways_agree(bytes: &[u8], options: Options) {
    let (whole, trickle) = (Memory { bytes, part: usize::MAX }, Memory { bytes, part: 7 });
    let Ok(strict) = whole.open(options.clone()) else { return };
    let lenient = trickle.open(Options { skip_damage: true, ..options }).unwrap();
    let (thrown, skipped) = (whole.read(&strict, 1), trickle.read(&lenient, 1));
    let count = Ok(skipped.batches.len() as u64);
    assert!(skipped.batches.starts_with(&thrown.batches));
    assert_eq!(skipped.outcome, count);
    assert_eq!(thrown.outcome.is_ok(), skipped.problems.is_empty());
    let verified = whole.count(&strict, true);
    assert_eq!((verified.outcome, verified.problems.is_empty()), (count.clone(), thrown.outcome.is_ok()));
    assert_eq!(whole.count(&lenient, false).outcome, count);
    for index in (0..=skipped.batches.len()).rev().step_by(3) {
        let expected = skipped.batches.get(index).cloned();
        assert_eq!(whole.get(&lenient, index as u64), expected);
    }
}

/// The bytes are a record. It stands thrice, since the later ones are read by what the first looked like.
pub fn example(bytes: &[u8]) {
    examples(&[bytes; 3]);
}

/// Where prost takes the records for `Example`s, the columns hold the same.
pub fn examples(records: &[impl AsRef<[u8]>]) {
    let file = framed(records);
    let memory = Memory { bytes: &file, part: usize::MAX };
    let read = |kind: &str| {
        let dataset = memory.open(Options { records: Some(kind.into()), ..limited() }).unwrap();
        memory.read(&dataset, records.len())
    };
    read("sequence-example");
    let mut ours = read("example");
    let mut expected = BTreeMap::new();
    for (row, record) in records.iter().enumerate() {
        let Ok(theirs) = message::decode::<Example>(record.as_ref()) else { return };
        for (name, feature) in theirs.features.unwrap_or_default().feature {
            expected.insert((name, row as i64), feature.kind.map(items_of));
        }
    }
    assert_eq!(ours.outcome, Ok(records.len() as u64));
    let elements = ours.batches.pop().unwrap().elements().unwrap().view();
    let mut found = BTreeMap::new();
    for feature in elements.children() {
        for row in feature.valid_rows() {
            let values = feature.value(row).map(|list| items_at(list.tensors().unwrap(), row));
            assert!(found.insert((feature.name().to_owned(), row as i64), values).is_none());
        }
    }
    assert_eq!(found, expected);
}

fn items_at(lists: &Tensors, row: usize) -> (DType, Items) {
    let all: Vec<_> = lists.range(row).map(|position| lists.values.get(position).to_vec()).collect();
    let numbers = || Items { bytes: all.concat(), ends: Vec::new() };
    (lists.dtype(), if lists.dtype() == DType::STRING { strings(&all) } else { numbers() })
}

fn items_of(kind: Kind) -> (DType, Items) {
    let numbers = |bytes| Items { bytes, ends: Vec::new() };
    match kind {
        Kind::BytesList(list) => (DType::STRING, strings(&list.value)),
        Kind::FloatList(list) => (DType::FLOAT32, numbers(list.value.iter().flat_map(|x| x.to_le_bytes()).collect())),
        Kind::Int64List(list) => (DType::INT64, numbers(list.value.iter().flat_map(|x| x.to_le_bytes()).collect())),
    }
}

fn strings(all: &[Vec<u8>]) -> Items {
    let mut items = Items::default();
    all.iter().for_each(|string| items.push_string(string).unwrap());
    items
}

/// The bytes are a `TensorProto`. Where both read it, the tensor is what prost's fields say.
pub fn tensor_proto(bytes: &[u8]) {
    let ours = Stored::parse(bytes, &mut Budget::new(LIMIT));
    let (Ok(Stored::Dense(ours)), Ok(theirs)) = (ours, message::decode::<TensorProto>(bytes)) else { return };
    let shape: Vec<_> = theirs.tensor_shape.iter().flat_map(|shape| &shape.dim).map(|dim| dim.size as u64).collect();
    let count = shape.iter().fold(1_u64, |count, size| count.saturating_mul(*size)) as usize;
    assert_eq!((ours.dtype.number(), &ours.shape, ours.items.count(ours.dtype)), (theirs.dtype, &shape, count));
    let size = ours.dtype.size();
    let mask = |byte: &u8| byte & ours.dtype.low_bits_mask().unwrap_or(0xff);
    if !theirs.tensor_content.is_empty() {
        assert!(theirs.tensor_content.iter().map(mask).collect::<Vec<_>>().ends_with(&ours.items.bytes));
        return;
    }
    let low = |value: i64| value.to_le_bytes()[..size].iter().map(mask).collect();
    let in_values = |bytes: Vec<u8>| bytes.chunks_exact(size).map(|value| value.iter().map(mask).collect()).collect();
    let floats = |all: &[f32]| in_values(all.iter().flat_map(|x| x.to_le_bytes()).collect());
    let doubles = |all: &[f64]| in_values(all.iter().flat_map(|x| x.to_le_bytes()).collect());
    let mut values: Vec<Vec<u8>> = match ours.dtype.name() {
        "string" => theirs.string_val,
        "float32" => floats(&theirs.float_val),
        "complex64" => floats(&theirs.scomplex_val),
        "float64" => doubles(&theirs.double_val),
        "complex128" => doubles(&theirs.dcomplex_val),
        "float16" | "bfloat16" => theirs.half_val.iter().map(|x| low(i64::from(*x))).collect(),
        "bool" => theirs.bool_val.iter().map(|x| low(i64::from(*x))).collect(),
        "int64" => theirs.int64_val.iter().map(|x| low(*x)).collect(),
        "uint32" => theirs.uint32_val.iter().map(|x| low(i64::from(*x))).collect(),
        "uint64" => theirs.uint64_val.iter().map(|x| low(*x as i64)).collect(),
        name if name.starts_with("float") => in_values(theirs.float8_val),
        _ => theirs.int_val.iter().map(|x| low(i64::from(*x))).collect(),
    };
    values.resize(count, values.last().cloned().unwrap_or(vec![0; size]));
    assert_eq!(ours.items.bytes, values.concat());
}

/// The bytes are a `TensorProto` or a `CompressedElement`. Under any spec, what comes out is whole.
pub fn variants(bytes: &[u8]) {
    let dense = Spec::Tensor(DType::INT64, None, String::new());
    let specs = [
        None,
        Some(Spec::Ragged(DType::INT64, Some(vec![None, None, Some(2)]), 1, DType::INT32)),
        Some(Spec::Ragged(DType::INT64, None, 3, DType::INT64)),
        Some(Spec::Sparse(DType::INT64, Some(vec![None, Some(4)]))),
        Some(Spec::Optional(Box::new(Spec::Tuple(vec![dense, Spec::None])))),
    ];
    for spec in &specs {
        let budget = &mut Budget::new(LIMIT);
        let component =
            Stored::parse(bytes, budget).and_then(|stored| interpret::component(stored, spec.as_ref(), budget));
        let element =
            compressed::uncompress(bytes, budget).and_then(|all| interpret::element(all, spec.as_ref(), budget));
        component.iter().chain(&element).for_each(assert_whole);
    }
}

fn assert_whole(value: &Value) {
    let tensors = match value {
        Value::Tensor(tensor) => vec![tensor],
        Value::Sparse(parts) => parts.iter().collect(),
        Value::Ragged { values, row_splits } => {
            let rows = row_splits.iter().skip(1).map(|splits| splits.shape[0] - 1).chain([values.shape[0]]);
            assert!(row_splits.iter().map(|splits| splits.integers().unwrap().last().unwrap() as u64).eq(rows));
            row_splits.iter().chain([values]).collect()
        }
        Value::Optional(held) => return assert_whole(held),
        Value::List(items) => return items.iter().for_each(assert_whole),
        Value::Dict(fields) => return fields.iter().for_each(|(_, field)| assert_whole(field)),
        Value::None => return,
    };
    for tensor in tensors {
        let count = tensor.shape.iter().fold(1_u64, |count, size| count.saturating_mul(*size));
        assert_eq!(tensor.items.count(tensor.dtype) as u64, count);
    }
}

/// The bytes are a spec, or the text metadata that holds one.
pub fn specs(bytes: &[u8]) {
    let held = text_metadata::parse(bytes).map(|metadata| metadata.element_spec);
    if let Ok(spec) = Spec::parse(held.as_deref().unwrap_or(bytes)) {
        assert!(spec.components().len() <= bytes.len());
    }
}

/// The bytes are a `features.json`. Each leaf must keep the rules that the decoder of declared features relies on.
pub fn tfds_features(bytes: &[u8]) {
    let Ok(Ok(root)) = str::from_utf8(bytes).map(Feature::parse) else { return };
    for leaf in StoredFeatures::new(&root).leaves {
        assert!(leaf.ragged_axes <= leaf.shape.len());
        assert!(leaf.repeats.is_some() || leaf.ragged_axes == 0);
        assert!(if leaf.encoding.is_some() { leaf.dtype.size() > 0 } else { leaf.repeats.is_none() });
        let states_its_shape = leaf.shape_key.is_some() || leaf.encoding == Some(stored::Encoding::Png);
        assert!(states_its_shape || leaf.shape.iter().filter(|size| size.is_none()).count() <= 1);
    }
}

/// The first four bytes are the lengths of a split's shards, and the rest is a slice. The chosen parts of the shards
/// must hold as many elements as the slice.
pub fn tfds_slices(bytes: &[u8]) {
    let Some((lengths, text)) = bytes.split_first_chunk::<4>() else { return };
    let splits = format!(r#"[{{"name": "a", "shardLengths": {lengths:?}}}, {{"name": "b"}}]"#);
    let info = DatasetInfo::parse(&format!(r#"{{"name": "fuzz", "splits": {splits}}}"#)).unwrap();
    let text = String::from_utf8_lossy(text);
    let Ok(slices) = slice::resolve(&info.splits, &text) else { return };
    let listing = shards::Listing { prefix: String::new(), files: None, reads_array_record: false };
    let chosen = shards::select(&info, &text, &listing).unwrap().shards;
    assert_eq!(
        chosen.iter().filter_map(|shard| shard.elements).map(|(_, start, end)| end - start).sum::<u64>(),
        slices.iter().map(|slice| slice.elements.end - slice.elements.start).sum::<u64>()
    );
}

/// An error points into the text, and a valid condition stays valid beside another.
pub fn conditions(bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    match Condition::parse(&text) {
        Ok(_) => assert!(text.len() > 10_000 || Condition::parse(&format!("true || {text} && a")).is_ok()),
        Err(error) => assert!(error.offset.is_some_and(|offset| offset <= text.encode_utf16().count() as u64)),
    }
}

/// The first byte picks a type. The rest is a message on its way to JavaScript, and a buffer on its way back.
pub fn messages(bytes: &[u8]) {
    let [choice, bytes @ ..] = bytes else { return };
    let message_type = &TYPES[usize::from(*choice) % TYPES.len()];
    let decoded = message_type.bytes_to_buffer(bytes, &mut BufferWriter::new());
    assert_eq!(decoded.is_ok(), message_type.decoded_size(bytes).is_ok());
    let _ = message_type.buffer_to_bytes(bytes, &mut Vec::new());
}
