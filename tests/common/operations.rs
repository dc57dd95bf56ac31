//! The queued operations, one row each, and what the two oracles say that a call must give.

use std::fmt;

use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{Signed, Zero};

use super::library::{GMP, Mpz};

pub struct Operation {
    /// As in `mpz_NAME_gpu`.
    pub name: &'static str,
    /// A letter for each parameter of the `_gpu` form:
    /// `r` a result; `a` a result that is also read; `i` the `int *` for GMP's return value;
    /// `n` a number; `m` a modulus or divisor; `d` a dividend or base, which may be twice as wide;
    /// `e` an exponent; `u` an unsigned long; `k` an unsigned long exponent.
    pub parameters: &'static str,
    /// The results from the operands, each in the order of the parameters; `None` for SIGFPE.
    model: fn(&[BigInt]) -> Option<Vec<BigInt>>,
}

#[rustfmt::skip]
pub static OPERATIONS: &[Operation] = &[
    Operation { name: "set",     parameters: "rn",   model: |x| Some(vec![x[0].clone()]) },
    Operation { name: "add",     parameters: "rnn",  model: |x| Some(vec![&x[0] + &x[1]]) },
    Operation { name: "add_ui",  parameters: "rnu",  model: |x| Some(vec![&x[0] + &x[1]]) },
    Operation { name: "sub",     parameters: "rnn",  model: |x| Some(vec![&x[0] - &x[1]]) },
    Operation { name: "sub_ui",  parameters: "rnu",  model: |x| Some(vec![&x[0] - &x[1]]) },
    Operation { name: "mul",     parameters: "rnn",  model: |x| Some(vec![&x[0] * &x[1]]) },
    Operation { name: "mul_ui",  parameters: "rnu",  model: |x| Some(vec![&x[0] * &x[1]]) },
    Operation { name: "mod",     parameters: "rdm",  model: |x| Some(vec![x[0].mod_floor(&modulus(&x[1])?)]) },
    Operation { name: "powm",    parameters: "rdem", model: power },
    Operation { name: "powm_ui", parameters: "rdkm", model: power },
];

fn modulus(m: &BigInt) -> Option<BigInt> {
    (!m.is_zero()).then(|| m.abs())
}

fn power(x: &[BigInt]) -> Option<Vec<BigInt>> {
    let m = modulus(&x[2])?;
    let residue = x[0].mod_floor(&m);
    let base = if x[1].is_negative() { residue.modinv(&m)? } else { residue };
    Some(vec![base.modpow(&x[1].abs(), &m)])
}

/// The widest number, in bits, that the kernels must cover.
pub const WIDEST_CLASS: u64 = 8192;

pub fn is_operand(letter: char) -> bool {
    !"ri".contains(letter)
}

pub fn is_result(letter: char) -> bool {
    "rai".contains(letter)
}

pub fn is_word(letter: char) -> bool {
    "uk".contains(letter)
}

/// What a value becomes when it is passed as an unsigned long.
pub fn low_word(value: &BigInt) -> u64 {
    value.iter_u64_digits().next().unwrap_or(0)
}

pub fn operation(name: &str) -> &'static Operation {
    OPERATIONS.iter().find(|operation| operation.name == name).expect("a row of OPERATIONS")
}

impl Operation {
    pub fn operands(&self) -> impl Iterator<Item = char> {
        self.parameters.chars().filter(|&letter| is_operand(letter))
    }

    /// Only for operands on which GMP does not raise SIGFPE.
    fn by_gmp(&self, operands: &[BigInt]) -> Vec<BigInt> {
        let mut operands = operands.iter();
        let mut initial = |letter| if is_operand(letter) { operands.next().unwrap() } else { &BigInt::ZERO };
        let numbers: Vec<_> = self.parameters.chars().map(|c| (c, Mpz::new(&GMP, initial(c)))).collect();
        let argument = |(letter, number): &(char, Mpz)| {
            if is_word(*letter) { low_word(&number.fields()) as usize } else { number.address() }
        };
        let arguments: Vec<_> = numbers.iter().map(argument).collect();
        let returned = unsafe { GMP.call(&format!("__gmpz_{}", self.name), &arguments) };
        let results = numbers.iter().filter(|(letter, _)| is_result(*letter));
        results
            .map(|(letter, number)| if *letter == 'i' { returned.into() } else { number.fields() })
            .collect()
    }
}

/// A call, and the results on which GMP and num-bigint agree.
pub struct Call {
    operation: &'static Operation,
    operands: Vec<BigInt>,
    pub results: Option<Vec<BigInt>>,
}

impl Call {
    pub fn new(operation: &'static Operation, operands: Vec<BigInt>) -> Self {
        let call = Call { operation, results: (operation.model)(&operands), operands };
        if let Some(results) = &call.results {
            assert!(*results == operation.by_gmp(&call.operands), "the oracles disagree on {call}");
        }
        call
    }
}

impl fmt::Display for Call {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "mpz_{}_gpu of", self.operation.name)?;
        self.operands.iter().try_for_each(|x| write!(formatter, "\n  {x:#x} ({} bits)", x.bits()))
    }
}
