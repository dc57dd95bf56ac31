//! Links the library so that it can stand in front of the system's GMP.

fn main() {
    // We define every symbol that we take from GMP, so the linker would drop it as unneeded. Naming the
    // soname spares the build GMP's development files.
    println!("cargo::rustc-link-arg=-Wl,--push-state,--no-as-needed,-l:libgmp.so.10,--pop-state");
    // Our threads and GMP's allocator hooks point into the library, so `dlclose` must not unmap it.
    println!("cargo::rustc-cdylib-link-arg=-Wl,-soname,libgmpgpu.so.0,-z,nodelete");
    println!("cargo::rerun-if-changed=build.rs");
}
