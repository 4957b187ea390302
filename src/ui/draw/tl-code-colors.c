#include "ui/draw/tl-code-colors.h"

#include <glib/gi18n.h>

#include "base/text/tl-names.h"
#include "model/tl-code.h"

typedef enum
{
  ORIGIN_UNKNOWN,
  ORIGIN_OWN,
  ORIGIN_LIBRARY,
  ORIGIN_KERNEL,
  N_ORIGINS
} Origin;

static const struct
{
  const char *title;
  guint first_hue, n_hues;
} families[N_ORIGINS] = { [ORIGIN_OWN] = { N_ ("Own code"), 0, 4 },
                          [ORIGIN_LIBRARY] = { N_ ("System and libraries"), 10, 7 },
                          [ORIGIN_KERNEL] = { N_ ("Kernel"), 19, 2 } };

/* A trace does not say whose a module is, so this goes by the folder that it was loaded from. */
static Origin
classify (const TlModule *module)
{
  static const char *const system_folders[] = { "/usr/lib*",
                                                "/usr/bin/*",
                                                "/usr/sbin/*",
                                                "/lib*",
                                                "/bin/*",
                                                "/sbin/*",
                                                "/opt/*",
                                                "/nix/store/*",
                                                "/system/*",
                                                "/apex/*",
                                                "*/site-packages/*",
                                                "?:\\windows\\*",
                                                "[*" };
  g_autofree char *path = g_ascii_strdown (module->name != NULL ? module->name : "", -1);

  if (module->kind == TL_IMAGE_KERNEL || strstr (path, "/lib/modules/") != NULL)
    return ORIGIN_KERNEL;
  for (gsize i = 0; i < G_N_ELEMENTS (system_folders); i++)
    if (g_pattern_match_simple (system_folders[i], path))
      return ORIGIN_LIBRARY;

  return ORIGIN_OWN;
}

GHashTable *
tl_code_origins_new (const TlSnapshot *snapshot)
{
  GHashTable *origins = g_hash_table_new (g_str_hash, g_str_equal);

  for (guint32 i = 0; i < snapshot->modules.len; i++)
    g_hash_table_insert (origins, (gpointer) tl_module_get_title (tl_snapshot_get_module (snapshot, i)),
                         GUINT_TO_POINTER (classify (tl_snapshot_get_module (snapshot, i))));

  return origins;
}

/* Templates and generics are compiled into the user's module. */
static gboolean
is_of_standard_library (const char *function)
{
  static const char *const prefixes[] = { "std::", "__gnu_cxx::", "core::", "alloc::", "runtime." };
  g_autofree char *name = tl_name_shorten (function);

  for (gsize i = 0; i < G_N_ELEMENTS (prefixes); i++)
    if (g_str_has_prefix (name, prefixes[i]))
      return TRUE;

  return FALSE;
}

TlColor
tl_color_for_code (const TlPalette *palette, GHashTable *origins, const char *module, const char *function)
{
  Origin origin = module != NULL ? GPOINTER_TO_UINT (g_hash_table_lookup (origins, module)) : ORIGIN_UNKNOWN;

  if (origin == ORIGIN_UNKNOWN)
    return palette->plain_fill;

  if (origin == ORIGIN_OWN && is_of_standard_library (function))
    origin = ORIGIN_LIBRARY;

  /* The shade tells neighbours apart. */
  return tl_color_blend (
      palette->hues[families[origin].first_hue + g_str_hash (module) % families[origin].n_hues],
      palette->background, g_str_hash (function) % 4 * 22);
}

int
tl_paint_code_legend (TlCanvas *canvas, TlBox box)
{
  const TlPalette *palette = tl_canvas_get_palette (canvas);
  int x = box.x + box.width, side = box.height - 6;

  for (Origin origin = ORIGIN_KERNEL; origin > ORIGIN_UNKNOWN; origin--)
    {
      int width = tl_canvas_measure_text (canvas, _ (families[origin].title), TL_TEXT_PLAIN);

      x -= width + 12;
      tl_canvas_draw_text (canvas, _ (families[origin].title), (TlBox){ x, box.y, width, box.height },
                           palette->dim, TL_TEXT_PLAIN);
      x -= 4;
      for (guint i = families[origin].n_hues; i-- > 0;)
        {
          x -= 2 * side / (int) families[origin].n_hues;
          tl_canvas_fill (canvas, (TlBox){ x, box.y + 3, 2 * side / (int) families[origin].n_hues, side },
                          palette->hues[families[origin].first_hue + i]);
        }
    }

  return x;
}
