//! include/gmpgpu.h is cbindgen's output for the library's own entries. `make header` rewrites it.

use std::{env, fs};

const HEADER: &str = "include/gmpgpu.h";

#[test]
fn header_is_fresh() {
    env::set_current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/..")).unwrap();
    let bindings = cbindgen::Builder::new()
        .with_config(cbindgen::Config::from_file("cbindgen.toml").unwrap())
        .with_src("src/abi/queued/mod.rs")
        .with_src("src/abi/control.rs")
        .with_src("src/abi/vector/mod.rs")
        .generate()
        .unwrap();
    let mut generated = Vec::new();
    bindings.write(&mut generated);
    if env::var_os("GMPGPU_WRITE_HEADER").is_some() {
        fs::write(HEADER, &generated).unwrap();
    }
    assert!(fs::read(HEADER).unwrap() == generated, "{HEADER} is stale: run `make header`");
}
