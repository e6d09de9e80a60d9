//! Expressions that choose between two blocks. `&&`, `||`, `!` and `is` become jumps, and make no `bool`.

use super::BodyLowering;
use crate::check::model::{Expression, ExpressionKind, LocalId, Type, UnaryOperator};
use crate::ir::BlockId;

impl<'a> BodyLowering<'a> {
    /// Ends the current block, with control going to `yes` or to `no`.
    pub(super) fn condition(&mut self, condition: &'a Expression, yes: BlockId, no: BlockId) {
        match &condition.kind {
            ExpressionKind::Unary { operator: UnaryOperator::Not, operand } => {
                self.condition(operand, no, yes)
            }
            ExpressionKind::Logical { is_and, left, right } => {
                let undecided = self.out.code.new_block();
                if *is_and {
                    self.condition(left, undecided, no);
                } else {
                    self.condition(left, yes, undecided);
                }
                self.out.enter(undecided);
                self.condition(right, yes, no);
            }
            ExpressionKind::Sequence { effects, value } => {
                self.effects(effects);
                self.condition(value, yes, no);
            }
            ExpressionKind::Is { operand, target, binding } => {
                self.match_type(operand, self.concrete(*target), *binding, no);
                self.out.jump(yes);
            }
            _ => {
                let truth = self.scalar(condition);
                self.out.branch(truth, yes, no);
            }
        }
    }

    fn match_type(&mut self, operand: &'a Expression, target: Type, binding: Option<LocalId>, no: BlockId) {
        let value = self.value(operand);
        let (value, from) = self.out.require_value(value, self.type_of(operand), no);
        let plain_target = self.symbols.without_nullable(target);
        self.out.require_type(&value, from, plain_target, no);
        let Some(binding) = binding.filter(|_| self.out.is_reachable()) else { return };
        let converted = if self.out.world.is_value(from) {
            self.out.upcast(value, from, plain_target)
        } else {
            self.out.known_to_be(value[0], plain_target)
        };
        let converted = if plain_target == target { converted } else { self.out.present(converted) };
        let location = self.local(binding);
        self.out.write(&location, target, &converted);
    }
}
