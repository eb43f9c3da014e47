//! Serves small allocations from a fixed area, in front of the usual allocator.
//!
//! A prost struct makes one for each string and list, and drops it within the call. Free lists by size do that in a
//! few instructions. The area never grows, so what is left in it cannot split up the rest of the memory.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::{Cell, UnsafeCell};
use std::ptr::null_mut;

/// Every block's alignment, and the step between their sizes.
const GRAIN: usize = 16;
const LARGEST: usize = 256;
const AREA_BYTES: usize = 512 << 10;

#[repr(C, align(16))]
struct Slab {
    area: UnsafeCell<[u8; AREA_BYTES]>,
    used: Cell<usize>,
    /// The first free block of each size. A free block starts with the address of the next.
    free: [Cell<*mut u8>; LARGEST / GRAIN + 1],
}

const _: () = assert!(!cfg!(target_feature = "atomics"), "the slab has no lock");

// SAFETY: without atomics, WebAssembly has one thread.
unsafe impl Sync for Slab {}

#[global_allocator]
static SLAB: Slab =
    Slab { area: UnsafeCell::new([0; AREA_BYTES]), used: Cell::new(0), free: [const { Cell::new(null_mut()) }; _] };

impl Slab {
    fn holds(&self, block: *mut u8) -> bool {
        block.addr().wrapping_sub(self.area.get().addr()) < AREA_BYTES
    }

    fn take(&self, layout: Layout) -> Option<*mut u8> {
        let grains = layout.size().div_ceil(GRAIN);
        let list = self.free.get(grains).filter(|_| layout.align() <= GRAIN)?;
        if !list.get().is_null() {
            // SAFETY: `dealloc` wrote an address there.
            return Some(list.replace(unsafe { list.get().cast::<*mut u8>().read() }));
        }
        let end = Some(self.used.get() + grains * GRAIN).filter(|end| *end <= AREA_BYTES)?;
        Some(self.area.get().cast::<u8>().wrapping_add(self.used.replace(end)))
    }
}

// SAFETY: a block of the area is handed out once until it is freed, and only for sizes that round to its own.
// Every other request, and every other block, goes to `System` unchanged.
unsafe impl GlobalAlloc for Slab {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        self.take(layout).unwrap_or_else(|| unsafe { System.alloc(layout) })
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        unsafe { System.alloc_zeroed(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        if self.holds(block) {
            unsafe { block.cast::<*mut u8>().write(self.free[layout.size().div_ceil(GRAIN)].replace(block)) }
        } else {
            unsafe { System.dealloc(block, layout) }
        }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        unsafe {
            if !self.holds(block) {
                return System.realloc(block, layout, size);
            }
            let moved = self.alloc(Layout::from_size_align_unchecked(size, layout.align()));
            if !moved.is_null() {
                moved.copy_from_nonoverlapping(block, size.min(layout.size()));
                self.dealloc(block, layout);
            }
            moved
        }
    }
}
