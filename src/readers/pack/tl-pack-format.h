/* What the reader and the writer of packed files agree on. docs/tltrace.md describes the format. */

#pragma once

#include "model/tl-track.h"

G_BEGIN_DECLS

#define TL_PACK_MAGIC "\x89TLPACKD"
#define TL_PACK_VERSION 1

/* The most that a chunk holds, and the most times that it expands. */
#define TL_PACK_CHUNK_LIMIT ((gsize) 63 << 20)
#define TL_PACK_MAX_RATIO 500

/* Each section of a chunk starts with one of these names. */
#define TL_PACK_SPAN "span"
#define TL_PACK_TEXTS "texts"
#define TL_PACK_ARGUMENTS "arguments"
#define TL_PACK_ROWS "rows"
#define TL_PACK_PROPERTY "property"
#define TL_PACK_DIAGNOSTIC "diagnostic"
#define TL_PACK_MODULE_STATE "module-state"
#define TL_PACK_SYMBOL "symbol"
#define TL_PACK_COUNTER "counter"
#define TL_PACK_VALUES "values"
#define TL_PACK_SLICES "slices"
#define TL_PACK_END "end"

/* A column of `track_infos` that is no field of the model's. */
#define TL_PACK_TYPE_COLUMN "type"

/* The first byte of a column. */
typedef enum
{
  TL_PACK_PLAIN,
  TL_PACK_DIFFERENCES,
} TlPackEncoding;

/* The tables that are stored, each after those that it refers to. Only packages refer ahead. Ends with NULL.
 */
extern const TlTableInfo *const tl_pack_tables[];

/* The fields that are stored for a row of @table. A label is stored in place of the pointer to it. */
const TlTableInfo *tl_pack_get_layout (const TlTableInfo *table);

const char *tl_pack_get_track_type_name (const TlTrackType *type);
/* Returns NULL for a name that is not known. */
const TlTrackType *tl_pack_find_track_type (const char *name);

G_END_DECLS
