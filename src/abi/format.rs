//! Lists the arguments that a format of `gmp_printf` or `gmp_scanf` takes, to find the numbers among them.
//! It must step through them exactly as GMP does, also where the format is malformed.

use std::iter;
use std::ops::Range;

use super::operand::Kind;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Argument {
    /// A pointer to one of GMP's numbers.
    Number(Kind),
    /// Any other pointer, or an integer.
    Word,
    Double,
    LongDouble,
}

/// Calls its second argument with each argument of a format, in order.
pub type Walk = fn(&[u8], &mut dyn FnMut(Argument));

/// One conversion of a format for printing.
pub struct Conversion {
    /// From its `%` on.
    pub place: Range<usize>,
    stars: usize,
    value: &'static [Argument],
}

impl Conversion {
    pub fn arguments(&self) -> impl Iterator<Item = Argument> {
        iter::repeat_n(Argument::Word, self.stars).chain(self.value.iter().copied())
    }
}

pub fn conversions(format: &[u8]) -> impl Iterator<Item = Conversion> {
    let mut bytes = format.iter().copied().enumerate();
    iter::from_fn(move || {
        let (start, _) = bytes.find(|&(_, byte)| byte == b'%')?;
        let (mut size, mut stars) = (0, 0);
        for (index, byte) in bytes.by_ref() {
            match (byte, size) {
                (b'l', b'l') => size = b'L',
                (b'F' | b'L' | b'M' | b'N' | b'Q' | b'Z' | b'h' | b'j' | b'l' | b'q' | b't' | b'z', _) => {
                    size = byte
                }
                (b'#' | b'\'' | b'+' | b' ' | b'-' | b'.' | b'0'..=b'9', _) => {}
                (b'*', _) => stars += 1,
                _ => {
                    return Some(Conversion {
                        place: start..index + 1,
                        stars,
                        value: printed_by(byte, size),
                    });
                }
            }
        }
        Some(Conversion { place: start..format.len(), stars, value: &[] })
    })
}

pub fn printed(format: &[u8], take: &mut dyn FnMut(Argument)) {
    conversions(format).for_each(|conversion| conversion.arguments().for_each(&mut *take));
}

#[inline]
fn printed_by(conversion: u8, size: u8) -> &'static [Argument] {
    let integer = matches!(conversion, b'd' | b'i' | b'o' | b'u' | b'x' | b'X' | b'n');
    let float = matches!(conversion, b'a' | b'A' | b'e' | b'E' | b'f' | b'g' | b'G');
    match size {
        b'Z' if integer => &[Argument::Number(Kind::Z)],
        b'Q' if integer => &[Argument::Number(Kind::Q)],
        b'N' if integer => &[Argument::Word, Argument::Word],
        b'F' if float || conversion == b'n' => &[Argument::Number(Kind::F)],
        b'L' if float => &[Argument::LongDouble],
        _ if float => &[Argument::Double],
        _ if integer || matches!(conversion, b'c' | b'p' | b's') => &[Argument::Word],
        _ => &[],
    }
}

pub fn scanned(format: &[u8], take: &mut dyn FnMut(Argument)) {
    let mut bytes = format.iter().copied().peekable();
    while bytes.any(|byte| byte == b'%') {
        let mut target = Argument::Word;
        let mut assigns = true;
        let converted = loop {
            match bytes.next() {
                Some(b'Z') => target = Argument::Number(Kind::Z),
                Some(b'Q') => target = Argument::Number(Kind::Q),
                Some(b'F') => target = Argument::Number(Kind::F),
                Some(b'L' | b'h' | b'j' | b'l' | b'q' | b't' | b'z') => target = Argument::Word,
                Some(b'*') => assigns = false,
                Some(b'\'' | b'a' | b'0'..=b'9') => {}
                Some(b'd' | b'i' | b'o' | b'u' | b'x' | b'X' | b'e' | b'E' | b'f' | b'g' | b'G' | b'n') => {
                    break Some(target);
                }
                Some(b'c' | b'p' | b's') => break Some(Argument::Word),
                Some(b'[') => {
                    // The first member of a set may be `]`.
                    bytes.next_if_eq(&b'^');
                    bytes.next();
                    break bytes.any(|byte| byte == b']').then_some(Argument::Word);
                }
                _ => break None,
            }
        };
        if let Some(argument) = converted.filter(|_| assigns) {
            take(argument);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Argument::{Double, LongDouble, Number, Word};
    use super::Kind::{F, Q, Z};
    use super::*;

    fn arguments(walk: Walk, format: &str) -> Vec<Argument> {
        let mut found = Vec::new();
        walk(format.as_bytes(), &mut |argument| found.push(argument));
        found
    }

    #[test]
    fn printf_arguments_follow_size_and_conversion() {
        assert_eq!(arguments(printed, "%Zd %#Qx %.3Ff %Zn"), [Number(Z), Number(Q), Number(F), Number(Z)]);
        assert_eq!(arguments(printed, "%-*.*Zd %Nx"), [Word, Word, Number(Z), Word, Word]);
        assert_eq!(arguments(printed, "%lf %Lg %lld %Mu %s"), [Double, LongDouble, Word, Word, Word]);
        assert_eq!(arguments(printed, "%%Zd %m Zd %Z"), []);
    }

    #[test]
    fn scanf_arguments_skip_sets_and_suppressed_fields() {
        assert_eq!(
            arguments(scanned, "%5Zi %Qd %Ff %lf %Zn"),
            [Number(Z), Number(Q), Number(F), Word, Number(Z)]
        );
        assert_eq!(arguments(scanned, "%[]%Zd] %[^]%Zd] %Qd"), [Word, Word, Number(Q)]);
        assert_eq!(arguments(scanned, "%*Zd %%Zd %*[a] %[abc"), []);
    }
}
