/* rocprofv3's CSV files, as written or as a spreadsheet saves them. */

#include <csv.h>
#include <glib/gi18n.h>

#include "base/text/tl-text.h"
#include "readers/rocm/tl-rocm-rows.h"
#include "readers/rocm/tl-rocm.h"
#include "readers/tl-feed.h"

#define MAX_COLUMNS 1024

static const TlAnomaly ragged = {
  "bad-row", TL_SEVERITY_DAMAGE,
  N_ ("Rows were left out, because they are cut short, have too many cells, or have no name")
};

static const TlAnomaly open_row = { "no-final-line-end", TL_SEVERITY_ADVICE,
                                    N_ ("The last row has no line end, so its last cell may be cut short") };

typedef struct
{
  TlRocmRows rows;
  GArray *columns;
  gboolean has_header;
  TlRocmKind kind;
  guint n_cells;
  gboolean is_blank;
  guint64 process; /* as the file's name gives it, or TL_UNKNOWN_ID */
  const char *guid;
  char *rounded; /* the first time that has lost digits */
} Table;

static gboolean
is_header (TlCursor line)
{
  g_autofree char *text = g_strdelimit (tl_cursor_dup_text (line), " ", '_');

  return strcasestr (text, "Start_Timestamp") != NULL
         || (strstr (text, "BeginNs") != NULL && strstr (text, "KernelName") != NULL);
}

static void
add_column (Table *self, TlCursor cell)
{
  static const struct
  {
    const char *column;
    TlRocmKind kind;
  } signs[] = { { "Kernel_Name", TL_ROCM_KERNEL },
                { "KernelName", TL_ROCM_KERNEL },
                { "Direction", TL_ROCM_COPY },
                { "Operation", TL_ROCM_ALLOCATION } };
  g_autofree char *name = g_strdelimit (g_strstrip (tl_cursor_dup_text (cell)), " ", '_');
  TlRocmColumn column = tl_rocm_rows_find_column (&self->rows, name);

  for (gsize i = 0; i < G_N_ELEMENTS (signs); i++)
    if (g_ascii_strcasecmp (name, signs[i].column) == 0)
      self->kind = signs[i].kind;
  if (self->columns->len < MAX_COLUMNS)
    g_array_append_val (self->columns, column);
}

static void
on_cell (void *text, size_t size, void *data)
{
  Table *self = data;
  TlCursor cell = size > 0 ? tl_cursor (text, size) : tl_cursor_for_text ("");
  TlRocmColumn column;

  self->is_blank &= size == 0;
  if (!self->has_header)
    add_column (self, cell);
  else if (self->n_cells++ < self->columns->len)
    {
      column = g_array_index (self->columns, TlRocmColumn, self->n_cells - 1);
      if (column.role <= TL_ROCM_END && self->rounded == NULL
          && (tl_cursor_contains (cell, "E+") || tl_cursor_contains (cell, "e+")))
        self->rounded = tl_text_dup_excerpt (text, 30);
      tl_rocm_rows_set (&self->rows, column, cell);
    }
}

/* "rocpd convert" puts all processes in one set of files. Ids hold within the guid. */
static void
add_row (Table *self)
{
  TlCursor guid = tl_rocm_rows_get (&self->rows, TL_ROCM_GUID);

  if (tl_cursor_more (&guid) && (self->guid == NULL || !tl_cursor_is (guid, self->guid)))
    {
      self->guid = tl_trace_intern_span (self->rows.packer.trace, guid);
      tl_intervals_enter_scope (self->rows.intervals, self->guid, self->process);
      tl_intervals_set_scope_title (self->rows.intervals, self->guid);
    }
  tl_rocm_rows_add (&self->rows, self->kind);
}

static void
on_row (int terminator, void *data)
{
  Table *self = data;

  /* A row with no name is one that a spreadsheet added, such as a total. */
  if (self->has_header && !self->is_blank
      && (self->n_cells != self->columns->len || self->rows.values[TL_ROCM_NAME]->len == 0))
    tl_trace_report (self->rows.packer.trace, &ragged);
  else if (self->has_header && !self->is_blank && self->rounded == NULL)
    add_row (self);
  tl_rocm_rows_drop (&self->rows);
  self->has_header = self->is_blank = TRUE;
  self->n_cells = 0;
}

/* The files of one process differ only in their kind, and are often named after its id, which this
 * returns. */
static guint64
enter_scope (TlIntervals *intervals, GFile *file)
{
  g_autoptr (GRegex) kind =
      g_regex_new ("_?((hip|hsa|marker|rccl|roc[a-z]+)(_api)?_trace|(kernel|regions)_trace|("
                   "memory_[a-z]+|scratch_memory)_trace|counter_collection)[^/]*$",
                   G_REGEX_CASELESS, 0, NULL);
  g_autofree char *uri = g_file_get_uri (file);
  g_autofree char *scope = g_regex_replace_literal (kind, uri, -1, 0, "", 0, NULL);
  guint64 process = tl_cursor_to_number (tl_cursor_for_text (tl_text_get_basename (scope)), TL_UNKNOWN_ID);

  tl_intervals_enter_scope (intervals, scope, process);
  return process;
}

static gboolean
read_file (TlReading *reading, TlIntervals *intervals, GError **error)
{
  g_autoptr (GArray) columns = g_array_new (FALSE, FALSE, sizeof (TlRocmColumn));
  g_auto (TlFeed) feed = tl_feed_make (reading);
  Table self = { .columns = columns };
  g_autofree char *rounded = NULL;
  struct csv_parser parser;
  TlCursor line;

  self.process = reading->file != NULL ? enter_scope (intervals, reading->file) : TL_UNKNOWN_ID;
  tl_rocm_rows_init (&self.rows, reading->trace, intervals);
  csv_init (&parser, CSV_APPEND_NULL);
  while (self.rounded == NULL && tl_feed_take_line (&feed, &line)
         && csv_get_buffer_size (&parser) < TL_FEED_LIMIT)
    {
      if (!self.has_header && !is_header (line))
        continue;
      if (!self.has_header)
        csv_set_delim (&parser, tl_cursor_contains (line, ";")    ? ';'
                                : tl_cursor_contains (line, "\t") ? '\t'
                                                                  : ',');
      csv_set_blk_size (&parser, MAX (csv_get_buffer_size (&parser), tl_cursor_left (&line) + 1));
      csv_parse (&parser, line.at, tl_cursor_left (&line), on_cell, on_row, &self);
      csv_parse (&parser, "\n", 1, on_cell, on_row, &self);
      tl_diagnostics_add (&reading->trace->diagnostics, &open_row,
                          line.failed && !tl_cursor_skip_suffix (&line, "\""));
      tl_reading_offer_snapshot (reading);
    }
  csv_fini (&parser, on_cell, on_row, &self);
  csv_free (&parser);
  tl_rocm_rows_clear (&self.rows);

  rounded = self.rounded;
  return tl_feed_finish (&feed, error)
         && (rounded == NULL
             || tl_reading_refuse (error,
                                   _ ("a spreadsheet has rounded its timestamps, as in “%s”, so use the file "
                                      "that the profiler wrote"),
                                   rounded));
}

static gboolean
read_csv (TlReading *reading, GError **error)
{
  return tl_intervals_read_files (reading, read_file, _ ("it is a rocprof table with no rows"), error);
}

/* A spreadsheet may put blank rows, or a line that names the separator, before the header. */
static gboolean
recognise (TlCursor head)
{
  TlCursor line;

  if (tl_cursor_skip (&head, "sep="))
    tl_cursor_skip_through (&head, "\n");
  while (tl_cursor_more (&head) && strchr (",;\t\r\n", tl_cursor_peek (head)) != NULL)
    tl_cursor_u8 (&head);
  line = head;
  if (tl_cursor_skip_through (&head, "\n"))
    line.end = head.at;
  return strchr ("{[", tl_cursor_peek (line)) == NULL && is_header (line);
}

const TlReader tl_rocm_csv_reader = { "rocprof-csv", recognise, read_csv, .joins = tl_reader_joins_all };
