//! What each kind of error says, and what it leaves behind.

use std::ffi::c_int;

use num_bigint::BigInt;

use super::on_the_device;
use crate::common::library::{ERROR_ARGUMENT, ERROR_DOMAIN, ERROR_MEMORY, last_error, last_error_element};
use crate::common::vector::{Vector, call};
use crate::start;

const NULL: usize = 0;

fn numbers(values: &[i64]) -> Vec<BigInt> {
    values.iter().map(|&value| value.into()).collect()
}

#[track_caller]
fn assert_fails(name: &str, arguments: &[usize], status: c_int, cause: &str) {
    assert_eq!(call(name, arguments), Err(status), "{name}");
    let error = last_error();
    assert!(error.starts_with(&format!("gmpgpu_vec_{name}: ")) && error.contains(cause), "{error}");
}

#[test]
fn a_refused_call_changes_no_vector() {
    let _turn = start();
    let contents =
        [numbers(&[1, -2, 3]), numbers(&[4, 5]), numbers(&[6]), numbers(&[]), numbers(&[7; 20_000])];
    let vectors = contents.each_ref().map(|values| Vector::of(values));
    let [three, two, one, empty, long] = vectors.each_ref().map(Vector::address);
    let mut buffer = [0u8; 64];
    let buffer = buffer.as_mut_ptr() as usize;
    let refuse = |name, arguments: &[usize], status, cause| {
        assert_fails(name, arguments, status, cause);
        assert_eq!(last_error_element(), None);
        vectors.iter().zip(&contents).for_each(|(vector, values)| vector.check(values, values.len()));
    };
    refuse("add", &[one, three, two], ERROR_ARGUMENT, "lengths [3, 2]");
    refuse("add", &[one, empty, two], ERROR_ARGUMENT, "lengths [0, 2]");
    refuse("addmul", &[two, three, one], ERROR_ARGUMENT, "lengths [2, 3, 1]");
    refuse("invert", &[one, three, two], ERROR_ARGUMENT, "lengths [3, 2]");
    refuse("prod_powm", &[one, three, two, one], ERROR_ARGUMENT, "lengths [3, 2, 1]");
    refuse("prod_mod", &[one, three, three], ERROR_ARGUMENT, "modulus has length 3");
    refuse("prod_powm", &[one, three, three, empty], ERROR_ARGUMENT, "modulus has length 0");
    refuse("tdiv_qr", &[two, two, three, one], ERROR_ARGUMENT, "same vector");
    refuse("gcdext", &[two, one, two, three, three], ERROR_ARGUMENT, "same vector");

    refuse("set_mpz", &[one, buffer, 1 << 31], ERROR_ARGUMENT, "more than the limit");
    refuse("set_bytes", &[one, buffer, usize::MAX, 1, 0], ERROR_ARGUMENT, "more than the limit");
    for width in [0, 1 << 40, usize::MAX] {
        refuse("set_bytes", &[one, buffer, 2, width, 0], ERROR_ARGUMENT, "no valid buffer");
        refuse("get_bytes", &[buffer, two, width, 0], ERROR_ARGUMENT, "no valid buffer");
    }

    // Each call with a NULL for each of its leading pointers.
    let calls: [(_, &[usize], _); 12] = [
        ("set_mpz", &[one, buffer, 1], 2),
        ("set_ui", &[one, 5], 1),
        ("set_bytes", &[one, buffer, 1, 1, 0], 2),
        ("get_mpz", &[buffer, one], 2),
        ("get_bytes", &[buffer, one, 1, 0], 2),
        ("tdiv_qr", &[two, one, three, three], 4),
        ("mul_2exp", &[two, one, 1], 2),
        ("invert", &[two, one, one], 3),
        ("gather", &[two, one, one], 3),
        ("sum", &[two, one], 2),
        ("prod_mod", &[two, one, one], 3),
        ("prod_powm", &[two, one, one, one], 4),
    ];
    for (name, arguments, pointers) in calls {
        for position in 0..pointers {
            let mut arguments = arguments.to_vec();
            arguments[position] = NULL;
            refuse(name, &arguments, ERROR_ARGUMENT, "NULL");
        }
    }

    // 160 TiB, which is more than a process can address.
    refuse("mul_2exp", &[long, long, (1 << 36) - 64], ERROR_MEMORY, "memory");
    // One such element might get its memory, and then GMP would end the process.
    for name in ["mul_2exp", "pow_ui", "cdiv_r_2exp"] {
        for count in [1 << 37, usize::MAX] {
            refuse(name, &[one, one, count], ERROR_MEMORY, "too wide");
        }
    }
}

#[test]
fn a_failing_element_is_zero_and_named_and_the_rest_stand() {
    let _turn = start();
    let [x, divisors, signs, zero, fifteen] =
        [&[7, 9, -4, 10][..], &[2, 0, 3, 0], &[1, 1, -1, -1], &[0], &[15]]
            .map(|values| Vector::of(&numbers(values)));
    let result = Vector::new();
    let fail = |name, operands: &[&Vector], element, cause, expected: &[i64]| {
        let arguments: Vec<_> = [&result].iter().chain(operands).map(|vector| vector.address()).collect();
        assert_fails(name, &arguments, ERROR_DOMAIN, &format!("element {element}: {cause}"));
        assert_eq!(last_error_element(), Some(element));
        result.check(&numbers(expected), expected.len());
    };
    on_the_device(2, || fail("fdiv_q", &[&x, &divisors], 1, "division by zero", &[3, 0, -2, 0]));
    on_the_device(1, || fail("sqrt", &[&x], 2, "square root of a negative", &[2, 3, 0, 3]));
    on_the_device(0, || fail("invert", &[&x, &fifteen], 1, "no inverse", &[13, 0, 11, 0]));
    on_the_device(2, || fail("powm", &[&x, &signs, &fifteen], 3, "the exponent is negative", &[7, 9, 11, 0]));
    fail("prod_powm", &[&x, &signs, &fifteen], 3, "the exponent is negative", &[0]);
    for factors in [&x, &Vector::new()] {
        fail("prod_mod", &[factors, &zero], 0, "division by zero", &[0]);
    }
}
