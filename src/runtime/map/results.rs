//! The results of a mapped call, which come in pieces from the host and from launches of several widths.

use std::sync::Arc;

use crate::ir::{Column, Inputs, IntRef, Selection};
use crate::runtime::{Array, ArrayError, Runtime};

pub enum Piece {
    /// Row after row.
    Host(Inputs),
    /// A launch's columns. Those that stay on the device are absent.
    Device(Vec<Option<Column>>),
}

pub struct Results {
    pub(super) columns: usize,
    pieces: Vec<Piece>,
    /// A piece that has the first rows in order, and how many. Mostly those are all, and `places` is never touched.
    leading: (usize, usize),
    /// For each other row, its piece and its place there.
    places: Vec<(u32, u32)>,
    /// The columns that a launch has left on the device, with a place for every row, and that launch's piece.
    pub(super) resident: Option<(Vec<Option<Array>>, usize)>,
    /// The first row that failed.
    pub failed: Option<usize>,
}

impl Results {
    pub(super) fn new(count: usize, columns: usize) -> Self {
        let places = vec![(0, 0); count];
        Results { columns, pieces: Vec::new(), leading: (0, 0), places, resident: None, failed: None }
    }

    /// Replaces whatever the rows had. Returns the piece's number.
    pub(super) fn insert(&mut self, rows: &Selection, piece: Piece) -> usize {
        let (number, (leader, led)) = (self.pieces.len(), self.leading);
        if rows.iter().take(1).any(|first| first < led) {
            (0..led).for_each(|row| self.places[row] = (leader as u32, row as u32));
            self.leading = (0, 0);
        }
        match rows {
            Selection::Range(rows) if rows.start == 0 && self.leading.1 == 0 => {
                self.leading = (number, rows.end)
            }
            _ => rows.iter().zip(0..).for_each(|(row, place)| self.places[row] = (number as u32, place)),
        }
        self.pieces.push(piece);
        number
    }

    #[inline]
    fn place(&self, row: usize) -> (usize, usize) {
        let listed = |(piece, place): (u32, u32)| (piece as usize, place as usize);
        if row < self.leading.1 { (self.leading.0, row) } else { listed(self.places[row]) }
    }

    /// Whether the row's results come from the launch that has left columns on the device.
    pub(super) fn is_resident(&self, row: usize) -> bool {
        self.resident.as_ref().is_some_and(|&(_, piece)| self.place(row).0 == piece)
    }

    /// The column must not be one that has stayed on the device.
    #[inline]
    pub fn get(&self, column: usize, row: usize) -> IntRef<'_> {
        let (piece, place) = self.place(row);
        match &self.pieces[piece] {
            Piece::Host(numbers) => numbers.get(place * self.columns + column),
            Piece::Device(columns) => columns[column].as_ref().map(|column| column.all().get(place)),
        }
        .expect("the host has the row")
    }

    /// Brings a column to the host.
    fn fetch(&mut self, column: usize) -> Result<(), ArrayError> {
        if let Some((arrays, piece)) = &mut self.resident
            && let (Some(array), Piece::Device(columns)) = (arrays[column].take(), &mut self.pieces[*piece])
        {
            columns[column] = Some(array.read(0..array.len())?);
        }
        Ok(())
    }

    /// A column, where vectors live. If most of it is there, only the other rows travel.
    pub(super) fn take_array(
        &mut self,
        runtime: &'static Runtime,
        column: usize,
    ) -> Result<Arc<Array>, ArrayError> {
        let is_kept = self.resident.as_ref().is_some_and(|(arrays, _)| arrays[column].is_some());
        let first = if is_kept && self.is_resident(0) { self.leading.1 } else { 0 };
        let others = Selection::List(
            (first..self.places.len()).filter(|&row| !is_kept || !self.is_resident(row)).collect(),
        );
        let mut bits = others.iter().map(|row| self.get(column, row).bits()).max().unwrap_or(0);
        let kept =
            self.resident.as_mut().and_then(|(arrays, _)| arrays[column].take_if(|array| array.holds(bits)));
        if let Some(mut array) = kept {
            let mut rows = runtime.column(others.len(), array.stride())?;
            others.iter().enumerate().for_each(|(at, row)| rows.all_mut().set(at, self.get(column, row)));
            return array.write_rows(&others, &rows).map(|()| array.into());
        }
        if is_kept {
            self.fetch(column)?;
            bits = (0..self.places.len()).map(|row| self.get(column, row).bits()).fold(bits, u64::max);
        }
        let mut array = runtime.array(self.places.len(), bits)?;
        array.fill(|first, rows| {
            (0..rows.sizes.len()).for_each(|row| rows.set(row, self.get(column, first + row)))
        })?;
        Ok(array.into())
    }
}

impl Drop for Results {
    fn drop(&mut self) {
        for piece in self.pieces.drain(..) {
            if let Piece::Device(columns) = piece {
                columns.into_iter().flatten().for_each(|column| Runtime::get().recycle(column));
            }
        }
    }
}
