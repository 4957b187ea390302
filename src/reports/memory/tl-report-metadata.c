/* The types of metadata, and what was done on behalf of each value. */

#include <glib/gi18n.h>

#include "base/system/tl-pages.h"
#include "model/tl-files.h"
#include "model/tl-memory.h"
#include "model/tl-metadata.h"
#include "query/tl-row-cursor.h"
#include "reports/memory/tl-block-selection.h"
#include "reports/tl-reports.h"

typedef struct
{
  guint64 allocations, bytes, file_ops;
} Work;

typedef struct
{
  guint32 value;
  const char *type;
  const char *text;
  Work work;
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

static Work *
count_by_stack (const TlRun *run)
{
  const TlSnapshot *snapshot = run->snapshot;
  Work *by_stack = tl_pages_new (Work, snapshot->metadata_stacks.len);
  guint32 first_event = tl_snapshot_count_memory_events_before (snapshot, run->when.range.from);
  guint32 end_event = tl_snapshot_count_memory_events_before (snapshot, run->when.range.to);

  for (guint32 i = 0; i < snapshot->blocks.len && !tl_run_should_stop (run, i); i++)
    {
      const TlBlock *block = tl_snapshot_get_block (snapshot, i);
      const TlBlockContext *context = tl_snapshot_get_block_context (snapshot, block->context);

      if (block->alloc_event >= first_event && block->alloc_event < end_event && !block->backs_heap
          && run->threads[context->thread] && tl_run_takes_memory_event (run, block->alloc_event))
        {
          by_stack[context->metadata].allocations++;
          by_stack[context->metadata].bytes += block->size;
        }
    }

  for (TlRowCursor ops = tl_row_cursor_begin (run, &tl_file_ops_table); tl_row_cursor_next (&ops);)
    by_stack[((const TlFileOp *) ops.row)->metadata].file_ops++;

  return by_stack;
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
  tl_autopages Work *by_stack = count_by_stack (run);
  tl_autopages Value **rows = list_values (run);
  g_autofree guint32 *last_counted = g_new0 (guint32, run->snapshot->metadata_types.len);

  for (guint32 top = 1; top < run->snapshot->metadata_stacks.len && !tl_run_should_stop (run, top); top++)
    {
      const Work *work = &by_stack[top];

      for (guint32 stack = top; stack != 0 && work->allocations + work->file_ops > 0;
           stack = tl_trace_get_metadata_stack (trace, stack)->parent)
        {
          guint32 value = tl_trace_get_metadata_stack (trace, stack)->value;
          guint32 type = tl_trace_get_metadata_value (trace, value)->type;

          if (last_counted[type] == top)
            continue;

          last_counted[type] = top;
          rows[value]->work.allocations += work->allocations;
          rows[value]->work.bytes += work->bytes;
          rows[value]->work.file_ops += work->file_ops;
        }
    }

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
  .options = TL_TAKES_RANGE | TL_TAKES (THREAD),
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
