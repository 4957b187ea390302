#include "ui/panels/tl-comparison-view.h"

#include <glib/gi18n.h>

#include "base/text/tl-units.h"
#include "model/tl-frames.h"
#include "reports/tl-reports.h"
#include "ui/draw/tl-histogram.h"
#include "ui/panels/tl-option-menu.h"
#include "ui/panels/tl-views.h"
#include "ui/table/tl-table-view.h"
#include "ui/widgets/tl-widgets.h"

struct _TlComparisonView
{
  AdwBin parent_instance;

  TlSelection *selection; /* its own, of the new trace */
  TlRange base_range;     /* or TL_RANGE_ALL, for another trace */
  TlLiveReport *changes;

  GtkStack *pages;
  GtkStack *controls;
  GtkWidget *reports;
  GtkWidget *divisors;
  AdwBin *metric_slot;
  GtkLabel *sides;
  GtkWidget *jumps[TL_N_SIDES];
};

G_DEFINE_FINAL_TYPE (TlComparisonView, tl_comparison_view, ADW_TYPE_BIN)

static guint jump_signal, close_signal;

static const TlOptionChoice reports[] = { { N_ ("Timers"), "timers" },
                                          { N_ ("Frames"), "frame-stats" },
                                          { N_ ("Profile"), "profile" },
                                          { N_ ("Kernels"), "kernels" },
                                          { N_ ("Files"), "files" },
                                          { N_ ("Memory"), "allocations" },
                                          { N_ ("Counters"), "counter-stats" },
                                          { N_ ("Timers per Frame"), "timers-per-frame" } };

enum
{
  PER_RUN,
  PER_FRAME
};
static const TlOptionChoice divisors[] = {
  { N_ ("Totals"), NULL }, { N_ ("Per Frame"), "frame" }, { N_ ("Per Second"), "second" }, { NULL }
};

static gboolean
have_data (TlComparisonView *self, const char *name)
{
  const TlReport *report = tl_report_find (name, NULL);

  return tl_report_has_data (report, tl_selection_get_snapshot (self->selection))
         && tl_report_has_data (report, tl_selection_get_options (self->selection)->base);
}

/* What is selected in a picture is of the new trace. */
static TlSubject
get_subject (TlComparisonView *self, guint side)
{
  TlSubject subject = tl_selection_get_subject (self->selection);
  const TlTable *table = tl_live_report_get_table (self->changes);

  if (subject.kind != TL_SUBJECT_CHANGE)
    return side == TL_NEW ? subject : TL_NO_SUBJECT;
  if (table == NULL || subject.id >= table->source->items.len)
    return TL_NO_SUBJECT;
  return tl_paired_row_get_subject (table->source->compared[side],
                                    tl_vector_row (&table->source->items, TlChange, subject.id)->rows[side]);
}

static void
update_jumps (TlComparisonView *self)
{
  for (guint side = 0; side < TL_N_SIDES; side++)
    gtk_widget_set_sensitive (self->jumps[side], get_subject (self, side).kind != TL_SUBJECT_NONE);
}

static void
on_jump (TlComparisonView *self, GtkWidget *button)
{
  guint side = button == self->jumps[TL_NEW] ? TL_NEW : TL_BASE;
  TlSubject subject = get_subject (self, side);

  g_signal_emit (self, jump_signal, 0, side, &subject);
}

static void
on_reveal (TlComparisonView *self)
{
  on_jump (self, self->jumps[get_subject (self, TL_NEW).kind != TL_SUBJECT_NONE ? TL_NEW : TL_BASE]);
}

static void
on_report_chosen (TlComparisonView *self)
{
  const char *name = tl_choice_menu_get_value (self->reports);
  const TlReport *report = tl_report_find (name != NULL ? name : reports[0].value, NULL);
  const char *lead = tl_report_get_lead_metric (report);
  GtkWidget *metrics = tl_option_menu_new (self->changes, TL_OPTION_METRIC, _ ("Metric"), NULL);

  tl_selection_set_subject (self->selection, TL_NO_SUBJECT);
  tl_live_report_set_option (self->changes, TL_OPTION_SOURCE, report->name);
  tl_live_report_set_option (self->changes, TL_OPTION_METRIC, lead);
  tl_live_report_set_option (self->changes, TL_OPTION_BY,
                             g_str_equal (report->name, "allocations") ? "function" : NULL);
  tl_live_report_forget (self->changes);
  tl_choice_menu_add (metrics,
                      _ (report->schema.columns[tl_schema_find_column (&report->schema, lead)].title), lead);
  for (const TlColumnSpec *column = report->schema.columns; column->name != NULL; column++)
    if (column->flags & TL_COLUMN_METRIC)
      tl_choice_menu_add (metrics, _ (column->title), column->name);
  adw_bin_set_child (self->metric_slot, metrics);
}

static GtkWidget *
make_table (TlComparisonView *self, GtkBox *controls)
{
  GtkWidget *table = tl_table_view_new (self->selection, "changes", controls);

  self->changes = tl_table_view_get_live_report (table);
  self->reports = tl_choice_menu_new (_ ("Report"), NULL);
  self->metric_slot = ADW_BIN (adw_bin_new ());
  for (gsize i = 0; i < G_N_ELEMENTS (reports); i++)
    if (have_data (self, reports[i].value))
      tl_choice_menu_add (self->reports, _ (reports[i].title), reports[i].value);
  tl_controls_add (controls, GTK_WIDGET (self->metric_slot));
  tl_controls_add (controls, self->reports);
  g_signal_connect_object (self->reports, "notify::selected", G_CALLBACK (on_report_chosen), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (self->changes, "changed", G_CALLBACK (update_jumps), self, G_CONNECT_SWAPPED);
  on_report_chosen (self);
  return table;
}

static GtkBox *
make_controls (void)
{
  return g_object_new (GTK_TYPE_BOX, "spacing", 6, "halign", GTK_ALIGN_END, NULL);
}

/* @legend may be NULL. */
static void
add_page (TlComparisonView *self, const char *view, const char *legend, GtkBox *controls, GtkWidget *content)
{
  gtk_box_prepend (controls, g_object_new (GTK_TYPE_LABEL, "label", legend, "ellipsize", PANGO_ELLIPSIZE_END,
                                           "tooltip-text", legend, "css-classes",
                                           (const char *[]){ "dim-label", NULL }, NULL));
  gtk_stack_add_named (self->controls, GTK_WIDGET (controls), view);
  gtk_stack_add_titled (self->pages, content, view, _ (tl_comparison_find_view (view)->title));
}

static void
on_close (TlComparisonView *self)
{
  g_signal_emit (self, close_signal, 0);
}

static GtkWidget *
make_footer (TlComparisonView *self)
{
  const char *const labels[] = { _ ("Show in _Base"), _ ("Show in _New") };
  GtkBox *bar =
      g_object_new (GTK_TYPE_BOX, "spacing", 6, "css-classes", (const char *[]){ "panel-bar", NULL }, NULL);
  GtkWidget *close = gtk_button_new_with_label (_ ("Stop Comparing"));

  self->sides = g_object_new (GTK_TYPE_LABEL, "ellipsize", PANGO_ELLIPSIZE_MIDDLE, "margin-start", 6,
                              "xalign", 0.0, "hexpand", TRUE, NULL);
  gtk_box_append (bar, GTK_WIDGET (self->sides));
  for (guint side = 0; side < TL_N_SIDES; side++)
    {
      self->jumps[side] = gtk_button_new_with_mnemonic (labels[side]);
      gtk_box_append (bar, self->jumps[side]);
      g_signal_connect_object (self->jumps[side], "clicked", G_CALLBACK (on_jump), self, G_CONNECT_SWAPPED);
    }
  gtk_box_append (bar, close);
  g_signal_connect_object (close, "clicked", G_CALLBACK (on_close), self, G_CONNECT_SWAPPED);
  return GTK_WIDGET (bar);
}

static void
build (TlComparisonView *self)
{
  GtkBox *box = GTK_BOX (gtk_box_new (GTK_ORIENTATION_VERTICAL, 0)), *controls = make_controls ();
  GtkBox *bar =
      g_object_new (GTK_TYPE_BOX, "spacing", 6, "css-classes", (const char *[]){ "panel-bar", NULL }, NULL);
  GtkWidget *footer = make_footer (self);

  self->pages = g_object_new (GTK_TYPE_STACK, "vexpand", TRUE, NULL);
  self->controls = g_object_new (GTK_TYPE_STACK, "hexpand", TRUE, "hhomogeneous", FALSE, NULL);
  self->divisors = tl_shared_option_menu_new (self->selection, TL_OPTION_PER, _ ("Divide Totals"), divisors);
  add_page (self, "changes", NULL, controls, make_table (self, controls));
  if (have_data (self, "frames"))
    add_page (self, "frame-changes",
              _ ("Filled bars are the new frames. Outlines are the base’s, scaled to the same number."),
              make_controls (), tl_histogram_new (self->selection, "frame-changes"));
  if (have_data (self, "call-tree"))
    {
      controls = make_controls ();
      add_page (self, "path-changes", _ ("Orange grew, and blue shrank."), controls,
                tl_flame_view_new_for (self->selection, "path-changes", NULL, controls));
    }
  g_object_bind_property (self->pages, "visible-child-name", self->controls, "visible-child-name",
                          G_BINDING_DEFAULT);

  gtk_box_append (bar, g_object_new (GTK_TYPE_STACK_SWITCHER, "stack", self->pages, NULL));
  gtk_box_append (bar, self->divisors);
  gtk_box_append (bar, GTK_WIDGET (self->controls));
  gtk_box_append (box, GTK_WIDGET (bar));
  gtk_box_append (box, GTK_WIDGET (self->pages));
  gtk_box_append (box, footer);
  adw_bin_set_child (ADW_BIN (self), GTK_WIDGET (box));

  g_signal_connect_object (self->selection, "subject-changed", G_CALLBACK (update_jumps), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (self->selection, "reveal", G_CALLBACK (on_reveal), self, G_CONNECT_SWAPPED);
  update_jumps (self);
}

static void
set_sides (TlComparisonView *self, const char *base, const char *new)
{
  g_autofree char *text = g_strdup_printf (_ ("Base: %s    New: %s"), base, new);

  gtk_label_set_text (self->sides, text);
}

static void
on_base_changed (TlComparisonView *self, TlDocument *base)
{
  tl_selection_set_base (self->selection, tl_document_get_snapshot (base));
}

static void
on_range_changed (TlComparisonView *self, TlSelection *outer)
{
  TlRange range = tl_selection_get_range (outer);
  gboolean is_chosen =
      !tl_range_is_all (range) && (range.from != self->base_range.from || range.to != self->base_range.to);
  g_autofree char *base = tl_selection_describe_range (outer, self->base_range);
  g_autofree char *new = is_chosen ? tl_selection_describe_range (outer, range)
                                   : g_strdup (_ ("drag on the ruler to choose a range"));

  tl_selection_set_range (self->selection, is_chosen ? range : self->base_range);
  set_sides (self, base, new);
}

static void
tl_comparison_view_finalize (GObject *object)
{
  g_object_unref (TL_COMPARISON_VIEW (object)->selection);

  G_OBJECT_CLASS (tl_comparison_view_parent_class)->finalize (object);
}

static void
tl_comparison_view_class_init (TlComparisonViewClass *class)
{
  G_OBJECT_CLASS (class)->finalize = tl_comparison_view_finalize;
  jump_signal = g_signal_new ("jump", TL_TYPE_COMPARISON_VIEW, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                              G_TYPE_NONE, 2, G_TYPE_UINT, G_TYPE_POINTER);
  close_signal =
      g_signal_new ("close", TL_TYPE_COMPARISON_VIEW, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
}

static void
tl_comparison_view_init (TlComparisonView *self)
{
  self->base_range = TL_RANGE_ALL;
}

GtkWidget *
tl_comparison_view_new (TlSelection *selection, TlDocument *base)
{
  TlComparisonView *self = g_object_new (TL_TYPE_COMPARISON_VIEW, NULL);
  g_autofree char *base_name = tl_document_dup_name (base);
  g_autofree char *new_name = tl_document_dup_name (tl_selection_get_document (selection));

  self->selection = tl_selection_new (tl_selection_get_document (selection));
  on_base_changed (self, base);
  build (self);
  set_sides (self, base_name, new_name);
  g_signal_connect_object (base, "changed", G_CALLBACK (on_base_changed), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (base, "symbols-changed", G_CALLBACK (on_base_changed), self, G_CONNECT_SWAPPED);
  return GTK_WIDGET (self);
}

GtkWidget *
tl_comparison_view_new_for_range (TlSelection *selection, TlRange base)
{
  TlDocument *document = tl_selection_get_document (selection);
  TlComparisonView *self = TL_COMPARISON_VIEW (tl_comparison_view_new (selection, document));
  guint32 n_frames = tl_snapshot_count_frames (tl_selection_get_snapshot (selection), base, &(guint32){ 0 });

  /* Two ranges are seldom equally long. */
  self->base_range = base;
  tl_selection_set_base_range (self->selection, base);
  gtk_drop_down_set_selected (GTK_DROP_DOWN (self->divisors), n_frames > 1 ? PER_FRAME : PER_RUN);
  g_signal_connect_object (selection, "range-changed", G_CALLBACK (on_range_changed), self,
                           G_CONNECT_SWAPPED);
  on_range_changed (self, selection);
  return GTK_WIDGET (self);
}
