//! Runs one window, level by level. Nodes for the device are staged, and run together only when
//! the host needs one of their results, so a chain of launches makes one round trip.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::time::Instant;

use super::node::WindowNode;
use super::values::Values;
use super::{Failure, Import, Site, Slab, Window};
use crate::cuda::{Device, Fetch};
use crate::gmp::Calculator;
use crate::ir::{Call, IntRef, Node, Op, Selection, ValueId, Widths};
use crate::os::Interrupt;
use crate::os::settings::SETTINGS;
use crate::plan::{self, Facts, Levels, Notes, Program, cost};
use crate::report::{Route, Statistics};
use crate::runtime::Runtime;
use crate::runtime::accelerator::Offer;
use crate::runtime::executor::{self, Placed};

/// An inversion into a reused temporary ends in a choice between the inverse and the temporary's last
/// value, which would chain a loop's iterations. Waiting for the choice cuts that link, but costs a
/// pass over the window, so it is done only this often.
const CHOICE_ROUNDS: usize = 3;

pub struct Finished {
    /// It has every wanted result.
    pub slab: Slab,
    /// Each thread's first call that failed, and the failure behind it.
    pub failures: Vec<(Site, Arc<Failure>)>,
    pub device_calls: usize,
}

pub struct Execution<'a> {
    pub runtime: &'static Runtime,
    pub window: &'a Window,
    pub finished_calls: &'a AtomicUsize,
    pub values: Values<'a>,
    pub calculator: Calculator,
    pub interrupt: Interrupt,
    /// By thread.
    pub failures: BTreeMap<u32, (Call, Arc<Failure>)>,
    pub device_calls: usize,
    staged: Option<(&'static Device, Vec<Node>)>,
    notes: Notes,
}

pub fn run(runtime: &'static Runtime, window: &Window, finished_calls: &AtomicUsize) -> Finished {
    let (values, (staged, notes, failures)) = (Values::new(window, &window.dependent), Default::default());
    let (calculator, interrupt) = (Calculator::new(), Interrupt::current());
    let mut run = Execution {
        runtime,
        window,
        finished_calls,
        values,
        calculator,
        interrupt,
        staged,
        notes,
        failures,
        device_calls: 0,
    };
    if window.dependent.is_empty() {
        run.nodes(window.independent.nodes().cloned().collect());
        run.run_staged();
    } else {
        run.graph();
    }
    let mut failures: Vec<_> = run.failures.into_values().collect();
    failures.sort_by_key(|(call, _)| call.number);
    let failures = failures.into_iter().map(|(call, failure)| (window.site(&call), failure)).collect();
    Finished { slab: run.values.slab, failures, device_calls: run.device_calls }
}

impl<'a> Execution<'a> {
    /// Plans and runs calls that depend on each other.
    fn graph(&mut self) {
        let mut missing = self.import(self.window.imports.iter().collect());
        let recorded = self.window.all_calls();
        let (mut calls, count) = plan::rewrite(&recorded, &self.values);
        if calls != recorded {
            self.values.count_readers(&calls, count);
        }
        drop(recorded);
        // A round runs what it can, and leaves what waits for an import or an open choice to the next.
        for round in 0.. {
            let is_late = |call: &Call| round < CHOICE_ROUNDS && self.values.is_open_choice(call);
            let levels = Levels::new(calls, count, missing.iter().map(|import| import.value), is_late);
            levels.early().for_each(|level| self.level(level));
            self.run_staged();
            calls = levels.into_late();
            if calls.is_empty() {
                break;
            }
            missing.iter().for_each(|import| _ = import.slab.wait());
            missing = self.import(missing);
            calls.iter_mut().for_each(|call| self.values.settle_choice(call));
        }
    }

    /// Takes in the imports that have arrived, and returns the others.
    fn import(&mut self, imports: Vec<&'a Import>) -> Vec<&'a Import> {
        let (arrived, missing): (Vec<_>, Vec<_>) = imports.into_iter().partition(|it| it.outcome().is_some());
        let slab = &mut self.values.slab;
        slab.insert_copies(
            arrived.iter().filter_map(|import| Some((import.value.index(), import.outcome()?))),
        );
        missing.iter().for_each(|import| slab.expect(import.value.index(), import.bits));
        missing
    }

    fn level(&mut self, level: &[Call]) {
        if let Some(route) = self.runtime.accelerator.rules_out(|| self.best_offer(level)) {
            let mut statistics = Statistics::default();
            statistics.add(route, self.entries(level.iter()));
            return self.run_on_host(level, statistics);
        }
        let nodes = plan::sort(level.iter().copied(), &self.values);
        // What wide rows make is expected to be wide.
        let has_wide = self.staged.iter().flat_map(|(_, staged)| staged).any(Node::is_beyond_its_kernel);
        let is_too_wide = |node: &&Node| node.class.is_none() || node.is_beyond_its_kernel() && !has_wide;
        let mut too_wide = nodes.iter().filter(is_too_wide).flat_map(|node| &node.calls);
        if too_wide.any(|call| self.values.reads_from_device(call)) {
            // Bounds grow faster than numbers do: the true sizes may fit a kernel.
            self.run_staged();
            return self.level(level);
        }
        self.nodes(nodes);
    }

    /// Places nodes that do not depend on each other. Those that stay on the host run there together.
    fn nodes(&mut self, nodes: Vec<Node>) {
        let (mut for_host, mut statistics) = (Vec::new(), Statistics::default());
        let best_offer = || {
            let calls = nodes.iter().map(|node| node.calls.len()).sum();
            self.offer(
                calls,
                nodes.iter().map(|node| node.work).sum(),
                nodes.iter().map(Node::download_bytes).sum(),
            )
        };
        let ruling = self.runtime.accelerator.rules_out(best_offer);
        let nodes = if ruling.is_none() { plan::split_by_sharing(nodes, &self.values) } else { nodes };
        for mut node in nodes {
            let (runtime, all) = (self.runtime, node.calls.len());
            node.hints.has_negative_exponent = ruling.is_none() && self.may_have_negative_exponent(&node);
            let executable = &mut WindowNode::new(self, &node);
            let Ok(placed) = match ruling.or(node.class.is_none().then_some(Route::NoKernel)) {
                Some(route) => Ok(Placed::Host(route, all)),
                None => runtime.place(executable),
            };
            match placed {
                Placed::Device(device, count) => {
                    node.hints = executable.hints(Some(device));
                    drop(node.split_off(all - count));
                    self.stage(device, node);
                }
                Placed::Host(route, count) => {
                    statistics.join(executor::count(executable, &Selection::Range(0..count), route));
                    for_host.extend_from_slice(&node.calls[..count]);
                }
                Placed::Finished => {}
            }
        }
        self.run_on_host(&for_host, statistics);
    }

    /// Of one that is still on the device, only the operations that may have made it are known.
    fn may_have_negative_exponent(&self, node: &Node) -> bool {
        let mut staged = self.staged.iter().flat_map(|(_, staged)| staged);
        let if_unknown = staged.any(|node| !node.op.is_natural(Default::default()));
        let is_negative =
            |call: &Call| self.values.number(call.operands[1]).map_or(if_unknown, |it| it.negative);
        node.op == Op::Powm && node.calls.iter().any(is_negative)
    }

    /// Counts no upload and no kernel. For a few cheap calls that settles it, more quickly than sorting them would.
    fn best_offer(&self, level: &[Call]) -> Offer {
        let (mut work, mut result_bits) = (0.0, 0);
        for call in level {
            let widths = self.values.operand_bits(call);
            work += cost::host_nanoseconds(call.op, widths);
            result_bits += call.op.result_bits(widths).iter().sum::<u64>();
        }
        self.offer(level.len(), work, result_bits / 8)
    }

    fn offer(&self, calls: usize, work: f64, bytes_moved: u64) -> Offer {
        Offer {
            on_host: self.runtime.host.nanoseconds(work, calls),
            overhead: cost::device_overhead(calls, bytes_moved, self.staged.is_some()),
        }
    }

    fn stage(&mut self, device: &'static Device, node: Node) {
        if !self.window.dependent.is_empty() {
            node.calls.iter().for_each(|call| self.values.expect_on_device(call));
        }
        self.staged.get_or_insert((device, Vec::new())).1.push(node);
    }

    pub fn has_staged(&self) -> bool {
        self.staged.is_some()
    }

    pub fn run_staged(&mut self) {
        if let Some((device, nodes)) = self.staged.take() {
            self.run_on_device(device, nodes);
        }
    }

    /// Runs the nodes as one program, or in halves if they take too much memory or time.
    fn run_on_device(&mut self, device: &'static Device, mut nodes: Vec<Node>) {
        let program = Program::new(&nodes, &self.values, &mut self.notes);
        if !device.suits(&program) && !matches!(nodes.as_slice(), [node] if node.calls.len() == 1) {
            drop(program);
            let later = plan::halve(&mut nodes);
            self.run_on_device(device, nodes);
            return self.run_on_device(device, later);
        }
        let fetch = if SETTINGS.verify > 0.0 { Fetch::All } else { Fetch::Kept };
        let (runtime, start) = (self.runtime, Instant::now());
        let (limbs, fetched) = match device.run(&program, &self.values, fetch) {
            Ok(download) => download,
            Err(error) => {
                for node in &nodes {
                    let Ok(()) =
                        runtime.fall_back(&mut WindowNode::new(self, node), node.calls.len(), error.clone());
                }
                return;
            }
        };
        let (time, mut statistics) = (start.elapsed(), Statistics::default());
        let mut declined = foldhash::HashSet::<ValueId>::default();
        let made = fetched.results(&program).filter_map(|(value, start, size)| {
            declined.extend(size.is_none().then_some(value));
            Some((value.index(), start, size?))
        });
        // Results far below their bounds must not keep all that room alive until they are delivered.
        if 4 * fetched.limbs_in_use(&program) < limbs.len() {
            let copies =
                made.map(|(index, start, size)| (index, Ok(IntRef::with_size(size, &limbs[start..]))));
            self.values.slab.insert_copies(copies);
        } else {
            self.values.slab.insert(limbs, made);
        }
        for node in &nodes {
            // Verification may have failed an operand for which the device had a number.
            let is_declined = |call: &Call| {
                call.results().any(|value| declined.contains(&value))
                    || self.values.inherited_failure(call).is_some()
            };
            let suspects = if declined.is_empty() && fetch == Fetch::Kept { 0 } else { node.calls.len() };
            let rows = (0..suspects).filter(|&row| is_declined(&node.calls[row])).collect();
            let Ok(counted) = runtime.complete(&mut WindowNode::new(self, node), node.calls.len(), rows);
            statistics.join(counted);
        }
        statistics.charge(time);
    }

    /// Runs what is staged, if the host needs any of it for these calls.
    pub fn fetch_operands(&mut self, calls: &[Call]) {
        if self.has_staged() && calls.iter().any(|call| self.values.reads_from_device(call)) {
            self.run_staged();
        }
    }

    /// The calls of several nodes share the host's threads.
    fn run_on_host(&mut self, calls: &[Call], statistics: Statistics) {
        self.fetch_operands(calls);
        statistics.time(|| self.compute(calls));
    }

    /// Calls as [`Statistics::add`] takes them. Their operands must not have been retired.
    pub fn entries<'c>(
        &'c self,
        calls: impl Iterator<Item = &'c Call>,
    ) -> impl Iterator<Item = (Op, impl FnOnce() -> Widths, usize)> {
        calls.map(|call| (call.op, || self.values.operand_bits(call), call.covers.into()))
    }
}
