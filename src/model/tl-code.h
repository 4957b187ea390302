/* Modules, the addresses in them, callstacks, and what the resolver has learned of each.
 *
 * The loader adds modules and addresses. The resolver, on other threads, attaches immutable records to them
 * with one atomic store each. Those records live as long as the trace. */

#pragma once

#include "base/text/tl-cursor.h"
#include "model/tl-snapshot.h"

#define TL_NO_MODULE TL_NO_ROW
#define TL_MAX_FRAMES 4096
#define TL_VDSO_NAME "[vdso]"
#define TL_KERNEL_NAME "[kernel.kallsyms]"

typedef enum
{
  TL_MODULE_DISCOVERED, /* no search was needed */
  TL_MODULE_PENDING,
  TL_MODULE_LOADED,
  TL_MODULE_MISMATCH,
  TL_MODULE_NOT_FOUND,
  TL_MODULE_FAILED,
} TlModuleStatus;

typedef enum
{
  TL_IMAGE_UNKNOWN,
  TL_IMAGE_ELF,
  TL_IMAGE_PE,
  TL_IMAGE_MACH_O,
  TL_IMAGE_KERNEL,
  TL_IMAGE_GENERATED, /* at run time, which a map of names describes */
  TL_IMAGE_COMPOSITE, /* such as a phone's ROM: only a listing says which binary an address is in */
  TL_IMAGE_NONE,      /* there is no file to look for */
} TlImageKind;

typedef enum
{
  TL_ATTEMPT_ABSENT,
  TL_ATTEMPT_HIDDEN, /* by the sandbox */
  TL_ATTEMPT_TIMED_OUT,
  TL_ATTEMPT_SERVER_ERROR,
  TL_ATTEMPT_UNREADABLE,
  TL_ATTEMPT_UNUSABLE, /* the file may be intact, but cannot be read as it is */
  TL_ATTEMPT_MISMATCH,
  TL_ATTEMPT_NO_DEBUG_INFO,
  TL_ATTEMPT_USED,
} TlAttemptOutcome;

/* One place where a module's symbols were looked for. */
typedef struct
{
  const char *path;
  const char *root; /* the search path that led there */
  const char *detail;
  TlAttemptOutcome outcome;
} TlAttempt;

typedef struct
{
  TlModuleStatus status;
  const char *symbol_file;
  const char *message;
  const TlAttempt *attempts;
  guint n_attempts;
  gboolean is_stripped; /* its file names only the functions that it exports */
} TlModuleState;

/* What the offsets into a module count from. Only a symbol source converts them. */
typedef enum
{
  TL_OFFSETS_IN_IMAGE,
  TL_OFFSETS_IN_FILE,
  TL_OFFSETS_ABSOLUTE,
} TlOffsetKind;

typedef struct
{
  const char *name; /* as recorded, perhaps with folders */
  guint64 base;
  guint64 size;
  TlImageKind kind;
  const char *identity; /* hex: a build id, a UUID, or a GUID and age as symbol stores spell them; or NULL */
  TlOffsetKind offsets;
  const char *title;   /* what reports call it, if not its base name */
  const char *anchor;  /* the symbol that its offsets count from, if not the start of its image */
  const char *symbols; /* those that the trace has itself: lines of a hex offset, a hex size and a name */
  guint32 source;
  gboolean has_names_in_trace; /* so its files are searched for only if some address lacks a name */
  _Atomic gboolean unloaded;
  const TlModuleState *_Atomic state;
  _Atomic guint32
      n_named; /* these two count its addresses, without those that turned out to lie outside it */
  _Atomic guint32 n_unnamed;
} TlModule;

typedef struct
{
  const char *function;
  const char *file;
  guint32 line;

  /* Where a function is declared if the linker cannot see it, so that others may have its name. Otherwise
   * NULL. */
  guint32 declaration_line;
  const char *declaration_file;

  const char *checksum; /* of `file` as it was compiled: an MD5, SHA-1 or SHA-256 in hex; or NULL */
} TlSourceFrame;

typedef struct
{
  gboolean outside;        /* the module's own file shows that it ends before the address */
  guint32 function_offset; /* from the start of the outermost function, plus one; or 0 */
  const char *binary;      /* where a module is made of several, or NULL */
  guint n_frames;
  TlSourceFrame frames[]; /* innermost first; all but the last were inlined */
} TlSymbol;

typedef struct
{
  guint64 offset; /* without a module, the raw address */
  guint32 module;
  guint8 is_return;
  guint8 is_named_by_trace; /* the resolver leaves it alone */
  const TlSymbol *_Atomic symbol;
} TlAddress;

typedef struct
{
  guint32 caller;
  guint32 address;
} TlStackNode;

/* Events refer to one of these, because its frames may arrive after them. 0 is no callstack. */
typedef struct
{
  _Atomic guint32 innermost;
} TlCallstack;

/* For a reader to report once for each callstack that it cuts at TL_MAX_FRAMES. */
extern const TlAnomaly tl_deep_callstack;

guint32 tl_trace_add_module (TlTrace *trace, const TlModule *module);
/* Says that the names that the trace has for a module came from a file. @state is copied, without its
 * attempts. */
void tl_trace_set_module_state (TlTrace *trace, guint32 module, const TlModuleState *state);
guint32 tl_trace_add_address (TlTrace *trace, guint32 module, guint64 offset, gboolean is_return);
guint32 tl_trace_add_stack_node (TlTrace *trace, guint32 caller, guint32 address);
guint32 tl_trace_add_callstack (TlTrace *trace);
/* The callstack that ends in @node, which is added only once. Node 0 gives 0. */
guint32 tl_trace_intern_callstack (TlTrace *trace, guint32 node);

/* Gives an address the names that the trace has for it. @frames are in place of those of @symbol. Both are
 * copied, with their text. */
void tl_trace_name_address (TlTrace *trace, guint32 address, const TlSymbol *symbol,
                            const TlSourceFrame *frames);

/* For the resolver's threads. @symbol may be NULL. */
void tl_trace_set_symbol (TlTrace *trace, guint32 address, const TlSymbol *symbol);

/* For any thread: memory that lives as long as the trace. */
gpointer tl_trace_alloc_for_symbols (TlTrace *trace, gsize size);

static inline const TlModule *
tl_snapshot_get_module (const TlSnapshot *snapshot, guint32 module)
{
  return tl_rows_get (snapshot->modules, TlModule, module);
}

static inline const TlAddress *
tl_snapshot_get_address (const TlSnapshot *snapshot, guint32 address)
{
  return tl_rows_get (snapshot->addresses, TlAddress, address);
}

static inline const TlStackNode *
tl_snapshot_get_stack_node (const TlSnapshot *snapshot, guint32 node)
{
  return tl_rows_get (snapshot->stack_nodes, TlStackNode, node);
}

/* The innermost node of a callstack, or 0 while its frames are unknown. */
guint32 tl_snapshot_get_innermost (const TlSnapshot *snapshot, guint32 callstack);

/* The record of an address that has at least one frame, or NULL. */
const TlSymbol *tl_address_get_symbol (const TlAddress *address);

/* "resolved", "no-symbol", "outside", or the status of a module that is not loaded. */
const char *tl_address_get_status (const TlAddress *address, const TlSnapshot *snapshot);

/* What reports call its module, or NULL. */
const char *tl_address_get_module_name (const TlAddress *address, const TlSnapshot *snapshot);
/* "libGame.so+0x1a2b", for an address with no name. */
char *tl_address_to_string (const TlAddress *address, const TlSnapshot *snapshot);

const char *tl_module_get_title (const TlModule *module);
const char *tl_module_status_get_name (TlModuleStatus status);
const char *tl_attempt_outcome_get_name (TlAttemptOutcome outcome);

#define TL_GUID_DIGITS 32

/* A module's identity, from a CodeView GUID and age as they lie in a file. */
char *tl_identity_from_guid (TlCursor guid_and_age);
