//! `implicit operator` and `explicit operator`. A conversion is a call of one, with at most one standard conversion
//! before it and one after.

use crate::check::bind::Binder;
use crate::check::bind::operand::{Operand, Receiver};
use crate::check::build;
use crate::check::declare::operator_name;
use crate::check::model::{Expression, MethodRef, Type};
use crate::syntax::Span;
use crate::syntax::tree::OperatorSymbol;

#[derive(Clone)]
pub struct ConversionOperator {
    method: MethodRef,
    from: Type,
    to: Type,
}

impl<'a> Binder<'a, '_> {
    /// The one operator that suits best. A cast may also use the explicit ones, and may narrow around them.
    pub fn declared_conversion(
        &mut self,
        operand: &Operand<'a>,
        target: Type,
        is_cast: bool,
    ) -> Option<ConversionOperator> {
        let source = if operand.is_null() { None } else { Some(operand.ty()?) };
        let mut operators = self.conversion_operators(source, target, is_cast);
        if operators.is_empty() {
            return None;
        }
        let symbols = self.symbols();
        let plain_source = source.map(|ty| symbols.without_nullable(ty));
        let plain_target = symbols.without_nullable(target);
        // Null passes around an operator on values, if there is a null to give.
        let may_unwrap = plain_source != source && (is_cast || symbols.takes_null(target));
        let unwrapped =
            plain_source.filter(|_| may_unwrap).map(|ty| Operand::from(build::stand_in(ty, operand.span())));
        let takes_source = |binder: &mut Self, from| {
            [operand].into_iter().chain(&unwrapped).any(|it| binder.converts_by_standard(it, from))
        };

        operators.retain(|&ConversionOperator { from, to, .. }| {
            (takes_source(self, from) || is_cast && plain_source.is_some_and(|ty| self.fits_in(from, ty)))
                && (self.fits_in(to, target) || is_cast && self.fits_in(plain_target, to))
        });
        // The best parameter is the narrowest that takes the source, and the best result the widest that fits.
        let parameters: Vec<Type> = operators.iter().map(|operator| operator.from).collect();
        let taking: Vec<Type> = parameters.iter().copied().filter(|&from| takes_source(self, from)).collect();
        let exact = parameters.iter().copied().find(|&from| Some(from) == source);
        let from = exact.or_else(|| self.narrowest_of(&taking)).or_else(|| self.widest_of(&parameters))?;
        operators.retain(|operator| operator.from == from);
        let results: Vec<Type> = operators.iter().map(|operator| operator.to).collect();
        let fitting: Vec<Type> = results.iter().copied().filter(|&to| self.fits_in(to, target)).collect();
        let to = self.widest_of(&fitting).or_else(|| self.narrowest_of(&results))?;
        operators.into_iter().find(|operator| operator.to == to)
    }

    /// Those that the two types and their base classes declare.
    fn conversion_operators(
        &self,
        source: Option<Type>,
        target: Type,
        is_cast: bool,
    ) -> Vec<ConversionOperator> {
        let symbols = self.symbols();
        let ends = source.into_iter().chain([target]);
        if ends.clone().any(|ty| symbols.is_interface(ty)) {
            return Vec::new();
        }
        let classes = ends
            .filter(|ty| ty.primitive().is_none())
            .flat_map(|ty| symbols.ancestry(symbols.without_nullable(ty)));
        let mut operators = Vec::new();
        for (owner, definition) in classes.filter_map(|ty| Some((ty, symbols.definition_of(ty)?))) {
            for is_implicit in [true, false].into_iter().filter(|&is_implicit| is_implicit || is_cast) {
                for id in symbols
                    .methods_named(definition, operator_name(OperatorSymbol::Conversion { is_implicit }))
                {
                    let method = MethodRef::new(id, owner);
                    operators.push(ConversionOperator {
                        from: symbols.parameter_types(&method)[0],
                        to: symbols.result_type(&method),
                        method,
                    });
                }
            }
        }
        operators
    }

    fn fits_in(&self, narrow: Type, wide: Type) -> bool {
        self.symbols().implicit(narrow, wide).is_some()
    }

    fn narrowest_of(&self, types: &[Type]) -> Option<Type> {
        types.iter().copied().find(|&ty| types.iter().all(|&other| self.fits_in(ty, other)))
    }

    fn widest_of(&self, types: &[Type]) -> Option<Type> {
        types.iter().copied().find(|&ty| types.iter().all(|&other| self.fits_in(other, ty)))
    }

    pub fn apply_conversion(
        &mut self,
        operator: ConversionOperator,
        operand: Operand<'a>,
        target: Type,
        span: Span,
    ) -> Expression {
        let ConversionOperator { method, from, .. } = operator;
        let call = |binder: &mut Self, operand| {
            let argument = binder.cast(operand, from, span);
            binder.call_method(Receiver::Type, method, vec![argument], span)
        };
        let symbols = self.symbols();
        let result = match operand {
            Operand::Typed(value)
                if symbols.is_nullable(value.ty)
                    && symbols.is_never_null(from)
                    && symbols.takes_null(target) =>
            {
                self.lifted(value, |binder, held| call(binder, held.into()))
            }
            operand => call(self, operand),
        };
        self.cast(result.into(), target, span)
    }
}
