/* Processes, threads, and the tree of tracks that events name by their uuids. */

#include "config.h"

#include <glib/gi18n.h>

#include "base/text/tl-text.h"
#include "readers/perfetto/tl-perfetto-private.h"
#include "readers/tl-feed.h"

#define MAX_ANCESTORS 64

/* Past this many named tracks, those of one name share a row of the timeline. */
#define MAX_NESTED_TRACKS 1000

enum
{
  TRACK_UUID = 1,
  TRACK_NAME,
  TRACK_PROCESS,
  TRACK_THREAD,
  TRACK_PARENT,
  TRACK_COUNTER = 8,
  TRACK_STATIC_NAME = 10,
  TRACK_ATRACE_NAME = 13,
  N_TRACK_FIELDS
};

enum
{
  PROCESS_ID = 1,
  PROCESS_COMMAND,
  PROCESS_NAME = 6
};
enum
{
  THREAD_PROCESS = 1,
  THREAD_ID,
  THREAD_NAME = 5,
  THREAD_REFERENCE_TIME,
  N_THREAD_FIELDS
};
enum
{
  COUNTER_TYPE = 1,
  COUNTER_MULTIPLIER = 4,
  COUNTER_IS_INCREMENTAL,
  N_COUNTER_FIELDS
};
enum
{
  COUNTER_TYPE_THREAD_TIME = 1,
  COUNTER_TYPE_INSTRUCTIONS
};
enum
{
  TREE_PROCESS = 1,
  TREE_THREAD
};
enum
{
  TREE_PROCESS_ID = 1,
  TREE_PROCESS_PARENT,
  TREE_PROCESS_COMMAND
};
enum
{
  TREE_THREAD_ID = 1,
  TREE_THREAD_NAME,
  TREE_THREAD_PROCESS,
  N_TREE_THREAD_FIELDS
};

/* The kernel's events know a thread by its id alone. One that has no events gets no stage. */
typedef struct
{
  guint64 process;
  const char *name;
  TlStage stage;
} Thread;

typedef struct
{
  guint64 uuid, parent;
  const char *name;
  guint64 process, thread; /* these two may be TL_UNKNOWN_ID, until the track is settled */
  gboolean is_described, is_thread, is_settled, has_early_steps;

  TlStage stage;
  guint32 key;
  TlPerfettoRocmSlice rocm_slice;

  const char *counter;
  double multiplier, sum;
  gboolean is_incremental;
  guint32 generation; /* of the sequence that `sum` is from */
} Track;

typedef struct
{
  const char *name, *staged_name;
  guint64 process;
  TlStage thread;
} Counter;

void
tl_perfetto_tracks_init (TlPerfetto *self)
{
  self->threads = TL_VECTOR_INIT (Thread);
  self->tracks = TL_VECTOR_INIT (Track);
  self->counters = TL_VECTOR_INIT (Counter);
  self->early_steps = TL_VECTOR_INIT (TlPerfettoStep);
}

static Thread *
learn_thread (TlPerfetto *self, guint64 process, guint64 id)
{
  gboolean is_new;
  Thread *thread = tl_vector_find_or_add (&self->threads, &self->threads_by_id, id, &is_new);

  if (is_new || (thread->process == TL_UNKNOWN_ID && process != TL_UNKNOWN_ID))
    {
      thread->process = process;
      tl_intervals_move_thread (self->intervals, thread->stage, process);
    }
  return thread;
}

/* Processes in sandboxes may each have a thread with the same id. */
TlStage
tl_perfetto_get_thread (TlPerfetto *self, guint64 process, guint64 id)
{
  Thread *thread = learn_thread (self, process, id);

  if (process != TL_UNKNOWN_ID && process != thread->process)
    return tl_intervals_get_thread (self->intervals, process, id);

  if (G_UNLIKELY (thread->stage == 0))
    {
      thread->stage = tl_intervals_get_thread (self->intervals, thread->process, id);
      tl_perfetto_name_thread (self, thread->stage, tl_cursor_for_text (thread->name));
    }
  return thread->stage;
}

void
tl_perfetto_suggest_process (TlPerfetto *self, guint64 process, guint64 thread)
{
  learn_thread (self, process, thread);
}

void
tl_perfetto_name_thread (TlPerfetto *self, TlStage stage, TlCursor name)
{
  TlThread *thread = tl_intervals_edit_thread (self->intervals, stage);

  if (thread != NULL && tl_cursor_more (&name) && !tl_cursor_is (name, thread->name))
    thread->name = tl_trace_intern_span (self->trace, name);
}

/* Reads a message that has a process's id as its first field. A field number of 0 stands for one that it
 * lacks. */
static guint64
read_process (TlPerfetto *self, TlCursor message, guint64 command_field, guint64 name_field,
              guint64 parent_field)
{
  g_autoptr (GString) command = g_string_new (NULL);
  const char *name = NULL, *program = NULL;
  guint64 id = 0, parent = TL_UNKNOWN_ID;
  TlProcess *process;

  for (TlProtoField field; tl_proto_next (&message, &field);)
    if (field.number == PROCESS_ID)
      id = field.value;
    else if (field.number == parent_field)
      parent = field.value;
    else if (field.number == name_field && field.value > 0)
      name = tl_trace_intern_span (self->trace, field.bytes);
    else if (field.number == command_field && field.value > 0)
      {
        const char *argument = tl_trace_intern_span (self->trace, field.bytes);

        program = program != NULL ? program : argument;
        tl_command_append_argument (command, argument);
      }

  process = tl_intervals_edit_process (self->intervals, id);
  if (name == NULL && program != NULL && (process->name == NULL || name_field == 0))
    name = *program == '/' ? tl_text_get_basename (program) : program;
  if (name != NULL)
    tl_intervals_name_process (self->intervals, id, name);
  if (command->len > 0)
    process->command = tl_trace_intern (self->trace, command->str);
  if (parent != TL_UNKNOWN_ID)
    process->parent_id = parent;
  return id;
}

/* The tree knows better than an atrace marker, whose process id may be that of a namespace. */
static void
place_thread (TlPerfetto *self, guint64 process, guint64 id, const char *name)
{
  Thread *thread = learn_thread (self, process, id);

  thread->process = process;
  thread->name = name != NULL ? name : thread->name;
  tl_intervals_move_thread (self->intervals, thread->stage, process);
  tl_perfetto_name_thread (self, thread->stage, tl_cursor_for_text (name));
}

void
tl_perfetto_read_process_tree (TlPerfetto *self, TlCursor tree)
{
  for (TlProtoField entry; tl_proto_next (&tree, &entry);)
    if (entry.number == TREE_PROCESS)
      {
        guint64 id = read_process (self, entry.bytes, TREE_PROCESS_COMMAND, 0, TREE_PROCESS_PARENT);

        place_thread (self, id, id, NULL);
      }
    else if (entry.number == TREE_THREAD)
      {
        TlProtoField fields[N_TREE_THREAD_FIELDS];

        tl_proto_read (entry.bytes, fields, N_TREE_THREAD_FIELDS);
        place_thread (self, fields[TREE_THREAD_PROCESS].value, fields[TREE_THREAD_ID].value,
                      fields[TREE_THREAD_NAME].value > 0
                          ? tl_trace_intern_span (self->trace, fields[TREE_THREAD_NAME].bytes)
                          : NULL);
      }
}

void
tl_perfetto_read_thread (TlPerfetto *self, TlPerfettoSequence *sequence, TlCursor descriptor)
{
  TlProtoField fields[N_THREAD_FIELDS];

  tl_proto_read (descriptor, fields, N_THREAD_FIELDS);
  sequence->process = fields[THREAD_PROCESS].value;
  sequence->thread = fields[THREAD_ID].value;
  if (tl_proto_has (&fields[THREAD_REFERENCE_TIME]))
    sequence->legacy_time = (TlTime) (fields[THREAD_REFERENCE_TIME].value * 1000);
  tl_perfetto_name_thread (self, tl_perfetto_get_thread (self, sequence->process, sequence->thread),
                           fields[THREAD_NAME].bytes);
}

guint32
tl_perfetto_get_track (TlPerfetto *self, guint64 uuid)
{
  guint32 number = tl_id_map_lookup (&self->tracks_by_uuid, uuid);

  if (G_LIKELY (number != 0))
    return number - 1;

  *tl_vector_add (&self->tracks, Track) = (Track){ uuid, .process = TL_UNKNOWN_ID, .thread = TL_UNKNOWN_ID,
                                                   .multiplier = 1, .is_described = uuid == 0 };
  tl_id_map_insert (&self->tracks_by_uuid, uuid, self->tracks.len);
  return self->tracks.len - 1;
}

/* Such a track has no uuid in the file, so it gets one that is unlikely there. */
guint32
tl_perfetto_get_thread_track (TlPerfetto *self, guint64 process, guint64 thread)
{
  guint32 row =
      tl_perfetto_get_track (self, tl_hash_bytes ((guint64[]){ process, thread }, 2 * sizeof (guint64)));
  Track *track = tl_vector_at (&self->tracks, row);

  track->is_described = track->is_thread = TRUE;
  track->process = process;
  track->thread = thread;
  return row;
}

static void
read_counter (Track *track, TlCursor descriptor)
{
  TlProtoField fields[N_COUNTER_FIELDS];

  tl_proto_read (descriptor, fields, N_COUNTER_FIELDS);
  track->is_incremental = fields[COUNTER_IS_INCREMENTAL].value != 0;
  track->multiplier =
      fields[COUNTER_MULTIPLIER].value != 0 ? (double) (gint64) fields[COUNTER_MULTIPLIER].value : 1;
  if (track->name == NULL && fields[COUNTER_TYPE].value == COUNTER_TYPE_THREAD_TIME)
    track->name = "thread_time";
  else if (track->name == NULL && fields[COUNTER_TYPE].value == COUNTER_TYPE_INSTRUCTIONS)
    track->name = "thread_instruction_count";
}

/* A track may be described again with less, so nothing is forgotten. */
void
tl_perfetto_read_track (TlPerfetto *self, TlPerfettoSequence *sequence, TlCursor descriptor)
{
  static const guint names[] = { TRACK_ATRACE_NAME, TRACK_STATIC_NAME, TRACK_NAME };
  TlProtoField fields[N_TRACK_FIELDS];
  Track *track;

  if (!tl_proto_read (descriptor, fields, N_TRACK_FIELDS))
    tl_trace_report (self->trace, &tl_perfetto_bad_packet);

  track = tl_vector_at (&self->tracks, tl_perfetto_get_track (self, fields[TRACK_UUID].value));
  track->is_described = TRUE;
  for (gsize i = 0; i < G_N_ELEMENTS (names); i++)
    if (fields[names[i]].value > 0)
      track->name = tl_trace_intern_span (self->trace, fields[names[i]].bytes);

  if (tl_proto_has (&fields[TRACK_PARENT]))
    track->parent = fields[TRACK_PARENT].value;
  if (tl_proto_has (&fields[TRACK_COUNTER]))
    read_counter (track, fields[TRACK_COUNTER].bytes);
  if (tl_proto_has (&fields[TRACK_PROCESS]))
    track->process = read_process (self, fields[TRACK_PROCESS].bytes, PROCESS_COMMAND, PROCESS_NAME, 0);
  if (tl_proto_has (&fields[TRACK_THREAD]))
    {
      tl_perfetto_read_thread (self, sequence, fields[TRACK_THREAD].bytes);
      track->is_thread = TRUE;
      track->process = sequence->process;
      track->thread = sequence->thread;
    }
}

/* rocprofv3 describes any thread but the first as a plain track called "THREAD 1 (tid)". */
static void
recognise_rocm_thread (TlPerfetto *self, Track *track)
{
  TlCursor name = tl_cursor_for_text (track->name), id;

  if (track->is_thread || !tl_cursor_starts_with (name, "THREAD ") || !tl_cursor_skip_suffix (&name, ")")
      || !tl_cursor_split_last (&name, '(', &id) || tl_cursor_to_number (id, 0) == 0)
    return;

  track->is_thread = TRUE;
  track->thread = tl_cursor_to_number (id, 0);
  tl_perfetto_name_thread (self, tl_perfetto_get_thread (self, track->process, track->thread),
                           tl_cursor_for_text (track->name));
}

/* Finds the track's thread and process among its ancestors. Until @is_final, it waits for them to be
 * described. */
static gboolean
settle (TlPerfetto *self, Track *track, gboolean is_final)
{
  const Track *owner = track;

  for (guint i = 0;
       i < MAX_ANCESTORS && owner->is_described && owner->process == TL_UNKNOWN_ID && owner->parent != 0; i++)
    owner = tl_vector_at (&self->tracks, tl_perfetto_get_track (self, owner->parent));
  if (!owner->is_described && !is_final)
    return FALSE;

  track->process = owner->process;
  track->thread = owner->thread;
  track->is_settled = TRUE;
  recognise_rocm_thread (self, track);
  return TRUE;
}

/* The thread that a track lies below, or else the first thread of its process. */
static TlStage
get_owner (TlPerfetto *self, const Track *track)
{
  if (track->thread != TL_UNKNOWN_ID)
    return tl_perfetto_get_thread (self, track->process, track->thread);
  return tl_perfetto_get_thread (self, track->process, track->process != TL_UNKNOWN_ID ? track->process : 0);
}

static TlStage
get_stage (TlPerfetto *self, Track *track, guint32 row)
{
  if (G_LIKELY (track->stage != 0))
    return track->stage;

  if (track->is_thread)
    track->stage = get_owner (self, track);
  else if (track->name != NULL && self->n_nested_tracks++ < MAX_NESTED_TRACKS)
    track->stage = tl_intervals_get_nested_track (self->intervals, track->process, track->uuid, track->name);
  else
    {
      track->stage = tl_intervals_get_async_track (self->intervals, track->process,
                                                   track->name != NULL ? track->name : "Async");
      track->key = tl_pool_add (&self->keys, &row, sizeof row);
    }
  return track->stage;
}

const char *
tl_perfetto_get_counter (TlPerfetto *self, const char *name, guint64 process, TlStage thread)
{
  guint32 key =
      tl_pool_add (&self->keys, (guint64[]){ (guintptr) name, process, thread }, 3 * sizeof (guint64));
  Counter *counter = tl_vector_find_or_add (&self->counters, &self->counters_by_key, key, NULL);

  /* Counters are staged by the address of their name, and the pool's copy of the key has one of its own. */
  *counter = (Counter){ name, tl_pool_get (&self->keys, key), process, thread };
  return counter->staged_name;
}

static void
add_value (TlPerfetto *self, Track *track, const TlPerfettoStep *step)
{
  gboolean continues = track->is_incremental && track->generation == step->value.generation;

  if (G_UNLIKELY (track->counter == NULL))
    track->counter = tl_perfetto_get_counter (
        self, tl_trace_intern (self->trace, track->name != NULL ? track->name : "Counter"), track->process,
        track->thread != TL_UNKNOWN_ID ? get_owner (self, track) : 0);

  track->sum = (continues ? track->sum : 0) + step->value.number * track->multiplier;
  track->generation = step->value.generation;
  tl_intervals_add_value (self->intervals, track->counter, step->time, track->sum);
}

/* rocprofv3 writes each end directly after its begin. Any other slice stays a begin and an end. */
static void
end_rocm_slice (TlPerfetto *self, Track *track, guint32 row, const TlPerfettoStep *end)
{
  TlInterval slice = track->rocm_slice.interval;

  track->rocm_slice.is_open = FALSE;
  if (end == NULL)
    {
      tl_intervals_begin (self->intervals, get_stage (self, track, row), track->key, slice.start, slice.label,
                          slice.arguments);
      return;
    }

  slice.end = end->time;
  slice.arguments = tl_trace_join_arguments (self->trace, slice.arguments, end->arguments);
  if (tl_perfetto_is_gpu_op (self, slice.label))
    tl_perfetto_add_gpu_op (self, track->process, track->name, slice);
  else
    tl_perfetto_add_rocm_call (self, get_stage (self, track, row), slice);
}

static void
apply (TlPerfetto *self, Track *track, const TlPerfettoStep *step)
{
  TlStage stage;

  switch (step->kind)
    {
    case TL_STEP_BEGIN:
      if (track->rocm_slice.is_open)
        end_rocm_slice (self, track, step->track, NULL);
      if (step->arguments != 0 && tl_perfetto_is_rocm_slice (self, step->arguments))
        {
          track->rocm_slice =
              (TlPerfettoRocmSlice){ { step->time, .label = step->label, .arguments = step->arguments },
                                     TRUE };
          break;
        }
      stage = get_stage (self, track, step->track);
      tl_intervals_begin (self->intervals, stage, track->key, step->time, step->label, step->arguments);
      break;
    case TL_STEP_END:
      if (track->rocm_slice.is_open)
        {
          end_rocm_slice (self, track, step->track, step);
          break;
        }
      stage = get_stage (self, track, step->track);
      tl_intervals_end (self->intervals, stage, track->key, step->time, step->arguments);
      break;
    case TL_STEP_MARK:
      tl_intervals_add_mark (self->intervals, get_owner (self, track), step->time, step->text,
                             step->arguments);
      break;
    case TL_STEP_FLOW:
      /* rocprofv3's flows repeat what its correlation ids say. */
      if (!track->rocm_slice.is_open)
        tl_intervals_add_flow (self->intervals, get_stage (self, track, step->track), step->flow.id,
                               step->time, 0, step->flow.phase);
      break;
    case TL_STEP_VALUE:
      add_value (self, track, step);
      break;
    }
}

void
tl_perfetto_take_step (TlPerfetto *self, const TlPerfettoStep *step)
{
  Track *track = tl_vector_at (&self->tracks, step->track);

  if (G_UNLIKELY (!track->is_settled) && (track->has_early_steps || !settle (self, track, FALSE)))
    {
      track->has_early_steps = TRUE;
      *tl_vector_add (&self->early_steps, TlPerfettoStep) = *step;
    }
  else
    apply (self, track, step);
}

static char *
dup_long_name (TlPerfetto *self, const Counter *counter)
{
  const TlThread *thread = tl_intervals_edit_thread (self->intervals, counter->thread);

  if (thread != NULL)
    return g_strdup_printf ("%s (%s %" G_GUINT64_FORMAT ")", counter->name, thread->name, thread->id);
  if (counter->process != TL_UNKNOWN_ID)
    return g_strdup_printf ("%s (%" G_GUINT64_FORMAT ")", counter->name, counter->process);
  return g_strdup (counter->name);
}

/* A counter is named after its thread or process too, where another has its name. */
static void
name_counters (TlPerfetto *self, gboolean has_siblings)
{
  g_auto (TlIdMap) namesakes = { 0 };

  for (guint32 i = 0; i < self->counters.len; i++)
    {
      guintptr name = (guintptr) tl_vector_row (&self->counters, Counter, i)->name;

      tl_id_map_insert (&namesakes, name, tl_id_map_lookup (&namesakes, name) + 1);
    }

  for (guint32 i = 0; i < self->counters.len; i++)
    {
      const Counter *counter = tl_vector_at (&self->counters, i);
      gboolean is_unique = !has_siblings && tl_id_map_lookup (&namesakes, (guintptr) counter->name) == 1;

      tl_intervals_name_counter (self->intervals, counter->staged_name,
                                 is_unique ? counter->name
                                           : tl_trace_take_text (self->trace, dup_long_name (self, counter)));
    }
}

void
tl_perfetto_tracks_finish (TlPerfetto *self, gboolean has_siblings)
{
  for (guint32 i = 0; i < self->early_steps.len; i++)
    {
      const TlPerfettoStep *step = tl_vector_at (&self->early_steps, i);
      Track *track = tl_vector_at (&self->tracks, step->track);

      if (!track->is_settled)
        settle (self, track, TRUE);
      apply (self, track, step);
    }

  for (guint32 i = 0; i < self->tracks.len; i++)
    if (tl_vector_row (&self->tracks, Track, i)->rocm_slice.is_open)
      end_rocm_slice (self, tl_vector_at (&self->tracks, i), i, NULL);
  name_counters (self, has_siblings);

  tl_vector_clear (&self->threads);
  tl_vector_clear (&self->tracks);
  tl_vector_clear (&self->counters);
  tl_vector_clear (&self->early_steps);
  tl_id_map_clear (&self->threads_by_id);
  tl_id_map_clear (&self->tracks_by_uuid);
  tl_id_map_clear (&self->counters_by_key);
}
