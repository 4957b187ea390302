/* The events of the Memory logger: allocations, and the tags that they are made under. */

#include "model/tl-memory.h"
#include "readers/utrace/analyze/tl-utrace-analyzer.h"
#include "readers/utrace/analyze/tl-utrace-blocks.h"
#include "readers/utrace/analyze/tl-utrace-swap.h"
#include "readers/utrace/analyze/tl-utrace-tags.h"

#define HEAP_NEVER_FREES 0x2

static const TlAnomaly bad_version = {
  "unsupported-memory-version", TL_SEVERITY_DAMAGE,
  N_ ("Allocations were left out, because only versions 1 and 2 of their events are supported")
};
static const TlAnomaly tag_underflow = {
  "memory-tag-scope", TL_SEVERITY_NOTE,
  N_ ("Memory tag scopes or reallocations end that did not begin in the trace")
};

typedef struct
{
  TlUtraceSession *session;
  TlUtraceBlocks *blocks;
  TlUtraceTags *tags;
  TlGauges *changed;
  TlUtraceSwap swap;
  gboolean unsupported;
  guint size_shift;
} Memory;

static gboolean
check_version (Memory *self)
{
  if (G_UNLIKELY (self->unsupported))
    tl_trace_report (self->session->trace, &bad_version);
  return !self->unsupported;
}

static void
allocate (Memory *self, const TlUtraceEvent *event, TlUtraceRoot root)
{
  guint packed = (guint8) tl_utrace_uint (event, KEY_AlignmentPow2_SizeLower);
  guint64 size =
      tl_utrace_uint (event, KEY_Size) << self->size_shift | (packed & ((1u << self->size_shift) - 1));

  if (check_version (self))
    tl_utrace_blocks_allocate (self->blocks, event, root, size, MIN (packed >> self->size_shift, 63));
}

static void
release (Memory *self, const TlUtraceEvent *event, TlUtraceRoot root)
{
  if (check_version (self))
    tl_utrace_blocks_release (self->blocks, event, root);
}

static void
push_tag_of_block (Memory *self, const TlUtraceEvent *event, TlUtraceKey address)
{
  TlName tag = tl_utrace_blocks_get_tag (self->blocks, event, address);

  g_array_append_val (tl_utrace_session_get_thread (self->session, event)->tags, tag);
}

static void
pop_tag (Memory *self, TlUtraceThread *thread)
{
  if (thread->tags->len > 0)
    g_array_set_size (thread->tags, thread->tags->len - 1);
  else
    tl_trace_report (self->session->trace, &tag_underflow);
}

static void
on_alloc (gpointer state, const TlUtraceEvent *event)
{
  allocate (state, event, TL_UTRACE_ROOT_SYSTEM);
}

static void
on_alloc_video (gpointer state, const TlUtraceEvent *event)
{
  allocate (state, event, TL_UTRACE_ROOT_VIDEO);
}

static void
on_free (gpointer state, const TlUtraceEvent *event)
{
  release (state, event, TL_UTRACE_ROOT_SYSTEM);
}

static void
on_free_video (gpointer state, const TlUtraceEvent *event)
{
  release (state, event, TL_UTRACE_ROOT_VIDEO);
}

/* A reallocation is a free and then an allocation on one thread, and keeps its tag. */
static void
on_realloc_free (gpointer state, const TlUtraceEvent *event)
{
  push_tag_of_block (state, event, KEY_Address);
  release (state, event, TL_UTRACE_ROOT_SYSTEM);
}

static void
on_realloc_alloc (gpointer state, const TlUtraceEvent *event)
{
  Memory *self = state;

  allocate (self, event, TL_UTRACE_ROOT_SYSTEM);
  pop_tag (self, tl_utrace_session_get_thread (self->session, event));
}

static void
on_update (gpointer state, const TlUtraceEvent *event)
{
  if (check_version (state))
    tl_utrace_blocks_update (((Memory *) state)->blocks, event);
}

static void
on_heap_mark (gpointer state, const TlUtraceEvent *event)
{
  if (check_version (state))
    tl_utrace_blocks_mark_heap (((Memory *) state)->blocks, event);
}

static void
on_heap_unmark (gpointer state, const TlUtraceEvent *event)
{
  if (check_version (state))
    tl_utrace_blocks_unmark_heap (((Memory *) state)->blocks, event);
}

static void
on_heap_spec (gpointer state, const TlUtraceEvent *event)
{
  Memory *self = state;

  tl_utrace_blocks_declare_heap (self->blocks, tl_utrace_uint (event, KEY_Id),
                                 tl_utrace_session_get_text (self->session, event, KEY_Name, 0),
                                 tl_utrace_uint (event, KEY_ParentId),
                                 (tl_utrace_uint (event, KEY_Flags) & HEAP_NEVER_FREES) != 0);
}

static void
on_init (gpointer state, const TlUtraceEvent *event)
{
  Memory *self = state;
  guint64 version = tl_utrace_uint (event, KEY_Version);

  self->unsupported = (version != 1 && version != 2) || tl_utrace_uint (event, KEY_SizeShift) > 8;
  if (!self->unsupported)
    self->size_shift = tl_utrace_uint (event, KEY_SizeShift);
  tl_utrace_swap_configure (&self->swap, event);
}

static void
on_swap (gpointer state, const TlUtraceEvent *event)
{
  tl_utrace_swap_apply (&((Memory *) state)->swap, event);
}

static void
on_marker (gpointer state, const TlUtraceEvent *event)
{
  Memory *self = state;
  TlTrace *trace = self->session->trace;
  TlTime time = tl_utrace_session_event_time (self->session, event);

  if (time <= tl_trace_get_memory_time (trace))
    return;
  tl_utrace_blocks_end_tick (self->blocks, FALSE);
  *tl_vector_add (&trace->memory_clock, TlMemoryTick) = (TlMemoryTick){ time, trace->n_memory_events };
}

static void
on_tag_spec (gpointer state, const TlUtraceEvent *event)
{
  Memory *self = state;

  tl_utrace_tags_declare (self->tags, (gint32) tl_utrace_int (event, KEY_Tag),
                          (gint32) tl_utrace_int (event, KEY_Parent),
                          tl_utrace_session_get_text (self->session, event, KEY_Display, 0));
}

static void
on_tag_scope (gpointer state, const TlUtraceEvent *event)
{
  Memory *self = state;
  TlName tag = tl_utrace_tags_get_name (self->tags, (gint32) tl_utrace_int (event, KEY_Tag));

  if (event->is_scope)
    g_array_append_val (tl_utrace_session_get_thread (self->session, event)->tags, tag);
}

static void
on_pointer_scope (gpointer state, const TlUtraceEvent *event)
{
  if (event->is_scope)
    push_tag_of_block (state, event, KEY_Ptr);
}

static void
on_scope_leave (gpointer state, const TlUtraceLeave *leave)
{
  Memory *self = state;

  pop_tag (self, tl_utrace_session_find_thread (self->session, leave->thread));
}

static void
memory_loss (gpointer state, TlUtraceThread *thread)
{
  g_array_set_size (thread->tags, 0);
}

static void
memory_flush (gpointer state, gboolean is_final)
{
  Memory *self = state;

  tl_utrace_blocks_drain (self->blocks);
  tl_utrace_tags_flush (self->tags);
  if (is_final)
    tl_utrace_blocks_end_tick (self->blocks, TRUE);
}

static void
memory_init (gpointer state)
{
  Memory *self = state;
  TlTrace *trace = self->session->trace;

  self->tags = tl_utrace_tags_new (trace);
  self->size_shift = 3;
  self->changed = g_ptr_array_new ();
  self->blocks = tl_utrace_blocks_new (self->session, tl_utrace_tags_get_name (self->tags, 0), self->changed);
  self->swap = tl_utrace_swap_make (trace, self->changed,
                                    tl_utrace_blocks_get_root_name (self->blocks, TL_UTRACE_ROOT_SYSTEM));
}

static void
memory_clear (gpointer state)
{
  Memory *self = state;

  tl_utrace_blocks_free (self->blocks);
  tl_utrace_tags_free (self->tags);
  tl_utrace_swap_clear (&self->swap);
  g_ptr_array_unref (self->changed);
}

static const TlUtraceRoute routes[] = {
  { "Memory.Init", on_init },
  { "Memory.Marker", on_marker },
  { "Memory.Alloc", on_alloc },
  { "Memory.AllocSystem", on_alloc },
  { "Memory.AllocVideo", on_alloc_video },
  { "Memory.Free", on_free },
  { "Memory.FreeSystem", on_free },
  { "Memory.FreeVideo", on_free_video },
  { "Memory.ReallocAlloc*", on_realloc_alloc },
  { "Memory.ReallocFree*", on_realloc_free },
  { "Memory.UpdateAlloc", on_update },
  { "Memory.MemorySwapOp", on_swap },
  { "Memory.HeapSpec", on_heap_spec },
  { "Memory.HeapMarkAlloc", on_heap_mark },
  { "Memory.HeapUnmarkAlloc", on_heap_unmark },
  { "Memory.TagSpec", on_tag_spec },
  { "Memory.MemoryScope", on_tag_scope, on_scope_leave },
  { "Memory.MemoryScopePtr", on_pointer_scope, on_scope_leave },
  { NULL },
};

const TlUtraceAnalyzer tl_utrace_memory_analyzer = { sizeof (Memory), routes,       memory_init,
                                                     memory_loss,     memory_flush, memory_clear };
