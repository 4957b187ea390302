/* Allocations. A live block is known by its root heap and address. A block that another allocator hands
 * memory out of is marked as backing a heap, and may share its address with a plain one. */

#include "base/tl-sort.h"
#include "model/tl-memory.h"
#include "readers/utrace/tl-utrace-analyzer.h"
#include "readers/utrace/tl-utrace-tags.h"

#define N_ROOT_HEAPS 16
#define MAX_HEAP_DEPTH 64
#define HEAP_NEVER_FREES 0x2

enum
{
  ROOT_SYSTEM,
  ROOT_VIDEO
};

static const TlAnomaly bad_version = {
  "unsupported-memory-version", TL_SEVERITY_DAMAGE,
  N_ ("Allocations were left out, because only versions 1 and 2 of their events are supported")
};
static const TlAnomaly unknown_address = {
  "free-without-allocation", TL_SEVERITY_NOTE,
  N_ ("Blocks are freed or changed that were not allocated in the trace")
};
static const TlAnomaly allocated_twice = {
  "allocation-without-free", TL_SEVERITY_NOTE,
  N_ ("Addresses are allocated again while still in use, which ends the older block")
};
static const TlAnomaly unknown_heap = {
  "unknown-heap", TL_SEVERITY_NOTE, N_ ("Memory events were left out because their heap is not declared")
};
static const TlAnomaly tag_underflow = {
  "memory-tag-scope", TL_SEVERITY_NOTE,
  N_ ("Memory tag scopes or reallocations end that did not begin in the trace")
};

typedef struct
{
  guint32 parent;
  gboolean never_frees;
} Heap;

typedef struct
{
  TlName name;   /* 0 while it is undeclared */
  TlIdMap plain; /* these lead from an address to a row plus one */
  TlIdMap backing;
  GTree *linear; /* the backing blocks of heaps that never free, by address, each with the blocks inside it */
} RootHeap;

typedef struct
{
  TlUtraceSession *session;
  TlUtraceTags *tags;
  TlName untagged;
  gboolean unsupported;
  guint size_shift;
  RootHeap roots[N_ROOT_HEAPS];
  GHashTable *heaps;
  guint64 in_use;
  guint64 in_use_before; /* at the latest tick */
  guint64 peak;          /* since then */
} Memory;

/* One event, with what most handlers need of it. */
typedef struct
{
  Memory *memory;
  TlTrace *trace;
  TlUtraceThread *thread;
  RootHeap *root;
  guint64 address;
  guint32 callstack;
} Change;

static TlBlock *
get_block (const Change *change, guint32 number)
{
  return tl_column_at (&change->trace->blocks, number - 1);
}

static const TlBlockContext *
get_context (TlTrace *trace, guint32 context)
{
  return tl_pool_get (&trace->block_contexts, context);
}

static gboolean
read_change (Memory *self, const TlUtraceEvent *event, guint64 root, Change *change)
{
  TlUtraceSession *session = self->session;

  if (G_UNLIKELY (self->unsupported || root >= N_ROOT_HEAPS || self->roots[root].name == 0))
    {
      tl_trace_report (session->trace, self->unsupported ? &bad_version : &unknown_heap);
      return FALSE;
    }

  *change = (Change){ self,
                      session->trace,
                      tl_utrace_session_get_thread (session, event),
                      &self->roots[root],
                      tl_utrace_uint (event, KEY_Address),
                      tl_utrace_session_get_callstack (session, tl_utrace_uint (event, KEY_CallstackId)) };
  return TRUE;
}

/* A failed allocation, or a free of a null pointer. Other root heaps do use address 0. */
static gboolean
is_null (const Change *change)
{
  return change->address == 0 && change->root == &change->memory->roots[ROOT_SYSTEM];
}

static guint32
intern_context (const Change *change)
{
  TlUtraceThread *thread = change->thread;
  TlBlockContext context = {
    .thread = tl_utrace_session_show_thread (change->memory->session, thread),
    .metadata = thread->metadata,
    .tag = thread->tags->len > 0 ? g_array_index (thread->tags, TlName, thread->tags->len - 1)
                                 : change->memory->untagged,
    .heap = change->root->name,
  };

  if (thread->block_context == 0
      || memcmp (&context, get_context (change->trace, thread->block_context), sizeof context) != 0)
    thread->block_context = tl_pool_add (&change->trace->block_contexts, &context, sizeof context);

  return thread->block_context;
}

static void
end_block (const Change *change, guint32 number)
{
  TlBlock *block = get_block (change, number);

  change->memory->peak = MAX (change->memory->peak, change->memory->in_use);
  change->memory->in_use -= block->backs_heap ? 0 : block->size;
  block->free_callstack = change->callstack;
  block->free_thread = tl_utrace_session_show_thread (change->memory->session, change->thread);
  atomic_store_explicit (&block->free_event, change->trace->n_memory_events++, memory_order_release);
}

/* The tree orders addresses downwards, so its lower bound is the nearest heap at or below. */
static int
compare_downwards (gconstpointer a, gconstpointer b, gpointer unused)
{
  return TL_COMPARE (GPOINTER_TO_SIZE (b), GPOINTER_TO_SIZE (a));
}

static void
note_in_linear_heap (const Change *change, guint32 number)
{
  GTreeNode *node = g_tree_lower_bound (change->root->linear, GSIZE_TO_POINTER (change->address));
  guint64 start = node != NULL ? GPOINTER_TO_SIZE (g_tree_node_key (node)) : 0;
  guint32 backing = node != NULL ? tl_id_map_lookup (&change->root->backing, start) : 0;

  if (backing != 0 && change->address - start < get_block (change, backing)->size)
    g_array_append_val (g_tree_node_value (node), number);
}

static void
begin_block (const Change *change, gboolean backs_heap, guint64 size, guint alignment_bits, guint32 callstack)
{
  TlTrace *trace = change->trace;
  guint32 number = trace->blocks.len + 1;
  guint32 previous =
      tl_id_map_insert (backs_heap ? &change->root->backing : &change->root->plain, change->address, number);

  if (G_UNLIKELY (previous != 0))
    {
      tl_trace_report (trace, &allocated_twice);
      end_block (change, previous);
    }

  change->memory->in_use += backs_heap ? 0 : size;
  *tl_column_add (&trace->blocks, TlBlock) = (TlBlock){
    .address = change->address,
    .size = size,
    .alignment_bits = alignment_bits,
    .context = intern_context (change),
    .alloc_event = trace->n_memory_events++,
    .free_event = TL_NEVER_FREED,
    .callstack = callstack,
    .backs_heap = backs_heap,
  };

  if (G_UNLIKELY (change->root->linear != NULL) && !backs_heap)
    note_in_linear_heap (change, number);
}

/* Ends a block, and begins its successor under the thread's current tag and metadata. */
static void
replace_block (const Change *change, guint32 number, gboolean backs_heap)
{
  const TlBlock *old = get_block (change, number);

  end_block (change, number);
  begin_block (change, backs_heap, old->size, old->alignment_bits, old->callstack);
}

/* Takes the block that backs a heap out of its table. A heap that never frees takes its contents along. */
static guint32
release_backing (const Change *change)
{
  gpointer key = GSIZE_TO_POINTER (change->address);
  const GArray *contents = change->root->linear != NULL ? g_tree_lookup (change->root->linear, key) : NULL;

  for (guint i = 0; contents != NULL && i < contents->len; i++)
    {
      const TlBlock *block = get_block (change, g_array_index (contents, guint32, i));

      if (block->free_event == TL_NEVER_FREED && !block->backs_heap)
        end_block (change, tl_id_map_remove (&change->root->plain, block->address));
    }
  if (contents != NULL)
    g_tree_remove (change->root->linear, key);

  return tl_id_map_remove (&change->root->backing, change->address);
}

static guint64
get_root (const TlUtraceEvent *event, guint64 implied)
{
  return tl_utrace_has (event, KEY_RootHeap) ? tl_utrace_uint (event, KEY_RootHeap) : implied;
}

static void
allocate (Memory *self, const TlUtraceEvent *event, guint64 root)
{
  guint packed = (guint8) tl_utrace_uint (event, KEY_AlignmentPow2_SizeLower);
  guint64 size =
      tl_utrace_uint (event, KEY_Size) << self->size_shift | (packed & ((1u << self->size_shift) - 1));
  Change change;

  if (read_change (self, event, get_root (event, root), &change) && !is_null (&change))
    begin_block (&change, FALSE, size, MIN (packed >> self->size_shift, 63), change.callstack);
}

static void
release (Memory *self, const TlUtraceEvent *event, guint64 root)
{
  Change change;
  guint32 number;

  if (!read_change (self, event, get_root (event, root), &change) || is_null (&change))
    return;

  number = tl_id_map_remove (&change.root->plain, change.address);
  if (number == 0)
    number = release_backing (&change);

  if (number != 0)
    end_block (&change, number);
  else
    tl_trace_report (change.trace, &unknown_address);
}

static void
push_tag_of_block (Memory *self, const TlUtraceEvent *event, TlUtraceKey address)
{
  TlTrace *trace = self->session->trace;
  guint64 root = get_root (event, ROOT_SYSTEM);
  guint32 number =
      root < N_ROOT_HEAPS ? tl_id_map_lookup (&self->roots[root].plain, tl_utrace_uint (event, address)) : 0;
  TlName tag = number != 0
                   ? get_context (trace, tl_column_row (&trace->blocks, TlBlock, number - 1)->context)->tag
                   : self->untagged;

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
  allocate (state, event, ROOT_SYSTEM);
}

static void
on_alloc_video (gpointer state, const TlUtraceEvent *event)
{
  allocate (state, event, ROOT_VIDEO);
}

static void
on_free (gpointer state, const TlUtraceEvent *event)
{
  release (state, event, ROOT_SYSTEM);
}

static void
on_free_video (gpointer state, const TlUtraceEvent *event)
{
  release (state, event, ROOT_VIDEO);
}

/* A reallocation is a free and then an allocation on one thread, and keeps its tag. */
static void
on_realloc_free (gpointer state, const TlUtraceEvent *event)
{
  push_tag_of_block (state, event, KEY_Address);
  release (state, event, ROOT_SYSTEM);
}

static void
on_realloc_alloc (gpointer state, const TlUtraceEvent *event)
{
  Memory *self = state;

  allocate (self, event, ROOT_SYSTEM);
  pop_tag (self, tl_utrace_session_get_thread (self->session, event));
}

static void
on_update (gpointer state, const TlUtraceEvent *event)
{
  Change change;
  guint32 number;

  if (!read_change (state, event, get_root (event, ROOT_SYSTEM), &change))
    return;

  number = tl_id_map_remove (&change.root->plain, change.address);
  if (number == 0)
    number = tl_id_map_remove (&change.root->backing, change.address);

  if (number != 0)
    replace_block (&change, number, get_block (&change, number)->backs_heap);
  else
    tl_trace_report (change.trace, &unknown_address);
}

static const Heap *
find_heap (Memory *self, guint32 id)
{
  return g_hash_table_lookup (self->heaps, GUINT_TO_POINTER (id));
}

/* Returns an id that is no root heap's when the chain of parents is broken. */
static guint32
find_root (Memory *self, guint32 id)
{
  for (guint i = 0; i < MAX_HEAP_DEPTH && id >= N_ROOT_HEAPS && find_heap (self, id) != NULL; i++)
    id = find_heap (self, id)->parent;
  return id;
}

static void
on_heap_mark (gpointer state, const TlUtraceEvent *event)
{
  Memory *self = state;
  const Heap *heap = find_heap (self, tl_utrace_uint (event, KEY_Heap));
  guint32 number, previous;
  Change change;

  if (!read_change (self, event, find_root (self, tl_utrace_uint (event, KEY_Heap)), &change))
    return;

  number = tl_id_map_remove (&change.root->plain, change.address);
  if (number == 0)
    {
      tl_trace_report (change.trace, &unknown_address);
      return;
    }

  self->in_use -= get_block (&change, number)->size;
  get_block (&change, number)->backs_heap = TRUE;
  if (change.callstack != 0)
    get_block (&change, number)->callstack = change.callstack;

  /* A heap can start where its parent does. Both stay out of the sums, so only the inner one is followed. */
  previous = tl_id_map_insert (&change.root->backing, change.address, number);
  if (previous != 0)
    end_block (&change, previous);

  if (heap != NULL && heap->never_frees)
    {
      if (change.root->linear == NULL)
        change.root->linear = g_tree_new_full (compare_downwards, NULL, NULL, (GDestroyNotify) g_array_unref);
      g_tree_insert (change.root->linear, GSIZE_TO_POINTER (change.address),
                     g_array_new (FALSE, FALSE, sizeof (guint32)));
    }
}

static void
on_heap_unmark (gpointer state, const TlUtraceEvent *event)
{
  Change change;
  guint32 number;

  if (!read_change (state, event, find_root (state, tl_utrace_uint (event, KEY_Heap)), &change))
    return;

  number = release_backing (&change);
  if (number != 0)
    replace_block (&change, number, FALSE);
  else
    tl_trace_report (change.trace, &unknown_address);
}

static void
on_heap_spec (gpointer state, const TlUtraceEvent *event)
{
  Memory *self = state;
  guint32 id = tl_utrace_uint (event, KEY_Id);
  Heap heap = { tl_utrace_uint (event, KEY_ParentId),
                (tl_utrace_uint (event, KEY_Flags) & HEAP_NEVER_FREES) != 0 };

  g_hash_table_insert (self->heaps, GUINT_TO_POINTER (id), g_memdup2 (&heap, sizeof heap));
  if (id >= N_ROOT_HEAPS)
    return;

  if (self->roots[id].name == 0)
    self->roots[id].name = tl_trace_add_name (self->session->trace, NULL);
  tl_trace_set_name (self->session->trace, self->roots[id].name,
                     tl_utrace_session_get_text (self->session, event, KEY_Name, 0));
}

static void
on_init (gpointer state, const TlUtraceEvent *event)
{
  Memory *self = state;
  guint64 version = tl_utrace_uint (event, KEY_Version);

  self->unsupported = (version != 1 && version != 2) || tl_utrace_uint (event, KEY_SizeShift) > 8;
  if (!self->unsupported)
    self->size_shift = tl_utrace_uint (event, KEY_SizeShift);
}

static TlTime
get_tick_time (const TlTrace *trace)
{
  const TlColumn *clock = &trace->memory_clock;

  return clock->len > 0 ? tl_column_row (clock, TlMemoryTick, clock->len - 1)->time : trace->origin;
}

/* All events of a tick have its time, so a peak between two markers is a value of no length. */
static void
end_tick (Memory *self)
{
  TlTrace *trace = self->session->trace;

  if (self->peak > MAX (self->in_use, self->in_use_before))
    tl_counter_append (trace->memory_use, (TlCounterValue){ get_tick_time (trace), { (gint64) self->peak } });
  if (trace->blocks.len > 0)
    tl_counter_append (trace->memory_use,
                       (TlCounterValue){ get_tick_time (trace), { (gint64) self->in_use } });
  self->in_use_before = self->in_use;
  self->peak = 0;
}

static void
on_marker (gpointer state, const TlUtraceEvent *event)
{
  Memory *self = state;
  TlTrace *trace = self->session->trace;
  TlTime time = tl_utrace_session_event_time (self->session, event);

  if (time <= get_tick_time (trace))
    return;
  end_tick (self);
  *tl_column_add (&trace->memory_clock, TlMemoryTick) = (TlMemoryTick){ time, trace->n_memory_events };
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
  tl_utrace_tags_flush (((Memory *) state)->tags);
  if (is_final)
    end_tick (state);
}

static void
memory_init (gpointer state)
{
  Memory *self = state;
  TlTrace *trace = self->session->trace;

  self->tags = tl_utrace_tags_new (trace);
  self->untagged = tl_utrace_tags_get_name (self->tags, 0);
  self->size_shift = 3;
  self->roots[ROOT_SYSTEM].name = tl_trace_add_name (trace, "System memory");
  self->roots[ROOT_VIDEO].name = tl_trace_add_name (trace, "Video memory");
  self->heaps = g_hash_table_new_full (NULL, NULL, NULL, g_free);
}

static void
memory_clear (gpointer state)
{
  Memory *self = state;

  for (guint i = 0; i < N_ROOT_HEAPS; i++)
    {
      tl_id_map_clear (&self->roots[i].plain);
      tl_id_map_clear (&self->roots[i].backing);
      g_clear_pointer (&self->roots[i].linear, g_tree_unref);
    }
  tl_utrace_tags_free (self->tags);
  g_hash_table_unref (self->heaps);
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
