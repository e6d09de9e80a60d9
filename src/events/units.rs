//! Figures as people read them, the same in every summary, log and report.

use std::time::Duration;

/// Reports give every time in milliseconds.
pub fn milliseconds(time: Duration) -> f64 {
    time.as_nanos() as f64 / 1e6
}

/// Three significant digits, which is more than a timing can promise: `1.23`, `12.3`, `123`.
pub fn number(value: f64) -> String {
    let decimals = match value.abs() {
        0.0 | 99.95.. => 0,
        9.995.. => 1,
        _ => 2,
    };
    format!("{value:.decimals$}")
}

/// `66.0 µs`, `3.01 ms`, `1.20 s`.
pub fn time(milliseconds: f64) -> String {
    match milliseconds {
        0.0 => "0".to_owned(),
        999.5.. => format!("{} s", number(milliseconds / 1e3)),
        0.9995.. => format!("{} ms", number(milliseconds)),
        _ => format!("{} µs", number(milliseconds * 1e3)),
    }
}

/// `48 B`, `256 KB`, `1.50 GB`, in powers of 1,024 like the sizes on the command line.
pub fn size(bytes: usize) -> String {
    let units = [("GB", 1 << 30), ("MB", 1 << 20), ("KB", 1 << 10)];
    match units.into_iter().find(|&(_, unit)| bytes >= unit) {
        Some((name, unit)) => format!("{} {name}", number(bytes as f64 / unit as f64)),
        None => format!("{bytes} B"),
    }
}

/// `4,000,000`.
pub fn count(value: usize) -> String {
    match value {
        ..1000 => value.to_string(),
        _ => format!("{},{:03}", count(value / 1000), value % 1000),
    }
}

/// A mean of counts: `4,000`, `12.5`, `0.0021`. One that is small does not read as none.
pub fn mean_count(value: f64) -> String {
    match value {
        _ if value >= 100.0 || value.fract() == 0.0 => count(value.round() as usize),
        ..0.1 => format!("{value:.*}", 1 + (-value.log10()).ceil() as usize),
        _ => number(value),
    }
}

/// A mean of sizes: `1.50 KB`, `0.25 B`.
pub fn mean_size(bytes: f64) -> String {
    if bytes < 100.0 { format!("{} B", mean_count(bytes)) } else { size(bytes.round() as usize) }
}

/// `1 thread`, `2 threads`.
pub fn counted(value: usize, noun: &str) -> String {
    format!("{} {noun}{}", count(value), if value == 1 { "" } else { "s" })
}

/// What fraction `part` is of `whole`, or 0 if the whole is nothing.
pub fn share(part: f64, whole: f64) -> f64 {
    if whole > 0.0 { part / whole } else { 0.0 }
}

/// `48%`, from 0.48. A small share keeps a decimal, so that it does not read as none.
pub fn percent(share: f64) -> String {
    let decimals = usize::from(share > 0.0 && share < 0.0995);
    format!("{:.decimals$}%", share * 100.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn times_change_unit_where_rounding_would_reach_a_thousand() {
        let shown = [0.0, 0.066, 0.9994, 0.9996, 12.345, 999.6].map(time);
        assert_eq!(shown, ["0", "66.0 µs", "999 µs", "1.00 ms", "12.3 ms", "1.00 s"]);
    }

    #[test]
    fn sizes_counts_and_shares() {
        assert_eq!([48, 256 << 10, 3 << 29].map(size), ["48 B", "256 KB", "1.50 GB"]);
        assert_eq!([999, 1000, 4_000_020].map(count), ["999", "1,000", "4,000,020"]);
        assert_eq!([0.0, 0.00213, 0.5, 12.0, 4000.4].map(mean_count), ["0", "0.0021", "0.50", "12", "4,000"]);
        assert_eq!([0.25, 1536.0].map(mean_size), ["0.25 B", "1.50 KB"]);
        assert_eq!([0.0, 0.004, 0.48, 1.0].map(percent), ["0%", "0.4%", "48%", "100%"]);
    }
}
