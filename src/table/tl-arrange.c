#include "table/tl-arrange.h"

#include <glib/gi18n.h>
#include <math.h>

#include "base/containers/tl-sort.h"
#include "base/system/tl-pages.h"
#include "base/text/tl-error.h"
#include "base/text/tl-pattern.h"
#include "table/tl-outline.h"

/* A longer listing gets no bars, since reading it all would delay it by seconds. */
#define MOST_MEASURED_ROWS 500000

gboolean
tl_arrangement_parse_sort (TlArrangement *self, const TlSchema *schema, const char *text, GError **error)
{
  g_auto (GStrv) parts = g_strsplit (text != NULL ? text : "", ":", 2);
  const char *column = parts[0] != NULL ? parts[0] : "";
  const char *names[TL_MAX_COLUMNS + 1] = { NULL };
  static const char *const directions[] = { "asc", "desc", NULL };

  self->sort_column = tl_schema_find_column (schema, column);
  if (text == NULL)
    return TRUE;

  /* As text, a time's heading has no "_ns". */
  if (self->sort_column < 0)
    {
      g_autofree char *with_unit = g_strconcat (column, "_ns", NULL);

      self->sort_column = tl_schema_find_column (schema, with_unit);
    }
  if (self->sort_column < 0)
    {
      for (guint i = 0; schema->columns[i].name != NULL; i++)
        names[i] = schema->columns[i].name;
      tl_error_set_unknown (error, _ ("column"), column, names);
      return FALSE;
    }
  if (parts[1] != NULL && !g_strv_contains (directions, parts[1]))
    {
      tl_error_set_unknown (error, _ ("sort direction"), parts[1], directions);
      return FALSE;
    }

  self->descending = parts[1] != NULL ? g_str_equal (parts[1], "desc")
                                      : schema->columns[self->sort_column].unit != TL_UNIT_TEXT;
  return TRUE;
}

static gboolean
should_stop (guint32 index, GCancellable *cancellable)
{
  return index % 4096 == 0 && g_cancellable_is_cancelled (cancellable);
}

/* Long tables repeat few names, so each is matched once. */
typedef struct
{
  GPatternSpec *pattern;
  TlIdMap verdicts;
} Matcher;

static void
matcher_clear (Matcher *self)
{
  g_clear_pointer (&self->pattern, g_pattern_spec_free);
  tl_id_map_clear (&self->verdicts);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Matcher, matcher_clear)

static gboolean
matcher_accepts (Matcher *self, TlCell cell)
{
  enum
  {
    UNKNOWN,
    ACCEPTED,
    REJECTED
  };
  const char *text = tl_cell_is_text (cell) ? cell.text : NULL;
  guint32 verdict = cell.kind == TL_CELL_TEXT ? tl_id_map_lookup (&self->verdicts, (guintptr) text) : UNKNOWN;

  if (verdict == UNKNOWN)
    {
      verdict = tl_pattern_match (self->pattern, text) ? ACCEPTED : REJECTED;
      if (cell.kind == TL_CELL_TEXT)
        tl_id_map_insert (&self->verdicts, (guintptr) text, verdict);
    }

  return verdict == ACCEPTED;
}

static void
filter_rows (TlTable *self, const TlArrangement *arrangement, GCancellable *cancellable)
{
  g_auto (Matcher) match = { tl_pattern_new (arrangement->match) };
  g_auto (Matcher) filter = { tl_pattern_new_anywhere (arrangement->filter) };
  g_auto (TlRow) row = { 0 };
  int name_column = MAX (tl_schema_find_flag (self->schema, TL_COLUMN_NAME), 0);

  self->n_matching = 0;
  for (guint32 i = 0; i < self->source->items.len && !should_stop (i, cancellable); i++)
    {
      gboolean found = filter.pattern == NULL;

      if (!found)
        tl_table_get_row (self->source, i, &row);
      for (guint column = 0; column < self->n_columns && !found; column++)
        found = tl_cell_is_text (row.cells[column]) && matcher_accepts (&filter, row.cells[column]);
      if (found
          && (match.pattern == NULL
              || matcher_accepts (&match, tl_table_get_cell (self->source, i, name_column, &row))))
        self->order[self->n_matching++] = i;
    }
}

static guint32
intern_cell (TlPool *texts, TlIdMap *by_pointer, TlCell cell)
{
  guint32 id = cell.kind == TL_CELL_TEXT ? tl_id_map_lookup (by_pointer, (guintptr) cell.text) : 0;

  /* A column of a query can mix numbers and text. */
  if (!tl_cell_is_text (cell))
    {
      g_autofree char *spelled = tl_cell_to_string (cell, TL_UNIT_PLAIN);

      return tl_pool_add (texts, spelled, strlen (spelled));
    }

  if (id == 0)
    {
      id = tl_pool_add (texts, cell.text, strlen (cell.text));
      if (cell.kind == TL_CELL_TEXT)
        tl_id_map_insert (by_pointer, (guintptr) cell.text, id);
    }

  return id;
}

static int
compare_texts (gconstpointer a, gconstpointer b, gpointer texts)
{
  return strcmp (tl_pool_get (texts, *(const guint32 *) a), tl_pool_get (texts, *(const guint32 *) b));
}

/* Replaces each key, an id in @texts, with the rank of its text. */
static void
rank_texts (TlSortItem *items, guint32 n_items, TlPool *texts)
{
  guint32 n_ids = tl_pool_get_n_ids (texts);
  tl_autopages guint32 *sorted = tl_pages_new (guint32, n_ids);
  tl_autopages guint32 *ranks = tl_pages_new (guint32, n_ids);

  for (guint32 id = 0; id < n_ids; id++)
    sorted[id] = id;
  g_qsort_with_data (sorted + 1, (int) n_ids - 1, sizeof *sorted, compare_texts, texts);
  for (guint32 rank = 0; rank < n_ids; rank++)
    ranks[sorted[rank]] = rank;
  for (guint32 i = 0; i < n_items; i++)
    items[i].key = ranks[items[i].key];
}

static guint64
get_number_key (TlCell cell, gboolean as_real)
{
  if (as_real)
    return tl_sort_key_from_double (tl_cell_to_double (cell));

  return cell.kind == TL_CELL_SIGNED ? tl_sort_key_from_int (cell.integer) : cell.natural;
}

/* Sorts the first @n_rows. Returns how many of them are among the first @limit, or tie with one that is. */
static guint32
sort_rows (TlTable *self, guint32 n_rows, int column, gboolean descending, guint32 limit,
           GCancellable *cancellable)
{
  TlUnit unit = self->schema->columns[column].unit;
  tl_autopages TlSortItem *items = tl_pages_new (TlSortItem, n_rows);
  g_auto (TlIdMap) by_pointer = { 0 };
  g_auto (TlRow) row = { 0 };
  g_auto (TlPool) texts;
  guint32 n_known = 0, n_unknown = 0;

  tl_pool_init (&texts);
  for (guint32 i = 0; i < n_rows; i++)
    {
      guint32 index = self->order[i];
      TlCell cell;

      if (should_stop (i, cancellable))
        return 0;

      cell = tl_table_get_cell (self->source, index, column, &row);
      if (cell.kind == TL_CELL_NULL)
        self->order[n_unknown++] = index;
      else
        items[n_known++] =
            (TlSortItem){ unit == TL_UNIT_TEXT
                              ? intern_cell (&texts, &by_pointer, cell)
                              : get_number_key (cell, unit == TL_UNIT_PLAIN || unit == TL_UNIT_PERCENT
                                                          || cell.kind == TL_CELL_REAL),
                          index };
    }

  if (unit == TL_UNIT_TEXT)
    rank_texts (items, n_known, &texts);
  for (guint32 i = 0; descending && i < n_known; i++)
    items[i].key = ~items[i].key;
  tl_sort (items, n_known);

  memmove (self->order + n_known, self->order, n_unknown * sizeof *self->order);
  for (guint32 i = 0; i < n_known; i++)
    self->order[i] = items[i].row;

  if (limit > n_known)
    return n_rows;
  while (limit > 0 && limit < n_known && items[limit].key == items[limit - 1].key)
    limit++;
  return limit;
}

/* Ties go by name. Names cost the most to sort, so those of rows that cannot make the limit are not. */
static void
sort_table (TlTable *self, const TlArrangement *arrangement, guint32 limit, GCancellable *cancellable)
{
  int name_column = tl_schema_find_flag (self->schema, TL_COLUMN_NAME);
  guint32 n_rows = self->n_matching;

  if (name_column >= 0 && name_column != arrangement->sort_column)
    {
      if (limit < n_rows / 2)
        n_rows =
            sort_rows (self, n_rows, arrangement->sort_column, arrangement->descending, limit, cancellable);
      sort_rows (self, n_rows, name_column, FALSE, TL_NO_LIMIT, cancellable);
    }
  sort_rows (self, n_rows, arrangement->sort_column, arrangement->descending, TL_NO_LIMIT, cancellable);
}

/* The amount that the rows are sorted by, or else a tree's total or a listing's duration; or -1. */
static int
choose_bar_column (const TlSchema *schema, int sort_column)
{
  TlUnit unit = sort_column >= 0 ? schema->columns[sort_column].unit : TL_UNIT_TEXT;

  if (unit == TL_UNIT_COUNT || unit == TL_UNIT_BYTES || unit == TL_UNIT_DURATION || unit == TL_UNIT_PERCENT)
    return sort_column;

  return MAX (tl_schema_find_column (schema, "total"), tl_schema_find_column (schema, "duration_ns"));
}

/* The rows at the top of a tree include those below them. */
static void
measure_rows (TlTable *self, int sort_column, GCancellable *cancellable)
{
  int depth_column = tl_schema_find_flag (self->schema, TL_COLUMN_DEPTH);
  g_auto (TlRow) row = { 0 };

  self->bar_column = choose_bar_column (self->schema, sort_column);
  if (tl_schema_find_flag (self->schema, TL_COLUMN_SUMMED) >= 0)
    self->totals = tl_arena_new (&self->arena, TlCell, self->n_columns);
  else if (self->n_shown > MOST_MEASURED_ROWS)
    return;

  for (guint32 i = 0; i < self->n_shown && (i % 65536 != 0 || !g_cancellable_is_cancelled (cancellable)); i++)
    {
      if (self->bar_column >= 0)
        self->bar_scale = MAX (
            self->bar_scale, fabs (tl_cell_to_double (tl_table_get_cell (self, i, self->bar_column, &row))));
      if (self->totals == NULL
          || (depth_column >= 0 && tl_table_get_cell (self, i, depth_column, &row).natural > 0))
        continue;

      for (guint column = 0; column < self->n_columns; column++)
        {
          TlCell cell = self->schema->columns[column].flags & TL_COLUMN_SUMMED
                            ? tl_table_get_cell (self, i, column, &row)
                            : TL_NULL_CELL;

          if (cell.kind != TL_CELL_NULL)
            self->totals[column] = self->totals[column].kind != TL_CELL_NULL
                                       ? tl_cell_add (self->totals[column], cell, 1)
                                       : cell;
        }
    }
}

TlTable *
tl_table_arrange (TlTable *source, const TlArrangement *arrangement, GCancellable *cancellable,
                  GError **error)
{
  g_autoptr (TlTable) self = tl_table_new (source->schema, source->snapshot);

  tl_autopages guint32 *parents = arrangement->as_outline ? tl_outline_find_parents (source) : NULL;

  self->source = tl_table_ref (source);
  self->caption = source->caption;
  self->remark = source->remark;
  self->is_cut = source->is_cut;
  self->n_matching = source->items.len;

  if (arrangement->match != NULL || arrangement->filter != NULL || arrangement->sort_column >= 0
      || parents != NULL)
    {
      self->order = tl_pages_new (guint32, source->items.len);
      filter_rows (self, arrangement, cancellable);
    }

  if (parents != NULL)
    tl_outline_keep_ancestors (self, parents);

  if (arrangement->sort_column >= 0)
    sort_table (self, arrangement, parents == NULL ? arrangement->limit : TL_NO_LIMIT, cancellable);

  if (parents != NULL && !g_cancellable_is_cancelled (cancellable))
    tl_outline_nest (self, parents, arrangement->unfolds_all || arrangement->filter != NULL,
                     arrangement->toggled);

  self->n_shown = MIN (self->n_matching, arrangement->limit);
  if (arrangement->measures)
    measure_rows (self, arrangement->sort_column, cancellable);

  if (!tl_pages_check (error) || g_cancellable_set_error_if_cancelled (cancellable, error))
    return NULL;

  return g_steal_pointer (&self);
}
