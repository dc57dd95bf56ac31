//! Criterion's view of the host-side costs. Run it with `make bench`, which builds the library first.

use std::time::Duration;

use criterion::{Criterion, SamplingMode, Throughput};
use gmpgpu_bench::library::Gmpgpu;
use gmpgpu_bench::{calls, costs};

fn main() -> anyhow::Result<()> {
    // No other thread exists yet.
    unsafe {
        std::env::set_var("GMPGPU_BACKEND", "host");
        std::env::set_var("GMPGPU_THREADS", std::thread::available_parallelism()?.to_string());
    }
    // Cargo puts its output folder on the library path.
    let gmpgpu = Gmpgpu::open(Gmpgpu::FILE.as_ref())?;

    let mut criterion = Criterion::default()
        .warm_up_time(Duration::from_millis(300))
        .measurement_time(Duration::from_secs(1))
        .sample_size(20)
        .configure_from_args();
    let all = [
        calls::with_nothing_pending(gmpgpu)?,
        calls::with_others_pending(gmpgpu)?,
        costs::of_the_queue(gmpgpu),
    ];
    for comparison in all.into_iter().flatten() {
        let mut group = criterion.benchmark_group(&comparison.name);
        group.throughput(Throughput::Elements(comparison.calls_per_round as u64));
        group.sampling_mode(SamplingMode::Flat);
        let sides = [("gmpgpu", comparison.gmpgpu), (comparison.baseline_name, comparison.baseline)];
        for (name, mut round) in
            sides.into_iter().chain(comparison.past_the_entry.map(|round| ("past the entry", round)))
        {
            let mut time = |rounds| Duration::from_secs_f64((0..rounds).map(|_| round().unwrap()).sum());
            group.bench_function(name, |bencher| bencher.iter_custom(&mut time));
        }
        group.finish();
    }
    criterion.final_summary();
    Ok(())
}
