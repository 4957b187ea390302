/* Decodes x86-64 instructions, as far as it takes to find where each ends and whether it can be moved. */

#pragma once

#include "base/text/tl-cursor.h"

typedef enum
{
  TL_X86_MOVABLE,
  TL_X86_FIXED, /* it refers to its own address, or it is a call, a trap or a conditional jump */
  TL_X86_JUMP,  /* to `target`, always */
  TL_X86_RETURN,
  TL_X86_SYSCALL,
} TlX86Kind;

typedef struct
{
  const guint8 *start;
  const guint8 *end;
  const guint8 *target; /* of a direct jump or call, or NULL */
  TlX86Kind kind;
  gboolean may_write_rax;
  gint64 rax_constant; /* what it sets rax to, or negative */
} TlX86Instruction;

/* Returns FALSE for bytes that are no instruction. */
gboolean tl_x86_decode (TlCursor *code, TlX86Instruction *instruction);
