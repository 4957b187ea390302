/* The call tree, as a table and as a flame graph. */

#include <glib/gi18n.h>

#include "ui/draw/tl-flame-graph.h"
#include "ui/panels/tl-option-menu.h"
#include "ui/panels/tl-views.h"
#include "ui/table/tl-table-view.h"
#include "ui/widgets/tl-widgets.h"

static const TlOptionChoice directions[] = { { N_ ("Top-Down"), NULL }, { N_ ("Bottom-Up"), "" }, { NULL } };

static const TlOptionChoice weights[] = { { N_ ("Bytes"), NULL }, { N_ ("Blocks"), "" }, { NULL } };

static const TlOptionChoice sample_weights[] = { { N_ ("Weight"), NULL }, { N_ ("Samples"), "" }, { NULL } };

static void
add_tree_options (TlLiveReport *live, const char *source, GtkBox *controls)
{
  tl_live_report_set_option (live, TL_OPTION_SOURCE, source);
  if (source != NULL && !g_str_equal (source, "slices"))
    tl_controls_add (controls,
                     tl_option_menu_new (live, TL_OPTION_BY_COUNT, _ ("Weight"),
                                         g_str_equal (source, "samples") ? sample_weights : weights));
  tl_controls_add (controls, tl_by_thread_menu_new (live));
  tl_controls_add (controls, tl_option_menu_new (live, TL_OPTION_BOTTOM_UP, _ ("Direction"), directions));
}

GtkWidget *
tl_call_tree_view_new (TlSelection *selection, const char *source, GtkBox *controls)
{
  GtkWidget *view = tl_table_view_new (selection, "call-tree", controls);

  add_tree_options (tl_table_view_get_live_report (view), source, controls);
  return view;
}

static void
on_answered (TlFlameGraph *graph, TlLiveReport *live)
{
  g_autofree char *problem = tl_live_report_get_error (live) != NULL
                                 ? tl_sentence_from_error (tl_live_report_get_error (live))
                                 : NULL;

  tl_flame_graph_set_table (graph, tl_live_report_get_table (live));
  if (problem != NULL)
    tl_widget_notify (graph, problem, NULL, NULL);
}

static void
on_node_selected (TlLiveReport *live, const TlCallNode *node)
{
  tl_selection_set_subject (tl_live_report_get_selection (live),
                            tl_call_node_get_subject (node, tl_live_report_get_table (live)->snapshot));
}

static void
on_highlight_changed (TlFlameGraph *graph, GtkEditable *entry)
{
  tl_flame_graph_set_highlight (graph, gtk_editable_get_text (entry));
}

static void
on_save (GtkButton *button, TlLiveReport *live)
{
  g_autofree char *name = tl_selection_dup_file_name (tl_live_report_get_selection (live), "flame-graph");

  tl_drawing_save (g_object_get_data (G_OBJECT (button), "graph"), name, "svg");
}

GtkWidget *
tl_flame_view_new_for (TlSelection *selection, const char *report, const char *source, GtkBox *controls)
{
  GtkAdjustment *scroll = gtk_adjustment_new (0, 0, 0, 0, 0, 0);
  GtkWidget *graph = tl_flame_graph_new (scroll);
  GtkWidget *scrollbar = gtk_scrollbar_new (GTK_ORIENTATION_VERTICAL, scroll);
  GtkWidget *box = gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 0);
  GtkWidget *entry = tl_filter_entry_new (_ ("Highlight"));
  GtkWidget *save = tl_icon_button_new ("document-save-symbolic", _ ("Save as SVG or PNG"));
  TlLiveReport *live = tl_live_report_attach (graph, selection, report, G_CALLBACK (on_answered));

  tl_widget_set_accessible_name (scrollbar, _ ("Depth"));
  gtk_widget_add_css_class (box, "view");
  gtk_box_append (GTK_BOX (box), graph);
  gtk_box_append (GTK_BOX (box), scrollbar);

  gtk_box_append (controls, tl_busy_spinner_new (live));
  add_tree_options (live, source, controls);
  gtk_box_append (controls, entry);
  gtk_box_append (controls, save);

  g_object_set_data (G_OBJECT (save), "graph", graph);
  g_signal_connect_object (save, "clicked", G_CALLBACK (on_save), live, 0);
  g_signal_connect_object (graph, "node-selected", G_CALLBACK (on_node_selected), live, G_CONNECT_SWAPPED);
  g_signal_connect_object (entry, "search-changed", G_CALLBACK (on_highlight_changed), graph,
                           G_CONNECT_SWAPPED);
  return box;
}

GtkWidget *
tl_flame_view_new (TlSelection *selection, const char *source, GtkBox *controls)
{
  return tl_flame_view_new_for (selection, "call-tree", source, controls);
}
