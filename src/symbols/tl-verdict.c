#include "symbols/tl-verdict.h"

#include <glib/gi18n.h>

#include "base/system/tl-host.h"

static const char *
keep (TlTrace *trace, const char *text)
{
  return text != NULL && *text != '\0'
             ? memcpy (tl_trace_alloc_for_symbols (trace, strlen (text) + 1), text, strlen (text) + 1)
             : NULL;
}

static void
append_sentence (GString *message, const char *sentence)
{
  if (sentence != NULL && *sentence != '\0')
    g_string_append_printf (message, "%s%s", message->len > 0 ? " " : "", sentence);
}

static const TlAttempt *
find_attempt (const TlFinding *finding, const TlFinding *downloads, TlAttemptOutcome outcome)
{
  const TlAttempt *attempt = tl_finding_get_attempt (finding, outcome);

  return attempt == NULL && downloads != NULL ? tl_finding_get_attempt (downloads, outcome) : attempt;
}

/* The most telling attempt decides, not the last. */
static TlModuleStatus
explain (const TlFinding *finding, const TlFinding *downloads, GString *message)
{
  const TlAttempt *attempt;

  if (finding->detail == TL_DETAIL_LINES)
    return TL_MODULE_LOADED;

  if ((attempt = find_attempt (finding, downloads, TL_ATTEMPT_UNREADABLE)) != NULL)
    {
      g_string_printf (message, _ ("Cannot read “%s”: %s."), attempt->path, attempt->detail);
      append_sentence (message,
                       finding->detail == TL_DETAIL_NAMES ? _ ("Only function names are known.") : NULL);
      append_sentence (message, _ ("Replace it with an intact copy."));
      return TL_MODULE_FAILED;
    }
  if ((attempt = find_attempt (finding, downloads, TL_ATTEMPT_UNUSABLE)) != NULL)
    {
      g_string_printf (message, _ ("Cannot use “%s”: %s."), attempt->path, attempt->detail);
      return TL_MODULE_FAILED;
    }
  if (finding->detail == TL_DETAIL_NAMES && finding->is_stripped)
    {
      g_string_printf (
          message,
          _ ("“%s” is stripped, so only the functions that it exports have names. Add the folder of "
             "its debug file, or of a copy that is not stripped."),
          finding->symbol_file);
      return TL_MODULE_LOADED;
    }
  if (finding->detail == TL_DETAIL_NAMES)
    {
      g_string_assign (
          message,
          _ ("Only a symbol table was found. Add the folder of its debug file for lines and inlined calls."));
      return TL_MODULE_LOADED;
    }
  if ((attempt = find_attempt (finding, downloads, TL_ATTEMPT_MISMATCH)) != NULL)
    {
      g_string_printf (message, _ ("“%s” is another build: %s."), attempt->path, attempt->detail);
      append_sentence (message, _ ("Add the folder of the build that was traced."));
      return TL_MODULE_MISMATCH;
    }

  if ((attempt = find_attempt (finding, downloads, TL_ATTEMPT_NO_DEBUG_INFO)) != NULL)
    g_string_printf (message, _ ("“%s” has no symbols."), attempt->path);
  else if ((attempt = find_attempt (finding, downloads, TL_ATTEMPT_TIMED_OUT)) != NULL)
    g_string_printf (message, _ ("“%s” does not answer."), attempt->root);
  else if (find_attempt (finding, downloads, TL_ATTEMPT_SERVER_ERROR) != NULL)
    return TL_MODULE_NOT_FOUND;
  else
    g_string_assign (message, _ ("No search path has its files."));
  append_sentence (message, finding->remedy != NULL ? finding->remedy
                                                    : _ ("Add the folder that holds its debug file."));
  return TL_MODULE_NOT_FOUND;
}

static void
mention_server_error (const TlFinding *downloads, GString *message)
{
  const TlAttempt *attempt =
      downloads != NULL ? tl_finding_get_attempt (downloads, TL_ATTEMPT_SERVER_ERROR) : NULL;
  g_autofree char *sentence = NULL;

  if (attempt == NULL)
    return;
  sentence = g_strdup_printf (_ ("The download from “%s” failed: %s."), attempt->root,
                              attempt->detail != NULL ? attempt->detail : _ ("the downloader stopped"));
  append_sentence (message, sentence);
}

static void
mention_hidden (const TlFinding *finding, GString *message)
{
  const TlAttempt *attempt = tl_finding_get_attempt (finding, TL_ATTEMPT_HIDDEN);
  g_autofree char *sentence = NULL;

  if (attempt == NULL)
    return;

  sentence =
      tl_host_is_wrapper (attempt->path)
          ? g_strdup (_ ("The sandbox hides the trace’s own folder until you choose it in the window."))
          : g_strdup_printf (_ ("The sandbox hides “%s” until you choose it in the window."), attempt->path);
  append_sentence (message, sentence);
}

const TlModuleState *
tl_verdict_new (TlTrace *trace, const TlFinding *finding, const TlFinding *downloads, const char *gaps)
{
  guint n_local = finding->attempts->len,
        n_attempts = n_local + (downloads != NULL ? downloads->attempts->len : 0);
  TlAttempt *attempts = tl_trace_alloc_for_symbols (trace, n_attempts * sizeof *attempts);
  TlModuleState *state = tl_trace_alloc_for_symbols (trace, sizeof *state);
  g_autoptr (GString) message = g_string_new (NULL);
  TlModuleStatus status = explain (finding, downloads, message);

  if (finding->detail != TL_DETAIL_LINES)
    {
      mention_server_error (downloads, message);
      mention_hidden (finding, message);
    }
  if (finding->detail != TL_DETAIL_NONE)
    {
      append_sentence (message, finding->caveat);
      append_sentence (message, gaps);
    }

  for (guint i = 0; i < n_attempts; i++)
    {
      const TlAttempt *attempt = i < n_local ? &g_array_index (finding->attempts, TlAttempt, i)
                                             : &g_array_index (downloads->attempts, TlAttempt, i - n_local);

      attempts[i] = (TlAttempt){ keep (trace, attempt->path), keep (trace, attempt->root),
                                 keep (trace, attempt->detail), attempt->outcome };
    }
  *state = (TlModuleState){ status,
                            keep (trace, finding->symbol_file),
                            keep (trace, message->str),
                            attempts,
                            n_attempts,
                            finding->is_stripped && finding->detail == TL_DETAIL_NAMES };
  return state;
}

const TlModuleState *
tl_verdict_new_pending (TlTrace *trace, const TlModuleState *previous, const char *message)
{
  TlModuleState *state = tl_trace_alloc_for_symbols (trace, sizeof *state);

  *state = *previous;
  state->status = TL_MODULE_PENDING;
  state->message = keep (trace, message);
  return state;
}
