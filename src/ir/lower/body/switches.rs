//! `switch`: one jump for integers, a hash and then a comparison for many strings, and else a row of tests.

use std::collections::BTreeMap;

use super::BodyLowering;
use super::jumps::Enclosing;
use crate::check::model::{Constant, Expression, ExpressionKind, Label, Section, Support, Type};
use crate::ir::lower::emit::switch_case;
use crate::ir::{BlockId, Exit, Var};

/// Fewer strings than this are compared one by one, which most often stops at their lengths.
const FEWEST_HASHED_STRINGS: usize = 8;

/// A label's condition, and the section that it leads to.
type Test<'a> = (&'a Expression, BlockId);

impl<'a> BodyLowering<'a> {
    pub(super) fn switch(&mut self, subject: &'a Expression, sections: &'a [Section]) {
        let value = self.value(subject);
        let ty = self.type_of(subject);
        let blocks: Vec<BlockId> = sections.iter().map(|_| self.out.code.new_block()).collect();
        let after = self.out.code.new_block();

        let mut cases = Vec::new();
        let mut tests = Vec::new();
        let mut default = after;
        for (section, &block) in sections.iter().zip(&blocks) {
            for label in &section.labels {
                match label {
                    Label::Constant(constant) => {
                        cases.push((switch_case(*constant, self.out.world.scalar(ty).kind()), block.into()));
                    }
                    Label::Test(test) => tests.push((test, block)),
                    Label::Default => default = block,
                }
            }
        }
        if !cases.is_empty() {
            self.out.exit(Exit::Switch { value: value[0], cases, default: default.into() });
        } else if ty == Type::STRING
            && tests.len() >= FEWEST_HASHED_STRINGS
            && let Some(buckets) = by_hash(&tests)
        {
            self.switch_on_hash(value[0], &buckets, default);
        } else {
            self.try_in_order(&tests, default);
        }

        self.enclosing.push(Enclosing::Switch { after });
        for (section, block) in sections.iter().zip(blocks) {
            self.out.enter(block);
            self.statements(&section.statements);
        }
        self.enclosing.pop();
        self.out.enter(after);
    }

    fn try_in_order(&mut self, tests: &[Test<'a>], default: BlockId) {
        for &(test, section) in tests {
            let next = self.out.code.new_block();
            self.condition(test, section, next);
            self.out.enter(next);
        }
        self.out.jump(default);
    }

    fn switch_on_hash(&mut self, text: Var, buckets: &BTreeMap<i32, Vec<Test<'a>>>, default: BlockId) {
        let value = self.out.support(Support::SwitchHash, &[], &[text]);
        let blocks: Vec<BlockId> = buckets.iter().map(|_| self.out.code.new_block()).collect();
        let cases = buckets.keys().zip(&blocks).map(|(&hash, &block)| (hash.into(), block.into())).collect();
        self.out.exit(Exit::Switch { value, cases, default: default.into() });
        for (tests, block) in buckets.values().zip(blocks) {
            self.out.enter(block);
            self.try_in_order(tests, default);
        }
    }
}

/// Groups the tests by the hash of the string that passes them, if each is a comparison with a constant.
fn by_hash<'a>(tests: &[Test<'a>]) -> Option<BTreeMap<i32, Vec<Test<'a>>>> {
    let mut buckets: BTreeMap<i32, Vec<Test>> = BTreeMap::new();
    for &(test, section) in tests {
        let text = match &test.kind {
            ExpressionKind::IsNull(_) => &[][..],
            ExpressionKind::Binary { right, .. } => match right.constant()? {
                Constant::String(text) => text,
                _ => &[][..],
            },
            _ => return None,
        };
        buckets.entry(switch_hash(text)).or_default().push((test, section));
    }
    Some(buckets)
}

/// The compile-time twin of `Support.SwitchHash`, to which null is the empty string.
fn switch_hash(text: &[u16]) -> i32 {
    text.iter().fold(0, |hash: i32, &unit| hash.wrapping_mul(31).wrapping_add(unit.into()))
}
