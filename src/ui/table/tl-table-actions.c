/* The table's filter and menus: sorting by keyboard, copying and export. */

#include <glib/gi18n.h>

#include "document/tl-jobs.h"
#include "ui/table/tl-table-view-private.h"
#include "ui/widgets/tl-dialogs.h"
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

static GMenuModel *
make_menu (TlTableView *self)
{
  GListModel *columns = gtk_column_view_get_columns (self->view);
  g_autoptr (GMenu) sorting = g_menu_new ();
  GMenu *menu = g_menu_new ();

  for (guint i = 0; i < g_list_model_get_n_items (columns); i++)
    {
      g_autoptr (GtkColumnViewColumn) column = g_list_model_get_item (columns, i);
      g_autofree char *action = g_strdup_printf ("table.sort(uint32 %u)", i);

      g_menu_append (sorting, gtk_column_view_column_get_title (column), action);
    }

  g_menu_append_submenu (menu, _ ("_Sort By"), G_MENU_MODEL (sorting));
  g_menu_append (menu, _ ("_Copy"), "table.copy");
  g_menu_append (menu, _ ("_Export as CSV…"), "table.export-csv");
  g_menu_append (menu, _ ("Export as _JSON…"), "table.export-json");
  return G_MENU_MODEL (menu);
}

static void
show_menu (TlTableView *self, int n_presses, double x, double y)
{
  g_autoptr (GMenuModel) model = self->menu == NULL ? make_menu (self) : NULL;

  if (self->menu == NULL)
    self->menu = tl_context_menu_new (self, model);
  tl_context_menu_show (self->menu, x, y);
}

static void
on_menu (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  show_menu (self, 1, 24, 24);
}

static void
on_filtered (TlTableView *self, GtkEditable *entry)
{
  tl_live_report_set_filter (self->live, gtk_editable_get_text (entry));
}

/* A popover takes milliseconds to build, and most are never opened. */
static void
on_menu_wanted (GtkMenuButton *button, gpointer self)
{
  g_autoptr (GMenuModel) menu = gtk_menu_button_get_menu_model (button) == NULL ? make_menu (self) : NULL;

  if (menu != NULL)
    gtk_menu_button_set_menu_model (button, menu);
}

static void
add_controls (TlTableView *self, GtkBox *controls, GActionGroup *actions)
{
  GtkWidget *filter = tl_filter_entry_new (_ ("Filter"));
  GtkWidget *button = g_object_new (GTK_TYPE_MENU_BUTTON, "icon-name", "view-more-symbolic", "has-frame",
                                    FALSE, "tooltip-text", _ ("Sort, Copy or Export"), NULL);

  g_signal_connect_object (filter, "search-changed", G_CALLBACK (on_filtered), self, G_CONNECT_SWAPPED);
  tl_widget_set_accessible_name (button, _ ("Sort, Copy or Export"));
  gtk_widget_insert_action_group (button, "table", actions);
  gtk_menu_button_set_create_popup_func (GTK_MENU_BUTTON (button), on_menu_wanted, self, NULL);

  gtk_box_prepend (controls, tl_busy_spinner_new (self->live));
  gtk_box_append (controls, filter);
  gtk_box_append (controls, button);
}

void
tl_table_view_add_actions (TlTableView *self, GtkBox *controls)
{
  static const GActionEntry entries[] = { { "copy", on_copy },
                                          { "export-csv", on_export },
                                          { "export-json", on_export },
                                          { "sort", on_sort, "u" },
                                          { "menu", on_menu } };
  g_autoptr (GSimpleActionGroup) actions = g_simple_action_group_new ();
  GtkEventController *keys = gtk_shortcut_controller_new ();
  GtkGesture *click = gtk_gesture_click_new ();

  g_action_map_add_action_entries (G_ACTION_MAP (actions), entries, G_N_ELEMENTS (entries), self);
  gtk_widget_insert_action_group (GTK_WIDGET (self), "table", G_ACTION_GROUP (actions));

  tl_shortcuts_add (keys, "<Control>c", "table.copy");
  tl_shortcuts_add (keys, "<Control>e", "table.export-csv");
  tl_shortcuts_add (keys, "Menu|<Shift>F10", "table.menu");
  gtk_widget_add_controller (GTK_WIDGET (self), keys);

  gtk_gesture_single_set_button (GTK_GESTURE_SINGLE (click), GDK_BUTTON_SECONDARY);
  g_signal_connect_swapped (click, "pressed", G_CALLBACK (show_menu), self);
  gtk_widget_add_controller (GTK_WIDGET (self), GTK_EVENT_CONTROLLER (click));

  if (controls != NULL)
    add_controls (self, controls, G_ACTION_GROUP (actions));
}
