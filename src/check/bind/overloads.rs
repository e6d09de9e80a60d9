//! Choosing among overloads. Methods, constructors, indexers, operators and delegates all come here.
//!
//! Each candidate is fitted to the arguments, with `inference` for its type arguments. Of those that fit,
//! `betterness` picks the one that beats every other.

use std::rc::Rc;

use super::Binder;
use super::operand::{Argument, Candidate, Operand};
use super::relations::Implicit;
use crate::check::model::{MethodRef, Mode, Parameter, Type};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Style {
    Call,
    /// The first argument stood before the dot.
    Extension,
    /// The arguments are a delegate's parameters, so `params` and default values do not count.
    Delegate,
}

/// A candidate that takes the arguments.
#[derive(Clone)]
pub struct Fit {
    /// With all its type arguments.
    pub method: MethodRef,
    pub parameters: Rc<[Parameter]>,
    /// For each argument, the position of its parameter, and what it is converted to.
    pub positions: Vec<usize>,
    pub targets: Vec<Type>,
    /// Whether the last arguments are gathered into the `params` array.
    pub is_expanded: bool,
}

pub enum Misfit {
    ArgumentCount,
    /// The argument at this position has a name that no parameter has, or one that is taken.
    Name(usize),
    TypeArgumentCount,
    Inference,
    Constraint(String),
    Mode {
        position: usize,
        wanted: Mode,
    },
    Type {
        position: usize,
        wanted: Type,
    },
}

pub enum Failure {
    NoneFits(Vec<(Candidate, Misfit)>),
    Ambiguous(Box<[Fit; 2]>),
}

impl Fit {
    pub fn parameter_at(&self, position: usize) -> &Parameter {
        &self.parameters[self.positions[position]]
    }
}

/// The position of each argument's parameter. All that an expanded `params` gathers go to the last.
fn match_arguments(
    parameters: &[Parameter],
    arguments: &[Argument],
    style: Style,
    is_expanded: bool,
) -> Result<Vec<usize>, Misfit> {
    let fixed = parameters.len() - usize::from(is_expanded);
    let mut is_given = vec![false; parameters.len()];
    let mut positions = Vec::with_capacity(arguments.len());
    let mut is_in_order = true;
    for (index, argument) in arguments.iter().enumerate() {
        let position = match argument.name {
            Some(name) => (0..parameters.len())
                .find(|&at| *parameters[at].name == *name.text && !is_given[at])
                .ok_or(Misfit::Name(index))?,
            None if is_in_order && (index < fixed || is_expanded) => index.min(fixed),
            None => return Err(Misfit::ArgumentCount),
        };
        is_in_order &= position == index.min(fixed);
        is_given[position] = true;
        positions.push(position);
    }
    let is_filled = |at: usize| is_given[at] || parameters[at].is_optional && style != Style::Delegate;
    if (0..fixed).all(is_filled) { Ok(positions) } else { Err(Misfit::ArgumentCount) }
}

impl<'a> Binder<'a, '_> {
    pub(super) fn candidate(&self, method: MethodRef) -> Candidate {
        Candidate { parameters: self.symbols()[method.id].parameters.clone(), method }
    }

    pub(super) fn choose(
        &mut self,
        candidates: &[Candidate],
        type_arguments: &[Type],
        arguments: &[Argument<'a>],
        style: Style,
    ) -> Result<Fit, Failure> {
        let (mut fits, mut misfits) = (Vec::new(), Vec::new());
        for candidate in candidates {
            let mut outcome = self.fit(candidate, type_arguments, arguments, style, false);
            let has_params = candidate.parameters.last().is_some_and(|last| last.is_params);
            if outcome.is_err() && has_params && style != Style::Delegate {
                outcome = self.fit(candidate, type_arguments, arguments, style, true);
            }
            match outcome {
                Ok(fit) => fits.push(fit),
                Err(misfit) => misfits.push((candidate.clone(), misfit)),
            }
        }
        if fits.is_empty() {
            return Err(Failure::NoneFits(misfits));
        }
        // A method of a derived type hides those of its bases, even ones that fit better.
        let owners: Vec<Type> = fits.iter().map(|fit| fit.method.owner).collect();
        let hides = |owner: Type, base: Type| owner != base && self.symbols().is_subtype(owner, base);
        fits.retain(|fit| !owners.iter().any(|&owner| hides(owner, fit.method.owner)));
        self.best(fits, arguments)
    }

    fn fit(
        &mut self,
        candidate: &Candidate,
        type_arguments: &[Type],
        arguments: &[Argument<'a>],
        style: Style,
        is_expanded: bool,
    ) -> Result<Fit, Misfit> {
        let parameters = &candidate.parameters;
        let positions = match_arguments(parameters, arguments, style, is_expanded)?;
        let declared = positions.iter().map(|&position| match parameters[position].ty {
            ty if !is_expanded || position + 1 < parameters.len() => ty,
            array => self.symbols().element_of(array).unwrap_or(Type::ERROR),
        });
        let declared: Vec<Type> = declared.collect();
        let method = self.instantiate(&candidate.method, type_arguments, &declared, arguments)?;
        let with = self.symbols().substitution_for(&method);
        let targets = self.symbols().substitute_all(&declared, &with).to_vec();
        for (position, (argument, &wanted)) in arguments.iter().zip(&targets).enumerate() {
            let mode = parameters[positions[position]].mode;
            let is_receiver = style == Style::Extension && position == 0;
            if argument.mode != mode && !is_receiver && (mode != Mode::In || argument.mode == Mode::Out) {
                return Err(Misfit::Mode { position, wanted: mode });
            }
            if !self.takes(argument, wanted) {
                return Err(Misfit::Type { position, wanted });
            }
        }
        Ok(Fit { method, parameters: parameters.clone(), positions, targets, is_expanded })
    }

    /// A variable that is passed by reference must have the very type of the parameter.
    fn takes(&mut self, argument: &Argument<'a>, wanted: Type) -> bool {
        match &argument.value {
            Operand::Typed(place) if argument.mode != Mode::Value => {
                self.symbols().implicit(place.ty, wanted) == Some(Implicit::Identity)
            }
            value => self.converts(value, wanted),
        }
    }

    /// Gives a generic method its type arguments, written or inferred.
    fn instantiate(
        &mut self,
        method: &MethodRef,
        written: &[Type],
        declared: &[Type],
        arguments: &[Argument<'a>],
    ) -> Result<MethodRef, Misfit> {
        let all = self.symbols()[method.id].type_parameters.clone();
        let own = &all[method.type_arguments.len()..];
        let own_arguments = match written.len() {
            0 if own.is_empty() => return Ok(method.clone()),
            0 => self
                .infer(method, declared, arguments)
                .into_iter()
                .collect::<Option<_>>()
                .ok_or(Misfit::Inference)?,
            count if count == own.len() => written.to_vec(),
            _ => return Err(Misfit::TypeArgumentCount),
        };
        let type_arguments = [&method.type_arguments, &*own_arguments].concat().into();
        let method = MethodRef { type_arguments, ..method.clone() };
        match self.program.broken_constraint(own, &own_arguments, &self.symbols().substitution_for(&method)) {
            Some(message) => Err(Misfit::Constraint(message)),
            None => Ok(method),
        }
    }
}
