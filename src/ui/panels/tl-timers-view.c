/* The timers, and beside them the durations, callers and callees of the one that is selected. */

#include <glib/gi18n.h>

#include "model/tl-files.h"
#include "model/tl-frames.h"
#include "ui/panels/tl-option-menu.h"
#include "ui/panels/tl-side-pane.h"
#include "ui/panels/tl-views.h"
#include "ui/table/tl-table-view.h"
#include "ui/widgets/tl-widgets.h"

static const TlOptionChoice groupings[] = { { N_ ("By Name"), NULL },
                                            { N_ ("By Thread"), "thread,name" },
                                            { N_ ("By Process"), "process,name" },
                                            { NULL } };

static void
on_longest_clicked (GtkWidget *button, TlLiveReport *timers)
{
  const char *wanted =
      tl_side_pane_get_name (TL_SIDE_PANE (gtk_widget_get_ancestor (button, TL_TYPE_SIDE_PANE)));
  const TlTable *table = tl_live_report_get_table (timers);
  const TlSchema *schema = &tl_live_report_get_report (timers)->schema;
  int name = tl_schema_find_column (schema, "name"), max = tl_schema_find_column (schema, "max_ns");
  g_auto (TlRow) row = { 0 };
  TlSubject found = TL_NO_SUBJECT;
  gint64 longest = -1;

  /* One name may have rows in several categories. */
  for (guint32 i = 0; table != NULL && i < tl_table_get_n_rows (table->source); i++)
    {
      tl_table_get_row (table->source, i, &row);
      if (g_strcmp0 (row.cells[name].text, wanted) == 0 && row.cells[max].integer > longest)
        {
          longest = row.cells[max].integer;
          found = tl_table_get_subject (table->source, i);
        }
    }
  tl_selection_go_to (tl_live_report_get_selection (timers), found, TL_REVEAL_FIT);
  if (found.kind == TL_SUBJECT_NONE)
    tl_widget_notify (button, _ ("This timer does not run in the selected range"), NULL, NULL);
}

static void
on_graph_clicked (GtkWidget *button, TlSelection *selection)
{
  tl_graphs_add_track (
      tl_selection_get_graphs (selection), TL_REFERS_TO_TIMER,
      tl_side_pane_get_name (TL_SIDE_PANE (gtk_widget_get_ancestor (button, TL_TYPE_SIDE_PANE))));
}

static void
on_arguments_listed (GtkWidget *menu, TlLiveReport *arguments)
{
  for (guint32 i = 0; i < tl_live_report_get_n_rows (arguments); i++)
    {
      g_auto (TlRow) row = { 0 };
      const char *key = tl_table_get_cell (tl_live_report_get_table (arguments), i, 0, &row).text;
      g_autofree char *title = g_strdup_printf (_ ("By Argument: %s"), key);
      g_autofree char *value = g_strconcat ("name,arg:", key, NULL);

      tl_choice_menu_add (menu, title, value);
    }
}

static TlSidePane *
make_pane (TlSelection *selection)
{
  static const char *const series_columns[] = { "index", "inclusive_ns", "self_ns", "count", NULL };
  TlSidePane *pane = tl_side_pane_new (selection, TL_OPTION_TIMER, TL_REFERS_TO_TIMER,
                                       _ ("Select a timer to see its durations, callers and callees"));

  if (tl_snapshot_has_frames (tl_selection_get_snapshot (selection)))
    {
      GtkWidget *series = tl_table_view_new_with_columns (selection, "timer-series", NULL, series_columns);

      tl_table_view_show_remarks (series);
      tl_side_pane_add_page (pane, series, tl_table_view_get_live_report (series));
      g_signal_connect_object (tl_side_pane_add_button (pane, "tl-graph-symbolic", _ ("Add a Graph")),
                               "clicked", G_CALLBACK (on_graph_clicked), selection, 0);
    }
  tl_side_pane_add_histogram (pane, "histogram");
  tl_side_pane_add_table (pane, "callers");
  tl_side_pane_add_table (pane, "callees");
  return pane;
}

GtkWidget *
tl_timers_view_new (TlSelection *selection, const char *report, GtkBox *controls)
{
  TlSidePane *pane = make_pane (selection);
  GtkWidget *timers = tl_table_view_new (selection, report, controls);
  GtkWidget *menu =
      tl_option_menu_new (tl_table_view_get_live_report (timers), TL_OPTION_BY, _ ("Grouping"), groupings);

  tl_live_report_attach (menu, selection, "arguments", G_CALLBACK (on_arguments_listed));
  tl_controls_add (controls, menu);
  tl_controls_add_processor_menu (controls, tl_table_view_get_live_report (timers));
  g_signal_connect_object (tl_side_pane_add_button (pane, "find-location-symbolic", _ ("Go to the Longest")),
                           "clicked", G_CALLBACK (on_longest_clicked), tl_table_view_get_live_report (timers),
                           0);
  return tl_split_new (timers, GTK_WIDGET (pane), TRUE);
}

GtkWidget *
tl_timers_per_frame_view_new (TlSelection *selection, const char *report, GtkBox *controls)
{
  return tl_split_new (tl_table_view_new (selection, report, controls), GTK_WIDGET (make_pane (selection)),
                       TRUE);
}
