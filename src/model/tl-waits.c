#include "model/tl-waits.h"

#include "model/tl-frames.h"
#include "model/tl-gpu.h"
#include "model/tl-tasks.h"

/* A thread wakes a little after the work that it waited for, or a little before that work's scope closes.
 * The two ends may be apart by this share of the wait, or in a short wait by the time that waking takes. */
#define SLACK_SHARE 0.02
#define WAKING_TIME 100000
#define MOST_SLACK_SHARE 0.1

/* Work that covers less of the wait than this ends with it by chance too often. */
#define LEAST_OVERLAP 0.1

typedef enum
{
  BLOCKS_NOT,
  BLOCKS_FOR_A_TIME,
  BLOCKS_FOR_WORK,
  BLOCKS_FOR_THE_GPU
} Blocking;

/* A word is a capital with the small letters after it, a run of small letters, or a run of capitals. */
static const char *
find_word_end (const char *word)
{
  const char *end = word + 1;

  if (g_ascii_isupper (word[0]) && g_ascii_isupper (word[1]))
    while (g_ascii_isupper (*end) && !g_ascii_islower (end[1]))
      end++;
  else
    while (g_ascii_islower (*end))
      end++;

  return end;
}

static Blocking
classify_word (const char *word, const char *end)
{
  static const struct
  {
    const char *stem;
    Blocking blocking;
  } words[] = { { "wait", BLOCKS_FOR_WORK },
                { "stall", BLOCKS_FOR_WORK },
                { "idle", BLOCKS_FOR_WORK },
                { "contention", BLOCKS_FOR_WORK },
                { "sleep", BLOCKS_FOR_A_TIME } };

  for (gsize i = 0; i < G_N_ELEMENTS (words); i++)
    {
      gsize length = strlen (words[i].stem);
      const char *rest = word + length;

      if (g_ascii_tolower (*word) != *words[i].stem || (gsize) (end - word) < length
          || g_ascii_strncasecmp (word, words[i].stem, length) != 0)
        continue;

      if (rest == end || (*rest == 's' && rest + 1 == end)
          || (g_str_has_prefix (rest, "ing") && rest + 3 == end
              && (!g_ascii_isalpha (*end) || g_str_has_prefix (end, "For") || g_str_has_prefix (end, "On"))))
        return words[i].blocking;
    }

  return BLOCKS_NOT;
}

static gboolean
starts_with_word (const char *text, const char *const *words)
{
  gsize length = g_ascii_isalpha (*text) ? find_word_end (text) - text : 0;

  for (; *words != NULL; words++)
    if (strlen (*words) == length && g_ascii_strncasecmp (text, *words, length) == 0)
      return TRUE;
  return FALSE;
}

/* "NoWait", "signalIdle" and "RunIdleTasks" are work. */
static gboolean
only_mentions (const char *previous, const char *word, const char *end)
{
  static const char *const before[] = { "no",  "non", "without", "is",     "should",
                                        "can", "set", "signal",  "notify", NULL };
  static const char *const after_idle[] = {
    "task", "tasks", "callback", "callbacks", "handler", "work", NULL
  };

  return (previous != NULL && word - find_word_end (previous) <= 1 && starts_with_word (previous, before))
         || (g_ascii_tolower (*word) == 'i' && starts_with_word (end + strspn (end, "_ "), after_idle));
}

static Blocking
classify (const char *name)
{
  static const char *const waiting_calls[] = { "futex",
                                               "poll",
                                               "ppoll",
                                               "select",
                                               "pselect6",
                                               "epoll_pwait",
                                               "waitid",
                                               "waitpid",
                                               "pause",
                                               "rt_sigsuspend",
                                               "rt_sigtimedwait",
                                               "epoll_pwait2",
                                               "flock",
                                               "pthread_mutex_lock",
                                               "pthread_join",
                                               "pthread_cond_timedwait",
                                               "std::mutex::lock",
                                               "std::thread::join",
                                               NULL };
  static const char *const sleeping_calls[] = { "nanosleep", "clock_nanosleep", "usleep", NULL };

  if (g_ascii_islower (*name) && g_strv_contains (waiting_calls, name))
    return BLOCKS_FOR_WORK;
  if (g_ascii_islower (*name) && g_strv_contains (sleeping_calls, name))
    return BLOCKS_FOR_A_TIME;
  if ((g_str_has_prefix (name, "cu") || g_str_has_prefix (name, "hip"))
      && g_str_has_suffix (name, "Synchronize"))
    return BLOCKS_FOR_THE_GPU;

  for (const char *at = name, *previous = NULL; *at != '\0';)
    if (g_ascii_isalpha (*at))
      {
        const char *end = find_word_end (at);
        Blocking blocking = classify_word (at, end);

        if (blocking != BLOCKS_NOT && !only_mentions (previous, at, end))
          return blocking;

        previous = at;
        at = end;
      }
    else
      at++;

  return BLOCKS_NOT;
}

gboolean
tl_name_is_wait (const char *name)
{
  return classify (name) != BLOCKS_NOT;
}

gboolean
tl_subject_is_wait (TlSubject subject, const TlSnapshot *snapshot)
{
  const TlTrackView *track =
      subject.kind == TL_SUBJECT_SLICE ? tl_snapshot_get_track (snapshot, subject.track) : NULL;

  return track != NULL
         && (track->type == &tl_task_wait_track_type
             || (tl_track_view_can_wait (track)
                 && tl_name_is_wait (tl_subject_get_shared_name (subject, snapshot))));
}

typedef struct
{
  const TlSnapshot *snapshot;
  TlSlice wait;
  gint64 slack;
  double least_overlap;
  double best_score;
  TlWaitCause best;
} Search;

static gint64
get_overlap (const Search *self, const TlSlice *slice)
{
  return MIN (slice->end, self->wait.end) - MAX (slice->start, self->wait.start);
}

/* Finds the finished slice of a lane that ends near the wait's end, and overlaps the wait most. */
static gboolean
find_ending (const Search *self, const TlLaneView *lane, TlSlice *found)
{
  gint64 most = 0;
  TlLaneIter iter;

  tl_lane_iter_init (&iter, lane, tl_lane_view_seek (lane, self->wait.end - self->slack));
  for (const TlSlice *slice; (slice = tl_lane_iter_get (&iter))->end <= self->wait.end + self->slack
                             && slice->start < self->wait.end;
       tl_lane_iter_advance (&iter))
    if (tl_slice_is_finished (slice) && get_overlap (self, slice) > most)
      {
        most = get_overlap (self, slice);
        *found = *slice;
      }

  return most > 0;
}

/* A scope that mostly holds a wait with the same end was woken too, and woke nobody. */
static gboolean
was_woken (const Search *self, const TlTrackView *track, guint lane, const TlSlice *work)
{
  TlSlice inner;

  while (tl_track_view_has_lane_below (track, lane++))
    if (find_ending (self, &track->lanes[lane], &inner)
        && 2 * get_overlap (self, &inner) > get_overlap (self, work))
      {
        if (tl_name_is_wait (tl_snapshot_get_label (self->snapshot, &inner)->name))
          return TRUE;
      }
    else
      return FALSE;

  return FALSE;
}

static void
search_track (Search *self, guint index)
{
  const TlTrackView *track = tl_snapshot_get_track (self->snapshot, index);
  double duration = (double) (self->wait.end - self->wait.start);
  TlSlice work;

  for (guint lane = 0; lane < track->n_lanes; lane++)
    {
      double overlap, score;

      if (!find_ending (self, &track->lanes[lane], &work)
          || (overlap = (double) get_overlap (self, &work) / duration) < self->least_overlap
          || tl_name_is_wait (tl_snapshot_get_label (self->snapshot, &work)->name))
        continue;

      score = 1 + overlap - (double) ABS (work.end - self->wait.end) / (double) self->slack / 2;
      if (score > self->best_score && !was_woken (self, track, lane, &work))
        {
          self->best_score = score;
          self->best = (TlWaitCause){ TL_WAIT_INFERRED, tl_instance_of (&work, index) };
        }

      /* The scopes inside it are parts of the same work. */
      while (tl_track_view_has_lane_below (track, lane))
        lane++;
    }
}

static TlWaitCause
infer_cause (TlSubject wait, const TlSnapshot *snapshot)
{
  const TlTrackView *own = tl_snapshot_get_track (snapshot, wait.track);
  Search search = { snapshot, tl_subject_get_slice (wait, snapshot) };
  Blocking blocking = classify (tl_snapshot_get_label (snapshot, &search.wait)->name);
  double duration = (double) (search.wait.end - search.wait.start);

  search.slack = (gint64) MAX (duration * SLACK_SHARE, MIN (duration * MOST_SLACK_SHARE, WAKING_TIME));
  /* A queue runs in order, so its last operation is what was waited for, however short it is. */
  search.least_overlap = blocking == BLOCKS_FOR_THE_GPU ? 0 : LEAST_OVERLAP;
  if (blocking == BLOCKS_FOR_A_TIME || search.slack == 0 || !tl_slice_is_finished (&search.wait))
    return search.best;

  for (guint i = 0; i < snapshot->tracks->len; i++)
    {
      const TlTrackView *track = tl_snapshot_get_track (snapshot, i);

      if (track->type == &tl_queue_track_type
              ? tl_track_view_has_labels (track)
              : blocking != BLOCKS_FOR_THE_GPU && track->type == &tl_scope_track_type
                    && track->thread != own->thread
                    && !tl_snapshot_get_thread (snapshot, track->thread)->is_summary
                    && tl_snapshot_get_track_process (snapshot, track)
                           == tl_snapshot_get_track_process (snapshot, own))
        search_track (&search, i);
    }

  return search.best;
}

guint32
tl_wait_find_task (TlSubject wait, const TlSnapshot *snapshot)
{
  TlSlice slice = tl_subject_get_slice (wait, snapshot);

  return tl_task_find_awaited (snapshot, tl_snapshot_get_track (snapshot, wait.track)->thread,
                               (TlRange){ slice.start, slice.end });
}

TlWaitCause
tl_wait_find_cause (TlSubject wait, const TlSnapshot *snapshot)
{
  g_autoptr (GArray) links = tl_subject_list_links (wait, snapshot);
  TlInstance instance = tl_subject_get_instance (wait, snapshot);
  guint32 task = tl_wait_find_task (wait, snapshot);

  if (task != TL_NO_ROW && tl_instance_for_task (snapshot, task).track != TL_NO_TRACK)
    return (TlWaitCause){ TL_WAIT_RECORDED, tl_instance_for_task (snapshot, task), .is_linked = FALSE };
  if (task != TL_NO_ROW || tl_subject_is_on (wait, snapshot, &tl_task_wait_track_type))
    return (TlWaitCause){ TL_WAIT_UNEXPLAINED };

  for (guint i = 0; i < links->len && tl_instance_equal (g_array_index (links, TlLink, i).to, instance); i++)
    {
      TlInstance work = g_array_index (links, TlLink, i).from;
      TlRange span;

      /* What had ended before the wait began only started it. */
      if (work.track != wait.track
          && tl_subject_get_span (tl_subject_for_instance (snapshot, work), snapshot, &span)
          && span.to > instance.start)
        return (TlWaitCause){ TL_WAIT_RECORDED, work, .is_linked = TRUE };
    }

  return infer_cause (wait, snapshot);
}

GArray *
tl_subject_list_all_links (TlSubject subject, const TlSnapshot *snapshot)
{
  GArray *links = tl_subject_list_links (subject, snapshot);
  TlWaitCause cause =
      tl_subject_is_wait (subject, snapshot) ? tl_wait_find_cause (subject, snapshot) : (TlWaitCause){ 0 };

  if (cause.basis != TL_WAIT_UNEXPLAINED && !cause.is_linked)
    g_array_prepend_vals (links, &(TlLink){ cause.work, tl_subject_get_instance (subject, snapshot) }, 1);

  return links;
}

/* A slice that long covers one of these probes, so nothing else needs to be read. */
TlSubject
tl_frame_find_wait (TlSubject frame, const TlSnapshot *snapshot)
{
  TlSlice span = tl_subject_get_slice (frame, snapshot);
  const TlFrame *row = tl_snapshot_get_row (
      snapshot, tl_snapshot_get_track (snapshot, frame.track)->type->items, tl_slice_get_item (&span));
  guint32 track = row->thread != TL_ANY_THREAD ? snapshot->thread_tracks[row->thread].scopes : TL_NO_TRACK;
  gint64 quarter = (span.end - span.start) / 4, longest = quarter;
  TlSubject found = TL_NO_SUBJECT;

  for (guint lane = 0; track != TL_NO_TRACK && lane < tl_snapshot_get_track (snapshot, track)->n_lanes;
       lane++)
    for (gint64 probe = 0; probe < 4; probe++)
      {
        const TlLaneView *view = &tl_snapshot_get_track (snapshot, track)->lanes[lane];
        TlSubject wait = { TL_SUBJECT_SLICE,
                           tl_lane_view_seek (view, span.start + quarter / 2 + probe * quarter), track,
                           lane };
        TlSlice slice = tl_lane_view_get (view, wait.id);
        gint64 inside = slice.start < span.end
                            ? tl_range_clip ((TlRange){ span.start, span.end }, slice.start, slice.end)
                            : 0;

        if (inside > longest && tl_subject_is_wait (wait, snapshot)
            && tl_wait_find_cause (wait, snapshot).basis != TL_WAIT_UNEXPLAINED)
          {
            longest = inside;
            found = wait;
          }
      }

  return found;
}
