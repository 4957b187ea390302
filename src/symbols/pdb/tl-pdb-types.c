#include "symbols/pdb/tl-pdb-types.h"

enum
{
  TYPE_STREAM = 2,
  ID_STREAM = 4
};

enum
{
  LF_CLASS = 0x1504,
  LF_STRUCTURE = 0x1505,
  LF_UNION = 0x1506,
  LF_INTERFACE = 0x1519,
  LF_FUNC_ID = 0x1601,
  LF_MFUNC_ID = 0x1602,
  LF_STRING_ID = 0x1605,
  LF_CHAR = 0x8000,
  LF_USHORT = 0x8002,
  LF_ULONG = 0x8004,
};

void
tl_pdb_types_clear (TlPdbTypes *self)
{
  g_clear_pointer (&self->types.offsets, g_array_unref);
  g_clear_pointer (&self->ids.offsets, g_array_unref);
}

static void
index_stream (TlPdbTypeStream *self, TlCursor stream)
{
  TlCursor header = tl_cursor_from (stream, 4);
  guint16 kind;

  self->records = tl_cursor_from (stream, tl_cursor_u32 (&header));
  self->first_index = tl_cursor_u32 (&header);
  self->offsets = g_array_new (FALSE, FALSE, sizeof (guint32));
  for (TlCursor rest = self->records; tl_cursor_more (&rest); tl_codeview_take_record (&rest, &kind))
    g_array_append_vals (self->offsets, &(guint32){ rest.at - self->records.at }, 1);
}

static TlCursor
find_record (TlPdbTypes *self, guint stream_number, guint32 index, guint16 *kind)
{
  TlPdbTypeStream *stream = stream_number == ID_STREAM ? &self->ids : &self->types;
  TlCursor rest;

  if (stream->offsets == NULL)
    index_stream (stream, tl_msf_get (self->msf, stream_number));
  index -= stream->first_index;
  rest = tl_cursor_from (stream->records, index < stream->offsets->len
                                              ? g_array_index (stream->offsets, guint32, index)
                                              : G_MAXUINT64);
  return tl_codeview_take_record (&rest, kind);
}

static const char *
get_class_name (TlPdbTypes *self, guint32 type)
{
  guint16 kind, size;
  TlCursor record = find_record (self, TYPE_STREAM, type, &kind);

  if (kind != LF_CLASS && kind != LF_STRUCTURE && kind != LF_INTERFACE && kind != LF_UNION)
    return "";
  tl_cursor_take (&record, kind == LF_UNION ? 8 : 16);

  /* A small size stands alone. A larger one follows a word that gives its width. */
  size = tl_cursor_u16 (&record);
  tl_cursor_take (&record, size < LF_CHAR      ? 0
                           : size == LF_CHAR   ? 1
                           : size <= LF_USHORT ? 2
                           : size <= LF_ULONG  ? 4
                                               : 8);
  return tl_cursor_string (&record);
}

static const char *
get_namespace (TlPdbTypes *self, guint32 id)
{
  guint16 kind;
  TlCursor text = tl_cursor_from (find_record (self, ID_STREAM, id, &kind), 4);

  return kind == LF_STRING_ID ? tl_cursor_string (&text) : "";
}

char *
tl_pdb_types_dup_function_name (TlPdbTypes *self, guint32 id)
{
  guint16 kind;
  TlCursor record = find_record (self, ID_STREAM, id, &kind);
  guint32 parent = tl_cursor_u32 (&record);
  const char *scope;

  if (kind != LF_FUNC_ID && kind != LF_MFUNC_ID)
    return NULL;
  scope = kind == LF_MFUNC_ID ? get_class_name (self, parent) : get_namespace (self, parent);
  tl_cursor_take (&record, 4);
  return g_strconcat (scope, *scope != '\0' ? "::" : "", tl_cursor_string (&record), NULL);
}
