/* The table's filter and menus: sorting by keyboard, copying and export. */

#include <glib/gi18n.h>

#include "document/tl-jobs.h"
#include "ui/table/tl-table-view-private.h"
#include "ui/widgets/tl-dialogs.h"
#include "ui/widgets/tl-reference-menu.h"
#include "ui/widgets/tl-widgets.h"

#define MAX_COPIED_ROWS 100000

typedef struct
{
  GtkWidget *view;
  TlFormat format;
  GFile *file; /* NULL for the clipboard */
} Export;

static void
end_export (Export *job, GBytes *bytes, const GError *error)
{
  g_autofree char *text =
      bytes != NULL ? g_strndup (g_bytes_get_data (bytes, NULL), g_bytes_get_size (bytes)) : NULL;

  if (job->file != NULL)
    tl_widget_report_saving (job->view, job->file, error);
  else if (text != NULL)
    tl_widget_copy_text (job->view, text);

  g_clear_object (&job->file);
  g_object_unref (job->view);
  g_free (job);
  g_application_release (g_application_get_default ());
}

static void
on_exported (GObject *source, GAsyncResult *result, gpointer job)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GBytes) bytes = tl_export_finish (result, &error);

  end_export (job, bytes, error);
}

/* The program must not quit with a file half written. */
static Export *
begin_export (TlTableView *self, TlFormat format, GFile *file)
{
  Export job = { g_object_ref (GTK_WIDGET (self)), format, file != NULL ? g_object_ref (file) : NULL };

  g_application_hold (g_application_get_default ());
  return g_memdup2 (&job, sizeof job);
}

/* With no row selected, it copies them all. */
static void
on_copy (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  TlTableView *self = data;
  g_autoptr (GtkBitset) selected = gtk_selection_model_get_selection (self->rows);
  guint64 n_rows = gtk_bitset_is_empty (selected) ? tl_live_report_get_n_rows (self->live)
                                                  : gtk_bitset_get_size (selected);
  g_autofree guint32 *rows = NULL;
  g_autoptr (TlTable) picked = NULL;

  if (n_rows > MAX_COPIED_ROWS)
    tl_widget_notify (self, _ ("These are too many rows to copy. Export them instead."), NULL, NULL);
  if (n_rows == 0 || n_rows > MAX_COPIED_ROWS)
    return;

  rows = g_new (guint32, n_rows);
  for (guint i = 0; i < n_rows; i++)
    rows[i] = gtk_bitset_is_empty (selected) ? i : gtk_bitset_get_nth (selected, i);
  picked = tl_table_pick (self->table, rows, n_rows);
  tl_table_export_async (picked, TL_FORMAT_TABS, NULL, NULL, on_exported,
                         begin_export (self, TL_FORMAT_TABS, NULL));
}

static void
on_unfolded (GObject *source, GAsyncResult *result, gpointer data)
{
  Export *job = data;
  g_autoptr (GError) error = NULL;
  g_autoptr (TlTable) table = tl_table_arrange_finish (result, &error);

  if (table != NULL)
    tl_table_export_async (table, job->format, job->file, NULL, on_exported, job);
  else
    end_export (job, NULL, error);
}

static void
on_destination_chosen (gpointer data, GFile *file)
{
  TlTableView *self = data;
  TlArrangement unfolded = *tl_live_report_get_arrangement (self->live);

  if (self->table == NULL)
    return;

  unfolded.unfolds_all = TRUE;
  unfolded.toggled = NULL;
  if (unfolded.as_outline)
    tl_table_arrange_async (self->table->source, &unfolded, NULL, on_unfolded,
                            begin_export (self, self->export_format, file));
  else
    tl_table_export_async (self->table, self->export_format, file, NULL, on_exported,
                           begin_export (self, self->export_format, file));
}

static void
on_export (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  TlTableView *self = data;
  const char *format = strchr (g_action_get_name (G_ACTION (action)), '-') + 1;
  g_autofree char *stem = tl_selection_dup_file_name (tl_live_report_get_selection (self->live),
                                                      tl_live_report_get_report (self->live)->name);
  g_autofree char *name = g_strjoin (".", stem, format, NULL);

  tl_format_parse (format, &self->export_format, NULL);
  tl_choose_destination (self, _ ("Export the Table"), name, on_destination_chosen);
}

/* Headings take no focus in GTK 4.8. The parameter counts visible columns, and sorting by one again reverses
 * it. */
static void
on_sort (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  TlTableView *self = data;
  const TlArrangement before = *tl_live_report_get_arrangement (self->live);
  g_autoptr (GtkColumnViewColumn) column =
      g_list_model_get_item (gtk_column_view_get_columns (self->view), g_variant_get_uint32 (parameter));

  gtk_column_view_sort_by_column (self->view, column, GTK_SORT_ASCENDING);
  if (column != NULL && tl_live_report_get_arrangement (self->live)->sort_column == before.sort_column
      && !before.descending)
    gtk_column_view_sort_by_column (self->view, column, GTK_SORT_DESCENDING);
}

static void
on_column_toggled (GSimpleAction *action, GVariant *state, gpointer data)
{
  TlTableView *self = data;

  g_simple_action_set_state (action, state);
  tl_table_view_show_column (self,
                             tl_schema_find_column (&tl_live_report_get_report (self->live)->schema,
                                                    g_action_get_name (G_ACTION (action)) + strlen ("show-")),
                             g_variant_get_boolean (state));
}

static void
add_column_actions (TlTableView *self, GActionMap *actions)
{
  const TlColumnSpec *columns = tl_live_report_get_report (self->live)->schema.columns;

  for (guint i = 0; columns[i].name != NULL; i++)
    {
      g_autofree char *name = g_strconcat ("show-", columns[i].name, NULL);

      g_action_map_add_action_entries (
          actions,
          &(GActionEntry){ name, .state = tl_table_view_find_column (self, i) != NULL ? "true" : "false",
                           on_column_toggled },
          1, self);
    }
}

static void
add_column_menus (TlTableView *self, GMenu *menu)
{
  const TlColumnSpec *specs = tl_live_report_get_report (self->live)->schema.columns;
  GListModel *columns = gtk_column_view_get_columns (self->view);
  g_autoptr (GMenu) sorting = g_menu_new ();
  g_autoptr (GMenu) choices = g_menu_new ();

  for (guint i = 0; i < g_list_model_get_n_items (columns); i++)
    {
      g_autoptr (GtkColumnViewColumn) column = g_list_model_get_item (columns, i);
      g_autofree char *action = g_strdup_printf ("table.sort(uint32 %u)", i);

      if (gtk_column_view_column_get_visible (column))
        g_menu_append (sorting, gtk_column_view_column_get_title (column), action);
    }
  for (guint i = 0; specs[i].name != NULL; i++)
    {
      g_autofree char *action = g_strconcat ("table.show-", specs[i].name, NULL);

      if (!(specs[i].flags & TL_COLUMN_DEPTH)
          && (self->table == NULL || !tl_table_omits_column (self->table, i)))
        g_menu_append (choices, _ (specs[i].title), action);
    }

  g_menu_append_submenu (menu, _ ("Sort _By"), G_MENU_MODEL (sorting));
  g_menu_append_submenu (menu, _ ("Co_lumns"), G_MENU_MODEL (choices));
}

static GMenuModel *
make_table_menu (TlTableView *self)
{
  GMenu *menu = g_menu_new ();

  add_column_menus (self, menu);
  g_menu_append (menu, _ ("F_ilter the Rows"), "table.filter");
  g_menu_append (menu, _ ("_Copy"), "table.copy");
  g_menu_append (menu, _ ("E_xport as CSV…"), "table.export-csv");
  g_menu_append (menu, _ ("Export as _JSON…"), "table.export-json");
  return G_MENU_MODEL (menu);
}

/* From the start of the first selected row to the end of the last. It is empty if they have no times. */
static TlRange
get_selected_span (TlTableView *self)
{
  g_autoptr (GtkBitset) selected = gtk_selection_model_get_selection (self->rows);
  TlRange first, last;

  if (gtk_bitset_is_empty (selected) || !tl_live_report_get_report (self->live)->is_listing
      || !tl_subject_get_span (tl_table_get_subject (self->table, gtk_bitset_get_minimum (selected)),
                               self->table->snapshot, &first)
      || !tl_subject_get_span (tl_table_get_subject (self->table, gtk_bitset_get_maximum (selected)),
                               self->table->snapshot, &last))
    return (TlRange){ 0 };

  return (TlRange){ MIN (first.from, last.from), MAX (first.to, last.to) };
}

static void
on_select_range (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  TlTableView *self = data;

  tl_selection_go_to_span (tl_live_report_get_selection (self->live), get_selected_span (self));
}

/* A secondary click selects the row under it, unless that is one of several selected rows. */
static void
on_secondary_click (TlTableView *self, int n_presses, double x, double y)
{
  GtkWidget *picked = gtk_widget_pick (GTK_WIDGET (self), x, y, GTK_PICK_DEFAULT);
  GHashTableIter iter;
  GtkListItem *cell;

  g_hash_table_iter_init (&iter, self->cells);
  while (picked != NULL && g_hash_table_iter_next (&iter, (gpointer *) &cell, NULL))
    {
      GtkWidget *row = gtk_widget_get_parent (gtk_widget_get_parent (gtk_list_item_get_child (cell)));

      if ((picked == row || gtk_widget_is_ancestor (picked, row)) && !gtk_list_item_get_selected (cell))
        {
          gtk_selection_model_select_item (self->rows, gtk_list_item_get_position (cell), TRUE);
          return;
        }
    }
}

static GMenuModel *
make_row_menu (gpointer data)
{
  TlTableView *self = data;
  g_autoptr (GtkBitset) selected = gtk_selection_model_get_selection (self->rows);
  g_autoptr (GMenuModel) of_table = make_table_menu (self);
  TlRange span = get_selected_span (self);
  GMenu *menu = g_menu_new ();

  if (gtk_bitset_get_size (selected) == 1)
    {
      g_auto (TlReference) reference = tl_reference_for_row (self->table, gtk_bitset_get_minimum (selected));

      tl_menu_add_reference (menu, &reference, self->table->snapshot, TL_MENU_ELSEWHERE);
      if (tl_live_report_get_report (self->live)->is_listing)
        tl_menu_add_mentions (menu, tl_table_get_subject (self->table, gtk_bitset_get_minimum (selected)),
                              self->table->snapshot, reference.kind);
    }
  if (span.to > span.from)
    g_menu_append (menu, _ ("Select This _Range"), "table.select-range");

  if (g_menu_model_get_n_items (G_MENU_MODEL (menu)) > 0)
    g_menu_append_submenu (menu, _ ("Ta_ble"), of_table);
  else
    g_menu_append_section (menu, NULL, of_table);
  return G_MENU_MODEL (menu);
}

static void
on_filtered (TlTableView *self, GtkEditable *entry)
{
  tl_live_report_set_filter (self->live, gtk_editable_get_text (entry));
}

static void
make_filter (TlTableView *self)
{
  self->filter = GTK_EDITABLE (tl_filter_entry_new (_ ("Filter")));
  g_signal_connect_object (self->filter, "search-changed", G_CALLBACK (on_filtered), self, G_CONNECT_SWAPPED);
}

/* A table without controls gets its filter above it, when that is first asked for. */
static void
on_filter (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  TlTableView *self = data;

  if (self->filter == NULL)
    {
      make_filter (self);
      gtk_widget_add_css_class (GTK_WIDGET (self->filter), "own-filter");
      gtk_box_prepend (self->box, GTK_WIDGET (self->filter));
    }
  gtk_widget_grab_focus (GTK_WIDGET (self->filter));
}

void
tl_table_view_set_filter (gpointer self, const char *text)
{
  on_filter (NULL, NULL, self);
  gtk_editable_set_text (TL_TABLE_VIEW (self)->filter, text);
}

/* A popover takes milliseconds to build, and most are never opened. */
static void
on_menu_wanted (GtkMenuButton *button, gpointer self)
{
  g_autoptr (GMenuModel) menu = make_table_menu (self);

  gtk_menu_button_set_menu_model (button, menu);
}

static void
add_controls (TlTableView *self, GtkBox *controls, GActionGroup *actions)
{
  GtkWidget *button = g_object_new (GTK_TYPE_MENU_BUTTON, "icon-name", "view-more-symbolic", "has-frame",
                                    FALSE, "tooltip-text", _ ("Columns, Sorting and Export"), NULL);

  make_filter (self);
  tl_widget_set_accessible_name (button, _ ("Columns, Sorting and Export"));
  gtk_widget_insert_action_group (button, "table", actions);
  gtk_menu_button_set_create_popup_func (GTK_MENU_BUTTON (button), on_menu_wanted, self, NULL);

  gtk_box_prepend (controls, tl_busy_spinner_new (self->live));
  gtk_box_append (controls, GTK_WIDGET (self->filter));
  gtk_box_append (controls, button);
}

void
tl_table_view_add_actions (TlTableView *self, GtkBox *controls)
{
  static const GActionEntry entries[] = { { "copy", on_copy },          { "export-csv", on_export },
                                          { "export-json", on_export }, { "sort", on_sort, "u" },
                                          { "filter", on_filter },      { "select-range", on_select_range } };
  g_autoptr (GSimpleActionGroup) actions = g_simple_action_group_new ();
  GtkEventController *keys = gtk_shortcut_controller_new ();
  GtkGesture *click = gtk_gesture_click_new ();

  g_action_map_add_action_entries (G_ACTION_MAP (actions), entries, G_N_ELEMENTS (entries), self);
  add_column_actions (self, G_ACTION_MAP (actions));
  gtk_widget_insert_action_group (GTK_WIDGET (self), "table", G_ACTION_GROUP (actions));

  tl_shortcuts_add (keys, "<Control>c", "table.copy");
  tl_shortcuts_add (keys, "<Control>e", "table.export-csv");
  tl_shortcuts_add (keys, "slash", "table.filter");
  gtk_widget_add_controller (GTK_WIDGET (self), keys);

  gtk_gesture_single_set_button (GTK_GESTURE_SINGLE (click), GDK_BUTTON_SECONDARY);
  gtk_event_controller_set_propagation_phase (GTK_EVENT_CONTROLLER (click), GTK_PHASE_CAPTURE);
  g_signal_connect_swapped (click, "pressed", G_CALLBACK (on_secondary_click), self);
  tl_widget_add_context_menu (self, make_row_menu);
  gtk_widget_add_controller (GTK_WIDGET (self), GTK_EVENT_CONTROLLER (click));

  if (controls != NULL)
    add_controls (self, controls, G_ACTION_GROUP (actions));
}
