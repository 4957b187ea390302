#include "model/tl-trace.h"

#include <glib/gi18n.h>

#include "base/system/tl-pages.h"
#include "base/text/tl-text.h"
#include "model/tl-address-space.h"
#include "model/tl-code.h"

/* The rows of the tables of names and of labels. Either may be replaced while other threads read it. */
typedef struct
{
  _Atomic TlText text;
} NameRow;

typedef struct
{
  const TlLabel *_Atomic label;
} LabelRow;

static const TlFieldInfo name_fields[] = { TL_FIELD (NameRow, text, TL_TYPE_TEXT), { NULL } };

static const TlFieldInfo label_fields[] = {
  TL_FIELD (TlLabel, name, TL_TYPE_STRING),
  TL_FIELD (TlLabel, category, TL_TYPE_STRING),
  TL_FIELD (TlLabel, file, TL_TYPE_STRING),
  TL_FIELD (TlLabel, line, TL_TYPE_NUMBER),
  TL_FIELD (TlLabel, address, TL_TYPE_ROW, &tl_addresses_table),
  TL_INTERNAL_FIELD (TlLabel, has_address, TL_TYPE_BOOLEAN),
  TL_INTERNAL_FIELD (TlLabel, role, TL_TYPE_NUMBER),
  { NULL },
};

static const TlTableInfo label_record = { .row_size = sizeof (TlLabel), .fields = label_fields };
static const TlFieldInfo label_row_fields[] = {
  { "label", 0, sizeof (LabelRow), TL_TYPE_RECORD, &label_record }, { NULL }
};

static const TlFieldInfo event_count_fields[] = {
  TL_FIELD (TlEventCount, name, TL_TYPE_STRING),
  TL_FIELD (TlEventCount, count, TL_TYPE_NUMBER),
  TL_FIELD (TlEventCount, is_skipped, TL_TYPE_BOOLEAN),
  { NULL },
};

const TlTableInfo tl_names_table = { TL_TABLE (names, NameRow), name_fields, .has_none_row = TRUE };
const TlTableInfo tl_labels_table = { TL_TABLE (labels, LabelRow), label_row_fields };
const TlTableInfo tl_event_counts_table = { TL_TABLE (event_counts, TlEventCount), event_count_fields,
                                            .is_edited = TRUE };

const TlAnomaly tl_impossible_time = { "impossible-time", TL_SEVERITY_DAMAGE,
                                       N_ ("Times that are months from the others were ignored") };

TlTrace *
tl_trace_new (void)
{
  TlTrace *self = g_atomic_rc_box_new0 (TlTrace);

  self->first = TL_TIME_MAX;
  self->last = TL_TIME_MIN;
  self->cut = TL_RANGE_ALL;
  tl_diagnostics_init (&self->diagnostics);
  tl_pool_init (&self->strings);
  tl_pool_init (&self->argument_shapes);
  g_mutex_init (&self->symbols_lock);
  self->properties = g_array_new (FALSE, FALSE, sizeof (TlField));
  self->tracks = g_ptr_array_new_with_free_func ((GDestroyNotify) tl_track_free);
  self->counters = g_ptr_array_new_with_free_func ((GDestroyNotify) tl_counter_free);

  for (TlTableId id = 0; id < TL_N_TABLES; id++)
    {
      g_assert (tl_tables[id]->id == id);
      self->tables[id].row_size = tl_tables[id]->row_size;
      if (tl_tables[id]->has_none_row)
        tl_vector_append (&self->tables[id]);
    }
  self->source = tl_vector_append (&self->sources);

  /* No set of arguments starts at word 0. */
  self->argument_words = TL_VECTOR_INIT (guint32);
  tl_vector_append (&self->argument_words);
  return self;
}

static void
trace_clear (gpointer data)
{
  TlTrace *self = data;

  for (TlTableId id = 0; id < TL_N_TABLES; id++)
    {
      tl_vector_clear (&self->tables[id]);
      tl_id_map_clear (&self->rows_by_hash[id]);
    }

  g_datalist_clear (&self->caches);
  g_array_unref (self->properties);
  g_ptr_array_unref (self->tracks);
  g_ptr_array_unref (self->counters);
  tl_diagnostics_clear (&self->diagnostics);
  tl_pool_clear (&self->strings);
  tl_vector_clear (&self->argument_words);
  tl_pool_clear (&self->argument_shapes);
  tl_id_map_clear (&self->arguments_by_hash);
  g_clear_pointer (&self->space_index, tl_address_space_index_free);
  tl_id_map_clear (&self->stack_nodes_by_key);
  tl_id_map_clear (&self->callstacks_by_node);
  g_mutex_clear (&self->symbols_lock);
  tl_arena_clear (&self->symbols_arena);
  for (guint i = 0; i < TL_MAX_WORKERS; i++)
    tl_arena_clear (&self->worker_arenas[i]);
  tl_arena_clear (&self->arena);
}

TlTrace *
tl_trace_ref (TlTrace *self)
{
  return g_atomic_rc_box_acquire (self);
}

void
tl_trace_unref (TlTrace *self)
{
  g_atomic_rc_box_release_full (self, trace_clear);
}

guint32
tl_trace_intern_row (TlTrace *self, const TlTableInfo *table, gconstpointer row)
{
  TlIdMap *by_hash = &self->rows_by_hash[table->id];
  guint64 hash = tl_hash_bytes (row, table->row_size);
  guint32 id;

  g_assert (table->has_none_row && !table->is_edited);

  for (; (id = tl_id_map_lookup (by_hash, hash)) != 0; hash++)
    if (memcmp (tl_vector_at (&self->tables[table->id], id), row, table->row_size) == 0)
      return id;

  id = tl_trace_add_row (self, table, row);
  tl_id_map_insert (by_hash, hash, id);
  return id;
}

TlEventCount *
tl_trace_get_event_count (TlTrace *self, const char *name)
{
  TlEventCount *count = tl_vector_find_or_add (
      &self->event_counts, &self->rows_by_hash[TL_TABLE_event_counts], (guintptr) name, NULL);

  count->name = name;
  return count;
}

const char *
tl_trace_take_text (TlTrace *self, char *text)
{
  g_autofree char *owned = text;

  return tl_trace_intern (self, owned);
}

void
tl_trace_set_property (TlTrace *self, TlField property)
{
  for (guint i = 0; i < self->properties->len; i++)
    if (g_str_equal (g_array_index (self->properties, TlField, i).name, property.name))
      {
        g_array_index (self->properties, TlField, i) = property;
        return;
      }

  g_array_append_val (self->properties, property);
}

void
tl_trace_copy_diagnostic (TlTrace *self, const TlDiagnostic *diagnostic)
{
  TlAnomaly anomaly = { tl_trace_intern (self, diagnostic->anomaly->kind), diagnostic->anomaly->severity,
                        tl_trace_intern (self, diagnostic->anomaly->message) };
  TlDiagnostic copy = *diagnostic;

  copy.anomaly = tl_arena_copy (&self->arena, &anomaly, sizeof anomaly);
  copy.subject = tl_trace_intern (self, diagnostic->subject);
  g_array_append_val (self->diagnostics.list, copy);
}

TlName
tl_trace_add_name (TlTrace *self, const char *text)
{
  return tl_trace_add_row (self, &tl_names_table, &(NameRow){ tl_trace_add_text (self, text) });
}

void
tl_trace_set_name (TlTrace *self, TlName name, const char *text)
{
  g_assert (name != 0 && name < self->names.len);
  tl_vector_row (&self->names, NameRow, name)->text = tl_trace_add_text (self, text);
}

const char *
tl_trace_get_name (const TlTrace *self, TlName name)
{
  return tl_trace_get_text (self, tl_vector_row (&self->names, NameRow, name)->text);
}

guint32
tl_trace_add_label (TlTrace *self, const TlLabel *label)
{
  tl_vector_append (&self->labels);
  tl_trace_set_label (self, self->labels.len - 1, label);
  return self->labels.len - 1;
}

void
tl_trace_set_label (TlTrace *self, guint32 id, const TlLabel *label)
{
  g_assert (id < self->labels.len && label->name != NULL && label->category != NULL);
  tl_vector_row (&self->labels, LabelRow, id)->label = tl_arena_copy (&self->arena, label, sizeof *label);
}

/* Whichever thread first sees that the address has a new symbol, or has lost it, renames the label. */
static const TlLabel *
follow_symbol (TlTrace *self, LabelRow *row, const TlLabel *label)
{
  const TlSymbol *symbol = tl_address_get_symbol (tl_vector_at (&self->addresses, label->address));
  const TlSourceFrame *frame = symbol != NULL ? &symbol->frames[symbol->n_frames - 1] : NULL;
  const TlLabel *original = label->original != NULL ? label->original : label;
  TlLabel *renamed;

  if (frame == NULL || frame->function == NULL)
    symbol = NULL;
  if (symbol == label->symbol)
    return label;
  if (symbol == NULL)
    {
      row->label = original;
      return original;
    }
  renamed = tl_trace_alloc_for_symbols (self, sizeof *renamed);
  *renamed = (TlLabel){ .name = frame->function,
                        .category = label->category,
                        .file = frame->file,
                        .line = frame->line,
                        .has_address = TRUE,
                        .address = label->address,
                        .symbol = symbol,
                        .original = original };
  row->label = renamed;
  return renamed;
}

const TlLabel *
tl_trace_get_label (const TlTrace *self, guint32 id)
{
  LabelRow *row = tl_vector_at (&self->labels, id);
  const TlLabel *label = row->label;

  return G_LIKELY (!label->has_address) ? label : follow_symbol ((TlTrace *) self, row, label);
}

TlCounter *
tl_trace_add_counter (TlTrace *self, TlName name, gboolean is_real)
{
  TlCounter *counter = tl_counter_new (name, is_real);

  g_ptr_array_add (self->counters, counter);
  return counter;
}

TlCounter *
tl_trace_add_memory_graph (TlTrace *self, TlName name, TlCounterKind kind)
{
  TlCounter *counter = tl_trace_add_counter (self, name, FALSE);

  counter->kind = kind;
  return counter;
}

void
tl_field_append_value (const TlField *field, const TlTrace *trace, GString *out)
{
  const char *text;

  switch (field->kind)
    {
    case TL_VALUE_SIGNED:
      g_string_append_printf (out, "%" G_GINT64_FORMAT, field->integer);
      break;
    case TL_VALUE_UNSIGNED:
      g_string_append_printf (out, "%" G_GUINT64_FORMAT, field->natural);
      break;
    case TL_VALUE_ADDRESS:
      g_string_append_printf (out, "0x%" G_GINT64_MODIFIER "x", field->natural);
      break;
    case TL_VALUE_REAL:
      tl_text_append_double (out, field->real);
      break;
    case TL_VALUE_TEXT:
    case TL_VALUE_NAME:
      text = field->kind == TL_VALUE_NAME ? tl_trace_get_name (trace, field->late_name) : field->text;
      g_string_append (out, text != NULL ? text : "<unknown>");
      break;
    }
}
