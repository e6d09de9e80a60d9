//! `[a, .. b]` becomes the array or the collection that its context asks for. If every spread knows its length, the
//! room is allocated once.

use crate::check::bind::Binder;
use crate::check::bind::operand::{Item, Operand, Untyped};
use crate::check::build;
use crate::check::model::{BinaryOperator, Expression, KnownType, Type};
use crate::syntax::Span;
use crate::syntax::tree::{self as syntax, ExpressionKind as Written};

/// One element, or the source of a spread.
struct Piece {
    value: Expression,
    is_spread: bool,
}

impl<'a> Binder<'a, '_> {
    pub fn collection(&mut self, written: &'a [syntax::Argument<'a>]) -> Untyped<'a> {
        let items = written.iter().map(|item| match item.value.kind {
            Written::Range { start: None, end: Some(source) } => {
                let source = self.value(source);
                let element = self.iteration(build::stand_in(source.ty, source.span)).current.ty;
                Item::Spread(source, element)
            }
            _ => Item::One(self.operand(item.value)),
        });
        Untyped::Collection(items.collect())
    }

    /// The type of the items, if `[..]` can become a `ty`.
    pub fn element_of_collection(&mut self, ty: Type) -> Option<Type> {
        if let Some(element) = self.symbols().element_of_array_type(ty) {
            return Some(element);
        }
        let is_made_by_new = !self.symbols().is_interface(ty) && ty != Type::STRING;
        let sequence = self.symbols().known_type(KnownType::Sequence).filter(|_| is_made_by_new)?;
        let instance = self.symbols().instances(ty, sequence).next()?;
        Some(self.symbols().arguments_of(instance)[0])
    }

    pub fn items_convert(&mut self, items: &[Item<'a>], to: Type) -> bool {
        self.element_of_collection(to).is_some_and(|element| {
            items.iter().all(|item| match item {
                Item::One(value) => self.converts(value, element),
                Item::Spread(_, ty) => self.type_converts(*ty, element),
            })
        })
    }

    pub fn collection_to(&mut self, items: Vec<Item<'a>>, to: Type, span: Span) -> Expression {
        let Some(element) = self.element_of_collection(to) else {
            return self.error_with_hint(
                span,
                format!("`[..]` cannot make {}", self.quoted(to)),
                "it makes an array, or a collection that has `Add`",
            );
        };
        let symbols = self.symbols();
        let can_grow = symbols.is_known(to, KnownType::ListInterface)
            || symbols.is_known(to, KnownType::CollectionInterface);
        let made = if can_grow {
            let list = self.program.known_instance(KnownType::List, &[element]);
            self.filled_collection(list, element, items, span)
        } else if symbols.element_of_array_type(to).is_some() {
            self.array_from_items(element, items, span)
        } else {
            self.filled_collection(to, element, items, span)
        };
        self.convert(made.into(), to)
    }

    fn array_from_items(&mut self, element: Type, items: Vec<Item<'a>>, span: Span) -> Expression {
        if !self.have_lengths(&items) {
            let list = self.program.known_instance(KnownType::List, &[element]);
            let list = self.filled_collection(list, element, items, span);
            return self.call_named(list.into(), "ToArray", Vec::new(), span);
        }
        if items.iter().all(|item| matches!(item, Item::One(_))) {
            let values = items.into_iter().map(|item| self.item_value(item, element).value).collect();
            return self.array_of_items(self.symbols().array_of(element), values, span);
        }
        let mut effects = Vec::new();
        let items = self.evaluate_items(items, element, &mut effects);
        let length = self.total_length(&items, span);
        let array = self.zeroed_array(element, vec![length], span);
        let array = self.remember(array, &mut effects);
        let (start, next) = self.store(build::int(0, span));
        effects.push(start);
        for item in items {
            effects.push(self.for_each_value(item, element, |_, value| {
                let store =
                    build::assign(build::element(array.clone(), next.clone(), element, span), value, span);
                build::increment(next.clone()).after(vec![store])
            }));
        }
        array.after(effects)
    }

    fn filled_collection(&mut self, ty: Type, element: Type, items: Vec<Item<'a>>, span: Span) -> Expression {
        let mut effects = Vec::new();
        let has_capacity =
            self.symbols().is_known(ty, KnownType::List) && !items.is_empty() && self.have_lengths(&items);
        let (items, capacity) = if has_capacity {
            let items = self.evaluate_items(items, element, &mut effects);
            let length = self.total_length(&items, span);
            (items, vec![length.into()])
        } else {
            (items.into_iter().map(|item| self.item_value(item, element)).collect(), Vec::new())
        };
        let collection = self.construct_with(ty, capacity, span);
        let collection = self.remember(collection, &mut effects);
        for item in items {
            effects.push(self.for_each_value(item, element, |binder, value| {
                binder.call_named(collection.clone().into(), "Add", vec![value.into()], span)
            }));
        }
        collection.after(effects)
    }

    fn have_lengths(&mut self, items: &[Item<'a>]) -> bool {
        items
            .iter()
            .all(|item| !matches!(item, Item::Spread(source, _) if self.length_property(source.ty).is_none()))
    }

    fn item_value(&mut self, item: Item<'a>, element: Type) -> Piece {
        match item {
            Item::One(operand) => Piece { value: self.convert(operand, element), is_spread: false },
            Item::Spread(value, _) => Piece { value, is_spread: true },
        }
    }

    /// The length depends on the spreads, so everything up to the last of them is evaluated first.
    fn evaluate_items(
        &mut self,
        items: Vec<Item<'a>>,
        element: Type,
        effects: &mut Vec<Expression>,
    ) -> Vec<Piece> {
        let last_spread = items.iter().rposition(|item| matches!(item, Item::Spread(..)));
        let evaluate = |(position, item)| match self.item_value(item, element) {
            item if Some(position) <= last_spread => {
                Piece { value: self.remember(item.value, effects), ..item }
            }
            item => item,
        };
        items.into_iter().enumerate().map(evaluate).collect()
    }

    fn total_length(&mut self, items: &[Piece], span: Span) -> Expression {
        let singles = build::int(items.iter().filter(|item| !item.is_spread).count() as i128, span);
        items.iter().filter(|item| item.is_spread).fold(singles, |sum, Piece { value, .. }| {
            let name = self.length_property(value.ty).expect("each spread has a length");
            build::binary(BinaryOperator::Add, sum, self.read_named(value.clone(), name, span), span)
        })
    }

    /// Uses one value, or loops over those of a spread.
    fn for_each_value(
        &mut self,
        item: Piece,
        element: Type,
        add: impl FnOnce(&mut Self, Expression) -> Expression,
    ) -> Expression {
        if !item.is_spread {
            return add(self, item.value);
        }
        let span = item.value.span;
        let iteration = self.iteration(item.value);
        let value = self.convert(Operand::from(iteration.current.clone()), element);
        let body = add(self, value).into_statement();
        build::group(iteration.around(body, span), span).into_effect()
    }
}
