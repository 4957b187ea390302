#include "symbols/worker/tl-locator.h"

#include <glib/gi18n.h>
#include <libdeflate.h>

#include "base/system/tl-host.h"
#include "base/text/tl-text.h"
#include "symbols/sources/tl-symbian-symbols.h"
#include "symbols/tl-identity.h"
#include "symbols/worker/tl-folder-walk.h"

/* How sure it is that a file belongs to the module. */
typedef enum
{
  FIT_OTHER_BUILD,
  FIT_FORCED,
  FIT_UNCHECKED,
  FIT_CHECKED
} Fit;

typedef struct
{
  TlSymbolSource *source;
  Fit fit;
  guint attempt;
} Choice;

typedef struct
{
  const TlSymbolRequest *query;
  TlSearchResult *searched;
  Choice debug;
  Choice binary;
  GHashTable *tried;
  GHashTable *other_builds; /* the folders that hold one */
  GPtrArray *folders;       /* those that answer, then NULL */
} Locator;

/* Where the trace has no identity, the binary's ties its debug file to it. */
static TlWanted
get_wanted (const Locator *self)
{
  const TlSymbolSource *binary = self->binary.source;
  gboolean trust_binary = binary != NULL && (self->query->identity == NULL || self->binary.fit == FIT_FORCED);

  return (TlWanted){ self->query, trust_binary ? binary->identity : self->query->identity,
                     binary != NULL ? binary->link : NULL };
}

static gboolean
is_done (const Locator *self)
{
  return self->debug.source != NULL
         && (self->debug.fit != FIT_UNCHECKED || get_wanted (self).identity == NULL);
}

static Fit
judge (const Locator *self, const TlSymbolSource *source, char **reason)
{
  TlWanted wanted = get_wanted (self);
  g_autofree char *folder = g_path_get_dirname (source->path);

  if (wanted.identity != NULL && source->identity != NULL)
    {
      if (tl_identity_matches (wanted.identity, source->identity, source->identity_digits))
        return FIT_CHECKED;
      *reason = g_strdup_printf (_ ("its identity is %s, but the module’s is %s"), source->identity,
                                 wanted.identity);
    }
  else if (source->needs_identity && self->binary.source != NULL
           && g_strcmp0 (wanted.link, tl_text_get_basename (source->path)) == 0)
    {
      if (libdeflate_crc32 (0, source->bytes.at, tl_cursor_left (&source->bytes))
          == self->binary.source->link_crc)
        return FIT_CHECKED;
      *reason = g_strdup (_ ("its checksum is not the one that the binary records"));
    }
  else if (source->needs_identity && wanted.identity != NULL)
    *reason = g_strdup_printf (_ ("it has no identity, but the module’s is %s"), wanted.identity);
  else if (g_hash_table_contains (self->other_builds, folder))
    *reason = g_strdup (_ ("it has no identity, and lies beside another build"));
  else
    return FIT_UNCHECKED;
  return FIT_OTHER_BUILD;
}

static gboolean
is_better (const Locator *self, const TlSymbolSource *source, Fit fit)
{
  const Choice *choice = source->detail == TL_DETAIL_LINES ? &self->debug : &self->binary;

  return choice->source == NULL || choice->source->detail < source->detail || choice->fit < fit
         || (choice->source->is_stripped && !source->is_stripped && source->detail != TL_DETAIL_NONE
             && choice->fit == fit);
}

static void
choose (Locator *self, TlSymbolSource **source, Fit fit)
{
  Choice *choice = (*source)->detail == TL_DETAIL_LINES ? &self->debug : &self->binary;

  if (!is_better (self, *source, fit))
    return;
  if ((*source)->detail == TL_DETAIL_NONE && (*source)->identity == NULL && (*source)->link == NULL)
    return;
  g_clear_pointer (&choice->source, tl_symbol_source_free);
  *choice = (Choice){ g_steal_pointer (source), fit, self->searched->attempts->len - 1 };
}

/* A file that is not @is_meant for this module counts only if its identity says so. */
static void
consider (Locator *self, const char *path, const TlSearchPath *root, gboolean is_meant)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (TlSymbolSource) source = tl_symbol_source_open (path, &error);
  g_autofree char *reason = NULL;
  Fit fit = source != NULL ? judge (self, source, &reason) : FIT_UNCHECKED;

  if (!is_meant && fit != FIT_CHECKED)
    return;
  /* A kernel lies elsewhere after each boot, and every machine has one. So only the user can vouch for a
   * guess. */
  if (source != NULL && self->query->kind == TL_IMAGE_KERNEL && fit != FIT_OTHER_BUILD
      && (fit != FIT_CHECKED || self->query->anchor == NULL)
      && !(root->origin == TL_ORIGIN_THIS_TRACE && g_str_equal (root->location, path)))
    {
      reason = g_strdup (_ ("nothing shows that it fits the recorded kernel"));
      fit = FIT_OTHER_BUILD;
    }
  if (fit == FIT_OTHER_BUILD && !(root->flags & TL_PATH_FORCED))
    {
      tl_search_result_add (self->searched, path, root->location, TL_ATTEMPT_MISMATCH, reason);
      g_hash_table_add (self->other_builds, g_path_get_dirname (path));
      return;
    }

  if (source != NULL && self->query->flags & TL_QUERY_UNWIND)
    source->detail = source->can_unwind ? TL_DETAIL_LINES : TL_DETAIL_NONE;
  if (source != NULL && self->query->flags & TL_QUERY_CODE)
    source->detail = source->code != NULL ? TL_DETAIL_LINES : TL_DETAIL_NONE;
  if (source != NULL && !(self->query->flags & TL_QUERY_ONLY_LOCATE)
      && is_better (self, source, fit == FIT_OTHER_BUILD ? FIT_FORCED : fit))
    {
      source->anchor = g_strdup (self->query->anchor);
      tl_symbol_source_prepare (source, (const char *const *) self->folders->pdata, &error);
    }

  if (error != NULL)
    tl_search_result_add (self->searched, path, root->location, tl_attempt_outcome_from_error (error),
                          error->message);
  else if (source != NULL)
    tl_search_result_add (
        self->searched, path, root->location, TL_ATTEMPT_NO_DEBUG_INFO,
        source->detail == TL_DETAIL_LINES ? _ ("it has no identity, and a file that has one was found")
        : source->is_stripped             ? _ ("it is stripped, and names only the functions that it exports")
        : source->detail == TL_DETAIL_NAMES ? _ ("it has function names, but no lines")
                                            : _ ("it has no symbols"));
  if (source != NULL)
    choose (self, &source, fit == FIT_OTHER_BUILD ? FIT_FORCED : fit);
}

static gboolean
share_stem (const char *a, const char *b)
{
  a = tl_text_get_basename (a);
  b = tl_text_get_basename (b);
  return strcspn (a, ".") == strcspn (b, ".") && g_ascii_strncasecmp (a, b, strcspn (a, ".")) == 0;
}

static gboolean
is_named_for (const TlSymbolRequest *query, const char *path)
{
  const char *name = tl_text_get_basename (path);

  /* It stands for all the code of a process, and only the user knows which file names that. */
  if (query->kind == TL_IMAGE_UNKNOWN && query->flags & TL_QUERY_ABSOLUTE)
    return TRUE;
  return query->kind == TL_IMAGE_KERNEL
             ? strstr (name, "kallsyms") != NULL || g_str_has_prefix (name, "vmlinux")
                   || g_str_has_prefix (name, "System.map")
             : share_stem (path, query->name);
}

static void
search (Locator *self, TlSearchPath *root)
{
  TlWanted wanted = get_wanted (self);
  g_autoptr (TlFolderWalk) walk = tl_folder_walk_start (root, &wanted);
  TlSighting sighting = TL_SIGHTING_ABSENT;

  if (root->origin == TL_ORIGIN_TRACE_FOLDER && tl_host_is_wrapper (root->location)
      && g_hash_table_add (self->tried, g_strdup (root->location)))
    tl_search_result_add (self->searched, root->location, root->location, TL_ATTEMPT_HIDDEN,
                          _ ("the sandbox shows the trace without its folder"));

  while (!is_done (self) && (sighting == TL_SIGHTING_PRESENT || sighting == TL_SIGHTING_ABSENT))
    {
      g_autofree char *path = NULL;

      sighting = tl_folder_walk_next (walk, &path);
      if (sighting == TL_SIGHTING_END || !g_hash_table_add (self->tried, g_strdup (path)))
        continue;

      if (sighting == TL_SIGHTING_PRESENT)
        consider (self, path, root, TRUE);
      else if (sighting == TL_SIGHTING_PATH_IS_FILE)
        consider (self, path, root, root->module != NULL || is_named_for (self->query, path));
      else if (sighting == TL_SIGHTING_PATH_IS_MISSING && tl_host_may_hide (path))
        tl_search_result_add (self->searched, path, root->location, TL_ATTEMPT_HIDDEN,
                              _ ("the sandbox hides it"));
      else if (sighting != TL_SIGHTING_STALLED)
        tl_search_result_add (self->searched, path, root->location, TL_ATTEMPT_ABSENT,
                              sighting == TL_SIGHTING_ABSENT ? NULL : _ ("the search path does not exist"));
      else
        {
          tl_search_result_add (self->searched, path, root->location, TL_ATTEMPT_TIMED_OUT,
                                _ ("it does not answer"));
          root->flags |= TL_PATH_STALLED;
          g_ptr_array_remove (self->folders, root->location);
        }
    }
}

static void
search_all (Locator *self)
{
  for (guint i = 0; i < self->query->paths->len && !is_done (self); i++)
    {
      TlSearchPath *root = tl_search_paths_get (self->query->paths, i);

      search (self, root);
      if (root->flags & TL_PATH_ESSENTIAL && self->binary.source == NULL)
        return;
    }
}

static const char *
get_caveat (const Locator *self, const Choice *used)
{
  const char *recorded = self->query->identity;

  if (used->fit == FIT_FORCED || self->binary.fit == FIT_FORCED)
    return _ ("This file is from another build, so names may be wrong.");
  if (recorded == NULL)
    return self->query->flags & TL_QUERY_VIRTUAL
               ? NULL
               : _ ("The match is unverified, because the trace records no identity.");
  if (used->fit == FIT_UNCHECKED)
    return _ ("The match is unverified, because the file has no identity.");
  if (self->query->kind == TL_IMAGE_PE && used->source->identity != NULL
      && g_ascii_strcasecmp (recorded, used->source->identity) != 0)
    return _ ("The GUID matches but the age does not, so the binary may have been linked again.");
  return NULL;
}

static void
conclude (Locator *self)
{
  const Choice *used = self->debug.source != NULL ? &self->debug : &self->binary;
  TlSearchResult *searched = self->searched;
  TlAttempt *attempt;

  searched->identity = tl_search_result_keep (searched, get_wanted (self).identity);
  searched->pdb_name = tl_search_result_keep (searched, get_wanted (self).link);
  if (used->source == NULL || used->source->detail == TL_DETAIL_NONE)
    return;

  attempt = &g_array_index (searched->attempts, TlAttempt, used->attempt);
  if (attempt->outcome != TL_ATTEMPT_UNREADABLE)
    *attempt = (TlAttempt){ attempt->path, attempt->root, used == &self->binary ? attempt->detail : NULL,
                            TL_ATTEMPT_USED };

  /* Two files for a kernel may have it at two addresses. */
  if (self->query->anchor != NULL && used == &self->debug)
    g_clear_pointer (&self->binary.source, tl_symbol_source_free);
  /* Breakpad and .sym files count from the start of the image, wherever the binary puts that. */
  if (self->binary.source != NULL && used->source->image_size == 0)
    {
      used->source->image_start = self->binary.source->image_start;
      used->source->image_size = self->binary.source->image_size;
    }

  searched->detail = used->source->detail;
  searched->is_stripped = used->source->is_stripped;
  searched->image_size = self->query->anchor == NULL ? used->source->image_size : 0;
  searched->symbol_file = attempt->path;
  searched->missing_identity = tl_search_result_keep (searched, used->source->missing_identity);
  searched->caveat = get_caveat (self, used);
}

static TlLocated
search_paths (const TlSymbolRequest *query)
{
  g_autoptr (GHashTable) tried = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr (GHashTable) other_builds = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr (GPtrArray) folders = g_ptr_array_new ();
  Locator self = {
    query,  tl_search_result_new (), { .fit = FIT_UNCHECKED }, { .fit = FIT_UNCHECKED }, tried, other_builds,
    folders
  };

  for (guint i = 0; i < query->paths->len; i++)
    if (!(tl_search_paths_get (query->paths, i)->flags & TL_PATH_STALLED))
      g_ptr_array_add (folders, tl_search_paths_get (query->paths, i)->location);
  g_ptr_array_add (folders, NULL);

  search_all (&self);

  /* A binary may name its debug file, and give the identity that the trace lacks. */
  if (!is_done (&self) && self.binary.source != NULL)
    {
      g_autofree char *beside = g_path_get_dirname (self.binary.source->path);

      search (&self, &(TlSearchPath){ beside, TL_ORIGIN_THIS_TRACE,
                                      query->kind == TL_IMAGE_PE ? 0 : TL_PATH_EXACT_CASE });
      search_all (&self);
    }

  conclude (&self);
  return (TlLocated){ self.searched, self.debug.source, self.binary.source };
}

static void
use_whole (TlLocated *self, TlSymbolSource *source)
{
  if (source == NULL)
    return;
  g_clear_pointer (&self->binary, tl_symbol_source_free);
  self->debug = source;
  self->searched->detail = source->detail;
  self->searched->symbol_file = tl_search_result_get_attempt (self->searched, TL_ATTEMPT_USED)->path;
}

static void
use_own_symbols (TlLocated *self, const char *symbols)
{
  TlSymbolSource *source =
      tl_symbol_source_new (&tl_perf_map_format, "", g_bytes_new (symbols, strlen (symbols)), NULL);

  tl_symbol_source_prepare (source, NULL, NULL);
  tl_search_result_add (self->searched, _ ("The trace’s own table of names"), NULL, TL_ATTEMPT_USED, NULL);
  use_whole (self, source);
}

static const char *
get_remedy (TlImageKind kind)
{
  return kind == TL_IMAGE_KERNEL
             ? _ ("Locate its vmlinux, or a copy of /proc/kallsyms from the recorded machine.")
         : kind == TL_IMAGE_GENERATED
             ? _ ("Have the runtime write its map for perf, as node --perf-basic-prof does.")
             : NULL;
}

TlLocated
tl_locate (const TlSymbolRequest *query)
{
  TlLocated located = query->kind == TL_IMAGE_COMPOSITE || query->kind == TL_IMAGE_NONE
                          ? (TlLocated){ tl_search_result_new () }
                          : search_paths (query);

  located.searched->remedy = get_remedy (query->kind);
  if (query->kind == TL_IMAGE_COMPOSITE)
    use_whole (&located, tl_symbian_symbols_open (query, located.searched));
  else if (located.searched->detail == TL_DETAIL_NONE && *query->symbols != '\0'
           && !(query->flags & (TL_QUERY_UNWIND | TL_QUERY_CODE)))
    use_own_symbols (&located, query->symbols);
  return located;
}

void
tl_located_clear (TlLocated *self)
{
  g_clear_pointer (&self->searched, tl_search_result_free);
  g_clear_pointer (&self->debug, tl_symbol_source_free);
  g_clear_pointer (&self->binary, tl_symbol_source_free);
}
