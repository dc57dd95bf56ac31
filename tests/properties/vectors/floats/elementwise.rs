//! Every operation with broadcasting and aliasing, choice, and errors.

use num_bigint::BigInt;

use super::{assert_fails, cut, floats, integers};
use crate::common::float::{Float, Mpf};
use crate::common::float_machine::{Function, WIDEST};
use crate::common::float_vector::{FloatVector, call, exact, plain, succeed};
use crate::common::library::{ERROR_ARGUMENT, ERROR_DOMAIN, GMP, last_error_element};
use crate::common::random::Random;
use crate::common::scaled;
use crate::common::vector::Vector;
use crate::start;
use crate::vectors::on_the_device;

fn arguments(function: Function, result: usize, floats: &[usize], word: u64) -> Vec<usize> {
    let mut floats = floats.iter();
    let argument = |letter| match letter {
        'r' => Some(result),
        'f' => floats.next().copied(),
        'i' => None,
        _ => Some(word as usize),
    };
    function.parameters.chars().filter_map(argument).collect()
}

/// GMP's result and its `int`, unless it would raise SIGFPE.
fn by_gmp(function: Function, precision: usize, operands: &[Float], word: u64) -> Option<(Float, i32)> {
    let (result, variables) =
        (Mpf::new(&GMP, precision, &Float::default()), Vec::from_iter(operands.iter().map(exact)));
    let arguments =
        arguments(function, result.address(), &Vec::from_iter(variables.iter().map(Mpf::address)), word);
    let answer = (!function.fails_on(operands, word)).then(|| plain(function.name, &arguments))?;
    Some((result.fields(), answer.signum()))
}

fn check(random: &mut Random, function: Function, precision: usize, count: usize) {
    let precisions = [(); 2].map(|()| random.pick(&[2, precision - 1, precision, precision + 1]).max(2));
    let is_in_place = random.0.bool();
    let precisions = [if is_in_place { precision } else { precisions[0] }, precisions[1]];
    let pairs = Vec::from_iter((0..count).map(|_| random.float_pair(precision, precisions)));
    let broadcast = if function.floats() == 2 { random.0.usize(..4) } else { 2 };
    let columns = [0, 1].map(|i| {
        Vec::from_iter(pairs[..if broadcast == i { 1 } else { count }].iter().map(|pair| pair[i].clone()))
    });
    let word = match function.parameters {
        "rfe" => random.0.u64(..20),
        "rfn" => random.0.u64(..300),
        _ => random.limb(),
    };
    let operands = |row: usize| {
        Vec::from_iter(columns[..function.floats()].iter().map(|column| column[row % column.len()].clone()))
    };
    let expected = Vec::from_iter((0..count).map(|row| by_gmp(function, precision, &operands(row), word)));
    let failed = expected.iter().position(Option::is_none);
    let origin =
        |row| format!("{} at precision {precision} on {:?} and {word}", function.name, operands(row));

    let vectors = [0, 1].map(|i| FloatVector::of(precisions[i], &columns[i]));
    let (other, orders) = (FloatVector::new(precision), Vector::new());
    let result = if is_in_place { &vectors[0] } else { &other };
    let mut arguments =
        arguments(function, result.address(), &vectors.each_ref().map(FloatVector::address), word);
    if function.name == "cmp" {
        arguments.insert(0, orders.address());
    }
    let excused =
        if precision > WIDEST { count } else { expected.iter().filter(|one| one.is_none()).count() };
    let status = on_the_device(excused, || call(function.name, &arguments));
    assert_eq!(status, failed.map_or(Ok(()), |_| Err(ERROR_DOMAIN)), "{}", origin(0));
    assert!(failed.is_none() || last_error_element() == failed);
    let (values, answers): (Vec<_>, Vec<_>) = expected.into_iter().map(Option::unwrap_or_default).unzip();
    match function.name {
        "cmp" => {
            orders.check_explaining(&Vec::from_iter(answers.into_iter().map(BigInt::from)), count, origin)
        }
        _ => result.check(&values, origin),
    }
}

#[test]
fn every_operation_equals_gmps() {
    let (_turn, mut random) = start();
    let count = scaled([5, 37, 3001]);
    for precision in scaled([&[3][..], &[3, 4, WIDEST + 2], &[2, 4, 17, 65, WIDEST - 1, WIDEST + 2]]) {
        for function in Function::all() {
            for _ in 0..if *precision > WIDEST { 1 } else { 3 } {
                check(&mut random, function, *precision, if *precision > WIDEST { 5 } else { count });
            }
        }
    }
}

#[test]
fn chosen_elements_are_cut_to_the_destination() {
    let (_turn, mut random) = start();
    let (a, b) = (floats(&mut random, 40, 4), floats(&mut random, 1, 2));
    let vectors = [FloatVector::of(4, &a), FloatVector::of(2, &b)];
    let [x, y] = vectors.each_ref().map(FloatVector::address);
    let choices = Vec::from_iter((0..a.len()).map(|_| random.0.i64(-1..=1)));
    let indices = [39, 0, 40, 7, -1];
    let [mask, places] =
        [&choices[..], &indices].map(|all| Vector::of(&Vec::from_iter(all.iter().map(|&i| i.into()))));
    for precision in [2, 4, 9] {
        let result = FloatVector::new(precision);
        on_the_device(0, || succeed("select", &[result.address(), mask.address(), x, y]));
        let chosen = choices.iter().zip(&a).map(|(&choice, a)| if choice != 0 { a } else { &b[0] }.clone());
        result.check(&cut(&Vec::from_iter(chosen), precision), |_| "select".into());

        let gather = [result.address(), x, places.address()];
        on_the_device(2, || assert_fails("gather", &gather, ERROR_DOMAIN, "element 2: the index is outside"));
        let gathered = indices.map(|index| a.get(index as usize).cloned().unwrap_or_default());
        result.check(&cut(&gathered, precision), |_| "gather".into());
    }
}

#[test]
fn a_refused_call_changes_no_vector() {
    let _turn = start();
    let contents = [integers(&[1, -2, 3]), integers(&[4, 5])];
    let vectors = contents.each_ref().map(|values| FloatVector::of(2, values));
    let ([three, two], mask) = (vectors.each_ref().map(FloatVector::address), Vector::of(&[1.into()]));
    let (mut buffer, mask) = ([0u64; 8], mask.address());
    let buffer = buffer.as_mut_ptr() as usize;
    let refuse = |name, arguments: &[usize], cause| {
        assert_fails(name, arguments, ERROR_ARGUMENT, cause);
        for (vector, values) in vectors.iter().zip(&contents) {
            assert_eq!((vector.precision(), &vector.get(2)), (2, values), "{name}");
        }
    };
    refuse("add", &[two, three, two], "lengths [3, 2]");
    refuse("cmp", &[mask, three, two], "lengths [3, 2]");
    refuse("select", &[two, mask, three, two], "lengths [1, 3, 2]");
    refuse("set_prec", &[two, (1 << 32) + 1], "beyond the limit");
    refuse("set_zeros", &[two, 1 << 31], "more than the limit");
    refuse("set_mpf", &[two, buffer, 1 << 31], "more than the limit");
    refuse("set_doubles", &[two, buffer, usize::MAX], "more than the limit");
    refuse("set_bytes", &[two, buffer, buffer, 1, 0], "no valid buffer");

    // Each call with a NULL for each of its leading pointers.
    let calls: [(_, &[usize], _); 14] = [
        ("set_prec", &[two, 64], 1),
        ("set_mpf", &[two, buffer, 1], 2),
        ("set_doubles", &[two, buffer, 1], 2),
        ("set_bytes", &[two, buffer, buffer, 1, 8], 3),
        ("set_ui", &[two, 5], 1),
        ("set_zeros", &[two, 5], 1),
        ("get_mpf", &[buffer, two], 2),
        ("get_doubles", &[buffer, two], 2),
        ("get_bytes", &[buffer, buffer, two, 8], 3),
        ("div", &[two, three, three], 3),
        ("sub_ui", &[two, three, 1], 2),
        ("cmp", &[mask, two, two], 3),
        ("select", &[two, mask, three, three], 4),
        ("gather", &[two, three, mask], 3),
    ];
    for (name, arguments, pointers) in calls {
        for position in 0..pointers {
            let mut arguments = arguments.to_vec();
            arguments[position] = 0;
            refuse(name, &arguments, "NULL");
        }
    }
}
