//! A table that prints each row as it is measured, so that a run cut short still shows its figures.

use std::path::Path;

pub struct Table {
    /// The header, then the rows.
    lines: Vec<Vec<String>>,
    widths: Vec<usize>,
}

impl Table {
    /// Spaces after a column's name reserve room for long cells.
    pub fn new(title: &str, columns: &[&str]) -> Self {
        println!("\n{title}\n");
        let widths = columns.iter().map(|name| name.len().max(7)).collect();
        let mut table = Self { lines: Vec::new(), widths };
        table.push(columns.iter().map(|name| name.trim_end().to_owned()));
        table
    }

    pub fn push(&mut self, cells: impl IntoIterator<Item = String>) {
        let cells = Vec::from_iter(cells);
        assert_eq!(cells.len(), self.widths.len());
        let mut line = format!("{:1$}", cells[0], self.widths[0]);
        for (cell, width) in cells.iter().zip(&self.widths).skip(1) {
            line += &format!("  {cell:>width$}");
        }
        println!("{}", line.trim_end());
        self.lines.push(cells);
    }

    pub fn write_csv(&self, path: &Path) -> csv::Result<()> {
        let mut writer = csv::Writer::from_path(path)?;
        self.lines.iter().try_for_each(|line| writer.write_record(line))?;
        Ok(writer.flush()?)
    }
}

/// At least three significant digits; empty for a figure that was not measured.
pub fn figure(value: impl Into<Option<f64>>) -> String {
    value.into().map_or_else(String::new, |value| {
        let decimals = if value == 0.0 { 0.0 } else { 2.0 - value.abs().log10().floor() };
        format!("{value:.*}", decimals.max(0.0) as usize)
    })
}

pub fn percent(fraction: impl Into<Option<f64>>) -> String {
    fraction.into().map_or_else(String::new, |fraction| format!("{:.0}", 100.0 * fraction))
}
