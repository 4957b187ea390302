/* Paths in a sandbox, with a temporary folder standing in for /run/host. */

#include <glib/gstdio.h>
#include <unistd.h>

#include "base/system/tl-host.h"

static void
make_link (const char *root, const char *path, const char *target)
{
  g_autofree char *whole = g_strconcat (root, path, NULL);
  g_autofree char *folder = g_path_get_dirname (whole);

  g_assert_cmpint (g_mkdir_with_parents (folder, 0700), ==, 0);
  g_assert_cmpint (symlink (target, whole), ==, 0);
}

static void
assert_maps (const char *path, const char *root, const char *expected)
{
  g_autofree char *mapped = tl_host_map (path);
  g_autofree char *whole = g_strconcat (root, expected, NULL);

  g_assert_cmpstr (mapped, ==, whole);
}

static void
test_links (void)
{
  g_autofree char *root = g_dir_make_tmp (NULL, NULL);

  make_link (root, "/lib", "usr/lib");
  make_link (root, "/usr/lib/libA.so", "/etc/alternatives/libA.so");
  make_link (root, "/etc/alternatives/libA.so", "../../usr/lib/a/libA.so.1");
  make_link (root, "/usr/lib/libB.so", "/nowhere/libB.so");
  make_link (root, "/usr/lib/loop", "/lib/loop");
  tl_host_pretend (root);

  assert_maps ("/lib/libA.so", root, "/usr/lib/a/libA.so.1");
  assert_maps ("//usr/./lib/../../../usr/lib/", root, "/usr/lib");
  assert_maps ("/usr/lib/libB.so", "", "/nowhere/libB.so");
  assert_maps ("/usrx/libC.so", "", "/usrx/libC.so");
  assert_maps ("/", "", "/");
  g_assert_false (tl_host_test ("/usr/lib/loop", G_FILE_TEST_EXISTS));

  tl_host_pretend (NULL);
  g_assert_true (g_spawn_sync (NULL, (char *[]){ "rm", "-r", root, NULL }, NULL, G_SPAWN_SEARCH_PATH, NULL,
                               NULL, NULL, NULL, NULL, NULL));
}

static void
test_hiding (void)
{
  tl_host_pretend (NULL);
  g_assert_false (tl_host_may_hide ("/var/builds"));

  tl_host_pretend ("/run/host");
  g_assert_true (tl_host_may_hide ("/var/builds"));
  g_assert_false (tl_host_may_hide ("/variants") || tl_host_may_hide ("/run/media/disk"));
  g_assert_true (tl_host_is_wrapper ("/run/user/1000/doc/ab12cd"));
  g_assert_false (tl_host_is_wrapper ("/run/user/1000/doc/ab12cd/Binaries"));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/base/host/links", test_links);
  g_test_add_func ("/base/host/hiding", test_hiding);
  return g_test_run ();
}
