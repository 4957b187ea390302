/* The begins and ends of slices, until they are paired.
 *
 * Most producers write a thread's edges in time order, and those are packed into 32-bit words: the time since
 * the edge before, then the label, and then the arguments if there are any. */

#include "config.h"

#include "readers/intervals/tl-intervals-private.h"

/* In place of a time difference. The whole time follows in two words. */
#define WHOLE_TIME G_MAXUINT32
#define HAS_ARGUMENTS 0x80000000u

static void
put (TlPackedEdges *packed, guint32 word)
{
  *tl_vector_add (&packed->words, guint32) = word;
}

static void
pack (TlPackedEdges *packed, TlEdge edge)
{
  guint64 difference = (guint64) edge.time - (guint64) packed->time;

  if (G_LIKELY (difference < WHOLE_TIME && packed->words.len > 0))
    put (packed, difference);
  else
    {
      put (packed, WHOLE_TIME);
      put (packed, (guint32) edge.time);
      put (packed, (guint64) edge.time >> 32);
    }

  put (packed, (edge.label + 1) | (edge.arguments != 0 ? HAS_ARGUMENTS : 0));
  if (edge.arguments != 0)
    put (packed, edge.arguments);
  packed->time = edge.time;
}

static guint32
take (TlPackedEdgeIter *iter)
{
  return *tl_vector_row (iter->words, guint32, iter->next++);
}

gboolean
tl_packed_edge_iter_next (TlPackedEdgeIter *iter)
{
  guint32 word;

  if (iter->next == iter->words->len)
    return FALSE;

  word = take (iter);
  if (G_LIKELY (word != WHOLE_TIME))
    iter->edge.time += word;
  else
    {
      word = take (iter);
      iter->edge.time = (TlTime) ((guint64) take (iter) << 32 | word);
    }

  word = take (iter);
  iter->edge.label = (word & ~HAS_ARGUMENTS) - 1;
  iter->edge.arguments = word & HAS_ARGUMENTS ? take (iter) : 0;
  return TRUE;
}

void
tl_stage_unpack_edges (TlStageState *stage)
{
  for (TlPackedEdgeIter iter = { &stage->packed.words }; tl_packed_edge_iter_next (&iter);)
    *tl_vector_add (&stage->edges, TlEdge) = iter.edge;
  tl_vector_clear (&stage->packed.words);
}

void
tl_intervals_begin (TlIntervals *self, TlStage stage, guint32 key, TlTime time, guint32 label,
                    guint32 arguments)
{
  TlStageState *state = tl_intervals_get_state (self, stage);
  TlEdge edge = { time, key, label, arguments };

  if (stage == 0 || !tl_intervals_reach (self, time, time))
    return;

  if (state->edges.len == 0 && key == 0 && time >= state->packed.time && tl_stage_nests (state))
    {
      pack (&state->packed, edge);
      return;
    }

  if (state->packed.words.len > 0)
    tl_stage_unpack_edges (state);
  *tl_vector_add (&state->edges, TlEdge) = edge;
}

/* clang gives all its pairs one key, and writes each whole. Those are paired at once, since their times tie.
 */
void
tl_intervals_end (TlIntervals *self, TlStage stage, guint32 key, TlTime time, guint32 arguments)
{
  TlStageState *state = tl_intervals_get_state (self, stage);
  TlEdge *last = state->key.kind == TL_STAGE_ASYNC && state->edges.len > 0
                     ? tl_vector_at (&state->edges, state->edges.len - 1)
                     : NULL;

  if (last != NULL && last->key == key && last->label != TL_NO_LABEL && last->time <= time)
    {
      TlInterval pair = { last->time, time, last->label,
                          tl_trace_join_arguments (self->trace, last->arguments, arguments) };

      if (tl_intervals_add (self, stage, pair))
        tl_vector_row (&state->slices, TlKeyedInterval, state->slices.len - 1)->key = key;
      *last = (TlEdge){ TL_TIME_OPEN, .label = TL_NO_LABEL };
    }
  else
    tl_intervals_begin (self, stage, key, time, TL_NO_LABEL, arguments);
}
