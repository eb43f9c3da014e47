//! Opens an input of any kind. TensorFlow's formats are tried first, and then those of [`FORMATS`] in their order.

use std::rc::Rc;

use crate::codec::Compression;
use crate::container::tfrecord::{inflate, starts_with_record};
use crate::dataset::Source;
use crate::error;
use crate::error::{Code, Reason, Result, quoted_list};
use crate::format::{Candidate, FORMATS, Format, Reader, has_extension, scalars};
use crate::layout::{self, Kind, Listing, Options};
use crate::read::RecordSource;
use crate::source::{Entry, Host};
use crate::window::Window;

/// How much of a file the formats are shown, and how much of that a slow stream is waited for.
const HEAD_BYTES: usize = 4 << 10;
const SIGNATURE_BYTES: usize = 12;

pub async fn open(host: Host, input: layout::Source, mut options: Options) -> Result<Rc<dyn Source>> {
    if options.records.as_deref() == Some(scalars::SCALARS) {
        return scalars::open(candidate(&host, &input, &options).await?).await;
    }
    if let Some(name) = options.kind_name.as_deref() {
        if let Some(reader) = reader_named(&options) {
            return (reader.open)(candidate(&host, &input, &options).await?).await;
        }
        options.kind = Some(tensorflow_kind(name)?);
    }
    let detects = options.kind.is_none();
    // TensorFlow's formats would also claim a file that is empty or cut short, or whose compression the user gave.
    // And they would wait for much more of a stream before they gave up.
    let is_asked_first =
        |first: &Entry| first.once || readers().any(|(format, _)| has_extension(first, format.extensions));
    if detects
        && input.entries.first().is_some_and(is_asked_first)
        && let Some(source) = open_by_table(&host, &input, &options).await?
    {
        return Ok(source);
    }
    match layout::open(host.clone(), input.clone(), options.clone()).await {
        Ok(plan) => Ok(Rc::new(RecordSource::new(plan))),
        Err(error)
            if detects && (error.code == Code::UnknownFormat || error.reason == Some(Reason::SeveralDatasets)) =>
        {
            open_by_table(&host, &input, &options).await?.ok_or(error)
        }
        Err(error) => Err(error),
    }
}

fn readers() -> impl Iterator<Item = (&'static Format, &'static Reader)> {
    FORMATS.iter().filter_map(|format| Some((*format, format.reader.as_ref()?)))
}

/// The reader of the format that the option `kind` names, unless that is one of TensorFlow's.
pub(super) fn reader_named(options: &Options) -> Option<&'static Reader> {
    readers().find(|(format, _)| Some(format.name) == options.kind_name.as_deref()).map(|(_, reader)| reader)
}

pub(super) fn recognized(candidate: &Candidate) -> Option<&'static Reader> {
    let (_, reader) = readers().find(|(_, reader)| (reader.recognizes)(candidate))?;
    (!starts_with_record(&candidate.head)).then_some(reader)
}

fn tensorflow_kind(name: &str) -> Result<Kind> {
    Kind::ALL.into_iter().find(|kind| kind.name() == name).ok_or_else(|| {
        // The option `split` chooses the kind `tfds`.
        let own = Kind::ALL.into_iter().filter(|kind| *kind != Kind::Tfds).map(Kind::name);
        let names = quoted_list(own.chain(readers().map(|(format, _)| format.name)));
        error!(InvalidArgument, "must be one of {names}").in_field("kind")
    })
}

async fn open_by_table(host: &Host, input: &layout::Source, options: &Options) -> Result<Option<Rc<dyn Source>>> {
    let candidate = candidate(host, input, options).await?;
    match recognized(&candidate) {
        Some(reader) => (reader.open)(candidate).await.map(Some),
        None => Ok(None),
    }
}

pub(super) async fn candidate(host: &Host, input: &layout::Source, options: &Options) -> Result<Candidate> {
    let Listing { location, is_folder, entries, missing, warnings } = layout::list(host, input).await;
    let (head, compression) = match entries.iter().find(|entry| !entry.folder && entry.size != Some(0)) {
        Some(file) => read_head(host, file, options.compression).await?,
        None => (Window::default(), options.compression.unwrap_or(Compression::None)),
    };
    let (host, options, head) = (host.clone(), options.clone(), head.into_vec());
    let root = input.entries.first().filter(|_| is_folder).cloned();
    let sample = if let Some(root) = &root { layout::sample_files(&host, root).await } else { Vec::new() };
    Ok(Candidate {
        host,
        options,
        location,
        is_folder,
        entries,
        root,
        sample,
        other_splits: Vec::new(),
        missing,
        warnings,
        head,
        compression,
    })
}

async fn read_head(host: &Host, file: &Entry, given: Option<Compression>) -> Result<(Window, Compression)> {
    let (wanted, mut stored) = (if file.once { SIGNATURE_BYTES } else { HEAD_BYTES }, Window::default());
    loop {
        let has_ended = host.read(file, stored.len() as u64, HEAD_BYTES, &mut stored).await? == 0;
        let is_last = has_ended || stored.len() >= HEAD_BYTES;
        match given.unwrap_or_else(|| Compression::by_signature(&stored)) {
            compression @ (Compression::Gzip | Compression::Zlib) => {
                let (head, _) = inflate(&stored, compression, has_ended, HEAD_BYTES)?;
                if is_last || head.len() >= wanted {
                    return Ok((head, compression));
                }
            }
            compression if is_last || stored.len() >= wanted => return Ok((stored, compression)),
            _ => {}
        }
    }
}
