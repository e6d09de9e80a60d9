//! The rules of the IR.

use crate::ir::BlockId;

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Rule {
    #[error("a jump must go to a block of the function, other than the entry")]
    JumpTarget,
    #[error("a loop must be entered only at its header")]
    Reducible,
    #[error("the cases of a switch must differ")]
    DistinctCases,
    #[error("whatever is named must exist")]
    NamesExist,
    #[error("an instruction's operands must have the kinds that it takes")]
    OperandKinds,
    #[error("an instruction's results must have the kinds that it gives")]
    ResultKinds,
    #[error("a jump's arguments must have the kinds of its target's parameters")]
    ArgumentKinds,
    #[error("a branch, a switch or a return must have values of the kinds that it takes")]
    ExitKinds,
    #[error("in SSA form, a variable must be assigned once")]
    SingleAssignment,
    #[error("in SSA form, an assignment must dominate its uses")]
    Dominance,
    #[error("reserved objects must be made in order, in the same block, and before any safe point")]
    Reservation,
    #[error("a store with no barrier must go into an object made since the last safe point")]
    YoungStore,
    #[error("each iteration of a loop must poll or allocate, unless strip mining has bounded the loop")]
    LoopPolls,
    #[error("a handler must start with its one `caught`, and be entered by exceptions alone")]
    Handler,
    #[error("every way into a try region must name the same handler")]
    OneHandler,
    #[error(
        "after `landings`, just what can throw in a try region must end its block with an edge to a handler"
    )]
    Landing,
}

#[derive(Debug, thiserror::Error)]
#[error("{rule}, but {block} has {culprit}")]
pub struct Violation {
    pub rule: Rule,
    pub block: BlockId,
    culprit: String,
}

impl Rule {
    /// A violation of this rule by `culprit`, unless `holds`.
    pub fn require(
        self,
        holds: bool,
        block: BlockId,
        culprit: &impl std::fmt::Debug,
    ) -> Result<(), Violation> {
        if holds { Ok(()) } else { Err(Violation { rule: self, block, culprit: format!("{culprit:?}") }) }
    }
}
