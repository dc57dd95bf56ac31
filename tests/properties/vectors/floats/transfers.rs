//! The ways in and out, and the precision.

use num_bigint::BigInt;

use super::{assert_fails, cut, floats, integers};
use crate::common::float::{Float, Mpf, precision_bits};
use crate::common::float_vector::{FloatVector, exact, succeed};
use crate::common::library::{ERROR_ARGUMENT, GMP, GMPGPU, last_error, last_error_element};
use crate::start;

fn address<T>(array: &[T]) -> usize {
    array.as_ptr() as usize
}

#[test]
fn floats_are_cut_as_by_mpf_set_on_the_way_in_and_out() {
    let (_turn, mut random) = start();
    // The longest travels in several pieces.
    for (count, precision) in [(0, 2), (1, 3), (50, 4), (2500, 257)] {
        let values = floats(&mut random, count, precision + 2);
        let vector = FloatVector::of(precision, &values);
        vector.check(&cut(&values, precision), |_| "set_mpf".into());
        assert_eq!(vector.get(2), cut(&values, 2));
    }
}

#[test]
fn a_new_precision_cuts_the_elements_and_rules_later_results() {
    let (_turn, mut random) = start();
    let values = floats(&mut random, 30, 4);
    let vector = FloatVector::of(4, &values);
    for (precision, kept) in [(9, 4), (2, 2), (3, 2)] {
        succeed("set_prec", &[vector.address(), precision_bits(precision)]);
        assert_eq!(vector.precision(), precision);
        vector.check(&cut(&values, kept), |_| format!("set_prec to {precision}"));
    }
    succeed("set_ui", &[vector.address(), 1]);
    succeed("div_ui", &[vector.address(), vector.address(), 3]);
    vector.check(&[Float::new(false, 0, vec![u64::MAX / 3; 3])], |_| "a third".into());
    succeed("set_zeros", &[vector.address(), 3]);
    vector.check(&integers(&[0; 3]), |_| "set_zeros".into());
}

#[test]
fn bits_become_limbs_as_in_mpf_init2_up_to_the_limit() {
    let _turn = start();
    let (vector, variable) = (FloatVector::new(2), Mpf::new(&GMP, 2, &Float::default()));
    for bits in [0, 1, 53, 64, 65, 128, 1000] {
        succeed("set_prec", &[vector.address(), bits]);
        GMP.function::<extern "C" fn(usize, usize)>("__gmpf_set_prec")(variable.address(), bits);
        let by_gmp = GMP.function::<extern "C" fn(usize) -> usize>("__gmpf_get_prec")(variable.address());
        assert_eq!(precision_bits(vector.precision()), by_gmp);
    }
    assert_eq!(GMPGPU.function::<extern "C" fn(usize) -> usize>("gmpgpu_fvec_new")(usize::MAX), 0);
    assert!(last_error().starts_with("gmpgpu_fvec_new: a precision of"), "{}", last_error());
}

#[test]
fn doubles_go_in_exactly_and_come_out_as_by_mpf_get_d() {
    let (_turn, mut random) = start();
    let mut doubles = vec![0.0, -0.0, 1.0, -0.1, f64::MAX, f64::MIN_POSITIVE, 5e-324];
    doubles.extend((0..100).map(|_| f64::from_bits(random.0.u64(..))).filter(|double| double.is_finite()));
    let by_gmp = |&double| {
        let variable = exact(&Float::default());
        GMP.function::<extern "C" fn(usize, f64)>("__gmpf_set_d")(variable.address(), double);
        variable.fields()
    };
    let (vector, expected) = (FloatVector::new(2), Vec::from_iter(doubles.iter().map(by_gmp)));
    succeed("set_doubles", &[vector.address(), address(&doubles), doubles.len()]);
    for (bad, name) in [(f64::NAN, "NaN"), (f64::NEG_INFINITY, "-inf")] {
        let doubles = [1.0, 2.0, bad, f64::INFINITY];
        let cause = format!("element 2 is {name}");
        assert_fails("set_doubles", &[vector.address(), address(&doubles), 4], ERROR_ARGUMENT, &cause);
        assert_eq!(last_error_element(), Some(2));
    }
    vector.check(&expected, |index| format!("{:e}", doubles[index]));

    let values = floats(&mut random, 100, 17);
    let (vector, mut found) = (FloatVector::of(17, &values), [f64::NAN; 100]);
    succeed("get_doubles", &[found.as_mut_ptr() as usize, vector.address()]);
    let get = GMP.function::<extern "C" fn(usize) -> f64>("__gmpf_get_d");
    assert_eq!(found[..], Vec::from_iter(values.iter().map(|value| get(exact(value).address()))));
}

#[test]
fn bytes_hold_any_float_exactly() {
    let (_turn, mut random) = start();
    let (count, precision) = (200, 3);
    let (values, width) = (floats(&mut random, count, precision), precision_bits(precision) / 8 + 17);
    let (vector, copy) = (FloatVector::of(precision, &values), FloatVector::new(precision));
    let (mut mantissas, mut exponents) = (vec![0xaa; count * width], vec![7i64; count]);
    let places = [mantissas.as_mut_ptr() as usize, exponents.as_mut_ptr() as usize];
    succeed("get_bytes", &[places[0], places[1], vector.address(), width]);
    let mantissa = |index: usize| BigInt::from_signed_bytes_le(&mantissas[index * width..][..width]);
    assert_eq!(Vec::from_iter((0..count).map(|i| Float::scaled(&mantissa(i), exponents[i] / 64))), values);
    succeed("set_bytes", &[copy.address(), places[0], places[1], count, width]);
    copy.check(&values, |_| "there and back".into());

    let shifts = Vec::from_iter((0..count).map(|_| random.0.i64(-200..200)));
    succeed("set_bytes", &[copy.address(), places[0], address(&shifts), count, width]);
    let scaled =
        |(i, shift): (_, &i64)| Float::scaled(&(mantissa(i) << shift.rem_euclid(64)), shift.div_euclid(64));
    let expected = Vec::from_iter(shifts.iter().enumerate().map(scaled));
    copy.check(&cut(&expected, precision), |index| format!("shifted by {}", shifts[index]));

    let too_far = Float::new(false, 1 << 58, vec![1]);
    for (values, cause) in
        [(integers(&[-128, 128]), "does not fit"), (vec![Float::default(), too_far], "exponent")]
    {
        let vector = FloatVector::of(2, &values);
        assert_fails("get_bytes", &[places[0], places[1], vector.address(), 1], ERROR_ARGUMENT, cause);
        assert_eq!(last_error_element(), Some(1));
    }
}
