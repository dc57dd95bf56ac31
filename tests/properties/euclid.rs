//! Pairs that steer Euclid's algorithm: chosen quotients, common factors, and GMP's rules for cofactors.

use num_bigint::BigInt;

use crate::common::library::{self, GMPGPU, Mpz};
use crate::common::machine::Machine;
use crate::common::operations::{Call, operation};
use crate::common::random::Random;
use crate::common::{backend_is_cuda, scaled};
use crate::start;

const WIDEST: u64 = 16_384;

fn check_pairs(machine: &mut Machine, pairs: &[Vec<BigInt>]) {
    let before = library::stats();
    for name in ["gcd", "lcm", "gcdext", "kronecker"] {
        machine.check_batch(operation(name), pairs, pairs.len());
    }
    let with_destination: Vec<_> = pairs.iter().map(|pair| [&[77.into()], &pair[..]].concat()).collect();
    machine.check_batch(operation("invert"), &with_destination, pairs.len());
    // The machine asks this only up to the width that all kernels cover.
    assert!(!backend_is_cuda() || library::stats().host_calls == before.host_calls);
}

/// Runs Euclid's algorithm backwards from `gcd` while the pair fits `bits`, on quotients of these widths.
fn with_quotients(random: &mut Random, gcd: BigInt, quotient_bits: &[u64], bits: u64) -> Vec<BigInt> {
    let mut pair = [gcd, BigInt::ZERO];
    loop {
        let width = random.pick(quotient_bits);
        let larger = random.natural(width) * &pair[0] + &pair[1];
        if larger.bits() > bits {
            random.0.shuffle(&mut pair);
            return pair.map(|x| x * random.pick(&[1, 1, -1])).to_vec();
        }
        pair.swap(0, 1);
        pair[0] = larger;
    }
}

#[test]
fn quotients_of_every_size_and_common_factors() {
    let (mut machine, mut random) = start();
    // Fibonacci numbers, quotients that fill a run or just overflow it, and far longer ones among short.
    let recipes: [&[u64]; 6] =
        [&[1], &[1, 2, 3], &[15, 16], &[20, 21, 22], &[29, 30, 31, 32, 33], &[1, 1, 1, 2, 64, 100]];
    for bits in (6..=WIDEST.ilog2()).map(|log| 1 << log) {
        let count = scaled([6, 6 + 20_000 / bits, 6 + 500_000 / bits]) as usize;
        let pair = |recipe| {
            let gcd_bits = random.pick(&[1, 1, 1, 2, 33, bits / 2, bits - 3]);
            let gcd = random.natural(gcd_bits);
            with_quotients(&mut random, gcd, recipe, bits)
        };
        check_pairs(&mut machine, &recipes.into_iter().cycle().take(count).map(pair).collect::<Vec<_>>());
    }
}

/// These hold every exception that GMP makes for cofactors, and every sign that Kronecker's symbol has.
#[test]
fn every_pair_of_small_multiples() {
    let (mut machine, mut random) = start();
    for (unit, reach) in
        [(BigInt::from(1), scaled([4_i32, 17, 64])), (random.natural(2040), scaled([2, 4, 16]))]
    {
        let multiples = || (-reach..=reach).map(|factor| factor * &unit);
        let pairs: Vec<_> = multiples().flat_map(|a| multiples().map(move |b| vec![a.clone(), b])).collect();
        check_pairs(&mut machine, &pairs);
    }
}

#[test]
fn any_result_of_gcdext_may_be_null() {
    let (_turn, mut random) = start();
    let operands = [700, 900].map(|bits| random.signed(bits) * 6);
    let expected = Call::new(operation("gcdext"), operands.to_vec()).results.unwrap();
    let [a, b] = operands.map(|value| Mpz::new(&GMPGPU, &value));
    let gcdext: unsafe extern "C" fn(usize, usize, usize, usize, usize) = GMPGPU.function("mpz_gcdext_gpu");
    for wanted in 0..8 {
        let results = [0, 1, 2].map(|i| (wanted >> i & 1 == 1).then(|| Mpz::new(&GMPGPU, &BigInt::ZERO)));
        let [g, s, t] = results.each_ref().map(|result| result.as_ref().map_or(0, Mpz::address));
        unsafe { gcdext(g, s, t, a.address(), b.address()) };
        assert_eq!(library::flush(), library::OK);
        for (result, expected) in results.iter().zip(&expected) {
            assert!(
                result.as_ref().is_none_or(|result| result.fields() == *expected),
                "results {wanted:03b}"
            );
        }
    }
}

#[test]
fn inversions_into_one_temporary_do_not_depend_on_each_other() {
    let (mut machine, mut random) = start();
    let prime = (BigInt::from(1) << 127) - 1;
    let [t, zero, modulus] = [1.into(), 0.into(), prime].map(|value| machine.variable(&value));
    let before = library::stats();
    for step in 0..200 {
        let [a, result] = [random.natural(100), 0.into()].map(|value| machine.variable(&value));
        // One step has no inverse and keeps the last value; another fails, and later ones must not.
        machine.call(operation("invert"), &[t, if step == 50 { zero } else { a }, modulus]);
        machine.call(operation("mulmod"), &[t, t, a, if step == 100 { zero } else { modulus }]);
        machine.call(operation("set"), &[result, t]);
    }
    machine.finish();
    assert!(library::stats().launches - before.launches < 20);
}
