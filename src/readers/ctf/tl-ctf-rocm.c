/* ROCm's two dialects: one whose events are whole intervals, and rocprofv2's with a begin and an end. */

#include <glib/gi18n.h>

#include "model/tl-code.h"
#include "readers/ctf/tl-ctf-event.h"

#define ANNOTATION 0xFFFFFFFF
#define HANDLE_GPU 1

static const TlAnomaly unknown_function = { "unknown-function", TL_SEVERITY_NOTE,
                                            N_ ("Calls have function numbers that the trace does not name") };

/* HIP and HSA number their functions apart, so each has a module whose offsets are those numbers. */
typedef struct
{
  GString *symbols;
  GHashTable *named;
  GHashTable *functions; /* Function, by number */
} Api;

typedef struct
{
  guint32 label;
  guint64 n_calls;
} Function;

typedef struct
{
  TlStagedOp op; /* for a call, only the interval and the correlation */
  TlStage thread;
  guint32 subject;
} Begun;

typedef struct
{
  TlTrace *trace;
  TlIntervals *intervals;
  Api apis[2];
  TlVector begun;
  TlIdMap open;       /* by kind and correlation */
  TlIdMap early_ends; /* a call of no length may have its end in another file, which can be read first */
  TlIdMap gpus;       /* by handle, to the index plus one */
  gboolean has_activities;
} Rocm;

static const char *const api_names[] = { "HIP", "HSA" };

static guint
get_api (const TlCtfEvent *event)
{
  return g_str_has_prefix (event->class->name, "hsa");
}

static guint32
get_label (Rocm *self, TlCursor name, const char *category)
{
  return tl_intervals_get_label (self->intervals, name, tl_cursor_for_text (category));
}

/* The end is a raw value of the clock, which counts nanoseconds. */
static TlInterval
get_interval (const TlCtfEvent *event, guint32 label)
{
  return (TlInterval){ event->time,
                       (TlTime) (event->time + tl_ctf_event_get_number (event, "end") - event->clock), label,
                       tl_ctf_event_pack (event) };
}

static void
on_function_name (gpointer state, const TlCtfEvent *event)
{
  Api *api = &((Rocm *) state)->apis[get_api (event)];
  guint32 number = tl_ctf_event_get_number (event, "correlation_id");
  g_autofree char *name = tl_cursor_dup_text (tl_ctf_event_get_text (event, "name"));

  if (g_hash_table_add (api->named, GUINT_TO_POINTER (number)))
    g_string_append_printf (api->symbols, "%x 1 %s\n", number, g_strdelimit (name, "\r\n", ' '));
}

static guint32
get_function_label (Rocm *self, guint api, guint32 number)
{
  Function *function = g_hash_table_lookup (self->apis[api].functions, GUINT_TO_POINTER (number));

  if (function == NULL)
    {
      g_hash_table_insert (self->apis[api].functions, GUINT_TO_POINTER (number),
                           function = g_new0 (Function, 1));
      function->label = tl_trace_add_label (
          self->trace,
          &(TlLabel){ tl_trace_take_text (self->trace, g_strdup_printf ("%s %u", api_names[api], number)),
                      api_names[api] });
    }
  function->n_calls++;
  return function->label;
}

/* Cuts off the last of a list of values, whose commas may also be within brackets. */
static TlCursor
split_last_value (TlCursor *list)
{
  TlCursor value = { list->end, list->end };

  for (int depth = 0; value.at > list->at && (depth > 0 || value.at[-1] != ','); value.at--)
    depth += (strchr (")}>", value.at[-1]) != NULL) - (strchr ("({<", value.at[-1]) != NULL);
  list->end = value.at - (value.at > list->at);
  tl_cursor_skip_spaces (&value);
  return value;
}

/* A HIP call's values end with its correlation id, and for a launch the kernel's name comes before that. */
static void
on_call (gpointer state, const TlCtfEvent *event)
{
  Rocm *self = state;
  guint32 number = tl_ctf_event_get_number (event, "cid");
  TlCursor values = tl_ctf_event_get_text (event, "args"), kernel;
  guint32 label = number == ANNOTATION ? get_label (self, values, "marker")
                                       : get_function_label (self, get_api (event), number);
  guint64 correlation =
      get_api (event) == 0 && number != ANNOTATION ? tl_cursor_to_number (split_last_value (&values), 0) : 0;

  kernel = split_last_value (&values);
  tl_intervals_add_call (self->intervals, tl_ctf_event_get_thread (event), get_interval (event, label),
                         correlation,
                         g_ascii_isalpha (tl_cursor_peek (kernel)) || tl_cursor_peek (kernel) == '_'
                             ? get_label (self, kernel, "kernel")
                             : TL_NO_LABEL);
}

static void
add_operation (Rocm *self, const TlCtfEvent *event, TlCursor name, TlGpuOpKind kind, guint64 device,
               guint64 queue)
{
  guint32 label = tl_cursor_is (name, "KernelExecution")
                      ? TL_NO_LABEL
                      : get_label (self, name, tl_gpu_op_kind_get_name (kind));

  tl_intervals_add_gpu_op (
      self->intervals,
      &(TlStagedOp){
          get_interval (event, label),
          tl_intervals_get_queue (self->intervals, tl_ctf_event_get_process (event), device, queue), kind,
          tl_ctf_event_get_number (event, "correlation_id"), TL_UNKNOWN_ID });
}

static void
on_hip_activity (gpointer state, const TlCtfEvent *event)
{
  TlCursor name = tl_ctf_event_get_text (event, "name");

  ((Rocm *) state)->has_activities = TRUE;
  add_operation (state, event, name, tl_gpu_op_kind_from_name (name),
                 tl_ctf_event_get_number (event, "device_id"), tl_ctf_event_get_number (event, "queue_id"));
}

static void
on_hsa_activity (gpointer state, const TlCtfEvent *event)
{
  add_operation (state, event, tl_cursor_for_text ("async-copy"), TL_GPU_COPY, TL_UNKNOWN_ID, TL_UNKNOWN_ID);
}

/* Where HIP's activities are traced too, they have the same kernels with their launches. */
static void
on_kernel (gpointer state, const TlCtfEvent *event)
{
  if (!((Rocm *) state)->has_activities)
    add_operation (state, event, tl_ctf_event_get_text (event, "kernel_name"), TL_GPU_KERNEL,
                   tl_ctf_event_get_number (event, "gpu_id"), tl_ctf_event_get_number (event, "queue_id"));
}

static void
on_marker (gpointer state, const TlCtfEvent *event)
{
  TlCursor text =
      tl_ctf_event_get_text (event, tl_ctf_class_find_field (event->class, "msg") >= 0 ? "msg" : "message");

  if (tl_cursor_more (&text))
    tl_intervals_begin (event->intervals, tl_ctf_event_get_thread (event), 1, event->time,
                        get_label (state, text, "marker"), 0);
  else
    tl_intervals_end (event->intervals, tl_ctf_event_get_thread (event), 1, event->time, 0);
}

/* These come at the clock's zero, which is no time in the trace. */
static void
on_handle (gpointer state, const TlCtfEvent *event)
{
  Rocm *self = state;

  if (tl_ctf_event_get_number (event, "type") == HANDLE_GPU)
    tl_id_map_insert (&self->gpus, (guint32) tl_ctf_event_get_number (event, "handle"), self->gpus.size + 1);
}

static gboolean
is_operation (const TlCtfClass *class)
{
  return g_str_has_prefix (class->name, "hip_op_") || g_str_has_prefix (class->name, "hsa_op_");
}

/* The operations of one launch follow each other, so only the queue need tell them apart. */
static guint64
get_pair_key (const TlCtfEvent *event)
{
  guint64 queue = is_operation (event->class) ? tl_ctf_event_get_number (event, "queue_id") * 2 + 1 : 0;

  return (tl_ctf_event_get_number (event, "correlation_id") << 1 | get_api (event)) ^ queue << 40;
}

static void
on_begin (gpointer state, const TlCtfEvent *event)
{
  Rocm *self = state;
  TlCursor name = tl_cursor_for_text (event->class->name),
           kernel = tl_ctf_event_get_text (event, "kernel_name");
  guint32 subject = tl_cursor_more (&kernel) ? get_label (self, kernel, "kernel") : TL_NO_LABEL;
  guint32 agent = tl_ctf_event_get_number (event, "agent_id"), gpu = tl_id_map_lookup (&self->gpus, agent);
  Begun *begun = tl_vector_append (&self->begun);

  *begun = (Begun){ { { event->time, TL_TIME_OPEN, subject, tl_ctf_event_pack (event) },
                      .kind = get_api (event) == 0 ? TL_GPU_KERNEL : TL_GPU_COPY,
                      tl_ctf_event_get_number (event, "correlation_id"),
                      TL_UNKNOWN_ID },
                    .subject = subject };
  if (tl_id_map_remove (&self->early_ends, get_pair_key (event)) != 0)
    begun->op.interval.end = event->time;
  else
    tl_id_map_insert (&self->open, get_pair_key (event), self->begun.len);
  if (is_operation (event->class))
    {
      begun->op.queue = tl_intervals_get_queue (self->intervals, TL_UNKNOWN_ID, gpu != 0 ? gpu - 1 : agent,
                                                tl_ctf_event_get_number (event, "queue_id"));
      return;
    }
  if (!tl_cursor_skip_suffix (&name, "Begin"))
    tl_cursor_skip_suffix (&name, "_begin");
  begun->op.interval.label = get_label (self, name, api_names[get_api (event)]);
  begun->thread = tl_ctf_event_get_thread (event);
}

static void
on_end (gpointer state, const TlCtfEvent *event)
{
  Rocm *self = state;
  guint64 key = get_pair_key (event);
  guint32 number = tl_id_map_remove (&self->open, key);

  if (number != 0)
    tl_vector_row (&self->begun, Begun, number - 1)->op.interval.end = event->time;
  else
    tl_id_map_insert (&self->early_ends, key, TRUE);
}

/* Exatracer writes LTTng events, such as "hip:hipMalloc_entry". */
static void
on_entry (gpointer state, const TlCtfEvent *event)
{
  TlCursor name = tl_cursor_for_text (event->class->name + strlen ("hip:"));

  if (tl_cursor_skip_suffix (&name, "_entry"))
    tl_intervals_begin (event->intervals, tl_ctf_event_get_thread (event), 0, event->time,
                        get_label (state, name, api_names[get_api (event)]), tl_ctf_event_pack (event));
  else
    tl_intervals_end (event->intervals, tl_ctf_event_get_thread (event), 0, event->time, 0);
}

static TlCtfHandler *
choose (const TlCtfClass *class)
{
  static const struct
  {
    const char *pattern;
    const char *field;
    TlCtfHandler *handle;
  } routes[] = {
    { "h??_function_name", "correlation_id", on_function_name },
    { "h??_api", "cid", on_call },
    { "hip_activity", "end", on_hip_activity },
    { "hsa_activity", "end", on_hsa_activity },
    { "kernel_event", "gpu_id", on_kernel },
    { "roctx", NULL, on_marker },
    { "hsa_handle_type", "handle", on_handle },
    { "*Begin", "agent_id", on_begin },
    { "*_begin", "agent_id", on_begin },
    { "*End", "agent_id", on_end },
    { "*_end", "agent_id", on_end },
    { "hip:*_entry", NULL, on_entry },
    { "hip:*_exit", NULL, on_entry },
    { "hsa:*_entry", NULL, on_entry },
    { "hsa:*_exit", NULL, on_entry },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (routes); i++)
    if (g_pattern_match_simple (routes[i].pattern, class->name)
        && (routes[i].field == NULL || tl_ctf_class_find_field (class, routes[i].field) >= 0))
      return routes[i].handle;
  return NULL;
}

static gpointer
begin (TlTrace *trace, TlIntervals *intervals)
{
  Rocm *self = g_new (Rocm, 1);

  *self = (Rocm){ trace, intervals, .begun = TL_VECTOR_INIT (Begun) };
  for (gsize i = 0; i < G_N_ELEMENTS (self->apis); i++)
    self->apis[i] = (Api){ g_string_new (NULL), g_hash_table_new (NULL, NULL),
                           g_hash_table_new_full (NULL, NULL, NULL, g_free) };
  return self;
}

static void
end_api (Rocm *self, Api *api, const char *name)
{
  TlModule module = { tl_trace_take_text (self->trace, g_strconcat (name, " functions", NULL)),
                      0,
                      ANNOTATION,
                      TL_IMAGE_NONE,
                      .offsets = TL_OFFSETS_ABSOLUTE,
                      .symbols = tl_trace_take_text (self->trace, g_string_free (api->symbols, FALSE)) };
  guint32 index =
      g_hash_table_size (api->functions) > 0 ? tl_trace_add_module (self->trace, &module) : TL_NO_MODULE;
  gpointer number, value;
  GHashTableIter iter;

  for (g_hash_table_iter_init (&iter, api->functions); g_hash_table_iter_next (&iter, &number, &value);)
    {
      const Function *function = value;
      TlLabel label = *tl_trace_get_label (self->trace, function->label);

      label.has_address = TRUE;
      label.address = tl_trace_add_address (self->trace, index, GPOINTER_TO_UINT (number), FALSE);
      tl_trace_set_label (self->trace, function->label, &label);
      tl_diagnostics_add (&self->trace->diagnostics, &unknown_function,
                          g_hash_table_contains (api->named, number) ? 0 : function->n_calls);
      self->trace->source->has_symbolic_labels = TRUE;
    }
  g_hash_table_unref (api->named);
  g_hash_table_unref (api->functions);
}

static void
end (gpointer state)
{
  Rocm *self = state;

  for (guint32 i = 0; i < self->begun.len; i++)
    {
      const Begun *begun = tl_vector_at (&self->begun, i);

      if (begun->op.queue != 0)
        tl_intervals_add_gpu_op (self->intervals, &begun->op);
      else
        tl_intervals_add_call (self->intervals, begun->thread, begun->op.interval, begun->op.correlation,
                               begun->subject);
    }
  for (gsize i = 0; i < G_N_ELEMENTS (self->apis); i++)
    end_api (self, &self->apis[i], api_names[i]);
  tl_vector_clear (&self->begun);
  tl_id_map_clear (&self->open);
  tl_id_map_clear (&self->early_ends);
  tl_id_map_clear (&self->gpus);
  g_free (self);
}

const TlCtfDialect tl_ctf_rocm_dialect = { begin, choose, end };
