//! Tables of text, as `--stats` and the lab's reports show them.

use std::fmt;

use comfy_table::{CellAlignment, LineStyle, TableStyle};

pub struct Table {
    pub columns: Vec<Column>,
    pub rows: Vec<Vec<String>>,
}

#[derive(Clone, Copy)]
pub enum Column {
    Text(&'static str),
    /// Aligned to the right.
    Figure(&'static str),
}

impl Column {
    pub fn heading(&self) -> &'static str {
        let (Column::Text(heading) | Column::Figure(heading)) = self;
        heading
    }

    pub fn is_figure(&self) -> bool {
        matches!(self, Column::Figure(_))
    }
}

impl Table {
    /// A column that is empty in every row is left out, so a caller can always offer all that it has.
    pub fn new<const N: usize>(columns: [Column; N], rows: impl IntoIterator<Item = [String; N]>) -> Table {
        let rows: Vec<_> = rows.into_iter().collect();
        let used: Vec<_> = (0..N).filter(|&column| rows.iter().any(|row| !row[column].is_empty())).collect();
        Table {
            columns: used.iter().map(|&column| columns[column]).collect(),
            rows: rows.iter().map(|row| used.iter().map(|&column| row[column].clone()).collect()).collect(),
        }
    }
}

/// Lays the table out for a terminal.
impl fmt::Display for Table {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let mut grid = comfy_table::Table::new();
        grid.load_style(TableStyle::new().header_separator(LineStyle::none().fill('─')));
        grid.set_header(self.columns.iter().map(Column::heading));
        grid.add_rows(self.rows.iter().map(|row| row.iter().map(|cell| printable(cell))));
        for (shown, _) in grid.column_iter_mut().zip(&self.columns).filter(|(_, column)| column.is_figure()) {
            shown.set_cell_alignment(CellAlignment::Right);
        }
        writeln!(formatter, "{}", grid.trim_fmt())
    }
}

/// A control character in a name or a source line must not reach the terminal as a command.
pub fn printable(text: &str) -> String {
    text.replace(char::is_control, " ")
}
