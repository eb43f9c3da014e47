//! The file beside the metadata that names the classes, since the metadata has only their numbers.

use std::rc::Rc;

use arrow_schema::Field;
use serde::{Deserialize, Serialize};

use super::columns::is_misread;
use crate::batch::FieldExt;
use crate::batch::infer::innermost;
use crate::dataset::{Annotations, FieldAnnotation, FieldPath};
use crate::error;
use crate::error::Result;
use crate::format::huggingface::files::field_at;
use crate::layout::Descendant;
use crate::source::Host;
use crate::tensor::Class;
use crate::window::Window;

/// Hugging Face's loader passes over a file with this name.
pub const FILE_NAME: &str = "metadata.classes.json";
const MAX_BYTES: usize = 64 << 20;

/// The file is a list of these.
#[derive(Deserialize, PartialEq, Serialize)]
pub struct ClassNames {
    pub path: FieldPath,
    pub names: Rc<[String]>,
}

/// Whether the metadata has the field under its own name. A mask becomes a picture, and so it does not.
pub fn are_kept(field: &FieldAnnotation) -> bool {
    field.media.is_none()
        && field.path.first().is_some_and(|name| !["image", "picture"].contains(&name.as_str()))
        && !field.path.iter().any(|key| is_misread(key))
}

/// There is no file if there are no class names.
pub fn file_content(annotations: Annotations) -> Option<Vec<u8>> {
    let kept = annotations.fields.into_iter().filter(are_kept);
    let all: Vec<_> =
        kept.filter_map(|field| Some(ClassNames { names: field.class_names?, path: field.path })).collect();
    (!all.is_empty()).then(|| format!("{:#}\n", serde_json::json!(all)).into_bytes())
}

/// Each subfolder may have such a file. `fields` is the type of the metadata's rows.
pub async fn read(host: &Host, files: &[&Descendant], fields: &Field) -> Result<Vec<ClassNames>> {
    let mut common = None;
    for Descendant { entry: file, .. } in files {
        let mut text = Window::default();
        host.read_head(file, MAX_BYTES, &mut text).await?;
        let own: Vec<ClassNames> = serde_json::from_slice(&text)
            .map_err(|cause| error!(Malformed, "this does not list class names: {cause}").in_file(&file.path))?;
        if common.as_ref().is_some_and(|common| *common != own) {
            let first = &files[0].entry.path;
            let error = error!(Mismatch, "its class names differ from those in {first}, so numbers mean other classes");
            return Err(error.with_advice("Open the folders separately").in_file(&file.path));
        }
        common = Some(own);
    }
    // The user may have edited the metadata since.
    let has_integers = |classes: &ClassNames| {
        let leaf = field_at(fields, &classes.path).and_then(|field| innermost(field).leaf());
        leaf.is_some_and(|leaf| matches!(leaf.dtype.class(), Class::Signed | Class::Unsigned))
    };
    Ok(common.into_iter().flatten().filter(has_integers).collect())
}
