project(
  'tracelathe', 'c',
  version: '0.1.0',
  license: 'MIT',
  meson_version: '>= 1.0.0',
  default_options: ['c_std=gnu11', 'warning_level=2', 'buildtype=debugoptimized'],
)

gnome = import('gnome')
i18n = import('i18n')
cc = meson.get_compiler('c')

app_id = 'io.github.tracelathe.Tracelathe'
prefix = get_option('prefix')
has_gui = get_option('gui')

# The demo lies beside the program that recorded it, which has its symbols.
demo_dir = get_option('libdir') / meson.project_name()

# The recorder looks for its libraries beside itself.
recorder_dir = get_option('libdir') / meson.project_name()

config = configuration_data()
config.set_quoted('APP_ID', app_id)
config.set_quoted('DEMODIR', prefix / demo_dir)
config.set_quoted('GETTEXT_PACKAGE', meson.project_name())
config.set_quoted('LIBEXECDIR', prefix / get_option('libexecdir'))
config.set_quoted('LOCALEDIR', prefix / get_option('localedir'))
config.set_quoted('PACKAGE_VERSION', meson.project_version())
config.set_quoted('RECORDERDIR', prefix / recorder_dir)
config.set_quoted('SCHEMADIR', prefix / get_option('datadir') / 'glib-2.0' / 'schemas')

add_project_arguments(
  '-fno-omit-frame-pointer',
  '-D_GNU_SOURCE',
  '-DG_LOG_DOMAIN="Tracelathe"',
  '-DGLIB_VERSION_MIN_REQUIRED=GLIB_VERSION_2_74',
  '-DGLIB_VERSION_MAX_ALLOWED=GLIB_VERSION_2_74',
  '-DGDK_VERSION_MIN_REQUIRED=GDK_VERSION_4_8',
  '-DGDK_VERSION_MAX_ALLOWED=GDK_VERSION_4_8',
  '-DADW_VERSION_MIN_REQUIRED=ADW_VERSION_1_2',
  '-DADW_VERSION_MAX_ALLOWED=ADW_VERSION_1_2',
  cc.get_supported_arguments(
    '-Wformat=2',
    '-Wmissing-prototypes',
    '-Wshadow',
    '-Wstrict-prototypes',
    '-Wvla',
    '-Wno-missing-field-initializers',
    '-Wno-unused-parameter',
  ),
  language: 'c',
)

if get_option('fuzzing')
  add_project_arguments(
    '-fsanitize=fuzzer-no-link',
    '-fno-sanitize-recover=all',
    '-DFUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION',
    language: 'c',
  )
endif

gio = dependency('gio-unix-2.0', version: '>= 2.74', include_type: 'system')
libm = cc.find_library('m')
libarchive = dependency('libarchive', include_type: 'system')
libbabeltrace = dependency('babeltrace2', include_type: 'system')
libcapstone = dependency('capstone', include_type: 'system')
libcsv = cc.find_library('csv', has_headers: 'csv.h')
libcurl = dependency('libcurl', version: '>= 7.85', include_type: 'system')
libdeflate = dependency('libdeflate', include_type: 'system')
libdw = dependency('libdw', include_type: 'system')
libelf = dependency('libelf', include_type: 'system')
libiberty = cc.find_library('iberty', has_headers: 'libiberty/demangle.h')
liblz4 = dependency('liblz4', include_type: 'system')
liblzma = dependency('liblzma', include_type: 'system')
libsqlite = dependency('sqlite3', version: '>= 3.38', include_type: 'system')
libyajl = dependency('yajl', include_type: 'system')
libzstd = dependency('libzstd', include_type: 'system')

if has_gui
  gtksourceview = dependency('gtksourceview-5', include_type: 'system')
  libadwaita = dependency('libadwaita-1', version: '>= 1.2', include_type: 'system')
endif

# The 2021 release, which Debian 12 has, comes without a pkg-config file.
libdwarf = dependency('libdwarf', method: 'pkg-config', required: false, include_type: 'system')
if not libdwarf.found()
  libdwarf = declare_dependency(
    dependencies: cc.find_library('dwarf', has_headers: 'libdwarf/libdwarf.h'),
    compile_args: '-isystem/usr/include/libdwarf',
  )
endif

configure_file(output: 'config.h', configuration: config)

subdir('data')
subdir('po')
if has_gui
  subdir('resources')
endif
subdir('src')

# The programs are defined here so that they lie together at the top of the build folder.
if has_gui
  gui = executable('tracelathe', ui_main, dependencies: ui, install: true)
endif
cli = executable('tracelathe-cli', cli_sources, dependencies: document, install: true)
symbol_worker = executable(
  'tracelathe-symbol-worker',
  symbol_worker_main,
  dependencies: symbol_readers,
  install: true,
  install_dir: get_option('libexecdir'),
)
unwind_worker = executable(
  'tracelathe-unwind-worker',
  unwind_worker_main,
  dependencies: call_frames,
  install: true,
  install_dir: get_option('libexecdir'),
)
ctf_worker = executable(
  'tracelathe-ctf-worker',
  ctf_worker_sources,
  include_directories: source_root,
  dependencies: [base, libbabeltrace],
  # For tl-ctf-packet-fix.c.
  export_dynamic: true,
  install: true,
  install_dir: get_option('libexecdir'),
)
symbol_fetcher = executable(
  'tracelathe-symbol-fetcher',
  symbol_fetcher_main,
  include_directories: source_root,
  dependencies: libcurl,
  install: true,
  install_dir: get_option('libexecdir'),
)

recorder = [
  executable(
    'tracelathe-recorder',
    recorder_sources,
    dependencies: [call_frames, readers],
    install: true,
    install_dir: recorder_dir,
  ),
]
if host_machine.cpu_family() == 'x86_64'
  guest = {
    'include_directories': source_root,
    'gnu_symbol_visibility': 'hidden',
    'override_options': guest_options,
    'install': true,
    'install_dir': recorder_dir,
  }
  recorder += shared_module(
    'tracelathe-agent',
    agent_sources,
    c_args: [guest_c_args, '-mgeneral-regs-only'],
    link_args: [guest_link_args, '-Wl,--no-undefined'],
    dependencies: gio.partial_dependency(compile_args: true, includes: true),
    kwargs: guest,
  )
  foreach name, defines : {'malloc': [], 'new': '-DWRAPS_CXX'}
    # Before glibc 2.34, dlsym() is in libdl.
    recorder += shared_module(
      'tracelathe-' + name,
      allocator_sources,
      c_args: [guest_c_args, '-fno-builtin', defines],
      link_args: [guest_link_args, '-Wl,--no-as-needed', '-l:libdl.so.2'],
      kwargs: guest,
    )
  endforeach
endif

subdir('tests')
