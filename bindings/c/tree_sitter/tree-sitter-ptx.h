#ifndef TREE_SITTER_PTX_H_
#define TREE_SITTER_PTX_H_

#ifdef __cplusplus
extern "C" {
#endif

typedef struct TSLanguage TSLanguage;

/* The NVIDIA PTX grammar, for ts_parser_set_language. */
const TSLanguage *tree_sitter_ptx(void);

#ifdef __cplusplus
}
#endif

#endif
