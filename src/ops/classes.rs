//! Lets the name of a class stand for its number.

use crate::decode::closest_name;
use crate::error;
use crate::error::Result;

/// Several classes may have one name, as two of ImageNet's do. It fails if none has.
pub fn numbers_of(name: &[u8], names: &[String]) -> Result<Vec<usize>> {
    let numbers: Vec<_> = (0..names.len()).filter(|number| names[*number].as_bytes() == name).collect();
    if !numbers.is_empty() {
        return Ok(numbers);
    }
    let name = String::from_utf8_lossy(name);
    let hint = closest_name(&name, names.to_vec()).map(|closest| format!(". The closest name is \"{closest}\""));
    Err(error!(InvalidArgument, "no class has the name \"{name}\"{}", hint.unwrap_or_default()))
}
