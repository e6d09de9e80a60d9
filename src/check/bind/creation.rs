//! `new`: objects, structs and delegates, with their initialisers.

use rustc_hash::FxHashSet;

use super::Binder;
use super::names::Use;
use super::operand::{Argument, Candidate, Meaning, Operand, Receiver, Untyped};
use crate::check::build;
use crate::check::declare::Found;
use crate::check::model::{
    DefinitionKind, Expression, ExpressionKind as Kind, Helper, KnownMethod, KnownType, Member, MethodRef,
    Type, TypeKind,
};
use crate::syntax::Span;
use crate::syntax::tree::{self as syntax, Initializer, InitializerTarget, InitializerValue};

impl<'a> Binder<'a, '_> {
    pub(super) fn new_object(
        &mut self,
        ty: Type,
        arguments: &'a [syntax::Argument<'a>],
        initializer: Option<&'a Initializer<'a>>,
        span: Span,
    ) -> Expression {
        let object = self.construct(ty, arguments, span);
        let Some(initializer) = initializer else { return object };
        self.initialized(object, initializer, span)
    }

    pub(super) fn initialized(
        &mut self,
        object: Expression,
        initializer: &'a Initializer<'a>,
        span: Span,
    ) -> Expression {
        let (keep, object) = self.store(object);
        let mut effects = vec![keep];
        self.initialize(&object.clone().into(), initializer, &mut effects, span);
        object.after(effects)
    }

    /// Whether `new T()` just gives zeros, because `T` is a value without a constructor for it.
    pub(super) fn is_zero_construction<T>(&self, ty: Type, arguments: &[T]) -> bool {
        arguments.is_empty()
            && self.symbols().is_value(ty)
            && self.symbols().default_constructor(ty).is_none()
    }

    fn construct(&mut self, ty: Type, written: &'a [syntax::Argument<'a>], span: Span) -> Expression {
        let arguments = self.arguments(written);
        self.construct_with(ty, arguments, span)
    }

    pub(super) fn construct_with(
        &mut self,
        ty: Type,
        mut arguments: Vec<Argument<'a>>,
        span: Span,
    ) -> Expression {
        let symbols = self.symbols();
        let reason = match symbols.kind(ty) {
            TypeKind::Error => return self.abandon(arguments, span),
            TypeKind::Parameter(id) => match &symbols[id].constraints {
                _ if !arguments.is_empty() => "a type parameter's constructor takes no arguments",
                allowed if allowed.has_new || allowed.is_struct => {
                    return self.call_generic_helper(Helper::New, &[ty], Vec::new(), span);
                }
                _ => "it lacks the constraint `new()`",
            },
            _ if self.is_zero_construction(ty, &arguments) => return build::zero(symbols, ty, span),
            TypeKind::Named(id, _) => match symbols[id].kind {
                DefinitionKind::Delegate if arguments.len() == 1 && !arguments[0].value.is_null() => {
                    return self.construct_delegate(ty, arguments.remove(0).value, span);
                }
                DefinitionKind::Delegate => "a delegate is made from one method or lambda",
                DefinitionKind::Interface => "it is an interface",
                _ if symbols[id].is_static => "it is static",
                _ if symbols[id].is_abstract => "it is abstract",
                _ => {
                    let chosen = self.choose_constructor(ty, ty, arguments, span);
                    return chosen.map_or(build::error(span), |(constructor, arguments)| {
                        build::node(Kind::New { constructor, arguments }, ty, span)
                    });
                }
            },
            TypeKind::Array(_) | TypeKind::Void => "it has no constructor",
        };
        self.error(span, format!("`new` cannot make {}: {reason}", self.quoted(ty)));
        self.abandon(arguments, span)
    }

    fn construct_delegate(&mut self, ty: Type, source: Operand<'a>, span: Span) -> Expression {
        match source {
            Operand::Typed(delegate) if self.symbols().is_delegate(delegate.ty) => {
                let invoke = self.member(delegate.into(), Use::plain("Invoke", span));
                let invoke = self.operand_of(invoke, span);
                self.convert(invoke, ty)
            }
            Operand::Untyped(Untyped::Methods(_), _) => {
                let mut made = self.convert(source, ty);
                if let Kind::NewDelegate { may_reuse, .. } = &mut made.kind {
                    *may_reuse = false;
                }
                made
            }
            source => self.convert(source, ty).into_value(),
        }
    }

    /// `made` is the type of the object, which is a subclass of `ty` in `: base(..)`.
    pub(super) fn choose_constructor(
        &mut self,
        ty: Type,
        made: Type,
        arguments: Vec<Argument<'a>>,
        span: Span,
    ) -> Option<(MethodRef, Vec<Expression>)> {
        if ty == Type::STRING {
            // Lowering calls this in place of the constructor.
            self.program.known_method(KnownMethod::StringCreate);
        }
        let symbols = self.symbols();
        let all: Vec<_> =
            symbols.definition_of(ty).into_iter().flat_map(|id| symbols.methods_named(id, ".ctor")).collect();
        let usable = all
            .iter()
            .filter(|&&id| self.can_access(&Found { member: Member::Method(id), owner: ty }, Some(made)));
        let candidates: Vec<Candidate> = usable.map(|&id| self.candidate(MethodRef::new(id, ty))).collect();
        let is_incomplete = self.program.is_incomplete(ty);
        if !candidates.is_empty() && !is_incomplete {
            return self.resolve_call(&candidates, arguments, span);
        }
        match all.first() {
            _ if is_incomplete || symbols.is_broken(ty) => build::error(span),
            Some(&id) if !symbols[symbols[id].owner].is_library => self.report_inaccessible(
                &symbols.display_signature(&MethodRef::new(id, ty)),
                symbols[id].access,
                span,
            ),
            Some(_) => self.refuse(
                span,
                &format!("a constructor of {}", self.quoted(ty)),
                "get one from the method that makes it",
            ),
            None => {
                self.error(span, format!("{} has no constructor that takes these arguments", self.quoted(ty)))
            }
        };
        self.abandon(arguments, span);
        None
    }

    /// `object` is evaluated again for each item, as in C#: it may be the property of a nested initialiser.
    fn initialize(
        &mut self,
        object: &Meaning<'a>,
        initializer: &'a Initializer<'a>,
        effects: &mut Vec<Expression>,
        span: Span,
    ) {
        match *initializer {
            Initializer::Object(members) => {
                let mut seen = FxHashSet::default();
                for member in members {
                    if let InitializerTarget::Member(name) = member.target
                        && !seen.insert(name.text)
                    {
                        self.error_with_hint(
                            name.span,
                            format!("`{}` is set twice", name.text),
                            "remove one",
                        );
                    }
                    self.initialize_member(object, member, effects);
                }
            }
            Initializer::Collection(elements) => {
                let ty = self.read(object.clone(), span).ty;
                let sequence = self.known_type(KnownType::UntypedSequence);
                if self.symbols().implicit(ty, sequence).is_none() {
                    let message =
                        format!("{} is not a collection, so it takes no list of items", self.quoted(ty));
                    effects.push(self.error_with_hint(span, message, "name its members, as in `{ X = 1 }`"));
                    return;
                }
                for element in elements {
                    let arguments = self.arguments(element.arguments);
                    effects.push(self.call_named(object.clone(), "Add", arguments, element.span));
                }
            }
        }
    }

    fn initialize_member(
        &mut self,
        object: &Meaning<'a>,
        member: &'a syntax::MemberInitializer<'a>,
        effects: &mut Vec<Expression>,
    ) {
        let object = self.read(object.clone(), member.span);
        // The object of a nested initialiser existed before, so its `init` properties are closed.
        let is_new = object.as_local().is_some();
        let receiver = Receiver::Value(object);
        let mut target = match member.target {
            InitializerTarget::Member(name) => {
                self.member_of_value(receiver, Use::plain(name.text, name.span))
            }
            InitializerTarget::Index(written) => {
                let mut arguments = self.arguments(written);
                for argument in &mut arguments {
                    if let Operand::Typed(index) = &argument.value {
                        argument.value = self.remember(index.clone(), effects).into();
                    }
                }
                self.index(receiver, arguments, member.span)
            }
        };
        if let Meaning::Property(access) = &mut target {
            access.is_initialized = is_new;
        }
        match &member.value {
            InitializerValue::Expression(value) => effects.push(self.assign_to(target, value, member.span)),
            InitializerValue::Nested(inner) => self.initialize(&target, inner, effects, member.span),
        }
    }
}
