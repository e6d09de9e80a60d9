//! String concatenation and interpolation, which allocate what .NET's do.
//!
//! `+` first makes a string of each operand, and an interpolation makes none but its result.

use super::BodyLowering;
use crate::check::model::{Constant, Support, TextPart, Type};
use crate::ir::{self, BinaryOp, Kind, Scalar, Var};

/// The most fragments that are joined at once. All are live until then, and every call in between has to save them.
const MOST_FRAGMENTS: usize = 16;

/// A part whose length can be told without writing it.
#[derive(Clone, Copy)]
enum Fragment {
    /// A string that may be null, and its length if it is a literal.
    Text(Var, Option<usize>),
    Character(Var),
    /// An `i64`.
    Integer(Var),
}

impl<'a> BodyLowering<'a> {
    pub(super) fn concatenate(&mut self, parts: &'a [TextPart]) -> Var {
        // C# 9 makes a string of a character, as of any other operand.
        let is_written_in_place = |part: &TextPart| {
            self.type_of(&part.value) == Type::CHAR && !self.out.world.sources.is_csharp_9(part.value.span)
        };
        match parts {
            [part] => self.text_of(part),
            _ if parts.len() > TextPart::MOST_WITHOUT_ARRAY => self.concatenate_array(parts),
            _ if parts.iter().any(is_written_in_place) => self.join(parts, false),
            _ => {
                let mut texts = Vec::from_iter(parts.iter().map(|part| self.operand_text(part)));
                texts.resize(TextPart::MOST_WITHOUT_ARRAY, self.out.code.constant(ir::Constant::Null));
                self.out.support(Support::Concat, &[], &texts)
            }
        }
    }

    fn concatenate_array(&mut self, parts: &'a [TextPart]) -> Var {
        let length = self.out.int(parts.len() as i32);
        let array = self.out.new_array(self.symbols.array_of(Type::STRING), length);
        for (index, part) in parts.iter().enumerate() {
            let text = self.operand_text(part);
            let index = self.out.int(index as i32);
            let element = self.out.element(array[0], index, Type::STRING);
            self.out.store(&element, Type::STRING, &[text]);
        }
        self.out.support(Support::ConcatAll, &[], &array)
    }

    /// An operand of `+` as a string, which may be null.
    fn operand_text(&mut self, part: &'a TextPart) -> Var {
        if self.type_of(&part.value) == Type::STRING { self.scalar(&part.value) } else { self.text_of(part) }
    }

    /// The same, but never null.
    fn text_of(&mut self, part: &'a TextPart) -> Var {
        let value = self.value(&part.value);
        self.out.support(Support::TextOf, &[self.type_of(&part.value)], &value)
    }

    pub(super) fn interpolate(&mut self, parts: &'a [TextPart]) -> Var {
        if TextPart::are_few_strings(parts) {
            return self.concatenate(parts);
        }
        let is_fragment = |part: &TextPart| {
            let ty = self.type_of(&part.value);
            part.is_plain() && (ty == Type::STRING || ty == Type::BOOL || fits_long(ty))
        };
        if parts.len() <= MOST_FRAGMENTS && parts.iter().all(is_fragment) {
            return self.join(parts, true);
        }
        let builder = self.out.support(Support::OpenText, &[], &[]);
        for part in parts {
            let ty = self.type_of(&part.value);
            let value = self.value(&part.value);
            let format = match &part.format {
                Some(format) => self.out.literal(format),
                None => self.out.code.constant(ir::Constant::Null),
            };
            if part.alignment == 0 {
                self.out.append(builder, ty, &value, format);
            } else {
                let width = self.out.int(part.alignment);
                self.out.support_effect(
                    Support::AppendHole,
                    &[ty],
                    &[&[builder], &*value, &[width, format]].concat(),
                );
            }
        }
        self.out.support(Support::CloseText, &[], &[builder])
    }

    fn fragment(&mut self, part: &'a TextPart, writes_integers: bool) -> Fragment {
        match (self.type_of(&part.value), part.value.constant()) {
            (_, Some(Constant::String(text))) => Fragment::Text(self.scalar(&part.value), Some(text.len())),
            (Type::CHAR, _) => Fragment::Character(self.scalar(&part.value)),
            (ty, _) if writes_integers && fits_long(ty) => {
                let value = self.scalar(&part.value);
                Fragment::Integer(self.out.convert(value, self.out.world.scalar(ty), Scalar::I64))
            }
            _ => Fragment::Text(self.operand_text(part), None),
        }
    }

    /// Measures the parts, allocates one string, and writes each part into it.
    fn join(&mut self, parts: &'a [TextPart], writes_integers: bool) -> Var {
        let fragments = Vec::from_iter(parts.iter().map(|part| self.fragment(part, writes_integers)));
        let mut known = 0;
        let mut measured = Vec::new();
        for &fragment in &fragments {
            match fragment {
                Fragment::Text(_, Some(length)) => known += length as i64,
                Fragment::Character(_) => known += 1,
                Fragment::Text(text, None) => {
                    measured.push(self.out.support(Support::MeasureText, &[], &[text]))
                }
                Fragment::Integer(value) => {
                    measured.push(self.out.support(Support::MeasureInteger, &[], &[value]))
                }
            }
        }
        let known = self.out.code.constant(ir::Constant::I64(known));
        let length = measured
            .into_iter()
            .fold(known, |sum, next| self.out.binary(Kind::I64, BinaryOp::Add, sum, next));

        let result = self.out.support(Support::NewText, &[], &[length]);
        let mut position = self.out.int(0);
        for &fragment in &fragments {
            let (write, value) = match fragment {
                Fragment::Text(text, _) => (Support::WriteText, text),
                Fragment::Character(character) => (Support::WriteCharacter, character),
                Fragment::Integer(value) => (Support::WriteInteger, value),
            };
            position = self.out.support(write, &[], &[result, position, value]);
        }
        result
    }
}

fn fits_long(ty: Type) -> bool {
    ty.is_integral() && ty != Type::ULONG
}
