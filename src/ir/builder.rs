//! Writes a [`Function`], one instruction after another.

use cranelift_entity::PrimaryMap;

use super::{
    Block, BlockId, CatchClause, Constant, Exit, Function, Inlining, Instruction, Kind, Label, Layout, Op,
    RegionId, Signature, SlotId, SourceLine, SourceMethod, SourceNames, TryRegion, Var, Vars,
};

pub struct FunctionBuilder {
    function: Function,
    current: BlockId,
    /// The source line given to the instructions that follow.
    pub line: SourceLine,
    /// The try region that they are in.
    pub region: Option<RegionId>,
}

impl FunctionBuilder {
    pub fn new(source: SourceMethod, signature: &Signature, inlining: Inlining) -> Self {
        let mut vars = PrimaryMap::new();
        let parameters = signature.parameters.iter().map(|&kind| vars.push(kind)).collect();
        let mut blocks = PrimaryMap::new();
        let current = blocks.push(Block { parameters, ..Block::default() });
        let results = signature.results.clone();
        let slots = PrimaryMap::new();
        let inlined = PrimaryMap::new();
        let regions = PrimaryMap::new();
        let function = Function {
            source,
            inlining,
            results,
            vars,
            names: SourceNames::default(),
            slots,
            blocks,
            inlined,
            regions,
            may_fault_often: false,
            is_called_rarely: false,
        };
        FunctionBuilder { function, current, line: SourceLine::default(), region: None }
    }

    pub fn parameters(&self) -> &[Var] {
        self.function.parameters()
    }

    pub fn new_var(&mut self, kind: Kind) -> Var {
        self.function.vars.push(kind)
    }

    pub fn name(&mut self, var: Var, label: Label) {
        self.function.names.set(var, label);
    }

    pub fn kind_of(&self, var: Var) -> Kind {
        self.function.vars[var]
    }

    pub fn new_slot(&mut self, layout: Layout) -> SlotId {
        self.function.slots.push(layout)
    }

    /// A region inside the current one.
    pub fn new_region(&mut self, catches: Vec<CatchClause>) -> RegionId {
        self.function.regions.push(TryRegion { outer: self.region, catches })
    }

    pub fn new_block(&mut self) -> BlockId {
        self.function.blocks.push(Block::default())
    }

    /// Adds an instruction that assigns existing variables.
    pub fn assign(&mut self, results: Vars, op: Op) {
        let origin = self.origin();
        self.function.blocks[self.current].instructions.push(Instruction { results, op, origin });
    }

    /// Adds an instruction with no result.
    pub fn effect(&mut self, op: Op) {
        self.assign(Vars::new(), op);
    }

    /// Adds an instruction and gives the new variable that holds its result.
    pub fn value(&mut self, kind: Kind, op: Op) -> Var {
        self.values(&[kind], op)[0]
    }

    /// Adds an instruction and gives a new variable for each result.
    pub fn values(&mut self, kinds: &[Kind], op: Op) -> Vars {
        let results: Vars = kinds.iter().map(|&kind| self.new_var(kind)).collect();
        self.assign(results.clone(), op);
        results
    }

    pub fn constant(&mut self, constant: Constant) -> Var {
        self.value(constant.kind(), Op::Constant(constant))
    }

    /// Ends the current block, and goes on in `next`.
    pub fn exit_then(&mut self, exit: Exit, next: BlockId) {
        let origin = self.origin();
        let block = &mut self.function.blocks[self.current];
        block.exit = exit;
        block.exit_origin = origin;
        self.current = next;
    }

    pub fn finish(self) -> Function {
        self.function
    }

    fn origin(&self) -> SourceLine {
        SourceLine { region: self.region, ..self.line }
    }
}
