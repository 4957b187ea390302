/* What the trace says of the process: its session properties, threads and channels. */

#include "base/text/tl-text.h"
#include "readers/utrace/analyze/tl-utrace-analyzer.h"

typedef struct
{
  const char *name;
  gboolean enabled;
  gboolean toggled;
} Channel;

typedef struct
{
  TlUtraceSession *session;
  gboolean has_properties;
  GHashTable *channels;
} Process;

static void
set_text_property (Process *self, const char *name, const char *text)
{
  tl_trace_set_property (self->session->trace,
                         (TlField){ .name = name, .kind = TL_VALUE_TEXT, .text = text });
}

/* The engine leaves the program's own name out of its command line. */
static void
set_command (Process *self, const char *arguments)
{
  TlTrace *trace = self->session->trace;
  TlProcess *process = tl_trace_edit_process (trace, trace->only_process);
  g_autofree char *trimmed = g_strstrip (g_strdup (arguments));

  if (*trimmed != '\0')
    process->command =
        tl_trace_take_text (trace, g_strstrip (g_strjoin (" ", trace->source->application, trimmed, NULL)));
}

/* Returns FALSE for all but the first session event. */
static gboolean
describe_session (Process *self, const TlUtraceEvent *event, const char *platform, const char *application)
{
  static const char *const configurations[] = { "Unknown",     "Debug",    "DebugGame",
                                                "Development", "Shipping", "Test" };
  static const char *const targets[] = { "Unknown", "Game", "Server", "Client", "Editor", "Program" };
  guint64 configuration = tl_utrace_uint (event, KEY_ConfigurationType);
  guint64 target = tl_utrace_uint (event, KEY_TargetType);
  TlSource *source = self->session->trace->source;

  if (self->has_properties)
    return FALSE;

  self->has_properties = TRUE;
  source->platform = platform;
  source->application = application;
  tl_trace_name_process (self->session->trace, self->session->trace->only_process, TL_UNKNOWN_ID,
                         *application != '\0' ? application : NULL);

  /* On Linux the engine's cycles count CLOCK_MONOTONIC. */
  if (g_str_has_prefix (platform, "Linux"))
    tl_source_link_clock (source, TL_CLOCK_MONOTONIC, 0);

  /* The macOS file layer reports 0 for sequential reads and for all writes. */
  source->unreliable_offsets = g_str_equal (platform, "Mac");

  self->session->is_windows = g_str_has_prefix (platform, "Win");

  set_text_property (self, "AppName", application);
  set_text_property (self, "Platform", platform);
  set_text_property (self, "Configuration",
                     configurations[configuration < G_N_ELEMENTS (configurations) ? configuration : 0]);
  set_text_property (self, "Target", targets[target < G_N_ELEMENTS (targets) ? target : 0]);
  return TRUE;
}

static void
on_session (gpointer state, const TlUtraceEvent *event)
{
  Process *self = state;
  TlField fields[TL_MAX_FIELDS];

  if (!describe_session (self, event, tl_utrace_session_get_text (self->session, event, KEY_Platform, 0),
                         tl_utrace_session_get_text (self->session, event, KEY_AppName, 0)))
    return;

  set_command (self, tl_utrace_session_get_text (self->session, event, KEY_CommandLine, 0));
  for (guint i = 0, n = tl_utrace_session_read_fields (self->session, event, fields); i < n; i++)
    tl_trace_set_property (self->session->trace, fields[i]);
}

static void
on_ue4_session (gpointer state, const TlUtraceEvent *event)
{
  Process *self = state;
  TlTrace *trace = self->session->trace;
  TlCursor command_line = event->attachment;
  TlCursor application = tl_cursor_split (&command_line, tl_utrace_uint (event, KEY_CommandLineOffset));
  TlCursor platform = tl_cursor_split (&application, tl_utrace_uint (event, KEY_AppNameOffset));

  if (describe_session (self, event, tl_trace_take_text (trace, tl_text_decode (platform, 1)),
                        tl_trace_take_text (trace, tl_text_decode (application, 1))))
    {
      const char *arguments = tl_trace_take_text (trace, tl_text_decode (command_line, 1));

      set_text_property (self, "CommandLine", arguments);
      set_command (self, arguments);
    }
}

/* The latest name wins, and the first group. */
static TlThread *
describe_thread (Process *self, guint64 key, const char *name, const char *group)
{
  guint32 index =
      tl_utrace_session_show_thread (self->session, tl_utrace_session_find_thread (self->session, key));
  TlThread *thread = tl_trace_edit_thread (self->session->trace, index);

  if (name != NULL && *name != '\0')
    thread->name = name;
  if (group != NULL && (thread->group == NULL || *thread->group == '\0'))
    thread->group = group;

  return thread;
}

/* The thread whose current group applies to the threads that @event announces. */
static TlUtraceThread *
get_announcer (Process *self, const TlUtraceEvent *event)
{
  guint64 key = self->session->wire->header.protocol >= 5 ? event->stream : 0;

  if (tl_utrace_has (event, KEY_CurrentThreadId))
    key = (guint32) tl_utrace_uint (event, KEY_CurrentThreadId) | TL_UTRACE_SYSTEM_THREAD;

  return tl_utrace_session_find_thread (self->session, key);
}

static void
on_thread_info (gpointer state, const TlUtraceEvent *event)
{
  Process *self = state;
  guint32 id = tl_utrace_has (event, KEY_ThreadId) ? tl_utrace_uint (event, KEY_ThreadId) : event->stream;
  TlThread *thread =
      describe_thread (self, id, tl_utrace_session_get_text (self->session, event, KEY_Name, 1),
                       get_announcer (self, event)->announcing_group);

  thread->sort_hint = (gint32) tl_utrace_int (event, KEY_SortHint);
  if (tl_utrace_uint (event, KEY_SystemId) == 0)
    return;

  thread->system_id = tl_utrace_uint (event, KEY_SystemId);
  tl_id_map_insert (&self->session->rows_by_system_id, thread->system_id,
                    tl_utrace_session_find_thread (self->session, id)->index);
}

static void
on_group_begin (gpointer state, const TlUtraceEvent *event)
{
  Process *self = state;

  get_announcer (self, event)->announcing_group =
      tl_utrace_session_get_text (self->session, event, KEY_Name, 1);
}

static void
on_group_end (gpointer state, const TlUtraceEvent *event)
{
  get_announcer (state, event)->announcing_group = NULL;
}

static void
on_ue4_game_thread (gpointer state, const TlUtraceEvent *event)
{
  Process *self = state;

  describe_thread (self, tl_utrace_session_get_thread (self->session, event)->key, "GameThread", NULL)
      ->sort_hint = -1;
}

static void
on_ue4_create_thread (gpointer state, const TlUtraceEvent *event)
{
  Process *self = state;

  describe_thread (self, (guint32) tl_utrace_uint (event, KEY_CreatedThreadId) | TL_UTRACE_SYSTEM_THREAD,
                   tl_utrace_session_get_text (self->session, event, KEY_Name, 2),
                   get_announcer (self, event)->announcing_group);
}

static void
on_ue4_thread_group (gpointer state, const TlUtraceEvent *event)
{
  Process *self = state;

  describe_thread (self, tl_utrace_session_get_thread (self->session, event)->key, NULL, NULL)->group =
      tl_utrace_session_get_text (self->session, event, KEY_Name, 1);
}

static void
on_channel (gpointer state, const TlUtraceEvent *event)
{
  Process *self = state;
  gpointer id = GUINT_TO_POINTER (tl_utrace_uint (event, KEY_Id));
  gboolean is_toggle = g_str_equal (event->type->event_name, "ChannelToggle");
  Channel *channel = g_hash_table_lookup (self->channels, id);

  if (channel == NULL)
    g_hash_table_insert (self->channels, id, channel = g_new0 (Channel, 1));

  if (!is_toggle)
    channel->name = tl_utrace_session_get_text (self->session, event, KEY_Name, 1);
  /* A toggle can overtake the announcement, which then has the older state. */
  if (is_toggle || !channel->toggled)
    channel->enabled = tl_utrace_uint (event, KEY_IsEnabled) != 0;
  channel->toggled |= is_toggle;
}

static int
compare_channels (gconstpointer a, gconstpointer b)
{
  return g_strcmp0 (((const Channel *) a)->name, ((const Channel *) b)->name);
}

static void
process_flush (gpointer state, gboolean is_final)
{
  Process *self = state;
  TlTrace *trace = self->session->trace;
  g_autoptr (GList) channels = g_list_sort (g_hash_table_get_values (self->channels), compare_channels);
  g_autoptr (GString) enabled = g_string_new (NULL);

  for (GList *link = channels; link != NULL; link = link->next)
    {
      const Channel *channel = link->data;

      if (channel->enabled && channel->name != NULL)
        g_string_append_printf (enabled, "%s%s", enabled->len > 0 ? ", " : "", channel->name);
    }

  if (channels != NULL)
    set_text_property (self, "Channels", tl_trace_intern (trace, enabled->str));
  tl_trace_set_property (trace, (TlField){ .name = "Protocol",
                                           .kind = TL_VALUE_UNSIGNED,
                                           .natural = self->session->wire->header.protocol });
  tl_trace_set_property (trace, (TlField){ .name = "Transport",
                                           .kind = TL_VALUE_UNSIGNED,
                                           .natural = self->session->wire->header.transport });
  tl_trace_set_property (trace, (TlField){ .name = "CycleFrequency",
                                           .kind = TL_VALUE_UNSIGNED,
                                           .natural = self->session->wire->cycle_frequency });
}

static void
process_init (gpointer state)
{
  ((Process *) state)->channels = g_hash_table_new_full (NULL, NULL, NULL, g_free);
}

static void
process_clear (gpointer state)
{
  g_hash_table_unref (((Process *) state)->channels);
}

static const TlUtraceRoute routes[] = {
  { "Diagnostics.Session2", on_session },
  { "Diagnostics.Session", on_ue4_session },
  { "$Trace.ThreadInfo", on_thread_info },
  { "$Trace.ThreadGroupBegin", on_group_begin },
  { "$Trace.ThreadGroupEnd", on_group_end },
  { "Misc.RegisterGameThread", on_ue4_game_thread },
  { "Misc.CreateThread", on_ue4_create_thread },
  { "Misc.SetThreadGroup", on_ue4_thread_group },
  { "Misc.BeginThreadGroupScope", on_group_begin },
  { "Misc.EndThreadGroupScope", on_group_end },
  { "Trace.ChannelAnnounce", on_channel },
  { "Trace.ChannelToggle", on_channel },
  { NULL },
};

const TlUtraceAnalyzer tl_utrace_process_analyzer = { sizeof (Process), routes, .init = process_init,
                                                      .flush = process_flush, .clear = process_clear };
