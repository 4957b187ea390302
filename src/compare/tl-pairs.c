#include "compare/tl-pairs.h"

#include <glib/gi18n.h>
#include <math.h>

#include "base/text/tl-error.h"
#include "base/text/tl-pattern.h"
#include "query/tl-query-time.h"

/* Goes through a table's rows. In groups within groups, the names of the outer ones are part of a key. */
typedef struct
{
  const TlTable *table;
  guint32 next;
  TlRow row;
  TlCell keys[TL_MAX_KEYS];
  GString *name;
  GArray *path; /* the length of the name at each depth */
  GString *text;
} Reader;

static Reader
reader_make (const TlTable *table)
{
  return (Reader){ table, .name = g_string_new (NULL), g_array_new (FALSE, FALSE, sizeof (gsize)),
                   g_string_new (NULL) };
}

static void
reader_clear (Reader *self)
{
  tl_row_clear (&self->row);
  g_string_free (self->name, TRUE);
  g_array_unref (self->path);
  g_string_free (self->text, TRUE);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Reader, reader_clear)

/* Returns the number of the next row's key, from 1, or 0 at the end. */
static guint32
read_row (TlPairs *self, Reader *reader)
{
  const TlColumnSpec *columns = self->report->schema.columns;
  int depth_column = tl_schema_find_flag (&self->report->schema, TL_COLUMN_DEPTH);
  guint depth;

  if (reader->table == NULL || reader->next == tl_table_get_n_rows (reader->table))
    return 0;
  tl_table_get_row (reader->table, reader->next++, &reader->row);
  depth = depth_column >= 0 ? MIN (reader->row.cells[depth_column].natural, reader->path->len) : 0;
  g_string_truncate (reader->text, 0);
  for (guint i = 0; i < self->n_keys; i++)
    {
      TlCell *key = &reader->keys[i];

      *key = reader->row.cells[self->keys[i]];
      if (columns[self->keys[i]].flags & TL_COLUMN_NAME && tl_cell_is_text (*key))
        {
          g_string_truncate (reader->name, depth > 0 ? g_array_index (reader->path, gsize, depth - 1) : 0);
          key->text =
              g_string_append (g_string_append (reader->name, depth > 0 ? " > " : ""), key->text)->str;
          g_array_append_val (g_array_set_size (reader->path, depth), reader->name->len);
        }
      tl_cell_append_json (*key, TL_UNIT_TEXT, g_string_append_c (reader->text, ','));
    }
  return tl_pool_add (&self->key_texts, reader->text->str, reader->text->len);
}

static void
add_pair (TlPairs *self, const Reader *reader, GPatternSpec *match)
{
  int name = tl_schema_find_flag (&self->report->schema, TL_COLUMN_NAME);
  TlPair *pair = tl_vector_append (&self->pairs);

  pair->is_matched = name < 0 || !tl_cell_is_text (reader->row.cells[name])
                     || tl_pattern_match (match, reader->row.cells[name].text);
  for (guint i = 0; i < self->n_keys; i++)
    pair->keys[i] = tl_cell_is_text (reader->keys[i])
                        ? tl_cell_text (tl_pool_intern (self->strings, reader->keys[i].text))
                        : reader->keys[i];
}

static void
take_rows (TlPairs *self, const TlTable *rows, guint side)
{
  g_autoptr (GPatternSpec) match = tl_pattern_new (tl_query_get (self->query, TL_OPTION_MATCH));
  g_auto (Reader) reader = reader_make (rows);

  for (guint32 number; (number = read_row (self, &reader)) != 0;)
    {
      TlPair *pair;

      if (number > self->pairs.len)
        add_pair (self, &reader, match);
      /* Functions that share a name are one pair, since their lines differ between builds. */
      pair = tl_vector_at (&self->pairs, number - 1);
      for (guint m = 0; m < self->n_metrics; m++)
        {
          TlCell *value = &pair->values[m * TL_N_SIDES + side], cell = reader.row.cells[self->metrics[m]];

          if (cell.kind != TL_CELL_NULL)
            *value = pair->is_in[side] && (tl_pairs_adds_up (self, m) || self->report->is_sampled)
                         ? tl_cell_add (*value, cell, 1)
                         : cell;
        }
      pair->rows[side] = reader.next;
      pair->is_in[side] = TRUE;
    }
}

static TlQuery *
copy_query (const TlPairs *self, guint side)
{
  return side == TL_BASE ? tl_query_copy_for_base (self->query) : tl_query_copy (self->query);
}

static gboolean
take_side (TlPairs *self, guint side, GError **error)
{
  g_autoptr (TlQuery) query = copy_query (self, side);
  const TlTable *rows = self->tables[side] =
      tl_report_collect (self->report, self->sides[side], query, TL_NO_LIMIT, self->cancellable, error);

  if (rows == NULL || !tl_query_get_divisor (query, self->sides[side], &self->divisors[side], error))
    {
      g_prefix_error (error, "%s", side == TL_BASE ? _ ("in the base trace, ") : _ ("in the new trace, "));
      return FALSE;
    }
  for (guint m = 0; m < self->n_metrics; m++)
    {
      TlUnit unit = rows->schema->columns[self->metrics[m]].unit;

      if (side == TL_NEW && unit != self->units[m])
        {
          g_set_error_literal (error, TL_ERROR, TL_ERROR_NO_DATA,
                               _ ("the two traces measure different things"));
          return FALSE;
        }
      self->units[m] = unit;
    }
  take_rows (self, rows, side);
  return TRUE;
}

const char *
tl_report_get_lead_metric (const TlReport *report)
{
  const char *name = report->lead_metric != NULL ? report->lead_metric : report->default_sort;
  int column = name != NULL ? tl_schema_find_column (&report->schema, name) : -1;

  return column >= 0 && report->schema.columns[column].flags & TL_COLUMN_METRIC
             ? name
             : report->schema.columns[tl_schema_find_flag (&report->schema, TL_COLUMN_METRIC)].name;
}

gboolean
tl_pairs_collect (TlPairs *self, GError **error)
{
  const TlSchema *schema = &self->report->schema;

  tl_pool_init (&self->key_texts);
  self->metrics[self->n_metrics++] = tl_schema_find_column (schema, tl_report_get_lead_metric (self->report));
  for (guint i = 0; schema->columns[i].name != NULL; i++)
    if (schema->columns[i].flags & TL_COLUMN_KEY && self->n_keys < TL_MAX_KEYS)
      self->keys[self->n_keys++] = i;
    else if (schema->columns[i].flags & TL_COLUMN_METRIC && i != self->metrics[0])
      self->metrics[self->n_metrics++] = i;
  self->pairs.row_size = sizeof (TlPair) + self->n_metrics * TL_N_SIDES * sizeof (TlCell);
  return take_side (self, TL_BASE, error) && take_side (self, TL_NEW, error);
}

void
tl_pairs_clear (TlPairs *self)
{
  tl_pool_clear (&self->key_texts);
  tl_vector_clear (&self->pairs);
  for (guint side = 0; side < TL_N_SIDES; side++)
    g_clear_pointer (&self->tables[side], tl_table_unref);
}

TlCell
tl_pairs_get_value (const TlPairs *self, const TlPair *pair, guint metric, guint side)
{
  TlCell value = pair->values[metric * TL_N_SIDES + side];

  if (!tl_pairs_adds_up (self, metric) || (pair->is_in[side] && value.kind == TL_CELL_NULL))
    return value;
  return !pair->is_in[side]          ? tl_cell_uint (0)
         : self->divisors[side] == 1 ? value
                                     : tl_cell_real (tl_cell_to_double (value) / self->divisors[side]);
}

TlRange
tl_pairs_get_range (const TlPairs *self, guint side)
{
  g_autoptr (TlQuery) query = copy_query (self, side);
  g_auto (TlWhen) when = { 0 };

  tl_query_resolve_when (query, self->sides[side], &when, NULL);
  return tl_snapshot_bound (self->sides[side], when.range);
}

double *
tl_pairs_probe (TlPairs *self, guint side, TlRange range, const guint32 *slots, guint32 n_slots)
{
  g_autoptr (TlQuery) narrowed = copy_query (self, side);
  double *values = g_new (double, (gsize) n_slots * self->n_metrics);
  g_autoptr (TlTable) rows = NULL;
  g_auto (Reader) reader = reader_make (NULL);

  narrowed->range = range;
  reader.table = rows =
      tl_report_collect (self->report, self->sides[side], narrowed, TL_NO_LIMIT, self->cancellable, NULL);
  for (gsize i = 0; i < (gsize) n_slots * self->n_metrics; i++)
    values[i] = NAN;
  for (guint32 number; (number = read_row (self, &reader)) != 0;)
    for (guint m = 0; number <= self->pairs.len && slots[number - 1] != 0 && m < self->n_metrics; m++)
      {
        double *value = &values[(gsize) (slots[number - 1] - 1) * self->n_metrics + m];
        TlCell cell = reader.row.cells[self->metrics[m]];

        if (cell.kind != TL_CELL_NULL)
          *value = tl_cell_to_double (cell) + (tl_pairs_adds_up (self, m) && !isnan (*value) ? *value : 0);
      }
  return values;
}
