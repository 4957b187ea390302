#include "model/tl-address-space.h"

#include "base/system/tl-pages.h"

#define CACHE_BITS 16
#define CHUNK_BITS 14

/* In `space`, all from `first` to `last` belongs to one mapping. */
typedef struct
{
  guint64 first;
  guint64 last;
  guint32 space;
  guint32 mapping;
} Answer;

struct _TlAddressSpaceIndex
{
  Answer *caches[TL_MAX_WORKERS]; /* the writer uses the first */
  GArray *
      addresses; /* two TlIdMaps for each module, after two for none, from an offset to an address plus one */
};

static const TlFieldInfo mapping_fields[] = {
  TL_FIELD (TlMapping, start, TL_TYPE_ADDRESS),
  TL_FIELD (TlMapping, size, TL_TYPE_BYTES),
  TL_FIELD (TlMapping, offset, TL_TYPE_ADDRESS),
  TL_FIELD (TlMapping, module, TL_TYPE_ROW, &tl_modules_table),
  TL_FIELD (TlMapping, previous, TL_TYPE_ROW, &tl_mappings_table),
  { NULL },
};

const TlTableInfo tl_mappings_table = { TL_TABLE (mappings, TlMapping), mapping_fields,
                                        .has_none_row = TRUE };

static TlAddressSpaceIndex *
get_index (TlTrace *trace)
{
  if (G_UNLIKELY (trace->space_index == NULL))
    {
      trace->space_index = g_new (TlAddressSpaceIndex, 1);
      *trace->space_index = (TlAddressSpaceIndex){ .addresses = g_array_new (FALSE, TRUE, sizeof (TlIdMap)) };
      g_array_set_clear_func (trace->space_index->addresses, (GDestroyNotify) tl_id_map_clear);
    }
  return trace->space_index;
}

void
tl_address_space_index_free (TlAddressSpaceIndex *self)
{
  for (guint i = 0; i < TL_MAX_WORKERS; i++)
    tl_pages_free (self->caches[i]);
  g_array_unref (self->addresses);
  g_free (self);
}

guint32
tl_trace_map (TlTrace *trace, const TlMapping *mapping)
{
  TlMapping *added;

  if (mapping->size == 0)
    return mapping->previous;
  added = memcpy (tl_vector_append (&trace->mappings), mapping, sizeof *mapping);
  added->size = MIN (added->size - 1, G_MAXUINT64 - added->start) + 1;
  return trace->mappings.len - 1;
}

/* Goes only through the mappings that are newer than an answer that is @known, so each is passed once for
 * each chunk of code. */
static Answer
search (const TlTrace *trace, guint32 space, guint64 address, const Answer *known)
{
  Answer answer = { 0, G_MAXUINT64, space };

  for (guint32 id = space; id != 0;)
    {
      const TlMapping *mapping = tl_vector_at (&trace->mappings, id);
      guint64 last = mapping->start + (mapping->size - 1);

      if (known != NULL && id == known->space)
        return (Answer){ MAX (answer.first, known->first), MIN (answer.last, known->last), space,
                         known->mapping };
      if (last < address)
        answer.first = MAX (answer.first, last + 1);
      else if (mapping->start > address)
        answer.last = MIN (answer.last, mapping->start - 1);
      else
        return (Answer){ MAX (answer.first, mapping->start), MIN (answer.last, last), space, id };
      id = mapping->previous;
    }
  return answer;
}

static inline Answer *
get_cache (TlAddressSpaceIndex *index, guint worker)
{
  if (G_UNLIKELY (index->caches[worker] == NULL))
    index->caches[worker] = tl_pages_new (Answer, 1 << CACHE_BITS);
  return index->caches[worker];
}

const TlMapping *
tl_trace_peek_mapping (const TlTrace *trace, guint worker, guint32 space, guint32 process, guint64 address)
{
  guint64 hash =
      ((address >> CHUNK_BITS) + ((guint64) process << 40)) * G_GUINT64_CONSTANT (0x9e3779b97f4a7c15);
  Answer *answer = &get_cache (trace->space_index, worker)[hash >> (64 - CACHE_BITS)];
  gboolean covers = address >= answer->first && address <= answer->last;
  const TlMapping *mapping;

  if (G_UNLIKELY (!covers || answer->space != space))
    *answer = search (trace, space, address, covers ? answer : NULL);
  mapping = tl_vector_at (&trace->mappings, answer->mapping);
  return answer->mapping != 0 && mapping->module != TL_NO_MODULE ? mapping : NULL;
}

const TlMapping *
tl_trace_find_mapping (TlTrace *trace, guint32 space, guint32 process, guint64 address)
{
  get_index (trace);
  return tl_trace_peek_mapping (trace, 0, space, process, address);
}

static inline guint
get_slot (guint32 module, gboolean is_return)
{
  return 2 * (module != TL_NO_MODULE ? module + 1 : 0) + (is_return ? 1 : 0);
}

static inline guint64
get_offset (const TlMapping *mapping, guint64 raw)
{
  return mapping != NULL ? raw - mapping->start + mapping->offset : raw;
}

guint32
tl_trace_peek_address (const TlTrace *trace, guint worker, guint32 space, guint32 process, guint64 raw,
                       gboolean is_return)
{
  const TlMapping *mapping = tl_trace_peek_mapping (trace, worker, space, process, raw);
  const GArray *maps = trace->space_index->addresses;
  guint slot = get_slot (mapping != NULL ? mapping->module : TL_NO_MODULE, is_return);
  guint32 number = slot < maps->len
                       ? tl_id_map_lookup (&g_array_index (maps, TlIdMap, slot), get_offset (mapping, raw))
                       : 0;

  return number != 0 ? number - 1 : TL_NO_ROW;
}

/* Maps an offset into @module to its address's row plus one. */
static inline TlIdMap *
get_addresses (TlTrace *trace, guint32 module, gboolean is_return)
{
  GArray *maps = get_index (trace)->addresses;
  guint slot = get_slot (module, is_return);

  if (G_UNLIKELY (slot >= maps->len))
    g_array_set_size (maps, slot + 1);
  return &g_array_index (maps, TlIdMap, slot);
}

void
tl_trace_index_addresses (TlTrace *trace, guint32 first)
{
  for (guint32 i = first; i < trace->addresses.len; i++)
    {
      const TlAddress *address = tl_vector_at (&trace->addresses, i);

      tl_id_map_insert (get_addresses (trace, address->module, address->is_return), address->offset, i + 1);
    }
}

guint32
tl_trace_intern_address (TlTrace *trace, guint32 space, guint32 process, guint64 raw, gboolean is_return)
{
  const TlMapping *mapping = tl_trace_find_mapping (trace, space, process, raw);
  guint32 module = mapping != NULL ? mapping->module : TL_NO_MODULE;
  guint64 offset = get_offset (mapping, raw);
  TlIdMap *addresses = get_addresses (trace, module, is_return);
  guint32 number = tl_id_map_lookup (addresses, offset);

  if (number == 0)
    {
      number = tl_trace_add_address (trace, module, offset, is_return) + 1;
      tl_id_map_insert (addresses, offset, number);
    }
  return number - 1;
}
