//! The interface of everything that elements are written to.

use std::pin::Pin;
use std::rc::Rc;

use arrow_array::RecordBatch;
use arrow_schema::{Field, FieldRef};
use serde::{Deserialize, Serialize};

use super::Encoded;
use crate::batch::fit::Rules;
use crate::batch::{RowResult, Values};
use crate::dataset::{Dataset, FieldAnnotation, Pass};
use crate::error::Result;
use crate::source::{Host, Pending};
use crate::write::example::Kind;
use crate::write::feature::DeclaredFeature;

/// Encodes batches as the bytes of one or more files. It does not own the loop, and the host makes the output appear
/// only after [`Sink::close`] has succeeded.
pub trait Sink {
    fn write<'a>(&'a mut self, batch: &'a RecordBatch) -> Writing<'a>;

    /// A sink has these if other threads can do the costly part of [`Sink::write`]. Each makes a sink of its own from the
    /// same [`Setup`], or with [`Writer::encoder`] from these settings.
    fn encoder_settings(&self) -> Option<String> {
        None
    }

    /// Whether encoding a batch takes less time than sending it to another thread would.
    fn encodes_cheaply(&self) -> bool {
        false
    }

    /// The first half of [`Sink::write`], which writes nothing.
    fn encode(&mut self, _batch: &RecordBatch) -> RowResult<Encoded> {
        unreachable!("the sink has no settings for an encoder")
    }

    /// The second half. It takes the rows that another thread's sink has encoded.
    fn write_encoded<'a>(&'a mut self, _rows: &'a Values) -> Writing<'a> {
        unreachable!("the sink has no settings for an encoder")
    }

    /// Writes what remains, and ends every file.
    fn close(self: Box<Self>) -> Pending<'static, ()>;

    /// What the user may like to know about the output, once every batch has been written.
    fn notes(&self) -> Vec<String> {
        Vec::new()
    }

    /// The number of elements that it has left out as damage.
    fn skipped(&self) -> u64 {
        0
    }
}

/// What is known of an output before anything is read.
pub struct Outline<'a> {
    pub options: &'a WriteOptions,
    /// The dataset of each part of the output, in the order in which they are written. There is at least one, and all
    /// have the same class names.
    pub datasets: &'a [Rc<Dataset>],
    /// The name of each dataset's split. Each suits a file, and no two differ only in case.
    pub splits: &'a [String],
    /// The last part of the output's path. A `Map` has none.
    pub folder: Option<&'a str>,
    /// The type that the option `schema` gives to the elements.
    pub schema: Option<&'a Field>,
}

/// It may refuse a name or an option, and nothing has then been read or written.
pub type StartPlan = fn(&Outline) -> Result<Box<dyn Plan>>;

/// Makes a sink that only encodes, from [`Sink::encoder_settings`].
pub type CreateEncoder = fn(Setup, &str) -> Result<Box<dyn Sink>>;

/// What a format keeps for a whole conversion. It makes the sinks of all the parts, and writes what describes them all.
///
/// It may have to learn something about all the elements before it can write the first, such as their number. It sees
/// them in the pass that infers their type. A stream is kept in a temporary file meanwhile.
pub trait Plan {
    /// Whether [`Plan::add`] must see every element before the first sink is made.
    fn has_first_pass(&self) -> bool {
        true
    }

    /// What the sinks need, if that depends on all the datasets. Otherwise [`Writer::input`] says it for each.
    fn input(&self) -> Option<Input> {
        None
    }

    /// `parts` has the part of the output that each row goes to. A row that goes to none still counts for the schema.
    fn add(&mut self, batch: &RecordBatch, parts: &[Option<usize>]) -> RowResult<()>;

    /// `part` is the dataset's position in the [`Outline`].
    fn sink(&self, part: usize, setup: Setup) -> Result<Box<dyn Sink>>;

    /// The one folder inside the target that is written or replaced. Every path is then relative to it.
    fn subfolder(&self) -> Option<String> {
        None
    }

    /// Whether an existing file that [`Writer::owns`] accepts belongs to this very dataset, and so may be replaced.
    fn owns(&self, _path: &str) -> bool {
        true
    }

    /// Writes the metadata of a format that has splits, after every sink has closed.
    fn finish(&self, _output: Output) -> Pending<'static, ()> {
        Box::pin(async { Ok(()) })
    }
}

pub type Writing<'a> = Pin<Box<dyn Future<Output = RowResult<()>> + 'a>>;

/// How a format is written.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Writer {
    /// The values of the `compression` option. The first is the default.
    pub compressions: &'static [&'static str],
    /// It is 0 if the `shards` option does not apply. With that option, the output is a folder.
    pub max_shards: u32,
    /// The other options that apply, by their names in JavaScript.
    pub options: &'static [&'static str],
    /// Whether the output is a folder even without `shards`.
    pub is_folder: bool,
    /// Whether one folder holds several splits. The sinks then choose their whole paths, which otherwise start with the
    /// split's name.
    pub has_splits: bool,
    pub is_text: bool,
    /// Whether its outputs are named after features, so that `Example`s are better read as those than as messages.
    pub prefers_features: bool,
    /// Whether it stores the [`Annotations`](crate::dataset::Annotations). Otherwise a note lists what is left out.
    #[serde(skip)]
    pub keeps_annotations: bool,
    /// Whether it stores the class names of a field, although it does not store the other annotations.
    #[serde(skip)]
    pub keeps_class_names: fn(&FieldAnnotation) -> bool,
    /// Whether each leaf is a cell, so that the schema is inferred as [`Inference::flat`] does.
    ///
    /// [`Inference::flat`]: crate::batch::infer::Inference::flat
    #[serde(skip)]
    pub is_flat: bool,
    /// Whether each shard has consecutive elements, so that they must be counted first.
    #[serde(skip)]
    pub has_consecutive_shards: bool,
    /// The optional WebAssembly module that the host passes each file's bytes through. If the format is a folder, that
    /// applies only to the files whose extension is the module's name.
    pub module: Option<&'static str>,
    /// Whether this format writes such a path within a folder. Only a folder of such files may be replaced.
    #[serde(skip)]
    pub owns: fn(path: &str) -> bool,
    /// If there are any, a file is the format's own only beside one of these.
    pub markers: &'static [&'static str],
    /// Says what the sink needs, or refuses the dataset before anything is read.
    #[serde(skip)]
    pub input: fn(&Dataset, &WriteOptions) -> Result<Input>,
    #[serde(skip)]
    pub create: fn(Setup) -> Result<Box<dyn Sink>>,
    /// If it is set, the plan makes the sinks in place of `create`.
    #[serde(skip)]
    pub plan: Option<StartPlan>,
    /// Other threads have no plan, and so make their sinks with this.
    #[serde(skip)]
    pub encoder: Option<CreateEncoder>,
}

impl Writer {
    /// One uncompressed file that takes decoded elements. A format starts from this, and changes what differs.
    pub const fn new(create: fn(Setup) -> Result<Box<dyn Sink>>) -> Self {
        Self {
            compressions: &["none"],
            max_shards: 0,
            options: &[],
            is_folder: false,
            has_splits: false,
            is_text: false,
            prefers_features: false,
            keeps_annotations: false,
            keeps_class_names: |_| false,
            is_flat: false,
            has_consecutive_shards: false,
            module: None,
            owns: |_| false,
            markers: &[],
            input: |_, _| Ok(Input::Elements),
            create,
            plan: None,
            encoder: None,
        }
    }

    /// Whether its files hold one record for each element, and no schema.
    pub fn holds_records(&self) -> bool {
        self.options.contains(&"records")
    }

    /// The same, for a format that has a [`Plan`].
    pub const fn planned(plan: StartPlan) -> Self {
        Self { plan: Some(plan), ..Self::new(|_| unreachable!("the plan makes the sinks")) }
    }
}

/// What a sink's batches must have, and what it must know before the first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Input {
    /// The stored records, which it copies.
    Records,
    /// The decoded elements, whose type may differ from batch to batch.
    Elements,
    /// The decoded elements and their stored records.
    ElementsAndRecords,
    /// The decoded elements, and one type for all of them. For a stream or a shard that is only the declared type.
    Schema,
    /// The same, except that the type of a stream is inferred from its start, and that of a shard from that shard.
    SchemaOfStart,
    /// The decoded elements, whose type the sink needs only at the end, and so infers as they come. Where several outputs
    /// must share one type, the sink gets [`Input::Schema`] instead.
    SchemaAtEnd,
}

/// The options of `writeDataset` that concern the data. JavaScript has checked that they apply to the format.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct WriteOptions {
    pub format: String,
    pub compression: Option<String>,
    pub shards: Option<u32>,
    pub round_floats: bool,
    /// Whether the output is only a view of the elements, as that of `exportDataset` is.
    pub is_shown: Option<bool>,
    pub flatten: bool,
    pub plain: bool,
    pub escape_formulas: Option<bool>,
    pub file_format: Option<String>,
    /// Only `repair` sets it. Records are then copied, whatever they were read as, and even if they do not parse.
    pub repairs: Option<bool>,
    pub records: Option<Kind>,
    /// The text of a schema file.
    pub schema: Option<String>,
    /// The options `features` and `featureLists`.
    #[serde(default)]
    pub declarations: Vec<DeclaredFeature>,
    /// A random number and the time, which only the host knows.
    #[serde(default)]
    pub run_id: String,
    #[serde(default)]
    pub milliseconds: f64,
}

impl WriteOptions {
    pub fn rules(&self) -> Rules {
        Rules { round_floats: self.round_floats, ..Rules::default() }
    }
}

/// What a sink is made from.
pub struct Setup {
    pub options: WriteOptions,
    pub dataset: Rc<Dataset>,
    /// The name of the dataset's split, which is `train` if it has none.
    pub split: String,
    pub pass: Pass,
    pub input: Input,
    /// The type of the elements, in the normal form of [`infer`](crate::batch::infer).
    pub schema: FieldRef,
    /// Whether the elements decided that type. Otherwise it has only what the source declares.
    pub is_inferred: bool,
    pub output: Output,
}

/// The files of one part of the output.
#[derive(Clone)]
pub struct Output {
    pub host: Host,
    pub part: u32,
}

impl Output {
    /// Adds to a file, and leaves `bytes` empty for further use. The path is relative, and is empty for a single file.
    pub async fn append(&self, path: &str, bytes: &mut Vec<u8>) {
        if !bytes.is_empty() {
            self.host.write(self.part, path, bytes, false).await;
        }
    }

    /// Adds the last bytes of a file, which then exists even if it is empty.
    pub async fn end(&self, path: &str, bytes: &mut Vec<u8>) {
        self.host.write(self.part, path, bytes, true).await;
    }
}
