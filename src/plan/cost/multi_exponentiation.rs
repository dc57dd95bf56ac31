//! The ways to compute products of powers modulo one number, and which is fastest. docs/internals/kernels.md describes them.

use super::{device_nanoseconds, host_nanoseconds};
use crate::ir::{CHUNK_BYTES, Op, PowerProducts, Shape, WIDEST_IN_REGISTERS};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    /// Each power by itself.
    Separately,
    /// Pippenger's, with windows of so many bits.
    Buckets(u32),
    /// Straus's, with windows of so many bits.
    Tables(u32),
    /// Half of the terms at a time, for want of memory.
    Halves,
}

/// Where the arrays live.
#[derive(Clone, Copy)]
pub enum Site {
    Device { multiprocessors: u32, bytes: usize },
    Host { threads: usize },
}

/// The part of a device's memory that the intermediate arrays may take, and their bytes on the host.
const DEVICE_SHARE: usize = 8;
const HOST_BYTES: f64 = (256 << 20) as f64;
/// A term's key and row as numbers, and its place in the sorted list.
const TERM_BYTES: f64 = 48.0;
/// Nanoseconds to make and sort those, and around a call on whole arrays: on the device, and on the host.
const TERM: [f64; 2] = [0.3, 50.0];
const CALL: [f64; 2] = [60e3, 3e3];
/// The calls that buckets or tables take, and those for each halving of the windows.
const CALLS: f64 = 24.0;
const CALLS_PER_HALVING: f64 = 6.0;
/// The products that join a bucket to the others, less the one that its first term saves; and those for an entry of a table.
const PER_BUCKET: f64 = 1.5;
const PER_ENTRY: f64 = 1.5;
const WIDEST_WINDOW: u64 = 18;

pub fn choose(products: &PowerProducts, modulus_bits: u64, site: Site) -> Method {
    Prices { modulus_bits, site }.cheapest(products).0
}

struct Prices {
    modulus_bits: u64,
    site: Site,
}

impl Prices {
    fn cheapest(&self, products: &PowerProducts) -> (Method, f64) {
        let terms = products.terms();
        // Products by group need the modulus in registers.
        let has_groups =
            matches!(self.site, Site::Host { .. }) || self.modulus_bits <= WIDEST_IN_REGISTERS.into();
        let windows = (1..=products.exponent_bits.min(WIDEST_WINDOW) as u32).filter(|_| has_groups);
        // Joining the buckets is a product of powers too, and must be a smaller one.
        let buckets = windows.clone().filter(|bits| 1 << bits < terms).map(Method::Buckets);
        let methods = [Method::Separately].into_iter().chain(buckets).chain(windows.map(Method::Tables));
        let mut offers: Vec<_> = methods.map(|method| (method, self.of(method, products))).collect();
        offers.sort_by(|(_, [a, _]), (_, [b, _])| a.total_cmp(b));
        let room = match self.site {
            Site::Device { bytes, .. } => (bytes / DEVICE_SHARE) as f64,
            Site::Host { .. } => HOST_BYTES,
        };
        let fitting = offers.iter().position(|&(_, [_, bytes])| bytes <= room);
        let whole = fitting.map(|rank| (offers[rank].0, offers[rank].1[0]));
        if fitting == Some(0) || terms == 1 {
            return whole.unwrap_or((Method::Separately, self.of(Method::Separately, products)[0]));
        }
        let in_halves = 2.0 * self.cheapest(&products.part(0..terms.div_ceil(2))).1;
        whole.filter(|&(_, time)| time <= in_halves).unwrap_or((Method::Halves, in_halves))
    }

    /// Nanoseconds, and bytes.
    fn of(&self, method: Method, products: &PowerProducts) -> [f64; 2] {
        let side = usize::from(matches!(self.site, Site::Host { .. }));
        let (outputs, terms) = (products.outputs() as f64, products.terms() as f64);
        let (number_bytes, exponent_bits) =
            (self.modulus_bits as f64 / 8.0 + CHUNK_BYTES as f64, products.exponent_bits);
        let (Method::Buckets(bits) | Method::Tables(bits)) = method else {
            let (count, one_base) = (outputs * terms, products.distinct_bases() == [1; 3]);
            let time = self.powers(count, exponent_bits, [one_base, false]) + self.products(count);
            let each = 2.0 * number_bytes + exponent_bits as f64 / 8.0 + TERM_BYTES;
            return [time + CALL[side] * terms.log2(), count * each];
        };
        let (windows, signed_outputs) = (products.windows(bits), outputs * products.signs() as f64);
        let (listed, groups) = (outputs * terms * windows as f64, signed_outputs * windows as f64);
        let (numbers, per_number) = match method {
            Method::Buckets(_) => (groups, PER_BUCKET),
            _ => (products.distinct_bases().iter().product::<usize>() as f64, PER_ENTRY),
        };
        let numbers = numbers * f64::from(1 << bits);
        let halving = |level: u32| {
            let pairs = signed_outputs * (windows >> level >> 1) as f64;
            self.powers(pairs, u64::from(bits) << level, [false, true]) + CALL[side] * CALLS_PER_HALVING
        };
        // The windows that the halvings leave over.
        let rest = self.powers(
            signed_outputs,
            exponent_bits.saturating_sub(u64::from(bits) << windows.ilog2()),
            [false, true],
        );
        let joining = (0..windows.ilog2()).map(halving).sum::<f64>() + rest;
        let sorting = TERM[side] * (listed + 2.0 * numbers) + CALL[side] * CALLS;
        let time = self.products(listed + per_number * numbers) + sorting + joining;
        [time, listed * TERM_BYTES + (groups + 3.0 * numbers) * (number_bytes + TERM_BYTES)]
    }

    fn products(&self, count: f64) -> f64 {
        self.calls(Op::MulMod, count, self.modulus_bits, [false; 2])
    }

    fn powers(&self, count: f64, exponent_bits: u64, shared: [bool; 2]) -> f64 {
        self.calls(Op::Powm, count, exponent_bits, shared)
    }

    fn calls(&self, op: Op, count: f64, second_bits: u64, [first, second]: [bool; 2]) -> f64 {
        let operand_bits = [self.modulus_bits, second_bits, self.modulus_bits];
        let on_host = |threads: usize| host_nanoseconds(op, operand_bits) * (count / threads as f64).ceil();
        match (self.site, op.class(&operand_bits)) {
            (Site::Host { threads }, _) => on_host(threads),
            (_, None) => on_host(1),
            (Site::Device { multiprocessors, .. }, Some(class)) => {
                let shape = Shape {
                    shared: [first, second, true],
                    ..Shape::new(op, class, count as usize, operand_bits)
                };
                device_nanoseconds(&super::powm::with_new_base(shape), multiprocessors)
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const H100: Site = Site::Device { multiprocessors: 132, bytes: 80 << 30 };

    fn method(extents: [usize; 3], exponent_bits: u64, modulus_bits: u64, site: Site) -> Method {
        choose(
            &PowerProducts { exponent_bits, is_signed: true, ..PowerProducts::matrix(extents) },
            modulus_bits,
            site,
        )
    }

    #[test]
    fn many_terms_take_buckets_and_many_rows_take_tables() {
        assert_eq!(method([1, 1, 100], 2048, 4096, H100), Method::Separately);
        assert_eq!(method([1, 1, 1 << 20], 64, 4096, H100), Method::Buckets(16));
        assert_eq!(method([1, 1, 1 << 17], 2048, 4096, H100), Method::Buckets(12));
        assert_eq!(method([1000, 1, 1024], 18, 4096, H100), Method::Tables(9));
        assert_eq!(method([1000, 1, 1 << 20], 64, 4096, H100), Method::Halves);
    }

    /// These are the sizes in tests/properties/vectors/powers.rs.
    #[test]
    fn the_tests_reach_every_method_on_the_emulated_card_and_on_the_host() {
        for site in [Site::Device { multiprocessors: 2, bytes: 1 << 30 }, Site::Host { threads: 2 }] {
            assert_eq!(method([3, 2, 1], 70, 1024, site), Method::Separately);
            assert!(matches!(method([1, 1, 5000], 23, 1024, site), Method::Buckets(_)));
            assert!(matches!(method([150, 2, 20], 23, 1024, site), Method::Tables(3..)));
        }
    }
}
