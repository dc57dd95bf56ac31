//! The plain functions that take huge numbers to the device. Each compares one length with a threshold
//! and otherwise jumps to GMP, which also gets whatever the device does not take.

mod call;
mod float;
mod integer;
mod limbs;
mod printf;
mod text;

pub use float::*;
pub use integer::*;
pub use limbs::*;
pub use printf::*;
pub use text::*;

/// A row is `name = GMP's function, Work(length) => |call| attempt;`. The attempt gives the function's
/// value, or the reason to call GMP; it must then have left the operands as they were.
/// `Work(length, at most bound)` spares small operands a length that takes long to find.
macro_rules! hooks {
    (@first $first:expr $(, $second:expr)?) => { $first };
    ($($name:ident = $real:ident($($argument:ident: $type:ty),*) $(-> $result:ty)?,
        $work:ident($limbs:expr $(, at most $bound:expr)?) => |$call:ident| $attempt:expr;)+) => {$(
        pub unsafe extern "C-unwind" fn $name($($argument: $type),*) $(-> $result)? {
            $crate::gmp::real! {
                fn $real($($argument: $type),*) $(-> $result)?;
            }
            #[cold]
            #[inline(never)]
            unsafe extern "C-unwind" fn large($($argument: $type),*) $(-> $result)? {
                unsafe {
                    let call = Call { function: stringify!($name), work: Work::$work, limbs: $limbs };
                    call.attempt(|$call| $attempt, || $real($($argument),*))
                }
            }
            unsafe {
                let is_small = Work::$work.is_small(hooks!(@first $($bound,)? $limbs));
                if is_small { $real($($argument),*) } else { large($($argument),*) }
            }
        }
    )+};
}
use hooks;
