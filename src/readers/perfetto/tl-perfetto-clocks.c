/* Puts all times on the trace's clock. A snapshot reads several clocks at one moment, which gives their
 * offsets. */

#include "config.h"

#include <glib/gi18n.h>

#include "readers/perfetto/tl-perfetto-private.h"

#define FIRST_PRIVATE_CLOCK 64
#define LAST_PRIVATE_CLOCK 127
#define REALTIME 1

/* A snapshot has fewer. */
#define MAX_CLOCKS 16

enum
{
  SNAPSHOT_CLOCK = 1,
  SNAPSHOT_TRACE_CLOCK
};
enum
{
  CLOCK_ID = 1,
  CLOCK_VALUE,
  CLOCK_IS_INCREMENTAL,
  CLOCK_UNIT,
  N_CLOCK_FIELDS
};

static const TlAnomaly unlinked = {
  "unknown-clock", TL_SEVERITY_ADVICE,
  N_ ("Events are on a clock that no snapshot ties to the trace’s clock, so they may be misplaced")
};

typedef struct
{
  gint64 reading;
  guint64 offset; /* wraps */
} Offset;

/* How to get from one clock to another. */
typedef struct
{
  guint64 target;
  TlVector offsets; /* ascending by their readings */
} Link;

typedef struct
{
  guint64 unit; /* in nanoseconds */
  gboolean is_incremental;
  guint64 sum;
  GArray *links;
} Clock;

typedef struct
{
  guint64 id;
  guint64 nanoseconds;
  Clock *clock;
} Reading;

void
tl_perfetto_clocks_init (TlPerfettoClocks *self)
{
  *self = (TlPerfettoClocks){ TL_PERFETTO_BOOTTIME, TL_VECTOR_INIT (Clock) };
}

void
tl_perfetto_clocks_clear (TlPerfettoClocks *self)
{
  for (guint32 i = 0; i < self->clocks.len; i++)
    g_array_unref (tl_vector_row (&self->clocks, Clock, i)->links);
  tl_vector_clear (&self->clocks);
  tl_id_map_clear (&self->clocks_by_key);
}

static gboolean
is_private (guint64 id)
{
  return id >= FIRST_PRIVATE_CLOCK && id <= LAST_PRIVATE_CLOCK;
}

static guint64
make_key (guint32 sequence, guint64 id)
{
  return (is_private (id) ? (guint64) sequence << 32 : 0) | (guint32) id;
}

static void
clear_link (gpointer link)
{
  tl_vector_clear (&((Link *) link)->offsets);
}

static Link *
find_link (const Clock *clock, guint64 target)
{
  for (guint i = 0; clock != NULL && i < clock->links->len; i++)
    if (g_array_index (clock->links, Link, i).target == target)
      return &g_array_index (clock->links, Link, i);
  return NULL;
}

/* A clock that goes backwards starts afresh. */
static void
add_offset (const Reading *from, const Reading *to)
{
  GArray *links = from->clock->links;
  Link *link;

  if (find_link (from->clock, to->id) == NULL && links->len < MAX_CLOCKS)
    g_array_append_val (links, ((Link){ to->id, TL_VECTOR_INIT (Offset) }));
  if ((link = find_link (from->clock, to->id)) == NULL)
    return;

  while (link->offsets.len > 0
         && tl_vector_row (&link->offsets, Offset, link->offsets.len - 1)->reading
                > (gint64) from->nanoseconds)
    tl_vector_clear (&link->offsets);
  *tl_vector_add (&link->offsets, Offset) =
      (Offset){ (gint64) from->nanoseconds, to->nanoseconds - from->nanoseconds };
}

static Reading
read_clock (TlPerfettoClocks *self, guint32 sequence, TlCursor message)
{
  TlProtoField fields[N_CLOCK_FIELDS];
  gboolean is_new;
  Clock *clock;

  tl_proto_read (message, fields, N_CLOCK_FIELDS);
  clock = tl_vector_find_or_add (&self->clocks, &self->clocks_by_key,
                                 make_key (sequence, fields[CLOCK_ID].value), &is_new);
  if (is_new)
    {
      clock->links = g_array_new (FALSE, FALSE, sizeof (Link));
      g_array_set_clear_func (clock->links, clear_link);
    }

  clock->unit = MAX (fields[CLOCK_UNIT].value, 1);
  clock->is_incremental = fields[CLOCK_IS_INCREMENTAL].value != 0;
  clock->sum = fields[CLOCK_VALUE].value;
  return (Reading){ fields[CLOCK_ID].value, clock->sum * clock->unit, clock };
}

/* Lets other recordings of the run be aligned with this one. */
static void
link_source (TlPerfetto *self, const Reading *own, const Reading *other)
{
  static const guint64 ids[TL_N_CLOCKS] = {
    [TL_CLOCK_REALTIME] = REALTIME,
    [TL_CLOCK_MONOTONIC] = TL_PERFETTO_MONOTONIC,
    [TL_CLOCK_MONOTONIC_RAW] = TL_PERFETTO_MONOTONIC_RAW,
    [TL_CLOCK_BOOTTIME] = TL_PERFETTO_BOOTTIME,
  };
  gint64 offset = (gint64) (other->nanoseconds - own->nanoseconds);

  for (TlClock clock = 0; clock < TL_N_CLOCKS; clock++)
    if (ids[clock] == other->id && other->id != 0 && offset > TL_TIME_MIN / 4 && offset < TL_TIME_MAX / 4)
      tl_source_link_clock (self->trace->source, clock, offset);
}

void
tl_perfetto_read_snapshot (TlPerfetto *self, guint32 sequence, TlCursor snapshot)
{
  Reading readings[MAX_CLOCKS];
  guint count = 0;

  for (TlProtoField field; tl_proto_next (&snapshot, &field);)
    if (field.number == SNAPSHOT_TRACE_CLOCK && field.value != 0)
      self->clocks.trace_clock = field.value;
    else if (field.number == SNAPSHOT_CLOCK && count < MAX_CLOCKS)
      readings[count++] = read_clock (&self->clocks, sequence, field.bytes);

  for (const Reading *from = readings; from < readings + count; from++)
    for (const Reading *to = readings; to < readings + count; to++)
      {
        if (from->id == self->clocks.trace_clock)
          link_source (self, from, to);
        if (from != to && !is_private (to->id))
          add_offset (from, to);
      }
}

/* Uses the latest snapshot at or before the reading, or else the earliest. */
static guint64
follow (const Link *link, guint64 reading)
{
  guint32 count = link->offsets.len;

  if (tl_vector_row (&link->offsets, Offset, count - 1)->reading > (gint64) reading)
    count = tl_rows_count_below (tl_vector_get_rows (&link->offsets), offsetof (Offset, reading),
                                 (gint64) reading + 1);
  return reading + tl_vector_row (&link->offsets, Offset, MAX (count, 1) - 1)->offset;
}

static Clock *
find_clock (const TlPerfettoClocks *self, guint32 sequence, guint64 id)
{
  return tl_vector_find (&self->clocks, &self->clocks_by_key, make_key (sequence, id));
}

static gboolean
convert (const TlPerfettoClocks *self, const Clock *clock, guint64 *reading)
{
  const Link *last = find_link (clock, self->trace_clock);

  for (guint i = 0; last == NULL && clock != NULL && i < clock->links->len; i++)
    {
      const Link *first = &g_array_index (clock->links, Link, i);

      if ((last = find_link (find_clock (self, 0, first->target), self->trace_clock)) != NULL)
        *reading = follow (first, *reading);
    }

  if (last != NULL)
    *reading = follow (last, *reading);
  return last != NULL;
}

TlTime
tl_perfetto_convert_time (TlPerfetto *self, guint32 sequence, guint64 id, guint64 reading)
{
  if (id != 0 && id != self->clocks.trace_clock)
    {
      Clock *clock = find_clock (&self->clocks, sequence, id);

      if (clock == NULL && is_private (id))
        return TL_TIME_OPEN;
      if (clock != NULL && clock->is_incremental)
        reading = clock->sum += reading;
      reading *= clock != NULL ? clock->unit : 1;
      if (!convert (&self->clocks, clock, &reading))
        tl_trace_report (self->trace, &unlinked);
    }

  return (TlTime) reading;
}
