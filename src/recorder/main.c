/* tracelathe-recorder, which `tracelathe-cli run` hands over to. It is a program of its own so that it starts
 * quickly, and passes on the signals, limits and descriptors that it was started with. */

#include "config.h"

#include <errno.h>
#include <fcntl.h>
#include <locale.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/text/tl-text.h"
#include "recorder/tl-launch.h"
#include "recorder/tl-signals.h"

/* The last three are as in env(1), to stay clear of the statuses that programs use. */
enum
{
  EXIT_USAGE = 2,
  EXIT_CANNOT_RECORD = 125,
  EXIT_CANNOT_RUN = 126,
  EXIT_NOT_FOUND = 127
};

#define USAGE "[-o FILE] [--memory] [--cpu] [--no-files] -- PROGRAM [ARG...]"

static gboolean
parse_options (TlLaunch *launch, char **output, int *argc, char ***argv)
{
  const GOptionEntry entries[] = {
    { "output", 'o', 0, G_OPTION_ARG_FILENAME, output, "Write this file, rather than PROGRAM.tltrace",
      "FILE" },
    { "memory", 0, 0, G_OPTION_ARG_NONE, &launch->records_memory, "Record allocations, with callstacks" },
    { "cpu", 0, 0, G_OPTION_ARG_NONE, &launch->samples, "Record samples and context switches" },
    { "no-files", 0, G_OPTION_FLAG_REVERSE, G_OPTION_ARG_NONE, &launch->records_files,
      "Leave out file activity" },
    { "ptrace", 0, 0, G_OPTION_ARG_NONE, &launch->forces_ptrace,
      "Use ptrace, which is slower, but sees calls that bypass the C library" },
    { NULL },
  };
  g_autoptr (GOptionContext) context = g_option_context_new ("-- PROGRAM [ARG...]");
  g_autoptr (GError) error = NULL;

  g_set_prgname ("tracelathe-cli run");
  g_option_context_set_summary (context, "Record a program and its children");
  g_option_context_set_strict_posix (context, TRUE);
  g_option_context_add_main_entries (context, entries, NULL);
  if (!g_option_context_parse (context, argc, argv, &error))
    {
      tl_say ("%s.", error->message);
      return FALSE;
    }

  launch->arguments = *argv + 1 + (g_strcmp0 ((*argv)[1], "--") == 0);
  if (launch->arguments[0] == NULL)
    tl_say ("Usage: tracelathe-cli run " USAGE);
  else if (launch->forces_ptrace && launch->records_memory)
    tl_say ("--memory cannot be used with --ptrace.");
  else if (g_strcmp0 (*output, "-") == 0)
    tl_say ("Standard output is the program’s, so name a file to record to.");
  else
    return TRUE;
  return FALSE;
}

/* If standard error is closed, the trace must not get its number. These close again for the program. */
static void
fill_standard_descriptors (void)
{
  for (int descriptor = 0; descriptor <= STDERR_FILENO; descriptor++)
    if (fcntl (descriptor, F_GETFD) < 0)
      open ("/dev/null", O_RDWR | O_CLOEXEC);
}

/* The lock keeps two recordings out of one file, and tells a window that the file still grows. Some file
 * systems have no locks. */
static int
open_locked (const char *path, int flags)
{
  int file = open (path, O_WRONLY | O_CREAT | O_CLOEXEC | flags, 0666);
  struct stat status;

  if (file < 0 || fstat (file, &status) != 0 || !S_ISREG (status.st_mode))
    return file;
  if ((flock (file, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK) && ftruncate (file, 0) == 0)
    return file;
  close (file);
  return -1;
}

/* Without a name from the user, no file is replaced. */
static int
create_trace (char **path, const char *program)
{
  int file = -1;

  if (*path != NULL)
    return open_locked (*path, 0);
  errno = EEXIST;
  for (guint number = 1; file < 0 && errno == EEXIST; number++)
    {
      g_free (*path);
      *path = number > 1 ? g_strdup_printf ("%s-%u.tltrace", tl_text_get_basename (program), number)
                         : g_strconcat (tl_text_get_basename (program), ".tltrace", NULL);
      file = open_locked (*path, O_EXCL);
    }
  return file;
}

static void
print_notices (const TlSession *session)
{
  for (TlNotice notice = 0; notice < TL_N_NOTICES; notice++)
    if (session->notices[notice].count > 0 && notice != TL_NOTICE_DEEP_STACKS)
      {
        g_autofree char *text =
            tl_diagnostic_to_string (&(TlDiagnostic){ &tl_notices[notice], session->notices[notice].count,
                                                      .subject = session->notices[notice].subject });

        tl_say ("%s%s.", tl_notices[notice].severity != TL_SEVERITY_NOTE ? "warning: " : "", text);
      }
}

/* Returns a status as wait() gives it. */
static int
record (int argc, char **argv)
{
  g_autofree char *own_path = g_canonicalize_filename (argv[0], NULL);
  g_autofree char *own_folder = g_path_get_dirname (own_path);
  TlLaunch launch = { .library_folder = own_folder, .records_files = TRUE };
  g_autofree char *program = NULL;
  g_autofree char *output = NULL;
  g_autoptr (TlSession) session = NULL;
  g_autoptr (GError) error = NULL;
  gboolean has_name;
  int file, status;

  if (!parse_options (&launch, &output, &argc, &argv))
    return W_EXITCODE (EXIT_USAGE, 0);
  program = strchr (launch.arguments[0], '/') != NULL ? g_strdup (launch.arguments[0])
                                                      : g_find_program_in_path (launch.arguments[0]);
  if (program == NULL || access (program, X_OK) != 0 || g_file_test (program, G_FILE_TEST_IS_DIR))
    {
      gboolean exists = program != NULL && g_file_test (program, G_FILE_TEST_EXISTS);

      tl_say ("Cannot run “%s”: %s.", launch.arguments[0],
              exists            ? "it is not an executable file"
              : program != NULL ? "it does not exist"
                                : "it is not on the PATH");
      return W_EXITCODE (exists ? EXIT_CANNOT_RUN : EXIT_NOT_FOUND, 0);
    }

  has_name = output != NULL;
  if ((file = create_trace (&output, program)) < 0)
    {
      tl_say ("Cannot write “%s”: %s.", output,
              errno == EWOULDBLOCK ? "another recording is writing it" : g_strerror (errno));
      return W_EXITCODE (EXIT_CANNOT_RECORD, 0);
    }
  launch.program = program;
  launch.trace_name = output;
  session = tl_session_new (file);
  if (!tl_launch_run (&launch, session, &status, &error))
    {
      tl_say ("%s.", error->message);
      if (g_file_test (output, G_FILE_TEST_IS_REGULAR))
        unlink (output);
      return W_EXITCODE (EXIT_CANNOT_RECORD, 0);
    }

  print_notices (session);
  if (!has_name)
    tl_say ("The trace is “%s”.", output);
  return status;
}

int
main (int argc, char **argv)
{
  setlocale (LC_CTYPE, "C.UTF-8");
  fill_standard_descriptors ();
  tl_exit_like (record (argc, argv));
}
