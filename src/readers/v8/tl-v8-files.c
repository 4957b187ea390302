/* Where V8's profiles are found: alone in a .cpuprofile, or in chunks among the events of a trace. */

#include "config.h"

#include <glib/gi18n.h>

#include "readers/json/tl-json.h"
#include "readers/tl-feed.h"
#include "readers/v8/tl-v8-profile.h"

#define MAX_RANK 7

typedef struct
{
  TlV8Profile *profile;
  TlStage thread;
  TlRange span;
} Entry;

TlV8Profile *
tl_v8_profiles_get (TlV8Profiles *self, TlTrace *trace, guint64 process, guint64 id, TlStage thread)
{
  guint32 number;
  Entry *entry;

  if (self->code.trace == NULL)
    {
      tl_named_code_init (&self->code, trace);
      tl_pool_init (&self->keys);
      self->entries = TL_VECTOR_INIT (Entry);
      trace->source->has_secondary_samples = TRUE;
    }

  number = tl_pool_add (&self->keys, (guint64[]){ process, id }, 2 * sizeof (guint64));
  if (number > self->entries.len)
    tl_vector_add (&self->entries, Entry)->profile = tl_v8_profile_new (&self->code);

  entry = tl_vector_at (&self->entries, number - 1);
  entry->thread = thread != 0 ? thread : entry->thread;
  return entry->profile;
}

/* Two profilers can watch one thread, as with node --cpu-prof inside a trace. Adding them up would double its
 * time. @latest has the number of the last entry of each thread and rank. */
static guint
find_rank (const TlV8Profiles *self, const TlIdMap *latest, const Entry *entry)
{
  for (guint rank = 0; rank < MAX_RANK; rank++)
    {
      const Entry *other = tl_vector_find (&self->entries, latest, (guint64) entry->thread << 32 | rank);

      if (other == NULL || other->span.to <= entry->span.from || other->span.from >= entry->span.to)
        return rank;
    }
  return MAX_RANK;
}

void
tl_v8_profiles_finish (TlV8Profiles *self, TlIntervals *intervals)
{
  g_auto (TlIdMap) latest = { 0 };

  for (guint32 i = 0; i < self->entries.len; i++)
    {
      Entry *entry = tl_vector_at (&self->entries, i);
      guint rank;

      entry->span = tl_v8_profile_get_span (entry->profile);
      rank = find_rank (self, &latest, entry);
      tl_id_map_insert (&latest, (guint64) entry->thread << 32 | rank, i + 1);
      tl_v8_profile_add_samples (entry->profile, intervals, entry->thread, rank);
      tl_v8_profile_free (entry->profile);
    }

  tl_vector_clear (&self->entries);
  tl_pool_clear (&self->keys);
  tl_named_code_clear (&self->code);
}

static gboolean
read_file (TlReading *reading, TlIntervals *intervals, GError **error)
{
  TlStage thread = tl_intervals_get_thread (intervals, TL_UNKNOWN_ID, 0);
  g_auto (TlFeed) feed = tl_feed_make (reading);
  g_auto (TlNamedCode) code;
  g_autoptr (TlV8Profile) profile = tl_v8_profile_new (&code);

  tl_named_code_init (&code, reading->trace);
  tl_intervals_edit_thread (intervals, thread)->name = tl_trace_intern (reading->trace, "JavaScript");

  tl_v8_profile_begin (profile, "");
  while (tl_feed_need (&feed, 1)
         && tl_v8_profile_parse (profile, tl_cursor_split (&feed.unread, tl_cursor_left (&feed.unread))))
    continue;
  tl_v8_profile_end (profile);

  tl_v8_profile_add_samples (profile, intervals, thread, 0);
  return tl_feed_finish (&feed, error);
}

static gboolean
read_cpuprofile (TlReading *reading, GError **error)
{
  if (!tl_intervals_read_files (reading, read_file, _ ("it is a profile without samples"), error))
    return FALSE;

  tl_trace_get_event_count (reading->trace, "Sample")->count = reading->trace->samples.len;
  return TRUE;
}

/* A trace that has a profile inside starts with other keys. */
static gboolean
recognise (TlCursor head)
{
  static const char *const first_keys[] = { "\"nodes\"",  "\"head\"",    "\"startTime\"", "\"endTime\"",
                                            "\"typeId\"", "\"samples\"", "\"timeDeltas\"" };

  tl_json_skip_blanks (&head);
  if (!tl_cursor_skip (&head, "{") || tl_cursor_contains (head, "\"traceEvents\"")
      || tl_cursor_contains (head, "\"selfSize\""))
    return FALSE;

  tl_json_skip_blanks (&head);
  for (gsize i = 0; i < G_N_ELEMENTS (first_keys); i++)
    if (tl_cursor_starts_with (head, first_keys[i]))
      return tl_cursor_contains (head, "\"functionName\"");
  return FALSE;
}

const TlReader tl_cpuprofile_reader = {
  .name = "cpuprofile", .recognise = recognise, .yields_in_folder = TRUE, .read = read_cpuprofile
};
