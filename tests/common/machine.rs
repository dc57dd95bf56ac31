//! Runs a program of GMP calls through the library, and knows at each step what every variable must hold.
//! A flush checks all of them, its own status, and under `cuda` that the device did the work.

use std::collections::HashMap;
use std::ffi::c_int;
use std::rc::Rc;
use std::sync::{Mutex, MutexGuard, PoisonError};

use num_bigint::BigInt;
use num_traits::Zero;

use super::backend_is_cuda;
use super::library::{self, ERROR_DEVICE, ERROR_DOMAIN, GMPGPU, Mpz, OK, Stats, Way};
use super::operations::{
    Call, Operation, as_passed, is_operand, is_result, is_word, low_word, suits_a_kernel,
};

/// What is known of a variable's value.
#[derive(Clone, Default)]
pub struct Known {
    pub value: BigInt,
    /// The call that it is pending on, if any.
    origin: Option<Rc<Call>>,
    /// Computed from a failure, and not flushed yet.
    pub failed: bool,
    /// Computed from a call that may run on the host, which its dependants may follow there.
    excused: bool,
    /// How many calls a rewrite may merge with its reader, and so take to the host with that.
    mergeable: u64,
    /// Only a read delivers it.
    deferred: bool,
}

impl Known {
    fn ready(value: BigInt) -> Self {
        Known { value, ..Known::default() }
    }

    fn check(&self, actual: &BigInt) {
        let origin = || self.origin.as_ref().map_or("a ready value".into(), |call| call.to_string());
        assert!(*actual == self.value, "{}\nis {actual:#x}\nnot {:#x}", origin(), self.value);
    }
}

pub type Variable = usize;

/// The calls since the last flush.
#[derive(Clone, Copy, Default)]
struct Tally {
    calls: u64,
    excused: u64,
    failed: u64,
    /// Deferred calls on pending values. If the bound on a result has outgrown the queue, GMP makes it uncounted.
    may_be_plain: u64,
}

pub struct Machine {
    numbers: Vec<Mpz>,
    known: Vec<Known>,
    ints: Vec<(Box<c_int>, Known)>,
    /// Large batches repeat their calls, so that the oracles need not keep up with a GPU.
    oracle: HashMap<(&'static str, Vec<BigInt>), Rc<Call>>,
    tally: Tally,
    stats: Stats,
    /// The queue and its statistics belong to the whole process, so tests take turns.
    _turn: MutexGuard<'static, ()>,
}

impl Machine {
    pub fn take_turn() -> Self {
        static TURN: Mutex<()> = Mutex::new(());
        Machine {
            _turn: TURN.lock().unwrap_or_else(PoisonError::into_inner),
            numbers: Vec::new(),
            known: Vec::new(),
            ints: Vec::new(),
            oracle: HashMap::new(),
            tally: Tally::default(),
            stats: library::stats(),
        }
    }

    pub fn known(&self, variable: Variable) -> &Known {
        &self.known[variable]
    }

    pub fn variable(&mut self, value: &BigInt) -> Variable {
        self.numbers.push(Mpz::new(&GMPGPU, value));
        self.known.push(Known::ready(value.clone()));
        self.known.len() - 1
    }

    pub fn overwrite(&mut self, variable: Variable, value: &BigInt) {
        self.numbers[variable].set(value);
        self.known[variable] = Known::ready(value.clone());
    }

    /// Clears the variable, frees its struct, and starts it anew at another address.
    pub fn replace(&mut self, variable: Variable, value: &BigInt) {
        self.numbers[variable] = Mpz::new(&GMPGPU, value);
        self.known[variable] = Known::ready(value.clone());
    }

    pub fn swap(&mut self, x: Variable, y: Variable) {
        let [first, second] = self.numbers.get_disjoint_mut([x, y]).expect("two variables");
        first.swap(second);
        self.known.swap(x, y);
    }

    /// Checks one variable with a plain call. A failed one would raise SIGFPE.
    pub fn read(&mut self, variable: Variable) {
        let value = self.numbers[variable].read();
        self.known[variable].check(&value);
        self.known[variable] = Known::ready(value);
    }

    /// Whether the call is defined: its results are distinct variables, and its operands in its domain.
    pub fn is_defined(&self, operation: &Operation, variables: &[Variable]) -> bool {
        let parameters = || operation.parameters.chars().zip(variables);
        let results: Vec<_> = parameters().filter(|&(letter, _)| is_result(letter)).map(|(_, x)| x).collect();
        let operands = parameters().filter(|&(letter, _)| is_operand(letter));
        let operands: Vec<_> = operands.map(|(letter, &x)| as_passed(letter, &self.known[x].value)).collect();
        let mut confined = operands.clone();
        (operation.confine)(&mut confined);
        confined == operands && (1..results.len()).all(|i| !results[..i].contains(&results[i]))
    }

    /// Queues a call, with a variable for every parameter but an `int *`. For a word, the
    /// variable only supplies the low bits of its value.
    pub fn call(&mut self, operation: &'static Operation, variables: &[Variable]) {
        self.call_by(Way::Queued, operation, variables);
    }

    /// A call that would raise SIGFPE is queued instead, as is one that cannot be deferred.
    pub fn call_by(&mut self, way: Way, operation: &'static Operation, variables: &[Variable]) {
        let parameters: Vec<_> = operation.parameters.chars().zip(variables.iter().copied()).collect();
        let (mut arguments, mut operands) = (Vec::new(), Vec::new());
        for &(letter, variable) in &parameters {
            let known = &self.known[variable];
            if is_word(letter) {
                arguments.push(low_word(&known.value) as usize);
                operands.push((letter, Known::ready(as_passed(letter, &known.value))));
            } else {
                arguments.push(self.numbers[variable].address());
                operands.extend(is_operand(letter).then(|| (letter, known.clone())));
            }
        }
        let before = self.tally;
        let may_fail = operands.iter().any(|(letter, known)| *letter == 'e' && known.value < BigInt::ZERO);
        let reads_pending = operands.iter().any(|(_, known)| known.origin.is_some());
        let results = self.predict(operation, operands);
        let is_safe = !may_fail && self.tally.failed == before.failed;
        let has_way = way != Way::Queued && GMPGPU.has(&Way::Deferred.symbol("mpz", operation.name));
        let way = if is_safe && has_way { way } else { Way::Queued };
        if way == Way::Plain {
            self.tally = before;
        }
        self.tally.may_be_plain += u64::from(way == Way::Deferred && reads_pending);
        let mut results = results.map(|known| Known { deferred: way == Way::Deferred, ..known });
        for (_, variable) in parameters.into_iter().filter(|&(letter, _)| is_result(letter)) {
            self.known[variable] = results.next().unwrap();
        }
        if operation.parameters.ends_with('i') {
            self.ints.push((Box::new(c_int::MIN), results.next().unwrap()));
            arguments.push(&raw mut *self.ints.last_mut().unwrap().0 as usize);
        }
        unsafe { GMPGPU.call(&way.symbol("mpz", operation.name), &arguments) };
    }

    fn predict(
        &mut self,
        operation: &'static Operation,
        operands: Vec<(char, Known)>,
    ) -> impl Iterator<Item = Known> + use<> {
        let key = (operation.name, operands.iter().map(|(_, known)| known.value.clone()).collect());
        let new_call = |(_, values): &(_, Vec<BigInt>)| Rc::new(Call::new(operation, values.clone()));
        let call = self.oracle.entry(key).or_insert_with_key(new_call).clone();

        // The old destination of `invert` matters only where it is kept, and never to the int.
        let (old, read) = operands.split_at(usize::from(operation.name == "invert"));
        let failed = call.results.is_none() || read.iter().any(|(_, known)| known.failed);
        let keeps_failure = old.iter().any(|(_, old)| old.failed)
            && call.results.as_ref().is_some_and(|all| all[1] == BigInt::ZERO);
        let excused = failed
            || operands.iter().any(|(letter, known)| known.excused || !suits_a_kernel(*letter, &known.value));
        self.tally.calls += 1;
        // These remainders become a `mod` where they cannot be negative.
        let may_be_mod = ["tdiv_r", "fdiv_r"].contains(&operation.name.trim_end_matches("_ui"));
        let merges =
            may_be_mod || ["add", "sub", "mul", "mod"].iter().any(|stem| operation.name.contains(stem));
        let merged = operands.iter().filter(|_| merges).map(|(_, known)| known.mergeable).max().unwrap_or(0);
        let mergeable = if merges && !excused { merged + 1 } else { 0 };
        self.tally.excused += if excused { merged + 1 } else { 0 };
        self.tally.failed += u64::from(failed);

        (0..).map(move |index| {
            let value =
                call.results.as_ref().filter(|_| !failed).map_or(BigInt::ZERO, |all| all[index].clone());
            let failed = failed || keeps_failure && index == 0;
            Known { value, origin: Some(call.clone()), failed, excused, mergeable, deferred: false }
        })
    }

    /// Takes note of a call that was queued by other means.
    pub(super) fn count_call(&mut self, excused: bool, failed: bool) {
        self.tally.calls += 1;
        self.tally.excused += u64::from(excused);
        self.tally.failed += u64::from(failed);
    }

    /// Lets the calls so far run on the host, as they may if only the bound on an operand is too wide.
    pub fn excuse_all(&mut self) {
        self.tally.excused = self.tally.calls;
    }

    /// Queues `count` independent calls, going round `cases`, and returns the first result of the last.
    pub fn batch(&mut self, operation: &'static Operation, cases: &[Vec<BigInt>], count: usize) -> Variable {
        let load = |case: &Vec<BigInt>| {
            let mut case = case.clone();
            (operation.confine)(&mut case);
            case.iter().map(|x| self.variable(x)).collect()
        };
        let inputs: Vec<Vec<Variable>> = cases.iter().take(count).map(load).collect();
        let mut result = 0;
        for inputs in inputs.iter().cycle().take(count) {
            let mut inputs = inputs.iter().copied();
            result = self.known.len();
            let variable = |letter| match letter {
                'r' => self.variable(&BigInt::ZERO),
                'a' => self.variable(&self.known[inputs.next().unwrap()].value.clone()),
                _ => inputs.next().unwrap(),
            };
            let variables: Vec<_> = operation.variables().chars().map(variable).collect();
            self.call(operation, &variables);
        }
        result
    }

    /// Returns the status.
    pub fn flush(&mut self) -> c_int {
        let status = library::flush();
        let tally = std::mem::take(&mut self.tally);
        if status == ERROR_DEVICE {
            for (number, known) in self.numbers.iter().zip(&self.known) {
                let value = number.fields();
                if !value.is_zero() {
                    known.check(&value);
                }
            }
            panic!("device error: {}", library::last_error());
        }
        // A failure whose results were all overwritten is delivered nowhere, and need not be reported.
        let delivers_failure = self.known.iter().any(|known| known.failed);
        let right = status == OK && !delivers_failure || status == ERROR_DOMAIN && tally.failed > 0;
        assert!(right, "status {status} after {} failures: {}", tally.failed, library::last_error());
        assert_eq!(library::pending(), 0);

        for (int, known) in self.ints.drain(..) {
            known.check(&BigInt::from(*int));
        }
        for (number, known) in self.numbers.iter().zip(&mut self.known) {
            let value = if known.deferred { number.read() } else { number.fields() };
            known.check(&value);
            *known = Known::ready(value);
        }
        self.check_placement(&tally);
        status
    }

    fn check_placement(&mut self, tally: &Tally) {
        let before = std::mem::replace(&mut self.stats, library::stats());
        let on_device = self.stats.device_calls - before.device_calls;
        let on_host = self.stats.host_calls - before.host_calls;
        let (counted, calls) = (on_device + on_host, tally.calls - tally.may_be_plain..=tally.calls);
        assert!(calls.contains(&counted), "{counted} calls were counted, not {calls:?}");
        if backend_is_cuda() {
            assert!(on_host <= tally.excused, "{on_host} calls ran on the host; {} may", tally.excused);
            assert!(on_device == 0 || self.stats.launches > before.launches);
        }
    }

    /// Flushes, and clears all variables.
    pub fn finish(&mut self) {
        self.flush();
        self.numbers.clear();
        self.known.clear();
    }

    pub fn check_batch(&mut self, operation: &'static Operation, cases: &[Vec<BigInt>], count: usize) {
        self.batch(operation, cases, count);
        self.finish();
    }
}

impl Drop for Machine {
    fn drop(&mut self) {
        // A failing test leaves nothing queued for the next.
        library::flush();
        assert!(self.tally.calls == 0 || std::thread::panicking(), "the test left calls unchecked");
    }
}
