//! One launch of a mapped function at one width, from arrays to arrays.

use super::signature::table_chunks;
use super::{Function, Type};
use crate::cuda::{self, Device, Kernel, MapLaunch, Outcome};
use crate::ir::CHUNK_BYTES;
use crate::runtime::{Array, ArrayError, Runtime, Slice};

pub struct Launched {
    pub results: Vec<Array>,
    pub outcomes: Vec<Outcome>,
}

/// Mostly they have. This is far quicker than any other pass over the rows, each of which would take as long as
/// a hundred steps of a narrow function.
pub fn have_all_finished(outcomes: &[Outcome]) -> bool {
    outcomes.iter().fold(true, |so_far, &outcome| so_far & (outcome == Outcome::Finished))
}

/// The bits of a column of results. An integer may have two digits, and a float has its exponent.
pub fn result_bits(kind: Type, width: u64) -> u64 {
    match kind {
        Type::Integer => 2 * width,
        Type::Float => width + 64,
        Type::Signed(_) | Type::Unsigned(_) | Type::Real(_) => 64,
    }
}

impl Runtime {
    /// Runs `count` rows, into the first rows of arrays of that `length`.
    /// The outer error ends the call, and the inner one only this launch.
    pub(super) fn launch_function(
        &'static self,
        (function, kernel): (&Function, &Kernel),
        device: &'static Device,
        mut operands: Vec<Slice>,
        (count, length): (usize, usize),
        goes_on: impl FnMut(usize) -> bool + Send,
    ) -> Result<Result<Launched, cuda::Error>, ArrayError> {
        let (layout, width) = kernel.layout().zip(kernel.bits()).expect("it is compiled for a layout");
        let (mut table_chunks_so_far, mut longest) = (0, 0);
        for table in function.signature.tables() {
            let entries = operands[table].len();
            for word in [entries, table_chunks_so_far] {
                operands.push(self.constant(word as u64)?.into());
            }
            table_chunks_so_far += table_chunks(entries, layout);
            longest = longest.max(entries);
        }
        let array = |(kind, _)| self.unmeasured_array(length, result_bits(kind, width.into()));
        let results = function.signature.results().map(array).collect::<Result<Vec<_>, _>>()?;
        // Arrays are made on the host once the device is lost.
        if let Some(error) = self.accelerator.loss() {
            return Ok(Err(error.clone()));
        }
        let launch = MapLaunch {
            kernel,
            count,
            operands: operands.iter().map(|slice| slice.on_device(slice.len())).collect(),
            results: results.iter().filter_map(|array| Some(array.on_device()?.1)).collect(),
            tables: (table_chunks_so_far * CHUNK_BYTES, longest),
        };
        Ok(device.run_function(&launch, goes_on).map(|outcomes| Launched { results, outcomes }))
    }
}
