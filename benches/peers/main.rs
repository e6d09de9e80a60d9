//! Measures Mini beside the real runtimes: .NET 10, libgc, Java and a bare C loop.
//!
//! Single runs on a shared machine can differ by a factor of two, so no time is trusted alone.
//! The two sides of a row run in turn, and the row's figure is the median of the ratios pair by
//! pair.

mod measure;
mod peer;
mod rows;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Parser, ValueEnum};

use measure::Comparison;
use peer::Unready;
use rows::Row;

/// Measures Mini beside .NET 10, libgc, Java and bare C. Rows whose peer is missing are skipped.
#[derive(Parser)]
#[command(bin_name = "cargo bench --bench peers --")]
struct Options {
    /// The tables to print
    #[arg(value_enum, default_values_t = [Table::Calibration, Table::Speed, Table::Suite])]
    tables: Vec<Table>,
    /// Pairs of runs in each row
    #[arg(long, default_value_t = 7, value_parser = clap::value_parser!(u32).range(1..))]
    rounds: u32,
    /// Only the rows whose title contains this text
    #[arg(long, value_name = "TEXT")]
    only: Option<String>,
    /// The `mini` to measure, instead of the one that cargo has just built
    #[arg(long, value_name = "PATH", default_value = env!("CARGO_BIN_EXE_mini"))]
    mini: PathBuf,
    /// Passed by `cargo bench`
    #[arg(long, hide = true)]
    bench: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Table {
    /// Does each collector behave as its original does?
    Calibration,
    /// Time, memory and pauses against .NET, Java and bare C
    Speed,
    /// Whole-process time against .NET for each program in tests/cases/bench, and again with five times the work
    Suite,
}

fn main() -> ExitCode {
    let options = Options::parse();
    match print_tables(&options) {
        Ok(()) => ExitCode::SUCCESS,
        Err(problem) => {
            eprintln!("error: {problem}");
            ExitCode::FAILURE
        }
    }
}

fn print_tables(options: &Options) -> Result<(), String> {
    let mut measured = 0;
    let mut tables = Vec::new();
    for &table in &options.tables {
        match table {
            Table::Calibration => tables.push((table, rows::calibration())),
            Table::Speed => tables.push((table, rows::speed())),
            Table::Suite => {
                for scale in rows::SUITE_SCALES {
                    let rows =
                        rows::suite(scale).map_err(|error| format!("cannot list the suite: {error}"))?;
                    tables.push((table, rows));
                }
            }
        }
    }
    for (table, mut rows) in tables {
        rows.retain(|row| options.only.as_ref().is_none_or(|text| row.title.contains(text)));
        if rows.is_empty() {
            continue;
        }
        let ratios = print_table(options, &rows)?;
        if table == Table::Suite && !ratios.is_empty() {
            let mean = ratios.iter().map(|ratio| ratio.ln()).sum::<f64>() / ratios.len() as f64;
            print_line(["geometric mean", "", "", &format!("{:.2}", mean.exp()), ""]);
        }
        println!();
        measured += ratios.len();
    }
    if measured == 0 { Err("no row was measured".into()) } else { Ok(()) }
}

/// Prints a Markdown table, each row as soon as it is measured. Returns the rows' ratios.
fn print_table(options: &Options, rows: &[Row]) -> Result<Vec<f64>, String> {
    print_line(["A / B", "A", "B", "Ratio", "Range"]);
    print_line(["---", "--:", "--:", "--:", "--:"]);
    let mut ratios = Vec::new();
    for row in rows {
        let commands =
            peer::command(&row.a, &options.mini).and_then(|a| Ok([a, peer::command(&row.b, &options.mini)?]));
        match commands {
            Ok(commands) => {
                let found = Comparison::run(row, commands, options.rounds)?;
                print_line([
                    &row.title,
                    &row.figure.display(found.a),
                    &row.figure.display(found.b),
                    &format!("{:.2}", found.ratio),
                    &format!("{:.2}-{:.2}", found.least_ratio, found.greatest_ratio),
                ]);
                ratios.push(found.ratio);
            }
            Err(Unready::Missing(reason)) => {
                print_line([&row.title, "", "", "", &format!("skipped: {reason}")]);
            }
            Err(Unready::Broken(problem)) => return Err(problem),
        }
    }
    Ok(ratios)
}

fn print_line([title, a, b, ratio, range]: [&str; 5]) {
    println!("| {title:44} | {a:>10} | {b:>10} | {ratio:>5} | {range:>9} |");
}
