#include "readers/perf/tl-perf-tracepoints.h"

#include "base/text/tl-scan.h"

/* The bits of common_flags for hard and soft interrupts. */
#define IN_INTERRUPT 0x18

/* A line reads "field:pid_t next_pid;", and then has the offset and the size. */
static TlPerfField
find_field (TlCursor lines, const char *name)
{
  while (tl_cursor_more (&lines))
    {
      TlCursor format = tl_cursor_split_line (&lines), word;
      TlCursor declaration =
          tl_cursor_skip_through (&format, "field:") ? tl_cursor_split_at (&format, ';') : tl_cursor ("", 0);
      TlPerfField field = { .is_dynamic = tl_cursor_starts_with (declaration, "__data_loc") };

      if (!tl_cursor_split_last (&declaration, ' ', &word)
          || !tl_cursor_is (tl_cursor_split_word (&word), name))
        continue;

      tl_cursor_skip_through (&format, "offset:");
      tl_cursor_scan_digits (&format, 10, &field.offset);
      tl_cursor_skip_through (&format, "size:");
      tl_cursor_scan_digits (&format, 10, &field.size);
      return field;
    }

  return (TlPerfField){ 0 };
}

void
tl_perf_tracepoints_read_formats (TlPerfTracepoints *self, TlCursor tracing_data)
{
  static const char *const headings[] = { "name: sched_switch\nID: ", "name: sched_waking\nID: ",
                                          "name: sched_wakeup\nID: ", "name: sched_wakeup_new\nID: " };

  for (TlPerfTracepoint kind = 0; kind < TL_N_TRACEPOINTS; kind++)
    {
      TlCursor format = tracing_data, rest;
      guint64 id;

      if (!tl_cursor_skip_through (&format, headings[kind]) || tl_cursor_scan_digits (&format, 10, &id) == 0)
        continue;

      rest = format;
      if (tl_cursor_skip_through (&rest, "print fmt:"))
        format = tl_cursor_slice (format, 0, tl_cursor_left (&format) - tl_cursor_left (&rest));

      self->formats[kind].thread = find_field (format, kind == TL_TRACEPOINT_SWITCH ? "next_pid" : "pid");
      self->formats[kind].name = find_field (format, kind == TL_TRACEPOINT_SWITCH ? "next_comm" : "comm");
      self->formats[kind].state = find_field (format, "prev_state");
      self->formats[kind].flags = find_field (format, "common_flags");
      self->formats[kind].id = self->formats[kind].thread.size > 0 ? id + 1 : 0;
    }
}

static TlPerfTracepoint
find_kind (const TlPerfTracepoints *self, const TlPerfEvent *event)
{
  for (TlPerfTracepoint kind = 0; event->tracepoint != 0 && kind < TL_N_TRACEPOINTS; kind++)
    if (self->formats[kind].id == event->tracepoint)
      return kind;

  return TL_TRACEPOINT_OTHER;
}

gboolean
tl_perf_tracepoints_know (const TlPerfTracepoints *self, const TlPerfEvent *event)
{
  return find_kind (self, event) != TL_TRACEPOINT_OTHER;
}

static guint64
read_number (TlCursor raw, TlPerfField field)
{
  raw = tl_cursor_from (raw, field.offset);
  return tl_cursor_uint (&raw, field.size);
}

static TlCursor
read_text (TlCursor raw, TlPerfField field)
{
  guint32 place = read_number (raw, field);
  TlCursor bytes = field.is_dynamic ? tl_cursor_slice (raw, place & 0xffff, place >> 16)
                                    : tl_cursor_slice (raw, field.offset, field.size);

  return tl_cursor_more (&bytes) ? tl_cursor_split_at (&bytes, '\0') : tl_cursor (NULL, 0);
}

TlPerfSchedulerEvent
tl_perf_tracepoints_parse (const TlPerfTracepoints *self, const TlPerfSample *sample)
{
  TlPerfTracepoint kind = find_kind (self, sample->event);

  if (kind == TL_TRACEPOINT_OTHER
      || tl_cursor_slice (sample->raw, self->formats[kind].thread.offset, self->formats[kind].thread.size)
             .failed)
    return (TlPerfSchedulerEvent){ TL_TRACEPOINT_OTHER };

  return (TlPerfSchedulerEvent){
    .kind = kind,
    .tid = read_number (sample->raw, self->formats[kind].thread),
    .name = read_text (sample->raw, self->formats[kind].name),
    .state = read_number (sample->raw, self->formats[kind].state),
    .is_in_interrupt = (read_number (sample->raw, self->formats[kind].flags) & IN_INTERRUPT) != 0,
  };
}
