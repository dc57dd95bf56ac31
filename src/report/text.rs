//! Figures, tables and paragraphs for a terminal.

use std::ffi::OsStr;
use std::fmt::Write as _;

/// A table shows this many rows, and sums the rest.
const SHOWN_ROWS: usize = 12;
const PARAGRAPH_WIDTH: usize = 100;

/// The program's own text, with control characters spelt out.
pub fn printable(text: &OsStr) -> String {
    let spell = |c: char| if c.is_ascii_graphic() { c.to_string() } else { c.escape_debug().to_string() };
    text.to_string_lossy().chars().map(spell).collect()
}

pub fn count(number: u64) -> String {
    match number {
        0..1000 => number.to_string(),
        _ => format!("{},{:03}", count(number / 1000), number % 1000),
    }
}

/// "1 call", "2 calls".
pub fn counted(number: u64, one: &str, many: &str) -> String {
    format!("{} {}", count(number), if number == 1 { one } else { many })
}

pub fn mean(total: u64, parts: u64) -> String {
    (total + parts / 2).checked_div(parts).map(count).unwrap_or_default()
}

/// A size class.
pub fn bits(bits: u64) -> String {
    match bits {
        0 => String::new(),
        1..=32_768 => bits.to_string(),
        _ => format!("2^{}", bits.ilog2()),
    }
}

pub fn time(nanoseconds: f64) -> String {
    match nanoseconds {
        ..1e6 => format!("{:.0} us", nanoseconds / 1e3),
        ..1e8 => format!("{:.1} ms", nanoseconds / 1e6),
        _ => format!("{:.2} s", nanoseconds / 1e9),
    }
}

pub fn share(part: f64, whole: f64) -> String {
    format!("{:.0}%", 100.0 * part / whole.max(1.0))
}

/// Lays out `rows`, the most important first. The first and last columns are words, the others figures.
/// `sum` makes one line of the rows that are too many, and need not name it.
pub fn table<R, const N: usize>(
    heads: [&str; N],
    rows: &[R],
    line: impl Fn(&R) -> [String; N],
    sum: impl FnOnce(&[R]) -> [String; N],
) -> String {
    if rows.is_empty() {
        return String::new();
    }
    let (shown, rest) = rows.split_at(if rows.len() > SHOWN_ROWS + 1 { SHOWN_ROWS } else { rows.len() });
    let mut lines = vec![heads.map(String::from)];
    lines.extend(shown.iter().map(line));
    if !rest.is_empty() {
        let mut cells = sum(rest);
        cells[0] = format!("{} more", rest.len());
        lines.push(cells);
    }
    let width = |column: usize| lines.iter().map(|cells| cells[column].len()).max().unwrap_or(0);
    let mut text = String::from("\n");
    for cells in &lines {
        let mut line = format!("\n  {:<1$}", cells[0], width(0));
        (1..N - 1).for_each(|column| _ = write!(line, "  {:>1$}", cells[column], width(column)));
        text += format!("{line}  {}", cells[N - 1]).trim_end();
    }
    text
}

/// A list whose items are folded at spaces.
pub fn items(items: &[String]) -> String {
    let mut text = String::from(if items.is_empty() { "" } else { "\n" });
    for item in items {
        text += "\n  -";
        let mut column = 3;
        for word in item.split(' ') {
            if column > 3 && column + word.len() >= PARAGRAPH_WIDTH {
                text += "\n   ";
                column = 3;
            }
            let _ = write!(text, " {word}");
            column += 1 + word.len();
        }
    }
    text
}

#[cfg(test)]
mod tests {
    use std::os::unix::ffi::OsStrExt;

    use super::*;

    #[test]
    fn the_programs_text_cannot_drive_a_terminal() {
        let text = printable(OsStr::from_bytes(b"caf\xc3\xa9 'a'\x1b[2J\n\xff\xe2\x80\xae"));
        assert_eq!(text, "café 'a'\\u{1b}[2J\\n\u{fffd}\\u{202e}");
    }

    #[test]
    fn the_tail_of_a_long_table_is_summed() {
        let line = |number: &u64| ["row".into(), count(*number), String::new()];
        let text = table(["a", "b", "c"], &[1000; 20], line, |rest| line(&rest.iter().sum()));
        assert!(text.ends_with("\n  row     1,000\n  8 more  8,000"), "{text}");
    }
}
