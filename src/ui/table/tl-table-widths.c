/* Sizes the table's columns by their contents, and keeps the row of totals in line with them. */

#include <glib/gi18n.h>

#include "ui/table/tl-table-view-private.h"

#define MEASURED_ROWS 48
#define CELL_PADDING 14
#define SORT_ARROW 16
#define EXPANDER_WIDTH 20

/* Columns of text share what the numbers leave. */
#define NARROWEST_TEXT 110
#define NARROWEST_NAME 170
#define WIDEST_TEXT 900
#define NARROWEST_BAR 110

static int
measure_text (PangoLayout *layout, const char *text)
{
  int width;

  pango_layout_set_text (layout, text, -1);
  pango_layout_get_pixel_size (layout, &width, NULL);
  return width;
}

static char *
dup_total (TlTableView *self, guint index)
{
  return self->table->totals != NULL
             ? tl_cell_to_string (self->table->totals[index], self->table->schema->columns[index].unit)
             : g_strdup ("");
}

/* Only the text with the most characters is laid out, of the first rows and some that are spread over the
 * rest. */
static int
measure_column (TlTableView *self, PangoLayout *layout, const TlShownColumn *shown)
{
  const TlTable *table = self->table;
  guint32 n_rows = tl_table_get_n_rows (table);
  int depth_column = shown->spec->flags & TL_COLUMN_NAME && table->folds != NULL
                         ? tl_schema_find_flag (table->schema, TL_COLUMN_DEPTH)
                         : -1;
  g_autofree char *longest = dup_total (self, shown->index);
  g_auto (TlRow) row = { 0 };
  int width, indent = 0;

  for (guint32 i = 0; i < MIN (n_rows, MEASURED_ROWS); i++)
    {
      guint32 position =
          n_rows <= MEASURED_ROWS || i < MEASURED_ROWS / 2
              ? i
              : (guint32) ((guint64) (n_rows - 1) * (i + 1 - MEASURED_ROWS / 2) / (MEASURED_ROWS / 2));
      char *text = tl_table_view_dup_cell (self, position, shown->index);

      if (depth_column >= 0)
        indent = MAX (indent,
                      EXPANDER_WIDTH
                          + TL_TABLE_INDENT
                                * (int) MIN (tl_table_get_cell (table, position, depth_column, &row).natural,
                                             TL_DEEPEST_INDENT));
      if (g_utf8_strlen (text, -1) > g_utf8_strlen (longest, -1))
        {
          g_free (longest);
          longest = g_steal_pointer (&text);
        }
      g_free (text);
    }

  /* Another text of that length may have wider letters. */
  width = MIN (measure_text (layout, longest) * 11 / 10, WIDEST_TEXT) + indent;
  width = MAX (width, measure_text (layout, _ (shown->spec->title))
                          + (tl_live_report_get_arrangement (self->live)->sort_column == (int) shown->index
                                 ? SORT_ARROW
                                 : 0));
  return MAX (width + CELL_PADDING,
              table->bar_scale > 0 && table->bar_column == (int) shown->index ? NARROWEST_BAR : 0);
}

static int
limit_width (const TlShownColumn *shown, int natural, int limit)
{
  if (shown->spec->unit != TL_UNIT_TEXT || shown->is_resized)
    return natural;

  return MIN (natural, shown->spec->flags & (TL_COLUMN_NAME | TL_COLUMN_PROSE)
                           ? MAX (limit * (shown->spec->flags & TL_COLUMN_PROSE ? 3 : 2), NARROWEST_NAME)
                           : MAX (limit, NARROWEST_TEXT));
}

static GPtrArray *
list_visible (TlTableView *self)
{
  GListModel *all = gtk_column_view_get_columns (self->view);
  GPtrArray *visible = g_ptr_array_new ();

  for (guint i = 0; i < g_list_model_get_n_items (all); i++)
    {
      g_autoptr (GtkColumnViewColumn) column = g_list_model_get_item (all, i);

      if (gtk_column_view_column_get_visible (column))
        g_ptr_array_add (visible, column);
    }

  return visible;
}

static void
fill_totals (TlTableView *self, const GPtrArray *columns)
{
  GtkWidget *row = gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 0);
  gboolean has_title = FALSE;

  for (guint i = 0; self->table->totals != NULL && i < columns->len; i++)
    {
      const TlShownColumn *shown = tl_column_get_shown (columns->pdata[i]);
      gboolean is_title = !has_title && shown->spec->unit == TL_UNIT_TEXT;
      g_autofree char *text = is_title ? g_strdup (_ ("Total")) : dup_total (self, shown->index);
      GtkWidget *cell = g_object_new (GTK_TYPE_INSCRIPTION, "text", text, "xalign", is_title ? 0.0f : 1.0f,
                                      "min-chars", 1, NULL);

      has_title |= is_title;
      g_object_bind_property (columns->pdata[i], "fixed-width", cell, "width-request", G_BINDING_SYNC_CREATE);
      gtk_box_append (GTK_BOX (row), cell);
    }

  gtk_scrolled_window_set_child (GTK_SCROLLED_WINDOW (self->totals), row);
  gtk_widget_set_visible (self->totals, self->table->totals != NULL && tl_table_get_n_rows (self->table) > 1);
}

static gboolean
fit (gpointer data)
{
  TlTableView *self = data;
  g_autoptr (GPtrArray) columns = list_visible (self);
  g_autoptr (PangoLayout) layout = gtk_widget_create_pango_layout (GTK_WIDGET (self->view), NULL);
  g_autoptr (PangoAttrList) attributes = pango_attr_list_new ();
  int natural[TL_MAX_COLUMNS], limit = WIDEST_TEXT,
                               room = gtk_widget_get_width (GTK_WIDGET (self->view)) - CELL_PADDING;

  pango_attr_list_insert (attributes, pango_attr_font_features_new ("tnum"));
  pango_layout_set_attributes (layout, attributes);
  self->sizing = 0;
  if (self->table == NULL)
    return G_SOURCE_REMOVE;

  for (guint i = 0; i < columns->len; i++)
    {
      TlShownColumn *shown = tl_column_get_shown (columns->pdata[i]);
      int width = gtk_column_view_column_get_fixed_width (columns->pdata[i]);

      shown->is_resized |= width != shown->width;
      natural[i] = shown->is_resized ? width : measure_column (self, layout, shown);
    }

  for (int sum = G_MAXINT; sum > room && limit > 0;)
    {
      sum = 0;
      limit -= 2;
      for (guint i = 0; i < columns->len; i++)
        sum += limit_width (tl_column_get_shown (columns->pdata[i]), natural[i], limit);
    }

  for (guint i = 0; i < columns->len; i++)
    {
      TlShownColumn *shown = tl_column_get_shown (columns->pdata[i]);

      shown->width = limit_width (shown, natural[i], limit);
      gtk_column_view_column_set_fixed_width (columns->pdata[i], shown->width);
    }

  fill_totals (self, columns);
  return G_SOURCE_REMOVE;
}

void
tl_table_view_fit_columns (TlTableView *self)
{
  if (self->sizing == 0)
    self->sizing = g_idle_add_full (G_PRIORITY_HIGH_IDLE, fit, g_object_ref (self), g_object_unref);
}

GtkWidget *
tl_table_view_make_totals (TlTableView *self)
{
  GtkAdjustment *across = gtk_scrollable_get_hadjustment (GTK_SCROLLABLE (self->view));
  GtkWidget *totals =
      g_object_new (GTK_TYPE_SCROLLED_WINDOW, "hscrollbar-policy", GTK_POLICY_EXTERNAL, "vscrollbar-policy",
                    GTK_POLICY_NEVER, "visible", FALSE, "focusable", FALSE, "css-classes",
                    (const char *[]){ "totals", "numeric", NULL }, NULL);

  g_object_bind_property (across, "value", gtk_scrolled_window_get_hadjustment (GTK_SCROLLED_WINDOW (totals)),
                          "value", G_BINDING_DEFAULT);
  g_signal_connect_object (across, "notify::page-size", G_CALLBACK (tl_table_view_fit_columns), self,
                           G_CONNECT_SWAPPED);
  return totals;
}
