/* The text that "perf script" prints: a line for each sample, and then a line for each of its frames. */

#include "config.h"

#include <glib/gi18n.h>

#include "readers/intervals/tl-intervals.h"
#include "readers/profiles/tl-profiles.h"
#include "readers/tl-feed.h"
#include "readers/tl-named-code.h"

#define MAX_EVENTS 4096
#define ADDRESS_WIDTH 16
#define MAX_SECONDS ((guint64) G_MAXINT64 / 4000000000)

/* A thread's name has at most 15 bytes, but is padded. */
#define LATEST_TIME_COLUMN 128

static const TlAnomaly bad_line = {
  "bad-line", TL_SEVERITY_DAMAGE, N_ ("Lines were left out, because they are neither a sample nor a frame")
};
static const TlAnomaly cut_line = { "truncated", TL_SEVERITY_DAMAGE,
                                    N_ ("The file is cut short in the middle of a record") };

typedef struct
{
  TlCursor command, event, rest;
  guint64 process, thread, period;
  TlTime time;
} Header;

typedef struct
{
  TlTrace *trace;
  TlIntervals *intervals;
  TlNamedCode code;
  TlIdMap events; /* by name, to the row plus one */

  /* The sample whose frames are being read. */
  gboolean is_open;
  gboolean lacks_frames; /* some sample had none, as when perf was told to print none */
  TlStage thread;
  guint32 event;
  TlText command;
  TlSample sample;
  GArray *addresses;

  /* The frames of one address, of which all but the last are inlined. */
  GArray *frames;
  guint64 address;
  const char *module;
  gboolean is_whole;     /* the last frame is not inlined, though its source line may still follow */
  gboolean is_of_header; /* it stands in the sample's first line */
} Script;

static TlCursor
trim (TlCursor text)
{
  tl_cursor_skip_spaces (&text);
  while (tl_cursor_skip_suffix (&text, " "))
    continue;
  return text;
}

static TlCursor
take_last_word (TlCursor *text)
{
  TlCursor word = *text = trim (*text);

  if (!tl_cursor_split_last (text, ' ', &word))
    text->end = text->at;
  return word;
}

static gboolean
parse_time (TlCursor word, TlTime *time)
{
  guint64 seconds;

  if (tl_cursor_scan_digits (&word, 10, &seconds) == 0 || !tl_cursor_skip (&word, ".")
      || seconds > MAX_SECONDS)
    return FALSE;
  *time = (TlTime) (seconds * 1000000000 + tl_cursor_scan_fraction (&word, 1000000000));
  return tl_cursor_is (word, ":");
}

/* perf prints -1 for a thread that has exited. */
static gboolean
parse_id (TlCursor word, guint64 *id)
{
  *id = tl_cursor_to_number (word, TL_UNKNOWN_ID);
  return *id != TL_UNKNOWN_ID || tl_cursor_is (word, "-1");
}

/* "name [pid/]tid [[cpu]] [mode]". A name may have spaces, so this reads from the right. */
static gboolean
parse_thread (TlCursor text, Header *header)
{
  TlCursor word = take_last_word (&text), thread;

  if (tl_cursor_left (&word) == 1 && strchr ("KUHGg", tl_cursor_peek (word)) != NULL)
    word = take_last_word (&text);
  if (tl_cursor_peek (word) == '[')
    word = take_last_word (&text);

  header->command = trim (text);
  header->process = TL_UNKNOWN_ID;
  if (tl_cursor_split_last (&word, '/', &thread))
    return parse_id (word, &header->process) && parse_id (thread, &header->thread);
  return parse_id (word, &header->thread);
}

/* "thread seconds: [period] [event:] rest" */
static gboolean
parse_header (TlCursor line, Header *header)
{
  TlCursor rest = line, before, word;

  do
    {
      tl_cursor_skip_spaces (&rest);
      before = (TlCursor){ line.at, rest.at };
      if (!tl_cursor_more (&rest) || tl_cursor_left (&before) > LATEST_TIME_COLUMN)
        return FALSE;
    }
  while (!parse_time (tl_cursor_split_at (&rest, ' '), &header->time) || !parse_thread (before, header));

  header->rest = rest = trim (rest);
  header->event = tl_cursor_for_text ("samples");
  word = tl_cursor_split_at (&rest, ' ');
  if ((header->period = tl_cursor_to_number (word, 0)) != 0)
    {
      tl_cursor_skip_spaces (&rest);
      word = tl_cursor_split_at (&rest, ' ');
    }

  if (tl_cursor_skip_suffix (&word, ":"))
    {
      header->event = word;
      header->rest = rest;
    }
  else if (tl_cursor_more (&word))
    header->period = 0;
  return TRUE;
}

static void
end_address (Script *self)
{
  guint32 address =
      tl_named_code_get_address (&self->code, tl_named_code_get_module (&self->code, self->module),
                                 self->address, (TlSourceFrame *) self->frames->data, self->frames->len);

  if (self->addresses->len == 0)
    self->sample.pc = self->address;
  if (self->addresses->len <= TL_MAX_FRAMES)
    g_array_append_val (self->addresses, address);
  g_array_set_size (self->frames, 0);
  self->module = NULL;
  self->is_whole = FALSE;
}

/* Cuts " (module)" from the end. A path may have brackets of its own, such as "(deleted)". */
static TlCursor
take_module (TlCursor *text)
{
  const guint8 *at = text->end;
  guint depth = 0;

  while (at > text->at && (depth > 0 || (at == text->end && at[-1] == ')')))
    {
      at--;
      depth += (*at == ')') - (*at == '(');
    }

  if (depth == 0 && at < text->end && (at == text->at || at[-1] == ' '))
    {
      TlCursor module = { at + 1, text->end - 1 };

      *text = trim ((TlCursor){ text->at, at });
      return module;
    }

  return tl_cursor (NULL, 0);
}

/* -F +insn and +insnlen add fields after the frame. */
static TlCursor
cut_instruction (TlCursor text)
{
  static const char *const fields[] = { " insn: ", " ilen: " };

  for (gsize i = 0; i < G_N_ELEMENTS (fields); i++)
    {
      TlCursor rest = text;

      if (tl_cursor_skip_through (&rest, fields[i]))
        text.end = rest.at - strlen (fields[i]);
    }
  return text;
}

/* "address symbol[+0xoffset] (module)" */
static gboolean
read_frame (Script *self, TlCursor text)
{
  TlCursor module, name, offset;
  gboolean is_inlined;
  guint64 address;

  text = trim (cut_instruction (text));
  if (tl_cursor_scan_digits (&text, 16, &address) == 0
      || (tl_cursor_more (&text) && !tl_cursor_skip (&text, " ")))
    return FALSE;

  module = take_module (&text);
  name = text;
  if (tl_cursor_split_last (&name, '+', &offset) && tl_cursor_starts_with (offset, "0x"))
    text = name;

  is_inlined = tl_cursor_is (module, "inlined");
  if (self->is_whole
      || (self->frames->len > 0 && (address != self->address || self->frames->len == TL_MAX_FRAMES)))
    end_address (self);
  self->address = address;
  if (tl_cursor_more (&text) && !tl_cursor_is (text, "[unknown]"))
    g_array_append_val (self->frames, ((TlSourceFrame){ tl_trace_intern_span (self->trace, text) }));

  self->is_whole = !is_inlined;
  if (!is_inlined)
    self->module = tl_cursor_is (module, "[unknown]") ? NULL : tl_trace_intern_span (self->trace, module);
  return TRUE;
}

static gboolean
has_frames (const Script *self)
{
  return self->is_whole || self->frames->len > 0 || self->addresses->len > 0;
}

static void
end_sample (Script *self)
{
  if (!self->is_open)
    return;

  self->lacks_frames |= !has_frames (self);
  if (self->is_whole || self->frames->len > 0 || self->addresses->len == 0)
    end_address (self);
  self->sample.recorded = tl_trace_add_stack (self->trace, self->addresses);
  tl_intervals_add_sample (self->intervals, self->thread, self->event, self->command, &self->sample);

  g_array_set_size (self->addresses, 0);
  self->address = 0;
  self->is_open = FALSE;
}

/* Returns TL_NO_ROW past the limit. */
static guint32
get_event (Script *self, const Header *header)
{
  TlText name = tl_trace_add_text_span (self->trace, header->event);
  gboolean is_clock = tl_cursor_starts_with (header->event, "cpu-clock")
                      || tl_cursor_starts_with (header->event, "task-clock");

  if (tl_id_map_lookup (&self->events, name) == 0 && self->events.size < MAX_EVENTS)
    {
      guint32 row = tl_trace_add_row (self->trace, &tl_sample_events_table,
                                      &(TlSampleEvent){ .weighs_time = is_clock && header->period != 0 });

      tl_trace_name_sample_event (self->trace, row, tl_trace_get_text (self->trace, name));
      tl_id_map_insert (&self->events, name, row + 1);
    }

  return tl_id_map_lookup (&self->events, name) - 1;
}

static void
name_thread (Script *self, const Header *header)
{
  TlThread *thread = tl_intervals_edit_thread (self->intervals, self->thread);
  const char *name = tl_trace_get_text (self->trace, self->command);

  if (thread == NULL || thread->name == name || *name == '\0')
    return;

  thread->name = name;
  thread->is_idle = header->thread == 0;
  if (header->process == header->thread && header->process != TL_UNKNOWN_ID)
    tl_intervals_name_process (self->intervals, header->process, name);
}

/* With -F +addr, the address of the data and its symbol come before the frame. perf pads each address to 16
 * columns, so the last such field starts the frame. */
static TlCursor
skip_data_address (TlCursor text)
{
  for (gssize start = (gssize) tl_cursor_left (&text) - ADDRESS_WIDTH - 1; start > 0; start--)
    {
      TlCursor field = tl_cursor_slice (text, start, ADDRESS_WIDTH + 2);
      guint64 address;

      if (!tl_cursor_skip (&field, " "))
        continue;
      tl_cursor_skip_spaces (&field);
      if (tl_cursor_scan_digits (&field, 16, &address) > 0 && tl_cursor_is (field, " "))
        return tl_cursor_from (text, start);
    }
  return text;
}

static void
begin_sample (Script *self, const Header *header)
{
  end_sample (self);
  if (tl_cursor_starts_with (trim (header->rest), "PERF_RECORD_")
      || tl_cursor_starts_with (header->event, "PERF_RECORD_"))
    {
      tl_intervals_count_skipped (self->intervals, "Other record", 1);
      return;
    }

  tl_intervals_count (self->intervals, "Sample", 1);
  self->event = get_event (self, header);
  self->is_open = self->event != TL_NO_ROW;
  tl_diagnostics_add (&self->trace->diagnostics, &bad_line, !self->is_open);

  self->thread = tl_intervals_get_thread (self->intervals, header->process, header->thread);
  self->command = tl_trace_add_text_span (self->trace, header->command);
  self->sample = (TlSample){ header->time, CLAMP (header->period, 1, G_MAXUINT64 >> 16) };
  name_thread (self, header);

  /* Without call chains, the one frame ends this line. Other text there is the fields of a tracepoint. */
  self->is_of_header = self->is_open && !tl_cursor_contains (header->event, "syscalls:")
                       && !tl_cursor_contains (header->rest, "=0x")
                       && read_frame (self, skip_data_address (trim (header->rest)));
}

/* With -F +srcline, "  file.c:12" follows a frame. */
static gboolean
is_source_line (TlCursor line)
{
  return tl_cursor_skip (&line, "  ") && tl_cursor_peek (line) != ' '
         && (tl_cursor_contains (line, ":") || tl_cursor_contains (line, "["));
}

/* perf gives "module[address]" or "??:0" where it knows no line. */
static void
read_source_line (Script *self, TlCursor text)
{
  gboolean is_inlined = tl_cursor_skip_suffix (&text, " (inlined)");
  TlCursor number;
  guint32 line = tl_cursor_split_last (&text, ':', &number) ? tl_cursor_to_number (number, 0) : 0;

  if (line != 0 && self->frames->len > 0)
    {
      TlSourceFrame *frame = &g_array_index (self->frames, TlSourceFrame, self->frames->len - 1);

      frame->file = tl_trace_intern_span (self->trace, text);
      frame->line = line;
    }
  self->is_whole &= !is_inlined;
}

/* If a call chain follows the first line, what looked like a frame there was an address of data. */
static gboolean
read_chain_frame (Script *self, TlCursor line)
{
  if (self->is_of_header && tl_cursor_peek (line) == '\t')
    {
      g_array_set_size (self->frames, 0);
      self->is_whole = self->is_of_header = FALSE;
    }
  return read_frame (self, line);
}

static void
read_line (Script *self, TlCursor line)
{
  TlCursor text = trim (line);
  Header header;

  if (!tl_cursor_more (&text))
    end_sample (self);
  else if (tl_cursor_peek (line) != '\t' && parse_header (line, &header))
    begin_sample (self, &header);
  else if (tl_cursor_peek (line) == '#'
           || (self->is_open && g_ascii_isspace (tl_cursor_peek (line)) && read_chain_frame (self, line)))
    return;
  else if (is_source_line (line))
    read_source_line (self, text);
  else
    tl_trace_report (self->trace, &bad_line);
}

static gboolean
read_file (TlReading *reading, TlIntervals *intervals, GError **error)
{
  g_autoptr (GArray) addresses = g_array_new (FALSE, FALSE, sizeof (guint32));
  g_autoptr (GArray) frames = g_array_new (FALSE, FALSE, sizeof (TlSourceFrame));
  Script self = { reading->trace, intervals, .addresses = addresses, .frames = frames };
  g_auto (TlFeed) feed = tl_feed_make (reading);

  tl_named_code_init (&self.code, self.trace);
  tl_source_link_clock (self.trace->source, TL_CLOCK_SCHEDULER, 0);
  for (TlCursor line; tl_feed_take_line (&feed, &line);)
    {
      /* An editor may have taken the last line's ending. */
      if (line.failed && !tl_cursor_skip_suffix (&(TlCursor){ line.at, line.end }, ")"))
        tl_trace_report (self.trace, &cut_line);
      else
        read_line (&self, tl_cursor (line.at, tl_cursor_left (&line)));
      tl_reading_offer_snapshot (reading);
    }

  /* The file may end between a sample's first line and its frames. */
  if (self.is_open && !has_frames (&self) && !self.lacks_frames)
    tl_trace_report (self.trace, &cut_line);
  else
    end_sample (&self);
  tl_named_code_clear (&self.code);
  tl_id_map_clear (&self.events);
  return tl_feed_finish (&feed, error);
}

static gboolean
read_script (TlReading *reading, GError **error)
{
  return tl_intervals_read_files (reading, read_file, _ ("it is a profile without samples"), error);
}

static gboolean
recognise (TlCursor head)
{
  TlCursor line;

  do
    line = trim (tl_cursor_split_line (&head));
  while (tl_cursor_more (&head) && (!tl_cursor_more (&line) || tl_cursor_peek (line) == '#'));

  return parse_header (line, &(Header){ 0 });
}

const TlReader tl_perf_script_reader = { .name = "perf-script",
                                         .recognise = recognise,
                                         .yields_in_folder = TRUE,
                                         .read = read_script,
                                         .may_start_late = TRUE };
