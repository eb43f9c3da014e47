//! Names the files. A field's name comes from the input, so its file must not leave the folder, be hidden, or collide
//! with another on a file system that ignores case.

use crate::numbering::Numbering;

const MAX_LENGTH: usize = 60;

#[derive(Default)]
pub struct FileNames {
    /// The names in use, in small letters.
    taken: Numbering,
    /// For each of them, the last number that was added to make it unique.
    suffixes: Vec<u32>,
}

impl FileNames {
    pub fn add(&mut self, field: &str, ending: &str) -> String {
        let is_safe = |at, char: char| char.is_alphanumeric() || char == '_' || at > 0 && matches!(char, '.' | '-');
        let chars = field.chars().take(MAX_LENGTH).enumerate();
        let safe: String = chars.map(|(at, char)| if is_safe(at, char) { char } else { '_' }).collect();
        let prefix = if is_reserved_on_windows(&safe) { "_" } else { "" };
        let stem = format!("{prefix}{}{ending}", if safe.is_empty() { "value" } else { &safe });
        let mut name = stem.clone();
        if let Some(first) = self.taken.get(stem.to_lowercase().as_bytes()) {
            while self.taken.get(name.to_lowercase().as_bytes()).is_some() {
                self.suffixes[first] += 1;
                name = format!("{stem}_{}", self.suffixes[first]);
            }
        }
        self.taken.item(name.to_lowercase().as_bytes(), &mut self.suffixes, || 1);
        name + ".npy"
    }
}

fn is_reserved_on_windows(name: &str) -> bool {
    let base = name.split('.').next().unwrap_or_default().to_ascii_lowercase();
    matches!(
        base.as_bytes(),
        b"con" | b"prn" | b"aux" | b"nul" | [b'c', b'o', b'm', b'0'..=b'9'] | [b'l', b'p', b't', b'0'..=b'9']
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_safe_and_differ_in_more_than_case() {
        let mut names = FileNames::default();
        assert_eq!(
            ["../é", "a/b", "A_b", "a_b_2", "Nul.x", ""].map(|field| names.add(field, "")),
            ["_._é.npy", "a_b.npy", "A_b_2.npy", "a_b_2_2.npy", "_Nul.x.npy", "value.npy"]
        );
    }
}
