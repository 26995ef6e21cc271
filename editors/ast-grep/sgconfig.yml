ruleDirs: [rules]
customLanguages:
  ptx:
    libraryPath: ptx.so
    extensions: [ptx]
