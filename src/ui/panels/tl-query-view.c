/* The Query tab: an editor for SQL beside the result. */

#include "config.h"

#include <glib/gi18n.h>

#include "base/text/tl-text.h"
#include "document/tl-settings.h"
#include "reports/tl-reports.h"
#include "sql/tl-sql-examples.h"
#include "sql/tl-sql.h"
#include "ui/panels/tl-views.h"
#include "ui/table/tl-table-view.h"
#include "ui/widgets/tl-code-buffer.h"
#include "ui/widgets/tl-widgets.h"
#include <gtksourceview/gtksource.h>

#define MAX_HISTORY 20
#define LONGEST_MENU_LABEL 70

#define TL_TYPE_QUERY_VIEW (tl_query_view_get_type ())
G_DECLARE_FINAL_TYPE (TlQueryView, tl_query_view, TL, QUERY_VIEW, AdwBin)

struct _TlQueryView
{
  AdwBin parent_instance;

  TlSelection *selection;
  GtkTextView *editor;
  AdwBin *slot;           /* holds a bin for each run, whose going cancels that run */
  AdwBin *table_controls; /* the result's */
  GtkWidget *run_button;
  GtkWidget *cancel_button;
};

G_DEFINE_FINAL_TYPE (TlQueryView, tl_query_view, ADW_TYPE_BIN)

static GtkWidget *
make_notice (const char *text, const char *style)
{
  GtkWidget *label = tl_label_new (text, style);

  g_object_set (label, "xalign", 0.5f, "valign", GTK_ALIGN_CENTER, "justify", GTK_JUSTIFY_CENTER,
                "margin-start", 18, "margin-end", 18, NULL);
  return label;
}

static void
set_busy (TlQueryView *self, gboolean is_busy)
{
  if (gtk_widget_is_focus (is_busy ? self->run_button : self->cancel_button))
    gtk_widget_grab_focus (GTK_WIDGET (self->editor));
  gtk_widget_set_visible (self->run_button, !is_busy);
  gtk_widget_set_visible (self->cancel_button, is_busy);
}

static void
on_busy_changed (TlLiveReport *live, GParamSpec *spec, AdwBin *run)
{
  GtkWidget *self = gtk_widget_get_ancestor (GTK_WIDGET (run), TL_TYPE_QUERY_VIEW);

  if (self != NULL)
    set_busy (TL_QUERY_VIEW (self), tl_live_report_is_busy (live));
}

/* Each result has columns of its own, so it gets a new table. */
static void
on_answered (AdwBin *run, TlLiveReport *live)
{
  GtkWidget *ancestor = gtk_widget_get_ancestor (GTK_WIDGET (run), TL_TYPE_QUERY_VIEW);
  TlQueryView *self = (TlQueryView *) ancestor;
  TlTable *table = tl_live_report_get_table (live);
  g_autofree char *problem = table == NULL ? tl_sentence_from_error (tl_live_report_get_error (live)) : NULL;
  GtkWidget *controls;

  if (self == NULL)
    return;

  controls = gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 6);
  adw_bin_set_child (self->table_controls, controls);
  adw_bin_set_child (
      run, table != NULL ? tl_table_view_new_for_result (self->selection, table->source, GTK_BOX (controls))
                         : make_notice (problem, "error"));
}

static void
remember (const char *sql)
{
  g_auto (GStrv) earlier = g_settings_get_strv (tl_settings_get (), TL_KEY_QUERY_HISTORY);
  const char *history[MAX_HISTORY + 1] = { sql };

  for (guint i = 0, count = 1; earlier[i] != NULL && count < MAX_HISTORY; i++)
    if (!g_str_equal (earlier[i], sql))
      history[count++] = earlier[i];
  g_settings_set_strv (tl_settings_get (), TL_KEY_QUERY_HISTORY, history);
}

static void
show_notice (TlQueryView *self, const char *text)
{
  adw_bin_set_child (self->table_controls, NULL);
  adw_bin_set_child (self->slot, make_notice (text, "dim-label"));
  set_busy (self, FALSE);
}

static void
on_run (GtkWidget *widget, const char *name, GVariant *parameter)
{
  TlQueryView *self = TL_QUERY_VIEW (widget);
  g_autofree char *sql = NULL;
  GtkWidget *run;

  g_object_get (gtk_text_view_get_buffer (self->editor), "text", &sql, NULL);
  if (*g_strchomp (sql) == '\0')
    return;

  remember (sql);
  run = g_object_new (ADW_TYPE_BIN, "child", make_notice (_ ("Working…"), "dim-label"), NULL);
  g_signal_connect_object (tl_live_report_attach_sql (run, self->selection, sql, G_CALLBACK (on_answered)),
                           "notify::busy", G_CALLBACK (on_busy_changed), run, 0);
  adw_bin_set_child (self->table_controls, NULL);
  adw_bin_set_child (self->slot, run);
}

static void
on_cancel (GtkWidget *widget, const char *name, GVariant *parameter)
{
  if (gtk_widget_get_visible (TL_QUERY_VIEW (widget)->cancel_button))
    show_notice (TL_QUERY_VIEW (widget), _ ("The query was cancelled"));
}

/* Undo brings back what was there. */
static void
on_use (GtkWidget *widget, const char *name, GVariant *parameter)
{
  GtkTextBuffer *buffer = gtk_text_view_get_buffer (TL_QUERY_VIEW (widget)->editor);
  GtkTextIter start, end;

  gtk_text_buffer_begin_user_action (buffer);
  gtk_text_buffer_get_bounds (buffer, &start, &end);
  gtk_text_buffer_delete (buffer, &start, &end);
  gtk_text_buffer_insert (buffer, &start, g_variant_get_string (parameter, NULL), -1);
  gtk_text_buffer_end_user_action (buffer);
  on_run (widget, name, NULL);
}

static void
add_statement (GMenu *menu, const char *label, const char *sql)
{
  g_autofree char *escaped = tl_menu_label_from_text (label);
  g_autoptr (GMenuItem) item = g_menu_item_new (escaped, NULL);

  g_menu_item_set_action_and_target_value (item, "query.use", g_variant_new_string (sql));
  g_menu_append_item (menu, item);
}

/* The menus are in the panel's bar, where the view's own actions are out of reach. */
static void
forward_action (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  g_autofree char *name = g_strconcat ("query.", g_action_get_name (G_ACTION (action)), NULL);

  gtk_widget_activate_action_variant (self, name, parameter);
}

static void
fill_examples (GtkMenuButton *button, gpointer self)
{
  g_autoptr (GMenu) menu = g_menu_new ();

  for (const TlSqlExample *example = tl_sql_examples; example->title != NULL; example++)
    if (tl_report_has_data (tl_report_find (example->report, NULL),
                            tl_selection_get_snapshot (TL_QUERY_VIEW (self)->selection)))
      add_statement (menu, _ (example->title), example->sql);
  add_statement (menu, _ ("The Threads"), "SELECT * FROM threads");
  gtk_menu_button_set_menu_model (button, G_MENU_MODEL (menu));
}

static void
fill_history (GtkMenuButton *button, gpointer self)
{
  g_auto (GStrv) history = g_settings_get_strv (tl_settings_get (), TL_KEY_QUERY_HISTORY);
  g_autoptr (GMenu) menu = g_menu_new ();

  for (char **sql = history; *sql != NULL; sql++)
    {
      g_autofree char *line = g_strdelimit (g_strdup (*sql), "\n\t", ' ');
      g_autofree char *label = tl_text_dup_excerpt (line, LONGEST_MENU_LABEL);

      add_statement (menu, label, *sql);
    }
  if (*history == NULL)
    g_menu_append (menu, _ ("No queries yet"), "query.none");
  gtk_menu_button_set_menu_model (button, G_MENU_MODEL (menu));
}

static void
on_table_chosen (TlQueryView *self, AdwPreferencesRow *row)
{
  g_autofree char *sql =
      g_strdup_printf ("SELECT *\nFROM %s\nLIMIT 100", adw_preferences_row_get_title (row));
  GtkTextBuffer *buffer = gtk_text_view_get_buffer (self->editor);

  gtk_popover_popdown (GTK_POPOVER (gtk_widget_get_ancestor (GTK_WIDGET (row), GTK_TYPE_POPOVER)));
  if (gtk_text_buffer_get_char_count (buffer) == 0)
    gtk_widget_activate_action (GTK_WIDGET (self), "query.use", "s", sql);
  else
    gtk_text_buffer_insert_at_cursor (buffer, adw_preferences_row_get_title (row), -1);
  gtk_widget_grab_focus (GTK_WIDGET (self->editor));
}

static void
fill_tables (GtkMenuButton *button, gpointer self)
{
  g_auto (GStrv) tables = tl_sql_list_tables (tl_selection_get_snapshot (TL_QUERY_VIEW (self)->selection));
  GtkWidget *list = g_object_new (GTK_TYPE_LIST_BOX, "selection-mode", GTK_SELECTION_NONE, NULL);
  GtkWidget *scroller = g_object_new (GTK_TYPE_SCROLLED_WINDOW, "child", list, "hscrollbar-policy",
                                      GTK_POLICY_NEVER, "width-request", 440, "height-request", 400, NULL);

  for (char **table = tables; *table != NULL; table += 2)
    {
      GtkWidget *row = g_object_new (ADW_TYPE_ACTION_ROW, "activatable", TRUE, NULL);

      tl_row_set_text (row, table[0], table[1]);
      gtk_list_box_append (GTK_LIST_BOX (list), row);
    }
  gtk_widget_add_css_class (list, "navigation-sidebar");
  tl_widget_set_accessible_name (list, _ ("Tables"));
  g_signal_connect_object (list, "row-activated", G_CALLBACK (on_table_chosen), self, G_CONNECT_SWAPPED);
  gtk_menu_button_set_popover (button, g_object_new (GTK_TYPE_POPOVER, "child", scroller, NULL));
}

static void
add_menu (TlQueryView *self, GtkBox *controls, const char *label, GtkMenuButtonCreatePopupFunc fill)
{
  GtkWidget *button = g_object_new (GTK_TYPE_MENU_BUTTON, "label", label, "has-frame", FALSE, "direction",
                                    GTK_ARROW_UP, NULL);

  tl_widget_set_accessible_name (button, label);
  gtk_menu_button_set_create_popup_func (GTK_MENU_BUTTON (button), fill, self, NULL);
  gtk_box_append (controls, button);
}

static void
add_controls (TlQueryView *self, GtkBox *controls)
{
  static const GActionEntry actions[] = { { "run", forward_action },
                                          { "cancel", forward_action },
                                          { "use", forward_action, "s" } };
  g_autoptr (GSimpleActionGroup) group = g_simple_action_group_new ();

  g_action_map_add_action_entries (G_ACTION_MAP (group), actions, G_N_ELEMENTS (actions), self);
  gtk_widget_insert_action_group (GTK_WIDGET (controls), "query", G_ACTION_GROUP (group));

  self->run_button = g_object_new (GTK_TYPE_BUTTON, "label", _ ("Run"), "action-name", "query.run",
                                   "tooltip-text", _ ("Run the Query (Ctrl+Enter)"), NULL);
  self->cancel_button = g_object_new (GTK_TYPE_BUTTON, "label", _ ("Cancel"), "action-name", "query.cancel",
                                      "tooltip-text", _ ("Cancel the Query (Escape)"), NULL);
  self->table_controls = g_object_new (ADW_TYPE_BIN, "hexpand", TRUE, "halign", GTK_ALIGN_END, NULL);
  gtk_widget_add_css_class (self->run_button, "suggested-action");
  gtk_widget_set_halign (GTK_WIDGET (controls), GTK_ALIGN_FILL);
  gtk_box_append (controls, self->run_button);
  gtk_box_append (controls, self->cancel_button);
  add_menu (self, controls, _ ("Tables"), fill_tables);
  add_menu (self, controls, _ ("Examples"), fill_examples);
  add_menu (self, controls, _ ("History"), fill_history);
  gtk_box_append (controls, GTK_WIDGET (self->table_controls));
}

static gboolean
tl_query_view_grab_focus (GtkWidget *widget)
{
  return gtk_widget_grab_focus (GTK_WIDGET (TL_QUERY_VIEW (widget)->editor));
}

static void
tl_query_view_finalize (GObject *object)
{
  g_object_unref (TL_QUERY_VIEW (object)->selection);
  G_OBJECT_CLASS (tl_query_view_parent_class)->finalize (object);
}

static void
tl_query_view_class_init (TlQueryViewClass *class)
{
  G_OBJECT_CLASS (class)->finalize = tl_query_view_finalize;
  GTK_WIDGET_CLASS (class)->grab_focus = tl_query_view_grab_focus;
  gtk_widget_class_install_action (GTK_WIDGET_CLASS (class), "query.run", NULL, on_run);
  gtk_widget_class_install_action (GTK_WIDGET_CLASS (class), "query.cancel", NULL, on_cancel);
  gtk_widget_class_install_action (GTK_WIDGET_CLASS (class), "query.use", "s", on_use);
}

static void
tl_query_view_init (TlQueryView *self)
{
  GtkEventController *keys = gtk_shortcut_controller_new ();
  g_autoptr (GtkSourceBuffer) buffer = tl_code_buffer_new ("query.sql");
  GtkWidget *split;

  self->editor = g_object_new (GTK_SOURCE_TYPE_VIEW, "buffer", buffer, "name", "query-editor", "monospace",
                               TRUE, "show-line-numbers", TRUE, "auto-indent", TRUE, "accepts-tab", FALSE,
                               "top-margin", 6, "left-margin", 6, "wrap-mode", GTK_WRAP_WORD_CHAR, NULL);
  self->slot = ADW_BIN (adw_bin_new ());
  tl_widget_set_accessible_name (self->editor, _ ("SQL statement"));
  split = tl_split_new (
      g_object_new (GTK_TYPE_SCROLLED_WINDOW, "child", self->editor, "width-request", 200, NULL),
      GTK_WIDGET (self->slot), FALSE);
  gtk_paned_set_position (GTK_PANED (split), 480);
  adw_bin_set_child (ADW_BIN (self), split);

  tl_shortcuts_add (keys, "<Control>Return|<Control>KP_Enter", "query.run");
  tl_shortcuts_add (keys, "Escape", "query.cancel");
  gtk_event_controller_set_propagation_phase (keys, GTK_PHASE_CAPTURE);
  gtk_widget_add_controller (GTK_WIDGET (self->editor), keys);
}

GtkWidget *
tl_query_view_new (TlSelection *selection, const char *report, GtkBox *controls)
{
  TlQueryView *self = g_object_new (TL_TYPE_QUERY_VIEW, NULL);

  self->selection = g_object_ref (selection);
  add_controls (self, controls);
  show_notice (self, _ ("Write a SELECT statement and press Ctrl+Enter, or start from one of the examples"));
  return GTK_WIDGET (self);
}
