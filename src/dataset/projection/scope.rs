//! Follows the names of a projection from an element down to its fields, one key at a time.

use super::Projection;
use crate::decode::{PARTS, inside};
use crate::error;
use crate::error::{Error, Reason, Result};

#[derive(Clone, Copy, PartialEq)]
enum Action<'a> {
    Select,
    Drop,
    /// It has the whole of the old name, and the new one.
    Rename(&'a str, &'a str),
}

/// What the options say about the fields of one group.
#[derive(Clone)]
pub struct Scope<'a> {
    /// The part of each name that lies inside the group.
    names: Vec<(Action<'a>, &'a str)>,
    /// Whether the group is selected as a whole.
    pub is_selected: bool,
    /// Whether its groups `context` and `featureLists` get its names as they are.
    has_parts: bool,
}

/// What becomes of a field that is kept.
pub struct Kept<'a> {
    pub new_name: Option<&'a str>,
    pub inner: Scope<'a>,
}

impl<'a> Scope<'a> {
    pub fn of_element(projection: &'a Projection, has_parts: bool) -> Self {
        let selected = projection.select.iter().flat_map(|names| names.iter()).map(|name| (Action::Select, &**name));
        let dropped = projection.drop.iter().map(|name| (Action::Drop, &**name));
        let renamed = projection.rename.iter().map(|(from, to)| (Action::Rename(from, to), &**from));
        Self {
            names: selected.chain(dropped).chain(renamed).collect(),
            is_selected: projection.select.is_none(),
            has_parts,
        }
    }

    pub fn changes_nothing(&self) -> bool {
        self.is_selected && self.names.iter().all(|(action, _)| *action == Action::Select)
    }

    /// Whether a key is one of the two parts of a `SequenceExample`, which stay even if they lose all their features.
    pub fn is_part(&self, key: &str) -> bool {
        self.has_parts && PARTS.contains(&key)
    }

    /// Returns `None` if the field is left out. `has_key` tells which other keys the group has.
    pub fn enter(&self, key: &str, has_key: &dyn Fn(&str) -> bool) -> Option<Kept<'a>> {
        let mut kept = Kept { new_name: None, inner: Self { names: Vec::new(), has_parts: false, ..*self } };
        let is_part = self.is_part(key);
        for &(action, name) in &self.names {
            match action {
                Action::Select if name == key => kept.inner.is_selected = true,
                Action::Drop if name == key && is_part => return Some(Self::emptied()),
                Action::Drop if name == key => return None,
                Action::Rename(from, to) if name == key && !is_part => kept.new_name = Some(last_key(from, key, to)),
                _ => {
                    let rest = inside(name, key).filter(|_| !has_key(name));
                    kept.inner.names.extend(rest.into_iter().chain(is_part.then_some(name)).map(|rest| (action, rest)));
                }
            }
        }
        let is_wanted = kept.inner.is_selected || kept.inner.names.iter().any(|(action, _)| *action == Action::Select);
        (is_wanted || is_part).then_some(kept)
    }

    fn emptied() -> Kept<'a> {
        Kept { new_name: None, inner: Self { names: Vec::new(), is_selected: false, has_parts: false } }
    }

    /// Fails if a key that is kept under the name `new` shares it with another that is renamed, or would move.
    pub fn check_name(&self, key: &str, new: &str, has_key: &dyn Fn(&str) -> bool) -> Result<()> {
        for &(action, name) in &self.names {
            let Action::Rename(from, to) = action else { continue };
            if name == key && from != key && new.contains('.') {
                let error = error!(InvalidArgument, "`rename` cannot move \"{from}\" out of its group, to \"{to}\"");
                return Err(as_collision(error.with_advice("Give only the new name of its last key")));
            }
            let is_key = || has_key(name) || !name.contains(['.', '[']);
            if name != key && last_key(from, name, to) == new && is_key() && self.enter(name, has_key).is_some() {
                let own = [&from[..from.len() - name.len()], key].concat();
                let error =
                    error!(InvalidArgument, "`rename` would give both \"{from}\" and \"{own}\" the name \"{new}\"");
                return Err(as_collision(error));
            }
        }
        Ok(())
    }
}

/// The new name of a nested field may be written with the path of its group, or without.
pub fn last_key<'a>(from: &str, key: &str, to: &'a str) -> &'a str {
    from.strip_suffix(key).and_then(|group| to.strip_prefix(group)).unwrap_or(to)
}

fn as_collision(error: Error) -> Error {
    error.with_reason(Reason::NameCollision).with_option("rename")
}
