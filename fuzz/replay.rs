//! `replay programs|formats FILE...` plays inputs without libFuzzer, on whichever library the loader finds.
#![allow(special_module_name)]

#[path = "src/lib.rs"]
pub mod lib;

fn main() {
    let mut arguments = std::env::args().skip(1);
    let play = match arguments.next().as_deref() {
        Some("programs") => lib::programs::play,
        Some("formats") => lib::formats::play,
        _ => panic!("usage: replay programs|formats FILE..."),
    };
    for file in arguments {
        println!("{file}");
        play(&std::fs::read(file).expect("a readable file"));
    }
}
