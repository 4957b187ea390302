#include "readers/utrace/wire/tl-utrace-framing.h"

/* Far more than a writer produces: these only stop a lost terminal from swallowing a stream. */
#define MAX_GROUP_BYTES (32 << 20)
#define MAX_GROUP_PARTS 65536
#define MAX_UE4_SEGMENTS 256

enum
{
  UID_DECLARATION = 0,
  UID_AUX = 1,
  UID_AUX_TERMINAL = 3,
  FIRST_DECLARED_UID = 16,
  FIRST_DECLARED_UID_UE4 = 5
};

typedef struct
{
  TlUtraceRecordKind kind;
  TlUtraceTiming timing;
} Marker;

/* By protocol, from 4, and by uid. A gap reads as TL_UTRACE_EVENT, which no marker is. */
static const Marker markers_4[FIRST_DECLARED_UID] = {
  [1] = { TL_UTRACE_ENTER, TL_UTRACE_UNTIMED },
  [2] = { TL_UTRACE_ENTER, TL_UTRACE_SINCE_PREVIOUS },
  [3] = { TL_UTRACE_LEAVE, TL_UTRACE_UNTIMED },
  [4] = { TL_UTRACE_LEAVE, TL_UTRACE_SINCE_PREVIOUS },
};
static const Marker markers_5[FIRST_DECLARED_UID] = {
  [4] = { TL_UTRACE_ENTER, TL_UTRACE_UNTIMED },
  [5] = { TL_UTRACE_LEAVE, TL_UTRACE_UNTIMED },
  [8] = { TL_UTRACE_ENTER, TL_UTRACE_SINCE_PREVIOUS },
  [12] = { TL_UTRACE_LEAVE, TL_UTRACE_SINCE_PREVIOUS },
};
static const Marker markers_7[FIRST_DECLARED_UID] = {
  [4] = { TL_UTRACE_ENTER, TL_UTRACE_UNTIMED },     [5] = { TL_UTRACE_LEAVE, TL_UTRACE_UNTIMED },
  [6] = { TL_UTRACE_ENTER, TL_UTRACE_ABSOLUTE },    [7] = { TL_UTRACE_LEAVE, TL_UTRACE_ABSOLUTE },
  [8] = { TL_UTRACE_ENTER, TL_UTRACE_SINCE_START }, [9] = { TL_UTRACE_LEAVE, TL_UTRACE_SINCE_START },
};

/* One call's view of a group. */
typedef struct
{
  TlUtraceFraming *framing;
  TlUtraceGroup *group;
  const guint8 *start;
} Framer;

void
tl_utrace_group_clear (TlUtraceGroup *group)
{
  g_free (group->records);
  g_free (group->segments);
}

static inline TlUtraceRecord *
add_record (TlUtraceGroup *group, TlUtraceRecordKind kind)
{
  if (G_UNLIKELY (group->n_records == group->records_capacity))
    {
      group->records_capacity = 2 * group->records_capacity + 1;
      group->records = g_renew (TlUtraceRecord, group->records, group->records_capacity);
    }

  group->records[group->n_records] = (TlUtraceRecord){ .kind = kind, .serial = -1 };
  return &group->records[group->n_records++];
}

/* A NULL @type is a declaration. */
static inline TlUtraceRecord *
add_event (const Framer *framer, const TlUtraceType *type, gint32 serial, TlCursor body)
{
  TlUtraceRecord *record = add_record (framer->group, type != NULL ? TL_UTRACE_EVENT : TL_UTRACE_DECLARATION);

  record->type = type;
  record->serial = serial;
  record->body_at = body.at - framer->start;
  record->body_size = tl_cursor_left (&body);
  return record;
}

static void
add_segment (const Framer *framer, TlUtraceRecord *record, guint field, TlCursor data)
{
  TlUtraceGroup *group = framer->group;

  if (field >= record->type->n_fields || !record->type->fields[field].is_array)
    {
      framer->framing->n_bad_segments++;
      return;
    }

  if (G_UNLIKELY (group->n_segments == group->segments_capacity))
    {
      group->segments_capacity = 2 * group->segments_capacity + 1;
      group->segments = g_renew (TlUtraceSegment, group->segments, group->segments_capacity);
    }

  group->segments[group->n_segments++] =
      (TlUtraceSegment){ data.at - framer->start, tl_cursor_left (&data), 0, field };
  if (record->last_segment != 0)
    group->segments[record->last_segment - 1].next = group->n_segments;
  else
    record->first_segment = group->n_segments;
  record->last_segment = group->n_segments;
}

static inline guint
read_packed_uid (TlCursor *bytes)
{
  guint first = tl_cursor_u8 (bytes);

  return (first & 1 ? first | tl_cursor_u8 (bytes) << 8 : first) >> 1;
}

static TlUtraceParse
frame_marker (const Framer *framer, TlCursor *bytes, Marker marker)
{
  guint64 cycles = marker.timing == TL_UTRACE_UNTIMED
                       ? 0
                       : tl_cursor_uint (bytes, marker.timing == TL_UTRACE_ABSOLUTE ? 8 : 7);
  TlUtraceRecord *record;

  if (marker.kind == TL_UTRACE_EVENT)
    return TL_UTRACE_MALFORMED;
  if (bytes->failed)
    return TL_UTRACE_NEED_MORE;

  record = add_record (framer->group, marker.kind);
  record->timing = marker.timing;
  record->cycles = cycles;
  return TL_UTRACE_PARSED;
}

/* From protocol 5, an aux segment follows its uid with 5 bits of field index and 19 of size. */
static inline TlCursor
read_segment (TlCursor *bytes, guint *field)
{
  guint32 header = tl_cursor_uint (bytes, 3);

  *field = header & 0x1f;
  return tl_cursor_split (bytes, header >> 5);
}

static inline TlUtraceParse
frame_aux (const Framer *framer, TlCursor *bytes, guint uid)
{
  TlUtraceGroup *group = framer->group;
  guint field = 0;
  TlCursor data = uid == UID_AUX ? read_segment (bytes, &field) : *bytes;

  if (bytes->failed)
    return TL_UTRACE_NEED_MORE;

  if (group->open == 0)
    framer->framing->n_orphans++;
  else if (uid == UID_AUX)
    add_segment (framer, &group->records[group->open - 1], field, data);
  else
    group->open = group->records[group->open - 1].enclosing;

  return TL_UTRACE_PARSED;
}

static inline TlUtraceParse
frame_thread_record (const Framer *framer, TlCursor *bytes)
{
  guint uid = read_packed_uid (bytes);
  const TlUtraceType *type = framer->framing->types[uid];
  TlUtraceRecord *record;
  TlCursor body;
  gint32 serial;

  if (bytes->failed)
    return TL_UTRACE_NEED_MORE;
  if (uid == UID_AUX || uid == UID_AUX_TERMINAL)
    return frame_aux (framer, bytes, uid);
  if (uid < FIRST_DECLARED_UID)
    return frame_marker (framer, bytes, framer->framing->protocol >= 7 ? markers_7[uid] : markers_5[uid]);
  if (type == NULL)
    return TL_UTRACE_UNDECLARED;

  serial = type->is_synced ? (gint32) tl_cursor_uint (bytes, 3) : -1;
  body = tl_cursor_split (bytes, type->fixed_size);
  if (bytes->failed)
    return TL_UTRACE_NEED_MORE;

  record = add_event (framer, type, serial, body);
  if (type->has_aux)
    {
      record->enclosing = framer->group->open;
      framer->group->open = framer->group->n_records;
    }

  return TL_UTRACE_PARSED;
}

/* Streams 0 and 1, from protocol 5: a plain uid and a size. */
static TlUtraceParse
frame_sized_record (const Framer *framer, TlCursor *bytes, gboolean is_declaration)
{
  guint uid = tl_cursor_u16 (bytes);
  const TlUtraceType *type = framer->framing->types[uid];
  TlUtraceRecord *record;
  TlCursor body;

  if (!bytes->failed && is_declaration != (uid == UID_DECLARATION))
    return TL_UTRACE_MALFORMED;

  body = tl_cursor_split (bytes, tl_cursor_u16 (bytes));
  if (bytes->failed)
    return TL_UTRACE_NEED_MORE;

  if (is_declaration)
    {
      add_event (framer, NULL, -1, body);
      return TL_UTRACE_PARSED;
    }

  if (type == NULL)
    return TL_UTRACE_UNDECLARED;
  if (tl_cursor_left (&body) < type->fixed_size)
    return TL_UTRACE_MALFORMED;

  record = add_event (framer, type, -1, tl_cursor_split (&body, type->fixed_size));
  while (type->has_aux && tl_cursor_u8 (&body) == UID_AUX)
    {
      guint field;
      TlCursor data = read_segment (&body, &field);

      if (body.failed)
        framer->framing->n_bad_segments++;
      else
        add_segment (framer, record, field, data);
    }

  return TL_UTRACE_PARSED;
}

static TlUtraceParse
frame_ue4_aux (const Framer *framer, TlUtraceRecord *record, TlCursor *bytes)
{
  for (guint i = 0; i < MAX_UE4_SEGMENTS; i++)
    {
      guint first = tl_cursor_u8 (bytes);
      TlCursor data = first != 0 ? tl_cursor_split (bytes, tl_cursor_uint (bytes, 3)) : *bytes;

      if (bytes->failed)
        {
          tl_utrace_group_reset (framer->group);
          return TL_UTRACE_NEED_MORE;
        }
      if (first == 0)
        return TL_UTRACE_PARSED;

      add_segment (framer, record, first & 0x7f, data);
    }

  return TL_UTRACE_MALFORMED;
}

/* Protocols 0 to 4, on every stream. */
static TlUtraceParse
frame_ue4_record (const Framer *framer, TlCursor *bytes)
{
  guint protocol = framer->framing->protocol;
  guint uid =
      protocol == 4 ? read_packed_uid (bytes) : tl_cursor_u16 (bytes) & (protocol == 0 ? 0x3fff : 0x7fff);
  const TlUtraceType *type = framer->framing->types[uid];
  gboolean is_synced = type != NULL ? type->is_synced : protocol == 1 || protocol == 2;
  guint size;
  gint32 serial;
  TlCursor body;

  if (bytes->failed)
    return TL_UTRACE_NEED_MORE;
  if (protocol == 4 && uid != UID_DECLARATION && uid < FIRST_DECLARED_UID_UE4)
    return frame_marker (framer, bytes, markers_4[uid]);
  if (type == NULL && uid != UID_DECLARATION)
    return TL_UTRACE_UNDECLARED;

  size = tl_cursor_u16 (bytes);
  serial = is_synced ? (gint32) tl_cursor_uint (bytes, protocol == 1 ? 2 : 3) : -1;
  body = tl_cursor_split (bytes, size);
  if (bytes->failed)
    return TL_UTRACE_NEED_MORE;
  if (type != NULL && size < type->fixed_size)
    return TL_UTRACE_MALFORMED;

  if (type != NULL && type->has_aux && type->is_important && protocol == 4)
    {
      TlUtraceRecord *record = add_event (framer, type, serial, tl_cursor_split (&body, type->fixed_size));

      return frame_ue4_aux (framer, record, &body) == TL_UTRACE_PARSED ? TL_UTRACE_PARSED
                                                                       : TL_UTRACE_MALFORMED;
    }

  add_event (framer, type, serial, body);
  return type != NULL && type->has_aux ? frame_ue4_aux (framer, &framer->group->records[0], bytes)
                                       : TL_UTRACE_PARSED;
}

TlUtraceParse
tl_utrace_frame (TlUtraceFraming *framing, guint stream, TlCursor bytes, TlUtraceGroup *group)
{
  Framer framer = { framing, group, bytes.at };

  tl_cursor_take (&bytes, group->size);

  do
    {
      TlUtraceParse result = framing->protocol < 5 ? frame_ue4_record (&framer, &bytes)
                             : stream < 2          ? frame_sized_record (&framer, &bytes, stream == 0)
                                                   : frame_thread_record (&framer, &bytes);

      if (result != TL_UTRACE_PARSED)
        return result;
      if (bytes.at - framer.start > MAX_GROUP_BYTES || group->n_records + group->n_segments > MAX_GROUP_PARTS)
        return TL_UTRACE_MALFORMED;

      group->size = bytes.at - framer.start;
    }
  while (group->open != 0);

  return TL_UTRACE_PARSED;
}
