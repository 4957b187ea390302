/* Messages, by level, category and text. */

#include <glib/gi18n.h>

#include "ui/panels/tl-option-menu.h"
#include "ui/panels/tl-views.h"
#include "ui/table/tl-table-view.h"
#include "ui/widgets/tl-widgets.h"

static const TlOptionChoice levels[] = {
  { N_ ("All Levels"), NULL },
  { N_ ("Errors"), "error" },
  { N_ ("Warnings and Worse"), "warning" },
  { N_ ("Display and Worse"), "display" },
  { N_ ("Log and Worse"), "log" },
  { NULL },
};

static void
on_category_chosen (GtkDropDown *menu, GParamSpec *spec, TlLiveReport *messages)
{
  guint position = gtk_drop_down_get_selected (menu);

  tl_live_report_set_option (
      messages, TL_OPTION_CATEGORY,
      position > 0 ? gtk_string_list_get_string (GTK_STRING_LIST (gtk_drop_down_get_model (menu)), position)
                   : NULL);
}

/* Categories only ever appear, and both lists are sorted, so inserting keeps the user's choice. */
static void
on_categories_listed (GtkDropDown *menu, TlLiveReport *categories)
{
  GtkStringList *names = GTK_STRING_LIST (gtk_drop_down_get_model (menu));
  g_auto (TlRow) row = { 0 };
  guint position = 1;

  for (guint32 i = 0; i < tl_live_report_get_n_rows (categories); i++)
    {
      const char *name;

      tl_table_get_row (tl_live_report_get_table (categories), i, &row);
      if ((name = row.cells[0].text) == NULL)
        continue;
      if (g_strcmp0 (gtk_string_list_get_string (names, position), name) != 0)
        gtk_string_list_splice (names, position, 0, (const char *const[]){ name, NULL });
      position++;
    }
}

GtkWidget *
tl_log_view_new (TlSelection *selection, const char *report, GtkBox *controls)
{
  GtkWidget *view = tl_table_view_new (selection, report, controls);
  TlLiveReport *messages = tl_table_view_get_live_report (view);
  GtkWidget *menu = gtk_drop_down_new (
      G_LIST_MODEL (gtk_string_list_new ((const char *const[]){ _ ("All Categories"), NULL })),
      gtk_property_expression_new (GTK_TYPE_STRING_OBJECT, NULL, "string"));

  gtk_drop_down_set_enable_search (GTK_DROP_DOWN (menu), TRUE);
  tl_widget_set_accessible_name (menu, _ ("Category"));
  tl_live_report_attach (menu, selection, "log-categories", G_CALLBACK (on_categories_listed));
  g_signal_connect_object (menu, "notify::selected", G_CALLBACK (on_category_chosen), messages, 0);

  tl_controls_add (controls, menu);
  tl_controls_add (controls, tl_option_menu_new (messages, TL_OPTION_LEVEL, _ ("Level"), levels));
  return view;
}
