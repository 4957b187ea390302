/* Hands records, already in order, to a sink: it pairs scope markers with events, and keeps the clock. */

#pragma once

#include "readers/utrace/wire/tl-utrace-framing.h"

typedef struct
{
  const TlUtraceType *type; /* of the event that opened the scope */
  guint32 thread;
  gboolean was_timed; /* when it was entered */
  gboolean has_cycle;
  guint64 cycle;
} TlUtraceLeave;

typedef struct _TlUtraceSink TlUtraceSink;

/* Only `event` is required. */
struct _TlUtraceSink
{
  void (*declare) (TlUtraceSink *self, TlUtraceType *type);
  void (*event) (TlUtraceSink *self, const TlUtraceEvent *event);
  void (*leave) (TlUtraceSink *self, const TlUtraceLeave *leave);
  void (*loss) (TlUtraceSink *self, guint32 thread); /* some of a thread's records are missing here */
  void (*hole) (TlUtraceSink *self);                 /* events of unknown threads are missing here */
  void (*finish) (TlUtraceSink *self);               /* while the types still exist */

  /* Filled in as they are learned. */
  TlUtraceHeader header;
  guint64 start_cycle;
  guint64 cycle_frequency;
  gint32 first_serial;
  gboolean started_late;
};

/* What delivery remembers of one stream. */
typedef struct
{
  guint32 stream;
  guint32 thread;
  GArray *scopes;
  gboolean entering; /* the next event opens the innermost scope */
  guint64 enter_cycle;
  gboolean has_base;
  guint64 elapsed;
  GPtrArray *joined;
} TlUtraceDelivery;

void tl_utrace_delivery_init (TlUtraceDelivery *self, guint stream, guint protocol);
void tl_utrace_delivery_clear (TlUtraceDelivery *self);

/* @bytes is where @group starts. */
void tl_utrace_deliver (TlUtraceDelivery *self, TlUtraceSink *sink, const TlUtraceGroup *group,
                        const TlUtraceRecord *record, const guint8 *bytes);

/* Leaves every open scope, since the markers that would have may be among what was lost. */
void tl_utrace_deliver_loss (TlUtraceDelivery *self, TlUtraceSink *sink);
