inspect_deps = [reports]

inspect_lib = static_library(
  'inspect',
  'tl-derived-tracks.c',
  'tl-details-builder.c',
  'tl-details.c',
  'tl-file-graphs.c',
  'tl-item-details.c',
  'tl-reference.c',
  'tl-search.c',
  'tl-slice-context.c',
  'tl-trace-details.c',
  include_directories: source_root,
  dependencies: inspect_deps,
)

inspect = declare_dependency(link_with: inspect_lib, include_directories: source_root, dependencies: inspect_deps)
