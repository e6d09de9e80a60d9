//! A thread's stack: its bounds, its chain of frames, and its registers.

use std::arch::asm;
use std::mem::MaybeUninit;
use std::ops::Range;
use std::ptr;

/// The addresses of the calling thread's stack. It grows down from the end.
pub fn bounds() -> Range<usize> {
    let mut attributes = MaybeUninit::uninit();
    let (mut start, mut size) = (ptr::null_mut(), 0);
    // SAFETY: the first call initialises the attributes, or the assertion stops us before their use.
    unsafe {
        let status = libc::pthread_getattr_np(libc::pthread_self(), attributes.as_mut_ptr());
        assert_eq!(status, 0, "the system does not tell where this thread's stack is");
        libc::pthread_attr_getstack(attributes.as_ptr(), &mut start, &mut size);
        libc::pthread_attr_destroy(attributes.as_mut_ptr());
    }
    start as usize..start as usize + size
}

/// The caller's stack pointer.
#[inline(always)]
pub fn pointer() -> usize {
    let pointer;
    // SAFETY: only copies a register.
    unsafe { asm!("mov {}, rsp", out(reg) pointer, options(nomem, nostack, preserves_flags)) };
    pointer
}

/// The registers that a call preserves. A caller may be keeping its only reference in one.
#[inline(always)]
pub fn preserved_registers() -> [usize; 6] {
    let mut registers = [0; 6];
    // SAFETY: writes the six words of `registers`, and nothing else.
    unsafe {
        asm!(
            "mov [rax], rbx", "mov [rax + 8], rbp", "mov [rax + 16], r12",
            "mov [rax + 24], r13", "mov [rax + 32], r14", "mov [rax + 40], r15",
            in("rax") registers.as_mut_ptr(), options(nostack, preserves_flags),
        );
    }
    registers
}

/// A function in the middle of running: the instruction that it is at, and its frame pointer.
#[derive(Clone, Copy, Debug)]
pub struct Frame {
    pub instruction: usize,
    pub pointer: usize,
}

impl Frame {
    /// The frame that called the one at `pointer`. Its instruction is the return address.
    ///
    /// # Safety
    /// `pointer` is the frame pointer of a function that has not returned.
    #[inline]
    pub unsafe fn caller_of(pointer: usize) -> Frame {
        // SAFETY: a frame starts with its caller's frame pointer and then the return address.
        let [pointer, instruction] = unsafe { (pointer as *const [usize; 2]).read() };
        Frame { instruction, pointer }
    }
}

/// Where [`jump`] goes on, and the registers that it sets.
pub struct Jump {
    pub instruction: usize,
    pub frame_pointer: usize,
    pub stack_pointer: usize,
    /// The register that compiled code keeps its thread in.
    pub pinned: usize,
    /// The first argument, if `instruction` starts a function.
    pub argument: usize,
}

/// Abandons every frame below the new stack pointer.
///
/// # Safety
/// The code there expects just these registers, and no abandoned frame has anything to drop.
pub unsafe fn jump(to: Jump) -> ! {
    // SAFETY: by this function's contract.
    unsafe {
        asm!(
            "mov rbp, rsi", "mov rsp, rcx", "jmp rax",
            in("rax") to.instruction, in("rsi") to.frame_pointer, in("rcx") to.stack_pointer,
            in("r15") to.pinned, in("rdi") to.argument, options(noreturn),
        )
    }
}
