/* What a trace opens on: its worst frames, its frame times, its top timers, and what it holds and lacks. */

#include <glib/gi18n.h>

#include "ui/draw/tl-histogram.h"
#include "ui/panels/tl-views.h"
#include "ui/tl-details-pane.h"
#include "ui/tl-widgets.h"

#define N_LISTED 6

#define TL_TYPE_SUMMARY (tl_summary_get_type ())
G_DECLARE_FINAL_TYPE (TlSummary, tl_summary, TL, SUMMARY, AdwBin)

struct _TlSummary
{
  AdwBin parent_instance;

  TlSelection *selection;
  TlAnswer *worst;
  TlAnswer *timers;

  GtkWidget *worst_column;
  GtkListBox *worst_list;
  GtkLabel *left_out;
  GtkWidget *times_column;
  GtkGrid *percentiles;
  AdwBin *histogram_slot;
  GtkWidget *timers_column;
  GtkListBox *timers_list;
  AdwBin *session_slot;
};

G_DEFINE_FINAL_TYPE (TlSummary, tl_summary, ADW_TYPE_BIN)

static char *
dup_cell (TlAnswer *answer, guint32 row, const char *column)
{
  const TlTable *table = tl_answer_get_table (answer);

  return tl_table_dup_text (table, row, tl_schema_find_column (table->schema, column));
}

/* @index is that of the table's row. @prefix may be NULL. */
static void
add_row (GtkListBox *list, guint32 index, const char *prefix, const char *name, const char *amount)
{
  GtkBox *box = GTK_BOX (gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 12));
  GtkWidget *label = g_object_new (GTK_TYPE_LABEL, "label", name, "xalign", 0.0, "hexpand", TRUE, "ellipsize",
                                   PANGO_ELLIPSIZE_MIDDLE, "max-width-chars", 36, "tooltip-text", name, NULL);
  GtkWidget *figure = gtk_label_new (amount);

  if (prefix != NULL)
    gtk_box_append (box,
                    g_object_new (GTK_TYPE_LABEL, "label", prefix, "xalign", 0.0, "width-chars", 9, NULL));
  gtk_widget_add_css_class (figure, "numeric");
  gtk_box_append (box, label);
  gtk_box_append (box, figure);
  g_object_set_data (G_OBJECT (box), "index", GUINT_TO_POINTER (index));
  gtk_list_box_append (list, GTK_WIDGET (box));
}

static void
on_worst_frames (TlSummary *self)
{
  g_autoptr (GString) left_out = g_string_new (NULL);
  g_autofree char *note = NULL;

  tl_list_box_trim (self->worst_list, 0);
  for (guint32 i = 0; i < tl_answer_get_n_rows (self->worst); i++)
    {
      g_autofree char *phase = dup_cell (self->worst, i, "phase");
      g_autofree char *index = dup_cell (self->worst, i, "index");
      g_autofree char *duration = dup_cell (self->worst, i, "duration_ns");
      g_autofree char *cause = dup_cell (self->worst, i, "cause");
      g_autofree char *title = g_strdup_printf (_ ("Frame %s"), index);

      if (!g_str_equal (phase, "play"))
        g_string_append_printf (left_out, "%s%s (%s)", left_out->len > 0 ? ", " : "", index, duration);
      else if (i < N_LISTED)
        add_row (self->worst_list, i, title, cause, duration);
    }

  /* Translators: a list of frames, each with its duration. */
  note = g_strdup_printf (_ ("Left out as start-up or shutdown: %s"), left_out->str);
  gtk_label_set_text (self->left_out, note);
  gtk_widget_set_visible (GTK_WIDGET (self->left_out), left_out->len > 0);
  gtk_widget_set_visible (self->worst_column, tl_answer_get_n_rows (self->worst) > 0);
}

static void
on_frame_stats (TlSummary *self, TlAnswer *stats)
{
  static const char *const columns[] = { "mean_ns", "median_ns", "p95_ns", "p99_ns" };
  const TlSchema *schema = &tl_answer_get_report (stats)->schema;

  gtk_widget_set_visible (self->times_column, tl_answer_get_n_rows (stats) > 0);
  while (gtk_widget_get_first_child (GTK_WIDGET (self->percentiles)) != NULL)
    gtk_grid_remove_column (self->percentiles, 0);

  for (int i = 0; tl_answer_get_n_rows (stats) > 0 && i < (int) G_N_ELEMENTS (columns); i++)
    {
      g_autofree char *value = dup_cell (stats, 0, columns[i]);

      gtk_grid_attach (
          self->percentiles,
          tl_label_new (_ (schema->columns[tl_schema_find_column (schema, columns[i])].title), "location"), i,
          0, 1, 1);
      gtk_grid_attach (self->percentiles, g_object_new (GTK_TYPE_LABEL, "label", value, "xalign", 0.0, NULL),
                       i, 1, 1, 1);
    }
}

static void
on_timers (TlSummary *self)
{
  tl_list_box_trim (self->timers_list, 0);
  for (guint32 i = 0; i < tl_answer_get_n_rows (self->timers)
                      && gtk_list_box_get_row_at_index (self->timers_list, N_LISTED - 1) == NULL;
       i++)
    {
      g_autofree char *name = dup_cell (self->timers, i, "name");
      g_autofree char *time = dup_cell (self->timers, i, "self_ns");
      g_autofree char *category = dup_cell (self->timers, i, "category");

      /* A region is a phase of the run, not work. */
      if (!g_str_equal (category, "region"))
        add_row (self->timers_list, i, NULL, name, time);
    }
  gtk_widget_set_visible (self->timers_column, gtk_list_box_get_row_at_index (self->timers_list, 0) != NULL);
}

/* Any report's answer comes at a calm pace while the trace loads, and this one costs nothing. */
static void
on_events (TlSummary *self)
{
  g_autoptr (TlDetails) details = tl_details_new_for_trace (tl_selection_get_snapshot (self->selection));

  adw_bin_set_child (self->session_slot, tl_details_grid_new (details));
}

static void
on_row_activated (TlSummary *self, GtkListBoxRow *row, GtkListBox *list)
{
  TlAnswer *answer = list == self->worst_list ? self->worst : self->timers;
  TlSubject subject = tl_table_get_subject (
      tl_answer_get_table (answer),
      GPOINTER_TO_UINT (g_object_get_data (G_OBJECT (gtk_list_box_row_get_child (row)), "index")));

  tl_selection_go_to (self->selection, subject, TL_REVEAL_FIT);
  gtk_widget_activate_action (GTK_WIDGET (self), "win.show-report", "s",
                              answer == self->worst ? "frames" : "timers");
  gtk_widget_activate_action (GTK_WIDGET (self), "win.focus-timeline", NULL);
}

static void
tl_summary_finalize (GObject *object)
{
  g_object_unref (TL_SUMMARY (object)->selection);
  G_OBJECT_CLASS (tl_summary_parent_class)->finalize (object);
}

static void
tl_summary_class_init (TlSummaryClass *class)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (class);

  G_OBJECT_CLASS (class)->finalize = tl_summary_finalize;
  gtk_widget_class_set_template_from_resource (widget_class,
                                               "/io/github/tracelathe/Tracelathe/tl-summary.ui");
  gtk_widget_class_bind_template_child (widget_class, TlSummary, worst_column);
  gtk_widget_class_bind_template_child (widget_class, TlSummary, worst_list);
  gtk_widget_class_bind_template_child (widget_class, TlSummary, left_out);
  gtk_widget_class_bind_template_child (widget_class, TlSummary, times_column);
  gtk_widget_class_bind_template_child (widget_class, TlSummary, percentiles);
  gtk_widget_class_bind_template_child (widget_class, TlSummary, histogram_slot);
  gtk_widget_class_bind_template_child (widget_class, TlSummary, timers_column);
  gtk_widget_class_bind_template_child (widget_class, TlSummary, timers_list);
  gtk_widget_class_bind_template_child (widget_class, TlSummary, session_slot);
  gtk_widget_class_bind_template_callback (widget_class, on_row_activated);
}

static void
tl_summary_init (TlSummary *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}

GtkWidget *
tl_summary_view_new (TlSelection *selection, const char *report, GtkBox *controls)
{
  TlSummary *self = g_object_new (TL_TYPE_SUMMARY, "name", "summary", NULL);

  self->selection = g_object_ref (selection);
  self->worst = tl_answer_attach (self, selection, "worst-frames", G_CALLBACK (on_worst_frames));
  self->timers = tl_answer_attach (self, selection, "timers", G_CALLBACK (on_timers));
  tl_answer_set_sort (self->timers,
                      tl_schema_find_column (&tl_answer_get_report (self->timers)->schema, "self_ns"), TRUE);
  tl_answer_attach (self, selection, "frame-stats", G_CALLBACK (on_frame_stats));
  tl_answer_attach (self, selection, report, G_CALLBACK (on_events));
  adw_bin_set_child (self->histogram_slot, tl_histogram_new (selection, "frame-histogram"));
  return GTK_WIDGET (self);
}
