/* The frame of every reader that builds from intervals. */

#include "base/system/tl-pages.h"
#include "readers/intervals/tl-intervals-private.h"

gboolean
tl_intervals_read_files (TlReading *reading, TlIntervalsReadFunc *read_file, const char *if_empty,
                         GError **error)
{
  g_autoptr (TlIntervals) intervals = tl_intervals_new (reading->trace, TRUE);
  g_autoptr (GError) refusal = NULL;

  do
    {
      g_autofree char *uri = reading->file != NULL ? g_file_get_uri (reading->file) : NULL;
      guint64 n_times = intervals->n_times;
      g_autoptr (GError) failure = NULL;
      gboolean is_read;

      tl_intervals_enter_scope (intervals, uri != NULL ? uri : "", TL_UNKNOWN_ID);
      tl_intervals_set_scope_title (intervals, tl_trace_intern (reading->trace, reading->name));
      is_read = read_file (reading, intervals, &failure);
      if (!tl_pages_check (error))
        return FALSE;
      if (g_cancellable_set_error_if_cancelled (reading->cancellable, error))
        {
          /* Whoever stopped the loading may want to see what was read. */
          if (tl_intervals_has_events (intervals) && tl_reading_wants_snapshot (reading))
            {
              tl_intervals_finish (intervals);
              reading->publish (reading);
            }
          return FALSE;
        }
      reading->was_empty = is_read && intervals->n_times == n_times;
      if (is_read)
        continue;
      tl_diagnostics_add_about (&reading->trace->diagnostics, &tl_unreadable_part, 1,
                                tl_trace_intern (reading->trace, reading->name));
      if (refusal == NULL)
        refusal = g_steal_pointer (&failure);
    }
  while (reading->advance != NULL && reading->advance (reading));

  if (refusal != NULL && (!reading->has_several || !tl_intervals_has_events (intervals)))
    return tl_reading_refuse (error, "%s", refusal->message);
  if (!tl_intervals_has_events (intervals))
    return tl_reading_refuse_empty (reading, if_empty, error);
  if (refusal != NULL)
    tl_trace_set_property (
        reading->trace,
        (TlField){ "UnreadFile", TL_VALUE_TEXT, .text = tl_trace_intern (reading->trace, refusal->message) });
  reading->trace->diagnostics.position = 0;
  tl_intervals_finish (intervals);
  return tl_pages_check (error);
}
