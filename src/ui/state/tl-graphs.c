#include "ui/state/tl-graphs.h"

#include "document/tl-job-slot.h"
#include "document/tl-jobs.h"
#include "model/tl-frames.h"
#include "reports/frames/tl-timer-series.h"
#include "reports/tl-reports.h"

/* While a trace loads, graphs take at most one part in this many of the time. */
#define LOADING_REST_FACTOR 10

struct _TlGraphs
{
  GObject parent_instance;

  TlDocument *document;
  GArray *list;
  TlJobSlot job;
  char *measured; /* the timer that the job is for */
};

G_DEFINE_FINAL_TYPE (TlGraphs, tl_graphs, G_TYPE_OBJECT)

static guint changed_signal, added_signal;

static TlGraph *
get_graph (TlGraphs *self, guint index)
{
  return &g_array_index (self->list, TlGraph, index);
}

static void
clear_graph (gpointer data)
{
  TlGraph *graph = data;

  g_free (graph->name);
  g_clear_pointer (&graph->table, tl_table_unref);
  g_clear_pointer (&graph->series, tl_counter_free);
}

/* A value holds through its frame, and a zero ends the last. */
static TlCounter *
make_series (const TlTable *table)
{
  TlCounter *series = tl_counter_new (0, FALSE);
  const TlSeriesPoint *point = NULL;

  for (guint32 i = 0; i < table->items.len; i++)
    {
      point = tl_vector_at (&table->items, i);
      tl_counter_append (series, (TlCounterValue){ point->start, .integer = point->time.inclusive });
    }
  if (point != NULL)
    tl_counter_append (series,
                       (TlCounterValue){ tl_snapshot_get_frame_span (
                                             table->snapshot,
                                             tl_snapshot_get_main_frame_kind (table->snapshot), point->index)
                                             .to });

  return series;
}

static void measure_next (TlGraphs *self);

static void
on_measured (GObject *source, GAsyncResult *result, gpointer data)
{
  g_autoptr (TlGraphs) self = data;
  g_autoptr (TlTable) table = tl_report_collect_finish (result, NULL);
  g_autofree char *name = g_steal_pointer (&self->measured);

  tl_job_slot_end (&self->job);
  for (guint i = 0; table != NULL && i < self->list->len; i++)
    if (get_graph (self, i)->kind == TL_REFERS_TO_TIMER && g_str_equal (get_graph (self, i)->name, name))
      {
        TlGraph *graph = get_graph (self, i);

        g_clear_pointer (&graph->table, tl_table_unref);
        g_clear_pointer (&graph->series, tl_counter_free);
        graph->table = tl_table_ref (table);
        graph->series = make_series (table);
        graph->serial = table->snapshot->serial;
      }

  g_signal_emit (self, changed_signal, 0);
  measure_next (self);
}

static void
measure_next (TlGraphs *self)
{
  TlSnapshot *snapshot = tl_document_get_snapshot (self->document);
  gboolean rests = tl_document_is_loading (self->document)
                   && g_get_monotonic_time () < tl_job_slot_get_next_start (&self->job, LOADING_REST_FACTOR);
  g_autoptr (TlQuery) query = NULL;
  TlGraph *stalest = NULL;

  for (guint i = 0; i < self->list->len; i++)
    if (get_graph (self, i)->kind == TL_REFERS_TO_TIMER
        && get_graph (self, i)->serial < (stalest != NULL ? stalest->serial : snapshot->serial))
      stalest = get_graph (self, i);
  if (stalest == NULL || tl_job_slot_is_busy (&self->job) || (rests && stalest->serial != 0))
    return;

  query = tl_query_new ();
  stalest->serial = snapshot->serial;
  self->measured = g_strdup (stalest->name);
  tl_query_set (query, TL_OPTION_TIMER, stalest->name);
  tl_report_collect_async (&tl_timer_series_report, snapshot, query, tl_job_slot_begin (&self->job),
                           on_measured, g_object_ref (self));
}

const GArray *
tl_graphs_get_list (TlGraphs *self)
{
  return self->list;
}

guint
tl_graphs_get_last_slot (TlGraphs *self)
{
  guint last = TL_OVERVIEW_SLOT;

  for (guint i = 0; i < self->list->len; i++)
    last = MAX (last, get_graph (self, i)->slot);

  return last;
}

guint
tl_graphs_find (const GArray *list, guint slot, const TlGraph *graphs[TL_MAX_OVERLAID])
{
  guint count = 0;

  for (guint i = 0; list != NULL && i < list->len; i++)
    if (g_array_index (list, TlGraph, i).slot == slot)
      {
        g_assert (count < TL_MAX_OVERLAID);
        graphs[count++] = &g_array_index (list, TlGraph, i);
      }

  return count;
}

void
tl_graphs_add (TlGraphs *self, TlReferenceKind kind, const char *name, guint slot)
{
  const TlGraph *present[TL_MAX_OVERLAID];
  guint n_present = tl_graphs_find (self->list, slot, present);
  gboolean is_new = TRUE;

  for (guint i = 0; i < n_present; i++)
    is_new &= present[i]->kind != kind || !g_str_equal (present[i]->name, name);
  if (is_new && n_present == TL_MAX_OVERLAID)
    g_array_remove_index (self->list, present[0] - get_graph (self, 0));
  if (is_new)
    g_array_append_vals (self->list, &(TlGraph){ kind, g_strdup (name), slot }, 1);

  g_signal_emit (self, changed_signal, 0);
  g_signal_emit (self, added_signal, 0, slot);
  measure_next (self);
}

void
tl_graphs_add_track (TlGraphs *self, TlReferenceKind kind, const char *name)
{
  guint slot = tl_graphs_get_last_slot (self) + 1;

  for (guint i = 0; i < self->list->len; i++)
    if (get_graph (self, i)->slot != TL_OVERVIEW_SLOT && get_graph (self, i)->kind == kind
        && g_str_equal (get_graph (self, i)->name, name))
      slot = get_graph (self, i)->slot;

  tl_graphs_add (self, kind, name, slot);
}

void
tl_graphs_clear_slot (TlGraphs *self, guint slot)
{
  for (guint i = self->list->len; i-- > 0;)
    if (get_graph (self, i)->slot == slot)
      g_array_remove_index (self->list, i);

  g_signal_emit (self, changed_signal, 0);
}

TlCounterView
tl_graph_get_values (const TlGraph *self, const TlSnapshot *snapshot, TlUnit *unit)
{
  *unit = TL_UNIT_DURATION;
  if (self->series != NULL)
    return tl_counter_view (self->series);

  for (guint i = 0; self->kind == TL_REFERS_TO_COUNTER && i < snapshot->counters->len; i++)
    {
      const TlCounterView *counter = &g_array_index (snapshot->counters, TlCounterView, i);

      *unit = counter->kind == TL_COUNTER_PLAIN ? TL_UNIT_PLAIN : TL_UNIT_BYTES;
      if (g_strcmp0 (tl_trace_get_name (snapshot->trace, counter->name), self->name) == 0)
        return *counter;
    }

  return (TlCounterView){ 0 };
}

static void
tl_graphs_finalize (GObject *object)
{
  g_array_unref (TL_GRAPHS (object)->list);
  g_object_unref (TL_GRAPHS (object)->document);

  G_OBJECT_CLASS (tl_graphs_parent_class)->finalize (object);
}

static void
tl_graphs_class_init (TlGraphsClass *class)
{
  G_OBJECT_CLASS (class)->finalize = tl_graphs_finalize;
  changed_signal =
      g_signal_new ("changed", TL_TYPE_GRAPHS, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
  added_signal = g_signal_new ("added", TL_TYPE_GRAPHS, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE,
                               1, G_TYPE_UINT);
}

static void
tl_graphs_init (TlGraphs *self)
{
  self->list = g_array_new (FALSE, FALSE, sizeof (TlGraph));
  g_array_set_clear_func (self->list, clear_graph);
}

TlGraphs *
tl_graphs_new (TlDocument *document)
{
  TlGraphs *self = g_object_new (TL_TYPE_GRAPHS, NULL);

  self->document = g_object_ref (document);
  g_signal_connect_object (document, "changed", G_CALLBACK (measure_next), self, G_CONNECT_SWAPPED);
  return self;
}
