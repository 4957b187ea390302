#include "table/tl-printer.h"

#include <glib/gi18n.h>

#include "base/system/tl-parallel.h"
#include "base/text/tl-error.h"
#include "base/text/tl-names.h"
#include "base/text/tl-output.h"
#include "base/text/tl-text.h"

/* A longer value pushes its own row aside, instead of widening every row. */
#define WIDEST_PADDING 72
#define MEASURED_ROWS 10000

/* Rows are spelled in batches on all cores. A batch grows or shrinks to about this size. */
#define BATCH_BYTES (128 << 10)
#define MOST_BATCH_ROWS 1024

typedef struct
{
  const TlTable *table;
  GString *out;
  gsize widths[TL_MAX_COLUMNS];
} Printer;

gboolean
tl_format_parse (const char *name, TlFormat *format, GError **error)
{
  static const char *const names[] = { "text", "csv", "json", NULL };

  for (*format = 0; names[*format] != NULL; (*format)++)
    if (g_ascii_strcasecmp (names[*format], name) == 0)
      return TRUE;

  tl_error_set_unknown (error, _ ("format"), name, names);
  return FALSE;
}

/* A NULL @row is the heading. */
static char *
dup_text (const Printer *self, const TlRow *row, guint column)
{
  const TlColumnSpec *spec = &self->table->schema->columns[column];
  int depth = tl_schema_find_flag (self->table->schema, TL_COLUMN_DEPTH);

  if (row == NULL)
    return g_strndup (spec->name,
                      strlen (spec->name) - (g_str_has_suffix (spec->name, "_ns") ? strlen ("_ns") : 0));

  if (spec->flags & TL_COLUMN_NAME && depth >= 0
      && (self->table->order == NULL || self->table->folds != NULL))
    {
      g_autofree char *name = row->cells[column].kind != TL_CELL_NULL
                                  ? tl_cell_to_string (row->cells[column], spec->unit)
                                  : g_strdup ("-");

      return g_strdup_printf ("%*s%s", (int) MIN (row->cells[depth].integer, WIDEST_PADDING / 2), "", name);
    }

  if (spec->flags & TL_COLUMN_NAME && self->table->is_brief && tl_cell_is_text (row->cells[column]))
    {
      g_autofree char *name = tl_name_shorten (row->cells[column].text);

      return tl_text_dup_printable (name);
    }

  return row->cells[column].kind == TL_CELL_NULL ? g_strdup ("-")
                                                 : tl_cell_to_string (row->cells[column], spec->unit);
}

static void
measure_text (Printer *self, const TlRow *row)
{
  for (guint i = 0; i < self->table->n_columns; i++)
    {
      g_autofree char *text = dup_text (self, row, i);
      gsize width = tl_text_get_width (text);

      self->widths[i] = CLAMP (width, self->widths[i], WIDEST_PADDING);
    }
}

static void
append_spaces (GString *out, int count)
{
  g_string_set_size (out, out->len + count);
  memset (out->str + out->len - count, ' ', count);
}

static void
print_text (Printer *self, const TlRow *row)
{
  int owed = 0;

  for (guint i = 0; i < self->table->n_columns; i++)
    {
      g_autofree char *text = dup_text (self, row, i);
      int padding = (int) (self->widths[i] - MIN (tl_text_get_width (text), self->widths[i]));
      gboolean to_right = tl_unit_is_numeric (self->table->schema->columns[i].unit);

      if (tl_table_omits_column (self->table, i))
        continue;
      append_spaces (self->out, owed + (to_right ? padding : 0));
      g_string_append (self->out, text);
      owed = 2 + (to_right ? 0 : padding);
    }
  g_string_append_c (self->out, '\n');
}

static void
print_folded (Printer *self, const TlRow *row)
{
  if (row == NULL)
    return;

  tl_text_append_printable (self->out, row->cells[0].text);
  tl_text_append_uint (g_string_append_c (self->out, ' '), row->cells[1].natural);
  g_string_append_c (self->out, '\n');
}

static void
print_tabs (Printer *self, const TlRow *row)
{
  for (guint i = 0; i < self->table->n_columns; i++)
    {
      const TlColumnSpec *spec = &self->table->schema->columns[i];
      g_autofree char *text =
          row != NULL ? tl_cell_to_string (row->cells[i], spec->unit) : g_strdup (_ (spec->title));

      if ((spec->flags & (TL_COLUMN_MINOR | TL_COLUMN_DEPTH)) == TL_COLUMN_MINOR
          || tl_table_omits_column (self->table, i))
        continue;
      if (spec->unit == TL_UNIT_TEXT && strspn (text, "=+-@\"") > 0)
        g_string_append_c (self->out, '\'');
      g_string_append_c (g_string_append (self->out, text), '\t');
    }
  self->out->str[self->out->len - 1] = '\n';
}

static void
print_csv (Printer *self, const TlRow *row)
{
  for (guint i = 0; i < self->table->n_columns; i++)
    {
      const TlColumnSpec *spec = &self->table->schema->columns[i];

      tl_cell_append_csv (row != NULL ? row->cells[i] : tl_cell_text (spec->name), spec->unit, self->out);
      g_string_append_c (self->out, i + 1 < self->table->n_columns ? ',' : '\n');
    }
}

static void
print_json (Printer *self, const TlRow *row)
{
  for (guint i = 0; i < self->table->n_columns; i++)
    {
      const TlColumnSpec *spec = &self->table->schema->columns[i];

      tl_text_append_json (g_string_append_c (self->out, i == 0 ? '{' : ','), spec->name);
      tl_cell_append_json (row->cells[i], spec->unit, g_string_append_c (self->out, ':'));
    }
  g_string_append_c (self->out, '}');
}

typedef void PrintRow (Printer *self, const TlRow *row);

typedef struct
{
  const Printer *printer;
  PrintRow *print_row;
  guint32 first;
  guint32 n_rows; /* in each batch */
  GString *texts[2 * TL_MAX_WORKERS];
} Batches;

static void
spell_batch (guint job, guint worker, gpointer data)
{
  Batches *self = data;
  Printer printer = *self->printer;
  guint64 first = self->first + (guint64) job * self->n_rows;
  g_auto (TlRow) row = { 0 };

  printer.out = self->texts[job] = g_string_new (NULL);
  for (guint64 i = first; i < MIN (first + self->n_rows, tl_table_get_n_rows (printer.table)); i++)
    {
      if (self->print_row == print_json)
        g_string_append (printer.out, i > 0 ? ",\n" : "\n");
      tl_table_get_row (printer.table, i, &row);
      self->print_row (&printer, &row);
    }
}

static gboolean
print_rows (Printer *self, PrintRow *print_row, GOutputStream *output, GCancellable *cancellable,
            GError **error)
{
  Batches batches = { self, print_row, 0, 1 };
  guint32 n_rows = tl_table_get_n_rows (self->table);
  gboolean is_written = TRUE;

  while (is_written && batches.first < n_rows)
    {
      /* The first rows show how long rows are, and a short table needs no threads. */
      guint n_jobs = batches.first < MOST_BATCH_ROWS ? 1 : 2 * tl_parallel_count_cores ();
      gsize longest = 0;

      tl_parallel_run (n_jobs, spell_batch, &batches);
      for (guint job = 0; job < n_jobs; job++)
        {
          g_autoptr (GString) text = batches.texts[job];

          longest = MAX (longest, text->len);
          is_written =
              is_written
              && tl_output_drain (output, g_string_append_len (self->out, text->str, (gssize) text->len),
                                  FALSE, cancellable, error);
        }
      batches.first += MIN (n_jobs * batches.n_rows, n_rows - batches.first);
      batches.n_rows =
          CLAMP (longest < BATCH_BYTES ? batches.n_rows * 2 : batches.n_rows / 2, 1, MOST_BATCH_ROWS);
    }
  return is_written;
}

gboolean
tl_table_print (const TlTable *table, TlFormat format, GOutputStream *output, GCancellable *cancellable,
                GError **error)
{
  PrintRow *const print_row[] = { table->schema->is_folded ? print_folded : print_text, print_csv, print_json,
                                  print_tabs };
  g_autoptr (GString) out = g_string_new (NULL);
  g_auto (TlRow) row = { 0 };
  Printer self = { table, out };
  guint32 n_rows = tl_table_get_n_rows (table);

  if (print_row[format] == print_text)
    {
      measure_text (&self, NULL);
      for (guint32 i = 0; i < n_rows; i += n_rows / MEASURED_ROWS + 1)
        {
          tl_table_get_row (table, i, &row);
          measure_text (&self, &row);
        }
    }

  if (format == TL_FORMAT_JSON)
    g_string_append_c (out, '[');
  else
    print_row[format](&self, NULL);

  if (!print_rows (&self, print_row[format], output, cancellable, error))
    return FALSE;

  if (format == TL_FORMAT_JSON)
    g_string_append (out, n_rows > 0 ? "\n]\n" : "]\n");

  return tl_output_drain (output, out, TRUE, cancellable, error);
}
