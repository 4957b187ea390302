/* The folders, files and servers where symbols are looked for. */

#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* In the order in which they are searched. */
typedef enum
{
  TL_ORIGIN_THIS_TRACE,
  TL_ORIGIN_SAVED,
  TL_ORIGIN_ENVIRONMENT,
  TL_ORIGIN_TRACE_FOLDER,
  TL_ORIGIN_RECORDED,
  TL_ORIGIN_SYSTEM,
  TL_ORIGIN_DOWNLOADS,
} TlPathOrigin;

typedef enum
{
  TL_PATH_RECURSIVE = 1 << 0,
  TL_PATH_DISABLED = 1 << 1,
  TL_PATH_FORCED = 1 << 2,     /* use it even if it is another build */
  TL_PATH_STALLED = 1 << 3,    /* it has already failed to answer */
  TL_PATH_ESSENTIAL = 1 << 4,  /* this file is the module, and nothing else can stand in for it */
  TL_PATH_EXACT_CASE = 1 << 5, /* it is not listed in search of another letter case */
} TlPathFlags;

typedef struct
{
  char *location;
  TlPathOrigin origin;
  TlPathFlags flags;
  char *module; /* the recorded name of the one module that it is for, or NULL */
} TlSearchPath;

typedef GArray TlSearchPaths;

TlSearchPaths *tl_search_paths_new (void);
void tl_search_paths_free (TlSearchPaths *self);

/* Copies @path to the end of those with its origin. */
void tl_search_paths_add (TlSearchPaths *self, const TlSearchPath *path);
void tl_search_paths_add_all (TlSearchPaths *self, const TlSearchPaths *others);

/* Adds UE_INSIGHTS_SYMBOL_PATH, _NT_SYMBOL_PATH and DEBUGINFOD_URLS. */
void tl_search_paths_add_environment (TlSearchPaths *self, gboolean enables_servers);
void tl_search_paths_add_system (TlSearchPaths *self);

static inline TlSearchPath *
tl_search_paths_get (const TlSearchPaths *self, guint index)
{
  return &g_array_index (self, TlSearchPath, index);
}

static inline gboolean
tl_search_path_applies (const TlSearchPath *self, const char *module)
{
  return !(self->flags & TL_PATH_DISABLED) && (self->module == NULL || g_str_equal (self->module, module));
}

gboolean tl_location_is_server (const char *location);

/* Without a server's user name and password, and as valid UTF-8. */
char *tl_location_to_string (const char *location);

char *tl_dup_downloads_folder (void);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (TlSearchPaths, tl_search_paths_free)

G_END_DECLS
