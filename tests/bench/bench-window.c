/* bench-window use|click|resolve|close TRACE: how soon the real window answers. bench.py runs it. Moments are
 * printed in seconds since the epoch, and stalls in milliseconds. */

#include <sys/resource.h>

#include "reports/modules/tl-module-counts.h"
#include "tl-driver.h"
#include "ui/app/tl-application.h"
#include "ui/table/tl-table-view.h"

/* The largest traces take longer than a test may wait. */
#define WAIT_LONG_UNTIL(condition)                                                                           \
  while (!(condition))                                                                                       \
  tl_driver_iterate ()

static gint64 last_poll;
static gint64 longest_stall;
static guint n_naming_steps;

/* A stall is the time for which the main loop does not look for input. */
static int
poll_and_measure (GPollFD *fds, guint n_fds, int timeout)
{
  int result;

  longest_stall = MAX (longest_stall, g_get_monotonic_time () - last_poll);
  result = g_poll (fds, n_fds, timeout);
  last_poll = g_get_monotonic_time ();
  return result;
}

static void
print_moment (const char *name)
{
  g_print ("%s %f\n", name, (double) g_get_real_time () / G_USEC_PER_SEC);
}

static void
end_phase (const char *name)
{
  tl_driver_settle ();
  g_print ("%s %f\n", name, (double) longest_stall / 1000);
  longest_stall = 0;
}

static void
on_painted (GdkFrameClock *clock, TlWindow *window)
{
  if (g_object_get_data (G_OBJECT (window), "painted") == NULL
      && tl_driver_find (window, "TlTimeline") != NULL)
    g_object_set_data (G_OBJECT (window), "painted", window);
}

static void
on_symbols_changed (TlDocument *document)
{
  static guint n_before;
  const TlSnapshot *snapshot = tl_document_get_snapshot (document);
  guint n_named = snapshot != NULL ? tl_count_served_modules (snapshot, NULL) : 0;

  if (n_named > n_before && n_naming_steps++ == 0)
    print_moment ("named");
  n_before = n_named;
}

static void
wait_for_table (TlWindow *window, const char *report)
{
  TlLiveReport *live;

  gtk_widget_activate_action (GTK_WIDGET (window), "win.show-report", "s", report);
  tl_driver_await (window, report);
  live = tl_table_view_get_live_report (tl_driver_await (window, report));
  WAIT_LONG_UNTIL (!tl_live_report_is_busy (live));
}

static void
graph_first_timer (TlWindow *window)
{
  TlLiveReport *timers = tl_table_view_get_live_report (tl_driver_await (window, "timers"));
  TlSelection *selection = tl_live_report_get_selection (timers);

  tl_selection_set_row (selection, tl_live_report_get_table (timers), 0);
  gtk_widget_activate_action (GTK_WIDGET (window), "timeline.add-graph", NULL);
  WAIT_LONG_UNTIL (g_array_index (tl_graphs_get_list (tl_selection_get_graphs (selection)), TlGraph, 0).series
                   != NULL);
  WAIT_LONG_UNTIL (
      !tl_live_report_is_busy (tl_table_view_get_live_report (tl_driver_await (window, "timer-series"))));
}

static void
click_rows (TlWindow *window)
{
  GtkSelectionModel *rows;

  WAIT_LONG_UNTIL (!tl_document_is_loading (tl_window_get_document (window)));
  wait_for_table (window, "timers");
  end_phase ("opening");
  rows = tl_table_view_get_rows (tl_driver_await (window, "timers"));
  for (guint i = 0; i < 10; i++)
    {
      gtk_selection_model_select_item (rows, i, TRUE);
      tl_driver_settle ();
    }
  end_phase ("clicking");
}

static void
resolve (TlWindow *window)
{
  TlDocument *document = tl_window_get_document (window);

  gtk_widget_activate_action (GTK_WIDGET (window), "win.show-report", "s", "modules");
  WAIT_LONG_UNTIL (!tl_document_is_loading (document) && !tl_document_is_resolving (document));
  print_moment ("resolved");
  g_print ("steps %u\n", n_naming_steps);
  end_phase ("resolving");
}

static void
use (TlWindow *window)
{
  TlDocument *document = tl_window_get_document (window);

  struct rusage usage;

  WAIT_LONG_UNTIL (!tl_document_is_loading (document));
  print_moment ("loaded");
  WAIT_LONG_UNTIL (!tl_document_is_preparing (document));
  print_moment ("indexed");
  end_phase ("loading");

  gtk_widget_activate_action (GTK_WIDGET (window), "win.show-report", "s", "modules");
  tl_document_search_again (document);
  WAIT_LONG_UNTIL (!tl_document_is_resolving (document));
  end_phase ("resolving");

  wait_for_table (window, "timers");
  end_phase ("opening");
  getrusage (RUSAGE_SELF, &usage);
  g_print ("memory %ld\n", usage.ru_maxrss * 1024);

  graph_first_timer (window);
  end_phase ("graphing");

  wait_for_table (window, "slices");
  end_phase ("listing");
  for (guint column = 2; column < 5; column++)
    {
      gtk_widget_activate_action (tl_driver_await (window, "slices"), "table.sort", "u", column);
      wait_for_table (window, "slices");
    }
  end_phase ("sorting");
}

int
main (int argc, char **argv)
{
  g_autoptr (GApplication) application = tl_application_new (G_APPLICATION_NON_UNIQUE);
  g_autoptr (GFile) file = argc == 3 ? g_file_new_for_path (argv[2]) : NULL;
  TlWindow *window;

  g_return_val_if_fail (file != NULL && g_application_register (application, NULL, NULL), 2);

  window = tl_window_new (GTK_APPLICATION (application));
  tl_window_open (window, file);
  g_signal_connect (tl_window_get_document (window), "symbols-changed", G_CALLBACK (on_symbols_changed),
                    NULL);
  g_signal_connect (gtk_widget_get_frame_clock (GTK_WIDGET (window)), "after-paint", G_CALLBACK (on_painted),
                    window);
  WAIT_LONG_UNTIL (g_object_get_data (G_OBJECT (window), "painted") != NULL);
  print_moment ("painted");

  last_poll = g_get_monotonic_time ();
  g_main_context_set_poll_func (NULL, poll_and_measure);
  if (g_str_equal (argv[1], "use"))
    use (window);
  else if (g_str_equal (argv[1], "click"))
    click_rows (window);
  else if (g_str_equal (argv[1], "resolve"))
    resolve (window);
  else
    WAIT_LONG_UNTIL (tl_document_get_progress (tl_window_get_document (window)) > 0.7);

  print_moment ("closing");
  gtk_window_destroy (GTK_WINDOW (window));
  return 0;
}
