#include "inspect/tl-reference.h"

#include "model/tl-files.h"
#include "model/tl-messages.h"
#include "model/tl-metadata-track.h"
#include "model/tl-samples.h"
#include "reports/calls/tl-callstack.h"

void
tl_reference_clear (TlReference *self)
{
  g_clear_pointer (&self->name, g_free);
  g_clear_pointer (&self->file, g_free);
}

/* Takes @name, which may be NULL. */
static TlReference
make (TlReferenceKind kind, char *name, const char *file, guint32 line, TlSubject subject)
{
  return name != NULL ? (TlReference){ kind, name, g_strdup (file), line, subject } : (TlReference){ 0 };
}

TlReference
tl_reference_for_line (const char *file, guint32 line)
{
  return make (TL_REFERS_TO_LINE, tl_dup_location (file, line), file, line, TL_NO_SUBJECT);
}

static TlReference
refer_to_function (TlSubject subject, const TlSnapshot *snapshot)
{
  const TlSourceFrame *frame = tl_subject_get_frame (subject, snapshot);

  return frame != NULL
             ? make (TL_REFERS_TO_FUNCTION, g_strdup (frame->function), frame->file, frame->line, subject)
             : (TlReference){ 0 };
}

static TlReference
refer_to_slice (TlSubject subject, const TlSnapshot *snapshot)
{
  const TlTrackView *track = tl_snapshot_get_track (snapshot, subject.track);
  guint32 item = tl_subject_get_item (subject, snapshot);

  if (tl_track_view_has_labels (track))
    {
      const TlLabel *label = tl_trace_get_label (snapshot->trace, item);

      return make (TL_REFERS_TO_TIMER, g_strdup (label->name), label->file, label->line, subject);
    }
  if (track->type == &tl_file_track_type)
    return make (TL_REFERS_TO_FILE, g_strdup (tl_subject_get_shared_name (subject, snapshot)), NULL, 0,
                 subject);
  if (track->type == &tl_metadata_track_type)
    return make (TL_REFERS_TO_METADATA, tl_trace_dup_metadata_name (snapshot->trace, item), NULL, 0, subject);

  return refer_to_function (subject, snapshot);
}

TlReference
tl_reference_for_subject (TlSubject subject, const TlSnapshot *snapshot)
{
  switch (subject.kind)
    {
    case TL_SUBJECT_SLICE:
      return refer_to_slice (subject, snapshot);
    case TL_SUBJECT_ADDRESS:
      return refer_to_function (subject, snapshot);
    case TL_SUBJECT_THREAD:
      return make (TL_REFERS_TO_THREAD, g_strdup (tl_snapshot_get_thread (snapshot, subject.id)->name), NULL,
                   0, subject);
    case TL_SUBJECT_METADATA:
      return make (TL_REFERS_TO_METADATA, tl_trace_dup_metadata_name (snapshot->trace, subject.id), NULL, 0,
                   subject);
    case TL_SUBJECT_MODULE:
      return make (TL_REFERS_TO_MODULE,
                   g_strdup (tl_module_get_title (tl_snapshot_get_module (snapshot, subject.id))), NULL, 0,
                   subject);
    case TL_SUBJECT_COUNTER_VALUE:
      return make (TL_REFERS_TO_COUNTER, g_strdup (tl_trace_get_name (snapshot->trace, subject.track)), NULL,
                   0, subject);
    default:
      return (TlReference){ 0 };
    }
}

static TlSubject
find_thread (const TlSnapshot *snapshot, const char *name)
{
  for (guint32 i = 0; i < snapshot->threads.len; i++)
    if (g_str_equal (tl_snapshot_get_thread (snapshot, i)->name, name))
      return (TlSubject){ TL_SUBJECT_THREAD, i };

  return TL_NO_SUBJECT;
}

TlReference
tl_reference_for_row (const TlTable *table, guint32 index)
{
  int name_column = tl_schema_find_flag (table->schema, TL_COLUMN_NAME);
  int depth_column = tl_schema_find_flag (table->schema, TL_COLUMN_DEPTH);
  TlSubject subject = tl_table_get_subject (table, index);
  TlReference reference = tl_reference_for_subject (subject, table->snapshot);
  g_auto (TlRow) row = { 0 };
  TlReferenceKind kind;
  const char *name;
  guint64 depth;

  if (name_column < 0 || !(table->schema->columns[name_column].flags & TL_COLUMN_KEY)
      || subject.kind == TL_SUBJECT_METADATA)
    return reference;

  tl_table_get_row (table, index, &row);
  name = tl_cell_is_text (row.cells[name_column]) ? row.cells[name_column].text : NULL;
  if (g_strcmp0 (name, reference.name) == 0)
    return reference;

  tl_reference_clear (&reference);
  depth = depth_column >= 0 ? row.cells[depth_column].natural : 0;
  kind = depth < TL_MAX_GROUP_LEVELS ? tl_table_get_source (table)->group_references[depth]
                                     : TL_REFERS_TO_NOTHING;
  subject = kind == TL_REFERS_TO_THREAD && name != NULL ? find_thread (table->snapshot, name) : TL_NO_SUBJECT;
  if (kind == TL_REFERS_TO_NOTHING || (kind == TL_REFERS_TO_THREAD && subject.kind == TL_SUBJECT_NONE))
    return (TlReference){ 0 };

  return make (kind, g_strdup (name), NULL, 0, subject);
}

GVariant *
tl_reference_to_variant (const TlReference *self)
{
  return g_variant_new (TL_REFERENCE_VARIANT, self->kind, self->name != NULL ? self->name : "",
                        self->file != NULL ? self->file : "", self->line, self->subject.kind,
                        self->subject.id, self->subject.track, self->subject.lane);
}

TlReference
tl_reference_from_variant (GVariant *variant)
{
  TlReference self = { 0 };

  g_variant_get (variant, TL_REFERENCE_VARIANT, &self.kind, &self.name, &self.file, &self.line,
                 &self.subject.kind, &self.subject.id, &self.subject.track, &self.subject.lane);
  if (*self.file == '\0')
    g_clear_pointer (&self.file, g_free);

  return self;
}
