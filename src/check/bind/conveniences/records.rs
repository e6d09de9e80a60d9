//! `with`, and the code of the members that `declare::records` gives a record.

use crate::check::bind::Binder;
use crate::check::bind::names::Use;
use crate::check::bind::operand::Receiver;
use crate::check::build;
use crate::check::declare::{CLONE, RecordMember};
use crate::check::model::{
    Access, BinaryOperator, Constant, Conversion, Expression, FieldRef, FunctionId, Helper, Member, Name,
    Statement, Type,
};
use crate::syntax::{Span, tree as syntax};

impl<'a> Binder<'a, '_> {
    /// Copies a record or a struct, and then sets members as an initialiser does.
    pub fn with(
        &mut self,
        target: &'a syntax::Expression<'a>,
        initializer: &'a syntax::Initializer<'a>,
        span: Span,
    ) -> Expression {
        let original = self.value(target);
        let ty = original.ty;
        let copy = if self.symbols().is_value(ty) || original.is_error() {
            original
        } else if self.program.is_anonymous(ty) {
            self.refuse(target.span, "`with` on an anonymous type", "declare a `record` for it")
        } else if self.program.find_members(&self.scope, ty, CLONE).is_empty() {
            self.error(
                target.span,
                format!("`with` copies a record or a struct, but this is {}", self.quoted(ty)),
            )
        } else {
            self.call_named(original.into(), CLONE, Vec::new(), span).converted(Conversion::Down, ty)
        };
        self.initialized(copy, initializer, span)
    }

    pub fn record_member(&mut self, member: RecordMember, span: Span) -> Vec<Statement> {
        let result = match member {
            RecordMember::Deconstruct => return self.deconstruct_record(span),
            RecordMember::CopyConstructor => return self.copy_record(span),
            RecordMember::Equals => self.equals_record(span),
            RecordMember::EqualsObject => {
                let other = self.temporary(self.own_type(), span);
                let has_type = self.parameter(0, span).type_test(other.ty, other.as_local());
                build::both(has_type, self.call_own("Equals", vec![other], span))
            }
            RecordMember::EqualsBase => self.call_own(
                "Equals",
                vec![self.parameter(0, span).converted(Conversion::Up, Type::OBJECT)],
                span,
            ),
            RecordMember::Operator { is_equal } => self.equality_operator(span).negated_if(!is_equal),
            RecordMember::GetHashCode => self.hash_record(span),
            RecordMember::PrintMembers => self.print_members(span),
            RecordMember::ToString => self.record_text(span),
            RecordMember::Clone => {
                let this = self.this(span);
                self.construct_with(this.ty, vec![this.into()], span).converted(Conversion::Up, Type::OBJECT)
            }
        };
        vec![build::returning(result)]
    }

    fn call_own(&mut self, name: &'a str, arguments: Vec<Expression>, span: Span) -> Expression {
        let this = self.this(span);
        self.call_named(this.into(), name, arguments.into_iter().map(Into::into).collect(), span)
    }

    fn base_record(&self) -> Option<Type> {
        self.program.base_record(self.scope.owner?)
    }

    /// `None` if the record derives from no other.
    fn call_base(&mut self, name: &'a str, arguments: Vec<Expression>, span: Span) -> Option<Expression> {
        self.base_record()?;
        let base = self.base_receiver(span);
        let method = self.member_of_value(base, Use::plain(name, span));
        Some(self.invoke(method, arguments.into_iter().map(Into::into).collect(), span))
    }

    /// The fields that the record itself declares, of one object.
    fn fields_of(&self, object: &Expression) -> Vec<Expression> {
        let owner = object.ty;
        let field =
            |(id, _)| build::field(self.symbols(), Some(object.clone()), FieldRef { id, owner }, object.span);
        self.symbols().instance_fields(owner).map(field).collect()
    }

    /// The other is of the very same type, and each field is equal.
    fn equals_record(&mut self, span: Span) -> Expression {
        let this = self.this(span);
        let other = self.parameter(0, span);
        let mut test = match self.base_record() {
            Some(base) => self
                .call_base("Equals", vec![other.clone().converted(Conversion::Up, base)], span)
                .expect("it has a base"),
            None if self.symbols().is_value(this.ty) => build::boolean(true, span),
            None => self.call_helper(Helper::SameType, vec![this.clone(), other.clone()], span),
        };
        for (ours, theirs) in self.fields_of(&this).into_iter().zip(self.fields_of(&other)) {
            test = build::both(test, self.call_helper(Helper::Same, vec![ours, theirs], span));
        }
        test
    }

    /// `(object)left == right || left != null && left.Equals(right)`
    fn equality_operator(&mut self, span: Span) -> Expression {
        let sides = [0, 1].map(|position| self.parameter(position, span));
        let [left, right] = sides.clone();
        let is_equal = self.call_named(left.clone().into(), "Equals", vec![right.into()], span);
        if self.symbols().is_value(left.ty) {
            return is_equal;
        }
        let [first, second] = sides.map(|side| side.converted(Conversion::Up, Type::OBJECT));
        let is_identical = build::binary(BinaryOperator::Equal, first, second, span);
        build::logical(false, is_identical, build::both(left.null_test().negated_if(true), is_equal), span)
    }

    fn hash_record(&mut self, span: Span) -> Expression {
        let this = self.this(span);
        let inherited = self.call_base("GetHashCode", Vec::new(), span).unwrap_or(build::int(0, span));
        self.fields_of(&this)
            .into_iter()
            .fold(inherited, |hash, field| self.call_helper(Helper::Mix, vec![hash, field], span))
    }

    /// `Point { X = 1, Y = 2 }`. An anonymous type has no name to print.
    fn record_text(&mut self, span: Span) -> Expression {
        let definition = self.scope.owner.map(|owner| &self.symbols()[owner]);
        let name = definition.filter(|it| it.is_record).map_or(String::new(), |it| format!("{} ", it.name));
        let opened = self.call_helper(Helper::OpenRecord, vec![text(&name, span)], span);
        let (keep, builder) = self.store(opened);
        let has_members = self.call_own("PrintMembers", vec![builder], span);
        self.call_helper(Helper::CloseRecord, vec![keep, has_members], span)
    }

    /// Says whether it has printed any.
    fn print_members(&mut self, span: Span) -> Expression {
        let builder = self.parameter(0, span);
        let inherited = self
            .call_base("PrintMembers", vec![builder.clone()], span)
            .unwrap_or(build::boolean(false, span));
        self.printed_members().into_iter().fold(inherited, |has_printed, name| {
            let value = self.own_member(&name, span);
            self.call_helper(
                Helper::PrintMember,
                vec![has_printed, builder.clone(), text(&name, span), value],
                span,
            )
        })
    }

    /// The public fields and readable properties, in source order.
    fn printed_members(&self) -> Vec<Name> {
        let symbols = self.symbols();
        let members = self.scope.owner.iter().flat_map(|&owner| symbols[owner].members.values().flatten());
        let printed =
            members.filter(|&&member| self.access_of(member) == Access::Public && !self.is_static(member));
        let mut printed: Vec<_> = printed
            .filter_map(|&member| match member {
                Member::Field(id) => Some((symbols[id].span, Some(id), symbols[id].name.clone())),
                Member::Property(id)
                    if symbols[id].getter.is_some()
                        && symbols[id].parameters.is_empty()
                        && !symbols[id].is_override =>
                {
                    Some((symbols[id].span, None, symbols[id].name.clone()))
                }
                _ => None,
            })
            .collect();
        printed.sort();
        printed.into_iter().map(|(.., name)| name).collect()
    }

    fn own_member(&mut self, name: &str, span: Span) -> Expression {
        let this = self.this(span);
        self.read_named(this, self.program.keep_text(name), span)
    }

    fn deconstruct_record(&mut self, span: Span) -> Vec<Statement> {
        let outputs = self.body.functions[FunctionId::ROOT].parameters.clone().into_iter().map(|output| {
            let value = self.own_member(&self.body.locals[output].name.clone(), span);
            let value = self.convert(value.into(), self.body.locals[output].ty);
            build::assign(self.local(output, span), value, span).into_statement()
        });
        outputs.collect()
    }

    fn copy_record(&mut self, span: Span) -> Vec<Statement> {
        let this = self.this(span);
        let original = self.parameter(0, span);
        let chained = self.base_record().and_then(|base| {
            let inherited = original.clone().converted(Conversion::Up, base);
            let (constructor, arguments) =
                self.choose_constructor(base, this.ty, vec![inherited.into()], span)?;
            Some(self.call_method(Receiver::Value(this.clone()), constructor, arguments, span))
        });
        let pairs = self.fields_of(&this).into_iter().zip(self.fields_of(&original));
        let copies = pairs.map(|(ours, theirs)| build::assign(ours, theirs, span));
        chained.into_iter().chain(copies).map(Expression::into_statement).collect()
    }
}

fn text(text: &str, span: Span) -> Expression {
    build::constant(Constant::text(text), Type::STRING, span)
}
