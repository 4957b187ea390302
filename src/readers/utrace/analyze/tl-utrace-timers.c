#include "readers/utrace/analyze/tl-utrace-timers.h"

#include "readers/utrace/analyze/tl-utrace-format.h"

typedef struct
{
  guint32 label;
  gboolean is_placeholder;
  const char *format; /* these two come with a MetadataSpec */
  GArray *field_names;
} Spec;

typedef struct
{
  TlUtraceTimer timer;
  gboolean is_declared;
  gboolean owns_label; /* it was used before it was declared */
} Instance;

typedef struct
{
  Instance *instance;
  guint32 spec;
  GArray *values;
} Unfinished;

static void
spec_clear (gpointer spec)
{
  g_clear_pointer (&((Spec *) spec)->field_names, g_array_unref);
}

static void
unfinished_free (gpointer unfinished)
{
  g_array_unref (((Unfinished *) unfinished)->values);
  g_free (unfinished);
}

void
tl_utrace_timers_init (TlUtraceTimers *self, TlUtraceSession *session, const char *category)
{
  self->category = category;
  self->session = session;
  self->specs = TL_VECTOR_INIT (Spec);
  self->instances = TL_VECTOR_INIT (Instance);
}

void
tl_utrace_timers_clear (TlUtraceTimers *self)
{
  tl_id_map_clear (&self->labels_by_name);
  for (guint32 i = 0; i < self->specs.len; i++)
    spec_clear (tl_vector_at (&self->specs, i));
  tl_vector_clear (&self->specs);
  tl_id_map_clear (&self->specs_by_id);
  tl_vector_clear (&self->instances);
  tl_id_map_clear (&self->instances_by_id);
  g_queue_clear_full (&self->unfinished, unfinished_free);
}

/* Dynamic names get a spec per thread. Sharing their label keeps the ids in a block small. */
static guint32
intern_label (TlUtraceTimers *self, const TlLabel *label)
{
  guint32 number = tl_id_map_lookup (&self->labels_by_name, (guintptr) label->name);

  if (number == 0)
    {
      number = tl_trace_add_label (self->session->trace, label) + 1;
      tl_id_map_insert (&self->labels_by_name, (guintptr) label->name, number);
    }

  return number - 1;
}

guint32
tl_utrace_timers_get_by_name (TlUtraceTimers *self, const char *name)
{
  return intern_label (self, &(TlLabel){ tl_trace_intern (self->session->trace, name), self->category });
}

static guint32
add_placeholder (TlUtraceTimers *self, const char *what, guint32 id)
{
  TlTrace *trace = self->session->trace;

  return tl_trace_add_label (
      trace, &(TlLabel){ tl_trace_take_text (trace, g_strdup_printf ("<%s %u>", what, id)), self->category });
}

static Spec *
get_spec (TlUtraceTimers *self, guint32 id)
{
  gboolean is_new;
  Spec *spec = tl_vector_find_or_add (&self->specs, &self->specs_by_id, id, &is_new);

  if (is_new)
    spec->label = TL_UTRACE_NO_LABEL;
  return spec;
}

guint32
tl_utrace_timers_get_by_spec (TlUtraceTimers *self, guint32 id)
{
  Spec *spec = get_spec (self, id);

  if (spec->label == TL_UTRACE_NO_LABEL)
    {
      spec->label = add_placeholder (self, "unknown", id);
      spec->is_placeholder = TRUE;
    }

  self->cache[id % TL_UTRACE_TIMER_CACHE_SIZE].id_plus_one = id + 1;
  self->cache[id % TL_UTRACE_TIMER_CACHE_SIZE].label = spec->label;
  return spec->label;
}

guint32
tl_utrace_timers_find_uncached_spec (const TlUtraceTimers *self, guint32 id)
{
  const Spec *spec = tl_vector_find (&self->specs, &self->specs_by_id, id);

  return spec != NULL ? spec->label : TL_UTRACE_NO_LABEL;
}

static void
name_spec (TlUtraceTimers *self, guint32 id, const TlLabel *label)
{
  Spec *spec = get_spec (self, id);

  if (spec->is_placeholder)
    tl_trace_set_label (self->session->trace, spec->label, label);
  else
    spec->label = intern_label (self, label);

  tl_utrace_timers_get_by_spec (self, id);
}

void
tl_utrace_timers_add_spec (TlUtraceTimers *self, const TlUtraceEvent *event)
{
  guint32 id = tl_utrace_uint (event, KEY_Id);
  TlLabel label = {
    .name = tl_utrace_session_get_text (self->session, event, KEY_Name,
                                        tl_utrace_uint (event, KEY_CharSize) == 1 ? 1 : 2),
    .category = self->category,
    .file = tl_utrace_session_get_text (self->session, event, KEY_File, 0),
    .line = tl_utrace_uint (event, KEY_Line),
  };

  if (*label.name == '\0')
    label.name = tl_trace_take_text (self->session->trace, g_strdup_printf ("<noname %u>", id));
  name_spec (self, id, &label);
}

/* Returns the timer's name, and leaves in @format what follows it in a scope's caption. */
static char *
split_name (const char *name, const char **format)
{
  gsize length = 0;

  if (*name != '\0' && !g_str_equal (name, *format))
    {
      while (name[length] != '\0' && name[length] == (*format)[length])
        length++;
      if (length >= 2)
        *format += length;
      return g_strdup (name);
    }

  name = *format;
  length = strcspn (name, "% (=");
  *format += length;
  return length > 0 ? g_strndup (name, length) : g_strdup (*name != '\0' ? name : "Unknown");
}

void
tl_utrace_timers_name (TlUtraceTimers *self, guint32 id, const char *name)
{
  name_spec (self, id, &(TlLabel){ name, self->category });
}

void
tl_utrace_timers_add_formatted_spec (TlUtraceTimers *self, const TlUtraceEvent *event, TlUtraceKey id_key,
                                     TlUtraceKey name_key)
{
  TlTrace *trace = self->session->trace;
  guint32 id = tl_utrace_uint (event, id_key);
  Spec *spec = get_spec (self, id);
  TlLabel label = spec->label != TL_UTRACE_NO_LABEL ? *tl_trace_get_label (trace, spec->label)
                                                    : (TlLabel){ .category = self->category };
  const char *format = tl_utrace_session_get_text (self->session, event, KEY_NameFormat, 0);

  label.name = tl_trace_take_text (
      trace, split_name (tl_utrace_session_get_text (self->session, event, name_key, 0), &format));
  spec_clear (spec);
  spec->format = tl_trace_intern (trace, format);
  spec->field_names = tl_utrace_args_from_cbor (tl_utrace_bytes (event, KEY_FieldNames));
  name_spec (self, id, &label);
}

static Instance *
get_instance (TlUtraceTimers *self, guint32 id)
{
  guint32 number = tl_id_map_lookup (&self->instances_by_id, id);

  if (number == 0)
    {
      tl_vector_add (&self->instances, Instance)->timer =
          (TlUtraceTimer){ TL_UTRACE_NO_LABEL, tl_trace_reserve_arguments (self->session->trace) };
      number = self->instances.len;
      tl_id_map_insert (&self->instances_by_id, id, number);
    }

  return tl_vector_at (&self->instances, number - 1);
}

TlUtraceTimer
tl_utrace_timers_find_metadata (const TlUtraceTimers *self, guint32 id)
{
  const Instance *instance = tl_vector_find (&self->instances, &self->instances_by_id, id);

  return instance != NULL ? instance->timer : (TlUtraceTimer){ TL_UTRACE_NO_LABEL };
}

TlUtraceTimer
tl_utrace_timers_get_by_metadata (TlUtraceTimers *self, guint32 id)
{
  Instance *instance = get_instance (self, id);

  if (instance->timer.label == TL_UTRACE_NO_LABEL)
    {
      instance->timer.label = add_placeholder (self, "unknown metadata", id);
      instance->owns_label = TRUE;
    }

  return instance->timer;
}

static TlField
field_from_arg (TlTrace *trace, const char *name, const TlUtraceArg *value)
{
  if (value->kind == TL_UTRACE_ARG_TEXT)
    return (TlField){ name, TL_VALUE_TEXT, .text = tl_trace_intern (trace, value->text) };
  if (value->kind == TL_UTRACE_ARG_REAL)
    return (TlField){ name, TL_VALUE_REAL, .real = value->real };

  return (TlField){ name, TL_VALUE_SIGNED, .natural = value->integer };
}

static void
describe_instance (TlUtraceTimers *self, Instance *instance, guint32 spec_id, const GArray *values)
{
  TlTrace *trace = self->session->trace;
  guint32 label = tl_utrace_timers_get_by_spec (self, spec_id);
  const Spec *spec = get_spec (self, spec_id);
  TlField fields[TL_MAX_FIELDS];
  TlPacker packer;

  for (guint i = 0; i < values->len; i++)
    {
      const char *name = spec->field_names != NULL && i < spec->field_names->len
                             ? g_array_index (spec->field_names, TlUtraceArg, i).text
                             : NULL;

      fields[i] = field_from_arg (
          trace, tl_trace_take_text (trace, name != NULL ? g_strdup (name) : g_strdup_printf ("%u", i + 1)),
          &g_array_index (values, TlUtraceArg, i));
    }

  tl_packer_init (&packer, trace);
  if (spec->format != NULL && *spec->format != '\0')
    {
      g_autofree char *summary = g_strstrip (tl_utrace_format (spec->format, values));

      tl_packer_add_summary (&packer, tl_trace_add_text (trace, summary));
    }
  tl_packer_add_fields (&packer, fields, values->len);
  tl_trace_fill_arguments (trace, instance->timer.arguments, tl_packer_finish (&packer));

  if (instance->owns_label)
    tl_trace_set_label (trace, instance->timer.label, tl_trace_get_label (trace, label));
  else
    instance->timer.label = label;
}

static void
add_values (TlUtraceTimers *self, Instance *instance, const TlUtraceEvent *event)
{
  Unfinished metadata = { instance, tl_utrace_uint (event, KEY_SpecId),
                          tl_utrace_args_from_cbor (tl_utrace_bytes (event, KEY_Metadata)) };

  describe_instance (self, metadata.instance, metadata.spec, metadata.values);

  if (get_spec (self, metadata.spec)->format == NULL)
    g_queue_push_tail (&self->unfinished, g_memdup2 (&metadata, sizeof metadata));
  else
    g_array_unref (metadata.values);
}

void
tl_utrace_timers_add_metadata (TlUtraceTimers *self, const TlUtraceEvent *event)
{
  Instance *instance = get_instance (self, tl_utrace_uint (event, KEY_Id));

  /* The scopes so far keep the name of the first declaration, whether or not they came before it. */
  instance->owns_label &= !instance->is_declared;
  instance->is_declared = TRUE;
  add_values (self, instance, event);
}

TlUtraceTimer
tl_utrace_timers_get_by_values (TlUtraceTimers *self, const TlUtraceEvent *event)
{
  TlCursor values = tl_utrace_bytes (event, KEY_Metadata);
  Instance *instance;

  if (!tl_cursor_more (&values))
    return (TlUtraceTimer){ tl_utrace_timers_get_by_spec (self, tl_utrace_uint (event, KEY_SpecId)) };
  instance = tl_vector_append (&self->instances);
  instance->timer.arguments = tl_trace_reserve_arguments (self->session->trace);
  add_values (self, instance, event);
  return instance->timer;
}

void
tl_utrace_timers_finish (TlUtraceTimers *self)
{
  for (GList *link = self->unfinished.head; link != NULL; link = link->next)
    {
      const Unfinished *metadata = link->data;

      describe_instance (self, metadata->instance, metadata->spec, metadata->values);
    }
}
