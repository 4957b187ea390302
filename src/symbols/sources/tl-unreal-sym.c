/* The binary line table that Unreal's Linux builds leave beside a binary. It has no identity. */

#include <glib/gi18n.h>

#include "symbols/tl-symbol-source.h"

#define RECORD_SIZE 20
#define NO_LINE G_MAXUINT32
#define GAP_NAME "?????????????"

typedef struct
{
  guint64 address;
  guint32 line;
  guint32 file;
  guint32 name;
} Record;

static guint32
count_records (TlCursor file)
{
  return tl_cursor_u32 (&file);
}

static TlCursor
get_strings (TlCursor file)
{
  return tl_cursor_from (file, 4 + (guint64) count_records (file) * RECORD_SIZE);
}

static Record
get_record (TlCursor file, guint32 index)
{
  TlCursor bytes = tl_cursor_from (file, 4 + (guint64) index * RECORD_SIZE);
  Record record;

  record.address = tl_cursor_u64 (&bytes);
  record.line = tl_cursor_u32 (&bytes);
  record.file = tl_cursor_u32 (&bytes);
  record.name = tl_cursor_u32 (&bytes);
  return record;
}

static TlCursor
get_string (TlCursor file, guint32 offset)
{
  TlCursor rest = tl_cursor_from (get_strings (file), offset);

  return tl_cursor_split_at (&rest, '\n');
}

/* Offsets into a binary fit 32 bits, which no text file's bytes imitate. */
static gboolean
sym_recognise (TlCursor file)
{
  Record first = get_record (file, 0), second = get_record (file, 1);

  return count_records (file) >= 2 && first.address <= second.address && second.address > 0
         && second.address <= G_MAXUINT32;
}

static gboolean
sym_open (TlSymbolSource *source, GError **error)
{
  TlCursor strings = get_strings (source->bytes);
  guint64 previous = 0;

  if (!tl_cursor_more (&strings) || strings.end[-1] != '\n')
    return tl_symbol_source_refuse (error, _ ("it is cut short"));

  for (guint32 i = 0; i < count_records (source->bytes); i++)
    {
      Record record = get_record (source->bytes, i);

      if (record.address < previous
          || (record.name >= tl_cursor_left (&strings) && i + 1 < count_records (source->bytes)))
        return tl_symbol_source_refuse (error, _ ("its table of lines is damaged or cut short"));
      previous = record.address;
    }
  source->detail = TL_DETAIL_LINES;
  return TRUE;
}

static void
answer (TlCursor file, guint32 index, TlLookUps *look_ups, guint address)
{
  Record record = get_record (file, index);
  Record before = get_record (file, index > 0 ? index - 1 : 0);
  Record located = record.line == 0 && before.name == record.name ? before : record;
  TlCursor name = get_string (file, record.name), path = get_string (file, located.file);

  if (!tl_cursor_starts_with (name, GAP_NAME))
    tl_look_ups_add (look_ups, address,
                     (TlLookUpFrame){ tl_look_ups_intern_span (look_ups, name.at, tl_cursor_left (&name)),
                                      tl_look_ups_intern_span (look_ups, path.at, tl_cursor_left (&path)),
                                      located.line != NO_LINE ? located.line : 0 });
}

/* A record covers the addresses up to the next, so the last covers none. */
static void
sym_look_up (TlSymbolSource *source, TlLookUps *look_ups)
{
  guint32 n_records = count_records (source->bytes);
  guint32 next = 0;

  for (guint i = 0; i < look_ups->n_addresses; i++)
    {
      while (next < n_records
             && get_record (source->bytes, next).address <= look_ups->addresses[i] - source->image_start)
        next++;
      if (next > 0 && next < n_records && !tl_look_ups_has (look_ups, i))
        answer (source->bytes, next - 1, look_ups, i);
    }
}

/* A build that skips a debug step leaves a line such as "DummySyms" in the file's place. */
static gboolean
placeholder_recognise (TlCursor file)
{
  return tl_cursor_starts_with (file, "Dummy");
}

static gboolean
placeholder_open (TlSymbolSource *source, GError **error)
{
  return TRUE;
}

const TlSymbolFormat tl_unreal_sym_format = { sizeof (TlSymbolSource), sym_recognise, sym_open,
                                              .look_up = sym_look_up };
const TlSymbolFormat tl_unreal_placeholder_format = { sizeof (TlSymbolSource), placeholder_recognise,
                                                      placeholder_open };
