//! The standard allocator, made to grow the module's memory in large steps.
//!
//! By itself it takes 64 KiB at a time, and the host may run its collector at each growth. That took
//! most of the time of reading tiles for the first time. A page costs nothing until it is touched.
#![allow(unsafe_code, reason = "an allocator is unsafe")]

use std::alloc::{GlobalAlloc, Layout, System};
use std::arch::wasm32::memory_size;
use std::hint::black_box;

const STEP: Layout = Layout::new::<[u8; 8 << 20]>();

struct InSteps;

#[global_allocator]
static ALLOCATOR: InSteps = InSteps;

/// Runs `allocate`. If that grew the memory, this grows it by a step more, which the allocator keeps.
fn with_room_after(allocate: impl FnOnce() -> *mut u8) -> *mut u8 {
    let pages = memory_size::<0>();
    let block = allocate();
    if memory_size::<0>() != pages {
        // SAFETY: the layout is not empty, and what is freed was just allocated with it.
        unsafe {
            let room = black_box(System.alloc(STEP));
            if !room.is_null() {
                System.dealloc(room, STEP);
            }
        }
    }
    block
}

// SAFETY: each call goes to `System` with the caller's own arguments.
unsafe impl GlobalAlloc for InSteps {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        with_room_after(|| unsafe { System.alloc(layout) })
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        with_room_after(|| unsafe { System.realloc(block, layout, size) })
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        unsafe { System.dealloc(block, layout) }
    }
}
