#include "ui/panels/tl-side-pane.h"

#include <glib/gi18n.h>

#include "base/text/tl-names.h"
#include "base/text/tl-text.h"
#include "inspect/tl-reference.h"
#include "ui/draw/tl-histogram.h"
#include "ui/table/tl-table-view.h"
#include "ui/widgets/tl-widgets.h"

#define LONGEST_TITLE 200

struct _TlSidePane
{
  AdwBin parent_instance;

  TlSelection *selection;
  TlOption option;
  TlReferenceKind kind;
  GPtrArray *live_reports;
  char *name;

  GtkStack *states;
  GtkLabel *hint;
  GtkStack *pages;
  GtkBox *heading;
  GtkLabel *title;
};

G_DEFINE_FINAL_TYPE (TlSidePane, tl_side_pane, ADW_TYPE_BIN)

/* A row of a group has a name of its own, though its subject is only an example. */
static char *
dup_selected_name (TlSidePane *self)
{
  const TlTable *row = tl_selection_get_row (self->selection);
  g_auto (TlReference) of_row = row != NULL ? tl_reference_for_row (row, 0) : (TlReference){ 0 };
  g_auto (TlReference) of_subject = tl_reference_for_subject (tl_selection_get_subject (self->selection),
                                                              tl_selection_get_snapshot (self->selection));

  return g_strdup (of_row.kind == self->kind       ? of_row.name
                   : of_subject.kind == self->kind ? of_subject.name
                                                   : NULL);
}

static void
set_name (TlSidePane *self, const char *name)
{
  g_autofree char *brief = tl_name_shorten (name);
  g_autofree char *title = tl_text_dup_excerpt (brief, LONGEST_TITLE);

  if (g_strcmp0 (name, self->name) == 0)
    return;

  g_free (self->name);
  self->name = g_strdup (name);
  g_object_set (self->title, "label", title, "tooltip-text", title, NULL);
  for (guint i = 0; i < self->live_reports->len; i++)
    {
      tl_live_report_set_option (g_ptr_array_index (self->live_reports, i), self->option, self->name);
      tl_live_report_forget (g_ptr_array_index (self->live_reports, i));
    }
  gtk_stack_set_visible_child_name (self->states, "pages");
}

static void
on_subject_changed (TlSidePane *self)
{
  g_autofree char *name = dup_selected_name (self);

  /* Choosing one of its own rows must not pull the pane from under the pointer. */
  if (name != NULL && gtk_widget_get_focus_child (GTK_WIDGET (self)) == NULL)
    set_name (self, name);
}

static void
on_callers_wanted (TlSidePane *self, TlReferenceKind kind, const char *name)
{
  if (kind != self->kind)
    return;

  set_name (self, name);
  gtk_stack_set_visible_child_name (self->pages, kind == TL_REFERS_TO_TIMER ? "callers" : "function-callers");
}

void
tl_side_pane_add_page (TlSidePane *self, GtkWidget *page, TlLiveReport *live)
{
  g_ptr_array_add (self->live_reports, g_object_ref (live));
  tl_live_report_set_option (live, self->option, self->name);
  gtk_stack_add_titled (self->pages, page, tl_live_report_get_report (live)->name,
                        _ (tl_live_report_get_report (live)->title));
}

void
tl_side_pane_set_page_title (TlSidePane *self, const char *title)
{
  gtk_stack_page_set_title (
      gtk_stack_get_page (self->pages, gtk_widget_get_last_child (GTK_WIDGET (self->pages))), title);
}

GtkWidget *
tl_side_pane_add_table (TlSidePane *self, const char *report)
{
  GtkWidget *view = tl_table_view_new (self->selection, report, NULL);

  tl_side_pane_add_page (self, view, tl_table_view_get_live_report (view));
  return view;
}

void
tl_side_pane_add_file_ops (TlSidePane *self)
{
  static const char *const of_one_file[] = {
    "op", "start_ns", "duration_ns", "offset", "size", "scope", NULL
  };
  static const char *const of_several[] = { "op", "path", "duration_ns", "size", "scope", NULL };
  GtkWidget *view = tl_table_view_new_with_columns (
      self->selection, "file-ops", NULL, self->kind == TL_REFERS_TO_FILE ? of_one_file : of_several);

  tl_side_pane_add_page (self, view, tl_table_view_get_live_report (view));
}

void
tl_side_pane_add_histogram (TlSidePane *self, const char *report)
{
  GtkWidget *view = tl_histogram_new (self->selection, report);

  tl_side_pane_add_page (self, view, tl_histogram_get_live_report (TL_HISTOGRAM (view)));
}

GtkWidget *
tl_side_pane_add_button (TlSidePane *self, const char *icon, const char *name)
{
  GtkWidget *button = tl_icon_button_new (icon, name);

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
tl_side_pane_new (TlSelection *selection, TlOption option, TlReferenceKind kind, const char *hint)
{
  TlSidePane *self = g_object_new (TL_TYPE_SIDE_PANE, NULL);

  self->selection = g_object_ref (selection);
  self->option = option;
  self->kind = kind;
  gtk_label_set_text (self->hint, hint);
  g_signal_connect_object (selection, "subject-changed", G_CALLBACK (on_subject_changed), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (selection, "callers-wanted", G_CALLBACK (on_callers_wanted), self,
                           G_CONNECT_SWAPPED);
  on_subject_changed (self);
  return self;
}
