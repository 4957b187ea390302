#include "ui/panels/tl-option-menu.h"

#include <glib/gi18n.h>

#include "ui/tl-widgets.h"

static void
on_chosen (GtkDropDown *menu, GParamSpec *spec, TlAnswer *answer)
{
  const TlOptionChoice *choices = g_object_get_data (G_OBJECT (menu), "choices");

  tl_answer_set_option (answer, GPOINTER_TO_UINT (g_object_get_data (G_OBJECT (menu), "option")),
                        choices[gtk_drop_down_get_selected (menu)].value);
}

GtkWidget *
tl_option_menu_new (TlAnswer *answer, TlOption option, const char *name, const TlOptionChoice *choices)
{
  GtkStringList *titles = gtk_string_list_new (NULL);
  GtkWidget *menu;

  for (const TlOptionChoice *choice = choices; choice->title != NULL; choice++)
    gtk_string_list_append (titles, _ (choice->title));

  menu = gtk_drop_down_new (G_LIST_MODEL (titles), NULL);
  tl_widget_set_accessible_name (menu, name);
  gtk_widget_set_tooltip_text (menu, name);
  g_object_set_data (G_OBJECT (menu), "choices", (gpointer) choices);
  g_object_set_data (G_OBJECT (menu), "option", GUINT_TO_POINTER (option));
  g_signal_connect_object (menu, "notify::selected", G_CALLBACK (on_chosen), answer, 0);
  return menu;
}
