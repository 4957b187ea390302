#include "symbols/pdb/tl-pdb-module.h"

#include "base/text/tl-text.h"

#include "symbols/tl-span-table.h"

#define SECTION_HEADER_SIZE 40
#define NO_FILE G_MAXUINT32

/* Lines from here on tell a debugger how to step, and are not in the source. */
#define FIRST_HIDDEN_LINE 0xf00f00

enum
{
  S_THUNK32 = 0x1102,
  S_LPROC32 = 0x110f,
  S_GPROC32 = 0x1110,
  S_SEPCODE = 0x1132,
  S_LPROC32_ID = 0x1146,
  S_GPROC32_ID = 0x1147,
  S_INLINESITE = 0x114d,
  S_INLINESITE2 = 0x115d,
};

enum
{
  SUBSECTION_LINES = 0xf2,
  SUBSECTION_FILES = 0xf4,
  SUBSECTION_INLINEES = 0xf6
};

/* The operations of an inline site's annotations. */
enum
{
  SET_OFFSET = 1,
  ADD_OFFSET = 3,
  SET_LENGTH = 4,
  SET_FILE = 5,
  ADD_LINE = 6,
  ADD_OFFSET_AND_LINE = 11,
  SET_LENGTH_AND_ADD_OFFSET = 12
};

typedef struct
{
  guint32 file;
  guint32 line;
} Location;

typedef struct
{
  const char *name;
  TlCursor children;
  guint64 start;
} Procedure;

struct _TlPdbModule
{
  TlPdbShared *shared;
  TlArena arena;
  TlCursor symbols;
  TlCursor files;
  TlSpanTable *procedures; /* of Procedure */
  TlSpanTable *lines;      /* of Location */
  GHashTable *inlinees;    /* a function's id to its Location */
};

guint64
tl_pdb_shared_get_address (const TlPdbShared *shared, guint16 section, guint32 offset)
{
  TlCursor start =
      tl_cursor_from (shared->section_headers, (guint64) (guint16) (section - 1) * SECTION_HEADER_SIZE + 12);
  guint64 address = (guint64) tl_cursor_u32 (&start) + offset;

  return start.failed ? TL_PDB_NO_ADDRESS : address;
}

guint64
tl_pdb_shared_take_address (const TlPdbShared *shared, TlCursor *record)
{
  guint32 offset = tl_cursor_u32 (record);

  return tl_pdb_shared_get_address (shared, tl_cursor_u16 (record), offset);
}

/* The records from @here up to the one at offset @end, which closes their scope. */
static TlCursor
get_scope (const TlPdbModule *self, TlCursor here, guint32 end)
{
  return tl_cursor_split (&here, (guint64) end - (here.at - self->symbols.at));
}

static gboolean
read_symbols (TlPdbModule *self)
{
  TlCursor rest = tl_cursor_from (self->symbols, tl_cursor_more (&self->symbols) ? 4 : 0);
  const Procedure *last = NULL;

  while (tl_cursor_more (&rest))
    {
      guint16 kind;
      TlCursor record = tl_cursor_from (tl_codeview_take_record (&rest, &kind), 4);
      Procedure procedure = { .children = get_scope (self, rest, tl_cursor_u32 (&record)) };
      guint32 size;

      if (kind == S_GPROC32 || kind == S_LPROC32 || kind == S_GPROC32_ID || kind == S_LPROC32_ID)
        {
          tl_cursor_take (&record, 4);
          size = tl_cursor_u32 (&record);
          tl_cursor_take (&record, 12);
          procedure.start = tl_pdb_shared_take_address (self->shared, &record);
        }
      else if (kind == S_THUNK32)
        {
          tl_cursor_take (&record, 4);
          procedure.start = tl_pdb_shared_take_address (self->shared, &record);
          size = tl_cursor_u16 (&record);
        }
      else if (kind == S_SEPCODE && last != NULL)
        {
          /* The cold part of the procedure before. */
          guint32 offset;

          size = tl_cursor_u32 (&record);
          tl_cursor_take (&record, 4);
          offset = tl_cursor_u32 (&record);
          tl_cursor_take (&record, 4);
          procedure.start = tl_pdb_shared_get_address (self->shared, tl_cursor_u16 (&record), offset);
        }
      else
        continue;

      tl_cursor_take (&record, 1);
      procedure.name = kind == S_SEPCODE ? last->name : tl_cursor_string (&record);
      last = tl_arena_copy (&self->arena, &procedure, sizeof procedure);
      tl_span_table_add (self->procedures, procedure.start, size, last);
    }
  return !rest.failed;
}

static void
read_lines (TlPdbModule *self, TlCursor *content)
{
  guint64 start = tl_pdb_shared_take_address (self->shared, content);
  guint32 size = tl_cursor_uint (content, 6) >> 16;

  while (tl_cursor_more (content) && start != TL_PDB_NO_ADDRESS)
    {
      guint32 file = tl_cursor_u32 (content), n_lines = tl_cursor_u32 (content);
      TlCursor block = tl_cursor_split (content, (guint64) tl_cursor_u32 (content) - 12);

      for (guint32 i = 0; i < n_lines && tl_cursor_more (&block); i++)
        {
          guint32 offset = tl_cursor_u32 (&block);
          Location location = { file, tl_cursor_u32 (&block) & 0xffffff };

          if (offset < size && location.line < FIRST_HIDDEN_LINE)
            tl_span_table_add (self->lines, start + offset, size - offset,
                               tl_arena_copy (&self->arena, &location, sizeof location));
        }
    }
}

static void
read_inlinees (TlPdbModule *self, TlCursor *content)
{
  gboolean lists_more_files = tl_cursor_u32 (content) == 1;

  while (tl_cursor_more (content))
    {
      guint32 id = tl_cursor_u32 (content);
      Location *location = tl_arena_new (&self->arena, Location, 1);

      location->file = tl_cursor_u32 (content);
      location->line = tl_cursor_u32 (content);
      tl_cursor_take (content, lists_more_files ? (guint64) tl_cursor_u32 (content) * 4 : 0);
      g_hash_table_insert (self->inlinees, GUINT_TO_POINTER (id), location);
    }
}

TlPdbModule *
tl_pdb_module_new (TlPdbShared *shared, TlCursor symbols, TlCursor subsections, gboolean *is_damaged)
{
  TlPdbModule *self = g_new (TlPdbModule, 1);

  *self = (TlPdbModule){ shared,
                         { 0 },
                         symbols,
                         tl_cursor (NULL, 0),
                         tl_span_table_new (),
                         tl_span_table_new (),
                         g_hash_table_new (NULL, NULL) };
  *is_damaged = !read_symbols (self) || subsections.failed;

  while (tl_cursor_more (&subsections))
    {
      guint32 kind = tl_cursor_u32 (&subsections), size = tl_cursor_u32 (&subsections);
      TlCursor content = tl_cursor_split (&subsections, size);

      tl_cursor_take (&subsections, -size % 4);
      if (kind == SUBSECTION_LINES)
        read_lines (self, &content);
      else if (kind == SUBSECTION_INLINEES)
        read_inlinees (self, &content);
      else if (kind == SUBSECTION_FILES)
        self->files = content;
      *is_damaged |= content.failed;
    }
  tl_span_table_seal (self->procedures);
  tl_span_table_seal (self->lines);
  return self;
}

void
tl_pdb_module_free (TlPdbModule *self)
{
  tl_arena_clear (&self->arena);
  tl_span_table_free (self->procedures);
  tl_span_table_free (self->lines);
  g_hash_table_unref (self->inlinees);
  g_free (self);
}

/* One, two or four big-endian bytes, as the leading bits say. */
static guint32
take_operand (TlCursor *annotations)
{
  guint32 first = tl_cursor_u8 (annotations);

  if (first < 0x80)
    return first;
  return first < 0xc0 ? (first & 0x3f) << 8 | tl_cursor_u8 (annotations)
                      : (first & 0x1f) << 24 | (guint32) tl_cursor_big_endian (annotations, 3);
}

static guint32
to_signed (guint32 operand)
{
  return operand & 1 ? -(operand >> 1) : operand >> 1;
}

/* Follows a site's annotations from its function's first line. Returns whether they cover @target. */
static gboolean
locate_in_site (TlCursor annotations, guint32 target, Location *location)
{
  Location next = *location;
  gboolean is_open = FALSE; /* a row that starts at or before the target has not ended */
  guint32 offset = 0, operation;

  while ((operation = take_operand (&annotations)) != 0)
    {
      guint32 operand = take_operand (&annotations);

      switch (operation)
        {
        case SET_FILE:
          next.file = operand;
          continue;
        case ADD_LINE:
          next.line += to_signed (operand);
          continue;
        case SET_OFFSET:
          offset = operand;
          continue;
        case SET_LENGTH:
          offset += operand;
          if (is_open && target < offset)
            return TRUE;
          is_open = FALSE;
          continue;
        case ADD_OFFSET:
          offset += operand;
          break;
        case ADD_OFFSET_AND_LINE:
          offset += operand & 0xf;
          next.line += to_signed (operand >> 4);
          break;
        case SET_LENGTH_AND_ADD_OFFSET:
          offset += take_operand (&annotations);
          break;
        default:
          continue;
        }

      if (offset > target)
        return is_open;
      *location = next;
      is_open = operation != SET_LENGTH_AND_ADD_OFFSET;
      if (!is_open && target - offset < operand)
        return TRUE;
    }
  return FALSE;
}

static TlLookUpFrame
make_frame (const TlPdbModule *self, const char *name, Location location, TlLookUps *look_ups)
{
  TlCursor entry = tl_cursor_from (self->files, location.file);
  TlCursor path = tl_cursor_from (self->shared->strings, tl_cursor_u32 (&entry));
  TlLookUpFrame frame = { .function = tl_look_ups_intern (look_ups, name),
                          .file = entry.failed ? 0 : tl_look_ups_intern (look_ups, tl_cursor_string (&path)),
                          .line = location.line };
  /* The size of the checksum is followed by its kind, which the size also tells. */
  gsize size = tl_cursor_u16 (&entry) & 0xff;
  const guint8 *sum = tl_cursor_take (&entry, size);
  g_autofree char *checksum = sum != NULL ? tl_text_from_bytes_as_hex (sum, size) : NULL;

  frame.checksum = tl_look_ups_intern (look_ups, checksum);
  return frame;
}

/* Appends a frame for each nested site that covers @offset, outermost first. */
static void
find_inlined (TlPdbModule *self, TlCursor scope, guint32 offset, TlLookUps *look_ups, GArray *frames)
{
  while (tl_cursor_more (&scope))
    {
      guint16 kind;
      TlCursor record = tl_cursor_from (tl_codeview_take_record (&scope, &kind), 4);
      TlCursor children = get_scope (self, scope, tl_cursor_u32 (&record));
      guint32 id = tl_cursor_u32 (&record);
      const Location *first;
      Location location;

      if (kind != S_INLINESITE && kind != S_INLINESITE2)
        continue;
      first = g_hash_table_lookup (self->inlinees, GUINT_TO_POINTER (id));
      location = first != NULL ? *first : (Location){ NO_FILE };

      if (locate_in_site (tl_cursor_from (record, kind == S_INLINESITE2 ? 4 : 0), offset, &location))
        {
          g_autofree char *name = tl_pdb_types_dup_function_name (&self->shared->types, id);
          TlLookUpFrame frame =
              make_frame (self, name, first != NULL ? location : (Location){ NO_FILE }, look_ups);

          g_array_append_val (frames, frame);
          scope = children;
        }
      else
        tl_cursor_take (&scope, tl_cursor_left (&children));
    }
}

void
tl_pdb_module_answer (TlPdbModule *self, TlLookUps *look_ups, guint index)
{
  guint64 address = look_ups->addresses[index];
  const TlSpan *span = tl_span_table_find (self->procedures, address);
  const TlSpan *line = tl_span_table_find (self->lines, address);
  const Procedure *procedure = span != NULL ? span->data : NULL;
  g_autoptr (GArray) inlined = g_array_new (FALSE, FALSE, sizeof (TlLookUpFrame));

  if (procedure != NULL)
    find_inlined (self, procedure->children, address - procedure->start, look_ups, inlined);
  for (guint i = inlined->len; i-- > 0;)
    tl_look_ups_add (look_ups, index, g_array_index (inlined, TlLookUpFrame, i));
  if (procedure != NULL || line != NULL)
    tl_look_ups_add (look_ups, index,
                     make_frame (self, procedure != NULL ? procedure->name : NULL,
                                 line != NULL ? *(const Location *) line->data : (Location){ NO_FILE },
                                 look_ups));
}
