/* Reads a loaded module's .eh_frame, as far as it takes to follow the stack and frame pointers of x86-64. */

#pragma once

#include "recorder/agent/tl-agent.h"

typedef enum
{
  TL_STEP_NONE, /* the stack ends here, or its rule is beyond this reader */
  TL_STEP_FROM_SP,
  TL_STEP_FROM_BP,
  TL_STEP_SIGNAL, /* the stack pointer leads to a ucontext_t */
} TlStepKind;

/* How to get from a frame to its caller's. The return address is the word below the caller's stack pointer.
 */
typedef struct
{
  TlStepKind kind;
  guint64 frame_size; /* from the register to the caller's stack pointer */
  guint64 bp_depth;   /* how far below that the caller's frame pointer is saved, or 0 */
} TlStep;

TlStep tl_eh_frame_find_step (const TlAgentModule *module, guint64 address);

/* Finds the start of the function at @address, and that of the next. */
gboolean tl_eh_frame_find_function (const TlAgentModule *module, guint64 address, guint64 *start,
                                    guint64 *end);
