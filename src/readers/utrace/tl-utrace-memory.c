/* Allocations. A live block is known by its root heap and address. A block that another allocator hands
 * memory out of is marked as backing a heap, and may share its address with a plain one. */

#include "base/tl-sort.h"
#include "model/tl-memory.h"
#include "readers/utrace/tl-utrace-analyzer.h"
#include "readers/utrace/tl-utrace-swap.h"
#include "readers/utrace/tl-utrace-tags.h"

#define N_ROOT_HEAPS 16
#define MAX_HEAP_DEPTH 64
#define QUEUE_SIZE 64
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
  TlUtraceGauge taken;
} Heap;

typedef struct
{
  TlUtraceGauge in_use; /* its name is 0 while the heap is undeclared */
  TlIdMap plain;        /* these lead from an address to a row plus one */
  TlIdMap backing;
  GTree *linear; /* the backing blocks of heaps that never free, by address, each with the blocks inside it */
} RootHeap;

typedef struct _Memory Memory;

/* One event, with what most handlers need of it. */
typedef struct
{
  Memory *memory;
  TlTrace *trace;
  TlUtraceThread *thread;
  RootHeap *root;
  guint64 address;
  guint32 callstack;
  /* Of an allocation. */
  guint32 context;
  guint64 size;
  guint alignment_bits;
} Change;

struct _Memory
{
  TlUtraceSession *session;
  TlUtraceTags *tags;
  TlName untagged;
  gboolean unsupported;
  guint size_shift;
  RootHeap roots[N_ROOT_HEAPS];
  GHashTable *heaps;
  GHashTable *heaps_by_backing; /* by the block's row plus one */
  TlUtraceGauges *changed;
  TlUtraceSwap swap;

  /* Each plain allocation or free misses the cache once or twice. They wait here, so that the misses overlap.
   */
  Change queue[QUEUE_SIZE];
  guint n_queued;
};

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

  if (G_UNLIKELY (self->unsupported || root >= N_ROOT_HEAPS || self->roots[root].in_use.name == 0))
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
    .heap = change->root->in_use.name,
  };

  if (thread->block_context == 0
      || memcmp (&context, get_context (change->trace, thread->block_context), sizeof context) != 0)
    thread->block_context = tl_pool_add (&change->trace->block_contexts, &context, sizeof context);

  return thread->block_context;
}

static void
back_heap (const Change *change, Heap *heap, guint32 number)
{
  g_hash_table_insert (change->memory->heaps_by_backing, GUINT_TO_POINTER (number), heap);
  tl_utrace_gauge_add (&heap->taken, change->memory->changed, get_block (change, number)->size);
}

static void
end_block (const Change *change, guint32 number)
{
  TlBlock *block = get_block (change, number);
  gpointer heap;

  if (G_LIKELY (!block->backs_heap))
    tl_utrace_gauge_release (&change->root->in_use, change->memory->changed, block->size);
  else if (g_hash_table_steal_extended (change->memory->heaps_by_backing, GUINT_TO_POINTER (number), NULL,
                                        &heap))
    tl_utrace_gauge_release (&((Heap *) heap)->taken, change->memory->changed, block->size);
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

  tl_utrace_gauge_add (&change->root->in_use, change->memory->changed, backs_heap ? 0 : (gint64) size);
  *tl_column_add (&trace->blocks, TlBlock) = (TlBlock){
    .address = change->address,
    .size = size,
    .alignment_bits = alignment_bits,
    .context = change->context != 0 ? change->context : intern_context (change),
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
  Heap *heap = g_hash_table_lookup (change->memory->heaps_by_backing, GUINT_TO_POINTER (number));

  end_block (change, number);
  begin_block (change, backs_heap, old->size, old->alignment_bits, old->callstack);
  if (backs_heap && heap != NULL)
    back_heap (change, heap, change->trace->blocks.len);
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
apply_free (const Change *change)
{
  guint32 number = tl_id_map_remove (&change->root->plain, change->address);

  if (number == 0)
    number = release_backing (change);
  if (number != 0)
    end_block (change, number);
  else
    tl_trace_report (change->trace, &unknown_address);
}

/* Comes before anything else looks at the blocks. */
static void
drain (Memory *self)
{
  for (const Change *change = self->queue; change < self->queue + self->n_queued; change++)
    {
      guint32 number = change->context == 0 ? tl_id_map_lookup (&change->root->plain, change->address) : 0;

      if (number == 0)
        continue;
      __builtin_prefetch (get_block (change, number));
      __builtin_prefetch (&get_block (change, number)->backs_heap);
    }
  for (const Change *change = self->queue; change < self->queue + self->n_queued; change++)
    if (change->context != 0)
      begin_block (change, FALSE, change->size, change->alignment_bits, change->callstack);
    else
      apply_free (change);
  self->n_queued = 0;
}

static Change *
enqueue (Memory *self, const TlUtraceEvent *event, guint64 root)
{
  Change *change;

  if (self->n_queued == QUEUE_SIZE)
    drain (self);
  change = &self->queue[self->n_queued];
  if (!read_change (self, event, get_root (event, root), change) || is_null (change))
    return NULL;
  tl_id_map_prefetch (&change->root->plain, change->address);
  self->n_queued++;
  return change;
}

static void
allocate (Memory *self, const TlUtraceEvent *event, guint64 root)
{
  guint packed = (guint8) tl_utrace_uint (event, KEY_AlignmentPow2_SizeLower);
  Change *change = enqueue (self, event, root);

  if (change == NULL)
    return;
  change->context = intern_context (change);
  change->size =
      tl_utrace_uint (event, KEY_Size) << self->size_shift | (packed & ((1u << self->size_shift) - 1));
  change->alignment_bits = MIN (packed >> self->size_shift, 63);
}

static void
push_tag_of_block (Memory *self, const TlUtraceEvent *event, TlUtraceKey address)
{
  TlTrace *trace = self->session->trace;
  guint64 root = get_root (event, ROOT_SYSTEM);
  TlName tag = self->untagged;
  guint32 number;

  drain (self);
  if (root < N_ROOT_HEAPS
      && (number = tl_id_map_lookup (&self->roots[root].plain, tl_utrace_uint (event, address))) != 0)
    tag = get_context (trace, tl_column_row (&trace->blocks, TlBlock, number - 1)->context)->tag;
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
  enqueue (state, event, ROOT_SYSTEM);
}

static void
on_free_video (gpointer state, const TlUtraceEvent *event)
{
  enqueue (state, event, ROOT_VIDEO);
}

/* A reallocation is a free and then an allocation on one thread, and keeps its tag. */
static void
on_realloc_free (gpointer state, const TlUtraceEvent *event)
{
  push_tag_of_block (state, event, KEY_Address);
  enqueue (state, event, ROOT_SYSTEM);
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

  drain (state);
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

static Heap *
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
  Heap *heap = find_heap (self, tl_utrace_uint (event, KEY_Heap));
  guint32 number, previous;
  Change change;

  drain (self);
  if (!read_change (self, event, find_root (self, tl_utrace_uint (event, KEY_Heap)), &change))
    return;

  number = tl_id_map_remove (&change.root->plain, change.address);
  if (number == 0)
    {
      tl_trace_report (change.trace, &unknown_address);
      return;
    }

  tl_utrace_gauge_add (&change.root->in_use, self->changed, -(gint64) get_block (&change, number)->size);
  if (heap != NULL)
    back_heap (&change, heap, number);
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

  drain (state);
  if (!read_change (state, event, find_root (state, tl_utrace_uint (event, KEY_Heap)), &change))
    return;

  number = release_backing (&change);
  if (number != 0)
    replace_block (&change, number, FALSE);
  else
    tl_trace_report (change.trace, &unknown_address);
}

static void
name_root (Memory *self, guint id, const char *name)
{
  TlUtraceGauge *gauge = &self->roots[id].in_use;

  if (gauge->name == 0)
    *gauge = (TlUtraceGauge){ tl_trace_add_name (self->session->trace, NULL), TL_COUNTER_ROOT_HEAP };
  tl_trace_set_name (self->session->trace, gauge->name, name);
}

static void
on_heap_spec (gpointer state, const TlUtraceEvent *event)
{
  Memory *self = state;
  guint32 id = tl_utrace_uint (event, KEY_Id);
  TlTrace *trace = self->session->trace;
  const char *name = tl_utrace_session_get_text (self->session, event, KEY_Name, 0);
  Heap *heap = find_heap (self, id);

  if (heap == NULL)
    {
      g_hash_table_insert (self->heaps, GUINT_TO_POINTER (id), heap = g_new0 (Heap, 1));
      heap->taken = (TlUtraceGauge){ tl_trace_add_name (trace, name), TL_COUNTER_HEAP };
    }
  heap->parent = tl_utrace_uint (event, KEY_ParentId);
  heap->never_frees = (tl_utrace_uint (event, KEY_Flags) & HEAP_NEVER_FREES) != 0;
  if (id < N_ROOT_HEAPS)
    name_root (self, id, name);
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
  drain (self);
  tl_utrace_gauges_end_tick (self->changed, trace);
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
  Memory *self = state;

  drain (self);
  tl_utrace_tags_flush (self->tags);
  if (is_final)
    tl_utrace_gauges_end_tick (self->changed, self->session->trace);
}

static void
memory_init (gpointer state)
{
  Memory *self = state;
  TlTrace *trace = self->session->trace;

  self->tags = tl_utrace_tags_new (trace);
  self->untagged = tl_utrace_tags_get_name (self->tags, 0);
  self->size_shift = 3;
  name_root (self, ROOT_SYSTEM, "System memory");
  name_root (self, ROOT_VIDEO, "Video memory");
  self->changed = g_ptr_array_new ();
  self->swap = tl_utrace_swap_make (trace, self->changed, self->roots[ROOT_SYSTEM].in_use.name);
  self->heaps_by_backing = g_hash_table_new (NULL, NULL);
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
  tl_utrace_swap_clear (&self->swap);
  g_ptr_array_unref (self->changed);
  g_hash_table_unref (self->heaps_by_backing);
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
