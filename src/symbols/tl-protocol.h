/* What passes between the program and a worker process: GVariants, each after its size.
 *
 * A request is a query, which the worker answers with a finding, or an array of ascending addresses in the
 * module last found, which it answers with a TL_LOOK_UP_TYPE. A single address asks for the instructions of
 * its function, and the answer is a TL_INSTRUCTIONS_TYPE. */

#pragma once

#include <gio/gio.h>

#include "base/text/tl-error.h"
#include "model/tl-code.h"
#include "symbols/tl-search-path.h"
#include "symbols/tl-symbol-source.h"

G_BEGIN_DECLS

/* The answers, what is now known to be missing from them, and whether damage is a cause. */
#define TL_LOOK_UP_TYPE "(" TL_LOOK_UPS_TYPE "sb)"

/* Why there are no instructions, or ""; the size of the function; and for each instruction its address, its
 * target, its text, its callee and whether it is a call. */
#define TL_INSTRUCTIONS_TYPE "(sta(ttssb))"

typedef enum
{
  TL_QUERY_ONLY_LOCATE = 1 << 0, /* no address will be looked up */
  TL_QUERY_VIRTUAL = 1 << 1,     /* an ELF file's addresses are its own, not offsets into its image */
  TL_QUERY_KEEP_MANGLED = 1 << 2,
  TL_QUERY_FILE_OFFSETS = 1 << 3,
  TL_QUERY_ABSOLUTE = 1 << 4, /* addresses are those that the symbol file has */
  TL_QUERY_UNWIND = 1 << 5,   /* the file that is wanted is one with call frame information */
  TL_QUERY_CODE = 1 << 6,     /* or one with machine code */
} TlQueryFlags;

typedef struct
{
  char *name;
  char *identity;
  char *platform;
  char *application;
  TlImageKind kind;
  TlQueryFlags flags;
  TlSearchPaths *paths;
  char *anchor; /* these two are as in TlModule */
  char *symbols;
} TlSymbolRequest;

typedef struct
{
  GArray *attempts; /* TlAttempt, with strings in `arena` */
  TlArena arena;
  TlDetail detail;
  gboolean is_stripped;
  guint64 image_size;
  const char *symbol_file;
  const char *identity; /* the trace's, or else the binary's */
  const char *pdb_name;
  const char *missing_identity; /* of a file that would complete this one */
  const char *caveat;
  const char *remedy; /* for a module that was not found, if not the usual */
} TlSearchResult;

/* It has the servers among @paths, or else the other places. */
TlSymbolRequest *tl_symbol_request_new (const TlSnapshot *snapshot, const TlModule *module,
                                        const TlSearchPaths *paths, gboolean for_servers);
GVariant *tl_symbol_request_serialize (const TlSymbolRequest *self);
TlSymbolRequest *tl_symbol_request_deserialize (GVariant *variant);
void tl_symbol_request_free (TlSymbolRequest *self);

TlSearchResult *tl_search_result_new (void);
void tl_search_result_free (TlSearchResult *self);

/* Returns a copy of @text as valid UTF-8, or NULL for NULL and "". */
const char *tl_search_result_keep (TlSearchResult *self, const char *text);
void tl_search_result_add (TlSearchResult *self, const char *path, const char *root, TlAttemptOutcome outcome,
                           const char *detail);

/* For a file that could not be opened or read. */
static inline TlAttemptOutcome
tl_attempt_outcome_from_error (const GError *error)
{
  return g_error_matches (error, TL_ERROR, TL_ERROR_UNUSABLE) ? TL_ATTEMPT_UNUSABLE : TL_ATTEMPT_UNREADABLE;
}

/* The first attempt with @outcome, or NULL. */
const TlAttempt *tl_search_result_get_attempt (const TlSearchResult *self, TlAttemptOutcome outcome);

GVariant *tl_search_result_serialize (const TlSearchResult *self);

/* Returns NULL if @variant is not a finding. */
TlSearchResult *tl_search_result_deserialize (GVariant *variant);

/* Takes a floating @message. */
gboolean tl_message_send (GOutputStream *stream, GVariant *message, GCancellable *cancellable,
                          GError **error);
GVariant *tl_message_receive (GInputStream *stream, GCancellable *cancellable, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (TlSymbolRequest, tl_symbol_request_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (TlSearchResult, tl_search_result_free)

G_END_DECLS
