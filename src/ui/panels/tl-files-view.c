/* File activity in groups, and beside them the file that is selected. */

#include <glib/gi18n.h>

#include "model/tl-files.h"
#include "ui/draw/tl-offset-plot.h"
#include "ui/panels/tl-option-menu.h"
#include "ui/panels/tl-side-pane.h"
#include "ui/panels/tl-views.h"
#include "ui/table/tl-table-view.h"
#include "ui/widgets/tl-widgets.h"

static const TlOptionChoice groupings[] = {
  { N_ ("By File"), "file" },
  { N_ ("By Folder"), "folder,file" },
  { N_ ("By Thread"), "thread,file" },
  { N_ ("By Scope"), "scope,file" },
  { N_ ("By Metadata"), "metadata,file" },
  { N_ ("By Caller"), "function,line,file" },
  { N_ ("By Operation"), "op,file" },
  { N_ ("By Error"), "error,file" },
  { NULL },
};

static GtkWidget *
add_file_pane (TlSelection *selection, GtkWidget *table)
{
  TlSidePane *pane = tl_side_pane_new (selection, TL_OPTION_PATH, TL_REFERS_TO_FILE,
                                       _ ("Select a file to see how it was read"));
  GtkWidget *plot = tl_offset_plot_new (selection);

  tl_side_pane_add_page (pane, plot, tl_offset_plot_get_live_report (TL_OFFSET_PLOT (plot)));
  tl_side_pane_add_histogram (pane, "file-sizes");
  tl_side_pane_add_histogram (pane, "file-latencies");
  tl_side_pane_add_file_ops (pane);
  return tl_split_new (table, GTK_WIDGET (pane), TRUE);
}

GtkWidget *
tl_files_view_new (TlSelection *selection, const char *report, GtkBox *controls)
{
  GtkWidget *table = tl_table_view_new (selection, report, controls);

  tl_controls_add (controls, tl_option_menu_new (tl_table_view_get_live_report (table), TL_OPTION_BY,
                                                 _ ("Grouping"), groupings));
  return add_file_pane (selection, table);
}

GtkWidget *
tl_findings_view_new (TlSelection *selection, const char *report, GtkBox *controls)
{
  GtkWidget *table = tl_table_view_new (selection, report, controls);

  return tl_selection_get_snapshot (selection)->file_ops.len > 0 ? add_file_pane (selection, table) : table;
}
