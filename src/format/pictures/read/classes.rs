//! Numbers the class subfolders in the order of their names, as Keras, torchvision and Hugging Face do.

use std::rc::Rc;

use super::is_picture;
use crate::error::Result;
use crate::layout::{Descendant, descendants, is_side_file};
use crate::numbering::Numbering;
use crate::source::{Entry, Host};

#[derive(Clone)]
pub struct Classes {
    pub names: Rc<[String]>,
    /// Whether some split has more than one class.
    pub has_several: bool,
    /// The path of the folder that holds the class folders, with its slash. It is usually empty.
    parent: String,
}

impl Classes {
    /// `files` and `folders` are everything that was listed.
    pub fn find(pictures: &[&Descendant], files: &[Descendant], folders: &[Descendant]) -> Option<Self> {
        let outermost = Self::below(String::new(), pictures, files, folders)?;
        // Unpacking an archive often puts one more folder around the classes.
        let mut classes = outermost.clone();
        while let [only] = &classes.names[..] {
            let inner = Self::below(format!("{}{only}/", classes.parent), pictures, files, folders);
            match inner.filter(|inner| pictures.iter().all(|picture| inner.label(picture).is_some())) {
                Some(inner) => classes = inner,
                None => return Some(outermost),
            }
        }
        Some(classes)
    }

    /// An empty folder is a class, so that it keeps its number. A folder that has only other files is none.
    fn below(parent: String, pictures: &[&Descendant], files: &[Descendant], folders: &[Descendant]) -> Option<Self> {
        let mut names: Vec<_> = pictures.iter().filter_map(|picture| subfolder(picture, &parent)).collect();
        if names.is_empty() {
            return None;
        }
        let mut occupied = Numbering::default();
        for name in files.iter().filter(|file| !is_side_file(&file.entry)).filter_map(|file| subfolder(file, &parent)) {
            occupied.number(name.as_bytes());
        }
        let direct = folders.iter().filter_map(|folder| folder.relative.strip_prefix(&parent));
        names.extend(direct.filter(|name| !name.contains('/') && occupied.get(name.as_bytes()).is_none()));
        let names = sorted(names);
        Some(Self { has_several: names.len() > 1, names, parent })
    }

    /// Adds the classes that only another split has. Its pictures are listed only if it has a folder of a new name.
    pub async fn include(&mut self, host: &Host, split: &Entry) -> Result<()> {
        let is_new = |entry: &Entry| entry.folder && self.names.binary_search(&entry.name).is_err();
        if !host.list(split).await.iter().any(is_new) {
            return Ok(());
        }
        let (folders, files): (Vec<_>, Vec<_>) =
            descendants(host, split).await?.into_iter().partition(|found| found.entry.folder);
        let pictures: Vec<_> = files.iter().filter(|file| is_picture(&file.entry)).collect();
        if let Some(other) = Self::find(&pictures, &files, &folders) {
            self.names = sorted(self.names.iter().chain(&*other.names).map(String::as_str).collect());
            self.has_several |= other.has_several;
        }
        Ok(())
    }

    pub fn label(&self, picture: &Descendant) -> Option<usize> {
        let name = subfolder(picture, &self.parent)?;
        self.names.binary_search_by(|known| known.as_str().cmp(name)).ok()
    }
}

fn sorted(mut names: Vec<&str>) -> Rc<[String]> {
    names.sort_unstable();
    names.dedup();
    names.into_iter().map(str::to_owned).collect()
}

fn subfolder<'a>(file: &'a Descendant, parent: &str) -> Option<&'a str> {
    Some(file.relative.strip_prefix(parent)?.split_once('/')?.0)
}
