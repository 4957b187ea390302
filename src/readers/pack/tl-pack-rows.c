/* Rows are stored by column, under the names that the model's descriptions give their tables and fields. */

#include "config.h"

#include "model/tl-code.h"
#include "model/tl-loading.h"
#include "model/tl-memory.h"
#include "model/tl-tasks.h"
#include "readers/pack/tl-pack-private.h"

/* Bounds the memory that rows without their columns can take. */
#define MAX_GROWTH 32

typedef struct
{
  const TlFieldInfo *field;
  TlCursor values;
  gboolean is_stored;
  TlPackEncoding encoding;
  guint64 previous;
} Column;

static const TlFieldInfo type_field = { TL_PACK_TYPE_COLUMN };

static guint64
take_value (Column *column)
{
  guint64 value = tl_cursor_leb (&column->values);

  return column->encoding == TL_PACK_PLAIN ? value : (column->previous += tl_unzigzag (value));
}

/* How many rows a reference can choose from. They are those that have come, so that no chain is a loop. */
static guint32
count_targets (const TlUnpacking *self, const TlTableInfo *table, const TlFieldInfo *field)
{
  gboolean may_be_itself = table == &tl_file_ops_table && field->target == table;

  if (table == &tl_packages_table)
    return G_MAXUINT32;
  return self->trace->tables[field->target->id].len - field->target->has_none_row + may_be_itself;
}

static gboolean
fits (const TlFieldInfo *field, guint64 value)
{
  return field->size >= sizeof value || value >> 8 * field->size == 0;
}

/* A field without a column is 0, none, or a time that is not known. */
static gboolean
read_cell (TlUnpacking *self, const TlTableInfo *table, Column *column, gpointer row)
{
  const TlFieldInfo *field = column->field;
  gpointer cell = G_STRUCT_MEMBER_P (row, field->offset);
  gboolean is_time = field->type == TL_TYPE_TIME || field->type == TL_TYPE_LATE_TIME;
  guint64 value = column->is_stored ? take_value (column) : is_time ? TL_TIME_OPEN : 0;
  TlText text = value < self->texts.len ? *tl_vector_row (&self->texts, TlText, value) : 0;

  if (field == &type_field)
    return (((TlTrackInfo *) row)->type = tl_pack_find_track_type (tl_trace_get_text (self->trace, text)))
           != NULL;

  switch (field->type)
    {
    case TL_TYPE_NUMBER:
    case TL_TYPE_BYTES:
    case TL_TYPE_ADDRESS:
      break;
    case TL_TYPE_BOOLEAN:
      value = value != 0;
      break;
    case TL_TYPE_TIME:
    case TL_TYPE_LATE_TIME:
      *(TlTime *) cell = (TlTime) value;
      return value == TL_TIME_OPEN || tl_trace_can_reach (self->trace, (TlTime) value);
    case TL_TYPE_TEXT:
      *(TlText *) cell = text;
      return value < self->texts.len;
    case TL_TYPE_STRING:
      *(const char **) cell = tl_trace_get_text (self->trace, text);
      return value < self->texts.len;
    case TL_TYPE_ARGUMENTS:
      if (value >= self->arguments.len)
        return FALSE;
      value = *tl_vector_row (&self->arguments, TlArguments, value);
      break;
    case TL_TYPE_ROW:
      if (value > count_targets (self, table, field))
        return FALSE;
      value = (guint32) (value - !field->target->has_none_row);
      break;
    case TL_TYPE_BLOB:
      *(TlCursor *) cell = tl_cursor_split (&column->values, value);
      if (!column->values.failed)
        *(TlCursor *) cell =
            tl_cursor (tl_arena_copy (&self->trace->arena, ((TlCursor *) cell)->at, value), value);
      return TRUE;
    case TL_TYPE_RECORD:
      g_assert_not_reached ();
    }

  if (fits (field, value))
    tl_field_info_set (field, row, value);
  return fits (field, value);
}

/* Most rows are added as they are. The rest go through the functions that keep the model's counts and
 * indexes. */
static void
add_row (TlUnpacking *self, const TlTableInfo *table, gconstpointer row)
{
  TlTrace *trace = self->trace;
  const TlAddress *address = row;
  const TlTaskEdge *edge = row;
  const TlBlock *block = row;

  switch (table->id)
    {
    case TL_TABLE_sources:
      *(self->n_sources++ == 0 ? trace->source : tl_vector_add (&trace->sources, TlSource)) =
          *(const TlSource *) row;
      return;
    case TL_TABLE_labels:
      tl_trace_add_label (trace, row);
      return;
    case TL_TABLE_modules:
      tl_trace_add_module (trace, row);
      return;
    case TL_TABLE_addresses:
      tl_trace_add_address (trace, address->module, address->offset, address->is_return);
      return;
    case TL_TABLE_task_edges:
      tl_trace_add_task_edge (trace, edge->before, edge->after, edge->is_nested);
      return;
    case TL_TABLE_track_infos:
      tl_trace_attach_track (trace, tl_trace_add_row (trace, table, row));
      return;
    case TL_TABLE_stack_nodes:
      *tl_vector_add (&self->stack_depths, guint32) =
          *tl_vector_row (&self->stack_depths, guint32, ((const TlStackNode *) row)->caller) + 1;
      break;
    case TL_TABLE_blocks:
      trace->n_memory_events =
          MAX (trace->n_memory_events,
               (block->free_event != TL_NEVER_FREED ? block->free_event : block->alloc_event) + 1);
      break;
    default:
      break;
    }
  tl_trace_add_row (trace, table, row);
}

static const TlTableInfo *
find_table (const char *name)
{
  const TlTableInfo *const *table = tl_pack_tables;

  while (*table != NULL && !g_str_equal ((*table)->name, name))
    table++;
  return *table;
}

static GArray *
take_columns (TlUnpacking *self, const TlTableInfo *table, TlCursor *section)
{
  GArray *columns = g_array_new (FALSE, FALSE, sizeof (Column));

  for (const TlFieldInfo *field = tl_pack_get_layout (table)->fields; field->name != NULL; field++)
    g_array_append_val (columns, ((Column){ field, tl_cursor (NULL, 0) }));
  if (table == &tl_track_infos_table)
    g_array_append_val (columns, ((Column){ &type_field, tl_cursor (NULL, 0) }));

  while (tl_cursor_more (section))
    {
      const char *name = tl_cursor_string (section);
      TlPackEncoding encoding = tl_pack_take_below (section, TL_PACK_DIFFERENCES + 1);
      TlCursor values = tl_cursor_split (section, tl_cursor_leb (section));
      Column *column = (Column *) columns->data, *end = column + columns->len;

      while (column < end && !g_str_equal (column->field->name, name))
        column++;
      if (column < end)
        *column = (Column){ column->field, values, TRUE, encoding };
      else
        tl_trace_report (self->trace, &tl_pack_unknown_part);
    }
  return columns;
}

gboolean
tl_pack_read_rows (TlUnpacking *self, TlCursor *section)
{
  const TlTableInfo *table = find_table (tl_cursor_string (section));
  guint32 row_size = table != NULL ? tl_pack_get_layout (table)->row_size : 1;
  guint64 n_rows = tl_pack_take_below (section, tl_cursor_left (section) * MAX_GROWTH / row_size + 1);
  g_autoptr (GArray) columns = table != NULL ? take_columns (self, table, section) : NULL;
  g_autofree gpointer row = g_malloc (row_size);

  if (table == NULL)
    {
      tl_trace_report (self->trace, &tl_pack_unknown_part);
      return TRUE;
    }
  if (self->is_settled || section->failed
      || self->trace->tables[table->id].len + n_rows >= TL_SLICE_UNFINISHED)
    return FALSE;

  for (; n_rows > 0; n_rows--)
    {
      memset (row, 0, row_size);
      for (Column *column = (Column *) columns->data; column < (Column *) columns->data + columns->len;
           column++)
        if (!read_cell (self, table, column, row) || column->values.failed)
          return FALSE;
      if (!tl_pack_check_row (self, table, row))
        return FALSE;
      add_row (self, table, row);
    }
  return TRUE;
}

void
tl_pack_settle (TlUnpacking *self)
{
  TlTrace *trace = self->trace;

  if (self->is_settled)
    return;
  self->is_settled = TRUE;

  for (guint32 i = 1; i < trace->packages.len; i++)
    {
      TlPackage *package = tl_vector_at (&trace->packages, i);

      package->importer = package->importer < trace->packages.len ? package->importer : 0;
      package->request = package->request < trace->load_requests.len ? package->request : 0;
    }

  /* Each event begins or ends a block. A free beyond this count has not happened, as in a snapshot. */
  trace->n_memory_events = MIN (trace->n_memory_events, 2 * (guint64) trace->blocks.len);
}
