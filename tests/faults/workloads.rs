//! The programs that the other tests run in child processes. Each checks its own results.

use std::fs;
use std::time::{Duration, Instant};

use num_bigint::BigInt;

use crate::common::backend_is_cuda;
use crate::common::float::Float;
use crate::common::float_vector::{FloatVector, exact, succeed};
use crate::common::library::{
    ERROR_DEVICE, ERROR_DOMAIN, ERROR_MEMORY, backend, last_error, last_error_element, stats,
};
use crate::common::machine::Machine;
use crate::common::operations::{Operation, operation, row};
use crate::common::random::{Random, power_of_two};
use crate::common::vector::{Vector, call};

/// Modular squares of `bits`-bit numbers, whose products stay on the device.
fn squares(count: usize, bits: u64) {
    let (mut machine, mut random) = (Machine::take_turn(), Random::from_environment());
    println!("{}", backend());
    let modulus = machine.variable(&random.natural(bits));
    for _ in 0..count {
        let x = machine.variable(&random.signed(bits));
        machine.call(operation("mul"), &[x, x, x]);
        machine.call(operation("mod"), &[x, x, modulus]);
    }
    machine.finish();
}

#[test]
fn few_squares() {
    squares(10, 256);
}

#[test]
fn megabytes_of_squares() {
    squares(20_000, 512);
}

#[test]
fn wide_residues() {
    let (mut machine, mut random) = (Machine::take_turn(), Random::from_environment());
    let cases: Vec<_> =
        (0..8).map(|row| vec![random.signed(70_000), random.signed(4000 - 64 * row)]).collect();
    machine.check_batch(operation("mod"), &cases, cases.len());
}

/// By its sizes it would take GMP a minute. It fails at once, since 0 has no inverse.
#[test]
fn one_power_that_seems_long() {
    let case = vec![0.into(), -power_of_two(300_000), power_of_two(40_000) + 1];
    Machine::take_turn().check_batch(operation("powm"), &[case], 1);
}

/// A child's standard error is a file.
fn has_warned() -> bool {
    fs::metadata("/dev/stderr").is_ok_and(|file| file.len() > 0)
}

/// In `auto`, the host works until a kernel has proved worth its compile and is loaded.
#[test]
fn powers_until_the_device_is_tried() {
    let (mut machine, mut random) = (Machine::take_turn(), Random::from_environment());
    let powm = operation("powm");
    let cases: Vec<_> = (0..7).map(|_| random.operands(powm, 1024, 17)).collect();
    let start = Instant::now();
    while backend().starts_with("cuda") && stats().device_calls == 0 && !has_warned() {
        assert!(start.elapsed() < Duration::from_secs(120), "the device neither ran nor failed");
        machine.check_batch(powm, &cases, 64);
    }
    // A failure must not spoil the batches after it.
    machine.check_batch(powm, &cases, 32);
    println!("{}", backend());
}

/// If the device fails, the vectors on it are lost, and new ones work unless the device is demanded.
#[test]
fn squares_in_a_vector() {
    let (_turn, mut random) = (Machine::take_turn(), Random::from_environment());
    let values: Vec<_> = (0..10).map(|_| random.signed(256)).collect();
    let squares: Vec<_> = values.iter().map(|x| x * x).collect();
    let [older, x] = [(); 2].map(|()| Vector::new());
    let square = |x: &Vector| {
        x.set(values.iter())?;
        call("mul", &[x.address(); 3])?;
        x.get().map(|found| assert_eq!(found, squares))
    };
    let Err(status) = older.set(values.iter()).and_then(|()| square(&x)) else { return };
    assert_eq!(status, ERROR_DEVICE);
    println!("device error: {}", last_error());
    if older.length() > 0 {
        assert_eq!(older.get(), Err(ERROR_DEVICE));
        assert_eq!(call("neg", &[x.address(), older.address()]), Err(ERROR_DEVICE));
        assert!(last_error().starts_with("gmpgpu_vec_neg: the vector is lost"), "{}", last_error());
    }
    for vector in [older, Vector::new()] {
        assert_eq!(square(&vector), if backend_is_cuda() { Err(ERROR_DEVICE) } else { Ok(()) });
    }
}

#[test]
fn a_vector_that_grows_to_megabytes() {
    let (_turn, mut random) = (Machine::take_turn(), Random::from_environment());
    let mut values: Vec<_> = (0..100).map(|_| random.signed(100)).collect();
    let x = Vector::of(&values);
    for count in [10_000, 200_000, 1] {
        match call("mul_2exp", &[x.address(), x.address(), count]) {
            Ok(()) => values.iter_mut().for_each(|value| *value <<= count),
            Err(status) => {
                assert_eq!((status, count), (ERROR_MEMORY, 200_000));
                println!("refused: {}", last_error());
            }
        }
        x.check(&values, values.len());
    }
}

#[test]
fn axpy_on_every_other_float() {
    let _turn = Machine::take_turn();
    let floats = |values: [u64; 4]| values.map(|value| Float::new(false, 1, vec![value]));
    let (values, expected) = (floats([1, 2, 3, 4]), floats([1, 5, 3, 13]));
    let (x, alpha) = (FloatVector::of(2, &values), exact(&values[2]));
    succeed("axpy", &[2, alpha.address(), x.address(), 0, 2, x.address(), 1, 2]);
    x.check(&expected, |_| String::new());
}

#[test]
fn primes_in_a_queue_and_a_vector() {
    static PROBAB_PRIME: Operation =
        row("probab_prime_p", "tci", |x| Some(vec![u8::from(x[0].bits() == 127).into()]));
    let (mut machine, count) = (Machine::take_turn(), 40);
    let candidates: [BigInt; 2] = [power_of_two(127) - 1, power_of_two(128) + 1];
    machine.check_batch(&PROBAB_PRIME, &candidates.clone().map(|n| vec![n, 50.into()]), count);
    let x = Vector::cycling(&candidates, count);
    call("probab_prime_p", &[x.address(), x.address(), 50]).unwrap();
    x.check(&[1.into(), 0.into()], count);
}

/// One power with a short exponent and one with a long, each way.
#[test]
fn long_powers_in_a_queue_and_a_vector() {
    let mut machine = Machine::take_turn();
    for bits in [17, 2000] {
        let operands: [BigInt; 3] = [3.into(), power_of_two(bits) - 1, power_of_two(255) - 19];
        let variables = [0, 0, 1, 2].map(|i| machine.variable(&operands[i]));
        machine.call(operation("powm"), &variables);
        machine.excuse_all();
    }
    machine.finish();
    for bits in [17, 2000] {
        let operands: [BigInt; 3] = [3.into(), power_of_two(bits) - 1, power_of_two(255) - 19];
        let [x, e, m] = operands.clone().map(|operand| Vector::of(&[operand]));
        call("powm", &[x.address(), x.address(), e.address(), m.address()]).unwrap();
        x.check(&[operands[0].modpow(&operands[1], &operands[2])], 1);
    }
}

#[test]
fn powers_that_fill_the_tensor_cores() {
    let (mut machine, mut random) = (Machine::take_turn(), Random::from_environment());
    let [exponent, modulus] = [5.into(), power_of_two(4096) - 3].map(|n| machine.variable(&n));
    for _ in 0..64 {
        let x = machine.variable(&random.natural(4096));
        machine.call(operation("powm"), &[x, x, exponent, modulus]);
    }
    machine.finish();
}

#[test]
fn powers_with_one_modulus_until_the_device_runs() {
    let (mut machine, mut random) = (Machine::take_turn(), Random::from_environment());
    let (exponent, modulus): (_, BigInt) = (random.natural(17), power_of_two(2048) - 5);
    let cases = Vec::from_iter((0..7).map(|_| vec![random.natural(2048), exponent.clone(), modulus.clone()]));
    let start = Instant::now();
    while stats().device_calls == 0 {
        assert!(start.elapsed() < Duration::from_secs(120), "the device never ran");
        machine.check_batch(operation("powm"), &cases, 256);
    }
}

/// It takes a table, an inversion, a sort and both reductions. Any of them may lose the vectors.
#[test]
fn powers_of_one_base_by_group() {
    let (_turn, modulus) = (Machine::take_turn(), power_of_two(255) - 19);
    let exponents = [power_of_two(1000) - 1, 2 - power_of_two(1000), 3.into(), 0.into()];
    let values = [&[BigInt::from(5)][..], &exponents, &[modulus], &[0, 0, 1, 1].map(BigInt::from)];
    let vectors = [(); 4].map(|()| Vector::new());
    let [x, e, m, groups] = vectors.each_ref().map(Vector::address);
    let compute = || {
        vectors.iter().zip(values).try_for_each(|(vector, values)| vector.set(values.iter()))?;
        call("powm", &[x, x, e, m])?;
        call("prod_mod_groups", &[x, x, m, groups, 2])?;
        call("sum_groups", &[e, e, groups, 2])?;
        Ok([vectors[0].get()?, vectors[1].get()?].concat())
    };
    match compute() {
        Ok(found) => assert_eq!(found, [5, 125, 1, 3].map(BigInt::from)),
        Err(ERROR_DEVICE) => println!("device error: {}", last_error()),
        Err(status) => panic!("{status}: {}", last_error()),
    }
}

/// The operands take 0.2 MB, and as many keys for each window several times that.
#[test]
fn a_long_product_of_powers() {
    let (_turn, modulus, rounds) = (Machine::take_turn(), power_of_two(255) - 19, 1001);
    let [bases, exponents] =
        [[2, -3, 5, 7, 11], [1 << 40, 77, -123_456_789, 0, 123_456_i64]].map(|it| it.map(BigInt::from));
    let power = |(base, exponent): (&BigInt, &BigInt)| {
        base.modpow(&(exponent * rounds + rounds * (&modulus - 1)), &modulus)
    };
    let expected = bases.iter().zip(&exponents).map(power).product::<BigInt>() % &modulus;
    let [x, e] = [&bases, &exponents].map(|cycle| Vector::cycling(cycle, 5 * rounds));
    call("prod_powm", &[&x, &x, &e, &Vector::of(&[modulus])].map(Vector::address)).unwrap();
    x.check(&[expected], 1);
}

#[test]
fn an_outer_product() {
    let _turn = Machine::take_turn();
    let floats =
        |values: Vec<u64>| Vec::from_iter(values.into_iter().map(|value| Float::new(false, 1, vec![value])));
    let (m, n, row_major, as_is) = (3, 1000, 101, 111);
    let [a, b] = [m, n].map(|count| FloatVector::of(2, &floats((1..=count as u64).collect())));
    let products =
        |times| floats((1..=m as u64).flat_map(|i| (1..=n as u64).map(move |j| times * i * j)).collect());
    let (c, one) = (FloatVector::of(2, &products(1)), exact(&Float::new(false, 1, vec![1])));
    let (a, b, one) = (a.address(), b.address(), one.address());
    succeed("gemm", &[row_major, as_is, as_is, m, n, 1, one, a, 0, 1, b, 0, n, one, c.address(), 0, n]);
    c.check(&products(2), |_| String::new());
}

/// Three calls to a round, with a modulus that the device has made. Nothing is read until the end.
fn chain(rounds: usize) {
    let (_turn, mut random) = (Machine::take_turn(), Random::from_environment());
    let (mut values, root) = (Vec::from_iter((0..10).map(|_| random.natural(200))), random.natural(100));
    let [x, m] = [(); 2].map(|()| Vector::new());
    let mut run = || {
        x.set(values.iter())?;
        m.set([&root].into_iter())?;
        call("mul", &[m.address(); 3])?;
        for _ in 0..rounds {
            call("mulmod", &[x.address(), x.address(), x.address(), m.address()])?;
            call("mul_2exp", &[x.address(), x.address(), 3])?;
            call("add", &[x.address(), x.address(), m.address()])?;
            values.iter_mut().for_each(|x| *x = ((&*x * &*x % root.pow(2)) << 3) + root.pow(2));
        }
        x.get().map(|found| assert_eq!(found, values))
    };
    if let Err(status) = run() {
        assert_eq!(status, ERROR_DEVICE);
        println!("device error: {}", last_error());
        assert!(x.length() == 0 || x.get() == Err(ERROR_DEVICE), "a lost vector stays lost");
    }
}

#[test]
fn a_long_chain_on_vectors() {
    chain(400);
}

#[test]
fn a_short_chain_on_vectors() {
    chain(3);
}

/// The copies take 20 bytes an element, and by the bound on the difference would take 260.
#[test]
fn vectors_far_below_their_bounds() {
    let _turn = Machine::take_turn();
    let x = Vector::cycling(&[power_of_two(2000)], 200);
    let copies = [(); 100].map(|()| Vector::new());
    call("add", &[copies[0].address(), x.address(), x.address()]).unwrap();
    call("set", &[copies[0].address(), x.address()]).unwrap();
    call("sub", &[x.address(); 3]).unwrap();
    for copy in &copies {
        assert_eq!(call("set", &[copy.address(), x.address()]), Ok(()), "{}", last_error());
    }
    copies[99].check(&[0.into()], 200);
}

/// Only 400 KB of indices, and a few elements, travel to make and to check the vectors.
#[test]
fn a_few_zeros_among_megabytes_of_divisors() {
    let (_turn, zeros, length) = (Machine::take_turn(), [7_000, 7_002, 19_999], 20_000);
    let table = Vector::of(&[0.into(), power_of_two(2000) + 1]);
    let x = Vector::of(&Vec::from_iter((0..length).map(|i| u8::from(!zeros.contains(&i)).into())));
    call("gather", &[x.address(), table.address(), x.address()]).unwrap();
    assert_eq!(call("tdiv_q", &[x.address(); 3]), Err(ERROR_DOMAIN));
    assert_eq!(last_error_element(), Some(zeros[0]));
    let (total, around) =
        (Vector::new(), Vector::of(&[6_999, 7_000, 7_001, 7_002, 19_999].map(BigInt::from)));
    call("gather", &[around.address(), x.address(), around.address()]).unwrap();
    call("sum", &[total.address(), x.address()]).unwrap();
    around.check(&[1, 0, 1, 0, 0].map(BigInt::from), 5);
    total.check(&[(length - zeros.len()).into()], 1);
}

/// Each call is longer than one of the host's slices.
#[test]
fn powers_in_a_vector_until_the_device_runs() {
    let (_turn, mut random) = (Machine::take_turn(), Random::from_environment());
    let (exponent, modulus) = (random.natural(17), power_of_two(2048) - 5);
    let bases = Vec::from_iter((0..7).map(|_| random.natural(2048)));
    let powers = Vec::from_iter(bases.iter().map(|base| base.modpow(&exponent, &modulus)));
    let [x, e, m] = [Vector::cycling(&bases, 1200), Vector::of(&[exponent]), Vector::of(&[modulus])];
    let (start, result) = (Instant::now(), Vector::new());
    while stats().device_calls == 0 {
        assert!(start.elapsed() < Duration::from_secs(120), "the device never ran");
        call("powm", &[result.address(), x.address(), e.address(), m.address()]).unwrap();
        result.check(&powers, x.length());
    }
}
