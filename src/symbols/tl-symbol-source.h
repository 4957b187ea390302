/* A file that turns addresses into frames. Only the worker process opens one, since it is untrusted. */

#pragma once

#include "base/text/tl-cursor.h"
#include "symbols/tl-look-ups.h"
#include "symbols/tl-map-file.h"
#include "symbols/tl-span-table.h"

G_BEGIN_DECLS

typedef struct _TlSymbolSource TlSymbolSource;

typedef enum
{
  TL_DETAIL_NONE,
  TL_DETAIL_NAMES,
  TL_DETAIL_LINES
} TlDetail;

/* Where a part of a file is loaded. */
typedef struct
{
  guint64 offset;
  guint64 address;
} TlSegment;

/* The address of a file @offset, by the last of @segments that starts at or before it. */
static inline guint64
tl_segments_convert (const GArray *segments, guint64 offset, guint64 otherwise)
{
  for (guint i = 0; segments != NULL && i < segments->len; i++)
    if (offset >= g_array_index (segments, TlSegment, i).offset)
      otherwise = offset - g_array_index (segments, TlSegment, i).offset
                  + g_array_index (segments, TlSegment, i).address;
  return otherwise;
}

/* Errors are clauses such as "it is cut short", to follow the file's name. */
typedef struct
{
  gsize instance_size;
  gboolean (*recognise) (TlCursor file);

  /* Reads only enough to fill in the TlSymbolSource. */
  gboolean (*open) (TlSymbolSource *source, GError **error);

  /* Builds the indexes. On failure, `detail` is lowered to what still works. May be NULL. */
  gboolean (*prepare) (TlSymbolSource *source, GError **error);

  /* Answers the addresses that have no answer yet. May be NULL. */
  void (*look_up) (TlSymbolSource *source, TlLookUps *look_ups);
  void (*clear) (TlSymbolSource *source);
} TlSymbolFormat;

struct _TlSymbolSource
{
  const TlSymbolFormat *format;
  char *path;
  GBytes *content;
  TlCursor bytes;
  GStrv folders; /* where the files that complete this one may be */
  char *anchor;  /* a symbol whose address preparing makes `image_start` */

  TlDetail detail;
  gboolean can_unwind;
  gboolean is_stripped;         /* it names only the functions that it exports */
  char *identity;               /* hex, or NULL */
  guint identity_digits;        /* how many of them tell builds apart */
  gboolean needs_identity;      /* every build that has one keeps it in this format */
  guint64 image_start;          /* the address that a module's offsets count from */
  guint64 image_size;           /* or 0 */
  const GArray *segments;       /* TlSegment, or NULL where a file's offsets are those of its image */
  const TlSpanTable *functions; /* once it is prepared; or NULL if it does not say where functions end */
  struct _TlElfFile *code;      /* the file itself if it has machine code, or NULL */
  char *link;                   /* the name of the separate debug file */
  guint32 link_crc;

  /* What is missing from the answers. */
  guint n_damaged;
  char *missing_file;
  char *missing_identity;
};

#define TL_RUNNING_KERNEL_SYMBOLS "/proc/kallsyms"

TlSymbolSource *tl_symbol_source_open (const char *path, GError **error);
/* Takes @content. */
TlSymbolSource *tl_symbol_source_new (const TlSymbolFormat *format, const char *path, GBytes *content,
                                      GError **error);
gboolean tl_symbol_source_prepare (TlSymbolSource *self, const char *const *folders, GError **error);
void tl_symbol_source_look_up (TlSymbolSource *self, TlLookUps *look_ups);
void tl_symbol_source_free (TlSymbolSource *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (TlSymbolSource, tl_symbol_source_free)

extern const TlSymbolFormat tl_breakpad_format;
extern const TlSymbolFormat tl_elf_format;
extern const TlSymbolFormat tl_nm_format;
extern const TlSymbolFormat tl_pdb_format;
extern const TlSymbolFormat tl_perf_map_format;
extern const TlSymbolFormat tl_pe_format;
extern const TlSymbolFormat tl_unreal_placeholder_format;
extern const TlSymbolFormat tl_unreal_sym_format;

G_END_DECLS
