/* Samples in the buckets of a code space, and the choices that all views of samples share. */

#include <glib/gi18n.h>

#include "inspect/tl-reference.h"
#include "model/tl-samples.h"
#include "ui/panels/tl-option-menu.h"
#include "ui/panels/tl-side-pane.h"
#include "ui/panels/tl-views.h"
#include "ui/table/tl-table-view.h"
#include "ui/widgets/tl-widgets.h"

static const TlOptionChoice spaces[] = {
  { N_ ("By Function"), NULL },
  { N_ ("By Module"), "module" },
  { N_ ("By Line"), "line" },
  { N_ ("By Thread"), "thread" },
  { N_ ("By Command"), "command" },
  { N_ ("By Process"), "process" },
  { NULL },
};
static const TlOptionChoice idleness[] = { { N_ ("Without Idle Time"), NULL },
                                           { N_ ("With Idle Time"), "" },
                                           { NULL } };
static const TlOptionChoice inlining[] = { { N_ ("Show Inlined Functions"), "yes" },
                                           { N_ ("Hide Inlined Functions"), "no" },
                                           { NULL } };

static void
on_show_source (GtkWidget *button, TlSelection *selection)
{
  g_auto (TlReference) reference =
      tl_reference_for_subject (tl_selection_get_subject (selection), tl_selection_get_snapshot (selection));

  if (reference.file != NULL)
    gtk_widget_activate_action_variant (button, "reference.source", tl_reference_to_variant (&reference));
  else
    tl_widget_notify (button, _ ("The symbols of this function have no source lines"), NULL, NULL);
}

GtkWidget *
tl_profile_view_new (TlSelection *selection, const char *report, GtkBox *controls)
{
  TlSidePane *pane = tl_side_pane_new (selection, TL_OPTION_FUNCTION, TL_REFERS_TO_FUNCTION,
                                       _ ("Select a function to see its callers and callees"));
  GtkWidget *table = tl_table_view_new (selection, report, controls);
  TlLiveReport *live = tl_table_view_get_live_report (table);

  tl_controls_add (controls, tl_by_thread_menu_new (live));
  tl_controls_add (controls, tl_option_menu_new (live, TL_OPTION_BY, _ ("Grouping"), spaces));
  tl_side_pane_add_table (pane, "function-callers");
  tl_side_pane_add_table (pane, "function-callees");
  g_signal_connect_object (tl_side_pane_add_button (pane, "text-x-generic-symbolic", _ ("Show Source")),
                           "clicked", G_CALLBACK (on_show_source), selection, 0);
  return tl_split_new (table, GTK_WIDGET (pane), TRUE);
}

static gboolean
has_siblings (const TlSnapshot *snapshot, const TlSampleEvent *event)
{
  for (guint i = 0; i < snapshot->sample_events.len; i++)
    if (tl_sample_events_are_siblings (event, tl_snapshot_get_sample_event (snapshot, i)))
      return TRUE;
  return FALSE;
}

/* The first choice is the reports' default. Events go by their names, since their positions change while more
 * of them get samples. */
static void
list_events (GtkWidget *menu, const TlSnapshot *snapshot)
{
  for (guint i = 0; i < snapshot->sample_events.len; i++)
    {
      const TlSampleEvent *event = tl_snapshot_get_sample_event (snapshot, i);

      if (event->n_samples == 0)
        continue;
      if (has_siblings (snapshot, event))
        {
          /* Translators: %s is an event such as "cycles", which a hybrid processor counts for each kind of
           * core. */
          g_autofree char *title = g_strdup_printf (_ ("%s on all cores"), event->family);

          tl_choice_menu_add (menu, title, event->family);
        }
      tl_choice_menu_add (menu, event->name, event->name);
    }
}

GtkWidget *
tl_sample_bar_new (TlSelection *selection)
{
  GtkBox *bar = GTK_BOX (gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 6));
  GtkWidget *events = tl_shared_option_menu_new (selection, TL_OPTION_EVENT, _ ("Event"), NULL);

  tl_choice_menu_follow (events, selection, list_events);
  gtk_box_append (bar, events);
  gtk_box_append (
      bar, tl_shared_option_menu_new (selection, TL_OPTION_INCLUDE_IDLE, _ ("Idle Threads"), idleness));
  gtk_box_append (bar,
                  tl_shared_option_menu_new (selection, TL_OPTION_INLINES, _ ("Inlined Code"), inlining));
  return GTK_WIDGET (bar);
}
