//! The `KEY=VALUE,...` part of `--gc`.
//!
//! A collector asks for each of its settings by name, with a default. Asking is all the declaring
//! there is: it yields both the list of valid names and the list of values in force.

use std::ops::RangeInclusive;
use std::time::Duration;

const SIZE_UNITS: [(&str, u64); 4] = [("G", 1 << 30), ("M", 1 << 20), ("K", 1 << 10), ("", 1)];
const NANOSECONDS_IN: [(&str, u64); 3] = [("s", 1_000_000_000), ("ms", 1_000_000), ("us", 1_000)];

/// What is wrong with a `--gc` argument, or with a size or time.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct SpecError(pub String);

pub struct Settings {
    collector: &'static str,
    given: Vec<(String, String)>,
    in_force: Vec<(&'static str, String)>,
}

impl Settings {
    pub(super) fn parse(collector: &'static str, text: &str) -> Result<Settings, SpecError> {
        let mut given: Vec<(String, String)> = Vec::new();
        for item in text.split(',').map(str::trim).filter(|item| !item.is_empty()) {
            let (key, value) = item.split_once('=').unwrap_or((item, ""));
            if given.iter().any(|(earlier, _)| earlier == key.trim()) {
                return Err(SpecError(format!("`{key}` is set twice")));
            }
            given.push((key.trim().into(), value.trim().into()));
        }
        Ok(Settings { collector, given, in_force: Vec::new() })
    }

    /// A setting that `parse` reads. `expected` completes "`key` takes ...".
    pub fn custom<T>(
        &mut self,
        key: &'static str,
        default: &str,
        expected: &str,
        parse: impl FnOnce(&str) -> Option<T>,
    ) -> Result<T, SpecError> {
        let text = self.given.iter().find(|(given, _)| given == key).map_or(default, |(_, value)| value);
        self.in_force.push((key, text.into()));
        parse(text).ok_or_else(|| match text {
            "" => SpecError(format!("`{key}` needs a value, as in `{key}={default}`: it takes {expected}")),
            _ => SpecError(format!("`{key}` takes {expected}, not `{text}`")),
        })
    }

    /// `on` or `off`.
    pub fn switch(&mut self, key: &'static str, default: &str) -> Result<bool, SpecError> {
        self.custom(key, default, "`on` or `off`", |text| {
            ["off", "on"].contains(&text).then_some(text == "on")
        })
    }

    pub fn count(
        &mut self,
        key: &'static str,
        default: &str,
        range: RangeInclusive<usize>,
    ) -> Result<usize, SpecError> {
        let expected = format!("a whole number from {} to {}", range.start(), range.end());
        self.custom(key, default, &expected, |text| text.parse().ok().filter(|count| range.contains(count)))
    }

    /// A number of bytes.
    pub fn size(
        &mut self,
        key: &'static str,
        default: &str,
        range: RangeInclusive<usize>,
    ) -> Result<usize, SpecError> {
        let expected =
            format!("a size from {} to {}", format_size(*range.start()), format_size(*range.end()));
        self.custom(key, default, &expected, |text| parse_size(text).ok().filter(|size| range.contains(size)))
    }

    pub fn duration(&mut self, key: &'static str, default: &str) -> Result<Duration, SpecError> {
        self.custom(key, default, "a time in `us`, `ms` or `s`", |text| parse_duration(text).ok())
    }

    /// The values in force, unless a key was given that the collector never asked for.
    pub(super) fn finish(self) -> Result<Vec<(&'static str, String)>, SpecError> {
        let valid: Vec<&str> = self.in_force.iter().map(|&(key, _)| key).collect();
        match self.given.iter().find(|(key, _)| !valid.contains(&key.as_str())) {
            None => Ok(self.in_force),
            Some(_) if valid.is_empty() => Err(SpecError(format!("`{}` has no settings", self.collector))),
            Some((key, _)) => Err(SpecError(format!(
                "`{}` has no setting `{key}`; its settings are {}",
                self.collector,
                valid.join(", ")
            ))),
        }
    }
}

/// Reads a number of bytes, such as `4096`, `256K`, `1.5G` or `64mb`.
pub fn parse_size(text: &str) -> Result<usize, SpecError> {
    let size = parse_quantity(text.strip_suffix(['b', 'B']).unwrap_or(text), &SIZE_UNITS);
    size.map(|bytes| bytes as usize).ok_or_else(|| {
        SpecError(format!("`{text}` is not a size: write bytes, or a number with K, M or G, as in 64M"))
    })
}

/// Reads a time, such as `50us`, `3ms` or `0.5s`.
pub fn parse_duration(text: &str) -> Result<Duration, SpecError> {
    parse_quantity(text, &NANOSECONDS_IN).map(Duration::from_nanos).ok_or_else(|| {
        SpecError(format!("`{text}` is not a time: write a number with us, ms or s, as in 3ms"))
    })
}

fn parse_quantity(text: &str, units: &[(&str, u64)]) -> Option<u64> {
    let digits = text.find(|letter: char| !letter.is_ascii_digit() && letter != '.').unwrap_or(text.len());
    let (number, unit) = text.split_at(digits);
    let &(_, scale) = units.iter().find(|(name, _)| name.eq_ignore_ascii_case(unit))?;
    let quantity = number.parse::<f64>().ok()? * scale as f64;
    (quantity < i64::MAX as f64).then_some(quantity.round() as u64)
}

/// Writes a size as [`parse_size`] reads it, in the largest unit that keeps it whole.
pub fn format_size(bytes: usize) -> String {
    let whole = SIZE_UNITS.iter().find(|&&(_, scale)| bytes > 0 && (bytes as u64).is_multiple_of(scale));
    whole.map_or("0".into(), |(unit, scale)| format!("{}{unit}", bytes as u64 / scale))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str) -> Result<Vec<(&'static str, String)>, String> {
        let read = || {
            let mut settings = Settings::parse("toy", text)?;
            settings.switch("collect", "on")?;
            settings.size("nursery", "1M", 4096..=1 << 30)?;
            settings.finish()
        };
        read().map_err(|error| error.0)
    }

    #[test]
    fn the_settings_in_force_include_the_defaults() {
        assert_eq!(read("nursery=8K").unwrap(), [("collect", "on".into()), ("nursery", "8K".into())]);
    }

    #[test]
    fn errors_say_what_is_valid() {
        for (text, message) in [
            ("nursry=8K", "`toy` has no setting `nursry`; its settings are collect, nursery"),
            ("nursery=1K", "`nursery` takes a size from 4K to 1G, not `1K`"),
            ("collect=no", "`collect` takes `on` or `off`, not `no`"),
            ("collect", "`collect` needs a value, as in `collect=on`: it takes `on` or `off`"),
            ("collect=on,collect=off", "`collect` is set twice"),
        ] {
            assert_eq!(read(text).unwrap_err(), message);
        }
    }

    #[test]
    fn sizes_and_times_take_units() {
        assert_eq!(
            ["17", "2k", "1.5M", "1GB"].map(|text| parse_size(text).unwrap()),
            [17, 2048, 3 << 19, 1 << 30]
        );
        assert_eq!(["50us", "0.5s"].map(|text| parse_duration(text).unwrap().as_micros()), [50, 500_000]);
        for text in ["", "M", "-1", "1T", "1e9", "99999999999999G", "1.2.3"] {
            assert!(parse_size(text).is_err(), "{text}");
        }
        assert!(parse_duration("3").is_err());
    }
}
