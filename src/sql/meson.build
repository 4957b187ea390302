sql_deps = [reports, libsqlite]

sql_lib = static_library(
  'sql',
  'tl-sql-examples.c',
  'tl-sql-report.c',
  'tl-sql-rows.c',
  'tl-sql-slices.c',
  'tl-sql.c',
  include_directories: source_root,
  dependencies: sql_deps,
)

sql = declare_dependency(link_with: sql_lib, include_directories: source_root, dependencies: sql_deps)
