#include <limits.h>

#include "recorder/agent/tl-agent.h"

TlRing *tl_ring;
_Atomic gboolean tl_agent_has_left;

/* The program waits rather than lose a record. */
gboolean
tl_agent_await_room (guint64 end)
{
  while (tl_ring_is_open (tl_ring) && end > tl_ring->tail + TL_RING_SIZE)
    tl_agent_pause ();
  return tl_ring_is_open (tl_ring);
}

void
tl_agent_send (TlRingKind kind, guint32 thread, guint32 number, gconstpointer body, gsize size,
               const char *const *texts, guint n_texts)
{
  const gsize limit = TL_RING_MAX_RECORD - sizeof (TlRingRecord) - PATH_MAX - 1;
  gsize total = size;
  guint n_fitting = 0;
  TlDraft draft;
  char *next, *end;

  while (n_fitting < n_texts && total < limit)
    total += strnlen (texts[n_fitting++], PATH_MAX) + 1;
  if ((draft = tl_draft_begin (kind, thread, number, total)).record == NULL)
    return;

  next = (char *) memcpy (draft.record->words, body, size) + size;
  end = next + (total - size);
  /* Another thread may be changing the text, so its length is not trusted twice. */
  for (guint i = 0; i < n_fitting && next < end; i++)
    {
      const char *last = MIN (end - 1, next + PATH_MAX);

      for (const char *letter = texts[i]; next < last && *letter != '\0';)
        *next++ = *letter++;
      *next++ = '\0';
    }
  tl_draft_finish (draft);
}

void
tl_agent_send_notice (TlNotice notice, const char *subject)
{
  tl_agent_send (TL_RING_NOTICE, tl_agent_identify_thread (), notice, "", 0, &subject, 1);
}

void
tl_agent_ask_for_ptrace (TlNotice reason, gboolean awaits_exec, const char *program)
{
  guint32 thread = tl_agent_identify_thread ();
  _Atomic guint32 *answer = &tl_ring->answers[thread % TL_RING_N_ANSWERS];

  *answer = 0;
  tl_agent_send (TL_RING_ATTACH, thread, reason, &(TlRingAttach){ tl_syscall (SYS_gettid), awaits_exec },
                 sizeof (TlRingAttach), &program, 1);
  while (tl_ring_is_open (tl_ring) && *answer == 0)
    tl_agent_pause ();
}
