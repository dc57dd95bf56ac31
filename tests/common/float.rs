//! Floats exactly as GMP holds them: as values, as `mpf_t`, and drawn to strain every cut and carry.
//! A precision counts limbs, as `_mp_prec` does, and a variable holds one limb more.

use std::ffi::c_int;
use std::fmt;

use num_bigint::BigInt;

use super::library::{Api, GMP};
use super::random::Random;

/// Low zero limbs are part of the value. Zero is the default.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Float {
    pub negative: bool,
    pub exponent: i64,
    /// From the lowest up.
    pub limbs: Vec<u64>,
}

impl Float {
    /// Drops leading zero limbs.
    pub fn new(negative: bool, exponent: i64, mut limbs: Vec<u64>) -> Self {
        let Some(top) = limbs.iter().rposition(|&limb| limb != 0) else { return Float::default() };
        let exponent = exponent - (limbs.len() - 1 - top) as i64;
        limbs.truncate(top + 1);
        Float { negative, exponent, limbs }
    }

    /// The integer, with its lowest limb at position `low`.
    pub fn scaled(integer: &BigInt, low: i64) -> Self {
        let (_, limbs) = integer.to_u64_digits();
        Float::new(*integer < BigInt::ZERO, low + limbs.len() as i64, limbs)
    }

    pub fn is_zero(&self) -> bool {
        self.limbs.is_empty()
    }

    pub fn with_sign(self, negative: bool) -> Self {
        Float::new(negative, self.exponent, self.limbs)
    }

    /// Moved up by so many limbs.
    pub fn shifted(self, limbs: i64) -> Self {
        Float::new(self.negative, self.exponent + limbs, self.limbs)
    }
}

impl fmt::Debug for Float {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let from_top: Vec<_> = self.limbs.iter().rev().collect();
        write!(f, "{}{from_top:x?}@{}", if self.negative { "-" } else { "" }, self.exponent)
    }
}

#[repr(C)]
struct Raw {
    precision: c_int,
    size: c_int,
    exponent: i64,
    limbs: *const u64,
}

impl Raw {
    fn reading(value: &Float) -> Self {
        let length = value.limbs.len() as c_int;
        let size = if value.negative { -length } else { length };
        Raw { precision: length, size, exponent: value.exponent, limbs: value.limbs.as_ptr() }
    }

    fn value(&self) -> Float {
        let limbs = unsafe { std::slice::from_raw_parts(self.limbs, self.size.unsigned_abs() as usize) };
        Float { negative: self.size < 0, exponent: self.exponent, limbs: limbs.into() }
    }
}

/// Lends `call` the address of an array of `mpf_t`, each with a precision and a value, and returns what
/// it holds after.
pub(super) fn with_mpf_array<'a>(
    variables: impl Iterator<Item = (usize, &'a Float)>,
    call: impl FnOnce(usize),
) -> Vec<Float> {
    let variables = Vec::from_iter(variables.map(|(precision, value)| Mpf::new(&GMP, precision, value)));
    let mut array = Vec::from_iter(variables.iter().map(|variable| unsafe { variable.raw.read() }));
    call(array.as_mut_ptr() as usize);
    array.iter().map(Raw::value).collect()
}

/// The bits that give a variable this precision, which is at least 2.
pub fn precision_bits(precision: usize) -> usize {
    64 * (precision - 1)
}

/// An `mpf_t` at a fixed address, which only the library that made it touches.
pub struct Mpf {
    api: &'static Api,
    raw: *mut Raw,
    allocated: usize,
    precision: usize,
}

impl Mpf {
    /// Keeps the top `precision + 1` limbs of the value.
    pub fn new(api: &'static Api, precision: usize, value: &Float) -> Self {
        let raw = Box::into_raw(Box::new(Raw::reading(&Float::default())));
        unsafe { api.call("__gmpf_init2", &[raw as usize, precision_bits(precision)]) };
        let mut mpf = Mpf { api, raw, allocated: precision, precision };
        mpf.set(value);
        mpf
    }

    pub fn address(&self) -> usize {
        self.raw as usize
    }

    pub fn precision(&self) -> usize {
        self.precision
    }

    /// The precision that it was made with.
    pub fn allocated(&self) -> usize {
        self.allocated
    }

    pub fn set(&mut self, value: &Float) {
        let source = Raw::reading(value);
        unsafe { self.api.call("__gmpf_set", &[self.address(), &raw const source as usize]) };
    }

    pub fn set_precision_raw(&mut self, precision: usize) {
        assert!(precision <= self.allocated);
        self.precision = precision;
        unsafe { self.api.call("__gmpf_set_prec_raw", &[self.address(), precision_bits(precision)]) };
    }

    pub fn set_precision(&mut self, precision: usize) {
        self.set_precision_raw(self.allocated);
        (self.allocated, self.precision) = (precision, precision);
        unsafe { self.api.call("__gmpf_set_prec", &[self.address(), precision_bits(precision)]) };
    }

    pub fn swap(&mut self, other: &mut Mpf) {
        unsafe { self.api.call("__gmpf_swap", &[self.address(), other.address()]) };
        std::mem::swap(&mut self.allocated, &mut other.allocated);
        std::mem::swap(&mut self.precision, &mut other.precision);
    }

    /// The value, through a plain call that has to wait for it.
    pub fn read(&self) -> Float {
        let copy = Mpf::new(self.api, self.allocated, &Float::default());
        unsafe { self.api.call("__gmpf_set", &[copy.address(), self.address()]) };
        copy.fields()
    }

    /// The value as code compiled with the stock gmp.h sees it.
    pub fn fields(&self) -> Float {
        let raw @ &Raw { precision, size, .. } = unsafe { &*self.raw };
        let length = size.unsigned_abs() as usize;
        let is_ordinary = precision as usize == self.precision && length <= self.allocated + 1;
        assert!(is_ordinary, "not an ordinary mpf_t: size {size} at precision {precision}");
        raw.value()
    }
}

impl Drop for Mpf {
    fn drop(&mut self) {
        if self.precision != self.allocated {
            self.set_precision_raw(self.allocated);
        }
        unsafe {
            self.api.call("__gmpf_clear", &[self.address()]);
            drop(Box::from_raw(self.raw));
        }
    }
}

const ONES: u64 = u64::MAX;

impl Random {
    pub fn limb(&mut self) -> u64 {
        let any = self.0.u64(..);
        self.pick(&[
            0,
            0,
            0,
            1,
            2,
            ONES >> 32,
            1 << 32,
            ONES / 3,
            1 << 63,
            ONES - 1,
            ONES,
            ONES,
            ONES,
            any,
            any,
        ])
    }

    /// Plain random limbs, or runs of awkward ones.
    fn limbs(&mut self, count: usize) -> Vec<u64> {
        let run = self.pick(&[0, 1, 2, count / 2 + 1]);
        let mut limb = self.limb();
        let next = |_| {
            if run == 0 {
                limb = self.0.u64(..);
            } else if self.0.usize(..run) == 0 {
                limb = self.limb();
            }
            limb
        };
        (0..count).map(next).collect()
    }

    /// From 1 to `most`, and mostly near the ends.
    fn length(&mut self, most: usize) -> usize {
        let any = self.0.usize(1..=most);
        self.pick(&[1, 2, any, any, any, most - 1, most, most]).clamp(1, most)
    }

    /// A distance in limbs, mostly near 0 or the precision.
    fn gap(&mut self, precision: usize) -> i64 {
        let precision = precision as i64;
        let [small, within, around] =
            [0..=2, 0..=precision, precision - 2..=precision + 2].map(|r| self.0.i64(r));
        let far = self.pick(&[2 * precision, 1 << 26, 1 << 31, 1 << 32, 1 << 50]) + small;
        self.pick(&[small, small, within, within, around, around, around, far]) * self.pick(&[-1, 1])
    }

    /// A float that a variable of this precision can hold; now and then zero.
    pub fn float(&mut self, precision: usize) -> Float {
        if self.0.u8(..24) == 0 {
            return Float::default();
        }
        let length = self.length(precision + 1);
        let mut limbs = self.limbs(length);
        limbs[length - 1] = limbs[length - 1].max(1);
        if self.0.u8(..6) == 0 {
            limbs[..self.0.usize(..length)].fill(0);
        }
        Float::new(self.0.bool(), self.gap(precision), limbs)
    }

    /// Two floats of these precisions, whose sum or difference at `precision` is hard to get right.
    pub fn float_pair(&mut self, precision: usize, precisions: [usize; 2]) -> [Float; 2] {
        if self.0.bool() {
            return self.cancelling_pair(precisions);
        }
        let [u, v] = precisions.map(|precision| self.float(precision));
        let shift = u.exponent - v.exponent + self.gap(precision);
        [u, v.shifted(shift)]
    }

    /// After some limbs in common, one goes on with X + 1, 0, 0.. and the other with X, B - 1, B - 1..;
    /// or both stay equal but for low zero limbs and a tail.
    fn cancelling_pair(&mut self, precisions: [usize; 2]) -> [Float; 2] {
        let longest = precisions[0].max(precisions[1]) + 1;
        let common = if self.0.u8(..3) == 0 { 0 } else { self.length(longest) };
        let (head, pivot, depth) =
            (self.limbs(common), self.limb().min(ONES - 1), self.0.usize(..=longest - common));
        let mut turns = match self.0.u8(..4) {
            0 => [(0, 0), (0, 0)],
            1 => [(pivot + 1, 0), (pivot, 0)],
            _ => [(pivot + 1, 0), (pivot, ONES)],
        };
        self.0.shuffle(&mut turns);
        let exponent = self.gap(longest);
        [0, 1].map(|i| {
            let ((turn, filler), tail) = (turns[i], self.pick(&[0, 1, 2, longest, longest]));
            let depth = depth + self.pick(&[0, 0, 0, 1, longest / 2]);
            let mut limbs = [&head, &[turn][..], &vec![filler; depth], &self.limbs(tail)].concat();
            let zeros = limbs.iter().take_while(|&&limb| limb == 0).count();
            let length = if self.0.u8(..4) == 0 { self.length(precisions[i] + 1) } else { precisions[i] + 1 };
            limbs.truncate(zeros + length);
            limbs.reverse();
            Float::new(self.0.bool(), exponent, limbs)
        })
    }
}
