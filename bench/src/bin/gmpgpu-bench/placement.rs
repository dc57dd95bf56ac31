//! Whether the cost model chooses well: `auto` beside `host` and `cuda`, over a ladder of batch sizes.

use anyhow::Result;
use clap::ValueEnum;
use gmpgpu_bench::batch::{Job, Operation};

use crate::table::{Table, figure, percent};
use crate::worker::{Backend, Request, Worker};
use crate::{Options, chosen, name_of};

/// A back end leaves a ladder once it is this many times behind, unless it is still quick to time: the
/// device starts far behind and catches up.
const HOPELESS: f64 = 10.0;
const QUICK_SECONDS: f64 = 0.1;
/// When `auto` is further behind `cuda` than this, its kernel may not be loaded yet.
const NOISE: f64 = 1.1;

pub fn jobs(options: &Options) -> Vec<Job> {
    let counts = Vec::from_iter((0..=9).map(|power| 4usize.pow(power)));
    let operations = chosen(&options.operations, Operation::value_variants());
    operations.into_iter().flat_map(|operation| options.grid(operation, &[1024, 4096], &counts)).collect()
}

pub fn run(jobs: &[Job], backend: Backend) -> Result<Table> {
    let mut auto = Worker::start(Backend::Auto)?;
    let cuda = (backend == Backend::Cuda).then(|| Worker::start(Backend::Cuda)).transpose()?;
    let mut rivals = [Some(Worker::start(Backend::Host)?), cuda];
    let mut table = Table::new(
        &format!("Microseconds for one batch, end to end, with auto on {}", auto.description),
        &["operation", "bits", "count", "host_us", "cuda_us", "auto_us", "auto_device_%", "auto_x_better"],
    );
    let mut worst: f64 = 0.0;
    for ladder in jobs.chunk_by(|a, b| (a.operation, a.bits) == (b.operation, b.bits) && a.count < b.count) {
        let mut racing = rivals.each_mut().map(Option::as_mut);
        for job in ladder {
            let mut times = [None; 2];
            for (rival, time) in racing.iter_mut().zip(&mut times) {
                *time = rival.as_mut().map(|rival| rival.time(job)).transpose()?.map(|run| run.seconds);
            }
            let better = times.into_iter().flatten().fold(f64::INFINITY, f64::min);
            for (rival, time) in racing.iter_mut().zip(times) {
                rival.take_if(|_| time > Some((HOPELESS * better).max(QUICK_SECONDS)));
            }
            let mut run = auto.time(job)?;
            let [_, cuda_time] = times;
            if cuda_time == Some(better) && run.device_share < 1.0 && run.seconds > NOISE * better {
                auto.ask::<()>(&Request::Settle(job.clone()))?;
                run = auto.time(job)?;
            }
            worst = worst.max(run.seconds / better);
            let [host_us, cuda_us] = times.map(|time| figure(time.map(|seconds| 1e6 * seconds)));
            table.push([
                name_of(&job.operation),
                job.bits.to_string(),
                job.count.to_string(),
                host_us,
                cuda_us,
                figure(1e6 * run.seconds),
                percent(run.device_share),
                figure(run.seconds / better),
            ]);
        }
    }
    println!("\nAt worst, auto takes {} times as long as the better back end.", figure(worst));
    Ok(table)
}
