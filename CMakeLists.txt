cmake_minimum_required(VERSION 3.20)
project(tree-sitter-ptx VERSION 0.2.0 DESCRIPTION "NVIDIA PTX grammar for tree-sitter" LANGUAGES C)

include(GNUInstallDirs)
option(BUILD_SHARED_LIBS "Build a shared library rather than a static one" ON)

# Grammar libraries are versioned by the parser ABI that a runtime must support.
file(STRINGS src/parser.c abi REGEX "^#define LANGUAGE_VERSION ")
string(REGEX MATCH "[0-9]+" abi "${abi}")

add_library(tree-sitter-ptx src/parser.c)
target_include_directories(tree-sitter-ptx PRIVATE src INTERFACE bindings/c)
set_target_properties(tree-sitter-ptx PROPERTIES
  C_STANDARD 11
  POSITION_INDEPENDENT_CODE ON
  SOVERSION "${abi}.${PROJECT_VERSION_MAJOR}")

configure_file(bindings/c/tree-sitter-ptx.pc.in tree-sitter-ptx.pc @ONLY)

install(TARGETS tree-sitter-ptx)
install(DIRECTORY bindings/c/tree_sitter TYPE INCLUDE)
install(DIRECTORY queries/ DESTINATION "${CMAKE_INSTALL_DATADIR}/tree-sitter/queries/ptx")
install(FILES "${PROJECT_BINARY_DIR}/tree-sitter-ptx.pc"
  DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")
