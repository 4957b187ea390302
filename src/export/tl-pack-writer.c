/* Writes the sections of a packed file. Slices come last, so that a reader can show them as they arrive. */

#include "config.h"

#include <glib/gi18n.h>

#include "export/tl-export-private.h"
#include "export/tl-pack-choice.h"
#include "export/tl-pack-output.h"
#include "model/tl-code.h"
#include "model/tl-files.h"
#include "model/tl-samples.h"
#include "readers/pack/tl-pack-format.h"

#define ROWS_PER_SECTION 16384
#define SLICES_PER_SECTION 65536

static const TlAnomaly some_time = { "part-of-a-trace", TL_SEVERITY_ADVICE,
                                     N_ ("This file has only a range of a longer trace. Allocations that "
                                         "were freed after the range count as live") };
static const TlAnomaly some_threads = { "some-threads", TL_SEVERITY_ADVICE,
                                        N_ ("This file has the work of only some of the trace’s threads") };

/* Numbers in both encodings, of which the shorter is stored. */
typedef struct
{
  GString *encoded[2]; /* by TlPackEncoding */
  guint64 previous;
} Column;

typedef struct
{
  const TlExport *export;
  const TlSnapshot *snapshot;
  TlPackChoice choice;
  TlPackOutput output;
  GString *section;
  Column column;
  TlIdMap files; /* the number of the first operation that is kept of each file */
} Writer;

/* A lane that has slices left to write. */
typedef struct
{
  guint32 track;
  guint32 lane;
  TlLanePart left;
  TlTime time;
} Pending;

static void
writer_clear (Writer *self)
{
  tl_pack_choice_clear (&self->choice);
  tl_pack_output_clear (&self->output);
  g_string_free (self->section, TRUE);
  g_string_free (self->column.encoded[TL_PACK_PLAIN], TRUE);
  g_string_free (self->column.encoded[TL_PACK_DIFFERENCES], TRUE);
  tl_id_map_clear (&self->files);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Writer, writer_clear)

static void
add_number (Writer *self, guint64 number)
{
  tl_output_append_leb (self->section, number);
}

static void
add_text (Writer *self, const char *text)
{
  tl_pack_append_text (&self->output, self->section, text);
}

static void
end_section (Writer *self, const char *name)
{
  tl_pack_output_add_section (&self->output, name, self->section);
}

static inline void
column_add (Column *self, guint64 value)
{
  tl_output_append_leb (self->encoded[TL_PACK_PLAIN], value);
  tl_pack_append_signed (self->encoded[TL_PACK_DIFFERENCES], value - self->previous);
  self->previous = value;
}

static TlPackEncoding
column_get_encoding (const Column *self)
{
  return self->encoded[TL_PACK_DIFFERENCES]->len < self->encoded[TL_PACK_PLAIN]->len ? TL_PACK_DIFFERENCES
                                                                                     : TL_PACK_PLAIN;
}

static void
column_move (Column *self, TlPackEncoding encoding, GString *section)
{
  tl_pack_append_part (section, self->encoded[encoding]);
  g_string_truncate (self->encoded[!encoding], 0);
  self->previous = 0;
}

static void
end_column (Writer *self, const char *name, TlPackEncoding encoding)
{
  g_string_append_len (self->section, name, (gssize) strlen (name) + 1);
  add_number (self, encoding);
  column_move (&self->column, encoding, self->section);
}

static guint64
get_stored_value (Writer *self, const TlFieldInfo *field, gconstpointer row)
{
  switch (field->type)
    {
    case TL_TYPE_LATE_TIME:
      return G_STRUCT_MEMBER (TlTime, row, field->offset);
    case TL_TYPE_TEXT:
      return tl_pack_output_add_text (&self->output,
                                      tl_snapshot_get_text (self->snapshot, tl_field_info_get (field, row)));
    case TL_TYPE_STRING:
      return tl_pack_output_add_text (&self->output, G_STRUCT_MEMBER (const char *, row, field->offset));
    case TL_TYPE_ARGUMENTS:
      return tl_pack_output_add_arguments (&self->output, tl_field_info_get (field, row));
    case TL_TYPE_BLOB:
      return tl_cursor_left (G_STRUCT_MEMBER_P (row, field->offset));
    case TL_TYPE_ROW:
      return field->target == &tl_file_ops_table
                 ? tl_id_map_lookup (&self->files, tl_field_info_get (field, row))
                 : tl_pack_choice_get_number (&self->choice, field->target, tl_field_info_get (field, row));
    default:
      return tl_field_info_get (field, row);
    }
}

/* Writes and empties @rows. */
static void
write_rows (Writer *self, const TlTableInfo *table, GArray *rows)
{
  const TlTableInfo *layout = tl_pack_get_layout (table);

  if (rows->len == 0)
    return;

  g_string_append_len (self->section, table->name, (gssize) strlen (table->name) + 1);
  add_number (self, rows->len);
  for (const TlFieldInfo *field = layout->fields; field->name != NULL; field++)
    {
      for (const char *row = rows->data; row < rows->data + (gsize) rows->len * layout->row_size;
           row += layout->row_size)
        {
          const TlCursor *blob = G_STRUCT_MEMBER_P (row, field->offset);

          column_add (&self->column, get_stored_value (self, field, row));
          if (field->type == TL_TYPE_BLOB)
            g_string_append_len (self->column.encoded[TL_PACK_PLAIN], (const char *) blob->at,
                                 (gssize) tl_cursor_left (blob));
        }
      end_column (self, field->name,
                  field->type == TL_TYPE_BLOB ? TL_PACK_PLAIN : column_get_encoding (&self->column));
    }

  if (table == &tl_track_infos_table)
    {
      for (guint i = 0; i < rows->len; i++)
        column_add (&self->column,
                    tl_pack_output_add_text (&self->output, tl_pack_get_track_type_name (
                                                                g_array_index (rows, TlTrackInfo, i).type)));
      end_column (self, TL_PACK_TYPE_COLUMN, TL_PACK_PLAIN);
    }
  end_section (self, TL_PACK_ROWS);
  g_array_set_size (rows, 0);
}

static void
recount_samples (const Writer *self, GArray *events)
{
  for (guint i = 0; i < events->len; i++)
    g_array_index (events, TlSampleEvent, i).n_samples = 0;

  for (guint32 id = 0; id < self->snapshot->samples.len; id++)
    {
      const TlSample *sample = tl_snapshot_get_sample (self->snapshot, id);
      TlSampleEvent *event = &g_array_index (
          events, TlSampleEvent, tl_snapshot_get_sample_context (self->snapshot, sample->context)->event);

      if (tl_pack_choice_get_number (&self->choice, &tl_samples_table, id) != 0)
        event->n_samples += tl_sample_event_count (event, sample->weight);
    }
}

static void
write_table (Writer *self, const TlTableInfo *table)
{
  guint32 row_size = tl_pack_get_layout (table)->row_size;
  g_autoptr (GArray) rows = g_array_new (FALSE, FALSE, row_size);
  gboolean is_recounted = table == &tl_sample_events_table && self->choice.is_cut;
  guint most = is_recounted                                                   ? G_MAXUINT
               : tl_table_info_find_field (table, TL_TYPE_BLOB, NULL) != NULL ? 1
                                                                              : ROWS_PER_SECTION;

  for (guint32 id = table->has_none_row;
       id < self->snapshot->tables[table->id].len && self->output.error == NULL; id++)
    {
      guint32 number = tl_pack_choice_get_number (&self->choice, table, id);

      if (number == 0)
        continue;
      if (table == &tl_file_ops_table
          && tl_id_map_lookup (&self->files, tl_snapshot_get_file_op (self->snapshot, id)->file) == 0)
        tl_id_map_insert (&self->files, tl_snapshot_get_file_op (self->snapshot, id)->file, number);

      g_array_set_size (rows, rows->len + 1);
      tl_pack_choice_copy_row (&self->choice, table, id, rows->data + (gsize) (rows->len - 1) * row_size);
      if (rows->len == most)
        write_rows (self, table, rows);
    }

  if (is_recounted)
    recount_samples (self, rows);
  write_rows (self, table, rows);
}

/* The user's marks stand in place of the notes that the trace came with. */
static void
write_marks (Writer *self)
{
  static const TlFieldInfo fields[] = {
    { "start", offsetof (TlExportedMark, span.from), sizeof (TlTime), TL_TYPE_TIME },
    { "end", offsetof (TlExportedMark, span.to), sizeof (TlTime), TL_TYPE_TIME },
    { "text", offsetof (TlExportedMark, note), sizeof (char *), TL_TYPE_STRING },
    { NULL }
  };
  TlTableInfo as_notes = { TL_TABLE (notes, TlExportedMark), fields };
  g_autoptr (GArray) rows = g_array_new (FALSE, FALSE, sizeof (TlExportedMark));

  for (guint i = 0; i < self->export->marks->len; i++)
    {
      const TlExportedMark *mark = &g_array_index (self->export->marks, TlExportedMark, i);

      if (tl_range_overlaps (self->choice.range, mark->span.from, mark->span.to))
        g_array_append_vals (rows, mark, 1);
    }
  write_rows (self, &as_notes, rows);
}

static void
write_diagnostic (Writer *self, const TlDiagnostic *diagnostic)
{
  add_text (self, diagnostic->anomaly->kind);
  add_number (self, diagnostic->anomaly->severity);
  add_text (self, diagnostic->anomaly->message);
  add_number (self, diagnostic->count);
  add_number (self, diagnostic->first_position);
  add_text (self, diagnostic->subject);
  add_number (self, diagnostic->source);
  end_section (self, TL_PACK_DIAGNOSTIC);
}

static void
write_properties_and_diagnostics (Writer *self)
{
  const TlSnapshot *snapshot = self->snapshot;
  gboolean says_range = tl_range_is_all (self->choice.range),
           says_threads = tl_query_takes_all_threads (self->choice.run->query);

  for (guint i = 0; i < snapshot->properties->len; i++)
    {
      tl_pack_output_append_field (&self->output, self->section,
                                   &g_array_index (snapshot->properties, TlField, i));
      end_section (self, TL_PACK_PROPERTY);
    }

  for (guint i = 0; i < snapshot->diagnostics->len; i++)
    {
      const TlDiagnostic *diagnostic = &g_array_index (snapshot->diagnostics, TlDiagnostic, i);

      write_diagnostic (self, diagnostic);
      says_range |= g_str_equal (diagnostic->anomaly->kind, some_time.kind);
      says_threads |= g_str_equal (diagnostic->anomaly->kind, some_threads.kind);
    }
  if (!says_range)
    write_diagnostic (self, &(TlDiagnostic){ &some_time, 1 });
  if (!says_threads)
    write_diagnostic (self, &(TlDiagnostic){ &some_threads, 1 });
}

/* The counts of the original's records do not hold for a part, so it counts its own. */
static void
write_event_counts (Writer *self)
{
  static const TlTableInfo *const counted[] = { &tl_game_frames_table, &tl_rendering_frames_table,
                                                &tl_marks_table,       &tl_logs_table,
                                                &tl_file_ops_table,    &tl_blocks_table,
                                                &tl_samples_table,     &tl_tasks_table,
                                                &tl_io_requests_table, &tl_load_steps_table };
  g_autoptr (GArray) rows = g_array_new (FALSE, FALSE, sizeof (TlEventCount));

  if (self->choice.n_slices > 0)
    g_array_append_val (rows, ((TlEventCount){ "slices", self->choice.n_slices }));
  for (gsize i = 0; i < G_N_ELEMENTS (counted); i++)
    if (self->choice.n_rows[counted[i]->id] > 0)
      g_array_append_val (rows, ((TlEventCount){ counted[i]->name, self->choice.n_rows[counted[i]->id] }));
  write_rows (self, &tl_event_counts_table, rows);
}

static void
write_symbol (Writer *self, guint32 number, const TlSymbol *symbol)
{
  add_number (self, number - 1);
  add_number (self, symbol->outside != 0);
  add_number (self, symbol->function_offset);
  add_text (self, symbol->binary);
  for (const TlSourceFrame *frame = symbol->frames; frame < symbol->frames + symbol->n_frames; frame++)
    {
      add_text (self, frame->function);
      add_text (self, frame->file);
      add_number (self, frame->line);
      add_text (self, frame->declaration_file);
      add_number (self, frame->declaration_line);
      add_text (self, frame->checksum);
    }
  end_section (self, TL_PACK_SYMBOL);
}

/* An address that a stripped file could not name stays open, so that a better file can. */
static void
write_symbols (Writer *self)
{
  for (guint32 id = 0; id < self->snapshot->modules.len; id++)
    {
      const TlModuleState *state = tl_snapshot_get_module (self->snapshot, id)->state;

      if (state->status != TL_MODULE_LOADED)
        continue;
      add_number (self, id);
      add_text (self, state->symbol_file);
      add_text (self, state->message);
      add_number (self, state->is_stripped != 0);
      end_section (self, TL_PACK_MODULE_STATE);
    }

  for (guint32 id = 0; id < self->snapshot->addresses.len; id++)
    {
      const TlAddress *address = tl_snapshot_get_address (self->snapshot, id);
      const TlSymbol *symbol = address->symbol;
      guint32 number = tl_pack_choice_get_number (&self->choice, &tl_addresses_table, id);

      if (number != 0 && symbol != NULL
          && (symbol->n_frames > 0 || symbol->outside || address->module == TL_NO_MODULE
              || !tl_snapshot_get_module (self->snapshot, address->module)->state->is_stripped))
        write_symbol (self, number, symbol);
    }
}

/* The value that a counter has as the range starts is kept too. */
static void
write_counter (Writer *self, const TlCounterView *counter)
{
  guint32 row = tl_counter_view_count_before (counter, self->choice.range.from),
          end = tl_counter_view_count_before (counter, self->choice.range.to);
  g_autoptr (GString) times = g_string_new (NULL);
  g_autoptr (GString) values = g_string_new (NULL);

  add_number (self, tl_pack_choice_get_number (&self->choice, &tl_names_table, counter->name));
  add_number (self, counter->is_real != 0);
  add_number (self, counter->kind);
  add_text (self, counter->group);
  end_section (self, TL_PACK_COUNTER);

  for (row -= row > 0; row < end;)
    {
      TlCounterValue previous = { 0 };

      for (guint32 stop = MIN (end, row + SLICES_PER_SECTION); row < stop; row++)
        {
          TlCounterValue value = *tl_rows_get (counter->values, TlCounterValue, row);

          tl_pack_append_signed (times, (guint64) value.time - previous.time);
          tl_pack_append_signed (values, (guint64) value.integer - previous.integer);
          previous = value;
        }
      tl_pack_append_part (self->section, times);
      g_string_append_len (self->section, values->str, (gssize) values->len);
      g_string_truncate (values, 0);
      end_section (self, TL_PACK_VALUES);
    }
}

static guint32
get_stored_item (const Writer *self, const TlTableInfo *items, const TlSlice *slice)
{
  guint32 item = tl_slice_get_item (slice);

  return items != NULL && self->choice.is_cut
             ? tl_pack_choice_get_number (&self->choice, items, item) - !items->has_none_row
             : item;
}

/* Writes the next run of a lane. */
static void
write_slices (Writer *self, Pending *pending)
{
  const TlTrackView *track = tl_snapshot_get_track (self->snapshot, pending->track);
  const TlLaneView *lane = &track->lanes[pending->lane];
  guint32 end = MIN (pending->left.end, pending->left.first + SLICES_PER_SECTION), n_slices = 0,
          last_with_arguments = 0, last_set = 0;
  gboolean has_arguments = lane->arguments.len > 0 || lane->open_arguments != 0;
  g_autoptr (GString) gaps = g_string_new (NULL);
  g_autoptr (GString) durations = g_string_new (NULL);
  g_autoptr (GString) arguments = g_string_new (NULL);
  TlLaneIter iter;

  for (tl_lane_iter_init (&iter, lane, pending->left.first); iter.ordinal < end; tl_lane_iter_advance (&iter))
    {
      const TlSlice *slice = tl_lane_iter_get (&iter);
      guint32 set;

      if (!tl_pack_choice_takes_slice (&self->choice, track, slice))
        continue;

      /* Only an unfinished slice can reach past the end. */
      tl_output_append_leb (gaps, slice->start - pending->time);
      pending->time = MIN (slice->end, self->choice.latest);
      tl_output_append_leb (durations, (pending->time - slice->start) * 2 + !tl_slice_is_finished (slice));
      column_add (&self->column, get_stored_item (self, track->type->items, slice));
      if (has_arguments
          && (set = tl_pack_output_add_arguments (&self->output,
                                                  tl_lane_view_get_arguments (lane, iter.ordinal)))
                 != 0)
        {
          tl_output_append_leb (arguments, n_slices - last_with_arguments);
          tl_pack_append_signed (arguments, (guint64) set - last_set);
          last_with_arguments = n_slices;
          last_set = set;
        }
      n_slices++;
    }
  pending->left.first = end;

  add_number (self, tl_pack_choice_get_number (&self->choice, &tl_track_infos_table, pending->track) - 1);
  add_number (self, pending->lane);
  add_number (self, lane->depth);
  add_number (self, n_slices);
  add_number (self, column_get_encoding (&self->column));
  tl_pack_append_part (self->section, gaps);
  tl_pack_append_part (self->section, durations);
  column_move (&self->column, column_get_encoding (&self->column), self->section);
  g_string_append_len (self->section, arguments->str, (gssize) arguments->len);
  end_section (self, TL_PACK_SLICES);
}

/* The lanes take turns, so that a reader has several to decode at once. */
static void
write_lanes (Writer *self)
{
  g_autoptr (GArray) lanes = g_array_new (FALSE, FALSE, sizeof (Pending));

  for (guint32 track = 0; track < self->snapshot->tracks->len; track++)
    for (guint32 lane = 0;
         self->choice.parts[track] != NULL && lane < tl_snapshot_get_track (self->snapshot, track)->n_lanes;
         lane++)
      g_array_append_val (lanes,
                          ((Pending){ track, lane, self->choice.parts[track][lane], self->choice.earliest }));

  while (lanes->len > 0 && self->output.error == NULL)
    {
      guint n_left = 0;

      for (Pending *pending = (Pending *) lanes->data; pending < (Pending *) lanes->data + lanes->len;
           pending++)
        {
          write_slices (self, pending);
          if (pending->left.first < pending->left.end)
            g_array_index (lanes, Pending, n_left++) = *pending;
        }
      g_array_set_size (lanes, n_left);
    }
}

gboolean
tl_export_pack (const TlExport *export, const TlRun *run, GOutputStream *output, GError **error)
{
  g_auto (Writer) self = { export, run->snapshot, .section = g_string_new (NULL),
                           .column = { { g_string_new (NULL), g_string_new (NULL) } } };

  tl_pack_choice_init (&self.choice, run);
  tl_pack_output_init (&self.output, run->snapshot->trace, output, run->cancellable);

  tl_pack_append_signed (self.section, self.choice.first);
  tl_pack_append_signed (self.section, self.choice.last);
  tl_pack_append_signed (self.section, run->snapshot->origin);
  tl_pack_append_signed (self.section, self.choice.earliest);
  tl_pack_append_signed (self.section, self.choice.latest);
  add_number (&self, self.choice.range.from != TL_TIME_MIN);
  add_number (&self, self.choice.range.to != TL_TIME_MAX);
  end_section (&self, TL_PACK_SPAN);

  for (const TlTableInfo *const *table = tl_pack_tables; *table != NULL; table++)
    if (*table != &tl_notes_table)
      write_table (&self, *table);
  write_marks (&self);
  write_event_counts (&self);
  write_properties_and_diagnostics (&self);
  write_symbols (&self);
  for (guint i = 0; i < run->snapshot->counters->len; i++)
    write_counter (&self, &g_array_index (run->snapshot->counters, TlCounterView, i));
  write_lanes (&self);
  return tl_pack_output_finish (&self.output, error);
}
