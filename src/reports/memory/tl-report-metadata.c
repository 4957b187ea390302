/* The types of metadata, and what was done on behalf of each value. */

#include <glib/gi18n.h>

#include "base/system/tl-pages.h"
#include "model/tl-files.h"
#include "model/tl-memory.h"
#include "model/tl-metadata.h"
#include "reports/memory/tl-metadata-work.h"
#include "reports/tl-reports.h"

typedef struct
{
  guint32 value;
  const char *type;
  const char *text;
  TlMetadataWork work;
} Value;

typedef struct
{
  const char *type;
  const char *name;
  const char *field_type;
} Field;

static const TlColumnSpec value_columns[] = {
  { "type", N_ ("Type"), TL_UNIT_TEXT, TL_COLUMN_KEY, TL_MEMBER (Value, type) },
  { "value", N_ ("Value"), TL_UNIT_TEXT, TL_COLUMN_KEY | TL_COLUMN_NAME, TL_MEMBER (Value, text) },
  { "allocations", N_ ("Allocations"), TL_UNIT_COUNT, TL_COLUMN_METRIC, TL_MEMBER (Value, work.allocations) },
  { "bytes", N_ ("Allocated"), TL_UNIT_BYTES, TL_COLUMN_METRIC, TL_MEMBER (Value, work.bytes) },
  { "file_ops", N_ ("File Operations"), TL_UNIT_COUNT, TL_COLUMN_METRIC, TL_MEMBER (Value, work.file_ops) },
  { "read_bytes", N_ ("Read"), TL_UNIT_BYTES, TL_COLUMN_METRIC, TL_MEMBER (Value, work.read_bytes) },
  { "live_bytes", N_ ("Live"), TL_UNIT_BYTES, TL_COLUMN_METRIC, TL_MEMBER (Value, work.live_bytes) },
  { "file_ns", N_ ("File Time"), TL_UNIT_DURATION, TL_COLUMN_METRIC, TL_MEMBER (Value, work.file_time) },
  { NULL },
};

static const TlColumnSpec field_columns[] = {
  { "type", N_ ("Type"), TL_UNIT_TEXT, TL_COLUMN_NAME, TL_MEMBER (Field, type) },
  { "field", N_ ("Field"), TL_UNIT_TEXT, TL_MEMBER (Field, name) },
  { "field_type", N_ ("Field Type"), TL_UNIT_TEXT, TL_MEMBER (Field, field_type) },
  { NULL },
};

static TlSubject
get_subject (const TlTable *table, gconstpointer item)
{
  return (TlSubject){ TL_SUBJECT_METADATA, ((const Value *) item)->value };
}

/* Adds a row for each value that reads differently, and returns the row of each value. */
static Value **
list_values (TlRun *run)
{
  const TlTrace *trace = run->snapshot->trace;
  Value **rows = tl_pages_new (Value *, run->snapshot->metadata_values.len);
  g_autoptr (GString) text = g_string_new (NULL);
  g_auto (TlIdMap) by_text = { 0 };

  for (guint32 value = 1; value < run->snapshot->metadata_values.len; value++)
    {
      const TlMetadataValue *row = tl_trace_get_metadata_value (trace, value);
      const char *type = tl_trace_get_metadata_type_name (trace, row->type);
      gboolean is_new;
      guint32 text_id;

      tl_trace_append_arguments (trace, row->fields, g_string_truncate (text, 0));
      text_id = tl_table_add_string (run->table, text->str);
      rows[value] =
          tl_vector_find_or_add (&run->table->items, &by_text,
                                 (guint64) tl_table_add_string (run->table, type) << 32 | text_id, &is_new);
      if (is_new)
        *rows[value] =
            (Value){ .value = value, .type = type, .text = tl_table_get_string (run->table, text_id) };
    }

  return rows;
}

/* Work counts for the innermost value of each type, so the rows of one type add up. */
static gboolean
collect_values (TlRun *run, GError **error)
{
  const TlTrace *trace = run->snapshot->trace;
  tl_autopages TlMetadataWork *by_stack = tl_run_count_metadata_work (run);
  tl_autopages Value **rows = list_values (run);
  g_autofree guint32 *last_counted = g_new0 (guint32, run->snapshot->metadata_types.len);

  for (guint32 top = 1; top < run->snapshot->metadata_stacks.len && !tl_run_should_stop (run, top); top++)
    {
      const TlMetadataWork *work = &by_stack[top];

      for (guint32 stack = top; stack != 0 && work->allocations + work->file_ops > 0;
           stack = tl_trace_get_metadata_stack (trace, stack)->parent)
        {
          guint32 value = tl_trace_get_metadata_stack (trace, stack)->value;
          guint32 type = tl_trace_get_metadata_value (trace, value)->type;

          if (last_counted[type] == top)
            continue;

          last_counted[type] = top;
          tl_metadata_work_add (&rows[value]->work, work);
        }
    }

  tl_run_omit_unrecorded_work (run);

  return TRUE;
}

static gboolean
collect_fields (TlRun *run, GError **error)
{
  const TlTrace *trace = run->snapshot->trace;

  for (guint32 type = 0; type < run->snapshot->metadata_types.len; type++)
    {
      g_autoptr (GArray) schema =
          tl_trace_list_arguments (trace, tl_trace_get_metadata_type (trace, type)->schema);

      for (guint i = 0; i < MAX (schema->len, 1); i++)
        {
          TlField field = i < schema->len ? g_array_index (schema, TlField, i) : (TlField){ NULL };

          *tl_table_add (run->table, Field) =
              (Field){ tl_trace_get_metadata_type_name (trace, type), field.name, field.text };
        }
    }
  return TRUE;
}

const TlReport tl_metadata_report = {
  .name = "metadata",
  .title = N_ ("Values"),
  .summary = N_ ("The work done for each metadata value"),
  .schema = { value_columns, sizeof (Value), get_subject },
  .options = TL_TAKES_METADATA_WORK,
  .default_sort = "bytes",
  .data = &tl_metadata_types_table,
  .run = collect_values,
};

const TlReport tl_metadata_types_report = {
  .name = "metadata-types",
  .title = N_ ("Schema"),
  .summary = N_ ("Each field of each metadata type"),
  .schema = { field_columns, sizeof (Field) },
  .data = &tl_metadata_types_table,
  .run = collect_fields,
};
