/* The three containers of a recording: a file with a table of sections, a folder of such, and a pipe. */

#include "readers/perf/tl-perf.h"

#include <glib/gi18n.h>

#include "base/system/tl-pages.h"
#include "readers/perf/tl-perf-features.h"
#include "readers/perf/tl-perf-records.h"

#define MAGIC "PERFILE2"
#define PIPE_HEADER_SIZE 16
#define FILE_HEADER_SIZE 104
#define SECTION_SIZE 16
#define LONGEST_ID_LIST (1 << 20)

static const TlAnomaly no_size = { "unfinished-recording", TL_SEVERITY_DAMAGE,
                                   N_ ("The recording was killed before it had finished, so it lacks its "
                                       "build ids and perhaps its last samples") };
static const TlAnomaly bad_feature = {
  "damaged-feature", TL_SEVERITY_DAMAGE,
  N_ ("Sections that describe the recording, such as its build ids, are missing or damaged")
};

typedef struct
{
  guint64 offset;
  guint64 size;
} Section;

static Section
read_section (TlCursor *bytes)
{
  Section section = { tl_cursor_u64 (bytes) };

  section.size = tl_cursor_u64 (bytes);
  return section;
}

static gboolean
seek (TlReading *reading, guint64 offset)
{
  return offset <= G_MAXINT64
         && g_seekable_seek (G_SEEKABLE (reading->stream), (goffset) offset, G_SEEK_SET, NULL, NULL);
}

/* The result has failed if the file is too short, and lasts as long as @feed. */
static TlCursor
load (TlReading *reading, TlFeed *feed, Section section)
{
  tl_feed_clear (feed);
  *feed = tl_feed_make (reading);
  if (seek (reading, section.offset))
    tl_feed_need (feed, section.size);
  return tl_cursor_slice (feed->unread, 0, section.size);
}

static void
read_events (TlPerfRecords *records, TlReading *reading, Section section, guint64 stride)
{
  g_auto (TlFeed) entry_feed = { 0 };
  g_auto (TlFeed) id_feed = { 0 };
  TlCursor entries = load (reading, &entry_feed, section);

  while (stride >= PERF_ATTR_SIZE_VER0 + SECTION_SIZE && tl_cursor_left (&entries) >= stride)
    {
      TlCursor attributes = tl_cursor_split (&entries, stride - SECTION_SIZE);
      Section ids = read_section (&entries);

      ids.size = records->events.events.len < TL_PERF_MAX_EVENTS ? MIN (ids.size, LONGEST_ID_LIST) : 0;
      tl_perf_events_add (&records->events, attributes, load (reading, &id_feed, ids));
    }
}

static gboolean
has_feature (TlCursor bitmap, guint feature)
{
  return (tl_cursor_peek (tl_cursor_from (bitmap, feature / 8)) & 1 << feature % 8) != 0;
}

static void
read_features (TlPerfRecords *records, TlReading *reading, guint64 offset, TlCursor bitmap)
{
  g_auto (TlFeed) feed = { 0 };

  for (guint feature = 0; feature < TL_PERF_N_FEATURES;
       offset += has_feature (bitmap, feature++) ? SECTION_SIZE : 0)
    if (has_feature (bitmap, feature) && tl_perf_feature_is_known (feature))
      {
        TlCursor entry = load (reading, &feed, (Section){ offset, SECTION_SIZE });
        TlCursor content = load (reading, &feed, read_section (&entry));

        if (entry.failed || content.failed
            || !tl_perf_feature_read (feature, content, &records->events, &records->system))
          tl_trace_report (reading->trace, &bad_feature);
      }
}

/* perf record --threads puts bare records in data.0, data.1 and so on. */
static gboolean
read_siblings (TlPerfRecords *records, TlReading *reading, GError **error)
{
  g_autoptr (GFile) folder = reading->file != NULL ? g_file_get_parent (reading->file) : NULL;

  for (guint i = 0; folder != NULL; i++)
    {
      g_autofree char *name = g_strdup_printf ("data.%u", i);
      g_autoptr (GFile) file = g_file_get_child (folder, name);
      g_autoptr (GFileInputStream) stream =
          g_file_query_file_type (file, G_FILE_QUERY_INFO_NONE, NULL) == G_FILE_TYPE_REGULAR
              ? g_file_read (file, NULL, NULL)
              : NULL;

      if (stream == NULL)
        return i > 0
               || tl_reading_refuse (
                   error,
                   _ ("its samples are in the files data.0, data.1 and so on, which are not beside it"));
      if (!tl_perf_records_read (
              records, &(TlReading){ G_INPUT_STREAM (stream), reading->cancellable, reading->trace },
              G_MAXUINT64, error))
        return FALSE;
    }
  return TRUE;
}

static gboolean
read_file (TlReading *reading, GError **error)
{
  g_auto (TlPerfRecords) records;
  g_auto (TlFeed) feed = { 0 };
  TlCursor header = load (reading, &feed, (Section){ 0, FILE_HEADER_SIZE });
  Section events, data;
  guint64 stride;

  tl_perf_records_init (&records, reading->trace);
  if (header.failed)
    return tl_reading_refuse (error, _ ("it is cut short inside its header"));
  if (!tl_cursor_skip (&header, MAGIC))
    return tl_reading_refuse (
        error, _ ("it is from a big-endian machine or from Linux 3.3 or older, which are not supported"));
  tl_cursor_u64 (&header);
  stride = tl_cursor_u64 (&header);
  events = read_section (&header);
  data = read_section (&header);
  read_section (&header);

  read_events (&records, reading, events, stride);
  records.holds_all = has_feature (header, TL_PERF_FEATURE_FOLDER);
  if (data.size != 0)
    read_features (&records, reading, data.offset + data.size, header);
  else
    tl_trace_report (reading->trace, &no_size);
  return (!seek (reading, data.offset)
          || tl_perf_records_read (&records, reading, data.size != 0 ? data.size : G_MAXUINT64, error))
         && (!records.holds_all || read_siblings (&records, reading, error))
         && tl_perf_records_finish (&records, error);
}

static gboolean
read_pipe (TlReading *reading, GError **error)
{
  g_auto (TlPerfRecords) records;

  tl_perf_records_init (&records, reading->trace);
  g_input_stream_skip (reading->stream, PIPE_HEADER_SIZE, NULL, NULL);
  return tl_perf_records_read (&records, reading, G_MAXUINT64, error)
         && tl_perf_records_finish (&records, error);
}

static gboolean
recognise_pipe (TlCursor head)
{
  return tl_cursor_skip (&head, MAGIC) && tl_cursor_u64 (&head) == PIPE_HEADER_SIZE;
}

static gboolean
recognise_file (TlCursor head)
{
  return !recognise_pipe (head)
         && (tl_cursor_starts_with (head, MAGIC) || tl_cursor_starts_with (head, "2ELIFREP")
             || tl_cursor_starts_with (head, "PERFFILE"));
}

const TlReader tl_perf_file_reader = {
  .name = "perf", .recognise = recognise_file, .read = read_file, .needs_file = TRUE
};
const TlReader tl_perf_pipe_reader = { .name = "perf", .recognise = recognise_pipe, .read = read_pipe };
