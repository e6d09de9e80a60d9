//! String concatenation and interpolation.
//!
//! The parts are measured, one string is allocated, and each part is written into it. Strings, characters
//! and integers go straight in. Any other part is made into a string of its own first.

use super::BodyLowering;
use crate::check::model::{Constant, Support, TextPart, Type};
use crate::ir::{self, BinaryOp, Kind, Scalar, Var};

/// The most fragments that are joined at once. All are live until then, and every call in between has to
/// save them, so a long expression is joined in groups, and then the groups in turn.
const GROUP: usize = 16;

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
        if let [part] = parts {
            return self.text_of(part);
        }
        let mut parts_per_fragment = 1;
        while parts.len() > parts_per_fragment * GROUP {
            parts_per_fragment *= GROUP;
        }
        let fragments = parts.chunks(parts_per_fragment).map(|group| match group {
            [part] => self.fragment(part),
            _ => Fragment::Text(self.concatenate(group), None),
        });
        let fragments: Vec<Fragment> = fragments.collect();
        self.join(&fragments)
    }

    fn fragment(&mut self, part: &'a TextPart) -> Fragment {
        let ty = self.type_of(&part.value);
        let is_plain = part.alignment == 0 && part.format.is_none();
        match (ty, part.value.constant()) {
            _ if !is_plain => Fragment::Text(self.text_of(part), None),
            (_, Some(Constant::String(text))) => Fragment::Text(self.scalar(&part.value), Some(text.len())),
            (Type::STRING, _) => Fragment::Text(self.scalar(&part.value), None),
            (Type::CHAR, _) => Fragment::Character(self.scalar(&part.value)),
            _ if ty.is_integral() && ty != Type::ULONG => {
                let value = self.scalar(&part.value);
                Fragment::Integer(self.out.convert(value, self.out.world.scalar(ty), Scalar::I64))
            }
            _ => Fragment::Text(self.text_of(part), None),
        }
    }

    /// A part as a string of its own, which is never null.
    fn text_of(&mut self, part: &'a TextPart) -> Var {
        let mut arguments = self.value(&part.value);
        let ty = self.type_of(&part.value);
        let text = if let Some(format) = &part.format {
            arguments.push(self.out.literal(format));
            self.out.formatted_text(ty, &arguments)
        } else {
            self.out.support(Support::TextOf, &[ty], &arguments)
        };
        if part.alignment == 0 {
            return text;
        }
        let width = self.out.int(part.alignment);
        self.out.support(Support::Align, &[], &[text, width])
    }

    fn join(&mut self, fragments: &[Fragment]) -> Var {
        let mut known = 0;
        let mut measured = Vec::new();
        for &fragment in fragments {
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
        for &fragment in fragments {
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
