//! What the library does when CUDA is missing, short of memory, failing or wrong. Needs the emulator.
#![allow(unsafe_code)]

#[path = "../common/mod.rs"]
pub mod common;

mod child;
mod workloads;

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::{env, fs};

use rayon::prelude::*;
use tempfile::TempDir;

use child::{
    Child, FEW_SQUARES, FLOAT_AXPY, GROUPS, GROWING_VECTOR, LONG_CHAIN, LONG_POWERS, LOOSE_BOUNDS,
    MEGABYTES_OF_SQUARES, OUTER_PRODUCT, Outcome, POWER_PRODUCT, POWERS, PRIMES, SEEMINGLY_LONG_POWER,
    SHARED_POWERS, SHORT_CHAIN, TENSOR_POWERS, VECTOR_POWERS, VECTOR_SQUARES, WIDE_RESIDUES, ZERO_DIVISORS,
};

#[track_caller]
fn assert_ran_on_the_device(outcome: &Outcome) {
    assert!(outcome.passed() && outcome.warnings().is_empty(), "{outcome}");
    assert!(outcome.reported("device_calls") > 0 && outcome.calls_of("cuLaunchKernel") > 0, "{outcome}");
}

#[track_caller]
fn assert_coped(outcome: &Outcome) {
    assert!(outcome.passed() && outcome.warnings().len() <= 1, "{outcome}");
}

/// `auto` must give the same results, and `cuda` an error that mentions `cause`.
fn check_absence(cause: &str, deprive: impl Fn(Child) -> Child) {
    let auto = deprive(Child::new(POWERS, "auto")).run();
    assert_coped(&auto);
    assert!(auto.output.contains("host: ") && auto.reported("device_calls") == 0, "{auto}");

    let cuda = deprive(Child::new(FEW_SQUARES, "cuda")).run();
    assert!(cuda.device_error().is_some_and(|error| error.contains(cause)), "{cuda}");
    assert!(cuda.output.contains("none: "), "{cuda}");
}

#[test]
fn no_driver() {
    check_absence("driver", |child| child.without("cuda"));
}

#[test]
fn no_nvrtc() {
    check_absence("NVRTC", |child| child.with("GMPGPU_NVRTC", "/nonexistent").with_empty_cache());
}

#[test]
fn no_device() {
    check_absence("device", |child| child.with("CUDA_EMULATOR_DEVICES", 0));
}

#[test]
fn a_device_that_is_too_old() {
    check_absence("7.5", |child| child.with("CUDA_EMULATOR_ARCH", 70));
}

#[test]
fn an_ordinal_beyond_the_devices() {
    check_absence("GMPGPU_DEVICE", |child| child.with("GMPGPU_DEVICE", 1));
}

#[test]
fn the_ordinal_chooses_the_device() {
    let outcome =
        Child::new(FEW_SQUARES, "cuda").with("CUDA_EMULATOR_DEVICES", 3).with("GMPGPU_DEVICE", 2).run();
    assert_ran_on_the_device(&outcome);
    assert!(outcome.output.contains("cuda: Emulated GPU 2"), "{outcome}");
}

#[test]
fn the_host_back_end_never_loads_cuda() {
    let outcome = Child::new(POWERS, "host").run();
    assert!(outcome.passed() && outcome.trace.is_none(), "{outcome}");
}

#[test]
fn cached_kernels_need_no_nvrtc() {
    assert_ran_on_the_device(&Child::new(FEW_SQUARES, "cuda").run());
    assert_ran_on_the_device(&Child::new(FEW_SQUARES, "cuda").with("GMPGPU_NVRTC", "/nonexistent").run());
}

#[test]
fn a_kernel_that_compiles_sooner_stands_in_for_the_fastest() {
    // It outlives the test, so that the compiles that it holds can end.
    let gate = PathBuf::from(env::var_os("XDG_CACHE_HOME").unwrap()).join("tensor-gate");
    _ = fs::remove_file(&gate);
    // Each thread allows one compile.
    let child = |workload, backend| {
        Child::new(workload, backend).with("CUDA_EMULATOR_MULTIPROCESSORS", 1).with("GMPGPU_THREADS", 2)
    };
    let outcomes = [SHARED_POWERS, VECTOR_POWERS].map(|workload| {
        let early = child(workload, "auto").with_empty_cache().with("CUDA_EMULATOR_HOLD_ONLY", "powm_tensor");
        (child(workload, "cuda").run(), early.with("CUDA_EMULATOR_COMPILE_AFTER", gate.display()).run())
    });
    fs::write(gate, "").unwrap();
    for (usual, early) in outcomes {
        assert!(usual.has_launched("powm_tensor:run") && !usual.has_launched("powm_few:run"), "{usual}");
        assert_ran_on_the_device(&early);
        assert!(early.has_launched("powm_few:run"), "{early}");
    }
}

/// Runs `child` for each of its calls to the driver, failing that call alone, then all from it on.
fn fail_each_call(child: impl Fn() -> Child + Sync, check: impl Fn(&Outcome) + Sync) {
    // The first run fills the cache.
    let [_, sound] = [(); 2].map(|()| child().run());
    assert_ran_on_the_device(&sound);
    let calls = (1..).zip(sound.trace.unwrap().into_iter().filter(|call| call.starts_with("cu")));
    calls.par_bridge().for_each(|(position, _)| {
        for variable in ["CUDA_EMULATOR_FAIL_AT", "CUDA_EMULATOR_FAIL_FROM"] {
            check(&child().with(variable, position).run());
        }
    });
}

/// Runs `child` with an empty cache for each function of NVRTC's that it calls, failing that one.
fn fail_each_compiler_function(child: impl Fn() -> Child + Sync, check: impl Fn(&Outcome) + Sync) {
    let trace = child().with_empty_cache().run().trace.unwrap();
    let functions = BTreeSet::from_iter(trace.into_iter().filter(|call| call.starts_with("nvrtc")));
    assert!(functions.contains("nvrtcGetCUBIN"));
    functions
        .par_iter()
        .for_each(|it| check(&child().with_empty_cache().with("CUDA_EMULATOR_FAIL_NVRTC", it).run()));
}

#[test]
fn in_auto_any_failing_call_costs_at_most_one_warning() {
    fail_each_call(|| Child::new(POWERS, "auto"), assert_coped);
    fail_each_compiler_function(|| Child::new(POWERS, "auto"), assert_coped);
}

#[test]
fn in_cuda_any_failing_call_is_harmless_or_an_error_that_names_it() {
    let check = |outcome: &Outcome| {
        let is_clear =
            |error: &str| error.contains("CUDA_ERROR_UNKNOWN") || error.contains("NVRTC_ERROR_INTERNAL");
        assert!(outcome.passed() || outcome.device_error().is_some_and(is_clear), "{outcome}");
    };
    fail_each_call(|| Child::new(FEW_SQUARES, "cuda"), check);
    fail_each_compiler_function(|| Child::new(FEW_SQUARES, "cuda"), check);
}

#[test]
fn a_cap_on_memory_is_kept_by_splitting_the_work() {
    // The card holds no more than the cap, so a library that passed it would fail.
    let capped = Child::new(MEGABYTES_OF_SQUARES, "cuda").with("GMPGPU_MEMORY", "1M");
    let outcome = capped.with("CUDA_EMULATOR_MEMORY", 1 << 20).run();
    assert_ran_on_the_device(&outcome);
}

#[test]
fn wide_rows_take_turns_under_a_cap_and_go_to_the_host_if_not_even_one_fits() {
    let under = |bytes: usize| {
        let capped = Child::new(WIDE_RESIDUES, "cuda").with("GMPGPU_MEMORY", bytes);
        let outcome = capped.with("CUDA_EMULATOR_MEMORY", bytes).run();
        assert!(outcome.passed() && outcome.warnings().is_empty(), "{outcome}");
        ["device_calls", "host_calls", "launches"].map(|total| outcome.reported(total))
    };
    let [roomy, tight, too_tight] = [1 << 30, 1 << 20, 40_000].map(under);
    assert_eq!([&roomy[..2], &tight[..2], &too_tight[..2]], [[8, 0], [8, 0], [0, 8]]);
    assert!(tight[2] > 2 * roomy[2], "{tight:?} and {roomy:?}");
}

#[test]
fn a_wide_row_survives_any_launch_that_finds_no_memory() {
    let wide = || Child::new(WIDE_RESIDUES, "cuda");
    let trace = [(); 2].map(|()| wide().run().trace.unwrap())[1].clone();
    let launches = trace.iter().enumerate().filter(|(_, call)| *call == "cuLaunchKernel");
    assert!(launches.clone().count() > 20);
    // The first finds the operands, and has no smaller way.
    launches.skip(1).step_by(3).par_bridge().for_each(|(index, _)| {
        let failing = wide().with("CUDA_EMULATOR_FAIL_AT", index + 1).with("CUDA_EMULATOR_FAIL_WITH", 2);
        assert_ran_on_the_device(&failing.run());
    });
}

#[test]
fn in_auto_one_long_call_waits_for_the_device_and_the_compiler() {
    let outcome = Child::new(SEEMINGLY_LONG_POWER, "auto").with_empty_cache().run();
    assert!(outcome.passed() && outcome.calls_of("cuLaunchKernel") > 0, "{outcome}");
}

/// The slower the card, the less work it takes to reach the watchdog's limit.
fn beside_a_watchdog(workload: &str, kilohertz: u32) -> [Outcome; 2] {
    let slow = || Child::new(workload, "cuda").with("CUDA_EMULATOR_KILOHERTZ", kilohertz);
    [0, 1].map(|is_on| {
        slow().with("CUDA_EMULATOR_MULTIPROCESSORS", 1).with("CUDA_EMULATOR_WATCHDOG", is_on).run()
    })
}

#[test]
fn a_watchdog_splits_long_launches() {
    for (workload, kilohertz, launches) in [(PRIMES, 5000, [3, 5]), (OUTER_PRODUCT, 15, [3, 18])] {
        let outcomes = beside_a_watchdog(workload, kilohertz);
        outcomes.iter().for_each(assert_ran_on_the_device);
        let [free, watched] = outcomes.each_ref().map(|outcome| outcome.reported("launches"));
        assert!(free == launches[0] && watched >= launches[1], "{free} and {watched} launches");
        assert_eq!(outcomes[1].reported("host_calls"), 0, "{}", outcomes[1]);
    }
}

#[test]
fn a_call_that_would_outlast_a_watchdog_runs_on_the_host() {
    let [free, watched] = beside_a_watchdog(LONG_POWERS, 5000);
    let places = |outcome: &Outcome| {
        assert_ran_on_the_device(outcome);
        ["device_calls", "host_calls"].map(|total| outcome.reported(total))
    };
    assert_eq!([places(&free), places(&watched)], [[4, 0], [2, 2]]);
}

#[test]
fn a_grid_is_no_larger_than_the_cards_shared_memory_holds() {
    for (architecture, grid) in [(90, "# grid 4"), (86, "# grid 3")] {
        let child = Child::new(TENSOR_POWERS, "cuda").with("CUDA_EMULATOR_ARCH", architecture);
        let outcome =
            child.with("CUDA_EMULATOR_MULTIPROCESSORS", 1).with("CUDA_EMULATOR_TRACE_GRIDS", 1).run();
        assert_ran_on_the_device(&outcome);
        assert_eq!(outcome.calls_of(grid), 1, "{:?}", outcome.trace);
    }
}

#[test]
fn a_full_device_leaves_the_work_to_the_host() {
    let auto = Child::new(POWERS, "auto").with("CUDA_EMULATOR_MEMORY", 100).run();
    assert!(auto.passed() && matches!(auto.warnings()[..], [only] if only.contains("memory")), "{auto}");
    let cuda = Child::new(FEW_SQUARES, "cuda").with("GMPGPU_MEMORY", 100).run();
    assert!(cuda.device_error().is_some_and(|error| error.contains("memory")), "{cuda}");
}

#[test]
fn verification_reports_a_flipped_bit_and_nothing_else() {
    for (workload, operation) in [(POWERS, "powm"), (VECTOR_SQUARES, "mul on vectors, element 0")] {
        let verified = || Child::new(workload, "cuda").with("GMPGPU_VERIFY", 1);
        let sound = verified().run();
        assert_ran_on_the_device(&sound);
        assert_eq!(sound.reported("verified"), sound.reported("device_calls"));

        let flipped = verified().with("CUDA_EMULATOR_FLIP_BIT", 1).run();
        assert!(flipped.passed() && flipped.reported("mismatches") > 0, "{flipped}");
        assert!(flipped.warnings().iter().any(|warning| warning.contains(operation)), "{flipped}");
    }
}

#[test]
fn verification_recomputes_groups() {
    let outcome = Child::new(GROUPS, "cuda").with("GMPGPU_VERIFY", 1).with("CUDA_EMULATOR_FLIP_BIT", 1).run();
    let is_named = |name| outcome.warnings().iter().any(|warning| warning.contains(name));
    assert!(outcome.passed() && is_named("a sum by group") && is_named("a product by group"), "{outcome}");
}

#[test]
fn verification_recomputes_sums_of_products() {
    let outcome = Child::new(FLOAT_AXPY, "cuda").with("GMPGPU_VERIFY", 1).run();
    assert_ran_on_the_device(&outcome);
    let totals = ["verified", "mismatches", "device_calls"].map(|total| outcome.reported(total));
    assert_eq!(totals, [2, 0, 4], "{outcome}");
}

#[test]
fn a_failing_call_is_harmless_or_loses_the_vectors_and_says_why() {
    // `auto` uses only the kernels that `cuda` has left in the cache.
    for (workload, backend) in
        [(VECTOR_SQUARES, "cuda"), (VECTOR_SQUARES, "auto"), (SHORT_CHAIN, "cuda"), (GROUPS, "cuda")]
    {
        let losses = AtomicUsize::new(0);
        fail_each_call(
            || Child::new(workload, backend),
            |outcome| {
                assert_coped(outcome);
                assert!(
                    outcome.device_error().is_none_or(|error| error.contains("CUDA_ERROR_UNKNOWN")),
                    "{outcome}"
                );
                losses.fetch_add(usize::from(outcome.output.contains("lost with its device")), Relaxed);
            },
        );
        assert!(losses.into_inner() > 0);
    }
}

#[test]
fn without_a_device_vectors_live_on_the_host_unless_cuda_is_demanded() {
    let [auto, cuda] =
        ["auto", "cuda"].map(|backend| Child::new(VECTOR_SQUARES, backend).without("cuda").run());
    assert!(auto.passed() && auto.device_error().is_none() && auto.reported("host_calls") > 0, "{auto}");
    assert!(cuda.passed() && cuda.device_error().is_some_and(|error| error.contains("driver")), "{cuda}");
}

#[test]
fn a_vector_that_outgrows_the_device_fails_only_that_call() {
    for (limit, backend) in
        [("GMPGPU_MEMORY", "cuda"), ("GMPGPU_MEMORY", "auto"), ("CUDA_EMULATOR_MEMORY", "auto")]
    {
        let outcome = Child::new(GROWING_VECTOR, backend).with(limit, 1 << 20).run();
        assert_ran_on_the_device(&outcome);
        assert!(outcome.output.contains("refused: gmpgpu_vec_mul_2exp: the work needs"), "{outcome}");
        assert_eq!(outcome.reported("host_calls"), 0, "{outcome}");
    }
}

#[test]
fn a_product_of_powers_that_lacks_memory_goes_in_parts() {
    let launches = |memory| {
        let child = Child::new(POWER_PRODUCT, "cuda").with("CUDA_EMULATOR_MULTIPROCESSORS", 1);
        let outcome = child.with("GMPGPU_MEMORY", memory).run();
        assert_ran_on_the_device(&outcome);
        outcome.calls_of("cuLaunchKernel")
    };
    assert!(launches("1M") > launches("1G"));
}

#[test]
fn a_vector_call_that_cannot_fail_is_one_launch_and_no_wait() {
    let outcome = Child::new(LONG_CHAIN, "cuda").run();
    assert_ran_on_the_device(&outcome);
    assert_eq!(outcome.reported("device_calls"), 1 + 1200 * 10, "{outcome}");
    let [launches, waits] = ["cuLaunchKernel", "cuStreamSynchronize"].map(|call| outcome.calls_of(call));
    assert!((1200..1230).contains(&launches) && waits < 40, "{launches} launches and {waits} waits");
}

#[test]
fn loose_bounds_do_not_use_up_the_memory() {
    assert_ran_on_the_device(&Child::new(LOOSE_BOUNDS, "cuda").with("GMPGPU_MEMORY", "1M").run());
}

/// Each of the vectors in the division takes 5 MB.
#[test]
fn only_the_declined_elements_of_a_vector_travel() {
    let outcome = Child::new(ZERO_DIVISORS, "cuda").with("CUDA_EMULATOR_TRACE_BYTES", 1).run();
    assert_ran_on_the_device(&outcome);
    assert_eq!(outcome.reported("host_calls"), 3, "{outcome}");
    assert!((400_000..500_000).contains(&outcome.bytes_copied()), "{} bytes", outcome.bytes_copied());
}

#[test]
fn the_host_computes_vectors_until_their_kernel_is_worth_compiling_and_ready() {
    let brief = Child::new(VECTOR_SQUARES, "auto").with_empty_cache().run();
    assert!(brief.passed() && brief.warnings().is_empty() && brief.reported("host_calls") == 10, "{brief}");
    assert_eq!(brief.calls_of("nvrtcCompileProgram"), 0);

    let long = Child::new(VECTOR_POWERS, "auto").with_empty_cache().run();
    assert_ran_on_the_device(&long);
    let [on_host, on_device] = ["host_calls", "device_calls"].map(|total| long.reported(total));
    assert!(on_host > 0 && (on_host + on_device) % 1200 == 0, "{long}");
}

#[test]
fn a_damaged_or_unwritable_cache_only_costs_a_compile() {
    let home = TempDir::new().unwrap();
    let compiles = || {
        let outcome = Child::new(FEW_SQUARES, "cuda").with_cache(home.path()).run();
        assert_ran_on_the_device(&outcome);
        outcome.calls_of("nvrtcCompileProgram")
    };
    let kernels = compiles();
    assert!(kernels > 0);
    assert_eq!(compiles(), 0);

    let cache = home.path().join("gmpgpu");
    let damages: [fn(&mut Vec<u8>); 3] =
        [|bytes| bytes.truncate(bytes.len() / 2), Vec::clear, |bytes| bytes[2000] ^= 1];
    for damage in damages {
        for file in fs::read_dir(&cache).unwrap().map(|entry| entry.unwrap().path()) {
            let mut bytes = fs::read(&file).unwrap();
            damage(&mut bytes);
            fs::write(file, bytes).unwrap();
        }
        assert_eq!(compiles(), kernels);
        assert_eq!(compiles(), 0);
    }

    // A file in the folder's place stops even root.
    fs::remove_dir_all(&cache).unwrap();
    fs::write(&cache, "").unwrap();
    assert_eq!(compiles(), kernels);
}
