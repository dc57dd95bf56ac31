//! Arrays of GMP's variables, and calls on their rows. Unlike the machines of the property tests, these look
//! nothing up for each call.

use std::ffi::c_int;
use std::slice;

use num_bigint::{BigInt, Sign};

use crate::common::float::{Float, precision_bits};
use crate::common::float_vector::{self, FloatVector};
use crate::common::library::{Api, GMP, GMPGPU};
use crate::common::vector::{self, Vector};

#[derive(Clone, Copy)]
pub struct Function(unsafe extern "C" fn(usize, usize, usize, usize, usize, usize) -> c_int);

impl Function {
    pub fn new(api: &Api, name: &str) -> Self {
        Function(api.function(name))
    }

    pub fn call(self, arguments: impl IntoIterator<Item = usize>) -> c_int {
        let mut arguments = arguments.into_iter();
        let [a, b, c, d, e, f] = [(); 6].map(|()| arguments.next().unwrap_or(0));
        unsafe { self.0(a, b, c, d, e, f) }
    }

    pub fn on_row(self, columns: &[&Column], row: usize) -> c_int {
        self.call(columns.iter().map(|column| column.at(row)))
    }
}

/// GMP's `mpz_NAME` or `mpf_NAME`.
pub fn plain(kind: &str, name: &str) -> Function {
    Function::new(&GMP, &format!("__g{kind}_{name}"))
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Word,
    /// Passed by its address.
    Int,
    Integer,
    /// With its precision.
    Float(usize),
}

/// One row stands for all.
pub struct Column {
    pub kind: Kind,
    pub rows: usize,
    words: *mut [u64],
}

impl Kind {
    fn words(self) -> usize {
        match self {
            Kind::Word | Kind::Int => 1,
            Kind::Integer => 2,
            Kind::Float(_) => 3,
        }
    }

    pub fn prefix(self) -> &'static str {
        if let Kind::Float(_) = self { "mpf" } else { "mpz" }
    }
}

/// The first word of an `mpz_t` or an `mpf_t` that is only read.
fn header(negative: bool, limbs: &[u64]) -> u64 {
    let length = limbs.len() as u64;
    (if negative { length.wrapping_neg() } else { length }) << 32 | length
}

impl Column {
    pub fn zeros(kind: Kind, rows: usize) -> Self {
        let column = Column { kind, rows, words: Box::into_raw(vec![0; rows * kind.words()].into()) };
        let (init, bits) = match kind {
            Kind::Word | Kind::Int => return column,
            Kind::Integer => (plain("mpz", "init"), 0),
            Kind::Float(precision) => (plain("mpf", "init2"), precision_bits(precision)),
        };
        (0..rows).for_each(|row| _ = init.call([column.at(row), bits]));
        column
    }

    pub fn words(words: impl Iterator<Item = u64>) -> Self {
        let words: Box<[u64]> = words.collect();
        Column { kind: Kind::Word, rows: words.len(), words: Box::into_raw(words) }
    }

    pub fn integers(values: impl ExactSizeIterator<Item = BigInt>) -> Self {
        let (column, set) = (Column::zeros(Kind::Integer, values.len()), plain("mpz", "set"));
        for (row, (sign, limbs)) in values.map(|value| value.to_u64_digits()).enumerate() {
            let source = [header(sign == Sign::Minus, &limbs), limbs.as_ptr() as u64];
            set.call([column.at(row), source.as_ptr() as usize]);
        }
        column
    }

    pub fn floats(precision: usize, values: impl ExactSizeIterator<Item = Float>) -> Self {
        let (column, set) = (Column::zeros(Kind::Float(precision), values.len()), plain("mpf", "set"));
        for (row, Float { negative, exponent, limbs }) in values.enumerate() {
            let source = [header(negative, &limbs), exponent as u64, limbs.as_ptr() as u64];
            set.call([column.at(row), source.as_ptr() as usize]);
        }
        column
    }

    /// A column of numbers that has these rows of this one.
    pub fn select(&self, rows: impl ExactSizeIterator<Item = usize>) -> Self {
        let (copy, set) = (Column::zeros(self.kind, rows.len()), plain(self.kind.prefix(), "set"));
        rows.enumerate().for_each(|(to, from)| _ = set.call([copy.at(to), self.at(from)]));
        copy
    }

    fn cell(&self, row: usize) -> *mut u64 {
        self.words.cast::<u64>().wrapping_add(row % self.rows * self.kind.words())
    }

    /// The argument for a row.
    pub fn at(&self, row: usize) -> usize {
        if self.kind == Kind::Word { unsafe { *self.cell(row) as usize } } else { self.cell(row) as usize }
    }

    /// GMP defines only the sign of a comparison, and no other answer here is beyond 1.
    pub fn set_int(&self, row: usize, answer: c_int) {
        unsafe { *self.cell(row).cast() = answer.signum() }
    }

    /// The signed size, the exponent and the limbs.
    pub fn value(&self, row: usize) -> (i32, i64, &[u64]) {
        let limbs = |size: u64, limbs: u64| {
            let size = (size >> 32) as i32;
            (size, unsafe { slice::from_raw_parts(limbs as *const u64, size.unsigned_abs() as usize) })
        };
        let (exponent, (size, limbs)) =
            match unsafe { slice::from_raw_parts(self.cell(row), self.kind.words()) } {
                &[int] if self.kind == Kind::Int => (0, (int as i32, &[1][..usize::from(int as i32 != 0)])),
                &[size, address] => (0, limbs(size, address)),
                &[size, exponent, address] => (exponent as i64, limbs(size, address)),
                word => (0, (1, word)),
            };
        (size, exponent, limbs)
    }

    /// Waits for the deferred values.
    pub fn wait(&self) {
        let wait = Function::new(
            &GMPGPU,
            if self.kind == Kind::Integer { "gmpgpu_wait_z" } else { "gmpgpu_wait_f" },
        );
        (0..self.rows).for_each(|row| _ = wait.call([self.at(row)]));
    }

    #[track_caller]
    pub fn check(&self, right: &Column, operands: &[&Column]) {
        assert_eq!(self.rows, right.rows);
        if let Some(row) = (0..self.rows).find(|&row| self.value(row) != right.value(row)) {
            let operands = Vec::from_iter(operands.iter().map(|column| column.value(row)));
            panic!("row {row} on {operands:x?}\nis {:x?}\nnot {:x?}", self.value(row), right.value(row));
        }
    }
}

impl Drop for Column {
    fn drop(&mut self) {
        if self.kind.words() > 1 {
            let clear = Function::new(&GMPGPU, &format!("__g{}_clear", self.kind.prefix()));
            (0..self.rows).for_each(|row| _ = clear.call([self.at(row)]));
        }
        drop(unsafe { Box::from_raw(self.words) });
    }
}

/// A vector of either kind.
pub enum Resident {
    Integers(Vector),
    Floats(FloatVector),
}

impl Resident {
    pub fn new(kind: Kind) -> Self {
        match kind {
            Kind::Float(precision) => Resident::Floats(FloatVector::new(precision)),
            _ => Resident::Integers(Vector::new()),
        }
    }

    pub fn of(column: &Column) -> Self {
        let vector = Resident::new(column.kind);
        let name = format!("set_{}", column.kind.prefix());
        on_vectors(column.kind, &name, &[vector.address(), column.at(0), column.rows]);
        vector
    }

    pub fn address(&self) -> usize {
        match self {
            Resident::Integers(vector) => vector.address(),
            Resident::Floats(vector) => vector.address(),
        }
    }

    pub fn fetch(&self) -> Column {
        let column = match self {
            Resident::Integers(vector) => Column::zeros(Kind::Integer, vector.length()),
            Resident::Floats(vector) => Column::zeros(Kind::Float(vector.precision()), vector.length()),
        };
        on_vectors(column.kind, &format!("get_{}", column.kind.prefix()), &[column.at(0), self.address()]);
        column
    }
}

/// Calls `gmpgpu_vec_NAME` or `gmpgpu_fvec_NAME`, which must succeed.
pub fn on_vectors(kind: Kind, name: &str, arguments: &[usize]) {
    match kind {
        Kind::Float(_) => float_vector::succeed(name, arguments),
        _ => vector::succeed(name, arguments),
    }
}
