/* Log messages and bookmarks: a spec gives the format, and each event its arguments. */

#include "readers/utrace/analyze/tl-utrace-analyzer.h"
#include "readers/utrace/analyze/tl-utrace-format.h"

static const TlAnomaly no_format = {
  "unknown-format", TL_SEVERITY_NOTE,
  N_ ("The formats of some log messages or bookmarks are not in the trace")
};

typedef enum
{
  KIND_LOG,
  KIND_BOOKMARK,
  N_KINDS
} Kind;

typedef struct
{
  const char *format;
  TlLogLevel level;
  TlText file;
  guint32 line;
  TlName category;
} Spec;

typedef struct
{
  Kind kind;
  guint64 point;
  TlTime time;
  guint32 thread;
  guint32 callstack;
  GArray *args;
} Message;

typedef struct
{
  TlUtraceSession *session;
  GArray *specs;
  TlIdMap specs_by_point[N_KINDS];
  GQueue early; /* messages that overtook their specs */
} Logs;

static void
message_free (gpointer message)
{
  g_array_unref (((Message *) message)->args);
  g_free (message);
}

static const Spec *
find_spec (Logs *self, const Message *message)
{
  guint32 number = tl_id_map_lookup (&self->specs_by_point[message->kind], message->point);

  return number != 0 ? &g_array_index (self->specs, Spec, number - 1) : NULL;
}

static void
write_message (Logs *self, const Message *message, const Spec *spec)
{
  TlTrace *trace = self->session->trace;
  g_autofree char *formatted = tl_utrace_format (spec->format, message->args);
  TlText text = tl_trace_add_text (trace, formatted);

  if (message->kind == KIND_LOG)
    tl_trace_add_row (trace, &tl_logs_table,
                      &(TlLog){ .time = message->time,
                                .text = text,
                                .file = spec->file,
                                .line = spec->line,
                                .level = spec->level,
                                .category = spec->category,
                                .thread = message->thread });
  else
    tl_trace_add_row (trace, &tl_marks_table,
                      &(TlMark){ message->time, text, message->thread, message->callstack });
}

static void
add_message (Logs *self, const TlUtraceEvent *event, Kind kind, TlUtraceKey point)
{
  TlUtraceSession *session = self->session;
  Message message = {
    .kind = kind,
    .point = tl_utrace_uint (event, point),
    .time = tl_utrace_session_event_time (session, event),
    .thread = tl_utrace_session_show_thread (session, tl_utrace_session_get_thread (session, event)),
    .callstack = tl_utrace_session_get_callstack (session, tl_utrace_uint (event, KEY_CallstackId)),
    .args = tl_utrace_args_from_packed (tl_utrace_bytes (event, KEY_FormatArgs)),
  };
  const Spec *spec = find_spec (self, &message);

  if (spec != NULL)
    {
      write_message (self, &message, spec);
      g_array_unref (message.args);
    }
  else
    g_queue_push_tail (&self->early, g_memdup2 (&message, sizeof message));
}

static void
add_spec (Logs *self, const TlUtraceEvent *event, Kind kind, TlUtraceKey point, Spec spec)
{
  TlTrace *trace = self->session->trace;
  TlCursor attachment = event->attachment;
  g_autofree char *file =
      tl_utrace_dup_text (event, tl_utrace_has (event, KEY_File) ? KEY_File : KEY_FileName, &attachment, 1);

  spec.file = tl_trace_add_text (trace, file);
  spec.line = tl_utrace_uint (event, KEY_Line);
  spec.format = tl_trace_take_text (trace, tl_utrace_dup_text (event, KEY_FormatString, &attachment, 2));

  g_array_append_val (self->specs, spec);
  tl_id_map_insert (&self->specs_by_point[kind], tl_utrace_uint (event, point), self->specs->len);
}

static TlName
get_category (Logs *self, const TlUtraceEvent *event)
{
  return tl_utrace_session_get_name (self->session, TL_UTRACE_NAMES_LOG_CATEGORY,
                                     tl_utrace_uint (event, KEY_CategoryPointer));
}

static void
on_category (gpointer state, const TlUtraceEvent *event)
{
  Logs *self = state;

  tl_trace_set_name (self->session->trace, get_category (self, event),
                     tl_utrace_session_get_text (self->session, event, KEY_Name, 2));
}

static void
on_log_spec (gpointer state, const TlUtraceEvent *event)
{
  add_spec (state, event, KIND_LOG, KEY_LogPoint,
            (Spec){ .level = MIN (tl_utrace_uint (event, KEY_Verbosity) & 0xf, TL_LOG_UNKNOWN),
                    .category = get_category (state, event) });
}

static void
on_log (gpointer state, const TlUtraceEvent *event)
{
  add_message (state, event, KIND_LOG, KEY_LogPoint);
}

static void
on_bookmark_spec (gpointer state, const TlUtraceEvent *event)
{
  add_spec (state, event, KIND_BOOKMARK, KEY_BookmarkPoint, (Spec){ 0 });
}

static void
on_bookmark (gpointer state, const TlUtraceEvent *event)
{
  add_message (state, event, KIND_BOOKMARK, KEY_BookmarkPoint);
}

static void
logs_flush (gpointer state, gboolean is_final)
{
  static const Spec unknown = { .format = "<unknown>", .level = TL_LOG_UNKNOWN };
  Logs *self = state;

  /* One message that never gets its spec holds up the others until the end, but keeps this linear. */
  while (self->early.length > 0)
    {
      const Message *message = g_queue_peek_head (&self->early);
      const Spec *spec = find_spec (self, message);

      if (spec == NULL && !is_final)
        break;
      if (spec == NULL)
        tl_trace_report (self->session->trace, &no_format);

      write_message (self, message, spec != NULL ? spec : &unknown);
      message_free (g_queue_pop_head (&self->early));
    }
}

static void
logs_init (gpointer state)
{
  ((Logs *) state)->specs = g_array_new (FALSE, FALSE, sizeof (Spec));
}

static void
logs_clear (gpointer state)
{
  Logs *self = state;

  g_array_unref (self->specs);
  for (guint kind = 0; kind < N_KINDS; kind++)
    tl_id_map_clear (&self->specs_by_point[kind]);
  g_queue_clear_full (&self->early, message_free);
}

static const TlUtraceRoute routes[] = {
  { "Logging.LogCategory", on_category }, { "Logging.LogMessageSpec", on_log_spec },
  { "Logging.LogMessage", on_log },       { "Misc.BookmarkSpec", on_bookmark_spec },
  { "Misc.Bookmark", on_bookmark },       { NULL },
};

const TlUtraceAnalyzer tl_utrace_logs_analyzer = { sizeof (Logs), routes, .init = logs_init,
                                                   .flush = logs_flush, .clear = logs_clear };
