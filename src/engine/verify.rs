//! `GMPGPU_VERIFY`: recomputes a fraction of the device's results with GMP, whose answer prevails.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::values::Values;
use super::window::Site;
use crate::cost;
use crate::host::Host;
use crate::number::Int;
use crate::plan::{Call, Facts};
use crate::report::{self, warn};
use crate::settings::SETTINGS;

/// `values` must hold all the operands and results of `calls`.
pub fn check_sample(host: &Host, calls: &[Call], values: &mut Values<'_>, sites: &[Site]) {
    static SEEN: AtomicU64 = AtomicU64::new(0);
    if SETTINGS.verify == 0.0 {
        return;
    }
    let serials = SEEN.fetch_add(calls.len() as u64, Relaxed)..;
    let sample: Vec<_> = calls
        .iter()
        .zip(serials)
        .filter(|&(_, n)| is_sampled(n, SETTINGS.verify))
        .map(|(call, _)| call)
        .collect();
    let work = sample.iter().map(|call| cost::host_nanoseconds(call.op, call.operand_bits(values))).sum();
    let mut answers = host.run(&sample, work, |call| values.task(call), |_| {}).into_iter();
    report::VERIFIED.add(sample.len() as u64);
    for call in sample {
        for (value, answer) in call.results().zip(&mut answers) {
            let (found, expected) = (values.number(value), answer.as_ref().map(Int::view));
            if found != expected.ok() {
                let Site { function, position, .. } = sites[call.number as usize];
                let operands = &values.task(call).1[..call.op.operands()];
                warn(format_args!(
                    "mismatch in {function}, call {position}: the device gave {:?} and GMP {expected:?} for {operands:?}",
                    found.unwrap_or_default()
                ));
                report::MISMATCHES.add(1);
                answer.into_iter().for_each(|number| values.set(value, Ok(number)));
            }
        }
    }
}

/// Multiples of the golden ratio spread evenly, and fall in step with no period of the program's.
fn is_sampled(serial: u64, fraction: f64) -> bool {
    let point = serial.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 11;
    (point as f64) < fraction * (1u64 << 53) as f64
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_sample_is_the_fraction_asked_for() {
        let sampled = |fraction| (0..10_000).filter(|&serial| is_sampled(serial, fraction)).count();
        assert_eq!([sampled(0.0), sampled(1.0)], [0, 10_000]);
        assert!((98..=102).contains(&sampled(0.01)));
    }
}
