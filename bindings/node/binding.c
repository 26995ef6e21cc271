#include <node_api.h>
#include <tree_sitter/tree-sitter-ptx.h>

/* The tag by which the `tree-sitter` package recognises a language. */
static const napi_type_tag LANGUAGE_TAG = {0x8AF2E5212AD58ABF, 0xD5006CAD83ABBA16};

NAPI_MODULE_INIT() {
  napi_value language;
  if (napi_create_external(env, (void *)tree_sitter_ptx(), NULL, NULL, &language) != napi_ok ||
      napi_type_tag_object(env, language, &LANGUAGE_TAG) != napi_ok ||
      napi_set_named_property(env, exports, "language", language) != napi_ok) {
    napi_throw_error(env, NULL, "cannot export the PTX grammar");
    return NULL;
  }
  return exports;
}
