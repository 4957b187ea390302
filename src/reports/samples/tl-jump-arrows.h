/* Draws the jumps within a function as text, with box-drawing characters. */

#pragma once

#include "model/tl-disassembly.h"

G_BEGIN_DECLS

/* Returns a text for each instruction, all of one width. Short jumps are drawn nearest to the code, which is
 * on the right. */
GStrv tl_disassembly_draw_jumps (const TlDisassembly *code);

/* The instruction that has @address, or the number of instructions. */
guint tl_disassembly_find (const TlDisassembly *code, guint64 address);

G_END_DECLS
