//! `gmpgpu info`: prints what the library finds on this machine.

use std::env;
use std::io::{self, Write};

use anyhow::Result;

use crate::library::{self, Finding, Library};

pub fn info() -> Result<i32> {
    let machine = Library::open()?.machine()?;
    let mut out = io::stdout().lock();
    writeln!(out, "{:<10}{}, {}", "gmpgpu", env!("CARGO_PKG_VERSION"), library::path()?.display())?;
    for Finding { subject, text, remedy } in &machine.findings {
        writeln!(out, "{subject:<10}{text}")?;
        if let Some(remedy) = remedy {
            writeln!(out, "{:<10}To mend: {remedy}", "")?;
        }
    }
    writeln!(out)?;
    let width = machine.settings.iter().map(|(name, _)| name.len()).max().unwrap_or(0);
    for (name, value) in &machine.settings {
        let is_set = env::var_os(name).is_some_and(|value| !value.is_empty());
        writeln!(out, "{name:<width$}  {value}{}", if is_set { "" } else { " (default)" })?;
    }
    writeln!(out, "\n{} GPU is usable.", if machine.usable { "A" } else { "No" })?;
    Ok(i32::from(!machine.usable))
}
