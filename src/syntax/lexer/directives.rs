//! The lines that start with `#`. Text under an `#if` that fails is skipped unread, and need not be C#.

use super::{Lexed, Lexer, condition, is_line_break};
use crate::syntax::report::not_in_mini;
use crate::syntax::{Diagnostic, Span};

/// An `#if` whose `#endif` has not been reached.
pub struct Conditional {
    span: Span,
    /// One of its branches has been compiled, so the others are skipped.
    has_chosen: bool,
    has_else: bool,
}

/// The `elif` and the `A && B` of `#elif A && B // comment`. `line` starts after the `#`.
fn split(line: &str) -> (&str, &str) {
    let line = line.trim_start();
    let (word, rest) = line.split_at(line.find(|c: char| !c.is_ascii_alphabetic()).unwrap_or(line.len()));
    (word, rest.split("//").next().unwrap_or_default().trim())
}

impl<'a> Lexer<'a, '_> {
    pub(super) fn directive(&mut self, start: usize) -> Lexed {
        let before = self.text[..start].trim_end_matches(|c: char| c.is_whitespace() && !is_line_break(c));
        if !before.is_empty() && !before.ends_with(is_line_break) {
            return Err(self.unexpected_character(start));
        }
        self.skip_line();
        let span = self.span_from(start);
        let (word, argument) = split(&self.text[start + 1..self.offset()]);
        match word {
            "region" | "endregion" | "pragma" | "nullable" | "warning" => {}
            "" if start == 0 && argument.starts_with('!') => {}
            "define" | "undef" => self.define(argument, word == "define", span),
            "if" => {
                self.conditionals.push(Conditional { span, has_chosen: false, has_else: false });
                self.branch(Some(argument), span);
            }
            "elif" => self.branch(Some(argument), span),
            "else" => self.branch(None, span),
            "endif" if self.conditionals.pop().is_some() => {}
            "endif" => self.report_stray(span),
            "error" => self.report.add(Diagnostic::error(span, "the compiler has reached an `#error`")),
            _ => {
                let feature = format!("the directive `#{word}`");
                self.report.add(not_in_mini(span, &feature, "remove the line; a comment starts with `//`"));
            }
        }
        Ok(())
    }

    fn define(&mut self, symbol: &'a str, is_defined: bool, span: Span) {
        if !self.tokens.is_empty() {
            let error = Diagnostic::error(span, "a symbol can be defined only before the file's code");
            self.report.add(error.with_hint("move this line to the top"));
        } else if !condition::is_symbol(symbol) {
            self.report.add(Diagnostic::error(span, "expected one name").with_hint("write `#define DEBUG`"));
        } else if is_defined {
            self.report.symbols.insert(symbol);
        } else {
            self.report.symbols.remove(symbol);
        }
    }

    /// Starts a branch of the innermost `#if`, and skips it unless it is the first whose condition holds.
    fn branch(&mut self, condition: Option<&str>, span: Span) {
        let holds = condition.is_none_or(|condition| self.holds(condition, span));
        let Some(conditional) = self.conditionals.last_mut().filter(|innermost| !innermost.has_else) else {
            return self.report_stray(span);
        };
        conditional.has_else = condition.is_none();
        if holds && !conditional.has_chosen {
            conditional.has_chosen = true;
        } else {
            self.skip_branch();
        }
    }

    fn holds(&mut self, text: &str, span: Span) -> bool {
        condition::evaluate(text, &self.report.symbols).unwrap_or_else(|| {
            let hint = "join names, `true` and `false` with `!`, `==`, `!=`, `&&`, `||` and parentheses";
            self.report.add(Diagnostic::error(span, "this is not a condition").with_hint(hint));
            false
        })
    }

    /// Moves to the start of the line that ends the current branch.
    fn skip_branch(&mut self) {
        let mut inner_ifs = 0;
        for line in self.rest().split_inclusive(is_line_break) {
            match line.trim_start().strip_prefix('#').map(|directive| split(directive).0) {
                Some("elif" | "else" | "endif") if inner_ifs == 0 => return,
                Some("endif") => inner_ifs -= 1,
                Some("if") => inner_ifs += 1,
                _ => {}
            }
            self.automaton.bump(line.len());
        }
    }

    fn report_stray(&mut self, span: Span) {
        let error = Diagnostic::error(span, "this belongs to no `#if`");
        self.report.add(error.with_hint("the order is `#if`, any `#elif`, one `#else`, and `#endif`"));
    }

    pub(super) fn report_unclosed_conditionals(&mut self) {
        for Conditional { span, .. } in self.conditionals.drain(..) {
            self.report.add(Diagnostic::error(span, "this `#if` is never closed").with_hint("add `#endif`"));
        }
    }
}
