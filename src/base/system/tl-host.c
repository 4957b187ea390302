#include "base/system/tl-host.h"

#define MAX_LINKS 40

static const char *const system_folders[] = { "/usr",   "/bin",   "/sbin", "/lib",
                                              "/lib32", "/lib64", "/etc",  NULL };

/* Flatpak's "host" permission leaves these out. */
static const char *const reserved_folders[] = { "/app",  "/boot", "/dev", "/efi", "/proc",
                                                "/root", "/run",  "/sys", "/var", NULL };

typedef struct
{
  const char *root; /* NULL outside a sandbox */
  gboolean sees_host;
} Sandbox;

static Sandbox *
get_sandbox (void)
{
  static Sandbox sandbox;
  static gsize is_known;

  if (g_once_init_enter (&is_known))
    {
      g_autoptr (GKeyFile) info = g_key_file_new ();
      g_auto (GStrv) grants = NULL;

      if (g_key_file_load_from_file (info, "/.flatpak-info", G_KEY_FILE_NONE, NULL))
        sandbox.root = "/run/host";
      grants = g_key_file_get_string_list (info, "Context", "filesystems", NULL, NULL);
      sandbox.sees_host = grants != NULL
                          && (g_strv_contains ((const char *const *) grants, "host:ro")
                              || g_strv_contains ((const char *const *) grants, "host"));
      g_once_init_leave (&is_known, TRUE);
    }

  return &sandbox;
}

void
tl_host_pretend (const char *root)
{
  *get_sandbox () = (Sandbox){ root, TRUE };
}

gboolean
tl_host_is_sandboxed (void)
{
  return get_sandbox ()->root != NULL;
}

static gboolean
is_within (const char *path, const char *folder)
{
  return g_str_has_prefix (path, folder) && (path[strlen (folder)] == '/' || path[strlen (folder)] == '\0');
}

static gboolean
is_within_any (const char *path, const char *const *folders)
{
  while (*folders != NULL && !is_within (path, *folders))
    folders++;
  return *folders != NULL;
}

/* Looks at no link. */
static char *
relocate (const char *path)
{
  const char *root = get_sandbox ()->root;

  return g_strconcat (root != NULL && is_within_any (path, system_folders) ? root : "", path, NULL);
}

/* The kernel would take an absolute link below the host's /usr back into the runtime. */
char *
tl_host_resolve (const char *path)
{
  g_autofree char *current = g_path_is_absolute (path) ? NULL : g_get_current_dir ();
  g_autoptr (GString) rest = g_string_new (path);
  GString *done = g_string_new (g_strcmp0 (current, "/") != 0 ? current : NULL);

  for (guint n_links = 0; rest->len > 0;)
    {
      gsize parent_length = done->len, length = strcspn (rest->str, "/");
      g_autofree char *name = g_strndup (rest->str, length);
      g_autofree char *here = NULL;
      g_autofree char *target = NULL;

      g_string_erase (rest, 0, (gssize) MIN (length + 1, rest->len));
      if (g_str_equal (name, "..") && done->len > 0)
        g_string_truncate (done, strrchr (done->str, '/') - done->str);
      if (strspn (name, ".") == length && length <= 2)
        continue;

      here = relocate (g_string_append (g_string_append_c (done, '/'), name)->str);
      if (n_links < MAX_LINKS && (target = g_file_read_link (here, NULL)) != NULL)
        {
          g_string_truncate (done, g_path_is_absolute (target) ? 0 : parent_length);
          g_string_prepend (g_string_prepend_c (rest, '/'), target);
          n_links++;
        }
    }

  return g_string_free (done->len > 0 ? done : g_string_append_c (done, '/'), FALSE);
}

char *
tl_host_map (const char *path)
{
  g_autofree char *resolved = get_sandbox ()->root != NULL ? tl_host_resolve (path) : NULL;

  return relocate (resolved != NULL ? resolved : path);
}

gboolean
tl_host_test (const char *path, GFileTest test)
{
  g_autofree char *mapped = tl_host_map (path);

  return g_file_test (mapped, test);
}

gboolean
tl_host_may_hide (const char *path)
{
  g_autofree char *other_apps = g_build_filename (g_get_home_dir (), ".var", "app", NULL);

  if (get_sandbox ()->root == NULL || is_within (path, g_get_user_cache_dir ()))
    return FALSE;
  if (!get_sandbox ()->sees_host || is_within (path, other_apps))
    return TRUE;
  return is_within_any (path, reserved_folders) && !is_within (path, g_get_home_dir ())
         && !is_within (path, "/run/media");
}

gboolean
tl_host_is_wrapper (const char *folder)
{
  return get_sandbox ()->root != NULL
         && g_regex_match_simple ("^/run/(user/[0-9]+|flatpak)/doc/[^/]+$", folder, 0, 0);
}
