#include "readers/ctf/tl-ctf.h"

#include <glib/gi18n.h>

#include "base/system/tl-subprocess.h"
#include "config.h"
#include "readers/ctf/tl-ctf-event.h"
#include "readers/tl-feed.h"

#define WORKER "tracelathe-ctf-worker"
#define PACKET_MAGIC 0x75D11D57

static const TlAnomaly discarded = { "discarded-events", TL_SEVERITY_DAMAGE,
                                     N_ ("The tracer discarded events, because its buffers were full") };
static const TlAnomaly overwritten = {
  "discarded-packets", TL_SEVERITY_DAMAGE,
  N_ ("The tracer overwrote packets of events, because its buffers were full")
};
static const TlAnomaly damaged = { "damaged-stream", TL_SEVERITY_DAMAGE,
                                   N_ ("A stream is damaged, so the rest of the trace is lost") };
static const TlAnomaly shortened = {
  "shortened-fields", TL_SEVERITY_DAMAGE,
  N_ ("Fields were left out or shortened, past 250 in an event, 256 in an array, or 8 levels of nesting")
};
static const TlAnomaly killed = {
  "decoder-killed", TL_SEVERITY_DAMAGE,
  N_ ("The decoder was killed, perhaps because memory ran out, so the rest of the trace is missing")
};
static const TlAnomaly cut_stream = {
  "truncated", TL_SEVERITY_DAMAGE, N_ ("Streams are cut short or damaged, so their last events are lost")
};

static const TlCtfDialect *const dialects[] = { &tl_ctf_rocm_dialect, &tl_ctf_lttng_dialect };

typedef struct
{
  TlTrace *trace;
  TlPacker packer;
  TlCtfEvent event;
  GArray *classes;
  gpointer states[G_N_ELEMENTS (dialects)];
  char *failure;
  gboolean is_done;
} Decoder;

static TlCursor
take_text (TlCursor *body)
{
  const guint8 *start = body->at, *end = memchr (start, '\0', tl_cursor_left (body));

  tl_cursor_take (body, end != NULL ? (gsize) (end + 1 - start) : tl_cursor_left (body));
  return (TlCursor){ start, end != NULL ? end : start };
}

/* Finds the first of @names, and keeps it out of the arguments. */
static int
claim_field (TlCtfClass *class, const char *const *names)
{
  int index = -1;

  while (index < 0 && *names != NULL)
    index = tl_ctf_class_find_field (class, *names++);
  if (index >= 0)
    g_array_index (class->fields, TlCtfField, index).argument = 0;
  return index;
}

static void
add_class (Decoder *self, TlCursor body)
{
  TlCtfClass class = { tl_trace_intern_span (self->trace, take_text (&body)),
                       g_array_new (FALSE, FALSE, sizeof (TlCtfField)) };

  while (tl_cursor_more (&body) && class.fields->len < TL_CTF_MAX_FIELDS)
    {
      TlCtfType type = tl_cursor_u8 (&body);
      TlCursor name = take_text (&body);

      g_array_append_val (class.fields,
                          ((TlCtfField){ tl_trace_intern_span (self->trace, name),
                                         tl_trace_add_text_span (self->packer.trace, name), type }));
    }
  for (gsize i = 0; i < G_N_ELEMENTS (dialects) && class.handle == NULL; i++)
    {
      class.handle = dialects[i]->choose (&class);
      class.state = self->states[i];
    }

  /* Elsewhere, as in the kernel's events, a pid or a tid is what the event is about. */
  class.process = claim_field (&class, (const char *[]){ "vpid", class.handle != NULL ? "pid" : NULL, NULL });
  class.thread =
      claim_field (&class, (const char *[]){ "vtid", "lttng_thread_id",
                                             class.handle != NULL ? "thread_id" : NULL, "tid", NULL });
  class.command = claim_field (&class, (const char *[]){ "procname", NULL });
  class.handle = class.handle != NULL ? class.handle : tl_ctf_add_instant;
  g_array_append_val (self->classes, class);
}

static void
add_event (Decoder *self, TlCursor body)
{
  guint32 number = tl_cursor_u32 (&body);
  TlCtfEvent *event = &self->event;
  TlCtfClass *class;

  if (number >= self->classes->len)
    return;
  event->class = class = &g_array_index (self->classes, TlCtfClass, number);
  event->time = (TlTime) tl_cursor_u64 (&body);
  event->clock = tl_cursor_u64 (&body);
  for (guint i = 0; i < class->fields->len; i++)
    {
      gboolean is_text = g_array_index (class->fields, TlCtfField, i).type == TL_CTF_TEXT;

      event->values[i].number = is_text ? 0 : tl_cursor_u64 (&body);
      event->values[i].text = is_text ? take_text (&body) : tl_cursor_for_text ("");
    }
  class->count++;
  class->handle (class->state, event);
}

static void
add_environment (Decoder *self, TlCursor body)
{
  const char *name = tl_trace_intern_span (self->trace, take_text (&body));

  if (g_str_equal (name, "hostname"))
    tl_intervals_note_host (self->event.intervals, take_text (&body));
  else
    tl_trace_set_property (
        self->trace,
        (TlField){ name, TL_VALUE_TEXT, .text = tl_trace_intern_span (self->trace, take_text (&body)) });
}

static void
dispatch (Decoder *self, TlCursor body)
{
  switch (tl_cursor_u8 (&body))
    {
    case TL_CTF_EVENT:
      add_event (self, body);
      break;
    case TL_CTF_CLASS:
      add_class (self, body);
      break;
    case TL_CTF_ENVIRONMENT:
      add_environment (self, body);
      break;
    case TL_CTF_DISCARDED:
      tl_diagnostics_add (&self->trace->diagnostics, &discarded, tl_cursor_u64 (&body));
      break;
    case TL_CTF_OVERWRITTEN:
      tl_diagnostics_add (&self->trace->diagnostics, &overwritten, tl_cursor_u64 (&body));
      break;
    case TL_CTF_CUT:
      tl_diagnostics_add (&self->trace->diagnostics, &cut_stream, tl_cursor_u64 (&body));
      break;
    case TL_CTF_SHORTENED:
      tl_diagnostics_add (&self->trace->diagnostics, &shortened, tl_cursor_u64 (&body));
      break;
    case TL_CTF_FAILURE:
      g_free (self->failure);
      self->failure =
          g_utf8_make_valid ((const char *) body.at, (gssize) MAX (tl_cursor_left (&body), 1) - 1);
      break;
    default:
      self->is_done = TRUE;
    }
}

static gboolean
decode (Decoder *self, TlReading *reading, GInputStream *messages, GError **error)
{
  TlReading piped = { messages, reading->cancellable, reading->trace };
  g_auto (TlFeed) feed = tl_feed_make (&piped);
  guint32 size;

  while (tl_feed_need (&feed, sizeof size) && tl_feed_need (&feed, size = tl_cursor_u32 (&feed.unread)))
    {
      dispatch (self, tl_cursor (tl_cursor_take (&feed.unread, size), size));
      tl_reading_offer_snapshot (reading);
    }
  self->trace->diagnostics.position = 0;
  return tl_feed_finish (&feed, error);
}

static GSubprocess *
start_worker (GFile *metadata, GError **error)
{
  g_autofree char *folder = metadata != NULL && g_file_peek_path (metadata) != NULL
                                ? g_path_get_dirname (g_file_peek_path (metadata))
                                : NULL;

  if (folder == NULL)
    {
      tl_reading_refuse (error, _ ("it is only the metadata of a CTF trace, so name its folder"));
      return NULL;
    }
  return tl_subprocess_start (WORKER, folder, G_SUBPROCESS_FLAGS_STDERR_SILENCE, error);
}

/* @worker is what writes @messages, or NULL. */
static gboolean
read_messages (TlReading *reading, GInputStream *messages, GSubprocess *worker, TlIntervals *intervals,
               GError **error)
{
  g_autoptr (GArray) classes = g_array_new (FALSE, FALSE, sizeof (TlCtfClass));
  Decoder self = { reading->trace, { reading->trace }, { intervals, &self.packer }, classes };
  g_autofree char *failure = NULL;
  gboolean is_read;

  for (gsize i = 0; i < G_N_ELEMENTS (dialects); i++)
    self.states[i] = dialects[i]->begin (reading->trace, intervals);
  is_read = decode (&self, reading, messages, error);
  for (gsize i = 0; i < G_N_ELEMENTS (dialects); i++)
    dialects[i]->end (self.states[i]);
  for (guint i = 0; i < classes->len; i++)
    {
      TlCtfClass *class = &g_array_index (classes, TlCtfClass, i);

      tl_intervals_count (intervals, class->name, class->count);
      g_array_unref (class->fields);
    }

  failure = self.failure;
  if (!is_read || self.is_done)
    return is_read;
  if (worker != NULL && tl_subprocess_await_end (worker, reading->cancellable) == TL_WORKER_KILLED)
    {
      tl_trace_report (reading->trace, &killed);
      return classes->len > 0
             || tl_reading_refuse (error, _ ("its decoder was killed, perhaps because memory ran out"));
    }
  if (classes->len == 0)
    return tl_reading_refuse (error, _ ("it is a CTF trace that is damaged or cut short: %s"),
                              failure != NULL ? failure : _ ("the decoder stopped"));
  tl_trace_report (reading->trace, &damaged);
  return TRUE;
}

static gboolean
read_folder (TlReading *reading, TlIntervals *intervals, GError **error)
{
  g_autoptr (GSubprocess) worker = start_worker (reading->file, error);
  gboolean is_read;

  if (worker == NULL)
    return FALSE;
  is_read = read_messages (reading, g_subprocess_get_stdout_pipe (worker), worker, intervals, error);
  g_subprocess_force_exit (worker);
  return is_read;
}

static gboolean
read_stream (TlReading *reading, TlIntervals *intervals, GError **error)
{
  return read_messages (reading, reading->stream, NULL, intervals, error);
}

gboolean
tl_ctf_read_messages (TlReading *reading, GError **error)
{
  return tl_intervals_read_files (reading, read_stream, _ ("it is a CTF trace with no events"), error);
}

static gboolean
read_ctf (TlReading *reading, GError **error)
{
  return tl_intervals_read_files (reading, read_folder, _ ("it is a CTF trace with no events"), error);
}

/* The metadata is text, or packets in either byte order, or for CTF 2 a JSON sequence. */
static gboolean
recognise (TlCursor head)
{
  TlCursor start = head;
  guint32 magic = tl_cursor_u32 (&start);

  return magic == PACKET_MAGIC || magic == GUINT32_SWAP_LE_BE (PACKET_MAGIC)
         || tl_cursor_starts_with (head, "/* CTF 1")
         || (tl_cursor_starts_with (head, "\x1e") && tl_cursor_contains (head, "\"preamble\""));
}

static gboolean
joins (const char *name, const char *other)
{
  return g_str_equal (name, other);
}

const TlReader tl_ctf_reader = { "ctf", recognise, read_ctf, .joins = joins, .identity = TL_IDENTITY_FOLDER };
