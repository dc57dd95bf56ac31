//! All that depends on x86-64 and its System V calling convention: the exports' stubs, their common slow
//! path, reading a call's arguments, and prefetching. A stub may change only r10 and r11, which carry no argument.

use std::arch::{asm, naked_asm};
use std::ffi::{c_char, c_void};
use std::ptr::read_volatile;

use super::export::{Row, prepare};
use super::operand::{Check, Operand};
use super::profile::{INNER_CODE, observe};
use crate::gmp::{Limb, Mpz};

/// Bytes of the six integer registers that carry arguments, and of those with the eight vector registers.
const INTEGER_REGISTERS: u32 = 6 * 8;
const ALL_REGISTERS: u32 = INTEGER_REGISTERS + 8 * 16;

/// The arguments of a call that have not been taken yet. This is the ABI's `va_list`, and a copy is a `va_copy`.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Arguments {
    next_integer: u32,
    next_vector: u32,
    stack: *const u8,
    registers: *const u8,
}

impl Arguments {
    /// Takes a pointer, or an integer of any width.
    pub unsafe fn pointer(&mut self) -> *mut () {
        let place = if self.next_integer < INTEGER_REGISTERS {
            self.next_integer += 8;
            self.registers.wrapping_add(self.next_integer as usize - 8)
        } else {
            self.take_from_stack(8)
        };
        unsafe { *place.cast() }
    }

    /// The pointer or integer at `index` among those of a call, of which none has been taken.
    #[inline]
    pub unsafe fn nth(&self, index: usize) -> *mut () {
        let (start, index) = index.checked_sub(6).map_or((self.registers, index), |rest| (self.stack, rest));
        unsafe { *start.cast::<*mut ()>().add(index) }
    }

    pub fn stack_words_after(&self, earlier: &Self) -> usize {
        (self.stack.addr() - earlier.stack.addr()) / 8
    }

    /// A copy of the `va_list` that comes next.
    pub unsafe fn list(mut self) -> Self {
        unsafe { (*self.pointer().cast::<Self>()).copy() }
    }

    /// Field by field: a wider load would have to wait for the stores that have just made them.
    #[inline]
    pub fn copy(&self) -> Self {
        // SAFETY: these are references.
        unsafe {
            Self {
                next_integer: read_volatile(&self.next_integer),
                next_vector: read_volatile(&self.next_vector),
                stack: read_volatile(&self.stack),
                registers: read_volatile(&self.registers),
            }
        }
    }

    /// Takes a `double`, as its bits.
    pub unsafe fn double(&mut self) -> u64 {
        let place = if self.next_vector < ALL_REGISTERS {
            self.next_vector += 16;
            self.registers.wrapping_add(self.next_vector as usize - 16)
        } else {
            self.take_from_stack(8)
        };
        unsafe { *place.cast() }
    }

    pub unsafe fn long_double(&mut self) -> [u64; 2] {
        unsafe { *self.take_from_stack(16).cast() }
    }

    fn take_from_stack(&mut self, size: usize) -> *const u8 {
        let place = self.stack.map_addr(|address| address.next_multiple_of(size));
        self.stack = place.wrapping_add(size);
        place
    }
}

/// Arguments for a `va_list` of our own making, laid out as on the stack.
#[derive(Default)]
pub struct Stack {
    /// For their alignment, which a `long double` needs.
    pairs: Vec<u128>,
    words: usize,
}

impl Stack {
    /// Adds a pointer, an integer or a `double`.
    pub fn push(&mut self, word: u64) {
        self.pairs.resize(self.words / 2 + 1, 0);
        self.pairs[self.words / 2] |= u128::from(word) << (64 * (self.words % 2));
        self.words += 1;
    }

    pub fn push_long_double(&mut self, halves: [u64; 2]) {
        self.words = self.words.next_multiple_of(2);
        halves.into_iter().for_each(|half| self.push(half));
    }

    /// Valid until the next change.
    pub fn list(&self) -> Arguments {
        let stack = self.pairs.as_ptr().cast();
        Arguments { next_integer: INTEGER_REGISTERS, next_vector: ALL_REGISTERS, stack, registers: stack }
    }
}

/// The checks of a row as constants for the assembler. Bit `i` of a mask stands for argument `i`.
pub struct Masks {
    /// The arguments that have a slot at offset 0, 8 and 16.
    pub slots: [u32; 3],
    pub nullable: u32,
    pub cleared: u32,
    pub cleared_slots: &'static [usize],
    pub lists: u32,
}

impl Masks {
    pub const fn of(operands: &[Operand]) -> Self {
        assert!(operands.len() <= 7, "a stub reaches six registers and one stack slot");
        let mut masks = Self { slots: [0; 3], nullable: 0, cleared: 0, cleared_slots: &[0], lists: 0 };
        let mut index = 0;
        while index < operands.len() {
            let (bit, check) = (1 << index, operands[index].check());
            if let Check::Tags(kind) | Check::TagsUnlessNull(kind) = check {
                let mut offsets = kind.slots();
                while let [offset, rest @ ..] = offsets {
                    masks.slots[*offset / 8] |= bit;
                    offsets = rest;
                }
            }
            match check {
                Check::TagsUnlessNull(_) => masks.nullable |= bit,
                Check::TagsAndHomes(kind) => (masks.cleared, masks.cleared_slots) = (bit, kind.slots()),
                Check::ListOfTagsAndHomes(kind) => {
                    (masks.cleared, masks.cleared_slots) = (u32::MAX, kind.slots())
                }
                Check::List => masks.lists |= bit,
                Check::Nothing | Check::Tags(_) => {}
            }
            index += 1;
        }
        masks
    }
}

/// Exports `$name`. A tag is the last two of a slot's 16 bytes: the top of its `_mp_d`. Homes are
/// looked up as by `queue::may_be_home`.
macro_rules! stub {
    ($name:ident, $row:ident, $operands:expr $(, $replacement:path)?) => {
        const MASKS: $crate::abi::x86_64::Masks = $crate::abi::x86_64::Masks::of($operands);

        #[unsafe(naked)]
        #[unsafe(no_mangle)]
        unsafe extern "C-unwind" fn $name() {
            ::std::arch::naked_asm!(
                ".p2align 5",
                ".cfi_startproc",
                ".set .Lslots0, {slots0}; .set .Lslots8, {slots8}; .set .Lslots16, {slots16}",
                ".set .Lbit, 1",
                ".irp argument, rdi, rsi, rdx, rcx, r8, r9, r11",
                "  .if (.Lslots0 | .Lslots8) & .Lbit",
                "    .ifc \\argument, r11",
                "      mov r11, [rsp + 8]",
                "    .endif",
                "    .if {nullable} & .Lbit",
                "      test \\argument, \\argument",
                "      jz 2f",
                "    .endif",
                "    .irp offset, 0, 8, 16",
                "      .if .Lslots\\offset & .Lbit",
                "        movzx r10d, word ptr [\\argument + \\offset + 14]",
                "        cmp r10d, {tag}",
                "        je 3f",
                "      .endif",
                "    .endr",
                "    2:",
                "  .endif",
                "  .set .Lbit, .Lbit * 2",
                ".endr",
                ".if {cleared}",
                "  cmp byte ptr [rip + {any_issued}], 0",
                "  jne 4f",
                ".endif",
                ".if {lists}",
                "  cmp byte ptr [rip + {any_issued}], 0",
                "  jne 3f",
                ".endif",
                $crate::abi::x86_64::stub!(@onward $($replacement)?),
                ".if {cleared}",
                "  4:",
                "  lea r11, [rip + {home_counts}]",
                "  .set .Lbit, 1",
                "  .irp argument, rdi, rsi, rdx, rcx, r8, r9",
                "    .if {cleared} & .Lbit",
                "      test \\argument, \\argument",
                "      jz 5f",
                "      .set .Loffset, {first_cleared_slot}",
                "      .rept {cleared_slots}",
                "        movzx r10d, word ptr [\\argument + .Loffset + 14]",
                "        cmp r10d, {tag}",
                "        je 3f",
                "        lea r10d, [\\argument + .Loffset]",
                "        shr r10d, 4",
                "        and r10d, {last_count}",
                "        cmp byte ptr [r11 + r10], 0",
                "        jne 3f",
                "        .set .Loffset, .Loffset + 16",
                "      .endr",
                "    .endif",
                "    .set .Lbit, .Lbit * 2",
                "  .endr",
                // The list goes on on the stack.
                "  .if {cleared} > 1",
                "    jmp 3f",
                "  .endif",
                "  5:",
                $crate::abi::x86_64::stub!(@onward $($replacement)?),
                ".endif",
                "3:",
                "lea r11, [rip + {row}]",
                "jmp {slow_path}",
                ".cfi_endproc",
                slots0 = const MASKS.slots[0],
                slots8 = const MASKS.slots[1],
                slots16 = const MASKS.slots[2],
                nullable = const MASKS.nullable,
                cleared = const MASKS.cleared,
                first_cleared_slot = const MASKS.cleared_slots[0],
                cleared_slots = const MASKS.cleared_slots.len(),
                lists = const MASKS.lists,
                tag = const $crate::abi::token::TAG,
                home_counts = sym $crate::queue::HOME_COUNTS,
                last_count = const $crate::queue::HOME_COUNTS.len() - 1,
                any_issued = sym $crate::abi::token::ANY_ISSUED,
                row = sym $row,
                slow_path = sym $crate::abi::x86_64::slow_path,
                $(replacement = sym $replacement,)?
            )
        }
    };
    (@onward) => {
        "lea r11, [rip + {row}]; jmp qword ptr [r11]"
    };
    (@onward $replacement:path) => {
        "cmp qword ptr [rip + {row}], 0; je {replacement}; lea r11, [rip + {row}]; jmp qword ptr [r11]"
    };
}
pub(super) use stub;

/// With the return address, this keeps the stack aligned to 16 bytes at a call. Its last word is spare.
const FRAME: usize = (ALL_REGISTERS as usize + 8 + size_of::<Arguments>()).next_multiple_of(16) + 8;

/// Opens a frame, saves the argument registers as a variadic function would, and points rsi at [`Arguments`].
/// `$skip_vectors` may jump to `2f`, as when al says that a variadic call has none.
macro_rules! save_arguments {
    ($($skip_vectors:literal)?) => {
        concat!(
            ".cfi_startproc\n",
            "sub rsp, {frame}\n",
            ".cfi_adjust_cfa_offset {frame}\n",
            "mov [rsp], rdi\n",
            "mov [rsp + 8], rsi\n",
            "mov [rsp + 16], rdx\n",
            "mov [rsp + 24], rcx\n",
            "mov [rsp + 32], r8\n",
            "mov [rsp + 40], r9\n",
            $($skip_vectors,)?
            ".irp n, 0, 1, 2, 3, 4, 5, 6, 7\n",
            "  movups [rsp + {vectors} + 16 * \\n], xmm\\n\n",
            ".endr\n",
            "2: mov [rsp + {rax}], rax\n",
            "lea rsi, [rsp + {arguments}]\n",
            "mov dword ptr [rsi], 0\n",
            "mov dword ptr [rsi + 4], {vectors}\n",
            "lea rax, [rsp + {frame} + 8]\n",
            "mov [rsi + 8], rax\n",
            "mov [rsi + 16], rsp\n",
        )
    };
}

/// Loads the argument registers from where `save_arguments` put them.
macro_rules! restore_arguments {
    ($from:literal) => {
        concat!(
            ".set .Loffset, 0\n",
            ".irp register, rdi, rsi, rdx, rcx, r8, r9\n",
            concat!("  mov \\register, [", $from, " + .Loffset]\n"),
            "  .set .Loffset, .Loffset + 8\n",
            ".endr\n",
            ".irp n, 0, 1, 2, 3, 4, 5, 6, 7\n",
            concat!("  movups xmm\\n, [", $from, " + {vectors} + 16 * \\n]\n"),
            ".endr\n",
            concat!("mov rax, [", $from, " + {rax}]\n"),
        )
    };
}

/// Entered by a jump with the row in r11. Has `prepare` settle the arguments, and jumps to where it
/// says, with the row still there. rax counts a variadic call's vector registers.
#[unsafe(naked)]
pub unsafe extern "C-unwind" fn slow_path() {
    naked_asm!(
        save_arguments!(),
        "mov [rsp + {frame} - 8], r11",
        "mov rdi, r11",
        "call {prepare}",
        "mov r10, rax",
        "mov r11, [rsp + {frame} - 8]",
        restore_arguments!("rsp"),
        "add rsp, {frame}",
        ".cfi_adjust_cfa_offset -{frame}",
        "jmp r10",
        ".cfi_endproc",
        vectors = const INTEGER_REGISTERS,
        rax = const ALL_REGISTERS,
        arguments = const ALL_REGISTERS + 8,
        frame = const FRAME,
        prepare = sym prepare,
    )
}

/// Every row's target while there is a profile; the row is in r11. GMP's calls to itself go straight on.
#[unsafe(naked)]
pub unsafe extern "C-unwind" fn profiled_path() {
    naked_asm!(
        ".cfi_startproc",
        ".irp span, 0, 16",
        "  mov r10, [rsp]",
        "  sub r10, [rip + {inner} + \\span]",
        "  cmp r10, [rip + {inner} + \\span + 8]",
        "  jb 2f",
        ".endr",
        "jmp {observed}",
        "2: jmp qword ptr [r11 + 8]",
        ".cfi_endproc",
        inner = sym INNER_CODE,
        observed = sym observed_path,
    )
}

#[unsafe(naked)]
unsafe extern "C-unwind" fn observed_path() {
    naked_asm!(
        save_arguments!(),
        "mov rdi, r11",
        "call {observe}",
        "add rsp, {frame}",
        ".cfi_adjust_cfa_offset -{frame}",
        "ret",
        ".cfi_endproc",
        vectors = const INTEGER_REGISTERS,
        rax = const ALL_REGISTERS,
        arguments = const ALL_REGISTERS + 8,
        frame = const FRAME,
        observe = sym observe,
    )
}

/// Calls a row's function on one integer, as if the program had.
#[unsafe(naked)]
pub unsafe extern "C-unwind" fn call_observed(z: &Mpz, row: *const Row) {
    naked_asm!("mov r11, rsi", "jmp {observed}", observed = sym observed_path)
}

/// Whatever a GMP function returns: rax and xmm0.
#[repr(C)]
pub struct Returned(u64, f64);

/// Calls `function` with the saved registers of `arguments` and a copy of their first `stack_words`, an even
/// number above 0.
#[unsafe(naked)]
pub unsafe extern "C-unwind" fn invoke(
    function: *mut c_void,
    arguments: &Arguments,
    stack_words: usize,
) -> Returned {
    naked_asm!(
        ".cfi_startproc",
        "push rbp",
        ".cfi_adjust_cfa_offset 8",
        ".cfi_offset rbp, -16",
        "mov rbp, rsp",
        ".cfi_def_cfa_register rbp",
        "mov r11, rdi",
        "mov rax, [rsi + 8]",
        "mov r10, [rsi + 16]",
        "2: push qword ptr [rax + 8 * rdx - 8]",
        "dec rdx",
        "jnz 2b",
        restore_arguments!("r10"),
        "call r11",
        "leave",
        ".cfi_def_cfa rsp, 8",
        "ret",
        ".cfi_endproc",
        vectors = const INTEGER_REGISTERS,
        rax = const ALL_REGISTERS,
    )
}

/// True only for a C string of under 64 bytes, and for all of up to 48. It makes no call, so its caller needs no
/// frame. An aligned load that holds a byte of the string never faults.
#[inline]
pub unsafe fn is_short(text: *const c_char) -> bool {
    let zeros = |block: usize| {
        let start = text.map_addr(|address| (address & !15) + 16 * block);
        let mask: u32;
        unsafe {
            asm!(
                "pxor {bytes}, {bytes}",
                "pcmpeqb {bytes}, [{start}]",
                "pmovmskb {mask:e}, {bytes}",
                start = in(reg) start, bytes = out(xmm_reg) _, mask = lateout(reg) mask,
                options(nostack, readonly, preserves_flags),
            )
        };
        mask
    };
    zeros(0) >> (text.addr() % 16) != 0 || (1..4).any(|block| zeros(block) != 0)
}

#[derive(Clone, Copy)]
pub enum Intent {
    Read,
    Write,
}

/// Starts fetching limbs into the cache, from any address. The processor follows a long run by itself.
#[inline]
pub fn prefetch(intent: Intent, start: *const Limb, count: usize) {
    const LINE_LIMBS: usize = 8;
    for offset in (0..count.min(128) + LINE_LIMBS - 1).step_by(LINE_LIMBS) {
        let line = start.wrapping_add(offset);
        // SAFETY: a prefetch never faults.
        match intent {
            Intent::Read => unsafe {
                asm!("prefetcht0 [{}]", in(reg) line, options(nostack, readonly, preserves_flags))
            },
            Intent::Write => unsafe {
                asm!("prefetchw [{}]", in(reg) line, options(nostack, readonly, preserves_flags))
            },
        }
    }
}

/// Defines `$name`, which takes any arguments and returns the `int` that `$function` makes of them.
macro_rules! variadic {
    ($name:ident, $function:expr) => {
        #[unsafe(naked)]
        pub unsafe extern "C-unwind" fn $name() {
            unsafe extern "C-unwind" fn inner(arguments: &mut Arguments) -> ::std::ffi::c_int {
                unsafe { $function(arguments) }
            }
            ::std::arch::naked_asm!(
                "lea r11, [rip + {inner}]",
                "jmp {call}",
                inner = sym inner,
                call = sym $crate::abi::x86_64::call_with_arguments,
            )
        }
    };
}
pub(super) use variadic;

/// Entered by a jump. Calls the function in r11 with the [`Arguments`], and returns what that does.
#[unsafe(naked)]
pub unsafe extern "C-unwind" fn call_with_arguments() {
    naked_asm!(
        save_arguments!("test al, al\n jz 2f\n"),
        "mov rdi, rsi",
        "call r11",
        "add rsp, {frame}",
        ".cfi_adjust_cfa_offset -{frame}",
        "ret",
        ".cfi_endproc",
        vectors = const INTEGER_REGISTERS,
        rax = const ALL_REGISTERS,
        arguments = const ALL_REGISTERS + 8,
        frame = const FRAME,
    )
}

/// What the stub of a deferred function checks of an argument before it calls GMP at once.
#[derive(Clone, Copy)]
pub struct Guard {
    /// The offset of a slot, whose tag it looks for.
    pub slot: Option<usize>,
    /// The offset of an `int` to bound, or `None` for the argument itself; and its greatest magnitude.
    pub bound: Option<(Option<usize>, u32)>,
}

impl Guard {
    /// For the assembler, in bytes from the lowest: slot + 1, the bounded offset + 1, the bound.
    pub const fn packed(guards: &[Guard], index: usize) -> usize {
        const fn byte(offset: Option<usize>) -> usize {
            if let Some(offset) = offset { offset + 1 } else { 0 }
        }
        match if index < guards.len() { Some(guards[index]) } else { None } {
            None => 0,
            Some(Guard { slot, bound: None }) => byte(slot),
            Some(Guard { slot, bound: Some((field, most)) }) => {
                byte(slot) | byte(field) << 8 | (most as usize) << 16
            }
        }
    }
}

/// Exports `$name`. A call that passes its `$guards` goes to `$shortcut`, unless that is null. Any other
/// goes to `$function`, with its return address as one more argument.
macro_rules! guarded_stub {
    ($name:expr, $guards:expr, $shortcut:path, $function:path) => {
        const GUARDS: &[$crate::abi::x86_64::Guard] = $guards;

        #[unsafe(naked)]
        #[unsafe(export_name = $name)]
        unsafe extern "C-unwind" fn export() {
            ::std::arch::naked_asm!(
                ".p2align 5",
                ".cfi_startproc",
                ".set .Lrdi, {0}; .set .Lrsi, {1}; .set .Lrdx, {2}; .set .Lrcx, {3}; .set .Lr8, {4}",
                ".irp argument, rdi, rsi, rdx, rcx, r8",
                "  .set .Lslot, (.L\\argument & 255) - 1",
                "  .set .Lfield, ((.L\\argument >> 8) & 255) - 1",
                "  .set .Lmost, .L\\argument >> 16",
                // Only `mpz_gcdext` has five arguments, and its destinations may be NULL.
                "  .if {arguments} == 5",
                "    test \\argument, \\argument",
                "    jz 3f",
                "  .endif",
                "  .if .Lslot >= 0",
                "    movzx r10d, word ptr [\\argument + .Lslot + 14]",
                "    cmp r10d, {tag}",
                "    je 3f",
                "  .endif",
                "  .if .Lfield >= 0",
                "    mov r10d, [\\argument + .Lfield]",
                "    add r10d, .Lmost",
                "    cmp r10d, 2 * .Lmost",
                "    ja 3f",
                "  .elseif .Lmost",
                "    cmp \\argument, .Lmost",
                "    ja 3f",
                "  .endif",
                ".endr",
                "mov r11, [rip + {shortcut}]",
                "test r11, r11",
                "jz 3f",
                "jmp r11",
                "3:",
                ".set .Lindex, 1",
                ".irp register, rsi, rdx, rcx, r8, r9",
                "  .if .Lindex == {arguments}",
                "    mov \\register, [rsp]",
                "  .endif",
                "  .set .Lindex, .Lindex + 1",
                ".endr",
                "jmp {function}",
                ".cfi_endproc",
                const $crate::abi::x86_64::Guard::packed(GUARDS, 0),
                const $crate::abi::x86_64::Guard::packed(GUARDS, 1),
                const $crate::abi::x86_64::Guard::packed(GUARDS, 2),
                const $crate::abi::x86_64::Guard::packed(GUARDS, 3),
                const $crate::abi::x86_64::Guard::packed(GUARDS, 4),
                arguments = const GUARDS.len(),
                tag = const $crate::abi::token::TAG,
                shortcut = sym $shortcut,
                function = sym $function,
            )
        }
    };
}
pub(super) use guarded_stub;

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_string_is_short_by_its_own_end_at_any_alignment() {
        for (start, length) in (0..16).flat_map(|start| (0..80).map(move |length| (start, length))) {
            let mut bytes = [0; 128];
            bytes[16 + start..][..length].fill(b'7' as c_char);
            let found = unsafe { is_short(bytes[16 + start..].as_ptr()) };
            assert!(if found { length < 64 } else { length > 48 }, "{length} bytes at {start}");
        }
    }
}
