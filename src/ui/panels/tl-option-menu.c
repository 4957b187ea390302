#include "ui/panels/tl-option-menu.h"

#include <glib/gi18n.h>

#include "base/text/tl-text.h"
#include "model/tl-gpu.h"
#include "ui/widgets/tl-widgets.h"

#define LONGEST_TITLE 48
#define MAX_CHOICES 200

static GPtrArray *
get_values (GtkWidget *menu)
{
  return g_object_get_data (G_OBJECT (menu), "values");
}

static gboolean
are_equal (gconstpointer a, gconstpointer b)
{
  return g_strcmp0 (a, b) == 0;
}

void
tl_choice_menu_add (GtkWidget *menu, const char *title, const char *value)
{
  g_autofree char *shown = tl_text_dup_excerpt (title, LONGEST_TITLE);

  if (get_values (menu)->len == MAX_CHOICES
      || g_ptr_array_find_with_equal_func (get_values (menu), value, are_equal, NULL))
    return;
  g_ptr_array_add (get_values (menu), g_strdup (value));
  gtk_string_list_append (GTK_STRING_LIST (gtk_drop_down_get_model (GTK_DROP_DOWN (menu))), shown);
}

const char *
tl_choice_menu_get_value (GtkWidget *menu)
{
  guint position = gtk_drop_down_get_selected (GTK_DROP_DOWN (menu));

  return position < get_values (menu)->len ? g_ptr_array_index (get_values (menu), position) : NULL;
}

GtkWidget *
tl_choice_menu_new (const char *name, const TlOptionChoice *choices)
{
  GtkWidget *menu = gtk_drop_down_new (G_LIST_MODEL (gtk_string_list_new (NULL)), NULL);

  tl_widget_set_accessible_name (menu, name);
  gtk_widget_set_tooltip_text (menu, name);
  g_object_set_data_full (G_OBJECT (menu), "values", g_ptr_array_new_with_free_func (g_free),
                          (GDestroyNotify) g_ptr_array_unref);
  for (const TlOptionChoice *choice = choices; choice != NULL && choice->title != NULL; choice++)
    tl_choice_menu_add (menu, _ (choice->title), choice->value);
  return menu;
}

static void
on_document_changed (GtkWidget *menu, TlDocument *document)
{
  void (*list) (GtkWidget *, const TlSnapshot *) = g_object_get_data (G_OBJECT (menu), "list");

  list (menu, tl_document_get_snapshot (document));
}

void
tl_choice_menu_follow (GtkWidget *menu, TlSelection *selection,
                       void (*list) (GtkWidget *menu, const TlSnapshot *snapshot))
{
  g_object_set_data (G_OBJECT (menu), "list", list);
  g_signal_connect_object (tl_selection_get_document (selection), "changed", G_CALLBACK (on_document_changed),
                           menu, G_CONNECT_SWAPPED);
  list (menu, tl_selection_get_snapshot (selection));
}

static void
on_chosen (GtkWidget *menu, GParamSpec *spec, gpointer target)
{
  TlOption option = GPOINTER_TO_UINT (g_object_get_data (G_OBJECT (menu), "option"));

  if (TL_IS_LIVE_REPORT (target))
    tl_live_report_set_option (target, option, tl_choice_menu_get_value (menu));
  else
    tl_selection_set_option (target, option, tl_choice_menu_get_value (menu));
}

static GtkWidget *
bind_to (GtkWidget *menu, gpointer target, TlOption option)
{
  g_object_set_data (G_OBJECT (menu), "option", GUINT_TO_POINTER (option));
  g_signal_connect_object (menu, "notify::selected", G_CALLBACK (on_chosen), target, 0);
  return menu;
}

GtkWidget *
tl_option_menu_new (TlLiveReport *live, TlOption option, const char *name, const TlOptionChoice *choices)
{
  return bind_to (tl_choice_menu_new (name, choices), live, option);
}

GtkWidget *
tl_shared_option_menu_new (TlSelection *selection, TlOption option, const char *name,
                           const TlOptionChoice *choices)
{
  return bind_to (tl_choice_menu_new (name, choices), selection, option);
}

GtkWidget *
tl_by_thread_menu_new (TlLiveReport *live)
{
  static const TlOptionChoice threads[] = { { N_ ("Threads Together"), NULL },
                                            { N_ ("Threads Apart"), "" },
                                            { NULL } };

  return tl_option_menu_new (live, TL_OPTION_BY_THREAD, _ ("Threads"), threads);
}

void
tl_controls_add_processor_menu (GtkBox *controls, TlLiveReport *live)
{
  static const TlOptionChoice processors[] = {
    { N_ ("CPU"), "cpu" }, { N_ ("GPU"), "gpu" }, { N_ ("CPU and GPU"), NULL }, { NULL }
  };

  if (!tl_snapshot_has_gpu_ops (tl_selection_get_snapshot (tl_live_report_get_selection (live))))
    return;

  tl_live_report_set_option (live, TL_OPTION_ON, "cpu");
  tl_controls_add (controls, tl_option_menu_new (live, TL_OPTION_ON, _ ("Processor"), processors));
}
