//! Markdown tables that also line up as plain text.

use std::fmt;

/// A column of names, then columns of figures.
pub(super) struct Table {
    rows: Vec<Vec<String>>,
}

impl Table {
    pub(super) fn new(headings: impl IntoIterator<Item: Into<String>>) -> Self {
        Self { rows: vec![headings.into_iter().map(Into::into).collect()] }
    }

    pub(super) fn row(&mut self, cells: impl IntoIterator<Item = String>) {
        self.rows.push(cells.into_iter().collect());
    }
}

impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let columns = 0..self.rows[0].len();
        let widths = Vec::from_iter(columns.clone().map(|column| {
            self.rows.iter().map(|row| row[column].chars().count()).fold(3, usize::max)
        }));
        let rule =
            Vec::from_iter(columns.map(|column| {
                "-".repeat(widths[column] - 1) + if column == 0 { "-" } else { ":" }
            }));
        for row in [&self.rows[0], &rule].into_iter().chain(&self.rows[1..]) {
            write!(f, "| {:1$} |", row[0], widths[0])?;
            for (cell, width) in row.iter().zip(&widths).skip(1) {
                write!(f, " {cell:>width$} |")?;
            }
            writeln!(f)?;
        }
        Ok(())
    }
}

pub(super) fn milliseconds(seconds: f64) -> String {
    format!("{:.1} ms", seconds * 1e3)
}

pub(super) fn megabytes(bytes: f64) -> String {
    format!("{:.2} MB", bytes / 1e6)
}

/// `figure` as a multiple of `reference`.
pub(super) fn ratio(figure: f64, reference: f64) -> String {
    format!("{:.2}", figure / reference)
}

pub(super) fn geometric_mean(ratios: Vec<f64>) -> f64 {
    (ratios.iter().map(|ratio| ratio.ln()).sum::<f64>() / ratios.len() as f64).exp()
}

#[cfg(test)]
mod tests {
    use super::Table;

    #[test]
    fn names_go_left_and_figures_right() {
        let mut table = Table::new(["name", "÷"]);
        table.row(["a", "1.25"].map(str::to_owned));
        assert_eq!(table.to_string(), "| name |    ÷ |\n| ---- | ---: |\n| a    | 1.25 |\n");
    }
}
