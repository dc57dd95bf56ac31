//! Makes each `mpf_*_gpu` call, and the plain call in GMP on a twin of every variable. A flush checks
//! that the twins agree in size, exponent and limbs, and under `cuda` that the device did the work.

use std::ffi::c_int;
use std::rc::Rc;

use super::float::{Float, Mpf};
use super::library::{ERROR_DOMAIN, GMP, GMPGPU, Way};
use super::machine::{Machine, Variable};

/// The widest precision that has kernels: that of 16,384 bits.
pub const WIDEST: usize = 257;

/// A function, and its parameters: `r` the result, `f` a float, `i` an `int *`, and three kinds of
/// `unsigned long`: `k` a number, `n` a shift count, `e` an exponent.
#[derive(Clone, Copy, Debug)]
pub struct Function {
    pub name: &'static str,
    pub parameters: &'static str,
}

#[rustfmt::skip]
const FUNCTIONS: [(&str, &str); 18] = [
    ("set", "rf"), ("neg", "rf"), ("abs", "rf"), ("sqrt", "rf"),
    ("add", "rff"), ("sub", "rff"), ("mul", "rff"), ("div", "rff"),
    ("add_ui", "rfk"), ("sub_ui", "rfk"), ("mul_ui", "rfk"), ("div_ui", "rfk"),
    ("ui_sub", "rkf"), ("ui_div", "rkf"),
    ("mul_2exp", "rfn"), ("div_2exp", "rfn"), ("pow_ui", "rfe"), ("cmp", "ffi"),
];

impl Function {
    pub fn all() -> [Function; FUNCTIONS.len()] {
        FUNCTIONS.map(|(name, parameters)| Function { name, parameters })
    }

    pub fn named(name: &str) -> Function {
        Function::all().into_iter().find(|function| function.name == name).expect("a row of FUNCTIONS")
    }

    pub fn floats(self) -> usize {
        self.parameters.matches('f').count()
    }

    /// Whether GMP would raise SIGFPE.
    pub fn fails_on(self, floats: &[Float], word: u64) -> bool {
        match self.name {
            "div" | "ui_div" => floats[floats.len() - 1].is_zero(),
            "div_ui" => word == 0,
            "sqrt" => floats[0].negative,
            _ => false,
        }
    }

    /// Whether it may leave an operand uncut that is its own destination.
    fn minds_aliasing(self) -> bool {
        ["neg", "abs", "add", "sub", "add_ui", "ui_sub"].contains(&self.name)
    }
}

/// A call that is not flushed yet.
#[derive(Debug)]
#[expect(dead_code, reason = "a failing check prints it")]
struct Call {
    name: &'static str,
    precision: usize,
    floats: Vec<Float>,
    word: u64,
    failed: bool,
    /// It may run on the host, and its dependants may follow it there.
    excused: bool,
    way: Way,
}

struct Twins {
    ours: Mpf,
    gmp: Mpf,
    origin: Option<Rc<Call>>,
}

pub struct FloatMachine {
    /// Integer calls share the queue, and so the flush. It is dropped first, and flushes then.
    pub integers: Machine,
    variables: Vec<Twins>,
    ints: Vec<(Box<c_int>, c_int, Rc<Call>)>,
}

impl FloatMachine {
    pub fn new(integers: Machine) -> Self {
        FloatMachine { integers, variables: Vec::new(), ints: Vec::new() }
    }

    pub fn variable(&mut self, precision: usize, value: &Float) -> Variable {
        let [ours, gmp] = [&*GMPGPU, &*GMP].map(|api| Mpf::new(api, precision, value));
        self.variables.push(Twins { ours, gmp, origin: None });
        self.variables.len() - 1
    }

    /// The twin that GMP computes.
    pub fn known(&self, variable: Variable) -> &Mpf {
        &self.variables[variable].gmp
    }

    pub fn overwrite(&mut self, variable: Variable, value: &Float) {
        let Twins { ours, gmp, origin } = &mut self.variables[variable];
        ours.set(value);
        gmp.set(value);
        *origin = None;
    }

    /// Clears the variable, frees its struct, and starts it anew at another address.
    pub fn replace(&mut self, variable: Variable, precision: usize, value: &Float) {
        self.variable(precision, value);
        self.variables.swap_remove(variable);
    }

    pub fn swap(&mut self, x: Variable, y: Variable) {
        let [x, y] = self.variables.get_disjoint_mut([x, y]).expect("two variables");
        x.ours.swap(&mut y.ours);
        x.gmp.swap(&mut y.gmp);
        std::mem::swap(&mut x.origin, &mut y.origin);
    }

    /// Whether it is computed from a failure, and not flushed yet.
    pub fn has_failed(&self, variable: Variable) -> bool {
        self.variables[variable].origin.as_ref().is_some_and(|call| call.failed)
    }

    /// This reads the variable.
    pub fn set_precision(&mut self, variable: Variable, precision: usize) {
        let Twins { ours, gmp, .. } = &mut self.variables[variable];
        ours.set_precision(precision);
        gmp.set_precision(precision);
    }

    pub fn set_precision_raw(&mut self, variable: Variable, precision: usize) {
        let Twins { ours, gmp, .. } = &mut self.variables[variable];
        ours.set_precision_raw(precision);
        gmp.set_precision_raw(precision);
    }

    /// Checks one variable with a plain call. A failed one would raise SIGFPE.
    pub fn read(&mut self, variable: Variable) {
        let Twins { ours, gmp, origin } = &mut self.variables[variable];
        assert_eq!(ours.read(), gmp.fields(), "{:?}", origin.take());
    }

    /// Queues a call. A function ignores a result or a word that it has no parameter for.
    pub fn call(&mut self, function: Function, result: Variable, floats: &[Variable], word: u64) {
        self.call_by(Way::Queued, function, result, floats, word);
    }

    /// A call that would raise SIGFPE is queued instead, as is one with an `int *`.
    pub fn call_by(
        &mut self,
        way: Way,
        function: Function,
        result: Variable,
        floats: &[Variable],
        word: u64,
    ) {
        let call = self.foresee(function, result, floats, word);
        let way = if call.failed || function.parameters.ends_with('i') { Way::Queued } else { way };
        let call = Rc::new(Call { way, ..call });
        let mut int = Box::new(c_int::MIN);
        let mut arguments = |twin: fn(&Twins) -> &Mpf| -> Vec<usize> {
            let mut floats = floats.iter();
            let argument = |letter| match letter {
                'r' => twin(&self.variables[result]).address(),
                'f' => twin(&self.variables[*floats.next().unwrap()]).address(),
                'i' => &raw mut *int as usize,
                _ => word as usize,
            };
            function.parameters.chars().map(argument).collect()
        };
        let (ours, gmp, name) = (arguments(|x| &x.ours), arguments(|x| &x.gmp), function.name);
        unsafe { GMPGPU.call(&way.symbol("mpf", name), &ours) };
        let returned = if call.failed { 0 } else { unsafe { GMP.call(&format!("__gmpf_{name}"), &gmp) } };
        if way != Way::Plain {
            self.integers.count_call(call.excused, call.failed);
        }
        if function.parameters.ends_with('i') {
            return self.ints.push((int, returned, call));
        }
        if call.failed {
            self.variables[result].gmp.set(&Float::default());
        }
        self.variables[result].origin = Some(call);
    }

    fn foresee(&self, function: Function, result: Variable, operands: &[Variable], word: u64) -> Call {
        let floats: Vec<_> = operands.iter().map(|&operand| self.known(operand).fields()).collect();
        let origins = || operands.iter().filter_map(|&operand| self.variables[operand].origin.as_ref());
        let precision = self.known(result).precision();
        let is_lowered = precision < self.known(result).allocated();
        let failed = function.fails_on(&floats, word) || origins().any(|call| call.failed);
        let excused = failed
            || origins().any(|call| call.excused)
            || floats.iter().any(|float| float.limbs.len() > WIDEST + 1)
            || precision > WIDEST
            || is_lowered && function.minds_aliasing() && operands.contains(&result);
        Call { name: function.name, precision, floats, word, failed, excused, way: Way::Queued }
    }

    pub fn flush(&mut self) {
        let status = self.integers.flush();
        for (int, expected, call) in self.ints.drain(..) {
            assert_eq!(*int, expected, "{call:?}");
        }
        for Twins { ours, gmp, origin } in &mut self.variables {
            let origin = origin.take();
            let is_deferred = origin.as_ref().is_some_and(|call| call.way == Way::Deferred);
            assert_eq!(if is_deferred { ours.read() } else { ours.fields() }, gmp.fields(), "{origin:?}");
            assert!(
                status == ERROR_DOMAIN || origin.is_none_or(|call| !call.failed),
                "an unreported failure"
            );
        }
    }

    /// Flushes, and clears all variables.
    pub fn finish(&mut self) {
        self.flush();
        self.variables.clear();
        self.integers.finish();
    }
}
