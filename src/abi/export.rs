//! Turns a row of the table into an exported function: a stub that looks for tags on its operands and
//! jumps on, with every argument untouched. A tag, or the first call, takes it through `prepare`.

use std::ffi::c_void;
use std::sync::atomic::{AtomicPtr, Ordering};

use super::operand::{self, Operand};
use super::token;
use super::x86_64::{Arguments, slow_path};
use crate::gmp::{self, Symbol};

#[repr(C)]
pub struct Row {
    /// Where a stub with no replacement jumps when no operand needs attention: the row's first word.
    target: AtomicPtr<c_void>,
    operands: &'static [Operand],
    real: Symbol,
    replacement: Option<AtomicPtr<c_void>>,
}

impl Row {
    pub const fn new(name: &'static str, operands: &'static [Operand]) -> Self {
        let target = AtomicPtr::new(slow_path as *mut c_void);
        Self { target, operands, real: Symbol::new(name), replacement: None }
    }

    /// `function` has the C signature of the GMP function that it replaces.
    pub const fn replaced_by(mut self, function: *mut c_void) -> Self {
        self.replacement = Some(AtomicPtr::new(function));
        self
    }
}

/// Settles a call's operands and returns the function that is to take the call.
pub unsafe extern "C-unwind" fn prepare(row: &Row, arguments: &Arguments) -> *mut c_void {
    // GMP may call its own functions through our exports, also on our threads, where nothing is pending.
    if token::ANY_ISSUED.load(Ordering::Relaxed) && !gmp::on_our_thread() {
        unsafe { operand::settle(row.operands, *arguments) };
    }
    if let Some(function) = &row.replacement {
        return function.load(Ordering::Relaxed);
    }
    let target = row.real.address();
    // Storing on every call would make threads fight over the cache line.
    if row.target.load(Ordering::Relaxed) != target {
        row.target.store(target, Ordering::Relaxed);
    }
    target
}

macro_rules! exports {
    ($($operands:tt: $($name:ident $(=> $replacement:path)?),+;)*) => {$($(
        const _: () = {
            static ROW: $crate::abi::export::Row =
                $crate::abi::export::Row::new(concat!(stringify!($name), "\0"), &$operands)
                    $(.replaced_by($replacement as *mut ::std::ffi::c_void))?;
            $crate::abi::x86_64::stub!($name, ROW, &$operands $(, $replacement)?);
        };
    )+)*};
}
pub(super) use exports;
