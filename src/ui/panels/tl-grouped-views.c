/* Tables with a choice of grouping: tasks, packages, IoStore requests and GPU operators. */

#include <glib/gi18n.h>

#include "ui/panels/tl-option-menu.h"
#include "ui/panels/tl-views.h"
#include "ui/table/tl-table-view.h"
#include "ui/widgets/tl-widgets.h"

static GtkWidget *
make_view (TlSelection *selection, const char *report, GtkBox *controls, const TlOptionChoice *groupings)
{
  GtkWidget *table = tl_table_view_new (selection, report, controls);

  tl_controls_add (controls, tl_option_menu_new (tl_table_view_get_live_report (table), TL_OPTION_BY,
                                                 _ ("Grouping"), groupings));
  return table;
}

GtkWidget *
tl_task_groups_view_new (TlSelection *selection, const char *report, GtkBox *controls)
{
  static const TlOptionChoice groupings[] = { { N_ ("By Name"), NULL },
                                              { N_ ("By Thread"), "thread,name" },
                                              { NULL } };

  return make_view (selection, report, controls, groupings);
}

GtkWidget *
tl_packages_view_new (TlSelection *selection, const char *report, GtkBox *controls)
{
  static const TlOptionChoice groupings[] = {
    { N_ ("By Package"), NULL },
    { N_ ("By Class"), "class,package" },
    { N_ ("By Request Group"), "group,package" },
    { N_ ("By Step"), "step,package" },
    { N_ ("By Thread"), "thread,package" },
    { NULL },
  };

  return make_view (selection, report, controls, groupings);
}

GtkWidget *
tl_io_groups_view_new (TlSelection *selection, const char *report, GtkBox *controls)
{
  static const TlOptionChoice groupings[] = {
    { N_ ("By Package"), NULL },
    { N_ ("By Chunk Type"), "chunk-type,package" },
    { N_ ("By Backend"), "backend,package" },
    { NULL },
  };

  return make_view (selection, report, controls, groupings);
}

GtkWidget *
tl_gpu_operators_view_new (TlSelection *selection, const char *report, GtkBox *controls)
{
  static const TlOptionChoice groupings[] = {
    { N_ ("By Operator"), NULL },
    { N_ ("By Operator and Kernel"), "operator,kernel" },
    { N_ ("By Module"), "module,operator" },
    { N_ ("By Annotation"), "annotation,operator" },
    { NULL },
  };

  return make_view (selection, report, controls, groupings);
}
