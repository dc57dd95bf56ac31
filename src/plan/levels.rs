//! Orders a graph in levels, each of which depends only on those before it.

use super::{Call, ValueId};

/// Calls that need a value which has not arrived yet come after all others, so that a window gets
/// on with its own work while an earlier one is still running.
pub struct Levels {
    /// Sorted by depth; depths from `LATE` up descend from a late value.
    calls: Vec<Call>,
    depths: Vec<u32>,
}

const LATE: u32 = 1 << 31;

impl Levels {
    /// `calls` must be in an order in which they could run.
    pub fn new(calls: &[Call], values: usize, late: impl Iterator<Item = ValueId>) -> Self {
        let mut depths = vec![0; values];
        late.for_each(|value| depths[value.index()] = LATE);
        for call in calls {
            let depth = call.operands().iter().map(|value| depths[value.index()]).max().unwrap_or(0) + 1;
            call.results().for_each(|value| depths[value.index()] = depth);
        }
        let mut calls = calls.to_vec();
        calls.sort_by_key(|call| depths[call.first_result.index()]);
        Levels { calls, depths }
    }

    pub fn early(&self) -> impl Iterator<Item = &[Call]> {
        self.split(&self.calls[..self.first_late()])
    }

    pub fn late(&self) -> impl Iterator<Item = &[Call]> {
        self.split(&self.calls[self.first_late()..])
    }

    fn first_late(&self) -> usize {
        self.calls.partition_point(|call| self.depth(call) < LATE)
    }

    fn depth(&self, call: &Call) -> u32 {
        self.depths[call.first_result.index()]
    }

    fn split<'a>(&self, calls: &'a [Call]) -> impl Iterator<Item = &'a [Call]> {
        calls.chunk_by(|a, b| self.depth(a) == self.depth(b))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::op::Op;
    use crate::plan::sketch::{Sketch, numbers};

    #[test]
    fn independent_calls_share_a_level_and_late_ones_follow() {
        let mut graph = Sketch::default();
        let (x, late) = (graph.input(64), graph.input(64));
        let mut total = late;
        for _ in 0..2 {
            let square = graph.call(Op::Mul, &[x, x]);
            let cube = graph.call(Op::Mul, &[square, x]);
            total = graph.call(Op::Add, &[total, cube]);
        }
        let levels = Levels::new(&graph.calls, graph.values(), [late].into_iter());
        assert_eq!(levels.early().map(numbers).collect::<Vec<_>>(), [[0, 3], [1, 4]]);
        assert_eq!(levels.late().map(numbers).collect::<Vec<_>>(), [[2], [5]]);
    }
}
