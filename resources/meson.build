resources = gnome.compile_resources('tl-resources', 'tracelathe.gresource.xml', c_name: 'tl')
