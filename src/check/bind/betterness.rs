//! Which of two overloads that both fit is the better. Throughout, `Greater` means that the first is.

use std::cmp::Ordering;

use super::Binder;
use super::operand::{Argument, Operand, Untyped};
use super::overloads::{Failure, Fit};
use crate::check::model::{Mode, Type};

const DEEPEST_RESULT: usize = 4;

impl<'a> Binder<'a, '_> {
    pub(super) fn best(&mut self, mut fits: Vec<Fit>, arguments: &[Argument<'a>]) -> Result<Fit, Failure> {
        let mut leader = 0;
        for rival in 1..fits.len() {
            if self.compare(&fits[rival], &fits[leader], arguments).is_gt() {
                leader = rival;
            }
        }
        let leader = fits.remove(leader);
        match fits.into_iter().find(|rival| !self.compare(&leader, rival, arguments).is_gt()) {
            Some(rival) => Err(Failure::Ambiguous(Box::new([leader, rival]))),
            None => Ok(leader),
        }
    }

    /// One is better if some argument converts better to it, and none worse.
    fn compare(&mut self, a: &Fit, b: &Fit, arguments: &[Argument<'a>]) -> Ordering {
        let targets = a.targets.iter().zip(&b.targets);
        let verdicts = arguments
            .iter()
            .zip(targets)
            .map(|(argument, (&a, &b))| self.compare_conversions(&argument.value, a, b));
        match unanimous(verdicts) {
            Some(Ordering::Equal) => self.break_tie(a, b),
            verdict => verdict.unwrap_or(Ordering::Equal),
        }
    }

    fn compare_conversions(&mut self, operand: &Operand<'a>, a: Type, b: Type) -> Ordering {
        let symbols = self.symbols();
        let signatures = symbols.delegate_signature(a).zip(symbols.delegate_signature(b));
        match (operand, signatures) {
            _ if a == b => Ordering::Equal,
            (Operand::Typed(value), _) => {
                let is_exact = |ty| symbols.is_same(value.ty, ty);
                is_exact(a).cmp(&is_exact(b)).then_with(|| self.compare_targets(a, b))
            }
            (Operand::Untyped(Untyped::Lambda(_) | Untyped::Methods(_), _), Some((a, b))) => {
                let (parameters, a, b) =
                    (symbols.parameter_types(&a), symbols.result_type(&a), symbols.result_type(&b));
                if a == Type::VOID || b == Type::VOID {
                    return (a != Type::VOID).cmp(&(b != Type::VOID));
                }
                let result = self.result_with(operand, &parameters, &[]);
                (result == Some(a)).cmp(&(result == Some(b))).then(self.compare_results(a, b))
            }
            (Operand::Untyped(Untyped::OutVariable(_), _), _) => Ordering::Equal,
            (Operand::Untyped(..), _) => self.compare_targets(a, b),
        }
    }

    /// Where the results are delegates in their turn, those delegates' results decide.
    fn compare_results(&mut self, mut a: Type, mut b: Type) -> Ordering {
        let symbols = self.symbols();
        let result = |ty| symbols.delegate_signature(ty).map(|invoke| symbols.result_type(&invoke));
        // A delegate may return its own type.
        for _ in 0..DEEPEST_RESULT {
            (a, b) = result(a).zip(result(b)).unwrap_or((a, b));
        }
        (a != Type::VOID).cmp(&(b != Type::VOID)).then(self.compare_targets(a, b))
    }

    /// The narrower type is better; failing that, a signed one is better than an unsigned.
    fn compare_targets(&mut self, a: Type, b: Type) -> Ordering {
        let is_signed = |ty: Type| self.symbols().without_nullable(ty).range().map(|(least, _)| least < 0);
        let by_sign = is_signed(a).zip(is_signed(b)).map_or(Ordering::Equal, |(a, b)| a.cmp(&b));
        self.type_converts(a, b).cmp(&self.type_converts(b, a)).then(by_sign)
    }

    /// Where the arguments convert equally well, the overload that needs less done for it wins.
    fn break_tie(&self, a: &Fit, b: &Fit) -> Ordering {
        let prefer = |quality: &dyn Fn(&Fit) -> bool| quality(a).cmp(&quality(b));
        let filled = |fit: &Fit| fit.targets.len().max(fit.parameters.len() - usize::from(fit.is_expanded));
        let is_unexpanded = prefer(&|fit| !fit.is_expanded);
        if filled(a) != filled(b) {
            return is_unexpanded.then(prefer(&|fit| filled(fit) == fit.targets.len()));
        } else if a.targets != b.targets {
            return Ordering::Equal;
        }
        let positions =
            || (0..a.targets.len()).map(|position| (a.parameter_at(position), b.parameter_at(position)));
        let by_specificity = unanimous(positions().map(|(a, b)| self.compare_specificity(a.ty, b.ty)));
        let by_mode =
            unanimous(positions().map(|(a, b)| (a.mode == Mode::Value).cmp(&(b.mode == Mode::Value))));
        prefer(&|fit| fit.method.type_arguments.is_empty())
            .then(is_unexpanded)
            .then(if a.is_expanded { a.parameters.len().cmp(&b.parameters.len()) } else { Ordering::Equal })
            .then(by_specificity.unwrap_or(Ordering::Equal))
            .then(by_mode.unwrap_or(Ordering::Equal))
            .then(prefer(&|fit| !self.symbols().is_interface(fit.method.owner)))
    }

    /// As declared, `List<T>` is more specific than `T`, and `List<int>` than `List<T>`.
    fn compare_specificity(&self, a: Type, b: Type) -> Ordering {
        let symbols = self.symbols();
        let parts = |ty| {
            symbols.element_of(ty).map_or_else(|| symbols.arguments_of(ty).to_vec(), |element| vec![element])
        };
        let inner = parts(a).into_iter().zip(parts(b)).map(|(a, b)| self.compare_specificity(a, b));
        symbols
            .is_parameter(b)
            .cmp(&symbols.is_parameter(a))
            .then(unanimous(inner).unwrap_or(Ordering::Equal))
    }
}

/// The direction in which all the verdicts that have one point. `None` if they disagree.
fn unanimous(mut verdicts: impl Iterator<Item = Ordering>) -> Option<Ordering> {
    verdicts.try_fold(Ordering::Equal, |so_far, next| {
        (so_far.is_eq() || next != so_far.reverse()).then(|| so_far.then(next))
    })
}
