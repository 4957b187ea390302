/* The user's marks, with their notes. */

#include <glib/gi18n.h>

#include "base/text/tl-units.h"
#include "ui/panels/tl-views.h"
#include "ui/widgets/tl-widgets.h"

typedef struct
{
  TlSelection *selection;
  TlRange span;
} Mark;

static void
on_note_typed (GtkEditable *entry, const Mark *mark)
{
  tl_user_marks_set_note (tl_selection_get_user_marks (mark->selection), mark->span,
                          gtk_editable_get_text (entry));
}

static void
on_show (GtkWidget *button, const Mark *mark)
{
  tl_selection_go_to_span (mark->selection, mark->span);
}

/* The selected range is the new side, so it is put back once the mark has become the base. */
static void
on_compare (GtkWidget *button, const Mark *mark)
{
  TlRange selected = tl_selection_get_range (mark->selection);

  tl_selection_set_range (mark->selection, mark->span);
  gtk_widget_activate_action (button, "win.compare-range", NULL);
  tl_selection_set_range (mark->selection, selected);
}

static void
on_remove (GtkWidget *button, const Mark *mark)
{
  tl_user_marks_remove (tl_selection_get_user_marks (mark->selection), mark->span);
}

static GtkWidget *
add_button (GtkBox *row, GtkWidget *button, GCallback clicked, Mark *mark)
{
  g_signal_connect (button, "clicked", clicked, mark);
  gtk_box_append (row, button);
  return button;
}

static GtkWidget *
make_row (TlSelection *selection, const TlUserMark *user_mark)
{
  Mark *mark = g_memdup2 (&(Mark){ selection, user_mark->span }, sizeof (Mark));
  g_autofree char *start =
      tl_format_time (mark->span.from - tl_selection_get_snapshot (selection)->origin, 1000);
  g_autofree char *length =
      mark->span.to > mark->span.from ? tl_format_duration (mark->span.to - mark->span.from) : g_strdup ("");
  GtkBox *row = g_object_new (GTK_TYPE_BOX, "spacing", 12, "css-classes",
                              (const char *[]){ "panel-bar", "numeric", NULL }, NULL);
  GtkWidget *note = g_object_new (GTK_TYPE_ENTRY, "text", user_mark->note, "placeholder-text", _ ("Note"),
                                  "max-width-chars", 60, NULL);

  g_object_set_data_full (G_OBJECT (row), "mark", mark, g_free);
  tl_widget_set_accessible_name (note, _ ("Note"));
  g_signal_connect (note, "changed", G_CALLBACK (on_note_typed), mark);
  gtk_box_append (row, g_object_new (GTK_TYPE_LABEL, "label", start, "width-chars", 12, "xalign", 1.0, NULL));
  gtk_box_append (row, g_object_new (GTK_TYPE_LABEL, "label", length, "width-chars", 8, "xalign", 1.0, NULL));
  gtk_box_append (row, note);
  add_button (row, gtk_button_new_with_label (_ ("Show")), G_CALLBACK (on_show), mark);
  gtk_widget_set_sensitive (
      add_button (row, gtk_button_new_with_label (_ ("Compare With This")), G_CALLBACK (on_compare), mark),
      mark->span.to > mark->span.from);
  add_button (row, tl_icon_button_new ("user-trash-symbolic", _ ("Remove")), G_CALLBACK (on_remove), mark);
  return GTK_WIDGET (row);
}

static void
list_marks (GtkScrolledWindow *self)
{
  TlSelection *selection = g_object_get_data (G_OBJECT (self), "selection");
  const GArray *marks = tl_user_marks_get_list (tl_selection_get_user_marks (selection));
  GtkBox *list = GTK_BOX (gtk_box_new (GTK_ORIENTATION_VERTICAL, 0));

  for (guint i = 0; i < marks->len; i++)
    gtk_box_append (list, make_row (selection, &g_array_index (marks, TlUserMark, i)));
  gtk_box_append (
      list,
      tl_label_new (_ ("Press M on the timeline to mark the selected range, slice or moment."), "notice"));
  gtk_scrolled_window_set_child (self, GTK_WIDGET (list));
}

/* A note that is being typed here is current already. */
static void
on_edited (GtkWidget *self)
{
  if (!(gtk_widget_get_state_flags (self) & GTK_STATE_FLAG_FOCUS_WITHIN))
    list_marks (GTK_SCROLLED_WINDOW (self));
}

GtkWidget *
tl_marks_view_new (TlSelection *selection, const char *report, GtkBox *controls)
{
  GtkWidget *self = g_object_new (GTK_TYPE_SCROLLED_WINDOW, "name", "user-marks", NULL);

  tl_widget_set_accessible_name (self, _ ("Marks"));
  g_object_set_data_full (G_OBJECT (self), "selection", g_object_ref (selection), g_object_unref);
  g_signal_connect_object (tl_selection_get_user_marks (selection), "changed", G_CALLBACK (list_marks), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (tl_selection_get_user_marks (selection), "edited", G_CALLBACK (on_edited), self,
                           G_CONNECT_SWAPPED);
  list_marks (GTK_SCROLLED_WINDOW (self));
  return self;
}
