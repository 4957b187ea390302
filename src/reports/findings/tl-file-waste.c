/* The rules that find waste in file activity. docs/files.md states each. */

#include <glib/gi18n.h>

#include "base/system/tl-pages.h"
#include "base/text/tl-text.h"
#include "base/text/tl-units.h"
#include "reports/calls/tl-callstack.h"
#include "reports/files/tl-file-scan.h"
#include "reports/findings/tl-findings.h"

#define PAGE 4096
#define SHORTEST_TINY_RUN 16
#define FEWEST_SEEKS 8
#define FEWEST_OPENS 8
#define SHORTEST_BLOCKING 1000000

/* The operations that one finding rests on. */
typedef struct
{
  guint64 count;
  guint64 bytes;
  gint64 cost;
  guint32 costliest;
  gint64 highest_cost;
  gboolean by_program;
} Occurrences;

typedef struct
{
  const char *path;
  guint64 n_reads;

  Occurrences cases[TL_FINDING_FAILED_OPENS + 1];
} Path;

typedef struct
{
  guint32 path;
  Occurrences open; /* until it is closed */
  Occurrences tiny_run;
} Opening;

/* The opens of one path by one process. */
typedef struct
{
  guint32 path;
  Occurrences opens;
} Repeat;

/* The failed opens of one base name. */
typedef struct
{
  guint32 path; /* the first */
  gsize shared; /* how much of its path the others have too */
  guint n_paths;
  Occurrences failures;
} Search;

typedef struct
{
  TlRun *run;
  TlCallerFinder callers;
  TlVector paths;
  TlVector openings;
  TlIdMap openings_by_file;
  TlIdMap opens_by_process; /* to a row of `repeats` plus one */
  TlVector repeats;
  gint64 *blocked[TL_N_FRAME_KINDS]; /* for each frame */
} Finder;

static void
merge (Occurrences *self, const Occurrences *other)
{
  if (other->count > 0 && (self->count == 0 || other->highest_cost > self->highest_cost))
    {
      self->costliest = other->costliest;
      self->highest_cost = other->highest_cost;
    }
  self->count += other->count;
  self->bytes += other->bytes;
  self->cost += MIN (other->cost, G_MAXINT64 / 2 - self->cost);
  self->by_program |= other->by_program;
}

static void
blame (Occurrences *self, const TlFileStep *step, guint64 bytes, gint64 cost)
{
  /* Nobody knows how long a read in the background took, and nobody waited for it. */
  cost = step->is_upper_bound ? 0 : cost;
  merge (self, &(Occurrences){ .count = 1,
                               .bytes = bytes,
                               .cost = cost,
                               .costliest = step->row,
                               .highest_cost = cost,
                               .by_program = !(step->op->flags & TL_FILE_BY_LOADER) });
}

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
end_tiny_run (Finder *self, Opening *opening)
{
  if (opening->tiny_run.count >= SHORTEST_TINY_RUN)
    merge (&get_path (self, opening->path)->cases[TL_FINDING_TINY_READS], &opening->tiny_run);
  opening->tiny_run = (Occurrences){ 0 };
}

static void
judge_read (Finder *self, const TlFileStep *step, Opening *opening)
{
  Path *path = get_path (self, step->path);
  guint64 size = step->outcome.transferred;

  if (size == 0)
    return;
  path->n_reads++;
  if (step->reread_bytes > 0)
    blame (&path->cases[TL_FINDING_REREAD], step, step->reread_bytes,
           (gint64) ((double) step->duration * (double) step->reread_bytes / (double) size));
  else if (step->is_seek)
    blame (&path->cases[TL_FINDING_SCATTERED_READS], step, size, step->duration);

  if (step->op->size >= PAGE || step->is_seek)
    end_tiny_run (self, opening);
  if (step->op->size < PAGE)
    blame (&opening->tiny_run, step, size, step->duration);
}

static void
judge_open (Finder *self, const TlFileStep *step, Opening *opening)
{
  guint32 process = tl_snapshot_get_thread (self->run->snapshot, step->op->thread)->process;
  Repeat *repeat =
      find_row (&self->repeats, &self->opens_by_process, (guint64) process << 32 | step->path, step->path);

  if (!step->source->lacks_closes)
    blame (&opening->open, step, 0, step->duration);
  blame (&repeat->opens, step, 0, step->duration);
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
  Opening *opening = find_row (&self->openings, &self->openings_by_file, op->file, step->path);
  const gint64 *blocked;

  if (step->path == self->paths.len)
    tl_vector_add (&self->paths, Path)->path = tl_file_op_get_path (op, self->run->snapshot);
  /* A close counts wherever it lies, since a file may outlive the range. */
  if (op->kind == TL_FILE_CLOSE)
    opening->open = (Occurrences){ 0 };
  if (!step->is_chosen || !step->outcome.finished)
    return;

  if ((blocked = find_blocked_time (self, op)) != NULL && *blocked >= SHORTEST_BLOCKING)
    blame (&get_path (self, step->path)->cases[TL_FINDING_BLOCKED_FRAME], step, step->outcome.transferred,
           step->duration);
  if (op->kind == TL_FILE_OPEN && step->outcome.failed)
    blame (&get_path (self, step->path)->cases[TL_FINDING_FAILED_OPENS], step, 0, step->duration);
  else if (op->flags & TL_FILE_SPECIAL)
    return;
  else if (op->kind == TL_FILE_OPEN)
    judge_open (self, step, opening);
  else if (op->kind == TL_FILE_READ)
    judge_read (self, step, opening);
}

static char *
describe (TlFindingKind kind, const Occurrences *found, guint n_paths)
{
  g_autofree char *count = tl_format_count (found->count);
  g_autofree char *bytes = tl_format_bytes (found->bytes);
  g_autofree char *mean = tl_format_bytes (found->bytes / MAX (found->count, 1));

  switch (kind)
    {
    case TL_FINDING_REREAD:
      return g_strdup_printf (_ ("%s were read again, though nothing had changed them. Keep them in memory."),
                              bytes);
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
    case TL_FINDING_BLOCKED_FRAME:
      return g_strdup_printf (
          ngettext ("%s operation held up a frame’s thread. Move it to another thread.",
                    "%s operations held up a frame’s thread. Move them to another thread.", found->count),
          count);
    default:
      return n_paths > 1
                 ? g_strdup_printf (ngettext ("It was not found in %u folder. Shorten the search.",
                                              "It was not found in %u folders. Shorten the search.", n_paths),
                                    n_paths)
                 : g_strdup_printf (ngettext ("%s attempt to open it failed.",
                                              "%s attempts to open it failed.", found->count),
                                    count);
    }
}

static void
add_finding (Finder *self, TlFindingKind kind, const char *subject, const Occurrences *found, guint n_paths)
{
  const TlSnapshot *snapshot = self->run->snapshot;
  TlTable *table = self->run->table;
  const TlFileOp *costliest = tl_snapshot_get_file_op (snapshot, found->costliest);
  guint32 callstack = costliest->callstack;
  g_autofree char *sentence = describe (kind, found, n_paths);
  /* Translators: %s is what the dynamic loader or the C library did, and what to do about it. */
  g_autofree char *loaders =
      found->by_program ? NULL : g_strdup_printf (_ ("In the loader or libc: %s"), sentence);

  *tl_table_add (table, TlFinding) = (TlFinding){
    tl_finding_kinds[kind],
    tl_pool_intern (&table->strings, subject),
    tl_snapshot_get_thread_source (snapshot, costliest->thread)->lacks_durations ? TL_NO_VALUE : found->cost,
    tl_pool_intern (&table->strings, loaders != NULL ? loaders : sentence),
    found->count,
    found->bytes,
    tl_table_get_string (table, tl_caller_finder_find (&self->callers, callstack, TL_CALLER_FUNCTION)),
    tl_table_get_string (table, tl_caller_finder_find (&self->callers, callstack, TL_CALLER_LOCATION)),
    !found->by_program,
    tl_instance_for_file_op (snapshot, found->costliest),
  };
}

static gboolean
is_worth_telling (const Finder *self, const Path *path, TlFindingKind kind)
{
  const Occurrences *found = &path->cases[kind];

  if (kind == TL_FINDING_REREAD)
    return found->bytes >= PAGE;
  if (kind == TL_FINDING_SCATTERED_READS)
    return found->count >= FEWEST_SEEKS && found->count * 4 >= path->n_reads;
  return found->count > 0;
}

static void
add_searches (Finder *self)
{
  g_auto (TlVector) searches = TL_VECTOR_INIT (Search);
  g_auto (TlIdMap) by_name = { 0 };

  for (guint32 i = 0; i < self->paths.len; i++)
    {
      const Path *path = get_path (self, i);
      const Occurrences *failures = &path->cases[TL_FINDING_FAILED_OPENS];
      Search *search;
      gsize shared = 0;

      if (failures->count == 0 || path->path == NULL)
        continue;
      search =
          find_row (&searches, &by_name,
                    (guint64) tl_table_add_string (self->run->table, tl_text_get_basename (path->path)) << 1
                        | failures->by_program,
                    i);
      if (search->n_paths++ == 0)
        search->shared = strlen (path->path);
      while (shared < search->shared && path->path[shared] == get_path (self, search->path)->path[shared])
        shared++;
      search->shared = shared;
      merge (&search->failures, failures);
    }

  for (guint32 i = 0; i < searches.len; i++)
    {
      const Search *search = tl_vector_at (&searches, i);
      const char *first = get_path (self, search->path)->path;
      g_autofree char *shared = g_strndup (first, search->shared);
      g_autofree char *pattern = g_strdup_printf ("%.*s*/%s", (int) (tl_text_get_basename (shared) - shared),
                                                  shared, tl_text_get_basename (first));

      add_finding (self, TL_FINDING_FAILED_OPENS, search->n_paths > 1 ? pattern : first, &search->failures,
                   search->n_paths);
    }
}

static void
conclude (Finder *self)
{
  for (guint32 i = 0; i < self->openings.len; i++)
    {
      Opening *opening = tl_vector_at (&self->openings, i);

      end_tiny_run (self, opening);
      merge (&get_path (self, opening->path)->cases[TL_FINDING_NEVER_CLOSED], &opening->open);
    }
  for (guint32 i = 0; i < self->repeats.len; i++)
    {
      const Repeat *repeat = tl_vector_at (&self->repeats, i);

      if (repeat->opens.count >= FEWEST_OPENS)
        merge (&get_path (self, repeat->path)->cases[TL_FINDING_REPEATED_OPENS], &repeat->opens);
    }
  for (guint32 i = 0; i < self->paths.len; i++)
    for (TlFindingKind kind = 0; kind < TL_FINDING_FAILED_OPENS; kind++)
      if (is_worth_telling (self, get_path (self, i), kind))
        add_finding (self, kind, get_path (self, i)->path, &get_path (self, i)->cases[kind], 1);
  add_searches (self);
}

void
tl_find_file_waste (TlRun *run)
{
  g_auto (TlFileScan) scan = tl_file_scan_begin (run);
  Finder self = { run, tl_caller_finder_make_for_files (run), TL_VECTOR_INIT (Path), TL_VECTOR_INIT (Opening),
                  .repeats = TL_VECTOR_INIT (Repeat) };
  TlFileStep step;

  measure_blocking (&self);
  while (tl_file_scan_next (&scan, &step))
    judge (&self, &step);
  conclude (&self);

  tl_caller_finder_clear (&self.callers);
  tl_vector_clear (&self.paths);
  tl_vector_clear (&self.openings);
  tl_vector_clear (&self.repeats);
  tl_id_map_clear (&self.openings_by_file);
  tl_id_map_clear (&self.opens_by_process);
  for (guint kind = 0; kind < TL_N_FRAME_KINDS; kind++)
    tl_pages_free (self.blocked[kind]);
}
