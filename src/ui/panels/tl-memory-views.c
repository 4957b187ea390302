#include <glib/gi18n.h>

#include "model/tl-memory.h"
#include "model/tl-metadata.h"
#include "ui/panels/tl-option-menu.h"
#include "ui/panels/tl-views.h"
#include "ui/table/tl-table-view.h"
#include "ui/widgets/tl-widgets.h"

#define N_LEVELS 3

enum
{
  BY_ASSET,
  BY_TAG,
  BY_FUNCTION = 5
};

static const TlOptionChoice groupings[] = {
  [BY_ASSET] = { N_ ("Asset"), "asset" },
  [BY_TAG] = { N_ ("Tag"), "tag" },
  { N_ ("Class"), "class" },
  { N_ ("Package"), "package" },
  { N_ ("Metadata"), "metadata" },
  [BY_FUNCTION] = { N_ ("Function"), "function" },
  { N_ ("Source Line"), "line" },
  { N_ ("Thread"), "thread" },
  { N_ ("Heap"), "heap" },
  { N_ ("Size"), "size" },
  { NULL },
};

static const TlOptionChoice no_grouping[] = { { N_ ("then…"), NULL }, { NULL } };

static void
list_groupings (GtkWidget *menu, const TlSnapshot *snapshot)
{
  for (const TlOptionChoice *choice = groupings; choice->title != NULL; choice++)
    tl_choice_menu_add (menu, _ (choice->title), choice->value);
  for (guint32 i = 0; i < snapshot->metadata_types.len; i++)
    {
      const char *type = tl_trace_get_metadata_type_name (snapshot->trace, i);
      g_autofree char *value = g_strconcat ("metadata:", type, NULL);
      g_autofree char *title = g_strdup_printf (_ ("Metadata: %s"), type);

      tl_choice_menu_add (menu, title, value);
    }
}

/* The first that tells the trace's blocks apart. */
static guint
choose_grouping (const TlSnapshot *snapshot)
{
  if (snapshot->metadata_types.len > 0)
    return BY_ASSET;
  for (guint32 i = 0; i < snapshot->block_contexts.len; i++)
    if (tl_snapshot_get_block_context (snapshot, i)->tag != 0)
      return BY_TAG;
  return BY_FUNCTION;
}

/* A level shows once the one before it has a key. */
static void
on_grouping_chosen (GtkWidget *chosen, GParamSpec *spec, TlLiveReport *live)
{
  g_autoptr (GString) keys = g_string_new (NULL);
  gboolean goes_on = TRUE;

  for (GtkWidget *menu = gtk_widget_get_first_child (gtk_widget_get_parent (chosen)); menu != NULL;
       menu = gtk_widget_get_next_sibling (menu))
    {
      gtk_widget_set_visible (menu, goes_on);
      if ((goes_on &= tl_choice_menu_get_value (menu) != NULL))
        g_string_append_printf (keys, "%s%s", keys->len > 0 ? "," : "", tl_choice_menu_get_value (menu));
    }
  tl_live_report_set_option (live, TL_OPTION_BY, keys->str);
}

GtkWidget *
tl_allocations_view_new (TlSelection *selection, const char *report, GtkBox *controls)
{
  GtkWidget *view = tl_table_view_new (selection, report, controls);
  GtkWidget *levels = gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 0);

  for (guint i = 0; i < N_LEVELS; i++)
    {
      GtkWidget *menu =
          tl_choice_menu_new (i == 0 ? _ ("Group By") : _ ("Then Group By"), i == 0 ? NULL : no_grouping);

      tl_choice_menu_follow (menu, selection, list_groupings);
      gtk_drop_down_set_selected (GTK_DROP_DOWN (menu),
                                  i == 0 ? choose_grouping (tl_selection_get_snapshot (selection)) : 0);
      g_signal_connect_object (menu, "notify::selected", G_CALLBACK (on_grouping_chosen),
                               tl_table_view_get_live_report (view), 0);
      gtk_box_append (GTK_BOX (levels), menu);
    }
  on_grouping_chosen (gtk_widget_get_first_child (levels), NULL, tl_table_view_get_live_report (view));
  gtk_widget_add_css_class (levels, "linked");
  tl_controls_add (controls, levels);
  return view;
}
