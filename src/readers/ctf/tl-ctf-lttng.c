/* LTTng-UST: function entries and exits, and the binaries that their addresses are in. */

#include "model/tl-address-space.h"
#include "readers/ctf/tl-ctf-event.h"

#define CATEGORY "function"

typedef struct
{
  guint32 space;
  GArray *unmapped; /* TlModule; a build id comes in an event after its binary's */
  guint32 rest;     /* a space for all that lies in no binary, or 0 */
} Process;

typedef struct
{
  TlTrace *trace;
  GHashTable *processes;
  TlIdMap modules; /* by their interned path and identity, plus one */
  TlIdMap labels;  /* by address, plus one */
  TlPool keys;
} Lttng;

static Process *
get_process (Lttng *self, const TlCtfEvent *event)
{
  gpointer id = GUINT_TO_POINTER (tl_ctf_event_get_process (event));
  Process *process = g_hash_table_lookup (self->processes, id);

  if (process == NULL)
    {
      g_hash_table_insert (self->processes, id, process = g_new0 (Process, 1));
      process->unmapped = g_array_new (FALSE, FALSE, sizeof (TlModule));
    }
  return process;
}

static guint32
map (Lttng *self, const TlModule *module, guint32 space)
{
  guint32 key =
      tl_pool_add (&self->keys, (const char *[]){ module->name, module->identity }, 2 * sizeof (char *));
  guint32 number = tl_id_map_lookup (&self->modules, key);

  if (number == 0)
    tl_id_map_insert (&self->modules, key, number = tl_trace_add_module (self->trace, module) + 1);
  return tl_trace_map (self->trace, &(TlMapping){ module->base, module->size, 0, number - 1, space });
}

static void
map_binaries (Lttng *self, Process *process)
{
  for (guint i = 0; i < process->unmapped->len; i++)
    process->space = map (self, &g_array_index (process->unmapped, TlModule, i), process->space);
  g_array_set_size (process->unmapped, 0);
}

static void
on_binary (gpointer state, const TlCtfEvent *event)
{
  Lttng *self = state;
  Process *process = get_process (self, event);
  TlModule module = { tl_trace_intern_span (self->trace, tl_ctf_event_get_text (event, "path")),
                      tl_ctf_event_get_number (event, "baddr"), tl_ctf_event_get_number (event, "memsz"),
                      TL_IMAGE_ELF };

  map_binaries (self, process);
  g_array_append_val (process->unmapped, module);
  tl_ctf_add_instant (NULL, event);
}

static void
on_build_id (gpointer state, const TlCtfEvent *event)
{
  Lttng *self = state;
  GArray *unmapped = get_process (self, event)->unmapped;
  TlModule *module = unmapped->len > 0 ? &g_array_index (unmapped, TlModule, 0) : NULL;
  const char *identity = tl_trace_intern_span (self->trace, tl_ctf_event_get_text (event, "build_id"));

  if (module != NULL && module->base == tl_ctf_event_get_number (event, "baddr") && *identity != '\0'
      && identity[strspn (identity, "0123456789abcdef")] == '\0')
    module->identity = identity;
  tl_ctf_add_instant (NULL, event);
}

static guint32
find_address (Lttng *self, const TlCtfEvent *event, guint64 raw)
{
  Process *process = get_process (self, event);
  guint32 id = (guint32) tl_ctf_event_get_process (event);
  TlCursor command = tl_ctf_event_get_text (event, "procname");

  map_binaries (self, process);
  if (tl_trace_find_mapping (self->trace, process->space, id, raw) != NULL)
    return tl_trace_intern_address (self->trace, process->space, id, raw, FALSE);
  if (process->rest == 0)
    process->rest =
        map (self,
             &(TlModule){ tl_cursor_more (&command) ? tl_trace_intern_span (self->trace, command) : "program",
                          0, G_MAXUINT64, .offsets = TL_OFFSETS_ABSOLUTE },
             0);
  return tl_trace_intern_address (self->trace, process->rest, ~id, raw, FALSE);
}

static void
on_entry (gpointer state, const TlCtfEvent *event)
{
  Lttng *self = state;
  guint64 raw = tl_ctf_event_get_number (event, "addr");
  guint32 address = find_address (self, event, raw), number = tl_id_map_lookup (&self->labels, address);

  if (number == 0)
    {
      TlLabel label = { tl_trace_take_text (self->trace, g_strdup_printf ("0x%" G_GINT64_MODIFIER "x", raw)),
                        CATEGORY, .has_address = TRUE, .address = address };

      tl_id_map_insert (&self->labels, address, number = tl_trace_add_label (self->trace, &label) + 1);
      self->trace->source->has_symbolic_labels = TRUE;
    }
  tl_intervals_begin (event->intervals, tl_ctf_event_get_thread (event), 0, event->time, number - 1, 0);
}

static void
on_exit_event (gpointer state, const TlCtfEvent *event)
{
  tl_intervals_end (event->intervals, tl_ctf_event_get_thread (event), 0, event->time, 0);
}

/* A library that is closed needs no event: what is mapped there next hides it. */
static TlCtfHandler *
choose (const TlCtfClass *class)
{
  static const struct
  {
    const char *pattern;
    TlCtfHandler *handle;
  } routes[] = {
    { "lttng_ust_cyg_profile*:func_entry", on_entry },
    { "lttng_ust_cyg_profile*:func_exit", on_exit_event },
    { "lttng_ust_statedump:bin_info", on_binary },
    { "lttng_ust_dl:dl*open", on_binary },
    { "lttng_ust_lib:load", on_binary },
    { "lttng_ust_*:build_id", on_build_id },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (routes); i++)
    if (g_pattern_match_simple (routes[i].pattern, class->name))
      return routes[i].handle;
  return NULL;
}

static gpointer
begin (TlTrace *trace, TlIntervals *intervals)
{
  Lttng *self = g_new (Lttng, 1);

  *self = (Lttng){ trace, g_hash_table_new_full (NULL, NULL, NULL, g_free) };
  tl_pool_init (&self->keys);
  return self;
}

static void
end_process (gpointer id, gpointer process, gpointer self)
{
  map_binaries (self, process);
  g_array_unref (((Process *) process)->unmapped);
}

static void
end (gpointer state)
{
  Lttng *self = state;

  g_hash_table_foreach (self->processes, end_process, self);
  g_hash_table_unref (self->processes);
  tl_id_map_clear (&self->modules);
  tl_id_map_clear (&self->labels);
  tl_pool_clear (&self->keys);
  g_free (self);
}

const TlCtfDialect tl_ctf_lttng_dialect = { begin, choose, end };
