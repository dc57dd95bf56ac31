//! The columns that a mapped function reads: copies of the program's numbers, or vectors where they lie.

use std::ops::Range;
use std::sync::Arc;

use crate::cuda::MAP_WIDEST_BITS;
use crate::ir::{Inputs, IntRef, Selection};
use crate::os::{Load, share};
use crate::runtime::array::HostRows;
use crate::runtime::{ArrayError, Runtime, Slice};

pub(super) const PIECE_ROWS: usize = 1 << 13;
/// A width need not hold the longest rows of a column, up to one in this many.
const OUTLIERS: usize = 16;
/// A number this long counts for all that are beyond the device.
const BEYOND: usize = MAP_WIDEST_BITS as usize / 64 + 2;

/// Numbers of any lengths, in pieces that threads can fill side by side.
pub struct Numbers {
    pieces: Vec<Inputs>,
    length: usize,
    /// The limbs of all but the outliers and those beyond the device, and of the longest.
    limbs: (usize, usize),
}

/// One row stands for all.
pub enum Operand {
    Copied(Numbers),
    Vector(Slice),
}

/// An operand, with the rows at hand that it was asked for.
pub enum HostOperand<'a> {
    Copied(&'a Numbers),
    Vector(HostRows<'a>),
}

impl Numbers {
    /// `give` hands over some rows, one after the other. The caller's signals must be blocked.
    pub fn new(length: usize, give: impl Fn(Range<usize>, &mut dyn FnMut(IntRef<'_>)) + Sync) -> Self {
        let copy = |rows: Range<usize>| {
            let (mut piece, mut counts) = (Inputs::default(), vec![0; BEYOND + 1]);
            give(rows.clone(), &mut |number| {
                if piece.sizes().is_empty() && number.limbs.len() < BEYOND {
                    piece.reserve(rows.len(), number);
                }
                counts[number.limbs.len().min(BEYOND)] += 1;
                piece.push(number, Vec::extend_from_slice);
            });
            (piece, counts)
        };
        let (pieces, counts): (_, Vec<_>) = share(load(length), runs(length), copy).into_iter().unzip();
        let counts =
            Vec::from_iter((0..=BEYOND).map(|limbs| counts.iter().map(|it| it[limbs]).sum::<usize>()));
        let is_common = |&limbs: &usize| counts[limbs..BEYOND].iter().sum::<usize>() > length / OUTLIERS;
        let limbs =
            ((0..BEYOND).rfind(is_common).unwrap_or(0), counts.iter().rposition(|&it| it > 0).unwrap_or(0));
        Numbers { pieces, length, limbs }
    }

    #[inline]
    pub fn get(&self, row: usize) -> IntRef<'_> {
        let row = if self.length == 1 { 0 } else { row };
        self.pieces[row / PIECE_ROWS].get(row % PIECE_ROWS).unwrap_or_default()
    }
}

/// The stretches of a column that threads share, and whether that repays waking them.
pub fn runs(length: usize) -> impl Iterator<Item = Range<usize>> {
    (0..length).step_by(PIECE_ROWS).map(move |first| first..length.min(first + PIECE_ROWS))
}

pub fn load(length: usize) -> Load {
    if length > PIECE_ROWS { Load::Memory } else { Load::Slight }
}

impl Operand {
    pub fn len(&self) -> usize {
        match self {
            Operand::Copied(numbers) => numbers.length,
            Operand::Vector(slice) => slice.len(),
        }
    }

    /// The bits of all rows but a few outliers, and of all, in whole limbs.
    pub(super) fn bits(&self) -> (u64, u64) {
        match self {
            Operand::Copied(Numbers { limbs: (most, all), .. }) => (64 * *most as u64, 64 * *all as u64),
            Operand::Vector(slice) => [slice.array.bounds().bits.next_multiple_of(64); 2].into(),
        }
    }

    pub(super) fn on_host(&self, rows: &Selection) -> Result<HostOperand<'_>, ArrayError> {
        Ok(match self {
            Operand::Copied(numbers) => HostOperand::Copied(numbers),
            Operand::Vector(slice) => HostOperand::Vector(slice.fetch(rows)?),
        })
    }

    /// These rows, one after the other on the device.
    pub(super) fn on_device(&self, runtime: &'static Runtime, rows: &Selection) -> Result<Slice, ArrayError> {
        let rows = if self.len() == 1 { &Selection::Range(0..1) } else { rows };
        if let (Operand::Vector(slice), Selection::Range(rows)) = (self, rows)
            && slice.array.is_on_device()
        {
            return Ok(slice.part(rows.clone()));
        }
        let found = self.on_host(rows)?;
        let is_even = matches!(self.bits(), (most, all) if most == all && all < 64 * BEYOND as u64);
        let longest = || rows.iter().map(|row| 64 * found.get(row).limbs.len() as u64).max().unwrap_or(0);
        let mut array = runtime.array(rows.len(), if is_even { self.bits().1 } else { longest() })?;
        array.fill(|first, to| {
            (0..to.sizes.len()).for_each(|row| to.set(row, found.get(rows.get(first + row))))
        })?;
        Ok(Arc::new(array).into())
    }
}

impl HostOperand<'_> {
    pub fn len(&self) -> usize {
        match self {
            HostOperand::Copied(numbers) => numbers.length,
            HostOperand::Vector(rows) => rows.len(),
        }
    }

    #[inline]
    pub fn get(&self, row: usize) -> IntRef<'_> {
        match self {
            HostOperand::Copied(numbers) => numbers.get(row),
            HostOperand::Vector(rows) => rows.get(row),
        }
    }
}
