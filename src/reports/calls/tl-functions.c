#include "reports/calls/tl-functions.h"

#include "base/system/tl-pages.h"
#include "base/text/tl-text.h"

void
tl_functions_init (TlFunctions *self, const TlRun *run, TlFunctionFlags flags)
{
  *self = (TlFunctions){ run, flags,
                         flags & TL_FUNCTIONS_FILTERED ? tl_frame_filter_new_for_query (run->query) : NULL,
                         .by_address = tl_pages_new (const TlNumberedFrame *, run->snapshot->addresses.len) };
  tl_pool_init (&self->functions);
}

void
tl_functions_clear (TlFunctions *self)
{
  g_clear_pointer (&self->filter, tl_frame_filter_free);
  tl_pool_clear (&self->functions);
  tl_arena_clear (&self->arena);
  tl_pages_free (self->by_address);
}

/* Only in a linked file do two symbols of one name stand for two functions. Generated code is compiled again,
 * and a library has several stubs for one callee. */
static guint64
get_symbol_offset (const TlCallFrame *frame, const TlSnapshot *snapshot)
{
  const TlAddress *address = frame->address;
  const TlSymbol *symbol = tl_address_get_symbol (address);
  TlImageKind kind = address->module != TL_NO_MODULE
                         ? tl_snapshot_get_module (snapshot, address->module)->kind
                         : TL_IMAGE_NONE;

  if (symbol == NULL || symbol->function_offset == 0 || frame->source->file != NULL
      || (kind != TL_IMAGE_ELF && kind != TL_IMAGE_KERNEL) || strchr (frame->source->function, '@') != NULL)
    return 0;
  return address->offset - (address->is_return ? 1 : 0) - (symbol->function_offset - 1);
}

static guint32
number_frame (TlFunctions *self, const TlCallFrame *frame)
{
  const TlSnapshot *snapshot = self->run->snapshot;
  TlPool *strings = &self->run->table->strings;
  const char *module = tl_address_get_module_name (frame->address, snapshot);
  g_autofree char *name = tl_call_frame_is_named (frame) || !(self->flags & TL_FUNCTIONS_BY_MODULE)
                              ? tl_call_frame_dup_name (frame, snapshot)
                          : module == NULL   ? g_strdup (TL_UNKNOWN_NAME)
                          : module[0] == '[' ? g_strdup (module)
                                             : g_strdup_printf ("[%s]", module);
  TlFunction function = { tl_pool_intern (strings, name), tl_pool_intern (strings, module) };

  if (tl_call_frame_is_named (frame))
    {
      function.file = tl_pool_intern (strings, frame->source->declaration_file);
      function.place =
          function.file != NULL ? frame->source->declaration_line : get_symbol_offset (frame, snapshot);
    }
  return tl_pool_add (&self->functions, &function, sizeof function);
}

const TlNumberedFrame *
tl_functions_get_frames (TlFunctions *self, guint32 address)
{
  g_autoptr (GArray) frames = NULL;
  TlNumberedFrame *numbered;
  guint first;

  if (G_LIKELY (self->by_address[address] != NULL))
    return self->by_address[address];
  frames = g_array_new (FALSE, FALSE, sizeof (TlCallFrame));
  tl_address_append_frames (tl_snapshot_get_address (self->run->snapshot, address), self->filter, frames);
  first = self->flags & TL_FUNCTIONS_NO_INLINES ? frames->len - 1 : 0;
  numbered = tl_arena_new (&self->arena, TlNumberedFrame, frames->len - first);
  for (guint i = first; i < frames->len; i++)
    {
      const TlCallFrame *frame = &g_array_index (frames, TlCallFrame, i);

      numbered[i - first] = (TlNumberedFrame){ number_frame (self, frame),
                                               tl_call_frame_is_named (frame) ? frame->source : NULL,
                                               i,
                                               self->n_frames++,
                                               frame->is_inlined,
                                               frame->is_skipped,
                                               i + 1 == frames->len };
    }
  return self->by_address[address] = numbered;
}
