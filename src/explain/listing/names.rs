//! Names in place of numbers. An address differs from run to run and tells the reader nothing.

use rustc_hash::FxHashMap;

use crate::threads::ThreadContext;

/// A longer name, such as a string literal's, is cut.
const LONGEST_NAME: usize = 48;

pub struct Names(FxHashMap<usize, String>);

impl Names {
    pub fn new(addresses: FxHashMap<usize, String>) -> Names {
        Names(addresses)
    }

    /// Replaces each number that is a known address with `<its name>`.
    pub fn substitute(&self, text: &str) -> String {
        let is_separator = |letter: char| !letter.is_ascii_alphanumeric() && !"_-".contains(letter);
        let rename = |piece: &str| {
            let word = piece.trim_end_matches(is_separator);
            match parse_number(word).and_then(|address| self.0.get(&address)) {
                Some(name) if name.chars().count() > LONGEST_NAME => {
                    format!("<{name:.LONGEST_NAME$}…>{}", &piece[word.len()..])
                }
                Some(name) => format!("<{name}>{}", &piece[word.len()..]),
                None => piece.to_owned(),
            }
        };
        text.split_inclusive(is_separator).map(rename).collect()
    }
}

/// As Cranelift or Capstone writes one: `0x7f00_0000_1000`, `-0x7f0000001000` or `-139637976731648`.
pub fn parse_number(word: &str) -> Option<usize> {
    let digits = word.trim_start_matches('-').replace('_', "");
    let value =
        digits.strip_prefix("0x").map_or(digits.parse(), |hex| usize::from_str_radix(hex, 16)).ok()?;
    Some(if word.starts_with('-') { value.wrapping_neg() } else { value })
}

/// The field at this offset from the register that points at the thread's context.
pub fn context_field(offset: usize) -> Option<String> {
    let name = match offset {
        ThreadContext::CURSOR_OFFSET => "cursor",
        ThreadContext::LIMIT_OFFSET => "limit",
        ThreadContext::POLL_OFFSET => "poll",
        ThreadContext::RESULT_OFFSET => "result",
        ThreadContext::PENDING_STORE_OFFSET => "pending_store",
        ThreadContext::THREAD_STATICS_OFFSET => "statics",
        _ => return None,
    };
    Some(format!("thread.{name}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_whole_known_addresses_are_renamed() {
        let names = [(0x7f00_1000, "cards"), (0x7f00_0000usize.wrapping_neg(), "minus start")];
        let names = Names::new(names.into_iter().map(|(address, name)| (address, name.into())).collect());
        assert_eq!(names.substitute("add [0x7f00_1000], 0x7f0010000"), "add [<cards>], 0x7f0010000");
        assert_eq!(names.substitute("iconst -0x7f000000"), "iconst <minus start>");
        assert_eq!(names.substitute("iconst -2130706432"), "iconst <minus start>");
    }
}
