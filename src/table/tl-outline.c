#include "table/tl-outline.h"

#include "base/system/tl-pages.h"

guint32 *
tl_outline_find_parents (const TlTable *source)
{
  int column = tl_schema_find_flag (source->schema, TL_COLUMN_DEPTH);
  guint32 *parents = tl_pages_new (guint32, source->items.len);
  g_autoptr (GArray) path = g_array_new (FALSE, FALSE, sizeof (guint32));
  g_auto (TlRow) row = { 0 };

  for (guint32 i = 0; i < source->items.len; i++)
    {
      tl_table_get_row (source, i, &row);
      g_array_set_size (path, row.cells[column].natural);
      parents[i] = path->len > 0 ? g_array_index (path, guint32, path->len - 1) + 1 : 0;
      g_array_append_val (path, i);
    }

  return parents;
}

void
tl_outline_keep_ancestors (TlTable *table, const guint32 *parents)
{
  tl_autopages guint8 *is_kept = tl_pages_new (guint8, table->source->items.len);

  for (guint32 i = 0; i < table->n_matching; i++)
    for (guint32 number = table->order[i] + 1; number != 0 && !is_kept[number - 1];
         number = parents[number - 1])
      is_kept[number - 1] = TRUE;

  table->n_matching = 0;
  for (guint32 i = 0; i < table->source->items.len; i++)
    if (is_kept[i])
      table->order[table->n_matching++] = i;
}

void
tl_outline_nest (TlTable *table, const guint32 *parents, gboolean unfolds_all, const GArray *toggled)
{
  guint32 n_rows = table->source->items.len;
  /* These are indexed by row plus one, and hold the same. 0 is the root, or none. */
  tl_autopages guint32 *first_child = tl_pages_new (guint32, n_rows + 1);
  tl_autopages guint32 *next = tl_pages_new (guint32, n_rows + 1);
  tl_autopages guint8 *is_unfolded = tl_pages_new (guint8, n_rows + 1);

  for (guint32 i = table->n_matching; i-- > 0;)
    {
      next[table->order[i] + 1] = first_child[parents[table->order[i]]];
      first_child[parents[table->order[i]]] = table->order[i] + 1;
    }

  for (guint32 i = 0; i < n_rows && (unfolds_all || parents[i] == i); i++)
    is_unfolded[i + 1] = TRUE;
  for (guint i = 0; toggled != NULL && i < toggled->len; i++)
    is_unfolded[g_array_index (toggled, guint32, i) + 1] ^= TRUE;

  table->folds = tl_pages_new (guint8, table->n_matching);
  table->n_matching = 0;
  for (guint32 number = first_child[0]; number != 0;)
    {
      TlFold fold = first_child[number] == 0 ? TL_FOLD_NONE
                    : is_unfolded[number]    ? TL_FOLD_OPEN
                                             : TL_FOLD_CLOSED;

      table->folds[table->n_matching] = fold;
      table->order[table->n_matching++] = number - 1;

      while (fold != TL_FOLD_OPEN && number != 0 && next[number] == 0)
        number = parents[number - 1];
      number = fold == TL_FOLD_OPEN ? first_child[number] : next[number];
    }
}
