#include "ui/state/tl-live-report.h"

#include "compare/tl-comparison.h"
#include "document/tl-job-slot.h"
#include "document/tl-jobs.h"
#include "reports/tl-reports.h"
#include "sql/tl-sql.h"

#include <glib/gi18n.h>

/* While a trace loads, answers are at least this far apart, and leave the loader most of the time. */
#define LOADING_INTERVAL_US G_USEC_PER_SEC
#define LOADING_REST_FACTOR 4

struct _TlLiveReport
{
  GObject parent_instance;

  TlSelection *selection;
  const TlReport *report;
  TlQuery *query;
  guint64 own_options; /* those that were set here, which the shared ones leave alone */
  TlArrangement arrangement;
  char *filter;
  GArray *toggled;

  TlTable *fixed; /* rows that stand in for a run of the report, or NULL */
  TlReport fixed_report;
  TlTable *rows; /* before arranging */
  TlTable *table;
  GError *error;

  gboolean is_wanted;
  gboolean needs_rows;
  gboolean needs_arranging;
  gboolean is_collecting;
  TlJobSlot job;
  gint64 next_refresh;
};

G_DEFINE_FINAL_TYPE (TlLiveReport, tl_live_report, G_TYPE_OBJECT)

static guint changed_signal;
static GParamSpec *busy_property;

static void update (TlLiveReport *self);

static void
finish_step (TlLiveReport *self, GError *error)
{
  if (g_error_matches (error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
    {
      self->needs_rows |= self->is_collecting;
      self->needs_arranging = TRUE;
      g_error_free (error);
    }
  else if (error != NULL || !self->is_collecting)
    {
      if (error != NULL)
        g_clear_pointer (&self->table, tl_table_unref);
      g_clear_error (&self->error);
      self->error = error;
      g_signal_emit (self, changed_signal, 0);
    }
  update (self);
}

static void
on_collected (GObject *source, GAsyncResult *result, gpointer data)
{
  g_autoptr (TlLiveReport) self = data;
  GError *error = NULL;

  tl_job_slot_end (&self->job);

  g_clear_pointer (&self->rows, tl_table_unref);
  self->rows = tl_report_collect_finish (result, &error);
  self->needs_arranging = TRUE;
  self->next_refresh = MAX (self->job.ended + LOADING_INTERVAL_US,
                            tl_job_slot_get_next_start (&self->job, LOADING_REST_FACTOR));
  g_array_set_size (self->toggled, 0);
  finish_step (self, error);
}

static void
on_arranged (GObject *source, GAsyncResult *result, gpointer data)
{
  g_autoptr (TlLiveReport) self = data;
  g_autoptr (TlTable) previous = NULL;
  GError *error = NULL;
  TlTable *table = tl_table_arrange_finish (result, &error);

  tl_job_slot_end (&self->job);
  if (table != NULL)
    {
      previous = self->table;
      self->table = table;
    }
  finish_step (self, error);
}

static void
update (TlLiveReport *self)
{
  gboolean can_arrange;

  if (self->fixed != NULL && self->rows == NULL)
    {
      self->rows = tl_table_ref (self->fixed);
      self->needs_arranging = TRUE;
    }
  self->needs_rows &= self->fixed == NULL;

  can_arrange = self->needs_arranging && self->rows != NULL;

  if (self->is_wanted && !tl_job_slot_is_busy (&self->job) && (can_arrange || self->needs_rows))
    {
      self->is_collecting = !can_arrange;
      if (can_arrange)
        {
          self->needs_arranging = FALSE;
          tl_table_arrange_async (self->rows, &self->arrangement, tl_job_slot_begin (&self->job), on_arranged,
                                  g_object_ref (self));
        }
      else
        {
          self->needs_rows = FALSE;
          self->query->range = tl_selection_get_range (self->selection);
          tl_report_collect_async (self->report, tl_selection_get_snapshot (self->selection), self->query,
                                   tl_job_slot_begin (&self->job), on_collected, g_object_ref (self));
        }
    }
  g_object_notify_by_pspec (G_OBJECT (self), busy_property);
}

/* While the trace loads, an answer that is under way is still worth showing, and a tree that the user has
 * unfolded is left alone. */
static void
on_data_changed (TlLiveReport *self)
{
  if (tl_document_is_loading (tl_selection_get_document (self->selection))
      && (tl_job_slot_is_busy (&self->job) || self->toggled->len > 0
          || g_get_monotonic_time () < self->next_refresh))
    return;

  self->needs_rows = TRUE;
  update (self);
}

static void
on_question_changed (TlLiveReport *self)
{
  tl_job_slot_cancel (&self->job);
  g_clear_pointer (&self->rows, tl_table_unref);
  self->needs_rows = TRUE;
  update (self);
}

static gboolean
copy_options (TlLiveReport *self, const TlQuery *query, guint64 options)
{
  gboolean has_changed = FALSE;

  for (TlOption option = 0; option < TL_N_OPTIONS; option++)
    if (options & TL_OPTION_BIT (option))
      has_changed |= tl_query_copy_option (self->query, query, option);
  return has_changed;
}

static void
on_options_changed (TlLiveReport *self)
{
  const TlQuery *options = tl_selection_get_options (self->selection);
  gboolean has_changed =
      copy_options (self, options, TL_SHARED_OPTIONS & self->report->options & ~self->own_options);
  if (tl_report_takes (self->report, TL_OPTION_THREAD) && self->query->threads != options->threads)
    {
      g_clear_pointer (&self->query->threads, g_array_unref);
      self->query->threads = options->threads != NULL ? g_array_ref (options->threads) : NULL;
      has_changed = TRUE;
    }
  if (options->base != NULL)
    {
      g_clear_pointer (&self->query->base, tl_snapshot_unref);
      self->query->base = tl_snapshot_ref (options->base);
      has_changed = TRUE;
    }
  if (has_changed)
    on_question_changed (self);
}

static void
on_symbols_changed (TlLiveReport *self)
{
  if (tl_report_needs_symbols (self->report, tl_selection_get_snapshot (self->selection), self->query))
    on_data_changed (self);
}

static void
rearrange (TlLiveReport *self)
{
  if (!self->is_collecting)
    tl_job_slot_cancel (&self->job);
  self->needs_arranging = TRUE;
  update (self);
}

static void
on_mapping_changed (TlLiveReport *self, GtkWidget *widget)
{
  self->is_wanted = gtk_widget_get_mapped (widget);
  if (!self->is_wanted)
    tl_job_slot_cancel (&self->job);
  update (self);
}

TlSelection *
tl_live_report_get_selection (TlLiveReport *self)
{
  return self->selection;
}

const TlReport *
tl_live_report_get_report (TlLiveReport *self)
{
  return self->report;
}

const TlArrangement *
tl_live_report_get_arrangement (TlLiveReport *self)
{
  return &self->arrangement;
}

TlTable *
tl_live_report_get_table (TlLiveReport *self)
{
  return self->table;
}

const GError *
tl_live_report_get_error (TlLiveReport *self)
{
  return self->error;
}

guint32
tl_live_report_get_n_rows (TlLiveReport *self)
{
  return self->table != NULL ? tl_table_get_n_rows (self->table) : 0;
}

gboolean
tl_live_report_is_busy (TlLiveReport *self)
{
  return tl_job_slot_is_busy (&self->job);
}

void
tl_live_report_set_option (TlLiveReport *self, TlOption option, const char *value)
{
  self->own_options |= TL_OPTION_BIT (option);
  if (g_strcmp0 (tl_query_get (self->query, option), value) == 0)
    return;
  tl_query_set (self->query, option, value);
  on_question_changed (self);
}

void
tl_live_report_copy_options (TlLiveReport *self, const TlQuery *query, guint64 options)
{
  if (copy_options (self, query, options))
    on_question_changed (self);
}

const TlQuery *
tl_live_report_get_query (TlLiveReport *self)
{
  return self->query;
}

void
tl_live_report_add_option (TlLiveReport *self, TlOption option, const char *value)
{
  tl_query_add (self->query, option, value);
  on_question_changed (self);
}

char *
tl_live_report_dup_remark (TlLiveReport *self)
{
  const TlQuery *shared = tl_selection_get_options (self->selection);
  GString *text = g_string_new (self->table != NULL ? self->table->source->remark : NULL);

  for (TlOption option = 0; option < TL_N_OPTIONS; option++)
    if (TL_OPTION_BIT (option) & TL_FILTER_OPTIONS && tl_query_has (shared, option)
        && !tl_report_takes (self->report, option))
      g_string_append_printf (g_string_append (text, text->len > 0 ? " " : ""),
                              _ ("The filter “%s” does not apply here."), tl_filter_get_title (option));

  return g_string_free (text, text->len == 0);
}

void
tl_live_report_forget (TlLiveReport *self)
{
  g_clear_pointer (&self->table, tl_table_unref);
  g_clear_error (&self->error);
  g_signal_emit (self, changed_signal, 0);
}

void
tl_live_report_set_filter (TlLiveReport *self, const char *text)
{
  g_free (self->filter);
  self->arrangement.filter = self->filter = *text != '\0' ? g_strdup (text) : NULL;
  g_array_set_size (self->toggled, 0);
  rearrange (self);
}

void
tl_live_report_set_sort (TlLiveReport *self, int column, gboolean descending)
{
  self->arrangement.sort_column = column;
  self->arrangement.descending = descending;
  rearrange (self);
}

void
tl_live_report_measure_rows (TlLiveReport *self)
{
  self->arrangement.measures = TRUE;
  rearrange (self);
}

void
tl_live_report_use_outline (TlLiveReport *self)
{
  self->arrangement.as_outline = TRUE;
  self->arrangement.toggled = self->toggled;
  rearrange (self);
}

void
tl_live_report_toggle_fold (TlLiveReport *self, guint32 row)
{
  guint32 source_row = tl_table_get_source_row (self->table, row);

  if (self->table->source != self->rows)
    return;
  g_array_append_val (self->toggled, source_row);
  rearrange (self);
}

static void
tl_live_report_get_property (GObject *object, guint id, GValue *value, GParamSpec *spec)
{
  g_value_set_boolean (value, tl_live_report_is_busy (TL_LIVE_REPORT (object)));
}

static void
tl_live_report_finalize (GObject *object)
{
  TlLiveReport *self = TL_LIVE_REPORT (object);

  g_object_unref (self->selection);
  tl_query_free (self->query);
  g_free (self->filter);
  g_array_unref (self->toggled);
  g_clear_pointer (&self->fixed, tl_table_unref);
  g_clear_pointer (&self->rows, tl_table_unref);
  g_clear_pointer (&self->table, tl_table_unref);
  g_clear_error (&self->error);
  G_OBJECT_CLASS (tl_live_report_parent_class)->finalize (object);
}

static void
tl_live_report_class_init (TlLiveReportClass *class)
{
  G_OBJECT_CLASS (class)->finalize = tl_live_report_finalize;
  G_OBJECT_CLASS (class)->get_property = tl_live_report_get_property;
  busy_property = g_param_spec_boolean ("busy", NULL, NULL, FALSE, G_PARAM_READABLE | G_PARAM_STATIC_STRINGS);
  g_object_class_install_property (G_OBJECT_CLASS (class), 1, busy_property);
  changed_signal =
      g_signal_new ("changed", TL_TYPE_LIVE_REPORT, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
}

static void
tl_live_report_init (TlLiveReport *self)
{
  self->query = tl_query_new ();
  self->toggled = g_array_new (FALSE, FALSE, sizeof (guint32));
  self->needs_rows = TRUE;
}

static TlLiveReport *
attach (TlLiveReport *self, gpointer widget, TlSelection *selection, const TlReport *report,
        GCallback changed)
{
  TlDocument *document = tl_selection_get_document (selection);

  self->selection = g_object_ref (selection);
  self->report = report;
  tl_report_check (self->report, self->query, &self->arrangement, NULL);

  g_object_set_data_full (widget, report->name, self, g_object_unref);
  g_signal_connect_object (self, "changed", changed, widget, G_CONNECT_SWAPPED);
  g_signal_connect_object (widget, "map", G_CALLBACK (on_mapping_changed), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (widget, "unmap", G_CALLBACK (on_mapping_changed), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (document, "changed", G_CALLBACK (on_data_changed), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (selection, "options-changed", G_CALLBACK (on_options_changed), self,
                           G_CONNECT_SWAPPED);
  on_options_changed (self);
  g_signal_connect_object (document, "symbols-changed", G_CALLBACK (on_symbols_changed), self,
                           G_CONNECT_SWAPPED);
  if (tl_report_takes (self->report, TL_OPTION_FROM))
    g_signal_connect_object (selection, "range-changed", G_CALLBACK (on_question_changed), self,
                             G_CONNECT_SWAPPED);
  return self;
}

TlLiveReport *
tl_live_report_attach (gpointer widget, TlSelection *selection, const char *report, GCallback changed)
{
  return attach (g_object_new (TL_TYPE_LIVE_REPORT, NULL), widget, selection,
                 tl_comparison_find_view (report) != NULL ? tl_comparison_find_view (report)
                                                          : tl_report_find (report, NULL),
                 changed);
}

TlLiveReport *
tl_live_report_attach_sql (gpointer widget, TlSelection *selection, const char *sql, GCallback changed)
{
  TlLiveReport *self = g_object_new (TL_TYPE_LIVE_REPORT, NULL);

  tl_query_set (self->query, TL_OPTION_SQL, sql);
  return attach (self, widget, selection, &tl_sql_report, changed);
}

TlLiveReport *
tl_live_report_attach_result (gpointer widget, TlSelection *selection, TlTable *result, GCallback changed)
{
  TlLiveReport *self = g_object_new (TL_TYPE_LIVE_REPORT, NULL);

  self->fixed = tl_table_ref (result);
  self->fixed_report =
      (TlReport){ "query-result", tl_sql_report.title, tl_sql_report.summary, *result->schema };
  return attach (self, widget, selection, &self->fixed_report, changed);
}
