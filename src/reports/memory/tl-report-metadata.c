/* The types of metadata, and what was done on behalf of each value. */

#include <glib/gi18n.h>

#include "base/system/tl-pages.h"
#include "model/tl-files.h"
#include "model/tl-memory.h"
#include "model/tl-metadata.h"
#include "reports/memory/tl-block-selection.h"
#include "reports/tl-reports.h"

typedef struct
{
  guint64 allocations, bytes, file_ops;
} Work;

typedef struct
{
  guint32 value;
  const char *text;
  Work work;
} Value;

typedef struct
{
  guint32 type;
  guint32 field;
} Field;

static const TlColumnSpec value_columns[] = {
  { "type", N_ ("Type"), TL_UNIT_TEXT, TL_COLUMN_KEY },
  { "value", N_ ("Value"), TL_UNIT_TEXT, TL_COLUMN_KEY | TL_COLUMN_NAME },
  { "allocations", N_ ("Allocations"), TL_UNIT_COUNT, TL_COLUMN_METRIC },
  { "bytes", N_ ("Allocated"), TL_UNIT_BYTES, TL_COLUMN_METRIC },
  { "file_ops", N_ ("File Operations"), TL_UNIT_COUNT, TL_COLUMN_METRIC },
  { NULL },
};

static const TlColumnSpec field_columns[] = {
  { "type", N_ ("Type"), TL_UNIT_TEXT, TL_COLUMN_NAME },
  { "field", N_ ("Field"), TL_UNIT_TEXT },
  { "field_type", N_ ("Field Type"), TL_UNIT_TEXT },
  { NULL },
};

static void
fill_value (const TlTable *table, gconstpointer item, TlRow *row)
{
  const Value *value = item;
  const TlTrace *trace = table->snapshot->trace;

  tl_row_set (
      row,
      tl_cell_text (
          tl_trace_get_metadata_type (trace, tl_trace_get_metadata_value (trace, value->value)->type)->name),
      tl_cell_text (value->text), tl_cell_uint (value->work.allocations), tl_cell_uint (value->work.bytes),
      tl_cell_uint (value->work.file_ops));
}

static void
fill_field (const TlTable *table, gconstpointer item, TlRow *row)
{
  const Field *field = item;
  const TlMetadataType *type = tl_trace_get_metadata_type (table->snapshot->trace, field->type);
  TlFieldSpec spec = field->field < type->n_fields ? type->fields[field->field] : (TlFieldSpec){ NULL };

  tl_row_set (row, tl_cell_text (type->name), tl_cell_text (spec.name), tl_cell_text (spec.type));
}

static TlSubject
get_subject (const TlTable *table, gconstpointer item)
{
  return (TlSubject){ TL_SUBJECT_METADATA, ((const Value *) item)->value };
}

static gboolean
has_data (const TlSnapshot *snapshot)
{
  return snapshot->metadata_types.len > 0;
}

static Work *
count_by_stack (const TlRun *run)
{
  const TlSnapshot *snapshot = run->snapshot;
  Work *by_stack = tl_pages_new (Work, snapshot->n_metadata_stacks);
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

  for (guint32 i = 0; i < snapshot->file_ops.len; i++)
    {
      const TlFileOp *op = tl_snapshot_get_file_op (snapshot, i);

      by_stack[op->metadata].file_ops += tl_when_contains (&run->when, op->start) && run->threads[op->thread];
    }

  return by_stack;
}

/* Adds a row for each value that reads differently, and returns the row of each value. */
static Value **
list_values (TlRun *run)
{
  const TlTrace *trace = run->snapshot->trace;
  Value **rows = tl_pages_new (Value *, run->snapshot->n_metadata_values);
  g_autoptr (GString) text = g_string_new (NULL);
  g_auto (TlIdMap) by_text = { 0 };

  for (guint32 value = 1; value < run->snapshot->n_metadata_values; value++)
    {
      const TlRecord *record = tl_trace_get_metadata_value (trace, value);
      guint32 text_id, id;
      guint64 key;

      tl_record_append_fields (record, trace, g_string_truncate (text, 0));
      text_id = tl_pool_add (&run->table->strings, text->str, text->len);
      key = (guint64) record->type << 32 | text_id;
      id = tl_id_map_lookup (&by_text, key);
      if (id == 0)
        {
          *tl_table_add (run->table, Value) = (Value){ value, tl_pool_get (&run->table->strings, text_id) };
          tl_id_map_insert (&by_text, key, id = run->table->items.len);
        }
      rows[value] = tl_vector_at (&run->table->items, id - 1);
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

  for (guint32 top = 1; top < run->snapshot->n_metadata_stacks && !tl_run_should_stop (run, top); top++)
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
  for (Field field = { 0 }; field.type < run->snapshot->metadata_types.len; field.type++)
    for (field.field = 0;
         field.field < MAX (tl_trace_get_metadata_type (run->snapshot->trace, field.type)->n_fields, 1);
         field.field++)
      *tl_table_add (run->table, Field) = field;

  return TRUE;
}

const TlReport tl_metadata_report = {
  .name = "metadata",
  .title = N_ ("Values"),
  .summary = N_ ("The work done for each metadata value"),
  .schema = { value_columns, sizeof (Value), fill_value, get_subject },
  .options = TL_TAKES_RANGE | TL_TAKES (THREAD),
  .default_sort = "bytes",
  .has_data = has_data,
  .run = collect_values,
};

const TlReport tl_metadata_types_report = {
  .name = "metadata-types",
  .title = N_ ("Schema"),
  .summary = N_ ("Each field of each metadata type"),
  .schema = { field_columns, sizeof (Field), fill_field },
  .hint = "metadata",
  .has_data = has_data,
  .run = collect_fields,
};
