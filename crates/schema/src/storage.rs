//! Owns the memory of a loaded schema's types.
//!
//! A `MessageType` holds `'static` references, because the built-in ones are constants.

use std::any::Any;
use std::rc::Rc;

/// An `Rc` may be moved while its content is borrowed, which a `Box` may not.
#[derive(Default)]
pub struct Storage(Vec<Rc<dyn Any>>);

impl Storage {
    /// # Safety
    /// The reference must not be used once the storage has been dropped.
    pub unsafe fn keep<T: 'static>(&mut self, value: T) -> &'static T {
        let owner = Rc::new(value);
        let address = Rc::as_ptr(&owner);
        self.0.push(owner);
        // SAFETY: the value is neither moved nor changed until the storage is dropped.
        unsafe { &*address }
    }
}
