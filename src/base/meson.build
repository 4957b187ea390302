base_deps = [libiberty, gio, libm]

base_lib = static_library(
  'base',
  'containers/tl-arena.c',
  'containers/tl-heap.c',
  'containers/tl-id-map.c',
  'containers/tl-interval-set.c',
  'containers/tl-pool.c',
  'containers/tl-sort.c',
  'containers/tl-vector.c',
  'system/tl-cache.c',
  'system/tl-host-launcher.c',
  'system/tl-host.c',
  'system/tl-install.c',
  'system/tl-out-of-memory.c',
  'system/tl-pages.c',
  'system/tl-parallel.c',
  'system/tl-subprocess.c',
  'system/tl-x86.c',
  'text/tl-diagnostics.c',
  'text/tl-error.c',
  'text/tl-locale.c',
  'text/tl-names.c',
  'text/tl-output.c',
  'text/tl-pattern.c',
  'text/tl-text.c',
  'text/tl-units.c',
  include_directories: source_root,
  dependencies: base_deps,
)

base = declare_dependency(link_with: base_lib, include_directories: source_root, dependencies: base_deps)
