#include "symbols/tl-worker.h"

#include <glib/gi18n.h>
#include <locale.h>
#include <signal.h>

#include "base/system/tl-subprocess.h"
#include "base/text/tl-error.h"
#include "config.h"

struct _TlWorker
{
  GSubprocess *process;
};

TlWorker *
tl_worker_new (void)
{
  return g_new0 (TlWorker, 1);
}

void
tl_worker_free (TlWorker *self)
{
  if (self->process != NULL)
    g_subprocess_force_exit (self->process);
  g_clear_object (&self->process);
  g_free (self);
}

static gpointer
fail (GCancellable *cancellable, GError **error)
{
  if (!g_cancellable_set_error_if_cancelled (cancellable, error))
    g_set_error_literal (error, TL_ERROR, TL_ERROR_UNREADABLE,
                         _ ("it stopped the symbol reader, so it is damaged or was changed meanwhile"));
  return NULL;
}

/* For a worker that has closed its pipes. */
static gpointer
explain_end (TlWorker *self, GCancellable *cancellable, GError **error)
{
  TlWorkerEnd end = tl_subprocess_await_end (self->process, cancellable);

  if (end == TL_WORKER_FAILED)
    return fail (cancellable, error);
  g_set_error_literal (error, TL_ERROR, TL_ERROR_UNUSABLE,
                       end == TL_WORKER_OUT_OF_TIME
                           ? _ ("the symbol reader gave up on it after two minutes of computing")
                           : _ ("the symbol reader was killed, perhaps because memory ran out"));
  return NULL;
}

GVariant *
tl_worker_call (TlWorker *self, const char *name, GVariant *request, GCancellable *cancellable,
                GError **error)
{
  g_autoptr (GVariant) owned = g_variant_ref_sink (request);
  g_autoptr (GError) failure = NULL;
  GVariant *reply = NULL;

  if (self->process == NULL)
    self->process = tl_subprocess_start (name, setlocale (LC_MESSAGES, NULL), 0, &failure);
  if (failure != NULL)
    {
      g_set_error_literal (error, TL_ERROR, TL_ERROR_UNUSABLE, failure->message);
      return NULL;
    }
  if (tl_message_send (g_subprocess_get_stdin_pipe (self->process), owned, cancellable, NULL))
    reply = tl_message_receive (g_subprocess_get_stdout_pipe (self->process), cancellable, NULL);
  return reply != NULL ? reply : explain_end (self, cancellable, error);
}

TlSearchResult *
tl_worker_locate (TlWorker *self, const TlSymbolRequest *query, GCancellable *cancellable, GError **error)
{
  g_autoptr (GVariant) reply =
      tl_worker_call (self, TL_SYMBOL_WORKER, tl_symbol_request_serialize (query), cancellable, error);
  TlSearchResult *searched = reply != NULL ? tl_search_result_deserialize (reply) : NULL;

  return searched != NULL || reply == NULL ? searched : fail (cancellable, error);
}

/* Copies the strings into the trace, and lists them by number. */
static GPtrArray *
keep_strings (GVariant *variant, TlTrace *trace)
{
  GPtrArray *strings = g_ptr_array_new ();
  gsize size;
  gconstpointer bytes = g_variant_get_fixed_array (variant, &size, 1);
  TlCursor kept =
      tl_cursor (size > 0 ? memcpy (tl_trace_alloc_for_symbols (trace, size), bytes, size) : NULL, size);

  g_ptr_array_add (strings, NULL);
  while (tl_cursor_more (&kept))
    {
      const char *text = tl_cursor_string (&kept);

      g_ptr_array_add (strings, g_utf8_validate (text, -1, NULL) ? (gpointer) text : NULL);
    }
  return strings;
}

static const char *
get_string (const GPtrArray *strings, guint32 id)
{
  return id < strings->len ? g_ptr_array_index (strings, id) : NULL;
}

/* A worker that a debug file has corrupted may send anything. */
static TlSymbol **
make_symbols (GVariant *reply, guint n_offsets, TlTrace *trace)
{
  g_autoptr (GVariant) answer_list = NULL;
  g_autoptr (GVariant) frame_list = NULL;
  g_autoptr (GVariant) text = NULL;
  g_autoptr (GPtrArray) strings = NULL;
  const TlLookUpFrame *frames;
  const TlLookUp *look_ups;
  gsize n_answers, n_frames;
  TlSymbol **symbols;

  g_variant_get_child (reply, 0, TL_LOOK_UPS_FORMAT, &answer_list, &frame_list, &text);
  look_ups = g_variant_get_fixed_array (answer_list, &n_answers, sizeof *look_ups);
  frames = g_variant_get_fixed_array (frame_list, &n_frames, sizeof *frames);
  if (n_answers != n_offsets)
    return NULL;

  strings = keep_strings (text, trace);
  symbols = g_new (TlSymbol *, n_answers);
  for (gsize i = 0; i < n_answers; i++)
    {
      guint32 depth =
          (guint64) look_ups[i].first + look_ups[i].n_frames <= n_frames ? look_ups[i].n_frames : 0;

      symbols[i] = tl_trace_alloc_for_symbols (trace, sizeof (TlSymbol) + depth * sizeof (TlSourceFrame));
      symbols[i]->n_frames = depth;
      symbols[i]->function_offset = look_ups[i].function_offset;
      symbols[i]->binary = get_string (strings, look_ups[i].binary);
      for (guint32 j = 0; j < depth; j++)
        {
          const TlLookUpFrame *frame = &frames[look_ups[i].first + j];

          symbols[i]->frames[j] =
              (TlSourceFrame){ .function = get_string (strings, frame->function),
                               .file = get_string (strings, frame->file),
                               .line = frame->line,
                               .declaration_line = frame->declaration_line,
                               .declaration_file = get_string (strings, frame->declaration_file),
                               .checksum = get_string (strings, frame->checksum) };
        }
    }
  return symbols;
}

TlSymbol **
tl_worker_look_up (TlWorker *self, const GArray *offsets, TlTrace *trace, char **gaps, gboolean *is_damaged,
                   GCancellable *cancellable, GError **error)
{
  g_autoptr (GVariant) reply = tl_worker_call (
      self, TL_SYMBOL_WORKER,
      g_variant_new_fixed_array (G_VARIANT_TYPE_UINT64, offsets->data, offsets->len, sizeof (guint64)),
      cancellable, error);
  TlSymbol **symbols = reply != NULL && g_variant_is_of_type (reply, G_VARIANT_TYPE (TL_LOOK_UP_TYPE))
                           ? make_symbols (reply, offsets->len, trace)
                           : NULL;

  if (symbols == NULL)
    return reply != NULL ? fail (cancellable, error) : NULL;
  g_variant_get_child (reply, 1, "s", gaps);
  g_variant_get_child (reply, 2, "b", is_damaged);
  return symbols;
}
