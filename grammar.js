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

// What a recovery token runs on through: about 20 lines. The start of each such token holds one of
// the marks counted here, which keeps lexing linear in any text.
const SOME_LINES = /([^.:;@$(]*[.:;@$(]){0,64}[^.:;@$(]*/;

// Directives that open a statement and are never modifiers.
const STATEMENT_OPENERS = [
  '.version', '.target', '.address_size', '.entry', '.func', '.pragma', '.file', '.loc', '.section',
];

// An identifier that is not an operand of inline assembly, such as $0.
const FIRST_WORD = /([a-zA-Z]|_[\w$]|\$\d*[a-zA-Z_$])[\w$]*/;

const STATE_SPACE = /\.(reg|const|global|local|param|shared|tex)/;
const DATA_WIDTH = /\.(b8|b16|b32|b64|byte|4byte|quad)/;

export default grammar({
  name: 'ptx',

  // Ctrl-Z is whitespace to ptxas; NUL ends a module that was dumped from memory.
  // eslint-disable-next-line no-control-regex
  extras: $ => [/[ \t\r\n\f\x1a\x00]/, $.comment, $.line_marker, $.escape_sequence],

  word: $ => $.identifier,

  // These end a half-typed statement instead of joining it. See "Recovery" below.
  reserved: {
    global: $ => [...STATEMENT_OPENERS, $._next_statement],
    data: $ => [...STATEMENT_OPENERS, $.linkage, $._next_data],
    bracketed: $ => [...STATEMENT_OPENERS, $._next_statement, $._next_declaration_or_exit],
  },

  supertypes: $ => [$.statement, $.operand, $.expression],

  // Most of the time goes into making nodes, hidden ones included. Tree-sitter itself drops a
  // hidden rule around one symbol, if it has no field and nothing else can follow that symbol.
  inline: $ => [
    $._name, $._bracketed_name, $._symbol, $._label_name, $._literal, $._qualifier,
    $._base_and_offset, $._element, $._position,
  ],

  rules: {
    module: $ => repeat($._item),

    _item: $ => choice($.statement, $._resumption),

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

    block: $ => seq($._open_block, repeatInBatches(8, $._item), '}'),

    // The first cuts a recovery token short; the second is how an error may have lexed it.
    _open_block: _ => choice(token(prec(1, '{')), '{'),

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

    // Rules of their own, since tree-sitter supplies a missing token only at the end of a rule.
    _entry_keyword: _ => field('kind', '.entry'),

    _function_name: $ => field('name', alias(
      choice($._first_word, $.identifier, $.register, $.asm_operand), $.identifier,
    )),

    function: $ => seq(optional(field('linkage', $.linkage)), choice($._entry, $._func)),

    _entry: $ => seq(
      $._entry_keyword,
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
      field('space', $._space),
      optional(field('bank', $.dimension)),
      repeat($._qualifier),
      optional(field('vector', $.vector_size)),
      field('type', $.type),
    ),

    // As in _open_block, the first cuts a recovery token short.
    _space: $ => choice(alias($._declared_space, $.state_space), $.state_space),

    _qualifier: $ => choice($.alignment, $.attribute_list),

    linkage: _ => token(prec(1, /\.(extern|visible|common|weak)/)),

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

    // Only the commonest forms are spelt out, to save nodes; the rest go through hidden rules. With
    // more, tree-sitter runs out of steps as it analyses a query, and takes impossible patterns.
    instruction: $ => seq(
      choice(
        seq(
          choice(seq(opcode($, $._first_word), atMost(2, modifier($))), $._long_head),
          optional(seq(
            field('operand', $.operand), repeatUnrolled(3, seq(',', field('operand', $.operand))),
          )),
        ),
        seq(
          choice(opcode($, $._bra), $._bra_head),
          optional(choice(field('target', $.operand), $._targets)),
        ),
        seq(choice(opcode($, $._call), $._call_head), $._call_operands),
      ),
      ';',
    ),

    _long_head: $ => seq(head($, $._first_word, 3), repeatUnrolled(3, modifier($))),

    _bra_head: $ => seq(head($, $._bra, 1), repeat(modifier($))),

    _call_head: $ => seq(head($, $._call, 1), repeat(modifier($))),

    _targets: $ => seq(field('target', $.operand), repeat1(seq(',', field('target', $.operand)))),

    _modifier: $ => choice(
      $.type, $.state_space, $.modifier, alias($._constant_bank, $.state_space),
    ),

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

    vector: $ => seq('{', $._element, repeatInBatches(4, seq(',', $._element)), '}'),

    // A register stands apart, since it would cost a node inside _other_element.
    _element: $ => choice($.register, $._other_element),

    _other_element: $ => choice(
      reserved('bracketed', $.identifier), $.special_register, $.asm_operand, $.escaped_register,
      $.offset_expression, $.expression, $.sink, $.component, $.negation,
    ),

    address: $ => seq(
      '[',
      choice(field('base', $._bracketed_name), $._base_and_offset, field('offset', $.expression)),
      ']',
      optional(field('modifier', alias('.unified', $.modifier))),
    ),

    // A texture, surface, tensor map or fabric handle, with its coordinates.
    handle_address: $ => seq(
      '[',
      field('base', $._name),
      repeat1(seq(',', field('argument', choice($._element, $.vector)))),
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

    // It outranks a longer modifier, since LLVM has written .b84,255 for .b8 4,255.
    _data_width: _ => token(prec(2, DATA_WIDTH)),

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

    _bracketed_name: $ => choice(
      reserved('bracketed', $.identifier),
      $.register, $.special_register, $.asm_operand, $.escaped_register,
    ),

    _symbol: $ => choice(
      $.identifier, alias($.register, $.identifier), alias($.asm_operand, $.identifier),
    ),

    _label_name: $ => alias(
      choice($._first_word, $._bra, $._call, $.register, $.asm_operand), $.identifier,
    ),

    _literal: $ => choice($.integer, $.warp_size),

    // Recovery. Line ends mean nothing in PTX, so a half-typed statement would take the start of
    // the next for its own rest. These tokens match that start instead, and fail. They run on for
    // some lines, so that going back to the last statement boundary costs less than skipping them.
    // At a boundary, tokens with a precedence cut them short.

    // Text that is never sound where a name may stand.
    _next_statement: _ => token(choice(
      seq(
        choice(
          /[a-z]\w*\.([\w.:]+[ \t]+[\w%$\x5b{(]|\w+[.:])/,
          /bra[ \t]+\$/,
          /call[ \t]+\(/,
          '@',
          seq(FIRST_WORD, ':'),
          /\{\s*(\/\/[^\n]*\n\s*)?\.(reg|param)/,
        ),
        SOME_LINES,
      ),
      directiveRunningOn(/\.(extern|visible|common)/),
    )),

    // These could end an instruction, so they count only in brackets and inside an error. The
    // start of a parameter must not match.
    _next_declaration_or_exit: _ => token(seq(
      choice(
        /(ret|exit);/,
        /\.weak[ \t]+\./,
        seq(
          STATE_SPACE,
          /([ \t]+(\.\w+|\d+)){1,4}[ \t]+[a-zA-Z_%$][\w$]*/,
          choice(/(\[\d*\])*[ \t]*[;=]/, '<', /,[ \t]*[\w%]/),
        ),
      ),
      SOME_LINES,
    )),

    _next_data: _ => token(directiveRunningOn(DATA_WIDTH)),

    // Never matches. Tree-sitter resumes at a statement boundary on these tokens, and lexes them
    // afresh.
    _resumption: $ => seq(
      alias(choice(
        $._next_statement, $._next_declaration_or_exit, $._next_data, $.identifier, $.modifier,
      ), ';'),
      $._nothing,
      $._token_in_error,
    ),

    // Inside an error, tree-sitter lexes tokens that overlap only if some state takes them all.
    _token_in_error: $ => alias(choice(
      $._next_statement, $._next_declaration_or_exit, $.register, $.special_register,
      $.escaped_register, $.asm_operand, $.sink, $.warp_size, $.float, $.type, $.state_space,
      $.vector_size, $.selector, $._data_width,
      '{', '.align', '.address_size', '%', 'generic', 'function_name', 'inlined_at',
    ), ';'),

    _nothing: _ => /[^\s\S]/,

    // Tokens. Of two that match the same text, the earlier wins.

    sink: _ => '_',

    warp_size: _ => 'WARP_SZ',

    special_register: _ => new RegExp(`%(${SPECIAL_REGISTERS.join('|')})`),

    asm_operand: _ => /[%$]\d+|\$\{\d+(:[a-z])?\}/,

    register: _ => /%[\w$]+/,

    escaped_register: _ => /%%[\w$]+/,

    identifier: _ => /[a-zA-Z][\w$]*|[_$][\w$]+/,

    // The first word of a statement.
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

    state_space: _ => token(seq(STATE_SPACE, /(::\w+)?/)),

    _declared_space: _ => token(prec(1, seq(STATE_SPACE, /(::\w+)?/))),

    // PTX 1.5 to 2.1: ld.const[2].u32
    _constant_bank: _ => /\.const\[\d+\]/,

    vector_size: _ => /\.v\d+/,

    selector: _ => /\.([xyzwrgba]+|[bh][0-7]+)/,

    // The precedence keeps _declared_space from cutting .local_maxnreg short.
    modifier: _ => token(seq('.', prec(1, /\w+/), /([ \t]*::\w+|:\w+)*/)),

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
 * `word` as an instruction's opcode. Inside an error a word keeps its most frequent alias, which
 * must be this one; an inlined rule would count only once.
 *
 * @param {GrammarSymbols<string>} $
 * @param {Rule} word
 * @returns {FieldRule}
 */
function opcode($, word) {
  return field('opcode', alias(word, $.opcode));
}

/**
 * One modifier of an instruction.
 *
 * @param {GrammarSymbols<string>} $
 * @returns {FieldRule}
 */
function modifier($) {
  return field('modifier', $._modifier);
}

/**
 * An opcode after a guard or before `count` modifiers. A rule for an opcode alone would let
 * tree-sitter supply a missing one before any stray operand.
 *
 * @param {GrammarSymbols<string>} $
 * @param {Rule} word
 * @param {number} count
 * @returns {ChoiceRule}
 */
function head($, word, count) {
  return choice(
    seq(field('guard', $.guard), opcode($, word)),
    seq(opcode($, word), ...Array(count).fill(modifier($))),
  );
}

/**
 * Up to `count` of `rule`, and `rest` after the last of a full count.
 *
 * @param {number} count
 * @param {RuleOrLiteral} rule
 * @param {Rule} rest
 * @returns {Rule}
 */
function atMost(count, rule, rest = blank()) {
  return count === 0 ? rest : optional(seq(rule, atMost(count - 1, rule, rest)));
}

/**
 * `repeat` for lists that are mostly short: the first `count` items need no hidden node.
 *
 * @param {number} count
 * @param {RuleOrLiteral} rule
 * @returns {Rule}
 */
function repeatUnrolled(count, rule) {
  return atMost(count, rule, repeat(rule));
}

/**
 * `repeat` for lists that are often long: each `size` items share their hidden nodes.
 *
 * @param {number} size
 * @param {RuleOrLiteral} rule
 * @returns {SeqRule}
 */
function repeatInBatches(size, rule) {
  return seq(repeat(seq(...Array(size).fill(rule))), atMost(size - 1, rule));
}

/**
 * A recovery token for `directive`, which a longer modifier outranks.
 *
 * @param {RegExp} directive
 * @returns {SeqRule}
 */
function directiveRunningOn(directive) {
  return seq(directive, optional(seq(/\s+[^\s:]/, SOME_LINES)));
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
