/* Comparing within the view. The base is read in the background, and its timeline takes the place of the
 * trace's own when something in the base is to be shown. */

#include <glib/gi18n.h>

#include "ui/app/tl-reference-actions.h"
#include "ui/app/tl-trace-view-private.h"
#include "ui/panels/tl-comparison-view.h"
#include "ui/widgets/tl-widgets.h"

GFile *
tl_trace_view_get_base_file (TlTraceView *self)
{
  return self->base != NULL ? tl_document_get_file (self->base) : NULL;
}

void
tl_trace_view_drop_base (TlTraceView *self)
{
  if (self->base != NULL)
    tl_document_close (self->base);
  g_clear_object (&self->base);
}

static void
show_own_area (TlTraceView *self)
{
  tl_trace_view_show_area (self, self->area);
}

static void
stop_comparing (TlTraceView *self)
{
  show_own_area (self);
  /* GTK 4.8 trips over a notebook whose page went while it had the focus. */
  tl_trace_view_focus_timeline (self);
  if (g_steal_pointer (&self->base_area) != NULL)
    gtk_stack_remove (self->areas, gtk_stack_get_child_by_name (self->areas, "base"));
  tl_panels_set_comparison (self->panels, NULL);
  tl_trace_view_drop_base (self);
}

static void
add_base_area (TlTraceView *self)
{
  g_autoptr (TlSelection) selection = tl_selection_new (self->base);
  g_autofree char *name = tl_document_dup_name (self->base);
  g_autofree char *text = g_strdup_printf (_ ("This timeline is the base’s: %s"), name);
  GtkBox *box = GTK_BOX (gtk_box_new (GTK_ORIENTATION_VERTICAL, 0));
  GtkBox *banner =
      g_object_new (GTK_TYPE_BOX, "css-classes", (const char *[]){ "base-banner", "panel-bar", NULL }, NULL);
  GtkWidget *back = gtk_button_new_with_label (_ ("Back to the New Trace"));

  self->base_area = tl_timeline_area_new (selection);
  tl_reference_actions_add (GTK_WIDGET (self->base_area), self->base_area, FALSE);
  g_signal_connect_object (back, "clicked", G_CALLBACK (show_own_area), self, G_CONNECT_SWAPPED);
  gtk_box_append (banner, g_object_new (GTK_TYPE_LABEL, "label", text, "xalign", 0.0, "hexpand", TRUE,
                                        "ellipsize", PANGO_ELLIPSIZE_MIDDLE, NULL));
  gtk_box_append (banner, back);
  gtk_box_append (box, GTK_WIDGET (banner));
  gtk_box_append (box, GTK_WIDGET (self->base_area));
  gtk_stack_add_named (self->areas, GTK_WIDGET (box), "base");
}

static void
on_jump (TlTraceView *self, guint side, const TlSubject *subject)
{
  gboolean is_in_base = side == TL_BASE && self->base != NULL;

  if (is_in_base && self->base_area == NULL)
    add_base_area (self);
  tl_trace_view_show_area (self, is_in_base ? self->base_area : self->area);
  tl_selection_go_to (tl_timeline_area_get_selection (is_in_base ? self->base_area : self->area), *subject,
                      TL_REVEAL_FIT);
}

static void
show_comparison (TlTraceView *self, GtkWidget *view)
{
  g_signal_connect_object (view, "jump", G_CALLBACK (on_jump), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (view, "close", G_CALLBACK (stop_comparing), self, G_CONNECT_SWAPPED);
  gtk_widget_set_visible (GTK_WIDGET (self->panels), TRUE);
  tl_panels_set_comparison (self->panels, view);
}

static void
on_base_loaded (GObject *base, GAsyncResult *result, gpointer data)
{
  g_autoptr (TlTraceView) self = data;
  g_autoptr (GError) error = NULL;
  gboolean is_loaded = tl_document_load_finish (TL_DOCUMENT (base), result, &error);
  const TlDiagnostic *damage;

  if (TL_DOCUMENT (base) != self->base)
    return;
  if (!is_loaded)
    {
      stop_comparing (self);
      tl_widget_notify (self, error->message, NULL, NULL);
      return;
    }

  tl_document_start_symbols (self->base, FALSE);
  show_comparison (self, tl_comparison_view_new (self->selection, self->base));
  if ((damage = tl_snapshot_find_diagnostic (tl_document_get_snapshot (self->base), TL_SEVERITY_DAMAGE))
      != NULL)
    {
      g_autofree char *text = g_strdup_printf (_ ("The base is damaged: %s"), _ (damage->anomaly->message));

      tl_widget_notify (self, text, NULL, NULL);
    }
}

void
tl_trace_view_compare (TlTraceView *self, GFile *base)
{
  stop_comparing (self);
  self->base = tl_document_new (base);
  tl_panels_set_comparison (self->panels, g_object_new (GTK_TYPE_LABEL, "label", _ ("Loading…"), NULL));
  tl_document_load_async (self->base, NULL, on_base_loaded, g_object_ref (self));
}

void
tl_trace_view_compare_range (TlTraceView *self)
{
  TlRange range = tl_selection_get_range (self->selection);

  if (tl_range_is_all (range))
    return;

  stop_comparing (self);
  show_comparison (self, tl_comparison_view_new_for_range (self->selection, range));
}
