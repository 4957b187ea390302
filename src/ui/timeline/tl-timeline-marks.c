/* Adding, naming and removing the user's marks. */

#include <glib/gi18n.h>

#include "ui/timeline/tl-snapping.h"
#include "ui/timeline/tl-timeline-private.h"
#include "ui/widgets/tl-widgets.h"

static TlUserMarks *
get_marks (TlTimeline *self)
{
  return tl_selection_get_user_marks (self->selection);
}

static void
on_note_typed (GtkEditable *entry, TlUserMarks *marks)
{
  tl_user_marks_set_note (marks, *(TlRange *) g_object_get_data (G_OBJECT (entry), "span"),
                          gtk_editable_get_text (entry));
}

void
tl_timeline_edit_mark (TlTimeline *self, int unused)
{
  const TlScene *scene = &self->scene;
  const char *note = tl_user_marks_add (get_marks (self), self->current_mark, "");
  GtkWidget *entry = g_object_new (GTK_TYPE_ENTRY, "text", note, "placeholder-text", _ ("Note"),
                                   "width-chars", 30, "name", "mark-note", NULL);
  GtkWidget *popover = g_object_new (GTK_TYPE_POPOVER, "child", entry, NULL);
  int x = (tl_scene_time_to_pixel (scene, self->current_mark.from)
           + tl_scene_time_to_pixel (scene, self->current_mark.to))
          / 2;

  tl_widget_set_accessible_name (entry, _ ("Note"));
  g_object_set_data_full (G_OBJECT (entry), "span", g_memdup2 (&self->current_mark, sizeof (TlRange)),
                          g_free);
  g_signal_connect_object (entry, "changed", G_CALLBACK (on_note_typed), get_marks (self), 0);
  g_signal_connect_swapped (entry, "activate", G_CALLBACK (gtk_popover_popdown), popover);
  g_signal_connect_object (popover, "closed", G_CALLBACK (gtk_widget_grab_focus), self, G_CONNECT_SWAPPED);
  tl_widget_pop_up (self, popover, CLAMP (x, tl_scene_get_left (scene), scene->width - 1),
                    tl_scene_get_top (scene));
}

/* Marks the range, or else what is selected, or else the moment under the pointer. */
void
tl_timeline_add_mark (TlTimeline *self, int unused)
{
  const TlScene *scene = &self->scene;
  TlRange span = tl_selection_get_range (self->selection);

  if (tl_range_is_all (span)
      && !tl_subject_get_span (tl_selection_get_subject (self->selection), scene->snapshot, &span))
    span.from = span.to = self->pointer_x >= tl_scene_get_left (scene)
                              ? tl_scene_snap (scene, self->pointer_x)
                              : scene->view.from + (scene->view.to - scene->view.from) / 2;

  self->current_mark = span;
  tl_timeline_edit_mark (self, 0);
}

void
tl_timeline_remove_mark (TlTimeline *self, int unused)
{
  TlRange span = self->current_mark;

  self->current_mark = TL_RANGE_ALL;
  tl_user_marks_remove (get_marks (self), span);
}
