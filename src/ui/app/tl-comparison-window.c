#include "ui/app/tl-comparison-window.h"

#include <glib/gi18n.h>

#include "compare/tl-comparison.h"
#include "reports/tl-reports.h"
#include "ui/draw/tl-histogram.h"
#include "ui/panels/tl-option-menu.h"
#include "ui/panels/tl-views.h"
#include "ui/table/tl-table-view.h"
#include "ui/widgets/tl-widgets.h"

#define TL_TYPE_COMPARISON_WINDOW (tl_comparison_window_get_type ())
G_DECLARE_FINAL_TYPE (TlComparisonWindow, tl_comparison_window, TL, COMPARISON_WINDOW, AdwWindow)

/* It closes with either of the traces' windows. */
struct _TlComparisonWindow
{
  AdwWindow parent_instance;

  TlWindow *windows[TL_N_SIDES];
  TlSelection *selection; /* its own, of the new trace */
  GtkStack *pages;
  GtkWidget *reports;
  AdwBin *metric_slot;
  TlLiveReport *changes;
  GtkWidget *jumps[TL_N_SIDES];
};

G_DEFINE_FINAL_TYPE (TlComparisonWindow, tl_comparison_window, ADW_TYPE_WINDOW)

static const TlOptionChoice reports[] = { { N_ ("Timers"), "timers" },   { N_ ("Frames"), "frame-stats" },
                                          { N_ ("Profile"), "profile" }, { N_ ("Kernels"), "kernels" },
                                          { N_ ("Files"), "files" },     { N_ ("Memory"), "allocations" } };
static const TlOptionChoice divisors[] = {
  { N_ ("Whole Runs"), NULL }, { N_ ("Per Frame"), "frame" }, { N_ ("Per Second"), "second" }, { NULL }
};

static gboolean
have_data (TlComparisonWindow *self, const char *name)
{
  const TlReport *report = tl_report_find (name, NULL);

  return tl_report_has_data (report, tl_selection_get_snapshot (self->selection))
         && tl_report_has_data (report, tl_selection_get_options (self->selection)->base);
}

/* What is selected in a picture is of the new trace. */
static TlSubject
get_subject (TlComparisonWindow *self, guint side)
{
  TlSubject subject = tl_selection_get_subject (self->selection);
  const TlTable *table = tl_live_report_get_table (self->changes);

  if (subject.kind != TL_SUBJECT_CHANGE)
    return side == TL_NEW ? subject : TL_NO_SUBJECT;
  return table != NULL && subject.id < table->source->items.len
             ? tl_vector_row (&table->source->items, TlChange, subject.id)->subjects[side]
             : TL_NO_SUBJECT;
}

static void
update_jumps (TlComparisonWindow *self)
{
  for (guint side = 0; side < TL_N_SIDES; side++)
    gtk_widget_set_sensitive (self->jumps[side], get_subject (self, side).kind != TL_SUBJECT_NONE);
}

static void
on_jump (TlComparisonWindow *self, GtkWidget *button)
{
  guint side = button == self->jumps[TL_NEW] ? TL_NEW : TL_BASE;

  tl_window_reveal (self->windows[side], get_subject (self, side));
}

static void
on_reveal (TlComparisonWindow *self)
{
  on_jump (self, self->jumps[get_subject (self, TL_NEW).kind != TL_SUBJECT_NONE ? TL_NEW : TL_BASE]);
}

static void
on_report_chosen (TlComparisonWindow *self)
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
make_table (TlComparisonWindow *self, GtkBox *controls)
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
  return g_object_new (GTK_TYPE_BOX, "spacing", 6, "css-classes", (const char *[]){ "panel-bar", NULL },
                       NULL);
}

/* @legend may be NULL. */
static void
add_page (TlComparisonWindow *self, const char *view, const char *legend, GtkBox *controls,
          GtkWidget *content)
{
  GtkBox *box = GTK_BOX (gtk_box_new (GTK_ORIENTATION_VERTICAL, 0));
  GtkWidget *label = tl_label_new (legend, "dim-label");

  gtk_widget_set_hexpand (label, TRUE);
  gtk_widget_set_vexpand (content, TRUE);
  gtk_box_prepend (controls, label);
  gtk_box_append (box, GTK_WIDGET (controls));
  gtk_box_append (box, content);
  gtk_stack_add_titled (self->pages, GTK_WIDGET (box), view, _ (tl_comparison_find_view (view)->title));
}

static GtkWidget *
make_footer (TlComparisonWindow *self)
{
  const char *const labels[] = { _ ("Show in _Base"), _ ("Show in _New") };
  g_autofree char *base = tl_document_dup_name (tl_window_get_document (self->windows[TL_BASE]));
  g_autofree char *new = tl_document_dup_name (tl_window_get_document (self->windows[TL_NEW]));
  g_autofree char *sides = g_strdup_printf (_ ("Base: %s    New: %s"), base, new);
  GtkWidget *bar = gtk_action_bar_new ();

  gtk_action_bar_pack_start (GTK_ACTION_BAR (bar),
                             g_object_new (GTK_TYPE_LABEL, "label", sides, "ellipsize",
                                           PANGO_ELLIPSIZE_MIDDLE, "margin-start", 6, NULL));
  for (guint side = TL_N_SIDES; side-- > 0;)
    {
      self->jumps[side] = gtk_button_new_with_mnemonic (labels[side]);
      gtk_action_bar_pack_end (GTK_ACTION_BAR (bar), self->jumps[side]);
      g_signal_connect_object (self->jumps[side], "clicked", G_CALLBACK (on_jump), self, G_CONNECT_SWAPPED);
    }
  return bar;
}

static void
build (TlComparisonWindow *self)
{
  GtkBox *box = GTK_BOX (gtk_box_new (GTK_ORIENTATION_VERTICAL, 0)), *controls = make_controls ();
  AdwHeaderBar *header = ADW_HEADER_BAR (adw_header_bar_new ());
  GtkWidget *footer = make_footer (self);

  self->pages = g_object_new (GTK_TYPE_STACK, "vexpand", TRUE, NULL);
  add_page (self, "changes", NULL, controls, make_table (self, controls));
  if (have_data (self, "frames"))
    add_page (
        self, "frame-changes",
        _ ("Filled bars are the new trace’s frames. Outlines are the base’s, scaled to the same number."),
        make_controls (), tl_histogram_new (self->selection, "frame-changes"));
  controls = make_controls ();
  if (have_data (self, "call-tree"))
    add_page (self, "path-changes", _ ("Orange grew, and blue shrank."), controls,
              tl_flame_view_new_for (self->selection, "path-changes", NULL, controls));

  adw_header_bar_set_title_widget (header,
                                   g_object_new (GTK_TYPE_STACK_SWITCHER, "stack", self->pages, NULL));
  adw_header_bar_pack_start (
      header, tl_shared_option_menu_new (self->selection, TL_OPTION_PER, _ ("Divide Totals"), divisors));
  gtk_box_append (box, GTK_WIDGET (header));
  gtk_box_append (box, GTK_WIDGET (self->pages));
  gtk_box_append (box, footer);
  adw_window_set_content (ADW_WINDOW (self), g_object_new (ADW_TYPE_TOAST_OVERLAY, "child", box, NULL));
  g_signal_connect_object (self->selection, "subject-changed", G_CALLBACK (update_jumps), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (self->selection, "reveal", G_CALLBACK (on_reveal), self, G_CONNECT_SWAPPED);
  update_jumps (self);
  gtk_window_present (GTK_WINDOW (self));
}

/* If the base does not open, its window says why. */
static void
on_base_changed (TlComparisonWindow *self, TlDocument *base)
{
  if (tl_document_is_loading (base))
    return;
  if (tl_document_get_snapshot (base) == NULL)
    {
      gtk_window_destroy (GTK_WINDOW (self));
      return;
    }
  tl_selection_set_base (self->selection, tl_document_get_snapshot (base));
  if (self->pages == NULL)
    build (self);
}

static void
tl_comparison_window_finalize (GObject *object)
{
  g_object_unref (TL_COMPARISON_WINDOW (object)->selection);
  G_OBJECT_CLASS (tl_comparison_window_parent_class)->finalize (object);
}

static void
tl_comparison_window_class_init (TlComparisonWindowClass *class)
{
  G_OBJECT_CLASS (class)->finalize = tl_comparison_window_finalize;
  gtk_widget_class_add_binding_action (GTK_WIDGET_CLASS (class), GDK_KEY_w, GDK_CONTROL_MASK, "window.close",
                                       NULL);
}

static void
tl_comparison_window_init (TlComparisonWindow *self)
{
  gtk_window_set_title (GTK_WINDOW (self), _ ("Comparison"));
  gtk_window_set_default_size (GTK_WINDOW (self), 1000, 640);
}

void
tl_comparison_window_open (TlWindow *new, GFile *base)
{
  TlComparisonWindow *self = g_object_new (TL_TYPE_COMPARISON_WINDOW, NULL);

  self->selection = tl_selection_new (tl_window_get_document (new));
  self->windows[TL_NEW] = new;
  self->windows[TL_BASE] = tl_window_new (gtk_window_get_application (GTK_WINDOW (new)));
  tl_window_open (self->windows[TL_BASE], base);
  for (guint side = 0; side < TL_N_SIDES; side++)
    g_signal_connect_object (self->windows[side], "unrealize", G_CALLBACK (gtk_window_destroy), self,
                             G_CONNECT_SWAPPED);
  g_signal_connect_object (tl_window_get_document (self->windows[TL_BASE]), "changed",
                           G_CALLBACK (on_base_changed), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (tl_window_get_document (self->windows[TL_BASE]), "symbols-changed",
                           G_CALLBACK (on_base_changed), self, G_CONNECT_SWAPPED);
}
