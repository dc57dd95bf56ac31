//! Sums and modular products along an axis and by group.

use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{One, Signed};

use super::{mixed, on_the_device};
use crate::common::library::{ERROR_ARGUMENT, ERROR_DOMAIN, last_error, last_error_element};
use crate::common::random::{Random, power_of_two};
use crate::common::scaled;
use crate::common::vector::{Status, Vector, call};
use crate::{CLASSES, start};

/// Calls `sum_KIND`, or with a modulus `prod_mod_KIND`.
fn reduce(kind: &str, terms: &[BigInt], modulus: Option<&BigInt>, rest: &[usize]) -> (Status, Vector) {
    let (result, modulus) = (Vector::of(terms), modulus.map(|m| Vector::of(std::slice::from_ref(m))));
    let name = format!("{}_{kind}", if modulus.is_some() { "prod_mod" } else { "sum" });
    let vectors = [&result, &result].into_iter().chain(&modulus).map(Vector::address);
    (call(&name, &Vec::from_iter(vectors.chain(rest.iter().copied()))), result)
}

fn expected(
    terms: &[BigInt],
    modulus: Option<&BigInt>,
    count: usize,
    group: impl Fn(usize) -> usize,
) -> Vec<BigInt> {
    let mut totals = vec![modulus.map_or(BigInt::ZERO, |m| 1 % m); count];
    for (index, term) in terms.iter().enumerate() {
        if let Some(total) = totals.get_mut(group(index)) {
            *total = modulus.map_or_else(|| &*total + term, |m| (&*total * term).mod_floor(&m.abs()));
        }
    }
    totals
}

#[track_caller]
fn check_groups(terms: &[BigInt], modulus: Option<&BigInt>, groups: &[usize], count: usize) {
    let keys = Vector::of(&Vec::from_iter(groups.iter().map(|&group| group.into())));
    let (status, found) = on_the_device(0, || reduce("groups", terms, modulus, &[keys.address(), count]));
    assert_eq!(status, Ok(()), "{}", last_error());
    found.check(&expected(terms, modulus, count, |index| groups[index]), count);
}

/// Odd numbers, since they keep a product from vanishing under an even modulus.
fn factors(random: &mut Random, count: usize, bits: u64) -> Vec<BigInt> {
    (0..count).map(|_| random.natural(bits) | BigInt::one()).collect()
}

#[test]
fn groups_that_are_empty_short_and_longer_than_many_shares() {
    let (_turn, mut random) = start();
    let long = scaled([2500, 20_000, 300_000]);
    for (length, count) in [(0, 0), (0, 3), (1, 1), (2, 5), (33, 1), (100, 300), (long, 7), (long, long / 3)]
    {
        // Most go into a few groups.
        let groups: Vec<_> =
            (0..length).map(|_| random.0.usize(..count) >> random.pick(&[0, 0, 9])).collect();
        check_groups(&mixed(&mut random, length, 200)[..length], None, &groups, count);
        let mut terms = factors(&mut random, length, 200);
        for modulus in [random.natural(256) | BigInt::one(), -2 * random.natural(190), BigInt::one()] {
            check_groups(&terms, Some(&modulus), &groups, count);
            terms.iter_mut().step_by(3).for_each(|term| *term = -&*term);
        }
    }
}

/// The longer list fills the card, and so takes the tensor cores.
#[test]
fn products_by_group_in_every_class() {
    let (_turn, mut random) = start();
    for class in CLASSES.into_iter().chain([16_384, 32_768]) {
        let filling = if class <= 8192 { crate::powers::filling(class) } else { 20 };
        for (length, modulus_bits) in [(9, class - 37), (filling, class), (filling, class - 37)] {
            let cycle = factors(&mut random, 11, modulus_bits);
            let terms: Vec<_> = cycle.into_iter().cycle().take(length).collect();
            let groups: Vec<_> = (0..length).map(|_| random.0.usize(..5)).collect();
            check_groups(&terms, Some(&random.natural(modulus_bits)), &groups, 6);
        }
    }
}

#[test]
fn a_group_may_begin_with_a_term_below_the_modulus_or_not() {
    let (_turn, mut random) = start();
    for (bits, count) in [(65, 200), (990, 200), (990, 3000)] {
        let modulus = random.natural(bits) | BigInt::one();
        let full = (BigInt::one() << bits.next_multiple_of(64)) - 1;
        let cycle =
            [&modulus >> 70, &modulus >> 1, &modulus - 1, modulus.clone(), &modulus + 1, full, 3.into()];
        let terms = Vec::from_iter(cycle.into_iter().cycle().take(count));
        let groups = Vec::from_iter((0..count).map(|index| index * 2 / 5));
        check_groups(&terms, Some(&modulus), &groups, count);
    }
}

#[test]
fn sums_carry_and_cancel_at_any_width() {
    let _turn = start();
    for bits in [1, 31, 32, 64, 127, 128, 4096, 32_768] {
        let (ones, top) = (power_of_two(bits) - 1, power_of_two(bits - 1));
        let groups = [
            vec![BigInt::clone(&ones); 255],
            vec![-&ones; 256],
            vec![top.clone(), -&top],
            vec![-&top; 2],
            vec![top, (-1).into()],
        ];
        let keys = groups.iter().enumerate().flat_map(|(key, terms)| vec![key; terms.len()]);
        check_groups(&groups.concat(), None, &Vec::from_iter(keys), groups.len());
    }
}

#[test]
fn each_axis_of_an_array() {
    let (_turn, mut random) = start();
    let (terms, modulus) = (mixed(&mut random, 210, 300), random.natural(280));
    for extents in
        [[1, 210, 1], [1, 5, 42], [5, 6, 7], [30, 7, 1], [210, 1, 1], [3, 0, 2], [0, 9, 4], [1, 0, 1]]
    {
        let ([outer, length, inner], count) = (extents, extents.iter().product());
        for modulus in [None, Some(&modulus)] {
            let (status, found) = on_the_device(0, || reduce("axis", &terms[..count], modulus, &extents));
            assert_eq!(status, Ok(()), "{}", last_error());
            let group = |index| index / (length * inner) * inner + index % inner;
            found.check(&expected(&terms[..count], modulus, outer * inner, group), outer * inner);
        }
    }
}

#[test]
fn an_element_of_no_group_is_named_and_left_out() {
    let _turn = start();
    let (terms, modulus) = ([2, 3, 5, 7].map(BigInt::from), BigInt::from(101));
    for outside in [2.into(), (-1).into(), power_of_two(32), power_of_two(64) + 1] {
        let keys = Vector::of(&[1.into(), outside.clone(), 1.into(), outside]);
        for (modulus, totals) in [(None, [0, 7]), (Some(&modulus), [1, 10])] {
            let (status, found) = reduce("groups", &terms, modulus, &[keys.address(), 2]);
            assert_eq!((status, last_error_element()), (Err(ERROR_DOMAIN), Some(1)));
            assert!(last_error().contains("no such group"), "{}", last_error());
            found.check(&totals.map(BigInt::from), 2);
        }
    }
}

#[test]
fn a_zero_modulus_fails_every_result_and_a_wrong_shape_changes_nothing() {
    let _turn = start();
    let terms = [2, 3, 5, 7].map(BigInt::from);
    let (status, found) = reduce("axis", &terms, Some(&BigInt::ZERO), &[2, 2, 1]);
    assert_eq!((status, last_error_element()), (Err(ERROR_DOMAIN), Some(0)));
    found.check(&[BigInt::ZERO], 2);

    let (keys, too_few) = (Vector::of(&terms), Vector::of(&terms[..3]));
    for (kind, rest) in [
        ("axis", &[2, 3, 1][..]),
        ("axis", &[1 << 62, 4, 1]),
        ("groups", &[too_few.address(), 9]),
        ("groups", &[keys.address(), 1 << 31]),
        ("groups", &[0, 9]),
    ] {
        let (status, found) = reduce(kind, &terms, None, rest);
        assert_eq!(status, Err(ERROR_ARGUMENT), "{kind} {rest:?}");
        found.check(&terms, 4);
    }
    assert_eq!(reduce("axis", &[], None, &[1 << 20, 0, 1 << 20]).0, Err(ERROR_ARGUMENT));
}
