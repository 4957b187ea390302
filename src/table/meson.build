table_deps = [model]

table_lib = static_library(
  'table',
  'tl-arrange.c',
  'tl-cell-table.c',
  'tl-cell.c',
  'tl-column.c',
  'tl-outline.c',
  'tl-printer.c',
  'tl-table.c',
  include_directories: source_root,
  dependencies: table_deps,
)

table = declare_dependency(link_with: table_lib, include_directories: source_root, dependencies: table_deps)
