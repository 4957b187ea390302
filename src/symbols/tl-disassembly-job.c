#include "symbols/tl-disassembly-job.h"

#include "base/text/tl-error.h"
#include "symbols/tl-worker.h"

#include <glib/gi18n.h>

static const char *
keep (TlTrace *trace, const char *text)
{
  gsize size = text != NULL ? strlen (text) + 1 : 1;

  return size > 1 ? memcpy (tl_trace_alloc_for_symbols (trace, size), text, size) : NULL;
}

static gpointer
refuse (GError **error, const char *reason)
{
  g_set_error_literal (error, TL_ERROR, TL_ERROR_NO_DATA, reason);
  return NULL;
}

/* A worker that a file has corrupted may send anything, so the order of the addresses is checked. */
static TlDisassembly *
read_reply (GVariant *reply, TlTrace *trace, guint64 offset, GError **error)
{
  g_autoptr (GVariantIter) iter = NULL;
  const char *problem = "", *text, *callee;
  TlInstruction next = { 0 };
  TlDisassembly *self;
  guint64 size;

  if (g_variant_is_of_type (reply, G_VARIANT_TYPE (TL_INSTRUCTIONS_TYPE)))
    g_variant_get (reply, "(&sta(ttssb))", &problem, &size, &iter);
  if (iter == NULL || g_variant_iter_n_children (iter) == 0)
    return refuse (error, *problem != '\0' ? problem : _ ("its binary has no code at that address"));

  self = tl_trace_alloc_for_symbols (trace, sizeof *self + g_variant_iter_n_children (iter) * sizeof next);
  *self = (TlDisassembly){ offset, size };
  while (
      g_variant_iter_next (iter, "(tt&s&sb)", &next.address, &next.target, &text, &callee, &next.is_call)
      && (self->n_instructions == 0 || next.address > self->instructions[self->n_instructions - 1].address))
    {
      next.text = keep (trace, text);
      next.callee = keep (trace, callee);
      self->instructions[self->n_instructions++] = next;
    }

  return self;
}

static gboolean
add_symbols (TlDisassembly *self, TlWorker *worker, TlTrace *trace, GCancellable *cancellable, GError **error)
{
  g_autoptr (GArray) offsets = g_array_new (FALSE, FALSE, sizeof (guint64));
  g_autofree TlSymbol **symbols = NULL;
  g_autofree char *gaps = NULL;

  for (guint i = 0; i < self->n_instructions; i++)
    g_array_append_vals (
        offsets, &(guint64){ self->offset + self->instructions[i].address - self->instructions[0].address },
        1);

  symbols = tl_worker_look_up (worker, offsets, trace, &gaps, &(gboolean){ FALSE }, cancellable, error);
  for (guint i = 0; symbols != NULL && i < self->n_instructions; i++)
    self->instructions[i].symbol = symbols[i];

  return symbols != NULL;
}

const TlDisassembly *
tl_disassembly_job_run (gconstpointer paths, const TlSnapshot *snapshot, guint32 module, guint64 offset,
                        GCancellable *cancellable, GError **error)
{
  g_autoptr (TlSymbolRequest) query =
      tl_symbol_request_new (snapshot, tl_snapshot_get_module (snapshot, module), paths, FALSE);
  g_autoptr (TlWorker) worker = tl_worker_new ();
  g_autoptr (TlSearchResult) searched = NULL;
  g_autoptr (GVariant) reply = NULL;
  TlDisassembly *self;

  /* Names from another build are mostly right, but its instructions lie elsewhere. */
  for (guint i = 0; i < query->paths->len; i++)
    tl_search_paths_get (query->paths, i)->flags &= ~TL_PATH_FORCED;

  if ((searched = tl_worker_locate (worker, query, cancellable, error)) == NULL)
    return NULL;
  if (searched->detail == TL_DETAIL_NONE)
    return refuse (error, _ ("no file of the recorded build was found"));

  reply = tl_worker_call (worker, TL_SYMBOL_WORKER, g_variant_new_uint64 (offset), cancellable, error);
  self = reply != NULL ? read_reply (reply, snapshot->trace, offset, error) : NULL;
  if (self == NULL || !add_symbols (self, worker, snapshot->trace, cancellable, error))
    return NULL;

  self->caveat = keep (snapshot->trace, searched->caveat);
  return self;
}
