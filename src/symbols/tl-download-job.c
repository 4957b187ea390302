#include "symbols/tl-download-job.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n.h>
#include <glib/gstdio.h>

#include "base/system/tl-subprocess.h"
#include "config.h"
#include "symbols/fetcher/tl-fetcher-status.h"
#include "symbols/tl-layouts.h"
#include "symbols/tl-worker.h"

void
tl_download_job_free (TlDownloadJob *self)
{
  tl_symbol_request_free (self->query);
  g_free (self->pdb_name);
  g_clear_pointer (&self->searched, tl_search_result_free);
  g_free (self);
}

/* Follows the fetcher's progress, and returns its last line. */
static char *
follow (TlDownloadJob *self, GSubprocess *fetcher, GCancellable *cancellable)
{
  g_autoptr (GDataInputStream) lines = g_data_input_stream_new (g_subprocess_get_stdout_pipe (fetcher));
  char *last = NULL;

  for (char *line, *rest; (line = g_data_input_stream_read_line (lines, NULL, cancellable, NULL)) != NULL;
       last = line)
    {
      self->received = g_ascii_strtoull (line, &rest, 10);
      self->total = g_ascii_strtoull (rest, NULL, 10);
      g_free (last);
    }
  return last;
}

static TlAttemptOutcome
fetch (TlDownloadJob *self, const char *url, const char *file, char **reason, GCancellable *cancellable)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GSubprocess) fetcher = tl_subprocess_start ("tracelathe-symbol-fetcher", file, 0, &error);
  g_autofree char *last_line = NULL;
  int status;

  if (fetcher == NULL)
    {
      *reason = g_strdup (error->message);
      return TL_ATTEMPT_TIMED_OUT;
    }

  g_output_stream_printf (g_subprocess_get_stdin_pipe (fetcher), NULL, cancellable, NULL, "%s\n", url);
  last_line = follow (self, fetcher, cancellable);
  if (g_cancellable_is_cancelled (cancellable))
    g_subprocess_force_exit (fetcher);
  g_subprocess_wait (fetcher, NULL, NULL);

  status = g_subprocess_get_if_exited (fetcher) ? g_subprocess_get_exit_status (fetcher) : TL_FETCHER_FAILED;
  if (status == TL_FETCHER_DONE || status == TL_FETCHER_ABSENT)
    return status == TL_FETCHER_DONE ? TL_ATTEMPT_USED : TL_ATTEMPT_ABSENT;

  *reason = g_cancellable_is_cancelled (cancellable) ? g_strdup (_ ("the download was cancelled"))
                                                     : g_steal_pointer (&last_line);
  self->is_server_down = status == TL_FETCHER_UNREACHABLE || status == TL_FETCHER_UNAVAILABLE;
  if (g_cancellable_is_cancelled (cancellable))
    return TL_ATTEMPT_ABSENT;
  return status == TL_FETCHER_UNREACHABLE ? TL_ATTEMPT_TIMED_OUT : TL_ATTEMPT_SERVER_ERROR;
}

/* Only a file that fits the module is kept, or it would shadow the right one for good. */
static TlAttemptOutcome
verify (TlDownloadJob *self, const char *file, char **reason, GCancellable *cancellable)
{
  g_autoptr (TlWorker) worker = tl_worker_new ();
  g_autoptr (TlSearchPaths) paths = tl_search_paths_new ();
  g_autoptr (TlSearchResult) searched = NULL;
  TlSymbolRequest query = *self->query;
  const TlAttempt *attempt;

  tl_search_paths_add (paths, &(TlSearchPath){ (char *) file, .module = query.name });
  query.paths = paths;
  query.flags = TL_QUERY_ONLY_LOCATE | (query.flags & TL_QUERY_UNWIND);
  searched = tl_worker_locate (worker, &query, cancellable, NULL);
  if (searched == NULL || searched->attempts->len == 0)
    return TL_ATTEMPT_UNREADABLE;

  attempt = &g_array_index (searched->attempts, TlAttempt, 0);
  *reason = g_strdup (attempt->detail);
  return attempt->outcome;
}

static TlAttemptOutcome
download (TlDownloadJob *self, const char *url, const char *relative, char **reason,
          GCancellable *cancellable)
{
  g_autofree char *downloads = tl_dup_downloads_folder ();
  g_autofree char *partial = g_build_filename (downloads, "partial-XXXXXX", NULL);
  g_autofree char *destination = g_build_filename (downloads, relative, NULL);
  g_autofree char *folder = g_path_get_dirname (destination);
  int fd =
      g_mkdir_with_parents (downloads, 0700) == 0 ? g_mkstemp_full (partial, O_WRONLY | O_CLOEXEC, 0600) : -1;
  TlAttemptOutcome outcome =
      fd >= 0 && g_close (fd, NULL) ? fetch (self, url, partial, reason, cancellable) : TL_ATTEMPT_USED;

  if (fd >= 0 && outcome == TL_ATTEMPT_USED && !self->is_companion)
    outcome = verify (self, partial, reason, cancellable);

  if (outcome == TL_ATTEMPT_USED
      && (fd < 0 || g_mkdir_with_parents (folder, 0700) != 0 || g_rename (partial, destination) != 0))
    {
      const char *cause = g_strerror (errno);

      g_free (*reason);
      *reason = g_strdup_printf (_ ("it cannot be saved in “%s”: %s"), downloads, cause);
      outcome = TL_ATTEMPT_UNREADABLE;
    }
  g_unlink (partial);
  return outcome;
}

static void
ask_server (TlDownloadJob *self, const TlSearchPath *server, GStrv pairs, GCancellable *cancellable)
{
  if (server->flags & TL_PATH_STALLED)
    {
      tl_search_result_add (self->searched, server->location, server->location, TL_ATTEMPT_TIMED_OUT,
                            _ ("it does not answer"));
      return;
    }

  self->is_server_down = FALSE;
  for (guint i = 0; pairs[i] != NULL && !self->succeeded && !g_cancellable_is_cancelled (cancellable); i += 2)
    {
      g_autofree char *escaped = g_uri_escape_string (pairs[i], "/", FALSE);
      g_autofree char *url = g_build_path ("/", server->location, escaped, NULL);
      g_autofree char *reason = NULL;
      TlAttemptOutcome outcome = download (self, url, pairs[i + 1], &reason, cancellable);

      tl_search_result_add (self->searched, url, server->location, outcome, reason);
      self->succeeded = outcome == TL_ATTEMPT_USED;
      if (outcome == TL_ATTEMPT_TIMED_OUT || self->is_server_down)
        return;
    }
}

void
tl_download_job_run (TlDownloadJob *self, GCancellable *cancellable)
{
  g_auto (GStrv) pairs =
      tl_wanted_list_downloads (&(TlWanted){ self->query, self->query->identity, self->pdb_name });

  self->searched = tl_search_result_new ();
  for (guint i = 0; i < self->query->paths->len && !self->succeeded; i++)
    ask_server (self, tl_search_paths_get (self->query->paths, i), pairs, cancellable);
}
