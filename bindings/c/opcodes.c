/* Prints the opcodes of the PTX on standard input: an example, and the C binding's test. */

#include <stdio.h>
#include <string.h>
#include <tree_sitter/api.h>
#include <tree_sitter/tree-sitter-ptx.h>

static char text[1 << 20];

int main(void) {
  uint32_t length = (uint32_t)fread(text, 1, sizeof text, stdin);
  TSParser *parser = ts_parser_new();
  if (!feof(stdin) || !ts_parser_set_language(parser, tree_sitter_ptx())) return 2;
  TSTree *tree = ts_parser_parse_string(parser, NULL, text, length);
  TSNode root = ts_tree_root_node(tree);

  TSTreeCursor cursor = ts_tree_cursor_new(root);
  for (uint32_t index = 0; index < ts_node_descendant_count(root); index++) {
    ts_tree_cursor_goto_descendant(&cursor, index);
    const char *field = ts_tree_cursor_current_field_name(&cursor);
    if (field && strcmp(field, "opcode") == 0) {
      TSNode opcode = ts_tree_cursor_current_node(&cursor);
      uint32_t start = ts_node_start_byte(opcode);
      printf("%.*s\n", (int)(ts_node_end_byte(opcode) - start), text + start);
    }
  }

  bool damaged = ts_node_has_error(root);
  ts_tree_cursor_delete(&cursor);
  ts_tree_delete(tree);
  ts_parser_delete(parser);
  return damaged;
}
