/* A PDB, read without its binary. Only the modules that addresses lie in are parsed. */

#include <glib/gi18n.h>

#include "base/containers/tl-sort.h"
#include "model/tl-code.h"
#include "symbols/pdb/tl-pdb-module.h"
#include "symbols/tl-span-table.h"
#include "symbols/tl-symbol-source.h"

#define S_PUB32 0x110e
#define SECTION_IS_CODE 0x20000020
#define CONTRIBUTIONS_V2 (0xeffe0000u + 20140516)
#define NO_STREAM 0xffff
#define NO_MODULE G_MAXUINT64

enum
{
  INFO_STREAM = 1,
  DEBUG_STREAM = 3
};

/* The entries of the debug stream's list of optional streams. */
enum
{
  OPTIONAL_OMAP = 3,
  OPTIONAL_SECTION_HEADERS = 5
};

typedef struct
{
  guint16 stream;
  guint32 symbols_size;
  guint32 old_lines_size;
  guint32 subsections_size;
} Module;

typedef struct
{
  TlSymbolSource source;
  TlMsf *msf;
  TlPdbShared shared;
  guint16 globals_stream;
  TlCursor module_list;
  TlCursor contribution_list;
  TlCursor optional_streams;

  GArray *modules;
  TlSpanTable *contributions; /* of Module */
  TlSpanTable *publics;       /* NULL until they are needed */
} Pdb;

static gboolean
pdb_recognise (TlCursor file)
{
  return tl_cursor_starts_with (file, TL_MSF_MAGIC);
}

static guint16
get_optional_stream (const Pdb *self, guint index)
{
  TlCursor entry = tl_cursor_from (self->optional_streams, (guint64) index * 2);

  return tl_cursor_more (&entry) ? tl_cursor_u16 (&entry) : NO_STREAM;
}

static gboolean
pdb_open (TlSymbolSource *source, GError **error)
{
  Pdb *self = (Pdb *) source;
  g_autoptr (GByteArray) identity = g_byte_array_new ();
  TlCursor debug, header, guid, age;
  guint64 skipped = 0;
  guint32 optional_size;

  if ((self->msf = self->shared.types.msf = tl_msf_new (source->bytes, error)) == NULL)
    return FALSE;

  guid = tl_cursor_slice (tl_msf_get (self->msf, INFO_STREAM), 12, 16);
  debug = tl_msf_get (self->msf, DEBUG_STREAM);
  header = tl_cursor_from (tl_cursor_split (&debug, 64), 8);
  age = tl_cursor_split (&header, 4);
  tl_cursor_take (&header, 8);
  self->globals_stream = tl_cursor_u32 (&header);
  self->module_list = tl_cursor_split (&debug, tl_cursor_u32 (&header));
  self->contribution_list = tl_cursor_split (&debug, tl_cursor_u32 (&header));
  for (guint i = 0; i < 3; i++)
    skipped += tl_cursor_u32 (&header);
  tl_cursor_take (&header, 4);
  optional_size = tl_cursor_u32 (&header);
  self->optional_streams = tl_cursor_slice (debug, skipped + tl_cursor_u32 (&header), optional_size);

  if (guid.failed || self->optional_streams.failed)
    return tl_symbol_source_refuse (error, _ ("its debug stream is damaged"));
  if (get_optional_stream (self, OPTIONAL_OMAP) != NO_STREAM)
    return tl_symbol_source_refuse (
        error, _ ("its code was rearranged after linking (OMAP), which is not supported"));

  g_byte_array_append (g_byte_array_append (identity, guid.at, 16), age.at, 4);
  source->identity = tl_identity_from_guid (tl_cursor (identity->data, identity->len));
  source->identity_digits = TL_GUID_DIGITS;
  source->detail = TL_DETAIL_LINES;
  return TRUE;
}

/* File names are in the stream called "/names", whose number is in a hash table after the GUID. */
static TlCursor
find_strings (Pdb *self)
{
  TlCursor info = tl_cursor_from (tl_msf_get (self->msf, INFO_STREAM), 28);
  TlCursor names = tl_cursor_split (&info, tl_cursor_u32 (&info));

  tl_cursor_take (&info, 8);
  for (guint i = 0; i < 2; i++)
    tl_cursor_take (&info, (guint64) tl_cursor_u32 (&info) * 4);

  while (tl_cursor_more (&info))
    {
      TlCursor name = tl_cursor_from (names, tl_cursor_u32 (&info));
      guint32 stream = tl_cursor_u32 (&info);

      if (g_str_equal (tl_cursor_string (&name), "/names"))
        return tl_cursor_from (tl_msf_get (self->msf, stream), 12);
    }
  return tl_cursor (NULL, 0);
}

static gboolean
list_modules (Pdb *self)
{
  TlCursor list = self->module_list;

  while (tl_cursor_more (&list))
    {
      TlCursor fixed = tl_cursor_from (tl_cursor_split (&list, 64), 34);
      Module module = { .stream = tl_cursor_u16 (&fixed) };

      module.symbols_size = tl_cursor_u32 (&fixed);
      module.old_lines_size = tl_cursor_u32 (&fixed);
      module.subsections_size = tl_cursor_u32 (&fixed);
      g_array_append_val (self->modules, module);

      tl_cursor_string (&list);
      tl_cursor_string (&list);
      tl_cursor_take (&list, tl_cursor_left (&list) % 4);
    }
  return !list.failed;
}

static void
list_contributions (Pdb *self)
{
  TlCursor list = self->contribution_list;
  gsize entry_size = tl_cursor_u32 (&list) == CONTRIBUTIONS_V2 ? 32 : 28;

  while (tl_cursor_more (&list))
    {
      TlCursor entry = tl_cursor_split (&list, entry_size);
      guint16 section = tl_cursor_u32 (&entry);
      guint64 start = tl_pdb_shared_get_address (&self->shared, section, tl_cursor_u32 (&entry));
      guint32 size = tl_cursor_u32 (&entry), flags = tl_cursor_u32 (&entry);
      guint16 module = tl_cursor_u16 (&entry);

      if ((flags & SECTION_IS_CODE) != 0 && size > 0 && module < self->modules->len)
        tl_span_table_add (self->contributions, start, size, &g_array_index (self->modules, Module, module));
    }
  tl_span_table_seal (self->contributions);
}

static gboolean
pdb_prepare (TlSymbolSource *source, GError **error)
{
  Pdb *self = (Pdb *) source;

  self->shared.section_headers = tl_msf_get (self->msf, get_optional_stream (self, OPTIONAL_SECTION_HEADERS));
  self->shared.strings = find_strings (self);
  self->modules = g_array_new (FALSE, FALSE, sizeof (Module));
  self->contributions = tl_span_table_new ();

  if (!list_modules (self) || !tl_cursor_more (&self->shared.section_headers))
    {
      source->detail = TL_DETAIL_NONE;
      return tl_symbol_source_refuse (error, _ ("its debug stream is damaged"));
    }
  list_contributions (self);
  return TRUE;
}

static void
look_up_in_module (Pdb *self, const TlSortItem *wanted, guint n_wanted, TlLookUps *look_ups)
{
  const Module *layout = &g_array_index (self->modules, Module, wanted->key);
  g_autoptr (GBytes) bytes = tl_msf_read (self->msf, layout->stream);
  TlCursor stream = tl_cursor_for_bytes (bytes);
  TlCursor symbols = tl_cursor_split (&stream, layout->symbols_size);
  gboolean is_damaged;
  g_autoptr (TlPdbModule) module = tl_pdb_module_new (
      &self->shared, symbols, tl_cursor_slice (stream, layout->old_lines_size, layout->subsections_size),
      &is_damaged);

  self->source.n_damaged += is_damaged;
  for (guint i = 0; i < n_wanted; i++)
    tl_pdb_module_answer (module, look_ups, wanted[i].row);
}

/* A public symbol has no size. It ends at the next, or with the piece of code that it is in. */
static void
list_publics (Pdb *self)
{
  self->publics = tl_span_table_new ();
  for (TlCursor records = tl_msf_get (self->msf, self->globals_stream); tl_cursor_more (&records);)
    {
      guint16 kind;
      TlCursor record = tl_cursor_from (tl_codeview_take_record (&records, &kind), 4);
      guint64 start = tl_pdb_shared_take_address (&self->shared, &record);
      const TlSpan *piece = kind == S_PUB32 ? tl_span_table_find (self->contributions, start) : NULL;

      if (piece != NULL)
        tl_span_table_add (self->publics, start, piece->end - start, tl_cursor_string (&record));
    }
  tl_span_table_seal (self->publics);
}

static void
pdb_look_up (TlSymbolSource *source, TlLookUps *look_ups)
{
  Pdb *self = (Pdb *) source;
  guint n_addresses = look_ups->n_addresses;
  g_autofree TlSortItem *by_module = g_new (TlSortItem, n_addresses);

  for (guint i = 0; i < n_addresses; i++)
    {
      const TlSpan *piece = tl_span_table_find (self->contributions, look_ups->addresses[i]);

      by_module[i] = (TlSortItem){ piece != NULL && !tl_look_ups_has (look_ups, i)
                                       ? (guint64) ((const Module *) piece->data
                                                    - &g_array_index (self->modules, Module, 0))
                                       : NO_MODULE,
                                   i };
    }
  tl_sort (by_module, n_addresses);

  for (guint first = 0, end = 0; first < n_addresses && by_module[first].key != NO_MODULE; first = end)
    {
      while (end < n_addresses && by_module[end].key == by_module[first].key)
        end++;
      look_up_in_module (self, by_module + first, end - first, look_ups);
    }

  for (guint i = 0; i < n_addresses; i++)
    {
      const TlSpan *symbol;

      if (tl_look_ups_has_name (look_ups, i))
        continue;
      if (self->publics == NULL)
        list_publics (self);
      if ((symbol = tl_span_table_find (self->publics, look_ups->addresses[i])) != NULL)
        tl_look_ups_offer_symbol (look_ups, i, symbol->data, symbol->start);
    }
}

static void
pdb_clear (TlSymbolSource *source)
{
  Pdb *self = (Pdb *) source;

  tl_pdb_types_clear (&self->shared.types);
  g_clear_pointer (&self->modules, g_array_unref);
  g_clear_pointer (&self->contributions, tl_span_table_free);
  g_clear_pointer (&self->publics, tl_span_table_free);
  g_clear_pointer (&self->msf, tl_msf_free);
}

const TlSymbolFormat tl_pdb_format = { sizeof (Pdb), pdb_recognise, pdb_open,
                                       pdb_prepare,  pdb_look_up,   pdb_clear };
