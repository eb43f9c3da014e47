//! The names that TFDS accepts for a dataset, a version, a split and a class.

use std::collections::HashSet;

use crate::dataset::FieldAnnotation;
use crate::error;
use crate::error::{Reason, Result};
use crate::format::tfds::info::{ARRAY_RECORD, TFRECORD};

/// Most file systems take no longer name.
pub const MAX_FILE_NAME_BYTES: usize = 255;

fn is_word_character(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

/// `tfds.load` turns a name into snake case before it looks for the folder, and so finds none with a capital letter.
pub fn check_dataset(name: &str) -> Result<()> {
    let is_allowed = |character: char| is_word_character(character) && !character.is_uppercase();
    if name.starts_with(|first: char| first.is_ascii_lowercase()) && name.chars().all(is_allowed) {
        return Ok(());
    }
    let similar = name.to_lowercase().replace(|character| !is_allowed(character), "_");
    let similar = similar.trim_start_matches(|first: char| !first.is_ascii_lowercase());
    let error = error!(
        InvalidArgument,
        "the folder's name {name:?} would be that of the dataset, but TFDS needs a small letter and then only small \
         letters, digits and underscores"
    );
    Err(error
        .with_reason(Reason::InvalidName)
        .with_advice(&format!("Choose a name such as \"{}\"", if similar.is_empty() { "my_data" } else { similar })))
}

pub fn check_split(name: &str) -> Result<()> {
    let is_allowed = |character| is_word_character(character) || character == '-';
    let cause = match name {
        "all" => "in TFDS that means every split",
        _ if name.is_empty() || !name.chars().all(is_allowed) => "TFDS allows only letters, digits, _ and -",
        _ => return Ok(()),
    };
    Err(error!(InvalidArgument, "a split cannot be named {name:?}, because {cause}").with_reason(Reason::InvalidName))
}

pub fn is_version(text: &str) -> bool {
    let is_number = |part: &str| part.parse::<u64>().is_ok_and(|number| number.to_string() == part);
    text.split('.').count() == 3 && text.split('.').all(is_number)
}

/// TFDS reads one name from each line, strips it, and passes over it if nothing is left.
pub fn check_classes(field: &FieldAnnotation) -> Result<()> {
    let is_space = |character: char| character.is_whitespace() || ('\x1c'..='\x1f').contains(&character);
    let mut known = HashSet::new();
    for name in field.class_names.iter().flat_map(|names| names.iter()) {
        let cause = match name.trim_matches(is_space) {
            _ if name.contains(['\n', '\r']) => "has a line break",
            // TFDS wrote these names itself, and reads the copy as it reads the original.
            _ if field.tfds_feature.is_some() => continue,
            "" => "is blank",
            stripped if stripped != name => "starts or ends with white space",
            _ if !known.insert(name) => "occurs twice",
            _ => continue,
        };
        return Err(error!(Unsupported, "the class name {name:?} {cause}, which a labels file of TFDS cannot hold")
            .in_field(&field.path.join("."))
            .with_advice("Rename the class in the input, or leave the field out with `drop`")
            .with_option("drop"));
    }
    Ok(())
}

/// Takes a name such as `pets-train.tfrecord-00000-of-00001`.
pub fn dataset_of_shard(name: &str) -> Option<&str> {
    let (stem, suffix) = name.rsplit_once('.')?;
    let (file_format, numbers) = suffix.split_once('-')?;
    let is_number = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
    let is_numbered = numbers.split_once("-of-").is_some_and(|(index, count)| is_number(index) && is_number(count));
    (is_numbered && [TFRECORD, ARRAY_RECORD].contains(&file_format)).then_some(stem.split_once('-')?.0)
}
