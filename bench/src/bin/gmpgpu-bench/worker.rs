//! The library reads its settings once, so each back end gets a process: a copy of this program that
//! answers requests, one line of JSON each, on its standard streams.

use std::io::{self, BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use clap::ValueEnum;
use gmpgpu_bench::batch::{Batch, Job};
use gmpgpu_bench::library::{Gmpgpu, Run};
use rayon::prelude::*;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::timing::{Effort, Series, median_run};
use crate::{costs, name_of};

/// A turn is long enough that most runs of a small batch find the caches and threads as the last left them.
const TURN: Duration = Duration::from_millis(5);
/// Long enough for `auto` to find a kernel worth loading, and to load it from the cache.
const SETTLING: Duration = Duration::from_secs(1);

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Backend {
    Auto,
    Host,
    Cuda,
}

impl Backend {
    /// Loads the library into this process, whose environment names the back end, and starts it.
    pub fn open(self) -> Result<(Gmpgpu, String)> {
        let gmpgpu = Gmpgpu::open(&std::env::current_exe()?.with_file_name(Gmpgpu::FILE))?;
        let description = gmpgpu.backend();
        let missing = self == Self::Cuda && !description.starts_with("cuda");
        ensure!(!missing, "found no usable GPU ({description}); try --backend host");
        Ok((gmpgpu, description))
    }

    /// Passes on a run that took place where a fixed back end promises.
    pub fn prove(self, run: Run) -> Result<Run> {
        let as_promised = match self {
            Self::Auto => true,
            Self::Host => run.device_share == 0.0,
            Self::Cuda => run.device_share == 1.0,
        };
        ensure!(as_promised, "`{}` ran {} of the calls on the device", name_of(&self), run.device_share);
        Ok(run)
    }
}

#[derive(Serialize, Deserialize)]
pub enum Request {
    /// Answered by the back end's description.
    Start,
    /// Makes the warm batch that `Settle` and `Turn` run. Answered by nothing.
    Load(Job),
    /// Answered by nothing, once the batch runs on the device or `SETTLING` has passed.
    Settle,
    /// Answered by the `Run`s of one `TURN`.
    Turn,
    /// Answered by the median `Run` of the batch as one call on vectors.
    OnVectors,
    /// Answered by a list of `costs::Cost`.
    Costs,
}

pub struct Worker {
    backend: Backend,
    pub description: String,
    child: Child,
    answers: BufReader<ChildStdout>,
}

impl Worker {
    pub fn start(backend: Backend) -> Result<Self> {
        let mut child = Command::new(std::env::current_exe()?)
            .args(["--worker", "--backend", &name_of(&backend)])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()?;
        let answers = BufReader::new(child.stdout.take().expect("it is piped"));
        let mut worker = Self { backend, description: String::new(), child, answers };
        worker.description = worker.ask(&Request::Start)?;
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

    pub fn load(&mut self, job: &Job) -> Result<()> {
        self.ask(&Request::Load(job.clone()))
    }
}

/// Each worker's median run of its batch. They take turns, so that a change in the machine's speed
/// affects all.
pub fn race(workers: &mut [&mut Worker], effort: Effort) -> Result<Vec<Run>> {
    let mut all = vec![Series::new(effort); workers.len()];
    while !all.iter().all(Series::is_complete) {
        for (worker, series) in workers.iter_mut().zip(&mut all).filter(|(_, series)| !series.is_complete()) {
            worker.ask::<Vec<Run>>(&Request::Turn)?.into_iter().for_each(|run| series.push(run));
        }
    }
    Ok(all.into_iter().map(Series::median).collect())
}

impl Drop for Worker {
    fn drop(&mut self) {
        // Waiting closes its input, which tells it to end.
        _ = self.child.wait();
    }
}

/// Fills the kernel cache, with a process for each operation and width.
pub fn compile_ahead(mut jobs: Vec<Job>) -> Result<()> {
    jobs.sort_by_key(|job| (job.operation, job.bits));
    let families = Vec::from_iter(jobs.chunk_by(|a, b| (a.operation, a.bits) == (b.operation, b.bits)));
    families.into_par_iter().with_max_len(1).try_for_each(|family| {
        let mut worker = Worker::start(Backend::Cuda)?;
        family.iter().try_for_each(|job| worker.load(job))
    })
}

pub fn serve(backend: Backend) -> Result<()> {
    let (gmpgpu, description) = backend.open()?;
    let mut batch = None;
    for line in io::stdin().lines() {
        let answer = match (serde_json::from_str(&line?)?, &mut batch) {
            (Request::Start, _) => Ok(json!(description)),
            (Request::Load(job), batch) => {
                *batch = None;
                Batch::warm(job, &gmpgpu).map(|warm| *batch = Some(warm)).map(|()| json!(()))
            }
            (Request::Settle, Some(batch)) => settle(&gmpgpu, batch).map(|()| json!(())),
            (Request::Turn, Some(batch)) => turn(&gmpgpu, backend, batch).map(|runs| json!(runs)),
            (Request::OnVectors, Some(batch)) => on_vectors(gmpgpu, backend, batch).map(|run| json!(run)),
            (Request::Settle | Request::Turn | Request::OnVectors, None) => bail!("no batch is loaded"),
            (Request::Costs, _) => costs::measure(gmpgpu).map(|costs| json!(costs)),
        };
        println!("{}", json!(answer.map_err(|error| format!("{error:#}"))));
    }
    Ok(())
}

/// `auto` loads a kernel only when it has seen enough work for it, and uses the host meanwhile.
fn settle(gmpgpu: &Gmpgpu, batch: &mut Batch) -> Result<()> {
    let start = Instant::now();
    while batch.run(gmpgpu)?.device_share < 0.5 && start.elapsed() < SETTLING {}
    Ok(())
}

fn on_vectors(gmpgpu: Gmpgpu, backend: Backend, batch: &Batch) -> Result<Run> {
    let vectors = batch.vectors(gmpgpu)?;
    median_run(|| backend.prove(batch.run_on(gmpgpu, &vectors)?))
}

fn turn(gmpgpu: &Gmpgpu, backend: Backend, batch: &mut Batch) -> Result<Vec<Run>> {
    let (mut runs, start) = (Vec::new(), Instant::now());
    while runs.is_empty() || start.elapsed() < TURN {
        runs.push(backend.prove(batch.run(gmpgpu)?)?);
    }
    Ok(runs)
}
