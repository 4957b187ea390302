#include "reports/findings/tl-file-searches.h"

#include <glib/gi18n.h>

#include "base/system/tl-pages.h"
#include "base/text/tl-text.h"
#include "base/text/tl-units.h"

/* The failures of one thread in a row, all for one base name. */
typedef struct
{
  TlOccurrences failures;
  TlSharedStart paths;
  const char *latest;
  guint n_paths;
  gssize root_length; /* of the first path, without the end that it shares with the second; or negative */
} Attempt;

/* The attempts of one finding. */
typedef struct
{
  TlOccurrences failures;
  TlSharedStart paths;
  const char *name; /* NULL once there are several */
  guint64 n_attempts;
  guint64 n_found; /* the attempts that ended with the file */
  guint most_paths;
} Search;

struct _TlFileSearches
{
  TlCallerFinder *callers;
  Attempt *attempts; /* by thread */
  TlVector searches;
  TlIdMap searches_by_cause;
  TlOccurrences by_loader;
  gboolean misses_libraries;
};

TlFileSearches *
tl_file_searches_new (TlCallerFinder *callers)
{
  TlFileSearches *self = g_new (TlFileSearches, 1);

  *self = (TlFileSearches){ callers, tl_pages_new (Attempt, callers->run->snapshot->threads.len),
                            TL_VECTOR_INIT (Search) };
  return self;
}

void
tl_file_searches_free (TlFileSearches *self)
{
  tl_pages_free (self->attempts);
  tl_vector_clear (&self->searches);
  tl_id_map_clear (&self->searches_by_cause);
  g_free (self);
}

/* For "/a/include/sys/time.h" and "/b/include/sys/time.h" it is that of "/a", whichever header is sought. */
static gssize
measure_root (const char *first, const char *second)
{
  gssize length = (gssize) strlen (first), root = length;

  for (gssize other = (gssize) strlen (second);
       length > 0 && other > 0 && first[length - 1] == second[other - 1]; other--)
    root = first[--length] == '/' ? length : root;
  return MIN (root, tl_text_get_basename (first) - first);
}

static void
end_attempt (TlFileSearches *self, Attempt *attempt, gboolean was_found)
{
  const char *first = attempt->paths.first, *name;
  g_autofree char *cause = NULL;
  g_autofree char *shared = NULL;
  gboolean is_new;
  Search *search;

  if (attempt->failures.count == 0)
    return;
  name = tl_text_get_basename (first);
  cause = attempt->root_length >= 0 ? g_strdup_printf ("%.*s/", (int) attempt->root_length, first)
                                    : g_strdup (name);
  search = tl_vector_find_or_add (&self->searches, &self->searches_by_cause,
                                  tl_table_add_string (self->callers->run->table, cause), &is_new);
  search->name = is_new || g_strcmp0 (search->name, name) == 0 ? name : NULL;
  search->n_attempts++;
  search->n_found += was_found;
  search->most_paths = MAX (search->most_paths, attempt->n_paths);
  tl_occurrences_merge (&search->failures, &attempt->failures);
  tl_shared_start_add (&search->paths, first);
  search->paths.length = MIN (search->paths.length, attempt->paths.length);
  *attempt = (Attempt){ 0 };
}

void
tl_file_searches_judge (TlFileSearches *self, const TlFileStep *step)
{
  const char *path = tl_file_op_get_path (step->op, self->callers->run->snapshot);
  Attempt *attempt = &self->attempts[step->op->thread];

  if (path == NULL || (step->op->kind != TL_FILE_OPEN && step->op->kind != TL_FILE_EXEC))
    return;
  if (step->op->flags & TL_FILE_BY_LOADER)
    {
      if (step->outcome.failed)
        tl_occurrences_add (&self->by_loader, step, 0, step->duration);
      self->misses_libraries |=
          step->outcome.failed && strstr (path, "locale") == NULL && strstr (path, ".so") != NULL;
      return;
    }

  if (attempt->failures.count > 0
      && !g_str_equal (tl_text_get_basename (path), tl_text_get_basename (attempt->latest)))
    end_attempt (self, attempt, FALSE);
  if (attempt->failures.count == 0)
    attempt->root_length = -1;
  else if (attempt->root_length < 0 && path != attempt->latest)
    attempt->root_length = measure_root (attempt->latest, path);
  if (!step->outcome.failed)
    {
      end_attempt (self, attempt, attempt->root_length >= 0);
      return;
    }

  attempt->n_paths += path != attempt->latest;
  attempt->latest = path;
  tl_shared_start_add (&attempt->paths, path);
  tl_occurrences_add (&attempt->failures, step, 0, step->duration);
}

/* Only a search that ends with the file can be made shorter by changing its order. */
static char *
describe (const Search *search)
{
  g_autofree char *n_failures = tl_format_count (search->failures.count);
  g_autofree char *n_attempts = tl_format_count (search->n_attempts);
  guint64 count = search->failures.count;

  if (search->n_found * 2 >= search->n_attempts)
    return search->n_attempts > 1
               ? g_strdup_printf (_ ("%s searches along a path tried %s places in vain. Put the folders that "
                                     "have the files first."),
                                  n_attempts, n_failures)
               : g_strdup_printf (
                   ngettext (
                       "It was found after %s failed attempt. Put its folder first in the search path.",
                       "It was found after %s failed attempts. Put its folder first in the search path.",
                       count),
                   n_failures);
  if (search->name == NULL)
    return g_strdup_printf (_ ("%s searches along a path tried %s places, and mostly found nothing."),
                            n_attempts, n_failures);
  return g_strdup_printf (ngettext ("%s attempt to open it failed.", "%s attempts to open it failed.", count),
                          n_failures);
}

void
tl_file_searches_report (TlFileSearches *self)
{
  g_autofree char *count = tl_format_count (self->by_loader.count);
  g_autofree char *fact = g_strdup_printf (
      ngettext ("The loader and the C library tried %s file that is not there.",
                "The loader and the C library tried %s files that are not there.", self->by_loader.count),
      count);

  for (guint32 i = 0; i < self->callers->run->snapshot->threads.len; i++)
    end_attempt (self, &self->attempts[i], FALSE);
  for (guint32 i = 0; i < self->searches.len; i++)
    {
      const Search *search = tl_vector_at (&self->searches, i);
      g_autofree char *rest = search->name != NULL ? g_strconcat ("/", search->name, NULL) : g_strdup ("");
      g_autofree char *subject = tl_shared_start_dup_pattern (&search->paths, rest);

      tl_occurrences_report (&search->failures, self->callers, TL_FINDING_FAILED_OPENS, subject,
                             describe (search));
    }
  if (self->by_loader.count > 0)
    tl_occurrences_report (
        &self->by_loader, self->callers, TL_FINDING_FAILED_OPENS,
        self->misses_libraries ? "shared libraries" : "locales",
        g_strjoin (" ", fact,
                   self->misses_libraries
                       ? _ ("A shorter LD_LIBRARY_PATH or run path would save the attempts for libraries.")
                       : NULL,
                   NULL));
}
