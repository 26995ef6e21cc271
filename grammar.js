/**
 * @file NVIDIA PTX grammar for tree-sitter
 * @license MIT
 * @see https://docs.nvidia.com/cuda/parallel-thread-execution/
 *
 * The grammar is tolerant: any opcode and modifier parse, and any statement may stand in any
 * block or at the top. `ptxq check` says what is illegal.
 */

/// <reference types="tree-sitter-cli/dsl" />
// @ts-check

// Loosest first. https://docs.nvidia.com/cuda/parallel-thread-execution/#constant-expressions
const BINARY_OPERATORS = [
  ['||'],
  ['&&'],
  ['|'],
  ['^'],
  ['&'],
  ['==', '!='],
  ['<', '>', '<=', '>='],
  ['<<', '>>'],
  ['+', '-'],
  ['*', '/', '%'],
];
const PREC = {conditional: 0, binary: 1, unary: 1 + BINARY_OPERATORS.length};

// https://docs.nvidia.com/cuda/parallel-thread-execution/#special-registers
const SPECIAL_REGISTERS = [
  'n?(tid|ctaid|warpid|smid|clusterid)', 'laneid', 'gridid',
  'is_explicit_cluster', 'cluster_n?cta(id|rank)', 'lanemask_(eq|le|lt|ge|gt)',
  'clock(_hi|64)?', 'pm[0-7](_64)?', 'envreg([12]?[0-9]|3[01])', 'globaltimer(_lo|_hi)?',
  'reserved_smem_offset_(begin|end|cap|0|1)', '(total|aggr|dynamic)_smem_size',
  'current_graph_exec', 'perctamemory(offset|size)', 'locality_domain_(id|supplemental_sm)',
];

// Lists of at least this many integers lex as one token, so that tables stay cheap.
const INTEGER_RUN_LENGTH = 16;

// How many dots and colons _next_statement passes: about 20 lines. A bound keeps lexing linear.
const NEXT_STATEMENT_REACH = 48;

// An identifier that is not an operand of inline assembly, such as $0.
const FIRST_WORD = /([a-zA-Z]|_[\w$]|\$\d*[a-zA-Z_$])[\w$]*/;

export default grammar({
  name: 'ptx',

  // Ctrl-Z is whitespace to ptxas; NUL ends a module that was dumped from memory.
  // eslint-disable-next-line no-control-regex
  extras: $ => [/[ \t\r\n\f\x1a\x00]/, $.comment, $.line_marker, $.escape_sequence],

  word: $ => $.identifier,

  // These end a half-typed statement instead of joining it. See "Recovery" below.
  reserved: {
    global: $ => [...statementOpeners($), $._next_statement],
    data: $ => [...statementOpeners($), $._data_width],
  },

  supertypes: $ => [$.statement, $.operand, $.expression],

  inline: $ => [$._name, $._symbol, $._label_name, $._literal, $._modifier, $._qualifier],

  rules: {
    module: $ => statements($),

    statement: $ => choice(
      $.instruction,
      $.label,
      $.block,
      $.function,
      $.variable_declaration,
      $.version_directive,
      $.target_directive,
      $.address_size_directive,
      $.pragma_directive,
      $.alias_directive,
      $.branch_targets,
      $.call_targets,
      $.call_prototype,
      $.file_directive,
      $.loc_directive,
      $.section,
      $.data_directive,
      $.dwarf_directive,
      $.source_section,
      $.metadata_section,
    ),

    block: $ => seq('{', statements($), '}'),

    // Module directives

    version_directive: $ => seq('.version', field('version', $.version_number)),

    target_directive: $ => seq(
      '.target', commaSep1(field('target', alias($._first_word, $.identifier))),
    ),

    address_size_directive: $ => seq('.address_size', field('size', $._literal)),

    pragma_directive: $ => seq('.pragma', commaSep1(field('value', $.string)), ';'),

    alias_directive: $ => seq(
      '.alias', field('name', $._symbol), ',', field('target', $._symbol), ';',
    ),

    // Functions

    function: $ => seq(optional(field('linkage', $.linkage)), choice($._entry, $._func)),

    _entry: $ => seq(
      field('kind', '.entry'),
      $._function_name,
      optional(field('parameters', $.parameter_list)),
      repeat(choice($.function_directive, $.pragma_directive)),
      choice(field('body', $.block), ';'),
    ),

    _func: $ => prec.right(seq(
      field('kind', '.func'),
      optional($.attribute_list),
      optional(field('results', $.parameter_list)),
      $._function_name,
      optional(field('parameters', $.parameter_list)),
      repeat($.function_directive),
      optional(choice(field('body', $.block), ';')),
    )),

    // Tree-sitter supplies a missing token only at the end of a rule.
    _function_name: $ => field('name', alias(
      choice($._first_word, $.register, $.asm_operand), $.identifier,
    )),

    function_directive: $ => seq(
      field('name', alias($.modifier, $.directive_name)),
      commaSep(field('value', choice($.integer, $.warp_size, $.string))),
    ),

    parameter_list: $ => seq('(', commaSep($.parameter), ')'),

    parameter: $ => seq(
      $._storage,
      repeat(choice($.alignment, $.pointer_attribute)),
      field('name', choice($._name, $.sink)),
      repeat(field('dimension', $.dimension)),
    ),

    pointer_attribute: $ => prec.right(seq(
      '.ptr',
      optional(field('space', choice($.state_space, $.type))),
      optional($.alignment),
    )),

    // Variables

    variable_declaration: $ => seq(
      optional(field('linkage', $.linkage)),
      $._storage,
      commaSep(field('declarator', $.declarator)),
      ';',
    ),

    _storage: $ => seq(
      repeat($._qualifier),
      field('space', $.state_space),
      optional(field('bank', $.dimension)),
      repeat($._qualifier),
      optional(field('vector', $.vector_size)),
      field('type', $.type),
    ),

    _qualifier: $ => choice($.alignment, $.attribute_list),

    linkage: $ => choice($._linkage_only, $._linkage_or_modifier),

    _linkage_only: _ => /\.(extern|visible|common)/,

    _linkage_or_modifier: _ => /\.weak/,

    alignment: $ => seq('.align', field('value', $._literal)),

    attribute_list: $ => seq('.attribute', '(', commaSep1($.attribute), ')'),

    attribute: $ => seq(
      field('name', alias($.modifier, $.directive_name)),
      optional(seq('(', commaSep1(field('value', $._literal)), ')')),
    ),

    declarator: $ => seq(
      field('name', $._name),
      optional(seq('<', field('count', $._literal), '>')),
      repeat(field('dimension', $.dimension)),
      optional(seq('=', field('value', $._initializer))),
    ),

    dimension: $ => seq('[', optional(field('size', $._literal)), ']'),

    _initializer: $ => choice($.initializer_list, $.mask, $._initial_scalar),

    _initial_scalar: $ => choice(
      $.expression,
      $._initial_address,
      alias($._initial_offset, $.offset_expression),
    ),

    _initial_address: $ => choice($._symbol, alias('generic', $.identifier), $.generic_address),

    _initial_offset: $ => seq(
      field('base', $._initial_address), '+', field('offset', $.expression),
    ),

    initializer_list: $ => seq(
      '{',
      commaSep(seq(optional($.integer_run), choice($._initializer, $.field_initializer))),
      '}',
    ),

    field_initializer: $ => seq(
      field('name', $.identifier), '=', field('value', $._initial_scalar),
    ),

    generic_address: $ => seq('generic', '(', field('name', $._symbol), ')'),

    mask: $ => seq(field('mask', $.integer), '(', field('value', $._initial_scalar), ')'),

    // Labels and the lists that they name

    label: $ => seq(field('name', $._label_name), ':'),

    branch_targets: $ => seq(
      field('name', $._label_name), ':', '.branchtargets',
      commaSep1(field('target', choice($._symbol, $.label_range))), ';',
    ),

    label_range: $ => seq(field('name', $._symbol), '<', field('count', $._literal), '>'),

    call_targets: $ => seq(
      field('name', $._label_name), ':', '.calltargets',
      commaSep1(field('target', $._symbol)), ';',
    ),

    call_prototype: $ => seq(
      field('name', $._label_name), ':', '.callprototype',
      optional(field('results', $.parameter_list)),
      choice($.sink, $.identifier),
      optional(field('parameters', $.parameter_list)),
      repeat($.function_directive),
      ';',
    ),

    // Instructions

    instruction: $ => seq(
      optional(field('guard', $.guard)),
      choice(
        seq(
          field('opcode', alias($._first_word, $.opcode)),
          repeat($._modifier),
          commaSep(field('operand', $.operand)),
        ),
        seq(
          field('opcode', alias($._bra, $.opcode)),
          repeat($._modifier),
          commaSep(field('target', $.operand)),
        ),
        seq(field('opcode', alias($._call, $.opcode)), repeat($._modifier), $._call_operands),
      ),
      ';',
    ),

    _modifier: $ => field('modifier', choice(
      $.type, $.state_space, $.modifier, alias($._constant_bank, $.state_space),
    )),

    _call_operands: $ => seq(
      optional(seq(field('results', $.argument_list), ',')),
      field('callee', $._name),
      optional(seq(',', field('arguments', $.argument_list))),
      optional(seq(',', field('targets', $._name))),
    ),

    argument_list: $ => seq('(', commaSep($.operand), ')'),

    guard: $ => seq(token(prec(1, '@')), optional('!'), field('predicate', $._name)),

    // Operands

    operand: $ => choice(
      $._name,
      $.sink,
      $.expression,
      $.component,
      $.offset_expression,
      $.array_element,
      $.negation,
      $.pair,
      $.vector,
      $.address,
      $.handle_address,
    ),

    component: $ => seq(field('base', $._name), field('selector', $.selector)),

    offset_expression: $ => $._base_and_offset,

    // Inline assembly passes offsets as immediate operands: [%1 + %2].
    _base_and_offset: $ => seq(
      field('base', $._name), '+', field('offset', choice($.expression, $.asm_operand)),
    ),

    array_element: $ => seq(field('base', $._name), '[', field('index', $._scalar), ']'),

    _scalar: $ => choice($._name, $.offset_expression, $.expression),

    negation: $ => seq(
      field('operator', choice('-', '!')),
      field('argument', choice($._name, $.component)),
    ),

    pair: $ => seq(
      field('left', choice($._name, $.sink, $.vector)),
      '|',
      field('right', choice($._name, $.sink)),
    ),

    vector: $ => seq('{', commaSep1($._vector_element), '}'),

    _vector_element: $ => choice($._scalar, $.sink, $.component, $.negation),

    address: $ => seq(
      '[',
      choice(field('base', $._name), $._base_and_offset, field('offset', $.expression)),
      ']',
      optional(field('modifier', alias('.unified', $.modifier))),
    ),

    // A texture, surface, tensor map or fabric handle, with its coordinates.
    handle_address: $ => seq(
      '[',
      field('base', $._name),
      repeat1(seq(',', field('argument', choice($._vector_element, $.vector)))),
      ']',
    ),

    // Constant expressions, which never hold names

    expression: $ => choice(
      $.integer,
      $.float,
      $.warp_size,
      $.parenthesized_expression,
      $.unary_expression,
      $.cast_expression,
      $.binary_expression,
      $.conditional_expression,
    ),

    parenthesized_expression: $ => seq('(', $.expression, ')'),

    unary_expression: $ => prec(PREC.unary, seq(
      field('operator', choice('+', '-', '!', '~')),
      field('argument', $.expression),
    )),

    cast_expression: $ => prec(PREC.unary, seq(
      '(', field('type', $.type), ')', field('argument', $.expression),
    )),

    binary_expression: $ => choice(...BINARY_OPERATORS.map((operators, level) =>
      prec.left(PREC.binary + level, seq(
        field('left', $.expression),
        field('operator', operators.length > 1 ? choice(...operators) : operators[0]),
        field('right', $.expression),
      )),
    )),

    conditional_expression: $ => prec.right(PREC.conditional, seq(
      field('condition', $.expression), '?',
      field('consequence', $.expression), ':',
      field('alternative', $.expression),
    )),

    // Debug data

    file_directive: $ => seq(
      '.file',
      field('index', $._literal),
      optional(field('directory', $.string)),
      field('path', $.string),
      optional(seq(
        ',', field('timestamp', $._literal), optional(seq(',', field('size', $._literal))),
      )),
    ),

    loc_directive: $ => seq(
      field('kind', choice('.loc', '.loc_intermediate')),
      $._position,
      optional(seq(',', 'function_name', field('function_name', $._debug_address))),
      optional(seq(',', field('inlined_at', $.inlined_at))),
    ),

    inlined_at: $ => seq('inlined_at', $._position),

    _position: $ => seq(
      field('file', $._literal), field('line', $._literal), field('column', $._literal),
    ),

    section: $ => seq(
      '.section',
      field('name', alias($.modifier, $.section_name)),
      field('body', alias($.block, $.section_body)),
    ),

    data_directive: $ => seq(
      field('type', alias($._data_width, $.type)),
      commaSep1(seq(optional($.integer_run), field('value', $._datum))),
    ),

    // LLVM has written .b84,255 for .b8 4,255.
    _data_width: _ => token(prec(1, /\.(b8|b16|b32|b64|byte|4byte|quad)/)),

    _datum: $ => choice(
      $.integer,
      $.warp_size,
      alias($._negative_integer, $.unary_expression),
      $._debug_address,
      $.label_difference,
    ),

    _negative_integer: $ => seq(field('operator', '-'), field('argument', $.integer)),

    _debug_address: $ => choice($._debug_symbol, alias($._debug_offset, $.offset_expression)),

    _debug_symbol: $ => choice(
      reserved('data', $.identifier),
      alias(choice($.register, $.asm_operand), $.identifier),
      alias($.modifier, $.section_name),
    ),

    _debug_offset: $ => seq(field('base', $._debug_symbol), '+', field('offset', $.integer)),

    label_difference: $ => seq(field('left', $._debug_symbol), '-', field('right', $._symbol)),

    dwarf_directive: _ => token(prec(1, /@@DWARF([^\n]*[^\r\n])?/)),

    source_section: $ => seq('.nv_intermediate_source_section', '{', repeat($.code_block), '}'),

    code_block: $ => seq(
      '.code_block', '{',
      '.ir_name', ':', field('language', $.string),
      '.sourceFileName', ':', field('file', $.integer),
      field('source', $.source_text),
      '}',
    ),

    source_text: _ => token(seq(
      /\.source_begin[ \t\r]*\n/,
      repeat(lineOtherThan('.source_end')),
      /[ \t]*\.source_end/,
    )),

    metadata_section: $ => seq(
      '.metadata_section', '{', repeat(choice($.metadata_domain, $.metadata)), '}',
    ),

    metadata_domain: $ => seq('.metadata_domain', field('index', $.integer)),

    metadata: $ => seq(
      '.metadata', field('index', $.integer),
      '{', commaSep(choice($.string, $.metadata_value)), '}',
    ),

    metadata_value: $ => seq(
      field('kind', choice($.type, '.metadata_label', '.metadata_index')),
      field('value', choice($.integer, $.string)),
    ),

    // Names. A leading % does not make a name a register, but it nearly always is one.

    _name: $ => choice(
      $.identifier, $.register, $.special_register, $.asm_operand, $.escaped_register,
    ),

    _symbol: $ => choice(
      $.identifier, alias($.register, $.identifier), alias($.asm_operand, $.identifier),
    ),

    _label_name: $ => alias(
      choice($._first_word, $._bra, $._call, $.register, $.asm_operand), $.identifier,
    ),

    _literal: $ => choice($.integer, $.warp_size),

    // Recovery. Line ends mean nothing in PTX, so a half-typed statement would take the next
    // opcode for an operand. Where a name may stand, _next_statement matches the start of a
    // statement instead, and fails. It runs on for some lines, so that going back to the last
    // statement boundary costs less than skipping it. There, tokens of precedence 1 outrank it.
    _next_statement: _ => token(seq(
      choice(/[a-z]\w*\.[\w.:]+[ \t]+[\w%$\x5b{(]/, /bra[ \t]+\$/, /@[!%\w]/, seq(FIRST_WORD, ':')),
      new RegExp(`([^.:]*[.:]){0,${NEXT_STATEMENT_REACH}}[^.:]*`),
    )),

    // Never matches. Tree-sitter resumes at a statement boundary on the first tokens, and lexes
    // them afresh. It lexes the last ones inside an error only if some state takes them all.
    _resumption: $ => seq(
      alias(choice($._next_statement, $.identifier, $.modifier), ';'),
      $._nothing,
      alias(choice(
        $._next_statement, $.register, $.special_register, $.escaped_register, $.asm_operand,
        $.sink, $.warp_size, $.float, $.type, $.state_space, $.vector_size, $.selector,
        $._data_width, '.align', '.address_size', '%', 'generic', 'function_name', 'inlined_at',
      ), ';'),
    ),

    _nothing: _ => /[^\s\S]/,

    // Tokens. Of two that match the same text, the earlier wins.

    sink: _ => '_',

    warp_size: _ => 'WARP_SZ',

    special_register: _ => new RegExp(`%(${SPECIAL_REGISTERS.join('|')})`),

    asm_operand: _ => /[%$]\d+|\$\{\d+(:[a-z])?\}/,

    register: _ => /%[\w$]+/,

    escaped_register: _ => /%%[\w$]+/,

    identifier: _ => /[a-zA-Z][\w$]*|[_$][\w$]+/,

    // The first word of a statement. No _next_statement is lexed where these may stand.
    _bra: _ => token(prec(1, /bra/)),

    _call: _ => token(prec(1, /call/)),

    _first_word: _ => token(prec(1, FIRST_WORD)),

    version_number: _ => /\d+\.\d+/,

    // 08 is no octal number, but the checker can say so better than a syntax error does.
    integer: _ => /(0[xX][\da-fA-F]+|0[bB][01]+|\d+)U?/,

    // Each integer brings its comma, so the run cannot end on the first term of an expression.
    integer_run: _ => {
      const item = '-?(0[xX][\\da-fA-F]+|\\d+),';
      const next = `([ \\t\\r\\n]*${item})`;
      // Tree-sitter reads {n,} as {n}.
      return new RegExp(`${item}${next}{${INTEGER_RUN_LENGTH - 1}}${next}*`);
    },

    float: _ => token(choice(
      /0[fF][\da-fA-F]{8}/,
      /0[dD][\da-fA-F]{16}/,
      /(\d+\.\d*|\.\d+)([eE][+-]?\d+)?/,
      /\d+[eE][+-]?\d+/,
    )),

    type: _ => token(choice(
      /\.(([bsuf]|bf|tf)\d+|u?e\dm\d|s2f6)(x\d+(_p\d+)?)?/,
      /\.(pred|texref|samplerref|surfref)/,
    )),

    state_space: _ => /\.(reg|const|global|local|param|shared|tex)(::\w+)?/,

    // PTX 1.5 to 2.1: ld.const[2].u32
    _constant_bank: _ => /\.const\[\d+\]/,

    vector_size: _ => /\.v\d+/,

    selector: _ => /\.([xyzwrgba]+|[bh][0-7]+)/,

    modifier: _ => /\.\w+([ \t]*::\w+|:\w+)*/,

    // PTX strings have no escapes.
    string: _ => /"[^"]*"/,

    comment: _ => token(choice(/\/\/([^\n]*[^\r\n])?/, /\/\*[^*]*\*+([^/*][^*]*\*+)*\//)),

    line_marker: _ => /#[ \t]*(line[ \t]+)?\d+[ \t]+"[^"\n]*"([ \t]+\d+)*/,

    // What the host language replaces in inline assembly: \n, the backslash of \", and the
    // suffix that makes a label unique.
    escape_sequence: _ => /\\([nrt]|\r?\n)?|%=/,
  },
});

/**
 * What the module and every block hold.
 *
 * @param {GrammarSymbols<string>} $
 * @returns {RepeatRule}
 */
function statements($) {
  return repeat(choice($.statement, $._resumption));
}

/**
 * The directives that open a statement and are never modifiers.
 *
 * @param {GrammarSymbols<string>} $
 * @returns {RuleOrLiteral[]}
 */
function statementOpeners($) {
  return [
    '.version', '.target', '.address_size', '.entry', '.func', '.pragma', '.file', '.loc',
    '.section', $._linkage_only,
  ];
}

/**
 * One or more of `rule`, with commas between.
 *
 * @param {RuleOrLiteral} rule
 * @returns {SeqRule}
 */
function commaSep1(rule) {
  return seq(rule, repeat(seq(',', rule)));
}

/**
 * Any number of `rule`, with commas between.
 *
 * @param {RuleOrLiteral} rule
 * @returns {ChoiceRule}
 */
function commaSep(rule) {
  return optional(commaSep1(rule));
}

/**
 * A whole line that is not `word` alone. Tokens have no lookahead, so this lists each place at
 * which a line can depart from the word.
 *
 * @param {string} word
 * @returns {SeqRule}
 */
function lineOtherThan(word) {
  const departures = [...word].map((letter, length) => length === 0 ?
    optional(new RegExp(`[^${letter} \\t\\n][^\\n]*`)) :
    seq(word.slice(0, length), optional(new RegExp(`[^${letter}\\n][^\\n]*`))),
  );
  return seq(/[ \t]*/, choice(...departures, seq(word, /[ \t\r]*[^ \t\r\n][^\n]*/)), '\n');
}
