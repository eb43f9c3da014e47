//! Reads `.npy` files and `.npz` archives.
//!
//! A [`Member`] is the bytes of one file, by itself or in a [`zip`] archive. Its header makes it an [`Array`] of some
//! [`item`] type. The arrays of one archive, or all the `.npy` files, are a [`Table`], and an [`NpySource`] gives the
//! rows of its tables as elements.

mod array;
mod item;
mod literal;
mod member;
mod source;
mod table;
mod time;
mod zip;

use std::cell::RefCell;
use std::rc::Rc;

use array::{Array, MAGIC};
use member::Member;
use source::NpySource;
use table::Table;

use super::NPY;
use crate::codec::Compression;
use crate::dataset::Source;
use crate::error;
use crate::error::{Error, Reason, Result};
use crate::format::table::VALUE;
use crate::format::{Candidate, Reader, has_extension};
use crate::layout::{Options, ignored_files};
use crate::source::{Entry, Host};
use crate::warning::Warning;

pub const READER: Reader = Reader { recognizes, open: |input| Box::pin(open(input)) };

fn recognizes(input: &Candidate) -> bool {
    if input.is_folder {
        // One array beside other data is more likely to describe that data, as its mean does.
        let arrays = input.entries.iter().filter(|entry| has_extension(entry, NPY.extensions)).count();
        return 2 * arrays > input.entries.len();
    }
    input.has_extension(NPY.extensions)
        || input.head.starts_with(MAGIC)
        || zip::first_name(&input.head).is_some_and(|name| name.ends_with(b".npy"))
}

async fn open(input: Candidate) -> Result<Rc<dyn Source>> {
    let Candidate { host, options, location, is_folder, entries, missing, head, compression, .. } = input;
    options.refuse_declarations(NPY.title)?;
    let (files, others): (Vec<_>, Vec<_>) =
        entries.into_iter().partition(|entry| !is_folder || has_extension(entry, NPY.extensions));
    let mut warnings = Vec::from_iter(ignored_files(others.iter().map(|entry| &entry.path)));
    let Some(first) = files.first() else {
        let error = error!(UnknownFormat, "the folder holds no .npy or .npz files");
        return Err(error.with_reason(Reason::EmptyFolder).in_file(&location));
    };
    if compression != Compression::None && others.is_empty() {
        return Err(error!(Unsupported, "this is a {compression} file. Unpack it first").in_file(&first.path));
    }
    let is_archive = |file: &Entry| has_extension(file, &["npz"]);
    if let Some(other) = files.iter().find(|file| is_archive(file) != is_archive(first)) {
        let error = error!(InvalidArgument, ".npy and .npz files are not joined, as this and {} would be", first.path);
        return Err(error.with_reason(Reason::SeveralDatasets).with_advice("Open one kind").in_file(&other.path));
    }
    let mut tables = Vec::new();
    // The content decides, unless `head` may be that of another file in the folder.
    let are_archives = if others.is_empty() { zip::is_archive(&head) } else { is_archive(first) };
    if are_archives {
        for file in &files {
            tables.push(open_archive(&host, file, &options, &mut warnings).await?);
        }
        align(&mut tables)?;
    } else {
        let mut arrays = Vec::new();
        for file in &files {
            arrays.push(open_array(&host, file, &file.name, Ok(Member::whole(file))).await);
        }
        tables.push(Table::new(first, &location, arrays, &options)?);
    }
    let (files, latest_reader) = (files.iter().map(|file| file.id).collect(), RefCell::default());
    Ok(Rc::new(NpySource { location, files, tables, missing, warnings, options, latest_reader }))
}

async fn open_archive(host: &Host, file: &Entry, options: &Options, warnings: &mut Vec<Warning>) -> Result<Table> {
    let in_file = |error: Error| error.in_file(&file.path);
    let (mut arrays, mut others) = (Vec::new(), Vec::new());
    for member in zip::list(host, file).await.map_err(in_file)? {
        let (name, start) = (&member.name, member.find_start(host, file).await.map_err(in_file)?);
        match name.ends_with(".npy") {
            _ if name.ends_with('/') || name.starts_with("__MACOSX/") => {}
            true => arrays.push(open_array(host, file, name, member.open(file, start)).await),
            false => others.push(format!("{}/{name}", file.path)),
        }
    }
    if arrays.is_empty() {
        return Err(in_file(error!(UnknownFormat, "the archive holds no arrays")));
    }
    warnings.extend(ignored_files(others));
    Table::new(file, &file.path, arrays, options)
}

/// An array is named after its file. Bytes and streams have no name.
async fn open_array(host: &Host, file: &Entry, name: &str, member: Result<Rc<Member>>) -> (String, Result<Array>) {
    let stem = name.rsplit_once('.').filter(|(_, extension)| extension.eq_ignore_ascii_case("npy"));
    let name = Some(stem.map_or(name, |(stem, _)| stem)).filter(|name| !name.is_empty()).unwrap_or(VALUE);
    let array = async { Array::open(host, name, member?).await }.await;
    (name.to_owned(), array.map_err(|error| error.in_file(&file.path).in_field(name)))
}

/// Gives the fields of all the tables the order of the first, and fails unless they then have one type.
fn align(tables: &mut [Table]) -> Result<()> {
    let Some((first, others)) = tables.split_first_mut() else { return Ok(()) };
    let expected = first.empty(None)?.children();
    for table in others {
        let mut rest = std::mem::take(&mut table.fields);
        for wanted in &expected {
            table.fields.extend(rest.iter().position(|field| field.name == wanted.name()).map(|at| rest.remove(at)));
        }
        table.fields.append(&mut rest);
        let found = table.empty(None)?.children();
        let same = expected.iter().zip(&found).take_while(|(a, b)| a.field == b.field).count();
        if let Some(odd) = expected.get(same).or(found.get(same)) {
            let cause = "this array is missing, or has another dtype or shape, here or in";
            let error = error!(Mismatch, "{cause} {}", first.file.path).with_advice("Open the files one at a time");
            return Err(error.in_field(odd.name()).in_file(&table.file.path));
        }
    }
    Ok(())
}
