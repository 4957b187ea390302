#include "readers/tl-named-code.h"

#include "base/text/tl-names.h"

void
tl_named_code_init (TlNamedCode *self, TlTrace *trace)
{
  *self = (TlNamedCode){ trace, .addresses = TL_VECTOR_INIT (guint32),
                         .scratch = g_array_new (FALSE, FALSE, sizeof (TlSourceFrame)) };
  tl_pool_init (&self->keys);
}

void
tl_named_code_clear (TlNamedCode *self)
{
  tl_id_map_clear (&self->modules);
  tl_pool_clear (&self->keys);
  tl_vector_clear (&self->addresses);
  g_clear_pointer (&self->scratch, g_array_unref);
}

guint32
tl_named_code_get_module (TlNamedCode *self, const char *path)
{
  if (path == NULL || *path == '\0')
    return TL_NO_MODULE;

  if (tl_id_map_lookup (&self->modules, (guintptr) path) == 0)
    tl_id_map_insert (&self->modules, (guintptr) path,
                      1
                          + tl_trace_add_module (self->trace, &(TlModule){ path, .kind = TL_IMAGE_NONE,
                                                                           .has_names_in_trace = TRUE }));
  return tl_id_map_lookup (&self->modules, (guintptr) path) - 1;
}

static void
demangle (TlTrace *trace, GArray *frames)
{
  for (guint i = 0; i < frames->len; i++)
    {
      TlSourceFrame *frame = &g_array_index (frames, TlSourceFrame, i);
      g_autofree char *demangled = tl_name_demangle (frame->function);

      if (demangled != NULL)
        frame->function = tl_trace_intern (trace, demangled);
    }
}

guint32
tl_named_code_get_address (TlNamedCode *self, guint32 module, guint64 offset, const TlSourceFrame *frames,
                           guint n_frames)
{
  guint64 place[] = { module, offset,
                      n_frames > 0 ? tl_pool_add (&self->keys, frames, n_frames * sizeof *frames) : 0 };
  guint32 key = tl_pool_add (&self->keys, place, sizeof place), *address;

  while (self->addresses.len < key)
    *tl_vector_add (&self->addresses, guint32) = TL_NO_ROW;

  address = tl_vector_at (&self->addresses, key - 1);
  if (*address == TL_NO_ROW)
    {
      g_array_append_vals (g_array_set_size (self->scratch, 0), frames, n_frames);
      demangle (self->trace, self->scratch);
      *address = tl_trace_add_address (self->trace, module, offset, FALSE);
      tl_trace_name_address (self->trace, *address, &(TlSymbol){ .n_frames = n_frames },
                             (TlSourceFrame *) self->scratch->data);
    }

  return *address;
}

guint32
tl_trace_add_stack (TlTrace *trace, const GArray *addresses)
{
  guint32 node = 0;

  tl_diagnostics_add (&trace->diagnostics, &tl_deep_callstack, addresses->len > TL_MAX_FRAMES);
  for (guint i = MIN (addresses->len, TL_MAX_FRAMES); i-- > 0;)
    node = tl_trace_add_stack_node (trace, node, g_array_index (addresses, guint32, i));
  return node;
}
