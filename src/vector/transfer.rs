//! Moves numbers between the program and a vector. Only the caller's thread touches the program's
//! memory; it works on one piece while our thread moves another.

use super::{Error, MAX_LENGTH, Vector};
use crate::column::{CHUNK_BYTES, RowsMut};
use crate::engine::{ArrayError, Engine};
use crate::number::IntRef;

/// Small enough to stay in the processor's cache between the two threads.
const PIECE_BYTES: usize = 2 << 20;

fn pieces(length: usize, stride: usize) -> impl Iterator<Item = std::ops::Range<usize>> {
    let rows = PIECE_BYTES.div_ceil(stride * CHUNK_BYTES);
    (0..length).step_by(rows).map(move |first| first..length.min(first + rows))
}

impl Vector {
    pub fn check_length(length: usize) -> Result<(), Error> {
        if length > MAX_LENGTH { Err(Error::TooLong(length)) } else { Ok(()) }
    }

    /// Makes a vector of numbers of up to `bits`. `fill` sets some rows, given the index of the first.
    pub fn fill(length: usize, bits: u64, mut fill: impl FnMut(usize, RowsMut<'_>)) -> Result<Self, Error> {
        Self::check_length(length)?;
        let engine = Engine::get();
        let array = engine.send(move || engine.array(length, bits)).wait()?;
        let stride = array.stride();
        let mut writing = engine.send(|| Ok::<_, ArrayError>(array));
        for rows in pieces(length, stride) {
            let mut piece = engine.column(rows.len(), stride)?;
            fill(rows.start, piece.all_mut());
            let mut array = writing.wait()?;
            writing = engine.send(move || {
                array.write(rows.start, piece.all())?;
                engine.recycle(piece);
                Ok(array)
            });
        }
        Ok(writing.wait()?.into())
    }

    /// Shows each element to `visit` with its index, in order, until it returns an error.
    pub fn for_each(
        &self,
        mut visit: impl FnMut(usize, IntRef<'_>) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let Some(array) = &self.0 else { return Ok(()) };
        array.check()?;
        let engine = Engine::get();
        let mut readings = pieces(array.len(), array.stride()).map(|rows| {
            let array = array.clone();
            (rows.start, engine.send(move || array.read(rows)))
        });
        let mut next = readings.next();
        while let Some((first, reading)) = next {
            let piece = reading.wait()?;
            next = readings.next();
            let rows = piece.all();
            (0..rows.len()).try_for_each(|row| visit(first + row, rows.get(row)))?;
            engine.recycle(piece);
        }
        Ok(())
    }
}
