import type Parser = require('tree-sitter');

/** The NVIDIA PTX grammar, for `Parser.setLanguage`, with the text of its queries. */
declare const ptx: Parser.Language & {
  name: 'ptx';
  HIGHLIGHTS_QUERY: string;
  INJECTIONS_QUERY: string;
  LOCALS_QUERY: string;
  TAGS_QUERY: string;
};

export = ptx;
