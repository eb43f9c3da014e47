//! The sources whose values only the host can produce: a JavaScript iterable, and records that a JavaScript message
//! type decodes. The host answers their calls with values in the form that [`values`] reads.

mod descriptor;
mod messages;
mod rows;
pub mod values;

pub use descriptor::{KEY_DTYPE, MessageField, is_unused_recursion};
pub use messages::Messages;
pub use rows::Rows;
