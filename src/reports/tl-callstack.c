#include "reports/tl-callstack.h"

#include "base/tl-pattern.h"

#define ALL_SKIPPED 0x80000000u

TlFrameFilter *
tl_frame_filter_new (const char *const *patterns)
{
  GPtrArray *self = g_ptr_array_new_with_free_func ((GDestroyNotify) g_pattern_spec_free);

  for (; patterns != NULL && *patterns != NULL; patterns++)
    g_ptr_array_add (self, tl_pattern_new (*patterns));
  return self;
}

void
tl_frame_filter_free (TlFrameFilter *self)
{
  g_ptr_array_unref (self);
}

static gboolean
skips (const TlFrameFilter *filter, const TlSourceFrame *frame)
{
  g_autofree char *file = g_strdelimit (g_strdup (frame->file != NULL ? frame->file : ""), "\\", '/');

  for (guint i = 0; filter != NULL && i < filter->len; i++)
    if (tl_pattern_match (g_ptr_array_index (filter, i), frame->function)
        || tl_pattern_match (g_ptr_array_index (filter, i), file))
      return TRUE;

  return FALSE;
}

void
tl_address_append_frames (const TlAddress *address, const TlFrameFilter *filter, GArray *frames)
{
  const TlSymbol *symbol = tl_address_get_symbol (address);

  if (symbol == NULL)
    g_array_append_vals (frames, &(TlCallFrame){ address }, 1);

  for (guint i = 0; symbol != NULL && i < symbol->n_frames; i++)
    {
      TlCallFrame frame = { address, &symbol->frames[i], i + 1 < symbol->n_frames,
                            skips (filter, &symbol->frames[i]) };

      g_array_append_val (frames, frame);
    }
}

GArray *
tl_callstack_list_frames (const TlSnapshot *snapshot, guint32 callstack, const TlFrameFilter *filter)
{
  GArray *frames = g_array_new (FALSE, FALSE, sizeof (TlCallFrame));

  for (guint32 node = tl_snapshot_get_innermost (snapshot, callstack); node != 0;
       node = tl_snapshot_get_stack_node (snapshot, node)->caller)
    tl_address_append_frames (
        tl_snapshot_get_address (snapshot, tl_snapshot_get_stack_node (snapshot, node)->address), filter,
        frames);

  return frames;
}

char *
tl_call_frame_dup_name (const TlCallFrame *frame, const TlSnapshot *snapshot)
{
  return frame->source != NULL && frame->source->function != NULL
             ? g_strdup (frame->source->function)
             : tl_address_to_string (frame->address, snapshot);
}

void
tl_caller_finder_clear (TlCallerFinder *self)
{
  g_clear_pointer (&self->filter, tl_frame_filter_free);
  tl_id_map_clear (&self->by_address);
}

static guint32
judge_address (TlCallerFinder *self, guint32 address)
{
  g_autoptr (GArray) frames = g_array_new (FALSE, FALSE, sizeof (TlCallFrame));
  g_autofree char *name = NULL;
  guint i = 0;

  tl_address_append_frames (tl_snapshot_get_address (self->snapshot, address), self->filter, frames);
  while (i + 1 < frames->len && g_array_index (frames, TlCallFrame, i).is_skipped)
    i++;

  name = tl_call_frame_dup_name (&g_array_index (frames, TlCallFrame, i), self->snapshot);
  return tl_pool_add (self->names, name, strlen (name))
         | (g_array_index (frames, TlCallFrame, i).is_skipped ? ALL_SKIPPED : 0);
}

guint32
tl_caller_finder_find (TlCallerFinder *self, guint32 callstack)
{
  guint32 verdict = ALL_SKIPPED;

  for (guint32 node = tl_snapshot_get_innermost (self->snapshot, callstack);
       node != 0 && (verdict & ALL_SKIPPED); node = tl_snapshot_get_stack_node (self->snapshot, node)->caller)
    {
      guint32 address = tl_snapshot_get_stack_node (self->snapshot, node)->address;

      verdict = tl_id_map_lookup (&self->by_address, address);
      if (verdict == 0)
        tl_id_map_insert (&self->by_address, address, verdict = judge_address (self, address));
    }

  return verdict & ~ALL_SKIPPED;
}
