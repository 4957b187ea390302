/* The counters with their statistics, and the buttons that graph the selected one. */

#include <glib/gi18n.h>

#include "inspect/tl-reference.h"
#include "ui/panels/tl-views.h"
#include "ui/table/tl-table-view.h"
#include "ui/widgets/tl-widgets.h"

static void
update_button (GtkActionable *button, TlSelection *selection)
{
  g_auto (TlReference) reference =
      tl_reference_for_subject (tl_selection_get_subject (selection), tl_selection_get_snapshot (selection));
  gboolean is_counter = reference.kind == TL_REFERS_TO_COUNTER;

  g_object_set (button, "action-target", tl_reference_to_variant (&reference), "action-name",
                is_counter ? g_object_get_data (G_OBJECT (button), "action") : NULL, "sensitive", is_counter,
                NULL);
}

static void
add_button (GtkBox *controls, TlSelection *selection, const char *label, const char *action)
{
  GtkWidget *button = gtk_button_new_with_mnemonic (label);

  g_object_set_data (G_OBJECT (button), "action", (gpointer) action);
  g_signal_connect_object (selection, "subject-changed", G_CALLBACK (update_button), button,
                           G_CONNECT_SWAPPED);
  update_button (GTK_ACTIONABLE (button), selection);
  tl_controls_add (controls, button);
}

GtkWidget *
tl_counters_view_new (TlSelection *selection, const char *report, GtkBox *controls)
{
  GtkWidget *table = tl_table_view_new (selection, report, controls);

  add_button (controls, selection, _ ("O_verlay on the Last Graph"), "reference.overlay");
  add_button (controls, selection, _ ("Add a _Graph"), "reference.graph");
  return table;
}
