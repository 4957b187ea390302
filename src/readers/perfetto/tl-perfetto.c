/* The file's packets, and the state of their sequences. */

#include "config.h"

#include <glib/gi18n.h>
#include <zstd.h>

#include "readers/perfetto/tl-perfetto-private.h"
#include "readers/perfetto/tl-perfetto.h"
#include "readers/tl-feed.h"

#define TRACE_PACKET 1
#define N_PACKETS_TO_RECOGNISE 4
#define INFLATION_STEP (1 << 18)

enum
{
  PACKET_FTRACE = 1,
  PACKET_PROCESS_TREE = 2,
  PACKET_USER = 3,
  PACKET_CLOCKS = 6,
  PACKET_TIME = 8,
  PACKET_SEQUENCE = 10,
  PACKET_EVENT = 11,
  PACKET_INTERNED = 12,
  PACKET_FLAGS = 13,
  PACKET_STATE_CLEARED = 41,
  PACKET_AFTER_LOSS = 42,
  PACKET_THREAD = 44,
  PACKET_DEFLATED = 50,
  PACKET_CLOCK = 58,
  PACKET_DEFAULTS = 59,
  PACKET_TRACK = 60,
  PACKET_ZSTD = 133,
  N_PACKET_FIELDS = 1024
};

enum
{
  FLAG_STATE_CLEARED = 1,
  FLAG_NEEDS_STATE = 2
};
enum
{
  DEFAULTS_EVENT = 11,
  DEFAULTS_CLOCK = 58
};
enum
{
  EVENT_DEFAULTS_TRACK = 11,
  EVENT_DEFAULTS_COUNTERS = 31,
  EVENT_DEFAULTS_DOUBLE_COUNTERS = 45
};
enum
{
  INTERNED_ID = 1,
  INTERNED_TEXT,
  N_INTERNED_FIELDS
};

const TlAnomaly tl_perfetto_bad_packet = { "bad-packet", TL_SEVERITY_DAMAGE,
                                           N_ ("Packets are malformed, so some of their events are lost") };
static const TlAnomaly lost_state = {
  "lost-packets", TL_SEVERITY_NOTE,
  N_ ("Packets were left out, because the recorder lost earlier ones that they depend on")
};
static const TlAnomaly no_string = { "unknown-string", TL_SEVERITY_DAMAGE,
                                     N_ ("Events refer to names that the trace does not have") };
static const TlAnomaly unread = {
  "unread-packets", TL_SEVERITY_NOTE,
  N_ ("Packets are of kinds that are not read. The events report lists them")
};

/* The commonest of the kinds that are not read. The others go by their numbers. */
static const char *const unread_names[] = {
  [4] = "inode_file_map",
  [5] = "chrome_events",
  [7] = "sys_stats",
  [9] = "process_stats",
  [33] = "trace_config",
  [34] = "ftrace_stats",
  [35] = "trace_stats",
  [36] = "synchronization_marker",
  [37] = "profile_packet",
  [38] = "battery",
  [39] = "android_log",
  [40] = "power_rails",
  [43] = "process_descriptor",
  [45] = "system_info",
  [46] = "trigger",
  [47] = "packages_list",
  [51] = "chrome_metadata",
  [52] = "gpu_counter_event",
  [53] = "gpu_render_stage_event",
  [54] = "streaming_profile_packet",
  [56] = "heap_graph",
  [66] = "perf_sample",
  [67] = "cpu_info",
  [69] = "service_event",
  [76] = "frame_timeline_event",
  [89] = "trace_uuid",
};

typedef struct
{
  TlProtoField content; /* the one field that says what the packet is */
  TlCursor interned, defaults;
  guint64 time, clock, flags;
  guint32 sequence;
  gboolean has_time, is_after_loss;
} Packet;

typedef struct
{
  TlPerfetto perfetto;
  TlFeed feed;
  TlVector sequences;
  TlIdMap sequences_by_id;
  TlPerfettoSequence *last_sequence;
  guint32 n_generations;
  guint64 n_inflated;
  gboolean is_inflating;
  guint64 n_unread[N_PACKET_FIELDS];
} Reader;

static void read_packet (Reader *self, TlCursor bytes);

static guint64
make_interned_key (TlInternedKind kind, guint64 id)
{
  return id << 5 | kind;
}

TlText
tl_perfetto_get_interned (TlPerfetto *self, const TlPerfettoSequence *sequence, TlInternedKind kind,
                          guint64 id)
{
  TlText text = tl_id_map_lookup (&sequence->interned, make_interned_key (kind, id));

  if (G_UNLIKELY (text == 0))
    tl_trace_report (self->trace, &no_string);
  return text;
}

guint32
tl_perfetto_get_label (TlPerfetto *self, TlText name, TlText category)
{
  guint64 key = (guint64) name << 32 | category;
  guint32 number = tl_id_map_lookup (&self->labels, key);

  if (G_UNLIKELY (number == 0))
    {
      number = 1
               + tl_intervals_get_label (
                   self->intervals,
                   tl_cursor_for_text (name != 0 ? tl_trace_get_text (self->trace, name) : "[unnamed]"),
                   tl_cursor_for_text (tl_trace_get_text (self->trace, category)));
      tl_id_map_insert (&self->labels, key, number);
    }

  return number - 1;
}

void
tl_extra_counters_append (TlExtraCounters *self, TlCursor uuids)
{
  while (tl_cursor_more (&uuids) && self->count < TL_PERFETTO_MAX_EXTRA_COUNTERS)
    self->uuids[self->count++] = tl_cursor_leb (&uuids);
}

static TlPerfettoSequence *
get_sequence (Reader *self, guint32 id)
{
  gboolean is_new;

  if (self->last_sequence != NULL && self->last_sequence->id == id)
    return self->last_sequence;

  self->last_sequence = tl_vector_find_or_add (&self->sequences, &self->sequences_by_id, id, &is_new);
  if (is_new)
    *self->last_sequence =
        (TlPerfettoSequence){ .id = id, .generation = ++self->n_generations, .process = TL_UNKNOWN_ID };
  return self->last_sequence;
}

static void
clear_state (Reader *self, TlPerfettoSequence *sequence)
{
  tl_id_map_clear (&sequence->interned);
  *sequence = (TlPerfettoSequence){
    .id = sequence->id,
    .is_valid = TRUE,
    .generation = ++self->n_generations,
    .process = sequence->process,
    .thread = sequence->thread,
  };
}

static void
read_defaults (TlPerfettoSequence *sequence, TlCursor defaults)
{
  sequence->default_clock = sequence->default_track = 0;
  sequence->extra_counters[0].count = sequence->extra_counters[1].count = 0;

  for (TlProtoField outer; tl_proto_next (&defaults, &outer);)
    {
      if (outer.number == DEFAULTS_CLOCK)
        sequence->default_clock = outer.value;

      for (TlProtoField field; outer.number == DEFAULTS_EVENT && tl_proto_next (&outer.bytes, &field);)
        if (field.number == EVENT_DEFAULTS_TRACK)
          sequence->default_track = field.value;
        else if (field.number == EVENT_DEFAULTS_COUNTERS || field.number == EVENT_DEFAULTS_DOUBLE_COUNTERS)
          tl_extra_counters_append (&sequence->extra_counters[field.number == EVENT_DEFAULTS_DOUBLE_COUNTERS],
                                    field.bytes);
    }
}

static void
read_interned (TlTrace *trace, TlPerfettoSequence *sequence, TlCursor interned)
{
  for (TlProtoField entry; tl_proto_next (&interned, &entry);)
    if (entry.number <= TL_INTERNED_ANNOTATION_NAME || entry.number == TL_INTERNED_STRING)
      {
        TlProtoField fields[N_INTERNED_FIELDS];

        tl_proto_read (entry.bytes, fields, N_INTERNED_FIELDS);
        tl_id_map_insert (&sequence->interned, make_interned_key (entry.number, fields[INTERNED_ID].value),
                          tl_trace_add_text_span (trace, fields[INTERNED_TEXT].bytes));
      }
}

/* Decompresses some more of @input into the free end of @out. Returns the size, or -1 at damage or the end.
 */
static gssize
inflate_step (GConverter *zlib, ZSTD_DStream *zstd, TlCursor *input, guint8 *out, gboolean *is_complete)
{
  ZSTD_inBuffer from = { input->at, tl_cursor_left (input) };
  ZSTD_outBuffer to = { out, INFLATION_STEP };
  gboolean has_failed;

  if (zlib != NULL)
    {
      GConverterResult result = g_converter_convert (zlib, from.src, from.size, out, to.size,
                                                     G_CONVERTER_INPUT_AT_END, &from.pos, &to.pos, NULL);

      has_failed = result == G_CONVERTER_ERROR;
      *is_complete = result == G_CONVERTER_FINISHED;
    }
  else
    {
      gsize result = ZSTD_decompressStream (zstd, &to, &from);

      has_failed = ZSTD_isError (result);
      *is_complete = result == 0 && from.pos == from.size;
    }

  tl_cursor_take (input, from.pos);
  return has_failed || from.pos + to.pos == 0 ? -1 : (gssize) to.pos;
}

static void
read_compressed (Reader *self, TlProtoField content)
{
  g_autoptr (GZlibDecompressor) zlib =
      content.number == PACKET_DEFLATED ? g_zlib_decompressor_new (G_ZLIB_COMPRESSOR_FORMAT_ZLIB) : NULL;
  ZSTD_DStream *zstd = zlib == NULL ? ZSTD_createDStream () : NULL;
  g_autoptr (GByteArray) inflated = g_byte_array_new ();
  gboolean is_complete = FALSE, is_excessive = FALSE;
  TlCursor packets;

  for (gssize size = 0; size >= 0 && !is_complete && !is_excessive;)
    {
      guint before = inflated->len;

      g_byte_array_set_size (inflated, before + INFLATION_STEP);
      size = inflate_step ((GConverter *) zlib, zstd, &content.bytes, inflated->data + before, &is_complete);
      g_byte_array_set_size (inflated, before + MAX (size, 0));
      self->n_inflated += MAX (size, 0);
      is_excessive = inflated->len > TL_FEED_LIMIT
                     || tl_inflation_is_excessive (self->feed.n_read, self->n_inflated, TL_MAX_RATIO);
    }
  ZSTD_freeDStream (zstd);

  self->is_inflating = TRUE;
  packets = tl_cursor (inflated->data, inflated->len);
  for (TlProtoField field; tl_proto_next (&packets, &field);)
    read_packet (self, field.bytes);
  self->is_inflating = FALSE;

  if (is_excessive || !is_complete || packets.failed)
    tl_trace_report (self->perfetto.trace, is_excessive ? &tl_excessive_inflation : &tl_perfetto_bad_packet);
}

static inline gboolean
parse_packet (TlCursor bytes, Packet *packet)
{
  *packet = (Packet){ 0 };
  for (TlProtoField field; tl_proto_next (&bytes, &field);)
    switch (field.number)
      {
      case PACKET_TIME:
        packet->time = field.value;
        packet->has_time = TRUE;
        break;
      case PACKET_SEQUENCE:
        packet->sequence = field.value;
        break;
      case PACKET_FLAGS:
        packet->flags |= field.value;
        break;
      case PACKET_STATE_CLEARED:
        packet->flags |= field.value != 0 ? FLAG_STATE_CLEARED : 0;
        break;
      case PACKET_AFTER_LOSS:
        packet->is_after_loss = field.value != 0;
        break;
      case PACKET_CLOCK:
        packet->clock = field.value;
        break;
      case PACKET_INTERNED:
        packet->interned = field.bytes;
        break;
      case PACKET_DEFAULTS:
        packet->defaults = field.bytes;
        break;
      default:
        if (field.type == TL_WIRE_BYTES)
          packet->content = field;
        break;
      }

  return !bytes.failed;
}

/* Returns what to count the packet as, or NULL. */
static const char *
read_content (Reader *self, TlPerfettoSequence *sequence, TlProtoField content, TlTime time)
{
  TlPerfetto *perfetto = &self->perfetto;

  switch (content.number)
    {
    case 0:
      return "State of a sequence";
    case PACKET_EVENT:
      return tl_perfetto_read_event (perfetto, sequence, time, content.bytes);
    case PACKET_FTRACE:
      tl_perfetto_read_ftrace (perfetto, content.bytes);
      return NULL;
    case PACKET_TRACK:
      tl_perfetto_read_track (perfetto, sequence, content.bytes);
      return "track_descriptor";
    case PACKET_THREAD:
      tl_perfetto_read_thread (perfetto, sequence, content.bytes);
      return "thread_descriptor";
    case PACKET_PROCESS_TREE:
      tl_perfetto_read_process_tree (perfetto, content.bytes);
      return "process_tree";
    case PACKET_CLOCKS:
      tl_perfetto_read_snapshot (perfetto, sequence->id, content.bytes);
      return "clock_snapshot";
    case PACKET_DEFLATED:
    case PACKET_ZSTD:
      if (self->is_inflating)
        tl_trace_report (perfetto->trace, &tl_perfetto_bad_packet);
      else
        read_compressed (self, content);
      return NULL;
    default:
      self->n_unread[MIN (content.number, N_PACKET_FIELDS - 1)]++;
      return NULL;
    }
}

static void
read_packet (Reader *self, TlCursor bytes)
{
  TlTrace *trace = self->perfetto.trace;
  TlPerfettoSequence *sequence;
  TlTime time = TL_TIME_OPEN;
  const char *kind;
  Packet packet;

  if (G_UNLIKELY (!parse_packet (bytes, &packet)))
    {
      tl_trace_report (trace, &tl_perfetto_bad_packet);
      return;
    }

  sequence = get_sequence (self, packet.sequence);
  if (packet.flags & FLAG_STATE_CLEARED)
    clear_state (self, sequence);
  else if (packet.is_after_loss)
    sequence->is_valid = FALSE;
  if (packet.defaults.at != NULL)
    read_defaults (sequence, packet.defaults);
  if (packet.interned.at != NULL)
    read_interned (trace, sequence, packet.interned);
  if (packet.flags & FLAG_NEEDS_STATE && !sequence->is_valid)
    {
      tl_trace_report (trace, &lost_state);
      return;
    }

  /* Any packet advances an incremental clock, except the snapshot that sets the clock. */
  if (packet.has_time && packet.content.number != PACKET_CLOCKS)
    time = tl_perfetto_convert_time (&self->perfetto, sequence->id,
                                     packet.clock != 0 ? packet.clock : sequence->default_clock, packet.time);
  if ((kind = read_content (self, sequence, packet.content, time)) != NULL)
    tl_intervals_count (self->perfetto.intervals, kind, 1);
}

static void
count_unread (Reader *self)
{
  TlTrace *trace = self->perfetto.trace;

  trace->diagnostics.position = 0;
  for (guint number = 0; number < N_PACKET_FIELDS; number++)
    if (self->n_unread[number] > 0)
      {
        const char *name = number < G_N_ELEMENTS (unread_names) ? unread_names[number] : NULL;

        tl_intervals_count_skipped (
            self->perfetto.intervals,
            name != NULL ? name
                         : tl_trace_take_text (trace, g_strdup_printf ("Packet with field %u", number)),
            self->n_unread[number]);
        tl_diagnostics_add (&trace->diagnostics, &unread, self->n_unread[number]);
      }
}

static gboolean
read_file (TlReading *reading, TlIntervals *intervals, GError **error)
{
  g_autofree Reader *self = g_new0 (Reader, 1);
  TlPerfetto *perfetto = &self->perfetto;
  gboolean is_read;

  self->feed = tl_feed_make (reading);
  self->sequences = TL_VECTOR_INIT (TlPerfettoSequence);
  perfetto->trace = reading->trace;
  perfetto->intervals = intervals;
  tl_packer_init (&perfetto->packer, reading->trace);
  tl_pool_init (&perfetto->keys);
  tl_perfetto_clocks_init (&perfetto->clocks);
  tl_perfetto_tracks_init (perfetto);

  for (TlProtoField field; tl_feed_take_field (&self->feed, &field);)
    {
      if (G_LIKELY (field.number == TRACE_PACKET && field.type == TL_WIRE_BYTES))
        read_packet (self, field.bytes);
      else
        tl_trace_report (reading->trace, &tl_perfetto_bad_packet);
      tl_reading_offer_snapshot (reading);
    }

  count_unread (self);
  tl_perfetto_tracks_finish (perfetto, reading->has_several);
  tl_v8_profiles_finish (&perfetto->profiles, intervals);
  is_read = tl_feed_finish (&self->feed, error);

  for (guint32 i = 0; i < self->sequences.len; i++)
    tl_id_map_clear (&tl_vector_row (&self->sequences, TlPerfettoSequence, i)->interned);
  tl_vector_clear (&self->sequences);
  tl_id_map_clear (&self->sequences_by_id);
  tl_feed_clear (&self->feed);
  tl_perfetto_clocks_clear (&perfetto->clocks);
  tl_id_map_clear (&perfetto->labels);
  tl_pool_clear (&perfetto->keys);
  return is_read;
}

static gboolean
read_perfetto (TlReading *reading, GError **error)
{
  return tl_intervals_read_files (
      reading, read_file,
      _ ("it is a Perfetto trace, but has no track events, context switches or atrace markers"), error);
}

/* Whether a packet starts well although it is longer than the head. Text has no such length. */
static gboolean
starts_long_packet (TlCursor head)
{
  TlProtoField field = { 0 };

  if (tl_cursor_u8 (&head) != '\n' || tl_cursor_leb (&head) < TL_READER_HEAD_SIZE / 2)
    return FALSE;

  while (tl_proto_next (&head, &field))
    continue;
  return field.type == TL_WIRE_BYTES && field.number > 0 && field.number < N_PACKET_FIELDS
         && field.value >= TL_READER_HEAD_SIZE / 4;
}

/* Other protobuf files start with the same field, such as pprof's profiles and the xplane.pb of JAX. */
static gboolean
has_types_of_packet (TlCursor packet)
{
  for (TlProtoField field; tl_proto_next (&packet, &field);)
    if (field.number <= PACKET_USER
        && field.type != (field.number == PACKET_USER ? TL_WIRE_VARINT : TL_WIRE_BYTES))
      return FALSE;
  return TRUE;
}

/* There is no magic number, and the first byte is a line break. */
static gboolean
recognise (TlCursor head)
{
  gboolean has_content = FALSE;

  for (guint i = 0; i < N_PACKETS_TO_RECOGNISE && tl_cursor_more (&head); i++)
    {
      TlCursor start = head;
      TlProtoField field;
      Packet packet;

      if (tl_cursor_peek (head) != '\n')
        return FALSE;
      if (!tl_proto_next (&head, &field))
        return has_content || starts_long_packet (start);
      if (!parse_packet (field.bytes, &packet) || !has_types_of_packet (field.bytes))
        return FALSE;
      has_content |= packet.sequence != 0
                     || (tl_proto_has (&packet.content)
                         && (packet.content.number == PACKET_DEFLATED || packet.content.number == PACKET_ZSTD
                             || tl_proto_read (packet.content.bytes, NULL, 0)));
    }

  return has_content;
}

const TlReader tl_perfetto_reader = { .name = "perfetto",
                                      .recognise = recognise,
                                      .yields_in_folder = TRUE,
                                      .read = read_perfetto,
                                      .joins = tl_reader_joins_all };
