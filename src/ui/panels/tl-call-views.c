/* The call tree, as a table and as a flame graph. */

#include <glib/gi18n.h>

#include "ui/draw/tl-flame-graph.h"
#include "ui/panels/tl-option-menu.h"
#include "ui/panels/tl-views.h"
#include "ui/table/tl-table-view.h"
#include "ui/widgets/tl-reference-menu.h"
#include "ui/widgets/tl-widgets.h"

static const TlOptionChoice directions[] = { { N_ ("Top-Down"), NULL }, { N_ ("Bottom-Up"), "" }, { NULL } };

static const TlOptionChoice weights[] = { { N_ ("Bytes"), NULL }, { N_ ("Blocks"), "" }, { NULL } };

static const TlOptionChoice sample_weights[] = { { N_ ("Weight"), NULL }, { N_ ("Samples"), "" }, { NULL } };

static void
add_tree_options (TlLiveReport *live, const char *source, GtkBox *controls)
{
  tl_live_report_set_option (live, TL_OPTION_SOURCE, source);
  if (g_strcmp0 (source, "slices") == 0)
    tl_controls_add_processor_menu (controls, live);
  else if (source != NULL && !g_str_equal (source, "gpu"))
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
  TlTable *table = tl_live_report_get_table (live);
  guint32 row = tl_call_table_find_row (table, node);

  if (row != TL_NO_ROW)
    tl_selection_set_row (tl_live_report_get_selection (live), table, row);
  else
    tl_selection_set_subject (tl_live_report_get_selection (live),
                              tl_call_node_get_subject (node, table->snapshot));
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

static TlLiveReport *
get_live_report (gpointer graph)
{
  return g_object_get_data (graph, "live");
}

static void
on_focus (GSimpleAction *action, GVariant *parameter, gpointer graph)
{
  tl_flame_graph_focus_selected (graph);
}

static void
on_hide (GSimpleAction *action, GVariant *parameter, gpointer graph)
{
  if (tl_flame_graph_get_selected (graph) != NULL && tl_flame_graph_get_selected (graph)->depth >= 0)
    tl_live_report_add_option (get_live_report (graph), TL_OPTION_HIDE,
                               tl_flame_graph_get_selected (graph)->name);
}

static void
on_show_hidden (GSimpleAction *action, GVariant *parameter, gpointer graph)
{
  tl_live_report_set_option (get_live_report (graph), TL_OPTION_HIDE, NULL);
}

static void
on_fold_recursion (GSimpleAction *action, GVariant *state, gpointer graph)
{
  g_simple_action_set_state (action, state);
  tl_live_report_set_option (get_live_report (graph), TL_OPTION_FOLD_RECURSION,
                             g_variant_get_boolean (state) ? "" : NULL);
}

static void
enable (gpointer graph, const char *name, gboolean is_enabled)
{
  g_simple_action_set_enabled (
      G_SIMPLE_ACTION (g_action_map_lookup_action (g_object_get_data (graph, "actions"), name)), is_enabled);
}

/* The subject of a node of allocations is only an example, so the node's own name is used. */
static GMenuModel *
make_menu (gpointer graph)
{
  const TlCallNode *node = tl_flame_graph_get_selected (graph);
  const TlTable *table = tl_live_report_get_table (get_live_report (graph));
  g_auto (TlReference) reference =
      node != NULL
          ? tl_reference_for_subject (tl_call_node_get_subject (node, table->snapshot), table->snapshot)
          : (TlReference){ 0 };
  g_autoptr (GMenuModel) own = tl_menu_load ("flame_menu");
  GMenu *menu = g_menu_new ();

  if (node != NULL && node->module != NULL && reference.kind == TL_REFERS_TO_NOTHING)
    reference = (TlReference){ TL_REFERS_TO_FUNCTION, g_strdup (node->name) };
  enable (graph, "focus", node != NULL);
  enable (graph, "hide", node != NULL && node->depth >= 0);
  enable (graph, "show-hidden",
          tl_query_has (tl_live_report_get_query (get_live_report (graph)), TL_OPTION_HIDE));
  g_menu_append_section (menu, NULL, own);
  if (node != NULL)
    tl_menu_add_reference (menu, &reference, table->snapshot, TL_MENU_ELSEWHERE);
  return G_MENU_MODEL (menu);
}

static void
add_menu (GtkWidget *graph, TlLiveReport *live)
{
  static const GActionEntry entries[] = { { "focus", on_focus },
                                          { "hide", on_hide },
                                          { "show-hidden", on_show_hidden },
                                          { "fold-recursion", .state = "false", on_fold_recursion } };
  GSimpleActionGroup *actions = g_simple_action_group_new ();

  g_action_map_add_action_entries (G_ACTION_MAP (actions), entries, G_N_ELEMENTS (entries), graph);
  gtk_widget_insert_action_group (graph, "flame", G_ACTION_GROUP (actions));
  g_object_set_data_full (G_OBJECT (graph), "actions", actions, g_object_unref);
  g_object_set_data (G_OBJECT (graph), "live", live);
  tl_widget_add_context_menu (graph, make_menu);
}

static void
update_remark (GtkLabel *label, TlLiveReport *live)
{
  const TlQuery *query = tl_live_report_get_query (live);
  g_autofree char *remark = tl_live_report_dup_remark (live);
  g_autoptr (GString) text = g_string_new (remark);
  guint n_hidden = tl_query_count (query, TL_OPTION_HIDE);

  if (n_hidden > 0)
    g_string_append_printf (g_string_append (text, text->len > 0 ? " " : ""),
                            ngettext ("%u function is hidden, and counts for its callers.",
                                      "%u functions are hidden, and count for their callers.", n_hidden),
                            n_hidden);
  g_object_set (label, "label", text->str, "tooltip-text", text->str, "visible", text->len > 0, NULL);
}

GtkWidget *
tl_flame_view_new_for (TlSelection *selection, const char *report, const char *source, GtkBox *controls)
{
  GtkAdjustment *scroll = gtk_adjustment_new (0, 0, 0, 0, 0, 0);
  GtkWidget *graph = tl_flame_graph_new (scroll);
  GtkWidget *scrollbar = gtk_scrollbar_new (GTK_ORIENTATION_VERTICAL, scroll);
  GtkWidget *box = gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 0);
  GtkBox *whole = GTK_BOX (gtk_box_new (GTK_ORIENTATION_VERTICAL, 0));
  GtkWidget *remark = tl_remark_label_new ();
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
  add_menu (graph, live);

  g_signal_connect_object (live, "changed", G_CALLBACK (update_remark), remark, G_CONNECT_SWAPPED);
  gtk_widget_set_vexpand (box, TRUE);
  gtk_box_append (whole, box);
  gtk_box_append (whole, remark);
  return GTK_WIDGET (whole);
}

GtkWidget *
tl_flame_view_new (TlSelection *selection, const char *source, GtkBox *controls)
{
  return tl_flame_view_new_for (selection, "call-tree", source, controls);
}
