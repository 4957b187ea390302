#include "readers/utrace/wire/tl-utrace-delivery.h"

typedef struct
{
  const TlUtraceType *type;
  gboolean timed;
} Scope;

void
tl_utrace_delivery_init (TlUtraceDelivery *self, guint stream, guint protocol)
{
  gboolean is_thread = protocol < 5 || (stream >= 2 && stream != TL_UTRACE_STREAM_REPLAY);

  *self = (TlUtraceDelivery){
    .stream = stream,
    .thread = is_thread ? stream : TL_UTRACE_NO_THREAD,
    .scopes = g_array_new (FALSE, FALSE, sizeof (Scope)),
    .joined = g_ptr_array_new_with_free_func ((GDestroyNotify) g_byte_array_unref),
  };
}

void
tl_utrace_delivery_clear (TlUtraceDelivery *self)
{
  g_array_unref (self->scopes);
  g_ptr_array_unref (self->joined);
}

/* Returns whether the marker's time is known. */
static gboolean
read_marker_cycle (TlUtraceDelivery *self, const TlUtraceSink *sink, const TlUtraceRecord *marker,
                   guint64 *cycle)
{
  if (marker->timing == TL_UTRACE_SINCE_PREVIOUS)
    {
      self->elapsed += marker->cycles;
      *cycle = sink->start_cycle + self->elapsed;
      /* A thread that lost its beginning also lost what its deltas count from. */
      return self->has_base || !sink->started_late;
    }

  *cycle = marker->cycles + (marker->timing == TL_UTRACE_SINCE_START ? sink->start_cycle : 0);
  return marker->timing != TL_UTRACE_UNTIMED;
}

static void
leave_scope (TlUtraceDelivery *self, TlUtraceSink *sink, gboolean has_cycle, guint64 cycle)
{
  Scope scope;

  self->entering = FALSE;
  if (self->scopes->len == 0)
    return;

  scope = g_array_index (self->scopes, Scope, self->scopes->len - 1);
  g_array_set_size (self->scopes, self->scopes->len - 1);
  if (scope.type != NULL && sink->leave != NULL)
    sink->leave (sink, &(TlUtraceLeave){ scope.type, self->thread, scope.timed, has_cycle, cycle });
}

static void
read_clock (TlUtraceDelivery *self, TlUtraceSink *sink, const TlUtraceEvent *event)
{
  const char *name = event->type->name;

  if (g_str_equal (name, "$Trace.ThreadTiming"))
    {
      self->elapsed = tl_utrace_uint (event, KEY_BaseTimestamp);
      self->has_base = TRUE;
    }
  else if (g_str_equal (name, "$Trace.NewTrace") || g_str_equal (name, "$Trace.Timing"))
    {
      if (tl_utrace_has (event, KEY_Serial))
        sink->first_serial = (gint32) (tl_utrace_uint (event, KEY_Serial) & 0xffffff);
      if (sink->cycle_frequency == 0)
        {
          sink->start_cycle = tl_utrace_uint (event, KEY_StartCycle);
          sink->cycle_frequency = tl_utrace_uint (event, KEY_CycleFrequency);
        }
    }
}

static inline void
deliver_event (TlUtraceDelivery *self, TlUtraceSink *sink, const TlUtraceGroup *group,
               const TlUtraceRecord *record, const guint8 *bytes)
{
  const TlUtraceType *type = record->type;
  TlUtraceEvent event = {
    .type = type,
    .stream = self->stream,
    .thread = self->thread,
    .serial = self->stream != TL_UTRACE_STREAM_REPLAY ? record->serial : -1,
    .fixed = bytes + record->body_at,
    .attachment =
        tl_cursor (bytes + record->body_at + type->fixed_size, record->body_size - type->fixed_size),
    .aux = bytes,
    .segments = group->segments,
    .first_segment = record->first_segment,
    .joined = self->joined,
  };

  if (self->entering)
    {
      Scope *scope = &g_array_index (self->scopes, Scope, self->scopes->len - 1);

      scope->type = type;
      event.is_scope = TRUE;
      event.has_scope_cycle = scope->timed;
      event.scope_cycle = self->enter_cycle;
      self->entering = FALSE;
    }

  if (G_UNLIKELY (type->name[0] == '$'))
    read_clock (self, sink, &event);

  sink->event (sink, &event);
  if (G_UNLIKELY (self->joined->len > 0))
    g_ptr_array_set_size (self->joined, 0);
}

void
tl_utrace_deliver (TlUtraceDelivery *self, TlUtraceSink *sink, const TlUtraceGroup *group,
                   const TlUtraceRecord *record, const guint8 *bytes)
{
  if (record->kind == TL_UTRACE_EVENT)
    deliver_event (self, sink, group, record, bytes);
  else if (record->kind == TL_UTRACE_ENTER)
    {
      Scope scope = { NULL, read_marker_cycle (self, sink, record, &self->enter_cycle) };

      g_array_append_val (self->scopes, scope);
      self->entering = TRUE;
    }
  else if (record->kind == TL_UTRACE_LEAVE)
    {
      guint64 cycle;
      gboolean has_cycle = read_marker_cycle (self, sink, record, &cycle);

      leave_scope (self, sink, has_cycle, cycle);
    }
}

void
tl_utrace_deliver_loss (TlUtraceDelivery *self, TlUtraceSink *sink)
{
  while (self->scopes->len > 0)
    leave_scope (self, sink, FALSE, 0);

  self->has_base = FALSE;
  sink->started_late = TRUE;
  if (sink->loss != NULL && self->thread != TL_UTRACE_NO_THREAD)
    sink->loss (sink, self->thread);
}
