//! A window: a stretch of the program's calls, with copies of the numbers that they read.

mod detached;
mod node;
mod recent;
mod run;
mod slab;
mod values;

use std::fmt;
use std::sync::{Arc, OnceLock};

pub use detached::DetachedWindow;
pub use recent::Recent;
pub use run::{Finished, run};
pub use slab::{Outcome, Slab};

use crate::ir::{Call, Fault, Inputs, IntRef, MAX_ARITY, Op, ValueId, Widths};
use crate::plan::Sorter;
use crate::{cuda, os};

#[derive(Default)]
pub struct Window {
    pub inputs: Inputs,
    pub imports: Vec<Import>,
    /// The calls before the first that reads a result. They need no planning, so they are recorded as nodes.
    pub independent: Sorter,
    /// That call and all after it, in order.
    pub dependent: Vec<Call>,
    /// For each result, imports included, whether someone may read it afterwards.
    pub wanted: Vec<bool>,
    /// How many calls it has, and how many of the program's those are.
    pub calls: usize,
    pub covers: usize,
    /// The like calls of other windows that are expected to run beside it.
    pub company: usize,
    /// The number and site of each call that does not follow on from the one before.
    sites: Vec<(u32, Site)>,
}

/// A result of an earlier window, which may still be running.
pub struct Import {
    pub value: ValueId,
    /// An upper bound.
    pub bits: u64,
    pub slab: Arc<OnceLock<Slab>>,
    pub index: usize,
}

impl Import {
    /// `None` until that window has finished.
    pub fn outcome(&self) -> Option<Outcome<'_>> {
        Some(self.slab.get()?.get(self.index).expect("a result that is imported was wanted"))
    }
}

/// Where the program made a call.
#[derive(Clone, Copy, Debug)]
pub struct Site {
    pub function: &'static str,
    pub thread: u32,
    /// Counts the thread's calls since its last flush, from 1.
    pub position: u64,
}

impl Site {
    /// A deferred call belongs to no thread, so no flush hears of its failure.
    pub const NO_THREAD: u32 = 0;

    pub fn deferred(function: &'static str) -> Self {
        Site { function, thread: Self::NO_THREAD, position: 0 }
    }

    pub fn is_deferred(self) -> bool {
        self.thread == Self::NO_THREAD
    }

    /// Where the same thread calls the same function, so many calls on.
    #[inline]
    pub fn after(self, calls: u32) -> Site {
        Site { position: if self.is_deferred() { 0 } else { self.position + u64::from(calls) }, ..self }
    }

    #[inline]
    pub fn is(self, other: Site) -> bool {
        std::ptr::eq(self.function, other.function)
            && (self.thread, self.position) == (other.thread, other.position)
    }
}

impl fmt::Display for Site {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.is_deferred() {
            true => write!(f, "{}, deferred", self.function),
            false => write!(f, "{}, call {} since the last flush", self.function, self.position),
        }
    }
}

#[derive(Debug)]
pub struct Failure {
    pub site: Site,
    pub cause: Cause,
}

#[derive(Debug, thiserror::Error)]
pub enum Cause {
    #[error(transparent)]
    Domain(Fault),
    #[error("GMPGPU_BACKEND is cuda, but {0}")]
    Device(cuda::Error),
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.site, self.cause)
    }
}

impl Window {
    /// The caller's signals may be open.
    #[inline(always)]
    pub fn add_input(&mut self, number: IntRef<'_>) -> ValueId {
        self.inputs.push(number, os::append)
    }

    pub fn add_import(&mut self, slab: Arc<OnceLock<Slab>>, index: usize, bits: u64) -> ValueId {
        let value = ValueId(self.wanted.len() as u32);
        self.wanted.push(false);
        self.imports.push(Import { value, bits, slab, index });
        value
    }

    /// Returns the id of the call's first result. All its results are wanted.
    #[inline]
    pub fn add_call(
        &mut self,
        op: Op,
        (operands, widths): ([ValueId; MAX_ARITY], Widths),
        site: Site,
        covers: u8,
    ) -> ValueId {
        let (first_result, number) = (ValueId(self.wanted.len() as u32), self.calls as u32);
        let call = Call { op, operands, first_result, number, covers };
        if self.dependent.is_empty() && operands.iter().all(|value| value.is_input()) {
            self.independent.add(call, widths, |_| true);
        } else {
            self.dependent.push(call);
        }
        if !self.sites.last().is_some_and(|&(first, run)| run.after(number - first).is(site)) {
            self.sites.push((number, site));
        }
        for _ in 0..op.results() {
            self.wanted.push(true);
        }
        (self.calls, self.covers) = (self.calls + 1, self.covers + usize::from(covers));
        first_result
    }

    /// Adds a call like the last, on other inputs. It comes from the next site, and its widths are no larger.
    #[inline(always)]
    pub fn repeat_call<const RESULTS: usize>(&mut self, operands: [ValueId; MAX_ARITY]) -> ValueId {
        let (first_result, number) = (ValueId(self.wanted.len() as u32), self.calls as u32);
        let like = |last: Call| Call { operands, first_result, number, ..last };
        match self.dependent.last() {
            Some(&last) => self.dependent.push(like(last)),
            None => self.independent.repeat(like),
        }
        self.wanted.extend_from_slice(&[true; RESULTS]);
        (self.calls, self.covers) = (self.calls + 1, self.covers + 1);
        first_result
    }

    pub fn site(&self, call: &Call) -> Site {
        let (first, site) = self.sites[self.sites.partition_point(|&(first, _)| first <= call.number) - 1];
        site.after(call.number - first)
    }

    /// In the program's order.
    pub fn all_calls(&self) -> Vec<Call> {
        let mut calls = Vec::with_capacity(self.calls);
        self.independent.nodes().for_each(|node| calls.extend_from_slice(&node.calls));
        calls.sort_by_key(|call| call.number);
        calls.extend_from_slice(&self.dependent);
        calls
    }

    /// Empties the window and keeps up to `bytes` of the room for its inputs.
    pub fn clear(&mut self, bytes: usize) {
        self.inputs.clear(bytes);
        self.imports.clear();
        self.independent.clear();
        self.dependent.clear();
        self.wanted.clear();
        self.sites.clear();
        (self.calls, self.covers) = (0, 0);
    }
}
