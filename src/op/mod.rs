//! The catalogue of operations: what each takes and gives, how large its results can be, and how
//! it can fail. A `_ui` form is the same operation on a one-limb operand.

mod class;

/// The most operands, and the most results, of any operation.
pub const MAX_ARITY: usize = 3;

/// Sizes in bits of a call's operands or results; places that the operation lacks hold 0.
pub type Widths = [u64; MAX_ARITY];

/// Defines [`Op`] from rows of `Variant "name" (operands) -> [bound on each result]`. In a bound,
/// an operand's name stands for its size in bits.
macro_rules! catalogue {
    ($($op:ident $name:literal ($($operand:pat),+) -> [$($bound:expr),+];)+) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Op {
            $($op),+
        }

        impl Op {
            pub const ALL: &[Op] = &[$(Op::$op),+];

            pub fn name(self) -> &'static str {
                match self {
                    $(Op::$op => $name),+
                }
            }

            pub fn operands(self) -> usize {
                match self {
                    $(Op::$op => [$(stringify!($operand)),+].len()),+
                }
            }

            pub fn results(self) -> usize {
                match self {
                    $(Op::$op => [$(stringify!($bound)),+].len()),+
                }
            }

            /// Upper bounds on the results' sizes, given upper bounds on the operands'.
            pub fn result_bits(self, operand_bits: Widths) -> Widths {
                match (self, operand_bits) {
                    $((Op::$op, [$($operand),+, ..]) => padded([$($bound),+])),+
                }
            }
        }
    };
}

catalogue! {
    Set "set" (a) -> [a];
    Add "add" (a, b) -> [a.max(b) + 1];
    Sub "sub" (a, b) -> [a.max(b) + 1];
    Mul "mul" (a, b) -> [a + b];
    Mod "mod" (_, modulus) -> [modulus];
    Powm "powm" (_, _, modulus) -> [modulus];
}

/// No `mpz_t` is wider, so bounds stop here and their sums cannot overflow.
const MAX_BITS: u64 = 64 << 31;

fn padded<const N: usize>(bounds: [u64; N]) -> Widths {
    std::array::from_fn(|i| bounds.get(i).map_or(0, |&bits| bits.min(MAX_BITS)))
}

/// Why a call has no result. GMP raises SIGFPE for each of these.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Fault {
    #[error("division by zero")]
    DivisionByZero,
    #[error("the exponent is negative and the base has no inverse")]
    NoInverse,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bounds_stop_growing_at_the_widest_number() {
        let squared = |bits| Op::Mul.result_bits([bits, bits, 0])[0];
        assert_eq!(squared(100), 200);
        assert_eq!((0..100).fold(1, |bits, _| squared(bits)), MAX_BITS);
    }
}
