#include "ui/panels/tl-side-pane.h"

#include <glib/gi18n.h>

#include "base/text/tl-text.h"
#include "ui/draw/tl-histogram.h"
#include "ui/table/tl-table-view.h"

#define LONGEST_TITLE 200

struct _TlSidePane
{
  AdwBin parent_instance;

  TlSelection *selection;
  TlOption option;
  TlSideNameFunc *dup_name;
  GPtrArray *live_reports;
  char *name;

  GtkStack *states;
  GtkLabel *hint;
  GtkStack *pages;
  GtkBox *heading;
  GtkLabel *title;
};

G_DEFINE_FINAL_TYPE (TlSidePane, tl_side_pane, ADW_TYPE_BIN)

static void
on_subject_changed (TlSidePane *self)
{
  g_autofree char *name = self->dup_name (tl_selection_get_subject (self->selection),
                                          tl_selection_get_snapshot (self->selection));
  g_autofree char *title = tl_text_dup_excerpt (name, LONGEST_TITLE);

  /* Choosing one of its own rows must not pull the pane from under the pointer. */
  if (name == NULL || g_strcmp0 (name, self->name) == 0
      || gtk_widget_get_focus_child (GTK_WIDGET (self)) != NULL)
    return;

  g_free (self->name);
  self->name = g_steal_pointer (&name);
  gtk_label_set_text (self->title, title);
  for (guint i = 0; i < self->live_reports->len; i++)
    {
      tl_live_report_set_option (g_ptr_array_index (self->live_reports, i), self->option, self->name);
      tl_live_report_forget (g_ptr_array_index (self->live_reports, i));
    }
  gtk_stack_set_visible_child_name (self->states, "pages");
}

void
tl_side_pane_add_page (TlSidePane *self, GtkWidget *page, TlLiveReport *live)
{
  g_ptr_array_add (self->live_reports, g_object_ref (live));
  tl_live_report_set_option (live, self->option, self->name);
  gtk_stack_add_titled (self->pages, page, NULL, _ (tl_live_report_get_report (live)->title));
}

void
tl_side_pane_add_table (TlSidePane *self, const char *report)
{
  GtkWidget *view = tl_table_view_new (self->selection, report, NULL);

  tl_side_pane_add_page (self, view, tl_table_view_get_live_report (view));
}

void
tl_side_pane_add_histogram (TlSidePane *self, const char *report)
{
  GtkWidget *view = tl_histogram_new (self->selection, report);

  tl_side_pane_add_page (self, view, tl_histogram_get_live_report (TL_HISTOGRAM (view)));
}

GtkWidget *
tl_side_pane_add_button (TlSidePane *self, const char *label)
{
  GtkWidget *button = gtk_button_new_with_mnemonic (label);

  gtk_box_append (self->heading, button);
  return button;
}

const char *
tl_side_pane_get_name (TlSidePane *self)
{
  return self->name;
}

static void
tl_side_pane_finalize (GObject *object)
{
  TlSidePane *self = TL_SIDE_PANE (object);

  g_object_unref (self->selection);
  g_ptr_array_unref (self->live_reports);
  g_free (self->name);
  G_OBJECT_CLASS (tl_side_pane_parent_class)->finalize (object);
}

static void
tl_side_pane_class_init (TlSidePaneClass *class)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (class);

  G_OBJECT_CLASS (class)->finalize = tl_side_pane_finalize;
  gtk_widget_class_set_template_from_resource (widget_class,
                                               "/io/github/tracelathe/Tracelathe/tl-side-pane.ui");
  gtk_widget_class_bind_template_child (widget_class, TlSidePane, states);
  gtk_widget_class_bind_template_child (widget_class, TlSidePane, hint);
  gtk_widget_class_bind_template_child (widget_class, TlSidePane, pages);
  gtk_widget_class_bind_template_child (widget_class, TlSidePane, heading);
  gtk_widget_class_bind_template_child (widget_class, TlSidePane, title);
}

static void
tl_side_pane_init (TlSidePane *self)
{
  self->live_reports = g_ptr_array_new_with_free_func (g_object_unref);
  gtk_widget_init_template (GTK_WIDGET (self));
}

TlSidePane *
tl_side_pane_new (TlSelection *selection, TlOption option, TlSideNameFunc *dup_name, const char *hint)
{
  TlSidePane *self = g_object_new (TL_TYPE_SIDE_PANE, NULL);

  self->selection = g_object_ref (selection);
  self->option = option;
  self->dup_name = dup_name;
  gtk_label_set_text (self->hint, hint);
  g_signal_connect_object (selection, "subject-changed", G_CALLBACK (on_subject_changed), self,
                           G_CONNECT_SWAPPED);
  on_subject_changed (self);
  return self;
}
