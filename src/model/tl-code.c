#include "model/tl-code.h"

#include <glib/gi18n.h>

#include "base/text/tl-text.h"

const TlAnomaly tl_deep_callstack = { "deep-callstack", TL_SEVERITY_DAMAGE,
                                      N_ ("Callstacks of more than 4096 frames lost their outer frames") };

static const TlFieldInfo module_fields[] = {
  TL_FIELD (TlModule, name, TL_TYPE_STRING),
  TL_FIELD (TlModule, base, TL_TYPE_ADDRESS),
  TL_FIELD (TlModule, size, TL_TYPE_BYTES),
  TL_FIELD (TlModule, identity, TL_TYPE_STRING),
  TL_FIELD (TlModule, title, TL_TYPE_STRING),
  TL_FIELD (TlModule, anchor, TL_TYPE_STRING),
  TL_FIELD (TlModule, symbols, TL_TYPE_STRING),
  TL_FIELD (TlModule, source, TL_TYPE_ROW, &tl_sources_table),
  TL_INTERNAL_FIELD (TlModule, kind, TL_TYPE_NUMBER),
  TL_INTERNAL_FIELD (TlModule, offsets, TL_TYPE_NUMBER),
  TL_INTERNAL_FIELD (TlModule, has_names_in_trace, TL_TYPE_BOOLEAN),
  TL_INTERNAL_FIELD (TlModule, unloaded, TL_TYPE_BOOLEAN),
  { NULL },
};

static const TlFieldInfo address_fields[] = {
  TL_FIELD (TlAddress, offset, TL_TYPE_ADDRESS),
  TL_FIELD (TlAddress, module, TL_TYPE_ROW, &tl_modules_table),
  TL_FIELD (TlAddress, is_return, TL_TYPE_BOOLEAN),
  { NULL },
};

static const TlFieldInfo stack_node_fields[] = {
  TL_FIELD (TlStackNode, caller, TL_TYPE_ROW, &tl_stack_nodes_table),
  TL_FIELD (TlStackNode, address, TL_TYPE_ROW, &tl_addresses_table),
  { NULL },
};

static const TlFieldInfo callstack_fields[] = {
  TL_FIELD (TlCallstack, innermost, TL_TYPE_ROW, &tl_stack_nodes_table), { NULL }
};

const TlTableInfo tl_modules_table = { TL_TABLE (modules, TlModule), module_fields };
const TlTableInfo tl_addresses_table = { TL_TABLE (addresses, TlAddress), address_fields };
const TlTableInfo tl_stack_nodes_table = { TL_TABLE (stack_nodes, TlStackNode), stack_node_fields,
                                           .has_none_row = TRUE };
const TlTableInfo tl_callstacks_table = { TL_TABLE (callstacks, TlCallstack), callstack_fields,
                                          .has_none_row = TRUE };

guint32
tl_trace_add_module (TlTrace *trace, const TlModule *module)
{
  static const TlModuleState discovered = { TL_MODULE_DISCOVERED }, loaded = { TL_MODULE_LOADED };
  TlModule *row = tl_vector_append (&trace->modules);

  *row = *module;
  row->state = module->has_names_in_trace ? &loaded : &discovered;
  return trace->modules.len - 1;
}

void
tl_trace_set_module_state (TlTrace *trace, guint32 module, const TlModuleState *state)
{
  TlModuleState copy = { state->status, tl_trace_intern (trace, state->symbol_file),
                         tl_trace_intern (trace, state->message), .is_stripped = state->is_stripped };

  tl_vector_row (&trace->modules, TlModule, module)->state =
      tl_arena_copy (&trace->arena, &copy, sizeof copy);
}

static void
count_address (TlTrace *trace, guint32 module, const TlSymbol *symbol, int change)
{
  TlModule *row;

  if (module == TL_NO_MODULE || (symbol != NULL && symbol->outside))
    return;
  row = tl_vector_at (&trace->modules, module);
  *(symbol != NULL && symbol->n_frames > 0 ? &row->n_named : &row->n_unnamed) += change;
}

guint32
tl_trace_add_address (TlTrace *trace, guint32 module, guint64 offset, gboolean is_return)
{
  *tl_vector_add (&trace->addresses, TlAddress) =
      (TlAddress){ .offset = offset, .module = module, .is_return = is_return };
  count_address (trace, module, NULL, 1);
  return trace->addresses.len - 1;
}

void
tl_trace_set_symbol (TlTrace *trace, guint32 address, const TlSymbol *symbol)
{
  TlAddress *row = tl_vector_at (&trace->addresses, address);
  const TlSymbol *previous = atomic_exchange (&row->symbol, symbol);

  count_address (trace, row->module, symbol, 1);
  count_address (trace, row->module, previous, -1);
}

void
tl_trace_name_address (TlTrace *trace, guint32 address, const TlSymbol *symbol, const TlSourceFrame *frames)
{
  TlSymbol *copy = tl_arena_alloc (&trace->arena, sizeof *copy + symbol->n_frames * sizeof *frames);

  *copy = *symbol;
  copy->binary = tl_trace_intern (trace, symbol->binary);
  for (guint i = 0; i < symbol->n_frames; i++)
    copy->frames[i] = (TlSourceFrame){
      .function = tl_trace_intern (trace, frames[i].function),
      .file = tl_trace_intern (trace, frames[i].file),
      .line = frames[i].line,
      .declaration_line = frames[i].declaration_line,
      .declaration_file = tl_trace_intern (trace, frames[i].declaration_file),
      .checksum = tl_trace_intern (trace, frames[i].checksum),
    };

  tl_vector_row (&trace->addresses, TlAddress, address)->is_named_by_trace = TRUE;
  tl_trace_set_symbol (trace, address, copy);
}

guint32
tl_trace_add_stack_node (TlTrace *trace, guint32 caller, guint32 address)
{
  guint64 key = (guint64) caller << 32 | address;
  guint32 node = tl_id_map_lookup (&trace->stack_nodes_by_key, key);

  if (node == 0)
    {
      node = trace->stack_nodes.len;
      *tl_vector_add (&trace->stack_nodes, TlStackNode) = (TlStackNode){ caller, address };
      tl_id_map_insert (&trace->stack_nodes_by_key, key, node);
    }

  return node;
}

guint32
tl_trace_add_callstack (TlTrace *trace)
{
  tl_vector_append (&trace->callstacks);
  return trace->callstacks.len - 1;
}

guint32
tl_trace_intern_callstack (TlTrace *trace, guint32 node)
{
  guint32 callstack = tl_id_map_lookup (&trace->callstacks_by_node, node);

  if (callstack == 0 && node != 0)
    {
      callstack = tl_trace_add_callstack (trace);
      tl_id_map_insert (&trace->callstacks_by_node, node, callstack);
      tl_vector_row (&trace->callstacks, TlCallstack, callstack)->innermost = node;
    }
  return callstack;
}

gpointer
tl_trace_alloc_for_symbols (TlTrace *trace, gsize size)
{
  gpointer memory;

  g_mutex_lock (&trace->symbols_lock);
  memory = tl_arena_alloc (&trace->symbols_arena, size);
  g_mutex_unlock (&trace->symbols_lock);

  return memory;
}

guint32
tl_snapshot_get_innermost (const TlSnapshot *snapshot, guint32 callstack)
{
  guint32 node = callstack < snapshot->callstacks.len
                     ? tl_rows_get (snapshot->callstacks, TlCallstack, callstack)->innermost
                     : 0;

  return node < snapshot->stack_nodes.len ? node : 0;
}

const TlSymbol *
tl_address_get_symbol (const TlAddress *address)
{
  const TlSymbol *symbol = address->symbol;

  return symbol != NULL && symbol->n_frames > 0 ? symbol : NULL;
}

const char *
tl_address_get_status (const TlAddress *address, const TlSnapshot *snapshot)
{
  const TlSymbol *symbol = address->symbol;
  TlModuleStatus status;

  if (tl_address_get_symbol (address) != NULL)
    return "resolved";
  if (address->module == TL_NO_MODULE || (symbol != NULL && symbol->outside))
    return "outside";
  if (symbol != NULL)
    return "no-symbol";

  status = tl_snapshot_get_module (snapshot, address->module)->state->status;
  return tl_module_status_get_name (status <= TL_MODULE_LOADED ? TL_MODULE_PENDING : status);
}

const char *
tl_address_get_module_name (const TlAddress *address, const TlSnapshot *snapshot)
{
  const TlModule *module =
      address->module != TL_NO_MODULE ? tl_snapshot_get_module (snapshot, address->module) : NULL;
  const TlSymbol *symbol = address->symbol;

  if (module != NULL && module->kind == TL_IMAGE_COMPOSITE)
    return symbol != NULL ? symbol->binary : NULL;
  return module != NULL ? tl_module_get_title (module) : NULL;
}

char *
tl_address_to_string (const TlAddress *address, const TlSnapshot *snapshot)
{
  const TlSymbol *symbol = address->symbol;
  const TlModule *module =
      address->module != TL_NO_MODULE ? tl_snapshot_get_module (snapshot, address->module) : NULL;

  if (module == NULL || (symbol != NULL && symbol->outside))
    return g_strdup_printf ("0x%" G_GINT64_MODIFIER "x",
                            address->offset + (module != NULL ? module->base : 0));

  return g_strdup_printf ("%s+0x%" G_GINT64_MODIFIER "x", tl_module_get_title (module), address->offset);
}

const char *
tl_module_get_title (const TlModule *module)
{
  return module->title != NULL ? module->title : tl_text_get_basename (module->name);
}

const char *
tl_module_status_get_name (TlModuleStatus status)
{
  static const char *const names[] = { "discovered", "pending", "loaded", "mismatch", "not-found", "failed" };

  return names[status];
}

const char *
tl_attempt_outcome_get_name (TlAttemptOutcome outcome)
{
  static const char *const names[] = {
    [TL_ATTEMPT_ABSENT] = "not-found",    [TL_ATTEMPT_HIDDEN] = "hidden",
    [TL_ATTEMPT_TIMED_OUT] = "timed-out", [TL_ATTEMPT_SERVER_ERROR] = "server-error",
    [TL_ATTEMPT_UNREADABLE] = "failed",   [TL_ATTEMPT_UNUSABLE] = "failed",
    [TL_ATTEMPT_MISMATCH] = "mismatch",   [TL_ATTEMPT_NO_DEBUG_INFO] = "no-debug-info",
    [TL_ATTEMPT_USED] = "loaded",
  };

  return names[outcome];
}

char *
tl_identity_from_guid (TlCursor guid_and_age)
{
  guint32 first = tl_cursor_u32 (&guid_and_age);
  guint16 second = tl_cursor_u16 (&guid_and_age);
  guint16 third = tl_cursor_u16 (&guid_and_age);
  guint64 rest = tl_cursor_big_endian (&guid_and_age, 8);

  return g_strdup_printf ("%08X%04X%04X%016" G_GINT64_MODIFIER "X%X", first, second, third, rest,
                          tl_cursor_u32 (&guid_and_age));
}
