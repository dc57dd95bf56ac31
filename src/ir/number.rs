//! Integers as they travel between the program, the host back end and the device: a sign and
//! little-endian limbs without leading zeros, as in an `mpz_t`.

use std::fmt;

/// `mp_limb_t`: one digit of a number.
pub type Limb = u64;

/// A borrowed integer.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct IntRef<'a> {
    pub negative: bool,
    pub limbs: &'a [Limb],
}

/// An integer that owns its limbs.
pub struct Int {
    negative: bool,
    limbs: Vec<Limb>,
}

impl<'a> IntRef<'a> {
    /// The number of GMP's signed `size` at the start of `limbs`.
    #[inline]
    pub fn with_size(size: i32, limbs: &'a [Limb]) -> Self {
        IntRef { negative: size < 0, limbs: &limbs[..size.unsigned_abs() as usize] }
    }

    /// The magnitude in `limbs`, which may have leading zeros.
    pub fn trimming(limbs: &'a [Limb]) -> Self {
        let length = limbs.iter().rposition(|&limb| limb != 0).map_or(0, |top| top + 1);
        IntRef { negative: false, limbs: &limbs[..length] }
    }

    pub fn word(value: &'a Limb) -> Self {
        IntRef::with_size((*value != 0).into(), std::slice::from_ref(value))
    }

    /// The count of limbs with the number's sign, as GMP and the kernels keep it.
    pub fn size(self) -> i32 {
        let length = self.limbs.len() as i32;
        if self.negative { -length } else { length }
    }

    #[inline]
    pub fn bits(self) -> u64 {
        self.limbs.last().map_or(0, |top| 64 * self.limbs.len() as u64 - u64::from(top.leading_zeros()))
    }

    pub fn low_limb(self) -> Limb {
        self.limbs.first().copied().unwrap_or(0)
    }

    /// The number, if it is an index into so many rows.
    pub fn as_index(self, length: usize) -> Option<usize> {
        ((0..=1).contains(&self.size()) && self.low_limb() < length as u64).then(|| self.low_limb() as usize)
    }

    pub fn abs(self) -> Self {
        IntRef { negative: false, ..self }
    }

    pub fn negated_if(self, condition: bool) -> Self {
        IntRef { negative: self.negative != condition && !self.is_zero(), ..self }
    }

    /// Zero has none.
    pub fn trailing_zeros(self) -> u64 {
        let lowest = self.limbs.iter().position(|&limb| limb != 0);
        lowest.map_or(0, |at| 64 * at as u64 + u64::from(self.limbs[at].trailing_zeros()))
    }

    pub fn is_zero(self) -> bool {
        self.limbs.is_empty()
    }
}

impl Int {
    pub fn view(&self) -> IntRef<'_> {
        IntRef { negative: self.negative, limbs: &self.limbs }
    }

    /// `append` copies the limbs.
    pub fn copied_by(number: IntRef<'_>, append: impl FnOnce(&mut Vec<Limb>, &[Limb])) -> Self {
        let mut limbs = Vec::new();
        append(&mut limbs, number.limbs);
        Int { negative: number.negative, limbs }
    }
}

impl From<IntRef<'_>> for Int {
    fn from(number: IntRef<'_>) -> Self {
        Int { negative: number.negative, limbs: number.limbs.to_vec() }
    }
}

/// Hexadecimal, in the form that `mpz_set_str` reads with base 0.
impl fmt::Debug for IntRef<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (top, rest) = self.limbs.split_last().unwrap_or((&0, &[]));
        write!(f, "{}{top:#x}", if self.negative { "-" } else { "" })?;
        rest.iter().rev().try_for_each(|limb| write!(f, "{limb:016x}"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn size_and_bits_follow_gmp() {
        let number = IntRef::with_size(-2, &[7, 5, 99]);
        assert_eq!((number.size(), number.bits()), (-2, 67));
        assert_eq!(format!("{number:?}"), "-0x50000000000000007");
        assert_eq!((IntRef::default().bits(), format!("{:?}", IntRef::default())), (0, "0x0".into()));
    }
}
