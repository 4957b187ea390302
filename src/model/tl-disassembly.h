/* The machine code of a function. It is read on request from the module's binary, by a service that the
 * symbol resolver leaves with the trace. */

#pragma once

#include "model/tl-code.h"
#include <gio/gio.h>

G_BEGIN_DECLS

typedef struct
{
  guint64 address; /* as the binary has it, which is what objdump prints */
  guint64 target;  /* of a direct jump or call, or 0 */
  const char *text;
  const char *callee;     /* the function that `target` is in, unless that is its own; or NULL */
  const TlSymbol *symbol; /* may have no frames */
  gboolean is_call;
} TlInstruction;

/* It lives as long as the trace. */
typedef struct
{
  guint64 offset; /* of the first instruction, counted as the module's addresses are */
  guint64 size;
  const char *caveat; /* a sentence on why the binary may be of another build, or NULL */
  guint n_instructions;
  TlInstruction instructions[];
} TlDisassembly;

/* Disassembles the function that starts at @offset. It blocks, on any thread. An error is a clause. */
typedef const TlDisassembly *TlDisassembleFunc (gconstpointer data, const TlSnapshot *snapshot,
                                                guint32 module, guint64 offset, GCancellable *cancellable,
                                                GError **error);

/* For the main thread. Forgets what was disassembled before. */
void tl_trace_set_disassembler (TlTrace *trace, TlDisassembleFunc *func, gpointer data,
                                GDestroyNotify free_data);

/* Calls the disassembler, unless it has given this function before. */
const TlDisassembly *tl_snapshot_disassemble (const TlSnapshot *snapshot, guint32 module, guint64 offset,
                                              GCancellable *cancellable, GError **error);

G_END_DECLS
