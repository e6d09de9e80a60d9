//! Plain tables about compiled code. The JIT fills them; the runtime reads them to find the
//! references in a stack frame and the handlers around a call, and to turn an instruction's address into a line
//! of source.

mod line_numbers;

use std::ops::Range;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::{Acquire, Release};
use std::sync::{Arc, OnceLock};

pub use self::line_numbers::LineNumbers;

/// A fault that compiled code raises with an instruction that traps. The library's `Support.Fault` knows each by
/// its number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Trap {
    NullReference,
    IndexOutOfRange,
    DivideByZero,
    /// `MinValue / -1`.
    Overflow,
    NegativeSize,
}

/// A line of source, in the method that it was written in.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SourcePosition {
    pub method: Arc<str>,
    pub file: Arc<str>,
    pub line: u32,
    pub is_library: bool,
    /// True for what no program can name, such as the methods that stand for operators.
    pub is_internal: bool,
    pub allocates_for: AllocatesFor,
}

/// Why a call of a method allocates, as the library's `[AllocatesFor]` says.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AllocatesFor {
    /// The objects that the caller asked for.
    Result,
    /// More room for a collection.
    Growth,
    Text,
    Enumeration,
    Threading,
    /// What Unity keeps in native memory, and so no script is charged for.
    Engine,
}

/// A position, then the calls through which it was inlined: innermost first.
pub type InlineChain = Arc<[SourcePosition]>;

/// Where an exception goes that comes out of one call.
#[derive(Clone, Copy, Debug)]
pub struct Landing {
    pub return_offset: u32,
    pub handler: u32,
    /// From the frame pointer down to the stack pointer that the handler expects.
    pub frame_size: u32,
    /// The innermost of the method's `regions` around the call.
    pub region: u32,
}

/// A `try` that has a handler. That of a `finally` has no clauses.
#[derive(Debug)]
pub struct TryRegion {
    pub outer: Option<u32>,
    pub catches: Vec<CatchClause>,
}

#[derive(Debug)]
pub struct CatchClause {
    /// The ids of the types that it takes.
    pub types: Vec<u32>,
    pub filter: Option<Filter>,
}

#[derive(Clone, Copy, Debug)]
pub struct Filter {
    /// What `Intrinsic.RunFilter` knows it by.
    pub number: u32,
    /// Where its environments are kept, from the method's frame pointer.
    pub environments: i32,
}

/// One method's machine code. All offsets count from `addresses.start`.
#[derive(Debug, Default)]
pub struct CompiledMethod {
    pub addresses: Range<usize>,
    /// For a call's return offset, where the live references are, from the method's frame pointer.
    /// In ascending order. A call with none may be left out.
    pub stack_maps: Vec<(u32, Box<[i32]>)>,
    /// In the same way, the variable that each of those slots holds. Empty unless the JIT was asked for names.
    pub root_names: Vec<(u32, Vec<(i32, String)>)>,
    /// Disjoint ranges of instructions, in ascending order, and the source that each came from.
    pub positions: Vec<(Range<u32>, InlineChain)>,
    pub traps: Vec<(u32, Trap)>,
    /// In ascending order, for the calls that are in a try region.
    pub landings: Vec<Landing>,
    pub regions: Vec<TryRegion>,
}

impl CompiledMethod {
    /// The variable in one slot of a call's stack map, such as `head`.
    pub fn root_name(&self, return_offset: u32, slot: i32) -> Option<&str> {
        let call = self.root_names.binary_search_by_key(&return_offset, |&(offset, _)| offset).ok()?;
        self.root_names[call].1.iter().find(|&&(named, _)| named == slot).map(|(_, name)| &**name)
    }
}

/// Every managed method that has been compiled so far. Stubs and thunks are not in it.
///
/// It grows while the program runs. Reading takes no lock, so a signal handler or a collector may do that at any time.
#[derive(Debug, Default)]
pub struct CodeTable {
    /// The first `count` are set, in address order.
    methods: Box<[OnceLock<CompiledMethod>]>,
    count: AtomicUsize,
    /// By the id of a closure's or a delegate's type: what captures what.
    captures: Vec<Vec<String>>,
}

impl CodeTable {
    /// An empty table, with room for so many methods.
    pub fn new(room: usize, captures: Vec<Vec<String>>) -> CodeTable {
        let methods = std::iter::repeat_with(OnceLock::new).take(room).collect();
        CodeTable { methods, count: AtomicUsize::new(0), captures }
    }

    /// The method must lie above all the others.
    pub fn add(&self, method: CompiledMethod) {
        let count = self.count.load(Acquire);
        self.methods[count].set(method).expect("one thread adds at a time");
        self.count.store(count + 1, Release);
    }

    pub fn methods(&self) -> impl Iterator<Item = &CompiledMethod> {
        self.methods.iter().map_while(OnceLock::get)
    }

    /// Why objects of this type exist, as in "the lambda on line 9 captures `x`". Empty for most types.
    pub fn captures_of(&self, type_id: u32) -> &[String] {
        self.captures.get(type_id as usize).map_or(&[], Vec::as_slice)
    }

    /// The method that the instruction at `address` belongs to.
    pub fn method_at(&self, address: usize) -> Option<&CompiledMethod> {
        let methods = &self.methods[..self.count.load(Acquire)];
        let index =
            methods.partition_point(|it| it.get().is_some_and(|method| method.addresses.end <= address));
        methods.get(index)?.get().filter(|method| method.addresses.contains(&address))
    }

    /// The live references of the frame that `return_address` returns to, as offsets from its
    /// frame pointer; `None` if that frame is not managed.
    #[inline]
    pub fn stack_map(&self, return_address: usize) -> Option<&[i32]> {
        let method = self.method_at(return_address.wrapping_sub(1))?;
        let return_offset = (return_address - method.addresses.start) as u32;
        let found = method.stack_maps.binary_search_by_key(&return_offset, |&(offset, _)| offset);
        Some(found.map_or(&[], |index| &method.stack_maps[index].1))
    }

    /// Every stack map, with its return address.
    pub fn stack_maps(&self) -> impl Iterator<Item = (usize, &[i32])> {
        self.methods().flat_map(|method| {
            method
                .stack_maps
                .iter()
                .map(|(offset, slots)| (method.addresses.start + *offset as usize, &**slots))
        })
    }

    /// The source of the instruction at `address`, innermost first; empty if it has none. For a
    /// call, pass its return address less one.
    pub fn positions_at(&self, address: usize) -> &[SourcePosition] {
        let Some(method) = self.method_at(address) else { return &[] };
        let offset = (address - method.addresses.start) as u32;
        let index = method.positions.partition_point(|(range, _)| range.end <= offset);
        method
            .positions
            .get(index)
            .filter(|(range, _)| range.contains(&offset))
            .map_or(&[], |(_, chain)| chain)
    }

    /// The handler for a call, given its return address less one.
    pub fn landing_of(&self, call: usize) -> Option<(&CompiledMethod, Landing)> {
        let method = self.method_at(call)?;
        let return_offset = (call + 1 - method.addresses.start) as u32;
        let index = method.landings.binary_search_by_key(&return_offset, |it| it.return_offset).ok()?;
        Some((method, method.landings[index]))
    }

    /// The try regions around such a call, from the inside out.
    pub fn regions_around(&self, call: usize) -> impl Iterator<Item = &TryRegion> {
        self.landing_of(call).into_iter().flat_map(|(method, landing)| {
            let region = |index: u32| &method.regions[index as usize];
            std::iter::successors(Some(region(landing.region)), move |inner| inner.outer.map(region))
        })
    }

    /// The fault that the instruction at `address` stands for.
    pub fn trap_at(&self, address: usize) -> Option<Trap> {
        let method = self.method_at(address)?;
        let offset = (address - method.addresses.start) as u32;
        method.traps.iter().find(|(at, _)| *at == offset).map(|&(_, trap)| trap)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lookups_respect_the_edges_of_a_method() {
        let position = SourcePosition {
            method: "Main".into(),
            file: "a.mini".into(),
            line: 7,
            is_library: false,
            is_internal: false,
            allocates_for: AllocatesFor::Result,
        };
        let main = CompiledMethod {
            addresses: 200..240,
            stack_maps: vec![(10, Box::new([-8]))],
            positions: vec![(4..10, Arc::new([position]))],
            traps: vec![(38, Trap::NullReference)],
            ..Default::default()
        };
        let table = CodeTable::new(3, Vec::new());
        table.add(CompiledMethod { addresses: 100..150, ..Default::default() });
        assert_eq!(table.stack_map(210), None);
        table.add(main);

        assert_eq!(table.stack_map(210), Some(&[-8][..]));
        assert_eq!(table.stack_map(150), Some(&[][..]), "a call may be a method's last instruction");
        assert_eq!(table.stack_map(170), None);
        assert_eq!([203, 204, 209, 210].map(|address| table.positions_at(address).len()), [0, 1, 1, 0]);
        assert_eq!([237, 238].map(|address| table.trap_at(address)), [None, Some(Trap::NullReference)]);
    }
}
