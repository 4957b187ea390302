/* The metadata stacks as a tree or in groups, and beside them the work that was done for the selected value.
 */

#include <glib/gi18n.h>

#include "model/tl-arguments.h"
#include "model/tl-files.h"
#include "model/tl-memory.h"
#include "model/tl-metadata.h"
#include "ui/panels/tl-option-menu.h"
#include "ui/panels/tl-side-pane.h"
#include "ui/panels/tl-views.h"
#include "ui/table/tl-table-view.h"
#include "ui/widgets/tl-widgets.h"

static const TlOptionChoice groupings[] = { { N_ ("Stacks"), NULL }, { NULL } };

static void
list_fields (GtkWidget *menu, const TlSnapshot *snapshot)
{
  for (guint32 type = 0; type < snapshot->metadata_types.len; type++)
    {
      g_autoptr (GArray) fields = tl_trace_list_arguments (
          snapshot->trace, tl_trace_get_metadata_type (snapshot->trace, type)->schema);

      for (guint i = 0; i < fields->len; i++)
        {
          g_autofree char *title = g_strdup_printf (_ ("By %s"), g_array_index (fields, TlField, i).name);
          g_autofree char *value = g_strconcat ("field:", g_array_index (fields, TlField, i).name, NULL);

          tl_choice_menu_add (menu, title, value);
        }
    }
}

static void
add_grouped_page (TlSidePane *pane, TlSelection *selection, const char *report, const char *const *columns,
                  const char *title)
{
  GtkWidget *view = tl_table_view_new_with_columns (selection, report, NULL, columns);
  TlLiveReport *live = tl_table_view_get_live_report (view);

  tl_live_report_set_option (live, TL_OPTION_BY, "function,line");
  if (tl_report_takes (tl_live_report_get_report (live), TL_OPTION_RULE))
    {
      tl_live_report_set_option (live, TL_OPTION_RULE, "all");
      tl_live_report_set_option (live, TL_OPTION_AT, NULL);
      tl_live_report_set_option (live, TL_OPTION_HEAP, NULL);
    }
  tl_side_pane_add_page (pane, view, live);
  tl_side_pane_set_page_title (pane, title);
}

GtkWidget *
tl_metadata_view_new (TlSelection *selection, const char *report, GtkBox *controls)
{
  static const char *const columns[] = {
    "value", "type", "bytes", "live_bytes", "read_bytes", "file_ns", NULL
  };
  const TlSnapshot *snapshot = tl_selection_get_snapshot (selection);
  GtkWidget *table = tl_table_view_new_with_columns (selection, report, controls, columns);
  GtkWidget *menu =
      tl_option_menu_new (tl_table_view_get_live_report (table), TL_OPTION_BY, _ ("Grouping"), groupings);
  TlSidePane *pane = tl_side_pane_new (selection, TL_OPTION_METADATA, TL_REFERS_TO_METADATA,
                                       _ ("Select a value to see its file operations and allocations"));

  tl_choice_menu_follow (menu, selection, list_fields);
  tl_controls_add (controls, menu);
  if (tl_snapshot_has_file_ops (snapshot) || !snapshot->is_complete)
    tl_side_pane_add_file_ops (pane);
  if (snapshot->has_file_callstacks)
    add_grouped_page (pane, selection, "file-groups",
                      (const char *const[]){ "name", "reads", "read_bytes", "busy_ns", NULL }, _ ("Readers"));
  add_grouped_page (pane, selection, "allocations", NULL, _ ("Allocations"));
  return tl_split_new (table, GTK_WIDGET (pane), TRUE);
}
