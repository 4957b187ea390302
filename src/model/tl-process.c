#include "model/tl-process.h"
#include "base/text/tl-text.h"

static const TlFieldInfo process_fields[] = {
  TL_FIELD (TlProcess, name, TL_TYPE_STRING),
  TL_FIELD (TlProcess, command, TL_TYPE_STRING),
  TL_FIELD (TlProcess, title, TL_TYPE_STRING),
  TL_FIELD (TlProcess, label, TL_TYPE_STRING),
  TL_FIELD (TlProcess, part, TL_TYPE_STRING),
  TL_FIELD (TlProcess, start, TL_TYPE_TIME),
  TL_FIELD (TlProcess, end, TL_TYPE_TIME),
  TL_FIELD (TlProcess, source, TL_TYPE_ROW, &tl_sources_table),
  TL_FIELD (TlProcess, id, TL_TYPE_NUMBER),
  TL_FIELD (TlProcess, parent_id, TL_TYPE_NUMBER),
  TL_FIELD (TlProcess, exit_kind, TL_TYPE_NUMBER),
  TL_FIELD (TlProcess, exit_code, TL_TYPE_NUMBER),
  TL_INTERNAL_FIELD (TlProcess, is_group, TL_TYPE_BOOLEAN),
  { NULL },
};

static const TlFieldInfo thread_fields[] = {
  TL_FIELD (TlThread, id, TL_TYPE_NUMBER),
  TL_FIELD (TlThread, name, TL_TYPE_STRING),
  TL_FIELD (TlThread, group, TL_TYPE_STRING),
  TL_FIELD (TlThread, system_id, TL_TYPE_NUMBER),
  TL_FIELD (TlThread, process, TL_TYPE_ROW, &tl_processes_table),
  TL_FIELD (TlThread, source, TL_TYPE_ROW, &tl_sources_table),
  TL_INTERNAL_FIELD (TlThread, sort_hint, TL_TYPE_NUMBER),
  TL_INTERNAL_FIELD (TlThread, is_summary, TL_TYPE_BOOLEAN),
  TL_INTERNAL_FIELD (TlThread, is_idle, TL_TYPE_BOOLEAN),
  TL_INTERNAL_FIELD (TlThread, is_on_gpu, TL_TYPE_BOOLEAN),
  { NULL },
};

const TlTableInfo tl_processes_table = { TL_TABLE (processes, TlProcess), process_fields,
                                         .has_none_row = TRUE, .is_edited = TRUE };
const TlTableInfo tl_threads_table = { TL_TABLE (threads, TlThread), thread_fields, .is_edited = TRUE };

guint32
tl_trace_add_process (TlTrace *trace, guint64 id)
{
  guint32 process = tl_trace_add_row (
      trace, &tl_processes_table,
      &(TlProcess){ .parent_id = TL_UNKNOWN_ID, .start = TL_TIME_OPEN, .end = TL_TIME_OPEN });

  tl_trace_name_process (trace, process, id, NULL);
  return process;
}

void
tl_trace_name_process (TlTrace *trace, guint32 process, guint64 id, const char *name)
{
  TlProcess *row = tl_trace_edit_process (trace, process);

  row->id = id;
  row->title = row->name = tl_trace_intern (trace, name);
  if (id == TL_UNKNOWN_ID)
    return;

  row->label = tl_trace_take_text (trace, g_strdup_printf ("%" G_GINT64_FORMAT, id));
  row->title = tl_trace_take_text (trace, name != NULL ? g_strdup_printf ("%s (%s)", name, row->label)
                                                       : g_strdup_printf ("Process %s", row->label));
}

void
tl_trace_set_process_part (TlTrace *trace, guint32 process, const char *part)
{
  TlProcess *row = tl_trace_edit_process (trace, process);

  if (row->part != NULL)
    return;
  row->part = tl_trace_intern (trace, part);
  row->title = row->title != NULL ? tl_trace_take_text (trace, g_strdup_printf ("%s (%s)", row->title, part))
                                  : row->part;
  row->label = row->title;
}

void
tl_command_append_argument (GString *command, const char *argument)
{
  if (command->len > 0)
    g_string_append_c (command, ' ');
  tl_text_append_shell_word (command, argument);
}

guint32
tl_trace_add_thread (TlTrace *trace, guint64 id)
{
  g_assert (trace->threads.len < TL_MAX_THREADS);

  return tl_trace_add_row (
      trace, &tl_threads_table,
      &(TlThread){ .id = id,
                   .process = trace->only_process,
                   .name = tl_trace_take_text (trace, g_strdup_printf ("Thread %" G_GUINT64_FORMAT, id)) });
}
