//! What a look at the operands of some modular powers has shown, beyond their widths.

/// The default describes powers that nobody has looked at.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Hints {
    /// If this is missed, such rows are declined.
    pub has_negative_exponent: bool,
    /// All rows share a modulus that is the square of an odd number above 1.
    pub has_square_modulus: bool,
    /// Present if all rows share the base and the modulus, and the device may keep a table for them.
    pub fixed_base: Option<FixedBase>,
    /// The powers of other launches that will share the card.
    pub company: usize,
    /// The fastest kernel is not compiled yet, so that which compiles soonest takes its place.
    pub wants_stand_in: bool,
}

/// What the device remembers of a base and its modulus.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct FixedBase {
    pub id: u64,
    pub earlier_powers: usize,
    pub kept: Option<TableSize>,
    /// The bytes that a new table may take.
    pub room: u64,
}

/// A table has a power for each digit of each window of an exponent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TableSize {
    /// That of its entries.
    pub class: u32,
    pub window_bits: u32,
    pub exponent_bits: u64,
}

impl TableSize {
    pub fn windows(self) -> u64 {
        self.exponent_bits.div_ceil(self.window_bits.into())
    }

    pub fn entries(self) -> u64 {
        self.windows() << self.window_bits
    }

    pub fn bytes(self) -> u64 {
        self.entries() * u64::from(self.class / 8)
    }

    /// Whether it does as well as another would.
    pub fn covers(self, other: TableSize) -> bool {
        self.class == other.class
            && self.window_bits >= other.window_bits
            && self.exponent_bits >= other.exponent_bits
    }
}
