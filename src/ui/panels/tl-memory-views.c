#include <glib/gi18n.h>

#include "ui/panels/tl-option-menu.h"
#include "ui/panels/tl-table-view.h"
#include "ui/panels/tl-views.h"
#include "ui/tl-widgets.h"

static const TlOptionChoice rules[] = { { N_ ("Live at the End"), "live" },
                                        { N_ ("All Blocks"), "all" },
                                        { NULL } };

static const TlOptionChoice groupings[] = {
  { N_ ("By Tag"), "tag" },           { N_ ("By Asset"), "asset" },
  { N_ ("By Class"), "class" },       { N_ ("By Package"), "package" },
  { N_ ("By Metadata"), "metadata" }, { N_ ("By Function"), "function" },
  { N_ ("By Thread"), "thread" },     { N_ ("By Heap"), "heap" },
  { N_ ("By Size"), "size" },         { NULL },
};

GtkWidget *
tl_blocks_view_new (TlSelection *selection, const char *report, GtkBox *controls)
{
  GtkWidget *view = tl_table_view_new (selection, report, controls);
  TlAnswer *answer = tl_table_view_get_answer (view);

  tl_controls_add (controls, tl_option_menu_new (answer, TL_OPTION_RULE, _ ("Lifetime"), rules));
  if (tl_report_takes (tl_answer_get_report (answer), TL_OPTION_BY))
    tl_controls_add (controls, tl_option_menu_new (answer, TL_OPTION_BY, _ ("Grouping"), groupings));
  return view;
}

GtkWidget *
tl_metadata_view_new (TlSelection *selection, const char *report, GtkBox *controls)
{
  GtkWidget *types = tl_table_view_new (selection, "metadata-types", NULL);

  gtk_widget_set_size_request (types, 380, -1);
  return tl_split_new (types, tl_table_view_new (selection, report, controls), FALSE);
}
