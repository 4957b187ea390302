#include "readers/strace/tl-strace-backlog.h"

#include "base/containers/tl-sort.h"
#include "base/system/tl-pages.h"

static void
keep (TlStraceBacklog *self, TlCursor *text)
{
  *text = tl_cursor (tl_arena_copy (&self->texts, text->at, tl_cursor_left (text)), tl_cursor_left (text));
}

void
tl_strace_backlog_add (TlStraceBacklog *self, const TlStraceCall *call)
{
  TlStraceCall *copy = memcpy (tl_vector_append (&self->calls), call, sizeof *call);

  keep (self, &copy->arguments);
  keep (self, &copy->result);
}

void
tl_strace_backlog_follow (TlStraceBacklog *self, TlStraceSystem *system, gboolean by_time)
{
  tl_autopages TlSortItem *order = tl_pages_new (TlSortItem, self->calls.len);

  for (guint32 i = 0; i < self->calls.len; i++)
    {
      const TlStraceCall *call = tl_vector_at (&self->calls, i);

      order[i] =
          (TlSortItem){ tl_sort_key_from_int (call->end == TL_TIME_OPEN || tl_strace_rule_spawns (call->rule)
                                                  ? call->start
                                                  : call->end),
                        i };
    }
  if (by_time)
    tl_sort (order, self->calls.len);
  for (guint32 i = 0; i < self->calls.len; i++)
    tl_strace_follow (system, tl_vector_at (&self->calls, order[i].row));
  tl_strace_backlog_clear (self);
}

void
tl_strace_backlog_clear (TlStraceBacklog *self)
{
  tl_vector_clear (&self->calls);
  tl_arena_clear (&self->texts);
  *self = TL_STRACE_BACKLOG_INIT;
}
