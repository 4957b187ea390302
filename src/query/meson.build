query_deps = [table]

query_lib = static_library(
  'query',
  'tl-distribution.c',
  'tl-filters.c',
  'tl-group-by.c',
  'tl-level-scan.c',
  'tl-phases.c',
  'tl-query-parse.c',
  'tl-query-time.c',
  'tl-query.c',
  'tl-report.c',
  'tl-row-cursor.c',
  'tl-timer-set.c',
  include_directories: source_root,
  dependencies: query_deps,
)

query = declare_dependency(link_with: query_lib, include_directories: source_root, dependencies: query_deps)
