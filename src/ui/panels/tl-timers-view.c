/* The timers, and beside them the durations, callers and callees of the one that is selected. */

#include <glib/gi18n.h>

#include "base/tl-text.h"
#include "ui/draw/tl-histogram.h"
#include "ui/panels/tl-table-view.h"
#include "ui/panels/tl-views.h"
#include "ui/tl-widgets.h"

#define LONGEST_TITLE 200

#define TL_TYPE_TIMER_PANE (tl_timer_pane_get_type ())
G_DECLARE_FINAL_TYPE (TlTimerPane, tl_timer_pane, TL, TIMER_PANE, AdwBin)

struct _TlTimerPane
{
  AdwBin parent_instance;

  TlSelection *selection;
  TlAnswer *timers;
  TlAnswer *answers[3];
  const char *name; /* the trace's */

  GtkStack *states;
  GtkStack *pages;
  GtkLabel *title;
};

G_DEFINE_FINAL_TYPE (TlTimerPane, tl_timer_pane, ADW_TYPE_BIN)

static void
on_subject_changed (TlTimerPane *self)
{
  const TlSnapshot *snapshot = tl_selection_get_snapshot (self->selection);
  TlSubject subject = tl_selection_get_subject (self->selection);
  const char *name = tl_subject_get_shared_name (subject, snapshot);
  g_autofree char *title = tl_text_dup_excerpt (name, LONGEST_TITLE);

  /* Choosing one of its own rows must not pull the pane from under the pointer. */
  if (name == NULL || g_strcmp0 (name, self->name) == 0
      || tl_subject_is_on (subject, snapshot, TL_TRACK_FILES)
      || gtk_widget_get_focus_child (GTK_WIDGET (self)) != NULL)
    return;

  self->name = name;
  gtk_label_set_text (self->title, title);
  for (gsize i = 0; i < G_N_ELEMENTS (self->answers); i++)
    {
      tl_answer_set_option (self->answers[i], TL_OPTION_TIMER, name);
      tl_answer_forget (self->answers[i]);
    }
  gtk_stack_set_visible_child_name (self->states, "timer");
}

static void
on_longest_clicked (TlTimerPane *self)
{
  const TlTable *table = tl_answer_get_table (self->timers);
  const TlSchema *schema = &tl_answer_get_report (self->timers)->schema;
  int name = tl_schema_find_column (schema, "name"), max = tl_schema_find_column (schema, "max_ns");
  g_auto (TlRow) row = { 0 };
  TlSubject found = TL_NO_SUBJECT;
  gint64 longest = -1;

  /* One name may have rows in several categories. */
  for (guint32 i = 0; table != NULL && i < tl_table_get_n_rows (table->source); i++)
    {
      tl_table_get_row (table->source, i, &row);
      if (g_str_equal (row.cells[name].text, self->name) && row.cells[max].integer > longest)
        {
          longest = row.cells[max].integer;
          found = tl_table_get_subject (table->source, i);
        }
    }

  tl_selection_go_to (self->selection, found, TL_REVEAL_FIT);
  if (found.kind == TL_SUBJECT_NONE)
    tl_widget_notify (self, _ ("This timer does not run in the selected range"), NULL, NULL);
}

static void
tl_timer_pane_finalize (GObject *object)
{
  g_object_unref (TL_TIMER_PANE (object)->selection);
  g_object_unref (TL_TIMER_PANE (object)->timers);
  G_OBJECT_CLASS (tl_timer_pane_parent_class)->finalize (object);
}

static void
tl_timer_pane_class_init (TlTimerPaneClass *class)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (class);

  G_OBJECT_CLASS (class)->finalize = tl_timer_pane_finalize;
  gtk_widget_class_set_template_from_resource (widget_class,
                                               "/io/github/tracelathe/Tracelathe/tl-timer-pane.ui");
  gtk_widget_class_bind_template_child (widget_class, TlTimerPane, states);
  gtk_widget_class_bind_template_child (widget_class, TlTimerPane, pages);
  gtk_widget_class_bind_template_child (widget_class, TlTimerPane, title);
  gtk_widget_class_bind_template_callback (widget_class, on_longest_clicked);
}

static void
tl_timer_pane_init (TlTimerPane *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}

GtkWidget *
tl_timers_view_new (TlSelection *selection, const char *report, GtkBox *controls)
{
  TlTimerPane *self = g_object_new (TL_TYPE_TIMER_PANE, NULL);
  GtkWidget *timers = tl_table_view_new (selection, report, controls);
  GtkWidget *pages[] = { tl_histogram_new (selection, "histogram"),
                         tl_table_view_new (selection, "callers", NULL),
                         tl_table_view_new (selection, "callees", NULL) };

  self->selection = g_object_ref (selection);
  self->timers = g_object_ref (tl_table_view_get_answer (timers));
  for (gsize i = 0; i < G_N_ELEMENTS (pages); i++)
    {
      self->answers[i] =
          i == 0 ? tl_histogram_get_answer (TL_HISTOGRAM (pages[i])) : tl_table_view_get_answer (pages[i]);
      gtk_stack_add_titled (self->pages, pages[i], NULL, _ (tl_answer_get_report (self->answers[i])->title));
    }

  g_signal_connect_object (selection, "subject-changed", G_CALLBACK (on_subject_changed), self,
                           G_CONNECT_SWAPPED);
  on_subject_changed (self);
  return tl_split_new (timers, GTK_WIDGET (self), TRUE);
}
