#include "model/tl-merge-processes.h"

/* In a map from an id to a process, for an id that several processes have. */
#define SEVERAL TL_NO_ROW

static const TlSource *
get_source (TlTrace *trace, guint32 process)
{
  return tl_vector_at (&trace->sources, tl_trace_edit_process (trace, process)->source);
}

static void
note (TlIdMap *map, guint64 id, guint32 process)
{
  guint32 known = tl_id_map_lookup (map, id);

  tl_id_map_insert (map, id, known == 0 || known == process ? process : SEVERAL);
}

/* Two formats may know one process by different names, but ids also meet by chance in unrelated runs. */
static gboolean
ran_together (const TlSource *a, const TlSource *b)
{
  return a->alignment != TL_NOT_ALIGNED && b->alignment != TL_NOT_ALIGNED && a->first <= b->last
         && b->first <= a->last;
}

static gboolean
can_join (TlTrace *trace, guint32 earlier, guint32 added)
{
  const char *earlier_name, *added_name;
  const TlSource *a, *b;

  if (earlier == 0 || earlier == SEVERAL)
    return FALSE;

  a = get_source (trace, earlier);
  b = get_source (trace, added);
  earlier_name = tl_trace_edit_process (trace, earlier)->name;
  added_name = tl_trace_edit_process (trace, added)->name;
  return !g_str_equal (a->format, b->format)
         && (earlier_name == NULL || added_name == NULL || earlier_name == added_name || ran_together (a, b))
         && (a->host == NULL || b->host == NULL || g_str_equal (a->host, b->host));
}

/* Fills the missing fields of @kept from @added, and then clears @added so that reports skip it. */
static void
join (TlTrace *trace, guint32 kept, guint32 added)
{
  TlProcess *a = tl_trace_edit_process (trace, kept), *b = tl_trace_edit_process (trace, added);

  if (a->id == TL_UNKNOWN_ID || (a->name == NULL && b->name != NULL))
    tl_trace_name_process (trace, kept, a->id != TL_UNKNOWN_ID ? a->id : b->id,
                           a->name != NULL ? a->name : b->name);
  a->parent_id = a->parent_id != TL_UNKNOWN_ID ? a->parent_id : b->parent_id;
  a->command = a->command != NULL ? a->command : b->command;
  a->start = MIN (a->start, b->start);
  a->end = a->end != TL_TIME_OPEN ? a->end : b->end;
  a->is_group = TRUE;
  if (a->exit_kind == TL_EXIT_UNKNOWN)
    {
      a->exit_kind = b->exit_kind;
      a->exit_code = b->exit_code;
    }
  *b = (TlProcess){ .id = TL_UNKNOWN_ID, .source = b->source };
}

static void
tell_apart (TlTrace *trace, guint32 process)
{
  const TlSource *source = get_source (trace, process);

  tl_trace_set_process_part (trace, process, source->part != NULL ? source->part : source->name);
}

/* Where a format does not give process ids, a thread that both recordings have shows the process. */
static void
match_by_threads (TlTrace *trace, guint32 first_added, guint32 *matches)
{
  g_auto (TlIdMap) by_thread = { 0 };

  for (guint32 i = 0; i < trace->threads.len; i++)
    {
      const TlThread *thread = tl_trace_edit_thread (trace, i);
      guint32 earlier = tl_id_map_lookup (&by_thread, thread->system_id);

      if (thread->system_id == 0 || thread->process == 0)
        continue;
      if (thread->process < first_added)
        note (&by_thread, thread->system_id, thread->process);
      else if (can_join (trace, earlier, thread->process)
               && (tl_trace_edit_process (trace, earlier)->id == TL_UNKNOWN_ID
                   || tl_trace_edit_process (trace, thread->process)->id == TL_UNKNOWN_ID))
        matches[thread->process] = earlier;
    }
}

/* Processes that stay apart need titles that differ, even if the format gives them only a name. */
static void
tell_namesakes_apart (TlTrace *trace, guint32 first_added)
{
  g_auto (TlIdMap) earlier = { 0 };
  g_auto (TlIdMap) added = { 0 };

  for (guint pass = 0; pass < 2; pass++)
    for (guint32 i = 1; i < trace->processes.len; i++)
      {
        const TlProcess *process = tl_trace_edit_process (trace, i);
        guint64 key = process->id != TL_UNKNOWN_ID ? process->id : ~(guint64) (guintptr) process->name;

        if (process->id == TL_UNKNOWN_ID && process->name == NULL)
          continue;
        if (pass == 0)
          tl_id_map_insert (i < first_added ? &earlier : &added, key, i);
        else if (tl_id_map_lookup (i < first_added ? &added : &earlier, key) != 0)
          tell_apart (trace, i);
      }
}

void
tl_trace_join_processes (TlTrace *trace, guint32 first_added)
{
  g_autofree guint32 *matches = g_new0 (guint32, trace->processes.len); /* by added row; 0 if it has none */
  g_auto (TlIdMap) earlier = { 0 };
  g_auto (TlIdMap) added = { 0 };

  for (guint32 i = 1; i < trace->processes.len; i++)
    if (tl_trace_edit_process (trace, i)->id != TL_UNKNOWN_ID)
      note (i < first_added ? &earlier : &added, tl_trace_edit_process (trace, i)->id, i);

  match_by_threads (trace, first_added, matches);
  for (guint32 i = first_added; i < trace->processes.len; i++)
    {
      guint64 id = tl_trace_edit_process (trace, i)->id;

      if (tl_id_map_lookup (&added, id) == i && can_join (trace, tl_id_map_lookup (&earlier, id), i))
        matches[i] = tl_id_map_lookup (&earlier, id);
      if (matches[i] != 0)
        join (trace, matches[i], i);
    }

  for (guint32 i = 0; i < trace->threads.len; i++)
    {
      TlThread *thread = tl_trace_edit_thread (trace, i);

      if (matches[thread->process] != 0)
        thread->process = matches[thread->process];
    }
  for (guint32 i = 0; i < trace->track_infos.len; i++)
    {
      TlTrackInfo *track = tl_vector_at (&trace->track_infos, i);

      if (matches[track->process] != 0)
        track->process = matches[track->process];
    }
  tell_namesakes_apart (trace, first_added);
}
