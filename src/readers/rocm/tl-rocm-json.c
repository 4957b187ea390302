/* rocprofv3's own JSON, whose records refer to tables of agents, kernels and names that come before them. */

#include <glib/gi18n.h>

#include "readers/json/tl-json.h"
#include "readers/rocm/tl-rocm-rows.h"
#include "readers/rocm/tl-rocm.h"

#define ROOT "rocprofiler-sdk-tool"
#define AGENT_GPU 2

typedef enum
{
  LIST_AGENTS,
  LIST_KINDS,
  LIST_MARKERS,
  LIST_KERNELS,
  LIST_RECORDS,
  LIST_SKIPPED
} List;

/* Each table gives text by a key, and all are one process's. */
typedef struct
{
  TlRocmRows rows;
  List list;
  TlRocmKind kind;
  const char *skipped_kind;
  guint32 n_kinds;
  TlPool texts;
  TlIdMap agents, kinds, operations, markers, kernels;
  GHashTable *columns;
  char *scope;
} Reader;

typedef struct
{
  const TlJsonField *fields;
  guint n_fields;
} Record;

static TlCursor
find (Record record, const char *key)
{
  for (guint i = 0; i < record.n_fields; i++)
    if (tl_cursor_is (record.fields[i].key, key))
      return record.fields[i].value;
  return tl_cursor_for_text ("");
}

static guint64
find_number (Record record, const char *key)
{
  return tl_cursor_to_number (find (record, key), TL_UNKNOWN_ID);
}

static void
define (Reader *self, TlIdMap *table, guint64 key, TlCursor text)
{
  tl_id_map_insert (table, key, tl_pool_add (&self->texts, text.at, tl_cursor_left (&text)));
}

static void
look_up (Reader *self, TlRocmRole role, const TlIdMap *table, guint64 key)
{
  guint32 text = tl_id_map_lookup (table, key);

  if (text != 0)
    tl_rocm_rows_set (&self->rows, (TlRocmColumn){ role },
                      tl_cursor_for_text (tl_pool_get (&self->texts, text)));
}

static void
define_kind (Reader *self, Record record)
{
  TlCursor list = find (record, "operations");

  define (self, &self->kinds, self->n_kinds, find (record, "kind"));
  for (guint64 key = (guint64) self->n_kinds++ << 32; tl_cursor_skip_through (&list, "\""); key++)
    {
      const guint8 *start = list.at;

      if (tl_cursor_skip_through (&list, "\""))
        define (self, &self->operations, key, (TlCursor){ start, list.at - 1 });
    }
}

static TlRocmColumn
get_column (Reader *self, TlCursor key)
{
  TlRocmColumn *column = g_hash_table_lookup (self->columns, key.at);
  g_autofree char *name = NULL;

  if (column != NULL)
    return *column;
  column = g_new (TlRocmColumn, 1);
  g_hash_table_insert (self->columns, tl_cursor_dup_text (key), column);
  tl_cursor_skip (&key, "dispatch_info.");
  tl_cursor_skip_suffix (&key, ".handle");
  name = tl_cursor_dup_text (key);

  /* The size is that of a C struct, and the others are keys of the tables. */
  *column = g_strv_contains ((const char *[]){ "size", "kind", "operation", "agent_id", "src_agent_id",
                                               "dst_agent_id", NULL },
                             name)
                ? (TlRocmColumn){ TL_ROCM_IGNORED }
                : tl_rocm_rows_find_column (&self->rows, name);
  return *column;
}

static void
add_record (Reader *self, Record record)
{
  guint64 kind = find_number (record, "kind");

  for (guint i = 0; i < record.n_fields; i++)
    tl_rocm_rows_set (&self->rows, get_column (self, record.fields[i].key), record.fields[i].value);
  look_up (self, TL_ROCM_CATEGORY, &self->kinds, kind);
  look_up (self, TL_ROCM_NAME, &self->operations, kind << 32 | find_number (record, "operation"));
  if (self->kind == TL_ROCM_KERNEL)
    {
      look_up (self, TL_ROCM_NAME, &self->kernels, find_number (record, "dispatch_info.kernel_id"));
      look_up (self, TL_ROCM_DEVICE, &self->agents, find_number (record, "dispatch_info.agent_id.handle"));
    }
  else if (self->kind == TL_ROCM_COPY)
    {
      look_up (self, TL_ROCM_DEVICE, &self->agents, find_number (record, "dst_agent_id.handle"));
      look_up (self, TL_ROCM_SOURCE_DEVICE, &self->agents, find_number (record, "src_agent_id.handle"));
    }
  else if (tl_cursor_starts_with (tl_rocm_rows_get (&self->rows, TL_ROCM_CATEGORY), "MARKER"))
    look_up (self, TL_ROCM_NAME, &self->markers, find_number (record, "correlation_id.internal"));
  tl_rocm_rows_add (&self->rows, self->kind);
}

static void
on_record (gpointer data, const TlJsonField *fields, guint n_fields)
{
  Reader *self = data;
  Record record = { fields, n_fields };
  TlCursor name;

  switch (self->list)
    {
    case LIST_AGENTS:
      if (find_number (record, "type") == AGENT_GPU)
        define (self, &self->agents, find_number (record, "id.handle"), find (record, "gpu_index"));
      break;
    case LIST_KINDS:
      define_kind (self, record);
      break;
    case LIST_MARKERS:
      define (self, &self->markers, find_number (record, "key"), find (record, "value"));
      break;
    case LIST_KERNELS:
      name = find (record, "formatted_kernel_name");
      define (self, &self->kernels, find_number (record, "kernel_id"),
              tl_cursor_more (&name) ? name : find (record, "kernel_name"));
      break;
    case LIST_RECORDS:
      add_record (self, record);
      break;
    case LIST_SKIPPED:
      tl_intervals_count_skipped (self->rows.intervals, self->skipped_kind, 1);
      break;
    }
}

static gboolean
has_records (gpointer data, const char *whole_path)
{
  static const char *const tables[] = { "agents", "strings.buffer_records", "strings.marker_api",
                                        "kernel_symbols" };
  Reader *self = data;
  TlCursor path = tl_cursor_for_text (whole_path);
  gboolean is_buffered;

  if (!tl_cursor_skip (&path, ROOT "."))
    return FALSE;
  for (self->list = 0; self->list < LIST_RECORDS; self->list++)
    if (tl_cursor_is (path, tables[self->list]))
      {
        self->n_kinds = 0;
        return TRUE;
      }
  is_buffered = tl_cursor_skip (&path, "buffer_records.");
  if (!is_buffered && !tl_cursor_skip (&path, "callback_records."))
    return FALSE;
  self->kind = tl_cursor_is (path, "kernel_dispatch") ? TL_ROCM_KERNEL
               : tl_cursor_is (path, "memory_copy")   ? TL_ROCM_COPY
               : tl_cursor_contains (path, "memory")  ? TL_ROCM_ALLOCATION
                                                      : TL_ROCM_CALL;
  self->skipped_kind = tl_trace_intern_span (self->rows.packer.trace, path);
  if (!is_buffered || (self->kind == TL_ROCM_CALL && !tl_cursor_skip_suffix (&path, "_api")))
    self->list = LIST_SKIPPED;
  return TRUE;
}

static void
on_value (gpointer data, const char *path, TlCursor value)
{
  Reader *self = data;
  g_autofree char *scope = NULL;

  if (g_str_equal (path, ROOT ".metadata.node.hostname"))
    tl_intervals_note_host (self->rows.intervals, value);
  if (!g_str_equal (path, ROOT ".metadata.pid"))
    return;
  scope = g_strdup_printf ("%s#%.*s", self->scope, (int) tl_cursor_left (&value), value.at);
  tl_intervals_enter_scope (self->rows.intervals, scope, tl_cursor_to_number (value, TL_UNKNOWN_ID));
}

static gboolean
read_file (TlReading *reading, TlIntervals *intervals, GError **error)
{
  static const TlJsonHandler handler = { has_records, on_record, on_value };
  g_autoptr (GHashTable) columns = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  g_autofree char *scope = reading->file != NULL ? g_file_get_uri (reading->file) : g_strdup ("");
  Reader self = { .columns = columns, .scope = scope };
  TlIdMap *tables[] = { &self.agents, &self.kinds, &self.operations, &self.markers, &self.kernels };
  gboolean is_read;

  tl_pool_init (&self.texts);
  tl_rocm_rows_init (&self.rows, reading->trace, intervals);
  is_read = tl_json_read (reading, &handler, &self, error);
  for (gsize i = 0; i < G_N_ELEMENTS (tables); i++)
    tl_id_map_clear (tables[i]);
  tl_pool_clear (&self.texts);
  tl_rocm_rows_clear (&self.rows);
  return is_read;
}

static gboolean
read_json (TlReading *reading, GError **error)
{
  return tl_intervals_read_files (reading, read_file,
                                  _ ("it is rocprofv3's JSON, but has no calls or GPU operations"), error);
}

static gboolean
recognise (TlCursor head)
{
  tl_json_skip_blanks (&head);
  if (!tl_cursor_skip (&head, "{"))
    return FALSE;
  tl_json_skip_blanks (&head);
  return tl_cursor_starts_with (head, "\"" ROOT "\"");
}

const TlReader tl_rocm_json_reader = { "rocprofv3-json", recognise, read_json, .joins = tl_reader_joins_all };
