/* Stands in for a `syscall` instruction. A stub of tl-agent-patch.c jumps here with the stack pointer past
 * the red zone, rcx at the end of the original instruction, and r11 where to go on.
 *
 * The call frame information leads straight to the original code, since the stub has none. So a thread that
 * is cancelled here still runs its destructors, and a debugger shows its stack. */

        .text
        .globl tl_agent_enter
        .hidden tl_agent_enter
        .type tl_agent_enter, @function
tl_agent_enter:
        .cfi_startproc
        .cfi_def_cfa %rsp, 128
        .cfi_register %rip, %rcx
        push %rcx
        .cfi_adjust_cfa_offset 8
        .cfi_offset %rip, -136
        push %r11
        .cfi_adjust_cfa_offset 8

        cmp $512, %eax
        jae .Lunhooked
        bt %eax, tl_hooked_calls(%rip)
        jnc .Lunhooked

        /* These pushes complete a SavedCall of tl-agent-hooks.c. */
        push %rbp
        .cfi_adjust_cfa_offset 8
        .cfi_offset %rbp, -152
        mov %rsp, %rbp
        .cfi_def_cfa_register %rbp
        push %r9
        push %r8
        push %r10
        push %rdx
        push %rsi
        push %rdi
        push %rax
        mov %rsp, %rdi
        and $-16, %rsp
        call tl_agent_handle_call
        lea -56(%rbp), %rsp
        pop %rax
        pop %rdi
        pop %rsi
        pop %rdx
        pop %r10
        pop %r8
        pop %r9
        pop %rbp
        .cfi_def_cfa %rsp, 144
        .cfi_restore %rbp
        jmp .Lleave

.Lunhooked:
        syscall
.Lleave:
        pop %r11
        .cfi_adjust_cfa_offset -8
        pop %rcx
        .cfi_adjust_cfa_offset -8
        .cfi_register %rip, %rcx
        lea 128(%rsp), %rsp
        .cfi_def_cfa_offset 0
        jmp *%r11
        .cfi_endproc
        .size tl_agent_enter, . - tl_agent_enter

        .section .note.GNU-stack, "", @progbits
