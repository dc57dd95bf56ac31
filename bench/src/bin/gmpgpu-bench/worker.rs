//! The library reads its settings once, so each back end gets a process: a copy of this program that
//! answers requests, one line of JSON each, on its standard streams.

use std::io::{self, BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use clap::ValueEnum;
use gmpgpu_bench::batch::{Batch, Job, Run};
use gmpgpu_bench::library::Gmpgpu;
use rayon::prelude::*;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::{costs, name_of};

/// A median needs this many runs and seconds, unless the runs have taken `PATIENCE` seconds already.
const LEAST_RUNS: usize = 7;
const LEAST_SECONDS: f64 = 0.04;
const PATIENCE: f64 = 0.25;
/// Long enough for `auto` to find a kernel worth loading, and to load it from the cache.
const SETTLING: Duration = Duration::from_secs(1);

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Backend {
    Auto,
    Host,
    Cuda,
}

#[derive(Serialize, Deserialize)]
pub enum Request {
    /// Answered by the back end's description.
    Start,
    /// Answered by a `Run`.
    WarmUp(Job),
    /// Answered by nothing, once the job runs on the device or `SETTLING` has passed.
    Settle(Job),
    /// Answered by the median `Run`.
    Time(Job),
    /// Answered by a list of `costs::Cost`.
    Costs,
}

pub struct Worker {
    pub backend: Backend,
    pub description: String,
    child: Child,
    answers: BufReader<ChildStdout>,
}

impl Worker {
    pub fn start(backend: Backend) -> Result<Self> {
        let mut child = Command::new(std::env::current_exe()?)
            .arg("--worker")
            .env("GMPGPU_BACKEND", name_of(&backend))
            .env("GMPGPU_THREADS", rayon::current_num_threads().to_string())
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()?;
        let answers = BufReader::new(child.stdout.take().expect("it is piped"));
        let mut worker = Self { backend, description: String::new(), child, answers };
        worker.description = worker.ask(&Request::Start)?;
        let missing = backend == Backend::Cuda && !worker.description.starts_with("cuda");
        ensure!(!missing, "found no usable GPU ({}); try --backend host", worker.description);
        Ok(worker)
    }

    pub fn ask<T: DeserializeOwned>(&mut self, request: &Request) -> Result<T> {
        writeln!(self.child.stdin.as_ref().expect("it is piped"), "{}", json!(request))?;
        let mut answer = String::new();
        if self.answers.read_line(&mut answer)? == 0 {
            bail!("the process for `{}` ended with {}", name_of(&self.backend), self.child.wait()?);
        }
        let answer: Result<T, String> = serde_json::from_str(&answer)?;
        answer.map_err(anyhow::Error::msg).with_context(|| format!("in `{}`", name_of(&self.backend)))
    }

    /// The median run of `job`, proven to have run where a fixed back end promises.
    pub fn time(&mut self, job: &Job) -> Result<Run> {
        if self.backend != Backend::Host {
            self.ask::<Run>(&Request::WarmUp(job.clone()))?;
        }
        let run: Run = self.ask(&Request::Time(job.clone()))?;
        let as_promised = match self.backend {
            Backend::Auto => true,
            Backend::Host => run.device_share == 0.0,
            Backend::Cuda => run.device_share == 1.0,
        };
        ensure!(
            as_promised,
            "`{}` ran {} of {job:?} on the device",
            name_of(&self.backend),
            run.device_share
        );
        Ok(run)
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        // Waiting closes its input, which tells it to end.
        _ = self.child.wait();
    }
}

/// Fills the kernel cache, with a process for each operation and width.
pub fn compile_ahead<'a>(jobs: impl Iterator<Item = &'a Job>) -> Result<()> {
    let mut jobs = Vec::from_iter(jobs);
    jobs.sort_by_key(|job| (job.operation, job.bits));
    let families = Vec::from_iter(jobs.chunk_by(|a, b| (a.operation, a.bits) == (b.operation, b.bits)));
    families.into_par_iter().with_max_len(1).try_for_each(|family| {
        let mut worker = Worker::start(Backend::Cuda)?;
        family.iter().try_for_each(|&job| worker.ask::<Run>(&Request::WarmUp(job.clone())).map(drop))
    })
}

pub fn serve() -> Result<()> {
    let gmpgpu = Gmpgpu::open(&std::env::current_exe()?.with_file_name(Gmpgpu::FILE))?;
    for line in io::stdin().lines() {
        let answer = match serde_json::from_str(&line?)? {
            Request::Start => Ok(json!(gmpgpu.backend())),
            Request::WarmUp(job) => warm_up(&gmpgpu, job).map(|run| json!(run)),
            Request::Settle(job) => settle(&gmpgpu, job).map(|()| json!(())),
            Request::Time(job) => median_run(&gmpgpu, job).map(|run| json!(run)),
            Request::Costs => costs::measure(gmpgpu).map(|costs| json!(costs)),
        };
        println!("{}", json!(answer.map_err(|error| format!("{error:#}"))));
    }
    Ok(())
}

/// Short exponents reach the job's kernel and buffers in a fraction of its time.
fn warm_up(gmpgpu: &Gmpgpu, job: Job) -> Result<Run> {
    Batch::new(Job { exponent_bits: 4, ..job }).run(gmpgpu)
}

/// `auto` loads a kernel only when it has seen enough work for it, and uses the host meanwhile.
fn settle(gmpgpu: &Gmpgpu, job: Job) -> Result<()> {
    let (mut batch, start) = (Batch::new(job), Instant::now());
    while batch.run(gmpgpu)?.device_share < 0.5 && start.elapsed() < SETTLING {}
    Ok(())
}

fn median_run(gmpgpu: &Gmpgpu, job: Job) -> Result<Run> {
    let mut batch = Batch::new(job);
    let (mut runs, mut start, mut most_on_device) = (Vec::new(), Instant::now(), None);
    loop {
        let run = batch.run(gmpgpu)?;
        // A kernel can still arrive: start again whenever more of the work moves to the device.
        if run.device_share > *most_on_device.get_or_insert(run.device_share) + 0.25 {
            (runs, start, most_on_device) = (Vec::new(), Instant::now(), Some(run.device_share));
        }
        runs.push(run);
        let spent = start.elapsed().as_secs_f64().max(run.seconds);
        if spent >= if runs.len() < LEAST_RUNS { PATIENCE } else { LEAST_SECONDS } {
            return Ok(median(runs, |run| run.seconds));
        }
    }
}

/// The lower of the middle two, since a first run is often slow.
pub fn median<T>(mut values: Vec<T>, key: impl Fn(&T) -> f64) -> T {
    values.sort_by(|a, b| key(a).total_cmp(&key(b)));
    values.swap_remove((values.len() - 1) / 2)
}
