//! Reads a folder of pictures.
//!
//! Opening lists the whole folder, numbers its [`classes`] and reads its [`metadata`]. That settles the elements, so a
//! [`PictureSource`] reads a picture only when its bytes are asked for.

mod classes;
mod metadata;
mod source;

use std::rc::Rc;

use classes::Classes;
use metadata::Metadata;
use source::{Picture, PictureSource};

use super::class_names;
use crate::dataset::Source;
use crate::error;
use crate::error::{Error, Reason, Result, quoted_list};
use crate::format::text::quoted;
use crate::format::{Candidate, FORMATS, Reader, has_extension};
use crate::layout::{self, Descendant, ShardName, ignored_files, is_side_file};
use crate::source::Entry;
use crate::warning::Warning;

pub const READER: Reader = Reader { recognizes, open: |input| Box::pin(open(input)) };

/// The engine can tell whether a file with one of these extensions is a picture.
const CHECKED_EXTENSIONS: &[&str] = &["jpg", "jpeg", "jpe", "jfif", "png", "gif", "webp", "bmp"];
const OTHER_EXTENSIONS: &[&str] = &["tif", "tiff", "avif", "heic", "heif", "jp2", "jxl", "pbm", "pgm", "ppm", "pnm"];

fn is_picture(file: &Entry) -> bool {
    let is_packed = file.name.to_ascii_lowercase().ends_with(".gz");
    !is_packed && (has_extension(file, CHECKED_EXTENSIONS) || has_extension(file, OTHER_EXTENSIONS))
}

/// A preview beside the files of another dataset does not make a folder of pictures, and nor does one file by itself.
fn recognizes(input: &Candidate) -> bool {
    let files = if input.is_folder { &input.sample } else { &input.entries };
    let (pictures, others): (Vec<_>, Vec<_>) = files.iter().partition(|file| is_picture(file));
    let others: Vec<_> = others.into_iter().filter(|file| !is_side_file(file)).collect();
    let is_binary_data = |file: &Entry| {
        let mut binary = FORMATS.iter().filter(|format| !format.writer.as_ref().is_some_and(|writer| writer.is_text));
        ShardName::parse(&file.path).is_some()
            || file.name.contains("tfevents")
            || binary.any(|format| has_extension(file, format.extensions))
    };
    let has_metadata = others.iter().any(|file| metadata::is_metadata(file));
    !pictures.is_empty()
        && (input.is_folder || files.len() > 1 || input.location.contains('*'))
        && (has_metadata || others.len() <= 3 * pictures.len() && !others.iter().any(|file| is_binary_data(file)))
}

async fn open(input: Candidate) -> Result<Rc<dyn Source>> {
    let (location, options) = (input.location.clone(), input.options.clone());
    let (host, other_splits) = (input.host.clone(), input.other_splits.clone());
    let all = match &input.root {
        Some(root) => layout::descendants(&host, root).await?,
        None => layout::below_common_folder(&input.entries),
    };
    let (folders, files): (Vec<_>, Vec<_>) = all.into_iter().partition(|found| found.entry.folder);
    let metadata = Metadata::open(input, &files).await?;
    if metadata.is_none() || options.spec.is_some() {
        options.refuse_declarations("pictures")?;
    }
    let (mut pictures, mut problems) = metadata.as_ref().map_or(Ok(Default::default()), |rows| rows.find(&files))?;
    let mut is_described = vec![false; files.len()];
    pictures.iter().for_each(|picture: &Picture| is_described[picture.file] = true);
    let (mut omitted, mut others) = (Vec::new(), Vec::new());
    for (file, found) in files.iter().enumerate().filter(|(file, _)| !is_described[*file]) {
        if !is_picture(&found.entry) {
            // A JSON file beside a picture usually describes it, so it is mentioned.
            let is_expected = metadata::is_metadata(&found.entry) || is_side_file(&found.entry);
            let is_read = metadata.is_some() && found.entry.name == class_names::FILE_NAME;
            let is_mentioned = !is_read && (!is_expected || has_extension(&found.entry, &["json"]));
            others.extend(is_mentioned.then_some(&found.entry.path));
        } else if found.is_outside() {
            problems.push(leads_outside(found).in_file(&location));
        } else {
            pictures.push(Picture { file, metadata_row: None });
            omitted.push(&found.entry.path);
        }
    }
    if pictures.is_empty() && problems.is_empty() {
        let error = error!(UnknownFormat, "there are no pictures here");
        return Err(error.with_reason(Reason::EmptyFolder).in_file(&location));
    }
    let mut warnings = Vec::from_iter(ignored_files(others));
    if metadata.is_some() && !omitted.is_empty() {
        let message =
            format!("The metadata has no row for these pictures, so they lack its fields: {}.", quoted_list(omitted));
        warnings.push(Warning::new(Reason::MissingMetadata, message));
    }
    let members: Vec<_> = pictures.iter().map(|picture| &files[picture.file]).collect();
    let mut classes = Classes::find(&members, &files, &folders);
    if let Some(classes) = &mut classes {
        for split in &other_splits {
            classes.include(&host, split).await?;
        }
    }
    let classes = classes.filter(|classes| {
        // Metadata often has all its pictures in one subfolder, which is no class.
        metadata.as_ref().is_none_or(|metadata| !metadata.has_field(source::LABEL) && classes.has_several)
    });
    let is_unlabelled = |file: &&Descendant| classes.as_ref().is_some_and(|classes| classes.label(file).is_none());
    let unlabelled = quoted_list(members.into_iter().filter(is_unlabelled).map(|file| &file.entry.path));
    if !unlabelled.is_empty() {
        let message = format!("These pictures are in no class's folder, so they have no label: {unlabelled}.");
        warnings.push(Warning::new(Reason::NoValues, message).about_field(source::LABEL));
    }
    let (index, count) = options.shard.unwrap_or((0, 1));
    let pictures = (0..).zip(pictures).filter_map(|(at, picture)| (at % count == index).then_some(picture)).collect();
    let has_spec = metadata.is_none() && unlabelled.is_empty();
    Ok(Rc::new(PictureSource { location, files, pictures, classes, metadata, has_spec, problems, warnings, options }))
}

/// A folder from a stranger must not put the reader's own files into a dataset.
fn leads_outside(file: &Descendant) -> Error {
    error!(Malformed, "{} leads outside the folder by a symbolic link, so it is not read", quoted(&file.relative, 200))
        .with_advice("If you trust the link, copy the folder with `cp -RL`")
}
