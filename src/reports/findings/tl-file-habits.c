#include "reports/findings/tl-file-habits.h"

#include <glib/gi18n.h>

#include "base/text/tl-units.h"

#define FEWEST_SYNCS 10
#define FEWEST_STATS 50

/* What all the processes of one name did. */
typedef struct
{
  const char *name;
  TlOccurrences syncs;
  GPtrArray *synced;     /* the path of each */
  guint64 n_synchronous; /* the writes among the syncs */
  TlOccurrences stats;
  GPtrArray *asked;
  guint64 n_new; /* stats of a path that the process has not asked about before */
  guint64
      n_repeated; /* stats of a path that the same process has asked about, and nobody has changed since */
  guint64 n_missing;
} Program;

struct _TlFileHabits
{
  TlCallerFinder *callers;
  TlVector programs;
  TlIdMap programs_by_name;
  TlIdMap asked; /* by image and path, to the path's version plus one */
};

TlFileHabits *
tl_file_habits_new (TlCallerFinder *callers)
{
  TlFileHabits *self = g_new (TlFileHabits, 1);

  *self = (TlFileHabits){ callers, TL_VECTOR_INIT (Program) };
  return self;
}

void
tl_file_habits_free (TlFileHabits *self)
{
  for (guint32 i = 0; i < self->programs.len; i++)
    {
      g_ptr_array_unref (tl_vector_row (&self->programs, Program, i)->synced);
      g_ptr_array_unref (tl_vector_row (&self->programs, Program, i)->asked);
    }
  tl_vector_clear (&self->programs);
  tl_id_map_clear (&self->programs_by_name);
  tl_id_map_clear (&self->asked);
  g_free (self);
}

void
tl_file_habits_judge (TlFileHabits *self, const TlFileStep *step)
{
  const TlSnapshot *snapshot = self->callers->run->snapshot;
  const char *name = tl_snapshot_get_thread_process (snapshot, step->op->thread)->name;
  const char *path = tl_file_op_get_path (step->op, snapshot);
  gboolean is_stat_of_path = step->op->kind == TL_FILE_STAT && step->op->handle == TL_NO_HANDLE;
  Program *program;
  guint32 known;

  if (path == NULL || step->op->flags & (TL_FILE_BY_LOADER | TL_FILE_SPECIAL)
      || !(is_stat_of_path || step->op->kind == TL_FILE_SYNC || step->op->flags & TL_FILE_SYNCHRONOUS))
    return;
  program = tl_vector_find_or_add (&self->programs, &self->programs_by_name, (guintptr) name, NULL);
  if (program->asked == NULL)
    *program = (Program){ name, .synced = g_ptr_array_new (), .asked = g_ptr_array_new () };
  tl_occurrences_add (is_stat_of_path ? &program->stats : &program->syncs, step, 0, step->duration);
  g_ptr_array_add (is_stat_of_path ? program->asked : program->synced, (gpointer) path);
  program->n_synchronous += (step->op->flags & TL_FILE_SYNCHRONOUS) != 0;
  if (!is_stat_of_path)
    return;
  program->n_missing += step->outcome.failed;
  known = tl_id_map_insert (&self->asked, (guint64) step->image << 32 | step->path, step->version + 1);
  program->n_new += known == 0;
  program->n_repeated += known == step->version + 1;
}

static char *
describe_syncs (const Program *program)
{
  g_autofree char *count = tl_format_count (program->syncs.count);
  const char *name = program->name != NULL ? program->name : _ ("The program");

  if (program->n_synchronous * 2 > program->syncs.count)
    return g_strdup_printf (_ ("%s waited for the disk %s times, mostly in writes to a file opened with "
                               "O_SYNC or O_DSYNC. Write more at once, or sync once at the end."),
                            name, count);
  return g_strdup_printf (_ ("%s waited for the disk in %s syncs. Put more changes into each commit or "
                             "flush, such as many rows into one transaction."),
                          name, count);
}

static char *
describe_stats (const Program *program)
{
  const char *name = program->name != NULL ? program->name : _ ("The program");
  g_autofree char *count = tl_format_count (program->stats.count);
  g_autofree char *repeated = tl_format_count (program->n_repeated);
  g_autofree char *missing = tl_format_count (program->n_missing);

  if (program->n_repeated * 2 >= program->stats.count)
    return g_strdup_printf (_ ("%s asked about a path %s times, and %s of those repeated an earlier "
                               "question. Remember the answers, unless other programs change these files."),
                            name, count, repeated);
  if (program->n_new * 2 < program->stats.count)
    return g_strdup_printf (_ ("%s asked about a path %s times, mostly about files that had changed since it "
                               "last asked."),
                            name, count);
  if (program->n_missing * 2 >= program->stats.count)
    return g_strdup_printf (_ ("%s asked about a path %s times, and %s of those failed. Look in fewer "
                               "places, or list each folder once."),
                            name, count, missing);
  return g_strdup_printf (_ ("%s asked about a path %s times, mostly about different files. The cost grows "
                             "with their number, so only checking fewer would help."),
                          name, count);
}

static int
compare_paths (gconstpointer a, gconstpointer b)
{
  return strcmp (*(const char *const *) a, *(const char *const *) b);
}

/* The deepest folder that has three quarters of @paths, since a few strays would leave only the root. */
static char *
dup_usual_place (GPtrArray *paths)
{
  guint n_strays = paths->len / 4;
  TlSharedStart best = { 0 };

  g_ptr_array_sort (paths, compare_paths);
  for (guint i = 0; i <= n_strays; i++)
    {
      TlSharedStart start = { 0 };

      tl_shared_start_add (&start, paths->pdata[i]);
      tl_shared_start_add (&start, paths->pdata[paths->len - 1 - n_strays + i]);
      best = start.length >= best.length ? start : best;
    }
  return tl_shared_start_dup_pattern (&best, "");
}

static void
report (TlFileHabits *self, const TlOccurrences *found, GPtrArray *paths, TlFindingKind kind, char *sentence)
{
  g_autofree char *subject = dup_usual_place (paths);

  tl_occurrences_report (found, self->callers, kind, subject, sentence);
}

void
tl_file_habits_report (TlFileHabits *self)
{
  for (guint32 i = 0; i < self->programs.len; i++)
    {
      const Program *program = tl_vector_at (&self->programs, i);

      if (program->syncs.count >= FEWEST_SYNCS)
        report (self, &program->syncs, program->synced, TL_FINDING_FREQUENT_SYNCS, describe_syncs (program));
      if (program->stats.count >= FEWEST_STATS)
        report (self, &program->stats, program->asked, TL_FINDING_MANY_STATS, describe_stats (program));
    }
}
