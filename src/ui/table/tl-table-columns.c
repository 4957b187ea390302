/* The table's columns: their cells, and sorting by their headings. */

#include <glib/gi18n.h>
#include <math.h>

#include "base/text/tl-names.h"
#include "base/text/tl-text.h"
#include "ui/table/tl-table-view-private.h"
#include "ui/widgets/tl-widgets.h"

#define SHORTEST_TOOLTIP 30
#define TOOLTIP_WIDTH 80
#define LONGEST_CELL 1000
#define N_BAR_STEPS 20

/* Short names are told apart among this many rows. */
#define MOST_COMPARED_NAMES 1000

static TlShownColumn *
get_shown (GtkListItemFactory *factory)
{
  return g_object_get_data (G_OBJECT (factory), "shown");
}

TlShownColumn *
tl_column_get_shown (gpointer column)
{
  return get_shown (gtk_column_view_column_get_factory (column));
}

static void
fill_expander (TlTableView *self, GtkWidget *arrow, guint position)
{
  int depth = tl_schema_find_flag (self->table->schema, TL_COLUMN_DEPTH);
  g_auto (TlRow) row = { 0 };

  tl_table_get_row (self->table, position, &row);
  gtk_widget_set_visible (arrow, !tl_table_omits_column (self->table, depth));
  gtk_widget_set_margin_start (arrow,
                               TL_TABLE_INDENT * (int) MIN (row.cells[depth].natural, TL_DEEPEST_INDENT));
  gtk_image_set_from_icon_name (GTK_IMAGE (arrow),
                                self->table->folds[position] == TL_FOLD_OPEN     ? "pan-down-symbolic"
                                : self->table->folds[position] == TL_FOLD_CLOSED ? "pan-end-symbolic"
                                                                                 : NULL);
}

/* A path and a qualified function are told by their ends. */
static GtkInscriptionOverflow
choose_overflow (const char *name)
{
  const char *separator = strpbrk (name, "/\\");
  /* A sentence or a command that mentions a path has a space before it. */
  gboolean is_path =
      separator != NULL && memchr (name, ' ', separator - name) == NULL && strchr (name, '=') == NULL;

  return is_path || strstr (name, "::") != NULL ? GTK_INSCRIPTION_OVERFLOW_ELLIPSIZE_START
                                                : GTK_INSCRIPTION_OVERFLOW_ELLIPSIZE_END;
}

char *
tl_table_view_dup_cell (TlTableView *self, guint32 position, guint index)
{
  const TlColumnSpec *spec = &self->table->schema->columns[index];
  g_auto (TlRow) row = { 0 };
  TlCell cell = tl_table_get_cell (self->table, position, index, &row);
  g_autofree char *brief = NULL;
  const char *distinct;

  if ((cell.kind == TL_CELL_NULL || (tl_cell_is_text (cell) && *cell.text == '\0'))
      && spec->flags & TL_COLUMN_KEY && spec->flags & TL_COLUMN_NAME)
    return g_strdup (_ ("(none)"));
  /* Six digits of a real number are enough to read. Export has them all. */
  if (cell.kind == TL_CELL_REAL && spec->unit == TL_UNIT_PLAIN)
    return g_strdup_printf (fabs (cell.real) >= 1e5 && fabs (cell.real) < 1e15 ? "%'.0f" : "%.6g", cell.real);
  if (!tl_cell_is_text (cell))
    return tl_cell_to_string (cell, spec->unit);
  if (spec->flags & TL_COLUMN_PROSE)
    return tl_text_dup_excerpt (cell.text, LONGEST_CELL);

  distinct = g_hash_table_lookup (self->short_names, cell.text);
  brief = distinct != NULL ? g_strdup (distinct) : tl_name_shorten (cell.text);
  return tl_text_dup_excerpt (brief, LONGEST_CELL);
}

/* A bar is a class of the style sheet, which costs no widget. */
static void
style_cell (TlTableView *self, GtkWidget *text, const TlShownColumn *shown, TlCell cell)
{
  static const char *const tones[] = { [TL_TONE_GOOD] = "success",
                                       [TL_TONE_WARNING] = "warning",
                                       [TL_TONE_BAD] = "error",
                                       [TL_TONE_QUIET] = "dim-label" };
  const TlTable *table = self->table;
  double share = table->bar_scale > 0 && table->bar_column == (int) shown->index
                     ? fabs (tl_cell_to_double (cell)) / table->bar_scale
                     : 0;
  g_auto (GStrv) before = gtk_widget_get_css_classes (text);
  const char *classes[4] = { NULL };
  guint n_classes = 0, n_kept = 0;
  char bar[sizeof "bar-100"];

  g_snprintf (bar, sizeof bar, "bar-%d", (int) lround (MIN (share, 1) * N_BAR_STEPS));
  if (tl_unit_is_numeric (shown->spec->unit))
    classes[n_classes++] = "numeric";
  if (share > 0)
    classes[n_classes++] = bar;
  if (shown->spec->get_tone != NULL && tones[shown->spec->get_tone (cell)] != NULL)
    classes[n_classes++] = tones[shown->spec->get_tone (cell)];

  while (n_kept < n_classes && g_strv_contains ((const char *const *) before, classes[n_kept]))
    n_kept++;
  if (n_kept < n_classes || g_strv_length (before) != n_classes)
    gtk_widget_set_css_classes (text, classes);
}

static void
fill_cell (gpointer item, gpointer column, gpointer data)
{
  TlTableView *self = data;
  const TlShownColumn *shown = column;
  GtkWidget *child = gtk_list_item_get_child (item);
  guint position = gtk_list_item_get_position (item);
  g_autofree char *text = NULL;

  g_auto (TlRow) row = { 0 };

  if (self->table == NULL || position >= tl_table_get_n_rows (self->table))
    return;

  if (GTK_IS_BOX (child))
    {
      fill_expander (self, gtk_widget_get_first_child (child), position);
      child = gtk_widget_get_last_child (child);
    }

  text = tl_table_view_dup_cell (self, position, shown->index);
  gtk_inscription_set_text (GTK_INSCRIPTION (child), text);
  if (shown->spec->unit != TL_UNIT_TEXT || shown->spec->get_tone != NULL)
    style_cell (self, child, shown, tl_table_get_cell (self->table, position, shown->index, &row));
  if (shown->spec->unit == TL_UNIT_TEXT && !(shown->spec->flags & TL_COLUMN_PROSE))
    gtk_inscription_set_text_overflow (GTK_INSCRIPTION (child), choose_overflow (text));
}

static void
tell_names_apart (TlTableView *self)
{
  int column = tl_schema_find_flag (self->table->schema, TL_COLUMN_NAME);
  g_autoptr (GPtrArray) names = g_ptr_array_new_with_free_func (g_free);
  g_auto (TlRow) row = { 0 };

  for (guint32 i = 0; column >= 0 && i < MIN (tl_table_get_n_rows (self->table), MOST_COMPARED_NAMES); i++)
    {
      TlCell cell = tl_table_get_cell (self->table, i, column, &row);

      if (tl_cell_is_text (cell))
        g_ptr_array_add (names, g_strdup (cell.text));
    }

  g_clear_pointer (&self->short_names, g_hash_table_unref);
  self->short_names = tl_names_tell_apart (names);
}

void
tl_table_view_fill_cells (TlTableView *self)
{
  GListModel *columns = gtk_column_view_get_columns (self->view);

  if (self->table != NULL)
    tell_names_apart (self);
  for (guint i = 0; self->table != NULL && i < g_list_model_get_n_items (columns); i++)
    {
      g_autoptr (GtkColumnViewColumn) column = g_list_model_get_item (columns, i);
      const TlShownColumn *shown = tl_column_get_shown (column);

      if (tl_live_report_get_report (self->live)->names_columns)
        gtk_column_view_column_set_title (column, _ (self->table->schema->columns[shown->index].title));
      gtk_column_view_column_set_visible (column, !shown->is_hidden
                                                      && !tl_table_omits_column (self->table, shown->index));
    }

  g_hash_table_foreach (self->cells, fill_cell, self);
  tl_table_view_fit_columns (self);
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

/* Giving each cell its tooltip beforehand would cost several round trips to the X server for each. */
static gboolean
on_query_tooltip (GtkWidget *text, int x, int y, gboolean by_keyboard, GtkTooltip *tooltip, GtkListItem *item)
{
  TlTableView *self = TL_TABLE_VIEW (gtk_widget_get_ancestor (text, TL_TYPE_TABLE_VIEW));
  const TlShownColumn *shown = g_hash_table_lookup (self->cells, item);
  g_autofree char *whole = NULL;
  g_auto (TlRow) row = { 0 };
  GtkWidget *label;
  TlCell cell;

  if (shown == NULL || self->table == NULL
      || gtk_list_item_get_position (item) >= tl_table_get_n_rows (self->table))
    return FALSE;
  cell = tl_table_get_cell (self->table, gtk_list_item_get_position (item), shown->index, &row);
  if (!tl_cell_is_text (cell) || strlen (cell.text) <= SHORTEST_TOOLTIP)
    return FALSE;

  /* A tooltip's own label would not break a long name that has no spaces. */
  label = tl_label_new (whole = tl_text_dup_excerpt (cell.text, LONGEST_CELL), NULL);
  gtk_label_set_max_width_chars (GTK_LABEL (label), TOOLTIP_WIDTH);
  gtk_tooltip_set_custom (tooltip, label);
  return TRUE;
}

/* Cells have no width of their own, so that new text costs no new layout of the table. */
static void
on_setup (GtkListItemFactory *factory, GtkListItem *cell, TlTableView *self)
{
  const TlColumnSpec *spec = get_shown (factory)->spec;
  GtkWidget *text = gtk_inscription_new (NULL);

  /* An inscription that is mirrored still aligns Latin text to the left. */
  gtk_widget_set_direction (text, GTK_TEXT_DIR_LTR);
  g_object_set (text, "xalign",
                tl_unit_is_numeric (spec->unit) != (gtk_widget_get_default_direction () == GTK_TEXT_DIR_RTL)
                    ? 1.0f
                    : 0.0f,
                "text-overflow", GTK_INSCRIPTION_OVERFLOW_ELLIPSIZE_END, "min-chars", 1, "valign",
                GTK_ALIGN_CENTER, NULL);
  gtk_widget_set_has_tooltip (text, spec->unit == TL_UNIT_TEXT);
  g_signal_connect_object (text, "query-tooltip", G_CALLBACK (on_query_tooltip), cell, 0);
  gtk_list_item_set_child (cell, spec->flags & TL_COLUMN_NAME
                                         && tl_live_report_get_arrangement (self->live)->as_outline
                                     ? add_expander (cell, text)
                                     : text);
}

static void
on_bind (GtkListItemFactory *factory, GtkListItem *cell, TlTableView *self)
{
  g_hash_table_insert (self->cells, cell, get_shown (factory));
  fill_cell (cell, get_shown (factory), self);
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
  const TlColumnSpec *spec = column != NULL ? tl_column_get_shown (column)->spec : NULL;
  int index = column != NULL ? (int) tl_column_get_shown (column)->index : -1;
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
add_column (TlTableView *self, guint index)
{
  const TlColumnSpec *spec = &tl_live_report_get_report (self->live)->schema.columns[index];
  const TlArrangement *arrangement = tl_live_report_get_arrangement (self->live);
  GtkListItemFactory *factory = gtk_signal_list_item_factory_new ();
  g_autoptr (GtkColumnViewColumn) column = gtk_column_view_column_new (_ (spec->title), factory);
  g_autoptr (GtkSorter) sorter = GTK_SORTER (gtk_custom_sorter_new (note_column, column, NULL));

  g_object_set_data_full (G_OBJECT (factory), "shown",
                          g_memdup2 (&(TlShownColumn){ spec, index, .width = -1 }, sizeof (TlShownColumn)),
                          g_free);
  g_signal_connect_object (factory, "setup", G_CALLBACK (on_setup), self, 0);
  g_signal_connect_object (factory, "bind", G_CALLBACK (on_bind), self, 0);
  g_signal_connect_object (factory, "unbind", G_CALLBACK (on_unbind), self, 0);
  g_object_set (column, "sorter", sorter, "resizable", TRUE, NULL);
  gtk_column_view_append_column (self->view, column);
  if (tl_unit_is_numeric (spec->unit))
    align_last_heading (self);
  if ((int) index == arrangement->sort_column)
    gtk_column_view_sort_by_column (self->view, column,
                                    arrangement->descending ? GTK_SORT_DESCENDING : GTK_SORT_ASCENDING);
}

GtkColumnViewColumn *
tl_table_view_find_column (TlTableView *self, guint index)
{
  GListModel *columns = gtk_column_view_get_columns (self->view);

  for (guint i = 0; i < g_list_model_get_n_items (columns); i++)
    {
      g_autoptr (GtkColumnViewColumn) column = g_list_model_get_item (columns, i);

      if (tl_column_get_shown (column)->index == index)
        return column;
    }

  return NULL;
}

void
tl_table_view_show_column (TlTableView *self, guint index, gboolean is_shown)
{
  if (tl_table_view_find_column (self, index) == NULL)
    add_column (self, index);

  tl_column_get_shown (tl_table_view_find_column (self, index))->is_hidden = !is_shown;
  tl_table_view_fill_cells (self);
}

void
tl_table_view_add_columns (TlTableView *self, const char *const *names)
{
  const TlSchema *schema = &tl_live_report_get_report (self->live)->schema;

  for (guint i = 0; names != NULL && names[i] != NULL; i++)
    add_column (self, tl_schema_find_column (schema, names[i]));
  for (guint i = 0; names == NULL && schema->columns[i].name != NULL; i++)
    if (!(schema->columns[i].flags & TL_COLUMN_MINOR))
      add_column (self, i);

  g_signal_connect_object (gtk_column_view_get_sorter (self->view), "changed", G_CALLBACK (on_sorted), self,
                           G_CONNECT_SWAPPED);
}
