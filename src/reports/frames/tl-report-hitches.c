/* The longest frames, and why one frame was long. */

#include <glib/gi18n.h>

#include "base/text/tl-error.h"
#include "base/text/tl-units.h"
#include "reports/frames/tl-frame-study.h"
#include "reports/tl-reports.h"

#define N_WORST 10

typedef struct
{
  guint32 index;
  TlFrameKind kind;
  TlFramePhase phase;
  const char *cause;
  gint64 excess;
  gint64 neighbours;
  const char *waiter;
  TlTime start;
  gint64 duration;
} Hitch;

static const char *const phase_names[] = { "start-up", "play", "shutdown" };
static const char *const role_names[] = { "work", "wait", "waiter" };

static TlCell
get_thread (gconstpointer item, TlRow *row)
{
  const TlTrackView *track = tl_snapshot_get_track (row->snapshot, ((const TlExcess *) item)->longest.track);

  return tl_cell_text (tl_snapshot_get_track_name (row->snapshot, track));
}

static TlCell
get_excess (gconstpointer item, TlRow *row)
{
  return tl_cell_int (((const TlExcess *) item)->self - ((const TlExcess *) item)->usual);
}

static const TlColumnSpec hitch_columns[] = {
  { "index", N_ ("Frame"), TL_UNIT_PLAIN, TL_MEMBER (Hitch, index) },
  { "start_ns", N_ ("Start"), TL_UNIT_TIME, TL_MEMBER (Hitch, start) },
  { "duration_ns", N_ ("Duration"), TL_UNIT_DURATION, TL_MEMBER (Hitch, duration) },
  { "phase", N_ ("Phase"), TL_UNIT_TEXT, TL_MEMBER (Hitch, phase), .names = phase_names },
  { "cause", N_ ("Cause"), TL_UNIT_TEXT, TL_COLUMN_NAME, TL_MEMBER (Hitch, cause) },
  { "excess_ns", N_ ("Excess"), TL_UNIT_DURATION, TL_MEMBER (Hitch, excess) },
  { "neighbours_ns", N_ ("Neighbours"), TL_UNIT_DURATION, TL_COLUMN_NONZERO, TL_MEMBER (Hitch, neighbours) },
  { "waiter", N_ ("Waiting In"), TL_UNIT_TEXT, TL_MEMBER (Hitch, waiter) },
  { NULL },
};

static const TlColumnSpec excess_columns[] = {
  { "name", N_ ("Timer"), TL_UNIT_TEXT, TL_COLUMN_NAME, TL_MEMBER (TlExcess, name) },
  { "thread", N_ ("Thread"), TL_UNIT_TEXT, .get = get_thread },
  { "excess_ns", N_ ("Excess"), TL_UNIT_DURATION, .get = get_excess },
  { "self_ns", N_ ("Self"), TL_UNIT_DURATION, TL_MEMBER (TlExcess, self) },
  { "median_ns", N_ ("Usually"), TL_UNIT_DURATION, TL_MEMBER (TlExcess, usual) },
  { "count", N_ ("Count"), TL_UNIT_COUNT, TL_MEMBER (TlExcess, count) },
  { "own_thread", N_ ("Own Thread"), TL_UNIT_BOOLEAN, TL_COLUMN_MINOR, TL_MEMBER (TlExcess, is_own) },
  { "role", N_ ("Role"), TL_UNIT_TEXT, TL_MEMBER (TlExcess, role), .names = role_names },
  { "parent", N_ ("Inside"), TL_UNIT_TEXT, TL_COLUMN_MINOR, TL_MEMBER (TlExcess, parent) },
  { NULL },
};

static TlSubject
get_hitch_subject (const TlTable *table, gconstpointer item)
{
  const Hitch *hitch = item;

  return tl_subject_for_frame (table->snapshot, hitch->kind, hitch->index);
}

static TlSubject
get_excess_subject (const TlTable *table, gconstpointer item)
{
  return tl_subject_for_longest (table->snapshot, ((const TlExcess *) item)->longest);
}

/* Lists the longest frames of play that start in the range, then those of start-up and shutdown. */
static GArray *
list_worst (const TlFrameStudy *study, guint n_wanted)
{
  GArray *frames = g_array_new (FALSE, FALSE, sizeof (guint32));
  guint n_in_play = 0;

  for (guint32 rank = study->phases.n_ranked; rank-- > 0 && n_in_play < n_wanted;)
    {
      guint32 frame = study->phases.ranking[rank].row;
      gboolean is_play = tl_phases_get (&study->phases, frame) == TL_PHASE_PLAY;

      if (tl_range_contains (study->run->when.range,
                             tl_snapshot_get_frame_span (study->run->snapshot, study->kind, frame).from))
        g_array_insert_val (frames, is_play ? n_in_play++ : frames->len, frame);
    }

  return frames;
}

static gboolean
collect_hitches (TlRun *run, GError **error)
{
  g_auto (TlFrameStudy) study = tl_frame_study_make (run, tl_snapshot_get_main_frame_kind (run->snapshot));
  g_autoptr (GArray) frames = list_worst (&study, N_WORST);
  gboolean has_waiters = FALSE;

  for (guint i = 0; i < frames->len; i++)
    {
      guint32 frame = g_array_index (frames, guint32, i);
      g_auto (TlExplanation) explanation = tl_frame_study_explain (&study, frame);
      TlExcess cause =
          explanation.causes->len > 0 ? g_array_index (explanation.causes, TlExcess, 0) : (TlExcess){ 0 };

      has_waiters |= cause.role == TL_CAUSE_WAIT;
      *tl_table_add (run->table, Hitch) =
          (Hitch){ .index = frame,
                   .kind = study.kind,
                   .phase = tl_phases_get (&study.phases, frame),
                   .cause = cause.name,
                   .excess = cause.name != NULL ? cause.self - cause.usual : TL_NO_VALUE,
                   .neighbours = explanation.neighbours,
                   .waiter = cause.role == TL_CAUSE_WAIT ? cause.parent : NULL,
                   .start = tl_snapshot_get_frame_span (run->snapshot, study.kind, frame).from,
                   .duration = explanation.duration };
    }

  if (!has_waiters)
    tl_table_omit_column (run->table, "waiter");
  return TRUE;
}

static void
describe (TlTable *table, const TlFrameStudy *study, guint32 frame, const TlExplanation *explanation)
{
  gint64 usual = explanation->is_in_slow_stretch ? study->phases.median : explanation->neighbours;
  g_autofree char *name =
      g_strdup_printf (study->kind == TL_FRAME_GAME ? _ ("Frame %u") : _ ("Rendering frame %u"), frame);
  g_autofree char *duration = tl_format_duration (explanation->duration);
  g_autofree char *usual_text = tl_format_duration (usual);
  g_autofree char *trivial = tl_format_duration (explanation->trivial_excess);
  g_autofree char *caption =
      usual == 0
          ? g_strdup_printf (_ ("%s took %s, and has no neighbours"), name, duration)
          /* Translators: "Frame 6", its duration, a factor, and the usual duration. */
          : g_strdup_printf (explanation->is_in_slow_stretch
                                 ? _ ("%s took %s like its neighbours, %.1f times the trace’s median of %s")
                                 : _ ("%s took %s, %.1f times its neighbours’ %s"),
                             name, duration, (double) explanation->duration / (double) usual, usual_text);

  table->caption = tl_pool_intern (&table->strings, caption);
  if (explanation->n_trivial > 0)
    tl_table_add_remark (
        table,
        ngettext ("%u timer with an excess below 1%% of the frame is left out: %s.",
                  "%u timers with an excess below 1%% of the frame are left out: %s together.",
                  explanation->n_trivial),
        explanation->n_trivial, trivial);
}

static gboolean
collect_excess (TlRun *run, GError **error)
{
  const TlSnapshot *snapshot = run->snapshot;
  TlFrameKind kind = tl_query_has (run->query, TL_OPTION_RENDERING_FRAME) ? TL_FRAME_RENDERING
                     : tl_query_has (run->query, TL_OPTION_FRAME)
                         ? TL_FRAME_GAME
                         : tl_snapshot_get_main_frame_kind (snapshot);
  g_auto (TlFrameStudy) study = tl_frame_study_make (run, kind);
  g_autoptr (GArray) worst = list_worst (&study, 1);
  g_auto (TlExplanation) explanation = { 0 };
  guint32 frame =
      tl_query_get_number (run->query, kind == TL_FRAME_GAME ? TL_OPTION_FRAME : TL_OPTION_RENDERING_FRAME,
                           worst->len > 0 ? g_array_index (worst, guint32, 0) : G_MAXUINT32);

  if (frame == G_MAXUINT32)
    return TRUE;
  if (frame >= snapshot->frames[kind].len
      || tl_snapshot_get_frame_span (snapshot, kind, frame).to == TL_TIME_OPEN)
    {
      g_set_error (error, TL_ERROR, TL_ERROR_NO_DATA,
                   kind == TL_FRAME_GAME ? _ ("game frame %u is unfinished; the trace has %u")
                                         : _ ("there is no finished rendering frame %u; the trace has %u"),
                   frame, snapshot->frames[kind].len);
      return FALSE;
    }

  explanation = tl_frame_study_explain (&study, frame);
  describe (run->table, &study, frame, &explanation);
  for (guint i = 0; i < explanation.causes->len; i++)
    *tl_table_add (run->table, TlExcess) = g_array_index (explanation.causes, TlExcess, i);
  return TRUE;
}

const TlReport tl_worst_frames_report = {
  .name = "worst-frames",
  .title = N_ ("Worst Frames"),
  .summary = N_ ("The ten longest frames of play, each with its chief cause"),
  .schema = { hitch_columns, sizeof (Hitch), get_hitch_subject },
  .options = TL_TAKES_RANGE,
  .data = &tl_game_frames_table,
  .has_data = tl_snapshot_has_frames,
  .run = collect_hitches,
};

const TlReport tl_frame_excess_report = {
  .name = "frame-excess",
  .title = N_ ("Excess"),
  .summary = N_ ("The timers that took longer in one frame than in its neighbours"),
  .schema = { excess_columns, sizeof (TlExcess), get_excess_subject },
  .options = TL_TAKES_RANGE | TL_TAKES (RENDERING_FRAME) | TL_TAKES (THREAD),
  .data = &tl_game_frames_table,
  .has_data = tl_snapshot_has_frames,
  .run = collect_excess,
};
