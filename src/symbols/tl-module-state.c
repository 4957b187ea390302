#include "symbols/tl-module-state.h"

#include <glib/gi18n.h>

#include "base/system/tl-host.h"
#include "symbols/tl-map-file.h"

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
find_attempt (const TlSearchResult *searched, const TlSearchResult *downloads, TlAttemptOutcome outcome)
{
  const TlAttempt *attempt = tl_search_result_get_attempt (searched, outcome);

  return attempt == NULL && downloads != NULL ? tl_search_result_get_attempt (downloads, outcome) : attempt;
}

/* The most telling attempt decides, not the last. */
static TlModuleStatus
explain (const TlSearchResult *searched, const TlSearchResult *downloads, GString *message)
{
  const TlAttempt *attempt;

  if (searched->detail == TL_DETAIL_LINES)
    return TL_MODULE_LOADED;

  if ((attempt = find_attempt (searched, downloads, TL_ATTEMPT_UNREADABLE)) != NULL)
    {
      g_string_printf (message, _ ("Cannot read “%s”: %s."), attempt->path, attempt->detail);
      append_sentence (message,
                       searched->detail == TL_DETAIL_NAMES ? _ ("Only function names are known.") : NULL);
      append_sentence (message, _ ("Replace it with an intact copy."));
      return TL_MODULE_FAILED;
    }
  if ((attempt = find_attempt (searched, downloads, TL_ATTEMPT_UNUSABLE)) != NULL)
    {
      g_string_printf (message, _ ("Cannot use “%s”: %s."), attempt->path, attempt->detail);
      return TL_MODULE_FAILED;
    }
  if (searched->detail == TL_DETAIL_NAMES && searched->is_stripped)
    {
      g_string_printf (
          message,
          _ ("“%s” is stripped, so only the functions that it exports have names. Add the folder of "
             "its debug file, or of a copy that is not stripped."),
          searched->symbol_file);
      return TL_MODULE_LOADED;
    }
  if (searched->detail == TL_DETAIL_NAMES)
    {
      g_string_assign (
          message,
          _ ("Only a symbol table was found. Add the folder of its debug file for lines and inlined calls."));
      return TL_MODULE_LOADED;
    }
  if ((attempt = find_attempt (searched, downloads, TL_ATTEMPT_MISMATCH)) != NULL)
    {
      if (g_str_equal (attempt->path, TL_RUNNING_VDSO))
        g_string_printf (message, _ ("The running kernel’s vdso is another build: %s."), attempt->detail);
      else
        g_string_printf (message, _ ("“%s” is another build: %s."), attempt->path, attempt->detail);
      append_sentence (message, _ ("Add the folder of the build that was traced."));
      return TL_MODULE_MISMATCH;
    }

  if ((attempt = find_attempt (searched, downloads, TL_ATTEMPT_NO_DEBUG_INFO)) != NULL)
    g_string_printf (message, _ ("“%s” has no symbols."), attempt->path);
  else if ((attempt = find_attempt (searched, downloads, TL_ATTEMPT_TIMED_OUT)) != NULL)
    g_string_printf (message, _ ("“%s” does not answer."), attempt->root);
  else if (find_attempt (searched, downloads, TL_ATTEMPT_SERVER_ERROR) != NULL)
    return TL_MODULE_NOT_FOUND;
  else
    g_string_assign (message, _ ("No search path has its files."));
  append_sentence (message, searched->remedy != NULL ? searched->remedy
                                                     : _ ("Add the folder that holds its debug file."));
  return TL_MODULE_NOT_FOUND;
}

static void
mention_server_error (const TlSearchResult *downloads, GString *message)
{
  const TlAttempt *attempt =
      downloads != NULL ? tl_search_result_get_attempt (downloads, TL_ATTEMPT_SERVER_ERROR) : NULL;
  g_autofree char *sentence = NULL;

  if (attempt == NULL)
    return;
  sentence = g_strdup_printf (_ ("The download from “%s” failed: %s."), attempt->root,
                              attempt->detail != NULL ? attempt->detail : _ ("the downloader stopped"));
  append_sentence (message, sentence);
}

static void
mention_hidden (const TlSearchResult *searched, GString *message)
{
  const TlAttempt *attempt = tl_search_result_get_attempt (searched, TL_ATTEMPT_HIDDEN);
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
tl_module_state_new (TlTrace *trace, const TlSearchResult *searched, const TlSearchResult *downloads,
                     const char *gaps)
{
  guint n_local = searched->attempts->len,
        n_attempts = n_local + (downloads != NULL ? downloads->attempts->len : 0);
  TlAttempt *attempts = tl_trace_alloc_for_symbols (trace, n_attempts * sizeof *attempts);
  TlModuleState *state = tl_trace_alloc_for_symbols (trace, sizeof *state);
  g_autoptr (GString) message = g_string_new (NULL);
  TlModuleStatus status = explain (searched, downloads, message);

  if (searched->detail != TL_DETAIL_LINES)
    {
      mention_server_error (downloads, message);
      mention_hidden (searched, message);
    }
  if (searched->detail != TL_DETAIL_NONE)
    {
      append_sentence (message, searched->caveat);
      append_sentence (message, gaps);
    }

  for (guint i = 0; i < n_attempts; i++)
    {
      const TlAttempt *attempt = i < n_local ? &g_array_index (searched->attempts, TlAttempt, i)
                                             : &g_array_index (downloads->attempts, TlAttempt, i - n_local);

      attempts[i] = (TlAttempt){ keep (trace, attempt->path), keep (trace, attempt->root),
                                 keep (trace, attempt->detail), attempt->outcome };
    }
  *state = (TlModuleState){ status,
                            keep (trace, searched->symbol_file),
                            keep (trace, message->str),
                            attempts,
                            n_attempts,
                            searched->is_stripped && searched->detail == TL_DETAIL_NAMES };
  return state;
}

const TlModuleState *
tl_module_state_new_pending (TlTrace *trace, const TlModuleState *previous, const char *message)
{
  TlModuleState *state = tl_trace_alloc_for_symbols (trace, sizeof *state);

  *state = *previous;
  state->status = TL_MODULE_PENDING;
  state->message = keep (trace, message);
  return state;
}
