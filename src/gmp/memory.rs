//! GMP has one allocator for the whole process, and the program's may work on its own threads only.
//! Once our threads use GMP, a dispatcher stands in front of a custom allocator and gives them malloc.

use std::ffi::c_void;
use std::mem::transmute;
use std::ptr;
use std::sync::atomic::{AtomicBool, AtomicPtr, Ordering};

use super::{Limb, Symbol, on_our_thread, real};

/// The addresses of an allocator's three functions, in the order of `mp_set_memory_functions`.
pub type Allocator = [*mut c_void; 3];

type Allocate = unsafe extern "C-unwind" fn(usize) -> *mut c_void;
type Reallocate = unsafe extern "C-unwind" fn(*mut c_void, usize, usize) -> *mut c_void;
type Free = unsafe extern "C-unwind" fn(*mut c_void, usize);

const ALLOCATE: usize = 0;
const REALLOCATE: usize = 1;
const FREE: usize = 2;

real! {
    fn __gmp_get_memory_functions(allocate: *mut *mut c_void, reallocate: *mut *mut c_void, free: *mut *mut c_void);
    fn __gmp_set_memory_functions(allocate: *mut c_void, reallocate: *mut c_void, free: *mut c_void);
}

/// GMP's own allocator, which is malloc.
static DEFAULT: [Symbol; 3] = [
    Symbol::new("__gmp_default_allocate\0"),
    Symbol::new("__gmp_default_reallocate\0"),
    Symbol::new("__gmp_default_free\0"),
];
/// A static, because a function's address is compared and could differ from one mention to the next.
static DISPATCHER: [AtomicPtr<c_void>; 3] = [
    AtomicPtr::new(dispatch_allocate as *mut c_void),
    AtomicPtr::new(dispatch_reallocate as *mut c_void),
    AtomicPtr::new(dispatch_free as *mut c_void),
];
/// What the dispatcher calls on the program's threads.
static BEHIND_DISPATCHER: [AtomicPtr<c_void>; 3] = [const { AtomicPtr::new(ptr::null_mut()) }; 3];
/// Whether our threads may be inside GMP. Until then a custom allocator pays for no dispatch.
static SHARED: AtomicBool = AtomicBool::new(false);

/// Allocates with the program's allocator, which may unwind or `longjmp`.
pub fn allocate(bytes: usize) -> *mut u8 {
    // SAFETY: GMP holds a function of this type, which accepts any size.
    unsafe { transmute::<*mut c_void, Allocate>(installed()[ALLOCATE])(bytes).cast() }
}

pub fn allocate_limbs(count: usize) -> *mut Limb {
    allocate(count * size_of::<Limb>()).cast()
}

/// # Safety
/// `block` has this many bytes, from the program's allocator.
pub unsafe fn free(block: *mut u8, bytes: usize) {
    unsafe { transmute::<*mut c_void, Free>(installed()[FREE])(block.cast(), bytes) }
}

/// # Safety
/// `limbs` is a block of `count` limbs from the program's allocator.
pub unsafe fn free_limbs(limbs: *mut Limb, count: usize) {
    unsafe { free(limbs.cast(), count * size_of::<Limb>()) }
}

/// Makes GMP safe to call on our threads, also if the program set its allocator without passing through us.
pub fn guard() {
    SHARED.store(true, Ordering::Relaxed);
    let current = installed();
    let guarded = std::array::from_fn(|which| behind_dispatcher(which, current[which]));
    if guarded != current {
        // SAFETY: the program's threads reach the same functions as before.
        unsafe { install(guarded) }
    }
}

/// The allocator as the program set it.
pub fn program_allocator() -> Allocator {
    let current = installed();
    std::array::from_fn(|which| {
        let dispatched = current[which] == DISPATCHER[which].load(Ordering::Relaxed);
        if dispatched { BEHIND_DISPATCHER[which].load(Ordering::Acquire) } else { current[which] }
    })
}

/// # Safety
/// As `mp_set_memory_functions`: each address is a function of the right type, or null for GMP's own.
pub unsafe fn set_program_allocator(mut allocator: Allocator) {
    if SHARED.load(Ordering::Relaxed) {
        allocator = std::array::from_fn(|which| behind_dispatcher(which, allocator[which]));
    }
    unsafe { install(allocator) }
}

/// Puts a custom `function` behind the dispatcher, and returns what GMP is to call for it.
fn behind_dispatcher(which: usize, function: *mut c_void) -> *mut c_void {
    let dispatcher = DISPATCHER[which].load(Ordering::Relaxed);
    if function.is_null() || function == dispatcher || function == DEFAULT[which].address() {
        return function;
    }
    BEHIND_DISPATCHER[which].store(function, Ordering::Release);
    dispatcher
}

fn installed() -> Allocator {
    let [mut allocate, mut reallocate, mut free] = [ptr::null_mut(); 3];
    // SAFETY: GMP only writes the three addresses.
    unsafe { __gmp_get_memory_functions(&mut allocate, &mut reallocate, &mut free) };
    [allocate, reallocate, free]
}

unsafe fn install([allocate, reallocate, free]: Allocator) {
    unsafe { __gmp_set_memory_functions(allocate, reallocate, free) }
}

fn for_this_thread(which: usize) -> *mut c_void {
    if on_our_thread() { DEFAULT[which].address() } else { BEHIND_DISPATCHER[which].load(Ordering::Acquire) }
}

unsafe extern "C-unwind" fn dispatch_allocate(size: usize) -> *mut c_void {
    unsafe { transmute::<*mut c_void, Allocate>(for_this_thread(ALLOCATE))(size) }
}

unsafe extern "C-unwind" fn dispatch_reallocate(block: *mut c_void, old: usize, new: usize) -> *mut c_void {
    unsafe { transmute::<*mut c_void, Reallocate>(for_this_thread(REALLOCATE))(block, old, new) }
}

unsafe extern "C-unwind" fn dispatch_free(block: *mut c_void, size: usize) {
    unsafe { transmute::<*mut c_void, Free>(for_this_thread(FREE))(block, size) }
}
