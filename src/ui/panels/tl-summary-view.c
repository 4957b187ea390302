/* What a trace opens on: its worst frames, its findings, where its time goes, and what it holds and lacks. */

#include <glib/gi18n.h>

#include "base/text/tl-names.h"
#include "base/text/tl-text.h"
#include "model/tl-waits.h"
#include "reports/findings/tl-findings.h"
#include "ui/details/tl-details-pane.h"
#include "ui/draw/tl-histogram.h"
#include "ui/panels/tl-summary-lead.h"
#include "ui/panels/tl-views.h"
#include "ui/widgets/tl-widgets.h"

#define N_LISTED 6
#define N_FINDINGS 4
#define LONGEST_NAME 200

#define TL_TYPE_SUMMARY (tl_summary_get_type ())
G_DECLARE_FINAL_TYPE (TlSummary, tl_summary, TL, SUMMARY, AdwBin)

struct _TlSummary
{
  AdwBin parent_instance;

  TlSelection *selection;

  GtkFlowBox *cards;
  GtkWidget *times_card;
  GtkGrid *percentiles;
  AdwBin *histogram_slot;
  AdwBin *lead_slot;
  AdwBin *session_slot;
};

G_DEFINE_FINAL_TYPE (TlSummary, tl_summary, ADW_TYPE_BIN)

/* A card that lists the first rows of a report. */
typedef struct
{
  const char *title;
  const char *report;
  const char *sort;  /* or NULL */
  const char *panel; /* that a row leads to */
  /* Adds the rows, and returns the note below them, or NULL. */
  char *(*fill) (GtkListBox *list, TlLiveReport *live);
} Card;

static char *
dup_cell (TlLiveReport *live, guint32 row, const char *column)
{
  const TlTable *table = tl_live_report_get_table (live);

  return tl_table_dup_text (table, row, tl_schema_find_column (table->schema, column));
}

/* Names that would read alike are told apart within the card. */
static char *
dup_short_name (TlLiveReport *live, guint32 index)
{
  const TlTable *table = tl_live_report_get_table (live);
  g_autoptr (GPtrArray) names = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (GHashTable) distinct = NULL;
  g_autofree char *name = NULL;
  g_auto (TlRow) row = { 0 };

  for (guint32 i = 0; i < MIN (MAX (index + 1, N_LISTED), tl_table_get_n_rows (table)); i++)
    {
      TlCell cell = tl_table_get_cell (table, i, tl_schema_find_column (table->schema, "name"), &row);

      g_ptr_array_add (names, g_strdup (tl_cell_is_text (cell) ? cell.text : ""));
    }
  distinct = tl_names_tell_apart (names);
  name = g_hash_table_contains (distinct, names->pdata[index])
             ? g_strdup (g_hash_table_lookup (distinct, names->pdata[index]))
             : tl_name_shorten (names->pdata[index]);
  return tl_text_dup_excerpt (name, LONGEST_NAME);
}

static GtkWidget *
make_line (const char *text, PangoEllipsizeMode cut)
{
  return g_object_new (GTK_TYPE_LABEL, "label", text, "xalign", 0.0, "hexpand", TRUE, "ellipsize", cut,
                       "max-width-chars", 1, "tooltip-text", text, NULL);
}

/* @index is that of the table's row. @prefix and @detail may be NULL. */
static void
add_row (GtkListBox *list, guint32 index, const char *prefix, const char *name, const char *amount,
         const char *detail)
{
  GtkGrid *grid = GTK_GRID (gtk_grid_new ());
  GtkWidget *figure = g_object_new (GTK_TYPE_LABEL, "label", amount, "margin-start", 12, NULL);

  if (prefix != NULL)
    gtk_grid_attach (grid,
                     g_object_new (GTK_TYPE_LABEL, "label", prefix, "xalign", 0.0, "width-chars", 9,
                                   "margin-end", 6, NULL),
                     0, 0, 1, 1);
  gtk_widget_add_css_class (figure, "numeric");
  gtk_grid_attach (grid, make_line (name, PANGO_ELLIPSIZE_END), 1, 0, 1, 1);
  gtk_grid_attach (grid, figure, 2, 0, 1, 1);
  if (detail != NULL)
    {
      gtk_grid_attach (grid, make_line (detail, PANGO_ELLIPSIZE_END), 1, 1, 2, 1);
      gtk_widget_add_css_class (gtk_grid_get_child_at (grid, 1, 1), "location");
      g_object_set (gtk_grid_get_child_at (grid, 1, 1), "wrap", TRUE, "wrap-mode", PANGO_WRAP_WORD_CHAR,
                    "lines", 3, NULL);
    }
  g_object_set_data (G_OBJECT (grid), "index", GUINT_TO_POINTER (index));
  gtk_list_box_append (list, GTK_WIDGET (grid));
}

static char *
list_worst_frames (GtkListBox *list, TlLiveReport *live)
{
  g_autoptr (GString) left_out = g_string_new (NULL);

  for (guint32 i = 0; i < tl_live_report_get_n_rows (live); i++)
    {
      g_autofree char *phase = dup_cell (live, i, "phase");
      g_autofree char *index = dup_cell (live, i, "index");
      g_autofree char *duration = dup_cell (live, i, "duration_ns");
      g_autofree char *cause = dup_cell (live, i, "cause");
      g_autofree char *title = g_strdup_printf (_ ("Frame %s"), index);

      if (!g_str_equal (phase, "play"))
        g_string_append_printf (left_out, "%s%s (%s)", left_out->len > 0 ? ", " : "", index, duration);
      else if (i < N_LISTED)
        add_row (list, i, title, cause, duration, NULL);
    }
  /* Translators: a list of frames, each with its duration. */
  return left_out->len > 0 ? g_strdup_printf (_ ("Left out as start-up or shutdown: %s"), left_out->str)
                           : NULL;
}

static char *
list_findings (GtkListBox *list, TlLiveReport *live)
{
  const TlTable *table = tl_live_report_get_table (live);
  guint32 n_rows = tl_live_report_get_n_rows (live), n_listed = 0, n_more = 0;

  for (guint32 i = 0; i < n_rows; i++)
    {
      g_autofree char *subject = NULL;
      g_autofree char *cost = NULL;
      g_autofree char *detail = NULL;

      if (tl_table_get_number (table, i, "minor").natural)
        continue;
      if (n_listed == N_FINDINGS)
        {
          n_more++;
          continue;
        }
      subject = dup_cell (live, i, "subject");
      cost = dup_cell (live, i, "cost_ns");
      detail = dup_cell (live, i, "detail");
      add_row (list, i, NULL, strchr (subject, '*') != NULL ? subject : tl_text_get_basename (subject), cost,
               detail);
      n_listed++;
    }
  return n_more > 0 ? g_strdup_printf (
             ngettext ("%u more is in the Findings tab", "%u more are in the Findings tab", n_more), n_more)
                    : NULL;
}

static char *
list_timers (GtkListBox *list, TlLiveReport *live)
{
  char *note = NULL;

  for (guint32 i = 0;
       i < tl_live_report_get_n_rows (live) && gtk_list_box_get_row_at_index (list, N_LISTED - 1) == NULL;
       i++)
    {
      g_autofree char *name = dup_short_name (live, i);
      g_autofree char *time = dup_cell (live, i, "self_ns");

      if (tl_timer_row_is_work (tl_live_report_get_table (live), i))
        add_row (list, i, NULL, name, time, NULL);
      else if (note == NULL && tl_name_is_wait (name))
        note = g_strdup_printf (_ ("Waits are left out, such as %s (%s)"), name, time);
    }

  return note;
}

static void
list_times (GtkListBox *list, TlLiveReport *live, const char *column)
{
  for (guint32 i = 0, n_listed = 0; i < tl_live_report_get_n_rows (live) && n_listed < N_LISTED; i++)
    {
      g_autofree char *name = dup_short_name (live, i);
      g_autofree char *time = dup_cell (live, i, column);

      if (*name == '\0')
        continue;
      add_row (list, i, NULL, name, time, NULL);
      n_listed++;
    }
}

static char *
list_kernels (GtkListBox *list, TlLiveReport *live)
{
  list_times (list, live, "total_ns");
  return NULL;
}

static char *
list_operators (GtkListBox *list, TlLiveReport *live)
{
  list_times (list, live, "gpu_ns");
  return gtk_list_box_get_row_at_index (list, 0) != NULL ? tl_live_report_dup_remark (live) : NULL;
}

static gboolean
has_own_samples (TlLiveReport *live, guint32 index)
{
  return tl_cell_to_double (tl_table_get_number (tl_live_report_get_table (live), index, "percent")) > 0;
}

static char *
list_functions (GtkListBox *list, TlLiveReport *live)
{
  for (guint32 i = 0; i < MIN (tl_live_report_get_n_rows (live), N_LISTED) && has_own_samples (live, i); i++)
    {
      g_autofree char *name = dup_short_name (live, i);
      g_autofree char *module = dup_cell (live, i, "module");
      g_autofree char *share = dup_cell (live, i, "percent");
      g_autofree char *title = *module != '\0' ? g_strdup_printf ("%s — %s", name, module) : g_strdup (name);

      add_row (list, i, NULL, title, share, NULL);
    }
  return tl_live_report_get_n_rows (live) > 0 ? g_strdup (tl_live_report_get_table (live)->source->remark)
                                              : NULL;
}

static const Card cards[] = {
  { N_ ("Top Functions"), "profile", NULL, "profile", list_functions },
  { N_ ("Worst Frames"), "worst-frames", NULL, "frames", list_worst_frames },
  { N_ ("Findings"), "findings", NULL, "findings", list_findings },
  { N_ ("GPU Time by Operator"), "gpu-operators", NULL, "gpu-operators", list_operators },
  { N_ ("Top Kernels"), "kernels", NULL, "kernels", list_kernels },
  { N_ ("Most Self Time on the CPU"), "timers", "self_ns", "timers", list_timers },
};

static void
show_card (GtkWidget *card, gboolean is_shown)
{
  GtkWidget *flow = gtk_widget_get_ancestor (card, GTK_TYPE_FLOW_BOX);
  guint n_shown = 0;

  gtk_widget_set_visible (gtk_widget_get_parent (card), is_shown);
  for (GtkWidget *child = gtk_widget_get_first_child (flow); child != NULL;
       child = gtk_widget_get_next_sibling (child))
    n_shown += gtk_widget_get_visible (child);
  /* So that a few cards share all the width. */
  gtk_flow_box_set_max_children_per_line (GTK_FLOW_BOX (flow), MAX (n_shown, 2));
}

static void
on_card_answered (TlSummary *self, TlLiveReport *live)
{
  const Card *card = g_object_get_data (G_OBJECT (live), "card");
  GtkWidget *list = g_object_get_data (G_OBJECT (live), "list");
  GtkWidget *label = gtk_widget_get_next_sibling (list);
  g_autofree char *note = NULL;

  tl_list_box_trim (GTK_LIST_BOX (list), 0);
  note = card->fill (GTK_LIST_BOX (list), live);
  gtk_label_set_text (GTK_LABEL (label), note != NULL ? note : "");
  gtk_widget_set_visible (label, note != NULL);
  gtk_widget_set_visible (list, gtk_list_box_get_row_at_index (GTK_LIST_BOX (list), 0) != NULL);
  show_card (gtk_widget_get_parent (list), note != NULL || gtk_widget_get_visible (list));
}

static void
on_row_activated (GtkWidget *list, GtkListBoxRow *row, TlLiveReport *live)
{
  const Card *card = g_object_get_data (G_OBJECT (live), "card");
  guint32 index = GPOINTER_TO_UINT (g_object_get_data (G_OBJECT (gtk_list_box_row_get_child (row)), "index"));

  g_autoptr (TlTable) table = tl_table_ref (tl_live_report_get_table (live));
  const TlFinding *finding =
      card->fill == list_findings
          ? tl_vector_at (&table->source->items, tl_table_get_source_row (table, index))
          : NULL;
  /* A timer's trend is seen in its graph. */
  gboolean is_trend = finding != NULL
                      && (finding->kind == tl_finding_kinds[TL_FINDING_STEADY_GROWTH]
                          || finding->kind == tl_finding_kinds[TL_FINDING_PERIODIC_SPIKES]);

  (is_trend ? tl_selection_set_row : tl_selection_go_to_row) (tl_live_report_get_selection (live), table,
                                                              index);
  if (is_trend)
    tl_graphs_add_track (tl_selection_get_graphs (tl_live_report_get_selection (live)), TL_REFERS_TO_TIMER,
                         finding->subject);
  gtk_widget_activate_action (list, "win.show-report", "s", is_trend ? "timers-per-frame" : card->panel);
  gtk_widget_activate_action (list, "win.focus-timeline", NULL);
}

/* A card stays out of sight until it has something to say. */
static void
insert_card (TlSummary *self, GtkWidget *card, int position)
{
  gtk_flow_box_insert (self->cards, card, position);
  gtk_widget_set_focusable (gtk_widget_get_parent (card), FALSE);
  show_card (card, FALSE);
}

static void
add_card (TlSummary *self, const Card *card)
{
  GtkWidget *box = g_object_new (GTK_TYPE_BOX, "orientation", GTK_ORIENTATION_VERTICAL, "spacing", 6,
                                 "width-request", 250, NULL);
  GtkWidget *list = g_object_new (GTK_TYPE_LIST_BOX, "selection-mode", GTK_SELECTION_NONE, NULL);

  GtkWidget *note = tl_label_new (NULL, "location");
  TlLiveReport *live =
      tl_live_report_attach (self, self->selection, card->report, G_CALLBACK (on_card_answered));

  if (card->sort != NULL)
    tl_live_report_set_sort (
        live, tl_schema_find_column (&tl_live_report_get_report (live)->schema, card->sort), TRUE);
  if (card->fill == list_timers)
    tl_live_report_set_option (live, TL_OPTION_ON, "cpu");
  g_object_set_data (G_OBJECT (live), "card", (gpointer) card);
  g_object_set_data (G_OBJECT (live), "list", list);
  g_signal_connect_object (list, "row-activated", G_CALLBACK (on_row_activated), live, 0);

  gtk_widget_add_css_class (list, "boxed-list");
  tl_widget_set_accessible_name (list, _ (card->title));
  gtk_label_set_max_width_chars (GTK_LABEL (note), 20);
  gtk_box_append (GTK_BOX (box), tl_label_new (_ (card->title), "heading"));

  gtk_box_append (GTK_BOX (box), list);
  gtk_box_append (GTK_BOX (box), note);
  insert_card (self, box, -1);
}

static void
on_frame_stats (TlSummary *self, TlLiveReport *stats)
{
  static const char *const columns[] = { "mean_ns", "median_ns", "p95_ns", "p99_ns" };
  const TlSchema *schema = &tl_live_report_get_report (stats)->schema;

  show_card (self->times_card, tl_live_report_get_n_rows (stats) > 0);
  while (gtk_widget_get_first_child (GTK_WIDGET (self->percentiles)) != NULL)
    gtk_grid_remove_column (self->percentiles, 0);
  for (int i = 0; tl_live_report_get_n_rows (stats) > 0 && i < (int) G_N_ELEMENTS (columns); i++)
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

/* Any report's answer comes at a calm pace while the trace loads, and this one costs nothing. */
static void
on_events (TlSummary *self)
{
  g_autoptr (TlDetails) details = tl_details_new_for_trace (tl_selection_get_snapshot (self->selection));

  adw_bin_set_child (self->session_slot,
                     tl_details_grid_new (details, tl_selection_get_snapshot (self->selection)));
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
  gtk_widget_class_bind_template_child (widget_class, TlSummary, cards);
  gtk_widget_class_bind_template_child (widget_class, TlSummary, times_card);
  gtk_widget_class_bind_template_child (widget_class, TlSummary, percentiles);
  gtk_widget_class_bind_template_child (widget_class, TlSummary, histogram_slot);
  gtk_widget_class_bind_template_child (widget_class, TlSummary, lead_slot);
  gtk_widget_class_bind_template_child (widget_class, TlSummary, session_slot);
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
  GtkWidget *histogram = tl_histogram_new (selection, "frame-histogram");

  self->selection = g_object_ref (selection);
  for (gsize i = 0; i < G_N_ELEMENTS (cards); i++)
    add_card (self, &cards[i]);
  insert_card (self, self->times_card, 1);
  /* The figures are of the frames that the list of the worst is. */
  tl_live_report_set_option (
      tl_live_report_attach (self, selection, "frame-stats", G_CALLBACK (on_frame_stats)), TL_OPTION_PHASE,
      "play");
  tl_live_report_set_option (tl_histogram_get_live_report (TL_HISTOGRAM (histogram)), TL_OPTION_PHASE,
                             "play");
  tl_live_report_attach (self, selection, report, G_CALLBACK (on_events));
  adw_bin_set_child (self->histogram_slot, histogram);
  adw_bin_set_child (self->lead_slot, tl_summary_lead_new (selection));
  return GTK_WIDGET (self);
}
