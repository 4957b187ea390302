/* What the program reports through tracelathe.h, and the allocator library on its behalf. */

#include "recorder/agent/tl-agent.h"
#include "recorder/common/tl-allocator-hooks.h"

#define TRACELATHE_DISABLE
#include "tracelathe.h"

static void
send_annotation (TracelatheEvent *event)
{
  guint64 body[] = { tl_agent_get_time (), event->metadata };

  if (!tl_agent_is_recording ())
    return;
  if (event->kind == TRACELATHE_EVENT_METADATA_SAVE)
    body[1] = event->metadata = tl_ring_new_id (tl_ring);
  else if (event->kind == TRACELATHE_EVENT_COUNTER)
    memcpy (&body[1], &event->value, sizeof body[1]);
  tl_agent_send (
      TL_RING_ANNOTATION, tl_agent_identify_thread (), event->kind, body, sizeof body,
      (const char *[]){ event->name != NULL ? event->name : "", event->text != NULL ? event->text : "" }, 2);
}

/* A child of vfork() uses its parent's heap. */
static guint32
identify_owner (void)
{
  tl_agent_identify_thread ();
  return tl_thread.id;
}

static void
send_allocation (const void *block, size_t size, void *const *frame)
{
  guint32 thread;
  guint64 stack;
  TlDraft draft;

  if (!tl_agent_is_recording ())
    return;
  thread = identify_owner ();
  stack = tl_agent_take_stack (tl_caller_from_frame (frame));
  if ((draft = tl_draft_begin (TL_RING_ALLOCATION, thread, 0, 3 * sizeof (guint64))).record == NULL)
    return;
  draft.record->words[0] = (guintptr) block;
  draft.record->words[1] = size;
  draft.record->words[2] = stack;
  tl_draft_finish (draft);
}

static void
send_free (const void *block)
{
  TlDraft draft;

  if (!tl_agent_is_recording ()
      || (draft = tl_draft_begin (TL_RING_FREE, identify_owner (), 0, sizeof (guint64))).record == NULL)
    return;
  draft.record->words[0] = (guintptr) block;
  tl_draft_finish (draft);
}

gboolean
tl_agent_answer (guint32 request, gpointer argument)
{
  if (request == TRACELATHE_CONNECT)
    ((TracelatheConnection *) argument)->send = send_annotation;
  else if (request == TL_CONNECT_ALLOCATOR)
    *(TlAllocatorHooks *) argument = (TlAllocatorHooks){ send_allocation, send_free };
  return request == TRACELATHE_CONNECT || request == TL_CONNECT_ALLOCATOR;
}
