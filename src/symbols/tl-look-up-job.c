#include "symbols/tl-look-up-job.h"

#include <glib/gi18n.h>

#include "base/containers/tl-sort.h"
#include "base/system/tl-pages.h"

void
tl_look_up_job_free (TlLookUpJob *self)
{
  tl_snapshot_unref (self->snapshot);
  tl_symbol_request_free (self->query);
  g_array_unref (self->addresses);
  g_clear_pointer (&self->worker, tl_worker_free);
  g_clear_pointer (&self->searched, tl_search_result_free);
  g_free (self->gaps);
  g_free (self);
}

static void
blame_file (TlLookUpJob *self, TlAttemptOutcome outcome, const char *reason, TlDetail what_remains)
{
  TlAttempt *used = (TlAttempt *) tl_search_result_get_attempt (self->searched, TL_ATTEMPT_USED);

  if (used != NULL)
    *used = (TlAttempt){ used->path, used->root, tl_search_result_keep (self->searched, reason), outcome };
  else
    tl_search_result_add (self->searched, self->query->name, NULL, outcome, reason);
  self->searched->detail = what_remains;
}

static gboolean
look_up (TlLookUpJob *self, GCancellable *cancellable, GError **error)
{
  guint n_addresses = self->addresses->len;
  tl_autopages TlSortItem *order = tl_pages_new (TlSortItem, n_addresses);
  g_autoptr (GArray) offsets = g_array_sized_new (FALSE, FALSE, sizeof (guint64), n_addresses);
  g_autofree TlSymbol **symbols = NULL;
  gboolean is_damaged = FALSE, has_lines = FALSE;
  guint64 image_size = self->query->flags & (TL_QUERY_VIRTUAL | TL_QUERY_FILE_OFFSETS | TL_QUERY_ABSOLUTE)
                           ? 0
                           : self->searched->image_size;

  for (guint i = 0; i < n_addresses; i++)
    {
      guint32 row = g_array_index (self->addresses, guint32, i);
      const TlAddress *address = tl_snapshot_get_address (self->snapshot, row);

      /* A return address may already belong to the next line, or the next function. */
      order[i] = (TlSortItem){ address->offset - (address->is_return && address->offset > 0), row };
    }
  tl_sort (order, n_addresses);
  for (guint i = 0; i < n_addresses; i++)
    g_array_append_vals (offsets, &(guint64){ order[i].key }, 1);

  symbols = tl_worker_look_up (self->worker, offsets, self->snapshot->trace, &self->gaps, &is_damaged,
                               cancellable, error);
  for (guint i = 0; symbols != NULL && i < n_addresses; i++)
    {
      symbols[i]->outside = symbols[i]->n_frames == 0 && image_size > 0 && order[i].key >= image_size;
      has_lines |= symbols[i]->n_frames > 0 && symbols[i]->frames[0].line != 0;
      tl_trace_set_symbol (self->snapshot->trace, order[i].row, symbols[i]);
    }

  if (is_damaged && !has_lines && self->searched->detail == TL_DETAIL_LINES)
    {
      blame_file (self, TL_ATTEMPT_UNREADABLE, _ ("its debug data is damaged"), TL_DETAIL_NAMES);
      g_clear_pointer (&self->gaps, g_free);
    }
  return symbols != NULL;
}

static void
note_failure (TlLookUpJob *self, const GError *error)
{
  g_clear_pointer (&self->worker, tl_worker_free);
  if (self->searched == NULL)
    self->searched = tl_search_result_new ();

  blame_file (self, tl_attempt_outcome_from_error (error), error->message, TL_DETAIL_NONE);
  self->searched->symbol_file = NULL;
}

void
tl_look_up_job_run (TlLookUpJob *self, GCancellable *cancellable)
{
  g_autoptr (GError) error = NULL;

  if (self->searched == NULL)
    {
      gint64 start = g_get_monotonic_time ();

      self->searched = tl_worker_locate (self->worker, self->query, cancellable, &error);
      self->opening_time = g_get_monotonic_time () - start;
    }
  if (self->searched != NULL && self->searched->detail != TL_DETAIL_NONE && self->addresses->len > 0)
    look_up (self, cancellable, &error);
  if (error != NULL)
    note_failure (self, error);

  g_assert (self->searched != NULL);

  /* The names that an earlier search gave no longer stand. */
  for (guint i = 0; self->searched->detail == TL_DETAIL_NONE && !g_cancellable_is_cancelled (cancellable)
                    && i < self->addresses->len;
       i++)
    tl_trace_set_symbol (self->snapshot->trace, g_array_index (self->addresses, guint32, i), NULL);
}
