//! `switch`: a jump table where there are many cases close together, and a binary search down to those.
//!
//! A processor predicts a comparison better than a jump through a table, so it takes many cases for a table to pay.

use std::cmp::Reverse;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{self as clif, InstBuilder, JumpTableData, Value, types};

use super::Translator;
use crate::ir::{Edge, Var};

/// A search ends by comparing this many cases one by one.
const MOST_COMPARISONS: usize = 4;
const LEAST_CASES_IN_TABLE: usize = 13;
/// A table may have this many entries for each of its cases. The others lead to the default.
const ENTRIES_PER_CASE: u64 = 4;

type Case = (i64, clif::Block);

impl<'a> Translator<'a> {
    pub(super) fn switch(&mut self, value: Var, cases: &'a [(i64, Edge)], default: &'a Edge) {
        let value = self.value(value);
        let mut cases = Vec::from_iter(cases.iter().map(|(case, edge)| (*case, self.split_edge(edge))));
        cases.sort_unstable();
        let default = self.split_edge(default);
        self.search(value, &cases, default);
    }

    fn search(&mut self, value: Value, cases: &[Case], default: clif::Block) {
        if cases.len() <= MOST_COMPARISONS {
            return self.compare_each(value, cases, default);
        }
        let span = cases[cases.len() - 1].0.abs_diff(cases[0].0);
        let is_dense = span < ENTRIES_PER_CASE * cases.len() as u64;
        if is_dense && cases.len() >= LEAST_CASES_IN_TABLE {
            return self.jump_through_table(value, cases, span, default);
        }
        let (lower, upper) = cases.split_at(widest_gap_near_middle(cases));
        let [if_lower, if_upper] = [self.new_block(), self.new_block()];
        let is_lower = self.builder.ins().icmp_imm_s(IntCC::SignedLessThan, value, upper[0].0);
        self.builder.ins().brif(is_lower, if_lower, &[], if_upper, &[]);
        for (block, half) in [(if_lower, lower), (if_upper, upper)] {
            self.builder.switch_to_block(block);
            self.search(value, half, default);
        }
    }

    /// From the greatest down, which suits an iterator: its negative states and its start are rare.
    fn compare_each(&mut self, value: Value, cases: &[Case], default: clif::Block) {
        for &(case, target) in cases.iter().rev() {
            let next = self.new_block();
            let matches = self.builder.ins().icmp_imm_s(IntCC::Equal, value, case);
            self.builder.ins().brif(matches, target, &[], next, &[]);
            self.builder.switch_to_block(next);
        }
        self.builder.ins().jump(default, &[]);
    }

    fn jump_through_table(&mut self, value: Value, cases: &[Case], span: u64, default: clif::Block) {
        let least = cases[0].0;
        let mut index = self.builder.ins().iadd_imm_s(value, least.wrapping_neg());
        // Cranelift's index has 32 bits. Any that is past the table leads to the default.
        if self.builder.func.dfg.value_type(index) == types::I64 {
            let past_the_table = self.builder.ins().iconst(types::I64, span as i64 + 1);
            let clamped = self.builder.ins().umin(index, past_the_table);
            index = self.builder.ins().ireduce(types::I32, clamped);
        }
        let mut targets = vec![default; span as usize + 1];
        cases.iter().for_each(|&(case, target)| targets[case.abs_diff(least) as usize] = target);
        let mut jump_to = |target| self.builder.func.dfg.block_call(target, &[]);
        let table = JumpTableData::new(jump_to(default), &Vec::from_iter(targets.into_iter().map(jump_to)));
        let table = self.builder.create_jump_table(table);
        self.builder.ins().br_table(index, table);
    }
}

/// Where to divide the cases, so that neighbours stay together and the search stays shallow.
fn widest_gap_near_middle(cases: &[Case]) -> usize {
    let quarter = cases.len().div_ceil(4);
    let gap_before = |position: usize| cases[position].0.abs_diff(cases[position - 1].0);
    let from_middle = |position: usize| position.abs_diff(cases.len() / 2);
    let merit = |&position: &usize| (gap_before(position), Reverse(from_middle(position)));
    (quarter..=cases.len() - quarter).max_by_key(merit).expect("there are several cases")
}
