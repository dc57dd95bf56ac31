//! The one executor. It places a node, has the host compute the rows that the device does not, verifies the
//! device's, and counts each row once for the report. A way in makes its nodes [`Executable`], and does this:
//!
//! 1. [`Runtime::place`] says where the rows go.
//! 2. For the host, [`compute`] finishes them.
//! 3. For the device, the way in launches them when it suits, and then calls [`Runtime::complete`], or
//!    [`Runtime::fall_back`] if the launch failed.

use std::ops::Range;

use super::accelerator::Placement;
use super::{Runtime, verify};
use crate::cuda::{self, Device, Kernel};
use crate::ir::{Selection, Shape};
use crate::plan::cost;
use crate::report::{Route, Statistics};

/// A node, one operation over a column of independent rows, that knows where its operands lie and where its
/// results go. The device always takes the first rows, so a `count` names those.
pub trait Executable {
    /// What ends the whole node. A row that fails is no such error.
    type Error;

    fn len(&self) -> usize;

    /// Adds the program's calls that the rows stand for.
    fn tally(&self, statistics: &mut Statistics, route: Route, rows: &Selection);

    /// What so many rows would take one core of the host, in nanoseconds.
    fn work(&self, count: usize) -> f64;

    /// What they would take the device, which may not have started. Copies count against the side that needs them.
    fn device_nanoseconds(&self, device: Option<&Device>, count: usize) -> f64;

    /// The kernels that they need, or why the device cannot take them.
    fn kernels(&self, device: &Device, count: usize) -> Result<Vec<Kernel>, Route>;

    /// That of the rows, if they are calls of one operation of the catalogue.
    fn shape(&self, _device: Option<&Device>, _count: usize) -> Option<Shape> {
        None
    }

    /// Sets that hint in their shape.
    fn want_stand_in(&mut self, _is_wanted: bool) {}

    /// Finishes the rows on the host, whatever the device has made of them.
    fn compute(&mut self, rows: &Selection) -> Result<(), Self::Error>;

    /// Finishes rows with the device's results.
    fn accept(&mut self, rows: Range<usize>);

    /// Finishes rows without results, since the settings demand a device that has failed.
    fn refuse(&mut self, count: usize, error: cuda::Error) -> Result<(), Self::Error>;

    /// Recomputes rows that the device has run, tells of those that it got wrong, and returns them.
    fn verify(&mut self, sample: &Selection) -> Result<Vec<usize>, Self::Error>;
}

/// Where the first so many rows of a node go. The others are finished.
pub enum Placed {
    Device(&'static Device, usize),
    Host(Route, usize),
    Finished,
}

impl Runtime {
    /// While the device gets ready for the node, the host takes a slice at a time from its end.
    pub(super) fn place<N: Executable>(&'static self, node: &mut N) -> Result<Placed, N::Error> {
        let mut count = node.len();
        while count > 0 {
            let placement = match self.placement(node, count) {
                late @ (Placement::NotYet | Placement::Host(Route::DeviceNotReady)) => {
                    self.stand_in(node, count).unwrap_or(late)
                }
                placement => placement,
            };
            match placement {
                Placement::Device(device) => return Ok(Placed::Device(device, count)),
                Placement::Host(route) => return Ok(Placed::Host(route, count)),
                Placement::Refused(error) => return node.refuse(count, error).map(|()| Placed::Finished),
                Placement::NotYet => {
                    let share =
                        (cost::HOST_SLICE / self.host_nanoseconds(node, count)).min(1.0) * count as f64;
                    let rest =
                        count.saturating_sub((share as usize + 1).next_multiple_of(self.host.threads()));
                    compute(node, &Selection::Range(rest..count), Route::DeviceNotReady)?;
                    count = rest;
                }
            }
        }
        Ok(Placed::Finished)
    }

    fn host_nanoseconds(&self, node: &impl Executable, count: usize) -> f64 {
        self.host.nanoseconds(node.work(count), count)
    }

    fn placement(&'static self, node: &impl Executable, count: usize) -> Placement {
        let saving = |device: Option<&Device>| {
            let on_device = device.map_or(1.0, Device::slowdown) * node.device_nanoseconds(device, count);
            self.host_nanoseconds(node, count) - on_device
        };
        self.accelerator.place(node.work(count) / count as f64, saving, |device| node.kernels(device, count))
    }

    /// Places rows whose own kernel is not ready with one that compiles sooner, once that is.
    fn stand_in(&'static self, node: &mut impl Executable, count: usize) -> Option<Placement> {
        let device = self.accelerator.running()?;
        node.shape(Some(device), count).filter(|shape| device.suggests_stand_in(shape))?;
        node.want_stand_in(true);
        let placement = Some(self.placement(node, count)).filter(|it| matches!(it, Placement::Device(_)));
        node.want_stand_in(placement.is_some());
        placement
    }

    /// Finishes rows that the device has run: the host redoes those that it `declined`, in ascending order, and
    /// any that are found wrong. Returns the device's calls, to be charged with the time of the launch.
    pub(super) fn complete<N: Executable>(
        &self,
        node: &mut N,
        count: usize,
        declined: Vec<usize>,
    ) -> Result<Statistics, N::Error> {
        let mut statistics = Statistics::default();
        between(&declined, count)
            .for_each(|rows| node.tally(&mut statistics, Route::Device, &Selection::Range(rows)));
        let sample: Vec<_> =
            verify::sample(count).filter(|row| declined.binary_search(row).is_err()).collect();
        if !declined.is_empty() {
            compute(node, &Selection::List(declined.clone()), Route::Declined)?;
        }
        let mut redone = if sample.is_empty() { sample } else { node.verify(&Selection::List(sample))? };
        if !redone.is_empty() {
            node.compute(&Selection::List(redone.clone()))?;
        }
        redone.extend(declined);
        redone.sort_unstable();
        between(&redone, count).for_each(|rows| node.accept(rows));
        Ok(statistics)
    }

    /// Finishes rows whose launch has failed.
    pub(super) fn fall_back<N: Executable>(
        &self,
        node: &mut N,
        count: usize,
        error: cuda::Error,
    ) -> Result<(), N::Error> {
        match self.accelerator.fall_back(error) {
            Placement::Refused(error) => node.refuse(count, error),
            _ => compute(node, &Selection::Range(0..count), Route::NoDevice),
        }
    }
}

/// Finishes rows on the host, for the reason that `route` gives.
pub fn compute<N: Executable>(node: &mut N, rows: &Selection, route: Route) -> Result<(), N::Error> {
    count(node, rows, route).time(|| node.compute(rows))
}

/// Counts rows that are about to take a `route`. The caller charges their time.
pub fn count(node: &impl Executable, rows: &Selection, route: Route) -> Statistics {
    let mut statistics = Statistics::default();
    node.tally(&mut statistics, route, rows);
    statistics
}

/// The stretches of the first `count` rows that the ascending `gaps` leave.
fn between(gaps: &[usize], count: usize) -> impl Iterator<Item = Range<usize>> {
    let starts = [0].into_iter().chain(gaps.iter().map(|gap| gap + 1));
    starts
        .zip(gaps.iter().copied().chain([count]))
        .map(|(start, end)| start..end)
        .filter(|rows| !rows.is_empty())
}
