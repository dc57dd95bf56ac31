//! What the system will load for a command: the file, the interpreter of a script, and the libraries.

use std::env;
use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io::Read;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use bstr::ByteSlice;

use crate::system;

pub const LOADER: &str = "/lib64/ld-linux-x86-64.so.2";
/// As much of a script as Linux reads.
const FIRST_LINE_BYTES: u64 = 256;

/// The file that `execvp` will take for a name.
pub fn locate(name: &OsStr) -> Option<PathBuf> {
    let is_runnable = |file: &PathBuf| file.is_file() && system::access(file, libc::X_OK).is_ok();
    if name.as_bytes().contains(&b'/') {
        return Some(name.into()).filter(is_runnable);
    }
    let folders = env::var_os("PATH").unwrap_or("/bin:/usr/bin".into());
    env::split_paths(&folders).map(|folder| folder.join(name)).find(is_runnable)
}

/// The program that a script's `#!` line names, or has `env` look for.
pub fn interpreter(script: &Path) -> Option<OsString> {
    let mut start = Vec::new();
    File::open(script).ok()?.take(FIRST_LINE_BYTES).read_to_end(&mut start).ok()?;
    let line = start.strip_prefix(b"#!")?.split_str("\n").next()?;
    let mut words = line.split(|byte| b" \t".contains(byte)).filter(|word| !word.is_empty());
    let first = words.next()?;
    let through_env = words.find(|word| first.ends_with(b"/env") && word[0] != b'-' && !word.contains(&b'='));
    Some(OsStr::from_bytes(through_env.unwrap_or(first)).into())
}

/// The libraries that a file starts with under these variables, in the order in which symbols are sought.
/// The system's loader lists them, as for `ldd`, and runs none of their code.
pub fn libraries(file: &Path, variables: &[(&str, OsString)]) -> Vec<PathBuf> {
    let mut loader = Command::new(LOADER);
    // Unlike `--list`, this goes on past a library that is missing.
    loader.arg(file).env("LD_TRACE_LOADED_OBJECTS", "1").envs(variables.iter().cloned());
    let listing = loader.output().map(|output| output.stdout).unwrap_or_default();
    let path = |line: &[u8]| {
        let (entry, _address) = line.trim_ascii_start().rsplit_once_str(" (0x")?;
        let path = entry.split_once_str(" => ").map_or(entry, |(_name, path)| path);
        Path::new(OsStr::from_bytes(path)).canonicalize().ok()
    };
    listing.lines().filter_map(path).collect()
}
