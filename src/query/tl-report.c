#include "query/tl-report.h"

#include <glib/gi18n.h>

#include "base/containers/tl-sort.h"
#include "base/system/tl-pages.h"
#include "base/text/tl-error.h"
#include "base/text/tl-pattern.h"
#include "model/tl-gpu.h"
#include "query/tl-query-time.h"

gboolean
tl_report_has_data (const TlReport *self, const TlSnapshot *snapshot)
{
  if (self->has_data != NULL)
    return self->has_data (snapshot);
  return snapshot->tables[self->data->id].len > (self->data->has_none_row ? 1u : 0u);
}

gboolean
tl_report_takes (const TlReport *self, TlOption option)
{
  return ((self->options | TL_TAKES (MATCH) | TL_TAKES (SORT) | TL_TAKES (LIMIT)) & TL_OPTION_BIT (option))
         != 0;
}

gboolean
tl_report_always (const TlSnapshot *snapshot, const TlQuery *query)
{
  return TRUE;
}

const char *
tl_report_get_hint (const TlReport *self, const TlSnapshot *snapshot)
{
  for (guint32 i = 0; i < snapshot->sources.len; i++)
    for (const TlRecordingHint *hint = tl_snapshot_get_source (snapshot, i)->hints;
         hint != NULL && hint->table != NULL; hint++)
      if (hint->table == self->data)
        return _ (hint->advice);

  return NULL;
}

static gboolean
read_processor (const TlQuery *query, TlProcessor *processor, GError **error)
{
  return tl_query_get_choice (query, TL_OPTION_ON, (const char *const[]){ "any", "cpu", "gpu", NULL },
                              processor, error);
}

gboolean
tl_report_check (const TlReport *self, const TlQuery *query, TlArrangement *arrangement, GError **error)
{
  const char *sort = self->names_columns ? NULL : tl_query_get (query, TL_OPTION_SORT);
  TlRange range;

  *arrangement = (TlArrangement){ .match = tl_query_get (query, TL_OPTION_MATCH),
                                  .limit = tl_query_get_number (query, TL_OPTION_LIMIT, TL_NO_LIMIT) };

  return tl_arrangement_parse_sort (arrangement, &self->schema, sort != NULL ? sort : self->default_sort,
                                    error)
         && tl_query_resolve_range (query, NULL, &range, error)
         && read_processor (query, &(TlProcessor){ 0 }, error)
         && (self->check == NULL || self->check (query, error));
}

static gboolean
choose_threads (TlRun *run, const char *wanted, GError **error)
{
  g_autoptr (GPatternSpec) pattern = tl_pattern_new (wanted);
  guint64 id = 0;
  gboolean is_id = wanted != NULL && g_ascii_string_to_unsigned (wanted, 10, 0, G_MAXUINT64, &id, NULL);
  const GArray *chosen = run->query->threads;
  gboolean found = wanted == NULL;

  for (guint i = 0; chosen != NULL && i < chosen->len; i++)
    run->threads[g_array_index (chosen, guint32, i)] = TRUE;
  for (guint32 i = 0; i < run->snapshot->threads.len; i++)
    {
      const TlThread *thread = tl_snapshot_get_thread (run->snapshot, i);

      run->threads[i] = (chosen == NULL || run->threads[i])
                        && ((is_id && thread->id == id) || tl_pattern_match (pattern, thread->name));
      found |= run->threads[i];
      run->threads[i] &= !thread->is_summary || wanted != NULL || chosen != NULL || run->category != NULL;
    }

  if (!found)
    g_set_error (error, TL_ERROR, TL_ERROR_NO_DATA, _ ("no thread matches “%s”"), wanted);
  return found;
}

gboolean
tl_query_run (const TlQuery *query, const TlSnapshot *snapshot, GCancellable *cancellable, TlRunFunc *func,
              gpointer data, GError **error)
{
  g_autoptr (GPatternSpec) category = tl_pattern_new (tl_query_get (query, TL_OPTION_CATEGORY));
  g_autofree guint8 *threads = g_new0 (guint8, snapshot->threads.len + 1);
  g_auto (TlWhen) when = { 0 };
  g_auto (TlFilters) filters = { 0 };
  TlRun run = { snapshot, query, .threads = threads, .category = category, .cancellable = cancellable };

  if (!tl_query_resolve_when (query, snapshot, &when, error)
      || !tl_filters_init (&filters, query, snapshot, error))
    return FALSE;

  run.when = when;
  run.filters = filters;
  return read_processor (query, &run.processor, error)
         && choose_threads (&run, tl_query_get (query, TL_OPTION_THREAD), error) && func (&run, data, error)
         && tl_pages_check (error) && !g_cancellable_set_error_if_cancelled (cancellable, error);
}

typedef struct
{
  const TlReport *report;
  TlTable *table;
  guint32 max_rows;
  const TlArrangement *arrangement;
} Collection;

static gboolean
fill_table (TlRun *run, gpointer data, GError **error)
{
  const Collection *collection = data;

  run->table = collection->table;
  run->max_rows = collection->max_rows;
  run->arrangement = collection->arrangement;
  return collection->report->run (run, error);
}

static TlTable *
collect (const TlReport *self, TlSnapshot *snapshot, const TlQuery *query, guint32 max_rows,
         const TlArrangement *arrangement, GCancellable *cancellable, GError **error)
{
  g_autoptr (TlTable) table = tl_table_new (&self->schema, snapshot);

  if (!tl_report_has_data (self, snapshot))
    {
      const char *hint = tl_report_get_hint (self, snapshot);

      g_set_error (error, TL_ERROR, TL_ERROR_NO_DATA, _ ("there is no data for the report “%s”%s%s"),
                   self->name, hint != NULL ? ". " : "", hint != NULL ? hint : "");
      return NULL;
    }

  return tl_query_run (query, snapshot, cancellable, fill_table,
                       &(Collection){ self, table, max_rows, arrangement }, error)
             ? g_steal_pointer (&table)
             : NULL;
}

TlTable *
tl_report_collect (const TlReport *self, TlSnapshot *snapshot, const TlQuery *query, guint32 max_rows,
                   GCancellable *cancellable, GError **error)
{
  return collect (self, snapshot, query, max_rows, NULL, cancellable, error);
}

TlTable *
tl_report_run (const TlReport *self, TlSnapshot *snapshot, const TlQuery *query, GCancellable *cancellable,
               GError **error)
{
  static const TlOption patterns[] = { TL_OPTION_MATCH, TL_OPTION_CATEGORY, TL_OPTION_HEAP,
                                       TL_OPTION_PATH,  TL_OPTION_FUNCTION, TL_OPTION_TIMER };
  gboolean is_arranged_late =
      self->names_columns && (tl_query_has (query, TL_OPTION_SORT) || tl_query_has (query, TL_OPTION_MATCH));
  g_autoptr (TlTable) rows = NULL;
  g_autoptr (TlTable) table = NULL;
  TlArrangement arrangement;

  if (!tl_report_check (self, query, &arrangement, error))
    return NULL;

  rows = collect (self, snapshot, query,
                  arrangement.sort_column < 0 && !is_arranged_late ? MAX (arrangement.limit, 1) : TL_NO_LIMIT,
                  &arrangement, cancellable, error);
  if (rows != NULL && self->names_columns && tl_query_has (query, TL_OPTION_SORT)
      && !tl_arrangement_parse_sort (&arrangement, rows->schema, tl_query_get (query, TL_OPTION_SORT), error))
    return NULL;

  arrangement.as_outline = arrangement.unfolds_all = rows != NULL && rows->is_nested;
  table = rows != NULL ? tl_table_arrange (rows, &arrangement, cancellable, error) : NULL;

  for (gsize i = 0; table != NULL && table->n_matching == 0 && i < G_N_ELEMENTS (patterns); i++)
    if (tl_query_has (query, patterns[i])
        && (patterns[i] != TL_OPTION_TIMER || tl_report_takes (self, TL_OPTION_BY)))
      {
        g_set_error (error, TL_ERROR, TL_ERROR_NO_MATCH, _ ("no row of “%s” matches --%s “%s”"), self->name,
                     tl_option_specs[patterns[i]].name, tl_query_get (query, patterns[i]));
        return NULL;
      }

  return g_steal_pointer (&table);
}

gboolean
tl_report_needs_symbols (const TlReport *self, const TlSnapshot *snapshot, const TlQuery *query)
{
  return tl_query_has (query, TL_OPTION_STACK)
         || (snapshot->has_symbolic_labels && tl_report_takes (self, TL_OPTION_FROM))
         || (self->needs_symbols != NULL && self->needs_symbols (snapshot, query));
}

gboolean
tl_run_takes_processor (const TlRun *run, const TlTrackView *track)
{
  return run->processor == TL_ON_ANY
         || tl_track_view_is_on_gpu (track, run->snapshot) == (run->processor == TL_ON_GPU);
}

gboolean
tl_run_takes_track (const TlRun *run, const TlTrackView *track)
{
  if (!tl_track_view_has_labels (track) || !tl_run_takes_processor (run, track))
    return FALSE;
  return track->thread != TL_ANY_THREAD ? run->threads[track->thread]
                                        : tl_query_takes_all_threads (run->query);
}

void
tl_run_sort_items (TlRun *run, gint64 (*get_key) (const TlTable *table, gconstpointer item))
{
  g_auto (TlVector) unsorted = run->table->items;
  tl_autopages TlSortItem *order = tl_pages_new (TlSortItem, unsorted.len);

  for (guint32 i = 0; i < unsorted.len; i++)
    order[i] = (TlSortItem){ tl_sort_key_from_int (get_key (run->table, tl_vector_at (&unsorted, i))), i };
  tl_sort (order, unsorted.len);

  run->table->items = (TlVector){ .row_size = unsorted.row_size };
  for (guint32 i = 0; i < unsorted.len; i++)
    memcpy (tl_vector_append (&run->table->items), tl_vector_at (&unsorted, order[i].row), unsorted.row_size);
}
