//! OpenMP can bind each of the program's threads to one core. Ours would inherit that, and the compiler from them.

use std::ffi::{CStr, c_int};
use std::sync::OnceLock;
use std::{env, mem};

use libc::cpu_set_t;

const BINDINGS: [&str; 4] = ["OMP_PROC_BIND", "OMP_PLACES", "GOMP_CPU_AFFINITY", "KMP_AFFINITY"];

/// The cores that the process was given, if it binds its threads.
static UNBOUND: OnceLock<cpu_set_t> = OnceLock::new();

/// Must come as the library is loaded. LLVM's OpenMP binds later than that, but libgomp may have done so already.
pub fn note_unbound_cores() {
    let binds = BINDINGS.iter().any(|name| env::var_os(name).is_some());
    let Some(mut cores) = binds.then(affinity).flatten() else { return };
    for core in libgomp_cores().into_iter().flatten().filter(|&core| core < libc::CPU_SETSIZE) {
        // SAFETY: the set has room for it.
        unsafe { libc::CPU_SET(core as usize, &mut cores) };
    }
    UNBOUND.get_or_init(|| cores);
}

/// Lifts OpenMP's binding from the calling thread for the time of `work`.
pub fn unbound<T>(work: impl FnOnce() -> T) -> T {
    let Some((all, own)) = UNBOUND.get().and_then(|all| Some((all, affinity()?))) else { return work() };
    set_affinity(all);
    let value = work();
    set_affinity(&own);
    value
}

fn affinity() -> Option<cpu_set_t> {
    // SAFETY: zeros are the empty set, and the size is the set's.
    unsafe {
        let mut cores = mem::zeroed();
        (libc::sched_getaffinity(0, size_of_val(&cores), &mut cores) == 0).then_some(cores)
    }
}

fn set_affinity(cores: &cpu_set_t) {
    // SAFETY: the size is the set's.
    unsafe { libc::sched_setaffinity(0, size_of_val(cores), cores) };
}

/// The cores of all its places. Asking LLVM's OpenMP would start it early.
fn libgomp_cores() -> Option<Vec<c_int>> {
    if function::<fn()>(c"__kmpc_fork_call").is_some() {
        return None;
    }
    let places: extern "C" fn() -> c_int = function(c"omp_get_num_places")?;
    let count: extern "C" fn(c_int) -> c_int = function(c"omp_get_place_num_procs")?;
    let list: extern "C" fn(c_int, *mut c_int) = function(c"omp_get_place_proc_ids")?;
    let cores_of = |place| {
        let mut cores = vec![0; count(place) as usize];
        list(place, cores.as_mut_ptr());
        cores
    };
    Some((0..places()).flat_map(cores_of).collect())
}

fn function<F>(name: &CStr) -> Option<F> {
    // SAFETY: whoever calls the function names its own type.
    unsafe {
        let address = libc::dlsym(libc::RTLD_DEFAULT, name.as_ptr());
        // A failure's message is not for the program to find.
        libc::dlerror();
        (!address.is_null()).then(|| mem::transmute_copy(&address))
    }
}
