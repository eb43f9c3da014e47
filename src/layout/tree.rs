//! Lists what lies below a folder, for the formats whose files may be in subfolders.

use crate::error;
use crate::error::Result;
use crate::source::{Entry, Host};

/// A link may form a cycle, which only the depth shows.
const MAX_DEPTH: usize = 32;
/// The number of subfolders that are listed to tell what a folder holds.
const SAMPLE_FOLDERS: usize = 16;

/// A file or a folder, at any depth.
#[derive(Clone)]
pub struct Descendant {
    /// The path from the top, whose names are joined by `/`.
    pub relative: String,
    pub entry: Entry,
    /// How far below the top it really is. It is `None` if a link on the way leads out of the top folder.
    real_depth: Option<u32>,
}

impl Descendant {
    pub fn is_outside(&self) -> bool {
        self.real_depth.is_none()
    }

    /// The relative path of its folder, which is empty at the top.
    pub fn folder(&self) -> &str {
        self.relative.rsplit_once('/').map_or("", |(folder, _)| folder)
    }
}

/// Everything below `root` that is not hidden. A folder comes before its entries, which are sorted by code point.
pub async fn descendants(host: &Host, root: &Entry) -> Result<Vec<Descendant>> {
    let found = walk(host, root, usize::MAX).await;
    match found.last().filter(|last| is_too_deep(last)) {
        Some(_) => {
            let error = error!(Limit, "its folders are nested more than {MAX_DEPTH} deep, or a link forms a cycle");
            Err(error.in_file(&root.path))
        }
        None => Ok(found),
    }
}

/// The files in `root` and in its first few subfolders.
pub async fn sample_files(host: &Host, root: &Entry) -> Vec<Entry> {
    walk(host, root, SAMPLE_FOLDERS).await.into_iter().map(|found| found.entry).filter(|entry| !entry.folder).collect()
}

/// Files that were named one by one or by a pattern, with their paths from the deepest folder that holds them all.
pub fn below_common_folder(files: &[Entry]) -> Vec<Descendant> {
    let paths: Vec<Vec<_>> = files.iter().map(|file| file.path.split(['/', '\\']).collect()).collect();
    let shared_with_first =
        |names: &Vec<&str>| names[..names.len() - 1].iter().zip(&paths[0]).take_while(|(a, b)| a == b).count();
    let common = paths.iter().map(shared_with_first).min().unwrap_or(0);
    let descendant = |(file, names): (&Entry, &Vec<&str>)| Descendant {
        relative: names[common..].join("/"),
        entry: file.clone(),
        real_depth: Some(0),
    };
    files.iter().zip(&paths).map(descendant).collect()
}

/// Ends at a folder that is too deep.
async fn walk(host: &Host, root: &Entry, mut folders_left: usize) -> Vec<Descendant> {
    let top = Descendant { relative: String::new(), entry: root.clone(), real_depth: Some(0) };
    let (mut found, mut waiting) = (Vec::new(), Vec::new());
    push_entries(host, &top, &mut waiting).await;
    while let Some(next) = waiting.pop() {
        let next = found.push_mut(next);
        if is_too_deep(next) {
            break;
        } else if next.entry.folder && folders_left > 0 {
            folders_left -= 1;
            push_entries(host, next, &mut waiting).await;
        }
    }
    found
}

fn is_too_deep(found: &Descendant) -> bool {
    found.entry.folder && found.relative.matches('/').count() >= MAX_DEPTH
}

/// The first entry is pushed last.
async fn push_entries(host: &Host, folder: &Descendant, waiting: &mut Vec<Descendant>) {
    let mut entries = host.list(&folder.entry).await;
    entries.retain(|entry| !entry.name.starts_with('.') && entry.name != "__MACOSX");
    super::names::sort(&mut entries, &|a, b| b.name.cmp(&a.name));
    let slash = if folder.relative.is_empty() { "" } else { "/" };
    waiting.extend(entries.into_iter().map(|entry| {
        let (up, down) = entry.link.unwrap_or((0, 1));
        let real_depth = folder.real_depth.and_then(|depth| Some(depth.checked_sub(up)? + down));
        Descendant { relative: format!("{}{slash}{}", folder.relative, entry.name), entry, real_depth }
    }));
}
