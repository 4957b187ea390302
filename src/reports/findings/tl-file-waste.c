/* The rules that find waste in file activity. docs/files.md states each. */

#include <glib/gi18n.h>

#include "base/system/tl-pages.h"
#include "base/text/tl-text.h"
#include "base/text/tl-units.h"
#include "reports/findings/tl-file-habits.h"
#include "reports/findings/tl-file-searches.h"

#define PAGE 4096
#define SHORTEST_TINY_READ_RUN 16
#define LARGEST_TINY_WRITE 255
#define SHORTEST_TINY_WRITE_RUN 1000
#define FEWEST_SEEKS 8
#define FEWEST_OPENS 8
#define SHORTEST_BLOCKING 1000000

typedef struct
{
  const char *path;
  guint64 n_reads;
  guint64 n_rereaders;

  gboolean is_replaced;    /* since it was last opened */
  gboolean changes_unseen; /* it has a writable mapping */
  TlOccurrences cases[TL_N_FINDINGS_OF_A_PATH];
} Path;

typedef struct
{
  guint32 path;
  TlOccurrences open; /* until it is closed */
  TlOccurrences tiny_reads;
  TlOccurrences tiny_writes;
  guint64 write_end;
} Opening;

/* What one process does with one path. */
typedef struct
{
  guint32 path;
  TlOccurrences opens;
  TlOccurrences rereads;
  guint64 n_syncs;
} Repeat;

typedef struct
{
  TlRun *run;
  TlCallerFinder callers;
  TlFileSearches *searches;
  TlFileHabits *habits;
  TlVector paths;
  TlVector openings;
  TlIdMap openings_by_file;
  TlIdMap opens_by_process; /* to a row of `repeats` plus one */
  TlVector repeats;
  TlIdMap places_read;               /* by image, path and offset */
  gint64 *blocked[TL_N_FRAME_KINDS]; /* for each frame */
} Finder;

static Path *
get_path (Finder *self, guint32 path)
{
  return tl_vector_at (&self->paths, path);
}

/* @rows start with the number of their path. */
static gpointer
find_row (TlVector *rows, TlIdMap *map, guint64 key, guint32 path)
{
  gboolean is_new;
  guint32 *row = tl_vector_find_or_add (rows, map, key, &is_new);

  if (is_new)
    *row = path;
  return row;
}

static void
end_tiny_run (Finder *self, Opening *opening, TlFindingKind kind)
{
  gboolean is_of_reads = kind == TL_FINDING_TINY_READS;
  TlOccurrences *run = is_of_reads ? &opening->tiny_reads : &opening->tiny_writes;

  if (run->count >= (is_of_reads ? SHORTEST_TINY_READ_RUN : SHORTEST_TINY_WRITE_RUN))
    tl_occurrences_merge (&get_path (self, opening->path)->cases[kind], run);
  *run = (TlOccurrences){ 0 };
}

static Repeat *
get_repeat (Finder *self, const TlFileStep *step)
{
  return find_row (&self->repeats, &self->opens_by_process, (guint64) step->image << 32 | step->path,
                   step->path);
}

static void
judge_read (Finder *self, const TlFileStep *step, Opening *opening)
{
  Path *path = get_path (self, step->path);
  guint64 size = step->outcome.transferred;

  if (size == 0)
    return;
  path->n_reads++;
  if (step->reread_bytes > 0 && !path->changes_unseen)
    tl_occurrences_add (&get_repeat (self, step)->rereads, step, step->reread_bytes,
                        (gint64) ((double) step->duration * (double) step->reread_bytes / (double) size));
  /* Going back to one place again and again is no matter of order. */
  else if (step->is_seek && step->reread_bytes == 0
           && tl_id_map_insert (&self->places_read,
                                tl_hash_bytes ((guint64[]){ step->image, step->path, step->op->offset },
                                               3 * sizeof (guint64)),
                                1)
                  == 0)
    tl_occurrences_add (&path->cases[TL_FINDING_SCATTERED_READS], step, size, step->duration);

  if (step->op->size >= PAGE || step->is_seek)
    end_tiny_run (self, opening, TL_FINDING_TINY_READS);
  if (step->op->size < PAGE)
    tl_occurrences_add (&opening->tiny_reads, step, size, step->duration);
}

/* A buffer cannot join writes that jump, or that must each reach the disk. */
static void
judge_write (Finder *self, const TlFileStep *step, Opening *opening)
{
  gboolean is_tiny = step->op->size <= LARGEST_TINY_WRITE && !(step->op->flags & TL_FILE_SYNCHRONOUS);

  if (!is_tiny || (step->has_offset && step->op->offset != opening->write_end))
    end_tiny_run (self, opening, TL_FINDING_TINY_WRITES);
  if (is_tiny)
    tl_occurrences_add (&opening->tiny_writes, step, step->outcome.transferred, step->duration);
  opening->write_end = step->op->offset + step->outcome.transferred;
}

static void
judge_open (Finder *self, const TlFileStep *step, Opening *opening)
{
  Path *path = get_path (self, step->path);

  if (!step->source->lacks_closes)
    tl_occurrences_add (&opening->open, step, 0, step->duration);
  /* A new file at the same path cannot have been kept open. */
  if (!path->is_replaced)
    tl_occurrences_add (&get_repeat (self, step)->opens, step, 0, step->duration);
  path->is_replaced = FALSE;
}

/* The time that its frame's thread waited for files, if @op was part of that. */
static gint64 *
find_blocked_time (Finder *self, const TlFileOp *op)
{
  const TlSnapshot *snapshot = self->run->snapshot;
  TlFrameKind kind;
  guint32 frame;

  if (op->ending != TL_FILE_ENDED_ON_ITS_THREAD || !tl_file_op_find_frame (op, snapshot, &kind, &frame)
      || tl_file_op_ran_in_background (op, snapshot))
    return NULL;
  return &self->blocked[kind][frame];
}

static void
measure_blocking (Finder *self)
{
  const TlSnapshot *snapshot = self->run->snapshot;

  for (guint kind = 0; kind < TL_N_FRAME_KINDS; kind++)
    self->blocked[kind] = tl_pages_new (gint64, snapshot->frames[kind].len);
  for (guint32 i = 0; tl_snapshot_has_frames (snapshot) && i < snapshot->file_ops.len; i++)
    {
      const TlFileOp *op = tl_snapshot_get_file_op (snapshot, i);
      TlFileOutcome outcome = tl_file_op_get_outcome (op, snapshot);
      gint64 *blocked = outcome.finished ? find_blocked_time (self, op) : NULL;

      if (blocked != NULL && *blocked < SHORTEST_BLOCKING)
        *blocked += outcome.end - op->start;
    }
}

static void
judge (Finder *self, const TlFileStep *step)
{
  const TlFileOp *op = step->op;
  gboolean has_opening = op->kind == TL_FILE_OPEN || tl_file_op_transfers (op) || op->kind == TL_FILE_SYNC
                         || op->kind == TL_FILE_CLOSE;
  Opening *opening =
      has_opening ? find_row (&self->openings, &self->openings_by_file, op->file, step->path) : NULL;
  const gint64 *blocked;

  if (step->path == self->paths.len)
    tl_vector_add (&self->paths, Path)->path = tl_file_op_get_path (op, self->run->snapshot);
  get_path (self, step->path)->is_replaced |= (op->flags & TL_FILE_REPLACED) != 0;
  get_path (self, step->path)->changes_unseen |= (op->flags & TL_FILE_WRITABLE) != 0;
  /* A close counts wherever it lies, since a file may outlive the range. */
  if (op->kind == TL_FILE_CLOSE)
    opening->open = (TlOccurrences){ 0 };
  if (!step->is_chosen || !step->outcome.finished)
    return;

  if ((blocked = find_blocked_time (self, op)) != NULL && *blocked >= SHORTEST_BLOCKING)
    tl_occurrences_add (&get_path (self, step->path)->cases[TL_FINDING_BLOCKED_FRAME], step,
                        step->outcome.transferred, step->duration);
  tl_file_searches_judge (self->searches, step);
  tl_file_habits_judge (self->habits, step);

  /* How the loader reads a library is nobody's to change. */
  if (step->outcome.failed || op->flags & (TL_FILE_SPECIAL | TL_FILE_BY_LOADER))
    return;
  if (op->kind == TL_FILE_SYNC)
    {
      get_repeat (self, step)->n_syncs++;
      end_tiny_run (self, opening, TL_FINDING_TINY_WRITES);
    }
  else if (op->kind == TL_FILE_WRITE)
    judge_write (self, step, opening);
  else if (op->kind == TL_FILE_OPEN)
    judge_open (self, step, opening);
  else if (op->kind == TL_FILE_READ)
    judge_read (self, step, opening);
}

static char *
describe (TlFindingKind kind, const Path *path)
{
  const TlOccurrences *found = &path->cases[kind];
  g_autofree char *count = tl_format_count (found->count);
  g_autofree char *bytes = tl_format_bytes (found->bytes);
  g_autofree char *mean = tl_format_bytes (found->bytes / MAX (found->count, 1));

  switch (kind)
    {
    case TL_FINDING_REREAD:
      return g_strdup_printf (path->n_rereaders > 1
                                  ? _ ("Several processes each read parts of it again, %s in all, though "
                                       "nothing in the trace had changed them. Keep them in memory.")
                                  : _ ("One process read %s again, though nothing in the trace had changed "
                                       "them. Keep them in memory."),
                              bytes);
    case TL_FINDING_TINY_WRITES:
      return g_strdup_printf (_ ("%s writes of about %s each stored %s. Write through a buffer, unless each "
                                 "must be visible at once."),
                              count, mean, bytes);
    case TL_FINDING_TINY_READS:
      return g_strdup_printf (ngettext ("%s read of about %s fetched %s. Read through a buffer.",
                                        "%s reads of about %s each fetched %s. Read through a buffer.",
                                        found->count),
                              count, mean, bytes);
    case TL_FINDING_SCATTERED_READS:
      return g_strdup_printf (
          ngettext ("%s read jumped to another offset. Read in order, or lay the file out as it is read.",
                    "%s reads jumped to another offset. Read in order, or lay the file out as it is read.",
                    found->count),
          count);
    case TL_FINDING_REPEATED_OPENS:
      return g_strdup_printf (ngettext ("It was opened %s time. Keep it open.",
                                        "It was opened %s times. Keep it open.", found->count),
                              count);
    case TL_FINDING_NEVER_CLOSED:
      return g_strdup_printf (
          ngettext ("%s open of it was never closed.", "%s opens of it were never closed.", found->count),
          count);
    default:
      return g_strdup_printf (
          ngettext ("%s operation held up a frame’s thread. Move it to another thread.",
                    "%s operations held up a frame’s thread. Move them to another thread.", found->count),
          count);
    }
}

static gboolean
is_worth_telling (const Finder *self, const Path *path, TlFindingKind kind)
{
  const TlOccurrences *found = &path->cases[kind];

  if (kind == TL_FINDING_SCATTERED_READS)
    return found->count >= FEWEST_SEEKS && found->count * 4 >= path->n_reads;
  return found->count > 0;
}

static void
conclude (Finder *self)
{
  for (guint32 i = 0; i < self->openings.len; i++)
    {
      Opening *opening = tl_vector_at (&self->openings, i);

      end_tiny_run (self, opening, TL_FINDING_TINY_READS);
      end_tiny_run (self, opening, TL_FINDING_TINY_WRITES);
      tl_occurrences_merge (&get_path (self, opening->path)->cases[TL_FINDING_NEVER_CLOSED], &opening->open);
    }
  for (guint32 i = 0; i < self->repeats.len; i++)
    {
      const Repeat *repeat = tl_vector_at (&self->repeats, i);

      if (repeat->rereads.bytes >= PAGE)
        {
          get_path (self, repeat->path)->n_rereaders++;
          tl_occurrences_merge (&get_path (self, repeat->path)->cases[TL_FINDING_REREAD], &repeat->rereads);
        }
      /* A folder that is opened only to be synced is part of the finding on syncs. */
      if (repeat->opens.count >= FEWEST_OPENS && repeat->n_syncs < repeat->opens.count)
        tl_occurrences_merge (&get_path (self, repeat->path)->cases[TL_FINDING_REPEATED_OPENS],
                              &repeat->opens);
    }
  for (guint32 i = 0; i < self->paths.len; i++)
    for (TlFindingKind kind = 0; kind < TL_N_FINDINGS_OF_A_PATH; kind++)
      if (is_worth_telling (self, get_path (self, i), kind))
        tl_occurrences_report (&get_path (self, i)->cases[kind], &self->callers, kind,
                               get_path (self, i)->path, describe (kind, get_path (self, i)));
  tl_file_searches_report (self->searches);
  tl_file_habits_report (self->habits);
}

void
tl_find_file_waste (TlRun *run)
{
  g_auto (TlFileScan) scan = tl_file_scan_begin (run);
  Finder self = { run, tl_caller_finder_make_for_files (run), .paths = TL_VECTOR_INIT (Path),
                  .openings = TL_VECTOR_INIT (Opening), .repeats = TL_VECTOR_INIT (Repeat) };
  TlFileStep step;

  scan.parts_processes = TRUE;
  self.searches = tl_file_searches_new (&self.callers);
  self.habits = tl_file_habits_new (&self.callers);
  measure_blocking (&self);
  while (tl_file_scan_next (&scan, &step))
    judge (&self, &step);
  conclude (&self);
  tl_file_searches_free (self.searches);
  tl_file_habits_free (self.habits);
  tl_id_map_clear (&self.places_read);

  tl_caller_finder_clear (&self.callers);
  tl_vector_clear (&self.paths);
  tl_vector_clear (&self.openings);
  tl_vector_clear (&self.repeats);
  tl_id_map_clear (&self.openings_by_file);
  tl_id_map_clear (&self.opens_by_process);
  for (guint kind = 0; kind < TL_N_FRAME_KINDS; kind++)
    tl_pages_free (self.blocked[kind]);
}
