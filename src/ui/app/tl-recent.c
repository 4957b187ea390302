#include "ui/app/tl-recent.h"

#include "base/text/tl-text.h"
#include "ui/widgets/tl-widgets.h"

#define MAX_LISTED 8

#define APPLICATION "tracelathe"

void
tl_recent_add (GFile *file, const char *program)
{
  g_autofree char *uri = g_file_get_uri (file);
  g_autofree char *type = g_content_type_guess (uri, NULL, 0, NULL);

  gtk_recent_manager_add_full (gtk_recent_manager_get_default (), uri,
                               &(GtkRecentData){ .description = (char *) program,
                                                 .mime_type = type,
                                                 .app_name = APPLICATION,
                                                 .app_exec = APPLICATION " %u" });
}

static int
compare_ages (gconstpointer a, gconstpointer b)
{
  return g_date_time_compare (gtk_recent_info_get_modified ((GtkRecentInfo *) b),
                              gtk_recent_info_get_modified ((GtkRecentInfo *) a));
}

GPtrArray *
tl_recent_list (void)
{
  g_autolist (GtkRecentInfo) all =
      g_list_sort (gtk_recent_manager_get_items (gtk_recent_manager_get_default ()), compare_ages);
  GPtrArray *ours = g_ptr_array_new_with_free_func ((GDestroyNotify) gtk_recent_info_unref);

  for (const GList *link = all; link != NULL && ours->len < MAX_LISTED; link = link->next)
    if (gtk_recent_info_has_application (link->data, APPLICATION))
      g_ptr_array_add (ours, gtk_recent_info_ref (link->data));
  return ours;
}

static void
list_recent (GMenu *menu)
{
  g_autoptr (GPtrArray) recent = tl_recent_list ();

  g_menu_remove_all (menu);
  for (guint i = 0; i < recent->len; i++)
    {
      g_autofree char *label = tl_menu_label_from_text (gtk_recent_info_get_display_name (recent->pdata[i]));
      g_autoptr (GMenuItem) item = g_menu_item_new (label, NULL);

      g_menu_item_set_action_and_target (item, "app.open-uri", "s",
                                         gtk_recent_info_get_uri (recent->pdata[i]));
      g_menu_append_item (menu, item);
    }
}

void
tl_recent_fill_menu (GMenu *menu)
{
  list_recent (menu);
  g_signal_connect_object (gtk_recent_manager_get_default (), "changed", G_CALLBACK (list_recent), menu,
                           G_CONNECT_SWAPPED);
}
