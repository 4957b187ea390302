#include "readers/utrace/wire/tl-utrace-merge.h"

#include <glib/gi18n.h>

#include "base/containers/tl-heap.h"
#include "readers/utrace/wire/tl-utrace-stream.h"

/* How much may wait for a missing serial, and how much of one stream for a missing declaration. */
#define MAX_QUEUED ((gsize) 128 << 20)
#define MAX_PARKED ((gsize) 16 << 20)
#define MAX_DECLARATIONS 65536

static const TlAnomaly late_gap = {
  "late-start", TL_SEVERITY_NOTE,
  N_ ("Recording started in mid-run, and some events from before then were no longer buffered")
};
static const TlAnomaly leftover = {
  "leftover-data", TL_SEVERITY_NOTE,
  N_ ("Pieces of events whose beginnings are not in the trace were skipped")
};
static const TlAnomaly serial_gap = { "missing-events", TL_SEVERITY_DAMAGE,
                                      N_ ("Events are missing from the sequence that orders the threads") };
static const TlAnomaly empty_packet = {
  "empty-packet", TL_SEVERITY_DAMAGE,
  N_ ("The engine wrote an empty packet in place of a batch of names or other definitions")
};
static const TlAnomaly bad_packet = { "damaged-packet", TL_SEVERITY_DAMAGE,
                                      N_ ("A packet does not decompress, so its events are lost") };
static const TlAnomaly bad_declaration = { "damaged-declaration", TL_SEVERITY_DAMAGE,
                                           N_ ("The declaration of an event type is malformed") };
static const TlAnomaly bad_record = { "damaged-event", TL_SEVERITY_DAMAGE,
                                      N_ ("An event is malformed, so the rest of its packet is lost") };
static const TlAnomaly bad_segment = { "damaged-array", TL_SEVERITY_DAMAGE,
                                       N_ ("Array data that fits no field of its event was skipped") };
static const TlAnomaly undeclared = {
  "undeclared-event", TL_SEVERITY_DAMAGE,
  N_ ("An event's type is never declared, so the rest of its packet is lost")
};
static const TlAnomaly cut_record = { "truncated-event", TL_SEVERITY_DAMAGE,
                                      N_ ("The trace is cut short in the middle of an event") };

typedef enum
{
  STREAM_RUNNING,
  STREAM_WAITING /* for a serial */,
  STREAM_PARKED /* for a declaration */
} StreamState;

typedef struct
{
  TlUtraceStream queue;
  TlUtraceGroup group;
  TlUtraceDelivery delivery;
  gboolean group_is_whole;
  guint32 n_delivered;
  StreamState state;
  guint64 backlog_end; /* its tail at the second sync packet */
} Stream;

struct _TlUtraceMerge
{
  TlUtraceSink *sink;
  TlDiagnostics *diagnostics;
  TlUtraceFraming framing;
  GPtrArray *all_types;
  Stream *by_id[TL_UTRACE_N_STREAMS];
  GPtrArray *streams;
  GQueue parked;
  gboolean has_new_types;
  gsize n_queued;

  GArray *waiting; /* a heap of streams by serial */
  guint serial_bits;
  gboolean has_serial;
  gboolean started;
  gint64 next; /* the serial that is due, widened so that it never wraps; before the start, any serial seen */
  guint n_syncs;
  guint n_in_backlog; /* waiting streams whose serial came before the second sync packet */
};

static void
stream_free (gpointer data)
{
  Stream *stream = data;

  tl_utrace_stream_clear (&stream->queue);
  tl_utrace_group_clear (&stream->group);
  tl_utrace_delivery_clear (&stream->delivery);
  g_free (stream);
}

TlUtraceMerge *
tl_utrace_merge_new (TlUtraceSink *sink, TlDiagnostics *diagnostics)
{
  TlUtraceMerge *self = g_new0 (TlUtraceMerge, 1);

  self->sink = sink;
  self->diagnostics = diagnostics;
  self->framing.protocol = sink->header.protocol;
  self->all_types = g_ptr_array_new_with_free_func ((GDestroyNotify) tl_utrace_type_free);
  self->streams = g_ptr_array_new_with_free_func (stream_free);
  self->waiting = tl_heap_new ();
  self->serial_bits = sink->header.protocol == 1 ? 16 : 24;
  return self;
}

void
tl_utrace_merge_free (TlUtraceMerge *self)
{
  g_ptr_array_unref (self->streams);
  g_ptr_array_unref (self->all_types);
  g_array_unref (self->waiting);
  g_queue_clear (&self->parked);
  g_free (self);
}

static Stream *
get_stream (TlUtraceMerge *self, guint id)
{
  if (self->by_id[id] == NULL)
    {
      Stream *stream = self->by_id[id] = g_new0 (Stream, 1);

      tl_utrace_stream_init (&stream->queue);
      tl_utrace_delivery_init (&stream->delivery, id, self->framing.protocol);
      g_ptr_array_add (self->streams, stream);
    }

  return self->by_id[id];
}

static void
declare (TlUtraceMerge *self, TlCursor body)
{
  g_autoptr (TlUtraceType) type = tl_utrace_type_new (body, self->framing.protocol);

  if (type == NULL || type->uid == 0 || self->all_types->len == MAX_DECLARATIONS)
    {
      tl_diagnostics_add (self->diagnostics, &bad_declaration, 1);
      return;
    }

  if (self->sink->declare != NULL)
    self->sink->declare (self->sink, type);
  self->framing.types[type->uid] = type;
  self->has_new_types = TRUE;
  g_ptr_array_add (self->all_types, g_steal_pointer (&type));
}

static inline void
reset_group (Stream *stream)
{
  tl_utrace_group_reset (&stream->group);
  stream->group_is_whole = FALSE;
  stream->n_delivered = 0;
}

static void
skip_damage (TlUtraceMerge *self, Stream *stream, const TlAnomaly *anomaly)
{
  tl_diagnostics_add (self->diagnostics, anomaly, 1);
  tl_utrace_stream_skip_packet (&stream->queue, stream->group.size);
  reset_group (stream);
  tl_utrace_deliver_loss (&stream->delivery, self->sink);
}

/* Returns FALSE when the stream can go no further for now. */
static inline gboolean
frame_group (TlUtraceMerge *self, Stream *stream)
{
  TlCursor bytes = tl_utrace_stream_peek (&stream->queue);
  const TlUtraceGroup *group = &stream->group;

  switch (tl_utrace_frame (&self->framing, stream->delivery.stream, bytes, &stream->group))
    {
    case TL_UTRACE_PARSED:
      /* At once, not in its turn: other streams may need it to find their own serials. */
      if (group->n_records > 0 && group->records[0].kind == TL_UTRACE_DECLARATION)
        declare (self, tl_cursor (bytes.at + group->records[0].body_at, group->records[0].body_size));
      stream->group_is_whole = TRUE;
      return TRUE;

    case TL_UTRACE_NEED_MORE:
      if (!tl_utrace_stream_skip_loss (&stream->queue))
        return FALSE;
      reset_group (stream);
      tl_utrace_deliver_loss (&stream->delivery, self->sink);
      return TRUE;

    case TL_UTRACE_UNDECLARED:
      stream->state = STREAM_PARKED;
      g_queue_push_tail (&self->parked, stream);
      return FALSE;

    default:
      skip_damage (self, stream, &bad_record);
      return TRUE;
    }
}

static inline gboolean
is_in_backlog (const Stream *stream)
{
  return stream->queue.head < stream->backlog_end;
}

/* Takes the serial's turn if it has come, and otherwise makes the stream wait for it. */
static inline gboolean
take_turn (TlUtraceMerge *self, Stream *stream, gint32 serial)
{
  const TlHeapItem *first = tl_heap_peek (self->waiting);
  gint64 wide;

  if (G_UNLIKELY (!self->has_serial))
    self->next = serial;
  self->has_serial = TRUE;
  wide = self->next + tl_sign_extend (serial - self->next, self->serial_bits);

  if (self->started && wide <= self->next && (first == NULL || wide <= first->key))
    {
      self->next = MAX (self->next, wide + 1);
      return TRUE;
    }

  stream->state = STREAM_WAITING;
  self->n_in_backlog += is_in_backlog (stream);
  tl_heap_push (self->waiting, wide, stream->delivery.stream);
  return FALSE;
}

/* Delivers a stream's records until it must wait for something. */
static void
run_stream (TlUtraceMerge *self, Stream *stream)
{
  gboolean is_ordered = stream->delivery.thread != TL_UTRACE_NO_THREAD;
  guint64 head = stream->queue.head;

  stream->state = STREAM_RUNNING;

  for (;;)
    {
      if (!stream->group_is_whole)
        {
          if (!frame_group (self, stream))
            break;
        }
      else if (stream->n_delivered < stream->group.n_records)
        {
          const TlUtraceRecord *record = &stream->group.records[stream->n_delivered];

          if (record->serial >= 0 && is_ordered && !take_turn (self, stream, record->serial))
            break;
          tl_utrace_deliver (&stream->delivery, self->sink, &stream->group, record,
                             tl_utrace_stream_peek (&stream->queue).at);
          stream->n_delivered++;
        }
      else
        {
          stream->queue.head += stream->group.size;
          reset_group (stream);
        }
    }

  self->n_queued -= stream->queue.head - head;
}

static void
run_first_waiting (TlUtraceMerge *self)
{
  Stream *stream = self->by_id[tl_heap_pop (self->waiting).run];

  self->n_in_backlog -= is_in_backlog (stream);
  run_stream (self, stream);
}

static gboolean
is_first_serial (TlUtraceMerge *self, gint64 wide)
{
  return tl_sign_extend (wide - self->sink->first_serial, self->serial_bits) == 0;
}

/* Gives up on the serials before the lowest one that is queued. */
static void
step_over_hole (TlUtraceMerge *self, const TlAnomaly *anomaly)
{
  gint64 lowest = tl_heap_peek (self->waiting)->key;

  if (self->started)
    tl_diagnostics_add (self->diagnostics, anomaly, lowest - self->next);
  else
    self->sink->started_late |= !is_first_serial (self, lowest);

  if (self->started && anomaly->severity == TL_SEVERITY_DAMAGE && self->sink->hole != NULL)
    self->sink->hole (self->sink);

  self->started = TRUE;
  self->next = lowest;
}

static void
give_up_parked (TlUtraceMerge *self, Stream *stream)
{
  guint64 head = stream->queue.head;

  g_queue_remove (&self->parked, stream);
  skip_damage (self, stream, &undeclared);
  self->n_queued -= stream->queue.head - head;
  run_stream (self, stream);
}

static void
run_due (TlUtraceMerge *self)
{
  for (;;)
    {
      const TlHeapItem *first = tl_heap_peek (self->waiting);
      gboolean backlog_is_whole = self->n_syncs >= 3 || self->sink->header.transport < 4;

      if (self->has_new_types)
        {
          self->has_new_types = FALSE;
          for (guint n = self->parked.length; n > 0; n--)
            run_stream (self, g_queue_pop_head (&self->parked));
        }
      else if (first != NULL && self->started && first->key <= self->next)
        run_first_waiting (self);
      /* What was buffered before recording began has all arrived by the third sync packet, holes and all. */
      else if (first != NULL && backlog_is_whole
               && (self->n_in_backlog > 0 || (!self->started && is_first_serial (self, first->key))))
        step_over_hole (self, &late_gap);
      else
        break;
    }
}

/* Stops waiting for one thing. Returns FALSE if nothing is being waited for. */
static gboolean
force_progress (TlUtraceMerge *self)
{
  /* A parked stream may hold the very serials that the others wait for. */
  if (self->parked.length > 0)
    give_up_parked (self, g_queue_peek_head (&self->parked));
  else if (self->waiting->len > 0)
    step_over_hole (self, &serial_gap);
  else
    return FALSE;

  run_due (self);
  return TRUE;
}

static void
count_sync (TlUtraceMerge *self)
{
  if (self->n_syncs == 3 || ++self->n_syncs != 2)
    return;

  for (guint i = 0; i < self->streams->len; i++)
    {
      Stream *stream = g_ptr_array_index (self->streams, i);

      stream->backlog_end = stream->queue.tail;
      self->n_in_backlog += stream->state == STREAM_WAITING;
    }
}

static void
add_to_stream (TlUtraceMerge *self, const TlUtracePacket *packet)
{
  Stream *stream = get_stream (self, packet->stream);

  if (packet->compressed && !tl_cursor_more (&packet->payload))
    tl_diagnostics_add (self->diagnostics, &empty_packet, 1);
  else if (packet->mid_record && stream->queue.expects_record
           && (self->sink->header.transport > 1 || stream->queue.tail > 0))
    tl_diagnostics_add (self->diagnostics, &leftover, 1);
  else if (tl_utrace_stream_append (&stream->queue, packet))
    self->n_queued += packet->size;
  else
    tl_diagnostics_add (self->diagnostics, &bad_packet, 1);

  if (stream->state == STREAM_RUNNING)
    run_stream (self, stream);
  while (stream->state == STREAM_PARKED && tl_utrace_stream_get_queued (&stream->queue) > MAX_PARKED)
    give_up_parked (self, stream);
}

static void
report_framing (TlUtraceMerge *self)
{
  if (self->framing.n_orphans + self->framing.n_bad_segments == 0)
    return;

  tl_diagnostics_add (self->diagnostics, &leftover, self->framing.n_orphans);
  tl_diagnostics_add (self->diagnostics, &bad_segment, self->framing.n_bad_segments);
  self->framing.n_orphans = self->framing.n_bad_segments = 0;
}

void
tl_utrace_merge_add (TlUtraceMerge *self, const TlUtracePacket *packet)
{
  if (packet->stream == TL_UTRACE_STREAM_SYNC)
    count_sync (self);
  else
    add_to_stream (self, packet);

  run_due (self);
  while (self->n_queued > MAX_QUEUED && force_progress (self))
    continue;
  report_framing (self);
}

void
tl_utrace_merge_finish (TlUtraceMerge *self)
{
  while (force_progress (self))
    continue;
  report_framing (self);

  for (guint i = 0; i < self->streams->len; i++)
    if (tl_utrace_stream_get_queued (&((Stream *) g_ptr_array_index (self->streams, i))->queue) > 0)
      tl_diagnostics_add (self->diagnostics, &cut_record, 1);

  if (self->sink->finish != NULL)
    self->sink->finish (self->sink);
}
