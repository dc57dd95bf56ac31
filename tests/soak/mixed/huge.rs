//! Plain calls on huge numbers.

use std::iter::once;

use crate::batch::Batch;
use crate::column::{Column, Function, Kind, plain};
use crate::common::float::Float;
use crate::common::library::{GMPGPU, Way};
use crate::common::operations::operation;
use crate::common::random::Random;
use crate::operands::{self, Shape, signed_integers};

/// Above every threshold.
pub const LEAST_BITS: u64 = 1 << 19;

#[rustfmt::skip]
pub const CALLS: [&str; 20] = [
    "mul", "addmul", "submul", "mod", "divexact", "tdiv_qr", "fdiv_qr", "cdiv_qr", "fdiv_q", "sqrt", "sqrtrem",
    "powm", "pow_ui", "fac_ui", "fib_ui", "bin_uiui", "text", "mpf_mul", "mpf_div", "mpf_sqrt",
];

pub fn check(random: &mut Random, name: &'static str, bits: u64) -> usize {
    let word = |word: u64| Column::words(once(word));
    let batch = |parameters, operands| Batch { kind: Kind::Integer, name, parameters, operands, rows: 1 };
    let shape = |bits| Shape { is_ragged: false, ..Shape::new(1, bits) };
    let batch = match name {
        "text" => return to_text_and_back(random, bits),
        "fac_ui" => batch("ru", vec![word(bits / 8)]),
        "fib_ui" => batch("ru", vec![word(2 * bits)]),
        "bin_uiui" => batch("ruu", vec![word(2 * bits), word(bits / 2)]),
        "pow_ui" => batch("rnu", vec![signed_integers(random, 1, bits / 64), word(random.0.u64(64..128))]),
        "powm" => operands::integers(random, operation(name), &shape(bits / 16)),
        "mpf_mul" | "mpf_div" | "mpf_sqrt" => {
            let (precision, parameters) = (bits as usize / 64, if name == "mpf_sqrt" { "rf" } else { "rff" });
            let float = |_| Column::floats(precision, once(Float::scaled(&random.natural(bits), -7)));
            let operands = (1..parameters.len()).map(float).collect();
            Batch { kind: Kind::Float(precision), name: &name[4..], parameters, operands, rows: 1 }
        }
        _ if name.contains("mul") => operands::integers(random, operation(name), &shape(bits)),
        _ => {
            let (divisor, mut dividend) = (random.signed(bits), random.natural(2 * bits));
            if name == "divexact" {
                dividend = (dividend >> bits) * &divisor;
            }
            let operation = operation(name);
            let values = [dividend, divisor].into_iter().take(operation.operands().count());
            batch(operation.parameters, values.map(|value| Column::integers(once(value))).collect())
        }
    };
    batch.check_calls(Way::Plain)
}

fn to_text_and_back(random: &mut Random, bits: u64) -> usize {
    let (number, base) = (signed_integers(random, 1, bits), random.pick(&[10, 10, 3, 7, 36, 62]));
    let [ours, right] = [Function::new(&GMPGPU, "__gmpz_get_str"), plain("mpz", "get_str")].map(|get_str| {
        let mut text = vec![0u8; bits as usize];
        get_str.call([text.as_mut_ptr() as usize, base, number.at(0)]);
        text
    });
    assert!(ours == right, "other digits in base {base}");
    let read = Column::zeros(Kind::Integer, 1);
    Function::new(&GMPGPU, "__gmpz_set_str").call([read.at(0), right.as_ptr() as usize, base]);
    read.check(&number, &[]);
    2
}
