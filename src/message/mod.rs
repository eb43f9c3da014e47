//! TensorFlow's messages, as prost structs compiled from `proto/`.
//!
//! Each struct has one more field, `unknown`: the bytes of the fields that the schema lacks, which are written back
//! last. Read with [`decode`], not with prost's own method, which drops the outermost ones. Write with
//! [`Message::encode_to_vec`].

pub mod buffer;
pub mod descriptor;
mod guess;
pub mod inspect;
pub mod prost_wrapper;
pub mod scan;
pub mod size;

pub use generated::*;
pub use guess::{Guess, guess_types};
pub use prost::Message;

use crate::error;
use crate::error::Result;
use descriptor::MessageType;

/// What the generator knows of a struct, beyond what prost does.
pub trait Schema: Message + Default + buffer::BufferValue {
    /// The type's place in [`TYPES`].
    const INDEX: usize;

    /// Whether a tag, number and wire type together, belongs to one of the fields.
    fn accepts_tag(tag: u32) -> bool;

    fn unknown_mut(&mut self) -> &mut Vec<u8>;

    /// Unsets the other members of a field's oneof, where that is not a Rust enum.
    fn clear_other_oneof_members(&mut self, number: u32);
}

/// prost puts a recursive message in a box.
impl<M: Schema> Schema for Box<M> {
    const INDEX: usize = M::INDEX;

    fn accepts_tag(tag: u32) -> bool {
        M::accepts_tag(tag)
    }

    fn unknown_mut(&mut self) -> &mut Vec<u8> {
        M::unknown_mut(self)
    }

    fn clear_other_oneof_members(&mut self, number: u32) {
        M::clear_other_oneof_members(self, number);
    }
}

/// An error names the field and the offset in `bytes`.
pub fn decode<M: Schema>(bytes: &[u8]) -> Result<M> {
    let mut message = M::default();
    merge(&mut message, bytes).map(|()| message)
}

fn merge<M: Schema>(message: &mut M, bytes: &[u8]) -> Result<()> {
    merge_fields(M::INDEX, bytes, &mut |rest| prost_wrapper::merge_field(message, rest).is_ok())
}

/// This loop is not generic, so that the module has one copy of it and not one for each type.
#[inline(never)]
fn merge_fields(index: usize, bytes: &[u8], merge_field: &mut dyn FnMut(&mut &[u8]) -> bool) -> Result<()> {
    if bytes.len() > size::MAX_UNMEASURED_BYTES {
        TYPES[index].decoded_size(bytes)?;
    }
    let mut rest = bytes;
    while !rest.is_empty() {
        if !merge_field(&mut rest) {
            return Err(locate_error(index, bytes));
        }
    }
    Ok(())
}

/// prost does not say where it stopped, so a slower reading finds the place.
#[cold]
fn locate_error(index: usize, bytes: &[u8]) -> error::Error {
    TYPES[index].decoded_size(bytes).err().unwrap_or_else(|| error!(Malformed, "the message is not valid"))
}

pub fn message_type(full_name: &str) -> Option<&'static MessageType> {
    TYPES.iter().find(|candidate| candidate.name == full_name)
}

macro_rules! message {
    (
        $index:literal, $message:ty, keys [$($key:literal),*],
        fields [$($number:literal $field:ident clears [$($other:ident),*]),*],
        oneofs [$($oneof:ident: $members:ty { $($member_number:literal $member:ident),* }),*]
    ) => {
        impl Schema for $message {
            const INDEX: usize = $index;

            #[inline]
            fn accepts_tag(tag: u32) -> bool {
                match tag {
                    $($key => true,)*
                    _ => false,
                }
            }

            fn unknown_mut(&mut self) -> &mut Vec<u8> {
                &mut self.unknown
            }

            #[inline]
            fn clear_other_oneof_members(&mut self, number: u32) {
                match number {
                    $($number => { $(self.$other = None;)* })*
                    _ => {}
                }
            }
        }

        impl BufferValue for $message {
            #[inline(never)]
            fn write(&mut self, buffer: &mut BufferWriter) {
                $(self.$field.write(buffer);)*
                $({
                    type Members = $members;
                    match &mut self.$oneof {
                        $(Some(Members::$member(value)) => {
                            buffer.word($member_number);
                            value.write(buffer);
                        })*
                        None => buffer.word(0),
                    }
                })*
                self.unknown.write(buffer);
            }

            #[inline(never)]
            fn read(&mut self, buffer: &mut BufferReader) -> Option<()> {
                buffer.enter()?;
                loop {
                    match buffer.word()? {
                        $($number => self.$field.read(buffer)?,)*
                        $($($member_number => {
                            type Members = $members;
                            self.$oneof = Some(Members::$member(buffer.value()?));
                        })*)*
                        UNKNOWN_FIELDS => self.unknown.read(buffer)?,
                        END_OF_MESSAGE => return buffer.leave(),
                        _ => return None,
                    }
                }
            }
        }
    };
}

#[allow(clippy::all, reason = "generated code")]
mod generated {
    use super::Schema;
    use super::buffer::{BufferReader, BufferValue, BufferWriter, END_OF_MESSAGE};
    use super::descriptor::{Field, Kind, MessageType, Number};
    use super::prost_wrapper::UNKNOWN_FIELDS;

    include!(concat!(env!("OUT_DIR"), "/structs.rs"));
    include!(concat!(env!("OUT_DIR"), "/schema.rs"));
}
