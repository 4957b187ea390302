base_deps = [gio, libm]

base_lib = static_library(
  'base',
  'tl-arena.c',
  'tl-cache.c',
  'tl-column.c',
  'tl-diagnostics.c',
  'tl-error.c',
  'tl-heap.c',
  'tl-host.c',
  'tl-id-map.c',
  'tl-install.c',
  'tl-interval-set.c',
  'tl-locale.c',
  'tl-output.c',
  'tl-pages.c',
  'tl-parallel.c',
  'tl-pattern.c',
  'tl-pool.c',
  'tl-sort.c',
  'tl-subprocess.c',
  'tl-text.c',
  'tl-units.c',
  include_directories: source_root,
  dependencies: base_deps,
)

base = declare_dependency(link_with: base_lib, include_directories: source_root, dependencies: base_deps)
