datadir = get_option('datadir')
completions_dir = datadir / 'bash-completion' / 'completions'

schema = files(app_id + '.gschema.xml')
schemas = gnome.compile_schemas(build_by_default: true, depend_files: schema)

install_data(schema, install_dir: datadir / 'glib-2.0' / 'schemas')
install_data('completions/tracelathe-cli', install_dir: completions_dir)
install_man('tracelathe-cli.1')

if has_gui
  install_data('completions/tracelathe', install_dir: completions_dir)
  install_data('icons' / app_id + '.svg', install_dir: datadir / 'icons/hicolor/scalable/apps')
  install_data('icons' / app_id + '-symbolic.svg', install_dir: datadir / 'icons/hicolor/symbolic/apps')
  install_data(app_id + '.mime.xml', rename: app_id + '.xml', install_dir: datadir / 'mime' / 'packages')
  install_man('tracelathe.1')

  # The program's whole path is in the entry, since the prefix need not be on the desktop's PATH.
  desktop_entry = i18n.merge_file(
    input: configure_file(
      input: app_id + '.desktop.in.in',
      output: app_id + '.desktop.in',
      configuration: {'bindir': prefix / get_option('bindir')},
    ),
    output: app_id + '.desktop',
    type: 'desktop',
    po_dir: '../po',
    install: true,
    install_dir: datadir / 'applications',
  )

  metainfo = i18n.merge_file(
    input: app_id + '.metainfo.xml.in',
    output: app_id + '.metainfo.xml',
    po_dir: '../po',
    install: true,
    install_dir: datadir / 'metainfo',
  )
endif

gnome.post_install(
  glib_compile_schemas: true,
  gtk_update_icon_cache: has_gui,
  update_desktop_database: has_gui,
  update_mime_database: has_gui,
)
