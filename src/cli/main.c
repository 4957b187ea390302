/* tracelathe-cli. Scripts read what it prints, so it is in English and in no locale. */

#include <pthread.h>
#include <signal.h>
#include <stdio.h>

#include "base/system/tl-out-of-memory.h"
#include "base/text/tl-error.h"
#include "base/text/tl-locale.h"
#include "cli/tl-invocation.h"
#include "config.h"

enum
{
  EXIT_OVER_BUDGET = 1,
  EXIT_USAGE = 2,
  EXIT_INPUT = 3
};

static const TlCommand *const commands[] = { &tl_run_command,       &tl_info_command,  &tl_report_command,
                                             &tl_compare_command,   &tl_check_command, &tl_query_command,
                                             &tl_trend_command,     &tl_pack_command,  &tl_export_command,
                                             &tl_symbolize_command, &tl_dump_command,  &tl_record_command };

static void
print_usage (FILE *stream)
{
  fputs ("Usage: tracelathe-cli COMMAND [OPTION...]\n\n", stream);
  for (gsize i = 0; i < G_N_ELEMENTS (commands); i++)
    fprintf (stream, "  %-9s %-18s %s\n", commands[i]->name, commands[i]->operands, commands[i]->summary);
  fputs ("\nA TRACE of - is standard input. For the options, run tracelathe-cli COMMAND --help.\n", stream);
}

static gboolean
run (TlInvocation *invocation, char **arguments, GError **error)
{
  const char *names[G_N_ELEMENTS (commands) + 1] = { NULL };

  for (gsize i = 0; i < G_N_ELEMENTS (commands); i++)
    {
      if (g_str_equal (commands[i]->name, arguments[0]))
        return tl_invocation_parse (invocation, commands[i], arguments, error)
               && commands[i]->run (invocation, error);
      names[i] = commands[i]->name;
    }
  tl_error_set_unknown (error, "command", arguments[0], names);
  return FALSE;
}

static int
report_failure (const GError *error)
{
  tl_complain ("%s%s", error->message,
               g_str_has_suffix (error->message, ".") || g_str_has_suffix (error->message, "?")
                       || g_str_has_prefix (error->message, "Usage")
                   ? ""
                   : ".");
  return error->domain == G_OPTION_ERROR || g_error_matches (error, TL_ERROR, TL_ERROR_USAGE) ? EXIT_USAGE
                                                                                              : EXIT_INPUT;
}

/* A limit on memory counts the whole of each thread's stack, which is 8 MiB by default. */
static void
shrink_stacks (void)
{
  pthread_attr_t attributes;

  pthread_attr_init (&attributes);
  pthread_attr_setstacksize (&attributes, (gsize) 2 << 20);
  pthread_setattr_default_np (&attributes);
  pthread_attr_destroy (&attributes);
}

int
main (int argc, char **argv)
{
  g_auto (TlInvocation) invocation = { 0 };
  g_autoptr (GError) error = NULL;

  tl_locale_init (LC_CTYPE, "C.UTF-8");
  /* This comes first, because a program would inherit the signals that are ignored below. */
  for (gsize i = 0; i < G_N_ELEMENTS (commands); i++)
    if (commands[i]->hand_over != NULL && g_strcmp0 (argv[1], commands[i]->name) == 0)
      commands[i]->hand_over (argv + 1);
  signal (SIGPIPE, SIG_IGN);
  signal (SIGXFSZ, SIG_IGN);
  tl_exit_when_out_of_memory ("tracelathe-cli: Memory ran out. A lower --memory-budget keeps more of the "
                              "trace in the cache folder.\n",
                              EXIT_INPUT);
  shrink_stacks ();

  if (argc < 2 || g_str_equal (argv[1], "--help") || g_str_equal (argv[1], "-h")
      || g_str_equal (argv[1], "help"))
    {
      print_usage (argc < 2 ? stderr : stdout);
      return argc < 2 ? EXIT_USAGE : EXIT_SUCCESS;
    }
  if (g_str_equal (argv[1], "--version"))
    return puts ("tracelathe-cli " PACKAGE_VERSION) < 0 ? EXIT_INPUT : EXIT_SUCCESS;

  if (!run (&invocation, argv + 1, &error) && !g_error_matches (error, G_IO_ERROR, G_IO_ERROR_BROKEN_PIPE))
    return report_failure (error);
  /* It is no failure, since a reader such as head(1) may have had all that it wants. */
  if (error != NULL)
    tl_complain ("warning: The output is incomplete, because its pipe was closed.");
  return invocation.has_failed ? EXIT_OVER_BUDGET : EXIT_SUCCESS;
}
