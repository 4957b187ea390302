#include "readers/perf/tl-perf-stacks.h"

#include "base/system/tl-pages.h"
#include "model/tl-address-space.h"

#define KERNEL_PROCESS G_MAXUINT32
#define CALL_CACHE_BITS 16

/* In a chain, this is followed by a cookie, which a later record with the user frames repeats. */
#define CONTEXT_USER_DEFERRED ((guint64) -640)

/* The calls that Intel's processors keep, from Skylake on. A full list has probably lost its outer calls. */
#define LBR_DEPTH 32

typedef struct
{
  guint64 raw;
  guint32 space;
  guint32 is_return;
} Frame;

/* A stack node, by what a chain says of it. */
struct _TlPerfCall
{
  Frame frame;
  guint32 caller;
  guint32 node;
};

typedef struct
{
  TlPerfPlace place;
  guint32 sample;
  guint16 max_stack;
  guint32 earlier; /* the row plus one of another sample that waits for the same cookie, or 0 */
} Waiting;

/* What a chain holds besides its frames. */
typedef struct
{
  guint n_user_frames;
  gboolean is_deferred;
  guint64 cookie;
} ChainFacts;

void
tl_perf_stacks_init (TlPerfStacks *self, TlTrace *trace)
{
  *self = (TlPerfStacks){ .trace = trace,
                          .frames = g_array_new (FALSE, FALSE, sizeof (Frame)),
                          .calls = tl_pages_new (TlPerfCall, 1 << CALL_CACHE_BITS),
                          .waiting = TL_VECTOR_INIT (Waiting) };
}

void
tl_perf_stacks_clear (TlPerfStacks *self)
{
  g_array_unref (self->frames);
  tl_pages_free (self->calls);
  tl_vector_clear (&self->waiting);
  tl_id_map_clear (&self->waiting_by_cookie);
}

static guint32
get_space (const TlPerfPlace *place, gboolean is_kernel, gboolean is_user)
{
  if (is_kernel)
    return place->kernel_space;
  return is_user ? place->user_space : 0;
}

static guint32
get_own_space (const TlPerfPlace *place)
{
  return get_space (place, place->mode == PERF_RECORD_MISC_KERNEL, place->mode == PERF_RECORD_MISC_USER);
}

/* Appends the frames of @chain, but only @max_user_frames of the program's own. A chain starts where the
 * sample itself was, or just after, and that frame is left out if it is in @own_space. */
static ChainFacts
append_chain (TlPerfStacks *self, const TlPerfPlace *place, TlCursor chain, gboolean is_user,
              guint32 own_space, guint max_user_frames)
{
  guint count = self->frames->len;
  Frame *frames = (Frame *) g_array_set_size (self->frames, count + tl_cursor_left (&chain) / 8)->data;
  Frame frame = { .space = is_user ? place->user_space : own_space };
  ChainFacts facts = { 0 };
  gboolean is_first = TRUE;

  while (tl_cursor_more (&chain) && !(is_user && facts.n_user_frames == max_user_frames))
    {
      frame.raw = tl_cursor_u64 (&chain);
      if (G_UNLIKELY (frame.raw == CONTEXT_USER_DEFERRED))
        {
          facts.is_deferred = TRUE;
          facts.cookie = tl_cursor_u64 (&chain);
          break;
        }
      if (frame.raw >= (guint64) PERF_CONTEXT_MAX)
        {
          is_user = frame.raw == (guint64) PERF_CONTEXT_USER;
          frame = (Frame){ .space = get_space (place, frame.raw == (guint64) PERF_CONTEXT_KERNEL, is_user) };
          continue;
        }
      if (frame.raw != 0 && !(is_first && frame.space == own_space))
        frames[count++] = frame;
      facts.n_user_frames += is_user;
      frame.is_return = TRUE;
      is_first = FALSE;
    }
  g_array_set_size (self->frames, count);
  return facts;
}

/* Each entry has the address of a call instruction, and of the function that it called. */
static guint
append_calls (TlPerfStacks *self, const TlPerfPlace *place, TlCursor calls, gboolean has_innermost)
{
  guint n_calls = 0;

  for (; tl_cursor_more (&calls); n_calls++)
    {
      Frame caller = { tl_cursor_u64 (&calls), place->user_space };
      Frame callee = { tl_cursor_u64 (&calls), place->user_space };

      tl_cursor_u64 (&calls);
      if (n_calls == 0 && !has_innermost)
        g_array_append_val (self->frames, callee);
      g_array_append_val (self->frames, caller);
    }
  return n_calls;
}

/* The place in the cache follows from the chain alone, so that the loads of a whole stack overlap. */
static guint32
intern_frames (TlPerfStacks *self, const TlPerfPlace *place)
{
  guint32 node = 0;
  guint64 hash = 0;

  if (G_UNLIKELY (self->frames->len > TL_MAX_FRAMES))
    tl_trace_report (self->trace, &tl_deep_callstack);
  for (guint depth = MIN (self->frames->len, TL_MAX_FRAMES); depth-- > 0;)
    {
      const Frame *frame = &g_array_index (self->frames, Frame, depth);
      TlPerfCall *call;

      hash = (hash + (hash >> 32) + frame->raw) * G_GUINT64_CONSTANT (0x9e3779b97f4a7c15);
      call = &self->calls[hash >> (64 - CALL_CACHE_BITS)];
      if (call->node == 0 || call->caller != node || memcmp (&call->frame, frame, sizeof *frame) != 0)
        {
          guint32 process = frame->space == place->kernel_space ? KERNEL_PROCESS : place->process;
          guint32 address =
              tl_trace_intern_address (self->trace, frame->space, process, frame->raw, frame->is_return);

          *call = (TlPerfCall){ *frame, node, tl_trace_add_stack_node (self->trace, node, address) };
        }
      node = call->node;
    }
  return node;
}

TlPerfStackKind
tl_perf_stacks_fill (TlPerfStacks *self, const TlPerfPlace *place, const TlPerfSample *sample, guint32 row)
{
  TlSample *added = tl_vector_at (&self->trace->samples, row);
  gboolean is_user = place->mode == PERF_RECORD_MISC_USER, has_calls = tl_cursor_more (&sample->calls);
  Frame own = { sample->pc, get_own_space (place) };
  gboolean is_copied, is_cut;
  ChainFacts facts;

  g_array_append_val (g_array_set_size (self->frames, 0), own);
  /* Beside the processor's calls, the chain's user frames past the first are guesses by frame pointer. */
  facts = append_chain (self, place, sample->chain, is_user, own.space, has_calls ? 1 : G_MAXUINT);
  is_cut = self->frames->len >= MIN (sample->event->max_stack, TL_MAX_FRAMES + 1);
  if (has_calls)
    is_cut = append_calls (self, place, sample->calls, is_user || facts.n_user_frames > 0) >= LBR_DEPTH;
  else if (facts.is_deferred)
    {
      Waiting *waiting = tl_vector_append (&self->waiting);

      *waiting = (Waiting){ .place = *place, .sample = row, .max_stack = sample->event->max_stack };
      waiting->earlier = tl_id_map_insert (&self->waiting_by_cookie, facts.cookie, self->waiting.len);
      is_cut = TRUE;
    }

  is_copied = !has_calls && facts.n_user_frames == 0 && sample->abi != 0 && tl_cursor_more (&sample->stack);
  added->recorded = intern_frames (self, place);
  atomic_init (&added->is_cut, is_cut || is_copied);
  return is_copied ? TL_PERF_STACK_IS_COPIED : TL_PERF_STACK_IS_RECORDED;
}

gboolean
tl_perf_stacks_complete (TlPerfStacks *self, TlCursor body)
{
  guint64 cookie = tl_cursor_u64 (&body), n_entries = tl_cursor_u64 (&body);
  TlCursor chain = tl_cursor_split (&body, MIN (n_entries, G_MAXUINT32) * 8);

  if (body.failed)
    return FALSE;
  for (guint32 number = tl_id_map_remove (&self->waiting_by_cookie, cookie); number != 0;)
    {
      const Waiting *waiting = tl_vector_at (&self->waiting, number - 1);
      TlSample *sample = tl_vector_at (&self->trace->samples, waiting->sample);
      ChainFacts facts;

      g_array_set_size (self->frames, 0);
      facts = append_chain (self, &waiting->place, chain, TRUE, get_own_space (&waiting->place), G_MAXUINT);
      sample->unwound =
          tl_trace_join_stacks (self->trace, intern_frames (self, &waiting->place), sample->recorded);
      sample->is_cut = facts.n_user_frames >= waiting->max_stack;
      number = waiting->earlier;
    }
  if (self->waiting_by_cookie.size == 0)
    tl_vector_clear (&self->waiting);
  return TRUE;
}
