//! Builds what stands before a declaration or a parameter: attributes and modifiers.

use bumpalo::collections::Vec as ArenaVec;

use super::Builder;
use crate::syntax::token::{Token, TokenKind};
use crate::syntax::tree::{Attribute, Expression, Modifier, Modifiers, Name, Parameter, Passing, Type};
use crate::syntax::{Origin, features};

/// The grammar takes any run of these.
#[derive(Clone, Copy)]
pub enum Marker<'a> {
    Attributes(&'a [Attribute<'a>]),
    Word(Token),
}

#[derive(Clone, Copy, Default)]
pub struct Header<'a> {
    pub attributes: &'a [Attribute<'a>],
    pub modifiers: Modifiers,
}

impl<'a> Builder<'a> {
    pub fn header(&self, markers: &[Marker<'a>]) -> Header<'a> {
        let mut attributes = self.list();
        let mut modifiers = Modifiers::default();
        for marker in markers {
            match *marker {
                Marker::Attributes([first, ..]) if modifiers != Modifiers::default() => {
                    self.error(
                        first.name.span,
                        "an attribute must come before the modifiers",
                        "move it to the front",
                    );
                }
                Marker::Attributes(list) => attributes.extend_from_slice(list),
                Marker::Word(word) => match self.modifier(word) {
                    Some(modifier) if modifiers.has(modifier) => self.repeated(word),
                    Some(modifier) => modifiers = modifiers.with(modifier),
                    None => {}
                },
            }
        }
        Header { attributes: attributes.into_bump_slice(), modifiers }
    }

    /// `None` if the word is refused.
    fn modifier(&self, word: Token) -> Option<Modifier> {
        let is_user = self.file.origin() == Origin::User;
        let feature = match word.kind {
            TokenKind::Modifier(Modifier::Extern) if is_user => features::EXTERN,
            TokenKind::Modifier(modifier) => return Some(modifier),
            TokenKind::Static => return Some(Modifier::Static),
            TokenKind::New => return Some(Modifier::New),
            TokenKind::Ref if self.token_after(word) == TokenKind::Struct => features::REF_STRUCT,
            TokenKind::Ref => features::REF_LOCAL,
            _ => features::of_word(self.text(word.start, word.end)),
        };
        self.refuse::<()>(word, feature);
        None
    }

    fn token_after(&self, token: Token) -> TokenKind {
        let next = self.tokens.partition_point(|other| other.start < token.end);
        self.tokens.get(next).map_or(TokenKind::Edge, |token| token.kind)
    }

    fn repeated(&self, word: Token) {
        self.error(word, format!("`{}` is written twice", self.text(word.start, word.end)), "remove one");
    }

    pub fn parameter(
        &self,
        markers: ArenaVec<Marker<'a>>,
        &ty: &Type<'a>,
        name: Name<'a>,
        default: Option<&'a Expression<'a>>,
    ) -> &'a Parameter<'a> {
        let mut parameter = Parameter {
            attributes: &[],
            passing: Passing::Value,
            is_this: false,
            is_params: false,
            ty,
            name,
            default,
        };
        let mut attributes = self.list();
        let mut is_first_word = true;
        for marker in markers {
            match marker {
                Marker::Attributes(list) => attributes.extend_from_slice(list),
                Marker::Word(word) => {
                    self.mark_parameter(&mut parameter, word, std::mem::take(&mut is_first_word))
                }
            }
        }
        self.alloc(Parameter { attributes: attributes.into_bump_slice(), ..parameter })
    }

    /// `[return: Note]`
    pub fn targeted(&self, attributes: &[Attribute<'a>]) -> &'a [Attribute<'a>] {
        self.collect(attributes.iter().map(|&attribute| Attribute { has_target: true, ..attribute }))
    }

    fn mark_parameter(&self, parameter: &mut Parameter, word: Token, is_first: bool) {
        let may_be_passed = parameter.passing == Passing::Value && !parameter.is_params;
        match word.kind {
            TokenKind::Ref if may_be_passed => parameter.passing = Passing::Ref,
            TokenKind::Out if may_be_passed => parameter.passing = Passing::Out,
            TokenKind::In if may_be_passed => parameter.passing = Passing::In,
            TokenKind::This if !parameter.is_this && !parameter.is_params => parameter.is_this = true,
            TokenKind::Params if is_first => parameter.is_params = true,
            TokenKind::RefusedModifier => self.refuse_word(word),
            TokenKind::Modifier(Modifier::Readonly) if parameter.passing == Passing::Ref => {
                self.refuse(word, features::REF_READONLY)
            }
            _ => {
                let message = format!("this parameter cannot be `{}`", self.text(word.start, word.end));
                self.error(word, message, "remove the word");
            }
        }
    }
}
