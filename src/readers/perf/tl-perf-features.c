#include "readers/perf/tl-perf-features.h"

#include "base/text/tl-scan.h"
#include "readers/perf/tl-simpleperf.h"

typedef struct
{
  TlCursor content;
  TlPerfEvents *events;
  TlPerfSystem *system;
  const char *property;
} Feature;

static const char *
read_string (Feature *self)
{
  TlCursor padded = tl_cursor_split (&self->content, tl_cursor_u32 (&self->content));

  return tl_trace_intern_span (self->system->trace, tl_cursor_split_at (&padded, '\0'));
}

static const char *
set_text (Feature *self, const char *text)
{
  tl_trace_set_property (self->system->trace, (TlField){ self->property, TL_VALUE_TEXT, .text = text });
  return text;
}

static void
read_text (Feature *self)
{
  set_text (self, read_string (self));
}

static void
read_host (Feature *self)
{
  self->system->trace->source->host = set_text (self, read_string (self));
}

static void
read_kernel_release (Feature *self)
{
  self->system->trace->source->kernel_release = set_text (self, read_string (self));
}

static void
read_architecture (Feature *self)
{
  self->system->architecture = tl_perf_architecture_find (set_text (self, read_string (self)));
}

static void
read_command (Feature *self)
{
  g_autoptr (GString) line = g_string_new (NULL);

  for (guint32 count = tl_cursor_u32 (&self->content); count > 0 && !self->content.failed; count--)
    g_string_append (g_string_append (line, line->len > 0 ? " " : ""), read_string (self));
  set_text (self, tl_trace_intern (self->system->trace, line->str));
}

static void
read_tracing_data (Feature *self)
{
  tl_perf_tracepoints_read_formats (&self->system->tracepoints, self->content);
}

static void
read_build_ids (Feature *self)
{
  while (tl_cursor_more (&self->content))
    {
      guint64 header = tl_cursor_u64 (&self->content);

      tl_perf_modules_add_build_id (&self->system->modules, header >> 32,
                                    tl_cursor_split (&self->content, (header >> 48) - 8));
    }
}

static void
read_event_names (Feature *self)
{
  guint32 count = tl_cursor_u32 (&self->content), attributes_size = tl_cursor_u32 (&self->content);

  for (guint32 i = 0; i < count && tl_cursor_take (&self->content, attributes_size) != NULL; i++)
    {
      guint64 n_ids = tl_cursor_u32 (&self->content);

      tl_perf_events_name (self->events, i, read_string (self));
      if (tl_cursor_take (&self->content, 8 * n_ids) == NULL || self->content.failed)
        return;
    }
}

/* With -k, perf reads the wall clock and the samples' clock at one moment. */
static void
read_clock_data (Feature *self)
{
  guint32 version = tl_cursor_u32 (&self->content), clock = tl_cursor_u32 (&self->content);
  guint64 wall_time = tl_cursor_u64 (&self->content), own_time = tl_cursor_u64 (&self->content);

  if (!self->content.failed && version == 1 && clock != CLOCK_REALTIME
      && (wall_time | own_time) <= TL_TIME_MAX / 2)
    tl_source_link_clock (self->system->trace->source, TL_CLOCK_REALTIME,
                          (gint64) wall_time - (gint64) own_time);
}

static void
read_files (Feature *self)
{
  tl_simpleperf_read_files (&self->content, &self->system->modules);
}

static void
read_file_messages (Feature *self)
{
  tl_simpleperf_read_file_messages (&self->content, &self->system->modules);
}

static void
read_simpleperf_facts (Feature *self)
{
  self->system->trace->source->platform = "Android";
  while (tl_cursor_more (&self->content))
    {
      TlCursor key = tl_cursor_split_at (&self->content, '\0'),
               value = tl_cursor_split_at (&self->content, '\0');

      if (tl_cursor_is (key, "app_package_name"))
        self->system->trace->source->application =
            set_text (self, tl_trace_intern_span (self->system->trace, value));
      /* Each line is "name,type,config". */
      for (guint32 i = 0; tl_cursor_is (key, "event_type_info") && tl_cursor_more (&value); i++)
        {
          TlCursor line = tl_cursor_split_at (&value, '\n');

          tl_perf_events_name (self->events, i,
                               tl_trace_intern_span (self->system->trace, tl_cursor_split_at (&line, ',')));
        }
    }
}

static const struct
{
  void (*read) (Feature *self);
  const char *property;
} features[] = {
  [1] = { read_tracing_data },
  [2] = { read_build_ids },
  [3] = { read_host, "Host" },
  [4] = { read_kernel_release, "Kernel" },
  [5] = { read_text, "PerfVersion" },
  [6] = { read_architecture, "Architecture" },
  [8] = { read_text, "Processor" },
  [11] = { read_command, "CommandLine" },
  [12] = { read_event_names },
  [29] = { read_clock_data },
  [128] = { read_files },
  [129] = { read_simpleperf_facts, "AppName" },
  [132] = { read_file_messages },
};

gboolean
tl_perf_feature_is_known (guint64 feature)
{
  return feature < G_N_ELEMENTS (features) && features[feature].read != NULL;
}

gboolean
tl_perf_feature_read (guint64 feature, TlCursor content, TlPerfEvents *events, TlPerfSystem *system)
{
  Feature self = { content, events, system };

  if (!tl_perf_feature_is_known (feature) || !tl_cursor_more (&content))
    return TRUE;
  self.property = features[feature].property;
  features[feature].read (&self);
  return !self.content.failed;
}
