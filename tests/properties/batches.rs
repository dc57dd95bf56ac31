//! Independent calls, in the numbers and with the sharing that decide which kernel runs them.

use num_bigint::BigInt;

use crate::common::machine::Machine;
use crate::common::operations::{OPERATIONS, Operation, WIDEST_CLASS, operation};
use crate::common::scaled;
use crate::{CLASSES, start};

/// Runs all `cases` on both sides of the thresholds in src/cuda/variant: in batches that leave the
/// card idle, and in one that fills it.
pub fn check_on_every_variant(
    machine: &mut Machine,
    operation: &'static Operation,
    cases: &[Vec<BigInt>],
    class: u64,
) {
    const FEW: usize = 23;
    const BITS_TO_FILL_A_MULTIPROCESSOR: usize = 1 << 17;
    for few in cases.chunks(FEW) {
        machine.check_batch(operation, few, few.len());
    }
    // Filling a card takes long, and changes the kernel only of a modular power.
    let multiprocessors =
        scaled(if operation.parameters.contains(['e', 'k']) { [2, 2, 200] } else { [0, 0, 2] });
    let filling = multiprocessors * BITS_TO_FILL_A_MULTIPROCESSOR / class as usize + 1;
    machine.check_batch(operation, cases, filling.max(cases.len()));
}

#[test]
fn batches_that_end_around_a_warp_a_block_or_sixteen_bits() {
    let (mut machine, mut random) = start();
    for operation in OPERATIONS {
        let cases: Vec<_> = (0..61).map(|_| random.operands(operation, 250, 2)).collect();
        let is_sample = ["add", "mul", "mod", "powm"].contains(&operation.name);
        let most = scaled([257, if is_sample { 65_537 } else { 1025 }, 65_537]);
        for count in [1, 2, 31, 32, 33, 127, 128, 129, most] {
            machine.check_batch(operation, &cases, count);
        }
    }
}

#[test]
fn any_operands_may_be_shared_by_the_whole_batch() {
    let (mut machine, mut random) = start();
    for operation in OPERATIONS.iter().filter(|operation| !operation.is_word_form()) {
        for (class, exponent_bits) in [(256, 330), (1024, 25)] {
            for shared in 1..1 << operation.operands().count() {
                let mut cases: Vec<_> =
                    (0..37).map(|_| random.operands(operation, class, exponent_bits)).collect();
                let first = cases[0].clone();
                for position in (0..first.len()).filter(|position| shared >> position & 1 == 1) {
                    cases.iter_mut().for_each(|case| case[position].clone_from(&first[position]));
                }
                check_on_every_variant(&mut machine, operation, &cases, class);
            }
        }
    }
}

#[test]
fn an_operand_changed_in_place_is_not_taken_for_a_repeat() {
    let (mut machine, mut random) = start();
    let mut modulus = random.natural(1000);
    let [x, m] = [&random.natural(2000), &modulus].map(|value| machine.variable(value));
    for bit in (0..999).step_by(13) {
        let result = machine.variable(&BigInt::ZERO);
        machine.call(operation("mod"), &[result, x, m]);
        modulus.set_bit(bit, !modulus.bit(bit));
        machine.overwrite(m, &modulus);
    }
    machine.finish();
}

#[test]
fn long_exponents_in_every_class() {
    let (mut machine, mut random) = start();
    let powm = operation("powm");
    for class in CLASSES {
        let exponent_bits = scaled([24, 100_000 / class, class]);
        let cases: Vec<_> = (0..3).map(|_| random.operands(powm, class, exponent_bits)).collect();
        machine.check_batch(powm, &cases, scaled([3, 3, 40_000]));
    }
}

/// At the large scale, the batch's bytes and the number's bits each pass 2^32.
#[test]
fn a_vast_batch_and_a_vast_number() {
    let (mut machine, mut random) = start();
    let mul = operation("mul");
    let cases: Vec<_> = (0..5).map(|_| random.operands(mul, WIDEST_CLASS, 0)).collect();
    machine.check_batch(mul, &cases, scaled([10, 1000, 1_100_000]));

    let vast = random.natural(scaled([1 << 16, 1 << 24, 1 << 32]) + 1);
    machine.check_batch(operation("mul_ui"), &[vec![vast, u64::MAX.into()]], 1);
}
