#include "readers/utrace/analyze/tl-utrace-blocks.h"

#include <glib/gi18n.h>

#include "base/containers/tl-sort.h"
#include "model/tl-memory.h"

#define N_ROOT_HEAPS 16
#define MAX_HEAP_DEPTH 64
#define QUEUE_SIZE 64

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

typedef struct
{
  guint32 parent;
  gboolean never_frees;
  TlGauge taken;
} Heap;

typedef struct
{
  TlGauge in_use; /* its name is 0 while the heap is undeclared */
  TlIdMap plain;  /* these lead from an address to a row plus one */
  TlIdMap backing;
  GTree *linear; /* the backing blocks of heaps that never free, by address, each with the blocks inside it */
} RootHeap;

/* One event, with what most handlers need of it. */
typedef struct
{
  TlUtraceBlocks *blocks;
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

/* A block that has just stopped backing a heap. Windows unmarks a reservation only to free it, so the block
 * joins the graph of its heap only once it is clear that no free follows. */
typedef struct
{
  guint32 number;
  const TlUtraceThread *thread;
  RootHeap *root;
  gboolean has_seen_tick;
} Unmarked;

struct _TlUtraceBlocks
{
  GArray *unmarked;
  TlUtraceSession *session;
  TlName untagged;
  RootHeap roots[N_ROOT_HEAPS];
  GHashTable *heaps;
  GHashTable *heaps_by_backing; /* by the block's row plus one */
  TlGauges *changed;

  /* Plain allocations and frees wait here, so that their cache misses overlap. */
  Change queue[QUEUE_SIZE];
  guint n_queued;
};

static TlBlock *
get_block (const Change *change, guint32 number)
{
  return tl_vector_at (&change->trace->blocks, number - 1);
}

static const TlBlockContext *
get_context (TlTrace *trace, guint32 context)
{
  return tl_vector_at (&trace->block_contexts, context);
}

static gboolean
read_change (TlUtraceBlocks *self, const TlUtraceEvent *event, guint64 root, Change *change)
{
  TlUtraceSession *session = self->session;

  if (G_UNLIKELY (root >= N_ROOT_HEAPS || self->roots[root].in_use.name == 0))
    {
      tl_trace_report (session->trace, &unknown_heap);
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
  return change->address == 0 && change->root == &change->blocks->roots[TL_UTRACE_ROOT_SYSTEM];
}

static guint32
intern_context (const Change *change)
{
  TlUtraceThread *thread = change->thread;
  TlBlockContext context = {
    .thread = tl_utrace_session_show_thread (change->blocks->session, thread),
    .metadata = thread->metadata,
    .tag = thread->tags->len > 0 ? g_array_index (thread->tags, TlName, thread->tags->len - 1)
                                 : change->blocks->untagged,
    .heap = change->root->in_use.name,
  };

  if (thread->metadata != 0)
    tl_metadata_writer_note (&thread->metadata_track, change->trace, context.thread, thread->metadata,
                             tl_trace_get_memory_time (change->trace));

  if (thread->block_context == 0
      || memcmp (&context, get_context (change->trace, thread->block_context), sizeof context) != 0)
    thread->block_context = tl_trace_intern_row (change->trace, &tl_block_contexts_table, &context);

  return thread->block_context;
}

static void
count_unmarked (TlUtraceBlocks *self, guint index)
{
  const Unmarked *unmarked = &g_array_index (self->unmarked, Unmarked, index);

  tl_gauge_add (&unmarked->root->in_use, self->changed,
                tl_vector_row (&self->session->trace->blocks, TlBlock, unmarked->number - 1)->size);
  g_array_remove_index_fast (self->unmarked, index);
}

/* Called for each change that concerns the block @number, which may be 0. Returns whether that block had not
 * been counted. A thread that goes on to anything else is not about to free what it unmarked. */
static gboolean
settle_unmarked (const Change *change, guint32 number)
{
  GArray *list = change->blocks->unmarked;
  gboolean was_uncounted = FALSE;

  for (guint i = list->len; i-- > 0;)
    if (g_array_index (list, Unmarked, i).number == number)
      {
        g_array_remove_index_fast (list, i);
        was_uncounted = TRUE;
      }
    else if (g_array_index (list, Unmarked, i).thread == change->thread)
      count_unmarked (change->blocks, i);
  return was_uncounted;
}

void
tl_utrace_blocks_end_tick (TlUtraceBlocks *self, gboolean is_last)
{
  tl_utrace_blocks_drain (self);
  for (guint i = self->unmarked->len; i-- > 0;)
    if (is_last || g_array_index (self->unmarked, Unmarked, i).has_seen_tick)
      count_unmarked (self, i);
    else
      g_array_index (self->unmarked, Unmarked, i).has_seen_tick = TRUE;
  tl_gauges_end_tick (self->changed, self->session->trace);
}

static void
back_heap (const Change *change, Heap *heap, guint32 number)
{
  g_hash_table_insert (change->blocks->heaps_by_backing, GUINT_TO_POINTER (number), heap);
  tl_gauge_add (&heap->taken, change->blocks->changed, get_block (change, number)->size);
}

static void
end_block (const Change *change, guint32 number)
{
  TlBlock *block = get_block (change, number);
  gpointer heap;

  if (G_LIKELY (!block->backs_heap))
    tl_gauge_release (&change->root->in_use, change->blocks->changed,
                      settle_unmarked (change, number) ? 0 : block->size);
  else if (g_hash_table_steal_extended (change->blocks->heaps_by_backing, GUINT_TO_POINTER (number), NULL,
                                        &heap))
    tl_gauge_release (&((Heap *) heap)->taken, change->blocks->changed, block->size);
  block->free_callstack = change->callstack;
  block->free_thread = tl_utrace_session_show_thread (change->blocks->session, change->thread);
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

  settle_unmarked (change, 0);
  tl_gauge_add (&change->root->in_use, change->blocks->changed, backs_heap ? 0 : (gint64) size);
  *tl_vector_add (&trace->blocks, TlBlock) = (TlBlock){
    .address = change->address,
    .size = size & TL_MAX_BLOCK_SIZE,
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
  Heap *heap = g_hash_table_lookup (change->blocks->heaps_by_backing, GUINT_TO_POINTER (number));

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

void
tl_utrace_blocks_drain (TlUtraceBlocks *self)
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
enqueue (TlUtraceBlocks *self, const TlUtraceEvent *event, guint64 root)
{
  Change *change;

  if (self->n_queued == QUEUE_SIZE)
    tl_utrace_blocks_drain (self);
  change = &self->queue[self->n_queued];
  if (!read_change (self, event, get_root (event, root), change) || is_null (change))
    return NULL;
  tl_id_map_prefetch (&change->root->plain, change->address);
  self->n_queued++;
  return change;
}

void
tl_utrace_blocks_allocate (TlUtraceBlocks *self, const TlUtraceEvent *event, TlUtraceRoot root, guint64 size,
                           guint alignment_bits)
{
  Change *change = enqueue (self, event, root);

  if (change == NULL)
    return;
  change->context = intern_context (change);
  change->size = size;
  change->alignment_bits = alignment_bits;
}

void
tl_utrace_blocks_release (TlUtraceBlocks *self, const TlUtraceEvent *event, TlUtraceRoot root)
{
  enqueue (self, event, root);
}

TlName
tl_utrace_blocks_get_tag (TlUtraceBlocks *self, const TlUtraceEvent *event, TlUtraceKey address)
{
  TlTrace *trace = self->session->trace;
  guint64 root = get_root (event, TL_UTRACE_ROOT_SYSTEM);
  guint32 number;

  tl_utrace_blocks_drain (self);
  number =
      root < N_ROOT_HEAPS ? tl_id_map_lookup (&self->roots[root].plain, tl_utrace_uint (event, address)) : 0;
  return number != 0 ? get_context (trace, tl_vector_row (&trace->blocks, TlBlock, number - 1)->context)->tag
                     : self->untagged;
}

void
tl_utrace_blocks_update (TlUtraceBlocks *self, const TlUtraceEvent *event)
{
  Change change;
  guint32 number;

  tl_utrace_blocks_drain (self);
  if (!read_change (self, event, get_root (event, TL_UTRACE_ROOT_SYSTEM), &change))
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
find_heap (TlUtraceBlocks *self, guint32 id)
{
  return g_hash_table_lookup (self->heaps, GUINT_TO_POINTER (id));
}

/* Returns an id that is no root heap's when the chain of parents is broken. */
static guint32
find_root (TlUtraceBlocks *self, guint32 id)
{
  for (guint i = 0; i < MAX_HEAP_DEPTH && id >= N_ROOT_HEAPS && find_heap (self, id) != NULL; i++)
    id = find_heap (self, id)->parent;
  return id;
}

void
tl_utrace_blocks_mark_heap (TlUtraceBlocks *self, const TlUtraceEvent *event)
{
  Heap *heap = find_heap (self, tl_utrace_uint (event, KEY_Heap));
  guint32 number, previous;
  Change change;

  tl_utrace_blocks_drain (self);
  if (!read_change (self, event, find_root (self, tl_utrace_uint (event, KEY_Heap)), &change))
    return;

  number = tl_id_map_remove (&change.root->plain, change.address);
  if (number == 0)
    {
      tl_trace_report (change.trace, &unknown_address);
      return;
    }

  if (!settle_unmarked (&change, number))
    tl_gauge_add (&change.root->in_use, self->changed, -(gint64) get_block (&change, number)->size);
  /* A root heap has its graph already, of what is in use. */
  if (heap != NULL && tl_utrace_uint (event, KEY_Heap) >= N_ROOT_HEAPS)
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

void
tl_utrace_blocks_unmark_heap (TlUtraceBlocks *self, const TlUtraceEvent *event)
{
  Change change;
  guint32 number;

  tl_utrace_blocks_drain (self);
  if (!read_change (self, event, find_root (self, tl_utrace_uint (event, KEY_Heap)), &change))
    return;

  number = release_backing (&change);
  if (number == 0)
    {
      tl_trace_report (change.trace, &unknown_address);
      return;
    }
  replace_block (&change, number, FALSE);
  tl_gauge_add (&change.root->in_use, self->changed, -(gint64) get_block (&change, number)->size);
  g_array_append_val (
      self->unmarked,
      ((Unmarked){ .number = change.trace->blocks.len, .thread = change.thread, .root = change.root }));
}

static void
name_root (TlUtraceBlocks *self, guint id, const char *name)
{
  TlGauge *gauge = &self->roots[id].in_use;

  if (gauge->name == 0)
    *gauge = (TlGauge){ tl_trace_add_name (self->session->trace, NULL), TL_COUNTER_ROOT_HEAP };
  tl_trace_set_name (self->session->trace, gauge->name, name);
}

void
tl_utrace_blocks_declare_heap (TlUtraceBlocks *self, guint32 id, const char *name, guint32 parent,
                               gboolean never_frees)
{
  Heap *heap = find_heap (self, id);

  if (heap == NULL)
    {
      g_hash_table_insert (self->heaps, GUINT_TO_POINTER (id), heap = g_new0 (Heap, 1));
      heap->taken = (TlGauge){ tl_trace_add_name (self->session->trace, name), TL_COUNTER_HEAP };
    }
  heap->parent = parent;
  heap->never_frees = never_frees;
  if (id < N_ROOT_HEAPS)
    name_root (self, id, name);
}

TlName
tl_utrace_blocks_get_root_name (const TlUtraceBlocks *self, TlUtraceRoot root)
{
  return self->roots[root].in_use.name;
}

TlUtraceBlocks *
tl_utrace_blocks_new (TlUtraceSession *session, TlName untagged, TlGauges *changed)
{
  TlUtraceBlocks *self = g_new0 (TlUtraceBlocks, 1);

  self->session = session;
  self->untagged = untagged;
  self->changed = changed;
  self->unmarked = g_array_new (FALSE, FALSE, sizeof (Unmarked));
  self->heaps = g_hash_table_new_full (NULL, NULL, NULL, g_free);
  self->heaps_by_backing = g_hash_table_new (NULL, NULL);
  name_root (self, TL_UTRACE_ROOT_SYSTEM, "System memory");
  name_root (self, TL_UTRACE_ROOT_VIDEO, "Video memory");
  return self;
}

void
tl_utrace_blocks_free (TlUtraceBlocks *self)
{
  for (guint i = 0; i < N_ROOT_HEAPS; i++)
    {
      tl_id_map_clear (&self->roots[i].plain);
      tl_id_map_clear (&self->roots[i].backing);
      g_clear_pointer (&self->roots[i].linear, g_tree_unref);
    }
  g_hash_table_unref (self->heaps_by_backing);
  g_hash_table_unref (self->heaps);
  g_array_unref (self->unmarked);
  g_free (self);
}
