#include "readers/utrace/analyze/tl-utrace-session.h"

#include <glib/gi18n.h>

#include "base/text/tl-text.h"
#include "model/tl-code.h"
#include "readers/utrace/analyze/tl-utrace-backlog.h"

#define NS_PER_SECOND 1000000000
#define USUAL_FREQUENCY 10000000

static const TlAnomaly no_clock = {
  "no-clock", TL_SEVERITY_DAMAGE,
  N_ ("The trace does not say how fast its clock runs, so all times assume 10 MHz")
};
const TlAnomaly tl_utrace_bad_time = {
  "impossible-time", TL_SEVERITY_DAMAGE,
  N_ ("Times more than 208 days from the start were replaced with the latest time before them")
};
static const TlAnomaly too_many_threads = {
  "too-many-threads", TL_SEVERITY_DAMAGE,
  N_ ("Threads past the limit of 65535 are shown as part of the last one")
};

static void
thread_free (gpointer data)
{
  TlUtraceThread *thread = data;

  g_array_unref (thread->parked_metadata);
  g_array_unref (thread->tags);
  g_free (thread);
}

void
tl_utrace_session_init (TlUtraceSession *self, TlTrace *trace, const TlUtraceSink *wire)
{
  *self = (TlUtraceSession){ .trace = trace,
                             .wire = wire,
                             .threads = g_ptr_array_new_with_free_func (thread_free),
                             .names = g_array_new (FALSE, TRUE, sizeof (TlName)) };
  tl_pool_init (&self->name_keys);
  tl_pool_init (&self->encoded_texts);
  self->decoded_texts = g_array_new (FALSE, FALSE, sizeof (TlText));
  trace->has_own_origin = TRUE;
  trace->source->has_secondary_samples = TRUE;
  trace->only_process = tl_trace_add_process (trace, TL_UNKNOWN_ID);
}

void
tl_utrace_session_clear (TlUtraceSession *self)
{
  g_ptr_array_unref (self->threads);
  tl_id_map_clear (&self->threads_by_key);
  tl_id_map_clear (&self->rows_by_system_id);
  tl_pool_clear (&self->name_keys);
  tl_pool_clear (&self->encoded_texts);
  g_array_unref (self->decoded_texts);
  g_array_unref (self->names);
  tl_id_map_clear (&self->callstacks);
}

void
tl_utrace_session_start_clock (TlUtraceSession *self, guint64 fallback_cycle)
{
  gboolean is_given = self->wire->cycle_frequency != 0;
  unsigned __int128 origin;

  if (self->has_clock)
    return;
  if (!is_given)
    tl_trace_report (self->trace, &no_clock);

  self->has_clock = TRUE;
  self->start_cycle = is_given ? self->wire->start_cycle : fallback_cycle;
  self->frequency = is_given ? self->wire->cycle_frequency : USUAL_FREQUENCY;
  self->ns_per_cycle = NS_PER_SECOND % self->frequency == 0 ? NS_PER_SECOND / self->frequency : 0;
  self->max_cycles =
      MIN ((unsigned __int128) TL_TIME_REACH * self->frequency / NS_PER_SECOND, (guint64) 1 << 60);

  origin = (unsigned __int128) self->start_cycle * NS_PER_SECOND / self->frequency;
  self->present = self->origin = self->trace->origin = origin < (guint64) 1 << 62 ? (TlTime) origin : 0;
}

TlTime
tl_utrace_session_time (TlUtraceSession *self, guint64 cycle)
{
  TlTime time;

  tl_utrace_session_start_clock (self, cycle);

  if (tl_utrace_session_reaches (self, cycle))
    time = tl_utrace_session_convert (self, cycle);
  else
    {
      tl_trace_report (self->trace, &tl_utrace_bad_time);
      tl_utrace_backlog_finish (self->backlog);
      time = MAX (self->trace->last, self->trace->origin);
    }

  tl_utrace_session_reach (self, time);
  return time;
}

TlUtraceThread *
tl_utrace_session_find_thread (TlUtraceSession *self, guint64 key)
{
  guint32 number = tl_id_map_lookup (&self->threads_by_key, key);

  if (number == 0 && self->threads->len == TL_MAX_THREADS)
    {
      tl_trace_report (self->trace, &too_many_threads);
      number = TL_MAX_THREADS;
    }
  else if (number == 0)
    {
      TlUtraceThread *thread = g_new0 (TlUtraceThread, 1);

      thread->key = key;
      thread->parked_metadata = g_array_new (FALSE, FALSE, sizeof (guint32));
      thread->tags = g_array_new (FALSE, FALSE, sizeof (TlName));
      g_ptr_array_add (self->threads, thread);
      number = self->threads->len;
      tl_id_map_insert (&self->threads_by_key, key, number);
    }

  return self->last_thread = g_ptr_array_index (self->threads, number - 1);
}

guint32
tl_utrace_session_show_thread (TlUtraceSession *self, TlUtraceThread *thread)
{
  if (thread->index == 0)
    thread->index = tl_trace_add_thread (self->trace, thread->key & ~TL_UTRACE_SYSTEM_THREAD) + 1;

  return thread->index - 1;
}

TlName
tl_utrace_session_get_name (TlUtraceSession *self, guint names, guint64 id)
{
  guint64 key[] = { names, id };
  guint32 number = tl_pool_add (&self->name_keys, key, sizeof key);

  if (number > self->names->len)
    {
      TlName name = tl_trace_add_name (self->trace, NULL);

      g_array_append_val (self->names, name);
    }

  return g_array_index (self->names, TlName, number - 1);
}

guint32
tl_utrace_session_get_callstack (TlUtraceSession *self, guint64 id)
{
  guint32 callstack = tl_id_map_lookup (&self->callstacks, id);

  if (callstack == 0 && id != 0)
    {
      callstack = tl_trace_add_callstack (self->trace);
      tl_id_map_insert (&self->callstacks, id, callstack);
    }

  return callstack;
}

const char *
tl_utrace_session_get_text (TlUtraceSession *self, const TlUtraceEvent *event, TlUtraceKey key, gsize unit)
{
  TlCursor attachment = event->attachment;

  return tl_trace_take_text (self->trace,
                             tl_utrace_dup_text (event, key, unit != 0 ? &attachment : NULL, unit));
}

TlText
tl_utrace_session_get_recurring_text (TlUtraceSession *self, const TlUtraceEvent *event, TlUtraceKey key)
{
  TlCursor bytes = tl_utrace_bytes (event, key);
  guint32 number = tl_pool_add (&self->encoded_texts, bytes.at, tl_cursor_left (&bytes));

  if (number > self->decoded_texts->len)
    {
      g_autofree char *text = tl_utrace_dup_text (event, key, NULL, 0);
      TlText id = *text != '\0' ? tl_trace_add_text (self->trace, text) : 0;

      g_array_append_val (self->decoded_texts, id);
    }

  return g_array_index (self->decoded_texts, TlText, number - 1);
}

static char *
dup_array_text (const TlUtraceField *declared, const TlUtraceEvent *event)
{
  GString *text;

  if (declared->kind == TL_UTRACE_STRING)
    return tl_text_decode (tl_utrace_field_get_bytes (declared, event), declared->element_size);

  text = g_string_new (NULL);
  tl_utrace_field_append_json (declared, event, text);
  return g_string_free (text, FALSE);
}

static TlField
read_field (TlUtraceSession *self, const TlUtraceField *declared, const TlUtraceEvent *event)
{
  TlField field = { .name = tl_trace_intern (self->trace, declared->name), .kind = TL_VALUE_UNSIGNED };

  if (declared->is_array)
    {
      field.kind = TL_VALUE_TEXT;
      field.text = tl_trace_take_text (self->trace, dup_array_text (declared, event));
      return field;
    }

  field.natural = tl_utrace_field_get_bits (declared, event);

  if (declared->is_reference)
    {
      field.kind = TL_VALUE_NAME;
      field.late_name = tl_utrace_session_get_name (
          self, TL_UTRACE_NAMES_DEFINITION + declared->definition_uid, field.natural);
    }
  else if (declared->kind == TL_UTRACE_REAL)
    {
      field.kind = TL_VALUE_REAL;
      field.real = tl_float_from_bits (field.natural, declared->element_size);
    }
  else if (declared->kind == TL_UTRACE_SIGNED)
    {
      field.kind = TL_VALUE_SIGNED;
      field.integer = tl_sign_extend (field.natural, (gsize) declared->element_size * 8);
    }

  return field;
}

guint
tl_utrace_session_read_fields (TlUtraceSession *self, const TlUtraceEvent *event, TlField *fields)
{
  for (guint i = 0; i < event->type->n_fields; i++)
    fields[i] = read_field (self, &event->type->fields[i], event);

  return event->type->n_fields;
}

void
tl_utrace_session_define (TlUtraceSession *self, const TlUtraceEvent *event)
{
  const TlUtraceType *type = event->type;
  guint64 id = tl_utrace_field_get_bits (&type->fields[type->n_fields - 1], event);

  for (guint i = 0; i < type->n_fields; i++)
    {
      const char *text = type->fields[i].kind == TL_UTRACE_STRING
                             ? tl_trace_take_text (self->trace, dup_array_text (&type->fields[i], event))
                             : "";

      if (*text != '\0')
        {
          tl_trace_set_name (self->trace,
                             tl_utrace_session_get_name (self, TL_UTRACE_NAMES_DEFINITION + type->uid, id),
                             text);
          return;
        }
    }
}
