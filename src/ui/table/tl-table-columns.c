/* The table's columns: their cells, and sorting by their headings. */

#include <glib/gi18n.h>

#include "ui/table/tl-table-view-private.h"

#define INDENT 14
#define DEEPEST_INDENT 40
#define SHORTEST_TOOLTIP 30

static const TlColumnSpec *
get_spec (GtkListItemFactory *factory)
{
  return g_object_get_data (G_OBJECT (factory), "spec");
}

static guint
get_index (TlTableView *self, const TlColumnSpec *column)
{
  return column - tl_live_report_get_report (self->live)->schema.columns;
}

static void
fill_expander (TlTableView *self, GtkWidget *arrow, guint position)
{
  int depth = tl_schema_find_flag (self->table->schema, TL_COLUMN_DEPTH);
  g_auto (TlRow) row = { 0 };

  tl_table_get_row (self->table, position, &row);
  gtk_widget_set_visible (arrow, !tl_table_omits_column (self->table, depth));
  gtk_widget_set_margin_start (arrow, INDENT * (int) MIN (row.cells[depth].natural, DEEPEST_INDENT));
  gtk_image_set_from_icon_name (GTK_IMAGE (arrow),
                                self->table->folds[position] == TL_FOLD_OPEN     ? "pan-down-symbolic"
                                : self->table->folds[position] == TL_FOLD_CLOSED ? "pan-end-symbolic"
                                                                                 : NULL);
}

/* A path is told by its end, and a C++ function by its start. */
static GtkInscriptionOverflow
choose_overflow (const char *name)
{
  return *name == '/' ? GTK_INSCRIPTION_OVERFLOW_ELLIPSIZE_START
         : strstr (name, "::") != NULL || strstr (name, "…") != NULL
             ? GTK_INSCRIPTION_OVERFLOW_ELLIPSIZE_END
             : GTK_INSCRIPTION_OVERFLOW_ELLIPSIZE_MIDDLE;
}

static void
fill_cell (gpointer cell, gpointer column, gpointer data)
{
  TlTableView *self = data;
  GtkWidget *child = gtk_list_item_get_child (cell);
  guint position = gtk_list_item_get_position (cell);
  const TlColumnSpec *spec = column;
  g_autofree char *text = NULL;

  if (self->table == NULL || position >= tl_table_get_n_rows (self->table))
    return;

  if (GTK_IS_BOX (child))
    {
      fill_expander (self, gtk_widget_get_first_child (child), position);
      child = gtk_widget_get_last_child (child);
    }
  text = tl_table_dup_text (self->table, position, get_index (self, column));
  if (*text == '\0' && spec->flags & TL_COLUMN_KEY && spec->flags & TL_COLUMN_NAME)
    {
      g_free (text);
      text = g_strdup (_ ("(none)"));
    }
  gtk_inscription_set_text (GTK_INSCRIPTION (child), text);
  if (spec->flags & TL_COLUMN_NAME)
    gtk_inscription_set_text_overflow (GTK_INSCRIPTION (child), choose_overflow (text));
  if (spec->flags & (TL_COLUMN_NAME | TL_COLUMN_PROSE))
    gtk_widget_set_tooltip_text (child, strlen (text) > SHORTEST_TOOLTIP ? text : NULL);
}

void
tl_table_view_fill_cells (TlTableView *self)
{
  GListModel *columns = gtk_column_view_get_columns (self->view);

  for (guint i = 0; self->table != NULL && i < g_list_model_get_n_items (columns); i++)
    {
      g_autoptr (GtkColumnViewColumn) column = g_list_model_get_item (columns, i);

      gtk_column_view_column_set_visible (
          column, !tl_table_omits_column (
                      self->table, get_index (self, get_spec (gtk_column_view_column_get_factory (column)))));
    }
  g_hash_table_foreach (self->cells, fill_cell, self);
}

static void
on_arrow_pressed (GtkGesture *gesture, int n_presses, double x, double y, GtkListItem *cell)
{
  GtkWidget *arrow = gtk_event_controller_get_widget (GTK_EVENT_CONTROLLER (gesture));

  gtk_gesture_set_state (gesture, GTK_EVENT_SEQUENCE_CLAIMED);
  tl_live_report_toggle_fold (
      tl_table_view_get_live_report (gtk_widget_get_ancestor (arrow, TL_TYPE_TABLE_VIEW)),
      gtk_list_item_get_position (cell));
}

static GtkWidget *
add_expander (GtkListItem *cell, GtkWidget *text)
{
  GtkWidget *box = gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 4);
  GtkWidget *arrow = g_object_new (GTK_TYPE_IMAGE, "accessible-role", GTK_ACCESSIBLE_ROLE_PRESENTATION, NULL);
  GtkGesture *click = gtk_gesture_click_new ();

  g_signal_connect_object (click, "pressed", G_CALLBACK (on_arrow_pressed), cell, 0);
  gtk_widget_add_controller (arrow, GTK_EVENT_CONTROLLER (click));
  gtk_widget_set_hexpand (text, TRUE);
  gtk_box_append (GTK_BOX (box), arrow);
  gtk_box_append (GTK_BOX (box), text);
  return box;
}

/* Cells have a size of their own, so that new text costs no new layout of the table. */
static void
on_setup (GtkListItemFactory *factory, GtkListItem *cell, TlTableView *self)
{
  static const guint widths[] = { [TL_UNIT_TEXT] = 10, [TL_UNIT_BOOLEAN] = 4,  [TL_UNIT_PLAIN] = 7,
                                  [TL_UNIT_COUNT] = 9, [TL_UNIT_BYTES] = 9,    [TL_UNIT_DURATION] = 8,
                                  [TL_UNIT_TIME] = 12, [TL_UNIT_ADDRESS] = 16, [TL_UNIT_PERCENT] = 6 };
  const TlColumnSpec *column = get_spec (factory);
  gboolean is_numeric = tl_unit_is_numeric (column->unit), is_name = column->flags & TL_COLUMN_NAME;
  GtkWidget *text = gtk_inscription_new (NULL);

  /* An inscription that is mirrored still aligns Latin text to the left. */
  gtk_widget_set_direction (text, GTK_TEXT_DIR_LTR);
  g_object_set (text, "xalign",
                is_numeric != (gtk_widget_get_default_direction () == GTK_TEXT_DIR_RTL) ? 1.0f : 0.0f,
                "text-overflow",
                column->flags & TL_COLUMN_PROSE ? GTK_INSCRIPTION_OVERFLOW_ELLIPSIZE_END
                                                : GTK_INSCRIPTION_OVERFLOW_ELLIPSIZE_MIDDLE,
                "min-chars",
                column->flags & TL_COLUMN_PROSE ? 62
                : is_name                       ? 16
                                                : widths[column->unit],
                "nat-chars",
                is_name                                                   ? 36
                : column->flags & TL_COLUMN_PROSE                         ? 64
                : !is_numeric                                             ? 18
                : column->unit == TL_UNIT_PLAIN && column[1].name == NULL ? 20
                                                                          : 0,
                "valign", GTK_ALIGN_CENTER, NULL);
  if (is_numeric)
    gtk_widget_add_css_class (text, "numeric");
  gtk_list_item_set_child (cell, is_name && tl_live_report_get_arrangement (self->live)->as_outline
                                     ? add_expander (cell, text)
                                     : text);
}

static void
on_bind (GtkListItemFactory *factory, GtkListItem *cell, TlTableView *self)
{
  g_hash_table_insert (self->cells, cell, (gpointer) get_spec (factory));
  fill_cell (cell, (gpointer) get_spec (factory), self);
}

static void
on_unbind (GtkListItemFactory *factory, GtkListItem *cell, TlTableView *self)
{
  g_hash_table_remove (self->cells, cell);
}

/* GTK 4.8 cannot be asked which column sorts. So its sorter is run on two stand-ins, and each column's own
 * sorter notes its column in the first if it is asked before the others. */
static int
note_column (gconstpointer a, gconstpointer b, gpointer column)
{
  g_object_set_data ((GObject *) a, "column", column);
  return -1;
}

static void
on_sorted (TlTableView *self, GtkSorterChange change, GtkSorter *sorter)
{
  g_autoptr (GObject) first = g_object_new (G_TYPE_OBJECT, NULL);
  g_autoptr (GObject) second = g_object_new (G_TYPE_OBJECT, NULL);
  gboolean descending = gtk_sorter_compare (sorter, first, second) == GTK_ORDERING_LARGER;
  GtkColumnViewColumn *column = g_object_get_data (first, "column");
  const TlColumnSpec *spec = column != NULL ? get_spec (gtk_column_view_column_get_factory (column)) : NULL;
  int index = spec != NULL ? (int) get_index (self, spec) : -1;
  gboolean is_new = index != tl_live_report_get_arrangement (self->live)->sort_column;

  tl_live_report_set_sort (self->live, index, descending);
  gtk_adjustment_set_value (gtk_scrollable_get_vadjustment (GTK_SCROLLABLE (self->view)), 0);

  /* Of amounts, the largest are wanted first. */
  if (spec != NULL && is_new && !descending
      && ((spec->unit >= TL_UNIT_COUNT && spec->unit <= TL_UNIT_DURATION) || spec->unit == TL_UNIT_PERCENT))
    gtk_column_view_sort_by_column (self->view, column, GTK_SORT_DESCENDING);
}

/* A column has no property for this. */
static void
align_last_heading (TlTableView *self)
{
  GtkWidget *heading = gtk_widget_get_last_child (gtk_widget_get_first_child (GTK_WIDGET (self->view)));

  gtk_widget_set_halign (gtk_widget_get_first_child (heading), GTK_ALIGN_END);
}

static void
add_column (TlTableView *self, const TlColumnSpec *spec)
{
  const TlArrangement *arrangement = tl_live_report_get_arrangement (self->live);
  GtkListItemFactory *factory = gtk_signal_list_item_factory_new ();
  g_autoptr (GtkColumnViewColumn) column = gtk_column_view_column_new (_ (spec->title), factory);
  g_autoptr (GtkSorter) sorter = GTK_SORTER (gtk_custom_sorter_new (note_column, column, NULL));

  g_object_set_data (G_OBJECT (factory), "spec", (gpointer) spec);
  g_signal_connect_object (factory, "setup", G_CALLBACK (on_setup), self, 0);
  g_signal_connect_object (factory, "bind", G_CALLBACK (on_bind), self, 0);
  g_signal_connect_object (factory, "unbind", G_CALLBACK (on_unbind), self, 0);
  g_object_set (column, "sorter", sorter, "resizable", TRUE, "expand",
                (spec->flags & (TL_COLUMN_NAME | TL_COLUMN_PROSE)) != 0, NULL);
  gtk_column_view_append_column (self->view, column);
  if (tl_unit_is_numeric (spec->unit))
    align_last_heading (self);
  if ((int) get_index (self, spec) == arrangement->sort_column)
    gtk_column_view_sort_by_column (self->view, column,
                                    arrangement->descending ? GTK_SORT_DESCENDING : GTK_SORT_ASCENDING);
}

void
tl_table_view_add_columns (TlTableView *self)
{
  for (const TlColumnSpec *spec = tl_live_report_get_report (self->live)->schema.columns; spec->name != NULL;
       spec++)
    if (!(spec->flags & TL_COLUMN_MINOR))
      add_column (self, spec);

  g_signal_connect_object (gtk_column_view_get_sorter (self->view), "changed", G_CALLBACK (on_sorted), self,
                           G_CONNECT_SWAPPED);
}
