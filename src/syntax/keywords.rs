//! Contextual keywords: the words that are names, except before certain tokens.

use super::lookahead::Lookahead;
use super::token::{TokenKind, TokenKind::*};
use super::tree;

/// What the name at `index` is: a keyword, or after all a `Name`.
pub fn classify(input: &Lookahead, index: usize, is_in_pattern: bool) -> TokenKind {
    let previous = input.before(index);
    let [next, second, third] = [1, 2, 3].map(|distance| input.kind(index + distance));
    if previous == Dot {
        return Name;
    }
    let precedes_pattern = is_in_pattern && next.starts_pattern();
    match input.text(index) {
        "where" if next == Name && second == Colon => Where,
        "yield" if matches!(next, Return | Break) => Yield,
        "await" if matches!(next, Name | This | Base | New | Using | Foreach) => Await,
        "record" if matches!(next, Class | Struct) => Record,
        "record" if next == Name && matches!(second, OpenParen | OpenBrace | Colon | Less | Semicolon) => {
            Record
        }
        "from" if next == Name && second == In || second == Name && third == In && next.ends_type() => From,
        "with" if next == OpenBrace && previous.ends_operand() && !is_block(input, index + 1) => With,

        "not" if precedes_pattern => Not,
        "and" if precedes_pattern && previous.ends_operand() => And,
        "or" if precedes_pattern && previous.ends_operand() => Or,
        "when" if precedes_pattern && previous.ends_operand() => When,

        _ if is_in_pattern => Name,
        "global" if next == Using => Modifier(tree::Modifier::Global),
        "async" if is_lambda(input, index + 1) && !previous.ends_operand() => RefusedModifier,
        "async" | "required" | "file" | "scoped" if starts_declaration(next, second) => RefusedModifier,
        "partial" if starts_declaration(next, second) => Modifier(tree::Modifier::Partial),
        _ => Name,
    }
}

fn starts_declaration(first: TokenKind, second: TokenKind) -> bool {
    match first {
        Name => matches!(second, Name | Class | Struct | Less | Dot | Rank | Question),
        Modifier(_) | RefusedModifier | Static | Ref | Predefined(_) | Decimal => true,
        _ => matches!(first, Class | Struct | Interface | Enum | Delegate),
    }
}

/// Whether braces hold statements or members, as opposed to a list of values.
pub fn is_block(input: &Lookahead, opener: usize) -> bool {
    let closer = input.step_over(opener) - 1;
    matches!(input.before(closer), Semicolon | CloseBrace | Error) || input.holds(opener, Semicolon)
}

fn is_lambda(input: &Lookahead, start: usize) -> bool {
    matches!(input.kind(start), Name | OpenParen) && input.kind(input.step_over(start)) == Arrow
}
