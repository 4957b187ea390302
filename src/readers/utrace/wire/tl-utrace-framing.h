/* Finds the records in a stream's bytes, for every protocol.
 *
 * The unit is a group: one record, or an event together with those that were logged while its arrays were
 * being written. Offsets count from the start of the group, so framing resumes when more bytes arrive. */

#pragma once

#include "readers/utrace/wire/tl-utrace-event.h"
#include "readers/utrace/wire/tl-utrace-packets.h"

#define TL_UTRACE_N_UIDS 0x10000

typedef enum
{
  TL_UTRACE_EVENT,
  TL_UTRACE_DECLARATION,
  TL_UTRACE_ENTER,
  TL_UTRACE_LEAVE
} TlUtraceRecordKind;

typedef enum
{
  TL_UTRACE_UNTIMED,
  TL_UTRACE_SINCE_PREVIOUS,
  TL_UTRACE_SINCE_START,
  TL_UTRACE_ABSOLUTE
} TlUtraceTiming;

typedef struct
{
  TlUtraceRecordKind kind;
  TlUtraceTiming timing;
  guint64 cycles;
  const TlUtraceType *type;
  gint32 serial; /* or -1 */
  guint32 body_at;
  guint32 body_size;
  guint32 first_segment; /* these three are indexes plus one */
  guint32 last_segment;
  guint32 enclosing;
} TlUtraceRecord;

typedef struct
{
  TlUtraceRecord *records;
  guint32 n_records;
  guint32 records_capacity;
  TlUtraceSegment *segments;
  guint32 n_segments;
  guint32 segments_capacity;
  guint32 open; /* the innermost event that awaits its terminal, plus one */
  guint32 size; /* the bytes framed so far */
} TlUtraceGroup;

typedef struct
{
  guint protocol;
  TlUtraceType *types[TL_UTRACE_N_UIDS];
  guint64 n_orphans; /* aux data whose event was lost */
  guint64 n_bad_segments;
} TlUtraceFraming;

/* Goes on framing @group from @bytes, which start where it does. The group may turn out to be empty. */
TlUtraceParse tl_utrace_frame (TlUtraceFraming *framing, guint stream, TlCursor bytes, TlUtraceGroup *group);

static inline void
tl_utrace_group_reset (TlUtraceGroup *group)
{
  group->n_records = group->n_segments = group->open = group->size = 0;
}

void tl_utrace_group_clear (TlUtraceGroup *group);
