//! Makes one call of the printf or scanf family in GMP, and the same in the library with some of the numbers
//! pending. A walk that misses one lets GMP follow a token, and one that is out of step follows a word.

use std::ffi::{CString, c_int};

use num_bigint::BigInt;
use num_traits::{One, Signed};

use super::arguments::Arguments;
use super::common::float::{Float, Mpf, precision_bits};
use super::common::library::{self, Api, GMP, GMPGPU, Mpz, OK, Way};
use super::input::Input;

const MOST_CONVERSIONS: usize = 14;
/// Each has at most four digits in its width and its precision.
const MOST_PRINTED: usize = MOST_CONVERSIONS * 25_000;
/// With `GMPGPU_HUGE_LIMBS=2`, ten limbs are huge.
const WIDTHS: [u64; 10] = [0, 1, 7, 64, 65, 200, 576, 577, 640, 1500];
const PRECISIONS: [usize; 5] = [2, 3, 9, 12, 20];
/// For `%s`, `%ls` and `%Nd` alike.
static CONSTANT: [u64; 3] = [b'%' as u64, 0, 0];
const SIZES: &str = "ZQFNMLhjlqtz";

pub fn play(bytes: &[u8]) {
    let [theirs, ours] = [&*GMP, &*GMPGPU].map(|api| Call::new(api, bytes).make());
    assert!(ours == theirs, "gmpgpu: {ours:?}\nGMP:    {theirs:?}");
}

#[derive(Debug, PartialEq)]
struct Outcome {
    format: String,
    returned: c_int,
    printed: String,
    cells: Vec<Vec<u64>>,
    numbers: Vec<Value>,
}

#[derive(Debug, PartialEq)]
enum Value {
    Integer(BigInt),
    Float(Float),
}

enum Argument {
    Word(usize),
    Double(f64),
    LongDouble(u8),
}

struct Call<'a> {
    api: &'static Api,
    input: Input<'a>,
    format: String,
    arguments: Vec<Argument>,
    /// Each with its size letter.
    numbers: Vec<(char, Box<[u64; 4]>)>,
    /// Where anything else is stored.
    cells: Vec<Vec<u64>>,
}

impl<'a> Call<'a> {
    fn new(api: &'static Api, bytes: &'a [u8]) -> Self {
        let (arguments, numbers, cells) = Default::default();
        Call { api, input: Input(bytes), format: String::new(), arguments, numbers, cells }
    }

    fn make(mut self) -> Outcome {
        let (name, as_list) = (self.input.pick(&["snprintf", "sprintf", "sscanf"]), self.input.below(2) == 1);
        let (room, mut text) = (self.input.pick(&[MOST_PRINTED, 0, 1, 7, 200]), String::new());
        for _ in 0..MOST_CONVERSIONS {
            match name {
                _ if self.input.is_spent() => break,
                "sscanf" => text += &self.scan(),
                _ => self.print(),
            }
        }
        let [format, text] = [&self.format, &text].map(|text| CString::new(text.as_str()).unwrap());
        let mut buffer = vec![0u8; MOST_PRINTED];
        let fixed = match name {
            "snprintf" => vec![buffer.as_mut_ptr() as usize, room, format.as_ptr() as usize],
            "sprintf" => vec![buffer.as_mut_ptr() as usize, format.as_ptr() as usize],
            _ => vec![text.as_ptr() as usize, format.as_ptr() as usize],
        };
        let mut arguments = Arguments::default();
        fixed.iter().for_each(|&word| arguments.word(word));
        self.arguments.iter().for_each(|argument| match *argument {
            Argument::Word(word) => arguments.word(word),
            Argument::Double(double) => arguments.double(double),
            Argument::LongDouble(fraction) => arguments.long_double(fraction),
        });
        let returned = unsafe { arguments.pass(self.api, name, fixed.len(), as_list) };
        assert_eq!(library::flush(), OK);
        let printed = String::from_utf8_lossy(&buffer[..(returned + 1).max(0) as usize]).into();
        let numbers = self.numbers.iter().flat_map(|(size, number)| clear(self.api, *size, number)).collect();
        Outcome { format: self.format, returned, printed, cells: self.cells, numbers }
    }

    /// Adds some text and a conversion, which may be malformed.
    fn print(&mut self) {
        self.format += &self.input.text(" dZ.", 2);
        let is_odd = self.input.below(4) == 3;
        let (mut middle, last) = if is_odd {
            (
                self.input.text("#'+ -.0019**", 4) + &self.input.text(SIZES, 3),
                self.letter("diouxXaAeEfgGncps%myk"),
            )
        } else {
            let flags = self.input.pick(&["", "", "", "", "", "-", "#", "+0", "9", "*", "300"]);
            let places = self.input.pick(&["", "", "", "", ".", ".0", ".*", ".07", ".170", ".400"]);
            let sizes = ["Z", "Z", "Q", "F", "F", "", "", "", "N", "M", "ll", "h", "L", "l", "z"];
            let (size, letters) = match self.input.pick(&sizes) {
                "" => ("", "cdisuxfgp%mn"),
                "F" => ("F", "fffegan"),
                "L" => ("L", "fe"),
                size => (size, "ddiuxon"),
            };
            ([flags, places, size].concat(), self.letter(letters))
        };
        let (is_integer, is_float) = ("diouxX".contains(last), "aAeEfgG".contains(last));
        let is_gmps = |middle: &str| match size_of(middle) {
            'Z' | 'Q' | 'N' => is_integer || last == 'n',
            size => size == 'F' && is_float || last == 'n',
        };
        // With these, the C library would print an argument that is not there.
        if is_odd && !is_gmps(&middle) {
            middle.retain(|letter| !"FMq".contains(letter));
        }
        self.format += &format!("%{middle}{last}");
        for _ in middle.matches('*') {
            let count = self.input.pick(&[0, 1, -1, 5, -30, 180, 500]);
            self.arguments.push(Argument::Word(count as usize));
        }
        let argument = match size_of(&middle) {
            size @ ('Z' | 'Q' | 'F') if is_gmps(&middle) => Argument::Word(self.number(size)),
            'N' if is_gmps(&middle) => {
                let limbs = if last == 'n' { self.cell() } else { CONSTANT.as_ptr() as usize };
                self.arguments.push(Argument::Word(limbs));
                Argument::Word(self.input.pick(&[0, 1, -1, 3]) as usize)
            }
            'L' if is_float => Argument::LongDouble(self.input.byte()),
            _ if is_float => Argument::Double(f64::from(self.input.byte()) / 8.0),
            _ if last == 'n' => Argument::Word(self.cell()),
            _ if last == 's' => Argument::Word(CONSTANT.as_ptr() as usize),
            _ if is_integer || "cp".contains(last) => Argument::Word(self.input.below(128)),
            _ => return self.resume(is_odd),
        };
        self.arguments.push(argument);
        self.resume(is_odd && !is_gmps(&middle));
    }

    /// A malformed conversion can put the C library out of step, up to the next that GMP does itself.
    fn resume(&mut self, is_out_of_step: bool) {
        if is_out_of_step {
            self.format += "%Zd";
            let number = self.number('Z');
            self.arguments.push(Argument::Word(number));
        }
    }

    /// Adds a conversion, and returns some text for it that may match.
    fn scan(&mut self) -> String {
        let middle = match self.input.pick(&["Z", "Q", "F", "", "l", "*", "*Z", "3Q", "odd", "odd"]) {
            "odd" => self.input.text("*'029", 2) + &self.input.text("ZQFLhjlqtz*", 3),
            usual => usual.into(),
        };
        let last = self.letter("ddiouxXeEfgGncsp[[%y");
        // To the C library, `a` and `F` are conversions, which would store a float in GMP's own variable.
        let is_gmps = "ZQF".contains(size_of(&middle)) && !"csp[%y".contains(last);
        let skipped = if is_gmps { self.input.pick(&["", "", "", "a"]) } else { "" };
        let middle = if is_gmps || !middle.contains('*') { middle } else { middle.replace('F', "") };
        self.format += &format!(" %{skipped}{middle}{last}");
        if last == '[' {
            self.format += self.input.pick(&["0-9", "^ ", "]0-9", "^] ", "%0-9"]);
            self.format += &(self.input.text("%Zd^[", 3) + "]");
        }
        if !middle.contains('*') && !"%y".contains(last) {
            let target = if is_gmps { self.number(size_of(&middle)) } else { self.cell() };
            self.arguments.push(Argument::Word(target));
        }
        match self.input.pick(&["7", "7", "7", "-15", "0x1f", "3/4", "2.5e3", "long", "?"]) {
            _ if last == 'n' || last == 'y' => String::new(),
            _ if last == '%' => " %".into(),
            "long" => format!(" {}", "1234567".repeat(30)),
            text => format!(" {text}"),
        }
    }

    fn letter(&mut self, letters: &str) -> char {
        self.input.pick(letters.as_bytes()).into()
    }

    /// It has room for all of the text, in wide characters.
    fn cell(&mut self) -> usize {
        self.cells.push(vec![0; MOST_CONVERSIONS * 110]);
        self.cells.last_mut().unwrap().as_mut_ptr() as usize
    }

    /// A new number, or now and then one that the call already has.
    fn number(&mut self, size: char) -> usize {
        let earlier = self.numbers.iter_mut().rev().find(|number| number.0 == size);
        if let Some((_, number)) = earlier.filter(|_| self.input.below(4) == 3) {
            return number.as_mut_ptr() as usize;
        }
        self.numbers.push((size, Box::default()));
        let number = self.numbers.last_mut().unwrap().1.as_mut_ptr() as usize;
        if size == 'F' {
            let precision = self.input.pick(&PRECISIONS);
            let value = self.input.random().float(precision);
            let value = Float::new(value.negative, self.input.pick(&[1, 0, -1, -3, 2, 11, 25]), value.limbs);
            unsafe { self.api.call("__gmpf_init2", &[number, precision_bits(precision)]) };
            self.set("mpf", number, Mpf::new(&GMP, precision, &value).address());
            return number;
        }
        for half in 0..if size == 'Q' { 2 } else { 1 } {
            let value = self.input.integer(&WIDTHS);
            let value = if half == 1 { value.abs().max(BigInt::one()) } else { value };
            unsafe { self.api.call("__gmpz_init", &[number + 16 * half]) };
            self.set("mpz", number + 16 * half, Mpz::new(&GMP, &value).address());
        }
        number
    }

    fn set(&mut self, kind: &str, number: usize, value: usize) {
        let way = self.input.pick(&[Way::Plain, Way::Plain, Way::Queued, Way::Deferred]);
        let way = if std::ptr::eq(self.api, &*GMP) { Way::Plain } else { way };
        unsafe { self.api.call(&way.symbol(kind, "set"), &[number, value]) };
    }
}

/// The last size letter counts, and `ll` is `L`.
fn size_of(middle: &str) -> char {
    let sizes = middle.chars().filter(|&letter| SIZES.contains(letter));
    sizes.fold(' ', |size, letter| match (size, letter) {
        ('l', 'l') => 'L',
        (_, 'M') => 'l',
        _ => letter,
    })
}

/// Clears a number, and returns what it held.
fn clear(api: &'static Api, size: char, number: &[u64; 4]) -> Vec<Value> {
    let number = number.as_ptr() as usize;
    let take = |kind, copy, number| unsafe {
        api.call(&Way::Plain.symbol(kind, "set"), &[copy, number]);
        api.call(&Way::Plain.symbol(kind, "clear"), &[number]);
    };
    if size == 'F' {
        let copy = Mpf::new(api, 32, &Float::default());
        take("mpf", copy.address(), number);
        return vec![Value::Float(copy.fields())];
    }
    let half = |half: usize| {
        let copy = Mpz::new(api, &BigInt::ZERO);
        take("mpz", copy.address(), number + 16 * half);
        Value::Integer(copy.fields())
    };
    (0..if size == 'Q' { 2 } else { 1 }).map(half).collect()
}
