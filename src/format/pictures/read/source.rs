//! Picture files as a [`Source`]. Its stored batches have only locations.

use std::rc::Rc;

use arrow_array::Int64Array;
use arrow_schema::{Field, FieldRef};
use futures_lite::{StreamExt, stream};

use super::CHECKED_EXTENSIONS;
use super::classes::Classes;
use super::metadata::Metadata;
use crate::batch::fit::interleave;
use crate::batch::infer::{self, merge, observe};
use crate::batch::{
    self, BatchExt, Column, DEFAULT_BYTES, DEFAULT_ROWS, ELEMENT, FieldExt, Leaf, Location, Locations, batch_of,
};
use crate::content::Content;
use crate::dataset::{
    Annotations, Batches, Decoding, Description, Media, Pass, Properties, Source, forward, generate, with_batch_size,
};
use crate::decode::is_wanted;
use crate::error;
use crate::error::{Error, NamedOption, Reason, Result};
use crate::format::has_extension;
use crate::format::pictures::structure::{check_jpeg, check_png};
use crate::format::pictures::{PICTURES, extension_of};
use crate::layout::{Descendant, Options};
use crate::source::{Entry, Host, Pending, Request};
use crate::tensor::budget::Budget;
use crate::tensor::{DType, Items};
use crate::warning::Warning;
use crate::window::Window;

pub const IMAGE: &str = "image";
pub const FILE_NAME: &str = "file_name";
pub const LABEL: &str = "label";

const MAX_WARNINGS: usize = 20;

pub struct PictureSource {
    pub location: String,
    pub files: Vec<Descendant>,
    /// One for each element.
    pub pictures: Vec<Picture>,
    pub classes: Option<Classes>,
    pub metadata: Option<Metadata>,
    /// Whether every element has the same fields, with the same shapes.
    pub has_spec: bool,
    /// The pictures that are missing, or that lie outside the folder.
    pub problems: Vec<Error>,
    pub warnings: Vec<Warning>,
    pub options: Options,
}

#[derive(Clone, Copy)]
pub struct Picture {
    /// A position among the source's files.
    pub file: usize,
    pub metadata_row: Option<usize>,
}

impl PictureSource {
    fn entry(&self, picture: Picture) -> &Entry {
        &self.files[picture.file].entry
    }

    /// The stored batches of the elements in a range.
    fn scan(self: Rc<Self>, pass: Pass, start: u64, end: u64) -> Batches {
        generate(async move |output| {
            for problem in &self.problems {
                let advice = "To leave such pictures out, skip the damage";
                let is_fatal = !pass.verifies && !self.options.skip_damage;
                let advised = || problem.clone().with_advice(advice).with_option(NamedOption::skip_damage());
                pass.report(if is_fatal { advised() } else { problem.clone() }, self.options.skip_damage).await?;
            }
            let (end, mut window) = (end.min(self.pictures.len() as u64), Window::default());
            for first in (start..end).step_by(DEFAULT_ROWS) {
                let mut locations = Locations::default();
                for index in first..end.min(first + DEFAULT_ROWS as u64) {
                    let file = self.entry(self.pictures[index as usize]);
                    if pass.verifies
                        && let Err(error) = self.verify(&pass.host, file, &mut window).await
                    {
                        pass.report(error.in_file(&file.path).in_element(index), true).await?;
                        continue;
                    }
                    locations.push(Location { index, file: file.id, ..Location::default() });
                    pass.host.note_progress(index + 1);
                }
                let locations = locations.take()?;
                if !locations.is_empty() {
                    output.emit(batch_of(locations.len(), [locations])?).await;
                }
            }
            Ok(())
        })
    }

    async fn read_file(&self, host: &Host, file: &Entry, window: &mut Window) -> Result<()> {
        let budget = Budget::new(self.options.element_limit());
        budget.check(file.size.unwrap_or(0))?;
        window.truncate(0);
        host.read_head(file, budget.left() as usize + 1, window).await?;
        budget.check(window.len() as u64)
    }

    async fn verify(&self, host: &Host, file: &Entry, window: &mut Window) -> Result<()> {
        self.read_file(host, file, window).await?;
        let checked = match Content::detect(window) {
            Content::Jpeg => check_jpeg(window),
            Content::Png => check_png(window),
            _ => check_signature(file, window),
        };
        checked.map_err(|error| error.with_reason(Reason::BrokenPicture))
    }

    /// Without `images`, the elements lack that field.
    fn elements(&self, pictures: &[Picture], images: Option<Items>) -> Result<Column> {
        let mut names = Items::default();
        pictures.iter().try_for_each(|picture| names.push_string(self.files[picture.file].relative.as_bytes()))?;
        let mut columns = Vec::new();
        if let Some(images) = images {
            columns.push(Column::leaf(DType::STRING, images)?.named(IMAGE));
        }
        columns.push(Column::leaf(Leaf::TEXT, names)?.named(FILE_NAME));
        if let Some(classes) = &self.classes {
            let label = |picture: &Picture| Some(classes.label(&self.files[picture.file])? as i64);
            let labels: Int64Array = pictures.iter().map(label).collect();
            columns.push(Column::new(Leaf::from(DType::INT64).field().with_name(LABEL), std::sync::Arc::new(labels)));
        }
        let fields = self.metadata.as_ref().map(|metadata| &metadata.fields);
        for field in fields.map(Column::children).unwrap_or_default() {
            let picks = pictures.iter().map(|picture| Some((0, picture.metadata_row?)));
            columns.push(interleave(&[field], picks).map_err(|failure| failure.error)?);
        }
        let role = fields.and_then(|fields| fields.field.role());
        Ok(Column::structure(role, columns, pictures.len(), None)?.named(ELEMENT))
    }
}

/// A failed download leaves an empty file, or a web page, under a picture's name.
fn check_signature(file: &Entry, bytes: &[u8]) -> Result<()> {
    let what = match Content::detect(bytes) {
        content if extension_of(content).is_some() || !has_extension(file, CHECKED_EXTENSIONS) => return Ok(()),
        _ if bytes.is_empty() => "it is empty".to_owned(),
        Content::Binary => "it starts with unknown bytes".to_owned(),
        content => format!("it holds {}", content.name()),
    };
    Err(error!(Malformed, "this is not a picture: {what}").with_reason(Reason::BrokenPicture))
}

impl Source for PictureSource {
    fn describe(&self) -> Description {
        let mut is_listed = vec![false; self.files.len()];
        let pictures = self.pictures.iter().filter(|picture| !std::mem::replace(&mut is_listed[picture.file], true));
        let pictures = pictures.map(|picture| self.entry(*picture).id);
        Description {
            kind: PICTURES.name,
            format: PICTURES.name,
            location: self.location.clone(),
            compression: "none",
            has_spec: self.has_spec,
            has_schema: true,
            files: pictures.chain(self.metadata.iter().flat_map(Metadata::file_ids)).collect(),
            warnings: self.warnings.clone(),
            ..Description::default()
        }
    }

    fn properties(&self) -> Properties {
        Properties {
            is_shard: self.options.shard.is_some_and(|(_, count)| count > 1),
            skips_damage: self.options.skip_damage,
            finds_schema: true,
            ..Properties::default()
        }
    }

    fn declared(&self, _select: Option<&[String]>) -> Result<FieldRef> {
        Ok(self.elements(&[], Some(Items::default()))?.field)
    }

    fn schema(self: Rc<Self>, _pass: Pass) -> Pending<'static, Option<Field>> {
        Box::pin(async move {
            let observed = self.metadata.iter().map(|metadata| observe(&metadata.fields.view()));
            Ok(Some(observed.fold(infer::declared(&self.declared(None)?, false), |own, fields| merge(&own, &fields))))
        })
    }

    fn annotations(&self) -> Annotations {
        let mut annotations = self.metadata.as_ref().map(Metadata::annotations).unwrap_or_default();
        annotations.entry(&[IMAGE.to_owned()]).media = Some(Media::Image);
        if let Some(classes) = &self.classes {
            annotations.entry(&[LABEL.to_owned()]).class_names = Some(classes.names.clone());
        }
        annotations
    }

    fn stored(self: Rc<Self>, pass: Pass) -> Batches {
        generate(async move |output| {
            pass.host.request(Request::BeginPass).await;
            forward(self.scan(pass, 0, u64::MAX), &output).await
        })
    }

    fn get(self: Rc<Self>, pass: Pass, index: u64, decoding: Option<Decoding>) -> Batches {
        let stored = self.clone().scan(pass.clone(), index, index.saturating_add(1));
        match decoding {
            Some(decoding) => self.decode(pass, stored, decoding),
            None => stored,
        }
    }

    fn seeks(&self) -> bool {
        true
    }

    fn decode(self: Rc<Self>, pass: Pass, mut stored: Batches, decoding: Decoding) -> Batches {
        let batch_size = decoding.batch_size;
        let decoded = generate(async move |output| {
            let reads = is_wanted(decoding.select.as_deref(), IMAGE);
            if let Some(Metadata { source, .. }) = &self.metadata {
                // A source reports what it doubts, such as a stray cell among numbers, when it starts to decode.
                let decoding = Decoding { select: decoding.select.clone(), ..Decoding::default() };
                source.clone().decode(pass.clone(), Box::pin(stream::empty()), decoding).try_next().await?;
            }
            let (mut window, mut warnings) = (Window::default(), 0);
            while let Some(batch) = stored.try_next().await? {
                let batch = batch.without(ELEMENT)?;
                let indexes = (0..batch.num_rows()).map(|row| batch.location(row).unwrap_or_default().index);
                let pictures: Vec<_> = indexes.map(|index| self.pictures[index as usize]).collect();
                let mut start = 0;
                while start < pictures.len() {
                    let (mut images, mut end) = (Items::default(), if reads { start } else { pictures.len() });
                    while end < pictures.len() && images.bytes.len() < DEFAULT_BYTES {
                        let file = self.entry(pictures[end]);
                        self.read_file(&pass.host, file, &mut window)
                            .await
                            .map_err(|error| error.in_file(&file.path))?;
                        if let Err(error) = check_signature(file, &window)
                            && warnings < MAX_WARNINGS
                        {
                            warnings += 1;
                            pass.host.warn(error.in_file(&file.path).into()).await;
                        }
                        images.push_string(&window)?;
                        end += 1;
                    }
                    let elements = self.elements(&pictures[start..end], reads.then_some(images))?;
                    output.emit(batch::slice(&batch, start..end)?.with(elements)?).await;
                    start = end;
                }
            }
            Ok(())
        });
        with_batch_size(decoded, batch_size)
    }

    fn locate(&self, Location { index, .. }: Location, error: Error) -> Error {
        self.pictures.get(index as usize).into_iter().fold(error, |error, at| error.in_file(&self.entry(*at).path))
    }
}
