#include "config.h"

#include <glib/gi18n.h>

#include "base/text/tl-text.h"
#include "document/tl-trace-list.h"
#include "document/tl-trend.h"
#include "query/tl-query-parse.h"
#include "reports/tl-reports.h"
#include "table/tl-cell-table.h"
#include "ui/app/tl-trend-window.h"
#include "ui/app/tl-window.h"
#include "ui/draw/tl-trend-plot.h"
#include "ui/widgets/tl-widgets.h"
#include <math.h>

/* Of each report in each run. */
#define MAX_ROWS "1000"
#define LONGEST_ROW_NAME 70

/* The first column of each names its rows. */
static const struct
{
  const char *report;
  const char *metric; /* to start with */
  const char *title;
} subjects[] = {
  { "frame-stats", "p95_ns", N_ ("Frame Time") }, { "timers", "total_ns", N_ ("Timers") },
  { "profile", "samples", N_ ("Functions") },     { "kernels", "total_ns", N_ ("Kernels") },
  { "files", "read_bytes", N_ ("Files") },        { "allocations", "bytes", N_ ("Live Memory") },
  { "counter-stats", "max", N_ ("Counters") },
};

struct _TlTrendWindow
{
  AdwWindow parent_instance;

  TlTrend *trend;
  GPtrArray *names; /* of the runs */
  GArray *values;   /* double, by run */
  GArray *steps;
  TlUnit unit;

  /* What the entries of the three lists stand for. */
  GArray *questions;
  GPtrArray *row_names;
  GArray *columns;
  gboolean is_filling;

  AdwWindowTitle *window_title;
  GtkStack *stack;
  AdwStatusPage *status;
  GtkProgressBar *progress;
  GtkDropDown *reports;
  GtkDropDown *rows;
  GtkDropDown *metrics;
  TlTrendPlot *plot;
  GtkListBox *list;
};

G_DEFINE_FINAL_TYPE (TlTrendWindow, tl_trend_window, ADW_TYPE_WINDOW)

static double
get_value (const TlTrendWindow *self, guint run)
{
  return g_array_index (self->values, double, run);
}

/* NULL if the run has no rows for the question. */
static const TlTable *
get_table (const TlTrendWindow *self, guint index, guint question)
{
  const TlTrendRun *run = tl_trend_get_run (self->trend, index);
  const TlTable *table = question < run->tables->len ? run->tables->pdata[question] : NULL;

  return table != NULL && table->items.len > 0 ? table : NULL;
}

static const TlCell *
get_cells (const TlTable *table, guint32 row)
{
  return tl_vector_row (&table->items, TlCellRow, row)->cells;
}

static guint
get_question (const TlTrendWindow *self)
{
  return g_array_index (self->questions, guint, gtk_drop_down_get_selected (self->reports));
}

/* The last run before @run that has a value, or @run itself. */
static guint
find_previous (const TlTrendWindow *self, guint run)
{
  for (guint earlier = run; earlier-- > 0;)
    if (!isnan (get_value (self, earlier)))
      return earlier;
  return run;
}

static void
compare_with_previous (TlTrendWindow *self, guint run)
{
  TlWindow *window = tl_window_new (gtk_window_get_application (GTK_WINDOW (self)));

  tl_window_open (window, tl_trend_get_run (self->trend, run)->file);
  if (find_previous (self, run) != run)
    tl_window_compare (window, tl_trend_get_run (self->trend, find_previous (self, run))->file);
}

static void
on_compare (GtkWidget *widget, const char *name, GVariant *parameter)
{
  if (TL_TREND_WINDOW (widget)->values != NULL
      && g_variant_get_uint32 (parameter) < TL_TREND_WINDOW (widget)->values->len)
    compare_with_previous (TL_TREND_WINDOW (widget), g_variant_get_uint32 (parameter));
}

static void
on_run_activated (TlTrendWindow *self)
{
  compare_with_previous (self, tl_trend_plot_get_chosen (self->plot));
}

static AdwActionRow *
add_row (TlTrendWindow *self, const char *title, const char *subtitle)
{
  GtkWidget *row = adw_action_row_new ();

  tl_row_set_text (row, title, subtitle);
  gtk_list_box_append (self->list, row);
  return ADW_ACTION_ROW (row);
}

static void
add_run_row (TlTrendWindow *self, const char *title, guint run, const char *remark)
{
  guint previous = find_previous (self, run);
  double before = get_value (self, previous), after = get_value (self, run);
  g_autofree char *old = tl_trend_format_value (before, self->unit);
  g_autofree char *new = tl_trend_format_value (after, self->unit);
  g_autoptr (GString) text = g_string_new (new);

  if (previous != run && !isnan (after))
    /* Translators: the value in one run, the value in the run before it, and the name of that run. */
    g_string_printf (text, _ ("%s, after %s in %s"), new, old, (const char *) self->names->pdata[previous]);
  if (previous != run && !isnan (after) && before > 0)
    g_string_append_printf (text, " (%+.1f%%)", (after / before - 1) * 100);
  if (remark != NULL)
    g_string_append_printf (text, " · %s", remark);

  adw_action_row_add_suffix (add_row (self, title, text->str),
                             g_object_new (GTK_TYPE_BUTTON, "label",
                                           previous != run ? _ ("Compare") : _ ("Open"), "valign",
                                           GTK_ALIGN_CENTER, "action-target", g_variant_new_uint32 (run),
                                           "action-name", "trend.compare", NULL));
}

/* The steps, then the chosen run if it is none of them, then the runs that are not whole. */
static void
fill_list (TlTrendWindow *self)
{
  guint chosen = tl_trend_plot_get_chosen (self->plot);
  gboolean is_chosen_listed = FALSE;

  tl_list_box_trim (self->list, 0);
  for (guint i = 0; i < self->steps->len; i++)
    is_chosen_listed |= g_array_index (self->steps, TlStep, i).after == chosen;
  if (!is_chosen_listed)
    add_run_row (self, self->names->pdata[chosen], chosen, NULL);

  for (guint i = self->steps->len; i-- > 0;)
    {
      const TlStep *step = &g_array_index (self->steps, TlStep, i);
      g_autofree char *title =
          g_strdup_printf (get_value (self, step->after) > get_value (self, step->before) ? _ ("Rose in %s")
                                                                                          : _ ("Fell in %s"),
                           (const char *) self->names->pdata[step->after]);

      add_run_row (self, title, step->after, step->is_confirmed ? NULL : _ ("No later run confirms it yet"));
    }
  if (self->steps->len == 0)
    add_row (self, _ ("No Steps Found"),
             _ ("A step is a lasting change of five percent or more that stands out from the differences "
                "between runs"));

  for (guint i = 0; i < self->names->len; i++)
    {
      const TlTrendRun *run = tl_trend_get_run (self->trend, i);

      if (run->error != NULL || run->is_damaged)
        adw_action_row_add_prefix (
            add_row (self, self->names->pdata[i],
                     run->error != NULL ? run->error->message : run->warnings->pdata[0]),
            gtk_image_new_from_icon_name ("dialog-warning-symbolic"));
    }
}

static double
find_value (const TlTable *table, const char *name, guint column)
{
  for (guint32 row = 0; table != NULL && row < table->items.len; row++)
    if (tl_cell_is_text (get_cells (table, row)[0]) && g_str_equal (get_cells (table, row)[0].text, name))
      {
        TlCell cell = get_cells (table, row)[column];

        return cell.kind != TL_CELL_NULL && isfinite (tl_cell_to_double (cell)) ? tl_cell_to_double (cell)
                                                                                : NAN;
      }
  return NAN;
}

static void
plot_metric (TlTrendWindow *self)
{
  guint row = gtk_drop_down_get_selected (self->rows), metric = gtk_drop_down_get_selected (self->metrics),
        column;

  if (self->is_filling || row >= self->row_names->len || metric >= self->columns->len)
    return;

  column = g_array_index (self->columns, guint, metric);
  g_clear_pointer (&self->values, g_array_unref);
  g_clear_pointer (&self->steps, g_array_unref);
  self->values = g_array_new (FALSE, FALSE, sizeof (double));
  for (guint run = 0; run < self->names->len; run++)
    g_array_append_vals (self->values,
                         &(double){ find_value (get_table (self, run, get_question (self)),
                                                self->row_names->pdata[row], column) },
                         1);

  self->unit = tl_report_find (subjects[get_question (self)].report, NULL)->schema.columns[column].unit;
  self->steps = tl_find_steps ((const double *) self->values->data, self->values->len);
  tl_trend_plot_set (self->plot, self->names, self->values, self->steps, self->unit);
}

/* The rows of the latest run come first. */
static void
fill_rows (TlTrendWindow *self)
{
  g_autoptr (GHashTable) seen = g_hash_table_new (g_str_hash, g_str_equal);
  g_autoptr (GtkStringList) titles = gtk_string_list_new (NULL);

  g_ptr_array_set_size (self->row_names, 0);
  for (guint run = self->names->len; run-- > 0;)
    {
      const TlTable *table = get_table (self, run, get_question (self));

      for (guint32 row = 0; table != NULL && row < table->items.len; row++)
        if (tl_cell_is_text (get_cells (table, row)[0])
            && g_hash_table_add (seen, (gpointer) get_cells (table, row)[0].text))
          {
            g_ptr_array_add (self->row_names, (gpointer) get_cells (table, row)[0].text);
            gtk_string_list_take (titles,
                                  tl_text_dup_excerpt (get_cells (table, row)[0].text, LONGEST_ROW_NAME));
          }
    }
  gtk_drop_down_set_model (self->rows, G_LIST_MODEL (titles));
}

static void
fill_metrics (TlTrendWindow *self)
{
  const TlSchema *schema = &tl_report_find (subjects[get_question (self)].report, NULL)->schema;
  g_autoptr (GtkStringList) titles = gtk_string_list_new (NULL);
  guint first = 0;

  g_array_set_size (self->columns, 0);
  for (guint i = 0; schema->columns[i].name != NULL; i++)
    {
      const TlColumnSpec *column = &schema->columns[i];

      if (!tl_unit_is_numeric (column->unit) || column->unit == TL_UNIT_ADDRESS
          || column->flags & (TL_COLUMN_DEPTH | TL_COLUMN_KEY) || g_str_equal (column->name, "line"))
        continue;
      first = g_str_equal (column->name, subjects[get_question (self)].metric) ? self->columns->len : first;
      g_array_append_val (self->columns, i);
      gtk_string_list_append (titles, _ (column->title));
    }
  gtk_drop_down_set_model (self->metrics, G_LIST_MODEL (titles));
  gtk_drop_down_set_selected (self->metrics, first);
}

static void
on_report_chosen (TlTrendWindow *self)
{
  if (gtk_drop_down_get_selected (self->reports) >= self->questions->len)
    return;

  self->is_filling = TRUE;
  fill_rows (self);
  fill_metrics (self);
  self->is_filling = FALSE;
  plot_metric (self);
}

static void
show_problem (TlTrendWindow *self, const char *text)
{
  g_autofree char *markup = g_markup_escape_text (text, -1);

  g_object_set (self->status, "icon-name", "folder-symbolic", "title", _ ("No Trend to Show"), "description",
                markup, NULL);
  gtk_widget_set_visible (GTK_WIDGET (self->progress), FALSE);
}

static void
on_trend_changed (TlTrendWindow *self)
{
  g_autoptr (GtkStringList) titles = gtk_string_list_new (NULL);

  gtk_progress_bar_set_fraction (self->progress,
                                 (double) tl_trend_get_n_done (self->trend) / self->names->len);
  if (tl_trend_get_n_done (self->trend) < self->names->len)
    return;

  for (guint question = 0; question < G_N_ELEMENTS (subjects); question++)
    for (guint run = 0; run < self->names->len; run++)
      if (get_table (self, run, question) != NULL)
        {
          g_array_append_val (self->questions, question);
          gtk_string_list_append (titles, _ (subjects[question].title));
          break;
        }

  if (self->questions->len == 0)
    {
      show_problem (self,
                    _ ("None of the traces has frames, timers, samples, files, allocations or counters."));
      return;
    }
  gtk_drop_down_set_model (self->reports, G_LIST_MODEL (titles));
  gtk_stack_set_visible_child_name (self->stack, "trend");
  gtk_widget_grab_focus (GTK_WIDGET (self->plot));
}

/* "run-9" comes before "run-10". */
static int
compare_names (gconstpointer a, gconstpointer b)
{
  g_autofree char *first =
      g_utf8_collate_key_for_filename (g_file_info_get_display_name (*(GFileInfo *const *) a), -1);
  g_autofree char *second =
      g_utf8_collate_key_for_filename (g_file_info_get_display_name (*(GFileInfo *const *) b), -1);

  return strcmp (first, second);
}

static void
start_trend (TlTrendWindow *self, GPtrArray *traces)
{
  g_autoptr (GPtrArray) files = g_ptr_array_new ();
  g_autoptr (TlQuery) query = tl_query_new ();
  TlTrendQuestion questions[G_N_ELEMENTS (subjects)];

  g_ptr_array_sort (traces, compare_names);
  for (guint i = 0; i < traces->len; i++)
    {
      g_ptr_array_add (files, tl_trace_list_get_file (traces->pdata[i]));
      g_ptr_array_add (self->names, g_strdup (g_file_info_get_display_name (traces->pdata[i])));
    }

  tl_query_parse (query, TL_OPTION_LIMIT, MAX_ROWS, NULL);
  for (gsize i = 0; i < G_N_ELEMENTS (subjects); i++)
    questions[i] = (TlTrendQuestion){ tl_report_find (subjects[i].report, NULL), query };
  self->trend = tl_trend_new (files, questions, G_N_ELEMENTS (questions), NULL);
  g_signal_connect_object (self->trend, "changed", G_CALLBACK (on_trend_changed), self, G_CONNECT_SWAPPED);
}

static void
on_listed (GObject *folder, GAsyncResult *result, gpointer data)
{
  g_autoptr (TlTrendWindow) self = data;
  g_autoptr (GPtrArray) traces = tl_trace_list_finish (result, NULL);

  if (!gtk_widget_get_realized (GTK_WIDGET (self)))
    return;
  if (traces == NULL || traces->len < 2)
    show_problem (self, _ ("A trend needs a folder with the traces of two runs or more."));
  else
    start_trend (self, traces);
}

static void
on_unrealized (TlTrendWindow *self)
{
  self->is_filling = TRUE;
  g_array_set_size (self->questions, 0);
  if (self->trend == NULL)
    return;
  g_signal_handlers_disconnect_by_data (self->trend, self);
  tl_trend_cancel (self->trend);
}

static void
tl_trend_window_finalize (GObject *object)
{
  TlTrendWindow *self = TL_TREND_WINDOW (object);

  g_clear_object (&self->trend);
  g_clear_pointer (&self->values, g_array_unref);
  g_clear_pointer (&self->steps, g_array_unref);
  g_ptr_array_unref (self->names);
  g_ptr_array_unref (self->row_names);
  g_array_unref (self->questions);
  g_array_unref (self->columns);
  G_OBJECT_CLASS (tl_trend_window_parent_class)->finalize (object);
}

static void
tl_trend_window_class_init (TlTrendWindowClass *class)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (class);

  G_OBJECT_CLASS (class)->finalize = tl_trend_window_finalize;
  g_type_ensure (TL_TYPE_TREND_PLOT);
  gtk_widget_class_set_template_from_resource (widget_class,
                                               "/io/github/tracelathe/Tracelathe/tl-trend-window.ui");
  gtk_widget_class_bind_template_child (widget_class, TlTrendWindow, window_title);
  gtk_widget_class_bind_template_child (widget_class, TlTrendWindow, stack);
  gtk_widget_class_bind_template_child (widget_class, TlTrendWindow, status);
  gtk_widget_class_bind_template_child (widget_class, TlTrendWindow, progress);
  gtk_widget_class_bind_template_child (widget_class, TlTrendWindow, reports);
  gtk_widget_class_bind_template_child (widget_class, TlTrendWindow, rows);
  gtk_widget_class_bind_template_child (widget_class, TlTrendWindow, metrics);
  gtk_widget_class_bind_template_child (widget_class, TlTrendWindow, plot);
  gtk_widget_class_bind_template_child (widget_class, TlTrendWindow, list);
  gtk_widget_class_install_action (widget_class, "trend.compare", "u", on_compare);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_w, GDK_CONTROL_MASK, "window.close", NULL);
}

static void
tl_trend_window_init (TlTrendWindow *self)
{
  g_autoptr (GtkExpression) title = gtk_property_expression_new (GTK_TYPE_STRING_OBJECT, NULL, "string");

  self->names = g_ptr_array_new_with_free_func (g_free);
  self->row_names = g_ptr_array_new ();
  self->questions = g_array_new (FALSE, FALSE, sizeof (guint));
  self->columns = g_array_new (FALSE, FALSE, sizeof (guint));
  gtk_widget_init_template (GTK_WIDGET (self));
  gtk_drop_down_set_expression (self->rows, title);

  g_signal_connect_swapped (self->reports, "notify::selected", G_CALLBACK (on_report_chosen), self);
  g_signal_connect_swapped (self->rows, "notify::selected", G_CALLBACK (plot_metric), self);
  g_signal_connect_swapped (self->metrics, "notify::selected", G_CALLBACK (plot_metric), self);
  g_signal_connect_swapped (self->plot, "chosen", G_CALLBACK (fill_list), self);
  g_signal_connect_swapped (self->plot, "activated", G_CALLBACK (on_run_activated), self);
  g_signal_connect (self, "unrealize", G_CALLBACK (on_unrealized), NULL);
}

GtkWindow *
tl_trend_window_show (GtkApplication *application, GFile *folder)
{
  TlTrendWindow *self = g_object_new (TL_TYPE_TREND_WINDOW, "application", application, NULL);
  g_autofree char *place = g_file_get_parse_name (folder);

  adw_window_title_set_subtitle (self->window_title, place);
  gtk_window_present (GTK_WINDOW (self));
  tl_trace_list_runs_async (folder, NULL, on_listed, g_object_ref (self));
  return GTK_WINDOW (self);
}
