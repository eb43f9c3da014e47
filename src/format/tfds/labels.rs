//! The files that hold the names of classes, one on each line.

use serde::{Deserialize, Serialize};

use super::info::is_inside_folder;
use crate::error::Reason;
use crate::warning::Warning;

/// Where the class names of one feature are, if it has any.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct LabelsFile {
    /// The feature's path in the element.
    pub path: Vec<String>,
    pub file_name: String,
    pub num_classes: Option<u64>,
}

impl LabelsFile {
    /// Returns `None` if the file's name would lead out of the folder.
    pub fn new(path: &[String], num_classes: Option<u64>) -> Option<Self> {
        // Python writes the name of a label that is the whole element as "None".
        let stem = if path.is_empty() { "None".to_owned() } else { path.join("-").replace('/', ".") };
        let file_name = format!("{stem}.labels.txt");
        is_inside_folder(&file_name).then(|| Self { path: path.to_vec(), file_name, num_classes })
    }

    /// Returns the names by number. If the lines cannot be matched to the numbers, any name could be the wrong one.
    pub fn parse(&self, text: &str) -> Result<Vec<String>, Box<Warning>> {
        let text = text.replace("\r\n", "\n").replace('\r', "\n");
        let is_blank = |line: &str| line.trim().is_empty();
        // TFDS writes a blank name as it is, although it passes over blank lines when it reads the file.
        let keeps_blanks = self.num_classes == Some(text.lines().count() as u64);
        let lines = text.lines().filter(|line| keeps_blanks || !is_blank(line));
        let names: Vec<_> = lines.map(|line| if is_blank(line) { line } else { line.trim() }.to_owned()).collect();
        match self.num_classes {
            Some(classes) if !names.is_empty() && names.len() as u64 != classes => {
                let (field, file, count) = (self.path.join("/"), &self.file_name, names.len());
                let message = format!(
                    "The feature {field:?} is given no class names, because it has {classes} classes and {file} names {count}."
                );
                Err(Box::new(Warning::new(Reason::CountMismatch, message).about_field(&field)))
            }
            _ => Ok(names),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn names(text: &str, num_classes: Option<u64>) -> Option<Vec<String>> {
        LabelsFile::new(&[], num_classes).unwrap().parse(text).ok()
    }

    #[test]
    fn a_blank_line_is_a_class_only_if_the_number_of_classes_says_so() {
        assert_eq!(names("a\n \nb\nc\n", Some(4)).unwrap(), ["a", " ", "b", "c"]);
        assert_eq!(names("a\n\n", Some(2)).unwrap(), ["a", ""]);
        assert_eq!(names("a \r\n\r\nb\rc", Some(3)).unwrap(), ["a", "b", "c"]);
        assert_eq!(names("a\n\nb\n", None).unwrap(), ["a", "b"]);
    }

    #[test]
    fn names_that_do_not_number_the_classes_are_not_used() {
        assert_eq!(names("a\nb\nc\n", Some(2)), None);
    }

    #[test]
    fn the_file_is_named_after_the_path() {
        let file_name = |path: &[&str]| {
            let path: Vec<_> = path.iter().map(|name| name.to_string()).collect();
            LabelsFile::new(&path, None).map(|file| file.file_name)
        };
        assert_eq!(file_name(&["objects", "class/label"]).unwrap(), "objects-class.label.labels.txt");
        assert_eq!(file_name(&[]).unwrap(), "None.labels.txt");
        assert_eq!(file_name(&["..\\a"]), None);
    }
}
